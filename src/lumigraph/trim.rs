//! What is kept of a lumigraph.

use super::fingerprint;
use super::tiles::Tiles;
use crate::geometry::Mesh;

/// Some of a lumigraph's sub-views, and the tiles of the photos that hold them.
#[derive(Clone, Debug, PartialEq)]
pub struct Trim {
    /// The fingerprint of the blending mesh.
    pub(super) mesh: u32,
    /// For each view, the vertices whose sub-views are kept, in ascending order.
    pub(super) vertices: Vec<Vec<u32>>,
    /// For each view.
    pub(crate) tiles: Vec<Tiles>,
}

impl Trim {
    /// For each vertex, words with a bit for each of `views`. There are none if the mesh has changed.
    pub(crate) fn bits(&self, mesh: &Mesh, views: Vec<usize>) -> Vec<u32> {
        let words = if self.mesh == fingerprint(mesh) { views.len().div_ceil(32) } else { 0 };
        let mut bits = vec![0; words * mesh.vertices.len()];
        for (layer, view) in views.into_iter().enumerate() {
            for &vertex in &self.vertices[view] {
                bits.get_mut(vertex as usize * words + layer / 32)
                    .into_iter()
                    .for_each(|word| *word |= 1 << (layer % 32));
            }
        }
        bits
    }
}
