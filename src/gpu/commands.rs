//! Recording work and handing it to the GPU.

use ash::vk::{self, ImageLayout};
use bytemuck::NoUninit;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::bindings::Transients;
use super::buffer::OwnedBuffer;
use super::instance::check_validation;
use super::{Binding, Buffer, Error, Gpu, Image, Pipeline};

/// Where a list of draws goes.
#[derive(Clone, Copy, Default)]
pub struct Pass<'a> {
    pub colours: &'a [&'a Image],
    /// Always cleared first.
    pub depth: Option<&'a Image>,
    /// The layer of every target.
    pub layer: u32,
    /// What the colours start from, if not from what they hold.
    pub clear: Option<[f32; 4]>,
    /// The top-left and bottom-right corners of what may be drawn on, if not all.
    pub window: Option<[UVec2; 2]>,
}

pub struct Draw<'a> {
    pub pipeline: &'a Pipeline,
    pub bindings: &'a [Binding<'a>],
    pub indices: Option<&'a Buffer>,
    pub triangles: usize,
}

impl<'a> Draw<'a> {
    /// Triangles whose corners the vertex shader finds from their number.
    pub fn new(pipeline: &'a Pipeline, bindings: &'a [Binding<'a>], triangles: usize) -> Self {
        Self { pipeline, bindings, indices: None, triangles }
    }
}

#[derive(PartialEq)]
enum State {
    Idle,
    Recording,
    Submitted,
}

/// A command buffer in which each step sees all that earlier steps wrote.
///
/// Recording after a submission first waits for it, so one frame is in flight while the next is described.
pub struct Commands {
    gpu: Gpu,
    pool: vk::CommandPool,
    raw: vk::CommandBuffer,
    fence: vk::Fence,
    state: State,
    transients: Transients,
}

impl Commands {
    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let (pool, raw, fence) = Default::default();
        let mut this =
            Self { gpu: gpu.clone(), pool, raw, fence, state: State::Idle, transients: Transients::new(gpu) };
        // SAFETY: the device is alive, and has this queue family.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family);
            this.pool = gpu.raw.create_command_pool(&info, None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(this.pool).command_buffer_count(1);
            this.raw = gpu.raw.allocate_command_buffers(&info)?[0];
            this.fence = gpu.raw.create_fence(&vk::FenceCreateInfo::default(), None)?;
        }
        Ok(this)
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// A buffer in the GPU's own memory that holds `values`.
    pub fn upload(&mut self, name: &'static str, values: &[impl NoUninit]) -> Result<Buffer, Error> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let buffer = Buffer::new(&self.gpu, name, bytes.len())?;
        if !bytes.is_empty() {
            self.begin_step([])?;
            let source = self.transients.scratch.push(&self.gpu, bytes)?;
            let region =
                vk::BufferCopy { src_offset: source.offset, dst_offset: 0, size: bytes.len() as u64 };
            self.transients.held.push(buffer.0.clone());
            // SAFETY: both buffers hold the region, and outlive the submission.
            unsafe { self.gpu.raw.cmd_copy_buffer(self.raw, source.buffer, buffer.0.raw, &[region]) };
        }
        Ok(buffer)
    }

    /// Fills `size` texels of a layer, at its left edge and from row `top` down.
    pub fn write_image(
        &mut self,
        image: &Image,
        (layer, top): (u32, u32),
        size: UVec2,
        texels: &[u8],
    ) -> Result<(), Error> {
        let texel_size = match image.format() {
            vk::Format::R8_UNORM => 1,
            vk::Format::R32G32B32A32_SFLOAT => 16,
            _ => 4,
        };
        assert!(
            (size + UVec2::Y * top).cmple(image.size()).all()
                && texels.len() == size.element_product() as usize * texel_size
        );
        let layout = ImageLayout::TRANSFER_DST_OPTIMAL;
        self.begin_step([(image, layout)])?;
        let source = self.transients.scratch.push(&self.gpu, texels)?;
        let region = colour_region(layer, size).buffer_offset(source.offset).image_offset(vk::Offset3D {
            x: 0,
            y: top as i32,
            z: 0,
        });
        // SAFETY: the region was checked against both sides, which outlive the submission.
        unsafe {
            self.gpu.raw.cmd_copy_buffer_to_image(self.raw, source.buffer, image.0.raw, layout, &[region])
        };
        Ok(())
    }

    /// Fills the smaller levels of a layer from its first.
    pub fn make_mipmaps(&mut self, image: &Image, layer: u32) -> Result<(), Error> {
        let [read, written] = [ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL];
        let side = |level: u32| {
            let size = (image.size() >> level).max(UVec2::ONE).as_ivec2();
            let corners = [vk::Offset3D::default(), vk::Offset3D { x: size.x, y: size.y, z: 1 }];
            (colour_region(layer, UVec2::ONE).image_subresource.mip_level(level), corners)
        };
        for level in 1..image.0.levels {
            self.begin_step([(image, written)])?;
            self.barrier(&[image.level_transition((layer, level - 1), [written, read])]);
            let ((src_subresource, src_offsets), (dst_subresource, dst_offsets)) =
                (side(level - 1), side(level));
            let blit = vk::ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets };
            // SAFETY: both levels exist and have these sizes, and the image outlives the submission.
            unsafe {
                self.gpu.raw.cmd_blit_image(
                    self.raw,
                    image.0.raw,
                    read,
                    image.0.raw,
                    written,
                    &[blit],
                    vk::Filter::LINEAR,
                )
            };
            self.barrier(&[image.level_transition((layer, level - 1), [read, written])]);
        }
        Ok(())
    }

