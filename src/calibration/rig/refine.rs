//! Gauss–Newton on all fifteen unknowns under a Cauchy loss, and their covariance.

use glam::{DMat3, DQuat, DVec3};
use nalgebra::{Matrix3, Matrix6, SMatrix, SVector, Vector6};

use super::model::{Free, Pair, Problem, RigModel, typical_errors};

/// First come the turn and the move of the camera on its rig, and then those of the scene.
pub(super) const UNKNOWNS: usize = 15;
/// The index of the scale's logarithm.
pub(super) const SCALE: usize = 12;
pub(super) const OFFSET: usize = 13;
pub(super) const DRIFT: usize = 14;
pub(super) type Covariance = SMatrix<f64, UNKNOWNS, UNKNOWNS>;
type Increment = SVector<f64, UNKNOWNS>;

/// The median length of three standard normal deviates.
const MEDIAN_NORM: f64 = 1.538;
/// The square of the whitened error at which a pose counts half; it is 6 for an ordinary one.
const CAUCHY: f64 = 36.0;
/// So weak that they only keep what the motion leaves free from running away: metres for the camera's place on
/// the rig, and radians, metres, log scale and seconds for one step of anything.
const LEVER_PRIOR: f64 = 3.0;
const STEP_PRIOR: f64 = 3.0;
/// Errors of real poses are alike over about this many seconds.
const CORRELATION_TIME: f64 = 2.0;

pub(super) struct Fit {
    pub model: RigModel,
    pub noise: Noise,
    pub free: Free,
    pub covariance: Covariance,
}

impl Fit {
    pub fn deviation(&self, unknown: usize) -> f64 {
        self.covariance[(unknown, unknown)].sqrt()
    }
}

/// The three sources of a pose's error: turns, moves, and a multiple of what its pixels leave loose.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    turn: f64,
    shift: f64,
    pixels: f64,
}

impl Noise {
    /// The matrix that makes a pose's error six standard normal deviates.
    fn whitening(&self, pair: &Pair, scale: f64) -> Matrix6<f64> {
        let plain = Vector6::new(self.turn, self.turn, self.turn, self.shift, self.shift, self.shift);
        let with_pixels = pair.sample.covariance.filter(|_| self.pixels > 0.0).and_then(|covariance| {
            let to_metres = Matrix6::from_diagonal(&Vector6::new(1.0, 1.0, 1.0, scale, scale, scale));
            let total = to_metres * covariance * to_metres * self.pixels.powi(2)
                + Matrix6::from_diagonal(&plain.component_mul(&plain));
            total.cholesky()?.l().solve_lower_triangular(&Matrix6::identity())
        });
        with_pixels.unwrap_or_else(|| Matrix6::from_diagonal(&plain.map(f64::recip)))
    }

    /// The square of a pose's error in standard deviations.
    pub fn mahalanobis_squared(&self, model: &RigModel, pair: &Pair) -> f64 {
        (self.whitening(pair, model.scale) * stacked(model.error(pair))).norm_squared()
    }

    /// From the medians. Where there are pixels, the likeliest way of sharing the error with them.
    fn estimate(model: &RigModel, pairs: &[Pair]) -> Self {
        // A fit hides part of the error, the more so the fewer poses there are.
        let unhide = (6.0 * pairs.len() as f64 / (6.0 * pairs.len() as f64 - DRIFT as f64).max(3.0)).sqrt();
        let [turn, shift] =
            typical_errors(model, pairs).map(|typical| (typical * unhide / MEDIAN_NORM).max(1e-7));
        let plain = Self { turn, shift, pixels: 0.0 };
        if pairs.len() < 8
            || pairs.iter().filter(|pair| pair.sample.covariance.is_some()).count() < pairs.len() * 9 / 10
        {
            return plain;
        }
        let unlikelihood = |noise: &Self| -> f64 {
            let of_pair = |pair: &Pair| {
                let whitening = noise.whitening(pair, model.scale);
                let mahalanobis_squared = (whitening * stacked(model.error(pair)) * unhide).norm_squared();
                7.0 * (mahalanobis_squared / 8.0).ln_1p() - whitening.diagonal().product().ln()
            };
            pairs.iter().step_by(pairs.len().div_ceil(60)).map(of_pair).sum()
        };
        let shares = [1.0, 0.6, 0.3, 0.1];
        let mixes = shares.iter().flat_map(|a| {
            shares.iter().flat_map(move |b| {
                [1.0, 2.0, 4.0, 8.0].map(|pixels| Self { turn: turn * a, shift: shift * b, pixels })
            })
        });
        mixes
            .map(|noise| (unlikelihood(&noise), noise))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(plain, |(_, noise)| noise)
    }
}

