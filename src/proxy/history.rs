//! The steps that can be undone and redone, and the events from which they can be rebuilt.

use serde::{Deserialize, Serialize};

use super::change::Change;

/// Changes that are applied from the last to the first.
pub(super) type UndoStep = Vec<Change>;

/// Something that happened to the mesh. Each step in it leads back to the mesh as it was before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    Did(UndoStep),
    Undid(UndoStep),
    Redid(UndoStep),
    /// Every length was multiplied by this.
    Scaled(f64),
}

impl Event {
    pub fn scale(&mut self, factor: f64) {
        if let Self::Did(step) | Self::Undid(step) | Self::Redid(step) = self {
            step.iter_mut().for_each(|change| change.scale(factor));
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub(super) undo: Vec<UndoStep>,
    pub(super) redo: Vec<UndoStep>,
}

impl History {
    /// Any tail of a list of events gives a sound history, only a shorter one.
    pub fn note(&mut self, event: Event) {
        match event {
            Event::Did(step) => {
                self.redo.clear();
                self.undo.push(step);
            }
            Event::Undid(step) => {
                self.undo.pop();
                self.redo.push(step);
            }
            Event::Redid(step) => {
                self.redo.pop();
                self.undo.push(step);
            }
            Event::Scaled(factor) => {
                self.undo.iter_mut().chain(&mut self.redo).flatten().for_each(|change| change.scale(factor))
            }
        }
    }
}
