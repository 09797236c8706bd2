//! A tracked body's path, which can be asked for its pose at any moment that it was really seen.

use glam::DVec3;
use indexmap::IndexSet;

use super::Error;
use crate::geometry::{Rigid, median};
use crate::tracking::Frame;

/// Samples further apart than this many usual steps have a gap between them.
const GAP: f64 = 2.5;
/// Velocities are taken over this long either side, so that the noise of single samples does not steer them.
const VELOCITY_SPAN: f64 = 0.025;
const LONGEST: f64 = 24.0 * 3600.0;

pub(super) struct Trajectory {
    /// Ascending, with nothing where the body was hidden.
    samples: Vec<(f64, Option<Rigid>)>,
    pub step: f64,
}

impl Trajectory {
    pub fn new(mut samples: Vec<(f64, Option<Rigid>)>) -> Result<Self, Error> {
        check_clock(&samples)?;
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup_by_key(|sample| sample.0);
        let step = median(samples.array_windows().map(|[a, b]| b.0 - a.0));
        let path = Self {
            samples,
            step: step
                .ok_or_else(|| Error::TooLittle("a path needs at least two poses with times".into()))?,
        };
        if path.end() - path.start() > LONGEST {
            return Err(Error::Misfit(
                "the time stamps span more than the limit of 24 hours; they must be seconds".into(),
            ));
        }
        Ok(path)
    }

    pub fn of_body(frames: &[Frame], body: &str) -> Result<Self, Error> {
        let samples = frames.iter().map(|frame| Some((frame.time?, frame.pose(body)))).collect::<Option<_>>();
        Self::new(
            samples
                .ok_or_else(|| Error::Ambiguous("the take states no rate; give one with --rate".into()))?,
        )
    }

    /// Samples a second. Stamps are often rounded, so it is a mean over the steps that have no gap.
    pub fn rate(&self) -> f64 {
        let steps =
            self.samples.array_windows().map(|[a, b]| b.0 - a.0).filter(|&step| step < 1.5 * self.step);
        steps.clone().count() as f64 / steps.sum::<f64>()
    }

    pub fn start(&self) -> f64 {
        self.samples[0].0
    }

    pub fn end(&self) -> f64 {
        self.samples[self.samples.len() - 1].0
    }

    /// Nothing in a gap, however short.
    pub fn at(&self, time: f64) -> Option<Rigid> {
        let next = self.samples.partition_point(|sample| sample.0 < time);
        let &(after, later) = self.samples.get(next)?;
        if after == time {
            return later;
        }
        let (before, earlier) = self.samples[next.checked_sub(1)?];
        (after - before <= GAP * self.step)
            .then_some(earlier?.interpolate(later?, (time - before) / (after - before)))
    }

    /// The angular and the linear velocity, in the tracker's frame.
    pub fn velocity(&self, time: f64) -> Option<[DVec3; 2]> {
        let span = VELOCITY_SPAN.max(self.step);
        let end = |time: f64| self.at(time).map(|pose| (time, pose));
        let (from, earlier) = end(time - span).or_else(|| end(time))?;
        let (to, later) = end(time + span).or_else(|| end(time))?;
        (to > from).then(|| {
            [turn(later.rotation * earlier.rotation.conjugate()), later.translation - earlier.translation]
                .map(|change| change / (to - from))
        })
    }

    /// Its pose at every multiple of `step` from its start.
    pub fn resampled(&self, step: f64) -> Vec<Option<Rigid>> {
        (0..=((self.end() - self.start()) / step) as usize)
            .map(|index| self.at(self.start() + index as f64 * step))
            .collect()
    }
}

/// Rows that are merely out of order can be sorted. Long runs over the same times would be shuffled together.
fn check_clock(samples: &[(f64, Option<Rigid>)]) -> Result<(), Error> {
    const LONG: usize = 20;
    let runs = samples
        .chunk_by(|a, b| b.0 > a.0 - 1.0)
        .filter(|run| run.len() >= LONG && run.is_sorted_by_key(|at| at.0));
    let spans: Vec<[f64; 2]> = runs.map(|run| [run[0].0, run[run.len() - 1].0]).collect();
    match spans.array_windows().find(|[earlier, later]| later[0] < earlier[1] && later[1] > earlier[0]) {
        Some([[_, from], [to, _]]) => Err(Error::Ambiguous(format!(
            "the clock jumps back from {from:.2} s to {to:.2} s, as when a tracker restarts; keep one side of the jump"
        ))),
        None => Ok(()),
    }
}

/// The shortest rotation vector of a rotation.
pub(super) fn turn(rotation: glam::DQuat) -> DVec3 {
    let sine = rotation.xyz().length();
    rotation.xyz() * (2.0 * sine.atan2(rotation.w.abs()) / sine.max(1e-300)).copysign(rotation.w)
}

/// The body that was asked for or, where the frames have only one, that one.
pub(super) fn choose_body(frames: &[Frame], wanted: Option<&str>) -> Result<String, Error> {
    let names: IndexSet<&str> =
        frames.iter().flat_map(|frame| &frame.bodies).map(|body| &*body.name).collect();
    let listed = || names.iter().copied().collect::<Vec<_>>().join(", ");
    match (wanted, names.len()) {
        (_, 0) => Err(Error::TooLittle(
            "the take has no rigid body; `vergence track learn` and --rig make one of its markers".into(),
        )),
        (None, 1) => Ok(names[0].into()),
        (Some(name), _) if names.contains(name) => Ok(name.into()),
        (Some(name), _) => Err(Error::Ambiguous(format!(
            "the take has no body named {name}; with --body, choose one of: {}",
            listed()
        ))),
        (None, _) => Err(Error::Ambiguous(format!(
            "the take has several bodies; with --body, choose one of: {}",
            listed()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_that_restarts_is_refused_and_runs_out_of_order_are_not() {
        let path = |runs: [std::ops::Range<i32>; 2]| {
            Trajectory::new(runs.into_iter().flatten().map(|tick| (f64::from(tick) / 10.0, None)).collect())
        };
        assert!(path([0..100, 0..50]).is_err_and(|error| error.to_string().contains("9.90 s to 0.00 s")));
        assert!(path([100..200, 0..100]).is_ok());
    }

    #[test]
    fn nothing_is_interpolated_across_an_occlusion_or_missing_rows() {
        let sample =
            |t: f64| (t, (t != 3.0).then_some(Rigid { translation: DVec3::X * t, ..Rigid::IDENTITY }));
        let path = Trajectory::new([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 9.0, 10.0].map(sample).to_vec()).unwrap();
        let found =
            [-0.1, 1.25, 2.5, 4.0, 7.0, 9.5, 10.1].map(|time| path.at(time).map(|pose| pose.translation.x));
        assert_eq!(found, [None, Some(1.25), None, Some(4.0), None, Some(9.5), None]);
    }
}
