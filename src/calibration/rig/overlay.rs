//! The footage of a check, with what the calibration predicts drawn on it.

use std::collections::HashMap;
use std::path::Path;

use glam::{DVec2, DVec3};
use image::RgbImage;

use super::RigCheck;
use crate::calibration::lens::Pictures;
use crate::calibration::{BoardDetections, Error};
use crate::formats::{self, VideoOptions, file, is_video, series_output, write_picture, write_video_with};
use crate::geometry::{Camera, Rigid};
use crate::progress::{Progress, steps};
use crate::tracking::Frame;

const PREDICTED: [u8; 3] = [255, 40, 160];
const FOUND: [u8; 3] = [40, 230, 90];
const MARKER: [u8; 3] = [255, 190, 30];

/// A ring with smooth edges. One of radius 0 is a dot.
fn draw_ring(picture: &mut RgbImage, centre: DVec2, radius: f64, width: f64, colour: [u8; 3]) {
    let reach = radius + width + 1.0;
    let size = DVec2::new(picture.width().into(), picture.height().into());
    let [low, high] =
        [centre - reach, centre + reach].map(|corner| corner.max(DVec2::ZERO).min(size).as_uvec2());
    for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
        let distance = (DVec2::new(x.into(), y.into()) + 0.5).distance(centre);
        let cover = (width / 2.0 + 0.5 - (distance - radius).abs()).clamp(0.0, 1.0);
        for (level, ink) in picture.get_pixel_mut(x, y).0.iter_mut().zip(colour) {
            *level = (f64::from(*level) * (1.0 - cover) + f64::from(ink) * cover).round() as u8;
        }
    }
}

impl RigCheck {
    /// Writes the pictures that the board was found in, as a video or a folder of stills.
    ///
    /// Green rings are the corners that were found, and pink dots are where the rig's pose puts them. Amber rings
    /// are the markers of `take`, which is the rig's, or empty.
    pub fn write_overlay(
        &self,
        detections: &BoardDetections,
        take: &[Frame],
        path: &Path,
        progress: Progress,
    ) -> Result<(), Error> {
        series_output(path).check(path)?;
        let samples = &self.problem.samples;
        let images = samples.iter().filter_map(|sample| sample.image.as_ref());
        let (lens, board) = images.max_by_key(|(_, corners)| corners.len()).ok_or_else(|| {
            Error::TooLittle("the check was not made with a board, so there is nothing to draw".into())
        })?;
        let by_name: HashMap<&str, usize> =
            samples.iter().map(|sample| sample.name.as_str()).zip(0..).collect();
        let line = f64::from(lens.size.max_element()).max(900.0) / 900.0;
        let reach = lens.reach();
        let draw = |mut picture: RgbImage, name: &str, stamp: Option<f64>| {
            let index = by_name.get(name).copied();
            for &(_, pixel) in
                index.and_then(|index| samples[index].image.as_ref()).iter().flat_map(|image| &image.1)
            {
                draw_ring(&mut picture, pixel, 5.0 * line, 1.5 * line, FOUND);
            }
            let stamp = stamp.or(index.map(|index| samples[index].time));
            let time = self.problem.path().and(stamp).map(|stamp| self.model.clock.tracker_time(stamp));
            let tracker_from_rig = match self.problem.path().zip(time) {
                Some((path, time)) => path.at(time),
                None => {
                    index.and_then(|index| Some(self.problem.pair(index, self.model.clock)?.tracker_from_rig))
                }
            };
            let Some(tracker_from_rig) = tracker_from_rig else { return picture };
            let mut mark = |pose: Rigid, point: DVec3, radius: f64, width: f64, colour| {
                let local = Camera { lens: *lens, scene_from_camera: pose }.local(point);
                // Beyond the lens's reach, its distortion folds points back into the picture.
                if local.truncate().length() < reach * local.z {
                    draw_ring(
                        &mut picture,
                        lens.project(local.truncate() / local.z),
                        radius * line,
                        width * line,
                        colour,
                    );
                }
            };
            for &(corner, _) in board {
                mark(self.model.predicted(tracker_from_rig), corner, 0.0, 4.5, PREDICTED);
            }
            let frame = time.and_then(|time| take.get(take.partition_point(|frame| frame.time < Some(time))));
            let labelled = frame.iter().flat_map(|frame| &frame.markers).filter_map(|marker| marker.position);
            for position in labelled.chain(frame.iter().flat_map(|frame| frame.unlabeled.iter().copied())) {
                mark(tracker_from_rig * self.model.rig_from_camera, position, 9.0, 2.0, MARKER);
            }
            picture
        };

        type Drawn<'a> = Box<dyn Iterator<Item = Result<RgbImage, formats::Error>> + 'a>;
        let mut options = VideoOptions { frames_per_second: 1.0, ..VideoOptions::default() };
        let (names, drawn): (Vec<String>, Drawn) = match &detections.pictures {
            Pictures::Video(video) => {
                options.frames_per_second = video.rate();
                let frames = video.frames()?.zip(&video.times).enumerate();
                let drawn = frames
                    .map(|(index, (frame, &time))| Ok(draw(frame?, &format!("frame {index}"), Some(time))));
                ((0..video.times.len()).map(|index| format!("{index:05}")).collect(), Box::new(drawn))
            }
            Pictures::Photos(photos) => {
                let drawn = photos.iter().map(|photo| {
                    Ok(draw(Pictures::read_photo(photo)?.into_rgb8(), &file::own_name(photo), None))
                });
                (
                    photos.iter().map(|photo| file::stem(&file::own_name(photo)).into()).collect(),
                    Box::new(drawn),
                )
            }
        };
        let step = steps(progress, "Drawing", names.len());
        let drawn = drawn.inspect(|_| step());
        if is_video(path) {
            return Ok(write_video_with(path, options, drawn)?);
        }
        for (name, picture) in names.iter().zip(drawn) {
            write_picture(&path.join(format!("{name}.overlay.jpg")), &picture?)?;
        }
        Ok(())
    }
}
