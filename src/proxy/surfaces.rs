//! Curves, and the surfaces that are lofted, swept or revolved from them.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::patch::quad;
use super::{Patch, Proxy, Refusal};
use crate::geometry::{Chain, Plane, centroid};

/// The faces around a whole turn.
const SIDES: f64 = 24.0;

/// A turn about an axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Revolution {
    pub through: DVec3,
    pub axis: DVec3,
    /// At most a whole turn, either way.
    pub angle: f64,
}

impl Revolution {
    /// Where a point is at each step, the start and the end included.
    pub fn arc(&self, point: DVec3) -> impl Iterator<Item = DVec3> + use<> {
        let Self { through, axis, angle } = *self;
        let steps = (SIDES * angle.abs() / TAU - 1e-9).ceil().max(1.0);
        (0..=steps as u32).map(move |step| {
            through + DQuat::from_axis_angle(axis, angle * f64::from(step) / steps) * (point - through)
        })
    }
}

/// A curve's vertices from end to end, with the first again at the end of a closed one.
fn stops(curve: &Chain) -> Vec<u32> {
    curve.vertices.iter().chain(curve.vertices.first().filter(|_| curve.is_closed)).copied().collect()
}

impl Proxy {
    /// Returns its vertices.
    pub(crate) fn add_curve(&mut self, points: &[DVec3], is_closed: bool) -> Vec<u32> {
        let curve = Chain { vertices: self.add_vertices(points.iter().copied()), is_closed };
        self.add_lines(&curve.edges());
        curve.vertices
    }

    /// The curves and open edges among some vertices, in the order in which those were chosen.
    pub(crate) fn curves_among(&self, vertices: &[u32]) -> Vec<Chain> {
        let mut ranks = vec![usize::MAX; self.mesh.vertices.len()];
        vertices.iter().enumerate().for_each(|(rank, &vertex)| ranks[vertex as usize] = rank);
        let mut edges = self.mesh.outline(&self.faces_with(2, vertices));
        edges.extend(&self.mesh.lines);
        edges.retain(|edge| edge.iter().all(|&end| ranks[end as usize] != usize::MAX));
        let mut curves = Chain::all_of(&edges);
        curves.sort_by_key(|curve| curve.vertices.iter().map(|&vertex| ranks[vertex as usize]).min());
        curves
    }

    /// Joins each curve to the next, and returns the faces.
    pub(crate) fn loft(&mut self, mut curves: Vec<Chain>, viewer: DVec3) -> Result<Vec<u32>, Refusal> {
        if curves.len() < 2 {
            return Err("Select two or more curves first".into());
        }
        if curves.iter().any(|curve| curve.is_closed != curves[0].is_closed) {
            return Err("The curves must be all open or all closed".into());
        }
        let mut faces = Vec::new();
        for next in 1..curves.len() {
            curves[next] = self.matched(&curves[next], &curves[next - 1]);
            faces.extend(self.stitch(&stops(&curves[next - 1]), &stops(&curves[next])));
        }
        Ok(self.add_surface(faces, "loft", viewer))
    }

    /// For each stop, the share of the whole length that lies before it.
    fn shares(&self, stops: &[u32]) -> Vec<f64> {
        let mut lengths = vec![0.0];
        for [a, b] in self.positions(stops).array_windows() {
            lengths.push(lengths[lengths.len() - 1] + a.distance(*b));
        }
        lengths.iter().map(|length| length / lengths[lengths.len() - 1]).collect()
    }

    /// A curve with the start and the direction that twist least against another's.
    fn matched(&self, curve: &Chain, other: &Chain) -> Chain {
        const SAMPLES: u32 = 16;
        let samples = |curve: &Chain| {
            let stops = stops(curve);
            let shares = self.shares(&stops);
            let at =
                |sample: u32| shares.partition_point(|&share| share < f64::from(sample) / f64::from(SAMPLES));
            (0..=SAMPLES)
                .map(|sample| self.mesh.vertices[stops[at(sample).min(stops.len() - 1)] as usize])
                .collect::<Vec<_>>()
        };
        let wanted = samples(other);
        let mut best = curve.clone();
        let mut least = f64::INFINITY;
        let mut trial = curve.clone();
        for _ in 0..2 {
            for _ in 0..if curve.is_closed { curve.vertices.len() } else { 1 } {
                let twist: f64 =
                    samples(&trial).iter().zip(&wanted).map(|(a, b)| a.distance_squared(*b)).sum();
                if twist < least {
                    least = twist;
                    best = trial.clone();
                }
                trial.vertices.rotate_left(usize::from(curve.is_closed));
            }
            trial.vertices.reverse();
        }
        best
    }

