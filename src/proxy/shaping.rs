//! Moving vertices so that they are exactly flat, square or in line.

use std::collections::HashSet;

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::{Patch, Proxy, Refusal};
use crate::geometry::{Plane, components, sides, undirected, upright};

/// An edge within this angle of an axis is meant to run along it.
const NEARLY_ALONG: f64 = 25f64.to_radians();
/// A shape within this angle of the working frame's up axis is meant to be plumb.
const NEARLY_PLUMB: f64 = 8f64.to_radians();

/// The ends of those edges that cross another.
fn crossing_ends(edges: &[[u32; 2]], place: impl Fn(u32) -> DVec2) -> Vec<u32> {
    let segments: Vec<[DVec2; 2]> = edges.iter().map(|edge| edge.map(&place)).collect();
    let parts =
        |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
    let crosses = |own: [DVec2; 2]| segments.iter().any(|&other| parts(own, other) && parts(other, own));
    edges
        .iter()
        .zip(&segments)
        .filter(|&(_, &segment)| crosses(segment))
        .flat_map(|(&edge, _)| edge)
        .collect()
}

impl Proxy {
    pub(crate) fn move_each(&mut self, vertices: &[u32], place: impl Fn(DVec3) -> DVec3) {
        self.move_vertices(
            vertices.iter().map(|&vertex| (vertex, place(self.mesh.vertices[vertex as usize]))).collect(),
        );
    }

    /// Moves vertices onto the plane that fits them best.
    pub(crate) fn flatten(&mut self, vertices: &[u32]) -> Result<(), Refusal> {
        let plane = Plane::fitted(self.positions(vertices).into_iter());
        let plane = plane.ok_or("Select three or more vertices that do not lie on one line")?;
        self.move_each(vertices, |place| plane.project(place));
        Ok(())
    }

    /// Lays faces in a plane as one polygon, with no vertices inside it unless its outline would then cross itself.
    /// Returns its faces.
    pub(crate) fn replace_with_plane(&mut self, faces: &[u32], plane: Plane) -> Vec<u32> {
        let before = self.mesh.plane_of(faces).unwrap_or(plane);
        let plane = plane.facing(plane.origin + before.normal);
        self.move_each(&self.mesh.vertices_of(faces), |place| plane.project(place));
        let mut faces = faces.to_vec();
        // Faces at the rim that now lie upside down, or on top of others, tangle the outline. They are left out.
        for _ in 0..16 {
            if let Some(laid) = self.faces_within(plane, &self.mesh.outline(&faces), &[]) {
                let mut patch = Patch::default();
                patch.replace(&faces, laid);
                return self.patch(patch);
            }
            let is_flipped =
                |&face: &u32| self.mesh.normal(self.mesh.faces[face as usize]).dot(plane.normal) <= 0.0;
            let flipped: Vec<u32> = faces.iter().copied().filter(is_flipped).collect();
            let is_on_rim = self.membership(self.mesh.outline(&faces).as_flattened());
            let mut folded = self.mesh.vertices_of(&flipped);
            folded.retain(|&vertex| is_on_rim[vertex as usize]);
            let chart = plane.chart();
            folded.extend(crossing_ends(&self.mesh.outline(&faces), |vertex| {
                chart(self.mesh.vertices[vertex as usize])
            }));
            let dropped = self.faces_with(1, &folded);
            faces.retain(|face| dropped.binary_search(face).is_err());
        }
        faces
    }

    /// Makes the edges of some faces, and the lines among their vertices, parallel or square to each other.
    pub(crate) fn make_square(&mut self, vertices: &[u32], faces: &[u32]) -> Result<(), Refusal> {
        // The longest side of a face is a quad's diagonal, unless it is on the outline.
        let longest_side = |&face: &u32| {
            let own = sides(self.mesh.faces[face as usize]).map(undirected).into_iter();
            own.max_by(|&a, &b| self.direction_of(a).length().total_cmp(&self.direction_of(b).length()))
        };
        let diagonals: HashSet<[u32; 2]> = faces.iter().filter_map(longest_side).collect();
        let mut edges: Vec<[u32; 2]> =
            faces.iter().flat_map(|&face| self.edges_of(face)).map(undirected).collect();
        edges.retain(|edge| !diagonals.contains(edge));
        edges.extend(self.mesh.outline(faces).into_iter().chain(self.lines_among(vertices)).map(undirected));
        edges.sort_unstable();
        edges.dedup();
        let axes =
            self.axes_along(vertices, faces, &edges).ok_or("Select the faces that are to be square first")?;

        let origin = self.mesh.vertices[vertices[0] as usize];
        let mut local: Vec<DVec3> =
            self.positions(vertices).into_iter().map(|place| axes.transpose() * (place - origin)).collect();
        for axis in 0..3 {
            let runs_across = |&edge: &[u32; 2]| {
                let shares = (axes.transpose() * self.direction_of(edge).normalize_or_zero()).abs();
                shares.max_element() > NEARLY_ALONG.cos() && shares.max_position() != axis
            };
            let groups = components(self.mesh.vertices.len(), edges.iter().copied().filter(runs_across));
            // For each group, the sum of its coordinates and their number.
            let mut sums = vec![DVec2::ZERO; groups.len()];
            for (&vertex, place) in vertices.iter().zip(&local) {
                sums[groups[vertex as usize] as usize] += DVec2::new(place[axis], 1.0);
            }
            for (&vertex, place) in vertices.iter().zip(&mut local) {
                let sum = sums[groups[vertex as usize] as usize];
                place[axis] = sum.x / sum.y;
            }
        }
        self.move_vertices(
            vertices.iter().zip(local).map(|(&vertex, place)| (vertex, origin + axes * place)).collect(),
        );
        Ok(())
    }

    fn direction_of(&self, [from, to]: [u32; 2]) -> DVec3 {
        self.mesh.vertices[to as usize] - self.mesh.vertices[from as usize]
    }

    /// The three axes that some edges most nearly run along.
    fn axes_along(&self, vertices: &[u32], faces: &[u32], edges: &[[u32; 2]]) -> Option<DMat3> {
        edges.first()?;
        let normals = || faces.iter().map(|&face| self.mesh.normal(self.mesh.faces[face as usize]));
        let normal = match normals().max_by(|a, b| a.length().total_cmp(&b.length())) {
            Some(largest) => {
                let alike = normals().filter(|normal| normal.angle_between(largest) < NEARLY_ALONG);
                alike.sum::<DVec3>().try_normalize()?
            }
            None => Plane::fitted(self.positions(vertices).into_iter())?.normal,
        };
        // Four times an angle is the same for all four directions of a square, so those can be averaged.
        let start = upright(normal, DVec3::ZERO);
        let vote = |&edge: &[u32; 2]| {
            let flat = (start.transpose() * self.direction_of(edge)).truncate();
            DVec2::from_angle(4.0 * flat.to_angle()) * flat.length()
        };
        let angle = edges.iter().map(vote).sum::<DVec2>().to_angle() / 4.0;
        let axes = start * DMat3::from_rotation_z(angle);

        let up = self.frame.up;
        let steepest = axes.col((axes.transpose() * up).abs().max_position());
        let steepest = steepest * steepest.dot(up).signum();
        let is_plumb = self.frame.placement.is_some() && steepest.angle_between(up) < NEARLY_PLUMB;
        Some(if is_plumb { DMat3::from_quat(DQuat::from_rotation_arc(steepest, up)) * axes } else { axes })
    }
}
