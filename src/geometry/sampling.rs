use std::ops::Deref;

use glam::{DVec2, UVec2};
use image::{ImageBuffer, Luma, Primitive};

/// A grey picture's level between its pixels. Outside, that of its nearest edge.
#[inline]
pub(crate) fn sample_bilinear<T: Primitive + Into<f32>>(
    image: &ImageBuffer<Luma<T>, impl Deref<Target = [T]>>,
    pixel: DVec2,
) -> f32 {
    let last = UVec2::from(image.dimensions()) - 1;
    let place = (pixel - 0.5).clamp(DVec2::ZERO, last.as_dvec2());
    let low = place.as_uvec2();
    let inside = (place - place.as_uvec2().as_dvec2()).as_vec2();
    let high = (low + 1).min(last);
    let row = |y: u32| {
        let [left, right]: [f32; 2] = [low.x, high.x].map(|x| image[(x, y)][0].into());
        left + (right - left) * inside.x
    };
    row(low.y) * (1.0 - inside.y) + row(high.y) * inside.y
}

/// A place, kept between 0 and `last`, as the whole number below it and the rest. Unlike a cast, this vectorizes.
#[inline(always)]
pub(crate) fn whole_and_part(place: f32, last: f32) -> (u32, f32) {
    /// Adding this leaves a small number's nearest whole in the low bits of a float.
    const ROUNDER: f32 = 12_582_912.0;
    let place = if place > 0.0 { place } else { 0.0 };
    let place = if place < last { place } else { last };
    let rounded = (place - 0.4999) + ROUNDER;
    (rounded.to_bits() & 0xffff, place - (rounded - ROUNDER))
}

/// The bilinear mix of four levels that are packed in reading order, from the lowest byte.
#[inline(always)]
pub(crate) fn between_corners(quad: u32, rightward: f32, downward: f32) -> f32 {
    let corner = |shift: u32| ((quad >> shift) & 0xff) as i32 as f32;
    let top = corner(0) + (corner(8) - corner(0)) * rightward;
    let bottom = corner(16) + (corner(24) - corner(16)) * rightward;
    top + (bottom - top) * downward
}
