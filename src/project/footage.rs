//! Making a project from a video whose camera was tracked.

use std::path::Path;

use super::{Draft, Error, ImportReport, Skipped};
use crate::calibration::{self, Filmed, ImageMotion, RigCalibration, pose_footage};
use crate::formats::video::Video;
use crate::formats::{self, Remarks, View, file, write_picture};
use crate::geometry::Camera;
use crate::progress::{Progress, steps};
use crate::tracking::Take;

/// A longer video is thinned evenly.
const MOST_FRAMES: usize = 2000;

/// The motion capture that goes with a video.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrackedFootage {
    /// It must have the rig as a body.
    pub take: Take,
    /// Where the camera sits on the rig. It must have a lens.
    pub calibration: RigCalibration,
    /// The rig's name, if it is not the calibration's.
    pub body: Option<String>,
    /// Video time + this = tracker time, if it is not to be found from timecode and the picture's motion.
    pub time_offset: Option<f64>,
}

impl TrackedFootage {
    /// With the offset to be found.
    pub fn new(take: Take, calibration: RigCalibration) -> Self {
        Self { take, calibration, body: None, time_offset: None }
    }
}

/// Makes a project in the tracker's frame, in metres. Frames at which the rig was not tracked are skipped.
pub fn import_footage(
    video: &Path,
    tracked: &TrackedFootage,
    destination: &Path,
    progress: Progress,
) -> Result<ImportReport, Error> {
    let no_lens = || {
        calibration::Error::TooLittle(
            "the calibration has no lens; give --lens, which `vergence calibrate lens` makes".into(),
        )
    };
    let mut lens = tracked.calibration.lens.ok_or_else(no_lens)?;
    let source = Video::open(video)?;
    let draft = Draft::begin(destination)?;
    let stride = source.times.len().div_ceil(MOST_FRAMES);
    let name = super::posing_folder::frame_name;
    let step = steps(progress, "Reading the video", source.times.len());
    let mut motion = ImageMotion::default();
    for (index, frame) in source.frames()?.enumerate().inspect(|_| step()) {
        let frame = frame?;
        lens = lens
            .matched_to(frame.dimensions().into())
            .map_err(|cause| formats::Error::content(video, cause))?;
        let keep = || {
            if index % stride == 0 { write_picture(&draft.photo_path(&name(index)), &frame) } else { Ok(()) }
        };
        rayon::join(keep, || motion.push(&frame)).0?;
    }

    let mut remarks = Remarks { notes: source.conversions().map(String::from).collect(), warnings: vec![] };
    let footage = pose_footage(
        Filmed { video: &source, motion: &motion, lens: &lens },
        &tracked.take,
        tracked.body.as_deref(),
        &tracked.calibration,
        tracked.time_offset,
        &mut remarks,
    )?;
    let mut views = Vec::new();
    let mut skipped = Vec::new();
    let mut too_fast = Vec::new();
    for (name, pose) in
        footage.poses.iter().enumerate().step_by(stride).map(|(index, pose)| (name(index), pose))
    {
        if let &Some((scene_from_camera, is_too_fast)) = pose {
            too_fast.extend(is_too_fast.then(|| name.clone()));
            views.push(View { name, camera: Camera { lens, scene_from_camera }, observations: vec![] });
        } else {
            file::retry_while_in_use(|| std::fs::remove_file(draft.photo_path(&name)))
                .map_err(formats::Error::writing(destination))?;
            skipped.push(Skipped { name, reason: "the rig was not tracked then".into() });
        }
    }
    if views.is_empty() {
        return Err(
            calibration::Error::TooLittle("the rig was tracked at none of the frames kept".into()).into()
        );
    }
    let up = tracked.take.frames[0].up.to_z_up().inverse() * glam::DVec3::Z;
    let project = draft
        .finish(views, vec![], |project| (project.capture.up, project.is_metric) = (up.round(), true))?;
    Ok(ImportReport {
        project,
        skipped,
        too_fast,
        time_offset: Some(footage.offset),
        video_frames: Some(source.times.len()),
        images_from: file::resolved(video),
        time_offset_deviation: Some(footage.deviation),
        remarks,
    })
}
