use std::sync::Arc;

use glam::DVec3;

use super::Layout;
use super::matching::{Match, Shape};
use crate::geometry::{Rigid, centroid};
use crate::tracking::{Body, Frame, Marker, Rig};

/// The farthest that a marker is taken to move between two frames, without a search.
const STEP: f64 = 0.015;
/// For how many frames a lost body's last pose is evidence of where it is.
const MEMORY: u32 = 30;
/// Three points make a triangle by chance too easily. With no history, it must last this many frames.
const TRIANGLE_FRAMES: u32 = 4;
/// A labelled marker is believed further from its place than a nameless one.
const LABEL_LENIENCY: f64 = 4.0;

/// Finds a rig's bodies among each frame's markers, by their labels or, failing that, by their shape.
#[derive(Clone, Debug)]
pub struct Solver {
    bodies: Vec<Follower>,
}

#[derive(Clone, Debug)]
struct Follower {
    name: Arc<str>,
    shape: Shape,
    /// Each marker's name as `body:marker`.
    labels: Vec<Arc<str>>,
    /// Each marker's index and name in the last frame.
    slots: Vec<Option<(usize, Arc<str>)>>,
    /// How many markers that frame had.
    slots_among: Option<usize>,
    /// The last pose, and how many frames ago it was.
    last: Option<(Rigid, u32)>,
    /// A bare triangle that is on trial, and for how many frames it has held.
    suspect: Option<(Rigid, u32)>,
}

impl Solver {
    /// With no history.
    pub fn new(rig: &Rig) -> Self {
        let follower = |layout: &Layout| Follower {
            name: layout.name.as_str().into(),
            shape: Shape::new(layout.markers.values().copied().collect(), layout.tolerance),
            labels: layout.markers.keys().map(|marker| format!("{}:{marker}", layout.name).into()).collect(),
            slots: vec![],
            slots_among: None,
            last: None,
            suspect: None,
        };
        Self { bodies: rig.bodies.iter().map(follower).collect() }
    }

    /// Adds the bodies to a frame, and gives the unlabelled markers that they explain their names. Frames must
    /// come in order.
    pub fn solve(&mut self, frame: &mut Frame) {
        let labelled = frame.markers.len();
        // A source with no markers at all knows its own bodies best.
        let has_markers = labelled + frame.unlabeled.len() > 0;
        for body in &mut self.bodies {
            let found = body.find(frame, labelled);
            body.last = found
                .as_ref()
                .map(|found| (found.pose, 0))
                .or(body.last.map(|(pose, age)| (pose, age.saturating_add(1))));
            let solved = Body {
                name: body.name.clone(),
                pose: found.as_ref().map(|f| f.pose),
                residual: found.map(|f| f.residual),
            };
            match frame.bodies.iter_mut().find(|known| known.name == solved.name) {
                Some(known) if has_markers => *known = solved,
                Some(_) => {}
                None => frame.bodies.push(solved),
            }
        }
    }
}

impl Follower {
    /// `labelled` is how many of the frame's markers are the source's own.
    fn find(&mut self, frame: &mut Frame, labelled: usize) -> Option<Match> {
        self.find_slots(&frame.markers[..labelled]);
        let seen = self
            .slots
            .iter()
            .enumerate()
            .filter_map(|(marker, slot)| Some((marker, frame.markers[slot.as_ref()?.0].position?)));
        let (markers, mut cloud): (Vec<usize>, Vec<DVec3>) = seen.unzip();
        let by_label = self.shape.fit(
            markers.into_iter().zip(0..).collect(),
            &cloud,
            LABEL_LENIENCY * self.shape.tolerance,
        );
        if by_label.is_some() {
            return by_label;
        }

        // Where the source has none of the rig's names, its own may be hiding the body.
        if self.slots.iter().all(Option::is_none) {
            cloud.extend(frame.markers[..labelled].iter().filter_map(|marker| marker.position));
        }
        let first_unlabeled = cloud.len();
        cloud.extend(&frame.unlabeled);
        let found = self.find_by_shape(&cloud);
        let pairs = found.as_ref().map_or(&[][..], |found| &found.pairs);
        for (marker, label) in self.labels.iter().enumerate() {
            let position = pairs.iter().find(|pair| pair.0 == marker).map(|pair| cloud[pair.1]);
            match &self.slots[marker] {
                Some((slot, _)) => frame.markers[*slot].position = frame.markers[*slot].position.or(position),
                None => frame.markers.push(Marker::new(label.clone(), position)),
            }
        }
        let mut point = first_unlabeled..;
        frame.unlabeled.retain(|_| point.next().is_none_or(|point| pairs.iter().all(|pair| pair.1 != point)));
        found
    }

