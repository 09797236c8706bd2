use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;

use super::access::{Access, Barrier};
use super::{Error, Format, Gpu};

/// A shared handle to a picture, or an array of them, that passes draw to and shaders read.
#[derive(Clone)]
pub struct Image(pub(super) Rc<OwnedImage>);

pub(super) struct OwnedImage {
    gpu: Gpu,
    pub raw: vk::Image,
    format: Format,
    size: UVec2,
    /// Nothing for an image that shaders see as a plain one.
    layers: Option<u32>,
    levels: u32,
    /// For each layer, as it will be once all that was recorded has run. Layers change layout apart, since a driver
    /// may decompress all that does.
    last_access: RefCell<Vec<Access>>,
    views: RefCell<HashMap<Option<u32>, vk::ImageView>>,
    backing: Backing,
}

#[derive(Clone, Copy)]
struct Shape {
    format: Format,
    size: UVec2,
    layers: Option<u32>,
    levels: u32,
}

enum Backing {
    Own(Allocation),
    /// Kept alive because it owns the image.
    Swapchain {
        _owner: Rc<dyn Any>,
    },
}

impl Image {
    /// The format of every depth image. Depth is reversed: larger is nearer, and 0 is infinitely far.
    pub const DEPTH: Format = Format::D32_SFLOAT;
    /// The formats that compute shaders may write. Every Vulkan device allows these.
    pub const WRITABLE: [Format; 5] = [
        Format::R8G8B8A8_UNORM,
        Format::R16G16B16A16_SFLOAT,
        Format::R32_UINT,
        Format::R32G32B32A32_UINT,
        Format::R32G32_SFLOAT,
    ];

