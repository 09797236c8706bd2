//! Answers at several levels, from staircases or not: a psychometric curve for each participant and condition.

use super::effects::Observation;
use super::{Analysis, AnalysisOptions, Score, grouped};
use crate::study::Error;
use crate::study::answers::Answer;
use crate::study::statistics::psychometric::{Bin, Curve, bins_of};
use crate::study::statistics::{Interval, mean};
use crate::study::templates::DROPPED;

/// A difference that is detected in fewer than this share of trials is called unseen.
const UNSEEN: f64 = 0.1;
/// A staircase has settled if it has so many reversals, and those last lie within this share of the levels.
const LAST_REVERSALS: usize = 4;
const SETTLED_WITHIN: f64 = 0.5;

/// One condition's curves, and everyone's answers together.
pub(super) struct Plot {
    pub label: String,
    pub curves: Vec<Curve>,
    pub bins: Vec<Bin>,
}

fn bins(rows: &[&Answer]) -> Vec<Bin> {
    bins_of(rows.iter().filter_map(|row| Some((row.level?, row.value == 1.0))).collect())
}

fn has_settled(levels: &[f64], span: f64) -> bool {
    let mut path = levels.to_vec();
    path.dedup();
    let reversals: Vec<f64> =
        path.array_windows().filter(|[a, b, c]| (b > a) != (c > b)).map(|&[_, turn, _]| turn).collect();
    reversals.last_chunk::<LAST_REVERSALS>().is_some_and(|last| {
        last.iter().copied().fold(f64::MIN, f64::max) - last.iter().copied().fold(f64::MAX, f64::min)
            <= SETTLED_WITHIN * span
    })
}

impl Analysis {
    pub(super) fn fit_levels(
        &mut self,
        rows: &[Answer],
        unit: &str,
        options: &AnalysisOptions,
    ) -> Result<(), Error> {
        let mut thresholds = Vec::new();
        for all in grouped(rows.iter().filter(|row| row.level.is_some()), |row| {
            [&row.scene, &row.condition, &row.kind]
        })
        .values()
        {
            let scene = &all[0].scene;
            let mut plot = Plot { label: String::new(), curves: vec![], bins: bins(all) };
            let span = plot.bins[plot.bins.len() - 1].level - plot.bins[0].level;
            for own in grouped(all.iter().copied(), |row| &row.participant).values() {
                if let Some(curve) = self.fit_participant(scene, own, span, options) {
                    thresholds.push(Observation { row: own[0], value: curve.mu });
                    plot.curves.push(curve);
                }
            }
            let mus: Vec<f64> = plot.curves.iter().map(|curve| curve.mu).collect();
            if !mus.is_empty() {
                let score = Score::new(scene, &all[0].cell(), mean(&mus), Interval::of_mean(&mus));
                plot.label = score.label();
                self.findings.push(advice(&score, &plot, unit, !all[0].staircase.is_empty()));
                self.means.push(score);
                self.curves.push(plot);
            }
        }
        if self.scores.is_empty() {
            return Err(Error::Refused(
                "no participant has both kinds of answer, at two levels or more, to fit a curve to".into(),
            ));
        }
        self.notes.push(format!(
            "The curves allow for lapses in {} % of trials at each end.",
            100.0 * options.lapse
        ));
        for (participant, caught) in
            grouped(rows.iter().filter(|row| row.level.is_none()), |row| &row.participant)
        {
            let alarms = caught.iter().filter(|row| row.value == 1.0).count();
            if alarms >= 2 && 2 * alarms >= caught.len() {
                self.flag(
                    participant,
                    &format!("they saw a difference in {alarms} of {} trials that had none", caught.len()),
                );
            }
        }
        self.test_effects("threshold", &thresholds);
        Ok(())
    }

