//! Matching the picture's motion with the motion that the tracked camera should have seen.
//!
//! The moment at which the camera is picked up, stillness turning into motion, is the plainest landmark.

use std::ops::Range;

use glam::{DMat2, DVec2};

use super::flow::Flow;
use crate::calibration::rates::Clock;
use crate::calibration::trajectory::Trajectory;
use crate::geometry::{Lens, Rigid};

const COARSE_STEP: f64 = 0.01;
const COARSE_FRAMES: usize = 300;
/// The depth in each part of the picture is taken to hold for this many frames.
const STEADY_FRAMES: usize = 12;
/// How far a coarse offset may be out.
const WINDOW: f64 = 0.04;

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

/// An offset to within a few hundredths of a second.
#[derive(Clone, Copy)]
pub(super) struct Coarse {
    pub clock: Clock,
    /// The picture's motion that it explains, and the share of it that it does not.
    pub explained: f64,
    pub unexplained_share: f64,
}

/// An offset, and its standard deviation.
#[derive(Clone, Copy)]
pub(super) struct Sharp {
    pub clock: Clock,
    pub deviation: f64,
}

pub(super) struct Matcher<'a> {
    pub times: &'a [f64],
    /// From each frame to the next.
    pub flows: &'a [Vec<Flow>],
    pub lens: &'a Lens,
    pub path: &'a Trajectory,
    pub rig_from_camera: Rigid,
}

impl Matcher<'_> {
    pub fn camera_at(&self, time: f64) -> Option<Rigid> {
        Some(self.path.at(time)? * self.rig_from_camera)
    }

    /// Tries every overlap with an offset in the range, on the motion of the picture as a whole.
    pub fn coarse(&self, drift: f64, offsets: Range<f64>) -> Option<Coarse> {
        let Self { flows, lens, path, rig_from_camera, .. } = *self;
        let times: Vec<f64> = self.times.iter().map(|time| time * (1.0 + drift)).collect();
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
        // That stretch differs from rate to rate, and must not decide between them.
        let frame_time = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64;
        let stretch = ticks(frame_time).max(1) as f64 * COARSE_STEP / frame_time.max(1e-6);
        let grid: Vec<Option<Rigid>> =
            path.resampled(COARSE_STEP).into_iter().map(|rig| Some(rig? * rig_from_camera)).collect();
        let sums_at = |shift: isize| {
            let pose = |tick: isize| *grid.get(usize::try_from(tick + shift).ok()?)?;
            steps.iter().fold(Sums::default(), |sums, ([from, to], flow)| {
                pose(*from).zip(pose(*to)).map_or(sums, |(from, to)| sums.add(lens, flow, from, to))
            })
        };
        let offset_at = |shift: isize| path.start() + shift as f64 * COARSE_STEP;
        let shifts = (-ticks(times[times.len() - 1])..grid.len() as isize)
            .filter(|&shift| offsets.contains(&offset_at(shift)));
        let found = shifts.map(|shift| {
            let sums = sums_at(shift);
            Coarse {
                clock: Clock { offset: offset_at(shift), drift, epoch: 0.0 },
                explained: (sums.seen - sums.unexplained()) / stretch.powi(2),
                unexplained_share: if sums.seen > 1e-6 { sums.unexplained() / sums.seen } else { 1.0 },
            }
        });
        // The most motion explained, and not the least left over, which an overlap of two still frames would win.
        found.max_by(|a, b| a.explained.total_cmp(&b.explained))
    }

    /// The frames that were tracked under any clock near this one, and that have a next.
    pub fn tracked_frames(&self, clock: Clock) -> Vec<usize> {
        let is_tracked = |frame: usize| {
            let time = clock.tracker_time(self.times[frame]);
            (-4..=4).all(|step| self.camera_at(time + f64::from(step) * WINDOW / 3.0).is_some())
        };
        (0..self.flows.len().min(self.times.len() - 1))
            .filter(|&frame| is_tracked(frame) && is_tracked(frame + 1))
            .collect()
    }

    /// How badly some frames in a row are explained, with each part of the picture at its own depth.
    fn cost(&self, run: &[usize], clock: Clock) -> f64 {
        let mut cells = vec![Sums::default(); self.flows[run[0]].len()];
        for &frame in run {
            let [from, to] =
                [frame, frame + 1].map(|frame| self.camera_at(clock.tracker_time(self.times[frame])));
            let Some((from, to)) = from.zip(to) else { continue };
            cells
                .iter_mut()
                .zip(&self.flows[frame])
                .for_each(|(sums, flow)| *sums = sums.add(self.lens, flow, from, to));
        }
        // The logarithm keeps a reflection, or a cell that lost its way, from outvoting the rest.
        cells.iter().map(|sums| (sums.unexplained() + (0.1 / self.lens.focal.x).powi(2)).ln()).sum()
    }

    /// Narrows an offset down on some frames. Its deviation comes from how far their runs disagree.
    pub fn sharpen(&self, coarse: Clock, frames: &[usize]) -> Sharp {
        const COARSER: f64 = WINDOW / 10.0;
        const FINER: f64 = WINDOW / 100.0;
        let cost = |run: &[usize], offset: f64| self.cost(run, Clock { offset, ..coarse });
        let total = |offset: f64| frames.chunks(STEADY_FRAMES).map(|run| cost(run, offset)).sum::<f64>();
        let offset = [COARSER, FINER].into_iter().fold(coarse.offset, |centre, step| {
            let tried = (0..=20)
                .map(|index: i32| centre + f64::from((index + 1) / 2 * (1 - index % 2 * 2)) * step)
                .map(|offset| (total(offset), offset));
            tried.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(centre, |(_, offset)| offset)
        });
        let mut squared_slopes = 0.0;
        let mut curvature = 0.0;
        for run in frames.chunks(STEADY_FRAMES) {
            let [before, at, after] = [-COARSER, 0.0, COARSER].map(|step| cost(run, offset + step));
            squared_slopes += ((after - before) / (2.0 * COARSER)).powi(2);
            curvature += (after - 2.0 * at + before) / COARSER.powi(2);
        }
        let is_determined = curvature > 0.0 && frames.len() > 2 * STEADY_FRAMES;
        let deviation =
            if is_determined { (squared_slopes.sqrt() / curvature).clamp(FINER, WINDOW) } else { WINDOW };
        Sharp { clock: Clock { offset, ..coarse }, deviation }
    }
}
