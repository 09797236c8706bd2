//! From a table of answers to scores, tests, warnings and what they mean.

mod choices;
mod effects;
mod levels;
mod pairs;
mod ratings;
mod report;
mod screening;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use effects::{Comparison, Effect};
pub use report::write_report;
use serde::Serialize;

use super::Error;
use super::answers::{Answer, Answers};
use super::definition::{Design, Study};
use super::log::{self, Log};
use super::statistics::Interval;
use crate::formats::file;

/// With fewer participants, a bootstrap over them gives intervals that are too narrow.
const FEW: usize = 10;

/// How to analyse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnalysisOptions {
    /// How often participants are resampled for an interval.
    pub resamplings: usize,
    /// The share of answers that a psychometric fit puts down to slips, at each end.
    pub lapse: f64,
    /// The participants to leave out.
    pub without: Vec<String>,
    /// Whether to take a study's simulated answers, although people have answered too.
    pub simulated: bool,
}

impl Default for AnalysisOptions {
    fn default() -> Self {
        Self { resamplings: 2000, lapse: 0.02, without: vec![], simulated: false }
    }
}

/// An estimate, with its 95 % interval.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// None for all scenes pooled.
    pub scene: Option<String>,
    /// What was judged.
    pub condition: String,
    /// Whose threshold it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub participant: Option<String>,
    /// In JOD for pairs, by P.910 for ratings, μ for levels, and the share that is right for forced choices.
    pub score: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
    /// What else the design gives, by name, such as `mos` or `sigma`.
    #[serde(flatten)]
    pub details: BTreeMap<&'static str, f64>,
}

impl Score {
    fn new(scene: &str, condition: &str, score: f64, Interval { low, high }: Interval) -> Self {
        let scene = Some(scene.to_owned()).filter(|scene| !scene.is_empty());
        Self { scene, condition: condition.into(), score, low, high, ..Self::default() }
    }

    fn with<const N: usize>(self, details: [(&'static str, f64); N]) -> Self {
        Self { details: details.into(), ..self }
    }

    /// Its condition, and its scene if it has one.
    fn label(&self) -> String {
        let names = [self.participant.as_deref(), self.scene.as_deref(), Some(&self.condition)];
        let label =
            names.into_iter().flatten().filter(|name| !name.is_empty()).collect::<Vec<_>>().join(", ");
        if label.is_empty() { "all trials".into() } else { label }
    }
}

/// What one table of answers shows. As JSON it has every figure of the report.
#[derive(Default, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The study's title, or the file's name.
    pub title: String,
    design: Design,
    /// Whether the answers are not people's.
    pub simulated: bool,
    /// How many answered.
    pub participants: usize,
    /// How many answers count.
    pub answers: usize,
    /// What is estimated for each condition, with its interval.
    pub scores: Vec<Score>,
    /// For levels, each condition's threshold over all participants.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub means: Vec<Score>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pairs: Vec<pairs::PairTest>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    raters: Vec<ratings::Rater>,
    anova: Vec<Effect>,
    comparisons: Vec<Comparison>,
    /// What the figures mean, in sentences.
    pub findings: Vec<String>,
    /// What should be looked at before those are believed.
    pub warnings: Vec<String>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
    /// The CSV file that a study's answers were written to.
    #[serde(skip)]
    pub table: Option<PathBuf>,
    #[serde(skip)]
    curves: Vec<levels::Plot>,
    #[serde(skip)]
    comments: Vec<String>,
}

/// Analyses a CSV file, or each block of a study that has answers. A study's are also written as CSV, in its folder.
pub fn analyze(source: &Path, options: &AnalysisOptions) -> Result<Vec<Analysis>, Error> {
    if !(0.0..=0.2).contains(&options.lapse) || !(2..=100_000).contains(&options.resamplings) {
        return Err(Error::Refused(
            "the lapse rate is 0 to 0.2, and there are 2 to 100,000 resamplings".into(),
        ));
    }
    if !source.is_dir() {
        return Ok(vec![Analysis::of(file::own_name(source), Answers::read_csv(source)?, options)?]);
    }
    let study = Study::read(source)?;
    let read = |is_simulated: bool| Log::read_all(&log::folder_of(source, is_simulated));
    let mut logs = if options.simulated { vec![] } else { read(false)? };
    if logs.iter().all(|log| log.responses.is_empty()) {
        logs = read(true)?;
    }
    let mut analyses = Vec::new();
    for (index, block) in study.blocks.iter().enumerate() {
        let answers = Answers::of_logs(&logs, index, block);
        if answers.rows.is_empty() {
            continue;
        }
        let number = if study.blocks.len() > 1 { format!("-{}", index + 1) } else { String::new() };
        let table = log::folder_of(source, answers.is_simulated).with_extension("");
        let table = table.with_file_name(format!("{}{number}.csv", file::own_name(&table)));
        file::replace(&table, |out| answers.write_csv(out))?;
        let title = if number.is_empty() {
            study.title.clone()
        } else {
            format!("{}, block {}", study.title, index + 1)
        };
        analyses.push(Analysis { table: Some(table), ..Analysis::of(title, answers, options)? });
    }
    if analyses.is_empty() {
        let cause =
            "nobody has answered a trial yet; `vergence study serve` runs it, and `study simulate` tries it";
        return Err(Error::Refused(cause.into()));
    }
    Ok(analyses)
}

/// Rows by a key, in the key's order.
fn grouped<'a, K: Ord>(
    rows: impl IntoIterator<Item = &'a Answer>,
    key: impl Fn(&'a Answer) -> K,
) -> BTreeMap<K, Vec<&'a Answer>> {
    let mut groups: BTreeMap<K, Vec<&Answer>> = BTreeMap::new();
    rows.into_iter().for_each(|row| groups.entry(key(row)).or_default().push(row));
    groups
}

