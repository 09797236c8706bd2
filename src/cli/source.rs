//! The flags of every command that reads motion capture.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use vergence::calibration::RigCalibration;
use vergence::tracking::{
    self, Backlog, Event, Frame, Rig, Source, Statistics, Stream, StreamOptions, Take, TrackedCamera, Up,
};

use super::console::catch_interrupt;
use super::{Console, values};

/// How often a wait for frames looks for Ctrl-C.
pub const PATIENCE: Duration = Duration::from_millis(100);

/// The markers of all the frames that are held in memory together.
const MOST_MARKERS: usize = 2_000_000;

#[derive(Clone, Copy, ValueEnum)]
enum Axis {
    Y,
    Z,
}

#[derive(Args)]
#[command(next_help_heading = "Where a source does not say")]
pub struct Assumptions {
    /// Frames a second
    #[arg(long, value_name = "HZ", value_parser = values::positive)]
    rate: Option<f64>,
    /// The vertical axis [default: y for OptiTrack, else z]
    #[arg(long, ignore_case = true)]
    up: Option<Axis>,
    /// A file's RX, RY and RZ are XYZ Euler angles, not a rotation vector
    #[arg(long)]
    euler: bool,
}

impl Assumptions {
    pub fn get(&self) -> tracking::Assumptions {
        let mut assumed = tracking::Assumptions::default();
        assumed.rate = self.rate;
        assumed.euler_angles = self.euler;
        assumed.up = self.up.map(|axis| if matches!(axis, Axis::Y) { Up::Y } else { Up::Z });
        assumed
    }

    pub fn options(&self, rig: Rig, backlog: Backlog) -> StreamOptions {
        let mut options = StreamOptions::default();
        options.assumed = self.get();
        options.rig = rig;
        options.backlog = backlog;
        options
    }
}

#[derive(Args)]
pub struct Rigs {
    /// A rig or VSK file, whose bodies are found among the markers
    #[arg(long, value_name = "FILE")]
    rig: Vec<PathBuf>,
}

impl Rigs {
    pub fn read(&self) -> Result<Rig> {
        self.rig.iter().try_fold(Rig::default(), |rig, path| Ok(rig.with(Rig::read(path)?)))
    }
}

#[derive(Args)]
pub struct Calibrated {
    /// Add the pose of the calibrated camera's lens, as the body `camera`, or `camera:lens` if that name is taken
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    /// Which of the bodies is the camera's rig [default: the calibration's], or the one for FreeD or TUM
    #[arg(long, value_name = "NAME")]
    pub body: Option<String>,
}

impl Calibrated {
    pub fn camera(&self) -> Result<Option<TrackedCamera>> {
        let calibration = self.calibration.as_deref().map(RigCalibration::read).transpose()?;
        Ok(calibration.map(|calibration| calibration.camera(self.body.as_deref())))
    }

    /// Refuses a `--body` that would have no effect.
    pub fn check(&self, holds_one_body: bool) -> Result<()> {
        ensure!(
            self.body.is_none() || self.calibration.is_some() || holds_one_body,
            "--body names the rig of a --calibration, or the one body for FreeD or TUM"
        );
        Ok(())
    }
}

#[derive(Args)]
pub struct Reading {
    /// vicon://HOST, vicon-udp://BIND, tarsus://HOST, natnet://HOST, qtm://HOST, vrpn://NAME@HOST (each with :PORT
    /// if not the usual one), or a take: C3D, TRC, Vicon or Motive CSV, Qualisys TSV, a list of poses with times, or
    /// what `track record` wrote
    pub source: Source,
    /// Stop after N frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    #[command(flatten)]
    pub assumptions: Assumptions,
}

impl Reading {
    /// Tells `listen` of each event, and of each pause with none, until it breaks, the frames asked for have come,
    /// the take ends or Ctrl-C is pressed. Returns the count of frames.
    pub fn run(
        &self,
        options: StreamOptions,
        mut listen: impl FnMut(Option<Event>, &Stream) -> Result<ControlFlow<()>>,
    ) -> Result<(u64, Statistics)> {
        let is_live = matches!(self.source, Source::Live(_));
        let drains = is_live && options.backlog == Backlog::All;
        let interrupted = catch_interrupt()?;
        let stream = Stream::open(&self.source, options)?;
        let mut count = 0;
        let mut last_wanted = self.frames.unwrap_or(u64::MAX);
        while count < last_wanted {
            if interrupted() {
                // A recording keeps what had already come.
                last_wanted = last_wanted.min(if drains { stream.statistics().frames } else { 0 });
            }
            let event = stream.next(PATIENCE)?;
            count += u64::from(matches!(event, Some(Event::Frame(_))));
            if event == Some(Event::End) || listen(event, &stream)?.is_break() {
                break;
            }
        }
        Ok((count, stream.statistics()))
    }

    /// Hands each frame to `take`, and prints the notices.
    pub fn each_frame(
        &self,
        console: &Console,
        options: StreamOptions,
        mut take: impl FnMut(Frame) -> Result<ControlFlow<()>>,
    ) -> Result<(u64, Statistics)> {
        let (count, statistics) = self.run(options, |event, _| {
            match event {
                Some(Event::Frame(frame)) => return take(frame),
                Some(Event::Notice(notice)) => console.note(notice),
                _ => {}
            }
            Ok(ControlFlow::Continue(()))
        })?;
        if statistics.strays > 0 {
            console.note(format_args!("stray datagrams skipped: {}", statistics.strays));
        }
        if statistics.overtaken > 0 {
            console
                .note(format_args!("frames skipped because the reader was slow: {}", statistics.overtaken));
        }
        Ok((count, statistics))
    }

    /// Hands `take` all of a take, or some `seconds` of a live source, during which the user is asked to do a `task`.
    pub fn each_frame_for(
        &self,
        console: &Console,
        rig: Rig,
        seconds: f64,
        task: &str,
        mut take: impl FnMut(Frame) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut options = self.assumptions.options(rig, Backlog::All);
        options.real_time = false;
        let is_timed = matches!(self.source, Source::Live(_)) && self.frames.is_none();
        if is_timed {
            console.log(format_args!("For the next {seconds} seconds, {task}"));
        }
        let mut start = None;
        self.each_frame(console, options, |frame| {
            let is_over = take(frame).is_break()
                || (is_timed && start.get_or_insert_with(Instant::now).elapsed().as_secs_f64() > seconds);
            Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(())
    }

    /// The same frames, kept in memory.
    pub fn gather(&self, console: &Console, rig: Rig, seconds: f64, task: &str) -> Result<Take> {
        let mut frames = Vec::<Frame>::new();
        let mut markers = 0;
        self.each_frame_for(console, rig, seconds, task, |frame| {
            markers += frame.markers.len() + frame.unlabeled.len();
            if markers > MOST_MARKERS {
                console.note(format_args!("took the first {} frames, which are plenty", frames.len()));
                return ControlFlow::Break(());
            }
            frames.push(frame);
            ControlFlow::Continue(())
        })?;
        Ok(Take::new(frames))
    }
}
