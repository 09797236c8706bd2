//! The statistics of perception studies, on plain numbers. `docs/studies.md` gives their sources.

pub(super) mod anova;
pub(super) mod psychometric;
pub(super) mod ratings;
pub(super) mod scaling;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;
use statrs::distribution::{Binomial, Continuous, ContinuousCDF, Discrete, Normal, StudentsT};

/// The standard normal distribution's 97.5th percentile.
pub(super) const Z_95: f64 = 1.959_963_984_540_054;

pub(super) fn normal_cdf(z: f64) -> f64 {
    Normal::standard().cdf(z)
}

pub(super) fn normal_density(z: f64) -> f64 {
    Normal::standard().pdf(z)
}

pub(super) fn normal_quantile(share: f64) -> f64 {
    Normal::standard().inverse_cdf(share)
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Of a sample's mean.
pub(super) fn standard_error(values: &[f64]) -> f64 {
    let centre = mean(values);
    let count = values.len() as f64;
    (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt()
}

/// A 95 % interval. Its ends are not numbers if there is too little to tell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    const UNKNOWN: Self = Self { low: f64::NAN, high: f64::NAN };

    /// Wilson's, of a proportion.
    pub fn of_proportion(hits: u64, count: u64) -> Self {
        let count = count as f64;
        let share = hits as f64 / count;
        let spread = Z_95 * Z_95 / count;
        let half = Z_95 * (share * (1.0 - share) / count + spread / (4.0 * count)).sqrt();
        Self {
            low: (share + spread / 2.0 - half) / (1.0 + spread),
            high: (share + spread / 2.0 + half) / (1.0 + spread),
        }
    }

    /// Student's, of a mean.
    pub fn of_mean(values: &[f64]) -> Self {
        let Ok(student) = StudentsT::new(0.0, 1.0, values.len() as f64 - 1.0) else { return Self::UNKNOWN };
        let half = student.inverse_cdf(0.975) * standard_error(values);
        Self { low: mean(values) - half, high: mean(values) + half }
    }

    /// The percentiles of a bootstrap, between its order statistics. Values that are not finite are left out.
    pub fn of_resamplings(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        let at = |share: f64| {
            let place = share * (values.len() - 1) as f64;
            let below = values[place as usize];
            below + (values[place.ceil() as usize] - below) * place.fract()
        };
        if values.len() < 2 { Self::UNKNOWN } else { Self { low: at(0.025), high: at(0.975) } }
    }
}

/// The exact two-sided test: the probability of all counts that are no likelier than `hits`.
pub(super) fn binomial_test(hits: u64, count: u64, chance: f64) -> f64 {
    let Ok(binomial) = Binomial::new(chance, count) else { return f64::NAN };
    let own = binomial.pmf(hits) * (1.0 + 1e-7);
    (0..=count).map(|other| binomial.pmf(other)).filter(|&mass| mass <= own).sum::<f64>().min(1.0)
}

/// The two-sided probability of Student's t.
pub(super) fn t_test(t: f64, degrees: f64) -> f64 {
    StudentsT::new(0.0, 1.0, degrees).ok().filter(|_| !t.is_nan()).map_or(f64::NAN, |it| 2.0 * it.sf(t.abs()))
}

/// Holm's correction of some tests' probabilities, in their own order.
pub(super) fn holm(probabilities: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> =
        (0..probabilities.len()).filter(|&test| !probabilities[test].is_nan()).collect();
    order.sort_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]));
    let mut corrected = probabilities.to_vec();
    let mut highest = 0.0f64;
    for (rank, &test) in order.iter().enumerate() {
        highest = highest.max(probabilities[test] * (order.len() - rank) as f64).min(1.0);
        corrected[test] = highest;
    }
    corrected
}

/// Pearson's correlation of the ranks, with ties averaged.
pub(super) fn spearman(first: &[f64], second: &[f64]) -> f64 {
    let centred_ranks = |values: &[f64]| -> Vec<f64> {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let twice_the_rank = |&value: &f64| {
            sorted.partition_point(|&it| it < value) + sorted.partition_point(|&it| it <= value)
        };
        values.iter().map(|value| twice_the_rank(value) as f64 - values.len() as f64).collect()
    };
    let [first, second] = [first, second].map(centred_ranks);
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    product(&first, &second) / (product(&first, &first) * product(&second, &second)).sqrt()
}

/// Repeats a random experiment. Each repetition has its own seed, so the results are the same on any number of threads.
pub(super) fn repeat<T: Send>(times: usize, experiment: impl Fn(&mut SmallRng) -> T + Sync) -> Vec<T> {
    (0..times as u64).into_par_iter().map(|seed| experiment(&mut SmallRng::seed_from_u64(seed))).collect()
}

/// How often each of some participants is drawn, with replacement.
pub(super) fn resampled(participants: usize, random: &mut SmallRng) -> Vec<f64> {
    let mut counts = vec![0.0; participants];
    (0..participants).for_each(|_| counts[random.random_range(0..participants)] += 1.0);
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_cases_are_as_on_paper() {
        assert!((binomial_test(9, 10, 0.5) - 22.0 / 1024.0).abs() < 1e-12);
        assert_eq!(holm(&[0.04, 0.01, 0.03]), [0.06, 0.03, 0.06]);
        assert!((spearman(&[1.0, 2.0, 2.0, 9.0], &[1.0, 3.0, 2.0, 4.0]) - 0.9f64.sqrt()).abs() < 1e-12);
    }
}
