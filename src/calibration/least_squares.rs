//! Levenberg–Marquardt for problems that are a few shared unknowns and six more for each view.

use glam::{DQuat, DVec3};
use nalgebra::{DMatrix, DVector};

use crate::geometry::Rigid;

/// Turns and moves a pose within its own frame: a rotation vector, then a translation.
pub(super) fn retract(pose: Rigid, step: &[f64]) -> Rigid {
    let moved =
        pose * Rigid::new(DQuat::from_scaled_axis(DVec3::from_slice(step)), DVec3::from_slice(&step[3..]));
    Rigid { rotation: moved.rotation.normalize(), ..moved }
}

#[derive(Clone)]
pub(super) struct Bundle {
    pub shared: Vec<f64>,
    pub poses: Vec<Rigid>,
}

impl Bundle {
    /// Minimizes the squares of `residuals(shared, view, pose)`. Returns their sum, and JᵀJ at the end.
    pub fn minimize(
        &mut self,
        residuals: impl Fn(&[f64], usize, Rigid) -> DVector<f64>,
    ) -> (f64, DMatrix<f64>) {
        let cost_of = |bundle: &Self| {
            bundle
                .poses
                .iter()
                .enumerate()
                .map(|(view, &pose)| residuals(&bundle.shared, view, pose).norm_squared())
                .sum::<f64>()
        };
        let mut cost = cost_of(self);
        let mut damping = 1e-6;
        let (mut normal, mut gradient) = self.linearize(&residuals);
        for _ in 0..100 {
            let damped = &normal + DMatrix::from_diagonal(&normal.diagonal().map(|d| damping * d + 1e-12));
            let trial = damped.cholesky().map(|factors| self.stepped((-factors.solve(&gradient)).as_slice()));
            match trial.map(|trial| (cost_of(&trial), trial)).filter(|(lower, _)| *lower <= cost) {
                Some((lower, trial)) => {
                    let has_settled = cost - lower <= 1e-9 * cost;
                    *self = trial;
                    cost = lower;
                    damping /= 10.0;
                    if has_settled {
                        break;
                    }
                    (normal, gradient) = self.linearize(&residuals);
                }
                None if damping > 1e6 => break,
                None => damping *= 10.0,
            }
        }
        (cost, normal)
    }

    fn stepped(&self, step: &[f64]) -> Self {
        Self {
            shared: self.shared.iter().zip(step).map(|(value, step)| value + step).collect(),
            poses: self
                .poses
                .iter()
                .zip(step[self.shared.len()..].chunks(6))
                .map(|(&pose, step)| retract(pose, step))
                .collect(),
        }
    }

    /// By finite differences, one view at a time.
    fn linearize(
        &self,
        residuals: &impl Fn(&[f64], usize, Rigid) -> DVector<f64>,
    ) -> (DMatrix<f64>, DVector<f64>) {
        const STEP: f64 = 1e-7;
        let shared = self.shared.len();
        let size = self.shared.len() + 6 * self.poses.len();
        let mut normal = DMatrix::zeros(size, size);
        let mut gradient = DVector::zeros(size);
        for (view, &pose) in self.poses.iter().enumerate() {
            let alone = Self { shared: self.shared.clone(), poses: vec![pose] };
            let here = residuals(&self.shared, view, pose);
            let column = |unknown: usize| {
                let moved = alone.stepped(
                    &(0..shared + 6).map(|i| if i == unknown { STEP } else { 0.0 }).collect::<Vec<_>>(),
                );
                (residuals(&moved.shared, view, moved.poses[0]) - &here) / STEP
            };
            let jacobian = DMatrix::from_columns(&(0..shared + 6).map(column).collect::<Vec<_>>());
            let block = jacobian.tr_mul(&jacobian);
            let own_gradient = jacobian.tr_mul(&here);
            let global = |local: usize| if local < shared { local } else { local + 6 * view };
            for row in 0..shared + 6 {
                gradient[global(row)] += own_gradient[row];
                (0..shared + 6)
                    .for_each(|column| normal[(global(row), global(column))] += block[(row, column)]);
            }
        }
        (normal, gradient)
    }
}
