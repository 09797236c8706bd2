//! How well a window of one photo matches its image in another. Nearly all of a fit's time is spent here.

use std::array::from_fn;

use glam::{Mat3, UVec2, Vec2};

use crate::geometry::{Grid, between_corners, whole_and_part};

const LANES: usize = 8;
const TAPS: usize = 32;
/// The taps are the black squares of a chessboard, which are this many pixels wide.
const SPACING: f32 = 1.25;
/// Added to each variance, so that the noise of a blank wall correlates with nothing.
const NOISE: f32 = 0.6;

#[inline(always)]
fn tap(index: usize) -> Vec2 {
    (Vec2::new((index % 4 * 2 + index / 4 % 2) as f32, (index / 4) as f32) - 3.5) * SPACING
}

/// A photo with each pixel's right and lower neighbours packed beside it, so that one read serves a bilinear sample.
pub(super) struct Quads(Grid<u32>);

impl Quads {
    pub fn of(grey: &Grid<u8>) -> Self {
        let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];
        Self(Grid::from_fn(grey.size, |cell| {
            u32::from_le_bytes(corners.map(|step| grey[(cell + step).min(grey.size - 1)]))
        }))
    }
}

pub(super) struct CorrelationWindow {
    centre: Vec2,
    /// They sum to 1, and favour what is like the middle, which is likely the same surface.
    weights: [f32; TAPS],
    /// From the mean, weighted, and scaled to a variance of 1.
    deviations: [f32; TAPS],
    /// The best correlation that its contrast allows.
    pub ceiling: f32,
}

/// In an order that vector instructions can follow.
#[inline(always)]
fn sum(term: impl Fn(usize) -> f32) -> f32 {
    let lanes: [f32; LANES] =
        from_fn(|i| (term(i) + term(i + LANES)) + (term(i + 2 * LANES) + term(i + 3 * LANES)));
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

impl CorrelationWindow {
    /// One that correlates with nothing.
    pub fn blanked(self) -> Self {
        Self { deviations: [0.0; TAPS], ceiling: 0.0, ..self }
    }

    pub fn at(grey: &Grid<u8>, centre: Vec2) -> Self {
        let levels: [f32; TAPS] = from_fn(|i| grey.sample(centre + tap(i)));
        let middle = grey.sample(centre);
        let weights: [f32; TAPS] =
            from_fn(|i| 1.0 / (1.0 + ((levels[i] - middle) / 35.0).powi(2) + tap(i).length_squared() / 25.0));
        let total = sum(|i| weights[i]);
        let weights = weights.map(|weight| weight / total);
        let mean = sum(|i| weights[i] * levels[i]);
        let variance = sum(|i| weights[i] * (levels[i] - mean).powi(2));
        let scale = (variance + NOISE).sqrt().recip();
        Self {
            centre,
            weights,
            deviations: from_fn(|i| weights[i] * (levels[i] - mean) * scale),
            ceiling: variance / (variance + NOISE),
        }
    }
}

/// The normalized correlation of a window with what a homography makes of it, if that is inside the other photo.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn correlation(window: &CorrelationWindow, homography: &Mat3, other: &Quads) -> Option<f32> {
    let Grid { size, cells } = &other.0;
    let middle = *homography * window.centre.extend(1.0);
    other.0.cell_at(middle.truncate() / middle.z).filter(|_| middle.z > 0.0)?;
    let last = (*size - 1).as_vec2();
    let last_cell = cells.len().checked_sub(1)?;
    let across = homography.x_axis;
    let down = homography.y_axis;
    let mut indices = [0u32; TAPS];
    let mut rightward = [0.0; TAPS];
    let mut downward = [0.0; TAPS];
    let xs: [f32; TAPS] = from_fn(|i| tap(i).x);
    let ys: [f32; TAPS] = from_fn(|i| tap(i).y);
    for i in 0..TAPS {
        let scale = 1.0 / (middle.z + across.z * xs[i] + down.z * ys[i]);
        let split = |position: f32, last: f32| whole_and_part(position - 0.5, last);
        let (column, row);
        (column, rightward[i]) = split((middle.x + across.x * xs[i] + down.x * ys[i]) * scale, last.x);
        (row, downward[i]) = split((middle.y + across.y * xs[i] + down.y * ys[i]) * scale, last.y);
        indices[i] = row.wrapping_mul(size.x).wrapping_add(column);
    }
    let mut quads = [0u32; TAPS];
    let mut levels = [0.0; TAPS];
    for i in 0..TAPS {
        quads[i] = cells[(indices[i] as usize).min(last_cell)];
    }
    for i in 0..TAPS {
        levels[i] = between_corners(quads[i], rightward[i], downward[i]) - 128.0;
    }
    let mean = sum(|i| window.weights[i] * levels[i]);
    let variance = sum(|i| window.weights[i] * levels[i] * levels[i]) - mean * mean;
    Some(sum(|i| window.deviations[i] * levels[i]) / (variance + NOISE).sqrt())
}
