//! Operations on some vertices, and on the faces that lie wholly among them. Each returns what to select next.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::DVec3;

use super::{Change, Proxy};
use crate::formats::obj::part_name;
use crate::geometry::{Mesh, centroid, sides, split_face};

fn unordered(mut face: [u32; 3]) -> [u32; 3] {
    face.sort_unstable();
    face
}

impl Proxy {
    /// For each vertex of the mesh, whether it is one of `vertices`.
    pub(crate) fn membership(&self, vertices: &[u32]) -> Vec<bool> {
        let mut is_member = vec![false; self.mesh.vertices.len()];
        vertices.iter().for_each(|&vertex| is_member[vertex as usize] = true);
        is_member
    }

    pub(crate) fn positions(&self, vertices: &[u32]) -> Vec<DVec3> {
        vertices.iter().map(|&vertex| self.mesh.vertices[vertex as usize]).collect()
    }

    /// The faces, with their indices, that have at least so many corners among `vertices`.
    fn faces_with(&self, corners: usize, vertices: &[u32]) -> Vec<(u32, [u32; 3])> {
        let is_member = self.membership(vertices);
        let has_enough =
            |face: &[u32; 3]| face.iter().filter(|&&corner| is_member[corner as usize]).count() >= corners;
        (0..).zip(self.mesh.faces.iter().copied()).filter(|(_, face)| has_enough(face)).collect()
    }

    /// The way that the faces among some vertices face, unless they cancel out as a box's do.
    pub(crate) fn facing(&self, vertices: &[u32]) -> Option<DVec3> {
        let normals: Vec<DVec3> =
            self.faces_with(3, vertices).iter().map(|&(_, face)| self.mesh.normal(face)).collect();
        let sum = normals.iter().sum::<DVec3>();
        let area = normals.iter().map(|normal| normal.length()).sum::<f64>();
        sum.try_normalize().filter(|_| sum.length() > 0.3 * area)
    }

    pub(crate) fn add_vertices(&mut self, positions: impl IntoIterator<Item = DVec3>) -> Vec<u32> {
        let added: Vec<_> = (self.mesh.vertices.len() as u32..).zip(positions).collect();
        let indices = added.iter().map(|&(vertex, _)| vertex).collect();
        self.record(Change::InsertVertices(added));
        indices
    }

