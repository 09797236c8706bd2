//! What the unit tests share.

use glam::{DVec3, UVec2};
use image::{Rgb, RgbImage};
use proptest::test_runner::{Config, RngSeed};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::capture::Capture;
use crate::formats::{Point, View};
use crate::geometry::{Camera, Distortion, Lens, Mesh, Rigid};
use crate::project::Project;

/// Property tests that run the same cases every time.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(2009), failure_persistence: None, ..Config::default() }
}

/// A copy with a few bytes changed, and sometimes cut short.
pub fn damaged(bytes: &[u8], seed: u64) -> Vec<u8> {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut bytes = bytes.to_vec();
    for _ in 0..random.random_range(1..4) {
        let at = random.random_range(0..bytes.len());
        bytes[at] = [0, 0xff, b'9', b'-', random.random()][random.random_range(0..5)];
    }
    if random.random_bool(0.3) {
        bytes.truncate(random.random_range(0..bytes.len()));
    }
    bytes
}

/// Pinholes of 640×480 that face +z from the given centres, and one point 4 m ahead of the origin.
pub fn capture_from(centres: impl IntoIterator<Item = DVec3>) -> Capture {
    let lens = Lens::pinhole(UVec2::new(640, 480), 500.0);
    let view = |(i, translation)| View {
        name: format!("{i:03}.png"),
        camera: Camera { lens, scene_from_camera: Rigid { translation, ..Rigid::IDENTITY } },
        observations: vec![],
    };
    let point = Point { id: 1, position: DVec3::Z * 4.0, colour: [0; 3] };
    Capture::new(centres.into_iter().enumerate().map(view).collect(), vec![point], "photos".into())
}

/// Three independent samples of the standard normal distribution.
pub fn gaussian_vector(random: &mut SmallRng) -> DVec3 {
    DVec3::from([(); 3].map(|()| {
        (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt()
            * (std::f64::consts::TAU * random.random::<f64>()).cos()
    }))
}

/// Photos on disk of a painted wall 4 m ahead, from a row of cameras, and a proxy that is a little off it.
pub struct FilmedWall {
    pub capture: Capture,
    pub proxy: Mesh,
    _folder: tempfile::TempDir,
}

impl FilmedWall {
    pub const SIZE: UVec2 = UVec2::new(200, 150);

    pub fn new(photos: u32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut capture = capture_from(
            (0..photos)
                .map(f64::from)
                .map(|i| DVec3::new(0.17 * i - 0.5, 0.1 * (2.0 * i).sin(), 0.2 * i.cos())),
        );
        capture.photo_folder = folder.path().join("images");
        std::fs::create_dir(&capture.photo_folder).unwrap();
        for View { name, camera, .. } in &mut capture.views {
            camera.lens = Lens {
                distortion: Distortion::brown([-0.08, 0.0, 0.0], [0.0; 2]),
                ..camera.lens.resized(Self::SIZE)
            };
            let paint = |x: u32, y: u32| {
                let ray = camera.ray(UVec2::new(x, y).as_dvec2() + 0.5);
                let DVec3 { x, y, .. } = ray.at(4.0 - ray.origin.z);
                Rgb([21.0 * x + 3.0 * y, 17.0 * y + 9.0 * x.sin(), 13.0 * x * y]
                    .map(|phase| (128.0 + 80.0 * phase.sin()) as u8))
            };
            RgbImage::from_fn(Self::SIZE.x, Self::SIZE.y, paint)
                .save(capture.photo_folder.join(name))
                .unwrap();
        }
        let corners =
            [[-4.0, -3.0, 3.7], [-4.0, 3.0, 4.1], [5.0, 3.0, 4.6], [5.0, -3.0, 4.2]].map(DVec3::from);
        Self { capture, proxy: Mesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]]), _folder: folder }
    }

    /// A project whose detail has been fitted.
    pub fn with_detail(&self) -> Project {
        let mut project = Project::of(self.capture.clone(), self.proxy.clone());
        project.fit_detail(&|_, _, _| {}).unwrap();
        project
    }
}
