//! A stimulus on disk, and as the browser gets it.
//!
//! It is sent as bare pixels. So no browser's decoder or colour management changes it, and neither a name, metadata nor
//! the size of a compressed file can tell one condition from another.

use std::path::{Path, PathBuf};

use crate::capture::decode_photo;
use crate::formats::{Error, Output, file};

/// The most that one stimulus may take as pixels.
pub(super) const MOST_BYTES: u64 = 256 << 20;

pub(super) fn is_picture(path: &Path) -> bool {
    matches!(Output::PICTURE, Output::File(extensions) if extensions.contains(&file::extension(path).as_str()))
}

/// The picture itself, or a folder's pictures in the order of their numbers.
pub(super) fn frames_of(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut frames = if path.is_dir() { file::listed(path)? } else { vec![path.into()] };
    frames.retain(|frame| is_picture(frame) && frame.is_file());
    if frames.is_empty() {
        Err(Error::content(path, "there is no such picture, or folder of frames"))
    } else {
        Ok(frames)
    }
}

/// Its width, height and count of frames as little-endian 32-bit numbers, and then each frame's red, green and blue.
pub(super) fn pixels_of(path: &Path) -> Result<Vec<u8>, Error> {
    let frames = frames_of(path)?;
    let mut bytes = Vec::new();
    for frame in &frames {
        let picture = decode_photo(frame)?.into_rgb8();
        let header = [picture.width(), picture.height(), frames.len() as u32].map(u32::to_le_bytes).concat();
        if picture.len() as u64 * frames.len() as u64 > MOST_BYTES {
            return Err(Error::content(
                path,
                "as pixels it is larger than the limit of 256 MiB; crop or shorten it",
            ));
        }
        if bytes.is_empty() {
            bytes.extend(&header);
        } else if !bytes.starts_with(&header) {
            return Err(Error::content(frame, "it differs in size from the clip's first frame"));
        }
        bytes.extend(picture.as_raw());
    }
    Ok(bytes)
}
