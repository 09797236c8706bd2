//! Making a project from whatever a user has of a scene.

use std::path::Path;

use image::DynamicImage;
use rayon::prelude::*;

use super::{Draft, Error, Project, posing};
use crate::capture::decode_photo;
use crate::formats::poses::{self, Posed};
use crate::formats::{self, Observation, Point, View, write_picture};
use crate::geometry::{Camera, Distortion, panorama};
use crate::progress::{Progress, steps};

/// What [`import`] made.
#[derive(Debug)]
#[non_exhaustive]
pub struct ImportReport {
    /// The new project.
    pub project: Project,
    /// The photos that were left out.
    pub skipped: Vec<Skipped>,
    /// For tracked footage, the frames that turned too fast for their poses to be good to a pixel.
    pub too_fast: Vec<String>,
    /// For tracked footage: video time + this = tracker time.
    pub time_offset: Option<f64>,
    /// For a video, how many frames it had before it was thinned.
    pub video_frames: Option<usize>,
}

/// A photo that was left out of a project.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skipped {
    /// As the source has it.
    pub name: String,
    /// Why.
    pub reason: String,
}

/// Makes the project `destination` from a pose file, whose coordinates are kept, or from a folder of photos or a
/// video, which COLMAP poses.
///
/// A pose file's photos are sought in `photo_folder`, or else near it. Posing that is interrupted goes on where it
/// stopped when this is called again.
pub fn import(
    source: &Path,
    photo_folder: Option<&Path>,
    destination: &Path,
    progress: Progress,
) -> Result<ImportReport, Error> {
    let Some(path) = poses::locate(source)? else { return posing::import(source, destination, progress) };
    let Posed { model, resolver, left_out } = poses::read(&path, photo_folder, None)?;
    let resolver = resolver.ok_or_else(|| Error::NoPhotos {
        example: model.views[0].name.clone(),
        searched: photo_folder
            .map_or("an `images` folder beside or above it".into(), |folder| folder.display().to_string()),
    })?;
    let skipped = left_out.into_iter().map(|(name, reason)| Skipped { name, reason }).collect();
    assemble(Draft::begin(destination)?, model, &resolver.folder, skipped, progress)
}

/// Takes the photos into a draft, and finishes it.
pub(super) fn assemble(
    draft: Draft,
    model: formats::Reconstruction,
    photo_folder: &Path,
    mut skipped: Vec<Skipped>,
    progress: Progress,
) -> Result<ImportReport, Error> {
    let step = steps(progress, "Copying photos", model.views.len());
    let adopt = |view: View| {
        let name = view.name.clone();
        match matched_to_photo(view, photo_folder) {
            Ok((view, photo)) if view.camera.lens.distortion == Distortion::Equirectangular => {
                cube_faces(&draft, &view, photo, &model.points).map(Ok)
            }
            Ok((view, _)) => draft.copy_photo(photo_folder, &name).map(|()| Ok(vec![view])),
            Err(reason) => Ok(Err(Skipped { name, reason })),
        }
    };
    let mut views = Vec::new();
    for outcome in
        model.views.into_par_iter().map(adopt).inspect(|_| step()).collect::<Result<Vec<_>, _>>()?
    {
        outcome.map_or_else(|left_out| skipped.push(left_out), |adopted| views.extend(adopted));
    }
    if let (true, Some(Skipped { name, reason })) = (views.is_empty(), skipped.last()) {
        return Err(
            formats::Error::content(photo_folder, format!("no photo is usable; {name}: {reason}")).into()
        );
    }
    views.sort_by(|a, b| a.name.cmp(&b.name));
    skipped.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(ImportReport {
        project: draft.finish(views, model.points, |_| {})?,
        skipped,
        too_fast: vec![],
        time_offset: None,
        video_frames: None,
    })
}

/// The view with its lens and observations at the size of the photo that is really there.
fn matched_to_photo(mut view: View, photo_folder: &Path) -> Result<(View, DynamicImage), String> {
    if !formats::file::is_plain_name(&view.name) {
        return Err("its name leads out of the photo folder, or cannot be stored".into());
    }
    // All of it is decoded, so that a damaged one is met now.
    let photo = decode_photo(&photo_folder.join(&view.name)).map_err(|error| match error {
        formats::Error::Content { cause, .. } => cause,
        formats::Error::Read { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound => {
            "the photo is missing".into()
        }
        other => other.to_string(),
    })?;
    let lens = view.camera.lens.matched_to((photo.width(), photo.height()).into())?;
    let factor = lens.focal / std::mem::replace(&mut view.camera.lens, lens).focal;
    view.observations.iter_mut().for_each(|seen| seen.pixel *= factor);
    Ok((view, photo))
}

/// Stores a panorama as six photos.
fn cube_faces(
    draft: &Draft,
    view: &View,
    photo: DynamicImage,
    points: &[Point],
) -> Result<Vec<View>, formats::Error> {
    let photo = photo.into_rgb8();
    let store = |(side, camera): (&str, Camera)| {
        let name = format!("{}_{side}.jpg", Path::new(&view.name).with_extension("").display());
        write_picture(&draft.photo_path(&name), &panorama::cut(&view.camera, &photo, &camera))?;
        let seen = |&Observation { point, .. }: &Observation| {
            Some(Observation { point, pixel: camera.sees(points[point as usize].position)? })
        };
        Ok(View { name, camera, observations: view.observations.iter().filter_map(seen).collect() })
    };
    panorama::faces(&view.camera).into_iter().map(store).collect()
}
