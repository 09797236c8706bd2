//! Sub-views: the proxy is divided into patches, and each patch in each photo is one.
//!
//! The published sub-view is a vertex's ring of triangles, which overlaps its neighbours'. Patches are about as large,
//! but do not overlap. So dropping one frees its memory at once, and each is ranked without regard to the others.

use glam::{DVec3, UVec2};
use rayon::prelude::*;

use crate::capture::Capture;
use crate::geometry::{Grid, Mesh, cells_of};
use crate::lumigraph::trim::{TILE, tiles_in};
use crate::lumigraph::visibility::ViewVisibility;

/// The distance between patches, as a share of a picture's side. Smaller ones would waste more on the tiles
/// at their rims.
const SPACING: f64 = 0.12;

pub(super) struct Patches {
    pub of_face: Vec<u32>,
    pub count: usize,
}

impl Patches {
    /// Each face joins the nearest of some seeds, which are spaced as the nearest camera sees them.
    pub fn new(mesh: &Mesh, capture: &Capture) -> Self {
        let lens = capture.views[0].camera.lens;
        let angle = SPACING * (lens.size.as_dvec2() / lens.focal).element_product().sqrt();
        let middles: Vec<DVec3> =
            mesh.faces.iter().map(|&face| mesh.corners(face).iter().sum::<DVec3>() / 3.0).collect();
        let mut seeds: Vec<DVec3> = Vec::new();
        for &middle in middles.iter().step_by(middles.len().div_ceil(50_000)) {
            let spacing =
                angle * capture.views[capture.nearest_view(middle)].camera.centre().distance(middle);
            if seeds.iter().all(|seed| seed.distance_squared(middle) > spacing * spacing) {
                seeds.push(middle);
            }
        }
        let nearest = |middle: &DVec3| {
            (0..)
                .zip(&seeds)
                .min_by_key(|(_, seed)| seed.distance_squared(*middle).to_bits())
                .map_or(0, |(patch, _)| patch)
        };
        Self { of_face: middles.par_iter().map(nearest).collect(), count: seeds.len() }
    }

    /// Each patch that a photo of this size shows with each tile that it touches, in order of patch.
    pub fn cover(&self, visibility: &ViewVisibility, size: UVec2) -> Vec<(u32, UVec2)> {
        let lens = visibility.camera.lens.resized(size);
        let tiles = tiles_in(size);
        let patch_at = |node: UVec2| {
            Some(self.of_face[visibility.face_at(lens.unproject((node * TILE).min(size).as_dvec2()))?])
        };
        let lattice = &Grid::from_fn(tiles + 1, patch_at);
        let touched = |tile: UVec2| {
            cells_of(UVec2::splat(2)).filter_map(move |node| Some((lattice[tile + node]?, tile)))
        };
        let mut cover: Vec<_> = cells_of(tiles).flat_map(touched).collect();
        cover.dedup();
        cover.sort_by_key(|&(patch, _)| patch);
        cover.dedup();
        cover
    }
}
