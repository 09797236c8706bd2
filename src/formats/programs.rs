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
}

impl Program {
    /// Where it is installed, or else a sentence that says how to install it on this system.
    pub fn find(self) -> Result<PathBuf, String> {
        let (name, purpose, remedy) = match self {
            Self::Ffmpeg => ("ffmpeg", "video", remedy::FFMPEG),
            Self::Ffprobe => ("ffprobe", "video", remedy::FFMPEG),
            Self::Colmap => ("colmap", "posing photos", remedy::COLMAP),
        };
        which::which(name)
            .map_err(|_| format!("{purpose} needs {name}, which is not on PATH; install it ({remedy})"))
    }
}
