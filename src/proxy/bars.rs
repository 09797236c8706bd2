//! Square bars that meet at right angles, and their free ends.

use glam::{DMat3, DVec3};

use super::{NewFace, Patch, Proxy};
use crate::geometry::{Mesh, centroid};

/// Directions whose cosine is above this are taken for parallel.
const PARALLEL: f64 = 0.999;

/// A chain of bars.
#[derive(Clone, Debug)]
pub(crate) struct Bars {
    /// The middle line. Each step runs along one of the axes, and the next along another.
    pub path: Vec<DVec3>,
    pub axes: DMat3,
    pub thickness: f64,
}

/// The flat, four-sided end of a bar.
#[derive(Clone, Debug)]
pub(crate) struct BarEnd {
    pub part: String,
    pub centre: DVec3,
    /// Two along its sides, and then its outward normal.
    pub axes: DMat3,
    /// Along the first two axes.
    pub widths: [f64; 2],
    /// How far the bar runs straight behind it.
    pub length: f64,
    /// Anticlockwise, seen from outside.
    pub corners: [u32; 4],
    faces: Vec<u32>,
}

/// Where an edge of a bar, at `offset` from its middle line, meets the plane that halves a corner.
fn mitred(offset: DVec3, incoming: DVec3, outgoing: DVec3) -> DVec3 {
    offset - incoming * offset.dot(outgoing)
}

/// The four sides of a bar between two rings of corners.
fn sides_between(from: [u32; 4], to: [u32; 4]) -> [[u32; 4]; 4] {
    [0, 1, 2, 3].map(|side| [from[side], from[(side + 1) % 4], to[(side + 1) % 4], to[side]])
}

impl Bars {
    /// One closed surface, in which each bar is a part named `NAME-bar-N`.
    pub fn mesh(&self, name: &str) -> Mesh {
        let directions: Vec<DVec3> =
            self.path.array_windows().map(|[from, to]| (*to - *from).normalize()).collect();
        let Some(&first) = directions.first() else { return Mesh::default() };
        let across =
            if self.axes.x_axis.dot(first).abs() < 0.5 { self.axes.x_axis } else { self.axes.y_axis };
        let mut offsets = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
            .map(|[u, v]| (across * u + first.cross(across) * v) * self.thickness / 2.0);
        let mut mesh = Mesh::new(offsets.map(|offset| self.path[0] + offset).into(), vec![]);
        for (bar, &direction) in directions.iter().enumerate() {
            let next = directions.get(bar + 1).copied();
            let at_corner = offsets.map(|offset| next.map_or(offset, |next| mitred(offset, direction, next)));
            mesh.vertices.extend(at_corner.map(|offset| self.path[bar + 1] + offset));
            offsets = at_corner.map(|offset| offset.reject_from_normalized(next.unwrap_or(direction)));

            let first_face = mesh.faces.len();
            let from = [0, 1, 2, 3].map(|corner| 4 * bar as u32 + corner);
            let to = from.map(|corner| corner + 4);
            sides_between(from, to).iter().for_each(|side| mesh.add_polygon(side));
            if bar == 0 {
                mesh.add_polygon(&[3, 2, 1, 0]);
            }
            if next.is_none() {
                mesh.add_polygon(&to);
            }
            mesh.label_from(first_face, Some(&format!("{name}-bar-{}", bar + 1)));
        }
        mesh
    }
}

impl BarEnd {
    pub fn outward(&self) -> DVec3 {
        self.axes.z_axis
    }

    pub fn thickness(&self) -> f64 {
        self.widths[0].max(self.widths[1])
    }

    /// The polygon of some faces, if it is about square and a bar runs straight back from each of its corners.
    fn of(mesh: &Mesh, rings: &[Vec<u32>], part: &str, faces: &[u32]) -> Option<Self> {
        let mut corners: [u32; 4] = mesh.vertices_of(faces).try_into().ok()?;
        let place = |corner: u32| mesh.vertices[corner as usize];
        let outward = mesh.normal(mesh.faces[faces[0] as usize]).try_normalize()?;
        let centre = centroid(corners.map(place))?;
        let (u, v) = outward.any_orthonormal_pair();
        let angle = |corner: u32| (place(corner) - centre).dot(v).atan2((place(corner) - centre).dot(u));
        corners.sort_by(|&a, &b| angle(a).total_cmp(&angle(b)));
        let sides = [1, 3].map(|other| place(corners[other]) - place(corners[0]));
        let widths = sides.map(DVec3::length);
        let length_behind = |corner: u32| {
            let neighbours = rings[corner as usize].iter().flat_map(|&face| mesh.faces[face as usize]);
            let mut edges = neighbours.map(|neighbour| place(corner) - place(neighbour));
            edges.find(|edge| edge.normalize_or_zero().dot(outward) > PARALLEL).map_or(0.0, DVec3::length)
        };
        let length = corners.map(length_behind).into_iter().fold(f64::MAX, f64::min);
        let is_square = (0.5..2.0).contains(&(widths[0] / widths[1]));
        let axes = DMat3::from_cols(sides[0] / widths[0], sides[1] / widths[1], outward);
        (is_square && length > 0.1 * widths[0]).then(|| Self {
            part: part.into(),
            centre,
            axes,
            widths,
            length,
            corners,
            faces: faces.to_vec(),
        })
    }
}

impl Proxy {
    /// The ends of the painted bars, but for those that are joined already.
    pub(crate) fn free_ends(&self) -> Vec<BarEnd> {
        let rings = self.mesh.rings();
        let mut ends = Vec::new();
        for object in self.figures.objects.values() {
            let is_joined = |end: &BarEnd| {
                let mut anchored =
                    object.anchors.iter().flat_map(|anchor| anchor.parts.iter().zip(anchor.points));
                anchored
                    .any(|(part, point)| *part == end.part && point.distance(end.centre) < end.thickness())
            };
            for part in object.parts.keys() {
                for &face in self.mesh.parts.get(part).into_iter().flatten() {
                    let polygon = self.polygons().around(face);
                    if polygon.first() == Some(&face) {
                        ends.extend(
                            BarEnd::of(&self.mesh, &rings, part, polygon).filter(|end| !is_joined(end)),
                        );
                    }
                }
            }
        }
        ends
    }

    /// Makes a mitred corner flush with a bar's end, and goes on from its middle by `length`, square to the bar.
    /// Returns the middle of the new end.
    pub(crate) fn turn_end(&mut self, end: &BarEnd, direction: DVec3, length: f64) -> DVec3 {
        let corner = end.centre - end.outward() * end.thickness() / 2.0;
        let at_corner = |place: DVec3| mitred(place - end.centre, end.outward(), direction);
        let tip = self
            .positions(&end.corners)
            .into_iter()
            .map(|place| corner + at_corner(place).reject_from_normalized(direction) + direction * length);
        let tip = self.add_vertices(tip);
        self.move_each(&end.corners, |place| corner + at_corner(place));
        let tip = [0, 1, 2, 3].map(|corner| tip[corner]);
        let quads = sides_between(end.corners, tip).into_iter().chain([tip]);
        let added = quads
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
            .map(|corners| NewFace { corners, parent: Some(end.faces[0]) });
        self.patch(Patch { removed: end.faces.clone(), added: added.collect() });
        corner + direction * length
    }
}
