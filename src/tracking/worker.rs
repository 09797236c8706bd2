//! A thread that runs one `tokio` task, so that callers need no runtime of their own.

use std::thread::{self, JoinHandle};

use tokio::sync::oneshot;

use super::Error;

/// Dropping it stops the task and closes its sockets.
pub(super) struct Worker {
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<Result<(), Error>>>,
}

impl Worker {
    pub fn spawn(task: impl Future<Output = Result<(), Error>> + Send + 'static) -> Result<Self, Error> {
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::Thread)?;
        let (stop, stopped) = oneshot::channel();
        let run = move || {
            runtime.block_on(async {
                tokio::select! {
                    outcome = task => outcome,
                    _ = stopped => Ok(()),
                }
            })
        };
        let thread = thread::Builder::new().name("tracking".into()).spawn(run).map_err(Error::Thread)?;
        Ok(Self { stop: Some(stop), thread: Some(thread) })
    }

    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the task to end by itself.
    pub fn join(mut self) -> Result<(), Error> {
        self.thread
            .take()
            .map_or(Ok(()), |thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop = None;
        self.thread.take().map(JoinHandle::join);
    }
}
