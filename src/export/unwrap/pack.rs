//! Packing charts by their true outlines, the largest first, each as near to the top as it fits. Small ones so fill the
//! bays and holes of large ones, and one that fits nowhere is halved.

use std::cmp::Reverse;
use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, UVec2, dvec2};
use rayon::prelude::*;

use super::charts::Cutter;
use super::{Chart, Layout};
use crate::geometry::{Run, triangle_rows};

/// The texels around a chart that are its own, so that filtering does not reach another.
const GUTTER: f64 = 2.0;
/// The ways in which a chart is turned.
const TURNS: u32 = 16;
/// The share of the texture that is aimed at. More would take many crumbs of charts.
const AIM: f64 = 0.735;
/// What the square of a chart's longest edge usually counts for, beside its area, in the order of packing.
const EDGE_WEIGHT: f64 = 6.0;
/// With so few charts, the texture's shape and their order decide how well they fit, and several are tried.
const FEW_CHARTS: usize = 60;

struct Packer<'a> {
    charts: &'a [Chart],
    cutter: &'a Cutter<'a>,
    faces: usize,
    area: f64,
    /// The most texels each way.
    side: u32,
    /// The most that the charts are enlarged.
    most_scale: f64,
}

pub(super) fn pack(charts: &[Chart], cutter: &Cutter, side: u32) -> Option<Layout> {
    let area: f64 = charts.iter().map(Chart::area).sum();
    // Small charts are enlarged, or their gutters would take much of the texture.
    let most_scale = (200.0 / (area / charts.len() as f64).sqrt()).clamp(1.0, 2.5);
    let faces = charts.iter().map(|chart| chart.faces.len()).sum();
    let packer = Packer { charts, cutter, faces, area, side, most_scale };
    let layouts: Vec<Layout> = if charts.len() <= FEW_CHARTS {
        let widenings = (-3..=5).map(|step| 1.11f64.powi(step));
        widenings
            .flat_map(|widening| [0.0, EDGE_WEIGHT].map(|weight| packer.fit(widening, weight)))
            .flatten()
            .collect()
    } else {
        packer.fit(1.0, EDGE_WEIGHT).into_iter().collect()
    };
    let score = |layout: &Layout| layout.filled() * layout.scale.powf(0.25);
    layouts.into_iter().max_by(|a, b| score(a).total_cmp(&score(b)))
}

impl Packer<'_> {
    /// Shrinks the charts until they fit. The texture is about `widening` times as wide as a square one would be.
    fn fit(&self, widening: f64, edge_weight: f64) -> Option<Layout> {
        const MOST_ATTEMPTS: usize = 12;
        let side = f64::from(self.side);
        let largest = self.charts.iter().map(Chart::extent).fold(DVec2::ZERO, DVec2::max);
        let border = 2.0 * GUTTER + 2.0;
        let width = ((self.area / AIM).sqrt() * widening).max(largest.x);
        let wanted = dvec2(width, (self.area / AIM / width).max(largest.y));
        let mut scale = ((side - border) / wanted.max_element()).min(self.most_scale);
        let size = (wanted * scale + border).as_uvec2();
        for _ in 0..MOST_ATTEMPTS {
            let mut layout = self.lay_out(scale, size, edge_weight);
            if layout.size.y <= self.side {
                layout.size = layout.size.map(|length| length.next_multiple_of(4).min(self.side));
                return Some(layout);
            }
            scale *= (side / f64::from(layout.size.y)).powf(0.4).min(0.995);
        }
        None
    }

    /// It is no wider than `size`, and only higher if halving does not help.
    fn lay_out(&self, scale: f64, size: UVec2, edge_weight: f64) -> Layout {
        let mut layout = Layout {
            size: UVec2::ONE,
            triangles: vec![[DVec2::ZERO; 3]; self.faces],
            chart_of_face: vec![0; self.faces],
            charts: 0,
            scale,
        };
        let mut sheet = Sheet { width: size.x, free: vec![] };
        let bulk = |chart: &Chart| bulk_of(chart, edge_weight);
        let mut waiting = self.charts.to_vec();
        waiting.sort_by_cached_key(bulk);
        while let Some(chart) = waiting.pop() {
            let attempt = |step: u32| {
                let turn = DVec2::from_angle(TAU * f64::from(step) / f64::from(TURNS));
                let footprint = Footprint::of(&chart, turn * scale);
                Some((sheet.first_fit(&footprint)?, footprint))
            };
            let overhang =
                |corner: &UVec2, footprint: &Footprint| (corner.y + footprint.size.y).saturating_sub(size.y);
            let (corner, footprint) = (0..if chart.is_upright { 1 } else { TURNS })
                .into_par_iter()
                .filter_map(attempt)
                .min_by_key(|(corner, footprint)| (overhang(corner, footprint), footprint.cost_at(corner.y)))
                .expect("unturned, no chart is wider than the sheet");
            let may_halve = layout.charts + waiting.len() + 2 <= self.cutter.most_charts();
            if overhang(&corner, &footprint) > 0
                && may_halve
                && let Some(halves) = self.cutter.halved(&chart)
            {
                for half in halves {
                    waiting.insert(waiting.partition_point(|other| bulk(other) < bulk(&half)), half);
                }
                continue;
            }
            sheet.take(&footprint, corner);
            layout.size = layout.size.max(corner + footprint.size);
            for (&face, triangle) in chart.faces.iter().zip(&footprint.chart.triangles) {
                layout.triangles[face as usize] = triangle.map(|place| place + corner.as_dvec2());
                layout.chart_of_face[face as usize] = layout.charts as u32;
            }
            layout.charts += 1;
        }
        layout
    }
}

