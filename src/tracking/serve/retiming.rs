//! Sending frames later than they came, or at a rate of their own.
//!
//! It has a thread to itself, whose sleep is finer than a `tokio` timer.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use super::Sending;
use crate::tracking::feed::Outlet;
use crate::tracking::{Error, Frame};

/// In seconds. After such a silence, what was last seen counts as lost.
const STALE: f64 = 0.25;

/// A frame and its moment, in seconds from the start of the thread.
struct Timed {
    moment: f64,
    frame: Frame,
}

/// An outlet that passes its frames to another as `sending` asks.
pub(super) fn before(outlet: Outlet, sending: &Sending) -> Result<Outlet, Error> {
    let Sending { rate, delay, .. } = *sending;
    if rate.is_none() && delay.is_zero() {
        return Ok(outlet);
    }
    let start = Instant::now();
    let (sender, arrivals) = mpsc::channel();
    let run = move || match rate {
        Some(rate) => resample(&arrivals, start, rate, delay.as_secs_f64(), outlet),
        None => postpone(&arrivals, start + delay, outlet),
    };
    thread::Builder::new().name("sending".into()).spawn(run).map_err(Error::Thread)?;
    let mut clock = SourceClock::default();
    Ok(Box::new(move |frame| {
        let moment = clock.moment_of(frame.time, start.elapsed().as_secs_f64());
        // The thread lives until the sender is dropped.
        let _ = sender.send(Timed { moment, frame });
    }))
}

fn sleep_until(start: Instant, seconds: f64) {
    thread::sleep(
        (start + Duration::from_secs_f64(seconds.max(0.0))).saturating_duration_since(Instant::now()),
    );
}

fn postpone(arrivals: &Receiver<Timed>, start: Instant, mut outlet: Outlet) {
    for Timed { moment, frame } in arrivals {
        sleep_until(start, moment);
        outlet(frame);
    }
}

fn resample(arrivals: &Receiver<Timed>, start: Instant, rate: f64, delay: f64, mut outlet: Outlet) {
    let Ok(first) = arrivals.recv() else { return };
    let origin = first.moment;
    let mut recent = VecDeque::from([first]);
    let mut is_over = false;
    for tick in 0_i64.. {
        let moment = origin + tick as f64 / rate;
        sleep_until(start, moment + delay);
        while !is_over {
            match arrivals.try_recv() {
                Ok(timed) => recent.push_back(timed),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => is_over = true,
            }
        }
        while recent.get(1).is_some_and(|next| next.moment <= moment) {
            recent.pop_front();
        }
        let timing = Frame::new(tick + 1, Some(rate));
        let frame = sample(&recent[0], recent.get(1), moment);
        outlet(Frame { number: timing.number, time: timing.time, rate: timing.rate, ..frame });
        if is_over && recent.len() == 1 {
            return;
        }
    }
}

/// What was where at a moment, from the frame before it and, if that has come, the frame after.
fn sample(before: &Timed, after: Option<&Timed>, moment: f64) -> Frame {
    let mut frame = before.frame.clone();
    if let Some(after) = after.filter(|after| after.moment - before.moment < STALE) {
        let share = ((moment - before.moment) / (after.moment - before.moment).max(1e-9)).clamp(0.0, 1.0);
        for (body, next) in frame.bodies.iter_mut().zip(&after.frame.bodies) {
            let next = next.pose.filter(|_| next.name == body.name);
            body.pose = body.pose.map(|pose| next.map_or(pose, |next| pose.interpolate(next, share)));
        }
        for (marker, next) in frame.markers.iter_mut().zip(&after.frame.markers) {
            let next = next.position.filter(|_| next.name == marker.name);
            marker.position = marker.position.map(|position| position.lerp(next.unwrap_or(position), share));
        }
    } else if moment - before.moment > STALE + frame.rate.map_or(0.0, f64::recip) {
        frame.bodies.iter_mut().for_each(|body| body.pose = None);
        frame.markers.iter_mut().for_each(|marker| marker.position = None);
        frame.unlabeled.clear();
    }
    frame
}

/// Puts a source's times on this machine's clock, without the network's jitter: the quickest frames set the lag.
#[derive(Default)]
struct SourceClock {
    lag: Option<f64>,
}

impl SourceClock {
    /// The share of a frame's lateness that is believed, so that a source with a slow clock is followed.
    const RELAXATION: f64 = 0.01;

    fn moment_of(&mut self, time: Option<f64>, arrival: f64) -> f64 {
        // Times too large to subtract exactly, as damage gives, are of no use.
        let Some(time) = time.filter(|time| time.abs() < 1e12) else { return arrival };
        let lag = arrival - time;
        let known = self.lag.filter(|known| (0.0..STALE).contains(&(lag - known))).unwrap_or(lag);
        time + *self.lag.insert(known + Self::RELAXATION * (lag - known))
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::geometry::Rigid;
    use crate::tracking::Body;

    #[test]
    fn poses_are_interpolated_between_frames_and_lost_in_a_silence() {
        let [before, after] = [0.0, 0.01].map(|moment| {
            let pose = Rigid { translation: DVec3::X * moment * 100.0, ..Rigid::IDENTITY };
            Timed { moment, frame: Frame { bodies: vec![Body::new("a", Some(pose))], ..Frame::default() } }
        });
        let x = |frame: Frame| frame.pose("a").map(|pose| pose.translation.x);
        assert_eq!(x(sample(&before, Some(&after), 0.0025)), Some(0.25));
        assert_eq!([0.02, 1.0].map(|moment| x(sample(&after, None, moment))), [Some(1.0), None]);
    }

    #[test]
    fn a_late_frame_keeps_its_moment_and_a_restart_is_followed() {
        let mut clock = SourceClock::default();
        assert_eq!(clock.moment_of(Some(500.0), 1.0), 1.0);
        assert!((clock.moment_of(Some(500.01), 1.03) - 1.01).abs() < 0.001);
        assert_eq!(clock.moment_of(Some(0.0), 2.0), 2.0);
    }
}
