//! A connection to a source, and what the panel keeps of its frames.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec3;

use crate::calibration::{Error, MotionCoverage, RigCalibration};
use crate::geometry::{Lens, Rigid};
use crate::tracking::{Backlog, Event, Frame, Rig, Statistics, Stream, StreamOptions};

const NOTICES_KEPT: usize = 3;
const TRAIL_POINTS: usize = 1500;
const TRAIL_STEP: f64 = 0.01;
/// The rate is a mean over so long.
const RATE_SPAN: Duration = Duration::from_secs(2);

/// How many frames had come by a moment.
struct Count {
    moment: Instant,
    frames: u64,
}

pub(super) struct Monitor {
    stream: Stream,
    counts: VecDeque<Count>,
    has_ended: bool,
    /// The newest frame that has come.
    pub frame: Option<Frame>,
    pub notices: VecDeque<String>,
    /// Whether each frame's last body is a calibrated camera.
    pub has_camera: bool,
    pub lens: Option<Lens>,
    /// The body whose motion is judged. It is the first that has a pose, until the user chooses.
    pub followed: Option<Arc<str>>,
    pub coverage: MotionCoverage,
    /// Where that body has been, with z up.
    pub trail: VecDeque<DVec3>,
}

impl Monitor {
    pub fn open(
        source: &str,
        known: Rig,
        rig: Option<&Path>,
        calibration: Option<&Path>,
    ) -> Result<Self, Error> {
        let calibration = calibration.map(RigCalibration::read).transpose()?;
        let options = StreamOptions {
            rig: known.with(rig.map(Rig::read).transpose()?.unwrap_or_default()),
            camera: calibration.as_ref().map(|calibration| calibration.camera(None)),
            backlog: Backlog::Newest(512),
            ..StreamOptions::default()
        };
        Ok(Self {
            stream: Stream::open(&source.parse()?, options)?,
            counts: VecDeque::new(),
            has_ended: false,
            frame: None,
            notices: VecDeque::new(),
            has_camera: calibration.is_some(),
            lens: calibration.and_then(|calibration| calibration.lens),
            followed: None,
            coverage: MotionCoverage::default(),
            trail: VecDeque::new(),
        })
    }

    /// Starts afresh on a body's motion.
    pub fn follow(&mut self, body: Arc<str>) {
        self.followed = Some(body);
        self.coverage = MotionCoverage::default();
        self.trail.clear();
    }

    /// Takes what has come.
    pub fn poll(&mut self) -> Result<(), String> {
        while !self.has_ended
            && let Some(event) = self.stream.next(Duration::ZERO).map_err(|error| error.to_string())?
        {
            match event {
                Event::Frame(frame) => self.take(frame),
                Event::Notice(notice) => self.notices.push_back(notice),
                Event::End => {
                    self.has_ended = true;
                    self.notices.push_back("the take is over".into());
                }
            }
        }
        self.notices.drain(..self.notices.len().saturating_sub(NOTICES_KEPT));
        self.counts.push_back(Count { moment: Instant::now(), frames: self.statistics().frames });
        while self.counts.len() > 2 && self.counts[0].moment.elapsed() > RATE_SPAN {
            self.counts.pop_front();
        }
        Ok(())
    }

    fn take(&mut self, frame: Frame) {
        if self.followed.is_none() {
            self.followed =
                frame.bodies.iter().find(|body| body.pose.is_some()).map(|body| body.name.clone());
        }
        if let Some(pose) = self.followed.as_ref().and_then(|name| frame.pose(name)) {
            let pose = Rigid::new(frame.up.to_z_up(), DVec3::ZERO) * pose;
            self.coverage.add(pose);
            if self.trail.back().is_none_or(|last| last.distance(pose.translation) > TRAIL_STEP) {
                self.trail.push_back(pose.translation);
                self.trail.drain(..self.trail.len().saturating_sub(TRAIL_POINTS));
            }
        }
        self.frame = Some(frame);
    }

    pub fn statistics(&self) -> Statistics {
        self.stream.statistics()
    }

    /// Frames a second, as they really come.
    pub fn rate(&self) -> f64 {
        let Some((first, last)) = self.counts.front().zip(self.counts.back()) else { return 0.0 };
        (last.frames - first.frames) as f64 / (last.moment - first.moment).as_secs_f64().max(0.01)
    }
}
