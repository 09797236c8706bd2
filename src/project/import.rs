//! Making a project from whatever a user has of a scene.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use image::{DynamicImage, GrayImage};
use rayon::prelude::*;

use super::intake::{Intake, find_masks, stored_name};
use super::views::survey_masks;
use super::{Draft, Error, Project, posing};
use crate::capture::Masks;
use crate::formats::photo_folder::{photos_in, subfolders_of};
use crate::formats::poses::{self, Posed, doubts_about};
use crate::formats::{self, Observation, Point, Remarks, View, some_of, write_picture, write_pixels};
use crate::geometry::{Camera, Distortion, panorama};
use crate::progress::{Progress, steps};

/// Where [`import_with`] finds what is not near its source.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The folder of a pose file's photos.
    pub photos: Option<PathBuf>,
    /// A folder of pictures with the photos' names, in which what is black is left out.
    pub masks: Option<PathBuf>,
}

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
    /// Its standard deviation, which is 0 if it was given.
    pub time_offset_deviation: Option<f64>,
    /// For a video, how many frames it had before it was thinned.
    pub video_frames: Option<usize>,
    /// The folder, or the video, that the photos came from.
    pub images_from: PathBuf,
    /// What was chosen, left out or doubtful.
    pub remarks: Remarks,
}

/// A photo that was left out of a project.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skipped {
    /// As the source has it.
    pub name: String,
    /// Why it was left out, in words for the user.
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
    import_with(
        source,
        destination,
        &ImportOptions { photos: photo_folder.map(PathBuf::from), masks: None },
        progress,
    )
}

/// Like [`import`], but takes the masks from a folder of one's own.
pub fn import_with(
    source: &Path,
    destination: &Path,
    options: &ImportOptions,
    progress: Progress,
) -> Result<ImportReport, Error> {
    let mut remarks = Remarks::default();
    let Some(path) = poses::locate(source, &mut remarks)? else {
        return posing::import(source, destination, options, progress);
    };
    let Posed { model, photo_folder, masks, left_out, remarks: of_reader } =
        poses::read(&path, options.photos.as_deref(), None)?;
    remarks.append(of_reader);
    let folder = photo_folder.ok_or_else(|| Error::NoPhotos {
        example: model.views[0].name.clone(),
        searched: (options.photos.as_ref())
            .map_or("an `images` folder beside or above it".into(), |folder| folder.display().to_string()),
    })?;
    let names: Vec<String> = model.views.iter().map(|view| view.name.clone()).collect();
    let listed = names.iter().chain(left_out.iter().map(|(name, _)| name));
    let unlisted = unlisted_photos(&folder, listed, &names);
    if !unlisted.is_empty() {
        remarks.note(format!(
            "left out {} photos that the poses do not list: {}",
            unlisted.len(),
            some_of(&unlisted)
        ));
    }
    let masks = find_masks(&names, &folder, options.masks.as_deref(), masks, &mut remarks)?;
    let skipped = left_out.into_iter().map(|(name, reason)| Skipped { name, reason }).collect();
    let arrivals = Arrivals { folder, masks, turns_upright: false, skipped, remarks };
    assemble(Draft::begin(destination)?, model, arrivals, progress)
}

/// The other photos of the subfolders that the `used` ones are in.
fn unlisted_photos<'a>(
    folder: &Path,
    listed: impl Iterator<Item = &'a String>,
    used: &[String],
) -> Vec<String> {
    let key = |name: &str| formats::file::stem(name).to_lowercase();
    let known: HashSet<String> = listed.map(|name| key(name)).collect();
    let mut subfolders = subfolders_of(used);
    subfolders.retain(|subfolder| formats::file::is_plain_name(subfolder));
    let inside = |subfolder: &str| {
        photos_in(&folder.join(subfolder)).iter().map(|name| format!("{subfolder}{name}")).collect::<Vec<_>>()
    };
    subfolders.into_iter().flat_map(inside).filter(|name| !known.contains(&key(name))).collect()
}

/// A user's photos, and what is known of them so far.
pub(super) struct Arrivals {
    pub folder: PathBuf,
    /// By the names of their photos.
    pub masks: HashMap<String, PathBuf>,
    /// A pose file describes the pixels as they are stored, so only bare photos are turned.
    pub turns_upright: bool,
    pub skipped: Vec<Skipped>,
    pub remarks: Remarks,
}

/// What became of one photo.
#[derive(Default)]
struct Adopted {
    /// Six for a panorama, and none if it was skipped.
    views: Vec<View>,
    skipped: Option<Skipped>,
    warning: Option<String>,
    was_turned: bool,
    was_resized: bool,
    has_alpha: bool,
}

