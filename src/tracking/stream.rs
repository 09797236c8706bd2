use std::sync::Arc;
use std::time::Duration;

use super::queue::Queue;
use super::serve::play;
use super::worker::Worker;
use super::{Backlog, Error, Event, Replay, Source, Statistics, Take, Up, live};

/// How to read a source.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StreamOptions {
    /// Frames a second, for a source that does not say.
    pub rate: Option<f64>,
    /// The vertical axis, for a source that does not say.
    pub up: Option<Up>,
    /// By default, only the newest frame waits.
    pub backlog: Backlog,
    /// Whether a take plays at its own rate, which is the default, or as fast as it is read.
    pub real_time: bool,
}

impl Default for StreamOptions {
    fn default() -> Self {
        Self { rate: None, up: None, backlog: Backlog::Newest(1), real_time: true }
    }
}

/// Frames from a live system or a take, received on a thread of their own.
pub struct Stream {
    queue: Arc<Queue>,
    source: Source,
    _worker: Option<Worker>,
}

impl Stream {
    /// Starts receiving. A busy port or an unreadable take fails here; a server's faults come from [`Self::next`].
    pub fn open(source: &Source, options: StreamOptions) -> Result<Self, Error> {
        let is_instant = matches!(source, Source::Take(_)) && !options.real_time;
        let queue = Arc::new(Queue::new(if is_instant { Backlog::All } else { options.backlog }));
        let feed = Arc::clone(&queue);
        match source {
            Source::Live(address) => {
                let (address, worker) = live::start(address, options, feed)?;
                Ok(Self { queue, source: Source::Live(address), _worker: Some(worker) })
            }
            Source::Take(path) => {
                let mut take = Take::read(path, options)?;
                take.warnings.drain(..).for_each(|warning| queue.notify(warning));
                let worker = if is_instant {
                    take.frames.into_iter().for_each(|frame| queue.push(frame));
                    queue.end(Ok(()));
                    None
                } else {
                    Some(Worker::spawn(async move {
                        let outcome = play(&take, Replay::default(), |frame| {
                            feed.push(frame);
                            Ok(())
                        });
                        feed.end(outcome.await);
                        Ok(())
                    })?)
                };
                Ok(Self { queue, source: source.clone(), _worker: worker })
            }
        }
    }

    /// The next event, or nothing if none comes within `patience`.
    pub fn next(&self, patience: Duration) -> Result<Option<Event>, Error> {
        self.queue.pop(patience)
    }

    /// How the stream has fared so far.
    pub fn statistics(&self) -> Statistics {
        self.queue.statistics()
    }

    /// What is being read, with the port that was really taken if 0 was asked for.
    pub fn source(&self) -> &Source {
        &self.source
    }
}
