//! Sun and sky light, traced once into a map over each solid.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3A, vec2, vec3a};
use rayon::prelude::*;

use super::solid::{Beam, Bounds, Solid};

const TOWARD_SUN: Vec3A = vec3a(-0.56, -0.62, 0.55);
const SUNLIGHT: Vec3A = vec3a(1.75, 1.46, 1.08);
const SKYLIGHT: Vec3A = vec3a(0.4, 0.5, 0.68);
/// What comes from a direction in which something stands close by.
const BOUNCE: Vec3A = vec3a(0.17, 0.135, 0.1);
const TEXEL: f32 = 0.03;
const MOST_TEXELS: u32 = 400;
const SUN_RAYS: u8 = 5;
const SKY_RAYS: u8 = 21;

/// The light on the six sides of a solid's cube.
pub(super) struct Lightmap([(UVec2, Vec<Vec3A>); 6]);

/// The two coordinates that run along a side.
pub(super) fn across(point: Vec3A, axis: usize) -> Vec2 {
    [vec2(point.y, point.z), vec2(point.x, point.z), vec2(point.x, point.y)][axis]
}

impl Lightmap {
    pub fn bake(solid: &Solid, groups: &[(Bounds, Vec<Solid>)]) -> Self {
        Self(std::array::from_fn(|side| {
            let axis = side / 2;
            let sign = if side % 2 == 0 { -1.0 } else { 1.0 };
            // No camera sees the backs of things, the roofs, or the ground's underside.
            let is_unseen =
                [false, sign > 0.0, (sign > 0.0) == (solid.bounds.high.z > 2.0)][axis] && !solid.is_round;
            let wanted = (across(solid.bounds.half(), axis) * 2.0 / TEXEL).as_uvec2() * u32::from(!is_unseen);
            let size = wanted.clamp(UVec2::splat(2), UVec2::splat(MOST_TEXELS));
            let texel = |index: u32| {
                let Vec2 { x: u, y: v } =
                    (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0;
                let (point, normal) =
                    solid.off_cube([vec3a(sign, u, v), vec3a(u, sign, v), vec3a(u, v, sign)][axis], axis);
                irradiance(
                    point + normal * 0.002,
                    normal,
                    (index % size.x * 3 + index / size.x * 5) as f32,
                    groups,
                )
            };
            (size, (0..size.element_product()).into_par_iter().map(texel).collect())
        }))
    }

    pub fn at(&self, on_cube: Vec3A, axis: usize) -> Vec3A {
        let (size, texels) = &self.0[2 * axis + usize::from(on_cube[axis] > 0.0)];
        let place = ((across(on_cube, axis) + 1.0) / 2.0 * size.as_vec2() - 0.5)
            .clamp(Vec2::ZERO, size.as_vec2() - 1.001);
        let cell = place.as_uvec2();
        let inside = place - place.as_uvec2().as_vec2();
        let row = |y: u32| {
            let first = (y * size.x + cell.x) as usize;
            texels[first].lerp(texels[first + 1], inside.x)
        };
        row(cell.y).lerp(row(cell.y + 1), inside.y)
    }
}

fn irradiance(point: Vec3A, normal: Vec3A, twist: f32, groups: &[(Bounds, Vec<Solid>)]) -> Vec3A {
    let openness = |axis: Vec3A, spread: f32, rays: u8| {
        let (x, y) = axis.any_orthonormal_pair();
        let is_open = |&ray: &u8| {
            // Even points on a disc, lifted onto the hemisphere, are distributed by the cosine.
            let radius = spread * ((f32::from(ray) + 0.5) / f32::from(rays)).sqrt();
            let (sin, cos) = (TAU * (0.618_034 * f32::from(ray) + 0.127 * twist)).sin_cos();
            let beam = Beam::new(point, (x * cos + y * sin) * radius + axis * (1.0 - radius * radius).sqrt());
            let mut near = groups.iter().filter(|(bounds, _)| bounds.entry(&beam).is_some());
            !near.any(|(_, solids)| solids.iter().any(|solid| solid.entry(&beam).is_some()))
        };
        (0..rays).filter(is_open).count() as f32 / f32::from(rays)
    };
    let facing = normal.dot(TOWARD_SUN);
    let sun = if facing > 0.0 { facing * openness(TOWARD_SUN, 0.025, SUN_RAYS) } else { 0.0 };
    SUNLIGHT * sun + BOUNCE.lerp(SKYLIGHT, openness(normal, 1.0, SKY_RAYS))
}