/// Distinct names in order, so that each has an index.
struct Names<'a>(Vec<&'a str>);

impl<'a> Names<'a> {
    fn of(names: impl Iterator<Item = &'a String>) -> Self {
        Self(names.map(String::as_str).collect::<std::collections::BTreeSet<_>>().into_iter().collect())
    }

    fn index(&self, name: &str) -> usize {
        self.0.partition_point(|&known| known < name)
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}

impl Analysis {
    fn of(title: String, mut answers: Answers, options: &AnalysisOptions) -> Result<Self, Error> {
        for name in &options.without {
            let before = answers.rows.len();
            answers.rows.retain(|row| !row.participant.eq_ignore_ascii_case(name));
            answers.notes.push(match before - answers.rows.len() {
                0 => format!("{name} was to be left out, but has no answers here."),
                count => format!("{name} was left out, with {count} answers."),
            });
        }
        let rows = &answers.rows;
        if rows.is_empty() {
            return Err(Error::Refused(format!("{title} has no answers")));
        }
        let commented = rows.iter().filter(|row| !row.comment.is_empty());
        let mut analysis = Self {
            title,
            design: answers.design,
            simulated: answers.is_simulated,
            participants: Names::of(rows.iter().map(|row| &row.participant)).len(),
            answers: rows.len(),
            notes: answers.notes,
            comments: commented.map(|row| format!("{}: {}", row.participant, row.comment)).collect(),
            ..Self::default()
        };
        match answers.design {
            Design::Pairwise => analysis.scale_pairs(rows, options)?,
            Design::Rating => analysis.score_ratings(rows, options),
            Design::ForcedChoice => analysis.count_choices(rows, options),
            Design::Staircase => analysis.fit_levels(rows, &answers.unit, options)?,
        }
        analysis.screen(rows);
        if analysis.participants < FEW && answers.design != Design::Staircase {
            let count = analysis.participants;
            analysis.warnings.push(format!(
                "With so few participants ({count}), the intervals are narrower than they should be."
            ));
        }
        Ok(analysis)
    }
}

/// A probability as papers print it.
fn probability(p: f64) -> String {
    match p {
        _ if p.is_nan() => "unknown".into(),
        ..0.001 => format!("{p:.1e}"),
        _ => format!("{p:.3}"),
    }
}
