//! Choosing a video's clock from what is given, from its timecode and from its picture's motion, each checked by the
//! others.

use rayon::prelude::*;

use super::matching::{Coarse, Matcher, Sharp};
use crate::calibration::Error;
use crate::calibration::rates::{Clock, LARGEST_DRIFT, explain_drift, likely_ratios};
use crate::formats::Remarks;

/// An offset must leave less than this share of the picture's motion unexplained.
const WORST_SHARE: f64 = 0.35;
/// If it leaves more than this, other rates are tried.
const DOUBTFUL_SHARE: f64 = 0.1;
/// In seconds. A camera stamps its frames a few of them early or late.
const TIMECODE_SLACK: f64 = 0.2;
const SIGNIFICANT: f64 = 5.0;
const ANYWHERE: std::ops::Range<f64> = f64::NEG_INFINITY..f64::INFINITY;

/// The clock, with a deviation of 0 if its offset was given.
pub(super) fn synchronize(
    matcher: &Matcher,
    video_rate: f64,
    given: Option<f64>,
    by_timecode: Option<f64>,
    remarks: &mut Remarks,
) -> Result<Sharp, Error> {
    let is_match = |coarse: &Coarse| coarse.unexplained_share < WORST_SHARE;
    let anywhere = at_best_rate(matcher, video_rate).filter(is_match);
    // Where the motion repeats, the repeat that is expected is as good as the best.
    let is_as_good = |near: &Coarse| {
        anywhere.is_none_or(|best| near.unexplained_share < 2.0 * best.unexplained_share + 0.02)
    };
    let near = |offset: f64| matcher.coarse(0.0, offset - TIMECODE_SLACK..offset + TIMECODE_SLACK);
    let expected = given.or(by_timecode).and_then(near).filter(is_match).filter(is_as_good);
    let by_motion = expected.or(anywhere).map(|coarse| with_drift(matcher, coarse.clock));

    if let Some(Sharp { clock, deviation }) = by_motion.filter(|found| found.clock.drift != 0.0) {
        let duration = matcher.times[matcher.times.len() - 1];
        if clock.drift.abs() > LARGEST_DRIFT {
            let cause =
                explain_drift(clock.drift, 3.0 * deviation / duration, matcher.path.rate(), Some(video_rate));
            remarks.warn(format!("{cause}. The poses allow for it"));
        } else {
            remarks.note(format!(
                "the clocks drift by {:.0} parts per million; the poses allow for it",
                clock.drift * 1e6
            ));
        }
    }
    let drift = by_motion.map_or(0.0, |found| found.clock.drift);
    let stated = |offset, deviation| Sharp { clock: Clock { offset, drift, epoch: 0.0 }, deviation };
    // A take's timecode is read at its frames, and a video's is that of a whole frame.
    let timecode_deviation = matcher.path.step.hypot(video_rate.recip()) / 12f64.sqrt();
    match (given, by_timecode, by_motion) {
        (Some(given), _, found) => {
            let differs = |found: &Sharp| {
                (found.clock.offset - given).abs() > (SIGNIFICANT * found.deviation).max(0.01)
            };
            if let Some(Sharp { clock, .. }) = found.filter(differs) {
                remarks.warn(format!(
                    "the picture's motion fits a time offset of {:.4} s, and not the {given} s that was given and used",
                    clock.offset
                ));
            }
            Ok(stated(given, 0.0))
        }
        (None, Some(offset), Some(found)) if (found.clock.offset - offset).abs() > TIMECODE_SLACK => {
            remarks.warn(format!(
                "timecode puts the video at {offset:.3} s of the take, where its motion does not match; took the \
                 offset from the motion"
            ));
            Ok(found)
        }
        (None, Some(offset), Some(found)) if found.deviation < timecode_deviation => {
            let correction = (found.clock.offset - offset) * 1e3;
            remarks.note(format!(
                "synchronized by timecode, which the picture's motion corrects by {correction:+.1} ms"
            ));
            Ok(found)
        }
        (None, Some(offset), _) => {
            remarks.note("synchronized by timecode alone; the picture's motion does not say more");
            Ok(stated(offset, timecode_deviation))
        }
        (None, None, found) => found.ok_or(Error::Misfit(
            "the picture's motion matches no part of the take; start both recordings with the camera at rest and \
             then pick it up, check the calibration, or give --time-offset"
                .into(),
        )),
    }
}

/// At the stated rates, unless a usual mistake in them explains the motion far better.
fn at_best_rate(matcher: &Matcher, video_rate: f64) -> Option<Coarse> {
    let as_stated = matcher.coarse(0.0, ANYWHERE)?;
    if as_stated.unexplained_share < DOUBTFUL_SHARE {
        return Some(as_stated);
    }
    let ratios = likely_ratios(matcher.path.rate(), video_rate);
    let others = ratios.into_par_iter().filter_map(|ratio| matcher.coarse(ratio - 1.0, ANYWHERE));
    let best = others.max_by(|a, b| a.explained.total_cmp(&b.explained));
    best.filter(|best| {
        best.explained > as_stated.explained && best.unexplained_share < as_stated.unexplained_share / 2.0
    })
    .or(Some(as_stated))
}

/// Sharpens an offset. Where the video's two halves disagree, that is drift if it can be, and otherwise doubt.
fn with_drift(matcher: &Matcher, mut clock: Clock) -> Sharp {
    /// In seconds between the halves.
    const HARMLESS: f64 = 0.003;
    /// More than this would be another of the usual rates, which have been tried.
    const LARGEST_CORRECTION: f64 = 0.0025;
    let mut disagreement = 0.0;
    for _ in 0..3 {
        let frames = matcher.tracked_frames(clock);
        let (early, late) = frames.split_at(frames.len() / 2);
        let [first, second] = [early, late].map(|half| matcher.sharpen(clock, half));
        let difference = second.clock.offset - first.clock.offset;
        disagreement = difference.abs() / first.deviation.hypot(second.deviation);
        if disagreement < SIGNIFICANT || difference.abs() < HARMLESS {
            break;
        }
        let [start, end] = [early, late].map(|half| matcher.times[half[half.len() / 2]]);
        let drift = difference / (end - start);
        if drift.abs() > LARGEST_CORRECTION {
            break;
        }
        clock.offset = first.clock.offset - drift * start;
        clock.drift += drift;
    }
    let found = matcher.sharpen(clock, &matcher.tracked_frames(clock));
    Sharp { deviation: found.deviation * disagreement.max(1.0), ..found }
}
