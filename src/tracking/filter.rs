//! The 1-euro filter (Casiez, Roussel and Vogel, 2012): smooth at rest, and quick in motion.

use std::f64::consts::TAU;

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The cutoff for the estimate of speed, in hertz.
const SPEED_CUTOFF: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Smoothing {
    /// The cutoff at rest, in hertz.
    pub min_cutoff: f64,
    /// The hertz added for each metre a second.
    pub beta: f64,
}

impl Default for Smoothing {
    fn default() -> Self {
        Self { min_cutoff: 2.0, beta: 80.0 }
    }
}

/// A point being smoothed. One speed drives all three axes, so that the lag has no direction of its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct OneEuro {
    pub position: DVec3,
    velocity: DVec3,
}

impl OneEuro {
    pub fn at(position: DVec3) -> Self {
        Self { position, velocity: DVec3::ZERO }
    }

    pub fn toward(self, sample: DVec3, interval: f64, smoothing: Smoothing) -> Self {
        let share = |cutoff: f64| 1.0 / (1.0 + 1.0 / (TAU * cutoff * interval));
        let velocity = self.velocity.lerp((sample - self.position) / interval, share(SPEED_CUTOFF));
        Self {
            position: self
                .position
                .lerp(sample, share(smoothing.min_cutoff + smoothing.beta * velocity.length())),
            velocity,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_follows_the_authors_implementation() {
        let mut filter = OneEuro::at(DVec3::ZERO);
        let direction = DVec3::new(0.6, 0.0, -0.8);
        for expected in [0.199074, 0.422267, 0.608184, 0.742722] {
            filter = filter.toward(direction, 0.01, Smoothing { min_cutoff: 1.0, beta: 0.5 });
            assert!(filter.position.distance(direction * expected) < 1e-6);
        }
    }
}
