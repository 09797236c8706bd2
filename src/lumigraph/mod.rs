//! The unstructured lumigraph: what photos are blended over, and how. `render` holds the passes that draw it.

mod atlas;
mod backdrop;
mod exposure;
mod fidelity;
mod tiles;
mod trim;
mod tuning;

pub(crate) use atlas::Atlas;
pub(crate) use backdrop::backdrop;
pub(crate) use exposure::exposures;
pub use fidelity::Fidelity;
use glam::DVec3;
pub use trim::Trim;
pub use tuning::Tuning;

use crate::capture::Capture;
use crate::geometry::Mesh;

/// How a project's photos are blended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What `lumigraph tune` found.
    pub tuning: Tuning,
    /// The bytes that drawing or ranking may take. Photos are reduced to fit. It is not stored with the project.
    pub memory: u64,
    /// What a packed project has in place of photos.
    pub(crate) atlas: Option<Atlas>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { tuning: Tuning::default(), memory: 2 << 30, atlas: None }
    }
}

/// Tells a mesh from others, whatever its scale, so that what was worked out for its vertices knows when it is stale.
pub(crate) fn fingerprint(mesh: &Mesh) -> u32 {
    let (mut hasher, origin) = (crc32fast::Hasher::new(), mesh.vertices.first().copied().unwrap_or_default());
    let size = mesh.vertices.iter().map(|vertex| vertex.distance(origin)).fold(f64::MIN_POSITIVE, f64::max);
    // An odd step, so that round coordinates do not fall on the edge between two.
    let rounded =
        mesh.vertices.iter().map(|&vertex| ((vertex - origin) / size * 7_654_321.123).round().as_ivec3());
    rounded
        .flat_map(|vertex| vertex.as_uvec3().to_array())
        .chain(mesh.faces.concat())
        .for_each(|word| hasher.update(&word.to_le_bytes()));
    hasher.finalize()
}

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

/// The views, each followed by the nearest of those that are left.
fn along_the_path(capture: &Capture) -> Vec<usize> {
    let (mut path, unit): (Vec<usize>, _) = ((0..capture.views.len()).collect(), capture.subject().1);
    for next in 1..path.len() {
        let gap =
            |view: usize| capture.views[view].camera.unlikeness(&capture.views[path[next - 1]].camera, unit);
        let nearest =
            (next..path.len()).min_by(|&a, &b| gap(path[a]).total_cmp(&gap(path[b]))).unwrap_or(next);
        path.swap(next, nearest);
    }
    path
}
