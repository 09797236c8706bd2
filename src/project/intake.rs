//! A user's photo and its mask, on their way into a project.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::imageops::{self, FilterType};
use image::metadata::Orientation;
use image::{DynamicImage, GenericImageView, GrayImage, ImageDecoder, ImageReader, Luma};

use crate::capture::{decode_bytes, decode_photo};
use crate::formats::masks::MaskFolder;
use crate::formats::photo_folder::pictures_in;
use crate::formats::{self, Remarks, file, heic, some_of, write_pixels};

/// What fits into a JPEG's header.
const LONGEST_EXIF: usize = 65_000;

pub(super) struct Intake {
    /// Upright, if that was asked for.
    pub pixels: DynamicImage,
    /// What turned them.
    turn: Orientation,
    /// It tells COLMAP the focal length.
    exif: Option<Vec<u8>>,
    /// Of the file, or of the JPEG that was made of it.
    bytes: Vec<u8>,
}

/// Without the file's name, which the caller has.
fn reason(error: formats::Error) -> String {
    match error {
        formats::Error::Content { cause, .. } => cause,
        formats::Error::Read { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound => {
            "the photo is missing".into()
        }
        other => other.to_string(),
    }
}

/// The name under which a photo is stored.
pub(super) fn stored_name(name: &str) -> String {
    match name.rsplit_once('.') {
        Some((start, _)) if heic::is_heic(Path::new(name)) => format!("{start}.jpg"),
        _ => name.into(),
    }
}

impl Intake {
    /// All of it is decoded, so that a damaged photo is met now.
    pub fn read(path: &Path, turns_upright: bool) -> Result<Self, String> {
        let is_heic = heic::is_heic(path) && path.exists();
        let bytes = if is_heic { heic::to_jpeg(path) } else { file::read(path) }.map_err(reason)?;
        let mut pixels = decode_bytes(&bytes).map_err(|cause| cause.0)?;
        // Metadata that cannot be read does not spoil a photo.
        let mut header = ImageReader::new(Cursor::new(&bytes))
            .with_guessed_format()
            .ok()
            .and_then(|reader| reader.into_decoder().ok());
        let mut exif = header.as_mut().and_then(|header| header.exif_metadata().ok()?);
        // A HEIC's decoder has turned it already.
        let turn =
            header.filter(|_| turns_upright && !is_heic).and_then(|mut header| header.orientation().ok());
        let turn = turn.unwrap_or(Orientation::NoTransforms);
        pixels.apply_orientation(turn);
        exif.iter_mut().for_each(|exif| _ = Orientation::remove_from_exif_chunk(exif));
        Ok(Self { pixels, turn, exif: exif.filter(|exif| exif.len() < LONGEST_EXIF), bytes })
    }

    pub fn is_turned(&self) -> bool {
        self.turn != Orientation::NoTransforms
    }

    /// The extension of a copy that loses no more than it has lost already, and that keeps its EXIF data.
    pub fn plain_extension(&self) -> &'static str {
        if self.exif.is_some() || self.bytes.starts_with(&[0xff, 0xd8]) { "jpg" } else { "png" }
    }

    /// Writes it byte for byte, unless it was turned.
    pub fn store(&self, path: &Path) -> Result<(), formats::Error> {
        if self.is_turned() {
            return self.encode(path);
        }
        let write = || {
            std::fs::create_dir_all(path.with_file_name("")).and_then(|()| std::fs::write(path, &self.bytes))
        };
        write().map_err(formats::Error::writing(path))
    }

    /// Writes it as plain 8-bit RGB, which every program reads.
    pub fn encode(&self, path: &Path) -> Result<(), formats::Error> {
        write_pixels(path, &self.pixels.to_rgb8(), self.exif.as_deref())
    }

    /// Its alpha, unless it is opaque.
    pub fn alpha(&self) -> Option<GrayImage> {
        let pixels = self.pixels.color().has_alpha().then(|| self.pixels.to_rgba8())?;
        let alpha = GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| Luma([pixels[(x, y)][3]]));
        alpha.iter().any(|&level| level < 255).then_some(alpha)
    }

    /// What a mask file and its own alpha together leave of it.
    pub fn mask_from(&self, path: &Path) -> Result<GrayImage, String> {
        let mut picture = decode_photo(path).map_err(|error| error.to_string())?;
        let (width, height) = self.pixels.dimensions();
        let has_its_shape = |picture: &DynamicImage| {
            let stretch = f64::from(picture.width()) * f64::from(height)
                / (f64::from(picture.height()) * f64::from(width));
            (stretch - 1.0).abs() < 0.02
        };
        // A mask is drawn on the pixels as they are stored, unless its shape shows otherwise.
        let mut turned = picture.clone();
        turned.apply_orientation(self.turn);
        if has_its_shape(&turned) {
            picture = turned;
        } else if !has_its_shape(&picture) {
            return Err(format!(
                "the mask is {}×{}, but its photo is {width}×{height}",
                picture.width(),
                picture.height()
            ));
        }
        let mut mask = imageops::resize(&binary(&picture), width, height, FilterType::Nearest);
        mask.iter_mut()
            .zip(self.alpha().iter().flat_map(|alpha| alpha.iter()))
            .for_each(|(kept, &alpha)| *kept = alpha.min(*kept));
        Ok(mask)
    }
}

