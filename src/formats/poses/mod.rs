//! The files in which other programs keep posed photos.

mod bundler;
mod image_resolver;
mod listing;
mod llff;
mod meshroom;
mod metashape;
mod nvm;
mod photogrammetric_lens;
mod plausibility;
mod reality_capture;
#[cfg(test)]
mod tests;
mod transforms;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::UVec2;
use listing::Listing;
pub(crate) use plausibility::doubts_about;

use super::{Error, Output, Point, Reconstruction, Remarks, View, colmap, file, json, some_of};

/// The formats that can be read, as an error lists them.
pub(crate) const FORMATS: &str =
    "a COLMAP model, transforms.json, or a Bundler, NVM, LLFF, Metashape, Meshroom or RealityCapture file";

/// A pose file, and what could be found of its photos.
pub(crate) struct Posed {
    /// Views have the names of their files in `photo_folder`, where they have files.
    pub model: Reconstruction,
    pub photo_folder: Option<PathBuf>,
    /// The masks that it names, by the names of their views.
    pub masks: HashMap<String, PathBuf>,
    /// The photos that it lists but that have no view, each with the reason.
    pub left_out: Vec<(String, String)>,
    pub remarks: Remarks,
}

/// The pose file, or the COLMAP model's folder, that `source` points at.
pub(crate) fn locate(source: &Path, remarks: &mut Remarks) -> Result<Option<PathBuf>, Error> {
    let is_folder = source.metadata().map_err(Error::reading(source))?.is_dir();
    let model = colmap::locate(source, remarks);
    if !is_folder {
        let kinds = ["json", "out", "nvm", "npy", "xml", "sfm", "xmp", "csv"];
        return Ok(model.or(kinds.contains(&file::extension(source).as_str()).then(|| source.into())));
    }
    let mut found = model.into_iter().chain(pose_files_in(source)?);
    let first = found.next();
    let others: Vec<String> = found.map(|other| file::own_name(&other)).collect();
    if let (Some(first), false) = (&first, others.is_empty()) {
        let others = some_of(&others);
        remarks.note(format!(
            "took the poses in {}, and not {others}; name a file to take that one",
            first.display()
        ));
    }
    Ok(first)
}

/// The likeliest first. A folder of photos has sidecar files too, so each must have a usual name or the right content.
fn pose_files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let inner = |name: &str| file::listed(&folder.join(name)).unwrap_or_default();
    let files = [file::listed(folder)?, inner("bundle")].concat();
    let holds = |path: &Path, test: fn(&str) -> bool| {
        file::parse_text(path, |text| Ok(test(text))).is_ok_and(|is| is)
    };
    let rank = |path: &Path| {
        let name = file::own_name(path).to_lowercase();
        match file::extension(path).as_str() {
            _ if name.ends_with("transforms.json") => Some(0),
            _ if name.ends_with("transforms_train.json") => Some(1),
            "out"
                if holds(path, |text| {
                    text.trim_start().starts_with(|c: char| c == '#' || c.is_ascii_digit())
                }) =>
            {
                Some(2)
            }
            "nvm" => Some(3),
            _ if name.ends_with("poses_bounds.npy") => Some(4),
            _ if name.ends_with("cameras.xml") => Some(5),
            "xml" if holds(path, |text| metashape::parse(text).is_ok()) => Some(6),
            "sfm" => Some(if name == "cameras.sfm" { 7 } else { 8 }),
            "csv" if reality_capture::is_its_csv(path) => Some(9),
            "json" if name.starts_with("transforms") => Some(10),
            _ => None,
        }
    };
    let mut ranked: Vec<(u8, &PathBuf)> = files.iter().filter_map(|path| Some((rank(path)?, path))).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    let sidecar =
        [files.clone(), inner("images")].concat().into_iter().find(|path| reality_capture::is_its_xmp(path));
    Ok(ranked.into_iter().map(|(_, path)| path.clone()).chain(sidecar).collect())
}

