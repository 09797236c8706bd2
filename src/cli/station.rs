//! `open` and `edit`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::json;
use vergence::station::{self, Options, Setup, Summary};
use vergence::tracking::{Backlog, Rig, Source, Stream};

use super::Console;
use super::console::catch_interrupt;
use super::eyes::Eyes;
use super::lumigraph::{Keep, Memory};
use super::proxy::counts;
use super::source::Assumptions;

/// Enough for the editor to miss no pinch while the window starts, or during a slow frame.
pub const BACKLOG: Backlog = Backlog::Newest(2000);

/// Model in a window or a headset; with no project, show the start page
#[derive(Args)]
#[command(after_help = "Example:\n  vergence open street --stereo rows --track vicon-udp://0.0.0.0")]
pub struct Open {
    /// The project's folder
    project: Option<PathBuf>,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    keep: Keep,
    #[command(flatten)]
    eyes: Eyes,
    /// Use an OpenXR headset
    #[arg(long, conflicts_with_all = ["stereo", "swap_eyes", "monitor"], requires = "project")]
    headset: bool,
    /// Begin inside the lumigraph, and not at a pair; in a window, that is flying
    #[arg(long)]
    walk: bool,
    /// Show the headset's left eye in a window, whose keys work
    #[arg(long, requires = "headset")]
    mirror: bool,
    /// The stereo pair to start at, counted from 0. Without this, the last view comes back [default: 0]
    #[arg(long, value_name = "N")]
    pair: Option<usize>,
    /// Begin with the menus and panels hidden; H shows them
    #[arg(long)]
    hide_interface: bool,
    /// Follow the props of a tracking source or a take
    #[arg(long, value_name = "SOURCE")]
    track: Option<Source>,
    /// Fill a monitor, by number or name; twice, one for each eye; `all` spans them
    #[arg(long, value_name = "MONITOR")]
    monitor: Vec<String>,
    /// A station file, or a built-in one: desk, monitor or wall [default: desk]
    #[arg(long, value_name = "FILE")]
    station: Option<PathBuf>,
    /// A rig file, in place of the station's
    #[arg(long, value_name = "FILE")]
    rig: Vec<PathBuf>,
    /// Record the hands, for `edit --replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Quit after N frames
    #[arg(long, value_name = "N")]
    frames: Option<usize>,
    #[command(flatten)]
    assumptions: Assumptions,
}

impl Open {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut options = Options::default();
        self.eyes.apply(&mut options);
        options.pair = self.pair.unwrap_or(0);
        options.restores_view = self.pair.is_none();
        options.hides_interface = self.hide_interface;
        options.record = self.record;
        options.frames = self.frames;
        options.monitors = self.monitor;
        options.mirror = self.mirror;
        options.headset = self.headset;
        options.walk = self.walk;
        options.setup = self.station.as_deref().map(Setup::read).transpose()?.unwrap_or_default();
        for rig in &self.rig {
            options.setup = options.setup.with_rig(Rig::read(rig)?);
        }
        options.tracking = self
            .track
            .map(|source| {
                Stream::open(&source, self.assumptions.options(options.setup.rig().clone(), BACKLOG))
            })
            .transpose()?;
        options.memory = self.memory.memory;
        options.keep = self.keep.keep.map(|share| (share, self.keep.order));
        let mut interrupted = catch_interrupt()?;
        let summary = match &self.project {
            Some(path) => station::open(path, options, &mut interrupted),
            None => station::start(options, &mut interrupted),
        };
        report(console, self.project.as_deref(), &summary?)
    }
}

pub fn report(console: &Console, project: Option<&Path>, summary: &Summary) -> Result<()> {
    let [median, p99, cpu] = [summary.frame_time_median, summary.frame_time_p99, summary.cpu_time_median]
        .map(|time| time.as_secs_f64() * 1e3);
    console.report(
        json!({"frames": summary.frames, "frame_ms_median": median, "frame_ms_p99": p99, "cpu_ms_median": cpu}),
        format_args!(
            "Saved {}. {} frames: median {median:.1} ms, 99th percentile {p99:.1} ms",
            counts(&summary.proxy).1,
            summary.frames
        ),
    )?;
    project
        .into_iter()
        .for_each(|project| console.suggest("render", project, "--show lumigraph -o lumigraph.png"));
    Ok(())
}

/// Run recorded hands through the editor, with no window
#[derive(Args)]
#[command(after_help = "Example:\n  vergence edit street --replay hands.jsonl")]
pub struct Edit {
    /// The project's folder
    project: PathBuf,
    /// What `open --record` wrote
    #[arg(long, value_name = "FILE")]
    replay: PathBuf,
    /// The stereo pair to start at, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    pair: usize,
}

impl Edit {
    pub fn run(self, console: &Console) -> Result<()> {
        let (json, text) = counts(&station::replay(&self.project, &self.replay, self.pair)?);
        console.report(json, format_args!("The proxy has {text}"))?;
        console.suggest("open", &self.project, "");
        Ok(())
    }
}
