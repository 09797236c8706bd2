//! The simplest proxy: one rectangle.

use glam::{DVec2, DVec3};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use crate::geometry::{Camera, Mesh, centroid, quantile};

/// The rectangle through most of `points`, facing `viewer` and standing square to `up`. Nothing if the points
/// span no plane that the viewer could see.
pub(crate) fn fit_plane(points: &[DVec3], viewer: DVec3, up: DVec3) -> Option<Mesh> {
    let middle = centroid(points.iter().copied())?;
    let tolerance = 0.02 * quantile(points.iter().map(|point| point.distance(viewer)), 0.5)?;
    let sample: Vec<DVec3> = points.iter().step_by(points.len().div_ceil(2000)).copied().collect();
    let mut random = SmallRng::seed_from_u64(0);
    let candidates = (0..300).filter_map(|_| {
        let [a, b, c] = sample.choose_multiple_array(&mut random)?;
        let normal = (b - a).cross(c - a).try_normalize()?;
        let facing = normal.dot((viewer - middle).normalize_or_zero());
        (facing.abs() > 0.1).then(|| (a, normal * normal.dot(viewer - a).signum()))
    });
    let misfit = |&(anchor, normal): &(DVec3, DVec3)| -> f64 {
        sample.iter().map(|&point| normal.dot(point - anchor).abs().min(tolerance)).sum()
    };
    let (_, (anchor, normal)) =
        candidates.map(|plane| (misfit(&plane), plane)).min_by(|a, b| a.0.total_cmp(&b.0))?;

    let upward = if up.dot(normal).abs() < 0.9 { up } else { middle - viewer };
    let y = upward.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
    let x = y.cross(normal);
    let extent = |axis: DVec3, share| quantile(points.iter().map(|&point| axis.dot(point - anchor)), share);
    let [low, high] = [0.01, 0.99].map(|share| extent(x, share).zip(extent(y, share)).map(DVec2::from));
    let low = low?;
    let high = high?;
    let corners = [(low.x, low.y), (high.x, low.y), (high.x, high.y), (low.x, high.y)];
    Some(quad(corners.map(|(u, v)| anchor + x * u + y * v)))
}

/// The rectangle that fills a camera's picture at a depth.
pub(crate) fn facing_plane(camera: &Camera, depth: f64) -> Mesh {
    quad(
        [DVec2::Y, DVec2::ONE, DVec2::X, DVec2::ZERO]
            .map(|corner| camera.ray(corner * camera.lens.size.as_dvec2()).at(depth)),
    )
}

fn quad(corners: [DVec3; 4]) -> Mesh {
    Mesh::new(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]])
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    #[test]
    fn finds_the_wall_among_strays_and_faces_the_viewer() {
        let on_wall = |i: i32| dvec3(f64::from(i % 20), f64::from(i / 20), 30.0);
        let points: Vec<_> =
            (0..400).map(|i| on_wall(i) - DVec3::Z * f64::from(i32::from(i % 3 == 0) * (i % 17))).collect();
        let plane = fit_plane(&points, DVec3::ZERO, DVec3::Y).unwrap();
        assert!(plane.vertices.iter().all(|vertex| (vertex.z - 30.0).abs() < 1e-9));
        let [a, b, c] = plane.corners(plane.faces[0]);
        assert!((b - a).cross(c - a).z < 0.0);
        assert_eq!(fit_plane(&points[..2], DVec3::ZERO, DVec3::Y), None);
    }
}
