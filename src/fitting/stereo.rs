//! A photo's depths, by PatchMatch from coarse to fine: each cell tries its neighbours' planes, and some of its own.

use glam::{IVec2, Mat3, UVec2, Vec2, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::correlation::{CorrelationWindow, Quads, correlation};
use super::pyramid::{ImagePyramid, Transfer};
use crate::geometry::{Camera, Grid, cells_of};

/// The side of a cell, in pixels.
pub(super) const STRIDE: f32 = 4.0;
const SOURCE_VIEWS: usize = 6;
/// Only the better source views count, since the others may be hidden from the surface.
const MOST_COUNTED: usize = 3;
/// The tangent of the steepest slant that is tried.
const STEEPEST: f32 = 8.0;

/// The plane that a cell shows.
#[derive(Clone, Copy, Default)]
pub(super) struct PlaneHypothesis {
    /// Takes (x, y, 1) of a pixel to the inverse of its depth.
    pub plane: Vec3,
    /// The mean correlation of the source views that count.
    pub score: f32,
}

pub(super) struct DepthMap {
    pub camera: Camera,
    pub patches: Grid<PlaneHypothesis>,
}

pub(super) fn centre_of(cell: UVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * STRIDE
}

struct Matcher {
    source_views: Vec<(Transfer, Quads)>,
    camera: Camera,
    /// The greatest inverse depth that is tried.
    nearest: f32,
}

impl Matcher {
    /// Takes the plane if it is better than the patch's.
    fn offer(&self, patch: &mut PlaneHypothesis, window: &CorrelationWindow, pixel: Vec2, plane: Vec3) {
        let inverse_depth = plane.dot(pixel.extend(1.0));
        let slant = plane.truncate().length() * self.camera.lens.focal.x as f32;
        if plane == patch.plane
            || !(0.0..self.nearest).contains(&inverse_depth)
            || slant > STEEPEST * inverse_depth
        {
            return;
        }
        let mut best = [0.0f32; MOST_COUNTED];
        let counted = MOST_COUNTED.min(self.source_views.len().div_ceil(2));
        for (index, (transfer, quads)) in self.source_views.iter().enumerate() {
            // Most planes are wrong, and the first source views, which are nearest, can already tell.
            if index == 2 && best[0] < patch.score - 0.1 {
                return;
            }
            let shift = Mat3::from_cols(
                transfer.parallax * plane.x,
                transfer.parallax * plane.y,
                transfer.parallax * plane.z,
            );
            let mut score = correlation(window, &(transfer.distant + shift), quads).unwrap_or(0.0);
            best.iter_mut().for_each(|kept| (*kept, score) = (kept.max(score), kept.min(score)));
        }
        let score = best[..counted].iter().sum::<f32>() / counted as f32;
        if score > patch.score {
            *patch = PlaneHypothesis { plane, score };
        }
    }

    /// The change of inverse depth that moves a point by a pixel in a typical source view.
    fn resolution(&self) -> f32 {
        let parallaxes = self.source_views.iter().map(|(transfer, _)| transfer.parallax.truncate().length());
        self.source_views.len() as f32 / parallaxes.sum::<f32>().max(1e-9)
    }

    /// One pass over the cells, from the first or from the last.
    fn sweep(
        &self,
        patches: &mut Grid<PlaneHypothesis>,
        windows: &Grid<CorrelationWindow>,
        pass: usize,
        guesses: usize,
        random: &mut SmallRng,
    ) {
        let size = patches.size;
        let resolution = self.resolution();
        let focal = self.camera.lens.focal.x as f32;
        let reach = 0.6f32.powi(pass as i32);
        let sign = if pass.is_multiple_of(2) { 1 } else { -1 };
        for cell in cells_of(size).map(|cell| if sign > 0 { cell } else { size - 1 - cell }) {
            let window = &windows[cell];
            let pixel = centre_of(cell);
            let mut patch = patches[cell];
            if window.ceiling < 0.6 {
                continue;
            }
            for step in [IVec2::NEG_X, IVec2::NEG_Y, IVec2::new(2, 1)] {
                let neighbour = cell.saturating_add_signed(step * sign).min(size - 1);
                self.offer(&mut patch, window, pixel, patches[neighbour].plane);
            }
            let mut signed = || random.random::<f32>() * 2.0 - 1.0;
            for _ in 0..if patch.score < 0.6 { guesses } else { guesses / 8 } {
                let inverse_depth = signed().powi(2) * self.nearest;
                let slope = Vec2::new(signed().powi(3), signed().powi(3));
                self.offer(
                    &mut patch,
                    window,
                    pixel,
                    through(pixel, inverse_depth, slope * inverse_depth * 2.0 / focal),
                );
            }
            for (shift, tilt) in [(1.2, 0.0), (0.0, 1.0), (0.3, 0.25)] {
                let inverse_depth = patch.plane.dot(pixel.extend(1.0));
                let slope = patch.plane.truncate()
                    + Vec2::new(signed(), signed()) * (tilt * reach * inverse_depth / focal);
                self.offer(
                    &mut patch,
                    window,
                    pixel,
                    through(pixel, inverse_depth + signed() * shift * reach * resolution, slope),
                );
            }
            patches[cell] = patch;
        }
    }
}

fn through(pixel: Vec2, inverse_depth: f32, slope: Vec2) -> Vec3 {
    slope.extend(inverse_depth - slope.dot(pixel))
}

/// The depths of a pyramid that is halved so many times, starting from those of a smaller size if there are any.
pub(super) fn depth_map(
    pyramids: &[ImagePyramid],
    pyramid: &ImagePyramid,
    halvings: usize,
    coarser: Option<&DepthMap>,
) -> DepthMap {
    let camera = pyramid.level(halvings).camera;
    let grey = &pyramid.level(halvings).grey;
    let source = |other: usize| {
        let level = pyramids[other].level(halvings);
        (Transfer::between(&camera, &level.camera), Quads::of(&level.grey))
    };
    let source_views = pyramid.source_views(pyramids, SOURCE_VIEWS).into_iter().map(source).collect();
    let matcher = Matcher { source_views, camera, nearest: (2.5 / pyramid.depths.near) as f32 };
    let windows = Grid::from_fn((grey.size / STRIDE as u32).max(UVec2::ONE), |cell| {
        let window = CorrelationWindow::at(grey, centre_of(cell));
        if pyramid.level(halvings).is_usable(centre_of(cell)) { window } else { window.blanked() }
    });
    let mut patches = windows.map(|_| PlaneHypothesis::default());
    if let Some(coarser) = coarser {
        let shrink = coarser.camera.lens.size.as_vec2() / grey.size.as_vec2();
        for cell in cells_of(windows.size) {
            let inherited =
                coarser.patches.nearest(centre_of(cell) * shrink / STRIDE).plane * shrink.extend(1.0);
            matcher.offer(&mut patches[cell], &windows[cell], centre_of(cell), inherited);
        }
    }
    for &seed in &pyramid.seeds {
        if let Some(cell) = camera.project(seed).and_then(|pixel| patches.cell_at(pixel.as_vec2() / STRIDE)) {
            let facing = Vec3::Z / camera.depth(seed) as f32;
            matcher.offer(&mut patches[cell], &windows[cell], centre_of(cell), facing);
        }
    }
    let mut random = SmallRng::seed_from_u64(halvings as u64);
    let guesses: &[usize] = if coarser.is_some() { &[1, 1] } else { &[24, 8, 8, 0] };
    guesses
        .iter()
        .copied()
        .enumerate()
        .for_each(|(pass, guesses)| matcher.sweep(&mut patches, &windows, pass, guesses, &mut random));
    DepthMap { camera, patches }
}
