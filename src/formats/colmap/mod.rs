//! COLMAP's sparse models, binary and text.
//!
//! The `rigs` and `frames` files of newer versions are not needed: `images` holds each composed pose.

mod binary;
mod models;
mod program;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::DVec2;
pub(crate) use program::Colmap;
pub(crate) use text::{write_cameras, write_images, write_points};

use super::{Error, Observation, Point, Reconstruction, View, file};
use crate::geometry::{Camera, Lens, Rigid};

/// An entry of the `images` file, its ids not yet resolved.
struct Image {
    name: String,
    camera_id: u32,
    camera_from_scene: Rigid,
    observations: Vec<(DVec2, u64)>,
}

/// The folder that holds the model which `source` points at.
pub(crate) fn locate(source: &Path) -> Option<PathBuf> {
    let holds_model = |folder: &PathBuf| {
        ["cameras.bin", "cameras.txt", "images.bin", "images.txt"]
            .iter()
            .any(|name| folder.join(name).is_file())
    };
    if source.is_dir() {
        return ["", "sparse/0", "sparse", "0", "colmap/sparse/0"]
            .iter()
            .map(|sub| source.join(sub))
            .find(holds_model);
    }
    let is_part =
        ["cameras", "images", "points3D"].iter().any(|part| source.file_stem() == Some(part.as_ref()));
    source
        .parent()
        .map(Path::to_path_buf)
        .filter(|folder| is_part && file::extension(source) != "xml" && holds_model(folder))
}

pub(crate) fn read(folder: &Path) -> Result<Reconstruction, Error> {
    read_from(|name| folder.join(name))
}

/// Reads a model whose files `path_of` finds by name.
pub(crate) fn read_from(path_of: impl Fn(&str) -> PathBuf) -> Result<Reconstruction, Error> {
    let is_binary = path_of("cameras.bin").is_file() || path_of("images.bin").is_file();
    let [cameras, images, points] = ["cameras", "images", "points3D"]
        .map(|part| path_of(&format!("{part}.{}", if is_binary { "bin" } else { "txt" })));
    let (lenses, entries, mut cloud) = if is_binary {
        (
            file::parse(&cameras, binary::cameras)?,
            file::parse(&images, binary::images)?,
            file::parse(&points, binary::points)?,
        )
    } else {
        (
            file::parse_text(&cameras, text::cameras)?,
            file::parse_text(&images, text::images)?,
            file::parse_text(&points, text::points)?,
        )
    };
    cloud.sort_by_key(|point| point.id);
    resolve(&lenses.into_iter().collect(), entries, cloud).map_err(|cause| Error::content(&images, cause))
}

fn resolve(
    lenses: &HashMap<u32, Lens>,
    images: Vec<Image>,
    points: Vec<Point>,
) -> Result<Reconstruction, String> {
    let index_of: HashMap<u64, u32> = points.iter().map(|point| point.id).zip(0..).collect();
    let view = |image: Image| {
        let lens = *lenses.get(&image.camera_id).ok_or_else(|| {
            format!("{} uses camera {}, which the cameras file lacks", image.name, image.camera_id)
        })?;
        let known = image.observations.iter().filter(|(pixel, _)| pixel.is_finite());
        Ok(View {
            name: image.name.replace('\\', "/"),
            camera: Camera { lens, scene_from_camera: image.camera_from_scene.inverse() },
            observations: known
                .filter_map(|&(pixel, id)| Some(Observation { point: *index_of.get(&id)?, pixel }))
                .collect(),
        })
    };
    Reconstruction::new(images.into_iter().map(view).collect::<Result<_, String>>()?, points)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn arbitrary_bytes_never_panic(
            count in 0u64..4,
            tail in prop::collection::vec(prop_oneof![0u8..3, any::<u8>()], 0..300)
        ) {
            let bytes = [&count.to_le_bytes()[..], &tail].concat();
            for read in [
                binary::cameras(&bytes).map(|c| c.len()),
                binary::images(&bytes).map(|i| i.len()),
                binary::points(&bytes).map(|p| p.len())
            ] {
                prop_assert!(read.is_err() || read == Ok(count as usize));
            }
        }

        #[test]
        fn arbitrary_text_gives_finite_poses_or_an_error(lines in "((-?[0-9]|nan|1e999|PINHOLE|a.jpg|#)[ \n]){0,40}") {
            let _ = (text::cameras(&lines), text::points(&lines));
            for image in text::images(&lines).unwrap_or_default() {
                prop_assert!(image.camera_from_scene.rotation.is_normalized());
            }
        }
    }
}
