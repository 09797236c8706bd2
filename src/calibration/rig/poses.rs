//! The poses that a rig calibration starts from, wherever they come from.

use std::path::{Path, PathBuf};

use crate::calibration::resection::{Correspondence, pose_from_plane, resect};
use crate::calibration::trajectory::choose_body;
use crate::calibration::{BoardDetections, Error};
use crate::formats::{self, Columns, Reconstruction, colmap, file, is_video, table, text};
use crate::geometry::{Camera, Lens, Rigid};
use crate::tracking::{Assumptions, Rig, Take};

#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub time: Option<f64>,
    pub name: Option<String>,
    /// Nothing where the body was hidden, or the board was not found.
    pub pose: Option<Rigid>,
    pub image: Option<(Lens, Vec<Correspondence>)>,
}

/// How to read a file of poses, where its content does not say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListFormat {
    /// What its columns hold.
    pub columns: Option<Columns>,
    /// The metres in its unit of length.
    pub unit: Option<f64>,
    /// Whether it holds the inverses: the world's pose in the frame of the moving thing.
    pub invert: bool,
    /// Which of a take's bodies is meant.
    pub body: Option<String>,
    /// Makes bodies of a take's markers.
    pub rig: Rig,
    /// For a take that does not say.
    pub assumed: Assumptions,
}

/// The poses of a rig or of a camera.
#[derive(Clone, Debug, Default)]
pub struct Poses {
    pub(super) entries: Vec<Entry>,
    pub(super) body: Option<String>,
    /// Whether the lengths are known to be metres.
    pub(super) is_metric: bool,
    /// For a chessboard, in how many ways it can be turned and look the same to the detector.
    pub(super) board_symmetry: Option<u8>,
    pub(super) warnings: Vec<String>,
}

impl Poses {
    /// Poses with their times.
    pub fn timed(poses: impl IntoIterator<Item = (f64, Rigid)>) -> Self {
        let entry = |(time, pose)| Entry { time: Some(time), pose: Some(pose), ..Entry::default() };
        Self { entries: poses.into_iter().map(entry).collect(), ..Self::default() }
    }

    /// Poses to be paired by their order.
    pub fn stills(poses: impl IntoIterator<Item = Rigid>) -> Self {
        Self {
            entries: poses.into_iter().map(|pose| Entry { pose: Some(pose), ..Entry::default() }).collect(),
            ..Self::default()
        }
    }

    /// Reads a list of poses, a take, a COLMAP model, a project, or a folder with one take for each still.
    pub fn read(path: &Path, format: &ListFormat) -> Result<Self, Error> {
        // A list of poses may well be named `cameras.txt`.
        let is_model = |_: &PathBuf| {
            path.is_dir() || path.with_file_name("points3D").with_extension(file::extension(path)).exists()
        };
        let mut remarks = formats::Remarks::default();
        let mut poses = match colmap::locate(path, &mut remarks).filter(is_model) {
            Some(model) => {
                let poses = Self::of_model(colmap::read_checked(&model, &mut remarks)?);
                Self { warnings: remarks.warnings, ..poses }
            }
            None if path.is_dir() => Self::of_still_takes(path, format)?,
            None if is_video(path) => {
                let cause =
                    "a video has no poses; give the --board that it shows, or `vergence import` it first";
                return Err(formats::Error::content(path, cause).into());
            }
            None => Self::of_file(path, format)?,
        };
        poses.is_metric |= format.unit.is_some();
        for entry in poses.entries.iter_mut().filter(|_| format.unit.is_some()) {
            let unit = format.unit.unwrap_or(1.0);
            entry.pose.iter_mut().for_each(|pose| pose.translation *= unit);
            entry
                .image
                .iter_mut()
                .flat_map(|(_, correspondences)| correspondences)
                .for_each(|correspondence| correspondence.0 *= unit);
        }
        Ok(if format.invert { poses.inverted() } else { poses })
    }

    /// What had to be assumed or left out in reading them.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The camera's poses before a board, which is then the scene.
    pub fn of_board(detections: &BoardDetections, lens: &Lens) -> Result<Self, Error> {
        let lens = detections.fitted(lens)?;
        let entry = |view: &crate::calibration::lens::Sighting| {
            let start = pose_from_plane(&lens, &view.corners).filter(|_| view.is_located);
            let pose = start
                .and_then(|scene_from_camera| resect(&Camera { lens, scene_from_camera }, &view.corners))
                .map(|found| found.0);
            Entry {
                time: view.time,
                name: Some(view.name.clone()),
                pose,
                image: Some((lens, view.corners.clone())),
            }
        };
        Ok(Self {
            entries: detections.views.iter().map(entry).collect(),
            is_metric: true,
            board_symmetry: Some(detections.symmetry),
            ..Self::default()
        })
    }

