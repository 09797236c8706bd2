//! Looking at the scene otherwise than through the whole of a photo.

use glam::{DQuat, DVec2, DVec3, UVec2};
use serde::{Deserialize, Serialize};

use crate::capture::Viewpoint;
use crate::geometry::{Camera, Lens, Rigid};

/// From this many times as far, rays pass for parallel, and single precision still places them well.
const REMOTENESS: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Look {
    /// Of the picture, in pixels.
    pub size: UVec2,
    /// The point in the middle of the picture, and at the screen's depth.
    pub target: DVec3,
    pub vantage: Vantage,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Vantage {
    /// In the current photo or pair, which is so many times as large as when it is whole.
    Zoomed(f64),
    Free {
        rotation: DQuat,
        distance: f64,
        is_orthographic: bool,
    },
}

impl Look {
    /// One that was read from a file might not be.
    pub fn is_sound(&self) -> bool {
        let is_sound = match self.vantage {
            Vantage::Zoomed(factor) => (0.1..1e3).contains(&factor),
            Vantage::Free { rotation, distance, .. } => {
                rotation.is_normalized() && (1e-12..1e12).contains(&distance)
            }
        };
        is_sound && self.target.abs().max_element() < 1e12 && (1..=1 << 16).contains(&self.size.min_element())
    }

    pub fn is_free(&self) -> bool {
        matches!(self.vantage, Vantage::Free { .. })
    }

    pub fn is_orthographic(&self) -> bool {
        matches!(self.vantage, Vantage::Free { is_orthographic: true, .. })
    }

    /// The same look at a scene whose lengths are all multiplied.
    pub fn scaled(mut self, factor: f64) -> Self {
        self.target *= factor;
        if let Vantage::Free { distance, .. } = &mut self.vantage {
            *distance *= factor;
        }
        self
    }

    /// How many times as large an angle looks as in the whole photo.
    pub fn magnification(&self) -> f64 {
        match self.vantage {
            Vantage::Zoomed(factor) => factor,
            Vantage::Free { is_orthographic: true, .. } => REMOTENESS,
            Vantage::Free { .. } => 1.0,
        }
    }

    pub fn viewpoint(&self, pair: &Viewpoint) -> Viewpoint {
        let Vantage::Free { rotation, distance, .. } = self.vantage else { return self.zoomed(pair) };
        let distance = distance * self.magnification();
        let lens =
            Lens::pinhole(self.size, pair.eyes[0].lens.fitted(self.size).focal.y * self.magnification());
        let scene_from_camera = Rigid::new(rotation, self.target - rotation * DVec3::Z * distance);
        let baseline = pair.baseline() * distance / pair.screen_depth;
        Viewpoint::around(&Camera { lens, scene_from_camera }, baseline, distance)
    }

    /// Both eyes are centred on the target, or else zooming would magnify its disparity too.
    fn zoomed(&self, pair: &Viewpoint) -> Viewpoint {
        let left = pair.eyes[0];
        let depth = Some(left.depth(self.target)).filter(|&depth| depth > 0.02 * pair.screen_depth);
        let pixel = depth.and(left.project(self.target)).unwrap_or(left.lens.size.as_dvec2() / 2.0);
        let mut zoomed = *pair;
        zoomed.screen_depth = depth.unwrap_or(pair.screen_depth);
        let target = left.ray(pixel.clamp(DVec2::ZERO, left.lens.size.as_dvec2())).at(zoomed.screen_depth);
        for eye in &mut zoomed.eyes {
            eye.lens = eye.lens.fitted(self.size);
            eye.lens.focal *= self.magnification();
            eye.lens.principal +=
                eye.project(target).map_or(DVec2::ZERO, |pixel| self.size.as_dvec2() / 2.0 - pixel);
        }
        zoomed
    }
}
