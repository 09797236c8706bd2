//! Where the markers of a source's own bodies are, found by watching them.

use std::sync::Arc;

use glam::DVec3;
use indexmap::IndexMap;

use super::Layout;
use crate::tracking::{Frame, Marker, Rig};

/// After so many frames, the mean of a marker's places has next to no noise.
const ENOUGH_FRAMES: usize = 100;
/// A marker that strays further than this from its mean place is on another segment of the subject.
const LARGEST_SCATTER: f64 = 0.003;

impl Marker {
    /// Its own name, if it is the body's. Qualisys writes `Body - Marker`, and the others `Body:Marker`.
    pub(crate) fn name_on(&self, body: &str) -> Option<&str> {
        let rest = self.name.strip_prefix(body)?;
        rest.strip_prefix(':').or_else(|| rest.strip_prefix(" - "))
    }
}

/// The running mean and scatter of a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::tracking) struct Scatter {
    count: usize,
    sum: DVec3,
    squares: f64,
}

impl Scatter {
    pub fn add(&mut self, point: DVec3) {
        self.count += 1;
        self.sum += point;
        self.squares += point.length_squared();
    }

    fn mean(&self) -> DVec3 {
        self.sum / self.count as f64
    }

    /// The root mean square of the distances from the mean.
    pub fn deviation(&self) -> Option<f64> {
        (self.count > 0)
            .then(|| (self.squares / self.count as f64 - self.mean().length_squared()).max(0.0).sqrt())
    }
}

/// The layout that gives a body its pose in some frames.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LayoutObserver {
    pub body: Arc<str>,
    /// A rig file's, which counts only if the source has markers to find it among.
    defined: Option<Layout>,
    has_markers: bool,
    places: IndexMap<String, Scatter>,
    pub frames: usize,
}

impl LayoutObserver {
    pub fn new(body: Arc<str>, rig: &Rig) -> Self {
        let defined = rig.bodies.iter().find(|layout| *layout.name == *body).cloned();
        Self { body, defined, has_markers: false, places: IndexMap::new(), frames: 0 }
    }

    /// Whether the layout is a rig file's, and so is free of noise.
    pub fn is_exact(&self) -> bool {
        self.defined.is_some() && self.has_markers
    }

    pub fn has_seen_enough(&self) -> bool {
        self.is_exact() || self.frames >= ENOUGH_FRAMES
    }

    pub fn observe(&mut self, frame: &Frame) {
        let Some(pose) = frame.pose(&self.body).filter(|_| !self.has_seen_enough()) else { return };
        self.has_markers |= !frame.markers.is_empty();
        self.frames += 1;
        for marker in &frame.markers {
            if let Some((name, position)) = marker.name_on(&self.body).zip(marker.position) {
                self.places.entry(name.into()).or_default().add(pose.inverse() * position);
            }
        }
    }

    /// Nothing until three of its markers have been seen.
    pub fn layout(&self) -> Option<Layout> {
        if self.is_exact() {
            return self.defined.clone();
        }
        let rigid = self.places.iter().filter(|(_, place)| place.deviation() < Some(LARGEST_SCATTER));
        let markers = rigid.map(|(name, place)| (name.clone(), super::layout::to_microns(place.mean())));
        Some(Layout::new(&self.body, markers.collect())).filter(|layout| layout.check().is_ok())
    }
}
