//! Forced choices: the share that is right in each condition, beside what guessing gives.

use super::effects::Observation;
use super::{Analysis, AnalysisOptions, Score, grouped, probability};
use crate::study::answers::Answer;
use crate::study::statistics::{Interval, binomial_test, mean, repeat, resampled, standard_error, t_test};

const USUAL_CHANCE: f64 = 0.5;

fn hits(rows: &[&Answer]) -> f64 {
    rows.iter().map(|row| row.value).sum()
}

fn response_time(row: &Answer) -> Option<f64> {
    Some(row.timing?.response_ms).filter(|&time| time > 0.0)
}

fn chance_of(rows: &[&Answer]) -> f64 {
    mean(&rows.iter().map(|row| row.chance.unwrap_or(USUAL_CHANCE)).collect::<Vec<_>>())
}

/// Wilson's interval and the binomial test hold if each answer is another person's. Otherwise people are the unit.
fn share_right(scene: &str, rows: &[&Answer], resamplings: usize) -> Score {
    let people: Vec<Vec<&Answer>> =
        grouped(rows.iter().copied(), |row| &row.participant).into_values().collect();
    let chance = chance_of(rows);
    let count = rows.len() as u64;
    let wilson = Interval::of_proportion(hits(rows) as u64, count);
    let mut interval = wilson;
    let mut p = binomial_test(hits(rows) as u64, count, chance);
    if people.len() > 1 && people.len() < rows.len() {
        let tallies: Vec<[f64; 2]> = people.iter().map(|own| [hits(own), own.len() as f64]).collect();
        let shares = repeat(resamplings, |random| {
            let counts = resampled(people.len(), random);
            let total = |part: usize| {
                tallies.iter().zip(&counts).map(|(tally, count)| tally[part] * count).sum::<f64>()
            };
            total(0) / total(1)
        });
        // People who all answered alike still leave the doubt of so few trials.
        let over_people = Interval::of_resamplings(shares.into_iter());
        interval = Interval { low: over_people.low.min(wilson.low), high: over_people.high.max(wilson.high) };
        let rates: Vec<f64> = tallies.iter().map(|[hits, trials]| hits / trials).collect();
        p = p.max(t_test((mean(&rates) - chance) / standard_error(&rates), people.len() as f64 - 1.0));
    }
    Score::new(scene, &rows[0].cell(), hits(rows) / count as f64, interval).with([
        ("trials", count as f64),
        ("chance", chance),
        ("p", p),
    ])
}

impl Analysis {
    pub(super) fn count_choices(&mut self, rows: &[Answer], options: &AnalysisOptions) {
        if rows.iter().any(|row| row.chance.is_none()) {
            self.notes.push("With no `chance` given, a guess is taken to be right half of the time.".into());
        }
        for own in grouped(rows, |row| [&row.kind, &row.condition]).values() {
            let score = share_right("", own, options.resamplings);
            let [share, low, high, chance] =
                [score.score, score.low, score.high, score.details["chance"]].map(|it| 100.0 * it);
            let verdict = match score.details["p"] < 0.05 {
                true if share > chance => "more often than",
                true => "less often than",
                false => "not clearly unlike",
            };
            self.findings.push(format!(
                "{}: the expected answer was given {share:.0} % of the time ({low:.0} to {high:.0} %), {verdict} \
                 the {chance:.0} % of guessing (p = {}).",
                score.label(),
                probability(score.details["p"])
            ));
            self.scores.push(score);
        }
        if rows.iter().any(|row| row.scene != rows[0].scene) {
            let cells = grouped(rows, |row| [&row.scene, &row.kind, &row.condition]);
            self.scores
                .extend(cells.values().map(|own| share_right(&own[0].scene, own, options.resamplings)));
        }

        let all: Vec<&Answer> = rows.iter().collect();
        let usual = hits(&all) / all.len() as f64;
        for (participant, own) in grouped(rows, |row| &row.participant) {
            let share = hits(&own) / own.len() as f64;
            if share <= chance_of(&own) + 0.05
                && share < usual
                && binomial_test(hits(&own) as u64, own.len() as u64, usual) < 0.005
            {
                self.flag(
                    participant,
                    &format!("they were right {:.0} % of the time, which is guessing", 100.0 * share),
                );
            }
        }
        self.test_effects(
            "share right",
            &rows.iter().map(|row| Observation { row, value: row.value }).collect::<Vec<_>>(),
        );
        let timed = |row| response_time(row).map(|value| Observation { row, value });
        self.test_effects("response time", &rows.iter().filter_map(timed).collect::<Vec<_>>());
    }
}