/// How hard a chart is to find room for. Its longest edge counts too, since no halving shortens that.
fn bulk_of(chart: &Chart, edge_weight: f64) -> u64 {
    let longest = |[a, b, c]: &[DVec2; 3]| {
        a.distance_squared(*b).max(b.distance_squared(*c)).max(c.distance_squared(*a))
    };
    let squared_edge = chart.triangles.iter().map(longest).fold(0.0, f64::max);
    // The bits of a positive float sort as it does.
    (chart.area() + edge_weight * squared_edge).to_bits()
}

/// The texels that a chart and its gutter cover.
struct Footprint {
    /// With y down, from the corner of its box.
    chart: Chart,
    size: UVec2,
    /// The longest first, since those are the hardest to find room for.
    runs: Vec<Run>,
}

impl Footprint {
    /// `turn` also scales.
    fn of(chart: &Chart, turn: DVec2) -> Self {
        let turned = chart.mapped(|place| turn.rotate(place) * dvec2(1.0, -1.0));
        let [low, _] = turned.bounds();
        let chart = turned.mapped(|place| place - low + GUTTER);
        let mut pieces: Vec<Run> =
            chart.triangles.iter().flat_map(|&triangle| triangle_rows(triangle, GUTTER)).collect();
        pieces.sort_unstable_by_key(|run| (run.y, run.columns.start));
        let mut runs: Vec<Run> = Vec::new();
        for piece in pieces {
            match runs.last_mut().filter(|last| last.y == piece.y && last.columns.end >= piece.columns.start)
            {
                Some(last) => last.columns.end = last.columns.end.max(piece.columns.end),
                None => runs.push(piece),
            }
        }
        runs.sort_by_key(|run| Reverse(run.columns.len()));
        let size = runs.iter().map(|run| UVec2::new(run.columns.end, run.y + 1)).fold(UVec2::ONE, UVec2::max);
        Self { chart, size, runs }
    }

    /// How low it lies with its top in a row: the row of its centroid, and a little for that of its bottom.
    fn cost_at(&self, top: u32) -> u64 {
        let area: u64 = self.runs.iter().map(|run| run.columns.len() as u64).sum();
        let moment: u64 = self.runs.iter().map(|run| run.columns.len() as u64 * u64::from(run.y)).sum();
        4 * u64::from(top) + 3 * moment / area.max(1) + u64::from(self.size.y)
    }
}

/// A texture of a given width, and of any height.
struct Sheet {
    width: u32,
    /// For each row that has been touched, its free spans from left to right.
    free: Vec<Vec<Range<u32>>>,
}

impl Sheet {
    /// Nothing if it is too wide.
    fn first_fit(&self, footprint: &Footprint) -> Option<UVec2> {
        let last_x = self.width.checked_sub(footprint.size.x)?;
        let mut runs: Vec<&Run> = footprint.runs.iter().collect();
        let stride = (footprint.size.y as usize / 32).clamp(1, 4);
        (0..).step_by(stride).find_map(|y| {
            let mut x = 0;
            let mut next = 0;
            while let Some(run) = runs.get(next) {
                let room = self.room_for(run, UVec2::new(x, y)).filter(|&room| room <= last_x);
                if room == Some(x) {
                    next += 1;
                    continue;
                }
                // What was in the way here is the most likely to be in the way at the next place.
                runs[..=next].rotate_right(1);
                x = room?;
                next = 1;
            }
            Some(UVec2::new(x, y))
        })
    }

    /// The least x, from that of `corner` on, at which a footprint's run lies on free texels.
    fn room_for(&self, run: &Run, corner: UVec2) -> Option<u32> {
        let Some(spans) = self.free.get((corner.y + run.y) as usize) else { return Some(corner.x) };
        spans[spans.partition_point(|span| span.end < corner.x + run.columns.end)..].iter().find_map(|span| {
            let start = span.start.max(corner.x + run.columns.start);
            (start + run.columns.len() as u32 <= span.end).then(|| start - run.columns.start)
        })
    }

    fn take(&mut self, footprint: &Footprint, corner: UVec2) {
        let height = self.free.len().max((corner.y + footprint.size.y) as usize);
        self.free.resize(height, Vec::from_iter(Some(0..self.width)));
        for run in &footprint.runs {
            let taken = corner.x + run.columns.start..corner.x + run.columns.end;
            let spans = &mut self.free[(corner.y + run.y) as usize];
            let index = spans.partition_point(|span| span.end < taken.end);
            let rest = [spans[index].start..taken.start, taken.end..spans[index].end];
            spans.splice(index..=index, rest.into_iter().filter(|span| !span.is_empty()));
        }
    }
}
