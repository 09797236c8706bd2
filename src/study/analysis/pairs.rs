//! Pairwise comparisons: a Thurstone scale for all scenes pooled, and one for each.

use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use super::{Analysis, AnalysisOptions, Names, Score, grouped};
use crate::study::Error;
use crate::study::answers::Answer;
use crate::study::statistics::scaling::{JOD, Model, PRIOR, Scale};
use crate::study::statistics::{Interval, binomial_test, normal_cdf, repeat, resampled};

const MOST_CONDITIONS: usize = 200;

/// How often one condition was chosen over another, in all scenes.
#[derive(Serialize)]
pub(super) struct PairTest {
    pub winner: String,
    pub loser: String,
    pub wins: u64,
    pub trials: u64,
    pub p: f64,
    pub low: f64,
    pub high: f64,
}

struct Win {
    /// What is resampled: a participant or, if there is only one, the trial.
    unit: usize,
    winner: usize,
    loser: usize,
}

struct Comparisons<'a> {
    conditions: Names<'a>,
    units: usize,
    wins: Vec<Win>,
}

impl<'a> Comparisons<'a> {
    fn of(rows: &[&'a Answer]) -> Self {
        let conditions = Names::of(rows.iter().flat_map(|row| [&row.condition, &row.rejected]));
        let participants = Names::of(rows.iter().map(|row| &row.participant));
        let is_alone = participants.len() == 1;
        let win = |(trial, row): (usize, &&Answer)| Win {
            unit: if is_alone { trial } else { participants.index(&row.participant) },
            winner: conditions.index(&row.condition),
            loser: conditions.index(&row.rejected),
        };
        let wins = rows.iter().enumerate().map(win).collect();
        Self { units: if is_alone { rows.len() } else { participants.len() }, conditions, wins }
    }

    fn counted(&self, counts: &[f64]) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.conditions.len(), self.conditions.len());
        self.wins.iter().for_each(|win| matrix[(win.winner, win.loser)] += counts[win.unit]);
        matrix
    }
}

impl Analysis {
    pub(super) fn scale_pairs(&mut self, rows: &[Answer], options: &AnalysisOptions) -> Result<(), Error> {
        let pooled = Comparisons::of(&rows.iter().collect::<Vec<_>>());
        let scenes = grouped(rows, |row| row.scene.as_str());
        let scenes: Vec<_> = scenes
            .iter()
            .filter(|(scene, _)| !scene.is_empty())
            .map(|(scene, rows)| (*scene, Comparisons::of(rows)))
            .collect();
        if scenes.iter().map(|(_, it)| it.conditions.len()).max().unwrap_or(pooled.conditions.len())
            > MOST_CONDITIONS
        {
            return Err(Error::Refused(format!("a scale may have at most {MOST_CONDITIONS} conditions")));
        }
        if pooled.conditions.len() <= MOST_CONDITIONS {
            self.scale("", &pooled, options);
            self.flag_dissenters(rows, &pooled);
        } else {
            self.notes.push(format!(
                "The scenes have over {MOST_CONDITIONS} conditions together, and were not pooled."
            ));
        }
        scenes.iter().for_each(|(scene, comparisons)| self.scale(scene, comparisons, options));
        if self.participants == 1 {
            self.notes.push("There is one participant, so the intervals come from resampling trials.".into());
        }
        Ok(())
    }

