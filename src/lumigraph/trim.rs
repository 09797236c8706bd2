//! What is kept of a lumigraph: some of the square tiles of each photo.

use glam::{IVec2, UVec2};

use crate::geometry::Grid;

/// A tile's side. Stored, it has one more row and column, so that filtering needs no other tile.
pub(super) const TILE: u32 = 8;

/// The tiles across and down a photo.
pub(super) fn tiles_in(photo: UVec2) -> UVec2 {
    (photo - 1) / TILE + 1
}

/// Which parts of each photo are kept. [`Ranking::trim`](super::Ranking::trim) makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Trim {
    /// For each view.
    pub(super) tiles: Vec<Grid<bool>>,
}

impl Trim {
    pub(super) fn count(&self, view: usize) -> u32 {
        self.tiles[view].cells.iter().map(|&is_kept| u32::from(is_kept)).sum()
    }

    /// About what it takes on the GPU once it is packed.
    pub fn bytes(&self) -> u64 {
        (0..self.tiles.len()).map(|view| u64::from(self.count(view)) * u64::from(4 * (TILE + 1).pow(2))).sum()
    }

    /// What the shaders know of each tile. Bit 0 says that it is kept; bits 1 to 4 which of its corners are inside what
    /// is kept; and the rest, which `slot` gives, its column (8 bits), row (8) and page in an atlas.
    pub(crate) fn entries(&self, view: usize, mut slot: impl FnMut(UVec2) -> u32) -> Grid<u32> {
        let (kept, corners) = (&self.tiles[view], [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]);
        Grid::from_fn(kept.size, |tile| {
            let is_inside = |corner: IVec2| {
                corners
                    .iter()
                    .all(|&other| kept[tile.saturating_add_signed(corner - other).min(kept.size - 1)])
            };
            let inside: u32 =
                (1..).zip(corners).map(|(bit, corner)| u32::from(is_inside(corner)) << bit).sum();
            if kept[tile] { 1 | inside | slot(tile) << 5 } else { 0 }
        })
    }
}