fn stacked([turn, shift]: [DVec3; 2]) -> Vector6<f64> {
    Vector6::new(turn.x, turn.y, turn.z, shift.x, shift.y, shift.z)
}

/// How a pose's error changes with each unknown.
fn jacobian(problem: &Problem, model: &RigModel, free: Free, pair: &Pair) -> SMatrix<f64, 6, UNKNOWNS> {
    let into_camera = DMat3::from_quat(model.filmed(pair.sample.scene_from_camera).rotation.conjugate());
    let rig = DMat3::from_quat(pair.tracker_from_rig.rotation);
    let reach = model.tracker_from_scene.rotation
        * (pair.sample.scene_from_camera.translation - problem.middle)
        * model.scale;
    let cross = DMat3::from_cols(reach.cross(DVec3::X), reach.cross(DVec3::Y), reach.cross(DVec3::Z));
    let mut jacobian = SMatrix::<f64, 6, UNKNOWNS>::zeros();
    for (row, column, block) in [
        (0, 0, DMat3::IDENTITY),
        (3, 3, into_camera * rig),
        (0, 6, -into_camera),
        (3, 6, into_camera * cross),
        (3, 9, -into_camera),
    ] {
        jacobian.fixed_view_mut::<3, 3>(row, column).copy_from(&Matrix3::from(block));
    }
    if !free.mount {
        jacobian.columns_mut(0, 6).fill(0.0);
    }
    if free.scale {
        jacobian.set_column(SCALE, &stacked([DVec3::ZERO, -(into_camera * reach)]));
    }
    let path = problem.path().filter(|_| free.offset || free.drift);
    if let Some([spin, speed]) =
        path.and_then(|path| path.velocity(model.clock.tracker_time(pair.sample.time)))
    {
        let camera_speed = speed + spin.cross(rig * model.rig_from_camera.translation);
        let change = stacked([into_camera * spin, into_camera * camera_speed]);
        jacobian.set_column(OFFSET, &(change * f64::from(free.offset)));
        jacobian
            .set_column(DRIFT, &(change * f64::from(free.drift) * (pair.sample.time - model.clock.epoch)));
    }
    jacobian
}

fn stepped(model: &RigModel, step: &Increment, middle: DVec3) -> RigModel {
    let part = |start: usize| DVec3::from_slice(&step.as_slice()[start..]);
    let RigModel { rig_from_camera: mut camera, tracker_from_scene: mut scene, scale, mut clock } = *model;
    camera.rotation = (camera.rotation * DQuat::from_scaled_axis(part(0))).normalize();
    camera.translation += part(3);
    let anchor = scene * (middle * scale) + part(9);
    let scale = scale * step[SCALE].clamp(-1.0, 1.0).exp();
    scene.rotation = (DQuat::from_scaled_axis(part(6)) * scene.rotation).normalize();
    scene.translation = anchor - scene.rotation * (middle * scale);
    // The offset and the drift make up for each other, so a long step is shortened in both alike.
    let share = (0.1 / step[OFFSET].abs()).min(0.01 / step[DRIFT].abs()).min(1.0);
    clock.offset += share * step[OFFSET];
    clock.drift += share * step[DRIFT];
    RigModel { rig_from_camera: camera, tracker_from_scene: scene, scale, clock }
}

