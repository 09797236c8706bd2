//! A photo's depths, by PatchMatch from coarse to fine: each cell tries its neighbours' planes, and some of its own.

use glam::{IVec2, Mat3, UVec2, Vec2, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::correlation::{Quads, Window, correlation};
use super::shot::{Shot, Transfer};
use crate::geometry::{Camera, Grid, cells_of};

/// The side of a cell, in pixels.
pub(super) const STRIDE: f32 = 4.0;
const WITNESSES: usize = 6;
/// The better witnesses are heard, since the others may be hidden from the surface.
const HEARD: usize = 3;
/// The tangent of the steepest slant that is tried.
const STEEPEST: f32 = 8.0;

/// The plane that a cell shows.
#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    /// Takes (x, y, 1) of a pixel to the inverse of its depth.
    pub plane: Vec3,
    /// The mean correlation of the witnesses that are heard.
    pub score: f32,
}

pub(super) struct DepthMap {
    pub camera: Camera,
    pub patches: Grid<Patch>,
}

pub(super) fn centre_of(cell: UVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * STRIDE
}

struct Matcher {
    witnesses: Vec<(Transfer, Quads)>,
    camera: Camera,
    /// The greatest nearness that is tried.
    nearest: f32,
}

impl Matcher {
    /// Takes the plane if it is better than the patch's.
    fn offer(&self, patch: &mut Patch, window: &Window, pixel: Vec2, plane: Vec3) {
        let nearness = plane.dot(pixel.extend(1.0));
        let slant = plane.truncate().length() * self.camera.lens.focal.x as f32;
        if plane == patch.plane || !(0.0..self.nearest).contains(&nearness) || slant > STEEPEST * nearness {
            return;
        }
        let (mut best, heard) = ([0.0f32; HEARD], HEARD.min(self.witnesses.len().div_ceil(2)));
        for (index, (transfer, quads)) in self.witnesses.iter().enumerate() {
            // Most planes are wrong, and the first witnesses, who are nearest, can already tell.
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
        let score = best[..heard].iter().sum::<f32>() / heard as f32;
        if score > patch.score {
            *patch = Patch { plane, score };
        }
    }

    /// The change of nearness that moves a point by a pixel in a typical witness.
    fn resolution(&self) -> f32 {
        let parallaxes = self.witnesses.iter().map(|(transfer, _)| transfer.parallax.truncate().length());
        self.witnesses.len() as f32 / parallaxes.sum::<f32>().max(1e-9)
    }

    /// One pass over the cells, from the first or from the last.
    fn sweep(
        &self,
        patches: &mut Grid<Patch>,
        windows: &Grid<Window>,
        (pass, guesses): (usize, usize),
        random: &mut SmallRng,
    ) {
        let (size, resolution, focal) = (patches.size, self.resolution(), self.camera.lens.focal.x as f32);
        let (reach, sign) = (0.6f32.powi(pass as i32), if pass.is_multiple_of(2) { 1 } else { -1 });
        for cell in cells_of(size).map(|cell| if sign > 0 { cell } else { size - 1 - cell }) {
            let (window, pixel, mut patch) = (&windows[cell], centre_of(cell), patches[cell]);
            if window.ceiling < 0.6 {
                continue;
            }
            for step in [IVec2::NEG_X, IVec2::NEG_Y, IVec2::new(2, 1)] {
                let neighbour = cell.saturating_add_signed(step * sign).min(size - 1);
                self.offer(&mut patch, window, pixel, patches[neighbour].plane);
            }
            let mut signed = || random.random::<f32>() * 2.0 - 1.0;
            for _ in 0..if patch.score < 0.6 { guesses } else { guesses / 8 } {
                let (nearness, slope) =
                    (signed().powi(2) * self.nearest, Vec2::new(signed().powi(3), signed().powi(3)));
                self.offer(
                    &mut patch,
                    window,
                    pixel,
                    through(pixel, nearness, slope * nearness * 2.0 / focal),
                );
            }
            for (shift, tilt) in [(1.2, 0.0), (0.0, 1.0), (0.3, 0.25)] {
                let nearness = patch.plane.dot(pixel.extend(1.0));
                let slope = patch.plane.truncate()
                    + Vec2::new(signed(), signed()) * (tilt * reach * nearness / focal);
                self.offer(
                    &mut patch,
                    window,
                    pixel,
                    through(pixel, nearness + signed() * shift * reach * resolution, slope),
                );
            }
            patches[cell] = patch;
        }
    }
}

fn through(pixel: Vec2, nearness: f32, slope: Vec2) -> Vec3 {
    slope.extend(nearness - slope.dot(pixel))
}

/// The depths of a shot that is halved so many times, starting from those of a smaller size if there are any.
pub(super) fn depth_map(
    shots: &[Shot],
    shot: &Shot,
    halvings: usize,
    coarser: Option<&DepthMap>,
) -> DepthMap {
    let (camera, grey) = (shot.level(halvings).camera, &shot.level(halvings).grey);
    let witness = |other: usize| {
        let level = shots[other].level(halvings);
        (Transfer::between(&camera, &level.camera), Quads::of(&level.grey))
    };
    let witnesses = shot.witnesses(shots, WITNESSES).into_iter().map(witness).collect();
    let matcher = Matcher { witnesses, camera, nearest: (2.5 / shot.depths.near) as f32 };
    let windows =
        Grid::from_fn((grey.size / STRIDE as u32).max(UVec2::ONE), |cell| Window::at(grey, centre_of(cell)));
    let mut patches = windows.map(|_| Patch::default());
    if let Some(coarser) = coarser {
        let shrink = coarser.camera.lens.size.as_vec2() / grey.size.as_vec2();
        for cell in cells_of(windows.size) {
            let inherited =
                coarser.patches.nearest(centre_of(cell) * shrink / STRIDE).plane * shrink.extend(1.0);
            matcher.offer(&mut patches[cell], &windows[cell], centre_of(cell), inherited);
        }
    }
    for &seed in &shot.seeds {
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
        .for_each(|pass| matcher.sweep(&mut patches, &windows, pass, &mut random));
    DepthMap { camera, patches }
}
