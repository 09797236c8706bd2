//! Choosing the frames of a video that are worth posing, and the pairs of photos that are worth matching.

use std::collections::BTreeSet;
use std::ops::Range;

use fast_image_resize::FilterType;
use image::{RgbaImage, imageops};

use super::parallax::{self, sideways_disparity};
use super::photos::resampled;
use super::{IDEAL_DISPARITY_RANGE, greyed, thumbnail};
use crate::geometry::{Grid, median};

/// Less change than this, in levels of a thumbnail, is noise: the camera stood still.
const STILL: f64 = 0.25;
/// A frame with less than this share of its neighbours' sharpness is blurred.
const BLURRED: f64 = 0.4;
/// Evenly spaced keyframes give way to stereo pairs when they are this many comfortable baselines apart. Closer ones
/// pair with each other. Farther ones overlap so little that half as many places might not be posed.
const SPACING_FOR_PAIRS: Range<f64> = 2.0..6.0;

/// What is remembered of a picture.
pub(crate) struct Glance {
    /// Coarse enough for overlapping pictures to look alike.
    levels: Vec<u8>,
    /// Fine enough to measure parallax.
    reduced: Grid<u8>,
    sharpness: f64,
}

impl Glance {
    pub fn of(picture: &RgbaImage) -> Self {
        let rows = picture.chunks_exact(4 * picture.width() as usize).step_by(4);
        let bend = |row: &[u8]| {
            row.windows(10)
                .step_by(4)
                .map(|at| (i64::from(at[1]) - 2 * i64::from(at[5]) + i64::from(at[9])).pow(2))
                .sum::<i64>()
        };
        let small = imageops::thumbnail(&thumbnail(picture), 24, 24);
        let reduced = greyed(&resampled(picture, parallax::SIZE, FilterType::Bilinear));
        Self { levels: greyed(&small).cells, reduced, sharpness: rows.map(bend).sum::<i64>() as f64 }
    }

    fn change(&self, other: &Self) -> f64 {
        self.levels.iter().zip(&other.levels).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
            / self.levels.len() as f64
    }
}

/// A sharp frame that differs from the one before it.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    index: usize,
    glance: &'a Glance,
    /// How much the picture has changed since the video began.
    travel: f64,
}

/// The numbers of at most `most` frames, in order, that cover a video evenly and make good stereo pairs.
pub(crate) fn keyframes(frames: &[Glance], most: usize) -> Vec<usize> {
    let candidates = sharp_and_moving(frames);
    let mut chosen: Vec<usize> = (0..candidates.len()).collect();
    if candidates.len() > most {
        chosen = evenly_spaced(&candidates, most);
        let baselines_apart = |neighbours: &[usize]| {
            let partner = stereo_partner(&candidates, neighbours[0]);
            partner.map_or(0.0, |partner| {
                (neighbours[1] - neighbours[0]) as f64 / (partner - neighbours[0]) as f64
            })
        };
        if median(chosen.windows(2).map(baselines_apart))
            .is_some_and(|spacing| SPACING_FOR_PAIRS.contains(&spacing))
        {
            let with_partner = |first: usize| [Some(first), stereo_partner(&candidates, first)];
            chosen =
                evenly_spaced(&candidates, most / 2).into_iter().flat_map(with_partner).flatten().collect();
            chosen.sort_unstable();
            chosen.dedup();
        }
    }
    chosen.into_iter().map(|place| candidates[place].index).collect()
}

fn sharp_and_moving(frames: &[Glance]) -> Vec<Candidate<'_>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for (index, glance) in frames.iter().enumerate() {
        let around = &frames[index.saturating_sub(3)..frames.len().min(index + 4)];
        if glance.sharpness < BLURRED * median(around.iter().map(|frame| frame.sharpness)).unwrap_or(0.0) {
            continue;
        }
        match candidates.last().map(|last| (last.travel, glance.change(last.glance))) {
            None => candidates.push(Candidate { index, glance, travel: 0.0 }),
            Some((_, change)) if change < STILL => {}
            Some((travel, change)) => candidates.push(Candidate { index, glance, travel: travel + change }),
        }
    }
    candidates
}

