//! SMPTE timecode, and the moment of a take that one names.

use super::Frame;
use crate::geometry::median;

const SECONDS_A_DAY: f64 = 86_400.0;

/// `HH:MM:SS:FF`, with a semicolon before the frames if some of their numbers are dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timecode {
    pub hours: u32,
    pub minutes: u32,
    pub seconds: u32,
    pub frames: u32,
    is_drop_frame: bool,
}

impl Timecode {
    /// A subframe after it is passed over.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split([':', ';', '.']).map(|part| part.parse::<u32>().ok());
        let mut next = |limit: u32| parts.next()?.filter(|&part| part < limit);
        Some(Self {
            hours: next(24)?,
            minutes: next(60)?,
            seconds: next(60)?,
            frames: next(1000)?,
            is_drop_frame: text.contains(';'),
        })
    }

    /// The true seconds since midnight, at a rate that counts 30 frames to a second of timecode for 29.97.
    fn elapsed(self, rate: f64, is_drop_frame: bool) -> f64 {
        let nominal = rate.round();
        let minutes = 60 * self.hours + self.minutes;
        // Two numbers in 30 are skipped at the start of each minute but every tenth.
        let dropped =
            if is_drop_frame { (nominal / 15.0).round() * f64::from(minutes - minutes / 10) } else { 0.0 };
        (f64::from(60 * minutes + self.seconds) * nominal + f64::from(self.frames) - dropped) / rate
    }

    /// The take's time at the start of the video frame that has this timecode, from the take's own timecodes.
    ///
    /// The two may count different numbers of frames in a second, as for video at 50 Hz with a generator at 25. So
    /// the take's are read only where their seconds change. Nothing if the take has no such place.
    pub fn time_in(self, frames: &[Frame], video_rate: f64) -> Option<f64> {
        let stamp = |frame: &Frame| Some((frame.time?, Self::parse(frame.timecode.as_deref()?)?));
        let stamps: Vec<(f64, Self)> = frames.iter().filter_map(stamp).collect();
        let period = median(stamps.array_windows().map(|[before, after]| after.0 - before.0))?;
        let start = self.elapsed(video_rate, self.is_drop_frame);
        let estimates = stamps.array_windows().filter_map(|&[(before, old), (after, new)]| {
            let is_new_second =
                new.seconds != old.seconds && new.frames == 0 && after - before < 1.5 * period;
            let ahead = new.elapsed(video_rate, self.is_drop_frame) - start;
            let ahead = ahead - SECONDS_A_DAY * (ahead / SECONDS_A_DAY).round();
            is_new_second.then_some(before.midpoint(after) - ahead)
        });
        median(estimates)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropped_frame_numbers_keep_timecode_near_the_clock() {
        let elapsed = |text| Timecode::parse(text).unwrap().elapsed(30_000.0 / 1001.0, text.contains(';'));
        assert!((elapsed("01:00:00;00") - 107_892.0 * 1.001 / 30.0).abs() < 1e-9);
        assert!((elapsed("00:01:00;02") - elapsed("00:00:59;29") - 1.001 / 30.0).abs() < 1e-9);
        assert!((elapsed("01:00:00:00") - 3603.6).abs() < 1e-9);
    }

    #[test]
    fn a_video_is_placed_in_a_take_across_midnight_and_at_another_rate() {
        let frame = |number: i64| {
            let count = (86_398 * 25 + number / 4) % (86_400 * 25);
            let second = count / 25;
            let code = format!(
                "{}:{}:{}:{}.{}",
                second / 3600,
                second / 60 % 60,
                second % 60,
                count % 25,
                number % 4
            );
            Frame { timecode: Some(code), ..Frame::new(number, Some(100.0)) }
        };
        let take: Vec<Frame> = (0..600).map(frame).collect();
        let found = Timecode::parse("23:59:59:10").unwrap().time_in(&take, 50.0).unwrap();
        assert!((found - 1.2).abs() < 0.0051, "{found}");
    }
}