    /// The scene is empty for all of them pooled.
    fn scale(&mut self, scene: &str, comparisons: &Comparisons, options: &AnalysisOptions) {
        let names = &comparisons.conditions.0;
        let wins = comparisons.counted(&vec![1.0; comparisons.units]);
        let scale = Scale::fit(&wins, Model::Thurstone, None);
        let log_odds = Scale::fit(&wins, Model::BradleyTerry, None).scores;
        let errors = scale.standard_errors();
        let resamplings = repeat(options.resamplings, |random| {
            let wins = comparisons.counted(&resampled(comparisons.units, random));
            Scale::fit(&wins, Model::Thurstone, Some(&scale.scores)).scores
        });
        for (index, name) in names.iter().enumerate() {
            let interval = Interval::of_resamplings(resamplings.iter().map(|scores| scores[index]));
            let details = [("error", errors[index]), ("bradley_terry", log_odds[index])];
            self.scores.push(Score::new(scene, name, scale.scores[index], interval).with(details));
        }

        let place = if scene.is_empty() { "Over all scenes".into() } else { format!("In {scene}") };
        let members = |&first: &usize| -> Vec<&str> {
            (0..names.len()).filter(|&it| scale.sets[it] == first).map(|it| names[it]).collect()
        };
        let sets: Vec<String> =
            (0..names.len()).map(|first| members(&first).join(", ")).filter(|set| !set.is_empty()).collect();
        if sets.len() > 1 {
            let sets = sets.join("; ");
            self.warnings.push(format!(
                "{place}, these sets are unconnected: {sets}. None was compared with another, so they share no scale."
            ));
        }
        if scale.has_prior {
            self.warnings.push(format!(
                "{place}, some conditions always won or always lost against the rest, so no finite scale fits. A \
                 normal prior of {PRIOR} JOD was added, and their distance from the rest is only a lower bound."
            ));
        }
        if scene.is_empty() {
            self.test_pairs(names, &wins);
            self.rank(names, &scale, &resamplings);
        }
    }

    fn test_pairs(&mut self, names: &[&str], wins: &DMatrix<f64>) {
        for (a, b) in (0..names.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let [winner, loser] = if wins[(a, b)] > wins[(b, a)] { [a, b] } else { [b, a] };
            let trials = (wins[(a, b)] + wins[(b, a)]) as u64;
            let wins = wins[(winner, loser)] as u64;
            if trials > 0 {
                let Interval { low, high } = Interval::of_proportion(wins, trials);
                let p = binomial_test(wins, trials, 0.5);
                self.pairs.push(PairTest {
                    winner: names[winner].into(),
                    loser: names[loser].into(),
                    wins,
                    trials,
                    p,
                    low,
                    high,
                });
            }
        }
    }

    /// Holds each condition against the next by the interval of their difference, since overlap says little.
    fn rank(&mut self, names: &[&str], scale: &Scale, resamplings: &[DVector<f64>]) {
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by(|&a, &b| {
            scale.sets[a].cmp(&scale.sets[b]).then(scale.scores[b].total_cmp(&scale.scores[a]))
        });
        for &[a, b] in order.array_windows().filter(|[a, b]| scale.sets[*a] == scale.sets[*b]).take(12) {
            let difference = scale.scores[a] - scale.scores[b];
            let Interval { low, high } = Interval::of_resamplings(resamplings.iter().map(|it| it[a] - it[b]));
            let [first, second] = [names[a], names[b]];
            let figures = format!("{difference:.2} JOD, from {low:.2} to {high:.2}");
            self.findings.push(if low > 0.0 {
                let share = 100.0 * normal_cdf(difference / JOD);
                format!("{first} beats {second}: it would be chosen {share:.0} % of the time ({figures}).")
            } else {
                format!("{first} is not clearly better than {second} ({figures}).")
            });
        }
    }

    /// Those who side with the pooled scale no more often than a coin, although most people do.
    fn flag_dissenters(&mut self, rows: &[Answer], pooled: &Comparisons) {
        let scores: Vec<f64> = self.scores.iter().map(|score| score.score).collect();
        let score = |name: &str| scores[pooled.conditions.index(name)];
        let agreement = |rows: &[&Answer]| {
            rows.iter().filter(|row| score(&row.condition) > score(&row.rejected)).count() as f64
                / rows.len() as f64
        };
        let usual = agreement(&rows.iter().collect::<Vec<_>>());
        for (participant, own) in grouped(rows, |row| &row.participant) {
            let error = (usual * (1.0 - usual) / own.len() as f64).sqrt();
            if agreement(&own) < (usual - 2.5 * error).min(0.6) {
                let [own, usual] = [agreement(&own), usual].map(|share| 100.0 * share);
                self.flag(
                    participant,
                    &format!("{own:.0} % of their choices follow the scale, and {usual:.0} % of everyone's"),
                );
            }
        }
    }
}
