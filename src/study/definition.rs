//! `study.toml`: what participants are told, shown and asked. People edit it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::formats::{Error, file};

const FILE: &str = "study.toml";
const COMMENT: &str = "A Vergence perception study. Edit the texts freely, and the trials until someone has \
                       answered.\n\
                       A stimulus is a picture, or a folder of frames, in `stimuli`. docs/studies.md explains each \
                       key.";
pub(super) const STIMULI: &str = "stimuli";
const MOST_TRIALS: usize = 20_000;
const MOST_OPTIONS: usize = 9;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Study {
    pub title: String,
    /// With a participant's number, it decides every order and side.
    pub seed: u32,
    pub consent: String,
    /// They are run in order.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Design {
    #[default]
    Rating,
    Pairwise,
    ForcedChoice,
    Staircase,
}

/// Trials of one design, which are analysed together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Block {
    pub design: Design,
    pub instructions: String,
    pub question: String,
    /// The buttons. A rating's are its steps, from 1 up, and a staircase's say "same" and "different".
    pub answers: Vec<String>,
    /// How many trials come first and do not count.
    pub practice: usize,
    pub repeats: usize,
    /// If set, each participant gets only so many of each scene's trials, in a Latin square.
    pub trials_per_scene: Option<usize>,
    pub fixation_ms: u32,
    pub mask_ms: u32,
    pub frames_per_second: f64,
    /// How often clips may be played.
    pub plays: u32,
    pub rule: Option<StaircaseRule>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub trials: Vec<Trial>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub staircases: Vec<Ladder>,
}