/// Black and clear are left out. White may be 1, as in a map of labels, and a JPEG's black is never quite 0.
fn binary(mask: &DynamicImage) -> GrayImage {
    let pixels = mask.to_rgba16();
    let level = |&image::Rgba([red, green, blue, alpha]): &image::Rgba<u16>| {
        if alpha < 1 << 15 { 0 } else { red.max(green).max(blue) }
    };
    let brightest = pixels.pixels().map(level).max().unwrap_or(0);
    let black = (brightest / 2).min(32 << 8);
    GrayImage::from_fn(mask.width(), mask.height(), |x, y| {
        Luma([if level(&pixels[(x, y)]) > black { 255 } else { 0 }])
    })
}

/// The mask files of some photos: those in the `given` folder, or else those that a pose file has `listed`, or else
/// those that lie near.
pub(super) fn find_masks(
    names: &[String],
    photo_folder: &Path,
    given: Option<&Path>,
    mut listed: HashMap<String, PathBuf>,
    remarks: &mut Remarks,
) -> Result<HashMap<String, PathBuf>, formats::Error> {
    let all = names.len();
    if given.is_none() && !listed.is_empty() {
        let mut lost: Vec<String> =
            listed.extract_if(|_, path| !path.is_file()).map(|(name, _)| name).collect();
        lost.sort();
        if !lost.is_empty() {
            remarks.warn(format!("the masks that are listed for {} are missing", some_of(&lost)));
        }
        if !listed.is_empty() {
            remarks.note(format!(
                "took the masks that the poses list, for {} of the {all} photos",
                listed.len()
            ));
            return Ok(listed);
        }
    }
    let folders = given
        .map_or_else(|| MaskFolder::near(photo_folder), |folder| vec![MaskFolder::new(folder, photo_folder)]);
    let mut folder = PathBuf::new();
    let mut found = HashMap::new();
    for mut other in folders {
        let there: HashMap<_, _> =
            names.iter().filter_map(|name| Some((name.clone(), other.find(name)?))).collect();
        if there.len() > found.len() {
            folder = other.path;
            found = there;
        }
    }
    if let (Some(given), true) = (given, found.is_empty()) {
        given.read_dir().map_err(formats::Error::reading(given))?;
        let example = names.first().map_or("a.jpg", String::as_str);
        let cause = format!(
            "it holds no mask with a photo's name, such as {example}.png or {}.png",
            file::stem(example)
        );
        return Err(formats::Error::content(given, cause));
    }
    if !found.is_empty() {
        remarks.note(format!(
            "took masks from {}, for {} of the {all} photos",
            folder.display(),
            found.len()
        ));
    }
    let mut unused = given.filter(|given| *given != photo_folder).map(pictures_in).unwrap_or_default();
    unused.retain(|name| !found.values().any(|path| path.ends_with(name)));
    if !unused.is_empty() {
        remarks.note(format!("no photo goes with the masks {}", some_of(&unused)));
    }
    Ok(found)
}
