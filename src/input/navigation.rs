//! Moving the view: zooming and panning in a photo, orbiting, and flying through the lumigraph.

use std::collections::HashSet;

use glam::{DMat3, DQuat, DVec2, DVec3, UVec2};
use winit::keyboard::KeyCode;

use crate::capture::Viewpoint;
use crate::editor::{Look, Vantage};
use crate::geometry::{Bounds, Camera, Rigid};

/// The share of the subject's distance that is flown in a second, and in one notch of the wheel.
const SPEED: f64 = 0.3;
const NOTCH: f64 = 0.03;
/// What one notch magnifies by, and the most that a photo is magnified.
const ZOOM_PER_NOTCH: f64 = 1.2;
const MOST_ZOOM: f64 = 64.0;

#[derive(Clone)]
pub(crate) struct Navigator {
    /// Nothing while the whole of a photo is looked at.
    pub look: Option<Look>,
    /// The keys that are held down, while flying.
    flight: Option<HashSet<KeyCode>>,
    pair: Viewpoint,
    size: UVec2,
    up: DVec3,
}

/// A free view. Its eye is `distance` before its target.
#[derive(Clone, Copy)]
struct Free {
    target: DVec3,
    rotation: DQuat,
    distance: f64,
    is_orthographic: bool,
}

impl Navigator {
    pub fn new(pair: &Viewpoint, up: DVec3) -> Self {
        Self { look: None, flight: None, pair: *pair, size: pair.eyes[0].lens.size, up }
    }

    /// Takes note of the current pair, the picture's size and the up axis.
    pub fn follow(&mut self, pair: &Viewpoint, size: UVec2, up: DVec3) {
        self.pair = *pair;
        self.size = size;
        self.up = up;
        self.look.iter_mut().for_each(|look| look.size = size);
    }

    pub fn viewpoint(&self) -> Viewpoint {
        self.look.map_or(self.pair, |look| look.viewpoint(&self.pair))
    }

    /// The left eye, as it fills the picture.
    fn eye(&self) -> Camera {
        let eye = self.viewpoint().eyes[0];
        Camera { lens: eye.lens.fitted(self.size), ..eye }
    }

    pub fn is_flying(&self) -> bool {
        self.flight.is_some()
    }

    /// Whether it has left the place of the photos.
    pub fn is_free(&self) -> bool {
        self.look.is_some_and(|look| look.is_free())
    }

    pub fn is_orthographic(&self) -> bool {
        self.look.is_some_and(|look| look.is_orthographic())
    }

    pub fn return_to_photo(&mut self) {
        self.look = None;
        self.flight = None;
    }

    pub fn begin_flight(&mut self) {
        self.set(Free { is_orthographic: false, ..self.free() });
        self.flight = Some(HashSet::new());
    }

    /// Begins a flight at a camera's pose. Its subject is `distance` away.
    pub fn fly_from(&mut self, scene_from_camera: Rigid, distance: f64) {
        let target = scene_from_camera * (DVec3::Z * distance);
        self.set(Free { target, rotation: scene_from_camera.rotation, distance, is_orthographic: false });
        self.flight = Some(HashSet::new());
    }

    /// The present view, as a free one.
    fn free(&self) -> Free {
        let middle = self.pair.middle();
        let rotation = middle.scene_from_camera.rotation;
        let distance = self.pair.screen_depth;
        let at_photo = Free {
            target: middle.centre() + middle.forward() * distance,
            rotation,
            distance,
            is_orthographic: false,
        };
        match self.look {
            None => at_photo,
            Some(Look { vantage: Vantage::Zoomed(factor), .. }) => {
                let zoomed = self.viewpoint();
                Free { target: zoomed.focus(), distance: zoomed.screen_depth / factor, ..at_photo }
            }
            Some(Look { target, vantage: Vantage::Free { rotation, distance, is_orthographic }, .. }) => {
                Free { target, rotation, distance, is_orthographic }
            }
        }
    }

