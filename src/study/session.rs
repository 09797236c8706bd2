//! One participant's way through a study. It follows from the seed, their number and their answers alone, so it can
//! be taken up again from the log.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexMap;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use super::definition::{Block, Design, Ladder, Study, Task, Trial};
use super::staircase::Staircase;

/// A trial as one participant meets it. It is logged with the answer, and never sent to the browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Presentation {
    pub block: usize,
    pub is_practice: bool,
    pub scene: String,
    pub condition: String,
    pub kind: String,
    /// The stimuli that cannot be chosen, in the order in which they are shown.
    pub shown: Vec<String>,
    /// Those that can, from left to right. A choice counts through these, and then the block's answers.
    pub options: Vec<String>,
    /// The conditions of a pair's options, in the same order.
    pub conditions: Vec<String>,
    pub choices: usize,
    /// The choice that is right, or that detects a difference.
    pub right: Option<usize>,
    /// None in a catch trial.
    pub level: Option<f64>,
    pub staircase: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Session {
    pub study: Arc<Study>,
    participant: u32,
    random: SmallRng,
    block: usize,
    waiting: VecDeque<Presentation>,
    /// A rising and a falling one for each ladder.
    staircases: Vec<Staircase>,
    pub current: Option<Presentation>,
    pub previous: Option<Presentation>,
    pub answered: usize,
}

impl Session {
    /// Participants are counted from 0.
    pub fn new(study: Arc<Study>, participant: u32) -> Self {
        let seed = u64::from(study.seed) << 32 | u64::from(participant);
        let mut session = Self {
            study,
            participant,
            random: SmallRng::seed_from_u64(seed),
            block: 0,
            waiting: VecDeque::new(),
            staircases: vec![],
            current: None,
            previous: None,
            answered: 0,
        };
        session.begin_block();
        session.current = session.next_trial();
        session
    }

    pub fn answer(&mut self, choice: usize) {
        let Some(trial) = self.current.take() else { return };
        if let Some(staircase) = trial.staircase {
            self.staircases[staircase]
                .answer(trial.right == Some(choice), &self.study.blocks[trial.block].rule());
        }
        self.answered += 1;
        self.previous = Some(trial);
        self.current = self.next_trial();
    }

    /// How many trials of this block are still to come, if that is known.
    pub fn remaining(&self) -> Option<usize> {
        self.staircases.is_empty().then_some(self.waiting.len() + 1)
    }

    fn next_trial(&mut self) -> Option<Presentation> {
        while self.block < self.study.blocks.len() {
            if let Some(trial) = self.waiting.pop_front().or_else(|| self.next_of_staircases()) {
                return Some(trial);
            }
            self.block += 1;
            self.begin_block();
        }
        None
    }

    fn begin_block(&mut self) {
        let study = self.study.clone();
        let Some(block) = study.blocks.get(self.block) else { return };
        let pair =
            |ladder: &Ladder| [true, false].map(|is_rising| Staircase::new(ladder.levels.len(), is_rising));
        self.staircases = block.staircases.iter().flat_map(pair).collect();
        let own = self.own_trials(block);
        for number in 0..block.practice {
            // A staircase is practised on its plainest difference, and on its faintest.
            let trial = match (block.staircases.choose(&mut self.random), own.choose(&mut self.random)) {
                (Some(ladder), _) => {
                    self.on_ladder(block, ladder, Some([ladder.levels.len() - 1, 0][number % 2]))
                }
                (_, Some(trial)) => self.of_trial(block, trial),
                _ => break,
            };
            self.waiting.push_back(Presentation { is_practice: true, ..trial });
        }
        let mut trials = Vec::new();
        for (index, trial) in own.iter().enumerate() {
            for repeat in 0..block.repeats {
                trials.push(self.with_sides_balanced(block, trial, index + repeat));
            }
        }
        trials.shuffle(&mut self.random);
        self.waiting.extend(trials);
    }

    /// This participant's place among those of their group.
    fn rank(&self) -> usize {
        self.participant as usize / self.study.groups().len().max(1)
    }

