//! `track …`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;
use vergence::tracking::{
    Address, Backlog, Event, Frame, Recorder, Replay, Server, Source, Statistics, Stream, StreamOptions, Take,
};

use super::console::{catch_interrupt, printable};
use super::{Console, values};

/// How often a wait for frames looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(100);

/// Watch, record and replay motion capture
#[derive(Subcommand)]
pub enum Track {
    /// Show frames as they come
    Watch(Reading),
    /// Write a stream to a take, until Ctrl-C
    Record {
        #[command(flatten)]
        reading: Reading,
        /// The take to write
        #[arg(short, long, value_name = "TAKE")]
        output: PathBuf,
    },
    /// Replay a take at its own rate, as a live system would send it
    Serve {
        /// The take to read
        take: PathBuf,
        /// vicon-udp://HOST[:51001] sends datagrams to that address
        #[arg(long = "as", value_name = "URL")]
        address: Address,
        /// Start again at the end
        #[arg(long = "loop")]
        looping: bool,
        #[command(flatten)]
        assumptions: Assumptions,
    },
}

#[derive(Args)]
pub struct Assumptions {
    /// Frames a second, for a source that does not say
    #[arg(long, value_name = "HZ", value_parser = values::positive)]
    rate: Option<f64>,
}

impl Assumptions {
    pub fn options(&self, backlog: Backlog) -> StreamOptions {
        let mut options = StreamOptions::default();
        (options.rate, options.backlog) = (self.rate, backlog);
        options
    }
}

#[derive(Args)]
pub struct Reading {
    /// vicon-udp://BIND[:51001], or a take
    source: Source,
    /// Stop after N frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    #[command(flatten)]
    assumptions: Assumptions,
}

impl Reading {
    /// Hands each frame to `take`, and returns their count.
    fn each_frame(
        &self,
        console: &Console,
        backlog: Backlog,
        real_time: bool,
        mut take: impl FnMut(Frame) -> Result<()>,
    ) -> Result<(u64, Statistics)> {
        let mut options = self.assumptions.options(backlog);
        options.real_time = real_time;
        let (interrupted, stream, mut count) = (catch_interrupt()?, Stream::open(&self.source, options)?, 0);
        while self.frames != Some(count) && !interrupted() {
            match stream.next(PATIENCE)? {
                Some(Event::Frame(frame)) => count += take(frame).map(|()| 1)?,
                Some(Event::Notice(notice)) => console.note(notice),
                Some(Event::End) => break,
                _ => {}
            }
        }
        let statistics = stream.statistics();
        if statistics.strays > 0 {
            console.note(format_args!("stray datagrams skipped: {}", statistics.strays));
        }
        Ok((count, statistics))
    }
}

impl Track {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Watch(reading) => {
                let print = |frame: Frame| {
                    let line = if console.json {
                        serde_json::to_string(&frame)?
                    } else {
                        printable(describe(&frame))
                    };
                    Ok(writeln!(io::stdout(), "{line}")?)
                };
                reading.each_frame(console, Backlog::Newest(256), !console.json, print).map(drop)
            }
            Self::Record { reading, output } => {
                let mut recorder = Recorder::new(&output)?;
                let (frames, statistics) =
                    reading.each_frame(console, Backlog::All, false, |frame| Ok(recorder.write(&frame)?))?;
                ensure!(frames > 0, "no frame came from {}, so nothing was written", reading.source);
                console.report(
                    json!({"frames": frames, "dropped": statistics.dropped, "strays": statistics.strays}),
                    format_args!(
                        "Wrote {frames} frames to {}; {} never came",
                        output.display(),
                        statistics.dropped
                    ),
                )
            }
            Self::Serve { take, address, looping, assumptions } => {
                let (take, mut replay) =
                    (Take::read(&take, assumptions.options(Backlog::All))?, Replay::default());
                let frames = take.frames.len();
                replay.looping = looping;
                let server = Server::start(take, &address, replay)?;
                console.log(format_args!("Serving {frames} frames as {address}"));
                server.wait()?;
                console.report(json!({"frames": frames}), "The take is over")
            }
        }
    }
}

fn describe(frame: &Frame) -> String {
    let place = |body: &vergence::tracking::Body| {
        body.pose.map_or("occluded".into(), |pose| format!("{:.4}", pose.translation))
    };
    frame
        .bodies
        .iter()
        .fold(format!("{:8}", frame.number), |line, body| format!("{line}  {} {}", body.name, place(body)))
}
