//! Posing a video from motion capture alone.

mod flow;
mod matching;
mod sync;

pub(crate) use flow::ImageMotion;
use matching::{Matcher, Sharp};

use super::trajectory::{Trajectory, choose_body};
use super::{Error, RigCalibration};
use crate::formats::Remarks;
use crate::formats::video::Video;
use crate::geometry::{Lens, Rigid};
use crate::tracking::{Take, Timecode};

/// How far a frame's moment may be out, from the offset and a rolling shutter. A frame whose picture moves a pixel
/// in this time is flagged.
const TIMING_ERROR: f64 = 0.0025;

/// The camera's side of a tracked shot.
pub(crate) struct Filmed<'a> {
    pub video: &'a Video,
    pub motion: &'a ImageMotion,
    pub lens: &'a Lens,
}

pub(crate) struct Footage {
    /// Video time + this = tracker time, at the first frame.
    pub offset: f64,
    /// Its standard deviation, or 0 if it was given.
    pub deviation: f64,
    /// For each frame, `tracker_from_camera` where the rig was tracked, and whether it moved too fast.
    pub poses: Vec<Option<(Rigid, bool)>>,
}

/// Poses a video's frames. `offset` is found unless it is given.
pub(crate) fn pose_footage(
    Filmed { video, motion, lens }: Filmed,
    take: &Take,
    body: Option<&str>,
    calibration: &RigCalibration,
    offset: Option<f64>,
    remarks: &mut Remarks,
) -> Result<Footage, Error> {
    let frames = &take.frames;
    let known =
        calibration.body.as_deref().filter(|name| frames.iter().any(|frame| frame.pose(name).is_some()));
    let body = choose_body(frames, body.or(known))?;
    let path = &Trajectory::of_body(frames, &body)?;
    let rig_from_camera = calibration.mount_on(Some(&take.layout_of(&body)), remarks)?;
    let matcher = Matcher { times: &video.times, flows: &motion.flows, lens, path, rig_from_camera };
    let start = video.timecode.as_deref().and_then(Timecode::parse);
    let by_timecode = start.and_then(|start| start.time_in(frames, video.rate()));
    let Sharp { clock, deviation } = sync::synchronize(&matcher, video.rate(), offset, by_timecode, remarks)?;
    let pose = |&stamp: &f64| {
        let time = clock.tracker_time(stamp);
        let spin = path.velocity(time).map_or(0.0, |[spin, _]| spin.length());
        Some((matcher.camera_at(time)?, spin * lens.focal.max_element() * TIMING_ERROR > 1.0))
    };
    let poses: Vec<_> = video.times.iter().map(pose).collect();
    if poses.iter().all(Option::is_none) {
        let remedy = if offset.is_some() {
            "check --time-offset"
        } else {
            "check their timecodes, or give --time-offset"
        };
        return Err(Error::TooLittle(format!(
            "at a time offset of {:.3} s the video and the take do not overlap; {remedy}",
            clock.offset
        )));
    }
    Ok(Footage { offset: clock.offset, deviation, poses })
}
