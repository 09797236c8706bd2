use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use super::feed::Feed;
use super::queue::Queue;
use super::serve::Pacer;
use super::take::TakeFile;
use super::worker::Worker;
use super::{Assumptions, Backlog, Error, Event, Frame, Rig, Source, Statistics, TrackedCamera, live};

/// How to read a source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamOptions {
    /// For a source that does not say.
    pub assumed: Assumptions,
    /// Its bodies are found among each frame's markers.
    pub rig: Rig,
    /// Its pose is added to each frame, as the last body.
    pub camera: Option<TrackedCamera>,
    /// By default, only the newest frame waits.
    pub backlog: Backlog,
    /// Whether a take plays at its own rate, which is the default, or as fast as it is read.
    pub real_time: bool,
}

impl Default for StreamOptions {
    fn default() -> Self {
        Self {
            assumed: Assumptions::default(),
            rig: Rig::default(),
            camera: None,
            backlog: Backlog::Newest(1),
            real_time: true,
        }
    }
}

/// Frames from a live system or a take, received on a thread of their own.
///
/// Once a server has answered, losing it is no error: the stream says so, and keeps trying.
pub struct Stream {
    queue: Arc<Queue>,
    source: Source,
    _worker: Option<Worker>,
    /// For a take that plays as fast as it is read.
    unread: Option<Mutex<Unread>>,
}

struct Unread {
    frames: mpsc::Receiver<Frame>,
    feed: Feed,
}

impl Stream {
    /// Starts receiving. A busy port or an unreadable take fails here; a server's faults come from [`Self::next`].
    pub fn open(source: &Source, options: StreamOptions) -> Result<Self, Error> {
        let is_instant = matches!(source, Source::Take(_)) && !options.real_time;
        let queue = Arc::new(Queue::new(if is_instant { Backlog::All } else { options.backlog }));
        let mut feed = Feed::new(Arc::clone(&queue), &options.rig, options.camera);
        let file = match source {
            Source::Take(path) => TakeFile::open(path, options.assumed)?,
            Source::Live(address) => {
                let (address, worker) = live::start(address, options.assumed, feed)?;
                return Ok(Self {
                    queue,
                    source: Source::Live(address),
                    _worker: Some(worker),
                    unread: None,
                });
            }
        };
        // It is read through once, so that a fault near its end is met before anything has been done with it.
        file.each_frame(drop)?.into_iter().for_each(|warning| queue.notify(warning));
        let frames = file.into_frames();
        if is_instant {
            return Ok(Self {
                queue,
                source: source.clone(),
                _worker: None,
                unread: Some(Unread { frames, feed }.into()),
            });
        }
        let worker = Worker::spawn(async move {
            let mut pacer = None;
            for frame in frames {
                pacer.get_or_insert_with(|| Pacer::new(1.0)).wait_for(&frame).await;
                feed.push(frame);
            }
            feed.end(Ok(()));
            Ok(())
        })?;
        Ok(Self { queue, source: source.clone(), _worker: Some(worker), unread: None })
    }

    /// The next event, or nothing if none comes within `patience`.
    pub fn next(&self, patience: Duration) -> Result<Option<Event>, Error> {
        if let Some(unread) = &self.unread {
            let Unread { frames, feed } = &mut *unread.lock().unwrap_or_else(PoisonError::into_inner);
            match frames.recv() {
                Ok(frame) => feed.push(frame),
                Err(_) => feed.end(Ok(())),
            }
        }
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