/// Takes the photos into a draft, and finishes it.
pub(super) fn assemble(
    draft: Draft,
    model: formats::Reconstruction,
    arrivals: Arrivals,
    progress: Progress,
) -> Result<ImportReport, Error> {
    let doubts = doubts_about(&model.views, &model.points);
    let step = steps(progress, "Copying photos", model.views.len());
    let adopt = |view: View| adopt(&draft, view, &model.points, &arrivals).inspect(|_| step());
    let adopted = model.views.into_par_iter().map(adopt).collect::<Result<Vec<_>, _>>()?;
    let Arrivals { folder, mut skipped, mut remarks, .. } = arrivals;
    let turned = adopted.iter().filter(|photo| photo.was_turned).count();
    let clear = adopted.iter().filter(|photo| photo.has_alpha).count();
    remarks
        .notes
        .extend((turned > 0).then(|| format!("turned {turned} photos upright, as their EXIF data says")));
    remarks
        .notes
        .extend((clear > 0).then(|| format!("took the transparency of {clear} photos as their masks")));
    let resized = adopted.iter().filter(|photo| photo.was_resized).count();
    remarks.notes.extend(
        (resized > 0).then(|| {
            format!("{resized} photos were resized after posing, so their lenses were scaled to fit")
        }),
    );
    remarks.warnings.extend(doubts);
    let mut views = Vec::new();
    for photo in adopted {
        views.extend(photo.views);
        skipped.extend(photo.skipped);
        remarks.warnings.extend(photo.warning);
    }
    if let (true, Some(Skipped { name, reason })) = (views.is_empty(), skipped.last()) {
        return Err(formats::Error::content(&folder, format!("no photo is usable; {name}: {reason}")).into());
    }
    views.sort_by(|a, b| a.name.cmp(&b.name));
    skipped.sort_by(|a, b| a.name.cmp(&b.name));
    let masks = survey_masks(draft.path(), &views, &mut remarks)?;
    Ok(ImportReport {
        project: draft.finish(views, model.points, |project| project.capture.masks = masks)?,
        skipped,
        too_fast: vec![],
        time_offset: None,
        time_offset_deviation: None,
        video_frames: None,
        images_from: formats::file::resolved(&folder),
        remarks,
    })
}

fn adopt(
    draft: &Draft,
    view: View,
    points: &[Point],
    arrivals: &Arrivals,
) -> Result<Adopted, formats::Error> {
    let name = view.name.clone();
    let posed_size = view.camera.lens.size;
    let (view, photo) = match matched_to_photo(view, arrivals) {
        Ok(matched) => matched,
        Err(reason) => return Ok(Adopted { skipped: Some(Skipped { name, reason }), ..Adopted::default() }),
    };
    let alpha = photo.alpha();
    let mut adopted =
        Adopted { was_turned: photo.is_turned(), has_alpha: alpha.is_some(), ..Adopted::default() };
    adopted.was_resized = view.camera.lens.size != posed_size;
    let mask = arrivals.masks.get(&name).map(|path| photo.mask_from(path)).transpose();
    adopted.warning = mask.as_ref().err().map(|cause| format!("the mask of {name} is not used: {cause}"));
    let mask = mask.ok().flatten().or(alpha);
    if view.camera.lens.distortion == Distortion::Equirectangular {
        adopted.views = cube_faces(draft, &view, photo.pixels, mask, points)?;
    } else {
        photo.store(&draft.photo_path(&view.name))?;
        mask.iter().try_for_each(|mask| write_pixels(&Masks::path(draft.path(), &view.name), mask, None))?;
        adopted.views = vec![view];
    }
    Ok(adopted)
}

/// The view with its lens and observations at the size of the photo that is really there.
fn matched_to_photo(mut view: View, arrivals: &Arrivals) -> Result<(View, Intake), String> {
    if !formats::file::is_plain_name(&view.name) {
        return Err("its name leads out of the photo folder, or cannot be stored".into());
    }
    let photo = Intake::read(&arrivals.folder.join(&view.name), arrivals.turns_upright)?;
    let lens = view.camera.lens.matched_to((photo.pixels.width(), photo.pixels.height()).into())?;
    let factor = lens.focal / std::mem::replace(&mut view.camera.lens, lens).focal;
    view.observations.iter_mut().for_each(|seen| seen.pixel *= factor);
    view.name = stored_name(&view.name);
    Ok((view, photo))
}

/// Stores a panorama as six photos.
fn cube_faces(
    draft: &Draft,
    view: &View,
    photo: DynamicImage,
    mask: Option<GrayImage>,
    points: &[Point],
) -> Result<Vec<View>, formats::Error> {
    let photo = photo.into_rgb8();
    let mask = mask.map(|mask| DynamicImage::from(mask).into_rgb8());
    let store = |(side, camera): (&str, Camera)| {
        let name = format!("{}_{side}.jpg", Path::new(&view.name).with_extension("").display());
        write_picture(&draft.photo_path(&name), &panorama::cut(&view.camera, &photo, &camera))?;
        if let Some(mask) = &mask {
            write_picture(&Masks::path(draft.path(), &name), &panorama::cut(&view.camera, mask, &camera))?;
        }
        let seen = |&Observation { point, .. }: &Observation| {
            Some(Observation { point, pixel: camera.sees(points[point as usize].position)? })
        };
        Ok(View { name, camera, observations: view.observations.iter().filter_map(seen).collect() })
    };
    panorama::faces(&view.camera).into_iter().map(store).collect()
}
