//! The desktop window that shows a headset's left eye. It never holds the headset up.

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use winit::event::WindowEvent;
use winit::window::Window;

use super::{Desktop, Error};
use crate::gpu::{Commands, Gpu, Image, Pacing, Swapchain};
use crate::render::present;

const PERIOD: Duration = Duration::from_millis(40);

/// A window whose events are pumped on a thread of its own, since Windows blocks the pump for as long as a title bar is
/// held. Dropping it ends the thread.
pub(super) struct ThreadedWindow {
    pub window: Arc<Window>,
    events: mpsc::Receiver<WindowEvent>,
    /// The thread runs for as long as this is there.
    keep_running: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl ThreadedWindow {
    pub fn open(title: &str) -> Result<Self, Error> {
        let title = title.to_owned();
        let (report, opened) = mpsc::channel();
        let (forward, events) = mpsc::channel();
        let (keep_running, orders) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut desktop = match Desktop::open_on_this_thread(&title) {
                Ok(desktop) => desktop,
                Err(error) => return drop(report.send(Err(error))),
            };
            let _ = report.send(Ok(desktop.windows[0].clone()));
            while orders.try_recv() != Err(mpsc::TryRecvError::Disconnected) {
                desktop.events(PERIOD).into_iter().for_each(|event| drop(forward.send(event)));
            }
        });
        let window = opened.recv().map_err(|_| Error::NoDisplay("its thread stopped".into()))??;
        Ok(Self { window, events, keep_running: Some(keep_running), thread: Some(thread) })
    }
}

impl Drop for ThreadedWindow {
    fn drop(&mut self) {
        self.keep_running = None;
        self.thread.take().map(JoinHandle::join);
    }
}

pub(super) struct Mirror {
    /// Its own, so that its submissions neither wait for the headset's frames nor count among them.
    commands: Commands,
    swapchain: Swapchain,
    last_shown: Instant,
    window: ThreadedWindow,
}

impl Mirror {
    pub fn new(gpu: &Gpu, window: ThreadedWindow) -> Result<Self, Error> {
        Ok(Self {
            commands: Commands::new(gpu),
            swapchain: Swapchain::on(gpu, window.window.clone(), Pacing::None)?,
            last_shown: Instant::now(),
            window,
        })
    }

    /// What has happened since the last call.
    pub fn events(&self) -> Vec<WindowEvent> {
        self.window.events.try_iter().collect()
    }

    /// Shows a picture whose drawing has been submitted, unless one was shown a moment ago.
    pub fn show(&mut self, picture: &Image, brightness: f32) -> Result<(), Error> {
        if self.last_shown.elapsed() > PERIOD {
            self.swapchain.present(&mut self.commands, |commands, target| {
                present::fit(commands, picture, target, brightness)
            })?;
            self.last_shown = Instant::now();
        }
        Ok(())
    }
}
