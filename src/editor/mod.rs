//! Turns what the hands do into edits of the proxy. It knows no device and no display.

mod commands;
mod gesture;
mod hands;
#[cfg(test)]
mod tests;

use gesture::Gesture;
use glam::DVec3;
pub use hands::{Buttons, Command, Hands};

use crate::capture::Viewpoint;
use crate::geometry::Mesh;
use crate::proxy::Proxy;

/// How far from the cursor a vertex can be pinched, as a share of its distance from the eyes.
pub(crate) const REACH: f64 = 0.02;
/// Depth is harder to judge than direction, so the reach is this much longer along the line of sight.
const DEPTH_LENIENCY: f64 = 3.0;
/// The turn of the head that steps to the next viewpoint.
const TURN_PER_STEP: f64 = 3f64.to_radians();

/// The proxy, the selection and the gesture in progress.
#[derive(Debug)]
pub struct Editor {
    proxy: Proxy,
    /// In the order of selection.
    selection: Vec<u32>,
    viewpoints: Vec<Viewpoint>,
    current: usize,
    gesture: Option<Gesture>,
    /// The head's yaw and the viewpoint when browsing began.
    browsing_from: Option<(f64, usize)>,
    /// The hands as last seen, with the pinch as it was when last tracked.
    hands: Hands,
    /// The mesh after the last finished edit, until it is collected.
    unsaved: Option<Mesh>,
    message: &'static str,
}

impl Editor {
    /// Starts at the first viewpoint.
    ///
    /// # Panics
    /// If there is no viewpoint.
    pub fn new(mesh: Mesh, viewpoints: Vec<Viewpoint>) -> Self {
        assert!(!viewpoints.is_empty(), "an editor needs a viewpoint");
        Self {
            proxy: Proxy::new(mesh),
            selection: vec![],
            viewpoints,
            current: 0,
            gesture: None,
            browsing_from: None,
            hands: Hands::default(),
            unsaved: None,
            message: "",
        }
    }

    /// Acts on the next state of the hands.
    pub fn update(&mut self, hands: &Hands) {
        let before = std::mem::replace(&mut self.hands, hands.clone());
        let chord = |buttons: Buttons| buttons.middle && buttons.right;
        if chord(hands.buttons) && !chord(before.buttons) && self.gesture.is_none() {
            self.run(Command::CreateFaces);
        }
        self.browse_by_head();
        match hands.cursor {
            // Lost tracking says nothing about the pinch, so the gesture holds.
            None => self.hands.pinch = before.pinch,
            Some(cursor) if hands.pinch && !before.pinch => self.press(cursor),
            Some(cursor) if hands.pinch => self.drag(cursor),
            Some(_) if before.cursor.is_none() => self.release_unseen(),
            Some(cursor) => self.release(cursor),
        }
        hands.commands.iter().for_each(|&command| self.run(command));
    }

    /// The mesh as the last finished edit left it, once for each time that it changed.
    pub fn take_unsaved(&mut self) -> Option<Mesh> {
        self.unsaved.take()
    }

    /// The proxy, with any drag in progress.
    pub fn proxy(&self) -> &Proxy {
        &self.proxy
    }

    /// The selected vertices, in the order of selection.
    pub fn selection(&self) -> &[u32] {
        &self.selection
    }

    /// Where the modeler is looking from.
    pub fn viewpoint(&self) -> &Viewpoint {
        &self.viewpoints[self.current]
    }

    /// The index of the current viewpoint, and how many there are.
    pub fn position(&self) -> (usize, usize) {
        (self.current, self.viewpoints.len())
    }

    pub(crate) fn hands(&self) -> &Hands {
        &self.hands
    }

    /// What the last edit did, or why it did nothing.
    pub(crate) fn message(&self) -> &str {
        self.message
    }

    /// The vertex that a pinch at `cursor` would take.
    pub(crate) fn vertex_in_reach(&self, cursor: DVec3) -> Option<u32> {
        let (sight, distance) = (cursor - self.viewpoint().middle().centre()).normalize_and_length();
        let miss = |vertex: DVec3| {
            let offset = vertex - cursor;
            offset.length_squared() - offset.dot(sight).powi(2) * (1.0 - DEPTH_LENIENCY.powi(-2))
        };
        let misses = (0..).zip(&self.proxy.mesh().vertices).map(|(index, &vertex)| (index, miss(vertex)));
        let near = misses.filter(|&(_, miss)| miss <= (REACH * distance).powi(2));
        // Of vertices in one place, a selected one wins, so that a fresh copy can be pulled off its original.
        let rank = |&(index, miss): &(u32, f64)| (miss.max(0.0).to_bits(), !self.selection.contains(&index));
        near.min_by_key(rank).map(|(index, _)| index)
    }

    fn browse_by_head(&mut self) {
        let Hands { buttons, head_yaw, .. } = self.hands;
        if !buttons.right || buttons.middle {
            self.browsing_from = None;
            return;
        }
        let (yaw, start) = *self.browsing_from.get_or_insert((head_yaw, self.current));
        let turn = (head_yaw - yaw).sin().atan2((head_yaw - yaw).cos());
        self.go_to(start.saturating_add_signed((turn / TURN_PER_STEP) as isize));
    }

    fn go_to(&mut self, viewpoint: usize) {
        self.current = viewpoint.min(self.viewpoints.len() - 1);
    }

    /// Closes the edit in progress.
    fn finish(&mut self, message: &'static str) {
        if self.proxy.commit() {
            self.changed(message);
        }
    }

    fn changed(&mut self, message: &'static str) {
        self.unsaved = Some(self.proxy.mesh().clone());
        self.message = message;
    }
}
