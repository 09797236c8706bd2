//! The unstructured lumigraph: what photos are blended over, and how. `render` holds the passes that draw it.

mod backdrop;

pub(crate) use backdrop::backdrop;
use glam::DVec3;

use crate::capture::Capture;
use crate::geometry::Mesh;

/// The proxy, cut finely enough for weights at its vertices to follow the cameras.
///
/// A hand-made proxy can have faces wider than a photo, with corners that no photo shows.
pub(crate) fn blending_mesh(proxy: &Mesh, capture: &Capture) -> Mesh {
    /// The longest edge, as an angle seen from the nearest camera.
    const LONGEST_EDGE: f64 = 0.15;
    const MOST_FACES: usize = 20_000;
    let cameras = capture.cameras().step_by(capture.views.len().div_ceil(16).max(1));
    let centres: Vec<DVec3> = cameras.map(|camera| camera.centre()).collect();
    let is_long = |a: DVec3, b: DVec3| {
        let allowed = a.distance_squared(b) / LONGEST_EDGE.powi(2);
        centres.iter().any(|centre| centre.distance_squared(a.midpoint(b)) < allowed)
    };
    let mut mesh = proxy.clone();
    while mesh.faces.len() < MOST_FACES {
        let finer = mesh.with_edges_split(is_long);
        if finer.faces.len() == mesh.faces.len() {
            break;
        }
        mesh = finer;
    }
    mesh
}
