use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::json_lines::HEADER;
use crate::formats;
use crate::tracking::{Error, Frame};

/// Writes a take frame by frame. Each is handed to the system whole, so a killed recording stays readable.
#[derive(Debug)]
pub struct Recorder {
    path: PathBuf,
    file: Option<File>,
}

impl Recorder {
    /// Checks that a take can be written. A file of that name is replaced only when the first frame comes.
    pub fn new(path: &Path) -> Result<Self, Error> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(folder).map_err(formats::Error::writing(path))?;
        Ok(Self { path: path.into(), file: None })
    }

    /// Appends a frame.
    pub fn write(&mut self, frame: &Frame) -> Result<(), Error> {
        let mut append = || {
            let mut line = Vec::new();
            let file = match &mut self.file {
                Some(file) => file,
                unopened => {
                    writeln!(line, "{HEADER}")?;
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
