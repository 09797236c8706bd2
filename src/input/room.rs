//! How the scene stands in the room around a headset, and how hands in the room reach into it.

use glam::{DMat3, DQuat, DVec3, dvec3};

use super::controllers::Hand;
use super::reach::Reach;
use super::setup::Setup;
use crate::capture::{EYE_DISTANCE, Viewpoint};
use crate::editor::{Buttons, Command, Hands};
use crate::geometry::{Camera, Rigid};
use crate::render::present::VirtualScreen;
use crate::tracking::Up;

/// From the head, the place of the hand that puts the cursor in the middle of the hanging picture.
const REST: DVec3 = dvec3(0.1, -0.25, -0.35);

pub(crate) struct Room {
    /// The head when it was last recentred, made level. It faces -z.
    seat: Rigid,
    reach: Reach,
    /// A point of the room is first multiplied by `scale`.
    scene_from_room: Rigid,
    pub scale: f64,
    before: [Hand; 2],
    pub up: DVec3,
}

/// How far a camera is turned to the left of -z.
fn yaw(head: &Camera) -> f64 {
    (-head.right().z).atan2(head.right().x)
}

impl Room {
    pub fn new(setup: &Setup, up: DVec3) -> Self {
        let mut workspace = setup.workspace;
        workspace.facing_deg = 0.0;
        workspace.centre = Some(REST);
        Self {
            seat: Rigid::IDENTITY,
            reach: Reach::new(workspace),
            scene_from_room: Rigid::IDENTITY,
            scale: 1.0,
            before: Default::default(),
            up,
        }
    }

    /// Hangs the picture before the head.
    pub fn recentre(&mut self, eyes: &[Camera; 2]) {
        self.seat =
            Rigid::new(DQuat::from_rotation_y(yaw(&eyes[0])), eyes[0].centre().midpoint(eyes[1].centre()));
        self.reach.sit_at(Some(REST));
    }

