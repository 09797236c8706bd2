//! The pictures that take a single draw: a photo, the test card, the proxy in clay, and the proxy with one texture.

use std::collections::HashMap;

use glam::{UVec2, Vec2, Vec4};

use super::ResidentPhoto;
use crate::gpu::shaders::textures::{Picture, ProxyDepth};
use crate::gpu::shaders::{self, data};
use crate::gpu::{Commands, Draw, Error, Image, Target};
use crate::render::canvas::{Canvas, CanvasId};
use crate::render::mesh::GpuMesh;
use crate::render::{COLOUR, Frame};

fn settings_for(canvas: &Canvas, photo: &ResidentPhoto) -> data::OnePhoto {
    data::OnePhoto {
        eye: canvas.camera_data,
        photo: photo.layer.data,
        row_shift: Vec4::ZERO,
        more_row_shift: Vec2::ZERO,
        layer: photo.index,
        finest_level: photo.layer.finest_level as f32,
        ..bytemuck::Zeroable::zeroed()
    }
}

/// An eye's photo stays the same while the modeler works on it, so it is rectified once and then copied.
#[derive(Default)]
struct Rectified {
    picture: Target<Picture>,
    /// What gave the picture.
    settings: Option<data::OnePhoto>,
    window: [UVec2; 2],
    revision: u32,
}

#[derive(Default)]
pub(in crate::render) struct PlainPasses {
    depth: Target<ProxyDepth>,
    rectified: HashMap<CanvasId, Rectified>,
}

impl PlainPasses {
    pub fn photo(
        &mut self,
        commands: &mut Commands,
        canvas: &Canvas,
        photo: Option<ResidentPhoto>,
        frame: &Frame,
    ) -> Result<(), Error> {
        let Some(photo) = photo else { return canvas.clear(commands) };
        // Each eye takes half of what brings the two photos' rows together.
        let share = [-0.5, 0.5][canvas.id.eye];
        let shift = frame.viewpoint.row_error.warp.map(|term| (term * share) as f32);
        let settings = data::OnePhoto {
            row_shift: Vec4::from_slice(&shift),
            more_row_shift: Vec2::from_slice(&shift[4..]),
            shows_coverage: frame.shows_coverage.into(),
            ..settings_for(canvas, &photo)
        };
        let rectified = self.rectified.entry(canvas.id).or_default();
        let kept = rectified.picture.get(commands.gpu(), COLOUR, canvas.size())?;
        if rectified.settings == Some(settings)
            && rectified.window == canvas.window
            && rectified.revision == photo.layer.revision
        {
            return commands.copy_image(&kept, &canvas.colour, UVec2::ZERO);
        }
        rectified.settings = Some(settings);
        rectified.window = canvas.window;
        rectified.revision = photo.layer.revision;
        let inputs = shaders::RectifiedPhoto { settings: &settings, photos: photo.array };
        canvas.fill(commands, None, &[Draw::full_screen(inputs)])?;
        commands.copy_image(&canvas.colour, &kept, UVec2::ZERO)
    }

    pub fn test_card(&self, commands: &mut Commands, canvas: &Canvas) -> Result<(), Error> {
        let inputs =
            shaders::TestCard { target_size: &canvas.size().as_vec2(), eye: &(canvas.id.eye as u32) };
        canvas.overlay(commands, &[Draw::full_screen(inputs)])
    }

    pub fn clay(&mut self, commands: &mut Commands, canvas: &Canvas, mesh: &GpuMesh) -> Result<(), Error> {
        let inputs = shaders::Clay {
            settings: &data::ClaySettings { eye: canvas.camera_data },
            mesh: shaders::Mesh { positions: &mesh.positions },
        };
        self.draw_solid(commands, canvas, mesh.draw(inputs))
    }

    pub fn textured(
        &mut self,
        commands: &mut Commands,
        canvas: &Canvas,
        photo: Option<ResidentPhoto>,
        mesh: &GpuMesh,
    ) -> Result<(), Error> {
        let Some(photo) = photo else { return canvas.clear(commands) };
        let inputs = shaders::Textured {
            settings: &settings_for(canvas, &photo),
            photos: photo.array,
            mesh: shaders::Mesh { positions: &mesh.positions },
        };
        self.draw_solid(commands, canvas, mesh.draw(inputs))
    }

    fn draw_solid(&mut self, commands: &mut Commands, canvas: &Canvas, draw: Draw) -> Result<(), Error> {
        let depth = self.depth.get(commands.gpu(), Image::DEPTH, canvas.size())?;
        canvas.fill(commands, Some(&depth), &[draw])
    }
}
