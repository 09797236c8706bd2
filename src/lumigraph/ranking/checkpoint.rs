//! Finished pieces of long work, one JSON value a line, after a line that says what work it is.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::formats::{Error, file};

pub(super) struct Checkpoint<T> {
    path: PathBuf,
    file: File,
    pub done: Vec<T>,
}

impl<T: Serialize + DeserializeOwned> Checkpoint<T> {
    /// With the pieces that the file has, if it was for this `recipe`.
    pub fn open(path: &Path, recipe: &str) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        let pieces = text.strip_prefix(&format!("{recipe}\n")).unwrap_or_default().lines();
        let done: Vec<T> = pieces.clone().map_while(|line| serde_json::from_str(line).ok()).collect();
        file::replace(path, |out| {
            [recipe].into_iter().chain(pieces.take(done.len())).try_for_each(|line| writeln!(out, "{line}"))
        })?;
        Ok(Self {
            path: path.into(),
            file: File::options().append(true).open(path).map_err(Error::writing(path))?,
            done,
        })
    }

    pub fn push(&mut self, piece: T) -> Result<(), Error> {
        let mut write =
            || -> io::Result<()> { self.file.write_all((serde_json::to_string(&piece)? + "\n").as_bytes()) };
        write().map_err(Error::writing(&self.path))?;
        self.done.push(piece);
        Ok(())
    }
}