    /// Copies a whole image into another of the same format, with its top-left corner at `corner`.
    pub fn copy_image(&mut self, source: &Image, target: &Image, corner: UVec2) -> Result<(), Error> {
        assert!(source.format() == target.format() && (corner + source.size()).cmple(target.size()).all());
        let (from, to) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
        self.begin_step([(source, from), (target, to)])?;
        let whole = colour_region(0, source.size());
        let region = vk::ImageCopy::default()
            .src_subresource(whole.image_subresource)
            .dst_subresource(whole.image_subresource)
            .dst_offset(vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 })
            .extent(whole.image_extent);
        // SAFETY: the region was checked against both images, which outlive the submission.
        unsafe { self.gpu.raw.cmd_copy_image(self.raw, source.0.raw, from, target.0.raw, to, &[region]) };
        Ok(())
    }

    /// Runs all that was recorded, and returns the texels of an image with four bytes to each.
    pub fn read_image(&mut self, image: &Image) -> Result<Vec<u8>, Error> {
        let bytes = image.size().element_product() as usize * 4;
        let mut buffer =
            OwnedBuffer::new(&self.gpu, "a picture being read", bytes, MemoryLocation::GpuToCpu)?;
        let layout = ImageLayout::TRANSFER_SRC_OPTIMAL;
        self.begin_step([(image, layout)])?;
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (transfer, host) = (vk::PipelineStageFlags::TRANSFER, vk::PipelineStageFlags::HOST);
        // SAFETY: the buffer is as large as the image, and is kept until the wait below.
        unsafe {
            self.gpu.raw.cmd_copy_image_to_buffer(
                self.raw,
                image.0.raw,
                layout,
                buffer.raw,
                &[colour_region(0, image.size())],
            );
            self.gpu.raw.cmd_pipeline_barrier(
                self.raw,
                transfer,
                host,
                Default::default(),
                &[to_host],
                &[],
                &[],
            );
        }
        self.finish()?;
        Ok(buffer.mapped().to_vec())
    }

    pub fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        bindings: &[Binding],
        groups: UVec2,
    ) -> Result<(), Error> {
        self.begin_step(bindings.iter().filter_map(Binding::image))?;
        self.bind(vk::PipelineBindPoint::COMPUTE, pipeline, bindings)?;
        // SAFETY: a compute pipeline and its set are bound.
        unsafe { self.gpu.raw.cmd_dispatch(self.raw, groups.x, groups.y, 1) };
        Ok(())
    }

    pub fn draw(&mut self, pass: Pass, draws: &[Draw]) -> Result<(), Error> {
        let colours = pass.colours.iter().map(|&image| (image, ImageLayout::COLOR_ATTACHMENT_OPTIMAL));
        let depth = pass.depth.map(|image| (image, ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL));
        let size = colours.clone().chain(depth).next().expect("a pass has a target").0.size();
        let read = draws.iter().flat_map(|draw| draw.bindings).filter_map(Binding::image);
        self.begin_step(colours.clone().chain(depth).chain(read))?;

        let attach = |(image, layout): (&Image, _), clear: Option<[f32; 4]>| -> Result<_, Error> {
            Ok(vk::RenderingAttachmentInfo::default()
                .image_view(image.view(Some(pass.layer))?)
                .image_layout(layout)
                .load_op(if clear.is_some() {
                    vk::AttachmentLoadOp::CLEAR
                } else {
                    vk::AttachmentLoadOp::LOAD
                })
                .clear_value(vk::ClearValue {
                    color: vk::ClearColorValue { float32: clear.unwrap_or_default() },
                }))
        };
        let colours = colours.map(|target| attach(target, pass.clear)).collect::<Result<Vec<_>, _>>()?;
        let depth = depth.map(|target| attach(target, Some([0.0; 4]))).transpose()?;
        let mut info = vk::RenderingInfo::default()
            .render_area(rectangle([UVec2::ZERO, size]))
            .layer_count(1)
            .color_attachments(&colours);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        let viewport = vk::Viewport {
            width: size.x as f32,
            height: size.y as f32,
            max_depth: 1.0,
            ..Default::default()
        };
        let scissor = rectangle(pass.window.unwrap_or([UVec2::ZERO, size]).map(|corner| corner.min(size)));
        // SAFETY: the targets are in the layouts named, and all that the draws use is held for the submission.
        unsafe {
            self.gpu.raw.cmd_begin_rendering(self.raw, &info);
            self.gpu.raw.cmd_set_viewport(self.raw, 0, &[viewport]);
            self.gpu.raw.cmd_set_scissor(self.raw, 0, &[scissor]);
            for draw in draws.iter().filter(|draw| draw.triangles > 0) {
                self.bind(vk::PipelineBindPoint::GRAPHICS, draw.pipeline, draw.bindings)?;
                let corners = 3 * draw.triangles as u32;
                if let Some(indices) = draw.indices {
                    self.transients.held.push(indices.0.clone());
                    self.gpu.raw.cmd_bind_index_buffer(self.raw, indices.0.raw, 0, vk::IndexType::UINT32);
                    self.gpu.raw.cmd_draw_indexed(self.raw, corners, 1, 0, 0, 0);
                } else {
                    self.gpu.raw.cmd_draw(self.raw, corners, 1, 0, 0);
                }
            }
            self.gpu.raw.cmd_end_rendering(self.raw);
        }
        Ok(())
    }

    /// Runs all that was recorded, and waits for it.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.submit(&[], &[])?;
        self.wait()
    }

    fn bind(
        &mut self,
        point: vk::PipelineBindPoint,
        pipeline: &Pipeline,
        bindings: &[Binding],
    ) -> Result<(), Error> {
        let set = self.transients.descriptor_set(pipeline, bindings)?;
        // SAFETY: the buffer is recording, and the set was made for this pipeline's layout.
        unsafe {
            self.gpu.raw.cmd_bind_pipeline(self.raw, point, pipeline.0.raw);
            self.gpu.raw.cmd_bind_descriptor_sets(self.raw, point, pipeline.0.layout, 0, &[set], &[]);
        }
        Ok(())
    }

    /// Orders the next step after all before it, with its images in the layouts given. A frame is a short chain
    /// of dependent passes, so finer barriers would gain nothing.
    pub(super) fn begin_step<'a>(
        &mut self,
        images: impl IntoIterator<Item = (&'a Image, ImageLayout)>,
    ) -> Result<(), Error> {
        if self.state != State::Recording {
            self.wait()?;
            let info =
                vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            // SAFETY: `wait` left the buffer reset.
            unsafe { self.gpu.raw.begin_command_buffer(self.raw, &info) }?;
            self.state = State::Recording;
        }
        let mut transitions = Vec::new();
        for (image, layout) in images {
            transitions.extend(image.transition(layout));
            self.transients.held.push(image.0.clone());
        }
        self.barrier(&transitions);
        Ok(())
    }

    /// Only within a step.
    fn barrier(&self, transitions: &[vk::ImageMemoryBarrier]) {
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: the buffer is recording, outside any pass.
        unsafe {
            self.gpu.raw.cmd_pipeline_barrier(
                self.raw,
                all,
                all,
                Default::default(),
                &[memory],
                &[],
                transitions,
            )
        };
    }

    pub(super) fn submit(&mut self, after: &[vk::Semaphore], then: &[vk::Semaphore]) -> Result<(), Error> {
        if self.state == State::Recording {
            let (buffers, stages) = ([self.raw], vec![vk::PipelineStageFlags::ALL_COMMANDS; after.len()]);
            let info = vk::SubmitInfo::default()
                .wait_semaphores(after)
                .wait_dst_stage_mask(&stages)
                .command_buffers(&buffers)
                .signal_semaphores(then);
            // SAFETY: the buffer is recording, the fence is unsignalled, and the queue belongs to this thread.
            unsafe {
                self.gpu.raw.end_command_buffer(self.raw)?;
                self.gpu.raw.queue_submit(self.gpu.queue, &[info], self.fence)?;
            }
            self.state = State::Submitted;
        }
        Ok(())
    }

    /// Waits for the last submission, and lets go of what it used.
    pub(super) fn wait(&mut self) -> Result<(), Error> {
        if self.state == State::Submitted {
            // SAFETY: nothing is reset until the fence has signalled.
            unsafe {
                self.gpu.raw.wait_for_fences(&[self.fence], true, u64::MAX)?;
                self.gpu.raw.reset_fences(&[self.fence])?;
                self.state = State::Idle;
                self.gpu.raw.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
                self.transients.reset()?;
            }
        }
        check_validation()
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        // SAFETY: once the device is idle or lost, nothing is in use.
        unsafe {
            let _ = self.gpu.raw.device_wait_idle();
            self.gpu.raw.destroy_fence(self.fence, None);
            self.gpu.raw.destroy_command_pool(self.pool, None);
        }
    }
}

fn rectangle([low, high]: [UVec2; 2]) -> vk::Rect2D {
    let size = high.saturating_sub(low);
    vk::Rect2D {
        offset: vk::Offset2D { x: low.x as i32, y: low.y as i32 },
        extent: vk::Extent2D { width: size.x, height: size.y },
    }
}

fn colour_region(layer: u32, size: UVec2) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .base_array_layer(layer)
        .layer_count(1);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(vk::Extent3D {
        width: size.x,
        height: size.y,
        depth: 1,
    })
}
