//! The report: one HTML file, with no script and nothing outside itself.

use std::path::Path;

use glam::dvec2;
use maud::{Markup, html};

use super::levels::Plot;
use super::{Analysis, Score, probability};
use crate::formats::chart::{Series, chart, report_page, ticks};
use crate::formats::file;
use crate::study::Error;
use crate::study::definition::Design;

/// More warnings than this are folded away.
const SHOWN_WARNINGS: usize = 6;
const MOST_PLOTS: usize = 40;

/// Writes the analyses of a study's blocks, or of one file.
pub fn write_report(path: &Path, analyses: &[Analysis]) -> Result<(), Error> {
    let is_simulated = analyses.iter().any(|analysis| analysis.simulated);
    let title = analyses.first().map_or("", |analysis| &analysis.title);
    let title = format!("{}{title}", if is_simulated { "Simulated: " } else { "" });
    let page = report_page(&title, html! { @for analysis in analyses { (analysis.section()) } });
    Ok(file::replace(path, |out| out.write_all(page.0.as_bytes()))?)
}

fn number(value: f64) -> String {
    match value {
        _ if !value.is_finite() => "–".into(),
        _ if value.fract() == 0.0 => format!("{value:.0}"),
        _ => format!("{value:.3}"),
    }
}

fn table(caption: &str, headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Markup {
    let rows: Vec<_> = rows.collect();
    html! {
        @if !rows.is_empty() {
            details open[rows.len() <= 12] {
                summary { (caption) }
                table {
                    tr { @for heading in headings { th { (heading) } } }
                    @for row in rows { tr { @for cell in row { td { (cell) } } } }
                }
            }
        }
    }
}

/// A row for each score, with a dot on the line of its interval.
fn interval_plot(title: &str, axis: &str, scores: &[Score], label: fn(&Score) -> String) -> Markup {
    const ROW: f64 = 22.0;
    const LEFT: f64 = 190.0;
    const WIDTH: f64 = 315.0;
    let values =
        || scores.iter().flat_map(|it| [it.low, it.score, it.high]).filter(|value| value.is_finite());
    let low = values().fold(f64::MAX, f64::min);
    let span = (values().fold(f64::MIN, f64::max) - low).max(1e-3);
    let x = |value: f64| LEFT + WIDTH * (0.04 + 0.92 * (value - low) / span);
    let bottom = ROW * scores.len() as f64 + 6.0;
    let (marks, decimals) = ticks(low - 0.04 * span, low + 1.04 * span);
    html! {
        figure {
            figcaption { (title) }
            svg viewBox=(format!("0 0 520 {}", bottom + 40.0)) role="img" aria-label=(title) {
                @for value in marks {
                    path.grid d=(format!("M{:.1} 0V{bottom}", x(value))) {}
                    text x=(x(value).round()) y=(bottom + 15.0) text-anchor="middle" { (format!("{value:.decimals$}")) }
                }
                text x=(LEFT + WIDTH / 2.0) y=(bottom + 34.0) text-anchor="middle" { (axis) }
                @for (y, score) in (0..).map(|row| 14.0 + ROW * f64::from(row)).zip(scores) {
                    @let name: String = label(score).chars().take(30).collect();
                    text x=(LEFT - 6.0) y=(y + 4.0) text-anchor="end" { (name) }
                    @if score.low.is_finite() {
                        path.line.blue d=(format!("M{:.1} {y}H{:.1}", x(score.low), x(score.high))) {}
                    }
                    @if score.score.is_finite() { path.dots.large.blue d=(format!("M{:.1} {y}h0", x(score.score))) {} }
                }
            }
        }
    }
}

/// Each participant's curve, and everyone's answers together as dots.
fn curves_plot(title: &str, Plot { curves, bins, .. }: &Plot) -> Markup {
    let first = bins[0].level;
    let last = bins[bins.len() - 1].level;
    // The axes fit the first series, so that is two corners that are not drawn.
    let mut series = vec![Series { class: "unseen", points: vec![dvec2(first, 0.0), dvec2(last, 1.0)] }];
    for curve in curves {
        let levels = (0..=60).map(|step| first + (last - first) * f64::from(step) / 60.0);
        series.push(Series {
            class: "line grey",
            points: levels.map(|level| dvec2(level, curve.at(level))).collect(),
        });
    }
    let shares = bins.iter().map(|bin| dvec2(bin.level, f64::from(bin.hits) / f64::from(bin.trials)));
    series.push(Series { class: "dots large blue", points: shares.collect() });
    chart(title, ["level", "share of answers that are 1"], false, &series)
}

impl Analysis {
    fn marked(&self, title: &str) -> String {
        format!("{title}{}", if self.simulated { " (simulated)" } else { "" })
    }

    fn plots(&self) -> Markup {
        let axis = match self.design {
            Design::Pairwise => "JOD; a lead of 1 is preferred 75 % of the time",
            Design::Rating => "score, by P.910",
            Design::ForcedChoice => "share of expected answers",
            Design::Staircase => "threshold",
        };
        let scenes = self.scores.chunk_by(|a, b| a.scene == b.scene);
        html! {
            section {
                @if self.design == Design::Staircase {
                    (interval_plot(&self.marked("Mean thresholds"), axis, &self.means, Score::label))
                    @for plot in self.curves.iter().take(MOST_PLOTS) { (curves_plot(&self.marked(&plot.label), plot)) }
                } @else {
                    @for scores in scenes.take(MOST_PLOTS) {
                        @let title = self.marked(scores[0].scene.as_deref().unwrap_or("All scenes"));
                        (interval_plot(&title, axis, scores, |score| score.condition.clone()))
                    }
                }
            }
        }
    }

    fn tables(&self) -> Markup {
        let details = self.scores.iter().take(1).flat_map(|score| score.details.keys().copied());
        let headings: Vec<&str> = ["", "score", "low", "high"].into_iter().chain(details).collect();
        let scores = self.scores.iter().map(|it| {
            let figures = [it.score, it.low, it.high].into_iter().chain(it.details.values().copied());
            [it.label()].into_iter().chain(figures.map(number)).collect()
        });
        let effects = self.anova.iter().map(|it| {
            let scene = it.scene.as_ref().map_or(String::new(), |scene| format!(", in {scene}"));
            let design = if it.is_between_groups { "between groups" } else { "repeated measures" };
            let [effect, error] = it.test.degrees;
            vec![
                format!("{} on the {}{scene}", it.effect, it.measure),
                design.into(),
                format!("F({effect}, {error}) = {}", number(it.test.f)),
                probability(it.test.p),
                number(it.test.epsilon),
                probability(it.test.corrected_p),
            ]
        });
        let comparisons = self.comparisons.iter().map(|it| {
            let names = format!("{}: {}", it.measure, it.conditions.join(" minus "));
            let t = format!("t({}) = {}", number(it.degrees), number(it.t));
            vec![names, number(it.difference), t, probability(it.p), probability(it.corrected_p)]
        });
        let pairs = self.pairs.iter().map(|it| {
            let wins = format!("{} of {}", it.wins, it.trials);
            vec![
                format!("{} over {}", it.winner, it.loser),
                wins,
                number(it.low),
                number(it.high),
                probability(it.p),
            ]
        });
        let raters = self.raters.iter().map(|it| {
            vec![it.participant.clone(), number(it.bias), number(it.inconsistency), number(it.correlation)]
        });
        html! {
            (table(&self.marked("Scores"), &headings, scores))
            (table(&self.marked("Analysis of variance"), &["", "design", "F", "p", "ε", "corrected p"], effects))
            (table(&self.marked("Conditions, two by two"), &["", "difference", "t", "p", "p by Holm"], comparisons))
            (table(&self.marked("Pairs, as if trials were independent"), &["", "wins", "low", "high", "p"], pairs))
            (table(&self.marked("Raters"), &["", "bias", "inconsistency", "correlation"], raters))
            (table("Comments", &[], self.comments.iter().map(|comment| vec![comment.clone()])))
        }
    }

    fn section(&self) -> Markup {
        let (shown, folded) = self.warnings.split_at(self.warnings.len().min(SHOWN_WARNINGS));
        html! {
            h1 { (self.marked(&self.title)) }
            @if self.simulated {
                p.warning {
                    strong { "These answers are simulated. " } "No person gave them, and they say nothing of people."
                }
            }
            p { (self.answers) " answers from " (self.participants) " participants. Every interval is of 95 %." }
            div.verdict.doubtful[self.simulated] { @for finding in &self.findings { p { (finding) } } }
            @for warning in shown { p.warning { (warning) } }
            (table(&format!("{} more warnings", folded.len()), &[], folded.iter().map(|warning| vec![warning.clone()])))
            h2 { "Plots" }
            (self.plots())
            h2 { "Figures" }
            (self.tables())
            @if !self.notes.is_empty() { h2 { "Notes" } ul { @for note in &self.notes { li { (note) } } } }
        }
    }
}
