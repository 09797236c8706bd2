//! Operations on some vertices, and on the faces that lie wholly among them. Each returns what to select next.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::DVec3;

use super::{Change, NewFace, Proxy};
use crate::formats::obj::part_name;
use crate::geometry::{Mesh, centroid, flags_of, sides, split_face, undirected};

pub(super) fn unordered(mut face: [u32; 3]) -> [u32; 3] {
    face.sort_unstable();
    face
}

impl Proxy {
    /// For each vertex of the mesh, whether it is one of `vertices`.
    pub(crate) fn membership(&self, vertices: &[u32]) -> Vec<bool> {
        flags_of(vertices, self.mesh.vertices.len())
    }

    pub(crate) fn positions(&self, vertices: &[u32]) -> Vec<DVec3> {
        vertices.iter().map(|&vertex| self.mesh.vertices[vertex as usize]).collect()
    }

    /// The faces that have at least so many corners among `vertices`, ascending.
    pub(crate) fn faces_with(&self, corners: usize, vertices: &[u32]) -> Vec<u32> {
        if vertices.len() < corners {
            return vec![];
        }
        let is_member = self.membership(vertices);
        let members = |face: &[u32; 3]| face.iter().filter(|&&corner| is_member[corner as usize]).count();
        (0..)
            .zip(&self.mesh.faces)
            .filter(|(_, face)| members(face) >= corners)
            .map(|(index, _)| index)
            .collect()
    }

    /// The same faces with their corners changed.
    pub(super) fn renumbered(&self, faces: &[u32], new_corner: impl Fn(u32) -> u32) -> Vec<(u32, [u32; 3])> {
        faces.iter().map(|&face| (face, self.mesh.faces[face as usize].map(&new_corner))).collect()
    }

    /// The lines that have both ends among `vertices`.
    pub(crate) fn lines_among(&self, vertices: &[u32]) -> Vec<[u32; 2]> {
        let is_member = self.membership(vertices);
        self.mesh
            .lines
            .iter()
            .copied()
            .filter(|line| line.iter().all(|&end| is_member[end as usize]))
            .collect()
    }

    pub(crate) fn add_vertices(&mut self, positions: impl IntoIterator<Item = DVec3>) -> Vec<u32> {
        let added: Vec<_> = (self.mesh.vertices.len() as u32..).zip(positions).collect();
        let indices = added.iter().map(|&(vertex, _)| vertex).collect();
        self.record(Change::InsertVertices(added));
        indices
    }

    pub(super) fn add_faces(&mut self, faces: Vec<NewFace>) {
        let numbered = || (self.mesh.faces.len() as u32..).zip(&faces);
        let joins = self.by_part(numbered().filter_map(|(index, face)| Some((index, face.parent?))));
        self.record(Change::InsertFaces(numbered().map(|(index, face)| (index, face.corners)).collect()));
        joins.into_iter().for_each(|(name, faces)| self.record(Change::JoinPart(name, faces)));
    }

    /// The first of each pair of faces, under the name of the second's part.
    fn by_part(&self, pairs: impl Iterator<Item = (u32, u32)>) -> BTreeMap<String, Vec<u32>> {
        let labels = self.mesh.labels();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (face, name) in pairs.filter_map(|(face, other)| Some((face, labels[other as usize]?))) {
            groups.entry(name).or_default().push(face);
        }
        groups.into_iter().map(|(name, faces)| (name.to_owned(), faces)).collect()
    }

    fn unlabel(&mut self, faces: &[u32]) {
        for (name, faces) in self.by_part(faces.iter().map(|&face| (face, face))) {
            self.record(Change::LeavePart(name, faces));
        }
    }

    pub(super) fn remove_faces(&mut self, faces: Vec<u32>) {
        self.unlabel(&faces);
        self.record(Change::RemoveFaces(faces));
    }

    /// Removes vertices with every face and line that uses one. Later vertices move up to close the gaps.
    pub(crate) fn remove_vertices(&mut self, vertices: &[u32]) {
        self.remove_faces(self.faces_with(1, vertices));
        let is_doomed = self.membership(vertices);
        let is_spared = |line: &[u32; 2]| line.iter().all(|&end| !is_doomed[end as usize]);
        self.set_lines(self.mesh.lines.iter().copied().filter(is_spared).collect());
        self.remove_unused(vertices);
    }

