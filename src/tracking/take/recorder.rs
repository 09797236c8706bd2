use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::json_lines::HEADER;
use crate::formats;
use crate::tracking::{Error, Frame};

/// Writes a take frame by frame. Each is handed to the system whole, so a killed recording stays readable.
#[derive(Debug)]
pub struct Recorder {
    path: PathBuf,
    file: Option<File>,
    earlier: Option<PathBuf>,
}

impl Recorder {
    /// Checks that a take can be written. When the first frame comes, a file of that name is moved aside.
    pub fn new(path: &Path) -> Result<Self, Error> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(folder).map_err(formats::Error::writing(path))?;
        Ok(Self { path: path.into(), file: None, earlier: None })
    }

    /// Where the file that had the take's name is now.
    pub fn earlier(&self) -> Option<&Path> {
        self.earlier.as_deref()
    }

    /// Appends a frame.
    pub fn write(&mut self, frame: &Frame) -> Result<(), Error> {
        let mut append = || {
            let mut line = Vec::new();
            let file = match &mut self.file {
                Some(file) => file,
                unopened => {
                    writeln!(line, "{HEADER}")?;
                    self.earlier = move_aside(&self.path)?;
                    unopened.insert(File::create(&self.path)?)
                }
            };
            serde_json::to_writer(&mut line, frame)?;
            line.push(b'\n');
            file.write_all(&line)
        };
        Ok(append().map_err(formats::Error::writing(&self.path))?)
    }
}

/// A performance cannot be captured again, so `walk.take` becomes `walk.1.take`.
pub(super) fn move_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    if !path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0) {
        return Ok(None);
    }
    let numbered = |number: u32| {
        path.with_extension(number.to_string()).with_added_extension(path.extension().unwrap_or_default())
    };
    (1..)
        .map(numbered)
        .find(|free| !free.exists())
        .map(|free| formats::file::rename(path, &free).map(|()| free))
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recording_again_keeps_the_earlier_takes() {
        let folder = tempfile::tempdir().unwrap();
        for number in 0..3 {
            Recorder::new(&folder.path().join("a.take"))
                .unwrap()
                .write(&Frame::new(number, Some(100.0)))
                .unwrap();
        }
        let first = |name| {
            let slower = crate::tracking::Assumptions { rate: Some(50.0), ..Default::default() };
            crate::tracking::Take::read(&folder.path().join(name), slower).unwrap().frames[0].time
        };
        assert_eq!(["a.1.take", "a.2.take", "a.take"].map(first), [0.0, 0.02, 0.04].map(Some));
    }
}