    fn set(&mut self, Free { target, rotation, distance, is_orthographic }: Free) {
        let distance = distance.clamp(1e-3 * self.pair.screen_depth, 1e2 * self.pair.screen_depth);
        let vantage = Vantage::Free { rotation: rotation.normalize(), distance, is_orthographic };
        self.look = Some(Look { size: self.size, target, vantage });
    }

    fn zoom_photo(&mut self, target: DVec3, factor: f64) {
        self.look = (factor > 1.001).then_some(Look {
            size: self.size,
            target,
            vantage: Vantage::Zoomed(factor.min(MOST_ZOOM)),
        });
    }

    /// Magnifies the picture about a pixel. `surface` is what is seen there, if that is known.
    pub fn zoom(&mut self, notches: f64, pixel: DVec2, surface: Option<DVec3>) {
        if self.is_flying() {
            return self.shift(DVec3::Z * NOTCH * notches);
        }
        let eye = self.eye();
        let before = self.look.map_or(1.0, |look| look.magnification());
        let depth = surface
            .filter(|_| !self.is_orthographic())
            .map_or(self.viewpoint().screen_depth, |point| eye.depth(point));
        let ratio =
            ZOOM_PER_NOTCH.powf(notches).min(if self.is_free() { f64::INFINITY } else { MOST_ZOOM / before });
        if self.is_free() {
            let free = self.free();
            let target = free.target + eye.forward() * (depth - self.viewpoint().screen_depth);
            let distance = if free.is_orthographic { free.distance } else { depth };
            return self.set(Free {
                target: eye.ray(pixel).at(depth).lerp(target, ratio.recip()),
                distance: distance / ratio,
                ..free
            });
        }
        let middle = pixel.lerp(self.size.as_dvec2() / 2.0, ratio.recip());
        self.zoom_photo(eye.ray(middle).at(depth), before * ratio);
    }

    /// Lets the picture follow a drag.
    pub fn pan(&mut self, pixels: DVec2) {
        let eye = self.eye();
        let travel = (eye.right() * pixels.x + eye.down() * pixels.y) * self.viewpoint().screen_depth
            / eye.lens.focal.y;
        let focus = if self.is_free() { self.free().target } else { self.viewpoint().focus() };
        self.look.iter_mut().for_each(|look| look.target = focus - travel);
    }

    /// Swings the view about a point, or about its target, so that the scene follows a drag.
    pub fn orbit(&mut self, pixels: DVec2, pivot: Option<DVec3>) {
        self.turn(-3.0 * pixels / f64::from(self.size.y), pivot.unwrap_or(self.free().target));
    }

    /// Turns the view where it stands, likewise.
    pub fn look_around(&mut self, pixels: DVec2) {
        self.turn(pixels / self.eye().lens.focal, self.viewpoint().middle().centre());
    }

    fn turn(&mut self, angles: DVec2, pivot: DVec3) {
        let free = self.free();
        let turned = DQuat::from_axis_angle(self.up, angles.x) * free.rotation;
        let tilted = turned * DQuat::from_rotation_x(angles.y);
        let rotation = if (tilted * DVec3::NEG_Y).dot(self.up) > 0.0 { tilted } else { turned };
        let target = pivot + rotation * free.rotation.inverse() * (free.target - pivot);
        self.set(Free { target, rotation, is_orthographic: false, ..free });
    }

    /// Looks along `forward` with parallel rays, and with `top` up in the picture.
    pub fn look_along(&mut self, forward: DVec3, top: DVec3) {
        let rotation = DQuat::from_mat3(&DMat3::from_cols(forward.cross(top), -top, forward));
        self.set(Free { rotation, is_orthographic: true, ..self.free() });
        self.flight = None;
    }

