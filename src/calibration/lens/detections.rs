//! A board, sought in every photo of a set or every frame of a video.

use std::path::PathBuf;

use glam::UVec2;
use image::{DynamicImage, GrayImage};
use rayon::prelude::*;

use super::{Board, Pictures};
use crate::calibration::Error;
use crate::calibration::resection::Correspondence;
use crate::formats::file;
use crate::geometry::Lens;
use crate::progress::{Progress, steps};

/// A longer video is thinned evenly.
const MOST_FRAMES: usize = 1500;

pub(crate) struct Sighting {
    pub name: String,
    pub time: Option<f64>,
    /// None where the board was not found.
    pub corners: Vec<Correspondence>,
    /// Whether the corners' places on the board are known, and not only their spacing.
    pub is_located: bool,
}

/// Where a board's corners are in some pictures.
pub struct BoardDetections {
    pub(crate) views: Vec<Sighting>,
    pub(super) size: UVec2,
    pub(crate) symmetry: u8,
    /// The side of a square.
    pub(crate) square: f64,
    pub(crate) pictures: Pictures,
}

impl BoardDetections {
    /// `paths` are photos, folders of photos, or one video.
    pub fn find(paths: &[PathBuf], board: &Board, progress: Progress) -> Result<Self, Error> {
        const TASK: &str = "Finding the board";
        let look = |name: String, time, picture: GrayImage| {
            let (corners, is_located) = board.find(&picture).unwrap_or_default();
            (UVec2::from(picture.dimensions()), Sighting { name, time, corners, is_located })
        };
        let pictures = Pictures::open(paths)?;
        let mut found: Vec<(UVec2, Sighting)> = match &pictures {
            Pictures::Video(video) => {
                let stride = video.times.len().div_ceil(MOST_FRAMES);
                let step = steps(progress, TASK, video.times.len());
                let frames = video
                    .frames()?
                    .inspect(|_| step())
                    .enumerate()
                    .filter(|(index, frame)| index % stride == 0 || frame.is_err());
                let look = |(index, frame): (usize, Result<_, _>)| {
                    Ok(look(
                        format!("frame {index}"),
                        Some(video.times[index]),
                        DynamicImage::ImageRgb8(frame?).into_luma8(),
                    ))
                };
                frames.par_bridge().map(look).collect::<Result<_, Error>>()?
            }
            Pictures::Photos(photos) => {
                let step = steps(progress, TASK, photos.len());
                let look = |path: &PathBuf| {
                    Ok(look(file::own_name(path), None, Pictures::read_photo(path)?.into_luma8()))
                };
                photos.par_iter().map(look).inspect(|_| step()).collect::<Result<_, Error>>()?
            }
        };
        found.sort_by(|a, b| a.1.time.unwrap_or(0.0).total_cmp(&b.1.time.unwrap_or(0.0)));
        let mut with_board = found.iter().filter(|(_, view)| !view.corners.is_empty());
        let Some((size, first)) = with_board.next() else {
            return Err(Error::TooLittle(format!(
                "no {} was found in {} pictures; --board counts inner corners, not squares, and the \
                 board must be sharp and have a white margin",
                board.describe(),
                found.len()
            )));
        };
        if let Some((_, odd)) = with_board.find(|(other, _)| other != size) {
            return Err(Error::Misfit(format!(
                "{} and {} differ in size; calibrate one camera, in one mode, at a time",
                first.name, odd.name
            )));
        }
        if found.iter().all(|(_, view)| !view.is_located) {
            return Err(Error::TooLittle(format!(
                "no whole {} was found, only smaller grids; --board counts inner corners, not squares",
                board.describe()
            )));
        }
        Ok(Self {
            size: *size,
            views: found.into_iter().map(|(_, view)| view).collect(),
            symmetry: board.symmetry(),
            square: board.square,
            pictures,
        })
    }

    /// A lens at the size of these pictures.
    pub(crate) fn fitted(&self, lens: &Lens) -> Result<Lens, Error> {
        lens.matched_to(self.size).map_err(Error::Misfit)
    }
}
