//! The scene's up axis, from the way people hold cameras.

use glam::{DMat3, DVec3};

use crate::geometry::Camera;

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

#[cfg(test)]
mod tests {
    use glam::{DQuat, UVec2};

    use super::*;
    use crate::geometry::{Lens, Rigid};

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