    /// A marker goes by `body:marker` or, if only one does, by its own name under any subject or none.
    fn find_slots(&mut self, markers: &[Marker]) {
        if self.slots_among == Some(markers.len())
            && self.slots.iter().flatten().all(|(slot, name)| markers[*slot].name == *name)
        {
            return;
        }
        let slot = |label: &Arc<str>| {
            let own = &label[self.name.len() + 1..];
            let mut alike = (0..markers.len()).filter(|&i| {
                markers[i].name.strip_suffix(own).is_some_and(|rest| rest.is_empty() || rest.ends_with(':'))
            });
            let index = markers
                .iter()
                .position(|marker| marker.name == *label)
                .or_else(|| alike.next().filter(|_| alike.next().is_none()));
            index.map(|index| (index, markers[index].name.clone()))
        };
        self.slots = self.labels.iter().map(slot).collect();
        self.slots_among = Some(markers.len());
    }

    fn find_by_shape(&mut self, cloud: &[DVec3]) -> Option<Match> {
        let shape = &self.shape;
        let suspect = self.suspect.take();
        let recent = self.last.filter(|&(_, age)| age < MEMORY);
        if let Some((pose, _)) = recent {
            // Only the points around where it was, which is nearly always enough.
            let middle = pose * centroid(shape.places.iter().copied())?;
            let radius = shape.diameter + STEP;
            let (indices, near): (Vec<usize>, Vec<DVec3>) = cloud
                .iter()
                .copied()
                .enumerate()
                .filter(|(_, p)| p.distance_squared(middle) < radius * radius)
                .unzip();
            let whole =
                shape.settle(pose, &near, STEP).filter(|found| found.pairs.len() == shape.places.len());
            if let Some(mut found) =
                whole.or_else(|| self.choose(shape.search(&near)).filter(|found| self.is_near_last(found)))
            {
                found.pairs.iter_mut().for_each(|pair| pair.1 = indices[pair.1]);
                return Some(found);
            }
        }
        let found = self.choose(shape.search(cloud))?;
        if found.pairs.len() > 3 || shape.places.len() == 3 || (cloud.len() == 3 && recent.is_none()) {
            return Some(found);
        }
        let held = suspect
            .filter(|&(pose, _)| self.shift(pose, found.pose) < 2.0 * STEP)
            .map_or(1, |(_, held)| held + 1);
        self.suspect = Some((found.pose, held));
        (held >= TRIANGLE_FRAMES).then_some(found)
    }

    /// How far the marker that moves most does so between two poses.
    fn shift(&self, from: Rigid, to: Rigid) -> f64 {
        self.shape.places.iter().map(|&place| (from * place).distance(to * place)).fold(0.0, f64::max)
    }

    fn is_near_last(&self, found: &Match) -> bool {
        let allowance = |age: u32| (STEP * f64::from(age + 2)).min(0.5 * self.shape.diameter);
        self.last.is_some_and(|(pose, age)| age < MEMORY && self.shift(pose, found.pose) < allowance(age))
    }

    /// The match with most markers. Among those that the measurements cannot tell apart, the one that continues
    /// the last pose; with no such thing, none, unless the whole body is there and so is truly symmetric.
    fn choose(&self, mut matches: Vec<Match>) -> Option<Match> {
        let most = matches.iter().map(|found| found.pairs.len()).max()?;
        matches.retain(|found| found.pairs.len() == most);
        matches.sort_by(|a, b| a.residual.total_cmp(&b.residual));
        let best = matches[0].clone();
        let doubt = 2.0 * matches[0].residual + 0.3 * self.shape.tolerance;
        matches.retain(|found| found.residual < doubt);
        if matches.iter().all(|found| self.shift(best.pose, found.pose) < STEP) {
            return Some(best);
        }
        let turn = |found: &Match| {
            self.last.map_or(0.0, |(pose, _)| {
                self.shift(Rigid { translation: found.pose.translation, ..pose }, found.pose)
            })
        };
        let nearest = matches.iter().min_by(|a, b| turn(a).total_cmp(&turn(b)))?;
        matches
            .iter()
            .find(|found| self.is_near_last(found))
            .or((most == self.shape.places.len()).then_some(nearest))
            .cloned()
    }
}
