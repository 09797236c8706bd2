//! Saving every edit without making the frame loop wait.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{Error, ProjectWriter};
use crate::editor::Unsaved;
use crate::proxy::Event;

/// Writes the newest proxy on a thread of its own, and keeps trying while the disk refuses.
pub(crate) struct Autosave {
    edits: mpsc::Sender<Unsaved>,
    trouble: Arc<Mutex<Option<String>>>,
    /// Tells when all the events that were sent so far have been written.
    receipt: Receipt,
    thread: JoinHandle<Result<(), Error>>,
}

/// The editor keeps the units that it began with. `factor` takes them to the project's, which a new scale changes.
fn write(writer: &mut ProjectWriter, unsaved: &Unsaved, factor: &mut f64) -> Result<(), Error> {
    let mut events: Vec<Event> = unsaved.events.clone();
    events.iter_mut().for_each(|event| event.scale(*factor));
    writer.save(&events, unsaved.snapshot.clone().scaled(*factor))?;
    *factor = unsaved.snapshot.scale.factor;
    Ok(())
}

/// Tells whether the edits that were made before it have reached the disk.
#[derive(Clone)]
pub(crate) struct Receipt {
    awaited: usize,
    written: Arc<AtomicUsize>,
}

impl Receipt {
    pub fn is_saved(&self) -> bool {
        self.written.load(Ordering::Acquire) >= self.awaited
    }
}

impl Autosave {
    pub fn start(mut writer: ProjectWriter) -> Self {
        let (edits, inbox) = mpsc::channel();
        let trouble = Arc::new(Mutex::new(None));
        let report = Arc::clone(&trouble);
        let receipt = Receipt { awaited: 0, written: Arc::default() };
        let written = Arc::clone(&receipt.written);
        let thread = thread::spawn(move || {
            let mut unsaved = None;
            let mut factor = 1.0;
            loop {
                let arrived = inbox.recv_timeout(Duration::from_secs(1));
                let is_last_chance = matches!(arrived, Err(mpsc::RecvTimeoutError::Disconnected));
                unsaved = unsaved.into_iter().chain(arrived).chain(inbox.try_iter()).reduce(Unsaved::then);
                let outcome =
                    unsaved.as_ref().map_or(Ok(()), |unsaved| write(&mut writer, unsaved, &mut factor));
                if is_last_chance {
                    return outcome;
                }
                if let Some(saved) = unsaved.take_if(|_| outcome.is_ok()) {
                    written.fetch_add(saved.events.len(), Ordering::Release);
                }
                if let Ok(mut report) = report.lock() {
                    *report = outcome.err().map(|error| error.to_string());
                }
            }
        });
        Self { edits, trouble, receipt, thread }
    }

    pub fn receipt(&self) -> Receipt {
        self.receipt.clone()
    }

    pub fn save(&mut self, unsaved: Unsaved) {
        self.receipt.awaited += unsaved.events.len();
        // The thread outlives this sender unless it panicked, which `finish` reports.
        let _ = self.edits.send(unsaved);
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
