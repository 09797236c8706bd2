//! Tracked pincers and glasses.

use glam::DVec3;

use super::reach::Reach;
use super::setup::Setup;
use crate::capture::Viewpoint;
use crate::editor::{Buttons, Hands};
use crate::tracking::{Frame, Grip};

pub(crate) struct Props {
    pub grip: Grip,
    glasses: Option<String>,
    reach: Reach,
    head_yaw: f64,
}

impl Props {
    pub fn new(setup: &Setup) -> Self {
        Self {
            grip: Grip::new(&setup.rig).expect("every setup has the built-in pincers at least"),
            glasses: setup.rig.glasses.as_ref().map(|glasses| glasses.body.clone()),
            reach: Reach::new(setup.workspace),
            head_yaw: 0.0,
        }
    }

    /// Makes the hand's next place stand for the middle of the screen.
    pub fn recentre(&mut self) {
        self.reach.sit_at(None);
    }

    pub fn read(&mut self, frame: &Frame, viewpoint: &Viewpoint, buttons: Buttons) -> Hands {
        if let Some(head) = self.glasses.as_ref().and_then(|name| frame.pose(name)) {
            let across = frame.up.to_z_up() * head.rotation * DVec3::X;
            self.head_yaw = -across.y.atan2(across.x);
        }
        let cursor = self
            .grip
            .follow(frame)
            .map(|tip| self.reach.cursor(tip, frame.up, viewpoint, buttons.right, self.grip.is_closed));
        Hands { cursor, pinch: self.grip.is_closed, buttons, head_yaw: self.head_yaw, ..Hands::default() }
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
            let mut props = Props::new(&Setup::default());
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
