//! The cost volume: how badly the neighbours agree with each pixel at each of its labels.
//!
//! No window is compared, since a window that spans an outline fattens what is in front. Smoothing takes its place.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3};

use super::labels::{BLOCK, BlockSet, TILE, labels_in};
use super::neighbours::Neighbour;
use super::photo::{Level, doubled};
use crate::geometry::{Grid, cells_of};

/// Costs are whole numbers, with so many to a level of colour.
pub(super) const COST_UNIT: f32 = 8.0;
/// The most that a difference of colour can cost, so that one photo's highlight does not outvote the rest.
const WORST: f32 = 90.0;
/// What is left of a neighbour's vote where its own depths hide the point.
const HIDDEN_WEIGHT: f32 = 0.1;
/// A point that no neighbour shows costs half the worst. This is that guess's weight among them.
const UNSEEN_WEIGHT: f32 = 0.5;
/// The cost of disagreeing with all the neighbours' own depths.
const GEOMETRIC: f32 = 4.0;
/// The cost of leaving the proxy, in levels and as a share, which decides where the photos do not.
const FROM_PROXY: f32 = 1.0;
const FROM_PROXY_SHARE: f32 = 0.04;

const PIXELS: usize = (TILE * TILE) as usize;
/// A value for each pixel of a tile.
type PerPixel<T> = [T; PIXELS];
pub(super) type Block = [i16; BLOCK];

#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub blocks: BlockSet,
    count: usize,
    /// Of its first pixel's first block.
    start: usize,
}

pub(super) struct CostVolume {
    pub tiles: Grid<Tile>,
    /// Tile by tile, and then pixel by pixel.
    pub costs: Vec<Block>,
}

impl Tile {
    /// Where the blocks of one of its pixels are.
    #[inline]
    pub fn range_of(&self, pixel: UVec2) -> Range<usize> {
        let start = self.start + (pixel.y % TILE * TILE + pixel.x % TILE) as usize * self.count;
        start..start + self.count
    }
}

pub(super) struct Matching<'a> {
    pub reference: &'a Level,
    pub proxy: &'a Grid<f32>,
    pub neighbours: &'a [Neighbour<'a>],
    /// The inverse depth from one label to the next.
    pub step: f32,
    /// Whether the neighbours' depths are still only the proxy's.
    pub is_first: bool,
}

/// A neighbour, laid out for the inner loop.
struct Source<'a> {
    neighbour: &'a Neighbour<'a>,
    doubled: Grid<u32>,
    /// For each channel and each level of the reference, that level at this photo's exposure.
    exposed: [[u8; 256]; 3],
    weight: f32,
}

/// What the neighbours have added up to at one label.
#[derive(Clone, Copy)]
struct Sums {
    colour: PerPixel<f32>,
    weight: PerPixel<f32>,
    geometric: PerPixel<f32>,
}

impl Matching<'_> {
    pub fn cost_volume(&self, sets: &Grid<BlockSet>) -> CostVolume {
        let mut length = 0;
        let tiles = sets.map(|&blocks| {
            let count = blocks.count_ones() as usize;
            length += count * PIXELS;
            Tile { blocks, count, start: length - count * PIXELS }
        });
        // A neighbour that is far off sees other reflections and hides more, and so counts less.
        let weight_of = |neighbour: &Neighbour| (self.step * neighbour.parallax).max(0.5).recip();
        let sources = self.neighbours.iter().map(|neighbour| Source {
            neighbour,
            doubled: doubled(&neighbour.level.texels),
            exposed: [0, 1, 2].map(|channel| {
                std::array::from_fn(|level| {
                    (neighbour.exposed(Vec3::splat(level as f32))[channel] + 0.5) as u8
                })
            }),
            weight: weight_of(neighbour),
        });
        let sources: Vec<Source> = sources.collect();

        let mut costs = vec![[0; BLOCK]; length];
        let mut sums = Vec::new();
        for position in cells_of(tiles.size).filter(|&position| tiles[position].count > 0) {
            let tile = tiles[position];
            let pixels: PerPixel<UVec2> = std::array::from_fn(|index| {
                let offset = UVec2::new(index as u32 % TILE, index as u32 / TILE);
                (position * TILE + offset).min(self.proxy.size - 1)
            });
            let unseen = Sums {
                colour: [UNSEEN_WEIGHT * WORST / 2.0; PIXELS],
                weight: [UNSEEN_WEIGHT; PIXELS],
                geometric: [0.0; PIXELS],
            };
            sums.clear();
            sums.resize(tile.count * BLOCK, unseen);
            sources.iter().for_each(|source| compare(self, source, &pixels, tile.blocks, &mut sums));
            self.total(&pixels, tile, &sums, &mut costs[tile.start..]);
        }
        CostVolume { tiles, costs }
    }

    fn total(&self, pixels: &PerPixel<UVec2>, tile: Tile, sums: &[Sums], costs: &mut [Block]) {
        let geometric = if self.is_first { 0.0 } else { GEOMETRIC / self.neighbours.len() as f32 };
        let on_proxy = pixels.map(|pixel| self.proxy[pixel] / self.step);
        for (rank, (label, sums)) in labels_in(tile.blocks).zip(sums).enumerate() {
            let totals: PerPixel<u32> = std::array::from_fn(|i| {
                let off_proxy = smaller((label as f32 - on_proxy[i]).abs() / 4.0, 1.0);
                let of_photos = sums.colour[i] / sums.weight[i] + geometric * sums.geometric[i];
                rounded(
                    COST_UNIT * (of_photos * (1.0 + FROM_PROXY_SHARE * off_proxy) + FROM_PROXY * off_proxy),
                )
            });
            for (blocks, total) in costs.chunks_exact_mut(tile.count).zip(totals) {
                blocks[rank / BLOCK][rank % BLOCK] = total as i16;
            }
        }
    }
}

