//! `study …`.

use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Subcommand;
use glam::UVec2;
use serde_json::json;
use vergence::formats::Output;
use vergence::render::Stereo;
use vergence::study::{
    self, Analysis, AnalysisOptions, Server, SimulationOptions, StimulusOptions, Template, Truth,
};

use super::Console;
use super::console::catch_interrupt;
use super::values::{self, one_of};

/// The report has the rest.
const PRINTED_WARNINGS: usize = 10;

/// Make, run and analyse a perception study
#[derive(Subcommand)]
pub enum Study {
    /// Write a study file from a template, and render its stimuli
    #[command(after_help = "Examples:\n  vergence study new copycat-strength shadows\n  \
                            vergence study new drop-sub-views trimming --from street\n  \
                            vergence study new pairwise codecs --from pictures")]
    New {
        /// The kind of study
        #[arg(value_parser = one_of(Template::NAMED))]
        template: Template,
        /// The folder to make
        study: PathBuf,
        /// A project or, for the last four templates, a folder of pictures or clips [default: built-in figures]
        #[arg(long, value_name = "PROJECT|DIR")]
        from: Option<PathBuf>,
        /// The size of one eye's picture [default: the template's]
        #[arg(long, value_name = "WxH", value_parser = values::size)]
        size: Option<UVec2>,
        /// How the two eyes share a picture [default: mono]
        #[arg(long, value_name = "MODE", value_parser = values::stereo())]
        stereo: Option<Stereo>,
        /// At most so many figures, regions or scenes [default: as published]
        #[arg(long, value_name = "N")]
        scenes: Option<usize>,
        /// The frames of a rendered clip [default: 50]
        #[arg(long, value_name = "N")]
        frames: Option<usize>,
        /// What decides all orders and sides [default: a random number]
        #[arg(long, value_name = "N")]
        seed: Option<u32>,
    },
    /// Run a study in browsers, until Ctrl-C
    #[command(after_help = "Example:\n  vergence study serve shadows --bind 0.0.0.0")]
    Serve {
        /// The study's folder
        study: PathBuf,
        /// The address to listen at; 0.0.0.0 lets other machines take part
        #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
        bind: IpAddr,
        /// 0 is any free one
        #[arg(long, value_name = "N", default_value_t = 8420)]
        port: u16,
    },
    /// Send observers with known thresholds through the server, and say how many people the study needs
    #[command(after_help = "Example:\n  vergence study simulate shadows --participants 40 --effect 0.1")]
    Simulate {
        /// The study's folder
        study: PathBuf,
        /// How many observers to simulate
        #[arg(long, value_name = "N", default_value_t = 20)]
        participants: usize,
        /// The true difference from each condition to the next, in the score's unit [default: they span a usual range]
        #[arg(long, value_name = "D", value_parser = values::finite)]
        effect: Option<f64>,
        /// What decides their answers
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
    },
    /// Give the scores, tests and report of a study, or of a CSV file of answers
    #[command(after_help = "Examples:\n  vergence study analyze shadows\n  \
                            vergence study analyze ratings.csv --report ratings.html")]
    Analyze {
        /// A study's folder, or a CSV file
        #[arg(value_name = "STUDY|FILE.csv")]
        source: PathBuf,
        /// The report to write [default: report.html in a study's folder, and none for a file]
        #[arg(long, value_name = "FILE.html")]
        report: Option<PathBuf>,
        /// Participants to leave out
        #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
        without: Vec<String>,
        /// The share of slips at each end of a psychometric curve
        #[arg(long, value_name = "RATE", default_value_t = 0.02, value_parser = values::finite)]
        lapse: f64,
        /// How often participants are resampled for an interval
        #[arg(long, value_name = "N", default_value_t = 2000)]
        resamplings: usize,
        /// Take the study's simulated answers [default: only if no person has answered]
        #[arg(long)]
        simulated: bool,
    },
}