/// The places in the list of one candidate from each of `count` stretches of equal travel. It is the sharpest of the
/// stretch's middle half, so that no two are nearly the same picture, and none are two stretches apart.
fn evenly_spaced(candidates: &[Candidate], count: usize) -> Vec<usize> {
    let length = candidates.last().map_or(0.0, |last| last.travel) / (count as f64 - 0.5);
    let stretch_of = |place: usize| (candidates[place].travel / length) as usize;
    let sharpest = |stretch: &[usize]| {
        let middle = &stretch[stretch.len() / 4..stretch.len() - stretch.len() / 4];
        middle
            .iter()
            .copied()
            .max_by(|&a, &b| candidates[a].glance.sharpness.total_cmp(&candidates[b].glance.sharpness))
    };
    let places: Vec<usize> = (0..candidates.len()).collect();
    places.chunk_by(|&a, &b| stretch_of(a) == stretch_of(b)).filter_map(sharpest).collect()
}

/// The place in the list of the first later candidate that is about a comfortable baseline to one side. A picture is
/// taken to be a radian wide.
fn stereo_partner(candidates: &[Candidate], first: usize) -> Option<usize> {
    /// Where so many frames bring no parallax, the camera is not moving sideways.
    const FARTHEST: usize = 60;
    let disparity = |later: usize| {
        sideways_disparity(&candidates[first].glance.reduced, &candidates[later].glance.reduced)
    };
    (first + 1..candidates.len()).take(FARTHEST).find(|&later| disparity(later) > 0.8 * IDEAL_DISPARITY_RANGE)
}

/// Each photo with some that follow it, and with those that look most like it, which closes loops.
pub(crate) fn likely_overlaps(photos: &[&Glance], is_dense: bool) -> BTreeSet<[usize; 2]> {
    let alike = |own: usize| if is_dense { usize::from(own.is_multiple_of(3)) } else { 10 };
    let partners = |own: usize| {
        // The matches of a video's neighbouring frames chain into long tracks, so the far ones take turns.
        let steps: &[usize] = match own % 3 {
            _ if !is_dense => &[1, 2, 3, 4, 6],
            0 => &[1, 2, 7, 20],
            1 => &[1, 3, 5, 12],
            _ => &[1, 2, 4, 9],
        };
        let nearest = if is_dense { 20 } else { 6 };
        let mut others: Vec<usize> =
            (0..photos.len()).filter(|other| other.abs_diff(own) > nearest).collect();
        others.sort_by_cached_key(|&other| photos[own].change(photos[other]).to_bits());
        let following = steps.iter().map(move |step| own + step).filter(|&other| other < photos.len());
        following
            .chain(others.into_iter().take(alike(own)))
            .map(move |other| [own.min(other), own.max(other)])
    };
    (0..photos.len()).flat_map(partners).collect()
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn frames_are_spaced_by_motion_and_the_blurred_and_the_still_are_dropped() {
        let frame = |index: usize| Glance {
            levels: vec![index.saturating_sub(20) as u8],
            reduced: Grid::from_fn(parallax::SIZE, |_| 0),
            sharpness: if index == 50 { 1.0 } else { 10.0 + f64::from(index.is_multiple_of(4)) },
        };
        let frames: Vec<Glance> = (0..220).map(frame).collect();
        assert_eq!(keyframes(&frames, 300), [0].into_iter().chain(21..50).chain(51..220).collect::<Vec<_>>());
        let few = keyframes(&frames, 25);
        assert!(few.len() == 25 && few.iter().all(|index| index.is_multiple_of(4)), "{few:?}");
        assert!(few[1..].windows(2).all(|pair| (4..=12).contains(&(pair[1] - pair[0]))), "{few:?}");
    }

    #[test]
    fn a_long_walk_is_thinned_to_pairs_a_comfortable_distance_apart() {
        // The wall passes at a pixel a frame, so a thirtieth of the width is 8 frames.
        let frame = |index: u32| {
            Glance::of(&RgbaImage::from_fn(240, 96, |x, y| {
                let [x, y] = [x + index, y].map(f64::from);
                let level =
                    (0.11 * x + (0.13 * y).sin()).sin() + (0.047 * x + 0.09 * y).sin() + (0.19 * y).sin();
                Rgba([(128.0 + 40.0 * level) as u8; 4])
            }))
        };
        let frames: Vec<Glance> = (0..600).map(frame).collect();
        let gaps =
            |most| keyframes(&frames, most).windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>();
        assert!(gaps(75).iter().all(|gap| (3..=13).contains(gap)), "{:?}", gaps(75));
        let sparse = gaps(24);
        assert!(
            sparse.len() >= 22 && sparse.iter().step_by(2).all(|gap| (6..=9).contains(gap)),
            "{sparse:?}"
        );
    }
}
