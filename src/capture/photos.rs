//! Finding, decoding and resizing photos.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use glam::UVec2;
use image::buffer::ConvertBuffer;
use image::{DynamicImage, RgbImage, RgbaImage};

use super::Capture;
use super::masks::MaskSource;
use crate::formats::{Error, Malformed, Point, View, file};
use crate::geometry::{Distortion, Grid};

pub(crate) const THUMBNAIL_SIDE: u32 = 48;

pub(crate) fn decode_photo(path: &Path) -> Result<DynamicImage, Error> {
    file::parse(path, decode_bytes)
}

pub(crate) fn decode_bytes(bytes: &[u8]) -> Result<DynamicImage, Malformed> {
    if is_cut_off_jpeg(bytes) {
        return Err(Malformed::new("the photo is cut off"));
    }
    image::load_from_memory(bytes).map_err(|error| Malformed(format!("cannot decode the photo: {error}")))
}

/// The decoder would silently pad such a file with grey. The end marker is sought after the header's segments,
/// because a thumbnail among them has one too.
fn is_cut_off_jpeg(bytes: &[u8]) -> bool {
    let Some(mut rest) = bytes.strip_prefix(&[0xff, 0xd8]) else { return false };
    while let [0xff, marker, high, low, ..] = *rest
        && marker != 0xda
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}

/// The brightness of an sRGB colour, as video has it.
#[inline]
pub(crate) fn luma([red, green, blue]: [u8; 3]) -> f32 {
    0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue)
}

pub(crate) fn greyed(photo: &RgbaImage) -> Grid<u8> {
    let levels = photo.pixels().map(|pixel| (luma([pixel[0], pixel[1], pixel[2]]) + 0.5) as u8);
    Grid { size: photo.dimensions().into(), cells: levels.collect() }
}

pub(crate) fn resized(photo: RgbaImage, size: UVec2) -> RgbaImage {
    if UVec2::from(photo.dimensions()) == size {
        photo
    } else {
        resampled(&photo, size, FilterType::CatmullRom)
    }
}

pub(super) fn resampled(photo: &RgbaImage, size: UVec2, filter: FilterType) -> RgbaImage {
    let mut result = RgbaImage::new(size.x, size.y);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
    let source =
        ImageRef::new(photo.width(), photo.height(), photo, PixelType::U8x4).expect("the sizes agree");
    let mut target =
        Image::from_slice_u8(size.x, size.y, &mut result, PixelType::U8x4).expect("the sizes agree");
    Resizer::new().resize(&source, &mut target, &options).expect("the pixels are alike");
    result
}

/// A photo squeezed into a small square: enough for its exposure, and for filling holes.
pub(crate) fn thumbnail(photo: &RgbaImage) -> RgbaImage {
    resampled(photo, UVec2::splat(THUMBNAIL_SIDE), FilterType::Bilinear)
}

/// Where a view's photo is.
#[derive(Clone)]
pub(super) enum Pixels {
    File(PathBuf),
    Memory(Arc<RgbImage>),
}

#[derive(Clone)]
pub(super) struct PhotoSource {
    pub pixels: Pixels,
    pub mask: Option<MaskSource>,
}

impl PhotoSource {
    /// Its alpha is its mask. A file's own alpha became that at import.
    pub fn decode(&self) -> Result<RgbaImage, Error> {
        let mut photo = match &self.pixels {
            Pixels::File(path) => match decode_photo(path)? {
                clear if clear.color().has_alpha() => clear.into_rgb8().convert(),
                opaque => opaque.into_rgba8(),
            },
            Pixels::Memory(photo) => photo.convert(),
        };
        self.mask.iter().try_for_each(|mask| mask.apply(&mut photo)).map(|()| photo)
    }
}

impl Capture {
    /// A capture whose photos are in memory, and which has no folder. The views are put in order of name, and the up
    /// axis is taken from the way the cameras were held.
    pub fn in_memory(
        photos: impl IntoIterator<Item = (View, RgbImage)>,
        points: Vec<Point>,
    ) -> Result<Self, Error> {
        let mut views = Vec::new();
        let mut by_name = HashMap::new();
        for (view, photo) in photos {
            let refuse = |cause: &str| Err(Error::content(Path::new(&view.name), cause));
            if UVec2::from(photo.dimensions()) != view.camera.lens.size || photo.is_empty() {
                return refuse("the photo is empty, or not of its lens's size");
            }
            if view.camera.lens.distortion == Distortion::Equirectangular {
                return refuse("a panorama must be cut into pinhole views first");
            }
            if view.observations.iter().any(|seen| seen.point as usize >= points.len()) {
                return refuse("it observes a point that is not among those given");
            }
            if by_name.insert(view.name.clone(), Arc::new(photo)).is_some() {
                return refuse("two views have this name");
            }
            views.push(view);
        }
        views.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { photos_in_memory: by_name, ..Self::new(views, points, PathBuf::new()) })
    }

    pub(super) fn source_of(&self, view: usize) -> PhotoSource {
        let name = &self.views[view].name;
        let pixels = match self.photos_in_memory.get(name) {
            Some(photo) => Pixels::Memory(photo.clone()),
            None => Pixels::File(self.photo_folder.join(name)),
        };
        PhotoSource { pixels, mask: self.mask_source(view) }
    }
}
