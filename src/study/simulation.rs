//! Observers whose thresholds are known, sent through the real server.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde::Serialize;
use serde_json::{Value, json};

use super::answers::Answer;
use super::definition::{Block, Design, Study, Task};
use super::log::{self, Log};
use super::session::{Presentation, Session};
use super::statistics::psychometric::Curve;
use super::statistics::scaling::JOD;
use super::statistics::{Z_95, mean, normal_cdf, normal_quantile};
use super::{Analysis, AnalysisOptions, Error, Server, analyze};
use crate::progress::{Progress, steps};

/// So many take part at the same time.
const AT_ONCE: usize = 50;
/// A difference is found four times in five, at the 5 % level, if it is so many standard errors.
const DETECTABLE: f64 = 2.8;

/// Who is simulated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SimulationOptions {
    /// How many, up to 1,000.
    pub participants: usize,
    /// The true difference from each condition to the next, in the score's unit. With none, they span a usual range.
    pub effect: Option<f64>,
    /// Seeds the observers' answers, so that a simulation can be repeated.
    pub seed: u64,
}

impl Default for SimulationOptions {
    fn default() -> Self {
        Self { participants: 20, effect: None, seed: 0 }
    }
}

/// A condition's true score, and what the analysis made of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Truth {
    /// Counted from 1.
    pub block: usize,
    /// The condition's name in the study's file.
    pub condition: String,
    /// The mean over all possible observers.
    pub truth: f64,
    /// The estimate, as a mean over the scenes.
    pub score: f64,
    /// The mean half width of its 95 % intervals.
    pub margin: f64,
}

/// How a simulation came out.
#[non_exhaustive]
pub struct Simulation {
    /// Each block's conditions, in the order of their names.
    pub truths: Vec<Truth>,
    /// The true difference from each of the first block's conditions to the next.
    pub effect: f64,
    /// How many people would find that difference four times in five, if they varied as these observers do.
    pub participants_needed: Option<usize>,
    /// As [`analyze`] gives them.
    pub analyses: Vec<Analysis>,
}

/// The true scores of one block's conditions, evenly spaced in the order of their names.
struct Population {
    scores: BTreeMap<String, f64>,
    effect: f64,
    /// The usual range of scores, of which people differ by a share.
    range: f64,
}

fn cell_of(condition: &str, kind: &str) -> String {
    Answer { condition: condition.into(), kind: kind.into(), ..Answer::default() }.cell()
}

fn gaussian(random: &mut SmallRng) -> f64 {
    normal_quantile(random.random_range(1e-9..1.0))
}

impl Population {
    fn of(block: &Block, effect: Option<f64>) -> Self {
        let names: BTreeSet<String> = match block.design {
            Design::Pairwise => block.trials.iter().flat_map(|trial| trial.conditions.clone()).collect(),
            Design::Staircase => block.staircases.iter().map(|ladder| ladder.condition.clone()).collect(),
            _ => block.trials.iter().map(|trial| cell_of(&trial.condition, &trial.kind)).collect(),
        };
        let levels = || block.staircases.iter().flat_map(|ladder| ladder.levels.iter().copied());
        let [low, high] = match block.design {
            Design::Pairwise => [-1.0, 1.0],
            Design::ForcedChoice => [0.55, 0.9],
            Design::Rating => [0.25, 0.75].map(|share| 1.0 + share * (block.answers.len() - 1) as f64),
            Design::Staircase => {
                let lowest = levels().fold(f64::MAX, f64::min);
                [0.35, 0.65].map(|share| lowest + share * (levels().fold(f64::MIN, f64::max) - lowest))
            }
        };
        let gaps = (names.len() - 1) as f64;
        let effect = effect.unwrap_or((high - low) / gaps.max(1.0));
        let score = |(name, index): (String, u32)| {
            (name, low.midpoint(high) + effect * (f64::from(index) - gaps / 2.0))
        };
        Self { scores: names.into_iter().zip(0..).map(score).collect(), effect, range: high - low }
    }

    /// `bias` is the observer's own, in standard deviations between people.
    fn choice(&self, block: &Block, trial: &Presentation, bias: f64, random: &mut SmallRng) -> usize {
        let own = || self.scores[&cell_of(&trial.condition, &trial.kind)] + 0.15 * self.range * bias;
        let share_right = match block.design {
            Design::Rating => {
                let rating = own() + 0.3 * self.range * gaussian(random);
                return (rating.round().clamp(1.0, trial.choices as f64) - 1.0) as usize;
            }
            Design::Pairwise => {
                let lead = self.scores[&trial.conditions[1]] - self.scores[&trial.conditions[0]];
                return random.random_bool(normal_cdf(lead / JOD)).into();
            }
            Design::ForcedChoice => own(),
            Design::Staircase => {
                let guess = if block.rule().task == Task::WhichDiffers { 0.5 } else { 0.02 };
                let curve = Curve { mu: own(), sigma: 0.4 * self.range, guess, lapse: 0.02 };
                trial.level.map_or(guess, |level| curve.at(level))
            }
        };
        let wrong_by = if random.random_bool(share_right.clamp(0.0, 1.0)) {
            0
        } else {
            random.random_range(1..trial.choices)
        };
        (trial.right.unwrap_or(0) + wrong_by) % trial.choices
    }
}

/// A browser's side of the protocol.
struct Client {
    agent: ureq::Agent,
    address: SocketAddr,
    token: String,
}

