//! Choosing and running the analyses of variance that a table allows. The unit is always the participant.

use std::collections::BTreeMap;

use nalgebra::DMatrix;
use serde::Serialize;

use super::{Analysis, Names, probability};
use crate::study::answers::Answer;
use crate::study::statistics::anova::FTest;
use crate::study::statistics::{holm, mean, standard_error, t_test};

/// More cells make a table that nobody reads, and matrices that take long.
const MOST_CELLS: usize = 400;
const MOST_COMPARED: usize = 8;

/// A measure, and a row that says whose it is and under which conditions.
#[derive(Clone, Copy)]
pub(super) struct Observation<'a> {
    pub row: &'a Answer,
    pub value: f64,
}

#[derive(Clone, Copy)]
struct Factor {
    name: &'static str,
    level: fn(&Answer) -> &String,
}

const CONDITION: Factor = Factor { name: "condition", level: |row| &row.condition };
const KIND: Factor = Factor { name: "kind", level: |row| &row.kind };
const SCENE: Factor = Factor { name: "scene", level: |row| &row.scene };
const GROUP: Factor = Factor { name: "group", level: |row| &row.group };

#[derive(Serialize)]
pub(super) struct Effect {
    pub measure: &'static str,
    pub effect: String,
    /// If it is of one scene alone.
    pub scene: Option<String>,
    pub is_between_groups: bool,
    #[serde(flatten)]
    pub test: FTest,
}

/// A t test of two conditions: paired, or Welch's between groups.
#[derive(Serialize)]
pub(super) struct Comparison {
    pub measure: &'static str,
    pub conditions: [String; 2],
    pub difference: f64,
    pub t: f64,
    pub degrees: f64,
    pub p: f64,
    /// By Holm's method.
    pub corrected_p: f64,
}

/// Each participant's mean in each combination of some factors' levels.
struct Cells<'a> {
    levels: Vec<Names<'a>>,
    by_participant: Vec<BTreeMap<usize, f64>>,
}

impl<'a> Cells<'a> {
    fn new(observations: &[Observation<'a>], factors: &[Factor]) -> Self {
        let levels: Vec<Names> = factors
            .iter()
            .map(|factor| Names::of(observations.iter().map(|it| (factor.level)(it.row))))
            .collect();
        let mut values: BTreeMap<&str, BTreeMap<usize, Vec<f64>>> = BTreeMap::new();
        for Observation { row, value } in observations {
            let cell = factors
                .iter()
                .zip(&levels)
                .fold(0, |cell, (factor, names)| cell * names.len() + names.index((factor.level)(row)));
            values.entry(&row.participant).or_default().entry(cell).or_default().push(*value);
        }
        let means = |own: BTreeMap<usize, Vec<f64>>| {
            own.into_iter().map(|(cell, values)| (cell, mean(&values))).collect()
        };
        Self { levels, by_participant: values.into_values().map(means).collect() }
    }

    fn count(&self) -> usize {
        self.levels.iter().map(Names::len).product()
    }

    /// A row for each participant who has every cell, if those are most of them.
    fn complete(&self) -> Option<DMatrix<f64>> {
        let rows: Vec<_> = self.by_participant.iter().filter(|own| own.len() == self.count()).collect();
        let is_enough = rows.len() >= 2 && 2 * rows.len() > self.by_participant.len();
        (is_enough && (2..=MOST_CELLS).contains(&self.count()))
            .then(|| DMatrix::from_fn(rows.len(), self.count(), |row, cell| rows[row][&cell]))
    }

    /// The participants of each cell, if each has only one.
    fn groups(&self) -> Option<Vec<Vec<f64>>> {
        let is_between = self.by_participant.iter().all(|own| own.len() == 1);
        let group =
            |cell: usize| self.by_participant.iter().filter_map(|own| own.get(&cell).copied()).collect();
        (is_between && (2..=MOST_CELLS).contains(&self.count()) && self.by_participant.len() > self.count())
            .then(|| (0..self.count()).map(group).collect())
    }
}

impl Analysis {
    pub(super) fn test_effects(&mut self, measure: &'static str, observations: &[Observation]) {
        let before = self.anova.len();
        let varies = |factor: &Factor| {
            observations.iter().any(|it| (factor.level)(it.row) != (factor.level)(observations[0].row))
        };
        let mut within = Vec::new();
        let mut has_groups = false;
        for factor in [CONDITION, KIND, SCENE, GROUP].into_iter().filter(varies) {
            let cells = Cells::new(observations, &[factor]);
            match cells.groups() {
                // Groups that are only the conditions under another name are not tested again.
                Some(_) if factor.name == GROUP.name && has_groups => {}
                Some(groups) => {
                    has_groups = true;
                    let test = FTest::between(&groups);
                    self.anova.push(Effect {
                        measure,
                        effect: factor.name.into(),
                        scene: None,
                        is_between_groups: true,
                        test,
                    });
                    self.compare(measure, &cells.levels[0], &groups, false);
                }
                None => within.push(factor),
            }
        }
        within.truncate(2);
        if !within.is_empty() && !self.test_within(measure, observations, &within, None) {
            self.test_in_parts(measure, observations, &within);
        }
        let conditions = Cells::new(observations, &[CONDITION]);
        if let Some(cells) = conditions.complete() {
            let columns: Vec<Vec<f64>> =
                cells.column_iter().map(|column| column.iter().copied().collect()).collect();
            self.compare(measure, &conditions.levels[0], &columns, true);
        }
        for Effect { effect, test, .. } in
            self.anova[before..].iter().filter(|it| it.scene.is_none() && !it.test.p.is_nan())
        {
            let verdict = if test.corrected_p < 0.05 { "depends" } else { "does not clearly depend" };
            self.findings.push(format!(
                "The {measure} {verdict} on {effect} (p = {}).",
                probability(test.corrected_p)
            ));
        }
    }

