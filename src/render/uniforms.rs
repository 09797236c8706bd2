//! Scene quantities as the shaders take them.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec4};

use crate::geometry::{Camera, Distortion, Lens};

/// As in `shaders/common/camera.wgsl`.
pub(super) const NEAR: f64 = 0.002;

/// The frame in which the GPU works: near the cameras, with the subject about 1 away. Single precision is then
/// enough even for a scene in Earth-centred coordinates.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub origin: DVec3,
    pub unit: f64,
}

/// Mirrors `Camera` in `shaders/common/camera.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CameraData {
    unread: Vec4,
    axes_and_centre: [Vec4; 3],
    pinhole: Vec4,
    terms: [f32; 8],
    size: Vec2,
    reach_squared: f32,
    model: f32,
}

impl PhotoData {
    /// All but the pose.
    pub fn optics(&self) -> &[Vec4] {
        &bytemuck::cast_slice(std::slice::from_ref(self))[4..]
    }
}

/// Mirrors `Photo` in `shaders/common/photo.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PhotoData {
    pub camera: CameraData,
    pub depth_pinhole: Vec4,
    pub extent: Vec2,
    pub half_texel: Vec2,
}

impl Space {
    pub fn point(&self, point: DVec3) -> Vec4 {
        ((point - self.origin) / self.unit).as_vec3().extend(0.0)
    }

    pub fn points<'a>(&self, points: impl IntoIterator<Item = &'a DVec3>) -> Vec<Vec4> {
        points.into_iter().map(|&point| self.point(point)).collect()
    }

    pub fn camera(&self, camera: &Camera) -> CameraData {
        let (lens, centre) = (&camera.lens, self.point(camera.centre()));
        let axes = [camera.right(), camera.down(), camera.forward()];
        let size = lens.size.as_vec2();
        let (model, terms) = match lens.distortion {
            // A panorama is cut into pinholes before it is drawn.
            Distortion::None | Distortion::Equirectangular => (0.0, [0.0; 8]),
            Distortion::Brown { radial: [k1, k2, k3, k4, k5, k6], tangential: [p1, p2] } => {
                (1.0, [k1, k2, k3, k4, k5, k6, p2, p1])
            }
            Distortion::Fisheye { radial: [k1, k2, k3, k4] } => (2.0, [k1, k2, k3, k4, 0.0, 0.0, 0.0, 0.0]),
            Distortion::ThinPrism { radial: [k1, k2, k3, k4], tangential: [p1, p2], prism: [x, y] } => {
                (2.0, [k1, k2, k3, k4, x, y, p2, p1])
            }
        };
        CameraData {
            unread: Vec4::ZERO,
            axes_and_centre: std::array::from_fn(|i| axes[i].as_vec3().extend(centre[i])),
            pinhole: pinhole_in_pixels(lens) / Vec4::from((size, size)),
            terms: terms.map(|term| term as f32),
            size,
            reach_squared: (1.02 * lens.reach()).powi(2) as f32,
            model,
        }
    }
}

pub(super) fn pinhole_in_pixels(lens: &Lens) -> Vec4 {
    Vec4::from((lens.focal.as_vec2(), lens.principal.as_vec2()))
}

/// Linear light from sRGB, with opacity as it is.
pub(super) fn linear(colour: [u8; 4]) -> Vec4 {
    let [r, g, b, a] = colour.map(|channel| f32::from(channel) / 255.0);
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    Vec4::new(decode(r), decode(g), decode(b), a)
}
