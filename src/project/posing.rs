//! Making a project from a video or from bare photos, which COLMAP poses.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::{GrayImage, Luma};
use rayon::prelude::*;

use super::import::{Arrivals, assemble};
use super::intake::{Intake, find_masks, stored_name};
use super::posing_folder::PosingFolder;
use super::{Draft, Error, ImportOptions, ImportReport, PHOTOS, Skipped};
use crate::capture::keyframes::{Glance, likely_overlaps};
use crate::formats::colmap::{Colmap, Problem};
use crate::formats::photo_folder::{photos_below, photos_in, preference, subfolders_of};
use crate::formats::{self, Reconstruction, Remarks, file, is_video, poses, some_of, write_pixels};
use crate::geometry::median;
use crate::progress::{Progress, steps};

/// Where the rays to a typical point meet at less than this, its depth is a guess.
const LEAST_PARALLAX: f64 = 1f64.to_radians();
/// With fewer frames than this, a video is posed as carefully as photos are.
const FEWEST_DENSE: usize = 30;
const ADVICE: &str =
    "Film something with texture, keep it in view, and move sideways: turning on the spot shows no depth";

pub(super) fn import(
    source: &Path,
    destination: &Path,
    options: &ImportOptions,
    progress: Progress,
) -> Result<ImportReport, Error> {
    let mut arrivals = Arrivals {
        folder: source.into(),
        masks: HashMap::new(),
        turns_upright: true,
        skipped: vec![],
        remarks: Remarks::default(),
    };
    if let Some(photos) = &options.photos {
        arrivals.remarks.warn(format!(
            "{} has no poses, so {} was not used",
            source.display(),
            photos.display()
        ));
    }
    let is_folder = source.is_dir();
    let mut names = if is_folder { list_photos(&mut arrivals)? } else { vec![] };
    let draft = Draft::begin(destination)?;
    let colmap = Colmap::find().map_err(Error::Posing)?;
    let masks = options.masks.as_deref();
    let mut sources = vec![source.to_owned()];
    if is_folder {
        arrivals.masks = find_masks(&names, &arrivals.folder, masks, HashMap::new(), &mut arrivals.remarks)?;
        let files = |name: &String| [Some(arrivals.folder.join(name)), arrivals.masks.get(name).cloned()];
        sources = names.iter().flat_map(files).flatten().collect();
    } else {
        sources.extend(masks.map(file::listed).transpose()?.into_iter().flatten());
    }
    let work = PosingFolder::open(draft.work_folder("posing"), &sources)?;
    let mut video_frames = None;
    if !is_folder {
        let mut take_frames = || {
            video_frames = Some(work.take_frames(source, &mut arrivals.remarks, progress)?);
            arrivals.folder = work.path.join(PHOTOS);
            names = photos_in(&arrivals.folder);
            arrivals.masks =
                find_masks(&names, &arrivals.folder, masks, HashMap::new(), &mut arrivals.remarks)?;
            Ok(())
        };
        if let Err(error) = take_frames() {
            work.close();
            return Err(with_hint(error, source).into());
        }
    }
    let outcome = pose(&colmap, &work, &names, &mut arrivals, progress)
        .and_then(|model| assemble(draft, model, arrivals, progress));
    if matches!(outcome, Ok(_) | Err(Error::Posing(_))) {
        work.close();
    }
    let video = (!is_folder).then(|| file::resolved(source));
    outcome.map(|report| ImportReport {
        video_frames,
        images_from: video.unwrap_or(report.images_from),
        ..report
    })
}

/// A file that is neither named nor made like a video may have been meant as poses.
fn with_hint(error: formats::Error, source: &Path) -> formats::Error {
    match error {
        formats::Error::Content { path, cause } if !is_video(source) && cause.contains("not a video") => {
            formats::Error::content(&path, format!("{cause}, nor a folder of photos, nor {}", poses::FORMATS))
        }
        other => other,
    }
}

