//! Fewer faces, by contracting the edges that are missed least (Garland and Heckbert, 1997).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DMat3, DMat4, DVec3, DVec4};

use crate::geometry::{Mesh, sides};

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
    /// The living faces around each vertex.
    rings: Vec<Vec<u32>>,
    /// How often each vertex has changed, which tells a stale entry of the queue.
    ages: Vec<u32>,
    /// The bits of an edge's cost, its ends, and the sum of their ages.
    queue: BinaryHeap<Reverse<(u32, [u32; 2], u32)>>,
}

impl Simplifier {
    fn new(mesh: Mesh, weights: &[f64]) -> Self {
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
        Self { ages: vec![0; rings.len()], mesh, quadrics, rings, queue: BinaryHeap::new() }
    }

    /// Where an edge's ends would meet, and at what cost.
    fn meeting(&self, [a, b]: [usize; 2]) -> (DVec3, f64) {
        let sum = self.quadrics[a] + self.quadrics[b];
        let best =
            Some(DMat3::from_mat4(sum).inverse() * -sum.w_axis.truncate()).filter(|best| best.is_finite());
        let best = best.unwrap_or(self.mesh.vertices[a]);
        (best, best.extend(1.0).dot(sum * best.extend(1.0)).abs())
    }

    fn enqueue(&mut self, edge: [u32; 2], cost: Option<f32>) {
        let [a, b] = edge.map(|end| end as usize);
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
}

/// At most `most` faces, true to each face of the mesh in proportion to its weight. Small holes and handles close.
pub(super) fn simplify(mesh: Mesh, weights: &[f64], most: usize) -> Mesh {
    let mut left = mesh.faces.len();
    let edges = mesh.edges();
    let mut this = Simplifier::new(mesh, weights);
    edges.into_iter().for_each(|edge| this.enqueue(edge, None));
    while let Some(Reverse((bits, edge, age))) = this.queue.pop().filter(|_| left > most) {
        let [a, b] = edge.map(|end| end as usize);
        if this.ages[a] + this.ages[b] == age && !this.rings[a].is_empty() && !this.rings[b].is_empty() {
            let (place, cost) = this.meeting([a, b]);
            let queued = f32::from_bits(bits);
            // A fold is put off, but not for ever: the count of faces is a promise.
            if queued <= cost as f32 && queued > 0.0 && this.would_fold(edge, place) {
                this.enqueue(edge, Some(30.0 * queued));
            } else {
                left -= this.contract(edge, place);
            }
        }
    }
    let Simplifier { mesh, rings, .. } = this;
    mesh.with_faces(|index| rings[mesh.faces[index][0] as usize].contains(&(index as u32)))
}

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
