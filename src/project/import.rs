//! Making a project from a pose file and its photos.

use std::path::{Component, Path, PathBuf};

use image::GenericImageView;
use rayon::prelude::*;

use super::{Draft, Error, PHOTOS, Project};
use crate::capture::decode_photo;
use crate::formats::{self, View, colmap};
use crate::progress::{Progress, steps};

/// What [`import`] made.
#[derive(Debug)]
#[non_exhaustive]
pub struct ImportReport {
    /// The new project.
    pub project: Project,
    /// The posed photos that were left out.
    pub skipped: Vec<Skipped>,
    /// For tracked footage, the frames that turned too fast for their poses to be good to a pixel.
    pub too_fast: Vec<String>,
    /// For tracked footage: video time + this = tracker time.
    pub time_offset: Option<f64>,
}

/// A photo that was left out of a project.
#[derive(Clone, Debug, PartialEq)]
pub struct Skipped {
    /// As the pose file has it.
    pub name: String,
    /// Why.
    pub reason: String,
}

/// Makes the project `destination` from a COLMAP model, keeping its coordinates and copying its photos.
///
/// The photos are sought in `photo_folder`, or else near the model. If this fails, nothing is left behind.
pub fn import(
    source: &Path,
    photo_folder: Option<&Path>,
    destination: &Path,
    progress: Progress,
) -> Result<ImportReport, Error> {
    let model_folder = colmap::locate(source)?;
    let model = colmap::read(&model_folder)?;
    let photo_folder = find_photos(
        photo_folder.map_or_else(|| folders_near(&model_folder), |f| vec![f.into()]),
        &model.views,
    )?;
    let draft = Draft::begin(destination)?;

    let step = steps(progress, "Copying photos", model.views.len());
    let adopt = |view: View| {
        let name = view.name.clone();
        let adopted = match matched_to_photo(view, &photo_folder) {
            Ok(view) => draft.copy_photo(&photo_folder, &name).map(|()| Ok(view)),
            Err(reason) => Ok(Err(Skipped { name, reason })),
        };
        step();
        adopted
    };
    let (mut views, mut skipped) = (Vec::new(), Vec::new());
    for outcome in model.views.into_par_iter().map(adopt).collect::<Result<Vec<_>, _>>()? {
        outcome.map_or_else(|left_out| skipped.push(left_out), |view| views.push(view));
    }
    if let (true, Some(Skipped { name, reason })) = (views.is_empty(), skipped.first()) {
        return Err(
            formats::Error::content(&photo_folder, format!("no photo is usable; {name}: {reason}")).into()
        );
    }
    Ok(ImportReport {
        project: draft.finish(views, model.points, |_| {})?,
        skipped,
        too_fast: vec![],
        time_offset: None,
    })
}

fn folders_near(model_folder: &Path) -> Vec<PathBuf> {
    let absolute = model_folder.canonicalize().unwrap_or_else(|_| model_folder.into());
    let above = || absolute.ancestors().take(4);
    above().map(|folder| folder.join(PHOTOS)).chain(above().map(Path::to_path_buf)).collect()
}

fn find_photos(candidates: Vec<PathBuf>, views: &[View]) -> Result<PathBuf, Error> {
    let holds_some = |folder: &&PathBuf| views.iter().any(|view| folder.join(&view.name).is_file());
    candidates.iter().find(holds_some).cloned().ok_or_else(|| Error::NoPhotos {
        example: views[0].name.clone(),
        searched: match &candidates[..] {
            [only] => only.display().to_string(),
            _ => "an `images` folder beside or above it".into(),
        },
    })
}

/// The view with its lens and observations at the size of the photo that is really there.
fn matched_to_photo(mut view: View, photo_folder: &Path) -> Result<View, String> {
    let stays_inside = Path::new(&view.name)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if !stays_inside || view.name.contains(char::is_control) || view.name.trim() != view.name {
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
    let lens = view.camera.lens.matched_to(photo.dimensions().into())?;
    let factor = lens.focal / std::mem::replace(&mut view.camera.lens, lens).focal;
    view.observations.iter_mut().for_each(|seen| seen.pixel *= factor);
    Ok(view)
}
