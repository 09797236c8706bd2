//! Where a headset's eyes are.

use glam::{DQuat, DVec3, UVec2, dvec2};
use openxr as xr;

use crate::capture::EYE_DISTANCE;
use crate::geometry::{Camera, Lens, Rigid};
use crate::gpu::xr::{pose, rigid};

/// The last place of the head that the runtime vouched for.
pub(super) struct Head {
    centre: DVec3,
    eye_distance: f64,
}

impl Default for Head {
    fn default() -> Self {
        Self { centre: DVec3::ZERO, eye_distance: EYE_DISTANCE }
    }
}

impl Head {
    /// The views to draw, if the runtime knows which way they look. Where it has lost their positions, which must then
    /// not be read, the head turns where it last was.
    pub fn follow(&mut self, flags: xr::ViewStateFlags, mut views: [xr::View; 2]) -> Option<[xr::View; 2]> {
        if !flags.contains(xr::ViewStateFlags::ORIENTATION_VALID) {
            return None;
        }
        if flags.contains(xr::ViewStateFlags::POSITION_VALID) {
            let [left, right] = views.map(|view| rigid(view.pose).translation);
            *self = Self { centre: left.midpoint(right), eye_distance: left.distance(right) };
            return Some(views);
        }
        let turns = views.map(|view| rigid(xr::Posef { position: Default::default(), ..view.pose }).rotation);
        let across = turns[0].slerp(turns[1], 0.5) * DVec3::X * self.eye_distance;
        for (eye, side) in [-0.5, 0.5].into_iter().enumerate() {
            views[eye].pose = pose(Rigid::new(turns[eye], self.centre + across * side));
        }
        Some(views)
    }
}

/// A view as a camera in the room. OpenXR's eyes look down -z with y up.
pub(super) fn camera(view: &xr::View, size: UVec2) -> Camera {
    let tangents = |x: f32, y: f32| dvec2(x.tan().into(), (-y.tan()).into());
    let low = tangents(view.fov.angle_left, view.fov.angle_up);
    let high = tangents(view.fov.angle_right, view.fov.angle_down);
    let focal = size.as_dvec2() / (high - low);
    Camera {
        lens: Lens { focal, principal: -low * focal, ..Lens::pinhole(size, 1.0) },
        scene_from_camera: rigid(view.pose) * Rigid::new(DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0), DVec3::ZERO),
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    #[test]
    fn a_head_whose_position_is_lost_turns_where_it_last_was() {
        let view =
            |rotation, place| xr::View { pose: pose(Rigid::new(rotation, place)), fov: Default::default() };
        let mut head = Head::default();
        let tracked = [-0.03, 0.03].map(|x| view(DQuat::IDENTITY, dvec3(x, 1.5, 0.0)));
        head.follow(xr::ViewStateFlags::ORIENTATION_VALID | xr::ViewStateFlags::POSITION_VALID, tracked);
        let lost = [view(DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2), DVec3::NAN); 2];
        let [left, right] = head.follow(xr::ViewStateFlags::ORIENTATION_VALID, lost).unwrap();
        assert!(rigid(left.pose).translation.distance(dvec3(0.0, 1.5, 0.03)) < 1e-6);
        assert!(rigid(right.pose).translation.distance(dvec3(0.0, 1.5, -0.03)) < 1e-6);
        assert!(head.follow(xr::ViewStateFlags::EMPTY, tracked).is_none());
    }
}
