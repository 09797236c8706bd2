//! The steps that run shaders: draws and dispatches.

use std::ops::Range;

use ash::vk;
use glam::UVec2;

use super::access::Access;
use super::batch::{Batch, Engine, Label};
use super::commands::Use;
use super::pipeline::{Pipeline, Raster};
use super::{BlendMode, Bound, Commands, Error, Gpu, Image, Storage};

/// Where a list of draws goes, and how.
#[derive(Clone, Copy, Default)]
pub struct Pass<'a> {
    /// What it is called in debuggers and timings, if not after its first shader.
    pub name: Option<&'static str>,
    pub colours: &'a [&'a Image],
    pub blend: BlendMode,
    /// What the colours start from, if not from what they hold.
    pub clear: Option<[f32; 4]>,
    /// Always cleared first.
    pub depth: Option<&'a Image>,
    /// Whether depth is pushed back by a texel's worth of slope, so that a surface never hides itself.
    pub is_biased: bool,
    /// The layer of every target.
    pub layer: u32,
    /// The top-left and bottom-right corners of what may be drawn on, if not all.
    pub window: Option<[UVec2; 2]>,
}

pub struct Draw {
    bound: Bound,
    indices: Option<Storage<u32>>,
    triangles: usize,
}

impl Draw {
    /// Triangles whose corners the vertex shader finds from their number.
    pub fn new(inputs: impl Into<Bound>, triangles: usize) -> Self {
        Self { bound: inputs.into(), indices: None, triangles }
    }

    /// The one triangle of `shaders/common/full_screen.wgsl`.
    pub fn full_screen(inputs: impl Into<Bound>) -> Self {
        Self::new(inputs, 1)
    }

    pub fn indexed(inputs: impl Into<Bound>, indices: &Storage<u32>) -> Self {
        Self { indices: Some(indices.clone()), ..Self::new(inputs, indices.len() / 3) }
    }

    fn uses(&self) -> impl Iterator<Item = Use<'_>> {
        self.bound
            .uses()
            .chain(self.indices.as_ref().map(|indices| Use::Buffer(&indices.buffer, Access::BUFFER_READ)))
    }
}

impl Commands {
    /// Cuts so many rows, each of which is so much work, into as few bands as fit into a submission each.
    fn bands(&self, rows: u32, work_per_row: u64) -> impl Iterator<Item = Range<u32>> + use<> {
        let height = (self.most_work / work_per_row.max(1)).clamp(1, rows.max(1).into()) as u32;
        (0..rows).step_by(height as usize).map(move |top| top..rows.min(top + height))
    }

    /// Runs a compute shader once for each cell of a grid, and for those by which its workgroups overhang that.
    pub fn dispatch(&mut self, inputs: impl Into<Bound>, cells: UVec2) -> Result<(), Error> {
        let bound = inputs.into();
        let pipeline = self.pipelines.get(&bound, None)?;
        let gpu = self.gpu().clone();
        let label = Label { name: bound.shader.name, engine: Engine::Compute };
        let workgroup = UVec2::from(bound.shader.workgroup);
        let groups = (cells + workgroup - 1) / workgroup;
        let work_per_row = u64::from(groups.x * workgroup.element_product());
        for band in self.bands(groups.y, work_per_row) {
            let rows = band.end - band.start;
            let batch = self.begin_step(label, work_per_row * u64::from(rows), bound.uses())?;
            bind(&gpu, batch, vk::PipelineBindPoint::COMPUTE, &pipeline, &bound)?;
            // SAFETY: a compute pipeline that allows a base is bound, with its set.
            unsafe { gpu.raw.cmd_dispatch_base(batch.raw, 0, band.start, 0, groups.x, rows, 1) };
        }
        Ok(())
    }

