//! A proxy's figures, made ready to be posed. It lasts until the next edit.

use std::collections::HashMap;

use glam::DVec3;

use crate::geometry::{Mesh, bounding_sphere, sides};
use crate::proxy::{Axis, Figures, Object, Paint, Proxy};

/// Faces that meet at a cosine below this have a crease between them. Others are shaded as one surface.
const CREASE: f64 = 0.85;
/// Bends and ramps move vertices alone, so long edges are halved until a piece has this many faces.
const MOST_FACES: usize = 4000;

/// An edge that may be outlined.
pub(super) struct Edge {
    pub ends: [DVec3; 2],
    /// The third corners of the face that runs along it from its first end, and of the other.
    pub wings: [DVec3; 2],
    pub is_crease: bool,
    /// Whether it borders a face with an anchor on it, which is to seem joined to another.
    pub is_seam: bool,
}

/// A part, or all the faces that are in none.
pub(crate) struct Piece {
    pub name: String,
    /// An index into the model's objects.
    pub object: Option<usize>,
    /// With none, photos colour it.
    pub paint: Option<Paint>,
    pub mesh: Mesh,
    /// The mesh with shorter edges, for its shadow.
    pub fine: Mesh,
    /// At each corner of each face.
    pub normals: Vec<[DVec3; 3]>,
    pub(super) edges: Vec<Edge>,
    /// Whether each of its edges has a painted face on both sides, so that its inside is never seen.
    pub is_closed: bool,
}

pub(crate) struct FigureModel {
    pub figures: Figures,
    pub objects: Vec<Object>,
    pub pieces: Vec<Piece>,
    pub up: DVec3,
}

impl Axis {
    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        let span = self.ends[1] - self.ends[0];
        let offset = point - self.ends[0];
        offset.distance(span * (offset.dot(span) / span.length_squared()).clamp(0.0, 1.0))
    }
}

fn refined(mut mesh: Mesh, most: usize, is_long: impl Fn(DVec3, DVec3) -> bool) -> Mesh {
    loop {
        let finer = mesh.with_edges_split(&is_long);
        if finer.faces.len() == mesh.faces.len() || finer.faces.len() > most {
            return mesh;
        }
        mesh = finer;
    }
}

impl FigureModel {
    /// Without `has_photos`, what is not painted is clay.
    pub fn new(proxy: &Proxy, up: DVec3, has_photos: bool) -> Self {
        let figures = proxy.figures().clone();
        let is_near_a_bend = |a: DVec3, b: DVec3| {
            let mut axes = figures.bends.iter().map(|bend| &bend.axis);
            axes.any(|axis| {
                a.distance(b) > axis.reach / 3.0
                    && axis.distance(a.midpoint(b)) < axis.reach + a.distance(b) / 2.0
            })
        };
        let mesh = refined(proxy.mesh().clone(), proxy.mesh().faces.len() + MOST_FACES, is_near_a_bend);
        let labels = mesh.labels();
        let objects: Vec<Object> = figures.objects.values().cloned().collect();
        let piece = |name: Option<&str>| {
            let object =
                objects.iter().position(|object| name.is_some_and(|name| object.parts.contains_key(name)));
            let paint = object.zip(name).map(|(object, name)| objects[object].parts[name].clone());
            let paint = paint.or((!has_photos).then(Paint::default));
            let mesh = mesh.with_faces(|face| labels[face] == name);
            let normals = if paint.is_some() { corner_normals(&mesh) } else { vec![] };
            Piece {
                name: name.unwrap_or_default().into(),
                object,
                paint,
                mesh,
                fine: Mesh::default(),
                normals,
                edges: vec![],
                is_closed: true,
            }
        };
        let mut pieces: Vec<Piece> =
            mesh.parts.keys().map(|name| Some(name.as_str())).chain([None]).map(piece).collect();
        pieces.retain(|piece| !piece.mesh.faces.is_empty());
        let mut this = Self { figures, objects, pieces, up };
        for index in 0..this.pieces.len() {
            if let Some(object) = this.pieces[index].object {
                let longest = 0.3 * bounding_sphere(this.vertices_of(object)).1;
                this.pieces[index].fine =
                    refined(this.pieces[index].mesh.clone(), MOST_FACES, |a, b| a.distance(b) > longest);
            }
        }
        this.find_edges(&mesh, &labels);
        this
    }

