//! Which of a folder's files are photos.

use std::collections::BTreeSet;
use std::path::Path;

use super::{file, masks};

/// In the order in which they are preferred where a photo is there in several formats.
const EXTENSIONS: [&str; 9] = ["jpg", "jpeg", "png", "tif", "tiff", "bmp", "webp", "heic", "heif"];
/// Cameras put their photos two folders down, as in `DCIM/100MEDIA`.
const DEEPEST: usize = 3;

/// Lower is better. Nothing for a file that is no picture.
pub(crate) fn preference(name: &str) -> Option<usize> {
    let extension = file::extension(Path::new(name));
    EXTENSIONS.iter().position(|known| *known == extension)
}

/// The names of a folder's pictures, masks included, in plain order.
pub(crate) fn pictures_in(folder: &Path) -> Vec<String> {
    let files = file::listed(folder).unwrap_or_default();
    let names = files.iter().filter_map(|path| path.file_name()?.to_str());
    let mut names: Vec<String> = names.filter(|name| preference(name).is_some()).map(String::from).collect();
    names.sort();
    names
}

/// The pictures in a folder, without the masks that lie beside their photos.
pub(crate) fn photos_in(folder: &Path) -> Vec<String> {
    pictures_in(folder).into_iter().filter(|name| !masks::is_named_as_mask(name)).collect()
}

/// The photos in a folder's subfolders, with `/` in their names.
pub(crate) fn photos_below(folder: &Path) -> Vec<String> {
    fn below(folder: &Path, depth: usize) -> Vec<String> {
        let inside = |inner: std::path::PathBuf| {
            let own = file::own_name(&inner);
            let deeper = if depth < DEEPEST { below(&inner, depth + 1) } else { vec![] };
            photos_in(&inner).into_iter().chain(deeper).map(move |name| format!("{own}/{name}"))
        };
        file::subfolders(folder)
            .into_iter()
            .filter(|inner| !masks::is_mask_folder(inner))
            .flat_map(inside)
            .collect()
    }
    below(folder, 1)
}

/// The subfolders that some photos are in, each with its closing `/`. The folder itself is the empty name.
pub(crate) fn subfolders_of(names: &[String]) -> BTreeSet<&str> {
    names.iter().map(|name| &name[..name.rfind('/').map_or(0, |at| at + 1)]).collect()
}
