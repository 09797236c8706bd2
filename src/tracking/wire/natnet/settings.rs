//! Asking Motive for the settings that its frames do not carry.
//!
//! A reply does not say what it answers, so there is one question at a time, and a reply counts only if it is a value
//! that the question could have.

use std::time::{Duration, Instant};

use super::{REQUEST, encode};
use crate::tracking::Up;

/// How long a reply is waited for, and how often a question is asked, since either datagram may be lost.
const PATIENCE: Duration = Duration::from_millis(120);
const ATTEMPTS: u32 = 2;
/// The millimetres in a metre, a centimetre, a millimetre, an inch and a foot.
const KNOWN_UNITS: [f32; 5] = [1000.0, 10.0, 1.0, 25.4, 304.8];

/// What the server has said.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub rate: Option<f64>,
    pub up: Option<Up>,
    pub metres_per_unit: Option<f64>,
}

#[derive(Clone, Copy)]
enum Question {
    Rate,
    UpAxis,
    Units,
}

impl Question {
    fn request(self) -> Vec<u8> {
        let name: &[u8] = match self {
            Self::Rate => b"FrameRate\0",
            Self::UpAxis => b"UpAxis\0",
            Self::Units => b"UnitsToMillimeters\0",
        };
        encode(REQUEST, name)
    }

    /// The axis comes between the two whose answers could be taken for each other.
    fn next(self) -> Option<Self> {
        match self {
            Self::Rate => Some(Self::UpAxis),
            Self::UpAxis => Some(Self::Units),
            Self::Units => None,
        }
    }
}

struct Pending {
    question: Question,
    asked_at: Instant,
    attempts: u32,
}

/// The exchange of questions and replies. Each method returns the datagram to send next, if there is one.
#[derive(Default)]
pub struct Inquiry {
    pub settings: Settings,
    pending: Option<Pending>,
}

impl Inquiry {
    pub fn is_open(&self) -> bool {
        self.pending.is_some()
    }

    /// Starts with the first question, unless one is open.
    pub fn begin(&mut self, now: Instant) -> Option<Vec<u8>> {
        if self.is_open() { None } else { self.ask(Some(Question::Rate), now) }
    }

    pub fn take_reply(&mut self, reply: [u8; 4], now: Instant) -> Option<Vec<u8>> {
        let question = self.pending.as_ref()?.question;
        let number = f32::from_le_bytes(reply);
        match (question, u32::from_le_bytes(reply)) {
            (Question::Rate, _) if (1.0..1e5).contains(&number) => self.settings.rate = Some(number.into()),
            (Question::UpAxis, 1) => self.settings.up = Some(Up::Y),
            (Question::UpAxis, 2) => self.settings.up = Some(Up::Z),
            (Question::Units, _) if KNOWN_UNITS.contains(&number) => {
                self.settings.metres_per_unit = Some(f64::from(number) / 1000.0)
            }
            _ => return None,
        }
        self.ask(question.next(), now)
    }

    /// Goes on to the next question, as when the server has not understood this one.
    pub fn skip(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.ask(self.pending.as_ref()?.question.next(), now)
    }

    /// Repeats or gives up a question whose reply is overdue.
    pub fn check_time(&mut self, now: Instant) -> Option<Vec<u8>> {
        let pending = self.pending.as_mut().filter(|pending| now - pending.asked_at > PATIENCE)?;
        if pending.attempts == ATTEMPTS {
            return self.skip(now);
        }
        pending.attempts += 1;
        pending.asked_at = now;
        Some(pending.question.request())
    }

    fn ask(&mut self, question: Option<Question>, now: Instant) -> Option<Vec<u8>> {
        self.pending = question.map(|question| Pending { question, asked_at: now, attempts: 1 });
        question.map(Question::request)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_question_is_repeated_and_its_late_reply_is_not_taken_for_the_next() {
        let start = Instant::now();
        let later = start + 2 * PATIENCE;
        let mut inquiry = Inquiry::default();
        assert_eq!(inquiry.begin(start), Some(b"\x02\0\x0a\0FrameRate\0".to_vec()));
        assert_eq!(inquiry.check_time(start), None);
        assert_eq!(inquiry.check_time(later), Some(Question::Rate.request()));
        let replies = [1000f32.to_le_bytes(), 1000f32.to_le_bytes(), 2u32.to_le_bytes(), 1f32.to_le_bytes()];
        replies.into_iter().for_each(|reply| _ = inquiry.take_reply(reply, later));
        assert!(!inquiry.is_open());
        assert_eq!(
            inquiry.settings,
            Settings { rate: Some(1000.0), up: Some(Up::Z), metres_per_unit: Some(0.001) }
        );
    }
}
