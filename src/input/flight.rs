//! Flying freely through the lumigraph.

use std::collections::HashSet;

use glam::{DQuat, DVec2, DVec3, UVec2};
use winit::keyboard::KeyCode;

use crate::capture::Viewpoint;
use crate::geometry::{Camera, Lens, Rigid};

/// The share of the subject's distance that is flown in a second, and in one notch of the wheel.
const SPEED: f64 = 0.3;
const NOTCH: f64 = 0.03;

#[derive(Clone)]
pub(crate) struct Flight {
    start: Viewpoint,
    scene_from_camera: Rigid,
    up: DVec3,
    held: HashSet<KeyCode>,
    /// Whether turning swings the eyes around the subject.
    orbits: bool,
}

impl Flight {
    pub fn from(start: &Viewpoint, up: DVec3, orbits: bool) -> Self {
        Self {
            start: *start,
            scene_from_camera: start.middle().scene_from_camera,
            up,
            held: HashSet::new(),
            orbits,
        }
    }

    pub fn place(&self) -> DVec3 {
        self.scene_from_camera.translation
    }

    /// Goes back to where it was earlier.
    pub fn return_to(&mut self, earlier: &Self) {
        self.scene_from_camera = earlier.scene_from_camera;
    }

    /// Notes a key, by its place on the keyboard, and says whether it is one that flies.
    pub fn key(&mut self, key: KeyCode, is_down: bool) -> bool {
        let flies = self.direction(key).is_some();
        if flies && is_down {
            self.held.insert(key);
        } else {
            self.held.remove(&key);
        }
        flies
    }

    pub fn is_moving(&self) -> bool {
        !self.held.is_empty()
    }

    fn direction(&self, key: KeyCode) -> Option<DVec3> {
        let rotation = self.scene_from_camera.rotation;
        match key {
            KeyCode::KeyW => Some(rotation * DVec3::Z),
            KeyCode::KeyS => Some(rotation * DVec3::NEG_Z),
            KeyCode::KeyD => Some(rotation * DVec3::X),
            KeyCode::KeyA => Some(rotation * DVec3::NEG_X),
            KeyCode::KeyE => Some(self.up),
            KeyCode::KeyQ => Some(-self.up),
            _ => None,
        }
    }

    pub fn advance(&mut self, seconds: f64) {
        let heading: DVec3 = self.held.iter().filter_map(|&key| self.direction(key)).sum();
        self.scene_from_camera.translation += heading * (SPEED * self.start.screen_depth * seconds);
    }

    pub fn scroll(&mut self, notches: f64) {
        self.shift(DVec3::Z * NOTCH * notches);
    }

    /// Flies for a time as a stick asks.
    pub fn steer(&mut self, stick: DVec2, seconds: f64) {
        self.shift(DVec3::new(stick.x, 0.0, -stick.y) * SPEED * seconds);
    }

    /// Lets the scene follow a hand that has moved by `travel`, as seen from the start.
    pub fn pull(&mut self, travel: DVec3) {
        self.shift(
            self.start.eyes[0].scene_from_camera.rotation.inverse() * -travel / self.start.screen_depth,
        );
    }

    /// Moves along the camera's own axes, by shares of the subject's distance.
    fn shift(&mut self, shares: DVec3) {
        self.scene_from_camera.translation +=
            self.scene_from_camera.rotation * shares * self.start.screen_depth;
    }

    /// Turns the view so that the scene follows a drag of so many pixels, in a picture of the given size.
    pub fn drag(&mut self, pixels: DVec2, size: UVec2) {
        let subject = self.scene_from_camera * (DVec3::Z * self.start.screen_depth);
        let angles =
            if self.orbits { -2.0 * pixels / f64::from(size.y) } else { pixels / self.lens(size).focal };
        let turned = DQuat::from_axis_angle(self.up, angles.x) * self.scene_from_camera.rotation;
        let tilted = turned * DQuat::from_rotation_x(angles.y);
        let is_upright = (tilted * DVec3::NEG_Y).dot(self.up) > 0.05;
        self.scene_from_camera.rotation = if is_upright { tilted } else { turned }.normalize();
        if self.orbits {
            self.scene_from_camera.translation =
                subject - self.scene_from_camera.rotation * DVec3::Z * self.start.screen_depth;
        }
    }

    fn lens(&self, size: UVec2) -> Lens {
        Lens::pinhole(size, self.start.eyes[0].lens.fitted(size).focal.y)
    }

    /// The eyes, with pictures that fill the given size.
    pub fn viewpoint(&self, size: UVec2) -> Viewpoint {
        let camera = Camera { lens: self.lens(size), scene_from_camera: self.scene_from_camera };
        Viewpoint::around(&camera, self.start.baseline(), self.start.screen_depth)
    }
}