    /// Puts a viewpoint where the head is, with the scene upright, and at the size that its baseline implies.
    pub fn enter(&mut self, viewpoint: &Viewpoint, eyes: &[Camera; 2]) {
        let camera = viewpoint.middle();
        let right =
            camera.right().reject_from_normalized(self.up).normalize_or(self.up.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, self.up, right.cross(self.up)))
            * DQuat::from_rotation_y(-yaw(&eyes[0]));
        self.scale = viewpoint.baseline() / EYE_DISTANCE;
        self.pin(rotation, eyes[0].centre().midpoint(eyes[1].centre()), camera.centre());
    }

    fn pin(&mut self, rotation: DQuat, in_room: DVec3, in_scene: DVec3) {
        self.scene_from_room = Rigid::new(rotation, in_scene - rotation * in_room * self.scale);
    }

    pub fn in_scene(&self, point: DVec3) -> DVec3 {
        self.scene_from_room * (point * self.scale)
    }

    pub fn camera_in_scene(&self, eye: &Camera) -> Camera {
        let rotation = self.scene_from_room.rotation * eye.scene_from_camera.rotation;
        Camera { scene_from_camera: Rigid::new(rotation, self.in_scene(eye.centre())), ..*eye }
    }

    /// Where a viewpoint's picture hangs. It subtends what it did at the camera, from the distance at which the eyes
    /// converge on it as the cameras did.
    pub fn screen(&self, viewpoint: &Viewpoint) -> VirtualScreen {
        let lens = viewpoint.middle().lens;
        let viewing_distance =
            (EYE_DISTANCE * viewpoint.screen_depth / viewpoint.baseline()).clamp(0.7, 20.0);
        let centre = lens.unproject(lens.size.as_dvec2() / 2.0);
        let seat_from_screen =
            Rigid::new(DQuat::IDENTITY, dvec3(centre.x, -centre.y, -1.0) * viewing_distance);
        let size = lens.size.as_dvec2() / lens.focal * viewing_distance;
        // An upright photo gets margins, in which there is room for text.
        let size = size.with_x(size.x.max(1.4 * size.y));
        VirtualScreen { room_from_screen: self.seat * seat_from_screen, size, viewing_distance }
    }

    /// One hand moves the scene. Two also turn it about the vertical, and scale it.
    fn grab(&mut self, hands: &[Hand; 2]) {
        // A controller with no grip has the chord of its other two buttons.
        let grabs = |hands: &[Hand; 2], side: usize| {
            hands[side].tip.filter(|_| hands[side].grab || (hands[0].pinch && hands[0].second))
        };
        let rotation = self.scene_from_room.rotation;
        match [0, 1].map(|side| grabs(&self.before, side).zip(grabs(hands, side))) {
            [Some((a, new_a)), Some((b, new_b))] if a.distance(b).min(new_a.distance(new_b)) > 0.03 => {
                let held = self.in_scene(a.midpoint(b));
                let heading = |span: DVec3| (-span.z).atan2(span.x);
                self.scale *= a.distance(b) / new_a.distance(new_b);
                self.pin(
                    rotation * DQuat::from_rotation_y(heading(b - a) - heading(new_b - new_a)),
                    new_a.midpoint(new_b),
                    held,
                );
            }
            [Some((from, to)), None] | [None, Some((from, to))] => {
                self.pin(rotation, to, self.in_scene(from))
            }
            _ => {}
        }
    }

    /// The right hand has the cursor, and the left the buttons. With no `viewpoint`, the modeler is walking.
    pub fn read(&mut self, hands: [Hand; 2], head: &Camera, viewpoint: Option<&Viewpoint>) -> Hands {
        if viewpoint.is_none() {
            self.grab(&hands);
        }
        let [left, right] = hands;
        let before = std::mem::replace(&mut self.before, hands);
        let is_there = left.tip.is_some();
        // Before the hanging picture there is nothing to grab, so the left grip browses by the head's turn.
        let buttons = Buttons {
            left: left.pinch && is_there,
            middle: left.second && is_there,
            right: left.grab && is_there && viewpoint.is_some(),
        };
        let cursor = right.tip.map(|tip| match viewpoint {
            Some(viewpoint) => {
                self.reach.cursor(self.seat.inverse() * tip, Up::Y, viewpoint, buttons.right, right.pinch)
            }
            None => self.in_scene(tip),
        });
        let flicks = (0..2)
            .filter(|&side| hands[side].stick != 0 && before[side].stick == 0)
            .map(|side| Command::Browse(hands[side].stick));
        let scene_from_room = match viewpoint {
            Some(viewpoint) => self.reach.rotation(Up::Y, viewpoint) * self.seat.rotation.inverse(),
            None => self.scene_from_room.rotation,
        };
        Hands {
            cursor,
            turn: right.pose.map(|pose| scene_from_room * pose.rotation),
            pinch: right.pinch,
            buttons,
            head_yaw: -yaw(head),
            walker: viewpoint.is_none().then(|| self.camera_in_scene(head).scene_from_camera),
            commands: flicks.chain((right.second && !before[1].second).then_some(Command::Menu)).collect(),
            ..Hands::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_two_hands_grab_stays_in_them_and_the_scene_stays_upright() {
        let head = crate::testing::capture_from([DVec3::ZERO]).views[0].camera;
        let mut room = Room::new(&Setup::default(), DVec3::Y);
        let from = [dvec3(-0.2, 1.0, -0.3), dvec3(0.2, 1.0, -0.3)];
        let to = [dvec3(0.0, 1.3, 0.1), dvec3(0.5, 1.3, -0.6)];
        let held = from.map(|tip| room.in_scene(tip));
        for tips in [from, to] {
            room.read(tips.map(|tip| Hand { tip: Some(tip), grab: true, ..Hand::default() }), &head, None);
        }
        assert!((0..2).all(|side| room.in_scene(to[side]).distance(held[side]) < 1e-9));
        assert!((room.scene_from_room.rotation * DVec3::Y).distance(DVec3::Y) < 1e-9);
    }
}
