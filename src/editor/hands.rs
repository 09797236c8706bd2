use glam::{DQuat, DVec3};

use super::{Command, Look};
use crate::geometry::Rigid;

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
    /// Whether a flat device points through the right eye's picture, and not the left's.
    pub right_eye: bool,
    /// How the pincers are turned in the scene, if that is tracked.
    pub turn: Option<DQuat>,
    /// Whether the pincers are closed.
    pub pinch: bool,
    /// The buttons under the other hand.
    pub buttons: Buttons,
    /// How far the head is turned to the right, in radians.
    pub head_yaw: f64,
    /// The head's pose as a camera in the scene, while the modeler walks through it in a headset.
    pub walker: Option<Rigid>,
    /// How the modeler looks at the scene, if not through the whole of a photo.
    pub(crate) look: Option<Look>,
    /// What was asked for by key at this moment, in order.
    pub commands: Vec<Command>,
}

/// Three buttons that change what a pinch means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Buttons {
    /// Adds: to the selection, a copy, or a vertex. With `right`, opens the menu.
    pub left: bool,
    /// Takes from the selection. With `right`, creates faces.
    pub middle: bool,
    /// Browses viewpoints as the head turns.
    pub right: bool,
}
