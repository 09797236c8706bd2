//! Frames in a window, or in two: one for each projector.

use std::time::Duration;

use glam::IVec2;

use super::dynamic_resolution::DynamicResolution;
use super::{Desktop, Error};
use crate::gpu::{Commands, Pacing, Swapchain};
use crate::project::Project;
use crate::render::{Frame, Pace, Renderer, Stereo};

/// What a frame may take while things move.
const FLUID: Duration = Duration::from_millis(40);

pub(crate) struct Window<'a> {
    commands: Commands,
    renderer: Renderer<'a>,
    swapchains: Vec<Swapchain>,
    /// Where the last frame was shown on its monitor.
    origin: IVec2,
    resolution: DynamicResolution,
    is_reduced: bool,
    pub desktop: Desktop,
}

impl<'a> Window<'a> {
    pub fn open(title: &str, monitors: &[String], project: &'a Project) -> Result<Self, Error> {
        let desktop = Desktop::open(title, monitors)?;
        let mut swapchains = vec![Swapchain::new(desktop.windows[0].clone())?];
        let gpu = swapchains[0].gpu().clone();
        swapchains.extend(
            desktop
                .windows
                .get(1)
                .map(|second| Swapchain::on(&gpu, second.clone(), Pacing::Monitor))
                .transpose()?,
        );
        let mut commands = Commands::new(&gpu);
        let mut renderer = Renderer::new(&project.capture, &project.lumigraph);
        renderer.stream_photos(&mut commands)?;
        commands.finish()?;
        Ok(Self {
            commands,
            renderer,
            swapchains,
            origin: IVec2::ZERO,
            resolution: DynamicResolution::default(),
            is_reduced: false,
            desktop,
        })
    }

    pub fn renderer(&self) -> &Renderer<'a> {
        &self.renderer
    }

    /// In a debug build, takes in the shaders that have been edited, and says whether any were.
    pub fn reload_shaders(&mut self) -> bool {
        self.commands.reload_shaders()
    }

    /// Whether each eye has a window of its own.
    pub fn is_split(&self) -> bool {
        self.swapchains.len() == 2
    }

    /// Whether interlaced rows may now be on the wrong lines. Not every window manager sends word of a move.
    pub fn has_moved(&self) -> bool {
        self.desktop.origin() != self.origin
    }

    /// Whether the last frame's lumigraph was drawn small, to keep up.
    pub fn is_reduced(&self) -> bool {
        self.is_reduced
    }

    /// Shows a frame, and says whether the window could take one.
    pub fn show(&mut self, frame: Frame, is_moving: bool) -> Result<bool, Error> {
        let is_scaled = is_moving && frame.blends_photos();
        let frame = &Frame { detail: if is_scaled { self.resolution.scale() } else { 1.0 }, ..frame };
        self.is_reduced = frame.detail < 1.0;
        if is_scaled {
            self.resolution.watch(&self.commands);
        }
        let layouts = if self.is_split() { vec![Stereo::Left, Stereo::Right] } else { vec![frame.stereo] };
        let mut eyes = None;
        let mut was_shown = false;
        self.origin = self.desktop.origin();
        for (swapchain, layout) in self.swapchains.iter_mut().zip(layouts) {
            was_shown |= swapchain.present(&mut self.commands, |commands, target| -> Result<(), Error> {
                let eyes = match &eyes {
                    Some(eyes) => eyes,
                    None => eyes.insert(self.renderer.draw(
                        commands,
                        frame,
                        layout.eye_size(target.size()),
                        Pace::Live,
                    )?),
                };
                Ok(layout.compose(commands, eyes, target, self.origin)?)
            })?;
        }
        self.resolution.observe(&mut self.commands, FLUID);
        Ok(was_shown)
    }
}
