//! Which pose of the rig goes with which of the camera: by time, by name or by order, and never by an id.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::model::{PoseSample, Problem, RigPoses};
use super::poses::Entry;
use super::{FEWEST_POSES, Poses, RigOptions};
use crate::calibration::Error;
use crate::calibration::trajectory::Trajectory;
use crate::formats::file::{last_number, stem};
use crate::geometry::{Rigid, centroid, median};

/// Poses that typically differ by more than this from one to the next are stills, whatever their stamps.
const STILLS_TURN: f64 = 8f64.to_radians();

pub(super) fn too_few(count: usize, is_timed: bool) -> Error {
    Error::TooLittle(match is_timed {
        true => format!(
            "fewer than {FEWEST_POSES} camera poses overlap in time with tracked poses of the rig; \
             record both at once, and check any --time-offset"
        ),
        false => format!(
            "too few poses: {count} are paired, and {FEWEST_POSES} are the fewest; take 15 or more, \
             turning the rig about different axes"
        ),
    })
}

/// Each way of pairing that the input allows. The fit decides between them.
pub(super) fn problems(rig: &Poses, camera: &Poses, options: &RigOptions) -> Result<Vec<Problem>, Error> {
    let problem = |mut samples: Vec<PoseSample>, rig: RigPoses| {
        orient_board(&mut samples, &rig, camera.board_symmetry.unwrap_or(1));
        Problem::new(
            samples,
            rig,
            !options.metric && camera.board_symmetry.is_none(),
            options.time_offset.is_none(),
        )
    };
    let sample = |(index, entry): (usize, &Entry), time: f64| {
        let name = entry.name.clone().unwrap_or_else(|| format!("pose {}", index + 1));
        Some(PoseSample {
            name,
            time,
            scene_from_camera: entry.pose?,
            image: entry.image.clone().filter(|(_, correspondences)| !correspondences.is_empty()),
            covariance: None,
        })
    };
    let steps = rig
        .entries
        .array_windows()
        .filter_map(|[a, b]| Some(a.pose?.rotation.angle_between(b.pose?.rotation)));
    let is_a_path = !options.stills && median(steps).is_some_and(|step| step < STILLS_TURN);
    let stamped: Option<Vec<_>> = rig.entries.iter().map(|entry| Some((entry.time?, entry.pose))).collect();
    let camera_time =
        |entry: &Entry| entry.time.or_else(|| time_in_name(entry.name.as_deref()?, options.fps));

    if let Some(rig_samples) =
        stamped.filter(|_| is_a_path && camera.entries.iter().any(|entry| camera_time(entry).is_some()))
    {
        let mut samples: Vec<PoseSample> = camera
            .entries
            .iter()
            .enumerate()
            .filter_map(|entry| sample(entry, camera_time(entry.1)?))
            .collect();
        samples.sort_by(|a, b| a.time.total_cmp(&b.time));
        samples.dedup_by_key(|sample| sample.time);
        if samples.len() < FEWEST_POSES {
            return Err(too_few(samples.len(), false));
        }
        Trajectory::new(samples.iter().map(|sample| (sample.time, None)).collect())?;
        return Ok(vec![problem(samples, RigPoses::Path(Trajectory::new(rig_samples)?))]);
    }
    let pair = |partners: Vec<Option<usize>>| {
        let paired = camera.entries.iter().enumerate().zip(partners).filter_map(|(entry, partner)| {
            Some((sample(entry, entry.0 as f64)?, rig.entries.get(partner?)?.pose?))
        });
        let (samples, poses) = paired.unzip();
        problem(samples, RigPoses::Stills(poses))
    };
    Ok(partners(&rig.entries, &camera.entries, is_a_path)?.into_iter().map(pair).collect())
}

/// A name that is a time stamp, or that ends in a frame's number.
fn time_in_name(name: &str, fps: Option<f64>) -> Option<f64> {
    match (fps, stem(name).parse::<f64>().ok().filter(|stamp| stamp.is_finite())) {
        (Some(fps), _) => Some(last_number(name)? as f64 / fps),
        (None, Some(nanoseconds)) if nanoseconds > 1e14 => Some(nanoseconds / 1e9),
        (None, seconds) => seconds.filter(|_| stem(name).contains('.')),
    }
}

