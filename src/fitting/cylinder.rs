//! Recognizing a cylinder in a mesh, and fitting it to points.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};
use nalgebra::{Matrix5, Vector5};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::measuring::Measured;
use super::shapes::Fit;
use crate::geometry::{Mesh, centroid, outer, principal_axes};

const FEWEST_POINTS: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Cylinder {
    middle: DVec3,
    axis: DVec3,
    radius: f64,
}

impl Cylinder {
    /// The one that all of a mesh's vertices are on, if they are more than a box's.
    pub fn of(mesh: &Mesh) -> Option<Self> {
        let middle = centroid(mesh.vertices.iter().copied()).filter(|_| mesh.vertices.len() > 8)?;
        let scatter = mesh.vertices.iter().map(|&vertex| outer(vertex - middle, vertex - middle)).sum();
        let around = |(axis, _): (DVec3, f64)| Self {
            middle,
            axis,
            radius: (mesh.vertices[0] - middle).reject_from(axis).length(),
        };
        let holds_all = |cylinder: &Self| {
            mesh.vertices.iter().all(|&vertex| cylinder.height(vertex).abs() < 1e-3 * cylinder.radius)
        };
        principal_axes(scatter)?.map(around).into_iter().find(holds_all)
    }

    /// How far a point is outside it.
    fn height(&self, point: DVec3) -> f64 {
        (point - self.middle).reject_from_normalized(self.axis).length() - self.radius
    }

    /// The parallel one through three points.
    fn through(&self, points: [DVec3; 3]) -> Option<Self> {
        let [a, b, c] = points.map(|point| (point - self.middle).reject_from_normalized(self.axis));
        let normal = (b - a).cross(c - a);
        let arm = ((c - a) * a.distance_squared(b) - (b - a) * a.distance_squared(c)).cross(normal)
            / (2.0 * normal.length_squared());
        let radius = arm.length();
        (0.4..2.5).contains(&(radius / self.radius)).then_some(Self {
            middle: self.middle + a + arm,
            radius,
            ..*self
        })
    }

    /// One step of Gauss and Newton on the points that are near it, over its place, its tilt and its radius.
    fn improved(self, measured: &Measured) -> Option<Self> {
        let (across, along) = self.axis.any_orthonormal_pair();
        let mut normal_matrix = Matrix5::identity() * 1e-6;
        let mut gradient = Vector5::zeros();
        for &point in measured.points.iter().filter(|&&point| self.height(point).abs() < measured.tolerance) {
            let arm = point - self.middle;
            let outward = DVec2::new(arm.dot(across), arm.dot(along)).normalize_or_zero();
            let lever = outward * arm.dot(self.axis) / self.radius;
            let row = Vector5::new(outward.x, outward.y, lever.x, lever.y, 1.0);
            normal_matrix += row * row.transpose();
            gradient += row * self.height(point);
        }
        let step = normal_matrix.cholesky()?.solve(&gradient);
        Some(Self {
            middle: self.middle + across * step[0] + along * step[1],
            axis: (self.axis + (across * step[2] + along * step[3]) / self.radius).normalize(),
            radius: Some(self.radius + step[4]).filter(|&radius| radius > 0.0)?,
        })
    }

    /// By MSAC about its present axis, and then by least squares. Its length stays.
    pub fn fit(self, measured: &Measured) -> Option<Fit> {
        let Measured { points, tolerance } = measured;
        let mut random = SmallRng::seed_from_u64(0);
        let misfit = |trial: &Self| -> f64 {
            points.iter().map(|&point| trial.height(point).abs().min(*tolerance).powi(2)).sum()
        };
        let trials = (0..1000).filter_map(|_| self.through(points.choose_multiple_array(&mut random)?));
        let (best, _) =
            trials.chain([self]).map(|trial| (trial, misfit(&trial))).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let fitted = (0..10).try_fold(best, |cylinder, _| cylinder.improved(measured))?;
        let support = points.iter().filter(|&&point| fitted.height(point).abs() < *tolerance).count();
        let ratio = fitted.radius / self.radius;
        let widen = DMat3::IDENTITY * ratio + outer(self.axis, self.axis) * (1.0 - ratio);
        let linear = DMat3::from_quat(DQuat::from_rotation_arc(self.axis, fitted.axis)) * widen;
        (support >= FEWEST_POINTS && (0.3..3.0).contains(&ratio)).then(|| Fit {
            motion: DAffine3::from_mat3_translation(linear, fitted.middle - linear * self.middle),
            account: format!("a cylinder to {support} of {} measured points", points.len()),
        })
    }
}
