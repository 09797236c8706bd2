//! The frame loop: read the devices, let the editor act, describe the frame, draw it.

mod desk;
mod help;
mod marks;
mod session;
mod state;
mod tracker;
mod view;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use desk::Desk;
pub use marks::editing_frame;
use session::Session;
use state::Station;
use tracker::Tracker;
use view::View;

use crate::display::{self, Window};
use crate::geometry::{Mesh, quantile};
use crate::input::read_hands;
pub use crate::input::{Setup, gamepads};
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
    /// The first viewpoint, counted from 0.
    pub pair: usize,
    /// The props and the workspace.
    pub setup: Setup,
    /// Where the props are tracked. Give it a backlog of a few seconds, so that a slow frame loses no pinch.
    pub tracking: Option<Stream>,
    /// Where to record the hands.
    pub record: Option<PathBuf>,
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
    /// The proxy, as it was saved.
    pub proxy: Mesh,
}

/// How long an idle station sleeps before it looks at the tracker again.
const IDLE: Duration = Duration::from_millis(5);

/// Runs the station in a window, until that is closed or `should_stop` says so. Every edit is saved.
///
/// Some systems allow windows only on the main thread, and none allows this to be called twice.
pub fn open(
    path: &Path,
    mut options: Options,
    should_stop: &mut dyn FnMut() -> bool,
) -> Result<Summary, Error> {
    let writer = ProjectWriter::open(path)?;
    let capture = writer.capture.clone();
    let mut window = Window::open(&format!("Vergence: {}", path.display()), options.monitors(), &capture)?;
    let (mut station, mut times) = (Station::begin(writer, &mut options)?, Vec::new());
    if window.is_split() {
        station.view.stereo = Stereo::Separate;
    }
    let mut is_over = |frames| should_stop() || options.frames == Some(frames);

    let mut run = || -> Result<(), Error> {
        let (mut desk, mut status, mut is_stale) = (Desk::default(), String::new(), true);
        while !station.view.is_closed && !is_over(times.len()) {
            let events = window.desktop.events(if is_stale { Duration::ZERO } else { IDLE });
            let start = Instant::now();
            station.view.window = window.desktop.size();
            is_stale |=
                desk.handle(&events, &mut station) | station.follow_props(desk.buttons, Duration::ZERO)?;
            window.desktop.set_full_screen(station.view.is_full_screen);

            let (view, editor) = (&station.view, &station.session.editor);
            let strain = options
                .setup
                .screen
                .width
                .and_then(|width| view.divergence(editor, width, window.desktop.screen_size()));
            is_stale |=
                std::mem::replace(&mut status, station.status(strain, window.renderer().photo_progress()))
                    != status;
            if is_stale {
                let devices = [
                    (station.is_cursor_tracked(), help::PROPS),
                    (desk.gamepad.is_connected(), help::GAMEPAD),
                ];
                let helps: Vec<&str> =
                    devices.into_iter().filter_map(|(is_there, help)| is_there.then_some(help)).collect();
                let was_shown = window.show(&view.describe(editor, &status, &helps))?;
                times.extend(was_shown.then(|| start.elapsed().as_secs_f64()));
                is_stale = options.frames.is_some() || (was_shown && !window.renderer().is_settled());
            }
        }
        Ok(())
    };
    // Edits reach the disk even if the GPU or the tracker has failed.
    let outcome = run();
    let proxy = station.session.finish()?;
    outcome?;
    let time = |share| Duration::from_secs_f64(quantile(times.iter().copied(), share).unwrap_or(0.0));
    Ok(Summary { frames: times.len(), frame_time_median: time(0.5), frame_time_p99: time(0.99), proxy })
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
    let mut session = Session::begin(ProjectWriter::open(path)?, pair, None)?;
    recording.iter().for_each(|hands| session.apply(hands));
    session.finish()
}
