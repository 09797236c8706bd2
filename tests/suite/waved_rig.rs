//! A simulated camera on a rig of five markers, waved before a chessboard that lies at the tracker's origin.

use glam::{DQuat, DVec3, dvec2, dvec3};
use image::{GrayImage, Luma};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::json;
use vergence::geometry::{Camera, Lens, Rigid};

pub const MARKERS: [DVec3; 5] = [
    dvec3(0.09, 0.0, 0.0),
    dvec3(-0.05, 0.07, 0.01),
    dvec3(-0.06, -0.05, 0.0),
    dvec3(0.01, -0.03, 0.08),
    dvec3(0.02, 0.11, 0.05),
];
/// Its flags are `--board 8x5 --square 50mm`.
const SQUARE: f64 = 0.05;

pub fn mount() -> Rigid {
    Rigid::new(DQuat::from_scaled_axis(dvec3(-1.5, 0.1, 0.05)), dvec3(0.012, 0.085, -0.11))
}

/// `tracker_from_camera`.
pub fn camera_at(time: f64) -> Rigid {
    let wander =
        |rates: DVec3| rates.map(|rate| (rate * time + 7.0 * rate).sin() + 0.3 * (2.71 * rate * time).sin());
    let middle = dvec3(0.225, 0.15, 0.0);
    let eye = middle + dvec3(0.0, 0.0, 1.0) + wander(dvec3(0.93, 1.31, 0.71)) * dvec3(0.3, 0.3, 0.1);
    let shake = DQuat::from_scaled_axis(wander(dvec3(1.9, 1.5, 1.13)) * dvec3(0.05, 0.05, 0.3));
    Rigid::looking_at(eye, middle, DVec3::Y) * Rigid::new(shake, DVec3::ZERO)
}

/// Uniform, with a standard deviation of 1.
fn noise(random: &mut SmallRng) -> DVec3 {
    (DVec3::from(random.random::<[f64; 3]>()) - 0.5) * 12f64.sqrt()
}

/// A take at 100 Hz, whose frames are counted from `start`.
#[derive(Clone, Copy)]
pub struct Wave {
    pub start: f64,
    pub seconds: f64,
    pub markers: [DVec3; 5],
    pub mount: Rigid,
    /// Whether the source poses the body itself, or has only nameless markers.
    pub has_body: bool,
}

impl Wave {
    pub fn new(start: f64, seconds: f64) -> Self {
        Self { start, seconds, markers: MARKERS, mount: mount(), has_body: true }
    }

    /// Its timecode has 25 frames a second, and begins at ten o'clock.
    pub fn take(&self) -> String {
        let random = &mut SmallRng::seed_from_u64(self.start.to_bits());
        let line = |number: u32| {
            let rig = camera_at(self.start + f64::from(number) / 100.0) * self.mount.inverse();
            let places = self.markers.map(|place| rig * place + noise(random) * 5e-5);
            let mut line = json!({"frame": number, "rate_hz": 100});
            line["timecode"] =
                format!("10:{:02}:{:02}:{:02}.0", number / 6000, number / 100 % 60, number / 4 % 25).into();
            if self.has_body {
                let rig =
                    rig * Rigid::new(DQuat::from_scaled_axis(noise(random) * 2e-4), noise(random) * 5e-5);
                line["bodies"] = json!({"rig": {"position": rig.translation, "rotation": rig.rotation}});
                line["markers"] = ["A", "B", "C", "D", "E"]
                    .map(|name| format!("rig:{name}"))
                    .into_iter()
                    .zip(places.map(|place| json!(place)))
                    .collect();
            } else {
                line["unlabeled"] = json!(places);
            }
            format!("{line}\n")
        };
        (0..(self.seconds * 100.0) as u32).map(line).collect()
    }
}

/// A TUM list at 24 stamps a second from 0, of a camera whose clock has `pace` true seconds in each of its own.
pub fn camera_list(start: f64, seconds: f64, pace: f64, scale: f64) -> String {
    let random = &mut SmallRng::seed_from_u64(1);
    let line = |frame: u32| {
        let stamp = f64::from(frame) / 24.0;
        let error = Rigid::new(DQuat::from_scaled_axis(noise(random) * 4e-4), noise(random) * 4e-4);
        let Rigid { rotation, translation } = camera_at(start + pace * stamp) * error;
        let values = (translation / scale).to_array().into_iter().chain(rotation.to_array());
        values.fold(stamp.to_string(), |line, value| format!("{line} {value}")) + "\n"
    };
    (0..(seconds * 24.0) as u32).map(line).collect()
}

pub fn photograph(lens: Lens, time: f64) -> GrayImage {
    let camera = Camera { lens, scene_from_camera: camera_at(time) };
    let level = |pixel| {
        let ray = camera.ray(pixel);
        let square = (ray.at(-ray.origin.z / ray.direction.z) / SQUARE).floor();
        let is_on_board = (0.0..9.0).contains(&square.x) && (0.0..6.0).contains(&square.y);
        if is_on_board && (square.x + square.y) % 2.0 == 0.0 { 30.0 } else { 220.0 }
    };
    GrayImage::from_fn(lens.size.x, lens.size.y, |x, y| {
        // A Fibonacci lattice in the pixel.
        let sample = |index: u32| dvec2(f64::from(index) + 0.5, f64::from(index * 5 % 8) + 0.5) / 8.0;
        Luma(
            [((0..8).map(|index| level(dvec2(x.into(), y.into()) + sample(index))).sum::<f64>() / 8.0) as u8],
        )
    })
}
