//! Photos made ready for matching pixel by pixel: undistorted, in colour, and at three sizes.

use glam::{U8Vec3, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use crate::capture::{Capture, Detail};
use crate::fitting::pyramid::halved;
use crate::formats::Error;
use crate::geometry::{Camera, Distortion, Grid, cells_of};

pub(super) const LEVELS: usize = 3;
/// Colours that differ by no more levels than this are the same but for noise.
const NOISE: u8 = 3;

/// Red, green, blue, and the contrast of the pixel with those around it, which lighting hardly changes.
pub(super) type Texel = [u8; 4];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Surface,
    /// The background around an object that is cut out.
    Empty,
    /// Masked, or outside the photo.
    Unknown,
}

/// One size of a photo.
pub(super) struct Level {
    /// The camera of the undistorted photo, which is a pinhole.
    pub camera: Camera,
    pub texels: Grid<Texel>,
    pub contents: Grid<Content>,
}

/// What surrounds the subject.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surroundings {
    Scene,
    /// Empty space, which the masks outline.
    Masked,
    /// Empty space of one colour.
    Plain([u8; 3]),
}

impl Surroundings {
    pub fn of(capture: &Capture) -> Result<Self, Error> {
        const PHOTOS: usize = 12;
        const SIDE: u32 = 128;
        if capture.has_cut_outs() {
            return Ok(Self::Masked);
        }
        let views = capture.spread(0..capture.views.len(), PHOTOS);
        let photos = views.par_iter().map(|&view| capture.photo(view, UVec2::splat(SIDE)));
        let photos = photos.collect::<Result<Vec<_>, _>>()?;
        let pixels = || photos.iter().flat_map(|photo| photo.enumerate_pixels());
        let rgb = |(_, _, pixel): (u32, u32, &image::Rgba<u8>)| [pixel[0], pixel[1], pixel[2]];
        let is_on_border = |&(x, y, _): &(u32, u32, _)| x.min(y) == 0 || x.max(y) == SIDE - 1;
        let mut border: Vec<[u8; 3]> = pixels().filter(is_on_border).map(rgb).collect();
        border.sort_unstable();
        let Some(&typical) = border.get(border.len() / 2) else { return Ok(Self::Scene) };
        let share_in = |colours: &[[u8; 3]]| {
            colours.iter().filter(|&&colour| is_same(colour, typical)).count() as f64 / colours.len() as f64
        };
        // A blank sky fails the first test, and the black margin of an undistorted photo the second.
        let is_plain = share_in(&border) > 0.8 && share_in(&pixels().map(rgb).collect::<Vec<_>>()) > 0.3;
        Ok(if is_plain { Self::Plain(typical) } else { Self::Scene })
    }

    pub fn plain_colour(self) -> Option<[u8; 3]> {
        match self {
            Self::Plain(colour) => Some(colour),
            _ => None,
        }
    }

    fn content(self, alpha: f32) -> Content {
        match self {
            Self::Scene if alpha < 240.0 => Content::Unknown,
            Self::Masked | Self::Plain(_) if alpha < 8.0 => Content::Empty,
            _ => Content::Surface,
        }
    }
}

fn is_same(first: [u8; 3], second: [u8; 3]) -> bool {
    U8Vec3::from(first).chebyshev_distance(second.into()) <= NOISE
}

/// A photo at `size`, and then halved twice.
pub(super) fn levels_of(
    capture: &Capture,
    view: usize,
    size: UVec2,
    surroundings: Surroundings,
) -> Result<[Level; LEVELS], Error> {
    let camera = capture.views[view].camera;
    let mut channels = undistorted(capture, view, &Detail::pinhole(&camera, size), surroundings)?;
    Ok(std::array::from_fn(|halvings| {
        if halvings > 0 && channels[0].size.min_element() > 1 {
            channels = channels.each_ref().map(halved);
        }
        let [red, green, blue, alpha] = &channels;
        let grey = Grid::from_fn(red.size, |cell| (red[cell] + green[cell] + blue[cell]) / 3.0);
        let around = grey.blurred(&[1.0 / 3.0; 3]);
        let texel = |cell: UVec2| {
            let contrast = 128.0 + 3.0 * (grey[cell] - around[cell]);
            [red[cell], green[cell], blue[cell], contrast].map(|level| (level + 0.5) as u8)
        };
        Level {
            camera: Detail::pinhole(&camera, red.size),
            texels: Grid::from_fn(red.size, texel),
            contents: alpha.map(|&alpha| surroundings.content(alpha)),
        }
    }))
}

