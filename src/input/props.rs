//! Tracked pincers, the props that stand for tools, the board and the glasses.

use glam::DVec3;
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::reach::Reach;
use super::setup::Setup;
use crate::capture::Viewpoint;
use crate::editor::{Buttons, Command, Hands, Tool};
use crate::tracking::{Frame, Grip};

/// How near the board's origin it is pinched, in metres.
const BOARD_REACH: f64 = 0.05;

pub(crate) struct Props {
    /// The prop that has the cursor.
    pub grip: Grip,
    others: Vec<Grip>,
    /// Whether the editor has yet to hear that it was picked up.
    is_new: bool,
    glasses: Option<String>,
    board: Option<String>,
    holds_board: bool,
    reach: Reach,
    head_yaw: f64,
}

fn tool_named(name: &str) -> Result<Tool, serde::de::value::Error> {
    Tool::deserialize(name.into_deserializer())
}

impl Props {
    /// Says which of the rig's tools there is no such thing as.
    pub fn new(setup: &Setup) -> Result<Self, String> {
        let grip = Grip::new(&setup.rig).expect("every setup has the built-in pincers at least");
        let others: Vec<Grip> = setup.rig.tools.iter().map(Grip::of).collect();
        for name in others.iter().chain([&grip]).filter_map(Grip::tool) {
            tool_named(name).map_err(|error| error.to_string())?;
        }
        Ok(Self {
            is_new: grip.tool().is_some(),
            grip,
            others,
            glasses: setup.rig.glasses.as_ref().map(|glasses| glasses.body.clone()),
            board: setup.rig.board.as_ref().map(|board| board.body.clone()),
            holds_board: false,
            reach: Reach::new(setup.workspace),
            head_yaw: 0.0,
        })
    }

    /// Makes the hand's next place stand for the middle of the screen.
    pub fn recentre(&mut self) {
        self.reach.sit_at(None);
    }

    /// The tip of the prop that has the cursor, in the tracker's frame. Another takes over when it is pinched or is the
    /// only one in sight, but never in the middle of a pinch.
    pub fn follow(&mut self, frame: &Frame) -> Option<DVec3> {
        let mut tip = self.grip.follow(frame);
        for other in &mut self.others {
            let other_tip = other.follow(frame);
            if other_tip.is_some() && !self.grip.is_closed && (tip.is_none() || other.is_closed) {
                std::mem::swap(&mut self.grip, other);
                self.is_new = true;
                tip = other_tip;
            }
        }
        tip
    }

    /// What the editor must be told once another prop has the cursor.
    pub fn take_news(&mut self) -> Option<Command> {
        let tool = self.grip.tool().and_then(|name| tool_named(name).ok());
        std::mem::take(&mut self.is_new).then(|| tool.map_or(Command::PutDown, Command::Ready))
    }

    pub fn read(&mut self, frame: &Frame, viewpoint: &Viewpoint, buttons: Buttons) -> Hands {
        if let Some(head) = self.glasses.as_ref().and_then(|name| frame.pose(name)) {
            let across = frame.up.to_z_up() * head.rotation * DVec3::X;
            self.head_yaw = -across.y.atan2(across.x);
        }
        let was_closed = self.grip.is_closed;
        let tip = self.follow(frame);
        let is_closed = self.grip.is_closed;
        let cursor = tip.map(|tip| self.reach.cursor(tip, frame.up, viewpoint, buttons.right, is_closed));
        let scene_from_tracker = self.reach.rotation(frame.up, viewpoint);

        let board = self.board.as_ref().and_then(|name| frame.pose(name));
        let is_at_board =
            board.zip(tip).is_some_and(|(board, tip)| board.translation.distance(tip) < BOARD_REACH);
        self.holds_board = is_closed && (self.holds_board || !was_closed && is_at_board);
        let work_plane = board.zip(cursor).filter(|_| self.holds_board).map(|(board, origin)| {
            Command::WorkPlane { origin, normal: scene_from_tracker * board.rotation * DVec3::Z }
        });
        // A tool must be in hand before the pinch that starts it.
        let news = self.take_news();
        Hands {
            cursor,
            turn: self.grip.rotation(frame).map(|rotation| scene_from_tracker * rotation),
            pinch: is_closed && !self.holds_board && news.is_none(),
            buttons,
            head_yaw: self.head_yaw,
            commands: news.into_iter().chain(work_plane).collect(),
            ..Hands::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, dvec3};

    use super::*;
    use crate::geometry::Rigid;
    use crate::testing::capture_from;
    use crate::tracking::{Body, Up};

    fn frame(up: Up, hand: DVec3, turn_left: f64) -> Frame {
        let from_z_up = Rigid::new(up.to_z_up().inverse(), DVec3::ZERO);
        let body = |name, rotation| Body::new(name, Some(from_z_up * Rigid::new(rotation, hand)));
        let bodies = ["pincer_thumb", "pincer_finger", "glasses"]
            .map(|name| body(name, DQuat::from_rotation_z(turn_left)));
        Frame { bodies: bodies.to_vec(), up, ..Frame::default() }
    }

    #[test]
    fn the_cursor_follows_the_hand_and_stays_put_while_browsing() {
        let capture = capture_from([DVec3::ZERO, DVec3::X]);
        let [first, second] = [0, 1].map(|view| Viewpoint::of_photo(&capture, view, 0.064));
        for up in [Up::Y, Up::Z] {
            let mut props = Props::new(&Setup::default()).unwrap();
            let mut read = |hand, viewpoint, right| {
                props.read(&frame(up, hand, 0.2), viewpoint, Buttons { right, ..Buttons::default() })
            };
            assert!(read(DVec3::ONE, &first, false).cursor.unwrap().distance(dvec3(0.0, 0.0, 4.0)) < 1e-9);
            // Half a metre crosses the picture, which is 5.12 wide at the subject.
            let moved = read(DVec3::ONE + dvec3(0.25, 0.1, 0.05), &first, false);
            assert!(moved.cursor.unwrap().distance(dvec3(2.56, -0.512, 5.024)) < 1e-9);
            assert!((moved.head_yaw + 0.2).abs() < 1e-9);
            read(DVec3::ZERO, &first, true);
            assert!(read(DVec3::ZERO, &second, false).cursor.unwrap().distance(moved.cursor.unwrap()) < 1e-9);
        }
    }
}
