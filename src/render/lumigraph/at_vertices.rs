//! Blending with weights that are found at the vertices, as the published method does. It is the fastest way.

use glam::UVec2;

use super::eye::{EyeContext, EyeTargets};
use crate::gpu::shaders::{self, textures};
use crate::gpu::{Commands, Draw, Error, Format, Pass, Storage, Target};
use crate::render::canvas::Canvas;

#[derive(Default)]
pub(super) struct VertexBlend {
    field: Target<textures::BlendingField>,
}

impl VertexBlend {
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        eye: &EyeContext,
        shared: &mut EyeTargets,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        let source_views = eye.source_views();
        let mut draws = Vec::new();
        for (surface, layered) in eye.layers() {
            let tunings =
                surface.tunings.as_ref().expect("a surface for this blend has a tuning at each vertex");
            let positions = layered.positions;
            let vertex_count = &(positions.len() as u32);
            let blends = &Storage::new(commands.gpu(), "blending weights", positions.len())?;
            let weights = shaders::VertexWeights { vertex_count, positions, tunings, blends, source_views };
            commands.dispatch(weights, UVec2::new(*vertex_count, 1))?;
            let corners = &surface.mesh.corners;
            draws.push(Draw::new(shaders::BlendingField { corners, blends, layered }, corners.len() / 3));
        }
        let surface = shared.surface_images(commands, eye)?;
        let blending_field =
            &self.field.get(commands.gpu(), Format::R32G32B32A32_UINT, eye.raster.lens.size)?;
        commands.draw(
            Pass { colours: &[blending_field], depth: Some(&surface.depth), ..Pass::default() },
            &draws,
        )?;

        let finish = shared.draw_finish(commands, eye, &surface)?;
        let inputs = shaders::VertexBlend {
            blending_field,
            finish: finish.inputs(),
            surface: surface.inputs(),
            source_views,
        };
        canvas.fill(commands, None, &[Draw::full_screen(inputs)])
    }
}
