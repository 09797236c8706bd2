use std::f64::consts::{PI, TAU};

use glam::{DMat2, DVec2, UVec2, dvec2};
use serde::{Deserialize, Serialize};

/// How a lens bends rays, in OpenCV's terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "model", rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Distortion {
    /// Straight lines stay straight.
    #[default]
    None,
    /// Brown and Conrady's model, with a rational radial term.
    Brown {
        /// k1 to k3 in the numerator, k4 to k6 in the denominator.
        radial: [f64; 6],
        /// p1 and p2.
        tangential: [f64; 2],
    },
    /// A polynomial in the angle off the axis.
    Fisheye {
        /// k1 to k4.
        radial: [f64; 4],
    },
    /// A fisheye whose elements are off centre.
    ThinPrism {
        /// k1 to k4.
        radial: [f64; 4],
        /// p1 and p2.
        tangential: [f64; 2],
        /// The shifts of x and y with the square of the angle.
        prism: [f64; 2],
    },
    /// A panorama, whose x is longitude and whose y is latitude. Only its front half meets the plane z = 1.
    Equirectangular,
}

impl Distortion {
    /// Brown and Conrady's model with a polynomial radial term, or none if every term is 0.
    pub(crate) fn brown([k1, k2, k3]: [f64; 3], tangential: [f64; 2]) -> Self {
        let radial = [k1, k2, k3, 0.0, 0.0, 0.0];
        if (radial, tangential) == Default::default() {
            Self::None
        } else {
            Self::Brown { radial, tangential }
        }
    }

    /// Bends a point of the plane z = 1. `shaders/common/camera.wgsl` does the same on the GPU.
    pub(crate) fn apply(&self, normalized: DVec2) -> DVec2 {
        let series = |k: &[f64], x: f64| 1.0 + k.iter().rev().fold(0.0, |sum, k| (sum + k) * x);
        let r2 = normalized.length_squared();
        match self {
            Self::None => normalized,
            Self::Brown { radial, tangential: [p1, p2] } => {
                let p = dvec2(*p2, *p1);
                normalized * (series(&radial[..3], r2) / series(&radial[3..], r2) + 2.0 * p.dot(normalized))
                    + p * r2
            }
            Self::Fisheye { radial } => {
                Self::ThinPrism { radial: *radial, tangential: [0.0; 2], prism: [0.0; 2] }.apply(normalized)
            }
            Self::ThinPrism { radial, tangential: [p1, p2], prism } => {
                let r = r2.sqrt().max(1e-12);
                let p = dvec2(*p2, *p1);
                let angle = r.atan();
                let arc = normalized * (r.atan() / r);
                arc * (series(radial, angle * angle) + 2.0 * p.dot(arc))
                    + (p + DVec2::from(*prism)) * (angle * angle)
            }
            Self::Equirectangular => dvec2(normalized.x.atan(), normalized.y.atan2(normalized.x.hypot(1.0))),
        }
    }

    /// Inverts [`Self::apply`] by Newton's method, as far as it converges.
    fn remove(&self, distorted: DVec2) -> DVec2 {
        const STEP: f64 = 1e-7;
        let mut normalized = distorted;
        for _ in 0..30 {
            let here = self.apply(normalized);
            if here.distance_squared(distorted) < 1e-24 {
                break;
            }
            let slope = |axis: DVec2| (self.apply(normalized + axis * STEP) - here) / STEP;
            let jacobian = DMat2::from_cols(slope(DVec2::X), slope(DVec2::Y));
            let determinant = jacobian.determinant();
            if !determinant.is_finite() || determinant < 1e-6 {
                break;
            }
            normalized += (jacobian.inverse() * (distorted - here)).clamp_length_max(1.0);
        }
        normalized
    }
}

/// What a camera does to rays, and the size of its picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lens {
    /// Width and height in pixels.
    pub size: UVec2,
    /// Focal lengths in pixels.
    pub focal: DVec2,
    /// Where the axis meets the picture, measured from its top-left corner.
    pub principal: DVec2,
    /// The departure from a pinhole.
    pub distortion: Distortion,
}

impl Lens {
    /// A centred pinhole with square pixels.
    pub fn pinhole(size: UVec2, focal: f64) -> Self {
        Self {
            size,
            focal: DVec2::splat(focal),
            principal: size.as_dvec2() / 2.0,
            distortion: Distortion::None,
        }
    }

    /// A panorama of the whole sphere.
    pub(crate) fn panorama(size: UVec2) -> Self {
        let focal = size.as_dvec2() / dvec2(TAU, PI);
        Self { focal, distortion: Distortion::Equirectangular, ..Self::pinhole(size, 1.0) }
    }

    /// Accepts numbers from a file.
    pub(crate) fn checked(self) -> Result<Self, String> {
        const LONGEST_SIDE: u32 = 1 << 16;
        if self.size.min_element() == 0 || self.size.max_element() > LONGEST_SIDE {
            return Err(format!(
                "a photo of {}×{} pixels is outside the limits of 1 to {LONGEST_SIDE}",
                self.size.x, self.size.y
            ));
        }
        let is_sound = self.focal.min_element() > 0.0 && self.project(DVec2::splat(0.1)).is_finite();
        is_sound
            .then_some(self)
            .ok_or_else(|| "the focal length must be positive and every parameter finite".into())
    }

