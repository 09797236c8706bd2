//! Posing a video from motion capture alone.
//!
//! The two clocks are matched by sliding the picture's motion along the motion that the tracked camera should have
//! seen. The moment at which the camera is picked up, stillness turning into motion, is the plainest landmark.

mod flow;

use flow::Flow;
pub(crate) use flow::ImageMotion;
use glam::{DMat2, DVec2};

use super::trajectory::{Trajectory, choose_body};
use super::{Error, RigCalibration};
use crate::geometry::{Lens, Rigid};
use crate::tracking::Frame;

/// How far a frame's moment may be out, from the offset and a rolling shutter. A frame whose picture moves a pixel
/// in this time is flagged.
const TIMING_ERROR: f64 = 0.0025;
const COARSE_STEP: f64 = 0.01;
const COARSE_FRAMES: usize = 300;
/// The depth in each part of the picture is taken to hold for this many frames.
const STEADY_FRAMES: usize = 12;
/// The best offset must leave less than this share of the picture's motion unexplained.
const WORST_SHARE: f64 = 0.35;

pub(crate) struct Footage {
    /// Video time + this = tracker time.
    pub offset: f64,
    /// For each frame, `tracker_from_camera` where the rig was tracked, and whether it moved too fast.
    pub poses: Vec<Option<(Rigid, bool)>>,
}

/// Sums over some flows, from which the one inverse depth that explains them best, and what it leaves, follow.
#[derive(Clone, Copy, Default)]
struct Sums {
    seen: f64,
    unturned: f64,
    along: f64,
    parallax: f64,
}

impl Sums {
    fn add(mut self, lens: &Lens, flow: &Flow, from: Rigid, to: Rigid) -> Self {
        let size = lens.size.as_dvec2();
        let between = to.inverse() * from;
        let at = (flow.place * size - lens.principal) / lens.focal;
        let seen = flow.motion * size / lens.focal;
        let turned = between.rotation * at.extend(1.0);
        let unturned = seen - (turned.truncate() / turned.z.max(0.1) - at);
        let parallax = between.translation.truncate() - at * between.translation.z;
        let product = |a: DVec2, b: DVec2| a.dot(flow.firmness * b);
        self.seen += product(seen, seen);
        self.unturned += product(unturned, unturned);
        self.along += product(unturned, parallax);
        self.parallax += product(parallax, parallax);
        self
    }

    fn unexplained(&self) -> f64 {
        self.unturned - self.along.max(0.0).powi(2) / self.parallax.max(1e-18)
    }
}

/// Poses the frames at `times`. `offset` is found from `motion` unless it is given.
pub(crate) fn pose_footage(
    times: &[f64],
    motion: &ImageMotion,
    lens: &Lens,
    take: &[Frame],
    body: Option<&str>,
    calibration: &RigCalibration,
    offset: Option<f64>,
) -> Result<Footage, Error> {
    let known =
        calibration.body.as_deref().filter(|name| take.iter().any(|frame| frame.pose(name).is_some()));
    let path = Trajectory::of_body(take, &choose_body(take, body.or(known))?)?;
    let camera_at = |time: f64| path.at(time).map(|rig| rig * calibration.rig_from_camera);
    let offset = match offset {
        Some(given) => given,
        None => sharpen(
            coarse_offset(times, &motion.flows, lens, &path, calibration.rig_from_camera)?,
            times,
            &motion.flows,
            lens,
            &camera_at,
        ),
    };
    let pose = |&time: &f64| {
        let spin = path.velocity(time + offset).map_or(0.0, |[spin, _]| spin.length());
        Some((camera_at(time + offset)?, spin * lens.focal.max_element() * TIMING_ERROR > 1.0))
    };
    let poses: Vec<_> = times.iter().map(pose).collect();
    if poses.iter().all(Option::is_none) {
        return Err(Error::TooLittle(format!(
            "at a time offset of {offset:.3} s the video and the take do not overlap; check --time-offset"
        )));
    }
    Ok(Footage { offset, poses })
}

