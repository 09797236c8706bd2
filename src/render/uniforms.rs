//! Scene quantities as the shaders take them.

use glam::{DVec3, DVec4, Vec4};

use crate::geometry::{Camera, Distortion, Lens};
use crate::gpu::shaders::{constants, data};

pub(super) const NEAR: f64 = constants::NEAR as f64;

/// The frame in which the GPU works: near the cameras, with the subject about 1 away. Single precision is then
/// enough even for a scene in Earth-centred coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    pub origin: DVec3,
    pub unit: f64,
}

impl Space {
    pub fn point(&self, point: DVec3) -> Vec4 {
        ((point - self.origin) / self.unit).as_vec3().extend(0.0)
    }

    pub fn points<'a>(&self, points: impl IntoIterator<Item = &'a DVec3>) -> Vec<Vec4> {
        points.into_iter().map(|&point| self.point(point)).collect()
    }

    pub fn camera(&self, camera: &Camera) -> data::Camera {
        let lens = &camera.lens;
        let centre = self.point(camera.centre());
        let size = lens.size.as_vec2();
        let (model, radial, more_terms) = match lens.distortion {
            // A panorama is cut into pinholes before it is drawn.
            Distortion::None | Distortion::Equirectangular => (constants::PINHOLE, [0.0; 4], [0.0; 4]),
            Distortion::Brown { radial: [k1, k2, k3, k4, k5, k6], tangential: [p1, p2] } => {
                (constants::BROWN, [k1, k2, k3, k4], [k5, k6, p2, p1])
            }
            Distortion::Fisheye { radial } => (constants::FISHEYE, radial, [0.0; 4]),
            Distortion::ThinPrism { radial, tangential: [p1, p2], prism: [x, y] } => {
                (constants::FISHEYE, radial, [x, y, p2, p1])
            }
        };
        data::Camera {
            unread: Vec4::ZERO,
            right: camera.right().as_vec3().extend(centre.x),
            down: camera.down().as_vec3().extend(centre.y),
            forward: camera.forward().as_vec3().extend(centre.z),
            pinhole: pinhole_in_pixels(lens) / Vec4::from((size, size)),
            radial: DVec4::from(radial).as_vec4(),
            more_terms: DVec4::from(more_terms).as_vec4(),
            size,
            reach_squared: (1.02 * lens.reach()).powi(2) as f32,
            model,
        }
    }
}

pub(crate) fn pinhole_in_pixels(lens: &Lens) -> Vec4 {
    Vec4::from((lens.focal.as_vec2(), lens.principal.as_vec2()))
}

/// Linear light from sRGB, with opacity as it is.
pub(super) fn linear([red, green, blue, opacity]: [u8; 4]) -> Vec4 {
    glam::Vec3::from([red, green, blue].map(crate::geometry::linear_light)).extend(f32::from(opacity) / 255.0)
}
