//! Saving every edit without making the frame loop wait.

use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{Error, ProjectWriter};
use crate::geometry::Mesh;

/// Writes the newest proxy on a thread of its own, and keeps trying while the disk refuses.
pub(crate) struct Autosave {
    edits: mpsc::Sender<Mesh>,
    trouble: Arc<Mutex<Option<String>>>,
    thread: JoinHandle<Result<(), Error>>,
}

impl Autosave {
    pub fn start(mut writer: ProjectWriter) -> Self {
        let (edits, inbox) = mpsc::channel::<Mesh>();
        let trouble = Arc::new(Mutex::new(None));
        let report = Arc::clone(&trouble);
        let thread = thread::spawn(move || {
            let mut unsaved = None;
            loop {
                let arrived = inbox.recv_timeout(Duration::from_secs(1));
                let is_last_chance = arrived == Err(mpsc::RecvTimeoutError::Disconnected);
                unsaved = inbox.try_iter().last().or(arrived.ok()).or(unsaved);
                let outcome = unsaved.clone().map_or(Ok(()), |mesh| writer.set_proxy(mesh));
                if is_last_chance {
                    return outcome;
                }
                unsaved.take_if(|_| outcome.is_ok());
                if let Ok(mut report) = report.lock() {
                    *report = outcome.err().map(|error| error.to_string());
                }
            }
        });
        Self { edits, trouble, thread }
    }

    pub fn save(&self, mesh: Mesh) {
        // The thread outlives this sender unless it panicked, which `finish` reports.
        let _ = self.edits.send(mesh);
    }

    /// Why the last edit is not yet on disk.
    pub fn trouble(&self) -> Option<String> {
        self.trouble.lock().ok()?.clone()
    }

    /// Waits for the last edit to reach the disk.
    pub fn finish(self) -> Result<(), Error> {
        drop(self.edits);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
