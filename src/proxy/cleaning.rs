//! Cropping, and removing what a fitted proxy has too much of. Painted parts are always spared.

use std::collections::BTreeMap;
use std::fmt;

use glam::DVec3;

use super::{BACKGROUND, Proxy, Refusal};
use crate::geometry::{Bounds, Plane, Rigid, are_coplanar, centroid, median, sides};

/// A loose piece is small if it looks smaller than this share of its part's largest.
const SMALL: f64 = 0.02;
/// A face is long if it looks this many times longer than its part's median.
const LONG: f64 = 8.0;

/// What a cleaning removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cleaned {
    /// Faces that were far longer than the others, as those are that web a roof to the sky.
    pub long_faces: usize,
    /// Loose pieces that were far smaller than the main one.
    pub small_pieces: usize,
    /// Vertices that were in no face or curve.
    pub loose_vertices: usize,
}

impl fmt::Display for Cleaned {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { long_faces, small_pieces, loose_vertices } = self;
        write!(
            out,
            "{long_faces} long faces, {small_pieces} small pieces and {loose_vertices} loose vertices"
        )
    }
}

impl Proxy {
    /// The faces that are not painted, by the name of their part.
    fn unpainted_by_part(&self) -> BTreeMap<Option<&str>, Vec<u32>> {
        let mut groups = BTreeMap::<_, Vec<u32>>::new();
        (0..).zip(self.mesh.labels()).for_each(|(face, part)| groups.entry(part).or_default().push(face));
        groups.retain(|part, _| part.and_then(|part| self.figures.object_of(part)).is_none());
        groups
    }

    fn unpainted_faces(&self) -> Vec<u32> {
        let mut faces: Vec<u32> = self.unpainted_by_part().into_values().flatten().collect();
        faces.sort_unstable();
        faces
    }

    /// Cuts the mesh along the sides of a box, and removes what is outside.
    pub(crate) fn crop(&mut self, bounds: Bounds, scene_from_box: Rigid) -> Result<(), Refusal> {
        for (corner, sign) in [(bounds.low, 1.0), (bounds.high, -1.0)] {
            for axis in DVec3::AXES {
                let side =
                    Plane { origin: scene_from_box * corner, normal: scene_from_box.rotation * axis * sign };
                self.keep_in_front(side, 1e-9 * bounds.size().min_element());
            }
        }
        match self.unpainted_faces().is_empty() {
            true => Err("no face of the proxy is inside that box".into()),
            false => Ok(()),
        }
    }

    fn keep_in_front(&mut self, side: Plane, tolerance: f64) {
        self.split_edges(&self.unpainted_faces(), |_, [a, b]| {
            let [before, after] = [a, b].map(|end| side.height(end));
            let crosses = before.min(after) < -tolerance && before.max(after) > tolerance;
            crosses.then(|| side.project(a.lerp(b, before / (before - after))))
        });
        let is_behind = |place: DVec3| side.height(place) < -tolerance;
        let mut faces = self.unpainted_faces();
        faces.retain(|&face| self.mesh.triangle(face).into_iter().any(is_behind));
        self.delete_faces(&faces);
        let is_in_face = self.membership(self.mesh.faces.as_flattened());
        let strays = (0..)
            .zip(&self.mesh.vertices)
            .filter(|&(vertex, &place)| is_behind(place) && !is_in_face[vertex as usize]);
        self.remove_vertices(&strays.map(|(vertex, _)| vertex).collect::<Vec<_>>());
    }

    /// Sizes count as they look from the nearest of some eyes, since a fitted proxy is rightly coarse far away.
    pub(crate) fn clean(&mut self, eyes: &[DVec3]) -> Cleaned {
        let loose = self.unused_among(&(0..self.mesh.vertices.len() as u32).collect::<Vec<_>>());
        let mut cleaned = Cleaned { loose_vertices: loose.len(), ..Cleaned::default() };
        let some_eyes: Vec<DVec3> = eyes.iter().step_by(eyes.len().div_ceil(32).max(1)).copied().collect();
        let distance = |face: u32| {
            let middle = centroid(self.mesh.triangle(face)).unwrap_or_default();
            some_eyes.iter().map(|eye| eye.distance(middle)).min_by(f64::total_cmp).unwrap_or(1.0)
        };
        let distances: Vec<f64> = (0..self.mesh.faces.len() as u32).map(distance).collect();
        let mut groups = self.unpainted_by_part();
        groups.remove(&Some(BACKGROUND));
        let mut doomed = Vec::new();
        for faces in groups.into_values() {
            let length = |face: u32| {
                self.side_lengths(face).into_iter().fold(0.0, f64::max) / distances[face as usize]
            };
            let longest = LONG * median(faces.iter().map(|&face| length(face))).unwrap_or(f64::INFINITY);
            let (long, rest): (Vec<u32>, Vec<u32>) =
                faces.iter().partition(|&&face| length(face) > longest && !self.is_modeled(face));
            cleaned.long_faces += long.len();
            doomed.extend(long);

            let piece_of = self.mesh.pieces(rest.iter().copied());
            let mut pieces = BTreeMap::<u32, Vec<u32>>::new();
            rest.iter().for_each(|&face| {
                pieces.entry(piece_of[self.mesh.faces[face as usize][0] as usize]).or_default().push(face)
            });
            let size = |faces: &[u32]| -> f64 {
                let of_face = |&face: &u32| {
                    self.mesh.normal(self.mesh.faces[face as usize]).length()
                        / distances[face as usize].powi(2)
                };
                faces.iter().map(of_face).sum()
            };
            let least = SMALL * pieces.values().map(|faces| size(faces)).fold(0.0, f64::max);
            pieces.retain(|_, faces| size(faces) < least);
            cleaned.small_pieces += pieces.len();
            doomed.extend(pieces.into_values().flatten());
        }
        self.remove_unused(&loose);
        self.delete_faces(&doomed);
        cleaned
    }

    fn side_lengths(&self, face: u32) -> [f64; 3] {
        sides(self.mesh.faces[face as usize])
            .map(|[a, b]| self.mesh.vertices[a as usize].distance(self.mesh.vertices[b as usize]))
    }

    /// Whether a face is exactly flat with a neighbour along a long side, as in a wall that somebody made.
    fn is_modeled(&self, face: u32) -> bool {
        let lengths = self.side_lengths(face);
        let shortest = DVec3::from(lengths).min_position();
        let normal = |face: u32| self.mesh.normal(self.mesh.faces[face as usize]);
        let across = self.adjacency().across(face);
        (0..3)
            .filter(|&side| side != shortest)
            .filter_map(|side| across[side])
            .any(|other| are_coplanar(normal(face), normal(other)))
    }
}
