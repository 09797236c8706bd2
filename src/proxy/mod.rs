//! The editable mesh and its history.

mod bars;
mod change;
mod cleaning;
mod derived;
mod extrusion;
mod figures;
mod filling;
mod frame;
mod history;
mod inset;
mod knife;
mod patch;
mod plane;
mod primitive;
mod shaping;
mod surfaces;
#[cfg(test)]
mod tests;
mod tools;

use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use bars::{BarEnd, Bars};
use change::Change;
pub use cleaning::Cleaned;
use derived::Derived;
pub(crate) use derived::Hit;
pub(crate) use extrusion::Push;
pub use figures::{
    Anchor, Axis, Bend, Colour, Cut, DefaultCamera, Figures, Ground, Light, Mirror, Object, Paint, Stretch,
    Surroundings,
};
pub use frame::Landmarks;
pub(crate) use frame::{Placement, WorkingFrame};
use glam::DVec3;
use history::UndoStep;
pub(crate) use history::{Event, History};
pub(crate) use inset::Inset;
pub(crate) use knife::Stroke;
pub(crate) use patch::{NewFace, Patch};
pub(crate) use plane::{facing_plane, fit_plane};
pub use primitive::Primitive;
pub(crate) use surfaces::Revolution;

use crate::formats::masks::{PhotoEdit, PhotoEdits};
use crate::geometry::{CameraPath, CameraPaths, Mesh, fit_affine};

/// The released name of [`DefaultCamera`].
#[deprecated = "use `DefaultCamera`"]
pub type Home = DefaultCamera;

/// The part of a fitted proxy that closes its background.
pub(crate) const BACKGROUND: &str = "background";

/// Why an operation was not done, in words for the modeler. What it began is taken back by [`Proxy::cancel`].
pub(crate) type Refusal = String;

/// What the coordinates' unit stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    /// Takes a length in memory to one in the project's files.
    pub factor: f64,
    /// Whether those are metres.
    pub is_metric: bool,
}

/// All of a proxy that is stored.
#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    pub mesh: Mesh,
    pub figures: Figures,
    pub frame: WorkingFrame,
    pub scale: Scale,
    pub photo_edits: PhotoEdits,
    pub paths: CameraPaths,
}

impl Snapshot {
    /// The same thing, with every coordinate multiplied.
    pub fn scaled(mut self, factor: f64) -> Self {
        self.mesh.vertices.iter_mut().for_each(|vertex| *vertex *= factor);
        self.figures.scale(factor);
        self.frame.scale(factor);
        self.paths.values_mut().for_each(|path| path.scale(factor));
        self.scale.factor /= factor;
        self
    }
}

/// A mesh and its figures, which remember how they were edited.
///
/// Edits take effect at once and gather into one undo step, which is closed by `commit` or taken back by
/// `cancel`. A step holds only what it changed.
#[derive(Clone, Debug)]
pub struct Proxy {
    mesh: Mesh,
    figures: Figures,
    frame: WorkingFrame,
    scale: Scale,
    /// These two are no part of the mesh, but share its history.
    photo_edits: PhotoEdits,
    paths: CameraPaths,
    /// The faces that are put out of the way, ascending. That is a way of looking, so it is neither stored nor undone.
    hidden: Vec<u32>,
    derived: Derived,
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
        let frame = WorkingFrame::unplaced(DVec3::Z);
        let scale = Scale { factor: 1.0, is_metric: false };
        Self::with_history(
            Snapshot {
                mesh,
                figures: Figures::default(),
                frame,
                scale,
                photo_edits: PhotoEdits::new(),
                paths: CameraPaths::new(),
            },
            History::default(),
        )
    }

    pub(crate) fn with_history(
        Snapshot { mut mesh, figures, frame, scale, photo_edits, paths }: Snapshot,
        history: History,
    ) -> Self {
        mesh.lines = mesh.sound_lines().collect();
        Self {
            mesh,
            figures,
            frame,
            scale,
            photo_edits,
            paths,
            hidden: vec![],
            derived: Derived::default(),
            open: vec![],
            history,
            revision: Revision { shape: fresh_number(), topology: fresh_number() },
        }
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot {
            mesh: self.mesh.clone(),
            figures: self.figures.clone(),
            frame: self.frame,
            scale: self.scale,
            photo_edits: self.photo_edits.clone(),
            paths: self.paths.clone(),
        }
    }

    pub(crate) fn scale(&self) -> Scale {
        self.scale
    }

    /// Declares that one unit of the coordinates is so many metres.
    pub(crate) fn set_metres_per_unit(&mut self, metres: f64) {
        if self.scale != (Scale { factor: metres, is_metric: true }) {
            self.record(Change::Rescale { factor: metres / self.scale.factor, is_metric: true });
        }
    }

    pub(crate) fn photo_edits(&self) -> &PhotoEdits {
        &self.photo_edits
    }

    pub(crate) fn edit_photo(&mut self, name: &str, change: impl FnOnce(&mut PhotoEdit)) {
        let before = self.photo_edits.get(name).cloned().unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            self.record(Change::EditPhoto(name.into(), after));
        }
    }

    pub(crate) fn paths(&self) -> &CameraPaths {
        &self.paths
    }

    /// With nothing, the path is removed.
    pub(crate) fn set_path(&mut self, name: &str, path: Option<CameraPath>) -> Result<(), Refusal> {
        path.iter().try_for_each(|path| path.check(name))?;
        if self.paths.get(name) != path.as_ref() {
            self.record(Change::SetPath(name.into(), path));
        }
        Ok(())
    }

    pub(crate) fn hidden(&self) -> &[u32] {
        &self.hidden
    }

    pub(crate) fn set_hidden(&mut self, mut faces: Vec<u32>) {
        faces.sort_unstable();
        faces.dedup();
        self.hidden = faces;
        self.note_new_topology();
    }

    fn note_new_topology(&mut self) {
        self.revision = Revision { shape: fresh_number(), topology: fresh_number() };
        self.derived = Derived::default();
    }

    pub(crate) fn can_undo(&self) -> bool {
        !self.history.undo.is_empty()
    }

    pub(crate) fn can_redo(&self) -> bool {
        !self.history.redo.is_empty()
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
        self.take_back_to(0);
        self.derived.note_end_of_step();
    }

    /// Takes back all but the first so many changes of the step in progress.
    fn take_back_to(&mut self, kept: usize) {
        let rest = self.open.split_off(kept);
        self.play(rest);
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
        self.derived.note_end_of_step();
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
        match change {
            Change::MoveVertices(_) => {
                self.revision.shape = fresh_number();
                self.derived.note_move(&self.mesh);
            }
            Change::SetFigures(_) | Change::SetFrame(_) => self.revision.shape = fresh_number(),
            Change::Rescale { .. } | Change::EditPhoto(..) | Change::SetPath(..) => {}
            _ => self.note_new_topology(),
        }
        change.apply(self)
    }
}
