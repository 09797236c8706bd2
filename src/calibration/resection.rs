//! A camera's pose from points that it sees, and how firmly they hold it.

use glam::{DMat3, DVec2, DVec3};
use nalgebra::{DVector, Matrix6};

use super::least_squares::Bundle;
use crate::geometry::{Camera, Lens, Rigid, centroid, nearest_rotation, solve_linear};

/// A known point, and the pixel at which it was seen.
pub(super) type Correspondence = (DVec3, DVec2);

pub(super) fn residuals(camera: &Camera, correspondences: &[Correspondence]) -> DVector<f64> {
    let residual = |&(point, pixel): &Correspondence| {
        let local = camera.local(point);
        (camera.lens.project(local.truncate() / local.z.max(1e-9)) - pixel).to_array()
    };
    DVector::from_iterator(2 * correspondences.len(), correspondences.iter().flat_map(residual))
}

/// The homography from the plane z = 0, about the points' centroid, to the camera's plane z = 1.
pub(super) fn homography(lens: &Lens, correspondences: &[Correspondence]) -> Option<(DMat3, DVec3)> {
    let middle = centroid(correspondences.iter().map(|correspondence| correspondence.0))?;
    let size =
        correspondences.iter().map(|correspondence| correspondence.0.distance(middle)).fold(0.0, f64::max);
    let equations = correspondences.iter().flat_map(|&(point, pixel)| {
        let DVec3 { x, y, .. } = (point - middle) / size;
        let DVec2 { x: u, y: v } = lens.unproject(pixel);
        [([x, y, 1.0, 0.0, 0.0, 0.0, -u * x, -u * y], u), ([0.0, 0.0, 0.0, x, y, 1.0, -v * x, -v * y], v)]
    });
    let [a, b, c, d, e, f, g, h] = solve_linear(equations)?;
    Some((
        DMat3::from_cols(DVec3::new(a, d, g) / size, DVec3::new(b, e, h) / size, DVec3::new(c, f, 1.0)),
        middle,
    ))
}

/// A first `board_from_camera`, from points with z = 0.
pub(super) fn pose_from_plane(lens: &Lens, correspondences: &[Correspondence]) -> Option<Rigid> {
    let (homography, middle) = homography(lens, correspondences)?;
    let scaled = homography * (2.0 / (homography.x_axis.length() + homography.y_axis.length()));
    let rotation = nearest_rotation(DMat3 { z_axis: scaled.x_axis.cross(scaled.y_axis), ..scaled })?;
    Rigid::checked(rotation, scaled.z_axis - rotation * middle).map(Rigid::inverse)
}

/// The pose of least reprojection error, and its covariance: of a turn and then a move in the camera's own frame.
pub(super) fn resect(start: &Camera, correspondences: &[Correspondence]) -> Option<(Rigid, Matrix6<f64>)> {
    let spare = (2 * correspondences.len()).checked_sub(6).filter(|&spare| spare >= 6)?;
    let mut bundle = Bundle { shared: vec![], poses: vec![start.scene_from_camera] };
    let (cost, normal) = bundle.minimize(|_, _, scene_from_camera| {
        residuals(&Camera { scene_from_camera, ..*start }, correspondences)
    });
    let covariance =
        Matrix6::from_column_slice(normal.as_slice()).cholesky()?.inverse() * (cost / spare as f64);
    covariance.iter().all(|entry| entry.is_finite()).then_some((bundle.poses[0], covariance))
}