    /// The trials of their group, thinned by a Latin square of scenes and participants.
    fn own_trials<'a>(&self, block: &'a Block) -> Vec<&'a Trial> {
        let group = self.study.group_of(self.participant);
        let mut by_scene: IndexMap<&str, Vec<&Trial>> = IndexMap::new();
        for trial in block.trials.iter().filter(|trial| trial.group.is_empty() || trial.group == group) {
            by_scene.entry(&trial.scene).or_default().push(trial);
        }
        let rank = self.rank();
        let share = |(scene, trials): (usize, Vec<&'a Trial>)| {
            let count = block.trials_per_scene.map_or(trials.len(), |count| count.min(trials.len()));
            let first = if count < trials.len() { scene + rank } else { 0 };
            (0..count).map(move |step| trials[(first + step * trials.len() / count) % trials.len()])
        };
        by_scene.into_values().enumerate().flat_map(share).collect()
    }

    /// Two options change sides from one repeat to the next, and from one participant to the next.
    fn with_sides_balanced(&mut self, block: &Block, trial: &Trial, turn: usize) -> Presentation {
        if trial.options.len() != 2 || block.trials_per_scene.is_some() {
            return self.of_trial(block, trial);
        }
        let first = (turn + self.rank()) % 2;
        self.in_order(block, trial, &[first, 1 - first])
    }

    fn of_trial(&mut self, block: &Block, trial: &Trial) -> Presentation {
        let mut order: Vec<usize> = (0..trial.options.len()).collect();
        order.shuffle(&mut self.random);
        self.in_order(block, trial, &order)
    }

    fn in_order(&self, block: &Block, trial: &Trial, order: &[usize]) -> Presentation {
        let placed = |names: &[String]| {
            order.iter().filter_map(|&index| names.get(index).cloned()).collect::<Vec<_>>()
        };
        let options = placed(&trial.options);
        let right =
            options.iter().chain(&block.answers).position(|choice| Some(choice) == trial.right.as_ref());
        Presentation {
            block: self.block,
            scene: trial.scene.clone(),
            condition: trial.condition.clone(),
            kind: trial.kind.clone(),
            shown: trial.show.iter().cloned().collect(),
            choices: options.len() + block.answers.len(),
            options,
            conditions: placed(&trial.conditions),
            right: right.filter(|_| block.design == Design::ForcedChoice),
            ..Presentation::default()
        }
    }

    /// The staircases are interleaved at random, so that nobody can follow one.
    fn next_of_staircases(&mut self) -> Option<Presentation> {
        let study = self.study.clone();
        let block = &study.blocks[self.block];
        let rule = block.rule();
        let running: Vec<usize> =
            (0..self.staircases.len()).filter(|&index| !self.staircases[index].is_finished(&rule)).collect();
        let &index = running.choose(&mut self.random)?;
        let is_catch = rule.task == Task::SameDifferent && self.random.random_bool(rule.catch_share);
        let level = (!is_catch).then_some(self.staircases[index].level);
        let trial = self.on_ladder(block, &block.staircases[index / 2], level);
        Some(Presentation { staircase: level.and(Some(index)), ..trial })
    }

    fn on_ladder(&mut self, block: &Block, ladder: &Ladder, level: Option<usize>) -> Presentation {
        let reference = ladder.reference.clone();
        let test = level.map_or(&reference, |level| &ladder.stimuli[level]).clone();
        let mut trial = Presentation {
            block: self.block,
            scene: ladder.scene.clone(),
            condition: ladder.condition.clone(),
            level: level.map(|level| ladder.levels[level]),
            choices: 2,
            ..Presentation::default()
        };
        if block.rule().task == Task::SameDifferent {
            trial.shown = vec![reference, test];
            trial.right = Some(1);
        } else {
            let side = self.random.random_range(0..2);
            trial.options = vec![reference.clone(); 2];
            trial.options[side] = test;
            trial.shown = vec![reference];
            trial.right = Some(side);
        }
        trial
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_latin_square_gives_everyone_each_scene_and_each_condition_once() {
        let trial = |index: usize| Trial {
            scene: format!("s{}", index / 4),
            condition: format!("c{}", index % 4),
            options: vec!["a".into(), "b".into()],
            right: Some("a".into()),
            ..Trial::default()
        };
        let block = Block {
            design: Design::ForcedChoice,
            practice: 0,
            trials_per_scene: Some(1),
            trials: (0..16).map(trial).collect(),
            ..Block::default()
        };
        let study = Arc::new(Study { blocks: vec![block], ..Study::default() });
        let mut met = HashSet::new();
        for participant in 0..4 {
            let mut session = Session::new(study.clone(), participant);
            let mut names = HashSet::new();
            while let Some(trial) = session.current.clone() {
                assert_eq!(trial.options[trial.right.unwrap()], "a");
                names.extend([trial.scene.clone(), trial.condition.clone()]);
                met.insert([trial.scene, trial.condition]);
                session.answer(0);
            }
            assert_eq!(names.len(), 8);
        }
        assert_eq!(met.len(), 16);
    }
}
