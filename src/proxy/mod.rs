//! The editable mesh and its history.

mod change;
mod history;
mod plane;
mod primitive;
mod tools;

use std::sync::atomic::{AtomicU64, Ordering};

use change::Change;
use glam::DVec3;
use history::Step;
pub(crate) use history::{Event, History};
pub(crate) use plane::{facing_plane, fit_plane};
pub use primitive::Primitive;

use crate::geometry::Mesh;

/// The part of a fitted proxy that closes its background.
pub(crate) const BACKGROUND: &str = "background";

/// A mesh that remembers how it was edited.
///
/// Edits take effect at once and gather into one undo step, which is closed by `commit` or taken back by
/// `cancel`. A step holds only what it changed.
#[derive(Clone, Debug)]
pub struct Proxy {
    mesh: Mesh,
    /// What would take back the step in progress.
    open: Step,
    history: History,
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
        Self::with_history(mesh, History::default())
    }

    pub(crate) fn with_history(mesh: Mesh, history: History) -> Self {
        Self {
            mesh,
            open: vec![],
            history,
            revision: Revision { shape: fresh_number(), topology: fresh_number() },
        }
    }

    /// The mesh as it is now.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    pub(crate) fn revision(&self) -> Revision {
        self.revision
    }

    pub(crate) fn move_vertices(&mut self, places: Vec<(u32, DVec3)>) {
        if places.iter().all(|&(vertex, place)| self.mesh.vertices[vertex as usize] == place) {
            return;
        }
        // A drag moves the same vertices every frame; only their first places need remembering.
        let repeats = matches!(self.open.last(), Some(Change::MoveVertices(before))
            if before.iter().map(|(vertex, _)| vertex).eq(places.iter().map(|(vertex, _)| vertex)));
        self.record(Change::MoveVertices(places));
        if repeats {
            self.open.pop();
        }
    }

    /// Closes the step in progress, if it changed anything.
    pub(crate) fn commit(&mut self) -> Option<Event> {
        let step = Some(std::mem::take(&mut self.open)).filter(|step| !step.is_empty())?;
        Some(self.note(Event::Did(step)))
    }

    /// Takes back the step in progress.
    pub(crate) fn cancel(&mut self) {
        let open = std::mem::take(&mut self.open);
        self.play(open);
    }

    /// Takes back the last finished step, if there is one.
    pub(crate) fn undo(&mut self) -> Option<Event> {
        self.cancel();
        let back = self.play(self.history.undo.last()?.clone())?;
        Some(self.note(Event::Undid(back)))
    }

    /// Repeats the last undone step, if there is one.
    pub(crate) fn redo(&mut self) -> Option<Event> {
        self.cancel();
        let back = self.play(self.history.redo.last()?.clone())?;
        Some(self.note(Event::Redid(back)))
    }

    fn note(&mut self, event: Event) -> Event {
        self.history.note(event.clone());
        event
    }

    /// Applies a whole step and returns its inverse, or applies none of one that does not fit.
    fn play(&mut self, step: Step) -> Option<Step> {
        let mut inverse = Vec::with_capacity(step.len());
        for change in step.into_iter().rev() {
            if !change.fits(&self.mesh) {
                inverse.into_iter().rev().for_each(|change| drop(self.apply(change)));
                return None;
            }
            inverse.push(self.apply(change));
        }
        Some(inverse)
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