    fn of_model(model: Reconstruction) -> Self {
        let entry = |view: &formats::View| {
            let correspondences = view
                .observations
                .iter()
                .map(|seen| (model.points[seen.point as usize].position, seen.pixel))
                .collect();
            Entry {
                time: None,
                name: Some(view.name.clone()),
                pose: Some(view.camera.scene_from_camera),
                image: Some((view.camera.lens, correspondences)),
            }
        };
        Self { entries: model.views.iter().map(entry).collect(), ..Self::default() }
    }

    fn of_file(path: &Path, format: &ListFormat) -> Result<Self, Error> {
        let take = match format.columns {
            Some(_) => None,
            None => Some(Take::read_bodies(path, format.assumed, &format.rig)),
        };
        // A plain list also reads as a take of one body, but has no units of its own.
        let is_list = |take: &Take| {
            take.frames[0].rate == format.assumed.rate
                && matches!(&take.frames[0].bodies[..], [body] if &*body.name == "body")
        };
        let not_a_take = match take {
            Some(Ok(take)) if is_list(&take) && format.rig.bodies().is_empty() => {
                return Ok(Self {
                    body: None,
                    is_metric: false,
                    ..Self::of_take(take, &ListFormat::default())?
                });
            }
            Some(Ok(take)) => return Self::of_take(take, format),
            other => other.and_then(Result::err),
        };
        let rows = file::parse(path, |bytes| Ok(table::rows(&text::decode(bytes))))?;
        let columns = match (&format.columns, &Columns::guess(&rows)[..], not_a_take) {
            (Some(columns), ..) | (None, [columns], _) => columns.clone(),
            (None, [], Some(error)) => return Err(error.into()),
            (None, guesses, _) => {
                let guesses: Vec<String> = guesses.iter().map(|columns| format!("\"{columns}\"")).collect();
                return Err(Error::Ambiguous(format!(
                    "{}: its columns may be {}; say which with --rig-columns or --camera-columns",
                    path.display(),
                    guesses.join(" or ")
                )));
            }
        };
        let entries = columns.read(&rows).map_err(|cause| formats::Error::content(path, cause))?;
        Ok(Self {
            entries: entries
                .into_iter()
                .map(|row| Entry { time: row.time, name: row.name, pose: row.pose, image: None })
                .collect(),
            ..Self::default()
        })
    }

    fn of_take(take: Take, format: &ListFormat) -> Result<Self, Error> {
        let body = choose_body(&take.frames, format.body.as_deref())?;
        let entries = take
            .frames
            .iter()
            .map(|frame| Entry { time: frame.time, pose: frame.pose(&body), ..Entry::default() })
            .collect();
        Ok(Self { entries, body: Some(body), is_metric: true, board_symmetry: None, warnings: take.warnings })
    }

    /// Each take's mean pose, under its file's name.
    fn of_still_takes(folder: &Path, format: &ListFormat) -> Result<Self, Error> {
        let mut stills = Self { is_metric: true, ..Self::default() };
        for path in file::listed(folder)? {
            let take = Self::of_take(Take::read_bodies(&path, format.assumed, &format.rig)?, format)?;
            let seen = (1..).map(f64::from).zip(take.entries.iter().filter_map(|entry| entry.pose));
            let pose = seen
                .reduce(|(_, mean), (count, pose)| (count, mean.interpolate(pose, count.recip())))
                .map(|(_, mean)| mean);
            stills.entries.push(Entry {
                name: path.file_name().map(|name| name.to_string_lossy().into_owned()),
                pose,
                ..Entry::default()
            });
            stills.body = take.body;
        }
        Ok(stills)
    }

    pub(super) fn inverted(&self) -> Self {
        let entry =
            |entry: &Entry| Entry { pose: entry.pose.map(Rigid::inverse), image: None, ..entry.clone() };
        Self {
            entries: self.entries.iter().map(entry).collect(),
            body: self.body.clone(),
            warnings: self.warnings.clone(),
            ..*self
        }
    }

    /// The lens of the middle photo, which speaks for all.
    pub(super) fn lens(&self) -> Option<Lens> {
        self.entries.get(self.entries.len() / 2)?.image.as_ref().map(|(lens, _)| *lens)
    }
}