    /// Where people did not meet every combination: each scene that has its own conditions, or else each factor alone.
    fn test_in_parts(&mut self, measure: &'static str, observations: &[Observation], factors: &[Factor]) {
        let mut is_tested = false;
        if factors.iter().map(|factor| factor.name).eq([CONDITION.name, SCENE.name]) {
            for scene in Names::of(observations.iter().map(|it| &it.row.scene)).0.into_iter().take(MOST_CELLS)
            {
                let own: Vec<Observation> =
                    observations.iter().copied().filter(|it| it.row.scene == scene).collect();
                is_tested |= self.test_within(measure, &own, &[CONDITION], Some(scene));
            }
        }
        if !is_tested && factors.len() > 1 {
            factors
                .iter()
                .for_each(|&factor| is_tested |= self.test_within(measure, observations, &[factor], None));
        }
        self.notes.push(match is_tested {
            true => format!(
                "People did not meet every combination of factors, so the ANOVA of the {measure} has no \
                 interaction."
            ),
            false => {
                format!("Too few people met every condition for a repeated-measures ANOVA of the {measure}.")
            }
        });
    }

    /// Returns whether enough participants have every cell.
    fn test_within(
        &mut self,
        measure: &'static str,
        observations: &[Observation],
        factors: &[Factor],
        scene: Option<&str>,
    ) -> bool {
        let cells = Cells::new(observations, factors);
        let Some(matrix) = cells.complete() else { return false };
        let incomplete = cells.by_participant.len() - matrix.nrows();
        if incomplete > 0 {
            let place = scene.map_or(String::new(), |scene| format!(" in {scene}"));
            self.notes.push(format!(
                "The ANOVA of the {measure}{place} leaves out those who lack a condition: {incomplete}."
            ));
        }
        let levels: Vec<usize> = cells.levels.iter().map(Names::len).collect();
        for subset in 1..1 << factors.len() {
            let involved: Vec<bool> = (0..factors.len()).map(|factor| subset >> factor & 1 == 1).collect();
            let names: Vec<&str> =
                factors.iter().zip(&involved).filter(|(_, is_in)| **is_in).map(|(it, _)| it.name).collect();
            let test = FTest::within(&matrix, &levels, &involved);
            self.anova.push(Effect {
                measure,
                effect: names.join(" × "),
                scene: scene.map(String::from),
                is_between_groups: false,
                test,
            });
        }
        true
    }

    fn compare(&mut self, measure: &'static str, names: &Names, samples: &[Vec<f64>], is_paired: bool) {
        let pairs = (0..names.len()).flat_map(|a| (a + 1..names.len()).map(move |b| [a, b]));
        let comparison = |pair: [usize; 2]| {
            let [a, b] = pair.map(|index| &samples[index]);
            let difference = mean(a) - mean(b);
            let (error, degrees) = if is_paired {
                let differences: Vec<f64> = a.iter().zip(b).map(|(a, b)| a - b).collect();
                (standard_error(&differences), a.len() as f64 - 1.0)
            } else {
                let error = standard_error(a).hypot(standard_error(b));
                let share = |sample: &[f64]| standard_error(sample).powi(4) / (sample.len() as f64 - 1.0);
                (error, error.powi(4) / (share(a) + share(b)))
            };
            let t = difference / error;
            let p = t_test(t, degrees);
            Comparison {
                measure,
                conditions: pair.map(|index| names.0[index].into()),
                difference,
                t,
                degrees,
                p,
                corrected_p: p,
            }
        };
        let mut comparisons: Vec<Comparison> =
            pairs.take_while(|_| names.len() <= MOST_COMPARED).map(comparison).collect();
        let corrected = holm(&comparisons.iter().map(|it| it.p).collect::<Vec<_>>());
        comparisons.iter_mut().zip(corrected).for_each(|(comparison, p)| comparison.corrected_p = p);
        self.comparisons.append(&mut comparisons);
    }
}
