//! Which edges of a mesh are sharp. A modeled wall ends at its corners, but a fitted surface is smooth however rough.

use glam::DVec3;

use crate::geometry::{Adjacency, Mesh, Polygons};

/// The cosine of 35°, past which two faces of a modeled piece meet in a crease.
const SHARP: f64 = 0.82;
/// A piece is taken for modeled if so much of its area is in flat polygons that are no triangles.
const MODELED_SHARE: f64 = 0.3;
/// So is all of a mesh with fewer faces, whose walls may have been pinched into place and not be flat.
const FEW_FACES: usize = 150;

pub(super) struct Creases {
    pub adjacency: Adjacency,
    pub polygons: Polygons,
    /// For each face, a unit vector.
    normals: Vec<DVec3>,
    is_modeled: Vec<bool>,
}

impl Creases {
    pub fn of(mesh: &Mesh) -> Self {
        let adjacency = Adjacency::of(mesh);
        let polygons = Polygons::of(mesh, &adjacency);
        let faces = || 0..mesh.faces.len() as u32;
        let pieces = mesh.pieces(faces());
        let piece_of = |face: u32| pieces[mesh.faces[face as usize][0] as usize] as usize;
        // For each piece, the area of its walls less the share of its whole area that is asked for.
        let mut surplus = vec![0.0; mesh.vertices.len()];
        for number in polygons.numbers(faces()) {
            let polygon = polygons.faces(number);
            let area: f64 = polygon.iter().map(|&face| mesh.normal(mesh.faces[face as usize]).length()).sum();
            let is_wall = polygon.len() > 1 && !is_triangular(mesh, polygon);
            surplus[piece_of(polygon[0])] += area * (f64::from(is_wall) - MODELED_SHARE);
        }
        Self {
            adjacency,
            polygons,
            normals: mesh.faces.iter().map(|&face| mesh.normal(face).normalize_or_zero()).collect(),
            is_modeled: faces()
                .map(|face| mesh.faces.len() < FEW_FACES || surplus[piece_of(face)] > 0.0)
                .collect(),
        }
    }

    /// For a mesh that is known to be modeled, as a figure is.
    pub fn of_modeled(mesh: &Mesh) -> Self {
        Self { is_modeled: vec![true; mesh.faces.len()], ..Self::of(mesh) }
    }

    /// Whether a face is in a piece that is mostly flat walls.
    pub fn is_modeled(&self, face: u32) -> bool {
        self.is_modeled[face as usize]
    }

    /// Whether two faces that touch belong to one smooth surface.
    pub fn are_smooth(&self, face: u32, other: u32) -> bool {
        !self.is_modeled(face) || self.normals[face as usize].dot(self.normals[other as usize]) > SHARP
    }

    /// The unit normals at each face's corners.
    pub fn corner_normals(&self, mesh: &Mesh) -> Vec<[DVec3; 3]> {
        let rings = mesh.rings();
        let normal_at = |face: u32, vertex: u32| {
            let smooth = rings[vertex as usize].iter().filter(|&&other| self.are_smooth(face, other));
            let sum: DVec3 = smooth.map(|&other| mesh.normal(mesh.faces[other as usize])).sum();
            sum.normalize_or(self.normals[face as usize])
        };
        (0..).zip(&mesh.faces).map(|(face, corners)| corners.map(|vertex| normal_at(face, vertex))).collect()
    }
}

/// A fitted face that has been subdivided is still a triangle.
fn is_triangular(mesh: &Mesh, polygon: &[u32]) -> bool {
    let mut directions: Vec<DVec3> = Vec::new();
    mesh.outline(polygon).into_iter().all(|[from, to]| {
        let direction = (mesh.vertices[to as usize] - mesh.vertices[from as usize]).normalize_or_zero();
        if directions.iter().all(|known| known.dot(direction) < 0.9999) {
            directions.push(direction);
        }
        directions.len() <= 3
    })
}
