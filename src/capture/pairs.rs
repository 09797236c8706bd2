//! Choosing the photos that two eyes could have seen.

use glam::{DQuat, DVec3};
use rayon::prelude::*;

use super::pair_order::along_a_path;
use super::{Capture, Depths, Viewpoint, up};
use crate::geometry::{Camera, median, quantile};

/// The baseline aimed for in a scene of known scale, in metres: a typical adult's.
pub const EYE_DISTANCE: f64 = 0.064;

/// Each limit is the departure from the ideal that alone would disqualify a pair.
const BASELINE_FACTOR_LIMIT: f64 = 2.0;
const SLANT_LIMIT: f64 = 25f64.to_radians();
const TURN_LIMIT: f64 = 12f64.to_radians();

/// The stereographer's rule: near and far things should differ in disparity by about this angle, in radians.
pub(crate) const IDEAL_DISPARITY_RANGE: f64 = 1.0 / 30.0;
/// Beyond this, people strain to fuse the near and the far at once.
const COMFORTABLE_DISPARITY_RANGE: f64 = BASELINE_FACTOR_LIMIT * IDEAL_DISPARITY_RANGE;
/// Two photos whose rays meet at the subject at more than this angle show different sides of it, and do not fuse.
const WIDEST_VERGENCE: f64 = 8f64.to_radians();

/// A pair whose rows disagree by no more pixels than this is never dropped for it.
const UNNOTICED_ROW_ERROR: f64 = 0.3;

/// Two views that make a stereo pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    /// The left eye's view.
    pub left: usize,
    /// The right eye's view.
    pub right: usize,
    /// 1 for parallel cameras exactly a baseline apart sideways, falling to 0 at the limit of usefulness.
    pub grade: f64,
}

impl Pair {
    /// The distance between the two cameras.
    pub fn baseline(&self, capture: &Capture) -> f64 {
        capture.views[self.left].camera.centre().distance(capture.views[self.right].camera.centre())
    }

    /// Whether the cameras are close enough for people to fuse both the near and the far things without strain.
    pub fn is_comfortable(&self, capture: &Capture) -> bool {
        let Depths { near, subject } = capture.depths(self.left);
        let inverse_depth_range = match quantile(capture.point_depths(self.left), 0.9) {
            Some(far) => near.recip() - far.recip(),
            // With no points to tell, the subject is taken to be in the middle of the range.
            None => 2.0 * (near.recip() - subject.recip()),
        };
        self.baseline(capture) * inverse_depth_range <= COMFORTABLE_DISPARITY_RANGE
    }
}

/// Why a capture has no stereo pair.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum NoPairs {
    #[error("a stereo pair needs two photos")]
    TooFewPhotos,
    #[error(
        "no two photos are about {wanted:.3} apart (neighbours are typically {spacing:.3} apart); \
         film while moving slowly sideways, or ask for another baseline"
    )]
    Spacing { wanted: f64, spacing: f64 },
    #[error(
        "the photos that are a baseline apart do not stand side by side and face one way; film while moving sideways"
    )]
    NotSideways,
    #[error(
        "the camera moved up or down, and not sideways; if the photos are stored on their side, correct `up` in \
         project.toml and run `vergence pairs`"
    )]
    Vertical,
}

/// The baseline for a scene of unknown scale: a thirtieth of the near depth.
pub(crate) fn comfortable_baseline(capture: &Capture) -> f64 {
    median((0..capture.views.len()).map(|view| capture.depths(view).near)).unwrap_or(1.0)
        * IDEAL_DISPARITY_RANGE
}

/// Gives each photo its best partner to the right, about `baseline` away, and orders the pairs so that neighbours in
/// the list are neighbours in space.
pub fn choose_pairs(capture: &Capture, baseline: f64) -> Result<Vec<Pair>, NoPairs> {
    let best_partner = |left| Partners::of(capture, left).best_at(baseline);
    let pairs = (0..capture.views.len()).into_par_iter().filter_map(best_partner).collect();
    in_order(capture, well_aligned(capture, pairs), baseline)
}

