//! Exchanging some faces for others, which most operations on faces end with.

use std::collections::HashSet;

use super::{Change, Proxy};
use crate::geometry::{Plane, flags_of, indices_where, sides, triangulate, undirected};

#[derive(Clone, Copy)]
pub(crate) struct NewFace {
    pub corners: [u32; 3],
    /// The face whose part it joins.
    pub parent: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Patch {
    pub removed: Vec<u32>,
    pub added: Vec<NewFace>,
}

impl Patch {
    pub fn add(&mut self, faces: impl IntoIterator<Item = [u32; 3]>, parent: Option<u32>) {
        let is_whole = |[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
        self.added.extend(faces.into_iter().filter(is_whole).map(|corners| NewFace { corners, parent }));
    }

    /// Puts faces in the place of `old`, and into their part.
    pub fn replace(&mut self, old: &[u32], new: impl IntoIterator<Item = [u32; 3]>) {
        self.removed.extend(old);
        self.add(new, old.first().copied());
    }
}

/// The two faces between an edge and its copy.
pub(super) fn quad([a, b]: [u32; 2], [above_a, above_b]: [u32; 2]) -> [[u32; 3]; 2] {
    [[a, b, above_b], [a, above_b, above_a]]
}

impl Proxy {
    /// Returns the new faces, in their order. The lines and vertices that only the removed faces used go with them,
    /// so vertices may be renumbered.
    pub(crate) fn patch(&mut self, Patch { mut removed, added }: Patch) -> Vec<u32> {
        removed.sort_unstable();
        removed.dedup();
        let count = added.len() as u32;
        let old_corners = self.mesh.vertices_of(&removed);
        let mut old_lines: HashSet<[u32; 2]> = self.lines_along(&removed).into_iter().collect();
        self.add_faces(added);
        self.remove_faces(removed);
        if !old_lines.is_empty() {
            for side in self.mesh.faces.iter().copied().flat_map(sides) {
                old_lines.remove(&undirected(side));
            }
            self.set_lines(
                self.mesh
                    .lines
                    .iter()
                    .copied()
                    .filter(|&line| !old_lines.contains(&undirected(line)))
                    .collect(),
            );
        }
        self.remove_unused(&old_corners);
        let end = self.mesh.faces.len() as u32;
        (end - count..end).collect()
    }

    /// Removes faces, but leaves the vertices that others use.
    pub(crate) fn delete_faces(&mut self, faces: &[u32]) {
        self.patch(Patch { removed: faces.to_vec(), added: vec![] });
    }

    /// Those of some vertices that no face or line uses, ascending.
    pub(crate) fn unused_among(&self, vertices: &[u32]) -> Vec<u32> {
        let mut is_unused = flags_of(vertices, self.mesh.vertices.len());
        let used = self.mesh.faces.as_flattened().iter().chain(self.mesh.lines.as_flattened());
        used.for_each(|&vertex| is_unused[vertex as usize] = false);
        indices_where(&is_unused)
    }

    pub(super) fn remove_unused(&mut self, vertices: &[u32]) {
        self.record(Change::RemoveVertices(self.unused_among(vertices)));
    }

    /// The lines that are sides of some faces, each once.
    pub(super) fn lines_along(&self, faces: &[u32]) -> Vec<[u32; 2]> {
        let mut lines: HashSet<[u32; 2]> = self.mesh.lines.iter().copied().map(undirected).collect();
        let all = faces.iter().flat_map(|&face| sides(self.mesh.faces[face as usize]));
        all.map(undirected).filter(|side| lines.remove(side)).collect()
    }

    /// Keeps each line once, and none that has no length.
    pub(super) fn set_lines(&mut self, mut lines: Vec<[u32; 2]>) {
        let mut seen = HashSet::new();
        lines.retain(|&[a, b]| a != b && seen.insert(undirected([a, b])));
        if lines != self.mesh.lines {
            self.record(Change::SetLines(lines));
        }
    }

    pub(super) fn add_lines(&mut self, lines: &[[u32; 2]]) {
        self.set_lines([&self.mesh.lines, lines].concat());
    }

    /// Faces for an outline that is flat or nearly so, as [`triangulate`] takes it from the front of a plane.
    pub(crate) fn faces_within(
        &self,
        plane: Plane,
        outline: &[[u32; 2]],
        inner: &[[u32; 2]],
    ) -> Option<Vec<[u32; 3]>> {
        let chart = plane.chart();
        triangulate(outline, inner, |vertex| chart(self.mesh.vertices[vertex as usize]))
    }
}
