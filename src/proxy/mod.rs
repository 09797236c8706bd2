//! The editable mesh and its history.

mod change;
mod plane;

use std::sync::atomic::{AtomicU64, Ordering};

use change::Change;
use glam::DVec3;
pub(crate) use plane::{facing_plane, fit_plane};

use crate::geometry::Mesh;

/// A mesh that remembers how it was edited.
///
/// Edits take effect at once and gather into one undo step, which is closed by `commit` or taken back by
/// `cancel`. A step holds only what it changed.
#[derive(Clone, Debug)]
pub struct Proxy {
    mesh: Mesh,
    /// What would take back the step in progress, in the order it was made.
    open: Vec<Change>,
    undo: Vec<Vec<Change>>,
    redo: Vec<Vec<Change>>,
    revision: Revision,
}

/// Tells whatever is derived from a proxy when it is stale. No two states of any proxies share a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    /// Changes with every edit.
    pub shape: u64,
    /// Changes unless vertices only moved.
    pub topology: u64,
}

fn fresh_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Proxy {
    /// A proxy with no history.
    pub fn new(mesh: Mesh) -> Self {
        let revision = Revision { shape: fresh_number(), topology: fresh_number() };
        Self { mesh, open: vec![], undo: vec![], redo: vec![], revision }
    }

    /// The mesh as it is now.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    pub(crate) fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn move_vertices(&mut self, places: Vec<(u32, DVec3)>) {
        // A drag moves the same vertices every frame; only their first places need remembering.
        let repeats = matches!(self.open.last(), Some(Change::MoveVertices(before))
            if before.iter().map(|(vertex, _)| vertex).eq(places.iter().map(|(vertex, _)| vertex)));
        self.record(Change::MoveVertices(places));
        if repeats {
            self.open.pop();
        }
    }

    /// Appends vertices, and returns their indices.
    pub(crate) fn add_vertices(&mut self, positions: impl IntoIterator<Item = DVec3>) -> Vec<u32> {
        let added: Vec<_> = (self.mesh.vertices.len() as u32..).zip(positions).collect();
        let indices = added.iter().map(|&(vertex, _)| vertex).collect();
        self.record(Change::InsertVertices(added));
        indices
    }

    pub(crate) fn add_faces(&mut self, faces: impl IntoIterator<Item = [u32; 3]>) {
        self.record(Change::InsertFaces((self.mesh.faces.len() as u32..).zip(faces).collect()));
    }

    /// Removes vertices with every face that uses one. Later vertices move up to close the gaps.
    pub(crate) fn remove_vertices(&mut self, vertices: &[u32]) {
        let doomed = self.membership(vertices);
        let faces = (0..).zip(&self.mesh.faces).filter(|(_, face)| face.iter().any(|&v| doomed[v as usize]));
        self.record(Change::RemoveFaces(faces.map(|(index, _)| index).collect()));
        self.record(Change::RemoveVertices(
            (0..).zip(doomed).filter_map(|(v, gone)| gone.then_some(v)).collect(),
        ));
    }

    /// Copies vertices and the faces that lie wholly among them. Returns the copies, in the same order.
    pub(crate) fn duplicate(&mut self, vertices: &[u32]) -> Vec<u32> {
        let mut copy_of = vec![None; self.mesh.vertices.len()];
        let positions: Vec<_> = vertices.iter().map(|&vertex| self.mesh.vertices[vertex as usize]).collect();
        let copies = self.add_vertices(positions);
        vertices.iter().zip(&copies).for_each(|(&vertex, &copy)| copy_of[vertex as usize] = Some(copy));
        let copy_face = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|vertex| copy_of[vertex as usize]);
            Some([a?, b?, c?])
        };
        self.add_faces(self.mesh.faces.iter().filter_map(copy_face).collect::<Vec<_>>());
        copies
    }

    /// For each vertex of the mesh, whether it is one of `vertices`.
    pub(crate) fn membership(&self, vertices: &[u32]) -> Vec<bool> {
        let mut is_member = vec![false; self.mesh.vertices.len()];
        vertices.iter().for_each(|&vertex| is_member[vertex as usize] = true);
        is_member
    }

    /// Closes the step in progress, and says whether it changed anything.
    pub(crate) fn commit(&mut self) -> bool {
        let changed = !self.open.is_empty();
        if changed {
            self.undo.push(std::mem::take(&mut self.open));
            self.redo.clear();
        }
        changed
    }

    /// Takes back the step in progress.
    pub(crate) fn cancel(&mut self) {
        let open = std::mem::take(&mut self.open);
        self.play_back(open);
    }

    /// Takes back the last finished step, and says whether there was one.
    pub(crate) fn undo(&mut self) -> bool {
        self.cancel();
        let redo = self.undo.pop().map(|step| self.play_back(step));
        redo.map(|step| self.redo.push(step)).is_some()
    }

    /// Repeats the last undone step, and says whether there was one.
    pub(crate) fn redo(&mut self) -> bool {
        self.cancel();
        let undo = self.redo.pop().map(|step| self.play_back(step));
        undo.map(|step| self.undo.push(step)).is_some()
    }

    fn play_back(&mut self, step: Vec<Change>) -> Vec<Change> {
        step.into_iter().rev().map(|change| self.apply(change)).collect()
    }

    fn record(&mut self, change: Change) {
        if !change.is_empty() {
            let inverse = self.apply(change);
            self.open.push(inverse);
        }
    }

    fn apply(&mut self, change: Change) -> Change {
        self.revision.shape = fresh_number();
        if !matches!(change, Change::MoveVertices(_)) {
            self.revision.topology = fresh_number();
        }
        change.apply(&mut self.mesh)
    }
}