    /// Appends faces, each in the part of the face that it came from.
    fn add_faces(&mut self, faces: Vec<([u32; 3], Option<u32>)>) {
        let numbered = || (self.mesh.faces.len() as u32..).zip(&faces);
        let joins = self.by_part(numbered().filter_map(|(index, &(_, parent))| Some((index, parent?))));
        self.record(Change::InsertFaces(numbered().map(|(index, &(face, _))| (index, face)).collect()));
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

    fn remove_faces(&mut self, faces: Vec<u32>) {
        self.unlabel(&faces);
        self.record(Change::RemoveFaces(faces));
    }

    /// Removes vertices with every face that uses one. Later vertices move up to close the gaps.
    pub(crate) fn remove_vertices(&mut self, vertices: &[u32]) {
        self.remove_faces(self.faces_with(1, vertices).into_iter().map(|(index, _)| index).collect());
        let doomed = (0..)
            .zip(self.membership(vertices))
            .filter_map(|(vertex, is_doomed)| is_doomed.then_some(vertex));
        self.record(Change::RemoveVertices(doomed.collect()));
    }

    /// Adds a whole mesh, with its parts renamed where their names are taken.
    pub(crate) fn append(&mut self, mesh: &Mesh) -> Vec<u32> {
        let added = self.add_vertices(mesh.vertices.iter().copied());
        let first = self.mesh.faces.len() as u32;
        self.add_faces(
            mesh.faces.iter().map(|face| (face.map(|corner| added[corner as usize]), None)).collect(),
        );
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

    pub(crate) fn unused_name(&self, stem: &str) -> String {
        let numbered = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}.{number}")));
        numbered.into_iter().find(|name| !self.mesh.parts.contains_key(name)).unwrap_or_default()
    }

    /// Moves faces into the part with this name, which need not exist. A whole part is renamed, and keeps its paint.
    pub(crate) fn name_part(&mut self, vertices: &[u32], name: &str) {
        let faces: Vec<u32> = self.faces_with(3, vertices).into_iter().map(|(index, _)| index).collect();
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

    /// Makes a strip that is wound one way throughout, and toward `viewer`.
    pub(crate) fn join(&mut self, vertices: &[u32], viewer: DVec3) {
        let wind = |(i, &[a, b, c]): (usize, &[u32; 3])| if i % 2 == 0 { [a, b, c] } else { [b, a, c] };
        let mut strip: Vec<_> = vertices.array_windows().enumerate().map(wind).collect();
        let toward = |&face: &[u32; 3]| self.mesh.normal(face).dot(viewer - self.mesh.corners(face)[0]);
        if strip.iter().map(toward).sum::<f64>() < 0.0 {
            strip.iter_mut().for_each(|face| face.swap(1, 2));
        }
        let existing: HashSet<_> =
            self.faces_with(3, vertices).into_iter().map(|(_, face)| unordered(face)).collect();
        self.add_faces(
            strip
                .into_iter()
                .filter(|&face| !existing.contains(&unordered(face)))
                .map(|face| (face, None))
                .collect(),
        );
    }

    fn copy_vertices(&mut self, vertices: &[u32]) -> HashMap<u32, u32> {
        vertices.iter().copied().zip(self.add_vertices(self.positions(vertices))).collect()
    }

    pub(crate) fn duplicate(&mut self, vertices: &[u32]) -> Vec<u32> {
        let faces = self.faces_with(3, vertices);
        let copy_of = self.copy_vertices(vertices);
        self.add_faces(
            faces.iter().map(|&(index, face)| (face.map(|corner| copy_of[&corner]), Some(index))).collect(),
        );
        vertices.iter().map(|vertex| copy_of[vertex]).collect()
    }

    /// Lifts faces off their outline, and joins them to it by walls that have no height yet. With no face among
    /// the vertices, the walls stand on the open edges between them or, failing those, on the line through them.
    pub(crate) fn extrude(&mut self, vertices: &[u32]) -> Vec<u32> {
        let region = self.faces_with(3, vertices);
        let is_member = self.membership(vertices);
        let outline = |faces: &[(u32, [u32; 3])]| -> Vec<([u32; 2], Option<u32>)> {
            let all = || faces.iter().flat_map(|&(index, face)| sides(face).map(|side| (side, Some(index))));
            let present: HashSet<[u32; 2]> = all().map(|(side, _)| side).collect();
            all()
                .filter(|&([a, b], _)| {
                    is_member[a as usize] && is_member[b as usize] && !present.contains(&[b, a])
                })
                .collect()
        };
        let mut feet = outline(&region);
        if region.is_empty() {
            feet = outline(&self.faces_with(2, vertices))
                .into_iter()
                .map(|([a, b], face)| ([b, a], face))
                .collect();
        }
        if region.is_empty() && feet.is_empty() {
            feet = vertices.array_windows().map(|&side| (side, None)).collect();
        }
        let on_outline = self.membership(&feet.iter().flat_map(|(side, _)| *side).collect::<Vec<_>>());
        let copy_of = self.copy_vertices(
            &vertices.iter().copied().filter(|&vertex| on_outline[vertex as usize]).collect::<Vec<_>>(),
        );
        let lifted = |vertex: u32| copy_of.get(&vertex).copied().unwrap_or(vertex);
        self.record(Change::SetFaces(
            region.iter().map(|&(index, face)| (index, face.map(lifted))).collect(),
        ));
        self.add_faces(
            feet.iter()
                .flat_map(|&([a, b], face)| [([a, b, lifted(b)], face), ([a, lifted(b), lifted(a)], face)])
                .collect(),
        );
        vertices.iter().copied().map(lifted).collect()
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
        let redirect = |(index, face): (u32, [u32; 3])| {
            (index, face.map(|corner| if is_member[corner as usize] { kept } else { corner }))
        };
        let (sound, spoilt): (Vec<_>, Vec<_>) = (self.faces_with(1, vertices).into_iter().map(redirect))
            .partition(|&(_, [a, b, c])| a != b && b != c && c != a && seen.insert(unordered([a, b, c])));
        self.move_vertices(vec![(kept, middle)]);
        self.record(Change::SetFaces(sound));
        self.remove_faces(spoilt.into_iter().map(|(index, _)| index).collect());
        self.remove_vertices(&vertices.iter().copied().filter(|&vertex| vertex != kept).collect::<Vec<_>>());
        vec![kept]
    }

    /// Halves every edge between the vertices, and cuts the faces on both sides of it.
    pub(crate) fn split(&mut self, vertices: &[u32]) -> Vec<u32> {
        let faces = self.faces_with(2, vertices);
        let is_member = self.membership(vertices);
        let edge = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let chosen = faces
            .iter()
            .flat_map(|&(_, face)| sides(face))
            .filter(|side| side.iter().all(|&end| is_member[end as usize]));
        let edges: indexmap::IndexSet<[u32; 2]> = chosen.map(edge).collect();
        let middles = self
            .add_vertices(edges.iter().filter_map(|ends| centroid(self.positions(ends))).collect::<Vec<_>>());
        let mut firsts = Vec::new();
        let mut rest = Vec::new();
        for (index, face) in faces {
            let pieces = split_face(
                face,
                sides(face).map(|side| edges.get_index_of(&edge(side)).map(|rank| middles[rank])),
            );
            firsts.push((index, pieces[0]));
            rest.extend(pieces[1..].iter().map(|&piece| (piece, Some(index))));
        }
        self.record(Change::SetFaces(firsts));
        self.add_faces(rest);
        if middles.len() == 1 { middles } else { [vertices, &middles].concat() }
    }

    pub(crate) fn flip(&mut self, vertices: &[u32]) {
        self.record(Change::SetFaces(
            self.faces_with(3, vertices).into_iter().map(|(index, [a, b, c])| (index, [a, c, b])).collect(),
        ));
    }

    /// The vertices, and all that share a named part with them or, outside the parts, are joined to them.
    pub(crate) fn linked(&self, vertices: &[u32]) -> Vec<u32> {
        let labels = self.mesh.labels();
        let mut ring = vec![Vec::new(); self.mesh.vertices.len()];
        for (face, _) in self.mesh.faces.iter().zip(&labels).filter(|(_, label)| label.is_none()) {
            face.iter().for_each(|&corner| ring[corner as usize].extend(face));
        }
        let mut found: indexmap::IndexSet<u32> = vertices.iter().copied().collect();
        let mut next = 0;
        while let Some(&vertex) = found.get_index(next) {
            found.extend(&ring[vertex as usize]);
            next += 1;
        }
        for name in
            self.by_part(self.faces_with(1, vertices).into_iter().map(|(face, _)| (face, face))).into_keys()
        {
            found.extend(self.mesh.parts[&name].iter().flat_map(|&face| self.mesh.faces[face as usize]));
        }
        found.into_iter().collect()
    }
}
