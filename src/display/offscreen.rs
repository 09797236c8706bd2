use glam::{IVec2, UVec2};
use image::RgbImage;

use crate::capture::Capture;
use crate::gpu::{Commands, Gpu, Image};
use crate::progress::Progress;
use crate::render::{COLOUR, Compositor, Error, Frame, Pace, Renderer};

/// Draws frames with no window.
pub struct Offscreen<'a> {
    commands: Commands,
    renderer: Renderer<'a>,
    compositor: Compositor,
    target: Option<Image>,
    progress: Progress<'a>,
}

impl<'a> Offscreen<'a> {
    /// Uses the best Vulkan device. Photos are loaded when a frame first needs them, with word to `progress`.
    pub fn new(capture: &'a Capture, progress: Progress<'a>) -> Result<Self, Error> {
        let gpu = Gpu::new()?;
        Ok(Self {
            commands: Commands::new(&gpu)?,
            renderer: Renderer::new(&gpu, capture)?,
            compositor: Compositor::default(),
            target: None,
            progress,
        })
    }

    /// The name of the device that draws.
    pub fn device_name(&self) -> &str {
        &self.commands.gpu().adapter.name
    }

    /// The picture of a frame, in sRGB, with each eye at the given size.
    pub fn picture(&mut self, frame: &Frame, eye_size: UVec2) -> Result<RgbImage, Error> {
        let target = self.record(frame, eye_size)?;
        let texels = self.commands.read_image(&target)?;
        let rgb = texels.as_chunks().0.iter().flat_map(|&[b, g, r, _]| [r, g, b]).collect();
        Ok(RgbImage::from_raw(target.size().x, target.size().y, rgb).expect("every texel was read"))
    }

    /// Draws a frame and waits for it, without reading it back: the work of a window's frame, for timing.
    pub fn draw(&mut self, frame: &Frame, eye_size: UVec2) -> Result<(), Error> {
        self.record(frame, eye_size)?;
        Ok(self.commands.finish()?)
    }

    fn record(&mut self, frame: &Frame, eye_size: UVec2) -> Result<Image, Error> {
        let size = frame.stereo.target_size(eye_size);
        let target = Image::reuse(&mut self.target, self.commands.gpu(), "the picture", COLOUR, size)?;
        self.renderer.load_photos(&mut self.commands, frame, self.progress)?;
        let eyes = self.renderer.draw(&mut self.commands, frame, eye_size, Pace::Still)?;
        self.compositor.draw(&mut self.commands, frame.stereo, &eyes, &target, IVec2::ZERO)?;
        Ok(target)
    }
}