    fn fit_participant(
        &mut self,
        scene: &str,
        own: &[&Answer],
        span: f64,
        options: &AnalysisOptions,
    ) -> Option<Curve> {
        let bins = bins(own);
        let named = |score: Score| Score { participant: Some(own[0].participant.clone()), ..score };
        let label = named(Score::new(scene, &own[0].cell(), 0.0, Interval { low: 0.0, high: 0.0 })).label();
        for (name, trials) in
            grouped(own.iter().copied().filter(|row| !row.staircase.is_empty()), |row| &row.staircase)
        {
            if !has_settled(&trials.iter().filter_map(|row| row.level).collect::<Vec<_>>(), span) {
                self.warnings.push(format!("{label}: the staircase \"{name}\" did not settle."));
            }
        }
        if bins.len() < 2 || own.iter().all(|row| row.value == own[0].value) {
            self.warnings
                .push(format!("{label}: every answer or level is the same, so no curve was fitted."));
            return None;
        }
        let curve = Curve::fit(&bins, own[0].chance.unwrap_or(options.lapse), options.lapse);
        let doubt = if curve.sigma < 0.0 {
            Some("the answer 1 grows rarer with the level, so σ is negative")
        } else if !(bins[0].level..=bins[bins.len() - 1].level).contains(&curve.mu) {
            Some("the threshold lies outside the tested levels")
        } else if curve.is_step(&bins) {
            Some("the answers separate perfectly, so σ is only known to be small")
        } else {
            None
        };
        self.warnings.extend(doubt.map(|doubt| format!("{label}: {doubt}.")));
        let details = [
            ("sigma", curve.sigma),
            ("error", curve.standard_error(&bins)),
            ("deviance", curve.deviance(&bins)),
            ("trials", own.len() as f64),
        ];
        let interval = curve.interval(&bins, options.resamplings);
        self.scores.push(named(Score::new(scene, &own[0].cell(), curve.mu, interval).with(details)));
        Some(curve)
    }
}

/// `is_detection` says that a 1 is known to mean that a difference was seen.
fn advice(threshold: &Score, plot: &Plot, unit: &str, is_detection: bool) -> String {
    let Score { score, low, high, .. } = *threshold;
    let label = &plot.label;
    let lowest = plot.bins[0].level;
    let decimals =
        (2.0 - (plot.bins[plot.bins.len() - 1].level - lowest).log10()).round().clamp(0.0, 9.0) as usize;
    let level = |value: f64| match unit {
        "" => format!("a level of {value:.decimals$}"),
        _ => format!("{value:.decimals$} {unit}"),
    };
    let interval =
        if low.is_finite() { format!(" ({low:.decimals$} to {high:.decimals$})") } else { String::new() };
    if !is_detection {
        return format!("{label}: the curve is half way up at {}{interval}.", level(score));
    }
    let unseen = plot.curves.iter().map(|curve| curve.level_detected(UNSEEN)).fold(f64::MAX, f64::min);
    let nobody = "nobody saw a difference in more than one look in ten";
    let limit = match unit {
        _ if unseen < lowest || plot.curves.iter().any(|curve| curve.sigma < 0.0) => {
            "even at the lowest level, somebody may see a difference".into()
        }
        DROPPED => format!("keep {} %, at which {nobody}", (100.0 - unseen).ceil().max(1.0)),
        _ => format!("up to {}, {nobody}", level(unseen)),
    };
    format!("{label}: {limit}. It is seen half of the time at {}{interval}.", level(score))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_staircase_that_wanders_or_sticks_has_not_settled() {
        assert!(has_settled(&[0.0, 4.0, 8.0, 4.0, 6.0, 6.0, 5.0, 6.0, 5.0], 15.0));
        assert!(!has_settled(&[0.0, 4.0, 8.0, 12.0, 15.0, 15.0, 15.0, 15.0], 15.0));
        assert!(!has_settled(&[0.0, 4.0, 2.0, 6.0, 14.0, 10.0, 15.0, 3.0, 4.0], 15.0));
    }
}