/// Like [`choose_pairs`], but a photo with no partner at that distance takes the nearest one beyond it, since
/// the camera may have moved farther than `baseline` between frames.
///
/// Such a pair is left out if it is both [uncomfortable](Pair::is_comfortable) and twice as wide as is usual in the
/// capture. All are left out if most photos would still have no pair: a few wide pairs are worse to browse than every
/// photo with a second eye from the lumigraph.
pub fn fit_pairs(capture: &Capture, baseline: f64) -> Result<Vec<Pair>, NoPairs> {
    let partner = |left| {
        let partners = Partners::of(capture, left);
        partners.best_at(baseline).or_else(|| partners.nearest_beyond(baseline))
    };
    let mut pairs =
        well_aligned(capture, (0..capture.views.len()).into_par_iter().filter_map(partner).collect());
    let usual = median(pairs.iter().map(|pair| pair.baseline(capture))).unwrap_or(0.0).max(baseline);
    pairs.retain(|pair| {
        pair.baseline(capture) < BASELINE_FACTOR_LIMIT * usual || pair.is_comfortable(capture)
    });
    // A video that is only partly sideways still has pairs worth keeping, if they are comfortable.
    let comfortable = pairs.iter().filter(|pair| pair.is_comfortable(capture)).count();
    if 2 * pairs.len() < capture.views.len() && 4 * comfortable < capture.views.len() {
        return choose_pairs(capture, baseline);
    }
    in_order(capture, pairs, baseline)
}

/// The search for one photo's right eye.
struct Partners<'a> {
    capture: &'a Capture,
    left: usize,
    subject_depth: f64,
}

impl<'a> Partners<'a> {
    fn of(capture: &'a Capture, left: usize) -> Self {
        Self { capture, left, subject_depth: capture.depths(left).subject }
    }

    fn distance_to(&self, right: usize) -> f64 {
        self.capture.views[self.left].camera.centre().distance(self.capture.views[right].camera.centre())
    }

    fn best_at(&self, baseline: f64) -> Option<Pair> {
        let graded = (0..self.capture.views.len()).filter_map(|right| self.graded(right, baseline));
        graded.max_by(|a, b| a.grade.total_cmp(&b.grade))
    }

    fn nearest_beyond(&self, baseline: f64) -> Option<Pair> {
        let reach = baseline..WIDEST_VERGENCE * self.subject_depth;
        let in_reach =
            (0..self.capture.views.len()).filter(|&right| reach.contains(&self.distance_to(right)));
        let graded = in_reach.filter_map(|right| self.graded(right, self.distance_to(right)));
        graded.min_by(|a, b| self.distance_to(a.right).total_cmp(&self.distance_to(b.right)))
    }

    /// The pair with another photo, unless its grade is 0 or less.
    fn graded(&self, right: usize, baseline: f64) -> Option<Pair> {
        let spacing = spacing_error(self.distance_to(right), baseline);
        if spacing >= 1.0 {
            return None;
        }
        let cameras = [self.left, right].map(|view| &self.capture.views[view].camera);
        let slant = slant(cameras, self.capture.up) / SLANT_LIMIT;
        let turn = turn_beyond_toe_in(cameras, self.subject_depth) / TURN_LIMIT;
        let grade = 1.0 - DVec3::new(spacing, slant, turn).length();
        (grade > 0.0).then_some(Pair { left: self.left, right, grade })
    }
}

/// How far a distance is from the baseline, as a share of the limit.
fn spacing_error(distance: f64, baseline: f64) -> f64 {
    (distance / baseline).ln().abs() / BASELINE_FACTOR_LIMIT.ln()
}

/// The angle between the cameras' offset and a level step to the right.
fn slant([left, right]: [&Camera; 2], up: DVec3) -> f64 {
    (right.centre() - left.centre()).angle_between(up::level_right(left, up) + up::level_right(right, up))
}

/// The angle between the cameras' orientations. Turning inward as far as the subject does not count: an orbit does
/// that, and it only adds to what both photos show.
fn turn_beyond_toe_in([left, right]: [&Camera; 2], subject_depth: f64) -> f64 {
    let offset = right.centre() - left.centre();
    let turn = right.scene_from_camera.rotation * left.scene_from_camera.rotation.conjugate();
    let inward_axis = offset.cross(left.forward()).normalize_or_zero();
    let toe_in = right.forward().angle_between(left.forward()).min(offset.length() / subject_depth);
    let without_toe_in = turn.angle_between(DQuat::from_scaled_axis(inward_axis * toe_in));
    without_toe_in.min(turn.angle_between(DQuat::IDENTITY))
}

