//! The textures of paints. The built-in ones are light and nearly grey, to be tinted by a paint's colour, and they
//! tile.

use std::f32::consts::TAU;
use std::path::Path;

use glam::{UVec2, Vec2, vec2};
use image::{Rgba, RgbaImage};

use crate::capture::{decode_photo, resized};
use crate::formats::Error;

pub(crate) const TEXTURE_SIZE: UVec2 = UVec2::splat(512);

/// The pattern with this name, or else the picture of that name in a folder.
pub(crate) fn paint_texture(name: &str, folder: &Path) -> Result<RgbaImage, Error> {
    match pattern(name, TEXTURE_SIZE.x) {
        Some(picture) => Ok(picture),
        None => Ok(resized(decode_photo(&folder.join(name))?.into_rgba8(), TEXTURE_SIZE)),
    }
}

/// From 0 to 1, and unrelated from cell to cell.
fn lot(cell: UVec2) -> f32 {
    let mixed =
        (cell.x.wrapping_mul(0x9e37_79b1) ^ cell.y.wrapping_mul(0x85eb_ca6b)).wrapping_add(0x27d4_eb2f);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise with so many bumps across and down the unit square.
fn noise(place: Vec2, bumps: [u32; 2]) -> f32 {
    let position = place * UVec2::from(bumps).as_vec2();
    let ease = position.fract().map(|share| share * share * (3.0 - 2.0 * share));
    let at = |x: u32, y: u32| lot((position.as_uvec2() + UVec2::new(x, y)) % UVec2::from(bumps));
    let row = |y: u32| at(0, y) + (at(1, y) - at(0, y)) * ease.x;
    row(0) + (row(1) - row(0)) * ease.y
}

/// Slabs of slightly different tones, with joints between them.
fn masonry(place: Vec2, counts: Vec2, stagger: f32, variety: f32) -> f32 {
    let position = place * counts + Vec2::X * stagger * (place.y * counts.y).floor();
    let from_joint = ((0.5 - (position.fract() - 0.5).abs()) / counts).min_element();
    let slab = 1.0 - variety * (lot(position.as_uvec2() % counts.as_uvec2()) + 0.4 * noise(place, [48, 48]));
    slab * (0.78 + 0.22 * (from_joint / 0.006).min(1.0))
}

/// The pattern with this name, if there is one.
pub(super) fn pattern(name: &str, side: u32) -> Option<RgbaImage> {
    let tone: fn(Vec2) -> f32 = match name {
        "bricks" => |place| masonry(place, vec2(4.0, 10.0), 0.5, 0.12),
        "tiles" => |place| masonry(place, vec2(2.0, 2.0), 0.0, 0.015).sqrt(),
        "water" => |place| 1.0 - 0.16 * noise(place, [24, 3]) - 0.08 * noise(place, [64, 8]),
        "wood" => |place| {
            let rings = (TAU * (14.0 * place.y + 2.2 * noise(place, [2, 5]))).sin();
            0.92 + 0.035 * rings - 0.09 * noise(place, [4, 128]) + 0.04 * noise(place, [1, 6])
        },
        _ => return None,
    };
    Some(RgbaImage::from_fn(side, side, |x, y| {
        let level = (255.0 * tone((UVec2::new(x, y).as_vec2() + 0.5) / side as f32)) as u8;
        Rgba([level, level, level, 255])
    }))
}
