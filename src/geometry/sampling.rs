use std::ops::Deref;

use glam::{DVec2, IVec2, U8Vec4, UVec2, Vec4};
use image::{ImageBuffer, Luma, Primitive, RgbaImage};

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

/// Interpolates a colour picture bilinearly.
#[inline]
pub(crate) fn sample_colour(image: &RgbaImage, pixel: DVec2) -> Vec4 {
    filtered(image, pixel, |t| [1.0 - t, t])
}

/// Interpolates a colour picture with a Catmull-Rom filter, which blurs less.
#[inline]
pub(crate) fn sample_colour_sharply(image: &RgbaImage, pixel: DVec2) -> Vec4 {
    filtered(image, pixel, |t| {
        let before = -0.5 * t * (1.0 - t) * (1.0 - t);
        let after = -0.5 * t * t * (1.0 - t);
        let next = t * (0.5 + t * (2.0 - 1.5 * t));
        [before, 1.0 - before - next - after, next, after]
    })
}

/// `weights` gives those of `N` texels in a line, for a place that is so far between the middle two.
#[inline]
fn filtered<const N: usize>(image: &RgbaImage, pixel: DVec2, weights: impl Fn(f32) -> [f32; N]) -> Vec4 {
    let last = UVec2::from(image.dimensions()) - 1;
    let place = (pixel - 0.5).clamp(DVec2::ZERO, last.as_dvec2());
    let low = place.as_uvec2();
    let [across, down] = (place - low.as_dvec2()).as_vec2().to_array().map(weights);
    let mut sum = Vec4::ZERO;
    for (row, row_weight) in (1 - N as i32 / 2..).zip(down) {
        for (column, weight) in (1 - N as i32 / 2..).zip(across) {
            let texel = low.saturating_add_signed(IVec2::new(column, row)).min(last);
            sum += U8Vec4::from(image[texel.into()].0).as_vec4() * (weight * row_weight);
        }
    }
    sum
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
