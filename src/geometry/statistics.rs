//! Summaries of measurements.

use glam::DVec3;

/// The value that the given share of `values` lies below.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let rank = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

pub(crate) fn centroid(points: impl IntoIterator<Item = DVec3>) -> Option<DVec3> {
    let (sum, count) = points.into_iter().fold((DVec3::ZERO, 0.0), |(sum, count), p| (sum + p, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The middle of the box around some points, and the distance of the farthest from there.
pub(crate) fn bounding_sphere(points: impl Iterator<Item = DVec3> + Clone) -> (DVec3, f64) {
    let corners = [points.clone().reduce(DVec3::min), points.clone().reduce(DVec3::max)];
    let middle = centroid(corners.into_iter().flatten()).unwrap_or_default();
    (middle, points.map(|point| point.distance(middle)).fold(0.0, f64::max))
}
