//! The pictures that take a single draw: a photo, the proxy in clay, and the proxy with one texture.

use bytemuck::NoUninit;

use super::mesh::GpuMesh;
use super::photos::Layer;
use super::uniforms::{CameraData, PhotoData};
use super::{COLOUR, Canvas};
use crate::gpu::{Binding, Commands, Depth, Draw, Error, Gpu, Image, Pipeline, Raster, shaders};

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct OnePhoto {
    eye: CameraData,
    photo: PhotoData,
    layer: u32,
    padding: [u32; 3],
}

impl OnePhoto {
    fn new(canvas: &Canvas, (layer, photo): (u32, &Layer)) -> Self {
        Self { eye: canvas.data, photo: photo.data, layer, padding: [0; 3] }
    }
}

pub(super) struct Plain {
    photo: Pipeline,
    clay: Pipeline,
    textured: Pipeline,
}

impl Plain {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let pipeline = |shader, depth| {
            Pipeline::graphics(gpu, shader, Raster { colours: &[COLOUR], depth, blends: false })
        };
        Ok(Self {
            photo: pipeline(&shaders::PHOTO, Depth::None)?,
            clay: pipeline(&shaders::CLAY, Depth::Tested)?,
            textured: pipeline(&shaders::TEXTURED, Depth::Tested)?,
        })
    }

    pub fn photo(
        &self,
        commands: &mut Commands,
        canvas: &Canvas,
        array: &Image,
        layer: (u32, &Layer),
    ) -> Result<(), Error> {
        let settings = OnePhoto::new(canvas, layer);
        canvas.fill(
            commands,
            None,
            &[Draw::new(&self.photo, &[Binding::value(&settings), Binding::Image(array)], 1)],
        )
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
