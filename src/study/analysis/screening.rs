//! Signs that a participant was careless or badly served, whatever the design. Nobody is left out unasked.

use super::{Analysis, grouped};
use crate::geometry::median;
use crate::study::answers::Answer;
use crate::study::log::Timing;

/// Nobody judges a picture faster.
const FASTEST_MS: f64 = 250.0;
/// From so many trials on, always giving one answer is a pattern.
const PATTERN_FROM: usize = 10;

type Test = fn(&Timing) -> bool;

impl Analysis {
    pub(super) fn flag(&mut self, participant: &str, how: &str) {
        self.warnings.push(format!(
            "{participant} may have been careless: {how}. `--without {participant}` leaves them out."
        ));
    }

    pub(super) fn screen(&mut self, rows: &[Answer]) {
        for (participant, own) in grouped(rows, |row| &row.participant) {
            let timings: Vec<Timing> = own.iter().filter_map(|row| row.timing).collect();
            let times = timings.iter().map(|timing| timing.response_ms).filter(|&time| time > 0.0);
            if let Some(usual) = median(times).filter(|&usual| usual < FASTEST_MS) {
                self.flag(participant, &format!("half of their answers took under {usual:.0} ms"));
            }
            if own.len() >= PATTERN_FROM
                && own.iter().all(|row| row.choice.is_some() && row.choice == own[0].choice)
            {
                self.flag(participant, "they always pressed the same button");
            }
            let troubles: [(&str, Test); 3] = [
                ("the page lost the focus", |timing| timing.focus_lost > 0),
                ("the browser dropped frames", |timing| timing.dropped_frames > 0),
                ("the stimuli did not fit in the window", |timing| timing.is_cut_off),
            ];
            for (trouble, has_it) in troubles {
                let count = timings.iter().filter(|timing| has_it(timing)).count();
                if 5 * count > own.len() {
                    self.warnings
                        .push(format!("For {participant}, {trouble} in {count} of {} trials.", own.len()));
                }
            }
        }
    }
}
