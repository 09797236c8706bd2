use std::collections::hash_map::{Entry, HashMap};

use glam::UVec2;

use super::COLOUR;
use super::uniforms::{CameraData, Space, linear};
use crate::geometry::Camera;
use crate::gpu::{Commands, Draw, Error, Format, Gpu, Image, Pass, Pipeline, Raster, Shader};

const BACKGROUND: [u8; 4] = [24, 26, 31, 255];

/// Which of a frame's canvases one is: an eye, 0 being the left, and what it is for.
pub(super) type Slot = (usize, &'static str);

/// The images that passes draw to, and the pipelines that are made when first needed, kept from frame to frame.
pub(super) struct Targets {
    gpu: Gpu,
    space: Space,
    images: HashMap<(Slot, &'static str), Option<Image>>,
    pipelines: HashMap<(*const Shader, Vec<Format>), Pipeline>,
}

impl Targets {
    pub fn new(gpu: &Gpu, space: Space) -> Self {
        Self { gpu: gpu.clone(), space, images: HashMap::new(), pipelines: HashMap::new() }
    }

    /// With no `raster`, a compute pipeline. A shader is drawn to the same formats in one way only.
    pub fn pipeline(&mut self, shader: &'static Shader, raster: Option<Raster>) -> Result<Pipeline, Error> {
        Ok(match self.pipelines.entry((shader, raster.unwrap_or_default().colours.into())) {
            Entry::Occupied(made) => made.get().clone(),
            Entry::Vacant(slot) => slot
                .insert(match raster {
                    Some(raster) => Pipeline::graphics(&self.gpu, shader, raster)?,
                    None => Pipeline::compute(&self.gpu, shader)?,
                })
                .clone(),
        })
    }

    pub fn image(
        &mut self,
        slot: Slot,
        name: &'static str,
        format: Format,
        size: UVec2,
    ) -> Result<Image, Error> {
        Image::reuse(self.images.entry((slot, name)).or_default(), &self.gpu, name, format, size)
    }

    /// An array of at least so many depth images.
    pub fn depth_layers(
        &mut self,
        slot: Slot,
        name: &'static str,
        size: UVec2,
        count: usize,
    ) -> Result<Image, Error> {
        let (slot, count) = (self.images.entry((slot, name)).or_default(), count.max(1) as u32);
        let image = match slot.take().filter(|image| image.size() == size && image.layers() >= count) {
            Some(image) => image,
            None => Image::new(&self.gpu, name, Image::DEPTH, size, Some(count))?,
        };
        Ok(slot.insert(image).clone())
    }

    pub fn canvas(&mut self, slot: Slot, eye: &Camera, size: UVec2) -> Result<Canvas, Error> {
        let camera = Camera { lens: eye.lens.fitted(size), ..*eye };
        let filled = eye.lens.size.as_dvec2() * camera.lens.focal / eye.lens.focal;
        let margin = ((size.as_dvec2() - filled) / 2.0).round().as_uvec2();
        Ok(Canvas {
            slot,
            colour: self.image(slot, "an eye's picture", COLOUR, size)?,
            depth: self.image(slot, "an eye's depth", Image::DEPTH, size)?,
            data: self.space.camera(&camera),
            camera,
            window: [margin, size - margin],
            zoom: (size.min_element() as f32 / 720.0).clamp(0.8, 4.0),
        })
    }
}

/// One eye's picture while it is drawn.
pub(super) struct Canvas {
    pub slot: Slot,
    pub colour: Image,
    pub depth: Image,
    /// The eye, with its lens fitted to the images.
    pub camera: Camera,
    pub data: CameraData,
    /// The corners of the part that the eye's own picture fills.
    pub window: [UVec2; 2],
    /// How much larger than on a picture 720 high lines and text should be.
    pub zoom: f32,
}

impl Canvas {
    /// Starts the picture afresh with these draws.
    pub fn fill(&self, commands: &mut Commands, depth: Option<&Image>, draws: &[Draw]) -> Result<(), Error> {
        let clear = Some(linear(BACKGROUND).to_array());
        commands
            .draw(Pass { colours: &[&self.colour], depth, clear, window: Some(self.window), layer: 0 }, draws)
    }

    /// Draws over what is there.
    pub fn overlay(&self, commands: &mut Commands, draws: &[Draw]) -> Result<(), Error> {
        commands.draw(Pass { colours: &[&self.colour], ..Pass::default() }, draws)
    }
}
