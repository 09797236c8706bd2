//! Laying a piece of a mesh flat: exactly if it is flat already, and otherwise by a least-squares conformal map (Lévy
//! and others, 2002).

use std::collections::HashMap;
use std::f64::consts::PI;

use glam::{DMat2, DVec2, DVec3, dvec2};
use nalgebra::Complex;

use super::{Chart, area_of};
use crate::export::creases::Creases;
use crate::geometry::{Mesh, Plane, are_coplanar, outline_of};

/// How far a chart may depart from its faces' true shapes.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// The root mean square stretch of Sander and others (2001), which is 1 for a true shape.
    most_stretch: f64,
    /// A sliver is solved for as if it were this high for its length, since it would otherwise fold over.
    least_height: f64,
}

/// The usual one first.
pub(super) const TOLERANCES: [Tolerance; 4] = [
    Tolerance { most_stretch: 1.25, least_height: 0.15 },
    Tolerance { most_stretch: 1.5, least_height: 0.35 },
    Tolerance { most_stretch: 2.0, least_height: 0.85 },
    Tolerance { most_stretch: 3.0, least_height: 0.5 },
];

pub(super) struct Flattener<'a> {
    pub mesh: &'a Mesh,
    pub creases: &'a Creases,
    pub densities: &'a [f64],
    pub up: DVec3,
}

impl Flattener<'_> {
    fn normal(&self, face: u32) -> DVec3 {
        self.mesh.normal(self.mesh.faces[face as usize])
    }

    pub fn is_flat(&self, faces: &[u32]) -> bool {
        faces.iter().all(|&face| are_coplanar(self.normal(faces[0]), self.normal(face)))
    }

    /// For faces in one plane.
    pub fn projected(&self, faces: Vec<u32>) -> Chart {
        let [origin, ..] = self.mesh.triangle(faces[0]);
        let flat = Plane { origin, normal: self.normal(faces[0]).normalize() }.chart();
        let triangles = faces.iter().map(|&face| self.mesh.triangle(face).map(flat)).collect();
        self.finished(Chart { faces, triangles, is_upright: false })
    }

    /// Nothing if the map folds, overlaps itself or stretches too much.
    pub fn conformal(&self, faces: Vec<u32>, tolerance: Tolerance) -> Option<Chart> {
        let mut numbers = HashMap::new();
        let mut positions = Vec::new();
        let mut number_of = |vertex: u32| {
            *numbers.entry(vertex).or_insert_with(|| {
                positions.push(self.mesh.vertices[vertex as usize]);
                positions.len() as u32 - 1
            })
        };
        let corners = faces.iter().map(|&face| self.mesh.faces[face as usize].map(&mut number_of)).collect();
        let piece = Mesh::new(positions, corners);
        let places = conformal_map(&piece, tolerance.least_height);
        let triangles: Vec<_> = piece.faces.iter().map(|face| face.map(|at| places[at as usize])).collect();
        if !triangles.iter().all(|&triangle| area_of(triangle) > 0.0) || crosses_itself(&piece, &places) {
            return None;
        }
        let chart = self.finished(Chart { faces, triangles, is_upright: false });
        (self.stretch(&chart) < tolerance.most_stretch).then_some(chart)
    }

    /// A face in its own plane, at the size that it asks for.
    fn wanted_shape(&self, face: u32) -> [DVec2; 3] {
        own_shape(self.mesh.triangle(face)).map(|corner| corner * self.densities[face as usize])
    }

    /// Gives a chart the area that its faces ask for. A modeled wall is stood upright, and anything else is turned to
    /// have the smallest box.
    fn finished(&self, chart: Chart) -> Chart {
        let wanted: f64 = chart.faces.iter().map(|&face| area_of(self.wanted_shape(face))).sum();
        let scale = (wanted / chart.area()).sqrt();
        let is_modeled = chart.faces.len() > 1 && self.creases.is_modeled(chart.faces[0]);
        let uphill = self.uphill(&chart).filter(|_| is_modeled);
        let turn = uphill.map_or_else(|| tightest_turn(&chart), |uphill| dvec2(uphill.y, uphill.x));
        Chart { is_upright: uphill.is_some(), ..chart.mapped(|place| turn.rotate(place) * scale) }
    }

    /// The unit vector in a chart along which the surface rises, unless it is nearly level on the whole.
    fn uphill(&self, chart: &Chart) -> Option<DVec2> {
        const LEAST_SLOPE: f64 = 0.3;
        let mut rise = DVec2::ZERO;
        let mut rise_if_sheer = 0.0;
        for (&face, &[a, b, c]) in chart.faces.iter().zip(&chart.triangles) {
            let [first, second, third] = self.mesh.triangle(face);
            // The gradient of the height, times twice the face's area in the chart.
            rise += (a - c).perp() * (second - first).dot(self.up)
                + (b - a).perp() * (third - first).dot(self.up);
            rise_if_sheer += (self.normal(face).length() * 2.0 * area_of([a, b, c])).sqrt();
        }
        (rise.length() > LEAST_SLOPE * rise_if_sheer).then(|| rise.normalize())
    }

    fn stretch(&self, chart: &Chart) -> f64 {
        let edges = |[a, b, c]: [DVec2; 3]| DMat2::from_cols(b - a, c - a);
        let squared = |(&face, &triangle): (&u32, &[DVec2; 3])| {
            let wanted = self.wanted_shape(face);
            let jacobian = edges(wanted) * edges(triangle).inverse();
            area_of(wanted) * (jacobian.x_axis.length_squared() + jacobian.y_axis.length_squared()) / 2.0
        };
        (chart.faces.iter().zip(&chart.triangles).map(squared).sum::<f64>() / chart.area()).sqrt()
    }
}

