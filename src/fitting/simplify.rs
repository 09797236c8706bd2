//! Fewer faces, by contracting the edges that are missed least (Garland and Heckbert, 1997).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DMat3, DMat4, DVec3, DVec4};

use crate::geometry::{Mesh, flags_of, sides};
use crate::proxy::Patch;

/// The weight of keeping a vertex where it was, beside that of keeping it on its planes. It keeps faces on flat
/// ground well shaped.
const ANCHORING: f64 = 0.002;

/// The weighted sum of squared distances to some planes.
type Quadric = DMat4;

fn quadric(normal: DVec3, through: DVec3, weight: f64) -> Quadric {
    let plane: DVec4 = normal.extend(-normal.dot(through));
    DMat4::from_cols(plane * plane.x, plane * plane.y, plane * plane.z, plane * plane.w) * weight
}

struct Simplifier {
    mesh: Mesh,
    quadrics: Vec<Quadric>,
    /// For each vertex, whether it must stay where it is.
    is_fixed: Vec<bool>,
    /// The living faces around each vertex.
    rings: Vec<Vec<u32>>,
    /// How often each vertex has changed, which tells a stale entry of the queue.
    ages: Vec<u32>,
    /// The bits of an edge's cost, its ends, and the sum of their ages.
    queue: BinaryHeap<Reverse<(u32, [u32; 2], u32)>>,
}

impl Simplifier {
    fn new(mesh: Mesh, weights: &[f64], is_fixed: Vec<bool>) -> Self {
        let mut quadrics = vec![Quadric::ZERO; mesh.vertices.len()];
        let rings = mesh.rings();
        for (&face, &weight) in mesh.faces.iter().zip(weights) {
            let normal = mesh.normal(face).normalize_or_zero();
            for [a, b] in sides(face).map(|side| side.map(|end| end as usize)) {
                let from = mesh.vertices[a];
                quadrics[a] += quadric(normal, from, weight);
                quadrics[a] +=
                    DVec3::AXES.iter().map(|&axis| quadric(axis, from, ANCHORING * weight)).sum::<Quadric>();
                if rings[a].iter().filter(|face| rings[b].contains(face)).count() == 1 {
                    let rim =
                        quadric((mesh.vertices[b] - from).cross(normal).normalize_or_zero(), from, weight);
                    [a, b].into_iter().for_each(|end| quadrics[end] += rim);
                }
            }
        }
        Self { ages: vec![0; rings.len()], mesh, quadrics, is_fixed, rings, queue: BinaryHeap::new() }
    }

    /// Where an edge's ends would meet, and at what cost.
    fn meeting(&self, [a, b]: [usize; 2]) -> (DVec3, f64) {
        let sum = self.quadrics[a] + self.quadrics[b];
        let best =
            Some(DMat3::from_mat4(sum).inverse() * -sum.w_axis.truncate()).filter(|best| best.is_finite());
        let best = best.filter(|_| !self.is_fixed[a]).unwrap_or(self.mesh.vertices[a]);
        (best, best.extend(1.0).dot(sum * best.extend(1.0)).abs())
    }

    /// An edge's first end is the one that is kept.
    fn enqueue(&mut self, mut edge: [u32; 2], cost: Option<f32>) {
        edge.sort_by_key(|&end| !self.is_fixed[end as usize]);
        let [a, b] = edge.map(|end| end as usize);
        if self.is_fixed[b] {
            return;
        }
        let cost = cost.unwrap_or_else(|| self.meeting([a, b]).1 as f32);
        self.queue.push(Reverse((cost.to_bits(), edge, self.ages[a] + self.ages[b])));
    }

    fn would_fold(&self, edge: [u32; 2], place: DVec3) -> bool {
        let around = edge
            .iter()
            .flat_map(|&end| &self.rings[end as usize])
            .map(|&face| self.mesh.faces[face as usize]);
        around.filter(|face| !edge.iter().all(|end| face.contains(end))).any(|face| {
            let [a, b, c] =
                face.map(
                    |corner| if edge.contains(&corner) { place } else { self.mesh.vertices[corner as usize] },
                );
            (b - a).cross(c - a).dot(self.mesh.normal(face)) <= 0.0
        })
    }

