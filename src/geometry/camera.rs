use glam::{DMat3, DVec2, DVec3};

use super::{Lens, Ray, Rigid};

/// A lens at a place in the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// How it turns rays into pixels, and how many of those it has.
    pub lens: Lens,
    /// Where it stands and looks, as the transform from its own frame to the scene's.
    pub scene_from_camera: Rigid,
}

impl Camera {
    /// The centre of projection.
    pub fn centre(&self) -> DVec3 {
        self.scene_from_camera.translation
    }

    /// The direction of the picture's rows.
    pub fn right(&self) -> DVec3 {
        self.scene_from_camera.rotation * DVec3::X
    }

    /// The direction of the picture's columns.
    pub fn down(&self) -> DVec3 {
        self.scene_from_camera.rotation * DVec3::Y
    }

    /// The optical axis.
    pub fn forward(&self) -> DVec3 {
        self.scene_from_camera.rotation * DVec3::Z
    }

    /// A scene point in the camera's frame.
    pub fn local(&self, point: DVec3) -> DVec3 {
        self.scene_from_camera.rotation.conjugate() * (point - self.centre())
    }

    /// How far ahead a point lies, along the optical axis.
    pub fn depth(&self, point: DVec3) -> f64 {
        self.forward().dot(point - self.centre())
    }

    /// Where a point falls on the picture's plane, or nothing if it is behind the camera.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let local = self.local(point);
        (local.z > 0.0).then(|| self.lens.project(local.truncate() / local.z))
    }

    /// Takes a direction in the scene to its pixel in homogeneous coordinates, if the lens does not distort.
    pub(crate) fn projection(&self) -> DMat3 {
        let Lens { focal, principal, .. } = self.lens;
        DMat3::from_cols(DVec3::X * focal.x, DVec3::Y * focal.y, principal.extend(1.0))
            * DMat3::from_quat(self.scene_from_camera.rotation.conjugate())
    }

    /// The pixel that shows a point, if it is inside the picture.
    pub fn sees(&self, point: DVec3) -> Option<DVec2> {
        let pixel = self.project(point)?;
        let inside = pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(self.lens.size.as_dvec2()).all();
        // A lens polynomial can fold a far-off point back into the picture; the way back exposes that.
        let local = self.local(point);
        (inside && self.lens.unproject(pixel).distance(local.truncate() / local.z) < 1e-3).then_some(pixel)
    }

    /// How much two cameras differ in place and direction, roughly as an angle, for a subject `distance` away.
    pub(crate) fn unlikeness(&self, other: &Self, distance: f64) -> f64 {
        self.centre().distance(other.centre()) / distance
            + 0.5 * self.forward().distance_squared(other.forward())
    }

    /// The ray through a pixel. Its parameter is depth.
    pub fn ray(&self, pixel: DVec2) -> Ray {
        let direction = self.scene_from_camera.rotation * self.lens.unproject(pixel).extend(1.0);
        Ray { origin: self.centre(), direction }
    }
}