    /// Fills the picture with some points. It stays in the photo if that shows their middle.
    pub fn frame(&mut self, points: &[DVec3]) {
        const MARGIN: f64 = 1.25;
        let rotation = self.free().rotation;
        let Some(&first) = points.first() else { return };
        let bounds = Bounds::around(points.iter().map(|&point| rotation.inverse() * (point - first)));
        let target = first + rotation * bounds.centre();
        let lens = self.pair.eyes[0].lens.fitted(self.size);
        let across = (MARGIN * bounds.size().truncate() * lens.focal / self.size.as_dvec2()).max_element();
        let distance = if across > 0.0 { across } else { 0.1 * self.pair.screen_depth };
        if !self.is_free() && self.pair.sees(target) {
            return self.zoom_photo(target, self.pair.eyes[0].depth(target) / distance);
        }
        let clearance = if self.is_orthographic() { 0.0 } else { bounds.size().z / 2.0 };
        self.set(Free { target, distance: distance + clearance, ..self.free() });
    }

    /// Notes a key, by its place on the keyboard, and says whether it is one that flies.
    pub fn key(&mut self, key: KeyCode, is_down: bool) -> bool {
        let flies = self.direction(key).is_some();
        let Some(held) = &mut self.flight else { return false };
        if flies && is_down {
            held.insert(key);
        } else {
            held.remove(&key);
        }
        flies
    }

    pub fn is_moving(&self) -> bool {
        self.flight.as_ref().is_some_and(|held| !held.is_empty())
    }

    /// Along the camera's own axes.
    fn direction(&self, key: KeyCode) -> Option<DVec3> {
        let up = self.free().rotation.inverse() * self.up;
        match key {
            KeyCode::KeyW => Some(DVec3::Z),
            KeyCode::KeyS => Some(DVec3::NEG_Z),
            KeyCode::KeyD => Some(DVec3::X),
            KeyCode::KeyA => Some(DVec3::NEG_X),
            KeyCode::KeyE => Some(up),
            KeyCode::KeyQ => Some(-up),
            _ => None,
        }
    }

    pub fn advance(&mut self, seconds: f64) {
        if self.is_moving() {
            let heading: DVec3 = self.flight.iter().flatten().filter_map(|&key| self.direction(key)).sum();
            self.shift(heading * SPEED * seconds);
        }
    }

    /// Flies for a time as a stick asks.
    pub fn steer(&mut self, stick: DVec2, seconds: f64) {
        self.shift(DVec3::new(stick.x, 0.0, -stick.y) * SPEED * seconds);
    }

    /// Lets the scene follow a hand that has moved by `travel`, as seen from the pair.
    pub fn pull(&mut self, travel: DVec3) {
        self.shift(self.pair.eyes[0].scene_from_camera.rotation.inverse() * -travel / self.pair.screen_depth);
    }

    /// Moves along the camera's own axes, by shares of the subject's distance.
    fn shift(&mut self, shares: DVec3) {
        let free = self.free();
        self.set(Free { target: free.target + free.rotation * shares * self.pair.screen_depth, ..free });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_under_the_pointer_stays_there_while_zooming_and_follows_a_pan() {
        let pair = Viewpoint::of_photo(&crate::testing::capture_from([DVec3::ZERO]), 0, 0.0);
        let point = DVec3::new(0.7, -0.4, 3.0);
        let starts: [fn(&mut Navigator); 3] = [
            |_| {},
            |view| view.orbit(DVec2::new(40.0, 9.0), None),
            |view| view.look_along(DVec3::Z, DVec3::NEG_Y),
        ];
        for start in starts {
            let mut view = Navigator::new(&pair, DVec3::NEG_Y);
            view.follow(&pair, UVec2::new(900, 500), DVec3::NEG_Y);
            start(&mut view);
            let pixel = view.eye().project(point).unwrap();
            let step =
                |view: &Navigator| view.eye().project(point + DVec3::Y * 0.01).unwrap().distance(pixel);
            let before = step(&view);
            (0..3).for_each(|_| view.zoom(2.0, pixel, Some(point)));
            assert!(view.eye().project(point).unwrap().distance(pixel) < 1.0);
            assert!((step(&view) / before / ZOOM_PER_NOTCH.powi(6) - 1.0).abs() < 0.2);
            view.pan(DVec2::new(30.0, -20.0));
            assert!(view.eye().project(point).unwrap().distance(pixel + DVec2::new(30.0, -20.0)) < 1.5);
        }
    }
}
