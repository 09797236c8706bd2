//! The squares in which a photo is kept or dropped.

use glam::{IVec2, UVec2};

use crate::geometry::Grid;

/// A tile's side. Stored, it has one more row and column, so that filtering needs no other tile.
pub(super) const TILE: u32 = 16;

/// Which tiles of a photo are kept.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tiles(pub(super) Grid<bool>);

impl Tiles {
    pub(super) fn none(photo: UVec2) -> Self {
        Self(Grid::from_fn((photo - 1) / TILE + 1, |_| false))
    }

    /// What the shaders know of each tile. Bit 0 says that it is kept; bits 1 to 4 which of its corners are inside what
    /// is kept; and the rest, which `slot` gives, its column (8 bits), row (8) and page in an atlas.
    pub fn entries(&self, mut slot: impl FnMut(UVec2) -> u32) -> Grid<u32> {
        let (kept, corners) = (&self.0, [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]);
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
