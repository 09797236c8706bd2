//! Fitting a cumulative normal, with fixed guess and lapse rates, to all of one observer's trials.

use glam::{DMat2, DVec2, dvec2};
use rand::Rng;

use super::{Interval, normal_cdf, normal_density, normal_quantile, repeat};

/// The trials at one level.
#[derive(Clone, Copy, Debug)]
pub(in crate::study) struct Bin {
    pub level: f64,
    pub trials: u32,
    pub hits: u32,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::study) struct Curve {
    pub mu: f64,
    /// Negative if hits grow rarer with the level.
    pub sigma: f64,
    pub guess: f64,
    pub lapse: f64,
}

impl Curve {
    pub fn at(&self, level: f64) -> f64 {
        self.guess + (1.0 - self.guess - self.lapse) * normal_cdf((level - self.mu) / self.sigma)
    }

    /// The level at which this share of the trials are detections, and not guesses.
    pub fn level_detected(&self, share: f64) -> f64 {
        self.mu + self.sigma * normal_quantile(share)
    }

    pub fn deviance(&self, bins: &[Bin]) -> f64 {
        let term = |seen: f64, expected: f64| {
            if seen > 0.0 { seen * (seen / expected.max(1e-300)).ln() } else { 0.0 }
        };
        let of_bin = |&Bin { level, trials, hits }: &Bin| {
            let expected = f64::from(trials) * self.at(level);
            term(hits.into(), expected) + term((trials - hits).into(), f64::from(trials) - expected)
        };
        2.0 * bins.iter().map(of_bin).sum::<f64>()
    }

    /// The likelihood's gradient and Fisher's information, for the intercept and the slope of z at μ.
    fn score(&self, bins: &[Bin]) -> (DVec2, DMat2) {
        let mut gradient = DVec2::ZERO;
        let mut information = DMat2::ZERO;
        for &Bin { level, trials, hits } in bins {
            let z = (level - self.mu) / self.sigma;
            let share = self.at(level).clamp(1e-12, 1.0 - 1e-12);
            let slopes = dvec2(1.0, z) * (1.0 - self.guess - self.lapse) * normal_density(z);
            let weighted = slopes / (share * (1.0 - share));
            gradient += weighted * (f64::from(hits) - f64::from(trials) * share);
            information += DMat2::from_cols(weighted * slopes.x, weighted * slopes.y) * f64::from(trials);
        }
        (gradient, information)
    }

    /// Of μ, by the delta method.
    pub fn standard_error(&self, bins: &[Bin]) -> f64 {
        self.sigma.abs() * self.score(bins).1.inverse().x_axis.x.sqrt()
    }

    /// By Fisher's scoring, with steps halved until they help. σ stays between `steepest` and 1,000 times that.
    fn refined(mut self, bins: &[Bin], steepest: f64) -> Self {
        let mut deviance = self.deviance(bins);
        for _ in 0..200 {
            let (gradient, information) = self.score(bins);
            let step = (information + DMat2::IDENTITY * 1e-9).inverse() * gradient;
            let step = step / step.abs().max_element().max(0.9) * 0.9;
            let moved = |halvings: i32| {
                let step = step * 0.5f64.powi(halvings);
                let sigma =
                    (self.sigma / (1.0 + step.y)).abs().clamp(steepest, 1e3 * steepest).copysign(self.sigma);
                let curve = Self { mu: self.mu - step.x * sigma, sigma, ..self };
                (curve, curve.deviance(bins))
            };
            let Some((better, lower)) = (0..12).map(moved).find(|&(_, lower)| lower < deviance) else {
                break;
            };
            self = better;
            if std::mem::replace(&mut deviance, lower) - lower < 1e-13 {
                break;
            }
        }
        self
    }

    /// `bins` ascend, and are at least two. With lapses the likelihood has several peaks, so a grid is tried first.
    pub fn fit(bins: &[Bin], guess: f64, lapse: f64) -> Self {
        let span = span_of(bins);
        let sigmas = [0.03, 0.08, 0.2, 0.5, -0.1, -0.5].map(|share| share * span);
        let grid = |sigma: f64| {
            (0..=16).map(move |step| Self {
                mu: bins[0].level + span * f64::from(step) / 16.0,
                sigma,
                guess,
                lapse,
            })
        };
        let best = |curves: &mut dyn Iterator<Item = Self>| {
            let scored = curves.map(|curve| (curve.deviance(bins), curve));
            scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the grid is not empty").1
        };
        best(&mut sigmas.into_iter().map(|sigma| best(&mut grid(sigma)).refined(bins, steepest(bins))))
    }