/// The turn, as a unit vector, after which the box around a chart is smallest.
fn tightest_turn(chart: &Chart) -> DVec2 {
    const STEPS: u32 = 30;
    let places = chart.triangles.as_flattened();
    // A rectangular floor has its first face's sides among these, and so comes out exactly square.
    let [a, b, c] = chart.triangles[0];
    let along_sides = [b - a, c - b, a - c].map(|side| dvec2(side.x, -side.y).normalize_or(DVec2::X));
    let evenly = (0..STEPS).map(|step| DVec2::from_angle(PI / 2.0 * f64::from(step) / f64::from(STEPS)));
    let box_area = |turn: DVec2| {
        let turned = places.iter().map(|&place| turn.rotate(place));
        let high = turned.clone().fold(DVec2::NEG_INFINITY, DVec2::max);
        (high - turned.fold(DVec2::INFINITY, DVec2::min)).element_product()
    };
    let tried = along_sides.into_iter().chain(evenly).map(|turn| (turn, box_area(turn)));
    tried.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(DVec2::X, |(turn, _)| turn)
}

/// A triangle in its own plane, lying on its longest side.
fn own_shape(corners: [DVec3; 3]) -> [DVec2; 3] {
    let side = |first: usize| corners[(first + 1) % 3] - corners[first];
    let first = (0..3).max_by(|&a, &b| side(a).length().total_cmp(&side(b).length())).unwrap_or(0);
    let along = side(first).normalize_or_zero();
    corners
        .map(|corner| corner - corners[first])
        .map(|offset| dvec2(offset.dot(along), offset.cross(along).length()))
}

/// A face is mapped conformally if its corners' places, as complex numbers, sum to 0 with these factors.
fn conformality_factors(corners: [DVec3; 3], least_height: f64) -> [Complex<f64>; 3] {
    let shape = own_shape(corners);
    let extent = shape.into_iter().fold(DVec2::ZERO, DVec2::max);
    let [a, b, c] = shape.map(|corner| corner * dvec2(1.0, (least_height * extent.x / extent.y).max(1.0)));
    let scale = area_of([a, b, c]).sqrt().recip();
    [c - b, a - c, b - a].map(|side| Complex::new(side.x, side.y) * scale)
}

/// A place for each vertex, by conjugate gradients on the normal equations. Two that are far apart are pinned.
fn conformal_map(piece: &Mesh, least_height: f64) -> Vec<DVec2> {
    const MOST_STEPS: usize = 1200;
    type Places = Vec<Complex<f64>>;
    let count = piece.vertices.len();
    let farthest_from = |from: usize| {
        let distance = |vertex: usize| piece.vertices[vertex].distance_squared(piece.vertices[from]);
        (0..count).max_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    };
    let first_pin = farthest_from(0);
    let second_pin = farthest_from(first_pin);
    let factors: Vec<_> =
        piece.faces.iter().map(|&face| conformality_factors(piece.corners(face), least_height)).collect();
    let terms = |face: usize| piece.faces[face].into_iter().map(|vertex| vertex as usize).zip(factors[face]);
    let times_matrix = |places: &Places| {
        let mut product = vec![Complex::ZERO; count];
        for face in 0..factors.len() {
            let error: Complex<f64> = terms(face).map(|(vertex, factor)| factor * places[vertex]).sum();
            terms(face).for_each(|(vertex, factor)| product[vertex] += factor.conj() * error);
        }
        product
    };
    let mut diagonal = vec![0.0; count];
    (0..factors.len()).flat_map(terms).for_each(|(vertex, factor)| diagonal[vertex] += factor.norm_sqr());
    // No step then moves a pin.
    diagonal[first_pin] = f64::INFINITY;
    diagonal[second_pin] = f64::INFINITY;
    let preconditioned =
        |residual: &Places| -> Places { residual.iter().zip(&diagonal).map(|(r, d)| r / d).collect() };
    let dot = |a: &Places, b: &Places| a.iter().zip(b).map(|(a, b)| a.re * b.re + a.im * b.im).sum::<f64>();

    let mut places = vec![Complex::ZERO; count];
    places[second_pin] = Complex::ONE;
    let mut residual: Places = times_matrix(&places).into_iter().map(|gradient| -gradient).collect();
    let mut direction = preconditioned(&residual);
    let mut remaining = dot(&residual, &direction);
    let enough = 1e-12 * remaining;
    for _ in 0..MOST_STEPS {
        if remaining <= enough {
            break;
        }
        let change = times_matrix(&direction);
        let step = remaining / dot(&direction, &change);
        places.iter_mut().zip(&direction).for_each(|(place, along)| *place += along * step);
        residual.iter_mut().zip(&change).for_each(|(residual, change)| *residual -= change * step);
        let descent = preconditioned(&residual);
        let before = std::mem::replace(&mut remaining, dot(&residual, &descent));
        direction
            .iter_mut()
            .zip(descent)
            .for_each(|(along, down)| *along = down + *along * (remaining / before));
    }
    places.into_iter().map(|place| dvec2(place.re, place.im)).collect()
}

fn crosses_itself(piece: &Mesh, places: &[DVec2]) -> bool {
    let outline = outline_of(&piece.faces);
    let parts = |edge: [u32; 2], other: [u32; 2]| {
        let [from, to] = edge.map(|end| places[end as usize]);
        let [first, second] = other.map(|end| area_of([from, to, places[end as usize]]));
        first * second < 0.0
    };
    let crosses_later = |(index, &edge): (usize, &[u32; 2])| {
        outline[index + 1..].iter().any(|&other| parts(edge, other) && parts(other, edge))
    };
    outline.iter().enumerate().any(crosses_later)
}
