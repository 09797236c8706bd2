//! Where other programs keep the masks of photos, and what a user has changed of a photo's use.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::file;
use super::photo_folder::pictures_in;

/// What Metashape and RealityCapture add to a photo's name.
const ENDINGS: [&str; 2] = ["_mask", ".mask"];

/// A stroke of the brush, in shares of its photo's width.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MaskStroke {
    pub radius: f32,
    /// Whether it brings back what is masked.
    pub restores: bool,
    pub path: Vec<Vec2>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PhotoEdit {
    pub off: bool,
    /// They go over its mask file, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub strokes: Vec<MaskStroke>,
}

/// By the names of their views. A photo that is as it came has none.
pub(crate) type PhotoEdits = BTreeMap<String, PhotoEdit>;

pub(super) fn is_named_as_mask(name: &str) -> bool {
    ENDINGS.iter().any(|ending| file::stem(name).to_lowercase().ends_with(ending))
}

pub(crate) fn is_mask_folder(folder: &Path) -> bool {
    let name = file::own_name(folder).to_lowercase();
    ["mask", "masks", "_mask"].contains(&name.as_str()) || name.starts_with("masks_")
}

/// A folder in which masks are sought by their photos' names.
pub(crate) struct MaskFolder {
    pub path: PathBuf,
    /// Whether it holds the photos too, so that a mask's name must say that it is one.
    has_photos: bool,
    /// For each subfolder that has been looked into, its pictures by their stems in lower case.
    listings: HashMap<String, HashMap<String, String>>,
}

impl MaskFolder {
    pub fn new(path: &Path, photo_folder: &Path) -> Self {
        let has_photos = dunce::canonicalize(path).ok() == dunce::canonicalize(photo_folder).ok();
        Self { path: path.into(), has_photos, listings: HashMap::new() }
    }

    /// Those that go with a folder of photos, the likeliest first. Nerfstudio has `masks_2` for `images_2`.
    pub fn near(photo_folder: &Path) -> Vec<Self> {
        let absolute = file::resolved(photo_folder);
        let twin = file::own_name(&absolute).to_lowercase().replace("images", "masks");
        let mut folders =
            [file::subfolders(&absolute), file::subfolders(&absolute.with_file_name(""))].concat();
        folders.retain(|folder| is_mask_folder(folder));
        folders.sort_by_key(|folder| file::own_name(folder).to_lowercase() != twin);
        folders.iter().chain([&absolute]).map(|folder| Self::new(folder, photo_folder)).collect()
    }

    /// The mask of `a/b.jpg` is `b.jpg.png` as COLMAP has it, `b.png`, `b_mask.png` or `b.jpg.mask.png`, in the
    /// subfolder `a` or in none. It may have any format.
    pub fn find(&mut self, photo: &str) -> Option<PathBuf> {
        let (subfolder, own) = photo.rsplit_once('/').unwrap_or(("", photo));
        let own = own.to_lowercase();
        let endings = ENDINGS.into_iter().chain((!self.has_photos).then_some(""));
        let stems: Vec<String> = endings
            .flat_map(|ending| [&own, file::stem(&own)].map(|start| format!("{start}{ending}")))
            .collect();
        [subfolder, ""].into_iter().find_map(|subfolder| {
            let folder = self.path.join(subfolder);
            let listing = self.listings.entry(subfolder.into()).or_insert_with(|| {
                pictures_in(&folder)
                    .into_iter()
                    .map(|name| (file::stem(&name).to_lowercase(), name))
                    .collect()
            });
            stems.iter().find_map(|stem| listing.get(stem)).map(|name| folder.join(name))
        })
    }
}
