//! The vertical disparity that rectification leaves.
//!
//! A rolling shutter, image stabilization and errors of pose all bend a photo in ways that its camera does not
//! describe. The features that both photos show measure what is left, and a smooth warp of each removes half.

use std::collections::HashMap;

use glam::DVec2;
use nalgebra::{Matrix6, Vector6};

use crate::formats::View;
use crate::geometry::{Camera, median};

const FEWEST_FEATURES: usize = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RowError {
    /// How much lower the right photo shows a feature than the left, on the eyes' plane z = 1: the coefficients
    /// of 1, x, y, x², xy and y².
    pub warp: [f64; 6],
    /// The median of what the warp does not explain, in pixels.
    pub remainder: f64,
}

pub(super) fn measure(views: [&View; 2], eyes: &[Camera; 2]) -> RowError {
    let rectified = |side: usize, pixel: DVec2| {
        let ray = eyes[side].scene_from_camera.rotation.conjugate() * views[side].camera.ray(pixel).direction;
        ray.truncate() / ray.z
    };
    let on_left: HashMap<u32, DVec2> =
        views[0].observations.iter().map(|seen| (seen.point, seen.pixel)).collect();
    let shared = views[1]
        .observations
        .iter()
        .filter_map(|seen| Some((rectified(0, *on_left.get(&seen.point)?), rectified(1, seen.pixel))));
    let sample = |(left, right): (DVec2, DVec2)| {
        let DVec2 { x, y } = left.midpoint(right);
        (Vector6::new(1.0, x, y, x * x, x * y, y * y), right.y - left.y)
    };
    let samples: Vec<_> = shared.map(sample).filter(|(_, error)| error.is_finite()).collect();

    let mut fit = Vector6::zeros();
    for _ in (0..5).take_while(|_| samples.len() >= FEWEST_FEATURES) {
        let residuals = samples.iter().map(|(terms, error)| (error - terms.dot(&fit)).abs());
        let typical = median(residuals.clone()).unwrap_or_default().max(1e-12);
        // The ridge keeps the warp small where there are no features to hold it.
        let mut normal = Matrix6::identity() * 0.02;
        let mut moments = Vector6::zeros();
        for ((terms, error), residual) in samples.iter().zip(residuals) {
            let weight = 1.0 / (1.0 + (residual / (3.0 * typical)).powi(2));
            normal += terms * terms.transpose() * weight;
            moments += terms * (error * weight);
        }
        fit = normal.cholesky().map_or(fit, |factors| factors.solve(&moments));
    }
    let remainder = median(samples.iter().map(|(terms, error)| (error - terms.dot(&fit)).abs()));
    RowError { warp: fit.into(), remainder: remainder.unwrap_or_default() * eyes[0].lens.focal.y }
}
