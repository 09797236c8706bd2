//! A generated object with thin parts and few colours, ray traced on white from directions all over a hemisphere.

use std::f32::consts::TAU;
use std::path::Path;

use glam::{Mat4, Vec2, Vec3, Vec4, vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

const FIELD_OF_VIEW: f32 = 0.69;
const DISTANCE: f32 = 4.0;
const YELLOW: Vec3 = vec3(0.8, 0.52, 0.03);
const SAND: Vec3 = vec3(0.5, 0.42, 0.28);
const GREY: Vec3 = vec3(0.25, 0.25, 0.27);
const BLACK: Vec3 = vec3(0.03, 0.03, 0.03);
const RED: Vec3 = vec3(0.6, 0.03, 0.02);

/// A rod with round ends or, if it has no radius, the box between the two points.
#[derive(Clone, Copy)]
struct Part {
    from: Vec3,
    to: Vec3,
    radius: f32,
    colour: Vec3,
}

fn parts() -> Vec<Part> {
    let mut parts = Vec::new();
    let mut add = |from, to, radius, colour| parts.push(Part { from, to, radius, colour });
    add(vec3(-0.65, -1.1, -0.4), vec3(0.65, 1.1, -0.35), 0.0, SAND);
    for stud in 0..16 * 27 {
        let middle = vec3(-0.6 + 0.08 * (stud % 16) as f32, -1.04 + 0.08 * (stud / 16) as f32, -0.35);
        add(middle - 0.01 * Vec3::Z, middle, 0.024, SAND);
    }
    add(vec3(-0.25, -0.1, -0.22), vec3(0.25, 0.75, 0.08), 0.0, YELLOW);
    add(vec3(-0.18, 0.76, -0.15), vec3(0.18, 0.85, 0.2), 0.0, GREY);
    add(vec3(-0.27, 0.15, 0.5), vec3(0.27, 0.65, 0.54), 0.0, YELLOW);
    add(vec3(0.0, 0.4, 0.54), vec3(0.0, 0.4, 0.6), 0.04, RED);
    let along_boom = |step: usize, side: f32, up: f32| {
        vec3(0.12 * side, -0.1, 0.1 + 0.11 * up) + vec3(0.0, -0.11, 0.085) * step as f32
    };
    for side in [-1.0, 1.0] {
        for link in 0..36 {
            let (sine, cosine) = (TAU * link as f32 / 36.0).sin_cos();
            let inner =
                vec3(0.3 * side, 0.3 + 0.55 * cosine, -0.17 + 0.16 * sine.signum() * sine.abs().sqrt());
            add(inner, inner + 0.17 * side * Vec3::X, 0.022, BLACK);
        }
        for y in [-0.05, 0.3, 0.65] {
            add(vec3(0.3 * side, y, -0.17), vec3(0.36 * side, y, -0.17), 0.1, GREY);
        }
        for y in [0.18, 0.4, 0.62] {
            add(vec3(0.23 * side, y, 0.08), vec3(0.23 * side, y, 0.5), 0.018, YELLOW);
        }
        for up in [-1.0, 1.0] {
            add(along_boom(0, side, up), along_boom(8, side, up), 0.02, YELLOW);
            for step in 0..8 {
                let turn = if step % 2 == 0 { 1.0 } else { -1.0 };
                add(along_boom(step, side, up), along_boom(step + 1, side, up * turn), 0.011, YELLOW);
                add(along_boom(step, side * turn, up), along_boom(step + 1, -side * turn, up), 0.009, YELLOW);
            }
        }
        add(along_boom(8, side, 1.0), vec3(0.2 * side, 0.6, 0.54), 0.006, BLACK);
    }
    add(along_boom(8, 0.0, 0.0), along_boom(8, 0.0, 0.0).with_z(0.1), 0.007, GREY);
    add(vec3(-0.15, -1.08, -0.08), vec3(0.15, -0.88, 0.1), 0.0, RED);
    parts
}

#[derive(Clone, Copy)]
struct Ray {
    origin: Vec3,
    /// A unit vector.
    direction: Vec3,
}

impl Ray {
    fn to_box(self, [low, high]: [Vec3; 2]) -> Option<f32> {
        let [first, second] = [low, high].map(|corner| (corner - self.origin) / self.direction);
        let entry = first.min(second).max_element();
        (entry.max(0.0) <= first.max(second).min_element()).then_some(entry)
    }

    fn to_ball(self, centre: Vec3, radius: f32) -> f32 {
        let along = (centre - self.origin).dot(self.direction);
        let miss = (self.origin + along * self.direction).distance_squared(centre);
        along - (radius * radius - miss).sqrt()
    }
}

impl Part {
    fn bounds(&self) -> [Vec3; 2] {
        [self.from.min(self.to) - self.radius, self.from.max(self.to) + self.radius]
    }

    fn nearest_on_axis(&self, point: Vec3) -> Vec3 {
        let axis = self.to - self.from;
        self.from + axis * ((point - self.from).dot(axis) / axis.length_squared()).clamp(0.0, 1.0)
    }

    fn distance_along(&self, ray: Ray) -> Option<f32> {
        if self.radius == 0.0 {
            return ray.to_box(self.bounds()).filter(|&distance| distance > 0.0);
        }
        let axis = self.to - self.from;
        let (direction, speed) = ray.direction.reject_from(axis).normalize_and_length();
        let across = Ray { origin: (ray.origin - self.from).reject_from(axis), direction };
        let to_cylinder = across.to_ball(Vec3::ZERO, self.radius) / speed;
        let centre = self.nearest_on_axis(ray.origin + to_cylinder * ray.direction);
        Some(ray.to_ball(centre, self.radius)).filter(|&distance| distance > 0.0)
    }

    fn normal_at(&self, point: Vec3) -> Vec3 {
        if self.radius > 0.0 {
            return (point - self.nearest_on_axis(point)).normalize();
        }
        let offset = (point - self.from.midpoint(self.to)) / (self.to - self.from);
        Vec3::AXES[offset.abs().max_position()] * offset.signum()
    }
}

/// A bounding volume hierarchy.
struct Tree {
    bounds: [Vec3; 2],
    branches: Vec<Tree>,
    leaf: Option<Part>,
}

impl Tree {
    fn of(parts: &mut [Part]) -> Self {
        let join = |a: [Vec3; 2], b: [Vec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let bounds = parts.iter().map(Part::bounds).reduce(join).unwrap();
        if let [part] = *parts {
            return Self { bounds, branches: vec![], leaf: Some(part) };
        }
        let axis = (bounds[1] - bounds[0]).max_position();
        parts.sort_by(|a, b| (a.from + a.to)[axis].total_cmp(&(b.from + b.to)[axis]));
        let halves = parts.chunks_mut(parts.len().div_ceil(2));
        Self { bounds, branches: halves.map(Self::of).collect(), leaf: None }
    }

    fn hit(&self, ray: Ray) -> Option<(f32, &Part)> {
        ray.to_box(self.bounds)?;
        match &self.leaf {
            Some(part) => Some((part.distance_along(ray)?, part)),
            None => self.branches.iter().filter_map(|tree| tree.hit(ray)).min_by(|a, b| a.0.total_cmp(&b.0)),
        }
    }

    /// In linear light, with an alpha of 1.
    fn shade(&self, ray: Ray) -> Option<Vec4> {
        let (distance, part) = self.hit(ray)?;
        let point = ray.origin + distance * ray.direction;
        let normal = part.normal_at(point);
        let mut colour = part.colour * (0.22 + 0.1 * normal.z);
        for light in [vec3(0.5, -0.3, 0.8), vec3(-0.25, 0.2, 0.3)] {
            let (direction, strength) = light.normalize_and_length();
            let facing = normal.dot(direction);
            if facing > 0.0 && self.hit(Ray { origin: point + 1e-3 * normal, direction }).is_none() {
                let gloss = normal.dot((direction - ray.direction).normalize()).powi(40);
                colour += strength * facing * (0.7 * part.colour + 0.2 * gloss);
            }
        }
        Some(colour.extend(1.0))
    }
}

fn picture(tree: &Tree, pose: Mat4, side: u32, has_alpha: bool) -> image::RgbaImage {
    const SAMPLES: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
    image::RgbaImage::from_fn(side, side, |x, y| {
        let sample = |offset: [f32; 2]| {
            let place = (Vec2::new(x as f32, y as f32) + Vec2::from(offset)) / side as f32 * 2.0 - 1.0;
            let local = (place * (FIELD_OF_VIEW / 2.0).tan()).extend(1.0) * vec3(1.0, -1.0, -1.0);
            tree.shade(Ray {
                origin: pose.w_axis.truncate(),
                direction: pose.transform_vector3(local).normalize(),
            })
        };
        let sum: Vec4 = SAMPLES.into_iter().filter_map(sample).sum();
        let colour = (sum.truncate() / sum.w.max(1.0)).powf(1.0 / 2.2);
        let alpha = sum.w / SAMPLES.len() as f32;
        let levels = if has_alpha { colour.extend(alpha) } else { Vec3::ONE.lerp(colour, alpha).extend(1.0) };
        image::Rgba((255.0 * levels).round().as_u8vec4().into())
    })
}

/// Writes so many square pictures and their `transforms.json`. With no alpha, their background is plain white.
pub fn write(folder: &Path, count: usize, side: u32, has_alpha: bool) {
    std::fs::create_dir_all(folder).unwrap();
    let tree = Tree::of(&mut parts());
    let frame = |index: usize| {
        let mut random = SmallRng::seed_from_u64(index as u64);
        let height: f32 = random.random_range(0.05..0.98);
        let around = Vec2::from_angle(random.random_range(0.0..TAU)) * (1.0 - height * height).sqrt();
        let back = around.extend(height);
        let right = Vec3::Z.cross(back).normalize();
        let axes = [right, back.cross(right), back].map(|axis| axis.extend(0.0));
        let pose = Mat4::from_cols(axes[0], axes[1], axes[2], (DISTANCE * back).extend(1.0));
        let name = format!("{index:03}.png");
        picture(&tree, pose, side, has_alpha).save(folder.join(&name)).unwrap();
        serde_json::json!({"file_path": name, "transform_matrix": pose.transpose().to_cols_array_2d()})
    };
    let frames: Vec<_> = (0..count).into_par_iter().map(frame).collect();
    let poses = serde_json::json!({"camera_angle_x": FIELD_OF_VIEW, "frames": frames});
    std::fs::write(folder.join("transforms.json"), poses.to_string()).unwrap();
}