impl Study {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::New { template, study, from, size, stereo, scenes, frames, seed } => {
                Output::Folder(&[]).check(&study)?;
                let mut options = StimulusOptions::default();
                options.from = from;
                options.size = size;
                options.stereo = stereo.unwrap_or_default();
                options.scenes = scenes;
                options.frames = frames;
                options.seed = seed;
                let created = study::create(template, &study, &options, &console.progress())?;
                console.remark(&created.remarks);
                console.report(
                    json!({"file": created.file.to_string_lossy(), "stimuli": created.stimuli}),
                    format_args!(
                        "Wrote {} and {} stimuli. Read its consent and instructions before anyone takes part",
                        created.file.display(),
                        created.stimuli
                    ),
                )?;
                console.suggest("study serve", &study, "");
            }
            Self::Serve { study, bind, port } => {
                let server = Server::bind(&study, (bind, port).into())?;
                let url = format!("http://{}/", server.address());
                let should_stop = catch_interrupt()?;
                if !bind.is_loopback() {
                    console.note("anyone who can reach this machine can take part, and nothing is encrypted");
                }
                let participants = server.participants();
                console.report(
                    json!({"url": url, "participants": participants}),
                    format_args!(
                        "The study is at {url} and has had {participants} participants. Ctrl-C stops it"
                    ),
                )?;
                server.run(should_stop)?;
                console.suggest("study analyze", &study, "");
            }
            Self::Simulate { study, participants, effect, seed } => {
                let mut options = SimulationOptions::default();
                options.participants = participants;
                options.effect = effect;
                options.seed = seed;
                simulate(console, &study, &options)?;
                console.suggest("study analyze", &study, "--simulated");
            }
            Self::Analyze { source, report, without, lapse, resamplings, simulated } => {
                report.iter().try_for_each(|path| Output::File(&["html", "htm"]).check(path))?;
                let mut options = AnalysisOptions::default();
                options.without = without;
                options.lapse = lapse;
                options.resamplings = resamplings;
                options.simulated = simulated;
                let analyses = study::analyze(&source, &options)?;
                let name = if analyses[0].simulated { "simulated-report.html" } else { "report.html" };
                let report = report.or(source.is_dir().then(|| source.join(name)));
                report.iter().try_for_each(|path| study::write_report(path, &analyses))?;
                print_analyses(console, &analyses, report.as_deref())?;
            }
        }
        Ok(())
    }
}

fn simulate(console: &Console, study: &Path, options: &SimulationOptions) -> Result<()> {
    let simulation = study::simulate(study, options, &console.progress())?;
    let answers: usize = simulation.analyses.iter().map(|analysis| analysis.answers).sum();
    let mut lines = vec![format!(
        "{} simulated participants gave {answers} answers, and none was lost",
        options.participants
    )];
    lines.extend(simulation.truths.iter().map(|Truth { condition, truth, score, margin, .. }| {
        format!("  {condition}: truly {truth:.3}, found {score:.3} ± {margin:.3}")
    }));
    lines.extend(simulation.participants_needed.map(|needed| {
        format!(
            "About {needed} people like these would find a difference of {:.3} four times in five",
            simulation.effect
        )
    }));
    let json = json!({
        "simulated": true, "participants": options.participants, "answers": answers, "truths": simulation.truths,
        "effect": simulation.effect, "participants_needed": simulation.participants_needed,
    });
    console.report(json, lines.join("\n"))
}

fn print_analyses(console: &Console, analyses: &[Analysis], report: Option<&Path>) -> Result<()> {
    let mut lines = Vec::new();
    for analysis in analyses {
        analysis.notes.iter().for_each(|note| console.note(note));
        analysis
            .warnings
            .iter()
            .take(PRINTED_WARNINGS)
            .for_each(|it| console.log(format_args!("warning: {it}")));
        if let Some(more @ 1..) = analysis.warnings.len().checked_sub(PRINTED_WARNINGS) {
            console.note(format_args!("the report and --json have {more} more warnings"));
        }
        let whose = if analysis.simulated { "simulated participants" } else { "participants" };
        lines.push(format!(
            "{}: {} answers from {} {whose}",
            analysis.title, analysis.answers, analysis.participants
        ));
        lines.extend(analysis.findings.iter().map(|finding| format!("  {finding}")));
        lines.extend(analysis.table.iter().map(|table| format!("Wrote {}", table.display())));
    }
    lines.push(report.map_or("--report FILE.html writes the plots and tables".into(), |path| {
        format!("Wrote {}", path.display())
    }));
    let mut json = serde_json::to_value(&analyses[0])?;
    json["later_blocks"] = serde_json::to_value(&analyses[1..])?;
    json["report"] = json!(report.map(Path::to_string_lossy));
    console.report(json, lines.join("\n"))
}
