//! COLMAP's sparse models, binary and text.

mod binary;
mod models;
mod program;
mod rigs;
mod search;
mod text;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::DVec2;
pub(crate) use program::{Colmap, Problem};
pub(crate) use search::locate;
pub(crate) use text::{write_cameras, write_images, write_points};

use super::{Error, Malformed, Observation, Point, Reconstruction, Remarks, View, file, some_of};
use crate::geometry::{Camera, Lens, Rigid};

/// An entry of the `cameras` file. One that no image uses may be unsound.
struct ListedLens {
    id: u32,
    lens: Result<Lens, Malformed>,
}

/// An entry of the `images` file, its ids not yet resolved.
struct Image {
    id: u32,
    name: String,
    camera_id: u32,
    camera_from_scene: Rigid,
    observations: Vec<(DVec2, u64)>,
}

/// Finds a model's file by its name.
type PathOf<'a> = &'a dyn Fn(&str) -> PathBuf;

fn is_binary(path_of: PathOf) -> bool {
    path_of("cameras.bin").is_file() || path_of("images.bin").is_file()
}

fn read_images(path_of: PathOf, is_binary: bool) -> Result<Vec<Image>, Error> {
    match is_binary {
        true => file::parse(&path_of("images.bin"), binary::images),
        false => file::parse_text(&path_of("images.txt"), text::images),
    }
}

fn read_points(path_of: PathOf) -> Result<Vec<Point>, Error> {
    match is_binary(path_of) {
        true => file::parse(&path_of("points3D.bin"), binary::points),
        false => file::parse_text(&path_of("points3D.txt"), text::points),
    }
}

fn read_lenses(path_of: PathOf) -> Result<Vec<ListedLens>, Error> {
    match is_binary(path_of) {
        true => file::parse(&path_of("cameras.bin"), binary::cameras),
        false => file::parse_text(&path_of("cameras.txt"), text::cameras),
    }
}

fn assemble(
    path_of: PathOf,
    lenses: Vec<ListedLens>,
    images: Vec<Image>,
    mut points: Vec<Point>,
) -> Result<Reconstruction, Error> {
    let fault_in = |stem: &str, cause: String| {
        Error::content(&path_of(&format!("{stem}.{}", if is_binary(path_of) { "bin" } else { "txt" })), cause)
    };
    let used: HashSet<u32> = images.iter().map(|image| image.camera_id).collect();
    let lenses = lenses
        .into_iter()
        .filter(|listed| used.contains(&listed.id))
        .map(|listed| Ok((listed.id, listed.lens?)));
    let lenses = lenses.collect::<Result<_, Malformed>>().map_err(|cause| fault_in("cameras", cause.0))?;
    points.sort_by_key(|point| point.id);
    resolve(&lenses, images, points).map_err(|cause| fault_in("images", cause))
}

/// Reads a model that we or COLMAP have just written, and that must be whole.
pub(crate) fn read_from(path_of: impl Fn(&str) -> PathBuf) -> Result<Reconstruction, Error> {
    assemble(
        &path_of,
        read_lenses(&path_of)?,
        read_images(&path_of, is_binary(&path_of))?,
        read_points(&path_of)?,
    )
}

/// Reads a user's model, which may lack its points, and may have a second account of its poses.
pub(crate) fn read_checked(folder: &Path, remarks: &mut Remarks) -> Result<Reconstruction, Error> {
    let path_of: PathOf = &|name| folder.join(name);
    let is_binary = is_binary(path_of);
    let extension = if is_binary { "bin" } else { "txt" };
    let lenses = read_lenses(path_of)?;
    let images = read_images(path_of, is_binary)?;
    let mut compare = |source: &str, others: Result<HashMap<u32, Rigid>, Error>| match others {
        Ok(others) => remarks.warnings.extend(disagreement(&images, &others).map(|how| {
            format!("{source} and images.{extension} disagree {how}; took the poses of images.{extension}")
        })),
        Err(error) => remarks.warn(format!("the poses were not checked against {source}: {error}")),
    };
    let frames = format!("frames.{extension}");
    if path_of(&frames).is_file() {
        compare(&frames, rigs::poses(path_of, is_binary));
    }
    if is_binary && path_of("images.txt").is_file() {
        let poses =
            |images: Vec<Image>| images.iter().map(|image| (image.id, image.camera_from_scene)).collect();
        compare("images.txt", read_images(path_of, false).map(poses));
    }
    let has_points = path_of(&format!("points3D.{extension}")).exists();
    if !has_points {
        remarks.note(format!("there is no points3D.{extension}, so the project has no sparse points"));
    }
    assemble(path_of, lenses, images, if has_points { read_points(path_of)? } else { vec![] })
}

/// How other poses of the same images differ, if they do by more than rounding.
fn disagreement(images: &[Image], others: &HashMap<u32, Rigid>) -> Option<String> {
    let centre = |camera_from_scene: &Rigid| camera_from_scene.inverse().translation;
    let extent =
        crate::geometry::Bounds::around(images.iter().map(|image| centre(&image.camera_from_scene))).size();
    let mut turn = 0.0f64;
    let mut shift = 0.0f64;
    let mut names = Vec::new();
    for (image, other) in images.iter().filter_map(|image| Some((image, others.get(&image.id)?))) {
        let its_turn = image.camera_from_scene.rotation.angle_between(other.rotation).to_degrees();
        let its_shift = centre(&image.camera_from_scene).distance(centre(other));
        if its_turn > 0.05 || its_shift > 1e-3 * extent.length() + 1e-9 {
            turn = turn.max(its_turn);
            shift = shift.max(its_shift);
            names.push(&image.name);
        }
    }
    (!names.is_empty()).then(|| format!("on {}, by up to {turn:.1}° and {shift:.3} units", some_of(&names)))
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
