//! The order in which stereo pairs are browsed.

use super::{Capture, Pair, up};

/// A short open tour that runs from left to right: nearest neighbours from one end, then 2-opt.
pub(super) fn along_a_path(capture: &Capture, mut rest: Vec<Pair>) -> Vec<Pair> {
    let camera = |pair: &Pair| &capture.views[pair.left].camera;
    // Direction counts too, or the faces of a panorama would take turns.
    let subject_distance = capture.subject().1;
    let gap = |a: &Pair, b: &Pair| camera(a).unlikeness(camera(b), subject_distance);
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
    let rightward = |step: &[Pair]| {
        (camera(&step[1]).centre() - camera(&step[0]).centre())
            .dot(up::level_right(camera(&step[0]), capture.up))
    };
    if path.windows(2).map(rightward).sum::<f64>() < 0.0 {
        path.reverse();
    }
    path
}
