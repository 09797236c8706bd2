//! Cutting a mesh into pieces that can be laid flat. A flat polygon is never cut, and a crease always is.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

use glam::DVec3;
use rayon::prelude::*;

use super::Chart;
use super::flatten::{Flattener, TOLERANCES, Tolerance};
use crate::export::creases::Creases;
use crate::geometry::{Mesh, components};

/// A curved piece with more faces is halved without being tried. It would seldom do, and would take long to refuse.
const MOST_FACES: usize = 1500;
/// A curved piece with more of the whole area is halved too, since small pieces pack more tightly.
const LARGEST_SHARE: f64 = 0.05;
/// A chart with fewer faces is joined to a neighbour if the two can be laid flat together.
const FEW_FACES: usize = 30;
/// More stretch is borne if a fitted surface would otherwise have more than one chart for so many faces.
const FACES_PER_CHART: usize = 21;

/// A flat polygon, as a node of the graph that is cut.
struct Node {
    centre: DVec3,
    density: f64,
    /// How many texels it will cover.
    area: f64,
    /// The polygons that it meets with no crease.
    neighbours: Vec<u32>,
}

pub(super) struct Cutter<'a> {
    creases: &'a Creases,
    flattener: Flattener<'a>,
    nodes: Vec<Node>,
    largest_area: f64,
}

fn node_of(mesh: &Mesh, creases: &Creases, densities: &[f64], number: u32) -> Node {
    let faces = creases.polygons.faces(number);
    let smooth_neighbours = |&face: &u32| {
        let across = creases.adjacency.across(face).into_iter().flatten();
        across.filter(move |&other| creases.are_smooth(face, other))
    };
    let neighbours = faces.iter().flat_map(smooth_neighbours).map(|face| creases.polygons.number(face));
    let texels = |&face: &u32| {
        mesh.normal(mesh.faces[face as usize]).length() / 2.0 * densities[face as usize].powi(2)
    };
    Node {
        centre: faces.iter().flat_map(|&face| mesh.triangle(face)).sum::<DVec3>() / (3 * faces.len()) as f64,
        density: densities[faces[0] as usize],
        area: faces.iter().map(texels).sum(),
        neighbours: neighbours.filter(|&other| other != number).collect(),
    }
}

/// A polygon, and the seed that it is nearest to.
struct Reached {
    polygon: u32,
    seed: usize,
}

impl<'a> Cutter<'a> {
    pub fn new(mesh: &'a Mesh, creases: &'a Creases, densities: &'a [f64], up: DVec3) -> Self {
        let numbers = creases.polygons.numbers(0..mesh.faces.len() as u32);
        let nodes: Vec<Node> =
            numbers.iter().map(|&number| node_of(mesh, creases, densities, number)).collect();
        Self {
            creases,
            flattener: Flattener { mesh, creases, densities, up },
            largest_area: LARGEST_SHARE * nodes.iter().map(|node| node.area).sum::<f64>(),
            nodes,
        }
    }

    pub fn cut(&self) -> Vec<Chart> {
        let links = (0..)
            .zip(&self.nodes)
            .flat_map(|(own, node)| node.neighbours.iter().map(move |&other| [own, other]));
        let mut pieces = BTreeMap::<u32, Vec<u32>>::new();
        for (number, piece) in (0..).zip(components(self.nodes.len(), links)) {
            pieces.entry(piece).or_default().push(number);
        }
        let mut charts = pieces.into_par_iter().flat_map(|(_, piece)| self.charts_of(piece)).collect();
        self.join(&mut charts, TOLERANCES[0], |chart, _| chart.faces.len() < FEW_FACES);
        for tolerance in TOLERANCES {
            self.join(&mut charts, tolerance, |chart, count| {
                count > self.most_charts() && !self.creases.is_modeled(chart.faces[0])
            });
        }
        charts
    }

    /// How many charts a fitted surface should have at most.
    pub fn most_charts(&self) -> usize {
        self.flattener.mesh.faces.len() / FACES_PER_CHART
    }

    /// Nothing for a chart that is modeled, or is one polygon.
    pub fn halved(&self, chart: &Chart) -> Option<[Chart; 2]> {
        let polygons = &self.creases.polygons;
        let region = polygons.numbers(chart.faces.iter().copied());
        if region.len() < 2 || self.creases.is_modeled(chart.faces[0]) {
            return None;
        }
        Some(self.halves(&region).map(|half| {
            let placed = chart.faces.iter().copied().zip(chart.triangles.iter().copied());
            let (faces, triangles) =
                placed.filter(|&(face, _)| half.binary_search(&polygons.number(face)).is_ok()).unzip();
            Chart { faces, triangles, is_upright: false }
        }))
    }

