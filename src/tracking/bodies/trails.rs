//! Each marker's path through a take, whether or not it has a label.

use std::sync::Arc;

use glam::DVec3;
use indexmap::IndexMap;

use crate::tracking::Frame;

/// How far from where it was heading a nameless marker may turn up.
const GATE: f64 = 0.012;
/// For how many frames it may be hidden.
const PATIENCE: usize = 12;
/// Shorter trails are reflections.
const SHORTEST: usize = 10;

pub(super) struct Trail {
    pub label: Option<Arc<str>>,
    /// By the frame's index, ascending.
    pub samples: Vec<(usize, DVec3)>,
}

impl Trail {
    pub fn at(&self, frame: usize) -> Option<DVec3> {
        self.samples.binary_search_by_key(&frame, |sample| sample.0).ok().map(|index| self.samples[index].1)
    }

    fn expected_at(&self, frame: usize) -> DVec3 {
        let (then, earlier) = self.samples[self.samples.len().saturating_sub(4)];
        let (last, latest) = self.samples[self.samples.len() - 1];
        latest + (latest - earlier) * ((frame - last) as f64 / (last - then).max(1) as f64)
    }
}

pub(super) fn labelled(frames: &[Frame]) -> Vec<Trail> {
    let mut trails: IndexMap<&Arc<str>, Vec<(usize, DVec3)>> = IndexMap::new();
    for (index, marker) in frames
        .iter()
        .enumerate()
        .flat_map(|(index, frame)| frame.markers.iter().map(move |marker| (index, marker)))
    {
        trails.entry(&marker.name).or_default().extend(marker.position.map(|position| (index, position)));
    }
    trails.into_iter().map(|(name, samples)| Trail { label: Some(name.clone()), samples }).collect()
}

/// Links nameless markers from frame to frame, the closest first.
pub(super) fn unlabeled(frames: &[Frame]) -> Vec<Trail> {
    let mut open = Vec::<Trail>::new();
    let mut closed = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        let mut links = Vec::new();
        for (trail, expected) in open.iter().map(|trail| trail.expected_at(index)).enumerate() {
            let residuals = frame.unlabeled.iter().map(|point| point.distance(expected)).enumerate();
            // An established trail has the first claim, or a reflection beside it could steal its marker.
            links.extend(
                residuals.filter(|&(_, residual)| residual < GATE).map(|(point, residual)| {
                    (open[trail].samples.len() < 3, residual.to_bits(), trail, point)
                }),
            );
        }
        links.sort_unstable();
        let mut points: Vec<Option<DVec3>> = frame.unlabeled.iter().copied().map(Some).collect();
        for (.., trail, point) in links {
            if open[trail].at(index).is_none() {
                open[trail].samples.extend(points[point].take().map(|position| (index, position)));
            }
        }
        open.extend(
            points
                .into_iter()
                .flatten()
                .map(|position| Trail { label: None, samples: vec![(index, position)] }),
        );
        closed.extend(
            open.extract_if(.., |trail| trail.samples[trail.samples.len() - 1].0 + PATIENCE < index)
                .filter(|trail| trail.samples.len() >= SHORTEST),
        );
    }
    closed.extend(open.into_iter().filter(|trail| trail.samples.len() >= SHORTEST));
    closed
}
