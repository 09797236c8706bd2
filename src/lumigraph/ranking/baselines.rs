//! The published orders that do not look at the photos. Each lists views from the first that is dropped to the last.

use glam::DVec3;

use crate::capture::Capture;

/// For even discarding: what is left at any point is spread over the capture.
pub(super) fn evenly(capture: &Capture) -> Vec<usize> {
    capture.spread(0..capture.views.len(), usize::MAX).into_iter().rev().collect()
}

/// Hierarchical clustering of the camera centres. The two nearest clusters merge, and of their two views the one
/// nearer the new middle stays.
pub(super) fn by_clustering(centres: &[DVec3]) -> Vec<usize> {
    // Each cluster's middle and size, under the view that stands for it.
    let mut clusters: Vec<Option<(DVec3, f64)>> = centres.iter().map(|&centre| Some((centre, 1.0))).collect();
    let nearest = |clusters: &[Option<(DVec3, f64)>], own: usize| {
        let gap = |other: usize| {
            Some((clusters[own]?.0.distance_squared(clusters[other]?.0).to_bits(), own, other))
        };
        (0..clusters.len()).filter(|&other| other != own).filter_map(gap).min()
    };
    let mut links: Vec<_> = (0..centres.len()).map(|own| nearest(&clusters, own)).collect();
    let mut order = Vec::new();
    while let Some(&(_, a, b)) = links.iter().flatten().min() {
        let [(p, m), (q, n)] = [a, b].map(|view| clusters[view].take().unwrap_or_default());
        let middle = p.lerp(q, n / (m + n));
        let (kept, gone) =
            if centres[a].distance(middle) <= centres[b].distance(middle) { (a, b) } else { (b, a) };
        clusters[kept] = Some((middle, m + n));
        order.push(gone);
        for link in &mut links {
            if let Some((_, own, _)) =
                link.filter(|(_, own, other)| [a, b].contains(own) || [a, b].contains(other))
            {
                *link = nearest(&clusters, own);
            }
        }
    }
    order.extend(clusters.iter().position(Option::is_some));
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_views_stand_one_for_each_cluster() {
        let order = by_clustering(&[0.0, 0.1, 0.25, 5.0, 5.2, 20.0, 20.1, 20.3].map(|x| DVec3::X * x));
        let mut last: Vec<usize> = order[5..].iter().map(|&view| [0, 0, 0, 1, 1, 2, 2, 2][view]).collect();
        last.sort_unstable();
        assert_eq!((order.len(), last), (8, vec![0, 1, 2]));
    }
}