    pub fn draw(&mut self, pass: Pass, draws: &[Draw]) -> Result<(), Error> {
        let gpu = self.gpu().clone();
        let name = pass.name.or(draws.first().map(|draw| draw.bound.shader.name)).unwrap_or("clear");
        let label = Label { name, engine: Engine::Raster };
        let raster = Raster {
            colours: pass.colours.iter().map(|image| image.format()).collect(),
            blend: pass.blend,
            has_depth: pass.depth.is_some(),
            is_biased: pass.is_biased,
        };
        let pipelines = draws.iter().map(|draw| self.pipelines.get(&draw.bound, Some(&raster)));
        let pipelines = pipelines.collect::<Result<Vec<_>, _>>()?;
        let size = pass.colours.first().copied().or(pass.depth).expect("a pass has a target").size();
        let triangles: usize = draws.iter().map(|draw| draw.triangles).sum();
        for band in self.bands(size.y, size.x.into()) {
            let colours =
                pass.colours.iter().map(|image| Use::Image(image, Some(pass.layer), Access::COLOUR_TARGET));
            let depth = pass.depth.map(|image| Use::Image(image, Some(pass.layer), Access::DEPTH_TARGET));
            let work = u64::from(size.x) * band.len() as u64 + triangles as u64;
            let batch =
                self.begin_step(label, work, colours.chain(depth).chain(draws.iter().flat_map(Draw::uses)))?;
            let area = [UVec2::new(0, band.start), UVec2::new(size.x, band.end)];
            draw_in_area(&gpu, batch, pass, draws.iter().zip(&pipelines), size, area)?;
        }
        Ok(())
    }
}

fn draw_in_area<'a>(
    gpu: &Gpu,
    batch: &mut Batch,
    pass: Pass,
    draws: impl Iterator<Item = (&'a Draw, &'a Pipeline)>,
    size: UVec2,
    area: [UVec2; 2],
) -> Result<(), Error> {
    let attach = |image: &Image, access: Access, clear: Option<[f32; 4]>| -> Result<_, Error> {
        Ok(vk::RenderingAttachmentInfo::default()
            .image_view(image.view(Some(pass.layer))?)
            .image_layout(access.layout)
            .load_op(if clear.is_some() { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD })
            .clear_value(vk::ClearValue {
                color: vk::ClearColorValue { float32: clear.unwrap_or_default() },
            }))
    };
    let colours = pass.colours.iter().map(|image| attach(image, Access::COLOUR_TARGET, pass.clear));
    let colours = colours.collect::<Result<Vec<_>, _>>()?;
    let depth = pass.depth.map(|image| attach(image, Access::DEPTH_TARGET, Some([0.0; 4]))).transpose()?;
    let mut info =
        vk::RenderingInfo::default().render_area(rectangle(area)).layer_count(1).color_attachments(&colours);
    if let Some(depth) = &depth {
        info = info.depth_attachment(depth);
    }
    let viewport =
        vk::Viewport { width: size.x as f32, height: size.y as f32, max_depth: 1.0, ..Default::default() };
    let scissor = rectangle(pass.window.unwrap_or(area).map(|corner| corner.clamp(area[0], area[1])));
    // SAFETY: the targets are in the layouts named, and all that the draws use is held for the submission.
    unsafe {
        gpu.raw.cmd_begin_rendering(batch.raw, &info);
        gpu.raw.cmd_set_viewport(batch.raw, 0, &[viewport]);
        gpu.raw.cmd_set_scissor(batch.raw, 0, &[scissor]);
        for (draw, pipeline) in draws.filter(|(draw, _)| draw.triangles > 0) {
            bind(gpu, batch, vk::PipelineBindPoint::GRAPHICS, pipeline, &draw.bound)?;
            let corners = 3 * draw.triangles as u32;
            if let Some(indices) = &draw.indices {
                gpu.raw.cmd_bind_index_buffer(batch.raw, indices.buffer.0.raw, 0, vk::IndexType::UINT32);
                gpu.raw.cmd_draw_indexed(batch.raw, corners, 1, 0, 0, 0);
            } else {
                gpu.raw.cmd_draw(batch.raw, corners, 1, 0, 0);
            }
        }
        gpu.raw.cmd_end_rendering(batch.raw);
    }
    Ok(())
}

fn bind(
    gpu: &Gpu,
    batch: &mut Batch,
    point: vk::PipelineBindPoint,
    pipeline: &Pipeline,
    bound: &Bound,
) -> Result<(), Error> {
    let set = batch.transients.descriptor_set(pipeline, bound)?;
    // SAFETY: the buffer is recording, and the set was made for this pipeline's layout.
    unsafe {
        gpu.raw.cmd_bind_pipeline(batch.raw, point, pipeline.0.raw);
        gpu.raw.cmd_bind_descriptor_sets(batch.raw, point, pipeline.0.layout, 0, &[set], &[]);
    }
    Ok(())
}

fn rectangle([low, high]: [UVec2; 2]) -> vk::Rect2D {
    let size = high.saturating_sub(low);
    vk::Rect2D {
        offset: vk::Offset2D { x: low.x as i32, y: low.y as i32 },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}
