//! A photo as a JPEG file, in which the tiles that are dropped cost next to nothing.

use glam::{DVec2, UVec2};
use image::RgbaImage;
use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, QuantizationTableType, SamplingFactor};

use crate::capture::resized;
use crate::geometry::{Grid, cells_of};

/// A tile is one of JPEG's blocks.
const TILE: u32 = 8;
/// At this quality, halving the colours' resolution would be what shows most.
const FULL_COLOUR_FROM: u8 = 85;

pub(super) fn tiles_in(photo: UVec2) -> UVec2 {
    (photo - 1) / TILE + 1
}

/// The tiles of which some part is kept. `is_kept` takes a place from (0, 0) at the top left to (1, 1).
pub(super) fn kept_tiles(size: UVec2, is_kept: impl Fn(DVec2) -> bool) -> Grid<bool> {
    Grid::from_fn(tiles_in(size), |tile| {
        let quarters = cells_of(UVec2::splat(2)).map(|quarter| tile * TILE + TILE / 4 + quarter * TILE / 2);
        quarters.map(|pixel| pixel.as_dvec2() / size.as_dvec2()).any(&is_kept)
    })
}

/// Those of some tiles of which no pixel is masked.
pub(super) fn unmasked(photo: &RgbaImage, mut tiles: Grid<bool>) -> Grid<bool> {
    let masked = photo.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] < 250);
    masked.for_each(|(x, y, _)| tiles[UVec2::new(x, y) / TILE] = false);
    tiles
}

/// A tile that is dropped keeps its mean colour, which fills the holes that no kept one does.
pub(super) fn flatten_dropped(photo: &mut RgbaImage, kept: &Grid<bool>) {
    let means = resized(photo.clone(), kept.size);
    for (x, y, pixel) in photo.enumerate_pixels_mut() {
        let tile = UVec2::new(x, y) / TILE;
        if !kept[tile] {
            *pixel = means[tile.into()];
        }
    }
}

/// `image`'s own encoder has neither subsampling nor fitted Huffman tables, and would make pages far larger.
pub(super) fn jpeg(photo: &RgbaImage, quality: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, quality);
    encoder.set_quantization_tables(QuantizationTableType::ImageMagick, QuantizationTableType::ImageMagick);
    encoder.set_sampling_factor(if quality < FULL_COLOUR_FROM {
        SamplingFactor::R_4_2_0
    } else {
        SamplingFactor::R_4_4_4
    });
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.set_optimized_huffman_tables(true);
    encoder
        .encode(photo, photo.width() as u16, photo.height() as u16, ColorType::Rgba)
        .expect("a page's photo is neither empty nor too large, and memory takes every write");
    bytes
}
