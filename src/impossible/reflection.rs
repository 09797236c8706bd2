//! Copycat reflections: a mirror shows the figure as the eye sees it, flipped, in the place of its true image.
//!
//! A true image is the figure from another side, where its ends do not meet. But a linear map about the eye takes
//! rays to rays, so whatever is aligned on the screen stays aligned. The map that is used turns the ray of one pivot
//! onto the ray of that pivot's true image, and flips the picture around it.

use glam::{DAffine3, DMat3, DVec3};

use super::{FigureModel, Pose};
use crate::geometry::{Plane, bounding_sphere};

/// A mirror whose normal has at least this cosine with the vertical turns things upside down, as a floor does.
const LEVEL: f64 = 0.7;

/// Where the image of an object is.
#[derive(Clone, Copy)]
pub(crate) struct Reflection {
    pub image_from_scene: DAffine3,
    /// A rough mirror blurs the image in proportion to its distance from this plane.
    pub sharpest: Plane,
}

impl Reflection {
    pub fn truly_in(mirror: Plane) -> Self {
        let Plane { origin, normal } = mirror;
        let flip = DMat3::from_cols_array_2d(&DVec3::AXES.map(|axis| axis.reflect(normal).into()));
        let image_from_scene = DAffine3::from_mat3_translation(flip, origin - flip * origin);
        Self { image_from_scene, sharpest: mirror }
    }
}

impl FigureModel {
    /// The plane of the mirror, with its normal toward an eye. The floor is the ground or, with none, the level on
    /// which the painted parts stand.
    pub fn mirror_plane(&self, eye: DVec3) -> Option<Plane> {
        let plane = match &self.figures.mirror.as_ref()?.part {
            Some(part) => Plane::fitted(self.piece(part)?.mesh.vertices.iter().copied())?,
            None => {
                let painted = (0..self.objects.len()).flat_map(|object| self.vertices_of(object));
                let lowest = painted.min_by(|a, b| a.dot(self.up).total_cmp(&b.dot(self.up)));
                let origin = self.figures.ground.as_ref().map(|ground| ground.point).or(lowest)?;
                Plane { origin, normal: self.up }
            }
        };
        Some(plane.facing(eye))
    }
}

/// The screen's right and top, and the way back to the eye, for a look along `sight`.
fn axes_along(sight: DVec3, up: DVec3) -> DMat3 {
    let toward = -sight.normalize();
    let right = up.cross(toward).normalize_or(up.any_orthonormal_vector());
    DMat3::from_cols(right, toward.cross(right), toward)
}

impl Pose<'_> {
    /// An object's copycat image for `eye`. This pose is the one between the eyes, so both see it in one place.
    pub fn copycat_reflection(&self, object: usize, mirror: Plane, eye: DVec3) -> Reflection {
        let up = self.model.up;
        let corners: Vec<DVec3> =
            self.model.pieces_of(object).flat_map(|piece| self.mesh(piece).vertices).collect();
        let middle = bounding_sphere(corners.iter().copied()).0;
        let is_level = mirror.normal.dot(up).abs() > LEVEL;
        // On a floor the image hangs from the figure's lowest point on the screen, and on a wall it is centred.
        let pivot = if is_level { self.edge_toward(mirror, middle, &corners) } else { middle };
        let clearance = corners.iter().map(|&corner| mirror.height(corner)).fold(f64::MAX, f64::min).max(0.0);
        let image = pivot - mirror.normal * 2.0 * if is_level { clearance } else { mirror.height(middle) };
        let remoteness = image.distance(eye) / pivot.distance(eye);
        let scales = match is_level {
            true => DVec3::new(1.0, -1.0, 1.0) * remoteness,
            false => DVec3::new(-1.0, 1.0, remoteness),
        };
        let image_axes = axes_along(image - eye, up);
        let linear = image_axes * DMat3::from_diagonal(scales) * axes_along(pivot - eye, up).transpose();
        Reflection {
            image_from_scene: DAffine3::from_mat3_translation(linear, image - linear * pivot),
            sharpest: Plane { origin: image, normal: image_axes.y_axis },
        }
    }

    /// The point in line with `middle` that is as far toward a level mirror, on the screen, as any corner is.
    fn edge_toward(&self, mirror: Plane, middle: DVec3, corners: &[DVec3]) -> DVec3 {
        let axes = axes_along(middle - self.eye, mirror.normal);
        let local = corners.iter().map(|&corner| axes.transpose() * (corner - self.eye));
        let slope = |local: &DVec3| local.y / -local.z;
        let lowest = local.min_by(|a, b| slope(a).total_cmp(&slope(b)));
        lowest.map_or(middle, |lowest| self.eye + axes * lowest.with_x(0.0))
    }
}