/// Tries every overlap, on the motion of the picture as a whole.
fn coarse_offset(
    times: &[f64],
    flows: &[Vec<Flow>],
    lens: &Lens,
    path: &Trajectory,
    rig_from_camera: Rigid,
) -> Result<f64, Error> {
    let pooled = |cells: &[Flow]| {
        let firmness = cells.iter().map(|cell| cell.firmness).sum::<DMat2>();
        let motion = (firmness + DMat2::IDENTITY * 1e-3).inverse()
            * cells.iter().map(|cell| cell.firmness * cell.motion).sum::<DVec2>();
        Flow { place: DVec2::splat(0.5), motion, firmness }
    };
    let ticks = |time: f64| (time / COARSE_STEP).round() as isize;
    let steps = times.array_windows().zip(flows).step_by(flows.len().div_ceil(COARSE_FRAMES).max(1));
    // A frame's span is rounded to whole ticks, so its motion is stretched to match.
    let stretched = |(&[from, to], cells): (&[f64; 2], &Vec<Flow>)| {
        let flow = pooled(cells);
        let span = ticks(to - from).max(1);
        (
            [ticks(from), ticks(from) + span],
            Flow { motion: flow.motion * (span as f64 * COARSE_STEP / (to - from).max(1e-6)), ..flow },
        )
    };
    let steps: Vec<([isize; 2], Flow)> = steps.map(stretched).collect();
    let grid: Vec<Option<Rigid>> =
        path.resampled(COARSE_STEP).into_iter().map(|rig| Some(rig? * rig_from_camera)).collect();
    let sums_at = |shift: isize| {
        let pose = |tick: isize| *grid.get(usize::try_from(tick + shift).ok()?)?;
        steps.iter().fold(Sums::default(), |sums, ([from, to], flow)| {
            pose(*from).zip(pose(*to)).map_or(sums, |(from, to)| sums.add(lens, flow, from, to))
        })
    };
    // The most motion explained, and not the least left over, which an overlap of two still frames would win.
    let shifts = (-ticks(times[times.len() - 1])..grid.len() as isize).map(|shift| (shift, sums_at(shift)));
    let best =
        shifts.max_by(|a, b| (a.1.seen - a.1.unexplained()).total_cmp(&(b.1.seen - b.1.unexplained())));
    match best.filter(|(_, sums)| sums.unexplained() < WORST_SHARE * sums.seen && sums.seen > 1e-6) {
        Some((shift, _)) => Ok(path.start() + shift as f64 * COARSE_STEP),
        None => Err(Error::Misfit(
            "the picture's motion matches no part of the take; start both recordings with the \
             camera at rest and then pick it up, check the calibration, or give --time-offset"
                .into(),
        )),
    }
}

/// Narrows the offset down, with each part of the picture at its own depth.
fn sharpen(
    coarse: f64,
    times: &[f64],
    flows: &[Vec<Flow>],
    lens: &Lens,
    camera_at: &dyn Fn(f64) -> Option<Rigid>,
) -> f64 {
    const WINDOW: f64 = 0.04;
    let is_tracked =
        |time: f64| (-4..=4).all(|step| camera_at(time + coarse + f64::from(step) * WINDOW / 3.0).is_some());
    let steps: Vec<_> = times
        .array_windows::<2>()
        .zip(flows)
        .filter(|(ends, _)| ends.iter().all(|&time| is_tracked(time)))
        .collect();
    let cost = |offset: f64| -> f64 {
        let of_run = |run: &[(&[f64; 2], &Vec<Flow>)]| {
            let mut cells = vec![Sums::default(); run[0].1.len()];
            for (from, to, flows) in run.iter().filter_map(|&(&[from, to], flows)| {
                Some((camera_at(from + offset)?, camera_at(to + offset)?, flows))
            }) {
                cells.iter_mut().zip(flows).for_each(|(sums, flow)| *sums = sums.add(lens, flow, from, to));
            }
            // The logarithm keeps a reflection, or a cell that lost its way, from outvoting the rest.
            cells.iter().map(|sums| (sums.unexplained() + (0.1 / lens.focal.x).powi(2)).ln()).sum::<f64>()
        };
        steps.chunks(STEADY_FRAMES).map(of_run).sum()
    };
    [WINDOW / 10.0, WINDOW / 100.0].into_iter().fold(coarse, |centre, step| {
        let tried = (0..=20)
            .map(|index: i32| centre + f64::from((index + 1) / 2 * (1 - index % 2 * 2)) * step)
            .map(|offset| (cost(offset), offset));
        tried.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(centre, |(_, offset)| offset)
    })
}