/// Red, green, blue and alpha, as a pinhole would have taken them.
fn undistorted(
    capture: &Capture,
    view: usize,
    pinhole: &Camera,
    surroundings: Surroundings,
) -> Result<[Grid<f32>; 4], Error> {
    let size = pinhole.lens.size;
    let lens = capture.views[view].camera.lens;
    let is_distorted = lens.distortion != Distortion::None;
    // Some pixels to spare keep the second resampling from blurring.
    let read_size = if is_distorted { (size * 3 / 2).min(lens.size) } else { size };
    let mut texels: Grid<Texel> =
        Grid { size: read_size, cells: bytemuck::cast_slice(&capture.photo(view, read_size)?).to_vec() };
    if let Some(background) = surroundings.plain_colour() {
        let plain =
            texels.cells.iter_mut().filter(|texel| is_same([texel[0], texel[1], texel[2]], background));
        plain.for_each(|texel| texel[3] = 0);
    }
    let lens = lens.resized(read_size);
    let colour_at = |cell: UVec2| match is_distorted {
        true => {
            let place = lens.project(pinhole.lens.unproject(cell.as_dvec2() + 0.5)).as_vec2();
            let colour = sample(&texels, place);
            colour.with_w(texels.cell_at(place).map_or(0.0, |_| colour.w))
        }
        false => Vec4::from(texels[cell].map(f32::from)),
    };
    let colours = Grid { size, cells: cells_of(size).map(colour_at).collect() };
    Ok(std::array::from_fn(|channel| colours.map(|colour| colour[channel])))
}

/// Interpolates bilinearly between the texels around a place.
#[inline]
pub(super) fn sample(texels: &Grid<Texel>, place: Vec2) -> Vec4 {
    let (corners, between) = texels.around(place);
    let [a, b, c, d] = corners.map(|texel| Vec4::from(texel.map(f32::from)));
    a.lerp(b, between.x).lerp(c.lerp(d, between.x), between.y)
}

/// With a texel more between any two, so that the nearest is nearly as good as a bilinear sample, and much quicker.
pub(super) fn doubled(texels: &Grid<Texel>) -> Grid<u32> {
    // The mean of each byte, with no carry from one to the next.
    let mean = |a: u32, b: u32| (a | b).wrapping_sub(((a ^ b) & 0xfefe_fefe) >> 1);
    let width = 2 * texels.size.x as usize;
    let mut cells = vec![0; 4 * texels.cells.len()];
    for (row, target) in texels.cells.chunks(width / 2).zip(cells.chunks_mut(2 * width)) {
        let (pairs, _) = target[..width].as_chunks_mut::<2>();
        for ((pair, &here), &next) in pairs.iter_mut().zip(row).zip(&row[1..]) {
            *pair = [u32::from_ne_bytes(here), mean(u32::from_ne_bytes(here), u32::from_ne_bytes(next))];
        }
        pairs[row.len() - 1] = [u32::from_ne_bytes(row[row.len() - 1]); 2];
    }
    for start in (0..cells.len()).step_by(2 * width) {
        let (above, rest) = cells[start..].split_at_mut(width);
        let (between, rest) = rest.split_at_mut(width);
        let below = rest.get(..width).unwrap_or(above);
        for ((target, &upper), &lower) in between.iter_mut().zip(&*above).zip(below) {
            *target = mean(upper, lower);
        }
    }
    Grid { size: 2 * texels.size, cells }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubled_picture_has_the_means_between_its_texels() {
        let texels =
            Grid { size: UVec2::splat(2), cells: vec![[0, 255, 10, 1], [100, 255, 20, 1], [40; 4], [60; 4]] };
        let doubled = doubled(&texels);
        for cell in cells_of(doubled.size) {
            let expected = sample(&texels, cell.as_vec2() / 2.0 + 0.5);
            assert!(
                Vec4::from(doubled[cell].to_ne_bytes().map(f32::from)).abs_diff_eq(expected, 1.0),
                "{cell}"
            );
        }
    }
}
