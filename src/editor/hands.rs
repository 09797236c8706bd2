use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The modeler's hands at one moment, whatever device they hold.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hands {
    /// Seconds since any fixed moment.
    pub time: f64,
    /// The 3D cursor in the scene's frame, or nothing while tracking is lost.
    pub cursor: Option<DVec3>,
    /// Whether the device only points, as a mouse does. A selection box then reaches through every depth.
    pub flat: bool,
    /// Whether the pincers are closed.
    pub pinch: bool,
    /// The buttons under the other hand.
    pub buttons: Buttons,
    /// How far the head is turned to the right, in radians.
    pub head_yaw: f64,
    /// What was asked for by key at this moment, in order.
    pub commands: Vec<Command>,
}

/// Three buttons that change what a pinch means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons {
    /// Adds: to the selection, a copy, or a vertex.
    pub left: bool,
    /// Takes from the selection. With `right`, creates faces.
    pub middle: bool,
    /// Browses viewpoints as the head turns.
    pub right: bool,
}

/// An operation that needs no gesture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// Adds a vertex at the cursor, and adds it to the selection.
    AddVertex,
    /// Joins the selected vertices into a strip, in the order of their selection.
    CreateFaces,
    /// Removes the selected vertices and their faces.
    Delete,
    /// Selects every vertex.
    SelectAll,
    /// Abandons the gesture in progress or, with none, empties the selection.
    Cancel,
    /// Takes back the last edit.
    Undo,
    /// Repeats the last undone edit.
    Redo,
    /// Steps through the viewpoints; positive is to the right.
    Browse(isize),
    /// Goes to a viewpoint, counted from 0.
    GoTo(usize),
}
