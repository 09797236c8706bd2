//! The prop in the dominant hand: a tip, and a pinch.

use glam::DVec3;
use serde::Deserialize;

use super::Frame;
use crate::formats::Malformed;

/// A point fixed to a rigid body.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spot {
    pub body: String,
    #[serde(default)]
    pub offset: DVec3,
}

impl Spot {
    fn find(&self, frame: &Frame) -> Option<DVec3> {
        Some(frame.pose(&self.body)? * self.offset)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pincers {
    pub jaws: [Spot; 2],
    pub closed_below: f64,
    pub open_above: f64,
}

impl Pincers {
    pub(super) fn check(&self) -> Result<(), Malformed> {
        if !(0.0 < self.closed_below && self.closed_below < self.open_above && self.open_above < 1.0) {
            return Err(Malformed::new("the pincers need 0 < closed_below < open_above < 1, in metres"));
        }
        if !self.jaws.iter().all(|jaw| jaw.offset.is_finite()) {
            return Err(Malformed::new("a jaw's offset is not finite"));
        }
        Ok(())
    }
}

/// Follows a pair of pincers from frame to frame.
#[derive(Clone, Debug)]
pub(crate) struct Grip {
    pincers: Pincers,
    pub is_closed: bool,
}

impl Grip {
    pub fn new(pincers: Pincers) -> Self {
        Self { pincers, is_closed: false }
    }

    /// The names that a frame must have for the pincers to be seen.
    pub fn needs(&self) -> String {
        format!("{} and {}", self.pincers.jaws[0].body, self.pincers.jaws[1].body)
    }

    /// The tip, in the tracker's frame. While either jaw is hidden there is none, and the pinch stays as it was.
    pub fn follow(&mut self, frame: &Frame) -> Option<DVec3> {
        let Pincers { jaws: [first, second], closed_below, open_above } = &self.pincers;
        let (first, second) = (first.find(frame)?, second.find(frame)?);
        self.is_closed = first.distance(second) < if self.is_closed { *open_above } else { *closed_below };
        Some(first.midpoint(second))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Rigid;
    use crate::tracking::{Body, Rig};

    #[test]
    fn the_pinch_has_hysteresis_and_outlasts_occlusion() {
        let mut grip = Grip::new(Rig::built_in().pincers.unwrap());
        let mut closed_at = |gap: Option<f64>| {
            let jaw = |name, x: Option<f64>| {
                Body::new(name, x.map(|x| Rigid { translation: DVec3::X * x, ..Rigid::IDENTITY }))
            };
            grip.follow(&Frame {
                bodies: vec![jaw("pincer_thumb", Some(0.0)), jaw("pincer_finger", gap)],
                ..Frame::default()
            });
            grip.is_closed
        };
        let gaps = [Some(0.05), Some(0.025), Some(0.015), Some(0.025), None, Some(0.035), Some(0.025)];
        assert_eq!(gaps.map(&mut closed_at), [false, false, true, true, true, false, false]);
    }
}
