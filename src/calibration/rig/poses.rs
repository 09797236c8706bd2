//! The poses that a rig calibration starts from, wherever they come from.

use std::path::{Path, PathBuf};

use crate::calibration::lens::{Pictures, is_photo};
use crate::calibration::resection::{Correspondence, pose_from_plane, resect};
use crate::calibration::trajectory::choose_body;
use crate::calibration::{BoardDetections, Error};
use crate::formats::pose_list::{self, Reading};
use crate::formats::{self, Columns, Reconstruction, colmap, file, is_video, some_of};
use crate::geometry::{Camera, Lens, Rigid};
use crate::tracking::{Assumptions, Frame, LayoutObserver, Rig, Take, Timecode, Up};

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
    /// The one that is meant if `body` names none, provided that the take has it.
    pub usual_body: Option<String>,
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
    /// The side of that board's squares.
    pub(super) square: Option<f64>,
    pub(super) warnings: Vec<String>,
    /// Another way to read their file, in case they do not fit.
    pub(super) doubt: Option<String>,
    /// Where they came from, for the report.
    pub(super) source: Option<String>,
    pub(super) up: Up,
    pub(super) layout: Option<LayoutObserver>,
    /// The frames of a take that have a timecode.
    pub(super) timecoded: Vec<Frame>,
    /// The timecode of a video's first frame.
    pub(super) video_start: Option<Timecode>,
    pub(super) video_rate: Option<f64>,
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

    /// Reads a list of poses, a take, a COLMAP model, a project, or a folder with one take or pose for each still.
    pub fn read(path: &Path, format: &ListFormat) -> Result<Self, Error> {
        // A list of poses may well be named `cameras.txt`.
        let is_model = |_: &PathBuf| {
            path.is_dir() || path.with_file_name("points3D").with_extension(file::extension(path)).exists()
        };
        let mut remarks = formats::Remarks::default();
        let mut poses = match colmap::locate(path, &mut remarks).filter(is_model) {
            Some(model) => {
                let poses = Self::of_model(colmap::read_checked(&model, &mut remarks)?);
                Self { warnings: remarks.warnings, ..poses }.in_unit(format.unit)
            }
            None if path.is_dir() => Self::of_stills(path, format)?,
            None if is_video(path) => {
                let cause =
                    "a video has no poses; give the --board that it shows, or `vergence import` it first";
                return Err(formats::Error::content(path, cause).into());
            }
            None => Self::of_file(path, format)?,
        };
        poses.source = Some(path.display().to_string());
        Ok(if format.invert { poses.inverted() } else { poses })
    }

    /// Makes metres of lengths in a unit, if that is known.
    fn in_unit(mut self, unit: Option<f64>) -> Self {
        let Some(unit) = unit else { return self };
        for entry in &mut self.entries {
            entry.pose.iter_mut().for_each(|pose| pose.translation *= unit);
            let correspondences = entry.image.iter_mut().flat_map(|(_, correspondences)| correspondences);
            correspondences.for_each(|correspondence| correspondence.0 *= unit);
        }
        Self { is_metric: true, ..self }
    }

    /// Video time + this = the time of the rig's take, where both have timecode.
    pub(super) fn offset_by_timecode(&self, rig: &Self) -> Option<f64> {
        self.video_start?.time_in(&rig.timecoded, self.video_rate?)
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
        let (video, source) = match &detections.pictures {
            Pictures::Video(video) => (Some(video), video.path.display().to_string()),
            Pictures::Photos(photos) => {
                (None, some_of(&photos.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>()))
            }
        };
        Ok(Self {
            square: Some(detections.square),
            source: Some(source),
            video_start: video.and_then(|video| Timecode::parse(video.timecode.as_deref()?)),
            video_rate: video.map(|video| video.rate()),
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
        // A plain list also reads as a take of one body, but need not be in metres.
        let may_be_list = |take: &Take| {
            take.frames[0].rate == format.assumed.rate
                && matches!(&take.frames[0].bodies[..], [body] if &*body.name == "body")
        };
        let take =
            match format.columns.is_none().then(|| Take::read_bodies(path, format.assumed, &format.rig)) {
                Some(Ok(take)) if !may_be_list(&take) => return Self::of_take(take, format),
                other => other,
            };
        let read = |text: &str| pose_list::read(text, format.columns.as_ref(), format.assumed.euler_angles);
        let named = |text: String| format!("{}: {text}", path.display());
        match (file::parse_text(path, read), take) {
            (Ok(Reading::Read(list)), _) => {
                let entry = |row: pose_list::Entry| Entry {
                    time: row.time,
                    name: row.name,
                    pose: row.pose,
                    image: None,
                };
                let poses = Self {
                    entries: list.entries.into_iter().map(entry).collect(),
                    warnings: list.warnings.into_iter().chain(list.doubt.clone()).map(named).collect(),
                    doubt: list.doubt.map(named),
                    up: format.assumed.up.unwrap_or_default(),
                    ..Self::default()
                };
                Ok(poses.in_unit(format.unit.or(list.metres)))
            }
            (_, Some(Ok(take))) => Self::of_take(take, format),
            (Ok(Reading::Ambiguous(ways)), _) => {
                let ways: Vec<String> = ways.iter().map(|columns| format!("\"{columns}\"")).collect();
                let euler = if ways[0].contains("roll") { ", which are Euler angles" } else { "" };
                Err(Error::Ambiguous(named(format!(
                    "its columns may be {}{euler}; say which with --rig-columns or --camera-columns",
                    ways.join(" or ")
                ))))
            }
            (_, Some(Err(not_a_take))) => Err(not_a_take.into()),
            (Err(error), None) => Err(error.into()),
            (Ok(Reading::NotAList), None) => Err(formats::Error::content(path, "no row holds a pose").into()),
        }
    }

    fn of_take(mut take: Take, format: &ListFormat) -> Result<Self, Error> {
        let is_there = |name: &&str| take.frames.iter().any(|frame| frame.pose(name).is_some());
        let body = choose_body(
            &take.frames,
            format.body.as_deref().or(format.usual_body.as_deref().filter(is_there)),
        )?;
        let entry = |frame: &Frame| Entry { time: frame.time, pose: frame.pose(&body), ..Entry::default() };
        let poses = Self {
            entries: take.frames.iter().map(entry).collect(),
            is_metric: true,
            up: take.frames[0].up,
            layout: Some(take.layout_of(&body)),
            body: Some(body),
            timecoded: take.frames.extract_if(.., |frame| frame.timecode.is_some()).collect(),
            warnings: take.warnings,
            ..Self::default()
        };
        Ok(poses.in_unit(format.unit))
    }

    /// Each file's mean pose, under its name.
    fn of_stills(folder: &Path, format: &ListFormat) -> Result<Self, Error> {
        let mut stills = Self::default();
        for path in file::listed(folder)?.into_iter().filter(|path| !is_photo(path)) {
            let mut still = Self::of_file(&path, format)?;
            let seen = (1..).map(f64::from).zip(still.entries.iter().filter_map(|entry| entry.pose));
            let pose = seen
                .reduce(|(_, mean), (count, pose)| (count, mean.interpolate(pose, count.recip())))
                .map(|(_, mean)| mean);
            stills.entries.push(Entry { name: Some(file::own_name(&path)), pose, ..Entry::default() });
            // What is said of one file is said of all.
            let cause = |warning: &str| warning.split_once(": ").map(|(_, cause)| cause.to_owned());
            still.warnings.retain(|new| stills.warnings.iter().all(|known| cause(known) != cause(new)));
            stills.warnings.append(&mut still.warnings);
            stills = Self { entries: stills.entries, warnings: stills.warnings, ..still };
        }
        Ok(stills)
    }

    pub(super) fn inverted(&self) -> Self {
        let entry =
            |entry: &Entry| Entry { pose: entry.pose.map(Rigid::inverse), image: None, ..entry.clone() };
        Self { entries: self.entries.iter().map(entry).collect(), ..self.clone() }
    }

    /// The lens of the middle photo, which speaks for all.
    pub(super) fn lens(&self) -> Option<Lens> {
        self.entries.get(self.entries.len() / 2)?.image.as_ref().map(|(lens, _)| *lens)
    }
}
