//! The HEIC photos of phones. Their codec is patented, so a program that the user has installed decodes them.

use std::path::Path;
use std::process::{Command, Stdio};

use super::{Error, Program, file};

pub(crate) fn is_heic(path: &Path) -> bool {
    ["heic", "heif"].contains(&file::extension(path).as_str())
}

/// The bytes of a JPEG with the same picture, turned upright.
pub(crate) fn to_jpeg(path: &Path) -> Result<Vec<u8>, Error> {
    let program = Program::HeicDecoder.find().map_err(|remedy| Error::content(path, remedy))?;
    let folder = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
    // Under a name of our own, nothing can be taken for an option or a pattern.
    file::replace(&folder.path().join("source.heic"), |out| out.write_all(&std::fs::read(path)?))?;
    let is_magick = program.file_stem().is_some_and(|name| name == "magick");
    let arguments =
        if is_magick { "source.heic[0] -quality 95 photo.jpg" } else { "-q 95 source.heic photo.jpg" };
    let output = Command::new(&program)
        .args(arguments.split(' '))
        .current_dir(folder.path())
        .stdin(Stdio::null())
        .output()
        .map_err(Error::reading(&program))?;
    // The pictures of a burst are numbered.
    let written =
        ["photo.jpg", "photo-1.jpg"].iter().find_map(|name| std::fs::read(folder.path().join(name)).ok());
    written.filter(|_| output.status.success()).ok_or_else(|| {
        let complaint = String::from_utf8_lossy(&output.stderr);
        Error::content(
            path,
            format!("{} cannot decode this HEIC photo: {}", file::own_name(&program), complaint.trim()),
        )
    })
}
