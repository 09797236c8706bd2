//! Poses that cannot be right.

use crate::formats::{Point, View, some_of};
use crate::geometry::{Distortion, median};

/// A sound model reprojects within about a pixel, at the few thousand pixels' width at which features are found.
const MOST_ERROR: f64 = 3.0;
const USUAL_WIDTH: f64 = 2000.0;

/// A sentence for each fault.
pub(crate) fn doubts_about(views: &[View], points: &[Point]) -> Vec<String> {
    let mut behind = Vec::new();
    let mut astray = Vec::new();
    let mut worst = 0.0f64;
    let sample: Vec<&Point> = points.iter().step_by(points.len().div_ceil(500).max(1)).collect();
    for View { name, camera, observations } in
        views.iter().filter(|view| view.camera.lens.distortion != Distortion::Equirectangular)
    {
        let errors = observations.iter().filter_map(|seen| {
            let position = points[seen.point as usize].position;
            (camera.depth(position) > 0.0)
                .then(|| camera.project(position).map_or(f64::MAX, |pixel| pixel.distance(seen.pixel)))
        });
        let errors: Vec<f64> = errors.collect();
        // With no observations, a camera may well have some of the scene behind it, but not nearly all.
        let ahead = sample.iter().filter(|point| camera.depth(point.position) > 0.0).count();
        let faces_away = observations.is_empty()
            && 20 * ahead < sample.len()
            && sample.iter().all(|point| camera.sees(point.position).is_none());
        let allowed = MOST_ERROR * (f64::from(camera.lens.size.max_element()) / USUAL_WIDTH).max(1.0);
        if faces_away || 2 * errors.len() < observations.len() {
            behind.push(name);
        } else if let Some(error) = median(errors).filter(|&error| error > allowed) {
            worst = worst.max(error.min(1e6));
            astray.push(name);
        }
    }
    let all = views.len();
    let is_one_place = all > 1 && views.iter().all(|view| view.camera.centre() == views[0].camera.centre());
    let doubts = [
        (!behind.is_empty()).then(|| {
            format!(
                "the points lie behind {} of the {all} cameras ({}); the poses may be inverted, or have other axes",
                behind.len(),
                some_of(&behind)
            )
        }),
        (!astray.is_empty()).then(|| {
            format!(
                "the reprojection error is large in {} of the {all} photos ({}), up to {worst:.1} px; \
                 their poses or lenses do not fit the points",
                astray.len(),
                some_of(&astray)
            )
        }),
        is_one_place.then(|| "all cameras are in one place, so the photos show no depth".into()),
    ];
    doubts.into_iter().flatten().collect()
}
