//! Counting and timing frames.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::Summary;
use crate::geometry::{Mesh, quantile};

/// Times are kept for this many of the latest frames.
const KEPT: usize = 10_000;

pub(super) struct Pacing<'a> {
    should_stop: &'a mut dyn FnMut() -> bool,
    most_frames: Option<usize>,
    frames: usize,
    began: (Instant, ThreadTime),
    /// In all, and on this thread's processor.
    times: Vec<[Duration; 2]>,
}

impl<'a> Pacing<'a> {
    pub fn new(most_frames: Option<usize>, should_stop: &'a mut dyn FnMut() -> bool) -> Self {
        Self {
            should_stop,
            most_frames,
            frames: 0,
            began: (Instant::now(), ThreadTime::now()),
            times: vec![],
        }
    }

    pub fn is_over(&mut self) -> bool {
        (self.should_stop)() || self.most_frames == Some(self.frames)
    }

    pub fn begin_frame(&mut self) {
        self.began = (Instant::now(), ThreadTime::now());
    }

    pub fn end_frame(&mut self) {
        let times = [self.began.0.elapsed(), self.began.1.elapsed()];
        match self.times.get_mut(self.frames % KEPT) {
            Some(oldest) => *oldest = times,
            None => self.times.push(times),
        }
        self.frames += 1;
    }

    pub fn summary(&self, proxy: Mesh) -> Summary {
        let time = |kind: usize, share| {
            Duration::from_secs_f64(
                quantile(self.times.iter().map(|times| times[kind].as_secs_f64()), share).unwrap_or(0.0),
            )
        };
        Summary {
            frames: self.frames,
            frame_time_median: time(0, 0.5),
            frame_time_p99: time(0, 0.99),
            cpu_time_median: time(1, 0.5),
            proxy,
        }
    }
}
