//! The heat map: where the photos disagree on the proxy, which is where it is wrong.

use bytemuck::NoUninit;
use glam::{UVec2, UVec4};

use super::lumigraph::Stage;
use super::mesh::{DepthPass, GpuMesh};
use super::uniforms::{CameraData, Space};
use super::{COLOUR, Canvas, Targets};
use crate::capture::Capture;
use crate::gpu::{Binding, Commands, Draw, Error, Format, Gpu, Pass, Pipeline, Raster, shaders};

const WITNESSES: usize = 6;
const SCORES: Format = Format::R8G8B8A8_UNORM;
/// The height at which disagreement is measured.
const ROWS: u32 = 240;

pub(super) struct Heat {
    depth: DepthPass,
    measure: Pipeline,
    tint: Pipeline,
}

impl Heat {
    pub fn new(gpu: &Gpu, space: Space) -> Result<Self, Error> {
        Ok(Self {
            depth: DepthPass::new(gpu, space)?,
            measure: Pipeline::graphics(
                gpu,
                &shaders::DISAGREEMENT,
                Raster { colours: &[SCORES], ..Raster::default() },
            )?,
            tint: Pipeline::graphics(
                gpu,
                &shaders::HEAT,
                Raster { colours: &[COLOUR], blends: true, ..Raster::default() },
            )?,
        })
    }

    /// The layers of the photos that are compared: the one nearest to a point, and some around that.
    pub fn witnesses(capture: &Capture, stage: &Stage, near: glam::DVec3) -> Vec<u32> {
        let view = capture.nearest_view(near);
        capture
            .witnesses(view, WITNESSES)
            .into_iter()
            .chain([view])
            .filter_map(|view| Some(stage.photos.find(view)?.0))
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
        #[derive(Clone, Copy, NoUninit)]
        #[repr(C)]
        struct Settings(CameraData, UVec4);
        let (full, slot) = (canvas.colour.size(), (canvas.slot.0, "heat"));
        let size = (full * ROWS / full.y).clamp(UVec2::ONE, full);
        let (small, scores) =
            (targets.canvas(slot, &canvas.camera, size)?, targets.image(slot, "the heat map", SCORES, size)?);
        self.depth.draw(commands, mesh, &small.camera, &small.depth, 0)?;
        let settings = Settings(small.data, UVec4::splat(witnesses.len() as u32));
        let images =
            [&small.depth, &stage.photos.table, &stage.depth_maps, &stage.photos.array].map(Binding::Image);
        let bindings = [&[Binding::value(&settings), Binding::slice(witnesses)], &images[..]].concat();
        commands.draw(
            Pass { colours: &[&scores], clear: Some([0.0; 4]), ..Pass::default() },
            &[Draw::new(&self.measure, &bindings, 1)],
        )?;
        let (size, window) = (full.as_vec2(), Some(canvas.window));
        commands.draw(
            Pass { colours: &[&canvas.colour], window, ..Pass::default() },
            &[Draw::new(&self.tint, &[Binding::value(&size), Binding::Image(&scores)], 1)],
        )
    }
}