/// Reads what [`locate`] found. A lens whose size neither the file nor a photo gives has the `assumed` one.
pub(crate) fn read(path: &Path, photo_folder: Option<&Path>, assumed: Option<UVec2>) -> Result<Posed, Error> {
    let mut folders =
        photo_folder.map_or_else(|| image_resolver::folders_near(path), |folder| vec![folder.into()]);
    let listing = match file::extension(path).as_str() {
        _ if !path.is_file() => {
            let mut remarks = Remarks::default();
            let listing = Listing::from(colmap::read_checked(path, &mut remarks)?);
            Listing { remarks, ..listing }
        }
        "json" | "sfm" => match file::parse_text(path, json::parse)? {
            root if meshroom::is_its_own(&root) => {
                meshroom::parse(&root).map_err(|cause| Error::content(path, cause))?
            }
            root => transforms::read(path, &root)?,
        },
        "out" => bundler::read(path)?,
        "nvm" => file::parse_text(path, nvm::parse)?,
        "npy" => file::parse(path, |bytes| llff::parse(bytes, &folders))?,
        "xmp" => reality_capture::read_xmp_files(path)?,
        "csv" => file::parse_text(path, reality_capture::parse_csv)?,
        _ => file::parse_text(path, metashape::parse)?,
    };
    // Meshroom leaves photos where they were, far from its own files. A network path would be a connection.
    let first =
        listing.entries.first().map(|entry| entry.name.as_str()).filter(|name| !name.starts_with("//"));
    let named = first.map(Path::new).filter(|photo| photo.is_absolute() && file::extension(path) == "sfm");
    folders.extend(named.and_then(Path::parent).filter(|_| photo_folder.is_none()).map(PathBuf::from));
    listing.resolve(&folders, assumed).map_err(|cause| Error::content(path, cause))
}

impl Reconstruction {
    /// Reads a COLMAP model, a `transforms.json`, or a Bundler, NVM, LLFF, Metashape, Meshroom or RealityCapture file,
    /// given the file or its folder. Where a format has no sizes, they are those of the photos near it.
    pub fn read(source: &Path) -> Result<Self, Error> {
        Self::read_assuming(source, None)
    }

    /// Like [`Self::read`], but is told the size of the photos that are not there to tell theirs.
    pub fn read_assuming(source: &Path, size: Option<UVec2>) -> Result<Self, Error> {
        Self::read_remarking(source, size, &mut Remarks::default())
    }

    /// Like [`Self::read_assuming`], and tells what was chosen, left out or doubtful.
    pub fn read_remarking(source: &Path, size: Option<UVec2>, remarks: &mut Remarks) -> Result<Self, Error> {
        let unknown = || Error::content(source, format!("no poses here; give {FORMATS}"));
        let posed = read(&locate(source, remarks)?.ok_or_else(unknown)?, None, size)?;
        remarks.warnings.extend(posed.remarks.warnings);
        if !posed.left_out.is_empty() {
            let names: Vec<&String> = posed.left_out.iter().map(|(name, _)| name).collect();
            remarks.note(format!("there is no camera for {}", some_of(&names)));
        }
        Ok(posed.model)
    }
}

/// Writes a `transforms.json` that names the photos in `photo_folder`, if the path ends in `.json`, and otherwise a
/// COLMAP text model into that folder.
pub fn write_poses(path: &Path, views: &[View], points: &[Point], photo_folder: &Path) -> Result<(), Error> {
    if file::extension(path) == "json" {
        return transforms::write(path, views, points, photo_folder);
    }
    Output::Folder(&["json"]).check(path)?;
    for (name, what) in [("cameras.bin", "a binary model"), ("frames.txt", "a model with frames")] {
        if path.join(name).exists() {
            let cause =
                format!("it holds {what}, which would be read in place of this one; choose another folder");
            return Err(Error::content(path, cause));
        }
    }
    file::replace_together(&[
        (path.join("cameras.txt"), &|out| colmap::write_cameras(out, views)),
        (path.join("images.txt"), &|out| colmap::write_images(out, views, points)),
        (path.join("points3D.txt"), &|out| colmap::write_points(out, views, points)),
    ])
}

/// What other programs would misread in what [`write_poses`] writes.
pub fn export_warning(path: &Path, views: &[View]) -> Option<String> {
    let names: Vec<&str> =
        views.iter().map(|view| view.name.as_str()).filter(|name| name.contains(' ')).collect();
    (!names.is_empty() && file::extension(path) != "json").then(|| {
        format!(
            "COLMAP cuts the names in a text model at a space, and will not find {}; a .json keeps them whole",
            some_of(&names)
        )
    })
}
