//! Ratings: mean opinion scores, and the scores of P.910 with each rater's bias and inconsistency.

use serde::Serialize;

use super::effects::Observation;
use super::{Analysis, AnalysisOptions, Names, Score, grouped};
use crate::geometry::median;
use crate::study::answers::Answer;
use crate::study::statistics::ratings::{Rating, RatingModel, Weights};
use crate::study::statistics::{Interval, mean, repeat, resampled, spearman, standard_error};

#[derive(Serialize)]
pub(super) struct Rater {
    pub participant: String,
    pub bias: f64,
    pub inconsistency: f64,
    /// Spearman's, of their ratings with the mean opinion scores.
    pub correlation: f64,
}

impl Analysis {
    pub(super) fn score_ratings(&mut self, rows: &[Answer], options: &AnalysisOptions) {
        let raters = Names::of(rows.iter().map(|row| &row.participant));
        let items: Vec<Vec<&Answer>> =
            grouped(rows, |row| [&row.scene, &row.condition, &row.kind]).into_values().collect();
        let mut ratings = Vec::new();
        for (item, rows) in items.iter().enumerate() {
            ratings.extend(rows.iter().map(|row| Rating {
                rater: raters.index(&row.participant),
                item,
                value: row.value,
            }));
        }
        let fit = |counts: &[f64], weights, tolerance| {
            RatingModel::fit(&ratings, items.len(), counts, weights, tolerance)
        };
        let everyone = vec![1.0; raters.len()];
        let mut weights = Weights::ByConsistency;
        let mut model = fit(&everyone, weights, 1e-8);
        if model.has_collapsed() {
            weights = Weights::Equal;
            model = fit(&everyone, weights, 1e-8);
            let cause = "Each rater gave too few ratings to be weighed by consistency, so all count alike.";
            self.notes.push(format!("{cause} Their biases are still removed."));
        }
        let resamplings = repeat(if raters.len() > 1 { options.resamplings } else { 0 }, |random| {
            let counts = resampled(raters.len(), random);
            let model = Some(fit(&counts, weights, 1e-3)).filter(|model| !model.has_collapsed());
            model.unwrap_or_else(|| fit(&counts, Weights::Equal, 1e-3)).scores
        });
        for (item, rows) in items.iter().enumerate() {
            let values: Vec<f64> = rows.iter().map(|row| row.value).collect();
            let interval = Interval::of_resamplings(resamplings.iter().map(|scores| scores[item]));
            let details = [
                ("mos", mean(&values)),
                ("mos_error", standard_error(&values)),
                ("error", model.standard_errors[item]),
            ];
            self.scores.push(
                Score::new(&rows[0].scene, &rows[0].cell(), model.scores[item], interval).with(details),
            );
        }
        self.describe_raters(&raters, &ratings, &model);

        let scenes: Vec<&[Score]> = self.scores.chunk_by(|a, b| a.scene == b.scene).collect();
        let finding = |scores: &&[Score]| {
            let best = scores.iter().enumerate().max_by(|a, b| a.1.score.total_cmp(&b.1.score))?;
            let worst =
                scores.iter().min_by(|a, b| a.score.total_cmp(&b.score)).filter(|_| scores.len() > 1)?;
            let first = self.scores.iter().position(|score| score.scene == best.1.scene)?;
            let lead = |other: usize| {
                Interval::of_resamplings(resamplings.iter().map(|it| it[first + best.0] - it[first + other]))
            };
            let as_good = (0..scores.len()).filter(|&other| other != best.0 && lead(other).low <= 0.0);
            let as_good: Vec<&str> = as_good.map(|other| scores[other].condition.as_str()).collect();
            let rest = if as_good.is_empty() {
                String::new()
            } else {
                format!(" Not clearly worse than the best: {}.", as_good.join(", "))
            };
            Some(format!(
                "{} is rated best, at {:.2}, and {} worst, at {:.2}.{rest}",
                best.1.label(),
                best.1.score,
                worst.condition,
                worst.score
            ))
        };
        self.findings = scenes.iter().take(20).filter_map(finding).collect();
        self.test_effects(
            "rating",
            &rows.iter().map(|row| Observation { row, value: row.value }).collect::<Vec<_>>(),
        );
    }

    fn describe_raters(&mut self, raters: &Names, ratings: &[Rating], model: &RatingModel) {
        let usual = median(model.inconsistencies.iter().copied()).unwrap_or(0.0);
        let mut by_rater = vec![Vec::new(); raters.len()];
        ratings.iter().for_each(|rating| by_rater[rating.rater].push(rating));
        for (index, own) in by_rater.into_iter().enumerate() {
            let values: Vec<f64> = own.iter().map(|rating| rating.value).collect();
            let opinions: Vec<f64> =
                own.iter().map(|rating| self.scores[rating.item].details["mos"]).collect();
            let rater = Rater {
                participant: raters.0[index].into(),
                bias: model.biases[index],
                inconsistency: model.inconsistencies[index],
                correlation: spearman(&values, &opinions),
            };
            if own.len() >= 8
                && (rater.correlation < 0.3
                    || rater.correlation.is_nan()
                    || rater.inconsistency > 2.0 * usual)
            {
                let how = format!(
                    "their ratings correlate with the mean at {:.2}, and scatter by {:.2} where most do by {usual:.2}",
                    rater.correlation, rater.inconsistency
                );
                self.flag(&rater.participant, &how);
            }
            self.raters.push(rater);
        }
    }
}
