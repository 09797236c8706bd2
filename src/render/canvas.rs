use glam::UVec2;

use super::COLOUR;
use super::uniforms::{CameraData, Space, linear};
use crate::geometry::Camera;
use crate::gpu::{Commands, Draw, Error, Gpu, Image, Pass};

const BACKGROUND: [u8; 4] = [24, 26, 31, 255];

/// One eye's picture while it is drawn.
pub(super) struct Canvas {
    pub colour: Image,
    pub depth: Image,
    /// The eye, with its lens fitted to the images.
    pub camera: Camera,
    pub data: CameraData,
    /// The corners of the part that the eye's own picture fills.
    pub window: [UVec2; 2],
}

impl Canvas {
    /// Takes its images from `slots` if they have the right size.
    pub fn new(
        gpu: &Gpu,
        space: Space,
        eye: &Camera,
        size: UVec2,
        slots: &mut [Option<Image>; 2],
    ) -> Result<Self, Error> {
        let camera = Camera { lens: eye.lens.fitted(size), ..*eye };
        let filled = eye.lens.size.as_dvec2() * camera.lens.focal / eye.lens.focal;
        let margin = ((size.as_dvec2() - filled) / 2.0).round().as_uvec2();
        Ok(Self {
            colour: Image::reuse(&mut slots[0], gpu, "an eye's picture", COLOUR, size)?,
            depth: Image::reuse(&mut slots[1], gpu, "an eye's depth", Image::DEPTH, size)?,
            data: space.camera(&camera),
            camera,
            window: [margin, size - margin],
        })
    }

    /// Starts the picture afresh with these draws.
    pub fn fill(&self, commands: &mut Commands, depth: Option<&Image>, draws: &[Draw]) -> Result<(), Error> {
        let clear = Some(linear(BACKGROUND).to_array());
        commands
            .draw(Pass { colours: &[&self.colour], depth, clear, window: Some(self.window), layer: 0 }, draws)
    }

    /// How much larger than on a picture 720 high lines and text should be.
    pub fn zoom(&self) -> f32 {
        (self.colour.size().min_element() as f32 / 720.0).clamp(0.8, 4.0)
    }
}
