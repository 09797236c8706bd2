//! The editable mesh and its history.

mod change;
mod figures;
mod history;
mod plane;
mod primitive;
mod tools;

use std::sync::atomic::{AtomicU64, Ordering};

use change::Change;
pub use figures::{
    Anchor, Axis, Bend, Colour, Cut, DefaultCamera, Figures, Ground, Light, Object, Paint, Stretch,
};
use glam::DVec3;
use history::UndoStep;
pub(crate) use history::{Event, History};
pub(crate) use plane::{facing_plane, fit_plane};
pub use primitive::Primitive;

use crate::geometry::{Mesh, fit_affine};

/// The released name of [`DefaultCamera`].
#[deprecated = "use `DefaultCamera`"]
pub type Home = DefaultCamera;

/// The part of a fitted proxy that closes its background.
pub(crate) const BACKGROUND: &str = "background";

/// A mesh and its figures, which remember how they were edited.
///
/// Edits take effect at once and gather into one undo step, which is closed by `commit` or taken back by
/// `cancel`. A step holds only what it changed.
#[derive(Clone, Debug)]
pub struct Proxy {
    mesh: Mesh,
    figures: Figures,
    /// What would take back the step in progress.
    open: UndoStep,
    history: History,
    revision: Revision,
}

/// Tells whatever is derived from a proxy when it is stale. No two states of any proxies share a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    /// Changes with every edit.
    pub shape: u64,
    /// Changes with the vertices' number, the faces and the parts.
    pub topology: u64,
}

fn fresh_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Proxy {
    /// A proxy with no figures and no history.
    pub fn new(mesh: Mesh) -> Self {
        Self::with_history(mesh, Figures::default(), History::default())
    }

    pub(crate) fn with_history(mesh: Mesh, figures: Figures, history: History) -> Self {
        Self {
            mesh,
            figures,
            open: vec![],
            history,
            revision: Revision { shape: fresh_number(), topology: fresh_number() },
        }
    }

    /// The mesh as it is now.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// Its painted objects, cuts and lights.
    pub fn figures(&self) -> &Figures {
        &self.figures
    }

    pub(crate) fn set_figures(&mut self, figures: Figures) {
        if figures != self.figures {
            // As with a drag of vertices, only the first of a run needs remembering.
            let repeats = matches!(self.open.last(), Some(Change::SetFigures(_)));
            self.record(Change::SetFigures(figures.into()));
            self.open.pop_if(|_| repeats);
        }
    }

    /// Makes the figures follow the step in progress: they forget deleted parts, and go along with moved ones.
    fn settle_figures(&mut self) {
        let mut figures = self.figures.clone();
        figures.prune(&self.mesh);
        if let ([Change::MoveVertices(before)], false) = (&self.open[..], figures.is_empty()) {
            let moved = self.membership(&before.iter().map(|&(vertex, _)| vertex).collect::<Vec<_>>());
            let has_moved = |part: &str| {
                let mut corners =
                    self.mesh.parts[part].iter().flat_map(|&face| self.mesh.faces[face as usize]);
                corners.all(|corner| moved[corner as usize])
            };
            let pairs: Vec<_> =
                before.iter().map(|&(vertex, place)| [place, self.mesh.vertices[vertex as usize]]).collect();
            fit_affine(&pairs).into_iter().for_each(|motion| figures.carry(motion, has_moved));
        }
        self.set_figures(figures);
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
        self.settle_figures();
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
    fn play(&mut self, step: UndoStep) -> Option<UndoStep> {
        let mut inverse = Vec::with_capacity(step.len());
        for change in step.into_iter().rev() {
            if !change.fits(&self.mesh) {
                inverse.into_iter().rev().for_each(|change| drop(self.apply(change)));
                return None;
            }
            inverse.push(self.apply(change));
        }
        // Figures that were edited by hand since the step may name a part that it takes away.
        let mut pruned = self.figures.clone();
        pruned.prune(&self.mesh);
        if pruned != self.figures {
            inverse.push(self.apply(Change::SetFigures(pruned.into())));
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
        if !matches!(change, Change::MoveVertices(_) | Change::SetFigures(_)) {
            self.revision.topology = fresh_number();
        }
        change.apply(&mut self.mesh, &mut self.figures)
    }
}