impl Client {
    fn post(&self, path: &str, body: Value) -> Result<Value, Error> {
        let request = self.agent.post(format!("http://{}/api/{path}", self.address));
        let request = request
            .header("Authorization", format!("Bearer {}", self.token))
            .content_type("application/json");
        let reply = request.send(body.to_string()).and_then(|mut reply| reply.body_mut().read_to_string());
        serde_json::from_str(&reply.map_err(|error| Error::Serve(error.into_io()))?)
            .map_err(|error| Error::Serve(error.into()))
    }

    fn join(address: SocketAddr) -> Result<Self, Error> {
        let agent = ureq::Agent::config_builder().proxy(None).build().into();
        let stranger = Self { agent, address, token: String::new() };
        let token =
            stranger.post("join", json!({"consents": true}))?["token"].as_str().unwrap_or_default().into();
        Ok(Self { token, ..stranger })
    }

    /// The server tells nothing of what it shows, so an observer follows the same session on its own side.
    fn take_part(
        &self,
        mut session: Session,
        populations: &[Population],
        mut random: SmallRng,
    ) -> Result<Vec<Presentation>, Error> {
        let bias = gaussian(&mut random);
        let mut met = Vec::new();
        while let Some(trial) = session.current.clone() {
            let choice = populations[trial.block].choice(
                &session.study.blocks[trial.block],
                &trial,
                bias,
                &mut random,
            );
            let timing = json!({"response_ms": 900.0 * (0.3 * gaussian(&mut random)).exp(), "plays": 1});
            self.post("answer", json!({"trial": session.answered, "choice": choice, "timing": timing}))?;
            session.answer(choice);
            met.push(trial);
        }
        Ok(met)
    }
}

/// Replaces a study's simulated answers with new ones, and analyses them. People's answers are not touched.
pub fn simulate(folder: &Path, options: &SimulationOptions, progress: Progress) -> Result<Simulation, Error> {
    if !(1..=1000).contains(&options.participants) || options.effect.is_some_and(|effect| !effect.is_finite())
    {
        return Err(Error::Refused("a simulation has 1 to 1,000 participants, and a finite effect".into()));
    }
    let study = Arc::new(Study::read(folder)?);
    let populations: Vec<Population> =
        study.blocks.iter().map(|block| Population::of(block, options.effect)).collect();
    let server = Server::new(folder, (Ipv4Addr::LOCALHOST, 0).into(), true)?;
    let address = server.address();
    let is_over = AtomicBool::new(false);
    let step = steps(progress, "Simulating", options.participants);
    let take_part = |client: Client, participant: u32| {
        let random = SmallRng::seed_from_u64(options.seed.rotate_left(32) ^ u64::from(participant));
        client.take_part(Session::new(study.clone(), participant), &populations, random).inspect(|_| step())
    };
    let numbers: Vec<u32> = (0..options.participants as u32).collect();
    let in_batches = || -> Result<Vec<_>, Error> {
        let mut met = Vec::new();
        for batch in numbers.chunks(AT_ONCE) {
            // They join one by one, so that each knows its number.
            let clients = batch.iter().map(|_| Client::join(address)).collect::<Result<Vec<_>, _>>()?;
            let outcomes: Vec<_> = thread::scope(|scope| {
                let threads: Vec<_> = clients
                    .into_iter()
                    .zip(batch)
                    .map(|(client, &number)| scope.spawn(move || take_part(client, number)))
                    .collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().unwrap_or(Err(Error::Refused("an observer failed".into()))))
                    .collect()
            });
            met.extend(outcomes.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        Ok(met)
    };
    let met = thread::scope(|scope| {
        scope.spawn(|| server.run(|| is_over.load(Ordering::Relaxed)));
        let met = in_batches();
        is_over.store(true, Ordering::Relaxed);
        met
    })?;
    let logs = Log::read_all(&log::folder_of(folder, true))?;
    if logs.len() != met.len()
        || !logs.iter().zip(&met).all(|(log, met)| log.responses.iter().map(|it| &it.trial).eq(met))
    {
        return Err(Error::Refused("the logs differ from what the observers answered".into()));
    }
    let analyses = analyze(folder, &AnalysisOptions { simulated: true, ..AnalysisOptions::default() })?;
    Ok(Simulation::of(&populations, analyses, options.participants))
}

impl Simulation {
    fn of(populations: &[Population], analyses: Vec<Analysis>, participants: usize) -> Self {
        let mut truths = Vec::new();
        for (block, (population, analysis)) in (1..).zip(populations.iter().zip(&analyses)) {
            let scores = if analysis.means.is_empty() { &analysis.scores } else { &analysis.means };
            let is_pooled = scores.iter().any(|score| score.scene.is_none());
            for (condition, &truth) in &population.scores {
                let own = || {
                    scores.iter().filter(|it| it.condition == *condition && it.scene.is_none() == is_pooled)
                };
                let score = mean(&own().map(|it| it.score).collect::<Vec<_>>());
                let margin = mean(&own().map(|it| (it.high - it.low) / 2.0).collect::<Vec<_>>());
                truths.push(Truth { block, condition: condition.clone(), truth, score, margin });
            }
        }
        let effect = populations[0].effect;
        let margins: Vec<f64> =
            truths.iter().filter(|it| it.block == 1 && it.margin.is_finite()).map(|it| it.margin).collect();
        // The error of a difference, which shrinks with the root of the number of people.
        let error = std::f64::consts::SQRT_2 * mean(&margins) / Z_95;
        let needed = participants as f64 * (DETECTABLE * error / effect).powi(2);
        let participants_needed =
            (needed.is_finite() && margins.len() > 1).then(|| (needed.ceil() as usize).max(3));
        Self { truths, effect, participants_needed, analyses }
    }
}
