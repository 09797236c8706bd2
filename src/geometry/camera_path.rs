//! A camera's way through some keys: smooth, level, and at an even speed.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use glam::{DMat3, DQuat, DVec3, DVec4, UVec2};
use serde::{Deserialize, Serialize};

use super::spline::{Slopes, Spline, locate, running_sums};
use super::{Camera, Lens, Rigid, upright};

const MOST_KEYS: usize = 200;
const MOST_SECONDS: f64 = 3600.0;
/// Unless told otherwise, the camera covers this share of its subject's distance in a second.
const USUAL_SPEED: f64 = 0.12;
/// A radian of turning or zooming takes at least as long as moving by this share of the subject's distance. So a camera
/// can pan where it stands, and slows down only if it turns far more than it moves.
const TURN_AS_DISTANCE: f64 = 0.25;
/// A share of the subject's distance that is too small to see.
const STEP_ASIDE: f64 = 1e-4;
/// The straight pieces by which the length from one key to the next is measured.
const PIECES: usize = 200;

/// A project's paths, by name.
pub(crate) type CameraPaths = BTreeMap<String, CameraPath>;

/// A place that a path goes through, in the scene's coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PathKey {
    /// Where the camera is.
    pub eye: DVec3,
    /// What is in the middle of its picture.
    pub target: DVec3,
    /// From the top of the picture to its bottom.
    pub field_of_view_deg: f64,
}

impl PathKey {
    /// The key at which the path sees what a camera sees, whose subject is `distance` away. Any roll is dropped.
    pub fn of(camera: &Camera, distance: f64) -> Self {
        let size = camera.lens.size.as_dvec2();
        Self {
            // From a photo's very place the lumigraph is that photo, and a passer-by would flash up for one frame.
            eye: camera.centre() + camera.right() * (STEP_ASIDE * distance),
            target: camera.ray(size / 2.0).at(distance),
            field_of_view_deg: 2.0 * (size.y / 2.0 / camera.lens.focal.y).atan().to_degrees(),
        }
    }
}

/// The keys of a fly-through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CameraPath {
    /// How long it takes. With nothing, that follows from its length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// Whether it goes on from its last key to its first.
    #[serde(rename = "loop")]
    pub is_loop: bool,
    /// In the order in which they are passed.
    pub keys: Vec<PathKey>,
}

impl CameraPath {
    pub(crate) fn check(&self, name: &str) -> Result<(), String> {
        let is_placed = |key: &PathKey| {
            key.eye.abs().max(key.target.abs()).cmplt(DVec3::splat(1e12)).all()
                && key.eye.distance(key.target) > 1e-12
        };
        let fault = if name.trim().is_empty() || name.chars().count() > 100 || name.contains(char::is_control)
        {
            "needs a name of 1 to 100 letters, on one line".into()
        } else if !(1..=MOST_KEYS).contains(&self.keys.len()) {
            format!("must have from 1 to {MOST_KEYS} keys")
        } else if !self.keys.iter().all(is_placed) {
            "has a key whose eye and target are not two different, finite places".into()
        } else if !self.keys.iter().all(|key| (1.0..=160.0).contains(&key.field_of_view_deg)) {
            "has a key whose field of view is not from 1 to 160 degrees".into()
        } else if !self.seconds.is_none_or(|seconds| (0.1..=MOST_SECONDS).contains(&seconds)) {
            format!("must take from 0.1 to {MOST_SECONDS} seconds")
        } else {
            return Ok(());
        };
        Err(format!("the path `{name}` {fault}"))
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        for key in &mut self.keys {
            key.eye *= factor;
            key.target *= factor;
        }
    }

    /// How long it takes, if it has at least two keys. `up` is the unit vector against gravity.
    pub fn duration(&self, up: DVec3) -> Option<f64> {
        self.motion(up).map(|motion| motion.seconds)
    }

    /// Nothing with fewer than two keys.
    pub(crate) fn motion(&self, up: DVec3) -> Option<Motion> {
        let [first, _, ..] = self.keys[..] else { return None };
        let keys: Vec<PathKey> = self.keys.iter().copied().chain(self.is_loop.then_some(first)).collect();
        let subject_distance =
            keys.iter().map(|key| key.eye.distance(key.target)).sum::<f64>() / keys.len() as f64;
        let track = Track::through(&keys, subject_distance, self.is_loop);

        let scene_from_level = upright(up, first.target - first.eye);
        let mut heading = 0.0;
        let state = |(index, key): (usize, &PathKey)| {
            let sight = (scene_from_level.transpose() * (key.target - key.eye)).normalize();
            // It turns the shorter way.
            heading += ((-sight.x).atan2(sight.y) - heading + PI).rem_euclid(TAU) - PI;
            let zoom = (key.field_of_view_deg / 2.0).to_radians().tan().ln();
            DVec4::new(heading, sight.z.clamp(-1.0, 1.0).asin(), zoom, track.lengths[index * PIECES])
        };
        let states: Vec<DVec4> = keys.iter().enumerate().map(state).collect();
        let effort = |[from, to]: &[DVec4; 2]| {
            let change = *to - *from;
            (change.w / subject_distance).max(TURN_AS_DISTANCE * change.truncate().length()).max(1e-6)
        };
        let efforts: Vec<f64> = states.array_windows().map(effort).collect();
        let total: f64 = efforts.iter().sum();
        let seconds = self.seconds.unwrap_or((total / USUAL_SPEED).round().clamp(2.0, MOST_SECONDS));
        let spans: Vec<f64> = efforts.iter().map(|effort| effort / total * seconds).collect();
        let timeline = Spline::new(states, &spans, Slopes::Monotone, self.is_loop);
        Some(Motion { seconds, track, timeline, scene_from_level })
    }
}

