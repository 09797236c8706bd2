//! What is around the figures: the light that comes from all sides, and a mirror.

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The ambient light and the sharpness of the photos among which the figures stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Surroundings {
    /// The mean light from above, as linear red, green and blue.
    pub sky: DVec3,
    /// The mean light from below, which is the colour of the floor.
    pub bounce: DVec3,
    /// The standard deviation of the photos' blur, as an angle.
    pub blur_deg: f64,
}

/// A flat surface in which the painted parts are seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Mirror {
    /// The part that reflects. With none it is the floor.
    pub part: Option<String>,
    /// The share of the light that it reflects, from 0 to 1.
    pub reflectance: f64,
    /// How far it scatters that, which blurs a reflection more the farther it is from the surface.
    pub roughness_deg: f64,
    /// Whether a figure's reflection copies its outline. Otherwise it is true, and gives the trick away.
    pub copycat: bool,
}

impl Default for Mirror {
    /// A glossy floor.
    fn default() -> Self {
        Self { part: None, reflectance: 0.45, roughness_deg: 0.8, copycat: true }
    }
}

impl Mirror {
    /// A clear mirror on a flat part.
    pub fn on(part: &str) -> Self {
        Self { part: Some(part.into()), reflectance: 0.9, roughness_deg: 0.0, copycat: true }
    }
}
