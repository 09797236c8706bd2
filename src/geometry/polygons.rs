//! How a mesh's faces hang together: neighbours, flat polygons, outlines and chains of edges.

use std::collections::{BTreeMap, HashSet};

use glam::DVec3;

use super::{Mesh, Plane, sides, undirected};

/// The sine of the largest angle between two faces of one polygon. Single precision in a file stays well below it.
const COPLANAR: f64 = 1e-3;
const NONE: u32 = u32::MAX;

/// For each of a face's [`sides`], the face that runs along it the other way.
#[derive(Debug)]
pub(crate) struct Adjacency(Vec<[u32; 3]>);

impl Adjacency {
    pub fn of(mesh: &Mesh) -> Self {
        // The sides that leave each vertex, as linked lists. A side's number is three times its face's, plus 0 to 2.
        let mut first = vec![NONE; mesh.vertices.len()];
        let corners = mesh.faces.as_flattened();
        let next: Vec<u32> = (0..)
            .zip(corners)
            .map(|(side, &from)| std::mem::replace(&mut first[from as usize], side))
            .collect();
        let across = |[from, to]: [u32; 2]| {
            let mut side = first[to as usize];
            while side != NONE && corners[(side / 3 * 3 + (side + 1) % 3) as usize] != from {
                side = next[side as usize];
            }
            if side == NONE { NONE } else { side / 3 }
        };
        Self(mesh.faces.iter().map(|&face| sides(face).map(across)).collect())
    }

    pub fn across(&self, face: u32) -> [Option<u32>; 3] {
        self.0[face as usize].map(|other| (other != NONE).then_some(other))
    }
}

/// A mesh's faces, in groups that a modeler sees as one: joined, in one plane and one part, with no line between them.
#[derive(Debug)]
pub(crate) struct Polygons {
    /// For each face, the number of its polygon.
    numbers: Vec<u32>,
    /// The faces, polygon by polygon.
    faces: Vec<u32>,
    /// Where each polygon begins among those, and last where they end.
    starts: Vec<usize>,
}

pub(crate) fn are_coplanar(normal: DVec3, other: DVec3) -> bool {
    let cosine = normal.dot(other);
    cosine > 0.0 && normal.cross(other).length_squared() < (COPLANAR * cosine).powi(2)
}

impl Polygons {
    pub fn of(mesh: &Mesh, adjacency: &Adjacency) -> Self {
        let lines: HashSet<[u32; 2]> = mesh.lines.iter().copied().map(undirected).collect();
        let labels = mesh.labels();
        let normals: Vec<DVec3> = mesh.faces.iter().map(|&face| mesh.normal(face)).collect();
        let mut numbers = vec![NONE; mesh.faces.len()];
        let mut faces = Vec::with_capacity(mesh.faces.len());
        let mut starts = vec![];
        for seed in 0..mesh.faces.len() {
            if numbers[seed] != NONE {
                continue;
            }
            let number = starts.len() as u32;
            let mut next = faces.len();
            starts.push(next);
            numbers[seed] = number;
            faces.push(seed as u32);
            while let Some(&face) = faces.get(next) {
                next += 1;
                for (side, other) in sides(mesh.faces[face as usize]).into_iter().zip(adjacency.across(face))
                {
                    // Each is compared with the first, so that a gentle curve does not pass for flat.
                    if let Some(other) = other.map(|other| other as usize)
                        && numbers[other] == NONE
                        && are_coplanar(normals[seed], normals[other])
                        && labels[other] == labels[seed]
                        && !lines.contains(&undirected(side))
                    {
                        numbers[other] = number;
                        faces.push(other as u32);
                    }
                }
            }
        }
        starts.push(faces.len());
        Self { numbers, faces, starts }
    }

    pub fn number(&self, face: u32) -> u32 {
        self.numbers[face as usize]
    }

    /// The faces of the polygon with this number.
    pub fn faces(&self, number: u32) -> &[u32] {
        &self.faces[self.starts[number as usize]..self.starts[number as usize + 1]]
    }

    /// The faces of the polygon that a face is in.
    pub fn around(&self, face: u32) -> &[u32] {
        self.faces(self.number(face))
    }

    /// The numbers of the polygons that some faces are in, ascending.
    pub fn numbers(&self, faces: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut is_met = vec![false; self.starts.len()];
        faces.into_iter().for_each(|face| is_met[self.number(face) as usize] = true);
        indices_where(&is_met)
    }

    /// The sides of a face that are edges of its polygon, and not diagonals.
    pub fn edges_of(&self, mesh: &Mesh, adjacency: &Adjacency, face: u32) -> impl Iterator<Item = [u32; 2]> {
        let all = sides(mesh.faces[face as usize]).into_iter().zip(adjacency.across(face));
        all.filter(move |(_, other)| other.is_none_or(|other| self.number(other) != self.number(face)))
            .map(|(side, _)| side)
    }
}

pub(crate) fn indices_where(flags: &[bool]) -> Vec<u32> {
    (0..).zip(flags).filter_map(|(index, &is_set)| is_set.then_some(index)).collect()
}

/// For each index below `count`, whether it is one of `indices`.
pub(crate) fn flags_of(indices: &[u32], count: usize) -> Vec<bool> {
    let mut flags = vec![false; count];
    indices.iter().for_each(|&index| flags[index as usize] = true);
    flags
}

