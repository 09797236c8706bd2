//! The prop in the dominant hand: a tip, and a pinch.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::filter::{OneEuro, Smoothing};
use super::{Frame, Rig};
use crate::formats::Malformed;

/// A marker, or a point fixed to a rigid body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spot {
    pub body: Option<String>,
    pub offset: Option<DVec3>,
    pub marker: Option<String>,
}

impl Spot {
    fn name(&self) -> &str {
        self.body.as_deref().or(self.marker.as_deref()).unwrap_or_default()
    }

    pub fn find(&self, frame: &Frame) -> Option<DVec3> {
        match self.body {
            Some(_) => Some(frame.pose(self.name())? * self.offset.unwrap_or_default()),
            None => frame.position(self.name()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pincers {
    /// The name of the tool that it stands for, as recorded hands have it.
    pub tool: Option<String>,
    /// The cursor, if it is not halfway between the jaws.
    pub tip: Option<Spot>,
    pub jaws: Option<[Spot; 2]>,
    pub closed_below: Option<f64>,
    pub open_above: Option<f64>,
    /// Pinches in place of the jaws.
    pub button: Option<String>,
    #[serde(default)]
    pub smoothing: Smoothing,
}

impl Pincers {
    fn spots(&self) -> impl Iterator<Item = &Spot> {
        self.tip.iter().chain(self.jaws.iter().flatten())
    }

    pub(super) fn check(&self) -> Result<(), Malformed> {
        let is_sound = |spot: &Spot| {
            spot.body.is_some() != spot.marker.is_some()
                && spot.offset.is_none_or(|offset| offset.is_finite() && spot.body.is_some())
        };
        let has_thresholds = self
            .closed_below
            .zip(self.open_above)
            .is_some_and(|(closed, open)| 0.0 < closed && closed < open && open < 1.0);
        let Smoothing { min_cutoff, beta } = self.smoothing;
        let rules = [
            (
                self.spots().all(is_sound),
                "a tip or a jaw is either a `marker`, or a `body` with a finite `offset`",
            ),
            (self.spots().next().is_some(), "the pincers need `jaws` or a `tip`"),
            (self.jaws.is_none() || has_thresholds, "jaws need 0 < closed_below < open_above < 1, in metres"),
            (
                min_cutoff > 0.0 && (0.0..f64::INFINITY).contains(&beta),
                "smoothing needs min_cutoff above 0, and beta of 0 or more",
            ),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(Malformed::new(rule)))
    }
}

/// Follows a rig's pincers from frame to frame.
#[derive(Clone, Debug)]
pub struct Grip {
    pincers: Pincers,
    pub(crate) is_closed: bool,
    /// With the time of its last frame.
    filter: Option<(OneEuro, f64)>,
}

impl Grip {
    /// Nothing if the rig has no pincers.
    pub fn new(rig: &Rig) -> Option<Self> {
        rig.pincers.as_ref().map(Self::of)
    }

    pub(crate) fn of(pincers: &Pincers) -> Self {
        Self { pincers: pincers.clone(), is_closed: false, filter: None }
    }

    pub(crate) fn tool(&self) -> Option<&str> {
        self.pincers.tool.as_deref()
    }

    /// How the first of its rigid bodies is turned, in the tracker's frame. Bare markers do not tell.
    pub(crate) fn rotation(&self, frame: &Frame) -> Option<DQuat> {
        Some(frame.pose(self.pincers.spots().find_map(|spot| spot.body.as_deref())?)?.rotation)
    }

    /// Whether they were closed when last seen.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// The names that a frame must have for the pincers to be seen.
    pub(crate) fn needs(&self) -> String {
        self.pincers.spots().map(Spot::name).collect::<Vec<_>>().join(", ")
    }

    /// The smoothed tip, in the tracker's frame. While it is hidden there is none, and the pinch stays as it was.
    pub fn follow(&mut self, frame: &Frame) -> Option<DVec3> {
        let Pincers { tip, jaws, closed_below, open_above, button, smoothing, .. } = &self.pincers;
        let before = self.filter.take();
        let jaws = jaws.as_ref().and_then(|[first, second]| first.find(frame).zip(second.find(frame)));
        let raw =
            tip.as_ref().map_or(jaws.map(|(first, second)| first.midpoint(second)), |tip| tip.find(frame))?;

        let threshold = if self.is_closed { open_above } else { closed_below };
        let by_jaws =
            jaws.zip(*threshold).map(|((first, second), threshold)| first.distance(second) < threshold);
        let by_button = frame
            .buttons
            .iter()
            .find(|(name, _)| Some(&**name) == button.as_deref())
            .map(|&(_, is_down)| is_down);
        self.is_closed = by_button.or(by_jaws).unwrap_or(self.is_closed);

        let Some(time) = frame.time else { return Some(raw) };
        let filter = match before {
            Some((filter, then)) if then == time => filter,
            Some((filter, then)) if then < time => filter.toward(raw, time - then, *smoothing),
            _ => OneEuro::at(raw),
        };
        self.filter = Some((filter, time));
        Some(filter.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Rigid;
    use crate::tracking::{Body, Marker};

    #[test]
    fn the_pinch_has_hysteresis_and_outlasts_occlusion() {
        let mut grip = Grip::new(&Rig::built_in()).unwrap();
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

    #[test]
    fn marker_pincers_are_calmed_at_rest_and_do_not_glide_after_a_gap() {
        let rig =
            Rig::read(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("rigs/marker-pincers.toml"))
                .unwrap();
        let mut grip = Grip::new(&rig).unwrap();
        let mut tip_at = |number, x: Option<f64>| {
            let markers =
                ["pincers:thumb", "pincers:finger"].map(|name| Marker::new(name, x.map(|x| DVec3::X * x)));
            grip.follow(&Frame { markers: markers.to_vec(), ..Frame::new(number, Some(100.0)) })
                .map(|tip| tip.x)
        };
        let trembling: Vec<f64> =
            (0..100).filter_map(|n| tip_at(n, Some(if n % 2 == 0 { 3e-4 } else { -3e-4 }))).collect();
        assert!(trembling[50..].iter().all(|x| x.abs() < 5e-5));
        assert_eq!([tip_at(100, None), tip_at(101, Some(1.0))], [None, Some(1.0)]);
    }
}
