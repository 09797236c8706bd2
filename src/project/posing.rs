//! Making a project from a video or from bare photos, which COLMAP poses.
//!
//! That takes minutes, so the work is kept in a hidden folder beside the destination until the project is made.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use image::DynamicImage;
use rayon::prelude::*;

use super::import::assemble;
use super::{Draft, Error, Folder, ImportReport, PHOTOS, Skipped};
use crate::capture::decode_photo;
use crate::capture::keyframes::{Glance, keyframes, likely_overlaps};
use crate::formats::colmap::Colmap;
use crate::formats::poses::photos_in;
use crate::formats::video::Video;
use crate::formats::{self, Reconstruction, file, write_picture};
use crate::geometry::median;
use crate::progress::{Progress, steps};

/// The most frames that are kept of a video.
const MOST_FRAMES: usize = 300;
/// Where the rays to a typical point meet at less than this, its depth is a guess.
const LEAST_PARALLAX: f64 = 1f64.to_radians();
const ADVICE: &str =
    "Film something with texture, keep it in view, and move sideways: turning on the spot shows no depth";

/// The folder in which COLMAP works.
struct Workshop {
    path: PathBuf,
    lock: File,
}

impl Workshop {
    /// What is in it is kept if it was made from these files as they are now.
    fn open(destination: &Path, sources: &[PathBuf]) -> Result<Self, Error> {
        let name = destination.file_name().unwrap_or_default().to_string_lossy();
        let path = destination.with_file_name(format!(".{name}.posing"));
        let describe = |source: &PathBuf| {
            source.metadata().map(|about| {
                format!("{:?} {} {:?}\n", source.file_name(), about.len(), about.modified().ok())
            })
        };
        let stamp = sources.iter().flat_map(describe).collect::<String>();
        let record = path.join("sources.txt");
        if path.exists() && !fs::read_to_string(&record).is_ok_and(|old| old == stamp) {
            drop(Folder::new(&path).lock()?);
            file::retry_while_in_use(|| fs::remove_dir_all(&path)).map_err(formats::Error::writing(&path))?;
        }
        fs::create_dir_all(path.join(PHOTOS))
            .and_then(|()| fs::write(record, stamp))
            .map_err(formats::Error::writing(&path))?;
        Ok(Self { lock: Folder::new(&path).lock()?, path })
    }

    /// Stores a video's keyframes, unless that was done. Returns how many frames it has in all.
    fn take_frames(&self, video: &Path, progress: Progress) -> Result<usize, formats::Error> {
        let done = self.path.join("frames.done");
        if let Some(count) = fs::read_to_string(&done).ok().and_then(|count| count.parse().ok()) {
            return Ok(count);
        }
        let video = Video::open(video)?;
        let step = steps(progress, "Watching the video", video.times.len());
        let glance = |frame: Result<_, _>| {
            frame.map(|frame| Glance::of(&DynamicImage::ImageRgb8(frame).into_rgba8())).inspect(|_| step())
        };
        let chosen = keyframes(&video.frames()?.map(glance).collect::<Result<Vec<_>, _>>()?, MOST_FRAMES);
        let step = steps(progress, "Keeping frames", chosen.len());
        let frames = video
            .frames()?
            .enumerate()
            .filter(|(index, frame)| frame.is_err() || chosen.binary_search(index).is_ok());
        frames.par_bridge().try_for_each(|(index, frame)| {
            write_picture(&self.path.join(PHOTOS).join(frame_name(index)), &frame?).map(|()| step())
        })?;
        file::replace(&done, |out| write!(out, "{}", video.times.len()))?;
        Ok(video.times.len())
    }

    fn close(self) {
        drop(self.lock);
        let _ = file::retry_while_in_use(|| fs::remove_dir_all(&self.path));
    }
}

/// The name of a video's n-th decoded frame.
pub(super) fn frame_name(index: usize) -> String {
    format!("frame_{index:05}.jpg")
}