/// The sides of some faces that no other of them runs back along. The faces lie to their left.
pub(crate) fn outline_of(faces: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let all = || faces.iter().copied().flat_map(sides);
    let present: HashSet<[u32; 2]> = all().collect();
    all().filter(|&[a, b]| !present.contains(&[b, a])).collect()
}

impl Mesh {
    /// The edges that bound some of the faces, as [`outline_of`] gives them.
    pub(crate) fn outline(&self, faces: &[u32]) -> Vec<[u32; 2]> {
        outline_of(&faces.iter().map(|&face| self.faces[face as usize]).collect::<Vec<_>>())
    }

    /// The vertices that some faces use, ascending.
    pub(crate) fn vertices_of(&self, faces: &[u32]) -> Vec<u32> {
        let mut is_used = vec![false; self.vertices.len()];
        let corners = faces.iter().flat_map(|&face| self.faces[face as usize]);
        corners.for_each(|corner| is_used[corner as usize] = true);
        indices_where(&is_used)
    }

    /// The plane of some faces on the whole, unless they cancel out as a box's do.
    pub(crate) fn plane_of(&self, faces: &[u32]) -> Option<Plane> {
        let mut sum = DVec3::ZERO;
        let mut moment = DVec3::ZERO;
        let mut area = 0.0;
        let [anchor, ..] = self.triangle(*faces.first()?);
        for [a, b, c] in faces.iter().map(|&face| self.triangle(face)) {
            let normal = (b - a).cross(c - a);
            sum += normal;
            moment += (a + b + c - 3.0 * anchor) / 3.0 * normal.length();
            area += normal.length();
        }
        let normal = sum.try_normalize().filter(|_| sum.length() > 0.3 * area)?;
        Some(Plane { origin: anchor + moment / area, normal })
    }

    /// For each vertex, the least vertex of the piece that some faces and all lines join it to.
    pub(crate) fn pieces(&self, faces: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let edges = faces.into_iter().flat_map(|face| sides(self.faces[face as usize]));
        components(self.vertices.len(), edges.chain(self.lines.iter().copied()))
    }
}

/// For each of `count` nodes, the least node that some edges connect it with.
pub(crate) fn components(count: usize, edges: impl IntoIterator<Item = [u32; 2]>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut node: u32) -> u32 {
        while parents[node as usize] != node {
            parents[node as usize] = parents[parents[node as usize] as usize];
            node = parents[node as usize];
        }
        node
    }
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for edge in edges {
        let [least, other] = undirected(edge.map(|end| root(&mut parents, end)));
        parents[other as usize] = least;
    }
    (0..count as u32).map(|node| root(&mut parents, node)).collect()
}

/// Vertices that edges join one after another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chain {
    pub vertices: Vec<u32>,
    /// Whether the last is joined to the first.
    pub is_closed: bool,
}

impl Chain {
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let ends = self.vertices.iter().chain(self.vertices.first().filter(|_| self.is_closed));
        self.vertices.iter().zip(ends.skip(1)).map(|(&a, &b)| [a, b]).collect()
    }

    /// The chains that some edges make, whichever way each runs. One ends wherever edges branch.
    pub fn all_of(edges: &[[u32; 2]]) -> Vec<Self> {
        let mut unused: HashSet<[u32; 2]> = HashSet::new();
        let mut neighbours = BTreeMap::<u32, Vec<u32>>::new();
        for &[a, b] in edges.iter().filter(|&&edge| unused.insert(undirected(edge))) {
            neighbours.entry(a).or_default().push(b);
            neighbours.entry(b).or_default().push(a);
        }
        let ends = neighbours.iter().filter(|(_, others)| others.len() != 2);
        let starts =
            ends.chain(&neighbours).flat_map(|(&vertex, others)| std::iter::repeat_n(vertex, others.len()));
        let mut chains = Vec::new();
        for start in starts {
            let mut vertices = vec![start];
            let mut here = start;
            while (vertices.len() == 1 || neighbours[&here].len() == 2)
                && let Some(&next) =
                    neighbours[&here].iter().find(|&&next| unused.remove(&undirected([here, next])))
            {
                vertices.push(next);
                here = next;
            }
            if vertices.len() > 1 {
                let is_closed = vertices.pop_if(|last| *last == start).is_some();
                chains.push(Self { vertices, is_closed });
            }
        }
        chains
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finely_cut_box_is_six_polygons_and_each_has_one_outline() {
        let corner =
            |bits: u32| glam::UVec3::new(bits & 1, bits >> 1 & 1, bits >> 2).as_dvec3().rotate_x(0.3);
        let mut mesh = Mesh::new((0..8).map(corner).collect(), vec![]);
        for side in [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]] {
            mesh.add_polygon(&side);
        }
        let mesh = mesh.subdivided();
        let polygons = Polygons::of(&mesh, &Adjacency::of(&mesh));
        assert_eq!(polygons.numbers(0..48), [0, 1, 2, 3, 4, 5]);
        for number in 0..6 {
            let chains = Chain::all_of(&mesh.outline(polygons.faces(number)));
            assert!(matches!(&chains[..], [Chain { vertices, is_closed: true }] if vertices.len() == 8));
        }
    }
}
