//! A tiny capture whose every pixel is known on paper: a painted wall at z = 4, and in front a post if wanted.
//!
//! It uses none of the library, so it checks the library's conventions.

use std::fmt::Write;

use glam::{DVec2, DVec3, dvec2, dvec3};
use image::{Rgb, RgbImage};

use crate::harness::Sandbox;

pub const SIZE: DVec2 = dvec2(320.0, 240.0);
pub const FOCAL: f64 = 260.0;
const K1: f64 = -0.08;
const WALL: &str = "v -4 -3 4\nv -4 3 4\nv 4 3 4\nv 4 -3 4\nf 1 2 3 4\n";
pub const POST: &str = "v -0.2 -3 2\nv -0.2 3 2\nv 0.2 3 2\nv 0.2 -3 2\nf -4 -3 -2 -1\n";

/// A triangle on the wall, in the middle of the first pair.
pub const TRIANGLE: &str = "v -1 0 4\nv -1 1 4\nv 0 0 4\nf 1 2 3\n";

#[derive(Clone, Copy, Default)]
pub struct Wall {
    pub has_post: bool,
    /// Whether the paint has a fine pattern too, which any blur shows in.
    pub has_grain: bool,
    /// Added to every coordinate in the files.
    pub origin: DVec3,
}

impl Wall {
    /// What an upright camera at `eye` sees, through a lens with barrel distortion.
    pub fn photo(&self, eye: DVec3) -> RgbImage {
        RgbImage::from_fn(SIZE.x as u32, SIZE.y as u32, |x, y| {
            let distorted = (dvec2(x.into(), y.into()) + 0.5 - SIZE / 2.0) / FOCAL;
            let normalized =
                (0..20).fold(distorted, |normalized, _| distorted / (1.0 + K1 * normalized.length_squared()));
            let at_depth = |z: f64| eye.truncate() + normalized * (z - eye.z);
            if self.has_post && at_depth(2.0).x.abs() < 0.2 {
                return Rgb([255, 0, 255]);
            }
            self.paint(at_depth(4.0))
        })
    }

    /// The wall's colour at a point.
    pub fn paint(&self, DVec2 { x, y }: DVec2) -> Rgb<u8> {
        let grain = if self.has_grain { 30.0 * (47.0 * x + 5.0 * y).sin() * (41.0 * y).sin() } else { 0.0 };
        Rgb([9.0 * x + y, 7.0 * y - 2.0 * x, 3.0 * x + 4.0 * y]
            .map(|phase| (128.0 + 90.0 * phase.sin() + grain).round() as u8))
    }

    /// Writes a COLMAP text model of cameras at `eyes`, named 0.png and so on.
    pub fn write_model(&self, sandbox: &Sandbox, folder: &str, eyes: &[DVec3]) {
        let mut images = String::new();
        let mut points = String::new();
        for (index, &eye) in eyes.iter().enumerate() {
            let t = -(eye + self.origin);
            writeln!(images, "{} 1 0 0 0 {} {} {} 7 {index}.png\n", 50 - index, t.x, t.y, t.z).unwrap();
        }
        for id in 0..63 {
            let p = self.origin + dvec3(f64::from(id % 9 - 4) * 0.5, f64::from(id / 9 - 3) * 0.5, 4.0);
            writeln!(points, "{} {} {} {} 200 200 200 0.5", 100 + id, p.x, p.y, p.z).unwrap();
        }
        sandbox.write(
            &format!("{folder}/cameras.txt"),
            format!("7 SIMPLE_RADIAL 320 240 {FOCAL} 160 120 {K1}\n"),
        );
        sandbox.write(&format!("{folder}/images.txt"), images);
        sandbox.write(&format!("{folder}/points3D.txt"), points);
    }

    /// Writes `scene/sparse/0` and `scene/images`: seven cameras in a row, 0.125 apart.
    pub fn film(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        let eyes: Vec<_> = (-3..=3).map(|i| DVec3::X * 0.125 * f64::from(i)).collect();
        self.write_model(&sandbox, "scene/sparse/0", &eyes);
        std::fs::create_dir(sandbox.path("scene/images")).unwrap();
        for (index, &eye) in eyes.iter().enumerate() {
            self.photo(eye).save(sandbox.path(&format!("scene/images/{index}.png"))).unwrap();
        }
        sandbox
    }

    /// The project `p`, with the true surface as its proxy.
    pub fn project(&self) -> Sandbox {
        self.project_with(&format!("{WALL}{}", if self.has_post { POST } else { "" }))
    }

    pub fn project_with(&self, obj: &str) -> Sandbox {
        let sandbox = self.film();
        let moved = |line: &str| match line
            .strip_prefix("v ")
            .map(|rest| rest.split(' ').map(|v| v.parse().unwrap()).collect::<Vec<f64>>())
        {
            Some(v) => {
                format!("v {} {} {}\n", v[0] + self.origin.x, v[1] + self.origin.y, v[2] + self.origin.z)
            }
            None => format!("{line}\n"),
        };
        sandbox.write("proxy.obj", obj.lines().map(moved).collect::<String>());
        sandbox.run("import scene p");
        sandbox.run("proxy import p proxy.obj");
        sandbox
    }
}
