//! Small copies of large photos, kept in the project's `.cache`, so that the next opening shows a picture at once.
//!
//! A preview is only ever shown until its photo has been decoded. So one that is missing, damaged or cannot be
//! written is no error.

use std::fs;
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::{DynamicImage, RgbaImage};

use super::photos::{PhotoSource, Pixels};
use super::{Capture, decode_photo};
use crate::formats::{Error, file, write_picture};

/// A preview's longer side.
pub(super) const SIDE: u32 = 256;
/// A photo with fewer pixels is decoded quickly enough.
const LEAST_PIXELS: f64 = 1e6;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Previews {
    /// For a picture that waits for its photos anyway.
    None,
    /// They are read where they are there, and written where they are not.
    Cached,
}

#[derive(Clone)]
pub(super) struct PreviewFile {
    photo: PathBuf,
    cache: PathBuf,
    path: PathBuf,
}

impl PreviewFile {
    pub fn of(capture: &Capture, view: usize) -> Option<Self> {
        // A preview has no alpha, and would outlast a change of the mask.
        let PhotoSource { pixels: Pixels::File(photo), mask: None } = capture.source_of(view) else {
            return None;
        };
        let view = &capture.views[view];
        let cache = capture.cache_folder();
        let path = cache.join("previews").join(format!("{}.jpg", view.name));
        (view.camera.lens.size.as_dvec2().element_product() >= LEAST_PIXELS).then_some(Self {
            photo,
            cache,
            path,
        })
    }

    fn is_current(&self) -> bool {
        let [preview, photo] =
            [&self.path, &self.photo].map(|path| fs::metadata(path).and_then(|file| file.modified()));
        preview.is_ok_and(|preview| photo.is_ok_and(|photo| preview >= photo))
    }

    pub fn read(&self) -> Option<RgbaImage> {
        self.is_current().then(|| decode_photo(&self.path).ok()).flatten().map(DynamicImage::into_rgba8)
    }

    pub fn write_unless_current(&self, photo: &RgbaImage) {
        if !self.is_current()
            && let Err(error) = self.write(photo)
        {
            tracing::info!("no preview is kept: {error}");
        }
    }

    fn write(&self, photo: &RgbaImage) -> Result<(), Error> {
        let size = UVec2::from(photo.dimensions());
        let size = (size * SIDE / size.max_element()).clamp(UVec2::ONE, size);
        let preview = super::photos::resampled(photo, size, fast_image_resize::FilterType::Bilinear);
        write_picture(&self.path, &DynamicImage::from(preview).into_rgb8())?;
        make_cache(&self.cache)
    }
}

/// Makes a folder that git ignores.
pub(crate) fn make_cache(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let ignore = folder.join(".gitignore");
    if ignore.exists() { Ok(()) } else { file::replace(&ignore, |out| out.write_all(b"*\n")) }
}

impl Capture {
    /// Where what can be made again is kept.
    pub(crate) fn cache_folder(&self) -> PathBuf {
        self.photo_folder.with_file_name(".cache")
    }

    /// A view's photo, small and upright.
    pub(crate) fn small_photo(&self, view: usize, longest_side: u32) -> Result<RgbaImage, Error> {
        let preview = PreviewFile::of(self, view).and_then(|preview| preview.read());
        let photo = preview.map_or_else(|| self.source_of(view).decode(), Ok)?;
        let size = UVec2::from(photo.dimensions());
        let small = super::resized(photo, (size * longest_side / size.max_element()).max(UVec2::ONE));
        let camera = &self.views[view].camera;
        let right = super::up::upright(camera, self.up).right();
        Ok(match [camera.right(), camera.down()].map(|axis| axis.dot(right).round() as i8) {
            [-1, _] => image::imageops::rotate180(&small),
            [_, 1] => image::imageops::rotate270(&small),
            [_, -1] => image::imageops::rotate90(&small),
            _ => small,
        })
    }
}