    /// The pixel that shows a point of the plane z = 1.
    pub fn project(&self, normalized: DVec2) -> DVec2 {
        self.distortion.apply(normalized) * self.focal + self.principal
    }

    /// The point of the plane z = 1 that a pixel shows.
    pub fn unproject(&self, pixel: DVec2) -> DVec2 {
        self.distortion.remove((pixel - self.principal) / self.focal)
    }

    /// The same lens, for photos that were resampled to another size.
    pub fn resized(&self, size: UVec2) -> Self {
        let factor = size.as_dvec2() / self.size.as_dvec2();
        Self { size, focal: self.focal * factor, principal: self.principal * factor, ..*self }
    }

    /// The lens for photos of another size, unless those have another shape than rounding explains.
    pub(crate) fn matched_to(&self, size: UVec2) -> Result<Self, String> {
        let factor = size.as_dvec2() / self.size.as_dvec2();
        if (factor.x - factor.y).abs() > self.size.as_dvec2().recip().element_sum() {
            return Err(format!(
                "the picture is {}×{}, but its lens is for {}×{}",
                size.x, size.y, self.size.x, self.size.y
            ));
        }
        Ok(self.resized(size))
    }

    /// The lens that shows this one's whole picture, centred and unstretched, in a picture of another size.
    pub fn fitted(&self, size: UVec2) -> Self {
        let old = self.size.as_dvec2();
        let new = size.as_dvec2();
        let factor = (new / old).min_element();
        let principal = (self.principal - old / 2.0) * factor + new / 2.0;
        Self { size, focal: self.focal * factor, principal, ..*self }
    }

    /// The picture's left, right, top and bottom edges on the plane z = 1.
    pub(crate) fn edges(&self) -> [[DVec2; 9]; 4] {
        let sides =
            [(DVec2::ZERO, DVec2::Y), (DVec2::X, DVec2::Y), (DVec2::ZERO, DVec2::X), (DVec2::Y, DVec2::X)];
        sides.map(|(start, along)| {
            std::array::from_fn(|i| self.unproject((start + along * i as f64 / 8.0) * self.size.as_dvec2()))
        })
    }

    /// The greatest distance from the axis, on the plane z = 1, that the picture shows. Past it a polynomial
    /// may fold back, and put a point that was never seen inside the photo.
    pub(crate) fn reach(&self) -> f64 {
        self.edges().as_flattened().iter().map(|p| p.length()).fold(0.0, f64::max)
    }

    /// A pinhole that sees all that this lens sees, with at most `longest` pixels a side.
    pub(crate) fn covering_pinhole(&self, longest: u32) -> Self {
        /// About 80° off the axis, where a flat picture stops being useful.
        const WIDEST: f64 = 6.0;
        self.pinhole_within(WIDEST, longest)
    }

    /// A pinhole that sees out to about 60° off the axis, so that a fisheye's does not spend its pixels on the rim.
    pub(crate) fn central_pinhole(&self, longest: u32) -> Self {
        const WIDEST: f64 = 1.7;
        self.pinhole_within(WIDEST, longest)
    }

    /// `widest` is on the plane z = 1.
    fn pinhole_within(&self, widest: f64, longest: u32) -> Self {
        let edges = self.edges();
        let widest = DVec2::splat(widest);
        let border = || edges.as_flattened().iter().map(|p| p.clamp(-widest, widest));
        let low = border().fold(DVec2::INFINITY, DVec2::min);
        let extent = (border().fold(DVec2::NEG_INFINITY, DVec2::max) - low).max(DVec2::splat(1e-9));
        let wanted = extent * self.focal;
        let shrink = (f64::from(longest) / wanted.max_element()).min(1.0);
        let size = (wanted * shrink).round().as_uvec2().max(UVec2::ONE);
        let focal = size.as_dvec2() / extent;
        Self { size, focal, principal: -low * focal, distortion: Distortion::None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unproject_inverts_project_out_to_the_corners() {
        let barrel =
            Distortion::Brown { radial: [-0.28, 0.07, 0.0, 0.0, 0.0, 0.0], tangential: [0.002, -0.001] };
        for distortion in [barrel, Distortion::Fisheye { radial: [-0.03, 0.01, 0.0, 0.0] }] {
            let lens = Lens { distortion, ..Lens::pinhole(UVec2::new(640, 480), 450.0) };
            for pixel in [dvec2(0.0, 0.0), dvec2(640.0, 480.0), dvec2(320.0, 240.0), dvec2(17.0, 400.0)] {
                assert!(
                    lens.project(lens.unproject(pixel)).distance(pixel) < 1e-6,
                    "{distortion:?} at {pixel}"
                );
            }
        }
    }
}
