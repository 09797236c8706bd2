//! Planes, and finding one among points.

use glam::{DMat3, DVec2, DVec3};
use nalgebra::Matrix3;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::{Ray, centroid, median};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    /// Any point of it.
    pub origin: DVec3,
    /// Of unit length.
    pub normal: DVec3,
}

/// The eigenvectors of a symmetric matrix, from the least eigenvalue to the greatest, each with its eigenvalue.
pub(crate) fn principal_axes(matrix: DMat3) -> Option<[(DVec3, f64); 3]> {
    let eigen = Matrix3::from(matrix.is_finite().then_some(matrix)?).try_symmetric_eigen(1e-15, 200)?;
    let vectors = DMat3::from(eigen.eigenvectors);
    let mut axes = [0, 1, 2].map(|axis| (vectors.col(axis), eigen.eigenvalues[axis]));
    axes.sort_by(|a, b| a.1.total_cmp(&b.1));
    Some(axes)
}

/// Axes with z up, and with y as near to `ahead` as that allows.
pub(crate) fn upright(up: DVec3, ahead: DVec3) -> DMat3 {
    let level = Some(ahead.reject_from_normalized(up)).filter(|level| level.length() > 1e-9 * ahead.length());
    let y = level.and_then(DVec3::try_normalize).unwrap_or(up.any_orthonormal_vector());
    DMat3::from_cols(y.cross(up), y, up)
}

impl Plane {
    /// Its normal points to the side from which the corners run anticlockwise.
    pub fn through([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        (area > 1e-9 * a.distance(b) * a.distance(c) && area.is_finite())
            .then_some(Self { origin: a, normal })
    }

    /// The least-squares plane, with its origin at the points' middle. Nothing if they lie on one line.
    pub fn fitted(points: impl Iterator<Item = DVec3> + Clone) -> Option<Self> {
        let origin = centroid(points.clone())?;
        let scatter = points.map(|point| super::outer(point - origin, point - origin)).sum();
        let [(normal, _), (_, width), (_, length)] = principal_axes(scatter)?;
        (width > 1e-12 * length).then_some(Self { origin, normal })
    }

    /// The acceptable plane that most points are within `tolerance` of, by RANSAC. A point counts the more the nearer
    /// it is, or else a plane askew through two parallel walls would beat either.
    pub fn dominant(points: &[DVec3], tolerance: f64, is_acceptable: impl Fn(&Self) -> bool) -> Option<Self> {
        const TRIALS: usize = 1000;
        const MOST_SCORED: usize = 1500;
        let sample: Vec<DVec3> =
            points.iter().step_by(points.len().div_ceil(MOST_SCORED).max(1)).copied().collect();
        let mut random = SmallRng::seed_from_u64(0);
        let misfit = |plane: &Self| -> f64 {
            sample.iter().map(|&point| plane.height(point).abs().min(tolerance).sqrt()).sum()
        };
        // Points that are near each other are more often on one plane, so half of the trials take such.
        let trials = (0..TRIALS).filter_map(|trial| {
            let drawn = sample.choose_multiple(&mut random, if trial % 2 == 0 { 3 } else { 16 });
            let mut drawn: Vec<DVec3> = drawn.copied().collect();
            let first = *drawn.first()?;
            drawn.sort_by(|a, b| a.distance_squared(first).total_cmp(&b.distance_squared(first)));
            Self::through(*drawn.first_chunk()?)
        });
        let scored = trials.filter(is_acceptable).map(|plane| (plane, misfit(&plane)));
        let (best, _) = scored.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(best.refitted(points, tolerance))
    }

    /// Fitted again to the points near it. The tolerance shrinks to their scatter, so that a sill or a kerb that
    /// stands a little off the plane does not pull it.
    pub fn refitted(mut self, points: &[DVec3], widest: f64) -> Self {
        let mut tolerance = widest;
        for _ in 0..8 {
            let near: Vec<DVec3> = self.inliers(points, tolerance).collect();
            let Some(fitted) = Self::fitted(near.iter().copied()) else { break };
            self = fitted.facing(fitted.origin + self.normal);
            let scatter = median(near.iter().map(|&point| self.height(point).abs())).unwrap_or(0.0);
            tolerance = (4.0 * scatter).clamp(0.05 * widest, widest);
        }
        self
    }

    pub fn inliers(self, points: &[DVec3], tolerance: f64) -> impl Iterator<Item = DVec3> + Clone {
        points.iter().copied().filter(move |&point| self.height(point).abs() <= tolerance)
    }

    /// How far a point is in front of it.
    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.origin)
    }

    pub fn project(&self, point: DVec3) -> DVec3 {
        point - self.normal * self.height(point)
    }

    /// Where a ray meets it.
    pub fn hit(&self, ray: &Ray) -> Option<DVec3> {
        let steps = -self.height(ray.origin) / self.normal.dot(ray.direction);
        (steps > 0.0 && steps.is_finite()).then(|| ray.at(steps))
    }

    /// The same plane with a point in front of it.
    pub fn facing(self, point: DVec3) -> Self {
        Self { normal: self.normal * self.height(point).signum(), ..self }
    }

    /// Coordinates in the plane, in which what is anticlockwise from the front stays so.
    pub fn chart(self) -> impl Fn(DVec3) -> DVec2 + Copy {
        let across = self.normal.any_orthonormal_vector();
        let along = self.normal.cross(across);
        move |point| DVec2::new(across.dot(point - self.origin), along.dot(point - self.origin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dominant_plane_ignores_what_stands_just_off_it() {
        let place = |i: i32| DVec3::new(f64::from(i % 20), f64::from(i / 20), 0.0);
        let relief = |i: i32| if i % 20 < 7 { 0.02 + 0.01 * f64::from(i % 5) } else { 0.0 };
        let points: Vec<DVec3> = (0..400).map(|i| place(i).with_z(relief(i))).collect();
        let plane = Plane::dominant(&points, 0.015, |_| true).unwrap();
        assert!(plane.normal.z.abs() > 1.0 - 1e-12 && plane.origin.z.abs() < 1e-9, "{plane:?}");
        assert_eq!(Plane::fitted((0..20).map(place)), None);
    }
}
