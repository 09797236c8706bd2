//! The scene's up axis, from the way people hold cameras, and which way is then up in a photo.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DQuat, DVec3, Vec2Swizzles};

use crate::geometry::{Camera, Lens};

/// A camera that looks within this angle of straight up or down has no horizon to be level with.
const STEEP: f64 = 20f64.to_radians();

/// People tilt a camera freely but keep its rows level, so up is the direction at right angles to every
/// camera's x axis. When all face one way that leaves a whole plane, and the mean top of the photos decides.
pub(super) fn estimate<'a>(cameras: impl ExactSizeIterator<Item = &'a Camera>) -> DVec3 {
    /// The variance of the roll of a hand-held camera, about (3°)². Less turning than this proves nothing.
    const ROLL_VARIANCE: f64 = 0.003;
    let mut scatter = DMat3::IDENTITY * (ROLL_VARIANCE * cameras.len().max(1) as f64);
    let mut top = DVec3::ZERO;
    for camera in cameras {
        let right = camera.right();
        scatter += DMat3::from_cols(right * right.x, right * right.y, right * right.z);
        top -= camera.down();
    }
    (scatter.inverse() * top).normalize_or(DVec3::NEG_Y)
}

/// The level direction to a camera's right, however it was held and its photo stored. With no horizon, it is the
/// direction of the rows.
pub(super) fn level_right(camera: &Camera, up: DVec3) -> DVec3 {
    let (right, sine) = camera.forward().cross(up).normalize_and_length();
    if sine > STEEP.sin() { right } else { camera.right() }
}

/// A centred pinhole at a photo's place, turned by quarter turns until its rows run most nearly toward `right`. It has
/// the photo's size and focal lengths, which change sides as it turns.
pub(super) fn turned_toward(photo: &Camera, right: DVec3) -> Camera {
    let quarter_turns = (right.dot(photo.down()).atan2(right.dot(photo.right())) / FRAC_PI_2).round();
    let Lens { size, focal, .. } = photo.lens;
    let mut turned = *photo;
    turned.scene_from_camera.rotation *= DQuat::from_rotation_z(quarter_turns * FRAC_PI_2);
    turned.lens = match quarter_turns.abs() == 1.0 {
        true => Lens { focal: focal.yx(), ..Lens::pinhole(size.yx(), 1.0) },
        false => Lens { focal, ..Lens::pinhole(size, 1.0) },
    };
    turned
}

/// A photo's camera, as nearly upright as quarter turns make it.
pub(super) fn upright(photo: &Camera, up: DVec3) -> Camera {
    turned_toward(photo, level_right(photo, up))
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::geometry::Rigid;

    #[test]
    fn a_quarter_orbit_that_looks_down_still_finds_up() {
        let tilt = DQuat::from_rotation_x(0.7) * DQuat::from_rotation_y(2.0);
        let up = tilt * DVec3::Z;
        let cameras: Vec<_> = (0..20)
            .map(|i| tilt * DQuat::from_rotation_z(f64::from(i) * 0.08) * DVec3::new(2.0, 0.0, 1.2))
            .map(|eye| Rigid::looking_at(eye, DVec3::ZERO, up))
            .map(|scene_from_camera| Camera {
                lens: Lens::pinhole(UVec2::splat(100), 100.0),
                scene_from_camera,
            })
            .collect();
        assert!(estimate(cameras.iter()).angle_between(up).to_degrees() < 1.0);
    }
}
