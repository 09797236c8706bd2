//! Finding the photos that a pose file names. They have often been moved since, or were named on another system.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use crate::formats::file;

const EXTENSIONS: [&str; 6] = ["jpg", "jpeg", "png", "tif", "tiff", "bmp"];

/// The names of a folder's photos, in plain order.
pub(crate) fn photos_in(folder: &Path) -> Vec<String> {
    let photos = file::listed(folder)
        .unwrap_or_default()
        .into_iter()
        .filter(|path| EXTENSIONS.contains(&file::extension(path).as_str()));
    let mut names: Vec<String> = photos.filter_map(|path| Some(path.file_name()?.to_str()?.into())).collect();
    names.sort();
    names
}

/// Where photos are usually kept, the likeliest first.
pub(super) fn folders_near(poses: &Path) -> Vec<PathBuf> {
    let absolute = dunce::canonicalize(poses).unwrap_or_else(|_| poses.into());
    let above = || absolute.ancestors().filter(|folder| folder.is_dir()).take(4);
    let usual = above()
        .flat_map(|folder| ["images", "images_2", "images_4", "images_8"].map(|name| folder.join(name)));
    usual.chain(above().map(Path::to_path_buf)).filter(|folder| folder.is_dir()).collect()
}

/// A folder of photos.
pub(crate) struct ImageResolver {
    pub folder: PathBuf,
    /// For each subfolder that has been looked into, its photos under their names and their stems in lower case.
    shelves: HashMap<String, HashMap<String, String>>,
}

impl ImageResolver {
    /// The first of the folders that hold most of the photos, and the name that each has there.
    pub(super) fn holding(names: &[&str], folders: &[PathBuf]) -> Option<(Self, Vec<Option<String>>)> {
        let search = |folder: &PathBuf| {
            let mut resolver = Self { folder: folder.clone(), shelves: HashMap::new() };
            let found: Vec<_> = names.iter().map(|name| resolver.find(name)).collect();
            let count = found.iter().flatten().collect::<std::collections::HashSet<_>>().len();
            (count > 0).then_some((count, resolver, found))
        };
        let albums: Vec<_> = folders.iter().filter_map(search).collect();
        let most = albums.iter().map(|&(count, ..)| count).max()?;
        // A few missing photos are no reason to prefer a reduced copy of them all.
        albums
            .into_iter()
            .find(|&(count, ..)| 4 * count >= 3 * most)
            .map(|(_, resolver, found)| (resolver, found))
    }

    /// The longest tail of a path that leads to a photo, and never out of the folder.
    fn find(&mut self, name: &str) -> Option<String> {
        let parts: Vec<&str> = name.split('/').filter(|part| !["", "."].contains(part)).collect();
        let (own, folders) = parts.split_last()?;
        let is_plain =
            |part: &&str| Path::new(part).components().all(|part| matches!(part, Component::Normal(_)));
        let outermost = folders.iter().rposition(|part| !is_plain(part)).map_or(0, |last| last + 1);
        (outermost..=folders.len()).find_map(|first| {
            let shelf: String = folders[first..].iter().map(|part| format!("{part}/")).collect();
            if is_plain(own) && self.folder.join(&shelf).join(own).is_file() {
                return Some(shelf + own);
            }
            let photos = self.shelves.entry(shelf.clone()).or_insert_with(|| {
                let names = photos_in(&self.folder.join(&shelf)).into_iter();
                names
                    .flat_map(|name| {
                        [name.to_lowercase(), file::stem(&name).to_lowercase()].map(|key| (key, name.clone()))
                    })
                    .collect()
            });
            Some(shelf + photos.get(&own.to_lowercase())?)
        })
    }
}
