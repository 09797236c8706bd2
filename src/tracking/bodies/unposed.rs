//! Noticing a body whose markers are in view, but which the system never gives a pose.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::tracking::Frame;

#[derive(Clone, Debug, Default)]
pub(in crate::tracking) struct UnposedBodies {
    /// For each body, the frames that showed its markers. Nothing once it has had a pose, or been told of.
    chances: IndexMap<Arc<str>, Option<usize>>,
}

impl UnposedBodies {
    /// Bounds the memory that a source with ever new names can take.
    const MOST_BODIES: usize = 1024;

    pub fn observe(&mut self, frame: &Frame) {
        for body in frame.bodies.iter().filter(|_| !frame.markers.is_empty()) {
            if self.chances.len() < Self::MOST_BODIES && !self.chances.contains_key(&body.name) {
                self.chances.insert(body.name.clone(), Some(0));
            }
            let Some(chances) = self.chances.get_mut(&body.name) else { continue };
            chances.take_if(|_| body.pose.is_some());
            if let Some(count) = chances {
                // A segment's markers are named after its subject.
                let subject = body.name.split(':').next().unwrap_or_default();
                let own = frame.markers.iter().filter(|marker| marker.name_on(subject).is_some());
                *count += usize::from(own.filter(|marker| marker.position.is_some()).count() >= 3);
            }
        }
    }

    /// A hint for each body that has missed so many chances. None is given twice.
    pub fn hints(&mut self, least_chances: usize) -> Vec<String> {
        let hint = |(name, chances): (&Arc<str>, &mut Option<usize>)| {
            chances.take_if(|count| *count >= least_chances).map(|_| {
                format!(
                    "{name} has visible markers but has never had a pose. Set Nexus's processing level to \
                     kinematic fit, or check that the markers are where the body's definition has them"
                )
            })
        };
        self.chances.iter_mut().filter_map(hint).collect()
    }
}
