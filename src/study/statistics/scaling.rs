//! Scales from pairwise comparisons, by maximum likelihood: Thurstone's case V, and Bradley and Terry's.

use nalgebra::{DMatrix, DVector};

use super::{normal_cdf, normal_density};

/// With this deviation a difference of 1, a just-objectionable difference, is preferred 75 % of the time.
pub(in crate::study) const JOD: f64 = 1.4826;
/// The deviation of the normal prior that keeps a scale finite when some conditions never lost, or never won.
pub(in crate::study) const PRIOR: f64 = 3.0;

#[derive(Clone, Copy)]
pub(in crate::study) enum Model {
    Thurstone,
    BradleyTerry,
}

impl Model {
    /// The probability that the better by `difference` wins, and its slope.
    fn preference(self, difference: f64) -> [f64; 2] {
        match self {
            Self::Thurstone => [normal_cdf(difference / JOD), normal_density(difference / JOD) / JOD],
            Self::BradleyTerry => {
                let share = 1.0 / (1.0 + (-difference).exp());
                [share, share * (1.0 - share)]
            }
        }
    }
}

pub(in crate::study) struct Scale {
    /// With mean 0 in each set. One that was never compared is not a number.
    pub scores: DVector<f64>,
    /// For each condition, the first that a chain of comparisons ties it to. Other sets share no scale with its own.
    pub sets: Vec<usize>,
    pub has_prior: bool,
    information: DMatrix<f64>,
}

/// The conditions that can be reached from one.
fn reached(count: usize, from: usize, leads: impl Fn(usize, usize) -> bool) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    is_reached[from] = true;
    let mut open = vec![from];
    while let Some(here) = open.pop() {
        for (next, is_reached) in is_reached.iter_mut().enumerate() {
            if !*is_reached && leads(here, next) {
                *is_reached = true;
                open.push(next);
            }
        }
    }
    is_reached
}

impl Scale {
    /// `wins[(i, j)]` is how often i was chosen over j. `start` is a guess at the scores.
    pub fn fit(wins: &DMatrix<f64>, model: Model, start: Option<&DVector<f64>>) -> Self {
        let count = wins.nrows();
        let mut sets = vec![usize::MAX; count];
        let mut has_prior = false;
        while let Some(first) = sets.iter().position(|&set| set == usize::MAX) {
            let members = reached(count, first, |a, b| wins[(a, b)] + wins[(b, a)] > 0.0);
            // The answer is finite only if chains of wins lead from each member to every other.
            has_prior |= reached(count, first, |a, b| wins[(a, b)] > 0.0) != members
                || reached(count, first, |a, b| wins[(b, a)] > 0.0) != members;
            (0..count).filter(|&index| members[index]).for_each(|index| sets[index] = first);
        }
        // A penalty on each set's sum fixes its mean at 0, and changes no difference.
        let mut penalty = DMatrix::from_fn(count, count, |a, b| f64::from(sets[a] == sets[b]));
        if has_prior {
            penalty += DMatrix::identity(count, count) / PRIOR.powi(2);
        }
        let mut scores =
            start.map_or(DVector::zeros(count), |start| start.map(|it| if it.is_nan() { 0.0 } else { it }));
        let mut information = penalty.clone();
        for _ in 0..100 {
            let mut gradient = -&penalty * &scores;
            information.copy_from(&penalty);
            for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let trials = wins[(a, b)] + wins[(b, a)];
                if trials > 0.0 {
                    let [share, slope] = model.preference((scores[a] - scores[b]).clamp(-10.0, 10.0));
                    let weight = slope / (share * (1.0 - share));
                    gradient[a] += (wins[(a, b)] - trials * share) * weight;
                    gradient[b] -= (wins[(a, b)] - trials * share) * weight;
                    for (cell, sign) in [((a, a), 1.0), ((b, b), 1.0), ((a, b), -1.0), ((b, a), -1.0)] {
                        information[cell] += sign * trials * slope * weight;
                    }
                }
            }
            let Some(step) = information.clone().cholesky().map(|it| it.solve(&gradient)) else { break };
            scores += &step / step.amax().max(1.0);
            if step.amax() < 1e-7 {
                break;
            }
        }
        for alone in (0..count).filter(|&index| wins.row(index).sum() + wins.column(index).sum() == 0.0) {
            scores[alone] = f64::NAN;
        }
        Self { scores, sets, has_prior, information }
    }

    /// As if every trial were independent.
    pub fn standard_errors(&self) -> Vec<f64> {
        let covariance = self.information.clone().try_inverse();
        let error = |index: usize| {
            let members = self.sets.iter().filter(|&&set| set == self.sets[index]).count() as f64;
            // The penalty on the sum has added this much.
            Some((covariance.as_ref()?[(index, index)] - members.powi(-2)).max(0.0).sqrt())
        };
        (0..self.sets.len()).map(|index| error(index).unwrap_or(f64::NAN)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_wins_in_four_are_one_jod_and_sets_apart_need_no_prior() {
        let mut wins = DMatrix::zeros(5, 5);
        for (cell, count) in [((0, 1), 3.0), ((1, 0), 1.0), ((2, 3), 2.0), ((3, 2), 2.0)] {
            wins[cell] = count;
        }
        let scale = Scale::fit(&wins, Model::Thurstone, None);
        assert!(
            (scale.scores[0] - 0.5).abs() < 1e-4 && scale.scores[2].abs() < 1e-9 && scale.scores[4].is_nan()
        );
        assert!(!scale.has_prior && scale.sets == [0, 0, 2, 2, 4]);

        wins[(1, 0)] = 0.0;
        let unanimous = Scale::fit(&wins, Model::Thurstone, None);
        assert!(unanimous.has_prior && (0.5..3.0).contains(&unanimous.scores[0]));
    }
}
