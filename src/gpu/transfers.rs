//! The steps that copy: to the GPU, within it, and back.

use ash::vk;
use bytemuck::NoUninit;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::access::{Access, Barrier};
use super::batch::{Engine, Label};
use super::buffer::OwnedBuffer;
use super::commands::Use;
use super::{Buffer, Commands, Error, Image};

const UPLOADS: Label = Label { name: "uploads", engine: Engine::Transfer };
const COPIES: Label = Label { name: "copies", engine: Engine::Transfer };
const SOURCE: vk::ImageLayout = Access::COPY_SOURCE.layout;
const TARGET: vk::ImageLayout = Access::COPY_TARGET.layout;

/// A block of one layer of an image, at its left edge.
#[derive(Clone, Copy)]
pub struct Rows {
    pub layer: u32,
    pub top: u32,
    pub size: UVec2,
}

impl Rows {
    /// From the top of a layer.
    pub fn of_layer(layer: u32, size: UVec2) -> Self {
        Self { layer, top: 0, size }
    }
}

impl Commands {
    /// A buffer in the GPU's own memory that holds `values`.
    pub fn upload(&mut self, name: &'static str, values: &[impl NoUninit]) -> Result<Buffer, Error> {
        let buffer = Buffer::new(self.gpu(), name, size_of_val(values))?;
        self.write_buffer(&buffer, [(0, values)])?;
        Ok(buffer)
    }

    /// Overwrites runs of a buffer's values, each from the index that comes with it. They must not overlap.
    pub fn write_buffer<'a, T: NoUninit>(
        &mut self,
        buffer: &Buffer,
        runs: impl IntoIterator<Item = (usize, &'a [T])>,
    ) -> Result<(), Error> {
        let gpu = self.gpu().clone();
        let batch = self.begin_step(UPLOADS, 0, [Use::Buffer(buffer, Access::COPY_TARGET)])?;
        for (first, values) in runs.into_iter().filter(|(_, values)| !values.is_empty()) {
            let bytes: &[u8] = bytemuck::cast_slice(values);
            let start = first * size_of::<T>();
            assert!(start + bytes.len() <= buffer.0.size);
            let source = batch.transients.scratch.push(&gpu, bytes)?;
            let region = vk::BufferCopy {
                src_offset: source.offset,
                dst_offset: start as u64,
                size: bytes.len() as u64,
            };
            // SAFETY: both buffers hold the region, and outlive the submission.
            unsafe { gpu.raw.cmd_copy_buffer(batch.raw, source.buffer, buffer.0.raw, &[region]) };
        }
        Ok(())
    }

    pub fn write_image(&mut self, image: &Image, rows: Rows, texels: &[u8]) -> Result<(), Error> {
        let texel_size = match image.format() {
            vk::Format::R8_UNORM => 1,
            vk::Format::R32G32B32A32_SFLOAT => 16,
            _ => 4,
        };
        assert!((rows.size + UVec2::Y * rows.top).cmple(image.size()).all());
        assert_eq!(texels.len(), rows.size.element_product() as usize * texel_size);
        let gpu = self.gpu().clone();
        let batch =
            self.begin_step(UPLOADS, 0, [Use::Image(image, Some(rows.layer), Access::COPY_TARGET)])?;
        let source = batch.transients.scratch.push(&gpu, texels)?;
        let corner = vk::Offset3D { x: 0, y: rows.top as i32, z: 0 };
        let region = colour_region(rows.layer, rows.size).buffer_offset(source.offset).image_offset(corner);
        // SAFETY: the region was checked against both sides, which outlive the submission.
        unsafe { gpu.raw.cmd_copy_buffer_to_image(batch.raw, source.buffer, image.0.raw, TARGET, &[region]) };
        Ok(())
    }