pub(super) fn import(source: &Path, destination: &Path, progress: Progress) -> Result<ImportReport, Error> {
    let given = [source.into(), source.join(PHOTOS)]
        .into_iter()
        .find(|folder: &PathBuf| !photos_in(folder).is_empty());
    if given.is_none() && source.is_dir() {
        return Err(formats::Error::content(
            source,
            "it holds no pose file that is known, and no JPEG, PNG, TIFF or BMP photos",
        )
        .into());
    }
    let draft = Draft::begin(destination)?;
    let colmap = Colmap::find().map_err(Error::Posing)?;
    let sources = given.as_ref().map_or(vec![source.into()], |folder| {
        photos_in(folder).iter().map(|name| folder.join(name)).collect()
    });
    let workshop = Workshop::open(draft.destination(), &sources)?;
    let own = workshop.path.join(PHOTOS);
    let folder = given.as_ref().unwrap_or(&own);
    let video_frames = match given.is_none().then(|| workshop.take_frames(source, progress)).transpose() {
        Ok(count) => count,
        Err(error) => {
            workshop.close();
            return Err(error.into());
        }
    };
    let outcome = pose(&colmap, &workshop, folder, progress)
        .and_then(|(model, skipped)| assemble(draft, model, folder, skipped, progress));
    if matches!(outcome, Ok(_) | Err(Error::Posing(_))) {
        workshop.close();
    }
    outcome.map(|report| ImportReport { video_frames, ..report })
}

fn pose(
    colmap: &Colmap,
    workshop: &Workshop,
    folder: &Path,
    progress: Progress,
) -> Result<(Reconstruction, Vec<Skipped>), Error> {
    let all = photos_in(folder);
    let is_video = folder.starts_with(&workshop.path);
    let step = steps(progress, "Reading photos", all.len());
    let look = |name: &String| {
        decode_photo(&folder.join(name))
            .map(|photo| ((photo.width(), photo.height()), Glance::of(&photo.into_rgba8())))
    };
    let mut names = vec![];
    let mut aliases = vec![];
    let mut sizes = vec![];
    let mut glances = vec![];
    let mut skipped = vec![];
    for (index, (name, looked)) in
        all.iter().zip(all.par_iter().map(look).inspect(|_| step()).collect::<Vec<_>>()).enumerate()
    {
        let Ok((size, glance)) = looked else {
            skipped.push(Skipped { name: name.clone(), reason: "the photo cannot be decoded".into() });
            continue;
        };
        let alias =
            if is_video { name.clone() } else { format!("{index:05}.{}", file::extension(Path::new(name))) };
        let copy = workshop.path.join(PHOTOS).join(&alias);
        if !copy.exists() {
            file::replace(&copy, |out| std::io::copy(&mut File::open(folder.join(name))?, out).map(drop))?;
        }
        names.push(name);
        aliases.push(alias);
        sizes.push(size);
        glances.push(glance);
    }
    if names.len() < 3 {
        return Err(Error::Posing(format!(
            "posing needs three different pictures, and there are {}. {ADVICE}",
            names.len()
        )));
    }

    let pairs: Vec<_> = likely_overlaps(&glances, is_video).into_iter().collect();
    let model = colmap.pose(
        &workshop.path,
        &aliases,
        &pairs,
        sizes.iter().all(|size| *size == sizes[0]),
        progress,
    )?;
    let mut model = model.ok_or_else(|| {
        Error::Posing(format!(
            "no two of the {} pictures share enough features from different places. {ADVICE}",
            names.len()
        ))
    })?;
    if parallax(&model) < LEAST_PARALLAX {
        return Err(Error::Posing(format!("the camera hardly moved. {ADVICE}")));
    }
    for (name, alias) in names.into_iter().zip(&aliases) {
        if !model.views.iter().any(|view| view.name == *alias) {
            skipped.push(Skipped {
                name: name.clone(),
                reason: "it was not posed: it shares too few features with the rest".into(),
            });
        }
    }
    let real_name =
        |alias: &str| if is_video { None } else { all.get(file::last_number(alias)? as usize).cloned() };
    model
        .views
        .iter_mut()
        .for_each(|view| view.name = real_name(&view.name).unwrap_or(std::mem::take(&mut view.name)));
    Ok((model, skipped))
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