    /// Removes edges with the faces along them. An edge between two flat neighbours only stops keeping them apart.
    pub(crate) fn delete_edges(&mut self, edges: &[[u32; 2]]) {
        let mut doomed: HashSet<[u32; 2]> = edges.iter().copied().map(undirected).collect();
        self.set_lines(
            self.mesh.lines.iter().copied().filter(|&line| !doomed.contains(&undirected(line))).collect(),
        );
        let ends = edges.as_flattened();
        let beside = self.faces_with(2, ends);
        let remaining: HashSet<[u32; 2]> =
            beside.iter().flat_map(|&face| self.edges_of(face)).map(undirected).collect();
        doomed.retain(|edge| remaining.contains(edge));
        let is_along = |&face: &u32| self.edges_of(face).any(|side| doomed.contains(&undirected(side)));
        let faces = self.whole_polygons(beside.into_iter().filter(is_along));
        let corners = [ends, &self.mesh.vertices_of(&faces)].concat();
        self.remove_faces(faces);
        self.remove_unused(&corners);
    }

    /// Adds a whole mesh, with its parts renamed where their names are taken.
    pub(crate) fn append(&mut self, mesh: &Mesh) -> Vec<u32> {
        let added = self.add_vertices(mesh.vertices.iter().copied());
        let first = self.mesh.faces.len() as u32;
        let renumber = |vertex: u32| added[vertex as usize];
        self.add_faces(
            mesh.faces.iter().map(|face| NewFace { corners: face.map(renumber), parent: None }).collect(),
        );
        self.add_lines(&mesh.sound_lines().map(|line| line.map(renumber)).collect::<Vec<_>>());
        for (name, faces) in &mesh.parts {
            self.record(Change::JoinPart(
                self.unused_name(name),
                faces.iter().map(|face| first + face).collect(),
            ));
        }
        added
    }

    pub(crate) fn replace(&mut self, mesh: &Mesh) {
        self.remove_vertices(&(0..self.mesh.vertices.len() as u32).collect::<Vec<_>>());
        self.append(mesh);
    }

    /// Replaces all but the painted parts.
    pub(crate) fn replace_photographed(&mut self, mesh: Mesh) {
        let mut whole = Proxy::new(mesh);
        whole.append(&self.figures.share_of(&self.mesh, true));
        if whole.mesh != self.mesh {
            self.replace(&whole.mesh);
        }
    }