    /// Whether the answers change from one level to the next, so that they say nothing of σ but that it is small.
    pub fn is_step(&self, bins: &[Bin]) -> bool {
        bins.iter().filter(|bin| ((bin.level - self.mu) / self.sigma).abs() < 2.5).count() < 2
    }

    /// Of μ, from trials that are simulated at the same levels.
    ///
    /// Few trials, and a staircase's above all, make a curve look steeper than it is, so the simulated observer's is
    /// widened. From a step every simulation would be alike, so it is also no sharper than the levels are spaced.
    pub fn interval(&self, bins: &[Bin], resamplings: usize) -> Interval {
        let spacing = span_of(bins) / (bins.len() - 1) as f64;
        let informative =
            bins.iter().map(|bin| f64::from(bin.trials)).sum::<f64>() * (1.0 - self.guess).powi(2);
        let widened = self.sigma.abs() * (1.0 + 6.0 / informative);
        let observer = Self { sigma: widened.max(0.7 * spacing).copysign(self.sigma), ..*self };
        let fits = repeat(resamplings, |random| {
            let simulated = |bin: &Bin| {
                let share = observer.at(bin.level).clamp(0.0, 1.0);
                Bin { hits: (0..bin.trials).filter(|_| random.random_bool(share)).count() as u32, ..*bin }
            };
            observer.refined(&bins.iter().map(simulated).collect::<Vec<_>>(), steepest(bins)).mu
        });
        Interval::of_resamplings(fits.into_iter())
    }
}

fn span_of(bins: &[Bin]) -> f64 {
    bins[bins.len() - 1].level - bins[0].level
}

fn steepest(bins: &[Bin]) -> f64 {
    let gaps = bins.array_windows().map(|[low, high]| high.level - low.level);
    (gaps.fold(f64::MAX, f64::min) / 10.0).max(span_of(bins) / 200.0)
}

/// Trials as levels and hits, gathered by level.
pub(in crate::study) fn bins_of(mut trials: Vec<(f64, bool)>) -> Vec<Bin> {
    trials.sort_by(|a, b| a.0.total_cmp(&b.0));
    let bin = |same: &[(f64, bool)]| Bin {
        level: same[0].0,
        trials: same.len() as u32,
        hits: same.iter().filter(|&&(_, is_hit)| is_hit).count() as u32,
    };
    trials.chunk_by(|a, b| a.0 == b.0).map(bin).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::definition::StaircaseRule;
    use crate::study::staircase::Staircase;

    #[test]
    fn an_observers_threshold_is_inside_its_interval_about_95_times_in_100() {
        const OBSERVERS: usize = 300;
        let forced = StaircaseRule { down: 3, reversals: 12, most_trials: 60, ..StaircaseRule::default() };
        for (rule, guess) in [(StaircaseRule::default(), 0.02), (forced, 0.5)] {
            let are_inside = repeat(OBSERVERS, |random| {
                let truth = Curve { mu: random.random_range(6.0..9.0), sigma: 2.0, guess, lapse: 0.02 };
                let mut trials = Vec::new();
                for mut staircase in [true, false].map(|is_rising| Staircase::new(16, is_rising)) {
                    while !staircase.is_finished(&rule) {
                        let level = staircase.level as f64;
                        let is_hit = random.random_bool(truth.at(level));
                        trials.push((level, is_hit));
                        staircase.answer(is_hit, &rule);
                    }
                }
                let bins = bins_of(trials);
                let Interval { low, high } = Curve::fit(&bins, guess, 0.02).interval(&bins, 200);
                (low..=high).contains(&truth.mu)
            });
            let share = are_inside.iter().filter(|&&is_inside| is_inside).count() as f64 / OBSERVERS as f64;
            println!("with a guess rate of {guess}: {share:.3}");
            assert!((0.91..=0.985).contains(&share), "with a guess rate of {guess}: {share}");
        }
    }
}
