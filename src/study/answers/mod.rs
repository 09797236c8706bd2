//! A table of answers of one design, from a study's logs or from a CSV file, and back to CSV.

mod reading;

use std::io::{self, Write};

use super::definition::{Block, Design, Task};
use super::log::{Log, Response, Timing};
use crate::formats::table::as_text;

#[derive(Clone, Debug, Default)]
pub(super) struct Answer {
    pub participant: String,
    pub group: String,
    pub scene: String,
    /// In a pair, the one that was chosen.
    pub condition: String,
    pub rejected: String,
    pub kind: String,
    /// A rating; or 1 for a right choice or a detection, and else 0.
    pub value: f64,
    /// None in a catch trial.
    pub level: Option<f64>,
    /// The chance of a 1 by guessing.
    pub chance: Option<f64>,
    pub staircase: String,
    /// Which button or side it was, from 1.
    pub choice: Option<usize>,
    pub timing: Option<Timing>,
    pub comment: String,
}

#[derive(Default)]
pub(super) struct Answers {
    pub design: Design,
    pub rows: Vec<Answer>,
    pub is_simulated: bool,
    /// What levels are measured in, if that is known.
    pub unit: String,
    /// What was left out or assumed in reading them.
    pub notes: Vec<String>,
}

impl Answer {
    /// Its condition, with its kind if it has one.
    pub fn cell(&self) -> String {
        if self.kind.is_empty() {
            self.condition.clone()
        } else {
            format!("{} ({})", self.condition, self.kind)
        }
    }

    fn of(log: &Log, Response { trial, choice, timing, .. }: &Response, block: &Block) -> Self {
        let named = |side: usize| trial.conditions.get(side).cloned().unwrap_or_default();
        let is_pair = block.design == Design::Pairwise;
        // "None differs" is never right, so it adds nothing to the chance of a guess.
        let guessed_among = if trial.options.is_empty() { trial.choices } else { trial.options.len() };
        let is_forced = block.design == Design::ForcedChoice || block.rule().task == Task::WhichDiffers;
        Self {
            participant: log.start.code(),
            group: log.start.group.clone(),
            scene: trial.scene.clone(),
            condition: if is_pair { named(*choice) } else { trial.condition.clone() },
            rejected: named(usize::from(*choice == 0)),
            kind: trial.kind.clone(),
            value: if block.design == Design::Rating {
                *choice as f64 + 1.0
            } else {
                (trial.right == Some(*choice)).into()
            },
            level: trial.level,
            chance: is_forced.then(|| 1.0 / guessed_among as f64),
            staircase: trial.staircase.map_or(String::new(), |index| {
                format!("{} {}", ["rising", "falling"][index % 2], index / 2 + 1)
            }),
            choice: Some(choice + 1),
            timing: Some(*timing),
            comment: String::new(),
        }
    }
}

impl Answers {
    /// One block's, without its practice.
    pub fn of_logs(logs: &[Log], index: usize, block: &Block) -> Self {
        let mut rows = Vec::new();
        let mut unfinished = Vec::new();
        for log in logs {
            let own = log.responses.iter().filter(|it| it.trial.block == index && !it.trial.is_practice);
            let mut own: Vec<Answer> = own.map(|response| Answer::of(log, response, block)).collect();
            if let Some(last) = own.last_mut() {
                last.comment = log.comment.clone().unwrap_or_default();
                unfinished.extend((!log.responses.iter().any(|it| it.is_last)).then(|| log.start.code()));
            }
            rows.append(&mut own);
        }
        let notes = (!unfinished.is_empty()).then(|| {
            format!("These have not finished, and count as far as they came: {}.", unfinished.join(", "))
        });
        Self {
            design: block.design,
            rows,
            is_simulated: logs.iter().any(|log| log.start.is_simulated),
            unit: block.rule().unit,
            notes: notes.into_iter().collect(),
        }
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let own: &[&str] = match self.design {
            Design::Rating => &["condition", "kind", "rating"],
            Design::Pairwise => &["a", "b", "chosen"],
            Design::ForcedChoice => &["condition", "kind", "correct", "chance"],
            Design::Staircase => &["condition", "staircase", "level", "response", "chance"],
        };
        let timed =
            ["choice", "response_ms", "shown_ms", "dropped_frames", "focus_lost", "simulated", "comment"];
        let columns = [&["participant", "group", "scene"], own, &timed].concat();
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(&columns)?;
        for row in &self.rows {
            let number = |value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
            let timing = row.timing.unwrap_or_default();
            let is_left = row.choice == Some(1);
            let cell = |&column: &&str| match column {
                "participant" => as_text(&row.participant),
                "group" => as_text(&row.group),
                "scene" => as_text(&row.scene),
                "condition" | "chosen" => as_text(&row.condition),
                "a" => as_text(if is_left { &row.condition } else { &row.rejected }),
                "b" => as_text(if is_left { &row.rejected } else { &row.condition }),
                "kind" => as_text(&row.kind),
                "staircase" => as_text(&row.staircase),
                "comment" => as_text(&row.comment),
                "level" => number(row.level),
                "chance" => number(row.chance),
                "choice" => number(row.choice.map(|choice| choice as f64)),
                "response_ms" => format!("{:.1}", timing.response_ms),
                "shown_ms" => format!("{:.1}", timing.shown_ms),
                "dropped_frames" => timing.dropped_frames.to_string(),
                "focus_lost" => timing.focus_lost.to_string(),
                "simulated" => u8::from(self.is_simulated).to_string(),
                _ => row.value.to_string(),
            };
            writer.write_record(columns.iter().map(cell))?;
        }
        writer.flush()
    }
}
