//! What is kept of a lumigraph: some of the square tiles of each photo.

use glam::{IVec2, UVec2};

use crate::geometry::{Grid, cells_of};
use crate::gpu::shaders::constants::{ENTRY_IS_KEPT, ENTRY_REST_SHIFT, KEPT_TILE};

/// A tile's side. Stored, it has one more row and column, so that filtering needs no other tile.
pub(super) const TILE: u32 = KEPT_TILE;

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

    /// Whether a pixel of a view's photo is kept. Outside the photo, that goes by its edge.
    pub(crate) fn keeps(&self, view: usize, pixel: UVec2) -> bool {
        *self.tiles[view].nearest((pixel / TILE).as_vec2())
    }

    /// About what it takes on the GPU once it is packed.
    pub fn bytes(&self) -> u64 {
        (0..self.tiles.len()).map(|view| u64::from(self.count(view)) * u64::from(4 * (TILE + 1).pow(2))).sum()
    }

    /// What the shaders know of each tile. Bit 0 says that it is kept; bits 1 to 4 which of its corners are inside what
    /// is kept; and the rest, which `slot` gives, its column (8 bits), row (8) and page in an atlas. For a tile that is
    /// dropped, the rest are its distance from the nearest kept one.
    pub(crate) fn entries(&self, view: usize, mut slot: impl FnMut(UVec2) -> u32) -> Grid<u32> {
        let kept = &self.tiles[view];
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
        let distances = distances_to(kept);
        Grid::from_fn(kept.size, |tile| {
            let is_inside = |corner: IVec2| {
                corners
                    .iter()
                    .all(|&other| kept[tile.saturating_add_signed(corner - other).min(kept.size - 1)])
            };
            let inside: u32 =
                (1..).zip(corners).map(|(bit, corner)| u32::from(is_inside(corner)) << bit).sum();
            if kept[tile] {
                ENTRY_IS_KEPT | inside | slot(tile) << ENTRY_REST_SHIFT
            } else {
                distances[tile] << ENTRY_REST_SHIFT
            }
        })
    }
}

/// How many moves a chess king needs from each cell to one that is set. With none set, more than the grid is wide.
fn distances_to(set: &Grid<bool>) -> Grid<u32> {
    let mut distances = set.map(|&is_set| if is_set { 0 } else { set.size.max_element() });
    let behind = [IVec2::NEG_X, IVec2::NEG_ONE, IVec2::NEG_Y, IVec2::new(1, -1)];
    let mut relax = |cell: UVec2, steps: [IVec2; 4]| {
        for step in steps {
            let neighbour = cell.saturating_add_signed(step).min(set.size - 1);
            distances[cell] = distances[cell].min(distances[neighbour] + 1);
        }
    };
    cells_of(set.size).for_each(|cell| relax(cell, behind));
    cells_of(set.size).rev().for_each(|cell| relax(cell, behind.map(|step| -step)));
    distances
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_those_of_a_search_through_every_cell() {
        let set = Grid::from_fn(UVec2::new(23, 17), |cell| (cell.x * 7 + cell.y * cell.y * 13) % 61 == 5);
        let search = |cell: UVec2| {
            cells_of(set.size).filter(|&other| set[other]).map(|other| other.chebyshev_distance(cell)).min()
        };
        assert_eq!(distances_to(&set).map(|&distance| Some(distance)), Grid::from_fn(set.size, search));
    }
}
