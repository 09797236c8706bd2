//! Which of the motions that a calibration needs a rig has made.

use glam::{DMat3, DVec3};
use nalgebra::{Matrix6, Vector6};

use super::trajectory::turn;
use crate::geometry::{Rigid, nearest_rotation};

/// The spread of a sweep of 20° to each side, and of one of 10 cm.
const ENOUGH_TURN: f64 = 10f64.to_radians();
const ENOUGH_MOVE: f64 = 0.05;
/// Only poses this far apart count, so that a rest does not dilute the motion.
const LEAST_TURN: f64 = 2f64.to_radians();
const LEAST_MOVE: f64 = 0.02;
const MOST_POSES: usize = 4000;

#[derive(Default)]
pub(crate) struct MotionCoverage {
    poses: Vec<Rigid>,
}

impl MotionCoverage {
    pub fn add(&mut self, tracker_from_rig: Rigid) {
        let is_new = |last: &Rigid| {
            last.rotation.angle_between(tracker_from_rig.rotation) > LEAST_TURN
                || last.translation.distance(tracker_from_rig.translation) > LEAST_MOVE
        };
        if self.poses.last().is_none_or(is_new) {
            self.poses.push(tracker_from_rig);
        }
        if self.poses.len() > MOST_POSES {
            self.poses = self.poses.iter().copied().step_by(2).collect();
        }
    }

    /// From 0 to 1 for the turns about the tracker's axes, and then for the moves along them.
    ///
    /// A turn counts as far as the other turns do not explain it, so that a tilt which always comes with a pan does
    /// not. A move counts as far as nothing else explains it, so that swinging about a fixed pivot does not.
    pub fn shares(&self) -> [f64; 6] {
        let mean = nearest_rotation(self.poses.iter().map(|pose| DMat3::from_quat(pose.rotation)).sum());
        let Some(mean) = mean.filter(|_| self.poses.len() > 6) else { return [0.0; 6] };
        let in_shares = |pose: &Rigid| {
            let parts: [DVec3; 2] =
                [turn(pose.rotation * mean.inverse()) / ENOUGH_TURN, pose.translation / ENOUGH_MOVE];
            Vector6::from_iterator(parts.iter().flat_map(DVec3::to_array))
        };
        let count = self.poses.len() as f64;
        let middle = self.poses.iter().map(in_shares).sum::<Vector6<f64>>() / count;
        let offsets = self.poses.iter().map(|pose| in_shares(pose) - middle);
        let covariance = offsets.map(|offset| offset * offset.transpose()).sum::<Matrix6<f64>>() / count;
        // Noise of this share keeps a slight motion from explaining a large one.
        let noisy = covariance + Matrix6::identity() * 0.01;
        let of_all = noisy.try_inverse().unwrap_or_default();
        let of_turns = noisy.fixed_view::<3, 3>(0, 0).into_owned().try_inverse().unwrap_or_default();
        std::array::from_fn(|motion| {
            let precision = if motion < 3 { of_turns[(motion, motion)] } else { of_all[(motion, motion)] };
            (precision.recip() - 0.01).clamp(0.0, 1.0).sqrt()
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, dvec3};

    use super::*;

    #[test]
    fn a_motion_counts_only_if_it_is_made_on_its_own() {
        let shares_of = |motion: &dyn Fn(f64) -> Rigid| {
            let mut coverage = MotionCoverage::default();
            (0..3000).for_each(|tick| coverage.add(motion(f64::from(tick) / 100.0)));
            coverage.shares().map(|share| share > 0.9)
        };
        let wander = |t: f64, rates: DVec3| 0.4 * rates.map(|rate| (rate * t).sin());
        let free = |t| {
            Rigid::new(
                DQuat::from_scaled_axis(wander(t, dvec3(0.8, 1.1, 1.7))),
                wander(t, dvec3(0.5, 2.1, 1.4)),
            )
        };
        assert_eq!(shares_of(&free), [true; 6]);
        let level = |t: f64| Rigid { rotation: DQuat::from_rotation_z(0.5 * t.sin()), ..free(t) };
        assert_eq!(shares_of(&level), [false, false, true, true, true, true]);
        let on_a_tripod = |t| Rigid::new(free(t).rotation, free(t).rotation * DVec3::Y * 0.2);
        assert_eq!(shares_of(&on_a_tripod)[3..], [false; 3]);
    }
}
