//! The clocks' offset, sought over every overlap of the two recordings.
//!
//! A camera turns through the same angle as its rig, however it is mounted. So the angles that it turned through
//! over short spans are slid along the rig's path until they agree.

use rayon::prelude::*;

use super::model::PoseSample;
use crate::calibration::rates::Clock;
use crate::calibration::trajectory::Trajectory;
use crate::geometry::{Rigid, median, quantile};

const STEP: f64 = 0.02;
/// Long enough for the turn to stand out from the noise.
const SPAN: std::ops::Range<f64> = 0.3..5.0;
/// A fixed count keeps the search linear in the recordings' length.
const SPANS: usize = 250;
const PEAKS: usize = 4;
/// A rig that turns less than this in a span is timed by how far it moves instead.
const LEAST_TURN: f64 = 0.5f64.to_radians();

#[derive(Clone, Debug)]
pub(super) struct Search {
    /// For each offset, how far the agreement is above chance.
    pub curve: Vec<(f64, f64)>,
    /// Worth a fit, best first.
    pub candidates: Vec<f64>,
    /// Another offset that fitted nearly as well as the chosen one.
    pub rival: Option<f64>,
}

/// Twice the sine of half the angle between two poses, which rises with it and costs no arc cosine.
fn chord(a: &Rigid, b: &Rigid) -> f64 {
    2.0 * (1.0 - a.rotation.dot(b.rotation).powi(2)).max(0.0).sqrt()
}

pub(super) fn search(path: &Trajectory, samples: &[PoseSample]) -> Option<Search> {
    let grid = path.resampled(STEP);
    let first = samples.first()?.time;
    let duration = samples.last()?.time - samples.first()?.time;
    let usual = |measure: &dyn Fn(&Rigid, &Rigid) -> f64, share| {
        let spans = grid.iter().zip(grid.iter().skip((SPAN.start / STEP) as usize));
        quantile(spans.filter_map(|(a, b)| Some(measure(a.as_ref()?, b.as_ref()?))), share)
    };
    let wanted = (SPANS as f64 * (duration / (path.end() - path.start())).clamp(1.0, 10.0)) as usize;
    let span_from = |start: &'_ PoseSample| {
        let end = samples
            .get(samples.partition_point(|sample| sample.time < start.time + SPAN.start))
            .filter(|end| end.time - start.time < SPAN.end)?;
        Some((
            [start, end].map(|sample| ((sample.time - first) / STEP).round() as usize),
            [start.scene_from_camera, end.scene_from_camera],
            end.time - start.time,
        ))
    };
    let spans: Vec<_> =
        samples.iter().step_by(samples.len().div_ceil(wanted)).filter_map(span_from).collect();

    let distance = |a: &Rigid, b: &Rigid| a.translation.distance(b.translation);
    let (lead, scores) = if usual(&chord, 0.9)? > LEAST_TURN {
        agreement(
            &grid,
            &spans.iter().map(|(ticks, [a, b], _)| (*ticks, chord(a, b))).collect::<Vec<_>>(),
            chord,
        )?
    } else {
        let scale = usual(&distance, 0.5)?
            / median(spans.iter().map(|(_, [a, b], seconds)| distance(a, b) * SPAN.start / seconds))?;
        agreement(
            &grid,
            &spans.iter().map(|(ticks, [a, b], _)| (*ticks, scale * distance(a, b))).collect::<Vec<_>>(),
            distance,
        )?
    };
    let curve: Vec<(f64, f64)> = (0..)
        .zip(scores)
        .map(|(shift, score)| (path.start() - first + (f64::from(shift) - lead as f64) * STEP, score))
        .collect();

    let mut peaks: Vec<(f64, f64)> =
        curve.array_windows().filter(|[a, b, c]| b.1 >= a.1 && b.1 > c.1).map(|[_, peak, _]| *peak).collect();
    peaks.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut candidates: Vec<f64> = Vec::new();
    for &(offset, _) in peaks.iter().take_while(|peak| peak.1 > 0.5 * peaks[0].1) {
        if candidates.len() < PEAKS && candidates.iter().all(|known| (known - offset).abs() > SPAN.start) {
            candidates.push(offset);
        }
    }
    // Steady motion has no peak, and then a shared clock or a shared start is the best guess.
    if candidates.len() != 1 {
        candidates.extend([0.0, path.start() - first]);
    }
    Some(Search { curve, candidates, rival: None })
}

