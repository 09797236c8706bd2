//! What the browser is told of a trial: how to lay it out and time it, and nothing of what it shows.
//!
//! `web/src/study/api.ts` has the same fields.

use serde::Serialize;

use super::register::Participant;

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(super) enum Screen {
    Trial(TrialScreen),
    Finished { code: String, has_commented: bool },
}

#[derive(Serialize)]
pub(super) struct TrialScreen {
    number: usize,
    /// What is to be read first, at the start of a block or at the end of its practice.
    instructions: Option<String>,
    is_practice: bool,
    remaining: Option<usize>,
    question: String,
    /// How many stimuli are shown in turn, and how many more can be chosen.
    shown: usize,
    options: usize,
    answers: Vec<String>,
    fixation_ms: u32,
    mask_ms: u32,
    frames_per_second: f64,
    plays: u32,
}

impl Screen {
    pub fn of(Participant { log, session }: &Participant) -> Self {
        let Some(trial) = &session.current else {
            return Self::Finished { code: log.start.code(), has_commented: log.comment.is_some() };
        };
        let block = &session.study.blocks[trial.block];
        let instructions = match session.previous.as_ref().filter(|previous| previous.block == trial.block) {
            None => Some(block.instructions.clone()),
            Some(previous) if previous.is_practice && !trial.is_practice => {
                Some("That was the practice. From now on your answers count.".into())
            }
            Some(_) => None,
        };
        Self::Trial(TrialScreen {
            number: session.answered,
            instructions,
            is_practice: trial.is_practice,
            remaining: session.remaining(),
            question: block.question.clone(),
            shown: trial.shown.len(),
            options: trial.options.len(),
            answers: block.answers.clone(),
            fixation_ms: block.fixation_ms,
            mask_ms: block.mask_ms,
            frames_per_second: block.frames_per_second,
            plays: block.plays,
        })
    }
}
