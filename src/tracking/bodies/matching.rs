//! Finding a shape in a cloud of nameless points.

use glam::DVec3;

use crate::geometry::{Rigid, fit_rigid};

/// Bounds the work that a lattice of points, in which every triangle fits somewhere, can cause.
const MOST_TRIALS: usize = 5000;

/// A body's markers, without their names.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub places: Vec<DVec3>,
    pub tolerance: f64,
    /// The greatest distance between two markers.
    pub diameter: f64,
}

/// One way in which a shape lies in a cloud.
#[derive(Clone, Debug)]
pub(super) struct Match {
    /// A marker's index, and its point's.
    pub pairs: Vec<(usize, usize)>,
    pub pose: Rigid,
    /// The root mean square of the markers' residuals.
    pub residual: f64,
}

impl Shape {
    pub fn new(places: Vec<DVec3>, tolerance: f64) -> Self {
        let diameter = places.iter().flat_map(|a| places.iter().map(|b| a.distance(*b))).fold(0.0, f64::max);
        Self { places, tolerance, diameter }
    }

    /// The least-squares pose for these pairs. While one misses by more than `tolerance`, the worst is dropped.
    pub fn fit(&self, mut pairs: Vec<(usize, usize)>, cloud: &[DVec3], tolerance: f64) -> Option<Match> {
        while self.spans_a_plane(&pairs) {
            let pose = fit_rigid(pairs.iter().map(|&(marker, point)| (self.places[marker], cloud[point])))?;
            let residuals = pairs
                .iter()
                .map(|&(marker, point)| (pose * self.places[marker]).distance_squared(cloud[point]));
            let (worst, residual) = residuals.clone().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
            if residual <= tolerance * tolerance {
                return Some(Match {
                    residual: (residuals.sum::<f64>() / pairs.len() as f64).sqrt(),
                    pairs,
                    pose,
                });
            }
            pairs.remove(worst);
        }
        None
    }

    /// Markers in a line, to within the tolerance, leave a turn undetermined.
    fn spans_a_plane(&self, pairs: &[(usize, usize)]) -> bool {
        let Some(&(first, _)) = pairs.first() else { return false };
        let offsets = || pairs.iter().map(|&(marker, _)| self.places[marker] - self.places[first]);
        let along = offsets()
            .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .unwrap_or_default()
            .normalize_or_zero();
        offsets().any(|offset| offset.cross(along).length() > self.tolerance.min(0.003))
    }

    /// Pairs each marker with the nearest free point within `gate` of where `pose` puts it, and fits those.
    pub fn settle(&self, pose: Rigid, cloud: &[DVec3], gate: f64) -> Option<Match> {
        let mut pairs: Vec<(usize, usize)> = Vec::with_capacity(self.places.len());
        for (marker, &place) in self.places.iter().enumerate() {
            let expected = pose * place;
            let near = cloud
                .iter()
                .map(|point| point.distance_squared(expected))
                .enumerate()
                .filter(|&(_, residual)| residual < gate * gate);
            let free = near.filter(|&(point, _)| pairs.iter().all(|&(_, taken)| taken != point));
            pairs.extend(free.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(point, _)| (marker, point)));
        }
        self.fit(pairs, cloud, self.tolerance)
    }

    /// Every way in which three or more markers lie in the cloud: each triangle with the right sides is tried,
    /// and grown by the other markers that it explains.
    pub fn search(&self, cloud: &[DVec3]) -> Vec<Match> {
        let count = self.places.len();
        let reach = self.diameter + self.tolerance;
        let agrees = |distance: f64, i: usize, j: usize| {
            (distance - self.places[i].distance(self.places[j])).abs() < self.tolerance
        };
        let mut found = Vec::<Match>::new();
        let mut trials = 0;
        for (a, &anchor) in cloud.iter().enumerate() {
            let squares = cloud.iter().map(|point| point.distance_squared(anchor)).enumerate();
            let near: Vec<(usize, f64)> = squares
                .filter(|&(b, square)| b != a && square < reach * reach)
                .map(|(b, square)| (b, square.sqrt()))
                .collect();
            let partners = |i: usize, j: usize| {
                near.iter().filter(move |&&(_, distance)| agrees(distance, i, j)).map(|&(point, _)| point)
            };
            for (i, j) in (0..count).flat_map(|i| (i + 1..count).map(move |j| (i, j))) {
                for (b, k) in partners(i, j).flat_map(|b| (j + 1..count).map(move |k| (b, k))) {
                    for c in partners(i, k).filter(|&c| c != b && agrees(cloud[b].distance(cloud[c]), j, k)) {
                        let triangle = [(i, a), (j, b), (k, c)];
                        if found.iter().any(|known| triangle.iter().all(|pair| known.pairs.contains(pair))) {
                            continue;
                        }
                        trials += 1;
                        if trials > MOST_TRIALS {
                            return vec![];
                        }
                        // A small triangle's pose is rough, so the far markers are sought more widely at first.
                        let seed = self.fit(triangle.to_vec(), cloud, self.tolerance);
                        let grown = seed.and_then(|seed| {
                            self.settle(seed.pose, cloud, 4.0 * self.tolerance).or(Some(seed))
                        });
                        let grown =
                            grown.and_then(|grown| self.settle(grown.pose, cloud, 2.0 * self.tolerance));
                        found.extend(
                            grown.filter(|grown| found.iter().all(|known| known.pairs != grown.pairs)),
                        );
                    }
                }
            }
        }
        found
    }
}
