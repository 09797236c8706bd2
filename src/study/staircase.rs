//! A transformed up-down staircase (Levitt, 1971) over a list of levels.

use super::definition::StaircaseRule;

#[derive(Clone, Debug)]
pub(super) struct Staircase {
    /// The index of the level that is to be shown.
    pub level: usize,
    highest: usize,
    /// Detections in a row since the last step.
    run: u32,
    last_step_was_up: Option<bool>,
    reversals: usize,
    trials: usize,
}

impl Staircase {
    pub fn new(levels: usize, is_rising: bool) -> Self {
        let highest = levels - 1;
        let level = if is_rising { 0 } else { highest };
        Self { level, highest, run: 0, last_step_was_up: None, reversals: 0, trials: 0 }
    }

    pub fn is_finished(&self, rule: &StaircaseRule) -> bool {
        self.reversals >= rule.reversals || self.trials >= rule.most_trials
    }

    /// The step that makes a reversal is already of the size that holds after it.
    pub fn answer(&mut self, is_detected: bool, rule: &StaircaseRule) {
        self.trials += 1;
        self.run += 1;
        if is_detected && self.run < rule.down {
            return;
        }
        self.run = 0;
        let is_up = !is_detected;
        self.reversals += usize::from(self.last_step_was_up.replace(is_up) == Some(!is_up));
        let step = rule.steps[self.reversals.min(rule.steps.len() - 1)];
        self.level = if is_up {
            self.level.saturating_add(step).min(self.highest)
        } else {
            self.level.saturating_sub(step)
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_down_one_up_shrinks_its_step_at_the_reversal_and_stops() {
        let rule = StaircaseRule { down: 2, steps: vec![4, 2, 1], reversals: 3, ..StaircaseRule::default() };
        let mut staircase = Staircase::new(11, false);
        let levels = [true, true, true, true, false, true, true, false].map(|is_detected| {
            assert!(!staircase.is_finished(&rule));
            staircase.answer(is_detected, &rule);
            staircase.level
        });
        assert_eq!(levels, [10, 6, 6, 2, 4, 4, 3, 4]);
        assert!(staircase.is_finished(&rule));
    }
}
