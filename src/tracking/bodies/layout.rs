use glam::DVec3;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::matching::Shape;
use crate::formats::Malformed;
use crate::geometry::spreads;

pub(super) const MOST_MARKERS: usize = 32;

/// Where a rigid body's markers are, in its own frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Layout {
    /// The body's name in each frame.
    pub name: String,
    /// How far a marker may be from its place and still be that marker.
    #[serde(default = "usual_tolerance")]
    pub tolerance: f64,
    pub(crate) markers: IndexMap<String, DVec3>,
}

fn usual_tolerance() -> f64 {
    0.002
}

/// Keeps a rig file readable.
pub(super) fn to_microns(place: DVec3) -> DVec3 {
    (place * 1e6).round() / 1e6
}

impl Layout {
    pub(crate) fn new(name: &str, markers: IndexMap<String, DVec3>) -> Self {
        Self { name: name.into(), tolerance: usual_tolerance(), markers }
    }

    /// Each marker's name and place.
    pub fn markers(&self) -> impl ExactSizeIterator<Item = (&str, DVec3)> {
        self.markers.iter().map(|(name, &place)| (name.as_str(), place))
    }

    pub(crate) fn check(&self) -> Result<(), Malformed> {
        let name = &self.name;
        if !(3..=MOST_MARKERS).contains(&self.markers.len())
            || !self.markers.values().all(|place| place.length() < 100.0)
        {
            return Err(Malformed(format!(
                "the body {name} needs 3 to {MOST_MARKERS} markers, within 100 metres of its origin"
            )));
        }
        if !(1e-5..=0.05).contains(&self.tolerance) {
            return Err(Malformed(format!("the tolerance of {name} must be from 0.00001 to 0.05 metres")));
        }
        Ok(())
    }

    /// What about the layout will make it track badly.
    pub fn flaws(&self) -> Vec<String> {
        let name = &self.name;
        let mut flaws = Vec::new();
        let [length, width, _] = spreads(self.markers.values().copied());
        if width < 0.08 * length || width < 0.004 {
            flaws.push(format!(
                "{name} is nearly collinear, so its turn about that line is poorly measured; move a \
                 marker off the line"
            ));
        }
        let shape = Shape::new(self.markers.values().copied().collect(), 2.0 * self.tolerance);
        if shape.search(&shape.places).iter().filter(|found| found.pairs.len() == shape.places.len()).count()
            > 1
        {
            flaws.push(format!(
                "{name} is symmetric: it fits itself another way round, so without labels it can be \
                 found flipped; move a marker"
            ));
        }
        flaws
    }
}
