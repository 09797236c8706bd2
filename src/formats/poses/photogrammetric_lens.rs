//! The lens model of Metashape and RealityCapture.

use glam::DVec2;

use crate::geometry::{Distortion, Lens};

pub(super) struct PhotogrammetricLens {
    pub pinhole: Lens,
    pub radial: [f64; 4],
    /// The first is OpenCV's second. The last two scale them.
    pub tangential: [f64; 4],
    /// How far a row's pixels are shifted for each unit of y.
    pub skew: f64,
}

impl PhotogrammetricLens {
    pub fn bend(&self, point: DVec2) -> DVec2 {
        let [k1, k2, k3, k4] = self.radial;
        let [p2, p1, p3, p4] = self.tangential;
        let r2 = point.length_squared();
        let off_centre = Distortion::brown([0.0; 3], [p1, p2]).apply(point) - point;
        let distorted = point * (1.0 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4))))
            + off_centre * (1.0 + r2 * (p3 + r2 * p4));
        distorted + DVec2::X * distorted.y * self.skew / self.pinhole.focal.x
    }

    pub fn to_lens(&self) -> Result<Lens, String> {
        match (self.radial, self.tangential, self.skew) {
            ([k1, k2, k3, 0.0], [p2, p1, 0.0, 0.0], 0.0) => {
                Ok(Lens { distortion: Distortion::brown([k1, k2, k3], [p1, p2]), ..self.pinhole })
            }
            _ => self.pinhole.checked()?.imitating(|point| self.bend(point)),
        }
    }
}
