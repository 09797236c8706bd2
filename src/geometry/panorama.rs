//! A panorama as the six faces of a cube, since everything else works with pictures that lie ahead of their cameras.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec2, DVec3, UVec2, dvec2};
use image::imageops::interpolate_bilinear;
use image::{Rgb, RgbImage};

use super::{Camera, Lens, Rigid};

/// The faces are this much wider than a cube's, so that their feathered borders overlap.
const OVERLAP: f64 = 1.12;

/// Each face's name and camera.
pub(crate) fn faces(panorama: &Camera) -> [(&'static str, Camera); 6] {
    let focal = panorama.lens.focal.x;
    let lens = Lens::pinhole(UVec2::splat((2.0 * OVERLAP * focal).ceil() as u32), focal);
    let turns = [
        ("front", 0.0, 0.0),
        ("right", FRAC_PI_2, 0.0),
        ("back", PI, 0.0),
        ("left", -FRAC_PI_2, 0.0),
        ("up", 0.0, FRAC_PI_2),
        ("down", 0.0, -FRAC_PI_2),
    ];
    turns.map(|(name, yaw, pitch)| {
        let turn = Rigid::new(DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch), DVec3::ZERO);
        (name, Camera { lens, scene_from_camera: panorama.scene_from_camera * turn })
    })
}

fn sample(picture: &RgbImage, pixel: DVec2) -> Rgb<u8> {
    let place =
        (pixel - 0.5).as_vec2().clamp(glam::Vec2::ZERO, (UVec2::from(picture.dimensions()) - 1).as_vec2());
    interpolate_bilinear(picture, place.x, place.y).unwrap_or(Rgb([0; 3]))
}

/// Where a panorama shows a direction of the scene.
pub(crate) fn pixel_toward(panorama: &Camera, direction: DVec3) -> DVec2 {
    let DVec3 { x, y, z } = panorama.scene_from_camera.rotation.conjugate() * direction;
    dvec2(x.atan2(z), y.atan2(x.hypot(z))) * panorama.lens.focal + panorama.lens.principal
}

/// One face's picture.
pub(crate) fn cut(panorama: &Camera, picture: &RgbImage, face: &Camera) -> RgbImage {
    let direction = |x: u32, y: u32| face.ray(dvec2(x.into(), y.into()) + 0.5).direction;
    RgbImage::from_fn(face.lens.size.x, face.lens.size.y, |x, y| {
        sample(picture, pixel_toward(panorama, direction(x, y)))
    })
}

/// The panorama, from the pictures of its [`faces`].
pub(crate) fn stitch(panorama: &Camera, pictures: &[RgbImage]) -> RgbImage {
    let lens = panorama.lens;
    let faces = faces(panorama).map(|(_, face)| face);
    RgbImage::from_fn(lens.size.x, lens.size.y, |x, y| {
        let angles = (dvec2(x.into(), y.into()) + 0.5 - lens.principal) / lens.focal;
        let local = DQuat::from_rotation_y(angles.x) * DQuat::from_rotation_x(-angles.y) * DVec3::Z;
        let direction = panorama.scene_from_camera.rotation * local;
        let facing = |face: usize| faces[face].forward().dot(direction);
        let face = (0..6).max_by(|&a, &b| facing(a).total_cmp(&facing(b))).unwrap_or(0);
        let local = faces[face].scene_from_camera.rotation.conjugate() * direction;
        sample(&pictures[face], faces[face].lens.project(local.truncate() / local.z))
    })
}
