//! Learning layouts from a few seconds of motion: markers that keep their distances are one body.

use std::cmp::Reverse;

use glam::DVec3;

use super::layout::{MOST_MARKERS, to_microns};
use super::trails::{self, Trail};
use super::{Layout, SAME_PLACE};
use crate::geometry::{Rigid, centroid, fit_rigid, quantile};
use crate::tracking::{Error, Frame, Rig};

/// Two markers are rigidly joined if nine tenths of their distances lie within a range this wide.
const SLACK: f64 = 0.004;
/// A nameless marker must travel this far, since all that stands still is rigid together.
const LEAST_TRAVEL: f64 = 0.03;
const MOST_TRAILS: usize = 300;

/// What [`learn`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LearnedBodies {
    /// The bodies, largest first. Each has its origin amid its markers, and the tracker's axes as it first stood.
    pub rig: Rig,
    /// For each body, the root mean square of its markers' residuals.
    pub residuals: Vec<f64>,
    /// Markers left out, and layouts that will track badly.
    pub warnings: Vec<String>,
}

impl LearnedBodies {
    /// Gives each body the origin and axes that it has in an earlier rig, so that its poses keep their meaning.
    /// Returns a note for each body that it replaces so. One whose markers differ gets a warning.
    pub fn keep_axes_of(&mut self, earlier: &Rig) -> Vec<String> {
        let mut notes = Vec::new();
        for body in &mut self.rig.bodies {
            let Some(replaced) = earlier.bodies.iter().find(|other| other.name == body.name) else {
                continue;
            };
            let name = &replaced.name;
            match body.align_with(replaced, SAME_PLACE) {
                Ok(body_from_replaced) => {
                    body.transform(body_from_replaced.inverse());
                    notes.push(format!("this replaces the earlier {name}, which has the same markers"));
                }
                Err(cause) => self.warnings.push(format!(
                    "this replaces the earlier {name}, with new axes: {cause}. Calibrations that were made with \
                     the earlier one must be made again"
                )),
            }
        }
        notes
    }

    /// Puts each body's origin amid the named markers.
    pub fn set_origin(&mut self, markers: &[String]) -> Result<(), Error> {
        self.rig.bodies.iter_mut().try_for_each(|body| body.set_origin(markers)).map_err(Error::BadRequest)
    }

    /// Points each body's x axis from the first marker to the second, and its y axis to the side of the third.
    pub fn set_axes(&mut self, markers: &[String; 3]) -> Result<(), Error> {
        self.rig.bodies.iter_mut().try_for_each(|body| body.set_axes(markers)).map_err(Error::BadRequest)
    }
}

fn subject(trail: &Trail) -> Option<&str> {
    trail.label.as_deref()?.split_once(':').map(|(subject, _)| subject)
}

fn travel(trail: &Trail) -> f64 {
    trail.samples.iter().map(|(_, position)| position.distance(trail.samples[0].1)).fold(0.0, f64::max)
}

/// Finds every rigid body in some frames or, given a `name`, one: that subject if the markers have it, or else
/// the largest body, which then takes the name. `only` limits the search to the markers with those labels.
pub fn learn(frames: &[Frame], name: Option<&str>, only: &[String]) -> Result<LearnedBodies, Error> {
    let mut trails = trails::labelled(frames);
    let is_called = |trail: &Trail, wanted: &str| {
        trail.label.as_deref().is_some_and(|label| {
            label == wanted || label.split_once(':').is_some_and(|(_, own)| own == wanted)
        })
    };
    if let Some(unknown) = only.iter().find(|wanted| !trails.iter().any(|trail| is_called(trail, wanted))) {
        return Err(Error::NothingRigid(format!("there is no marker named {unknown}")));
    }
    let is_subject = name.is_some() && trails.iter().any(|trail| subject(trail) == name);
    trails.retain(|trail| {
        (!is_subject || subject(trail) == name)
            && (only.is_empty() || only.iter().any(|wanted| is_called(trail, wanted)))
    });
    let is_chosen = is_subject || !only.is_empty();
    let mut warnings = Vec::new();
    if !is_chosen {
        let mut nameless = trails::unlabeled(frames);
        if trails.iter().chain(&nameless).any(|trail| travel(trail) > LEAST_TRAVEL) {
            nameless.retain(|trail| travel(trail) > LEAST_TRAVEL);
        } else {
            warnings.push(
                "nothing moved, so stray markers cannot be told from a body's own; wave the body about"
                    .into(),
            );
        }
        trails.extend(nameless);
    }
    if trails.len() > MOST_TRAILS {
        trails.sort_by_key(|trail| Reverse(trail.samples.len()));
        trails.truncate(MOST_TRAILS);
    }

    let mut groups = rigid_groups(&trails, frames.len());
    // Three markers often move together by chance, as on a limb.
    let most = groups.first().map_or(0, Vec::len);
    groups.retain(|group| {
        group.len() >= most.min(4)
            || trails.iter().filter(|trail| subject(trail) == subject(group[0])).count() == 3
    });
    groups.truncate(if name.is_some() || is_chosen { 1 } else { usize::MAX });
    let mut rig = Rig::default();
    let mut residuals = Vec::new();
    for group in &groups {
        let base = name.or(subject(group[0])).unwrap_or("body");
        let mut names = std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{base}{number}")));
        let name = names.find(|name| rig.bodies.iter().all(|body| body.name != *name)).unwrap_or_default();
        let Some((layout, residual)) = average_layout(&name, group, frames.len()) else { continue };
        let left_out = trails
            .iter()
            .filter(|trail| is_chosen && !group.iter().any(|member| std::ptr::eq(*member, *trail)));
        warnings.extend(
            left_out
                .filter_map(|trail| trail.label.as_ref())
                .map(|label| format!("{label} was left out: it is not rigid with the rest, or seldom seen")),
        );
        warnings.extend(layout.flaws());
        rig.bodies.push(layout);
        residuals.push(residual);
    }
    if rig.bodies.is_empty() {
        return Err(Error::NothingRigid(match trails.len() {
            0 => {
                "the source has no markers that move; wave the body in view, with marker streaming on".into()
            }
            count => {
                format!("no three of its {count} markers keep their distances to within {} mm", SLACK * 1e3)
            }
        }));
    }
    Ok(LearnedBodies { rig, residuals, warnings })
}

