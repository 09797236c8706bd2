//! The heat map: where the photos disagree on the proxy, which is where it is wrong.

use glam::UVec2;

use super::lumigraph::Stage;
use super::mesh::{DepthPass, GpuMesh};
use super::uniforms::Space;
use super::{COLOUR, Canvas, Targets};
use crate::capture::Capture;
use crate::gpu::{Binding, Commands, Draw, Error, Format, Gpu, Mix, Pass, Pipeline, Raster, shaders};

const WITNESSES: usize = 6;
const SCORES: Format = Format::R8G8B8A8_UNORM;
/// The height at which disagreement is measured.
const ROWS: u32 = 240;

pub(super) struct Heat {
    depth: DepthPass,
    tint: Pipeline,
}

impl Heat {
    pub fn new(gpu: &Gpu, space: Space) -> Result<Self, Error> {
        Ok(Self {
            depth: DepthPass::new(gpu, space)?,

            tint: Pipeline::graphics(
                gpu,
                &shaders::HEAT,
                Raster { colours: &[COLOUR], mix: Mix::Over, ..Raster::default() },
            )?,
        })
    }

    /// The rows of the photos that are compared: the one nearest to a point, and some around that.
    pub fn witnesses(capture: &Capture, stage: &Stage, near: glam::DVec3) -> Vec<u32> {
        let view = capture.nearest_view(near);
        capture
            .witnesses(view, WITNESSES)
            .into_iter()
            .chain([view])
            .filter_map(|view| stage.row_of(view))
            .chain([u32::MAX])
            .collect()
    }

    pub fn draw(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        canvas: &Canvas,
        mesh: &GpuMesh,
        (stage, witnesses): (&Stage, &[u32]),
    ) -> Result<(), Error> {
        let (full, slot) = (canvas.colour.size(), (canvas.slot.0, "heat"));
        let size = (full * ROWS / full.y).clamp(UVec2::ONE, full);
        let (small, scores) =
            (targets.canvas(slot, &canvas.camera, size)?, targets.image(slot, "the heat map", SCORES, size)?);
        self.depth.draw(commands, mesh, &small.camera, &small.depth, 0)?;
        let own = [Binding::slice(witnesses), Binding::Image(&small.depth)];
        stage.seen_by(&small).fill(commands, targets, &shaders::DISAGREEMENT, &own, &scores)?;
        let (size, window) = (full.as_vec2(), Some(canvas.window));
        commands.draw(
            Pass { colours: &[&canvas.colour], window, ..Pass::default() },
            &[Draw::new(&self.tint, &[Binding::value(&size), Binding::Image(&scores)], 1)],
        )
    }
}
