//! Reading whole files, and replacing them atomically.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use atomic_write_file::AtomicWriteFile;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::{Error, Malformed, text};

/// The largest file that is read into memory.
const LARGEST: u64 = 4 << 30;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let length = file.metadata().map_err(Error::reading(path))?.len();
    if length > LARGEST {
        return Err(Error::content(path, "it is larger than the limit of 4 GiB"));
    }
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(length as usize)
        .map_err(|_| Error::content(path, "there is too little memory for it"))?;
    file.take(LARGEST).read_to_end(&mut bytes).map_err(Error::reading(path))?;
    Ok(bytes)
}

/// Runs a parser over a file, naming the file in any error.
pub(crate) fn parse<T>(path: &Path, parser: impl FnOnce(&[u8]) -> Result<T, Malformed>) -> Result<T, Error> {
    parser(&read(path)?).map_err(|cause| Error::content(path, cause))
}

pub(crate) fn parse_text<T>(
    path: &Path,
    parser: impl FnOnce(&str) -> Result<T, Malformed>,
) -> Result<T, Error> {
    parse(path, |bytes| parser(&text::decode(bytes)))
}

pub(crate) fn parse_toml<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    parse_text(path, text::from_toml)
}

pub(crate) fn parse_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    parse_text(path, |text| serde_json::from_str(text).map_err(Malformed::new))
}

/// Replaces a file with what `fill` writes, making its folder if need be. A failure or a kill leaves the old file.
pub(crate) fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let write = || {
        std::fs::create_dir_all(path.with_file_name(""))?;
        if cfg!(windows) {
            // `AtomicWriteFile` would try its rename only once.
            rename(write_beside(path, fill)?.path(), path)
        } else {
            let mut out = BufWriter::new(AtomicWriteFile::open(path)?);
            fill(&mut out)?;
            out.into_inner()?.commit()
        }
    };
    write().map_err(Error::writing(path))
}

/// What writes a file.
pub(crate) type Fill<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Replaces files that belong together. None is touched until all have been written.
pub(crate) fn replace_together(files: &[(PathBuf, Fill)]) -> Result<(), Error> {
    let write = |(path, fill): &(PathBuf, Fill)| write_beside(path, fill).map_err(Error::writing(path));
    let written = files.iter().map(write).collect::<Result<Vec<_>, _>>()?;
    written
        .iter()
        .zip(files)
        .try_for_each(|(new, (path, _))| rename(new.path(), path).map_err(Error::writing(path)))
}

/// Writes what is to be renamed to `path`.
pub(crate) fn write_beside(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    std::fs::create_dir_all(path.with_file_name(""))?;
    let mut out = BufWriter::new(temporary_beside(path)?);
    fill(&mut out)?;
    let written = out.into_inner()?;
    written.as_file().sync_all().map(|()| written)
}

/// A new file in the same folder and with the same extension, which is removed on drop unless it has been renamed.
pub(crate) fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    // Made by hand, since a temporary file's own permissions and attributes would stay with it.
    tempfile::Builder::new()
        .suffix(&format!(".{}", extension(path)))
        .make_in(folder_of(path), |path| File::create_new(path))
}

/// Moves a file or a folder.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_while_in_use(|| std::fs::rename(from, to))
}

/// Windows refuses to move or remove what another program has open, and virus scanners, indexers and sync clients open
/// every new file for a moment. So this keeps trying there, for about ten seconds.
pub(crate) fn retry_while_in_use<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    /// A file that was removed stays in its folder until the last program has closed it.
    const FOLDER_NOT_EMPTY: i32 = 145;
    let is_passing = |error: &io::Error| {
        cfg!(windows)
            && matches!(
                error.raw_os_error(),
                Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION | FOLDER_NOT_EMPTY)
            )
    };
    for doubling in 0..10 {
        match attempt() {
            Err(error) if is_passing(&error) => std::thread::sleep(Duration::from_millis(10 << doubling)),
            outcome => return outcome,
        }
    }
    attempt()
}

/// Replaces a file with a value in TOML, under a comment.
pub(crate) fn replace_toml(path: &Path, comment: &str, value: &impl Serialize) -> Result<(), Error> {
    replace(path, |out| {
        comment.lines().try_for_each(|line| writeln!(out, "# {line}"))?;
        write!(out, "\n{}", toml::to_string(value).map_err(io::Error::other)?)
    })
}

/// A folder's files but for hidden ones, in the order of the numbers in their names.
pub(crate) fn listed(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder
        .read_dir()
        .and_then(Iterator::collect::<io::Result<Vec<_>>>)
        .map_err(Error::reading(folder))?;
    let mut names: Vec<_> = entries
        .iter()
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .collect();
    // Explorer leaves these in folders, and hides them by an attribute that a copy may lose.
    let is_explorers = |name: &str| ["thumbs.db", "desktop.ini"].contains(&name.to_lowercase().as_str());
    names.retain(|(name, path)| !name.starts_with('.') && !is_explorers(name) && path.is_file());
    names.sort_by_key(|(name, path)| {
        (name.split(|c: char| c.is_ascii_digit()).next().map(str::to_owned), last_number(name), path.clone())
    });
    Ok(names.into_iter().map(|(_, path)| path).collect())
}

/// A folder's subfolders but for hidden ones, in order of name.
pub(crate) fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut folders: Vec<PathBuf> = shown.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

/// The folder that a file is in, in a form that can be opened even if the path is a bare name.
pub(crate) fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.with_file_name(""))
}

/// The whole path with its links followed or, if that cannot be found out, the path as it is.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// The last part of a path.
pub(crate) fn own_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A name without its folders, and without an extension that begins with a letter.
pub(crate) fn stem(name: &str) -> &str {
    let own = name.rsplit(['/', '\\']).next().unwrap_or(name);
    own.rsplit_once('.')
        .filter(|(_, extension)| extension.starts_with(char::is_alphabetic))
        .map_or(own, |(stem, _)| stem)
}

/// The last run of digits in a name's stem.
pub(crate) fn last_number(name: &str) -> Option<u64> {
    stem(name).rsplit(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// The file's extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a name from a file stays inside the folder that it is joined to, and fits on a line of text.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let stays_inside =
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    stays_inside && !name.contains(char::is_control) && name.trim() == name
}

#[cfg(all(test, windows))]
mod tests {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_file_that_a_scanner_holds_is_replaced_once_it_lets_go() {
        const SHARE_READING_ONLY: u32 = 1;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("held.txt");
        std::fs::write(&path, "old").unwrap();
        let scanner = File::options().read(true).share_mode(SHARE_READING_ONLY).open(&path).unwrap();
        assert!(std::fs::rename(&path, folder.path().join("moved.txt")).is_err());
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(300));
            drop(scanner);
        });
        replace(&path, |out| write!(out, "new")).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "new");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