impl Default for Block {
    fn default() -> Self {
        Self {
            design: Design::default(),
            instructions: String::new(),
            question: String::new(),
            answers: vec![],
            practice: 2,
            repeats: 1,
            trials_per_scene: None,
            fixation_ms: 300,
            mask_ms: 0,
            frames_per_second: 25.0,
            plays: 3,
            rule: None,
            trials: vec![],
            staircases: vec![],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Trial {
    pub scene: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub condition: String,
    /// A second factor.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// Participants are dealt to the groups in turn, and see only their own group's trials.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// What is judged or, with options, the reference above them.
    pub show: Option<String>,
    /// What is chosen among, in shuffled places.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// In a pairwise trial, the conditions of its two options.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
    /// In a forced choice, the option or the answer that counts as right.
    pub right: Option<String>,
}

/// The levels of one condition. A rising and a falling staircase are run on them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Ladder {
    pub scene: String,
    pub condition: String,
    pub reference: String,
    /// Ascending, from the hardest to tell from the reference.
    pub levels: Vec<f64>,
    /// One for each level.
    pub stimuli: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Task {
    /// The reference and the test are shown in turn.
    SameDifferent,
    /// Under the reference stand the test and the reference again.
    WhichDiffers,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StaircaseRule {
    pub task: Task,
    /// What the levels are measured in.
    pub unit: String,
    /// So many detections in a row make it harder, and one miss easier.
    pub down: u32,
    /// How many levels a step spans after 0, 1, 2 … reversals. The last holds from then on.
    pub steps: Vec<usize>,
    /// A staircase ends after so many reversals, or so many trials.
    pub reversals: usize,
    pub most_trials: usize,
    /// The share of same-different trials that show the reference twice.
    pub catch_share: f64,
}

impl Default for StaircaseRule {
    fn default() -> Self {
        Self {
            task: Task::SameDifferent,
            unit: String::new(),
            down: 1,
            steps: vec![4, 4, 4, 2, 2, 2, 1],
            reversals: 8,
            most_trials: 40,
            catch_share: 0.08,
        }
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

impl Trial {
    fn check(&self, block: &Block) -> Result<(), String> {
        require(self.options.len() <= MOST_OPTIONS, "it has more than the limit of 9 options")?;
        require(
            self.show.is_some() || !self.options.is_empty(),
            "it shows nothing; give `show` or `options`",
        )?;
        match block.design {
            Design::Rating => require(self.options.is_empty(), "a rating has `show`, and no `options`"),
            Design::Pairwise => require(
                self.options.len() == 2 && matches!(&self.conditions[..], [a, b] if a != b),
                "a pair has two `options` and two different `conditions`",
            ),
            _ => {
                let choices = || self.options.iter().chain(&block.answers);
                require(choices().count() >= 2, "it has fewer than two options and answers")?;
                let rights = choices().filter(|&choice| Some(choice) == self.right.as_ref()).count();
                require(rights == 1, "`right` must be just one of its options, or of the block's answers")
            }
        }
    }
}

impl Block {
    pub fn rule(&self) -> StaircaseRule {
        self.rule.clone().unwrap_or_default()
    }

    pub fn stimuli(&self) -> BTreeSet<&String> {
        let of_trials = self.trials.iter().flat_map(|trial| trial.show.iter().chain(&trial.options));
        let of_ladders =
            self.staircases.iter().flat_map(|ladder| ladder.stimuli.iter().chain([&ladder.reference]));
        of_trials.chain(of_ladders).collect()
    }

    fn check_staircases(&self) -> Result<(), String> {
        let rule = self.rule();
        require(
            !self.staircases.is_empty() && self.trials.is_empty(),
            "it needs `staircases`, and no `trials`",
        )?;
        require(rule.steps.iter().min() > Some(&0) && rule.down > 0, "`steps` and `down` must be above 0")?;
        require(
            rule.reversals > 0 && (1..=500).contains(&rule.most_trials),
            "a staircase has 1 to 500 trials",
        )?;
        require((0.0..=0.5).contains(&rule.catch_share), "`catch_share` must lie between 0 and 0.5")?;
        let answers = if rule.task == Task::SameDifferent { 2 } else { 0 };
        require(self.answers.len() == answers, "same-different takes two `answers`, and which-differs none")?;
        let is_sound = |Ladder { levels, stimuli, .. }: &Ladder| {
            levels.len() >= 3
                && levels.len() == stimuli.len()
                && levels.is_sorted_by(|a, b| (b - a).is_normal() && a < b)
        };
        require(
            self.staircases.iter().all(is_sound),
            "a staircase needs three or more rising `levels`, each with a stimulus",
        )
    }

    fn check(&self) -> Result<(), String> {
        let count =
            self.trials.len().saturating_mul(self.repeats).max(self.staircases.len()).max(self.practice);
        require(count <= MOST_TRIALS, "it has more than the limit of 20,000 trials")?;
        require(
            (1.0..=240.0).contains(&self.frames_per_second),
            "`frames_per_second` must lie between 1 and 240",
        )?;
        require(
            self.fixation_ms.max(self.mask_ms) <= 10_000,
            "a fixation or a mask lasts at most 10,000 ms",
        )?;
        let counts = [self.repeats, self.plays as usize, self.trials_per_scene.unwrap_or(1)];
        require(!counts.contains(&0), "`repeats`, `plays` and `trials_per_scene` must be above 0")?;
        if let Some(name) =
            self.stimuli().into_iter().find(|name| name.is_empty() || !file::is_plain_name(name))
        {
            return Err(format!("the stimulus `{name}` must lie inside the folder `stimuli`"));
        }
        match self.design {
            Design::Staircase => return self.check_staircases(),
            Design::Rating => {
                require((2..=101).contains(&self.answers.len()), "a scale has 2 to 101 `answers`")?
            }
            Design::Pairwise => require(self.answers.is_empty(), "a pair is answered by its options alone")?,
            Design::ForcedChoice => {}
        }
        require(
            !self.trials.is_empty() && self.staircases.is_empty(),
            "it needs `trials`, and no `staircases`",
        )?;
        let mut trials = (1..).zip(&self.trials);
        trials.try_for_each(|(number, trial)| {
            trial.check(self).map_err(|cause| format!("trial {number}: {cause}"))
        })
    }
}

impl Study {
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join(FILE)
    }

    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = Self::path_in(folder);
        if !path.exists() {
            return Err(Error::content(folder, "it is not a study; `vergence study new` makes one"));
        }
        let study: Self = file::parse_toml(&path)?;
        study.check().map_err(|cause| Error::content(&path, cause)).map(|()| study)
    }

    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        file::replace_toml(&Self::path_in(folder), COMMENT, self)
    }

    pub fn check(&self) -> Result<(), String> {
        require((1..=20).contains(&self.blocks.len()), "a study has 1 to 20 blocks")?;
        let mut blocks = (1..).zip(&self.blocks);
        blocks
            .try_for_each(|(number, block)| block.check().map_err(|cause| format!("block {number}: {cause}")))
    }

    /// The group that a participant is dealt to, or the empty name if there are no groups.
    pub fn group_of(&self, participant: u32) -> &str {
        let groups = self.groups();
        groups.iter().nth(participant as usize % groups.len().max(1)).map_or("", |group| group)
    }

    pub fn groups(&self) -> BTreeSet<&str> {
        let trials = self.blocks.iter().flat_map(|block| &block.trials);
        trials.map(|trial| trial.group.as_str()).filter(|group| !group.is_empty()).collect()
    }
}
