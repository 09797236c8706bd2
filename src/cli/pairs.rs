//! `pairs`, and what other commands say of them.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use vergence::capture::{Pair, choose_pairs, fit_pairs};
use vergence::project::{Project, ProjectWriter};

use super::{Console, values};

/// Choose the stereo pairs
#[derive(Args)]
#[command(after_help = "Example:\n  vergence pairs street --baseline 74mm")]
pub struct Pairs {
    /// The project's folder
    project: PathBuf,
    /// The eye distance to hold to [default: 64mm once scaled, else a thirtieth of the near depth; more where the
    /// photos are farther apart]
    #[arg(long, value_name = "L", value_parser = values::length)]
    baseline: Option<f64>,
}

impl Pairs {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut project = ProjectWriter::open(&self.project)?;
        if self.baseline.is_some() && !project.is_metric {
            console.note(
                "the project is not scaled, so its units are taken to be metres; `vergence scale` sets them",
            );
        }
        let baseline = self.baseline.unwrap_or_else(|| project.default_baseline());
        let choose = if self.baseline.is_some() { choose_pairs } else { fit_pairs };
        match choose(&project.capture, baseline) {
            Ok(pairs) => project.set_pairs(pairs)?,
            Err(reason) => {
                console.note(format_args!("no stereo pairs: {reason}"));
                let sequel = match project.pairs.len() {
                    0 => "the second eye will come from the lumigraph".into(),
                    count => format!("the project keeps the {count} that it had"),
                };
                return console.report(
                    json!({"pairs": [], "too_wide": [], "reason": reason.to_string()}),
                    format_args!("0 pairs; {sequel}"),
                );
            }
        }
        let too_wide = review_pairs(console, &project);
        let name = |view: usize| &project.capture.views[view].name;
        let row = |(index, pair): (usize, &Pair)| {
            format!(
                "{index:4}  {:8.4}  {:5.2}  {}  {}{}\n",
                pair.baseline(&project.capture),
                pair.grade,
                name(pair.left),
                name(pair.right),
                if too_wide.contains(&index) { "  (wide)" } else { "" }
            )
        };
        let rows: String = project.pairs.iter().enumerate().map(row).collect();
        console.report(
            json!({"pairs": pairs_as_json(&project), "too_wide": too_wide}),
            format_args!(
                "pair  baseline  grade  left, right\n{rows}{} pairs from {} photos, aiming for {baseline:.4}",
                project.pairs.len(),
                project.capture.views.len()
            ),
        )?;
        console.suggest("open", &self.project, "--stereo anaglyph");
        Ok(())
    }
}

/// Says where a project's pairs fall short, and what to do then. Returns the numbers of those that are too wide.
pub fn review_pairs(console: &Console, project: &Project) -> Vec<usize> {
    let Project { capture, pairs, .. } = project;
    let too_wide: Vec<usize> =
        (0..pairs.len()).filter(|&index| !pairs[index].is_comfortable(capture)).collect();
    let mut faults = Vec::new();
    if pairs.is_empty() {
        if let Err(reason) = fit_pairs(capture, project.default_baseline()) {
            console
                .note(format_args!("no stereo pairs: {reason}. The second eye will come from the lumigraph"));
        }
    } else if 2 * pairs.len() < capture.views.len() {
        faults.push(format!(
            "there is a partner for only {} of the {} photos",
            pairs.len(),
            capture.views.len()
        ));
    }
    if !too_wide.is_empty() {
        faults.push(format!(
            "the photos are too far apart to fuse in comfort in {} of the {} pairs",
            too_wide.len(),
            pairs.len()
        ));
    }
    if !faults.is_empty() {
        console.note(format_args!(
            "{}. Once there is a proxy, `--second-eye lumigraph`, or B in the station, gives every photo a right eye \
             at a comfortable distance",
            faults.join(", and ")
        ));
    }
    too_wide
}

pub fn pairs_as_json(project: &Project) -> Value {
    let capture = &project.capture;
    let name = |view: usize| &project.capture.views[view].name;
    let pair = |pair: &Pair| {
        json!({
            "left": name(pair.left), "right": name(pair.right), "baseline": pair.baseline(capture),
            "grade": pair.grade,
        })
    };
    project.pairs.iter().map(pair).collect()
}
