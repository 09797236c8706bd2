//! The files in which other programs keep posed photos.

mod bundler;
mod image_resolver;
mod listing;
mod llff;
mod metashape;
mod nvm;
#[cfg(test)]
mod tests;
mod transforms;

use std::io::Write;
use std::path::{Path, PathBuf};

use glam::UVec2;
pub(crate) use image_resolver::{ImageResolver, photos_in};
use listing::Listing;

use super::{Error, Point, Reconstruction, View, colmap, file};

/// A pose file, and what could be found of its photos.
pub(crate) struct Posed {
    /// Views have the names of their files in the album, where they have files.
    pub model: Reconstruction,
    pub resolver: Option<ImageResolver>,
    /// The photos that it lists but that have no view, each with the reason.
    pub left_out: Vec<(String, String)>,
}

/// The extensions of pose files, in the order in which they are sought in a folder.
const KINDS: [&str; 5] = ["json", "out", "nvm", "npy", "xml"];

/// The pose file, or the COLMAP model's folder, that `source` points at.
pub(crate) fn locate(source: &Path) -> Result<Option<PathBuf>, Error> {
    let is_folder = source.metadata().map_err(Error::reading(source))?.is_dir();
    if let Some(model) = colmap::locate(source) {
        return Ok(Some(model));
    }
    if !is_folder {
        return Ok(KINDS.contains(&file::extension(source).as_str()).then(|| source.into()));
    }
    // A folder of photos has sidecar files too, so only the usual names count.
    let usual =
        ["transforms.json", "transforms_train.json", ".out", ".nvm", "poses_bounds.npy", "cameras.xml"];
    let files = [file::listed(source)?, file::listed(&source.join("bundle")).unwrap_or_default()].concat();
    let is_metashape =
        |path: &&PathBuf| file::extension(path) == "xml" && file::parse_text(path, metashape::parse).is_ok();
    let is_log = |path: &Path| {
        let is_bundle =
            |text: &str| Ok(text.trim_start().starts_with(|c: char| c == '#' || c.is_ascii_digit()));
        file::extension(path) == "out" && !file::parse_text(path, is_bundle).is_ok_and(|is_bundle| is_bundle)
    };
    let named = |ending: &str| {
        files.iter().find(|path| path.to_string_lossy().to_lowercase().ends_with(ending) && !is_log(path))
    };
    Ok(usual.into_iter().find_map(named).or_else(|| files.iter().find(is_metashape)).cloned())
}

/// Reads what [`locate`] found. A lens whose size neither the file nor a photo gives has the `assumed` one.
pub(crate) fn read(path: &Path, photo_folder: Option<&Path>, assumed: Option<UVec2>) -> Result<Posed, Error> {
    let folders =
        photo_folder.map_or_else(|| image_resolver::folders_near(path), |folder| vec![folder.into()]);
    let listing = match file::extension(path).as_str() {
        _ if !path.is_file() => Listing::from(colmap::read(path)?),
        "json" => transforms::read(path)?,
        "out" => bundler::read(path)?,
        "nvm" => file::parse_text(path, nvm::parse)?,
        "npy" => file::parse(path, |bytes| llff::parse(bytes, &folders))?,
        _ => file::parse_text(path, metashape::parse)?,
    };
    listing.resolve(&folders, assumed).map_err(|cause| Error::content(path, cause))
}

impl Reconstruction {
    /// Reads a COLMAP model, a `transforms.json`, a Bundler, NVM or LLFF file or Metashape's XML, given the file or its
    /// folder. Where a format has no sizes, they are those of the photos near it.
    pub fn read(source: &Path) -> Result<Self, Error> {
        Self::read_assuming(source, None)
    }

    /// The same, with the size of the photos that are not there to tell theirs.
    pub fn read_assuming(source: &Path, size: Option<UVec2>) -> Result<Self, Error> {
        let unknown = || {
            Error::content(
                source,
                "no poses here; give a COLMAP model, transforms.json, or a Bundler, NVM, LLFF or Metashape file",
            )
        };
        Ok(read(&locate(source)?.ok_or_else(unknown)?, None, size)?.model)
    }
}

/// Writes a `transforms.json` that names the photos in `photo_folder`, if the path ends in `.json`, and otherwise a
/// COLMAP text model into that folder.
pub fn write_poses(path: &Path, views: &[View], points: &[Point], photo_folder: &Path) -> Result<(), Error> {
    let is_json = file::extension(path) == "json";
    std::fs::create_dir_all(if is_json { path.with_file_name("") } else { path.into() })
        .map_err(Error::writing(path))?;
    if is_json {
        return transforms::write(path, views, points, photo_folder);
    }
    if path.join("cameras.bin").exists() {
        return Err(Error::content(
            path,
            "it holds a binary model, which would be read in place of this one; choose another folder",
        ));
    }
    let write = |name: &str, fill: &dyn Fn(&mut dyn Write) -> std::io::Result<()>| {
        file::replace(&path.join(name), fill)
    };
    write("cameras.txt", &|out| colmap::write_cameras(out, views))?;
    write("images.txt", &|out| colmap::write_images(out, views, points))?;
    write("points3D.txt", &|out| colmap::write_points(out, views, points))
}
