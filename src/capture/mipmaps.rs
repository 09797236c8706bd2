//! Halving photos in linear light, as a GPU would, but on the threads that decode them.

use std::sync::LazyLock;

use glam::{UVec2, Vec4};
use image::RgbaImage;

use crate::geometry::{linear_light, srgb_level};

/// Linear light is counted in so many steps: enough to tell the darkest sRGB levels apart.
const STEPS: usize = 1 << 14;

static LIGHT_OF_LEVEL: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| linear_light(level as u8)));
static LEVEL_OF_STEP: LazyLock<Vec<u8>> =
    LazyLock::new(|| (0..=STEPS).map(|step| srgb_level(step as f32 / STEPS as f32)).collect());

/// A picture and its mipmaps, `count` in all.
pub(crate) fn mipmaps(picture: RgbaImage, count: u32) -> Vec<RgbaImage> {
    let mut levels = vec![picture];
    for level in 1..count as usize {
        levels.push(halved(&levels[level - 1]));
    }
    levels
}

/// The two source texels on either side of a target texel's middle.
struct Taps {
    first: usize,
    second: usize,
    share_of_second: f32,
}

/// An odd side is spread evenly over its half, so that nothing shifts from one mipmap to the next.
fn taps(source: u32, target: u32) -> impl Iterator<Item = Taps> {
    (0..target).map(move |index| {
        let middle = (index as f32 + 0.5) * source as f32 / target as f32 - 0.5;
        let first = middle as usize;
        Taps { first, second: (first + 1).min(source as usize - 1), share_of_second: middle.fract() }
    })
}

fn halved(source: &RgbaImage) -> RgbaImage {
    let size = (UVec2::from(source.dimensions()) / 2).max(UVec2::ONE);
    let light_of_level = &*LIGHT_OF_LEVEL;
    let level_of_step = &LEVEL_OF_STEP[..=STEPS];
    let light = |[red, green, blue, alpha]: [u8; 4]| {
        let of = |level: u8| light_of_level[usize::from(level)];
        Vec4::new(of(red), of(green), of(blue), f32::from(alpha) / STEPS as f32)
    };
    let source_rows: Vec<&[[u8; 4]]> =
        source.as_raw().as_chunks().0.chunks(source.width() as usize).collect();
    let columns: Vec<Taps> = taps(source.width(), size.x).collect();
    let mut texels: Vec<[u8; 4]> = Vec::with_capacity(size.element_product() as usize);
    for rows in taps(source.height(), size.y) {
        texels.extend(columns.iter().map(|columns| {
            let across = |row: &[[u8; 4]]| {
                light(row[columns.first]).lerp(light(row[columns.second]), columns.share_of_second)
            };
            let mean =
                across(source_rows[rows.first]).lerp(across(source_rows[rows.second]), rows.share_of_second);
            // Adding 2²³ rounds each to a whole number in the low bits, which is several times quicker than a cast.
            let steps = mean * STEPS as f32 + (1 << 23) as f32;
            let level = |step: f32| level_of_step[(step.to_bits() as u16 as usize).min(STEPS)];
            [level(steps.x), level(steps.y), level(steps.z), steps.w.to_bits() as u8]
        }));
    }
    RgbaImage::from_raw(size.x, size.y, texels.into_flattened()).expect("every texel was made")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_keeps_every_flat_level_and_averages_light() {
        use image::Rgba;
        for level in 0..=255 {
            let flat = RgbaImage::from_pixel(7, 5, Rgba([level, level, level, 255]));
            assert!(mipmaps(flat, 4).iter().all(|mipmap| mipmap.pixels().all(|texel| texel[1] == level)));
        }
        let stripes = RgbaImage::from_fn(8, 2, |x, _| Rgba([255 * (x % 2) as u8; 4]));
        // Half of the light is 188 in sRGB, not 128.
        assert_eq!(mipmaps(stripes, 2)[1].as_raw()[..], [188, 188, 188, 128].repeat(4));
    }
}
