//! The other programs that Vergence runs.

use std::path::PathBuf;

use crate::remedy;

/// A program that is sought on `PATH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Program {
    /// Decodes and encodes video.
    Ffmpeg,
    /// Lists a video's frames. It comes with `ffmpeg`.
    Ffprobe,
    /// Finds the poses of photos.
    Colmap,
    /// Decodes HEIC photos: libheif's, or ImageMagick.
    HeicDecoder,
}

impl Program {
    /// Where it is installed, or else a sentence that says how to install it on this system.
    pub fn find(self) -> Result<PathBuf, String> {
        let (names, purpose, remedy): (&[&str], _, _) = match self {
            Self::Ffmpeg => (&["ffmpeg"], "video", remedy::FFMPEG),
            Self::Ffprobe => (&["ffprobe"], "video", remedy::FFMPEG),
            Self::Colmap => (&["colmap"], "posing photos", remedy::COLMAP),
            Self::HeicDecoder => (&["heif-dec", "heif-convert", "magick"], "a HEIC photo", remedy::HEIC),
        };
        let missing =
            || format!("{purpose} needs {}, which is not on PATH; install it ({remedy})", names.join(" or "));
        names.iter().find_map(|name| which::which(name).ok()).ok_or_else(missing)
    }
}
