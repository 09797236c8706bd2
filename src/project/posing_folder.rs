//! The hidden folder in which COLMAP works. It outlasts an interruption, so that posing goes on where it stopped.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use image::DynamicImage;
use rayon::prelude::*;

use super::{Error, Folder, PHOTOS};
use crate::capture::keyframes::{Glance, keyframes};
use crate::formats::video::Video;
use crate::formats::{self, Remarks, file, write_picture};
use crate::progress::{Progress, steps};

/// The most frames that are kept of a video.
const MOST_FRAMES: usize = 300;

pub(super) struct PosingFolder {
    pub path: PathBuf,
    lock: File,
}

impl PosingFolder {
    /// What is in it is kept if it was made from these files as they are now.
    pub fn open(path: PathBuf, sources: &[PathBuf]) -> Result<Self, Error> {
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
    pub fn take_frames(
        &self,
        video: &Path,
        remarks: &mut Remarks,
        progress: Progress,
    ) -> Result<usize, formats::Error> {
        // It holds that count, and then a line for each note.
        let done = self.path.join("frames.done");
        let record = fs::read_to_string(&done).unwrap_or_default();
        if let Some(count) = record.lines().next().and_then(|count| count.parse().ok()) {
            record.lines().skip(1).for_each(|note| remarks.note(note));
            return Ok(count);
        }
        let video = Video::open(video)?.with_square_pixels();
        video.conversions().for_each(|note| remarks.note(note));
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
        file::replace(&done, |out| {
            writeln!(out, "{}", video.times.len())?;
            video.conversions().try_for_each(|note| writeln!(out, "{note}"))
        })?;
        Ok(video.times.len())
    }

    pub fn close(self) {
        drop(self.lock);
        let _ = file::retry_while_in_use(|| fs::remove_dir_all(&self.path));
    }
}

/// The name of a video's n-th decoded frame.
pub(super) fn frame_name(index: usize) -> String {
    format!("frame_{index:05}.jpg")
}
