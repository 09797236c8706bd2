//! Colours for the texels that no photo gave one: what no photo shows, and the gaps between charts.

use std::collections::VecDeque;

use glam::{DVec3, DVec4, IVec2, UVec2, Vec3, Vec4};
use image::{Rgb, RgbImage};
use rayon::prelude::*;

use super::cells::Cells;
use super::texels::Texels;
use crate::geometry::{Grid, cells_of};

/// `sums` are weighted colours, with their weight in w.
pub(super) fn finish(
    sums: Grid<Vec4>,
    texels: &Texels,
    cells: &Cells,
    consensus: &Grid<Option<Vec3>>,
) -> RgbImage {
    let unseen = spread_within_charts(cells, consensus);
    let of_charts = nearest_seen_colours(texels, cells, consensus);
    let mut colours = Grid::from_fn(sums.size, |texel| {
        let chart = texels.chart_at(texel)?;
        let sum = Some(sums[texel]).filter(|sum| sum.w > 0.0);
        let sum = sum.or_else(|| cells.sample(&unseen, texel, chart).filter(|sum| sum.w > 0.0));
        let colour = sum.map_or(of_charts[chart as usize], |sum| sum.truncate() / sum.w);
        Some(Rgb(colour.round().as_u8vec3().into()))
    });
    drop(sums);
    dilate(&mut colours);
    RgbImage::from_fn(colours.size.x, colours.size.y, |x, y| {
        colours[UVec2::new(x, y)].unwrap_or(Rgb([128; 3]))
    })
}

/// The consensus, carried smoothly from the cells that have one to the rest of their charts. In w is 1 or 0.
fn spread_within_charts(cells: &Cells, consensus: &Grid<Option<Vec3>>) -> Grid<Vec4> {
    const SMOOTHING_ROUNDS: usize = 12;
    let mut colours = consensus.map(|colour| colour.map_or(Vec4::ZERO, |colour| colour.extend(1.0)));
    let known = |colours: &Grid<Vec4>| colours.cells.iter().filter(|colour| colour.w > 0.0).count();
    let mut idle_rounds = 0;
    while idle_rounds < SMOOTHING_ROUNDS {
        let blurred = cells.blurred(&colours);
        let next = cells.each(|cell| match blurred[cell] {
            mean if consensus[cell].is_none() && mean.w > 0.0 => mean / mean.w,
            _ => colours[cell],
        });
        idle_rounds += usize::from(known(&next) == known(&colours));
        colours = next;
    }
    colours
}

/// For each chart, the colour of the nearest part of the scene that is seen.
fn nearest_seen_colours(texels: &Texels, cells: &Cells, consensus: &Grid<Option<Vec3>>) -> Vec<Vec3> {
    const MOST_COMPARED: usize = 4000;
    let layout = texels.layout;
    let seen: Vec<(DVec3, Vec3)> = cells_of(consensus.size)
        .filter_map(|cell| Some((cells.probes[cell].first()?.point.position, consensus[cell]?)))
        .collect();
    let mut places = vec![DVec3::ZERO; layout.charts];
    for ([corner, ..], &chart) in layout.triangles.iter().zip(&layout.chart_of_face) {
        texels.point_at(corner.as_uvec2()).into_iter().for_each(|at| places[chart as usize] = at.position);
    }
    let colour_near = |place: &DVec3| {
        let some = seen.iter().step_by(seen.len().div_ceil(MOST_COMPARED).max(1));
        let weighted =
            some.map(|(at, colour)| colour.as_dvec3().extend(1.0) / (at.distance(*place) + 1e-9).powi(4));
        let sum: DVec4 = weighted.sum();
        if sum.w > 0.0 { (sum.truncate() / sum.w).as_vec3() } else { Vec3::splat(128.0) }
    };
    places.par_iter().map(colour_near).collect()
}

/// Gives each empty texel the colour of the nearest chart's border, so that mipmaps show no seams.
fn dilate(colours: &mut Grid<Option<Rgb<u8>>>) {
    let last = colours.size - 1;
    let around = |texel: UVec2| {
        [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
            .map(|step| texel.saturating_add_signed(step).min(last))
    };
    let is_on_border =
        |&texel: &UVec2| colours[texel].is_some() && around(texel).iter().any(|&at| colours[at].is_none());
    let mut front: VecDeque<UVec2> = cells_of(colours.size).filter(is_on_border).collect();
    while let Some(texel) = front.pop_front() {
        for next in around(texel) {
            if colours[next].is_none() {
                colours[next] = colours[texel];
                front.push_back(next);
            }
        }
    }
}