/// Drops the pairs that do not overlap. So it does those whose rows stay far worse aligned than the capture's others,
/// as a shaken or blurred photo's do, since that strains the eyes.
fn well_aligned(capture: &Capture, pairs: Vec<Pair>) -> Vec<Pair> {
    let row_errors: Vec<Option<f64>> =
        pairs.par_iter().map(|pair| Some(Viewpoint::of_pair(capture, pair)?.row_error.remainder)).collect();
    let typical = median(row_errors.iter().flatten().copied()).unwrap_or_default();
    let tolerance = (2.0 * typical).max(UNNOTICED_ROW_ERROR);
    pairs
        .into_iter()
        .zip(row_errors)
        .filter_map(|(pair, error)| (error? <= tolerance).then_some(pair))
        .collect()
}

fn in_order(capture: &Capture, pairs: Vec<Pair>, baseline: f64) -> Result<Vec<Pair>, NoPairs> {
    if pairs.is_empty() { Err(diagnose(capture, baseline)) } else { Ok(along_a_path(capture, pairs)) }
}

fn diagnose(capture: &Capture, baseline: f64) -> NoPairs {
    if capture.views.len() < 2 {
        return NoPairs::TooFewPhotos;
    }
    let offsets_from = |camera: &Camera| {
        let centre = camera.centre();
        // The faces of a panorama share their centre, and are not each other's neighbours.
        capture
            .cameras()
            .map(move |other| other.centre() - centre)
            .filter(|offset| offset.length() > 1e-6 * baseline)
    };
    let to_nearest = |camera| offsets_from(camera).min_by(|a, b| a.length().total_cmp(&b.length()));
    let steps: Vec<DVec3> = capture.cameras().filter_map(to_nearest).collect();
    let is_well_spaced = |offset: DVec3| spacing_error(offset.length(), baseline) < 0.5;
    let tilt_from_vertical = |step: &DVec3| step.normalize().dot(capture.up).abs().min(1.0).acos();
    if median(steps.iter().map(tilt_from_vertical)).is_some_and(|tilt| tilt < SLANT_LIMIT) {
        NoPairs::Vertical
    } else if capture.cameras().flat_map(offsets_from).any(is_well_spaced) {
        NoPairs::NotSideways
    } else {
        NoPairs::Spacing {
            wanted: baseline,
            spacing: median(steps.iter().map(|step| step.length())).unwrap_or(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::capture_from;

    #[test]
    fn a_shuffled_sideways_walk_gives_ordered_pairs_at_the_baseline() {
        let capture = capture_from((0..20).map(|i| DVec3::X * f64::from(i * 7 % 20) * 0.032));
        let pairs = choose_pairs(&capture, 0.064).unwrap();
        let x = |view: usize| capture.views[view].camera.centre().x;
        assert_eq!(pairs.len(), 18);
        assert!(
            pairs.iter().all(|pair| (x(pair.right) - x(pair.left) - 0.064).abs() < 1e-9 && pair.grade > 0.99)
        );
        assert!(pairs.is_sorted_by(|a, b| x(a.left) < x(b.left)));
    }

    #[test]
    fn a_walk_that_speeds_up_keeps_each_pair_as_near_the_baseline_as_it_can() {
        let capture = capture_from((0..20).map(|i| DVec3::X * 0.01 * f64::from(i * i)));
        let pairs = fit_pairs(&capture, 0.064).unwrap();
        assert_eq!((pairs.len(), choose_pairs(&capture, 0.064).unwrap().len()), (19, 6));
        assert!(pairs[..2].iter().all(|pair| pair.right > pair.left + 1));
        assert!(pairs[3..].iter().all(|pair| pair.right == pair.left + 1));
    }

    #[test]
    fn toeing_in_costs_nothing_and_toeing_out_does() {
        let grade = |turn: f64| {
            let mut capture = capture_from([DVec3::ZERO, DVec3::X * 0.4]);
            capture.views[1].camera.scene_from_camera.rotation = DQuat::from_rotation_y(turn);
            choose_pairs(&capture, 0.4).unwrap()[0].grade
        };
        assert!(grade(-0.1) > 0.85 && grade(0.1) < 0.55);
    }

    #[test]
    fn says_why_there_is_no_pair() {
        let walk = |step: DVec3| choose_pairs(&capture_from((0..5).map(|i| step * f64::from(i))), 0.064);
        assert_eq!(walk(DVec3::Z * 0.064), Err(NoPairs::NotSideways));
        assert_eq!(walk(DVec3::Y * 0.064), Err(NoPairs::Vertical));
        assert_eq!(walk(DVec3::X), Err(NoPairs::Spacing { wanted: 0.064, spacing: 1.0 }));
        assert_eq!(choose_pairs(&capture_from([DVec3::ZERO]), 0.064), Err(NoPairs::TooFewPhotos));
    }
}