    /// Fills the smaller levels of a layer from its first.
    pub fn make_mipmaps(&mut self, image: &Image, layer: u32) -> Result<(), Error> {
        let subresource = |level: u32| colour_region(layer, UVec2::ONE).image_subresource.mip_level(level);
        let corners = |level: u32| {
            let size = (image.size() >> level).max(UVec2::ONE).as_ivec2();
            [vk::Offset3D::default(), vk::Offset3D { x: size.x, y: size.y, z: 1 }]
        };
        let gpu = self.gpu().clone();
        let batch = self.begin_step(UPLOADS, 0, [Use::Image(image, Some(layer), Access::COPY_TARGET)])?;
        for level in 0..image.0.levels {
            let mut written = Barrier::default();
            let range = image.range(Some(layer)).base_mip_level(level).level_count(1);
            written.add_image(image.0.raw, range, Access::COPY_TARGET, Access::COPY_SOURCE);
            let blit = vk::ImageBlit {
                src_subresource: subresource(level),
                src_offsets: corners(level),
                dst_subresource: subresource(level + 1),
                dst_offsets: corners(level + 1),
            };
            // SAFETY: the batch is recording; a blit's levels exist and have these sizes, and the image is held.
            unsafe {
                written.record(&gpu.raw, batch.raw);
                if level + 1 < image.0.levels {
                    gpu.raw.cmd_blit_image(
                        batch.raw,
                        image.0.raw,
                        SOURCE,
                        image.0.raw,
                        TARGET,
                        &[blit],
                        vk::Filter::LINEAR,
                    );
                }
            }
        }
        image.assume(Access::COPY_SOURCE, layer);
        Ok(())
    }

    /// Copies a whole image into another of the same format, with its top-left corner at `corner`.
    pub fn copy_image(&mut self, source: &Image, target: &Image, corner: UVec2) -> Result<(), Error> {
        assert!(source.format() == target.format() && (corner + source.size()).cmple(target.size()).all());
        let whole = colour_region(0, source.size());
        let region = vk::ImageCopy::default()
            .src_subresource(whole.image_subresource)
            .dst_subresource(whole.image_subresource)
            .dst_offset(vk::Offset3D { x: corner.x as i32, y: corner.y as i32, z: 0 })
            .extent(whole.image_extent);
        let uses =
            [Use::Image(source, None, Access::COPY_SOURCE), Use::Image(target, None, Access::COPY_TARGET)];
        let raw = self.begin_step(COPIES, 0, uses)?.raw;
        // SAFETY: the region was checked against both images, which outlive the submission.
        unsafe { self.gpu().raw.cmd_copy_image(raw, source.0.raw, SOURCE, target.0.raw, TARGET, &[region]) };
        Ok(())
    }

    /// Runs all that was recorded, and returns the texels of an image with four bytes to each.
    pub fn read_image(&mut self, image: &Image) -> Result<Vec<u8>, Error> {
        let gpu = self.gpu().clone();
        let bytes = image.size().element_product() as usize * 4;
        let mut buffer = OwnedBuffer::new(&gpu, "a picture being read", bytes, MemoryLocation::GpuToCpu)?;
        let raw = self.begin_step(COPIES, 0, [Use::Image(image, None, Access::COPY_SOURCE)])?.raw;
        let mut to_host = Barrier::default();
        to_host.add_buffer(&Access::COPY_TARGET.into(), Access::HOST_READ);
        // SAFETY: the buffer is as large as the image, and is kept until the wait below.
        unsafe {
            gpu.raw.cmd_copy_image_to_buffer(
                raw,
                image.0.raw,
                SOURCE,
                buffer.raw,
                &[colour_region(0, image.size())],
            );
            to_host.record(&gpu.raw, raw);
        }
        self.finish()?;
        Ok(buffer.mapped().to_vec())
    }
}

fn colour_region(layer: u32, size: UVec2) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .base_array_layer(layer)
        .layer_count(1);
    let extent = vk::Extent3D { width: size.x, height: size.y, depth: 1 };
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent)
}