/// Fits the samples whose indices are `chosen`.
pub(super) fn refine(
    problem: &Problem,
    mut model: RigModel,
    free: Free,
    chosen: &dyn Fn(usize) -> bool,
) -> Option<Fit> {
    const MOST_ROUNDS: usize = 40;
    let indices: Vec<usize> = (0..problem.samples.len()).filter(|&index| chosen(index)).collect();
    let mut noise = None;
    for round in 1.. {
        let pairs: Vec<Pair> = indices.iter().filter_map(|&index| problem.pair(index, model.clock)).collect();
        if pairs.len() < 3 {
            break;
        }
        // Left to follow the fit for long, the medians of a few poses would shrink onto half of them.
        let noise =
            *noise.insert(noise.filter(|_| round > 4).unwrap_or_else(|| Noise::estimate(&model, &pairs)));
        let mut normal = Covariance::identity() / STEP_PRIOR.powi(2);
        let mut gradient = Increment::zeros();
        let mut gradients_by_block = Vec::<(f64, Increment)>::new();
        if free.mount {
            let pull = model.rig_from_camera.translation / LEVER_PRIOR.powi(2);
            gradient.fixed_rows_mut::<3>(3).copy_from_slice(&pull.to_array());
        }
        for pair in &pairs {
            let whitening = noise.whitening(pair, model.scale);
            let error = whitening * stacked(model.error(pair));
            let slopes = whitening * jacobian(problem, &model, free, pair);
            let weight = (1.0 + error.norm_squared() / CAUCHY).recip();
            normal.gemm_tr(weight, &slopes, &slopes, 1.0);
            let block = if problem.path().is_some() {
                (pair.sample.time / CORRELATION_TIME).floor()
            } else {
                pair.sample.time
            };
            match gradients_by_block.last_mut().filter(|(last, _)| *last == block) {
                Some((_, sum)) => *sum += slopes.tr_mul(&error) * weight,
                None => gradients_by_block.push((block, slopes.tr_mul(&error) * weight)),
            }
        }
        gradient += gradients_by_block.iter().map(|(_, gradient)| gradient).sum::<Increment>();
        let inverse = normal.cholesky()?.inverse();
        let step = -inverse * gradient;
        model = stepped(&model, &step, problem.middle);
        if round == MOST_ROUNDS || (round > 4 && -step.dot(&gradient) < 0.01) {
            // Where errors are correlated in time, the scatter between blocks tells more than their count does.
            let scatter: Covariance =
                gradients_by_block.iter().map(|(_, gradient)| gradient * gradient.transpose()).sum();
            let observed = inverse * scatter * inverse;
            let inflation = Covariance::from_diagonal(&Increment::from_fn(|i, _| {
                (observed[(i, i)] / inverse[(i, i)]).max(1.0).sqrt()
            }));
            return Some(Fit { model, noise, free, covariance: inflation * inverse * inflation })
                .filter(|_| step.iter().all(|v| v.is_finite()));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::calibration::rates::Clock;
    use crate::calibration::rig::model::{PoseSample, RigPoses};
    use crate::calibration::trajectory::Trajectory;
    use crate::geometry::Rigid;

    #[test]
    fn the_jacobian_agrees_with_finite_differences() {
        let pose = |turn: DVec3, place: DVec3| Rigid::new(DQuat::from_scaled_axis(turn), place);
        let motion = |t: f64| pose(dvec3(t.sin(), 0.3 * t, (0.7 * t).cos()), dvec3(t.cos(), 0.2 * t, 1.0));
        let model = RigModel {
            rig_from_camera: pose(dvec3(1.2, -0.7, 2.1), dvec3(0.06, -0.11, 0.04)),
            tracker_from_scene: pose(dvec3(-2.0, 0.4, 0.9), dvec3(3.0, -1.0, 2.0)),
            scale: 0.37,
            clock: Clock { offset: 0.5004, drift: 0.01, epoch: 1.0 },
        };
        let sample = |time: f64| PoseSample {
            name: String::new(),
            time,
            scene_from_camera: model.predicted(motion(model.clock.tracker_time(time))),
            image: None,
            covariance: None,
        };
        let path = (0..9000).map(|tick| f64::from(tick) / 1000.0).map(|time| (time, Some(motion(time))));
        let path = RigPoses::Path(Trajectory::new(path.collect()).unwrap());
        let problem = Problem::new([1.0, 2.3, 4.1, 7.7].map(sample).into(), path, true, true);
        let free = Free { drift: true, ..problem.free };
        for (index, unknown) in (0..4).flat_map(|index| (0..UNKNOWNS).map(move |unknown| (index, unknown))) {
            let error_after = |step: f64| {
                let moved = stepped(&model, &(Increment::ith(unknown, step)), problem.middle);
                stacked(moved.error(&problem.pair(index, moved.clock).unwrap()))
            };
            let numeric = (error_after(1e-5) - error_after(-1e-5)) / 2e-5;
            let analytic = jacobian(&problem, &model, free, &problem.pair(index, model.clock).unwrap());
            let miss = (analytic.column(unknown) - numeric).norm();
            assert!(miss < 1e-3 * numeric.norm().max(0.1), "unknown {unknown}: {miss} of {numeric}");
        }
    }
}
