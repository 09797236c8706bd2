//! The depths that are tried at each pixel. They are numbered by even steps of inverse depth, and a number is a label.
//!
//! The proxy bounds the search. Labels are taken in blocks and pixels in tiles, so that the work is done on vectors.

use glam::UVec2;

use crate::geometry::{Grid, cells_of};

/// The side of a tile, in pixels.
pub(super) const TILE: u32 = 8;
/// The labels of a block.
pub(super) const BLOCK: usize = 8;
pub(super) const MOST_LABELS: usize = BLOCK * BlockSet::BITS as usize;
/// How far the detail may lie before or behind the proxy, as a share of its inverse depth.
const FROM_PROXY: f32 = 0.15;
/// How far an outline may lie from the proxy's, as a share of the photo's longer side.
const FROM_OUTLINE: f32 = 0.06;
/// The labels that are added at both ends of any range.
const SLACK: f32 = 3.0;

/// A bit for each block.
pub(super) type BlockSet = u128;

/// The blocks of a set, in order.
pub(super) struct Blocks(pub BlockSet);

impl Iterator for Blocks {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let set = self.0;
        self.0 &= set.wrapping_sub(1);
        if set == 0 { None } else { Some(set.trailing_zeros() as usize) }
    }
}

pub(super) fn labels_in(set: BlockSet) -> impl Iterator<Item = usize> {
    Blocks(set).flat_map(|block| block * BLOCK..(block + 1) * BLOCK)
}

pub(super) fn tile_count(size: UVec2) -> UVec2 {
    size.map(|side| side.div_ceil(TILE))
}

/// The blocks from a share below an inverse depth to a share above it.
fn blocks_around(inverse_depth: f32, share: f32, step: f32) -> BlockSet {
    let block_of = |label: f32| (label as u32).min(MOST_LABELS as u32 - 1) / BLOCK as u32;
    let label = inverse_depth / step;
    let first = block_of(label * (1.0 - share) - SLACK);
    let last = block_of(label * (1.0 + share) + SLACK);
    BlockSet::MAX << first & BlockSet::MAX >> (BlockSet::BITS - 1 - last)
}

/// What the proxy allows in each tile. `is_in_space` says that nothing lies where it has no surface.
pub(super) fn bounded_by(proxy: &Grid<f32>, step: f32, is_in_space: bool) -> Grid<BlockSet> {
    let mut own = Grid::from_fn(tile_count(proxy.size), |_| 0);
    for pixel in cells_of((proxy.size + 1) / 2)
        .map(|cell| 2 * cell)
        .filter(|&pixel| proxy[pixel] > 0.0 || !is_in_space)
    {
        own[pixel / TILE] |= blocks_around(proxy[pixel], FROM_PROXY, step);
    }
    let reach = (FROM_OUTLINE * own.size.max_element() as f32).ceil() as u32;
    let near = own.dilated(reach, |a, b| a | b);
    // An object's thin parts may reach far from all that the proxy has of it.
    let anywhere = own.cells.iter().fold(0, |all, set| all | set);
    near.map(|&set| if set == 0 { anywhere } else { set })
}

/// For each tile of a picture of some size, what is near the depths that a coarser pass found in it or just around it.
pub(super) fn near(found: &Grid<f32>, size: UVec2, step: f32) -> Grid<BlockSet> {
    const MARGIN: f32 = 4.0;
    let blocks = found
        .map(|&inverse_depth| if inverse_depth > 0.0 { blocks_around(inverse_depth, 0.0, step) } else { 0 });
    let scale = found.size.as_vec2() / size.as_vec2();
    Grid::from_fn(tile_count(size), |tile| {
        let first = (((tile * TILE).as_vec2() - MARGIN) * scale).as_uvec2().min(found.size - 1);
        let end = ((((tile + 1) * TILE).as_vec2() + MARGIN) * scale).as_uvec2().min(found.size);
        cells_of(end.saturating_sub(first)).fold(0, |set, offset| set | blocks[first + offset])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_tries_the_depths_of_the_proxy_around_it_and_no_others() {
        let proxy = Grid::from_fn(UVec2::new(400, 8), |cell| if cell.x < 200 { 1.0 } else { 4.0 });
        let sets = bounded_by(&proxy, 0.01, false);
        let tries =
            |x: u32, label: usize| labels_in(sets[UVec2::new(x / TILE, 0)]).any(|other| other == label);
        assert!(tries(0, 86) && tries(0, 114) && !tries(0, 60) && !tries(0, 400));
        assert!(tries(185, 100) && tries(185, 400) && !tries(185, 250));
    }
}
