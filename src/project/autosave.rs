//! Saving every edit without making the frame loop wait.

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
    thread: JoinHandle<Result<(), Error>>,
}

/// The editor keeps the units that it began with. `factor` takes them to the project's, which a new scale changes.
fn write(writer: &mut ProjectWriter, unsaved: &mut Unsaved, factor: &mut f64) -> Result<(), Error> {
    if let Some(wanted) = unsaved.scale {
        writer.scale(wanted / *factor)?;
        *factor = wanted;
        unsaved.scale = None;
    }
    let mut events: Vec<Event> = unsaved.events.clone();
    let mut mesh = unsaved.mesh.clone();
    events.iter_mut().for_each(|event| event.scale(*factor));
    mesh.vertices.iter_mut().for_each(|vertex| *vertex *= *factor);
    let mut figures = unsaved.figures.clone();
    figures.scale(*factor);
    writer.save(&events, mesh, figures)
}

impl Autosave {
    pub fn start(mut writer: ProjectWriter) -> Self {
        let (edits, inbox) = mpsc::channel();
        let trouble = Arc::new(Mutex::new(None));
        let report = Arc::clone(&trouble);
        let thread = thread::spawn(move || {
            let mut unsaved = None;
            let mut factor = 1.0;
            loop {
                let arrived = inbox.recv_timeout(Duration::from_secs(1));
                let is_last_chance = matches!(arrived, Err(mpsc::RecvTimeoutError::Disconnected));
                unsaved = unsaved.into_iter().chain(arrived).chain(inbox.try_iter()).reduce(Unsaved::then);
                let outcome =
                    unsaved.as_mut().map_or(Ok(()), |unsaved| write(&mut writer, unsaved, &mut factor));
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

    pub fn save(&self, unsaved: Unsaved) {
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