/// For each way of pairing stills, each camera entry's partner among the rig's.
fn partners(rig: &[Entry], camera: &[Entry], is_a_path: bool) -> Result<Vec<Vec<Option<usize>>>, Error> {
    let by = |key: &dyn Fn(&Entry) -> Option<String>| -> Vec<Option<usize>> {
        let index: std::collections::HashMap<String, usize> =
            rig.iter().enumerate().filter_map(|(index, entry)| Some((key(entry)?, index))).collect();
        camera.iter().map(|entry| index.get(&key(entry)?).copied()).collect()
    };
    let number = |entry: &Entry| {
        let name = entry.name.as_deref()?;
        name.parse::<f64>()
            .ok()
            .filter(|index| index.fract() == 0.0)
            .map(|index| index as u64)
            .or_else(|| last_number(name))
    };
    let shared = [
        by(&|entry| Some(stem(entry.name.as_deref()?).to_lowercase())),
        by(&|entry| {
            Some(number(entry).map(|number| number as f64).or(entry.time.filter(|_| !is_a_path))?.to_string())
        }),
    ];
    let is_named = rig.iter().any(|entry| entry.name.is_some());
    let enough = if is_named { FEWEST_POSES.min(camera.len()) } else { camera.len() };
    if let Some(found) = shared.into_iter().find(|found| found.iter().flatten().count() >= enough) {
        return Ok(vec![found]);
    }

    // Names count in the order of their numbers, so that 10.png follows 9.png; with no number they are left out.
    let mut order: Vec<usize> = (0..camera.len()).collect();
    if camera.iter().filter_map(number).count() >= FEWEST_POSES
        && camera.len() >= rig.len()
        && camera.iter().filter_map(number).count() == rig.len()
    {
        order.retain(|&index| number(&camera[index]).is_some());
        order.sort_by_key(|&index| number(&camera[index]));
    }
    if order.len() == rig.len() {
        return Ok(vec![
            (0..camera.len()).map(|index| order.iter().position(|&other| other == index)).collect(),
        ]);
    }
    if is_a_path && rig.len() > 3 * camera.len() {
        return Err(Error::Ambiguous(
            "the rig's poses are a continuous take, so both sides need times; give the video's --fps, \
             or the take's --rate"
                .into(),
        ));
    }
    // Some photos are missing, so their numbers must be rows, counted from 0 or from 1.
    let as_rows = |first: u64| {
        camera.iter().map(|entry| Some(number(entry)?.checked_sub(first)? as usize)).collect::<Vec<_>>()
    };
    let ways: Vec<_> = [0, 1]
        .map(as_rows)
        .into_iter()
        .filter(|rows| rows.iter().flatten().max().is_some_and(|&last| last < rig.len()))
        .collect();
    if ways.is_empty() {
        return Err(Error::Ambiguous(format!(
            "{} rig poses cannot be paired by order with {} camera poses; give both names or times, or as many of each",
            rig.len(),
            camera.len()
        )));
    }
    Ok(ways)
}

/// A chessboard looks the same turned about its middle. Each sighting takes the turn under which the camera has
/// turned as far as the rig did since the earlier stills or, in a video, has turned least since the last frame.
fn orient_board(samples: &mut [PoseSample], rig: &RigPoses, symmetry: u8) {
    for index in (1..samples.len()).filter(|_| symmetry > 1) {
        let (earlier, [sample, ..]) = samples.split_at_mut(index) else { continue };
        let Some((_, correspondences)) = &mut sample.image else { continue };
        let middle =
            centroid(correspondences.iter().map(|correspondence| correspondence.0)).unwrap_or_default();
        let about_middle = |step: u8| {
            let rotation = DQuat::from_axis_angle(DVec3::Z, TAU * f64::from(step) / f64::from(symmetry));
            Rigid::new(rotation, middle - rotation * middle)
        };
        let disagreement = |turn: &Rigid| {
            let since = |other: &PoseSample| {
                other
                    .scene_from_camera
                    .rotation
                    .angle_between(turn.rotation * sample.scene_from_camera.rotation)
            };
            match rig {
                RigPoses::Path(_) => since(&earlier[index - 1]),
                RigPoses::Stills(poses) => earlier
                    .iter()
                    .zip(poses)
                    .map(|(other, pose)| {
                        (since(other) - pose.rotation.angle_between(poses[index].rotation)).abs()
                    })
                    .sum(),
            }
        };
        let turn = (0..symmetry)
            .map(about_middle)
            .min_by(|a, b| disagreement(a).total_cmp(&disagreement(b)))
            .unwrap_or_default();
        sample.scene_from_camera = turn * sample.scene_from_camera;
        correspondences.iter_mut().for_each(|correspondence| correspondence.0 = turn * correspondence.0);
    }
}
