//! The hand-over from the thread that receives frames to whoever reads them.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Error, Frame};

/// What a [`Stream`](super::Stream) has to tell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The next frame.
    Frame(Frame),
    /// Something that the user should know, which does not stop the stream.
    Notice(String),
    /// The take is over.
    End,
}

/// What becomes of frames that the reader has not yet taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backlog {
    /// At most so many wait. One more overtakes them all, so that a slow reader does not stay behind.
    Newest(usize),
    /// All wait, as a recording needs.
    All,
}

/// How a stream has fared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// How many frames have been received.
    pub frames: u64,
    /// Frames that never came, by the gaps in their numbers.
    pub dropped: u64,
    /// Frames that were overtaken while they waited for a slow reader.
    pub overtaken: u64,
    /// Datagrams that were not of the protocol.
    pub strays: u64,
    /// Times that the server was lost and found again.
    pub reconnections: u64,
    /// When the last frame came.
    pub last_arrival: Option<Instant>,
}

#[derive(Default)]
struct Waiting {
    frames: VecDeque<Frame>,
    notices: VecDeque<String>,
    outcome: Option<Result<(), Error>>,
    statistics: Statistics,
    last_number: Option<i64>,
}

impl Waiting {
    fn count(&mut self, number: i64) {
        let gap = self.last_number.replace(number).map_or(0, |last| number.saturating_sub(last).max(1) - 1);
        self.statistics.frames += 1;
        self.statistics.dropped = self.statistics.dropped.saturating_add(gap as u64);
        self.statistics.last_arrival = Some(Instant::now());
    }
}

pub(super) struct Queue {
    waiting: Mutex<Waiting>,
    arrival: Condvar,
    backlog: Backlog,
}

impl Queue {
    const MOST_NOTICES: usize = 64;

    pub fn new(backlog: Backlog) -> Self {
        Self { waiting: Mutex::default(), arrival: Condvar::new(), backlog }
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Waiting)) {
        change(&mut self.lock());
        self.arrival.notify_one();
    }

    /// Counts a frame that went elsewhere.
    pub fn count(&self, number: i64) {
        self.lock().count(number);
    }

    pub fn push(&self, frame: Frame) {
        self.change(|waiting| {
            waiting.count(frame.number);
            if matches!(self.backlog, Backlog::Newest(most) if waiting.frames.len() >= most) {
                waiting.statistics.overtaken += waiting.frames.drain(..).len() as u64;
            }
            waiting.frames.push_back(frame);
        });
    }

    pub fn notify(&self, notice: impl Into<String>) {
        self.change(|waiting| {
            if waiting.notices.len() == Self::MOST_NOTICES {
                waiting.notices.pop_front();
            }
            waiting.notices.push_back(notice.into());
        });
    }

    /// Counts a datagram that was skipped, and tells of the first.
    pub fn count_stray(&self, describe: impl FnOnce() -> String) {
        let mut waiting = self.lock();
        waiting.statistics.strays += 1;
        if waiting.statistics.strays == 1 {
            drop(waiting);
            self.notify(describe());
        }
    }

    pub fn count_reconnection(&self) {
        self.lock().statistics.reconnections += 1;
        self.notify("connected again");
    }

    /// The first outcome stands.
    pub fn end(&self, outcome: Result<(), Error>) {
        self.change(|waiting| waiting.outcome = waiting.outcome.take().or(Some(outcome)));
    }

    pub fn statistics(&self) -> Statistics {
        self.lock().statistics
    }

    pub fn pop(&self, patience: Duration) -> Result<Option<Event>, Error> {
        let is_quiet = |waiting: &mut Waiting| {
            waiting.frames.is_empty() && waiting.notices.is_empty() && waiting.outcome.is_none()
        };
        let (mut waiting, _) = self
            .arrival
            .wait_timeout_while(self.lock(), patience, is_quiet)
            .unwrap_or_else(PoisonError::into_inner);
        let next = waiting
            .notices
            .pop_front()
            .map(Event::Notice)
            .or_else(|| waiting.frames.pop_front().map(Event::Frame));
        match &mut waiting.outcome {
            Some(outcome) if next.is_none() => std::mem::replace(outcome, Ok(())).map(|()| Some(Event::End)),
            _ => Ok(next),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers_read(backlog: Backlog) -> (Vec<i64>, Statistics) {
        let queue = Queue::new(backlog);
        [1, 2, 5, 0].into_iter().for_each(|number| queue.push(Frame::new(number, None)));
        let next = || {
            if let Ok(Some(Event::Frame(frame))) = queue.pop(Duration::ZERO) {
                Some(frame.number)
            } else {
                None
            }
        };
        (std::iter::from_fn(next).collect(), queue.statistics())
    }

    #[test]
    fn a_slow_reader_gets_the_newest_and_a_recording_gets_all() {
        let (numbers, statistics) = numbers_read(Backlog::Newest(1));
        assert_eq!((numbers, statistics.overtaken, statistics.dropped), (vec![0], 3, 2));
        assert_eq!(numbers_read(Backlog::Newest(3)).0, [0]);
        assert_eq!(numbers_read(Backlog::All).0, [1, 2, 5, 0]);
    }
}