    /// One that passes draw or write to. With `layers`, shaders see it as an array.
    pub fn new(
        gpu: &Gpu,
        name: &'static str,
        format: Format,
        size: UVec2,
        layers: Option<u32>,
    ) -> Result<Self, Error> {
        use vk::ImageUsageFlags as Usage;
        let attachment =
            if format == Self::DEPTH { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
        let storage = if Self::WRITABLE.contains(&format) { Usage::STORAGE } else { Usage::empty() };
        Self::allocate(gpu, name, Shape { format, size, layers, levels: 1 }, attachment | storage)
    }

    /// An array that is only uploaded to, with at most so many mipmaps.
    pub fn texture_array(
        gpu: &Gpu,
        name: &'static str,
        format: Format,
        size: UVec2,
        layers: u32,
        most_levels: u32,
    ) -> Result<Self, Error> {
        let levels = most_levels.clamp(1, size.max_element().max(1).ilog2() + 1);
        Self::allocate(
            gpu,
            name,
            Shape { format, size, layers: Some(layers), levels },
            vk::ImageUsageFlags::empty(),
        )
    }

    fn allocate(
        gpu: &Gpu,
        name: &'static str,
        shape: Shape,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self, Error> {
        use vk::ImageUsageFlags as Usage;
        let Shape { format, size, layers, levels } = shape;
        let count = layers.unwrap_or(1);
        if size.min_element() == 0 || size.max_element() > gpu.limits.max_image_dimension2_d {
            return Err(Error::TooLarge(format!("a size of {}×{} for {name}", size.x, size.y)));
        }
        if count == 0 || count > gpu.limits.max_image_array_layers {
            return Err(Error::TooLarge(format!("a count of {count} for {name}")));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .mip_levels(levels)
            .array_layers(count)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        // SAFETY: the size was checked above, and the memory is allocated to this image's own requirements.
        unsafe {
            let raw = gpu.raw.create_image(&info, None).map_err(|result| match result {
                vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Error::OutOfMemory(name),
                other => other.into(),
            })?;
            let allocation = gpu
                .allocate(name, gpu.raw.get_image_memory_requirements(raw), MemoryLocation::GpuOnly, false)
                .inspect_err(|_| gpu.raw.destroy_image(raw, None))?;
            let memory = allocation.memory();
            let offset = allocation.offset();
            let image = Self::wrap(gpu, raw, shape, Backing::Own(allocation));
            gpu.raw.bind_image_memory(raw, memory, offset)?;
            Ok(image)
        }
    }

    pub(super) fn of_swapchain(
        gpu: &Gpu,
        raw: vk::Image,
        format: Format,
        size: UVec2,
        owner: Rc<dyn Any>,
    ) -> Self {
        Self::wrap(
            gpu,
            raw,
            Shape { format, size, layers: None, levels: 1 },
            Backing::Swapchain { _owner: owner },
        )
    }

    fn wrap(
        gpu: &Gpu,
        raw: vk::Image,
        Shape { format, size, layers, levels }: Shape,
        backing: Backing,
    ) -> Self {
        Self(Rc::new(OwnedImage {
            gpu: gpu.clone(),
            raw,
            format,
            size,
            layers,
            levels,
            last_access: vec![Access::NONE; layers.unwrap_or(1) as usize].into(),
            views: RefCell::default(),
            backing,
        }))
    }

    pub fn size(&self) -> UVec2 {
        self.0.size
    }

    pub fn levels(&self) -> u32 {
        self.0.levels
    }

    /// The size of a mipmap.
    pub fn level_size(&self, level: u32) -> UVec2 {
        (self.size() >> level).max(UVec2::ONE)
    }

    pub fn layers(&self) -> u32 {
        self.0.layers.unwrap_or(1)
    }

    pub fn format(&self) -> Format {
        self.0.format
    }

    fn range(&self, layer: Option<u32>) -> vk::ImageSubresourceRange {
        let aspect = if self.format() == Self::DEPTH {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        };
        vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(self.0.levels)
            .base_array_layer(layer.unwrap_or(0))
            .layer_count(self.0.layers.filter(|_| layer.is_none()).unwrap_or(1))
    }

    /// The view of one layer, or of the whole.
    pub(super) fn view(&self, layer: Option<u32>) -> Result<vk::ImageView, Error> {
        if let Some(&view) = self.0.views.borrow().get(&layer) {
            return Ok(view);
        }
        assert!(layer.unwrap_or(0) < self.0.layers.unwrap_or(1), "the layer exists");
        let is_array = layer.is_none() && self.0.layers.is_some();
        let info = vk::ImageViewCreateInfo::default()
            .image(self.0.raw)
            .view_type(if is_array { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D })
            .format(self.format())
            .subresource_range(self.range(layer));
        // SAFETY: the range lies inside the image, and the view is destroyed before it.
        let view = unsafe { self.0.gpu.raw.create_image_view(&info, None) }?;
        self.0.views.borrow_mut().insert(layer, view);
        Ok(view)
    }

    /// Adds what the next use of one layer, or of all, must wait for. The caller must record the barrier.
    pub(super) fn prepare_for(&self, next: Access, layer: Option<u32>, barrier: &mut Barrier) {
        let mut first = layer.unwrap_or(0);
        let count = self.range(layer).layer_count;
        let mut last_access = self.0.last_access.borrow_mut();
        for run in last_access[first as usize..][..count as usize].chunk_by_mut(|a, b| a == b) {
            if next.must_wait_for(run[0]) {
                barrier.add_image(
                    self.0.raw,
                    self.range(Some(first)).layer_count(run.len() as u32),
                    run[0],
                    next,
                );
                run.fill(next);
            }
            first += run.len() as u32;
        }
    }

    /// Notes that a swapchain has had the image since its last use.
    pub(super) fn forget_contents(&self) {
        self.0.last_access.borrow_mut().fill(Access::UNKNOWN);
    }
}

impl Drop for OwnedImage {
    fn drop(&mut self) {
        // SAFETY: `Commands` keeps an image until the work that uses it has finished.
        unsafe {
            self.views.get_mut().values().for_each(|&view| self.gpu.raw.destroy_image_view(view, None));
            if let Backing::Own(allocation) = &mut self.backing {
                self.gpu.raw.destroy_image(self.raw, None);
                self.gpu.free(std::mem::take(allocation));
            }
        }
    }
}
