//! The analysis of variance, within participants and between groups of them.

use nalgebra::DMatrix;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::mean;

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(in crate::study) struct FTest {
    pub f: f64,
    pub degrees: [f64; 2],
    pub p: f64,
    /// Greenhouse and Geisser's factor on the degrees of freedom, and the probability with it.
    pub epsilon: f64,
    pub corrected_p: f64,
}

impl FTest {
    fn new(effect: f64, error: f64, degrees: [f64; 2], epsilon: f64) -> Self {
        let f = (effect / degrees[0]) / (error / degrees[1]);
        let beyond = |factor: f64| match FisherSnedecor::new(factor * degrees[0], factor * degrees[1]) {
            Ok(distribution) if f.is_finite() => distribution.sf(f),
            _ => f64::NAN,
        };
        Self { f, degrees, p: beyond(1.0), epsilon, corrected_p: beyond(epsilon) }
    }

    /// Each group has one value for each of its participants.
    pub fn between(groups: &[Vec<f64>]) -> Self {
        let all = groups.concat();
        let effect = groups.iter().map(|group| group.len() as f64 * (mean(group) - mean(&all)).powi(2)).sum();
        let within = |group: &Vec<f64>| {
            let centre = mean(group);
            group.iter().map(|value| (value - centre).powi(2)).sum::<f64>()
        };
        let degrees = [groups.len() - 1, all.len() - groups.len()].map(|count| count as f64);
        Self::new(effect, groups.iter().map(within).sum(), degrees, 1.0)
    }

    /// Tests an effect against its own interaction with participants.
    ///
    /// `cells` has a row for each participant, and a column for each combination of the factors' levels, with the last
    /// factor running fastest. The effect is the interaction of the factors that are `involved`.
    pub fn within(cells: &DMatrix<f64>, levels: &[usize], involved: &[bool]) -> Self {
        let of_factor = |(&count, &is_involved): (&usize, &bool)| match is_involved {
            true => helmert(count),
            false => DMatrix::from_element(count, 1, (count as f64).sqrt().recip()),
        };
        let contrasts = levels
            .iter()
            .zip(involved)
            .map(of_factor)
            .fold(DMatrix::identity(1, 1), |all, one| all.kronecker(&one));
        let mut scores = cells * contrasts;
        let centre = scores.row_mean();
        scores.row_iter_mut().for_each(|mut row| row -= &centre);
        let scatter = scores.transpose() * &scores;
        let participants = cells.nrows() as f64;
        let degrees = scores.ncols() as f64;
        let epsilon = scatter.trace().powi(2) / (degrees * scatter.norm_squared());
        Self::new(
            participants * centre.norm_squared(),
            scatter.trace(),
            [degrees, degrees * (participants - 1.0)],
            epsilon,
        )
    }
}

/// Orthonormal contrasts, as columns: each level against the mean of those before it.
fn helmert(levels: usize) -> DMatrix<f64> {
    DMatrix::from_fn(levels, levels - 1, |level, contrast| {
        let before = contrast as f64 + 1.0;
        let weight = if level <= contrast {
            1.0
        } else if level == contrast + 1 {
            -before
        } else {
            0.0
        };
        weight / (before * (before + 1.0)).sqrt()
    })
}
