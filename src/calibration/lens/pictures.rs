//! The pictures in which a board is sought: a video, or photos.

use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat};

use crate::capture::decode_bytes;
use crate::formats::video::Video;
use crate::formats::{Error, file, heic};

pub(crate) enum Pictures {
    Video(Video),
    Photos(Vec<PathBuf>),
}

pub(crate) fn is_photo(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok() || heic::is_heic(path)
}

impl Pictures {
    /// `paths` are photos, folders of photos, or one video.
    pub fn open(paths: &[PathBuf]) -> Result<Self, Error> {
        let expand = |path: &PathBuf| match path.is_dir() {
            true => Ok(file::listed(path)?.into_iter().filter(|path| is_photo(path)).collect()),
            false => Ok(vec![path.clone()]),
        };
        match paths {
            [path] if path.is_file() && !is_photo(path) => Video::open(path).map(Self::Video),
            _ => Ok(Self::Photos(paths.iter().map(expand).collect::<Result<Vec<Vec<_>>, Error>>()?.concat())),
        }
    }

    pub fn read_photo(path: &Path) -> Result<DynamicImage, Error> {
        let bytes = if heic::is_heic(path) { heic::to_jpeg(path) } else { file::read(path) }?;
        decode_bytes(&bytes).map_err(|cause| Error::content(path, cause))
    }
}
