//! Finding the model that a user means.

use std::path::{Path, PathBuf};

use super::{PathOf, is_binary, read_images};
use crate::formats::remarks::Alternative;
use crate::formats::{Remarks, file};

fn holds_model(folder: &Path) -> bool {
    ["cameras.bin", "cameras.txt", "images.bin", "images.txt"].iter().any(|name| folder.join(name).is_file())
}

/// The folder of the model that `source` points at, or of the largest that it holds.
pub(crate) fn locate(source: &Path, remarks: &mut Remarks) -> Option<PathBuf> {
    if !source.is_dir() {
        let is_part =
            ["cameras", "images", "points3D"].iter().any(|part| source.file_stem() == Some(part.as_ref()));
        let is_model = is_part && ["bin", "txt"].contains(&file::extension(source).as_str());
        return source.parent().filter(|folder| is_model && holds_model(folder)).map(PathBuf::from);
    }
    if holds_model(source) {
        let siblings =
            if is_numbered(source) { numbered_models(&source.with_file_name(".")) } else { vec![] };
        for sibling in siblings.iter().filter(|sibling| sibling.file_name() != source.file_name()) {
            let [own, other] = [source, sibling].map(count_photos);
            let name = file::own_name(sibling);
            remarks.warnings.extend((other > own).then(|| {
                format!("the model `{name}` beside this one has {other} photos, and this one only {own}")
            }));
        }
        return Some(source.into());
    }
    // `sparse` itself holds a model once that has been undistorted, and it is then of the same photos as `sparse/0`.
    let found =
        ["sparse", "", "colmap/sparse"].iter().map(|inner| source.join(inner)).find_map(|folder| {
            let numbered = numbered_models(&folder);
            if numbered.is_empty() { holds_model(&folder).then(|| vec![folder]) } else { Some(numbered) }
        })?;
    let alternative = |folder: &PathBuf| Alternative {
        name: folder.display().to_string().replace('\\', "/"),
        photos: if found.len() > 1 { count_photos(folder) } else { 0 },
        content: folder.clone(),
    };
    remarks.take_largest("models", found.iter().map(alternative).collect())
}

fn is_numbered(folder: &Path) -> bool {
    file::own_name(folder).parse::<u32>().is_ok()
}

fn numbered_models(folder: &Path) -> Vec<PathBuf> {
    file::subfolders(folder).into_iter().filter(|model| is_numbered(model) && holds_model(model)).collect()
}

fn count_photos(model: &Path) -> usize {
    let path_of: PathOf = &|name| model.join(name);
    read_images(path_of, is_binary(path_of)).map_or(0, |images| images.len())
}
