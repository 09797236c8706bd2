//! Playing a take at its own rate.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::Replay;
use crate::tracking::{Frame, Take};

/// `tokio`'s timer wakes on Windows's clock tick, every 16 ms, which would send frames in bursts. A thread's own sleep
/// is finer there.
async fn sleep_precisely_until(due: Instant) {
    const CLOCK_TICK: Duration = Duration::from_millis(16);
    if !cfg!(windows) {
        return sleep_until(due).await;
    }
    if due > Instant::now() + 2 * CLOCK_TICK {
        sleep_until(due - 2 * CLOCK_TICK).await;
    }
    let _ = tokio::task::spawn_blocking(move || std::thread::sleep(due.duration_since(Instant::now()))).await;
}

/// Waits until each frame of a take is due.
pub(in crate::tracking) struct Pacer {
    due: Instant,
    previous_time: Option<f64>,
    speed: f64,
}

impl Pacer {
    pub fn new(speed: f64) -> Self {
        Self { due: Instant::now(), previous_time: None, speed }
    }

    fn period_of(frame: &Frame) -> f64 {
        frame.rate.unwrap_or(100.0).recip()
    }

    pub async fn wait_for(&mut self, frame: &Frame) {
        /// Bounds a pause, so that a damaged time cannot stall the replay for good.
        const LONGEST_PAUSE: f64 = 3600.0;
        // Where the clock was reset, or the lap begins again, one period passes.
        let before = std::mem::replace(&mut self.previous_time, frame.time);
        let pause = frame.time.zip(before).map(|(now, before)| now - before).filter(|&pause| pause >= 0.0);
        let pause = pause.unwrap_or(Self::period_of(frame)) / self.speed;
        self.due += Duration::try_from_secs_f64(pause.min(LONGEST_PAUSE)).unwrap_or_default();
        // The timer counts in milliseconds, so waiting for a moment that has passed would cap the rate.
        if self.due > Instant::now() {
            sleep_precisely_until(self.due).await
        } else {
            tokio::task::yield_now().await
        }
    }
}

/// Hands each frame to `deliver` when it is due.
pub(super) async fn play(take: &Take, replay: Replay, mut deliver: impl FnMut(Frame)) {
    let (Some(first), Some(last)) = (take.frames.first(), take.frames.last()) else { return };
    let frames_per_lap = last.number.saturating_sub(first.number).saturating_add(1).max(1);
    let time_per_lap =
        last.time.zip(first.time).map_or(0.0, |(end, start)| end - start + Pacer::period_of(first));
    let mut pacer = Pacer::new(replay.speed);
    for lap in 0..if replay.looping { i64::MAX } else { 1 } {
        pacer.previous_time = None;
        for frame in &take.frames {
            pacer.wait_for(frame).await;
            let number = frame.number.wrapping_add(lap.wrapping_mul(frames_per_lap));
            deliver(Frame {
                number,
                time: frame.time.map(|time| time + lap as f64 * time_per_lap),
                ..frame.clone()
            });
        }
    }
}