    pub(crate) fn unused_name(&self, stem: &str) -> String {
        let numbered = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}.{number}")));
        numbered.into_iter().find(|name| !self.mesh.parts.contains_key(name)).unwrap_or_default()
    }

    /// Moves faces into the part with this name, which need not exist. A whole part is renamed, and keeps its paint.
    pub(crate) fn name_part(&mut self, faces: Vec<u32>, name: &str) {
        let name = part_name(name);
        let mut figures = self.figures.clone();
        if !self.mesh.parts.contains_key(&name)
            && let Some((old, _)) = self.mesh.parts.iter().find(|(_, own)| **own == faces)
        {
            figures.rename(old, &name);
        }
        self.unlabel(&faces);
        self.record(Change::JoinPart(name, faces));
        self.set_figures(figures);
    }

    pub(super) fn copy_vertices(&mut self, vertices: &[u32]) -> HashMap<u32, u32> {
        vertices.iter().copied().zip(self.add_vertices(self.positions(vertices))).collect()
    }

    /// Copies vertices, with some faces and all lines among them.
    pub(crate) fn duplicate(&mut self, vertices: &[u32], faces: &[u32]) -> Vec<u32> {
        let lines = self.lines_among(vertices);
        let copy_of = self.copy_vertices(vertices);
        let copies = self.renumbered(faces, |corner| copy_of[&corner]);
        self.add_faces(
            copies.into_iter().map(|(face, corners)| NewFace { corners, parent: Some(face) }).collect(),
        );
        self.add_lines(&lines.iter().map(|line| line.map(|end| copy_of[&end])).collect::<Vec<_>>());
        vertices.iter().map(|vertex| copy_of[vertex]).collect()
    }

    /// Makes one vertex of several, at their middle.
    pub(crate) fn merge(&mut self, vertices: &[u32]) -> Vec<u32> {
        let (Some(&kept), Some(middle), 2..) =
            (vertices.iter().min(), centroid(self.positions(vertices)), vertices.len())
        else {
            return vertices.to_vec();
        };
        let is_member = self.membership(vertices);
        let mut seen = HashSet::new();
        let redirect = |corner: u32| if is_member[corner as usize] { kept } else { corner };
        let (sound, spoilt): (Vec<_>, Vec<_>) =
            (self.renumbered(&self.faces_with(1, vertices), redirect).into_iter())
                .partition(|&(_, [a, b, c])| a != b && b != c && c != a && seen.insert(unordered([a, b, c])));
        self.set_lines(self.mesh.lines.iter().map(|line| line.map(redirect)).collect());
        self.move_vertices(vec![(kept, middle)]);
        self.record(Change::SetFaces(sound));
        self.remove_faces(spoilt.into_iter().map(|(index, _)| index).collect());
        self.remove_vertices(&vertices.iter().copied().filter(|&vertex| vertex != kept).collect::<Vec<_>>());
        vec![kept]
    }

    /// Halves every edge between the vertices, and cuts the faces on both sides of it.
    pub(crate) fn split(&mut self, vertices: &[u32]) -> Vec<u32> {
        let is_member = self.membership(vertices);
        let middles = self.split_edges(&self.faces_with(2, vertices), |ends, [a, b]| {
            ends.iter().all(|&end| is_member[end as usize]).then(|| a.midpoint(b))
        });
        if middles.len() == 1 { middles } else { [vertices, &middles].concat() }
    }

    /// Puts a vertex on each line and each side of `faces` for which `place` gives one, and returns the new vertices.
    pub(super) fn split_edges(
        &mut self,
        faces: &[u32],
        place: impl Fn([u32; 2], [DVec3; 2]) -> Option<DVec3>,
    ) -> Vec<u32> {
        let all = faces
            .iter()
            .flat_map(|&face| sides(self.mesh.faces[face as usize]))
            .chain(self.mesh.lines.iter().copied());
        let placed =
            |edge: [u32; 2]| Some((edge, place(edge, edge.map(|end| self.mesh.vertices[end as usize]))?));
        let places: indexmap::IndexMap<[u32; 2], DVec3> = all.map(undirected).filter_map(placed).collect();
        let added = self.add_vertices(places.values().copied());
        let vertex_on = |edge: [u32; 2]| places.get_index_of(&undirected(edge)).map(|rank| added[rank]);
        let mut firsts = Vec::new();
        let mut rest = Vec::new();
        for &index in faces {
            let face = self.mesh.faces[index as usize];
            let pieces = split_face(face, sides(face).map(vertex_on));
            if pieces.len() > 1 {
                firsts.push((index, pieces[0]));
                rest.extend(pieces[1..].iter().map(|&corners| NewFace { corners, parent: Some(index) }));
            }
        }
        self.record(Change::SetFaces(firsts));
        self.add_faces(rest);
        let halves = |&[a, b]: &[u32; 2]| {
            vertex_on([a, b]).map_or([[a, b]; 2], |between| [[a, between], [between, b]])
        };
        self.set_lines(self.mesh.lines.iter().flat_map(halves).collect());
        added
    }

    pub(crate) fn flip(&mut self, faces: &[u32]) {
        let flipped = |&face: &u32| {
            let [a, b, c] = self.mesh.faces[face as usize];
            (face, [a, c, b])
        };
        self.record(Change::SetFaces(faces.iter().map(flipped).collect()));
    }

    /// The vertices, and all that share a named part with them or, outside the parts, are joined to them.
    pub(crate) fn linked(&self, vertices: &[u32]) -> Vec<u32> {
        let labels = self.mesh.labels();
        let mut ring = vec![Vec::new(); self.mesh.vertices.len()];
        for (face, _) in self.mesh.faces.iter().zip(&labels).filter(|(_, label)| label.is_none()) {
            face.iter().for_each(|&corner| ring[corner as usize].extend(face));
        }
        for &[a, b] in &self.mesh.lines {
            ring[a as usize].push(b);
            ring[b as usize].push(a);
        }
        let mut found: indexmap::IndexSet<u32> = vertices.iter().copied().collect();
        let mut next = 0;
        while let Some(&vertex) = found.get_index(next) {
            found.extend(&ring[vertex as usize]);
            next += 1;
        }
        for name in
            self.by_part(self.faces_with(1, vertices).into_iter().map(|face| (face, face))).into_keys()
        {
            found.extend(self.mesh.parts[&name].iter().flat_map(|&face| self.mesh.faces[face as usize]));
        }
        found.into_iter().collect()
    }
}
