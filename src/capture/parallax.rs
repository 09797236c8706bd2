//! How far apart two frames of a video look as a stereo pair, before either has a pose.

use glam::{IVec2, UVec2, ivec2};

use crate::geometry::{Grid, median, quantile};

/// The size to which frames are reduced for this.
pub(super) const SIZE: UVec2 = UVec2::new(80, 48);
const BLOCK: i32 = 12;
/// How far a block is sought, across and down.
const REACH: IVec2 = ivec2(8, 3);

/// The sideways disparity between two reduced frames, as a share of their width. A walk shifts the whole picture, and
/// an orbit shifts near and far things against each other, so it is the larger of the typical shift and the spread.
pub(super) fn sideways_disparity(first: &Grid<u8>, second: &Grid<u8>) -> f64 {
    let last = SIZE.as_ivec2() - REACH - BLOCK;
    let rows = (REACH.y..=last.y).step_by(BLOCK as usize - 2);
    let corners = rows.flat_map(|y| (REACH.x..=last.x).step_by(BLOCK as usize - 2).map(move |x| ivec2(x, y)));
    let shifts: Vec<f64> = corners.filter_map(|corner| sideways_shift(first, second, corner)).collect();
    let [low, high] = [0.1, 0.9].map(|share| quantile(shifts.iter().copied(), share).unwrap_or(0.0));
    median(shifts).unwrap_or(0.0).abs().max(high - low) / f64::from(SIZE.x)
}

/// How far a block has moved to the right, in pixels, by block matching. Nothing for a blank one.
fn sideways_shift(first: &Grid<u8>, second: &Grid<u8>, corner: IVec2) -> Option<f64> {
    fn block(picture: &Grid<u8>, corner: IVec2) -> impl Iterator<Item = &[u8]> {
        let start = move |row: i32| ((corner.y + row) * SIZE.x as i32 + corner.x) as usize;
        (0..BLOCK).map(move |row| &picture.cells[start(row)..][..BLOCK as usize])
    }
    let cost = |shift: IVec2| {
        let levels =
            block(first, corner).zip(block(second, corner + shift)).flat_map(|(a, b)| a.iter().zip(b));
        levels.map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum::<u32>()
    };
    let shifts = (-REACH.y..=REACH.y).flat_map(|y| (1 - REACH.x..REACH.x).map(move |x| ivec2(x, y)));
    let best = shifts.min_by_key(|&shift| cost(shift))?;
    let [before, at, after] = [-1, 0, 1].map(|step| f64::from(cost(best + IVec2::X * step)));
    // The vertex of a parabola through the three costs. Noise alone makes it curve by less than a level a pixel.
    let curvature = before - 2.0 * at + after;
    (curvature > f64::from(BLOCK * BLOCK))
        .then(|| f64::from(best.x) + ((before - after) / (2.0 * curvature)).clamp(-1.0, 1.0))
}
