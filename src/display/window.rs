//! A resizable desktop window, whose events are pumped by the frame loop.

use std::rc::Rc;
use std::time::Duration;

use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::{WindowAttributes, WindowId};

use super::Error;
use crate::capture::Capture;
use crate::gpu::{Commands, Swapchain};
use crate::render::{Frame, Pace, Renderer};

/// Takes what winit calls back with.
#[derive(Default)]
struct Inbox {
    wanted: Option<WindowAttributes>,
    made: Option<Result<winit::window::Window, winit::error::OsError>>,
    events: Vec<WindowEvent>,
}

impl ApplicationHandler for Inbox {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.made = self.wanted.take().map(|attributes| event_loop.create_window(attributes));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.events.push(event);
    }
}

pub(crate) struct Window<'a> {
    commands: Commands,
    renderer: Renderer<'a>,
    swapchain: Swapchain,
    window: Rc<winit::window::Window>,
    inbox: Inbox,
    event_loop: EventLoop<()>,
}

impl<'a> Window<'a> {
    pub fn open(title: &str, capture: &'a Capture) -> Result<Self, Error> {
        // winit's messages begin with a place in its own source.
        let no_display = |error: &dyn std::error::Error| {
            Error::NoDisplay(
                error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').to_owned(),
            )
        };
        let mut event_loop = EventLoop::new().map_err(|error| no_display(&error))?;
        let attributes =
            WindowAttributes::default().with_title(title).with_inner_size(LogicalSize::new(1280, 720));
        let mut inbox = Inbox { wanted: Some(attributes), ..Inbox::default() };
        let window = loop {
            let status = event_loop.pump_app_events(Some(Duration::ZERO), &mut inbox);
            match (inbox.made.take(), status) {
                (Some(made), _) => break Rc::new(made.map_err(|error| no_display(&error))?),
                (None, PumpStatus::Exit(_)) => return Err(Error::NoDisplay("the display closed".into())),
                (None, PumpStatus::Continue) => {}
            }
        };
        let swapchain = Swapchain::new(Rc::clone(&window))?;
        let mut commands = Commands::new(swapchain.gpu())?;
        let mut renderer = Renderer::new(swapchain.gpu(), capture)?;
        renderer.stream_photos(&mut commands)?;
        commands.finish()?;
        Ok(Self { commands, renderer, swapchain, window, inbox, event_loop })
    }

    /// What has happened since the last call, waiting at most `patience` for something to.
    pub fn events(&mut self, patience: Duration) -> Vec<WindowEvent> {
        if let PumpStatus::Exit(_) = self.event_loop.pump_app_events(Some(patience), &mut self.inbox) {
            self.inbox.events.push(WindowEvent::CloseRequested);
        }
        std::mem::take(&mut self.inbox.events)
    }

    /// In physical pixels.
    pub fn size(&self) -> UVec2 {
        UVec2::from(<[u32; 2]>::from(self.window.inner_size())).max(UVec2::ONE)
    }

    pub fn renderer(&self) -> &Renderer<'a> {
        &self.renderer
    }

    /// Shows a frame, and says whether the window could take one.
    pub fn show(&mut self, frame: &Frame) -> Result<bool, Error> {
        Ok(self.swapchain.present(&mut self.commands, |commands, target| {
            self.renderer.draw(commands, frame, target, Pace::Live)
        })?)
    }
}
