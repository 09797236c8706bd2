//! Finding the pairing and the clock under which the poses fit best.

use super::model::{Free, Pair, Problem, RigModel, typical_errors};
use super::refine::{DRIFT, refine};
use super::{Poses, RigOptions, clock, pairing, seed};
use crate::calibration::Error;
use crate::calibration::rates::Clock;

/// A fit whose turns typically miss by more than this may have a wrong rate.
const DOUBTFUL_TURN: f64 = 0.5f64.to_radians();
/// An estimate must be this many standard deviations from what was assumed, for that to be called wrong.
pub(super) const SIGNIFICANT: f64 = 5.0;

/// The best pairing of the poses, and the fit to them.
pub(super) struct Attempt {
    pub problem: Problem,
    pub model: RigModel,
    pub search: Option<clock::Search>,
}

impl Attempt {
    /// With clocks that run at the same rate.
    pub fn best(rig: &Poses, camera: &Poses, options: &RigOptions) -> Result<Self, Error> {
        let likely = camera.offset_by_timecode(rig).or(options.likely_offset);
        let solve = |problem| Self::with_best_offset(problem, options.time_offset, likely);
        let outcomes = pairing::problems(rig, camera, options)?.into_iter().map(solve);
        let badness = |outcome: &Result<Self, Error>| outcome.as_ref().map_or(f64::INFINITY, Self::badness);
        outcomes
            .min_by(|a, b| badness(a).total_cmp(&badness(b)))
            .unwrap_or_else(|| Err(pairing::too_few(0, false)))
    }

    fn badness(&self) -> f64 {
        self.problem.badness(&self.model)
    }

    fn with_best_offset(problem: Problem, given: Option<f64>, likely: Option<f64>) -> Result<Self, Error> {
        let path = problem.path().filter(|_| given.is_none());
        let mut search = path.and_then(|path| clock::search(path, &problem.samples));
        let mut starts = search.as_ref().map_or(vec![given.unwrap_or(0.0)], |found| found.candidates.clone());
        starts.extend(path.and(likely));
        // A few dozen poses tell the candidates apart. An overlap of a few poses fits anything.
        let starts: Vec<Clock> = starts.into_iter().map(|offset| problem.clock(offset)).collect();
        let most = starts.iter().map(|&clock| problem.overlap(clock).len()).max().unwrap_or(0);
        let fair = starts.into_iter().filter(|&clock| problem.overlap(clock).len() >= most / 5);
        let stride = most.div_ceil(120).max(1);
        let fits = fair.filter_map(|clock| {
            let seed = seed::robust(&problem, &problem.some_pairs(clock, 100), clock)?;
            Some(refine(&problem, seed, problem.free, &|index| index % stride == 0)?.model)
        });
        let mut ranked: Vec<(f64, RigModel)> = fits.map(|model| (problem.badness(&model), model)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &(badness, best) =
            ranked.first().ok_or_else(|| pairing::too_few(most, problem.path().is_some()))?;
        let mut close =
            ranked.iter().take_while(|(other, _)| *other < 2.0 * badness).map(|&(_, model)| model);
        let is_near = |model: &RigModel, offset: f64| (model.clock.offset - offset).abs() < 0.2;
        // A likely offset tells apart the repeats of a motion.
        let confirmed = likely.and_then(|offset| close.clone().find(|model| is_near(model, offset)));
        if let Some(search) = search.as_mut().filter(|_| confirmed.is_none()) {
            search.rival =
                close.find(|model| !is_near(model, best.clock.offset)).map(|rival| rival.clock.offset);
        }
        Ok(Self { problem, model: confirmed.unwrap_or(best), search })
    }

    /// Lets the clocks run at different rates, if that fits significantly better.
    pub fn allow_for_drift(&mut self) {
        /// Over the whole recording, less than this many seconds of drift does no harm.
        const HARMLESS: f64 = 0.002;
        let problem = &self.problem;
        if problem.path().is_none() {
            return;
        }
        let [turn, _] = typical_errors(&self.model, &problem.some_pairs(self.model.clock, 300));
        let is_doubtful =
            problem.free.offset && (turn > DOUBTFUL_TURN || problem.misfit(&self.model).is_some());
        let at_other_rate = is_doubtful.then(|| at_any_rate(problem)).flatten();
        let at_other_rate = at_other_rate.filter(|model| problem.badness(model) < 0.3 * self.badness());
        let free = Free { drift: true, ..problem.free };
        // A given offset may be out too, which must not be taken for drift.
        let start = at_other_rate.unwrap_or(self.model);
        let Some(fit) = refine(problem, start, Free { offset: true, ..free }, &|_| true) else { return };
        let overlap = &problem.samples[problem.overlap(fit.model.clock)];
        let duration =
            overlap.first().zip(overlap.last()).map_or(0.0, |(first, last)| last.time - first.time);
        let drift = fit.model.clock.drift.abs();
        let is_significant = drift > SIGNIFICANT * fit.deviation(DRIFT) && drift * duration > HARMLESS;
        // The slow errors of a few seconds can pass for drift, and they make its deviation too small.
        let gain = if duration < 15.0 { 0.4 } else { 0.8 };
        let is_better = problem.badness(&fit.model) < gain * self.badness();
        if is_significant && is_better && problem.misfit(&fit.model).is_none() {
            let offset = if free.offset { fit.model.clock.offset } else { self.model.clock.offset };
            self.model = RigModel { clock: Clock { offset, ..fit.model.clock }, ..fit.model };
            self.problem.free = free;
            self.search.take_if(|_| at_other_rate.is_some());
        }
    }
}

/// Fits a short excerpt, in which a rate need not be exact, and then ever more of the recording around it.
fn at_any_rate(problem: &Problem) -> Option<RigModel> {
    const EXCERPT_SECONDS: f64 = 16.0;
    let samples = &problem.samples;
    let middle = samples[samples.len() / 2].time;
    let around = |seconds: f64| {
        let before = |time: f64| samples.partition_point(|sample| sample.time < time);
        before(middle - seconds / 2.0)..before(middle + seconds / 2.0)
    };
    let excerpt = Some(around(EXCERPT_SECONDS)).filter(|excerpt| excerpt.len() >= 12)?;
    let free = Free { drift: true, ..problem.free };
    let fit = |clock: Clock| {
        let indices = excerpt.clone().step_by(excerpt.len().div_ceil(100));
        let pairs: Vec<Pair> = indices.filter_map(|index| problem.pair(index, clock)).collect();
        let mut model = seed::robust(problem, &pairs, clock)?;
        let mut seconds = EXCERPT_SECONDS;
        loop {
            let window = around(seconds);
            let stride = window.len().div_ceil(300);
            model =
                refine(problem, model, free, &|index| window.contains(&index) && index % stride == 0)?.model;
            if window.len() == samples.len() {
                return Some(model).filter(|model| 2 * problem.overlap(model.clock).len() >= excerpt.len());
            }
            seconds *= 4.0;
        }
    };
    let clocks = clock::search_rates(problem.path()?, &samples[excerpt.clone()], samples[0].time);
    clocks.into_iter().filter_map(fit).min_by(|a, b| problem.badness(a).total_cmp(&problem.badness(b)))
}
