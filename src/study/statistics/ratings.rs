//! The model of ITU-T P.910, Annex E: a rating is a true score, plus its rater's bias, plus that rater's own noise.

#[derive(Clone, Copy)]
pub(in crate::study) struct Rating {
    pub rater: usize,
    pub item: usize,
    pub value: f64,
}

/// How raters are weighed.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::study) enum Weights {
    /// By the inverse of their variance, as the standard says.
    ByConsistency,
    /// Only their biases are removed, as in P.913.
    Equal,
}

pub(in crate::study) struct RatingModel {
    /// For each item.
    pub scores: Vec<f64>,
    pub standard_errors: Vec<f64>,
    /// For each rater.
    pub biases: Vec<f64>,
    pub inconsistencies: Vec<f64>,
}

/// A weighted mean for each index. `term` gives a rating's index, value and weight.
fn means(count: usize, ratings: &[Rating], term: impl Fn(&Rating) -> (usize, f64, f64)) -> Vec<f64> {
    let mut sums = vec![[0.0; 2]; count];
    for (index, value, weight) in ratings.iter().map(term) {
        sums[index][0] += value * weight;
        sums[index][1] += weight;
    }
    sums.into_iter().map(|[sum, weight]| sum / weight).collect()
}

/// The deviation of the residuals that share an index, dividing by their count.
fn deviations(
    count: usize,
    ratings: &[Rating],
    index: impl Fn(&Rating) -> usize,
    residual: impl Fn(&Rating) -> f64,
) -> Vec<f64> {
    let centres = means(count, ratings, |it| (index(it), residual(it), 1.0));
    let variances = means(count, ratings, |it| (index(it), (residual(it) - centres[index(it)]).powi(2), 1.0));
    variances.into_iter().map(f64::sqrt).collect()
}

impl RatingModel {
    fn spread(&self) -> f64 {
        self.inconsistencies.iter().copied().fold(0.0, f64::max)
    }

    /// With few ratings from each, the scores come to follow one rater, who then seems never to err.
    pub fn has_collapsed(&self) -> bool {
        self.inconsistencies.iter().any(|&scatter| scatter < 0.02 * self.spread())
    }

    /// `counts` says how often each rater counts, which a bootstrap varies. It ends once the scores move by less than
    /// `tolerance`.
    pub fn fit(ratings: &[Rating], items: usize, counts: &[f64], weights: Weights, tolerance: f64) -> Self {
        let raters = counts.len();
        let ratings: &[Rating] =
            &ratings.iter().copied().filter(|it| counts[it.rater] > 0.0).collect::<Vec<_>>();
        let offsets =
            |scores: &[f64]| means(raters, ratings, |it| (it.rater, it.value - scores[it.item], 1.0));
        let mut scores = means(items, ratings, |it| (it.item, it.value, counts[it.rater]));
        let mut biases = offsets(&scores);
        let mut inconsistencies = vec![];
        for _ in 0..1000 {
            let residual = |it: &Rating| it.value - scores[it.item] - biases[it.rater];
            inconsistencies = deviations(raters, ratings, |it| it.rater, residual);
            let variance = |rater: usize| {
                if weights == Weights::Equal { 1.0 } else { inconsistencies[rater].powi(2) + 1e-8 }
            };
            let weights: Vec<f64> = (0..raters).map(|rater| counts[rater] / variance(rater)).collect();
            let next = means(items, ratings, |it| (it.item, it.value - biases[it.rater], weights[it.rater]));
            let moves = next.iter().zip(&scores).map(|(next, last)| (next - last).powi(2));
            let travel = moves.filter(|square| !square.is_nan()).sum::<f64>().sqrt();
            scores = next;
            biases = offsets(&scores);
            if travel < tolerance {
                break;
            }
        }
        let drawn = || biases.iter().zip(counts).filter(|&(_, &count)| count > 0.0);
        let mean_bias = drawn().map(|(bias, count)| bias * count).sum::<f64>() / counts.iter().sum::<f64>();
        biases.iter_mut().for_each(|bias| *bias -= mean_bias);
        scores.iter_mut().for_each(|score| *score += mean_bias);

        let mut standard_errors =
            deviations(items, ratings, |it| it.item, |it| it.value - scores[it.item] - biases[it.rater]);
        let mut rated = vec![0.0f64; items];
        ratings.iter().for_each(|it| rated[it.item] += 1.0);
        standard_errors.iter_mut().zip(rated).for_each(|(error, count)| *error /= count.sqrt());
        Self { scores, standard_errors, biases, inconsistencies }
    }
}