    /// Returns how many faces that removed.
    fn contract(&mut self, [kept, gone]: [u32; 2], place: DVec3) -> usize {
        let a = kept as usize;
        let b = gone as usize;
        let mut removed = 0;
        (self.mesh.vertices[a], self.quadrics[a]) = (place, self.quadrics[a] + self.quadrics[b]);
        (self.ages[a], self.ages[b]) = (self.ages[a] + 1, self.ages[b] + 1);
        for index in std::mem::take(&mut self.rings[b]) {
            let old = self.mesh.faces[index as usize];
            let face = old.map(|corner| if corner == gone { kept } else { corner });
            let is_twin =
                |&other: &u32| face.iter().all(|corner| self.mesh.faces[other as usize].contains(corner));
            if old.contains(&kept) || self.rings[a].iter().any(is_twin) {
                old.iter().for_each(|&corner| self.rings[corner as usize].retain(|&other| other != index));
                removed += 1;
            } else {
                self.mesh.faces[index as usize] = face;
                self.rings[a].push(index);
            }
        }
        let mut others: Vec<u32> =
            self.rings[a].iter().flat_map(|&face| self.mesh.faces[face as usize]).collect();
        others.sort_unstable();
        others.dedup();
        others.into_iter().filter(|&other| other != kept).for_each(|other| self.enqueue([kept, other], None));
        removed
    }

    fn reduce_to(&mut self, most: usize) {
        let mut left = self.mesh.faces.len();
        self.mesh.edges().into_iter().for_each(|edge| self.enqueue(edge, None));
        while let Some(Reverse((bits, edge, age))) = self.queue.pop().filter(|_| left > most) {
            let [a, b] = edge.map(|end| end as usize);
            if self.ages[a] + self.ages[b] == age && !self.rings[a].is_empty() && !self.rings[b].is_empty() {
                let (place, cost) = self.meeting([a, b]);
                let queued = f32::from_bits(bits);
                // A fold is put off, but not for ever: the count of faces is a promise.
                if queued <= cost as f32 && queued > 0.0 && self.would_fold(edge, place) {
                    self.enqueue(edge, Some(30.0 * queued));
                } else {
                    left -= self.contract(edge, place);
                }
            }
        }
    }

    fn is_alive(&self, face: usize) -> bool {
        self.rings[self.mesh.faces[face][0] as usize].contains(&(face as u32))
    }
}

/// At most `most` faces, true to each face of the mesh in proportion to its weight. Small holes and handles close.
pub(crate) fn simplify(mesh: Mesh, weights: &[f64], most: usize) -> Mesh {
    let is_fixed = vec![false; mesh.vertices.len()];
    let mut simplifier = Simplifier::new(mesh, weights, is_fixed);
    simplifier.reduce_to(most);
    simplifier.mesh.with_faces(|face| simplifier.is_alive(face))
}

/// How to make fewer of some faces: first move the vertices, then apply the patch.
pub(crate) struct Simplified {
    pub places: Vec<(u32, DVec3)>,
    pub patch: Patch,
}

/// Halves the number of some faces. The vertices that they share with other faces or with lines stay.
pub(crate) fn simplify_faces(mesh: &Mesh, faces: &[u32]) -> Simplified {
    let is_chosen = flags_of(faces, mesh.faces.len());
    let others =
        mesh.faces.iter().zip(is_chosen).filter(|(_, is_chosen)| !is_chosen).flat_map(|(face, _)| face);
    let fixed: Vec<u32> = others.chain(mesh.lines.as_flattened()).copied().collect();
    let chosen =
        Mesh::new(mesh.vertices.clone(), faces.iter().map(|&face| mesh.faces[face as usize]).collect());
    let areas: Vec<f64> = chosen.faces.iter().map(|&face| chosen.normal(face).length()).collect();
    let mut simplifier = Simplifier::new(chosen, &areas, flags_of(&fixed, mesh.vertices.len()));
    simplifier.reduce_to(faces.len().div_ceil(2));
    let mut patch = Patch::default();
    for (index, &face) in faces.iter().enumerate() {
        patch.replace(&[face], simplifier.is_alive(index).then_some(simplifier.mesh.faces[index]));
    }
    let place = |vertex: u32| (vertex, simplifier.mesh.vertices[vertex as usize]);
    Simplified { places: mesh.vertices_of(faces).into_iter().map(place).collect(), patch }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finely_cut_box_comes_back_to_its_corners() {
        let whole = crate::proxy::Primitive::Box.mesh(glam::DAffine3::IDENTITY);
        let fine = whole.subdivided().subdivided().subdivided();
        let coarse = simplify(fine.clone(), &vec![1.0; fine.faces.len()], 12);
        assert_eq!((coarse.vertices.len(), coarse.faces.len()), (8, 12));
        assert!(
            whole
                .vertices
                .iter()
                .all(|corner| coarse.vertices.iter().any(|vertex| vertex.distance(*corner) < 0.03))
        );
    }
}
