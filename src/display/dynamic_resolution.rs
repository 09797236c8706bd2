//! Holding a frame rate by drawing fewer pixels.

use std::time::Duration;

use crate::gpu::Commands;

/// The shares of a picture's side. They are few, because each change makes new images.
const SCALES: [f64; 6] = [1.0, 0.84, 0.7, 0.56, 0.44, 0.33];
/// How many frames in a row must be late before the scale falls, and early before it rises.
const PATIENCE: [u32; 2] = [2, 45];

#[derive(Default)]
pub(super) struct DynamicResolution {
    level: usize,
    streaks: [u32; 2],
    /// The submissions that drew a frame at this level, and whose times are not yet known.
    watched: Vec<u64>,
}

impl DynamicResolution {
    pub fn scale(&self) -> f64 {
        SCALES[self.level]
    }

    /// Says that the next steps draw a frame at [`Self::scale`].
    pub fn watch(&mut self, commands: &Commands) {
        /// A GPU with no clock never tells.
        const MOST_WATCHED: usize = 8;
        self.watched.insert(0, commands.submission());
        self.watched.truncate(MOST_WATCHED);
    }

    /// Takes in how long the GPU needed for the watched frames that it has finished, each of which had `budget`.
    pub fn observe(&mut self, commands: &mut Commands, budget: Duration) {
        for timing in commands.take_timings() {
            if self.watched.contains(&timing.submission) {
                self.note(timing.total.div_duration_f64(budget));
            }
        }
    }

    /// Notes the share of its time that a frame took.
    fn note(&mut self, load: f64) {
        let finer = self.level.saturating_sub(1);
        let would_fit = load * (SCALES[finer] / self.scale()).powi(2) < 0.7;
        self.streaks = [(load > 0.9, self.streaks[0]), (would_fit, self.streaks[1])]
            .map(|(holds, streak)| if holds { streak + 1 } else { 0 });
        if self.streaks[0] >= PATIENCE[0] {
            *self = Self { level: (self.level + 1).min(SCALES.len() - 1), ..Self::default() };
        } else if self.streaks[1] >= PATIENCE[1] {
            *self = Self { level: finer, ..Self::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_the_finest_scale_that_fits_and_recovers() {
        let mut resolution = DynamicResolution::default();
        for (full_load, expected) in [(2.0, 0.56), (0.3, 1.0)] {
            (0..400).for_each(|_| resolution.note(full_load * resolution.scale().powi(2)));
            assert_eq!(resolution.scale(), expected);
        }
    }
}