    pub fn piece(&self, name: &str) -> Option<&Piece> {
        self.pieces.iter().find(|piece| piece.name == name)
    }

    pub(super) fn pieces_of(&self, object: usize) -> impl Iterator<Item = &Piece> + Clone {
        self.pieces.iter().filter(move |piece| piece.object == Some(object))
    }

    pub(super) fn vertices_of(&self, object: usize) -> impl Iterator<Item = DVec3> + Clone {
        self.pieces_of(object).flat_map(|piece| piece.mesh.vertices.iter().copied())
    }

    /// The middle of all that is painted or cut, and its radius.
    pub fn bounds(&self) -> (DVec3, f64) {
        let matters = |piece: &&Piece| {
            piece.paint.is_some() || self.figures.cuts.iter().any(|cut| cut.part == piece.name)
        };
        bounding_sphere(
            self.pieces.iter().filter(matters).flat_map(|piece| piece.mesh.vertices.iter().copied()),
        )
    }

    /// Looks across the borders of parts, so that where two continue each other there is no line.
    fn find_edges(&mut self, mesh: &Mesh, labels: &[Option<&str>]) {
        let painted: HashMap<String, usize> = (self.pieces.iter().enumerate())
            .filter_map(|(index, piece)| piece.paint.as_ref().map(|_| (piece.name.clone(), index)))
            .collect();
        let faces = || {
            mesh.faces
                .iter()
                .zip(labels)
                .filter_map(|(&face, label)| Some((face, *painted.get(label.unwrap_or_default())?)))
        };
        let face_along: HashMap<[u32; 2], [u32; 3]> =
            faces().flat_map(|(face, _)| sides(face).map(|side| (side, face))).collect();
        let anchors =
            self.objects.iter().flat_map(|object| &object.anchors).filter(|anchor| anchor.along.is_none());
        let anchors: Vec<DVec3> = anchors.flat_map(|anchor| anchor.points).collect();
        let is_anchored = |face: [u32; 3]| anchors.iter().any(|&point| lies_on(point, mesh.corners(face)));
        for (face, piece) in faces() {
            for [a, b] in sides(face) {
                let other = face_along.get(&[b, a]).copied();
                self.pieces[piece].is_closed &= other.is_some();
                let cosine = other
                    .map_or(-1.0, |other| mesh.normal(face).normalize().dot(mesh.normal(other).normalize()));
                let wing =
                    |face: [u32; 3]| face.into_iter().find(|corner| ![a, b].contains(corner)).unwrap_or(a);
                if (a < b || other.is_none()) && cosine < 1.0 - 1e-6 {
                    let both = [face, other.unwrap_or(face)];
                    self.pieces[piece].edges.push(Edge {
                        ends: [a, b].map(|end| mesh.vertices[end as usize]),
                        wings: both.map(|face| mesh.vertices[wing(face) as usize]),
                        is_crease: cosine < CREASE,
                        is_seam: both.into_iter().any(is_anchored),
                    });
                }
            }
        }
    }
}

fn lies_on(point: DVec3, [a, b, c]: [DVec3; 3]) -> bool {
    let area = |a: DVec3, b: DVec3, c: DVec3| (b - a).cross(c - a).length();
    area(point, b, c) + area(a, point, c) + area(a, b, point) < 1.0001 * area(a, b, c)
}

fn corner_normals(mesh: &Mesh) -> Vec<[DVec3; 3]> {
    let rings = mesh.rings();
    let own: Vec<DVec3> = mesh.faces.iter().map(|&face| mesh.normal(face).normalize_or_zero()).collect();
    let smoothed = |normal: DVec3, corner: u32| {
        let angle_at = |face: u32| {
            let others = mesh.faces[face as usize].into_iter().filter(|&other| other != corner);
            let spokes: Vec<DVec3> =
                others.map(|other| mesh.vertices[other as usize] - mesh.vertices[corner as usize]).collect();
            if let [a, b] = spokes[..] { a.angle_between(b) } else { 0.0 }
        };
        let alike = rings[corner as usize].iter().filter(|&&face| own[face as usize].dot(normal) > CREASE);
        alike.map(|&face| own[face as usize] * angle_at(face)).sum::<DVec3>().normalize_or(normal)
    };
    mesh.faces.iter().zip(&own).map(|(face, &normal)| face.map(|corner| smoothed(normal, corner))).collect()
}