/// The names of the photos in a folder, or else in its `images`, or else in all its subfolders. Tells of the rest.
fn list_photos(arrivals: &mut Arrivals) -> Result<Vec<String>, formats::Error> {
    let inner = arrivals.folder.join(PHOTOS);
    if photos_in(&arrivals.folder).is_empty() && inner.is_dir() {
        arrivals.folder = inner;
    }
    let folder = &arrivals.folder;
    let mut names = photos_in(folder);
    let below = photos_below(folder);
    if names.is_empty() {
        names = below;
    } else if !below.is_empty() {
        arrivals.remarks.note(format!(
            "left out the {} photos in subfolders: {}",
            below.len(),
            some_of(&below)
        ));
    }
    let mut subfolders = subfolders_of(&names);
    subfolders.insert("");
    let mut unread = Vec::new();
    for subfolder in subfolders {
        for path in file::listed(&folder.join(subfolder))? {
            let name = format!("{subfolder}{}", file::own_name(&path));
            match why_unread(&path) {
                Some(reason) => arrivals.skipped.push(Skipped { name, reason: reason.into() }),
                None => unread.extend(preference(&name).is_none().then_some(name)),
            }
        }
    }
    if names.is_empty() {
        let example = arrivals.skipped.first().map(|Skipped { name, reason }| format!("; {name}: {reason}"));
        let cause = "it holds no pose file that is known, and no JPEG, PNG, TIFF, BMP, WebP or HEIC photos";
        return Err(formats::Error::content(folder, format!("{cause}{}", example.unwrap_or_default())));
    }
    if !unread.is_empty() {
        arrivals.remarks.note(format!("did not read {}", some_of(&unread)));
    }
    let is_twin = |name: &String| {
        let stored = stored_name(name);
        stored != *name && names.iter().any(|other| other.eq_ignore_ascii_case(&stored))
    };
    let (twins, names): (Vec<String>, Vec<String>) = names.iter().cloned().partition(is_twin);
    arrivals
        .skipped
        .extend(twins.into_iter().map(|name| Skipped { name, reason: "it is there as a JPEG too".into() }));
    Ok(names)
}

/// For a file that holds pictures, but is not read as a photo.
fn why_unread(path: &Path) -> Option<&'static str> {
    let extension = file::extension(path);
    let is_among = |extensions: &str| extensions.split(' ').any(|known| known == extension);
    let is_misnamed = preference(&file::own_name(path)).is_some() && path.file_name()?.to_str().is_none();
    let reasons = [
        (is_video(path), "it is a video; import it by itself"),
        (
            is_among("dng cr2 cr3 nef arw raf orf rw2 pef raw"),
            "raw photos are not read; export it as a JPEG or a TIFF",
        ),
        (
            is_among("avif jxl jp2 exr hdr gif psd tga ppm pgm jfif insp"),
            "its format is not read; convert it to JPEG",
        ),
        (is_misnamed, "its name is not Unicode"),
    ];
    reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
}

/// A photo as COLMAP gets it.
struct Prepared {
    name: String,
    alias: String,
    size: UVec2,
    glance: Glance,
    has_mask: bool,
}

fn mask_path(work: &PosingFolder, alias: &str) -> PathBuf {
    work.path.join("masks").join(format!("{alias}.png"))
}

/// COLMAP reads fewer kinds of file than we do, and dies on the rest. So it gets a plain copy of each.
fn prepare(
    work: &PosingFolder,
    name: &str,
    alias: String,
    photo: Intake,
    mask: Option<&PathBuf>,
) -> Result<Prepared, formats::Error> {
    let copy = work.path.join(PHOTOS).join(&alias);
    if !copy.exists() {
        photo.encode(&copy)?;
    }
    let mut mask = mask.and_then(|path| photo.mask_from(path).ok()).or_else(|| photo.alpha());
    if let Some(mask) = &mut mask {
        mask.iter_mut().for_each(|level| *level = if *level > 127 { 255 } else { 0 });
        write_pixels(&mask_path(work, &alias), mask, None)?;
    }
    let size = UVec2::new(photo.pixels.width(), photo.pixels.height());
    Ok(Prepared {
        name: name.into(),
        alias,
        size,
        glance: Glance::of(&photo.pixels.into_rgba8()),
        has_mask: mask.is_some(),
    })
}

