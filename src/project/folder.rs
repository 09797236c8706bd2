//! The lock on a project's folder, and replacing several of its files as one step.
//!
//! New files are written to `.staging`. Renaming that to `.commit` is the moment at which the change happens;
//! they are then moved into place. Readers look in `.commit` first, so a kill at any point leaves either the
//! whole change or none of it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Error, MANIFEST};
use crate::formats::{self, file};

const STAGING: &str = ".staging";
const COMMIT: &str = ".commit";

/// A file's name inside the project, and what writes it.
pub(super) type Entry<'a> = (&'a str, &'a dyn Fn(&mut dyn Write) -> io::Result<()>);

#[derive(Debug)]
pub(super) struct Folder {
    path: PathBuf,
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into() }
    }

    /// The folder of a project that exists, given the folder or its `project.toml`.
    pub fn existing(path: &Path) -> Result<Self, Error> {
        let folder = path.parent().filter(|_| path.ends_with(MANIFEST)).unwrap_or(path);
        if folder.join(MANIFEST).is_file() {
            Ok(Self::new(folder))
        } else {
            Err(Error::NotAProject(path.into()))
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the current version of a file is.
    pub fn locate(&self, name: &str) -> PathBuf {
        Some(self.path.join(COMMIT).join(name))
            .filter(|path| path.exists())
            .unwrap_or_else(|| self.path.join(name))
    }

    /// Reads again if a writer got in between, since some files may then be from before its change.
    pub fn read_whole<T>(&self, read: impl Fn(&Self) -> Result<T, Error>) -> Result<T, Error> {
        const RETRIES: usize = 4;
        let stamp = || self.path.metadata().and_then(|about| about.modified()).ok();
        for _ in 0..RETRIES {
            let before = stamp();
            let outcome = read(self);
            let was_moved = outcome.is_err() && self.path.join(COMMIT).exists();
            if !was_moved && before == stamp() {
                return outcome;
            }
        }
        read(self)
    }

    /// Keeps other writers out for as long as the returned file is open.
    pub fn lock(&self) -> Result<File, Error> {
        let path = self.path.join(".lock");
        // Windows locks no file that is open only for appending.
        let open = || File::options().create(true).truncate(false).read(true).write(true).open(&path);
        let lock = open().map_err(formats::Error::writing(&path))?;
        match lock.try_lock() {
            Ok(()) => Ok(lock),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(self.path.clone())),
            Err(TryLockError::Error(cause)) => Err(formats::Error::writing(&path)(cause).into()),
        }
    }

    /// Replaces all of these files, or none.
    pub fn write(&self, entries: &[Entry]) -> Result<(), formats::Error> {
        let staging = self.path.join(STAGING);
        let commit = self.path.join(COMMIT);
        let failed = || formats::Error::writing(&self.path);
        move_into(&commit, &self.path).map_err(failed())?;
        if staging.exists() {
            file::retry_while_in_use(|| fs::remove_dir_all(&staging)).map_err(failed())?;
        }
        for (name, fill) in entries {
            let path = staging.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&staging)).map_err(failed())?;
            file::replace(&path, fill)?;
        }
        file::rename(&staging, &commit).and_then(|()| move_into(&commit, &self.path)).map_err(failed())
    }
}

/// Moves a folder's files, if it exists, over those of the same names in `target`.
fn move_into(source: &Path, target: &Path) -> io::Result<()> {
    if source.is_dir() {
        fs::create_dir_all(target)?;
        for entry in fs::read_dir(source)? {
            let name = entry?.file_name();
            move_into(&source.join(&name), &target.join(&name))?;
        }
        file::retry_while_in_use(|| fs::remove_dir(source))
    } else if source.exists() {
        file::rename(source, target)
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(folder: &Folder) -> [String; 2] {
        ["a", "sub/b"].map(|name| fs::read_to_string(folder.locate(name)).unwrap())
    }

    #[test]
    fn a_change_is_whole_or_absent_wherever_it_stops() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder::new(temporary.path());
        let old = |out: &mut dyn Write| write!(out, "old");
        folder.write(&[("a", &old), ("sub/b", &old)]).unwrap();

        let full_disk = |_: &mut dyn Write| Err(io::ErrorKind::StorageFull.into());
        assert!(folder.write(&[("a", &|out| write!(out, "new")), ("sub/b", &full_disk)]).is_err());
        assert_eq!(contents(&folder), ["old", "old"]);

        // What a kill leaves halfway through moving a committed change into place.
        fs::write(temporary.path().join("a"), "new").unwrap();
        fs::create_dir_all(temporary.path().join(".commit/sub")).unwrap();
        fs::write(temporary.path().join(".commit/sub/b"), "new").unwrap();
        assert_eq!(contents(&folder), ["new", "new"]);
        folder.write(&[("a", &|out| write!(out, "newer"))]).unwrap();
        assert_eq!(contents(&folder), ["newer", "new"]);
        assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 2);
    }
}