/// Sets of three or more trails that are all rigid with each other, largest first.
fn rigid_groups(trails: &[Trail], frame_count: usize) -> Vec<Vec<&Trail>> {
    let is_rigid = |a: &Trail, b: &Trail| {
        let sampled = a.samples.iter().step_by(a.samples.len().div_ceil(400).max(1));
        let distances: Vec<f64> =
            sampled.clone().filter_map(|&(frame, position)| Some(b.at(frame)?.distance(position))).collect();
        let shared = distances.len() * a.samples.len() / sampled.count().max(1);
        let range = quantile(distances.iter().copied(), 0.05).zip(quantile(distances, 0.95));
        subject(a) == subject(b)
            && shared > frame_count / 8
            && range.is_some_and(|(low, high)| low > SLACK && high - low < SLACK)
    };
    let joined: Vec<Vec<bool>> = trails
        .iter()
        .enumerate()
        .map(|(i, a)| trails[..i].iter().map(|b| is_rigid(a, b)).collect())
        .collect();
    let are_joined = |a: usize, b: usize| a != b && joined[a.max(b)][a.min(b)];

    let mut free: Vec<usize> = (0..trails.len()).collect();
    let mut groups = Vec::new();
    loop {
        let by_links = free.clone();
        free.sort_by_cached_key(|&a| Reverse(by_links.iter().filter(|&&b| are_joined(a, b)).count()));
        let grown_from = |&seed: &usize| {
            free.iter().fold(vec![seed], |mut group, &next| {
                if group.len() < MOST_MARKERS && group.iter().all(|&member| are_joined(member, next)) {
                    group.push(next);
                }
                group
            })
        };
        let Some(mut group) =
            free.iter().map(grown_from).max_by_key(Vec::len).filter(|group| group.len() >= 3)
        else {
            return groups;
        };
        group.sort_unstable();
        free.retain(|trail| !group.contains(trail));
        groups.push(group.into_iter().map(|index| &trails[index]).collect());
    }
}

/// The mean of the markers' places over all frames, each frame aligned to it in turn, and the residual.
fn average_layout(name: &str, group: &[&Trail], frame_count: usize) -> Option<(Layout, f64)> {
    let sightings: Vec<Vec<Option<DVec3>>> =
        (0..frame_count).map(|frame| group.iter().map(|trail| trail.at(frame)).collect()).collect();
    let mut places = sightings.iter().min_by_key(|seen| Reverse(seen.iter().flatten().count()))?.clone();
    let mut residuals = Vec::new();
    for _ in 0..4 {
        let mut in_body = vec![Vec::new(); group.len()];
        for seen in &sightings {
            let pairs = seen.iter().zip(&places).filter_map(|(&seen, &place)| seen.zip(place));
            let body_from_tracker: Option<Rigid> = fit_rigid(pairs.clone()).filter(|&fit| {
                pairs.clone().count() >= 3 && pairs.clone().all(|(a, b)| (fit * a).distance(b) < 2.0 * SLACK)
            });
            in_body.iter_mut().zip(seen).for_each(|(samples, &seen)| {
                samples.extend(body_from_tracker.zip(seen).map(|(fit, seen)| fit * seen))
            });
        }
        places = in_body.iter().map(|samples| centroid(samples.iter().copied())).collect();
        residuals = in_body
            .iter()
            .zip(&places)
            .flat_map(|(samples, &place)| {
                samples.iter().filter_map(move |sample| Some(sample.distance(place?)))
            })
            .collect();
    }

    let origin = centroid(places.iter().flatten().copied())?;
    let own_name = |(index, trail): (usize, &&Trail)| match &trail.label {
        Some(label) => label.split_once(':').map_or(&**label, |(_, own)| own).to_owned(),
        None => format!("m{}", index + 1),
    };
    let markers = group
        .iter()
        .enumerate()
        .map(own_name)
        .zip(places)
        .filter_map(|(name, place)| Some((name, to_microns(place? - origin))));
    let mut layout = Layout::new(name, markers.collect());
    layout.tolerance =
        layout.tolerance.max((2.0 * quantile(residuals.iter().copied(), 0.99)? * 1e4).ceil() / 1e4);
    let residual =
        (residuals.iter().map(|residual| residual * residual).sum::<f64>() / residuals.len() as f64).sqrt();
    layout.check().is_ok().then_some((layout, residual))
}