    fn charts_of(&self, region: Vec<u32>) -> Vec<Chart> {
        let faces: Vec<u32> =
            region.iter().flat_map(|&number| self.creases.polygons.faces(number)).copied().collect();
        if region.len() == 1 || self.flattener.is_flat(&faces) {
            return vec![self.flattener.projected(faces)];
        }
        let area: f64 = region.iter().map(|&number| self.nodes[number as usize].area).sum();
        let is_small =
            faces.len() <= MOST_FACES && (area <= self.largest_area || faces.len() <= 3 * FEW_FACES);
        match is_small.then(|| self.flattener.conformal(faces, TOLERANCES[0])).flatten() {
            Some(chart) => vec![chart],
            None => self.halves(&region).into_par_iter().flat_map(|half| self.charts_of(half)).collect(),
        }
    }

    /// Each polygon goes to the nearer of two that are far apart, so both halves hang together.
    fn halves(&self, region: &[u32]) -> [Vec<u32>; 2] {
        let farthest_from = |seed: u32| self.grow(region, &[seed]).last().map_or(seed, |last| last.polygon);
        let first = farthest_from(region[0]);
        let second = farthest_from(first);
        let mut halves = [vec![], vec![]];
        if first == second {
            // Where more than two faces meet in an edge, a link may lead only one way.
            return [vec![first], region.iter().copied().filter(|&other| other != first).collect()];
        }
        let seed_of: HashMap<u32, usize> = self
            .grow(region, &[first, second])
            .iter()
            .map(|reached| (reached.polygon, reached.seed))
            .collect();
        region.iter().for_each(|polygon| halves[*seed_of.get(polygon).unwrap_or(&0)].push(*polygon));
        halves
    }

    /// Dijkstra's search within a region, with distances in texels. The nearest come first.
    fn grow(&self, region: &[u32], seeds: &[u32]) -> Vec<Reached> {
        let mut is_open: HashMap<u32, bool> = region.iter().map(|&polygon| (polygon, true)).collect();
        // The bits of a positive float sort as it does.
        let mut queue: BinaryHeap<_> =
            seeds.iter().enumerate().map(|(seed, &polygon)| Reverse((0, polygon, seed))).collect();
        let mut reached = Vec::new();
        while let Some(Reverse((distance, polygon, seed))) = queue.pop() {
            if is_open.insert(polygon, false) != Some(true) {
                continue;
            }
            reached.push(Reached { polygon, seed });
            let node = &self.nodes[polygon as usize];
            for &other in node.neighbours.iter().filter(|other| is_open.get(other) == Some(&true)) {
                let step = node.centre.distance(self.nodes[other as usize].centre) * node.density + 1e-6;
                queue.push(Reverse(((f64::from_bits(distance) + step).to_bits(), other, seed)));
            }
        }
        reached
    }

    /// Halving leaves scraps around each spike and fold, most of which another neighbour can take.
    /// `is_wanted` is asked of each chart, from the smallest on, and is told how many are left.
    fn join(&self, charts: &mut Vec<Chart>, tolerance: Tolerance, is_wanted: impl Fn(&Chart, usize) -> bool) {
        let mut count = charts.len();
        charts.sort_by_key(|chart| chart.faces.len());
        let mut chart_of = vec![0; self.nodes.len()];
        let polygon_of = |face: &u32| self.creases.polygons.number(*face) as usize;
        for (index, chart) in charts.iter().enumerate() {
            chart.faces.iter().for_each(|face| chart_of[polygon_of(face)] = index);
        }
        for index in 0..charts.len() {
            let faces = &charts[index].faces;
            if !is_wanted(&charts[index], count) {
                continue;
            }
            let around = faces.iter().flat_map(|face| &self.nodes[polygon_of(face)].neighbours);
            let mut others: Vec<usize> = around.map(|&polygon| chart_of[polygon as usize]).collect();
            others.retain(|&other| other != index && charts[other].faces.len() < MOST_FACES);
            others.sort_by_key(|&other| (charts[other].faces.len(), other));
            others.dedup();
            let join = |&other: &usize| {
                Some((
                    other,
                    self.flattener.conformal([&faces[..], &charts[other].faces].concat(), tolerance)?,
                ))
            };
            if let Some((other, joined)) = others.par_iter().find_map_first(join) {
                charts[index].faces.drain(..).for_each(|face| chart_of[polygon_of(&face)] = other);
                charts[other] = joined;
                count -= 1;
            }
        }
        charts.retain(|chart| !chart.faces.is_empty());
    }
}
