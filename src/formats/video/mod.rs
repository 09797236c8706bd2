//! Video, through the `ffprobe` and `ffmpeg` programs.

mod hdr;
mod read;
mod write;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::process::Command;

pub(crate) use read::Video;
pub use write::{VideoOptions, series_output, write_video, write_video_with};

use super::child::Supervised;
use super::{Error, Program, file};

/// Whether a file is named as videos are.
pub fn is_video(path: &Path) -> bool {
    let known =
        ["mp4", "m4v", "mov", "mkv", "webm", "avi", "mts", "m2ts", "ts", "mxf", "mpg", "mpeg", "wmv", "3gp"];
    known.contains(&file::extension(path).as_str())
}

/// The command that runs a program for the video at `path`.
fn command(program: Program, path: &Path) -> Result<Command, Error> {
    let mut command = program.find().map(Command::new).map_err(|remedy| Error::content(path, remedy))?;
    command.args(["-v", "error"]);
    Ok(command)
}

/// With the prefix, no name can be taken for an option or an address.
fn as_url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// ffmpeg or ffprobe at work.
struct Running {
    process: Supervised,
    /// A file, since nobody would empty a pipe.
    log: File,
}

impl Running {
    fn start(command: &mut Command) -> Result<Self, Error> {
        let mut start = || {
            let log = tempfile::tempfile()?;
            Ok(Self { process: Supervised::spawn(command.stderr(log.try_clone()?))?, log })
        };
        start().map_err(Error::reading(command.get_program().as_ref()))
    }

    /// The first error that it has logged, if any.
    fn complaint(&mut self) -> Option<String> {
        let log = self.log.rewind().and_then(|()| io::read_to_string(&self.log)).ok()?;
        log.lines().next().map(str::to_owned)
    }
}