/// The clocks that best place an excerpt of the camera's poses on the path, where the two may run at any rates
/// within a factor of four. The best comes first.
pub(super) fn search_rates(path: &Trajectory, excerpt: &[PoseSample], epoch: f64) -> Vec<Clock> {
    /// Half of this, over the excerpt's half, must be a time in which the motion changes little.
    const RATIO_STEP: f64 = 1.01;
    const RATIO_STEPS: i32 = 140;
    const FEW_SPANS: usize = 60;
    let grid = path.resampled(STEP);
    let first = excerpt[0].time;
    let with_end = |start: &'_ PoseSample| {
        let end = excerpt.get(excerpt.partition_point(|sample| sample.time < start.time + SPAN.start))?;
        Some(([start.time, end.time], chord(&start.scene_from_camera, &end.scene_from_camera)))
    };
    let spans: Vec<_> =
        excerpt.iter().step_by(excerpt.len().div_ceil(FEW_SPANS)).filter_map(with_end).collect();
    let best_at = |ratio: f64| {
        let ticks = |time: f64| ((time - first) * ratio / STEP).round() as usize;
        let spans: Vec<_> = spans.iter().map(|&(times, filmed)| (times.map(ticks), filmed)).collect();
        let (lead, scores) = agreement(&grid, &spans, chord)?;
        let (shift, score) = scores.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let start = path.start() + (shift as f64 - lead as f64) * STEP;
        let drift = ratio - 1.0;
        Some((score, Clock { offset: start - first - drift * (first - epoch), drift, epoch }))
    };
    let mut found: Vec<(f64, Clock)> = (-RATIO_STEPS..=RATIO_STEPS)
        .into_par_iter()
        .filter_map(|step| best_at(RATIO_STEP.powi(step)))
        .collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(PEAKS).map(|(_, clock)| clock).collect()
}

/// The score of every shift of the spans along the grid, and the shift that aligns their starts.
fn agreement(
    grid: &[Option<Rigid>],
    spans: &[([usize; 2], f64)],
    measure: impl Fn(&Rigid, &Rigid) -> f64,
) -> Option<(usize, Vec<f64>)> {
    let lead = spans.iter().map(|([_, end], _)| *end).max()?;
    // Any disagreement past this counts alike, so that a gross outlier has no say.
    let cap = 0.4 * quantile(spans.iter().map(|span| span.1), 0.75)?.max(1e-9);
    let mut totals = vec![(0.0, 0.0); grid.len() + lead];
    let mut row = Vec::new();
    for &([start, end], filmed) in spans {
        row.clear();
        row.extend(
            grid.iter().zip(grid.iter().skip(end - start)).map(|(a, b)| {
                Some(1.0 - ((measure(a.as_ref()?, b.as_ref()?) - filmed).abs() / cap).min(1.0))
            }),
        );
        let chance = row.iter().flatten().sum::<f64>() / row.iter().flatten().count().max(1) as f64;
        for (total, agreement) in totals[lead - start..].iter_mut().zip(&row) {
            *total = agreement.map_or(*total, |agreement| (total.0 + agreement - chance, total.1 + 1.0));
        }
    }
    Some((
        lead,
        totals
            .into_iter()
            .map(|(sum, count): (f64, f64)| sum / (count * spans.len() as f64).max(1.0).sqrt())
            .collect(),
    ))
}
