//! Frames in a window, or in two: one for each projector.

use std::time::Duration;

use glam::{IVec2, UVec2};

use super::dynamic_resolution::DynamicResolution;
use super::{Desktop, Error};
use crate::gpu::{Commands, Image, Pacing, Swapchain};
use crate::project::Project;
use crate::render::{Frame, Pace, Painting, PanelPainter, Renderer, Stereo};

/// What a frame may take while things move.
const FLUID: Duration = Duration::from_millis(40);

pub(crate) struct Window {
    commands: Commands,
    panels: PanelPainter,
    swapchains: Vec<Swapchain>,
    /// Where the last frame was shown on its monitor.
    origin: IVec2,
    resolution: DynamicResolution,
    is_reduced: bool,
    pub desktop: Desktop,
}

impl Window {
    pub fn open(title: &str, monitors: &[String]) -> Result<Self, Error> {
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
        Ok(Self {
            commands: Commands::new(&gpu),
            panels: PanelPainter::default(),
            swapchains,
            origin: IVec2::ZERO,
            resolution: DynamicResolution::default(),
            is_reduced: false,
            desktop,
        })
    }

    /// One that has begun to load a project's photos.
    pub fn renderer_for<'a>(&mut self, project: &'a Project) -> Result<Renderer<'a>, Error> {
        let mut renderer = Renderer::new(&project.capture, &project.lumigraph);
        renderer.stream_photos(&mut self.commands)?;
        self.commands.finish()?;
        Ok(renderer)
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

    /// Shows a frame, inside an interface if there is one, and says whether the window could take it.
    pub fn show(
        &mut self,
        renderer: &mut Renderer,
        frame: Frame,
        mut interface: Option<&mut Painting>,
        is_moving: bool,
    ) -> Result<bool, Error> {
        let is_scaled = is_moving && frame.blends_photos();
        let frame = &Frame { resolution: if is_scaled { self.resolution.scale() } else { 1.0 }, ..frame };
        self.is_reduced = frame.resolution < 1.0;
        if is_scaled {
            self.resolution.watch(&self.commands);
        }
        let was_shown = self.present(frame.stereo, |commands, panels, size| {
            let Some(painting) = &mut interface else {
                return Ok(renderer.draw(commands, frame, size, Pace::Live)?);
            };
            // The window may have shrunk since the interface was laid out.
            let low = painting.scene[0].min(size - 1);
            painting.scene = [low, painting.scene[1].clamp(low + 1, size)];
            let scenes = renderer.draw(commands, frame, painting.scene[1] - low, Pace::Live)?;
            Ok(panels.paint(
                commands,
                painting,
                size,
                &scenes[..1 + usize::from(frame.stereo.has_both_eyes())],
            )?)
        })?;
        self.resolution.observe(&mut self.commands, FLUID);
        Ok(was_shown)
    }

    /// Shows an interface that has no scene in it.
    pub fn show_page(&mut self, stereo: Stereo, page: &mut Painting) -> Result<bool, Error> {
        self.present(stereo, |commands, panels, size| Ok(panels.paint(commands, page, size, &[])?))
    }

    /// `draw` makes the eyes' pictures, at a size.
    fn present(
        &mut self,
        stereo: Stereo,
        mut draw: impl FnMut(&mut Commands, &mut PanelPainter, UVec2) -> Result<[Image; 2], Error>,
    ) -> Result<bool, Error> {
        let layouts = if self.is_split() { vec![Stereo::Left, Stereo::Right] } else { vec![stereo] };
        let mut eyes = None;
        let mut was_shown = false;
        self.origin = self.desktop.origin();
        for (swapchain, layout) in self.swapchains.iter_mut().zip(layouts) {
            was_shown |= swapchain.present(&mut self.commands, |commands, target| -> Result<(), Error> {
                let eyes = match &eyes {
                    Some(eyes) => eyes,
                    None => eyes.insert(draw(commands, &mut self.panels, layout.eye_size(target.size()))?),
                };
                Ok(layout.compose(commands, eyes, target, self.origin)?)
            })?;
        }
        Ok(was_shown)
    }
}