fn pose(
    colmap: &Colmap,
    work: &PosingFolder,
    names: &[String],
    arrivals: &mut Arrivals,
    progress: Progress,
) -> Result<Reconstruction, Error> {
    let is_video = arrivals.folder.starts_with(&work.path);
    let step = steps(progress, "Reading photos", names.len());
    let read = |(index, name): (usize, &String)| {
        let alias = |photo: &Intake| {
            if is_video { name.clone() } else { format!("{index:05}.{}", photo.plain_extension()) }
        };
        match Intake::read(&arrivals.folder.join(name), true).inspect(|_| step()) {
            Ok(photo) => prepare(work, name, alias(&photo), photo, arrivals.masks.get(name)).map(Ok),
            Err(reason) => Ok(Err(Skipped { name: name.clone(), reason })),
        }
    };
    let mut photos = Vec::new();
    for outcome in names.par_iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()? {
        outcome.map_or_else(|skipped| arrivals.skipped.push(skipped), |photo| photos.push(photo));
    }
    if photos.len() < 3 {
        let cause = arrivals
            .skipped
            .last()
            .map_or(ADVICE.into(), |Skipped { name, reason }| format!("{name}: {reason}"));
        return Err(Error::Posing(format!(
            "posing needs three different pictures, and there are {}. {cause}",
            photos.len()
        )));
    }
    // Newer versions drop a photo that lacks a mask.
    let are_masked = photos.iter().any(|photo| photo.has_mask);
    for Prepared { alias, size, .. } in photos.iter().filter(|photo| are_masked && !photo.has_mask) {
        write_pixels(&mask_path(work, alias), &GrayImage::from_pixel(size.x, size.y, Luma([255])), None)?;
    }

    let is_dense = is_video && photos.len() >= FEWEST_DENSE;
    let glances: Vec<&Glance> = photos.iter().map(|photo| &photo.glance).collect();
    let problem = Problem {
        folder: &work.path,
        names: &photos.iter().map(|photo| photo.alias.clone()).collect::<Vec<_>>(),
        pairs: &Vec::from_iter(likely_overlaps(&glances, is_dense)),
        share_a_lens: photos.iter().all(|photo| photo.size == photos[0].size),
        are_masked,
        is_dense,
    };
    let mut model = colmap.pose(&problem, &mut arrivals.remarks, progress)?.ok_or_else(|| {
        Error::Posing(format!(
            "no two of the {} pictures share enough features from different places. {ADVICE}",
            photos.len()
        ))
    })?;
    if parallax(&model) < LEAST_PARALLAX {
        return Err(Error::Posing(format!("the camera hardly moved. {ADVICE}")));
    }
    let places: HashMap<String, usize> = model.views.iter().map(|view| view.name.clone()).zip(0..).collect();
    for Prepared { name, alias, .. } in photos {
        match places.get(&alias) {
            Some(&place) => model.views[place].name = name,
            None => arrivals.skipped.push(Skipped {
                name,
                reason: "it was not posed: it shares too few features with the rest".into(),
            }),
        }
    }
    Ok(model)
}

/// The median angle between the first and the last ray to each point.
fn parallax(model: &Reconstruction) -> f64 {
    let mut rays = vec![Vec::new(); model.points.len()];
    for view in &model.views {
        view.observations.iter().for_each(|seen| {
            rays[seen.point as usize].push(model.points[seen.point as usize].position - view.camera.centre())
        });
    }
    median(rays.iter().filter_map(|rays| Some(rays.first()?.angle_between(*rays.last()?)))).unwrap_or(0.0)
}
