//! `track …`.

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use vergence::formats::Output;
use vergence::tracking::{Address, Backlog, Recorder, Replay, Rig, Server, Take, learn};

use super::source::{Assumptions, Reading, Rigs};
use super::watch::Watch;
use super::{Console, values};

/// Watch, record and replay motion capture, and learn rigid bodies
#[derive(Subcommand)]
pub enum Track {
    Watch(Watch),
    Record(Record),
    Serve(Serve),
    Learn(Learn),
}

impl Track {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Watch(command) => command.run(console),
            Self::Record(command) => command.run(console),
            Self::Serve(command) => command.run(console),
            Self::Learn(command) => command.run(console),
        }
    }
}

/// Write a stream to a take, until Ctrl-C
#[derive(Args)]
#[command(after_help = "Example:\n  vergence track record vicon://10.0.0.2 -o walk.take")]
pub struct Record {
    /// The take to write
    #[arg(short, long, value_name = "TAKE")]
    output: PathBuf,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    reading: Reading,
}

impl Record {
    fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&["take", "jsonl", "json"]).check(&self.output)?;
        let mut recorder = Recorder::new(&self.output)?;
        let mut options = self.reading.assumptions.options(self.rigs.read()?, Backlog::All);
        options.real_time = false;
        let (frames, statistics) =
            self.reading.each_frame(console, options, |frame| Ok(Continue(recorder.write(&frame)?)))?;
        ensure!(frames > 0, "no frame came from {}, so nothing was written", self.reading.source);
        if let Some(earlier) = recorder.earlier() {
            console.note(format_args!("the earlier take of that name is now {}", earlier.display()));
        }
        console.report(
            json!({"frames": frames, "dropped": statistics.dropped, "strays": statistics.strays}),
            format_args!(
                "Wrote {frames} frames to {}; {} never came",
                self.output.display(),
                statistics.dropped
            ),
        )?;
        console.suggest("track watch", &self.output, "");
        Ok(())
    }
}

/// Replay a take at its own rate, as a live system would send it
#[derive(Args)]
#[command(after_help = "Example:\n  vergence track serve walk.c3d --as vicon://127.0.0.1:8801 --loop")]
pub struct Serve {
    /// The take to read
    take: PathBuf,
    /// vicon://BIND[:801] or tarsus://BIND[:800] to listen there, or vicon-udp://HOST[:51001] to send there
    #[arg(long = "as", value_name = "URL")]
    address: Address,
    /// Start again at the end
    #[arg(long = "loop")]
    looping: bool,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    assumptions: Assumptions,
}

impl Serve {
    fn run(self, console: &Console) -> Result<()> {
        let mut take = Take::read(&self.take, self.assumptions.get())?;
        let mut replay = Replay::default();
        take.solve(&self.rigs.read()?);
        let frames = take.frames.len();
        let warnings = std::mem::take(&mut take.warnings);
        replay.looping = self.looping;
        let server = Server::start(take, &self.address, replay)?;
        warnings.iter().for_each(|warning| console.note(warning));
        console.log(format_args!("Serving {frames} frames as {}", server.address()));
        server.wait()?;
        console.report(json!({"frames": frames}), "The take is over")
    }
}

/// Make a rig file from markers that move together
#[derive(Args)]
#[command(after_help = "Example:\n  vergence track learn vicon://10.0.0.2 --body camera -o camera.toml")]
pub struct Learn {
    /// The rig file to write
    #[arg(short, long, value_name = "RIG")]
    output: PathBuf,
    /// Learn only this subject or, if the markers have none of the name, call the largest body so
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// Use only these labelled markers
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    markers: Vec<String>,
    /// How long to watch a live source
    #[arg(long, default_value_t = 5.0, value_parser = values::positive)]
    seconds: f64,
    #[command(flatten)]
    reading: Reading,
}

impl Learn {
    fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&["toml"]).check(&self.output)?;
        let take = self.reading.gather(
            console,
            Rig::default(),
            self.seconds,
            "move and turn the body in view of the cameras",
        )?;
        let learned = learn(&take.frames, self.body.as_deref(), &self.markers)?;
        learned.rig.write(&self.output)?;
        learned.warnings.iter().for_each(|warning| console.log(format_args!("warning: {warning}")));
        let bodies = || {
            learned
                .rig
                .bodies()
                .iter()
                .zip(&learned.residuals)
                .map(|(body, residual)| (&body.name, body.markers().len(), residual))
        };
        let listed: Value = bodies()
            .map(|(name, markers, residual)| json!({"name": name, "markers": markers, "residual": residual}))
            .collect();
        let rows: String = bodies()
            .map(|(name, markers, residual)| {
                format!("{name}: {markers} markers, residual {:.2} mm\n", residual * 1e3)
            })
            .collect();
        console.report(
            json!({"bodies": listed, "warnings": learned.warnings}),
            format_args!("{rows}Wrote {}", self.output.display()),
        )?;
        console.suggest(&format!("track watch {} --rig", self.reading.source), &self.output, "");
        Ok(())
    }
}
