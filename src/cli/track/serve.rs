//! `track serve`.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use vergence::tracking::{Address, Protocol, Replay, Sending, Server, Source, Take};

use crate::cli::console::catch_interrupt;
use crate::cli::source::{Assumptions, Calibrated, PATIENCE, Rigs};
use crate::cli::{Console, values};

/// Replay a take or relay a live source, in a tracking system's protocol or as a FreeD camera
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence track serve walk.c3d --as vicon://127.0.0.1:8801 --loop\n  \
                        vergence track serve vicon://10.0.0.2 --calibration rig.toml --as freed://10.0.0.7 \
                        --send-rate 50 --delay 60ms")]
pub struct Serve {
    /// A take, or a live source as `track watch` takes one
    source: Source,
    /// vicon://BIND[:801], tarsus://BIND[:800] or qtm://BIND[:22223] to listen there, or vicon-udp://HOST[:51001] or
    /// freed://HOST[:40000] to send there
    #[arg(long = "as", value_name = "URL")]
    address: Address,
    /// Start a take again at its end
    #[arg(long = "loop")]
    looping: bool,
    /// Send at this rate, such as the video's [default: each of the source's frames]
    #[arg(long, value_name = "HZ", value_parser = values::positive)]
    send_rate: Option<f64>,
    /// Hold poses back, to meet video that comes later: 60ms, or 0.06s
    #[arg(long, value_name = "TIME", value_parser = delay)]
    delay: Option<Duration>,
    /// The camera's number in FreeD's messages
    #[arg(long, value_name = "N", default_value_t = 1)]
    camera_id: u8,
    #[command(flatten)]
    calibrated: Calibrated,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    assumptions: Assumptions,
}

/// A bare number could be seconds, milliseconds or frames.
fn delay(text: &str) -> Result<Duration, &'static str> {
    let in_unit = |unit, seconds: f64| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * seconds);
    let seconds =
        in_unit("ms", 0.001).or(in_unit("s", 1.0)).or(text.parse().ok().filter(|&bare| bare == 0.0));
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time with its unit, such as 60ms or 0.06s")
}

impl Serve {
    pub fn run(self, console: &Console) -> Result<()> {
        self.calibrated.check(self.address.protocol == Protocol::FreeD)?;
        let mut sending = Sending::default();
        sending.rig = self.rigs.read()?;
        sending.camera = self.calibrated.camera()?;
        sending.body = self.calibrated.body;
        sending.camera_id = self.camera_id;
        sending.rate = self.send_rate;
        sending.delay = self.delay.unwrap_or_default();
        match &self.source {
            Source::Take(path) => {
                let mut take = Take::read(path, self.assumptions.get())?;
                let frames = take.frames.len();
                let warnings = std::mem::take(&mut take.warnings);
                let mut replay = Replay::default();
                replay.looping = self.looping;
                let server = Server::start_with(take, &self.address, replay, &sending)?;
                warnings.iter().for_each(|warning| console.note(warning));
                console.log(format_args!("Serving {frames} frames as {}", server.address()));
                attend(server, console, || false)?;
                console.report(json!({"frames": frames}), "The take is over")
            }
            Source::Live(source) => {
                ensure!(!self.looping, "--loop is for a take, and this source is live");
                let interrupted = catch_interrupt()?;
                let server = Server::relay(source, self.assumptions.get(), &self.address, &sending)?;
                console.log(format_args!(
                    "Relaying {} as {}",
                    server.source().unwrap_or(source),
                    server.address()
                ));
                let frames = attend(server, console, interrupted)?;
                console.report(json!({"frames": frames}), format_args!("Relayed {frames} frames"))
            }
        }
    }
}

/// Prints the notices until the end, and returns how many frames a live source sent.
fn attend(server: Server, console: &Console, interrupted: impl Fn() -> bool) -> Result<u64> {
    while !interrupted() {
        let is_finished = server.is_finished();
        match server.notice(if is_finished { Duration::ZERO } else { PATIENCE })? {
            Some(notice) => console.note(notice),
            None if is_finished => {
                let frames = server.statistics().frames;
                return Ok(server.wait().map(|()| frames)?);
            }
            None => {}
        }
    }
    Ok(server.statistics().frames)
}
