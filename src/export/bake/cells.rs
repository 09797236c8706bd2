//! A coarse grid over the texture, for what changes slowly. Each cell belongs to one chart, and no filter mixes two.

use glam::{DVec3, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::texels::{SurfacePoint, Texels};
use crate::geometry::{Grid, cells_of};

/// The most cells along the texture's longer side, and the fewest texels along a cell's.
const MOST_CELLS: u32 = 256;
const LEAST_SIDE: u32 = 6;

/// A point at which the photos are compared.
pub(super) struct Probe {
    pub point: SurfacePoint,
    /// One texel's steps along the surface.
    pub steps: [DVec3; 2],
}

pub(super) struct Cells {
    /// The side of a cell, in texels.
    side: u32,
    /// Up to nine for each cell, all in one chart.
    pub probes: Grid<Vec<Probe>>,
    pub charts: Grid<Option<u32>>,
}

impl Cells {
    pub fn new(texels: &Texels) -> Self {
        let size = texels.layout.size;
        let side = size.max_element().div_ceil(MOST_CELLS).max(LEAST_SIDE);
        let probes = Grid::from_fn((size - 1) / side + 1, |cell| {
            let spots = cells_of(UVec2::splat(3)).map(|third| cell * side + (2 * third + 1) * side / 6);
            let probe =
                |texel| Some(Probe { point: texels.point_at(texel)?, steps: texels.steps_at(texel)? });
            let mut probes: Vec<Probe> = spots.filter_map(probe).collect();
            let chart = probes.get(probes.len() / 2).map(|middle| middle.point.chart);
            probes.retain(|probe| Some(probe.point.chart) == chart);
            probes
        });
        Self { side, charts: probes.map(|probes| probes.first().map(|probe| probe.point.chart)), probes }
    }

    pub fn each<T: Send>(&self, value: impl Fn(UVec2) -> T + Sync) -> Grid<T> {
        let size = self.charts.size;
        let cell_of = |index: u32| UVec2::new(index % size.x, index / size.x);
        Grid {
            size,
            cells: (0..size.element_product()).into_par_iter().map(|at| value(cell_of(at))).collect(),
        }
    }

    /// A cell and those of the eight around it that are in its chart.
    pub fn around(&self, cell: UVec2) -> impl Iterator<Item = UVec2> {
        let low = cell.saturating_sub(UVec2::ONE);
        let high = (cell + 2).min(self.charts.size);
        let near = cells_of(high - low).map(move |offset| low + offset);
        near.filter(move |&other| self.charts[other] == self.charts[cell])
    }

    /// A box filter of values that are multiplied by their weight, which is in w.
    pub fn blurred(&self, weighted: &Grid<Vec4>) -> Grid<Vec4> {
        self.each(|cell| self.around(cell).map(|other| weighted[other]).sum::<Vec4>() / 9.0)
    }

    /// Bilinear between the cells of a texel's chart. Nothing if none of the nearest four is.
    #[inline]
    pub fn sample(&self, values: &Grid<Vec4>, texel: UVec2, chart: u32) -> Option<Vec4> {
        let position = (texel.as_vec2() + 0.5) / self.side as f32;
        let (corners, Vec2 { x, y }) = values.around(position);
        let (charts, _) = self.charts.around(position);
        let shares = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        let mut sum = Vec4::ZERO;
        let mut total = 0.0;
        for corner in (0..4).filter(|&corner| *charts[corner] == Some(chart)) {
            sum += *corners[corner] * shares[corner];
            total += shares[corner];
        }
        (total > 0.0).then(|| sum / total)
    }
}