/// Adds one neighbour's opinion of a tile. Each loop over the pixels is simple enough to become vector instructions.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn compare(
    matching: &Matching,
    source: &Source,
    pixels: &PerPixel<UVec2>,
    blocks: BlockSet,
    sums: &mut [Sums],
) {
    let neighbour = source.neighbour;
    let mut distant_x = [0.0; PIXELS];
    let mut distant_y = [0.0; PIXELS];
    let mut distant_z = [0.0; PIXELS];
    let mut own = [0u32; PIXELS];
    for (i, &pixel) in pixels.iter().enumerate() {
        let distant = neighbour.transfer.distant * (pixel.as_vec2() + 0.5).extend(1.0);
        distant_x[i] = distant.x;
        distant_y[i] = distant.y;
        distant_z[i] = distant.z;
        let [red, green, blue, contrast] = matching.reference.texels[pixel];
        let [reds, greens, blues] = &source.exposed;
        own[i] = u32::from_ne_bytes([
            reds[usize::from(red)],
            greens[usize::from(green)],
            blues[usize::from(blue)],
            contrast,
        ]);
    }
    let parallax = neighbour.transfer.parallax;
    let size = neighbour.level.texels.size.as_vec2();
    let texels = &source.doubled;
    let depths = &neighbour.inverse_depths;
    let last_depth = (depths.size - 1).as_vec2();
    let (hidden_loss, tolerated_share) =
        if matching.is_first { (0.5, 0.03) } else { (1.0 - HIDDEN_WEIGHT, 0.003) };

    for (label, sums) in labels_in(blocks).zip(sums) {
        let inverse_depth = label as f32 * matching.step;
        let shift = parallax * inverse_depth;
        let per_tolerance = (2.5 * matching.step + tolerated_share * (inverse_depth + 1.0)).recip();
        let mut texel_index = [0; PIXELS];
        let mut depth_index = [0; PIXELS];
        let mut expected = [0.0; PIXELS];
        let mut is_inside = [0.0; PIXELS];
        for i in 0..PIXELS {
            let scale = 1.0 / larger(distant_z[i] + shift.z, 1e-6);
            let place = Vec2::new(distant_x[i] + shift.x, distant_y[i] + shift.y) * scale;
            let x = smaller(larger(place.x, 0.5), size.x - 0.5);
            let y = smaller(larger(place.y, 0.5), size.y - 0.5);
            is_inside[i] = if (x - place.x).abs() + (y - place.y).abs() < 0.5 { 1.0 } else { 0.0 };
            texel_index[i] =
                rounded(2.0 * y - 1.0).wrapping_mul(texels.size.x).wrapping_add(rounded(2.0 * x - 1.0));
            let column = rounded(smaller(larger(x * neighbour.depth_scale.x - 0.5, 0.0), last_depth.x));
            let row = rounded(smaller(larger(y * neighbour.depth_scale.y - 0.5, 0.0), last_depth.y));
            depth_index[i] = row.wrapping_mul(depths.size.x).wrapping_add(column);
            expected[i] = inverse_depth * scale;
        }
        let mut found = [0u32; PIXELS];
        let mut surface = [0.0; PIXELS];
        for i in 0..PIXELS {
            found[i] = texels.cells[texel_index[i] as usize];
            surface[i] = depths.cells[depth_index[i] as usize];
        }
        let found_levels: &mut [u8; 4 * PIXELS] = bytemuck::cast_mut(&mut found);
        let own_levels: &[u8; 4 * PIXELS] = bytemuck::cast_ref(&own);
        for i in 0..4 * PIXELS {
            found_levels[i] = found_levels[i].abs_diff(own_levels[i]);
        }
        for i in 0..PIXELS {
            let pairs = (found[i] & 0x00ff_00ff).wrapping_add(found[i] >> 8 & 0x00ff_00ff);
            let difference = (pairs.wrapping_add(pairs >> 16) & 0xffff) as i32 as f32;
            let behind = (surface[i] - expected[i]) * per_tolerance;
            let hidden = smaller(larger(behind - 1.0, 0.0), 1.0);
            let weight = source.weight * is_inside[i] * (1.0 - hidden_loss * hidden);
            sums.colour[i] += weight * WORST * difference / (difference + WORST);
            sums.weight[i] += weight;
            // A point may well be hidden from a neighbour, but should not float in front of what that sees.
            let conflict = larger(smaller(behind / 2.0, 1.0), smaller(-behind, 2.0));
            sums.geometric[i] += 1.0 + is_inside[i] * (conflict - 1.0);
        }
    }
}

/// Unlike `f32::min`, this is one instruction.
#[inline(always)]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// For values from 0 to 2²². A cast would check its range, which keeps a loop from becoming vector instructions.
#[inline(always)]
fn rounded(value: f32) -> u32 {
    const NO_FRACTION: f32 = (1 << 23) as f32;
    (value + NO_FRACTION).to_bits() & ((1 << 22) - 1)
}
