//! The steps that copy: to the GPU, within it, and back.

use ash::vk;
use bytemuck::NoUninit;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::access::{Access, Barrier};
use super::batch::{Engine, Label};
use super::buffer::OwnedBuffer;
use super::commands::Use;
use super::{Commands, Error, Image, Storage};

const UPLOADS: Label = Label { name: "uploads", engine: Engine::Transfer };
const COPIES: Label = Label { name: "copies", engine: Engine::Transfer };
const SOURCE: vk::ImageLayout = Access::COPY_SOURCE.layout;
const TARGET: vk::ImageLayout = Access::COPY_TARGET.layout;

/// A block of one layer of an image, at its left edge.
#[derive(Clone, Copy)]
pub struct Rows {
    pub layer: u32,
    /// The mipmap level, from 0 for the largest.
    pub level: u32,
    pub top: u32,
    pub size: UVec2,
}

impl Rows {
    /// From the top of a layer.
    pub fn of_layer(layer: u32, size: UVec2) -> Self {
        Self { layer, level: 0, top: 0, size }
    }
}

impl Commands {
    /// A buffer in the GPU's own memory that holds `values`.
    pub fn upload<T: NoUninit>(&mut self, name: &'static str, values: &[T]) -> Result<Storage<T>, Error> {
        let buffer = Storage::new(self.gpu(), name, values.len())?;
        self.write_buffer(&buffer, [(0, values)])?;
        Ok(buffer)
    }

    /// Overwrites runs of a buffer's values, each from the index that comes with it. They must not overlap.
    pub fn write_buffer<'a, T: NoUninit>(
        &mut self,
        storage: &Storage<T>,
        runs: impl IntoIterator<Item = (usize, &'a [T])>,
    ) -> Result<(), Error> {
        let gpu = self.gpu().clone();
        let buffer = &storage.buffer;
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
        assert!((rows.size + UVec2::Y * rows.top).cmple(image.level_size(rows.level)).all());
        assert!(rows.level < image.levels());
        assert_eq!(
            Some(texels.len()),
            texel_size(image).map(|bytes| bytes * rows.size.element_product() as usize)
        );
        let gpu = self.gpu().clone();
        let batch =
            self.begin_step(UPLOADS, 0, [Use::Image(image, Some(rows.layer), Access::COPY_TARGET)])?;
        let source = batch.transients.scratch.push(&gpu, texels)?;
        let corner = vk::Offset3D { x: 0, y: rows.top as i32, z: 0 };
        let mut region =
            colour_region(rows.layer, rows.size).buffer_offset(source.offset).image_offset(corner);
        region.image_subresource.mip_level = rows.level;
        // SAFETY: the region was checked against both sides, which outlive the submission.
        unsafe { gpu.raw.cmd_copy_buffer_to_image(batch.raw, source.buffer, image.0.raw, TARGET, &[region]) };
        Ok(())
    }

    /// Copies a whole image into another, with its top-left corner at `corner`. Texels are copied as they are, so both
    /// must have four bytes to each.
    pub fn copy_image(&mut self, source: &Image, target: &Image, corner: UVec2) -> Result<(), Error> {
        assert!(texel_size(source) == Some(4) && texel_size(target) == Some(4));
        assert!((corner + source.size()).cmple(target.size()).all());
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

/// In bytes, for the formats that are copied.
fn texel_size(image: &Image) -> Option<usize> {
    use vk::Format as F;
    match image.format() {
        F::R8_UNORM => Some(1),
        F::R16_SFLOAT => Some(2),
        F::R8G8B8A8_SRGB | F::B8G8R8A8_SRGB | F::R8G8B8A8_UNORM | F::R32_UINT => Some(4),
        F::R32G32B32A32_SFLOAT => Some(16),
        _ => None,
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
