//! Choosing the frames of a video that are worth posing, and the pairs of photos that are worth matching.

use std::collections::BTreeSet;

use image::{RgbaImage, imageops};

use super::{greyed, thumbnail};
use crate::geometry::median;

/// Less change than this, in levels of a thumbnail, is noise: the camera stood still.
const STILL: f64 = 0.25;
/// A frame with less than this share of its neighbours' sharpness is blurred.
const BLURRED: f64 = 0.4;

/// What is remembered of a picture.
pub(crate) struct Glance {
    levels: Vec<u8>,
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
        Self { levels: greyed(&small).cells, sharpness: rows.map(bend).sum::<i64>() as f64 }
    }

    fn change(&self, other: &Self) -> f64 {
        self.levels.iter().zip(&other.levels).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
            / self.levels.len() as f64
    }
}

/// At most `most` frames: the sharpest of each stretch over which the picture changes by the same amount.
pub(crate) fn keyframes(frames: &[Glance], most: usize) -> Vec<usize> {
    let is_sharp = |&index: &usize| {
        let around = &frames[index.saturating_sub(3)..frames.len().min(index + 4)];
        frames[index].sharpness >= BLURRED * median(around.iter().map(|frame| frame.sharpness)).unwrap_or(0.0)
    };
    // Each frame that differs from the one before it in this list, and how far along the film that is.
    let mut moving: Vec<(usize, f64)> = Vec::new();
    for index in (0..frames.len()).filter(is_sharp) {
        match moving.last().map(|&(last, along)| (frames[index].change(&frames[last]), along)) {
            Some((change, _)) if change < STILL => {}
            step => moving.push((index, step.map_or(0.0, |(change, along)| along + change))),
        }
    }
    let stretch = moving
        .last()
        .filter(|_| moving.len() > most)
        .map_or(STILL / 2.0, |&(_, length)| length / (most as f64 - 0.5));
    let sharpest = |run: &[(usize, f64)]| {
        run.iter().map(|frame| frame.0).max_by(|&a, &b| frames[a].sharpness.total_cmp(&frames[b].sharpness))
    };
    moving
        .chunk_by(|a, b| (a.1 / stretch) as usize == (b.1 / stretch) as usize)
        .filter_map(sharpest)
        .collect()
}

/// Each photo with some that follow it, and with those that look most like it, which closes loops.
pub(crate) fn likely_overlaps(photos: &[Glance], is_video: bool) -> BTreeSet<[usize; 2]> {
    let (steps, alike): (&[usize], _) =
        if is_video { (&[1, 2, 4, 7, 12, 20], 1) } else { (&[1, 2, 3, 4, 6], 10) };
    let partners = |own: usize| {
        let mut others: Vec<usize> =
            (0..photos.len()).filter(|other| other.abs_diff(own) > steps[steps.len() - 1]).collect();
        others.sort_by_cached_key(|&other| photos[own].change(&photos[other]).to_bits());
        let following = steps.iter().map(move |step| own + step).filter(|&other| other < photos.len());
        following.chain(others.into_iter().take(alike)).map(move |other| [own.min(other), own.max(other)])
    };
    (0..photos.len()).flat_map(partners).collect()
}

#[test]
fn frames_are_spaced_by_motion_and_the_blurred_and_the_still_are_dropped() {
    let frame = |index: usize| Glance {
        levels: vec![index.saturating_sub(20) as u8],
        sharpness: if index == 50 { 1.0 } else { 10.0 + f64::from(index.is_multiple_of(4)) },
    };
    let frames: Vec<Glance> = (0..220).map(frame).collect();
    assert_eq!(keyframes(&frames, 300), [0].into_iter().chain(21..50).chain(51..220).collect::<Vec<_>>());
    let few = keyframes(&frames, 25);
    assert!(
        few.len() == 25
            && few.iter().all(|index| index.is_multiple_of(4))
            && few[1..].windows(2).all(|pair| pair[1] - pair[0] <= 12)
    );
}
