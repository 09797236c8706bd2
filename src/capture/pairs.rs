//! Choosing the photos that two eyes could have seen.

use rayon::prelude::*;

use super::{Capture, Viewpoint};
use crate::geometry::{Camera, median};

/// The baseline aimed for in a scene of known scale, in metres: a typical adult's.
pub const EYE_DISTANCE: f64 = 0.064;

/// Each limit is the departure from the ideal that alone would disqualify a pair.
const BASELINE_FACTOR_LIMIT: f64 = 2.0;
const SLANT_LIMIT: f64 = 25f64.to_radians();
const TURN_LIMIT: f64 = 12f64.to_radians();

/// In pixels.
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
}

/// The stereographer's rule for a scene of unknown scale: a thirtieth of the near depth.
pub(crate) fn comfortable_baseline(capture: &Capture) -> f64 {
    median((0..capture.views.len()).map(|view| capture.depths(view).near)).unwrap_or(1.0) / 30.0
}

/// How far two cameras depart from the wanted baseline, from a sideways offset and from being parallel, each as
/// a share of its limit.
fn departures(left: &Camera, right: &Camera, baseline: f64) -> [f64; 3] {
    let offset = right.centre() - left.centre();
    let spacing = (offset.length() / baseline).ln().abs() / BASELINE_FACTOR_LIMIT.ln();
    if spacing >= 1.0 {
        return [spacing; 3];
    }
    let turn = left.scene_from_camera.rotation.angle_between(right.scene_from_camera.rotation);
    [spacing, offset.angle_between(left.right() + right.right()) / SLANT_LIMIT, turn / TURN_LIMIT]
}

/// Gives each photo its best partner to the right, and orders the pairs so that neighbours in the list are
/// neighbours in space.
pub fn choose_pairs(capture: &Capture, baseline: f64) -> Result<Vec<Pair>, NoPairs> {
    let camera = |view: usize| &capture.views[view].camera;
    let others = |view: usize| (0..capture.views.len()).filter(move |&other| other != view);
    let best_partner = |left: usize| {
        let graded = others(left).map(|right| {
            let squares = departures(camera(left), camera(right), baseline).map(|share| share * share);
            Pair { left, right, grade: 1.0 - squares.iter().sum::<f64>().sqrt() }
        });
        let best = graded.filter(|pair| pair.grade > 0.0).max_by(|a, b| a.grade.total_cmp(&b.grade));
        best.and_then(|pair| Some((pair, Viewpoint::of_pair(capture, &pair)?.row_error.remainder)))
    };
    let found: Vec<(Pair, f64)> = (0..capture.views.len()).into_par_iter().filter_map(best_partner).collect();
    // A shaken or blurred photo leaves rows far worse aligned than the capture's others, which strains the eyes.
    let tolerance = (2.0 * median(found.iter().map(|&(_, remainder)| remainder)).unwrap_or_default())
        .max(UNNOTICED_ROW_ERROR);
    let pairs: Vec<Pair> =
        found.into_iter().filter_map(|(pair, remainder)| (remainder <= tolerance).then_some(pair)).collect();
    if !pairs.is_empty() {
        return Ok(along_a_path(capture, pairs));
    }

    let views = || 0..capture.views.len();
    let nearest =
        |a| others(a).map(|b| camera(a).centre().distance(camera(b).centre())).min_by(f64::total_cmp);
    let spacing = median(views().filter_map(nearest)).ok_or(NoPairs::TooFewPhotos)?;
    let well_spaced = |a| others(a).any(|b| departures(camera(a), camera(b), baseline)[0] < 0.5);
    Err(if views().any(well_spaced) {
        NoPairs::NotSideways
    } else {
        NoPairs::Spacing { wanted: baseline, spacing }
    })
}

/// A short open tour that runs from left to right: nearest neighbours from one end, then 2-opt.
fn along_a_path(capture: &Capture, mut rest: Vec<Pair>) -> Vec<Pair> {
    let camera = |pair: &Pair| &capture.views[pair.left].camera;
    let gap = |a: &Pair, b: &Pair| camera(a).centre().distance(camera(b).centre());
    let pick = |pairs: &[Pair], cost: &dyn Fn(&Pair) -> f64| {
        (0..pairs.len()).min_by(|&a, &b| cost(&pairs[a]).total_cmp(&cost(&pairs[b])))
    };
    let mut path = Vec::with_capacity(rest.len());
    let mut next = pick(&rest, &|pair| -gap(pair, &rest[0]));
    while let Some(index) = next {
        let last = rest.swap_remove(index);
        path.push(last);
        next = pick(&rest, &|pair| gap(pair, &last));
    }
    for _ in 0..8 {
        let before = path.clone();
        for (start, end) in (1..path.len()).flat_map(|a| (a + 1..before.len()).map(move |b| (a, b))) {
            let joins =
                |first, last| gap(&path[start - 1], first) + path.get(end + 1).map_or(0.0, |p| gap(last, p));
            if joins(&path[end], &path[start]) < joins(&path[start], &path[end]) {
                path[start..=end].reverse();
            }
        }
        if path == before {
            break;
        }
    }
    let rightward =
        |step: &[Pair]| (camera(&step[1]).centre() - camera(&step[0]).centre()).dot(camera(&step[0]).right());
    if path.windows(2).map(rightward).sum::<f64>() < 0.0 {
        path.reverse();
    }
    path
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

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
    fn says_why_there_is_no_pair() {
        let walk = |step: DVec3| choose_pairs(&capture_from((0..5).map(|i| step * f64::from(i))), 0.064);
        assert_eq!(walk(DVec3::Z * 0.064), Err(NoPairs::NotSideways));
        assert_eq!(walk(DVec3::X), Err(NoPairs::Spacing { wanted: 0.064, spacing: 1.0 }));
        assert_eq!(choose_pairs(&capture_from([DVec3::ZERO]), 0.064), Err(NoPairs::TooFewPhotos));
    }
}