    /// Faces between two rows of vertices, which advance along both at the same pace.
    fn stitch(&self, lower: &[u32], upper: &[u32]) -> Vec<[u32; 3]> {
        let [lower_shares, upper_shares] = [lower, upper].map(|row| self.shares(row));
        let mut faces = Vec::new();
        let [mut i, mut j] = [0; 2];
        while i + 1 < lower.len() || j + 1 < upper.len() {
            if j + 1 == upper.len()
                || i + 1 < lower.len()
                    && lower_shares[i] + lower_shares[i + 1] <= upper_shares[j] + upper_shares[j + 1]
            {
                faces.push([lower[i], lower[i + 1], upper[j]]);
                i += 1;
            } else {
                faces.push([lower[i], upper[j + 1], upper[j]]);
                j += 1;
            }
        }
        faces
    }

    /// Carries a profile along a path, from the end that it is nearer to, with mitred corners.
    pub(crate) fn sweep(&mut self, profile: &Chain, path: &Chain, viewer: DVec3) -> Vec<u32> {
        let mut places = self.positions(&profile.vertices);
        let middle = centroid(places.iter().copied()).unwrap_or_default();
        let mut route = self.positions(&stops(path));
        if route[route.len() - 1].distance(middle) < route[0].distance(middle) {
            route.reverse();
        }
        route.dedup();
        let headings: Vec<DVec3> = route.array_windows().map(|[from, to]| (to - from).normalize()).collect();
        let mut rings = vec![profile.vertices.clone()];
        for (index, &heading) in headings.iter().enumerate() {
            let onward = headings.get(index + 1).copied().unwrap_or(heading);
            let mitre = Plane { origin: route[index + 1], normal: (heading + onward).normalize_or(heading) };
            places
                .iter_mut()
                .for_each(|place| *place -= heading * (mitre.height(*place) / mitre.normal.dot(heading)));
            rings.push(self.add_vertices(places.iter().copied()));
        }
        self.add_surface(between_rings(&rings, profile.is_closed), "sweep", viewer)
    }

    pub(crate) fn revolve(&mut self, profile: &Chain, revolution: Revolution, viewer: DVec3) -> Vec<u32> {
        let size: f64 = self.positions(&profile.vertices).array_windows().map(|[a, b]| a.distance(*b)).sum();
        let mut rings: Vec<Vec<u32>> =
            revolution.arc(DVec3::ZERO).map(|_| profile.vertices.clone()).collect();
        // A whole turn ends on the profile itself, and a vertex on the axis stays one vertex.
        let new_rings = rings.len() - 1 - usize::from(revolution.angle.abs() > TAU - 1e-9);
        for (index, place) in self.positions(&profile.vertices).into_iter().enumerate() {
            if (place - revolution.through).reject_from_normalized(revolution.axis).length() > 1e-6 * size {
                let copies = self.add_vertices(revolution.arc(place).skip(1).take(new_rings));
                rings[1..].iter_mut().zip(copies).for_each(|(ring, copy)| ring[index] = copy);
            }
        }
        self.add_surface(between_rings(&rings, profile.is_closed), "revolved", viewer)
    }

    /// Adds faces as a part. They face outward if they wrap around something, and otherwise toward the viewer.
    fn add_surface(&mut self, mut faces: Vec<[u32; 3]>, name: &str, viewer: DVec3) -> Vec<u32> {
        let normals = || faces.iter().map(|&face| self.mesh.normal(face));
        let wraps = normals().sum::<DVec3>().length() < 0.3 * normals().map(DVec3::length).sum::<f64>();
        let middle = centroid(self.positions(faces.as_flattened())).unwrap_or_default();
        let rightness = |&face: &[u32; 3]| {
            let corner = self.mesh.corners(face)[0];
            self.mesh.normal(face).dot(if wraps { corner - middle } else { viewer - corner })
        };
        if faces.iter().map(rightness).sum::<f64>() < 0.0 {
            faces.iter_mut().for_each(|face| face.swap(1, 2));
        }
        let mut patch = Patch::default();
        patch.add(faces, None);
        let added = self.patch(patch);
        self.name_part(added.clone(), &self.unused_name(name));
        added
    }
}

fn between_rings(rings: &[Vec<u32>], is_closed: bool) -> Vec<[u32; 3]> {
    let edges: Vec<_> =
        rings.iter().map(|ring| Chain { vertices: ring.clone(), is_closed }.edges()).collect();
    edges
        .array_windows()
        .flat_map(|[lower, upper]| lower.iter().zip(upper).flat_map(|(&a, &b)| quad(a, b)))
        .collect()
}
