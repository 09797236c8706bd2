//! The pictures that take a single draw: a photo, the test card, the proxy in clay, and the proxy with one texture.

use std::collections::HashMap;

use bytemuck::NoUninit;
use glam::UVec2;

use super::canvas::Slot;
use super::mesh::GpuMesh;
use super::photos::Layer;
use super::uniforms::{CameraData, PhotoData};
use super::{COLOUR, Canvas};
use crate::gpu::{Binding, Commands, Depth, Draw, Error, Gpu, Image, Mix, Pipeline, Raster, shaders};

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct OnePhoto {
    eye: CameraData,
    photo: PhotoData,
    row_shift: [f32; 6],
    layer: u32,
    padding: u32,
}

impl OnePhoto {
    fn new(canvas: &Canvas, (layer, photo): (u32, &Layer)) -> Self {
        Self { eye: canvas.data, photo: photo.data, row_shift: [0.0; 6], layer, padding: 0 }
    }
}

pub(super) struct Plain {
    photo: Pipeline,
    clay: Pipeline,
    textured: Pipeline,
    test_card: Pipeline,
    /// For each canvas, the settings of its last photo, and the picture that they gave.
    rectified: HashMap<Slot, (Vec<u8>, Option<Image>)>,
}

impl Plain {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let pipeline = |shader, depth| {
            Pipeline::graphics(gpu, shader, Raster { colours: &[COLOUR], depth, mix: Mix::Replace })
        };
        Ok(Self {
            photo: pipeline(&shaders::PHOTO, Depth::None)?,
            clay: pipeline(&shaders::CLAY, Depth::Tested)?,
            textured: pipeline(&shaders::TEXTURED, Depth::Tested)?,
            test_card: pipeline(&shaders::TEST_CARD, Depth::None)?,
            rectified: Default::default(),
        })
    }

    /// An eye's photo stays the same while the modeler works on it, so it is rectified once and then copied.
    pub fn photo(
        &mut self,
        commands: &mut Commands,
        canvas: &Canvas,
        (array, layer): (&Image, (u32, &Layer)),
        row_shift: [f64; 6],
    ) -> Result<(), Error> {
        let settings =
            OnePhoto { row_shift: row_shift.map(|term| term as f32), ..OnePhoto::new(canvas, layer) };
        let (made_with, kept) = self.rectified.entry(canvas.slot).or_default();
        let kept = Image::reuse(kept, commands.gpu(), "a rectified photo", COLOUR, canvas.colour.size())?;
        let recipe = [bytemuck::bytes_of(&settings), bytemuck::bytes_of(&canvas.window)].concat();
        if *made_with == recipe {
            return commands.copy_image(&kept, &canvas.colour, UVec2::ZERO);
        }
        *made_with = recipe;
        canvas.fill(
            commands,
            None,
            &[Draw::new(&self.photo, &[Binding::value(&settings), Binding::Image(array)], 1)],
        )?;
        commands.copy_image(&canvas.colour, &kept, UVec2::ZERO)
    }

    pub fn test_card(&self, commands: &mut Commands, canvas: &Canvas) -> Result<(), Error> {
        let settings = canvas.colour.size().as_vec2().extend(canvas.slot.0 as f32);
        canvas.overlay(commands, &[Draw::new(&self.test_card, &[Binding::value(&settings)], 1)])
    }

    pub fn clay(&self, commands: &mut Commands, canvas: &Canvas, mesh: &GpuMesh) -> Result<(), Error> {
        let bindings = [Binding::value(&canvas.data), Binding::Buffer(&mesh.positions)];
        canvas.fill(commands, Some(&canvas.depth), &[mesh.draw(&self.clay, &bindings)])
    }

    pub fn textured(
        &self,
        commands: &mut Commands,
        canvas: &Canvas,
        mesh: &GpuMesh,
        array: &Image,
        layer: (u32, &Layer),
    ) -> Result<(), Error> {
        let settings = OnePhoto::new(canvas, layer);
        let bindings = [Binding::value(&settings), Binding::Buffer(&mesh.positions), Binding::Image(array)];
        canvas.fill(commands, Some(&canvas.depth), &[mesh.draw(&self.textured, &bindings)])
    }
}
