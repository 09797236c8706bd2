//! Choosing a label for each pixel, so that depth is smooth except at the picture's edges.
//!
//! This is the "more global matching" of Facciolo, de Franchis and Meinhardt (2015). Each of four sweeps starts in a
//! corner, and each pixel hears from the two before it, which leaves none of the streaks of semi-global matching.

use glam::{IVec2, UVec2};
use wide::i16x8;

use super::costs::{Block, COST_UNIT, CostVolume};
use super::labels::{BLOCK, BlockSet, Blocks, TILE};
use super::neighbours::rgb;
use super::photo::{Content, Level};
use crate::geometry::Grid;

/// The cost of each label by which two adjacent pixels differ, up to two.
const SLOPE: i16 = 3 * COST_UNIT as i16;
/// The cost of a larger step, across a strong edge and where there is none, in levels.
const JUMP_AT_EDGE: f32 = 8.0;
const JUMP: f32 = 30.0;
/// The difference of colour that makes half an edge.
const EDGE: f32 = 20.0;
const IMPOSSIBLE: Block = [i16::MAX / 2; BLOCK];

/// Each pixel's label, with a fraction. It is nothing where none was tried.
pub(super) fn best_labels(volume: &CostVolume, photo: &Level) -> Grid<Option<f32>> {
    let jumps = [UVec2::X, UVec2::Y].map(|axis| jump_costs(photo, axis));
    let mut totals = volume.costs.clone();
    for direction in [IVec2::new(1, 1), IVec2::new(-1, 1), IVec2::new(1, -1), IVec2::new(-1, -1)] {
        sweep(volume, &jumps, direction, &mut totals);
    }
    Grid::from_fn(photo.texels.size, |pixel| {
        let tile = &volume.tiles[pixel / TILE];
        least(&totals[tile.range_of(pixel)], tile.blocks)
    })
}

/// Between each pixel and the next along an axis.
fn jump_costs(photo: &Level, axis: UVec2) -> Grid<i16> {
    Grid::from_fn(photo.texels.size, |pixel| {
        let next = (pixel + axis).min(photo.texels.size - 1);
        if photo.contents[pixel] != Content::Surface || photo.contents[next] != Content::Surface {
            return 0;
        }
        let change = (rgb(photo.texels[pixel]) - rgb(photo.texels[next])).abs().element_sum() / EDGE;
        (COST_UNIT * (JUMP_AT_EDGE + (JUMP - JUMP_AT_EDGE) / (1.0 + change * change))) as i16
    })
}

/// What a pixel that came before says of the labels of the present one.
struct Earlier {
    /// Where its messages begin.
    start: usize,
    blocks: BlockSet,
    jump: i16x8,
}

impl Earlier {
    const NONE: Self = Self { start: 0, blocks: 0, jump: i16x8::ZERO };

    #[inline(always)]
    fn message(&self, messages: &[i16x8], block: usize) -> i16x8 {
        if self.blocks >> block & 1 == 1 { messages[self.start + block].min(self.jump) } else { self.jump }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+popcnt+bmi1"))]
fn sweep(volume: &CostVolume, jumps: &[Grid<i16>; 2], direction: IVec2, totals: &mut [Block]) {
    let size = jumps[0].size;
    let all_blocks = volume.tiles.cells.iter().fold(0, |all, tile| all | tile.blocks);
    let stride = (BlockSet::BITS - all_blocks.leading_zeros()) as usize;
    // For the last pixel of each column, the least cost of reaching each label from it.
    let mut messages = vec![i16x8::ZERO; size.x as usize * stride];
    // By block, with one to spare at both ends.
    let mut path = vec![IMPOSSIBLE; stride + 2];
    for row in 0..size.y {
        let y = if direction.y > 0 { row } else { size.y - 1 - row };
        for column in 0..size.x {
            let pixel = UVec2::new(if direction.x > 0 { column } else { size.x - 1 - column }, y);
            let tile = &volume.tiles[pixel / TILE];
            if tile.blocks == 0 {
                continue;
            }
            let mut earlier = [Earlier::NONE; 2];
            for (axis, position) in [column, row].into_iter().enumerate() {
                if position == 0 {
                    continue;
                }
                let other = pixel.wrapping_add_signed(-IVec2::AXES[axis] * direction);
                earlier[axis] = Earlier {
                    start: other.x as usize * stride,
                    blocks: volume.tiles[other / TILE].blocks,
                    jump: i16x8::splat(jumps[axis][pixel.min(other)]),
                };
            }
            let mut lowest = i16x8::from_array(IMPOSSIBLE);
            for (block, index) in Blocks(tile.blocks).zip(tile.range_of(pixel)) {
                let mean: i16x8 =
                    (earlier[0].message(&messages, block) + earlier[1].message(&messages, block)) >> 1;
                totals[index] = (i16x8::from_array(totals[index]) + mean).to_array();
                let cost = i16x8::from_array(volume.costs[index]) + mean;
                path[block + 1] = cost.to_array();
                lowest = lowest.min(cost);
            }
            let lowest = i16x8::splat(lowest.reduce_min());
            for block in Blocks(tile.blocks) {
                messages[pixel.x as usize * stride + block] = with_slopes(&path[block..block + 3]) - lowest;
            }
            for block in Blocks(tile.blocks) {
                path[block + 1] = IMPOSSIBLE;
            }
        }
    }
}

/// For the middle one of three blocks, the least cost of coming from a label that is at most two away.
#[inline(always)]
fn with_slopes(blocks: &[Block]) -> i16x8 {
    let costs = blocks.as_flattened();
    let mut least = i16x8::from_array(blocks[1]);
    for distance in 1..3 {
        let below = i16x8::from_slice_unaligned(&costs[BLOCK - distance..]);
        let above = i16x8::from_slice_unaligned(&costs[BLOCK + distance..]);
        least = least.min(below.min(above) + i16x8::splat(SLOPE * distance as i16));
    }
    least
}

/// The label with the least cost, moved to the tip of the V through it and those on both sides.
fn least(costs: &[Block], blocks: BlockSet) -> Option<f32> {
    let mut best = None;
    let mut lowest = i16::MAX;
    for (rank, (block, &costs)) in Blocks(blocks).zip(costs).enumerate() {
        let cost = i16x8::from_array(costs).reduce_min();
        if cost < lowest {
            best = Some((rank, block));
            lowest = cost;
        }
    }
    let (rank, block) = best?;
    let lane = costs[rank].iter().position(|&cost| cost == lowest)?;
    let label = block * BLOCK + lane;
    let was_tried = |label: usize| blocks.checked_shr((label / BLOCK) as u32).is_some_and(|set| set & 1 == 1);
    if label == 0 || !was_tried(label - 1) || !was_tried(label + 1) {
        return Some(label as f32);
    }
    let around = &costs.as_flattened()[rank * BLOCK + lane - 1..];
    let fall = f32::from(around[0] - lowest);
    let rise = f32::from(around[2] - lowest);
    Some(label as f32 + (fall - rise) / (2.0 * fall.max(rise).max(1.0)))
}
