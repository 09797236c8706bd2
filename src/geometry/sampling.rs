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
    let (low, inside) = (place.as_uvec2(), (place - place.as_uvec2().as_dvec2()).as_vec2());
    let high = (low + 1).min(last);
    let row = |y: u32| {
        let [left, right]: [f32; 2] = [low.x, high.x].map(|x| image[(x, y)][0].into());
        left + (right - left) * inside.x
    };
    row(low.y) * (1.0 - inside.y) + row(high.y) * inside.y
}
