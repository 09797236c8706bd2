//! The frame loop: read the devices, let the editor act, describe the frame, draw it.

mod desk;
mod headset;
mod help;
mod marks;
mod memory;
mod pacing;
mod playback;
mod refit;
mod session;
mod state;
mod tasks;
mod tracker;
mod trimming;
mod view;
mod window;

use std::path::{Path, PathBuf};
use std::time::Duration;

use desk::Desk;
pub use marks::editing_frame;
use pacing::Pacing;
use session::EditingSession;
use state::Station;
use tracker::Tracker;
use view::ViewState;

use crate::display::{self, Headset};
use crate::geometry::Mesh;
use crate::input::read_hands;
pub use crate::input::{Setup, gamepads};
use crate::lumigraph::Order;
use crate::project::{self, ProjectWriter};
use crate::render::Stereo;
use crate::tracking::{self, Stream};

/// Why the station stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    Project(#[from] project::Error),
    #[error(transparent)]
    Display(#[from] display::Error),
    #[error(transparent)]
    Tracking(#[from] tracking::Error),
    #[error(transparent)]
    File(#[from] crate::formats::Error),
    #[error(transparent)]
    Lumigraph(#[from] crate::lumigraph::Error),
    #[error("the rig names a tool that there is not: {0}")]
    NoSuchTool(String),
    #[error("there is no pair {wanted}: this project has {count} viewpoints, counted from 0")]
    NoSuchPair { wanted: usize, count: usize },
}

/// How the station starts.
#[derive(Default)]
#[non_exhaustive]
pub struct Options {
    /// The layout of the window, if not the setup's.
    pub stereo: Option<Stereo>,
    /// The monitors to fill, if not the setup's, each by its number or name: one, one for each eye, or `all`.
    pub monitors: Vec<String>,
    /// Whether the eyes start swapped.
    pub swap_eyes: bool,
    /// Whether the right eye starts with the lumigraph, even where there are stereo pairs.
    pub lumigraph_eye: bool,
    /// Whether to use a headset, and not a window.
    pub headset: bool,
    /// Whether to begin moving freely inside the lumigraph, and not at a pair.
    pub walk: bool,
    /// Whether a window mirrors the headset's left eye.
    pub mirror: bool,
    /// The first viewpoint, counted from 0.
    pub pair: usize,
    /// Whether to begin where the project was last looked from, if that is known, and not at `pair`.
    pub restores_view: bool,
    /// Whether the menus and panels start hidden. At a wall they do so anyway.
    pub hides_interface: bool,
    /// The props and the workspace.
    pub setup: Setup,
    /// Where the props are tracked. Give it a backlog of a few seconds, so that a slow frame loses no pinch.
    pub tracking: Option<Stream>,
    /// Where to record the hands.
    pub record: Option<PathBuf>,
    /// The bytes that photos may take, if not the default.
    pub memory: Option<u64>,
    /// The share of the lumigraph to keep at first, and by which order.
    pub keep: Option<(f64, Order)>,
    /// Quit after so many frames.
    pub frames: Option<usize>,
}

impl Options {
    fn monitors(&self) -> &[String] {
        if self.monitors.is_empty() { &self.setup.screen.monitors } else { &self.monitors }
    }
}

/// How a time at the station went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// How many frames were shown.
    pub frames: usize,
    /// The median time of a frame.
    pub frame_time_median: Duration,
    /// The time that all but one frame in a hundred kept within.
    pub frame_time_p99: Duration,
    /// The median time that the frame loop's thread worked on a frame, waiting excluded.
    pub cpu_time_median: Duration,
    /// The proxy, as it was saved.
    pub proxy: Mesh,
}

/// How long an idle station sleeps before it looks at the tracker again.
const IDLE: Duration = Duration::from_millis(5);

/// Runs the station in a window or a headset, until that is closed or `should_stop` says so. Every edit is saved.
///
/// Some systems allow windows only on the main thread, and none allows this to be called twice.
pub fn open(
    path: &Path,
    mut options: Options,
    should_stop: &mut dyn FnMut() -> bool,
) -> Result<Summary, Error> {
    let mut pacing = Pacing::new(options.frames, should_stop);
    let mut station = Station::begin(ProjectWriter::open(path)?, &mut options)?;
    if !options.headset {
        return window::run(Some(station), options, &mut pacing).map(|proxy| pacing.summary(proxy));
    }
    let project = station.project.clone();
    let outcome = Headset::open(options.mirror.then_some(&station.title()), &project)
        .map_err(Error::from)
        .and_then(|mut headset| headset::run(&mut headset, &mut station, &options, &mut pacing));
    // Edits reach the disk even if the GPU, the headset or the tracker has failed.
    let proxy = station.finish(&mut options)?;
    outcome.map(|()| pacing.summary(proxy))
}

/// Runs a window that begins at the start page, from which projects are imported and opened. The summary has the
/// last one's proxy.
pub fn start(options: Options, should_stop: &mut dyn FnMut() -> bool) -> Result<Summary, Error> {
    let mut pacing = Pacing::new(options.frames, should_stop);
    window::run(None, options, &mut pacing).map(|proxy| pacing.summary(proxy))
}

/// Lets tracked props edit a project with no window, until their take ends, or `should_stop` says so while no
/// frame is waiting. Returns the saved proxy.
pub fn follow(
    path: &Path,
    mut options: Options,
    should_stop: &mut dyn FnMut() -> bool,
) -> Result<Mesh, Error> {
    let mut station = Station::begin(ProjectWriter::open(path)?, &mut options)?;
    let mut run = || -> Result<(), Error> {
        while station.follow_props(Default::default(), 20 * IDLE)?
            || !(station.tracker.as_ref().is_none_or(Tracker::has_ended) || should_stop())
        {}
        Ok(())
    };
    let outcome = run();
    let proxy = station.session.finish()?;
    outcome.map(|()| proxy)
}

/// Runs recorded hands through the editor, starting at viewpoint `pair`, and returns the saved proxy. A
/// recording that cannot be read changes nothing.
pub fn replay(path: &Path, recording: &Path, pair: usize) -> Result<Mesh, Error> {
    let recording = read_hands(recording)?;
    let mut session = EditingSession::begin(ProjectWriter::open(path)?, pair, None)?;
    recording.iter().for_each(|hands| session.apply(hands));
    session.finish()
}
