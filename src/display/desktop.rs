//! The station's windows, their places on the monitors, and their events, which the frame loop pumps.

use std::sync::Arc;
use std::time::Duration;

use glam::{IVec2, UVec2};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::monitor::MonitorHandle;
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::{Fullscreen, Window, WindowAttributes, WindowId};

use super::Error;

struct WindowRequest {
    title: String,
    /// The monitors to fill.
    monitors: Vec<String>,
}

/// Takes what winit calls back with.
#[derive(Default)]
struct Inbox {
    wanted: Option<WindowRequest>,
    made: Option<Result<Vec<Arc<Window>>, Error>>,
    events: Vec<WindowEvent>,
}

impl ApplicationHandler for Inbox {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.made = self.wanted.take().map(|WindowRequest { title, monitors }| {
            let make = |place: WindowAttributes| {
                event_loop.create_window(place.with_title(&title)).map(Arc::new).map_err(no_display)
            };
            places(&monitors, event_loop.available_monitors().collect())?.into_iter().map(make).collect()
        });
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.events.push(event);
    }
}

/// winit's messages begin with a place in its own source.
fn no_display(error: impl ToString) -> Error {
    Error::NoDisplay(
        error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').to_owned(),
    )
}

fn corners(monitor: &MonitorHandle) -> [IVec2; 2] {
    let corner = IVec2::from(<[i32; 2]>::from(monitor.position()));
    [corner, corner + IVec2::from(<[i32; 2]>::from(monitor.size()))]
}

fn covering([low, high]: [IVec2; 2]) -> WindowAttributes {
    WindowAttributes::default()
        .with_position(PhysicalPosition::new(low.x, low.y))
        .with_inner_size(PhysicalSize::new(high.x - low.x, high.y - low.y))
}

/// Where each window goes.
fn places(wanted: &[String], monitors: Vec<MonitorHandle>) -> Result<Vec<WindowAttributes>, Error> {
    let name = |monitor: &MonitorHandle| monitor.name().unwrap_or_default();
    let place = |wanted: &String| {
        if wanted == "all"
            && let Some(whole) = monitors.iter().map(corners).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        {
            return Ok(covering(whole).with_decorations(false));
        }
        let numbered = wanted.parse().ok().and_then(|number: usize| monitors.get(number));
        let monitor = numbered
            .or_else(|| monitors.iter().find(|monitor| name(monitor).eq_ignore_ascii_case(wanted)))
            .ok_or_else(|| {
                let known: Vec<_> = monitors
                    .iter()
                    .enumerate()
                    .map(|(number, monitor)| format!("{number} ({})", name(monitor)))
                    .collect();
                Error::NoSuchMonitor { wanted: wanted.clone(), known: known.join(", ") }
            })?;
        Ok(covering(corners(monitor)).with_fullscreen(Some(Fullscreen::Borderless(Some(monitor.clone())))))
    };
    match wanted.len() {
        0 => Ok(vec![WindowAttributes::default().with_inner_size(LogicalSize::new(1280, 720))]),
        1 | 2 => wanted.iter().map(place).collect(),
        _ => Err(Error::TooManyMonitors),
    }
}

pub(crate) struct Desktop {
    /// One, or one for each eye.
    pub(super) windows: Vec<Arc<Window>>,
    is_full_screen: bool,
    inbox: Inbox,
    event_loop: EventLoop<()>,
}

impl Desktop {
    pub fn open(title: &str, monitors: &[String]) -> Result<Self, Error> {
        Self::open_in(EventLoop::new().map_err(no_display)?, title, monitors)
    }

    /// One plain window, for a thread other than the main one.
    pub(super) fn open_on_this_thread(title: &str) -> Result<Self, Error> {
        if cfg!(not(any(windows, target_os = "linux"))) {
            return Err(no_display("this system allows windows only on the main thread"));
        }
        let mut builder = EventLoop::builder();
        #[cfg(windows)]
        winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
        // The same setting serves Wayland.
        #[cfg(target_os = "linux")]
        winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
        Self::open_in(builder.build().map_err(no_display)?, title, &[])
    }

    fn open_in(mut event_loop: EventLoop<()>, title: &str, monitors: &[String]) -> Result<Self, Error> {
        let mut inbox = Inbox {
            wanted: Some(WindowRequest { title: title.into(), monitors: monitors.into() }),
            ..Inbox::default()
        };
        loop {
            let status = event_loop.pump_app_events(Some(Duration::ZERO), &mut inbox);
            match (inbox.made.take(), status) {
                (Some(made), _) => {
                    return Ok(Self {
                        windows: made?,
                        is_full_screen: !monitors.is_empty(),
                        inbox,
                        event_loop,
                    });
                }
                (None, PumpStatus::Exit(_)) => return Err(no_display("the display closed")),
                (None, PumpStatus::Continue) => {}
            }
        }
    }

    /// What has happened since the last call, waiting at most `patience` for something to.
    pub fn events(&mut self, patience: Duration) -> Vec<WindowEvent> {
        if let PumpStatus::Exit(_) = self.event_loop.pump_app_events(Some(patience), &mut self.inbox) {
            self.inbox.events.push(WindowEvent::CloseRequested);
        }
        std::mem::take(&mut self.inbox.events)
    }

    /// The first, which has the keyboard.
    pub fn window(&self) -> &Arc<Window> {
        &self.windows[0]
    }

    /// In physical pixels, as all sizes here are.
    pub fn size(&self) -> UVec2 {
        UVec2::from(<[u32; 2]>::from(self.windows[0].inner_size())).max(UVec2::ONE)
    }

    /// The size that the window would have if it filled its screen.
    pub fn screen_size(&self) -> UVec2 {
        self.windows[0]
            .current_monitor()
            .map_or(UVec2::ONE, |monitor| <[u32; 2]>::from(monitor.size()).into())
            .max(self.size())
    }

    /// Where the picture's first pixel is on its monitor. Wayland tells no window that.
    pub(super) fn origin(&self) -> IVec2 {
        let window = &self.windows[0];
        let monitor = self.windows[0].current_monitor();
        let place = window.inner_position().ok().zip(monitor);
        place.map_or(IVec2::ZERO, |(place, monitor)| IVec2::new(place.x, place.y) - corners(&monitor)[0])
    }

    pub fn set_full_screen(&mut self, is_wanted: bool) {
        if std::mem::replace(&mut self.is_full_screen, is_wanted) != is_wanted {
            self.windows
                .iter()
                .for_each(|window| window.set_fullscreen(is_wanted.then_some(Fullscreen::Borderless(None))));
        }
    }
}