/// The curve through the keys' eyes. It is centripetal, and so has no cusp and no loop between two keys.
struct Track {
    origin: DVec3,
    curve: Spline,
    /// At the ends of its pieces: the curve's parameter, and the length up to there.
    parameters: Vec<f64>,
    lengths: Vec<f64>,
}

impl Track {
    fn through(keys: &[PathKey], unit: f64, is_loop: bool) -> Self {
        let origin = keys[0].eye;
        let span = |[from, to]: &[PathKey; 2]| (from.eye.distance(to.eye) / unit).sqrt().max(1e-9);
        let spans: Vec<f64> = keys.array_windows().map(span).collect();
        let places = keys.iter().map(|key| (key.eye - origin).extend(0.0)).collect();
        let curve = Spline::new(places, &spans, Slopes::CatmullRom, is_loop);
        let parameters = running_sums(spans.iter().flat_map(|span| [span / PIECES as f64; PIECES]));
        let lengths =
            running_sums(parameters.array_windows().map(|&[from, to]| curve.at(from).distance(curve.at(to))));
        Self { origin, curve, parameters, lengths }
    }

    fn place_after(&self, length: f64) -> DVec3 {
        let (piece, share) = locate(&self.lengths, length);
        let parameter =
            self.parameters[piece] + (self.parameters[piece + 1] - self.parameters[piece]) * share;
        self.origin + self.curve.at(parameter).truncate()
    }
}

/// Where a path's camera is at any time.
pub(crate) struct Motion {
    pub seconds: f64,
    track: Track,
    /// Over the seconds: the heading, the pitch, the logarithm of the tangent of half the field of view, and the length
    /// along the track.
    timeline: Spline,
    /// From axes with z up, in which heading 0 is along y.
    scene_from_level: DMat3,
}

impl Motion {
    /// A centred pinhole with a picture of this size.
    pub fn camera_at(&self, seconds: f64, size: UVec2) -> Camera {
        let [heading, pitch, zoom, length] = self.timeline.at(seconds).to_array();
        let level_from_camera = DQuat::from_rotation_z(heading) * DQuat::from_rotation_x(pitch - PI / 2.0);
        let rotation = DQuat::from_mat3(&self.scene_from_level) * level_from_camera;
        Camera {
            lens: Lens::pinhole(size, f64::from(size.y) / 2.0 / zoom.exp()),
            scene_from_camera: Rigid::new(rotation, self.track.place_after(length)),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    const SIZE: UVec2 = UVec2::new(640, 480);

    fn key(eye: DVec3, target: DVec3) -> PathKey {
        PathKey { eye, target, field_of_view_deg: 50.0 }
    }

    fn cameras(motion: &Motion) -> Vec<Camera> {
        (0..=600).map(|frame| motion.camera_at(motion.seconds * f64::from(frame) / 600.0, SIZE)).collect()
    }

    #[test]
    fn unevenly_spaced_keys_are_passed_level_at_one_speed_and_with_no_jolt() {
        let far = dvec3(4e6, 3e5, 0.0);
        let around = |degrees: f64| far + DQuat::from_rotation_z(degrees.to_radians()) * dvec3(5.0, 0.0, 1.0);
        let keys: Vec<_> =
            [0.0, 15.0, 90.0, 170.0, 200.0, 290.0].map(|degrees| key(around(degrees), far)).into();
        let motion =
            CameraPath { seconds: Some(10.0), is_loop: true, keys: keys.clone() }.motion(DVec3::Z).unwrap();
        for (index, key) in keys.iter().enumerate() {
            let camera = motion.camera_at(motion.timeline.knots[index], SIZE);
            assert!(camera.centre().distance(key.eye) < 1e-6);
            assert!(camera.project(far).unwrap().distance(SIZE.as_dvec2() / 2.0) < 1e-3);
        }
        let cameras = cameras(&motion);
        assert!(cameras.iter().all(|camera| camera.right().z.abs() < 1e-9 && camera.down().z < 0.0));
        let mut steps: Vec<DVec3> = cameras.array_windows().map(|[a, b]| b.centre() - a.centre()).collect();
        steps.push(steps[0]);
        assert!(steps.iter().all(|step| (step.length() / steps[0].length() - 1.0).abs() < 0.005));
        assert!(steps.array_windows().all(|[a, b]| a.angle_between(*b) < 0.05));
    }

    #[test]
    fn a_camera_pans_where_it_stands_and_a_repeated_key_does_no_harm() {
        let keys = [DVec3::Y, DVec3::Y, DVec3::X].map(|target| key(DVec3::ZERO, target)).into();
        let cameras = cameras(&CameraPath { keys, ..CameraPath::default() }.motion(DVec3::Z).unwrap());
        assert!(cameras.iter().all(|camera| camera.centre().length() < 1e-9));
        assert!(cameras.array_windows().all(|[a, b]| a.forward().angle_between(b.forward()) < 0.005));
        assert!(cameras[600].forward().distance(DVec3::X) < 1e-9);
    }
}
