//! What a shader is given, and the descriptor sets that carry it for one submission.

use std::any::Any;
use std::rc::Rc;

use ash::vk::{self, DescriptorType};
use bytemuck::NoUninit;

use super::access::Access;
use super::buffer::{Buffer, Scratch};
use super::commands::Use;
use super::device::Sampler;
use super::pipeline::{Pipeline, Shader};
use super::{Error, Gpu, Image, Storage};

/// One of a shader's bindings.
pub(super) enum Binding {
    Uniform(Vec<u8>),
    Buffer(Buffer, Access),
    Image(Image, Access),
    Sampler(Sampler),
}

impl Binding {
    pub fn uniform(value: &impl NoUninit) -> Self {
        Self::Uniform(bytemuck::bytes_of(value).into())
    }

    pub fn read_buffer<T>(values: &Storage<T>) -> Self {
        Self::Buffer(values.buffer.clone(), Access::BUFFER_READ)
    }

    pub fn written_buffer<T>(values: &Storage<T>) -> Self {
        Self::Buffer(values.buffer.clone(), Access::COMPUTE_WRITE)
    }

    pub fn read_image(image: &Image) -> Self {
        Self::Image(image.clone(), Access::SHADER_READ)
    }

    /// Its format must be one of [`Image::WRITABLE`].
    pub fn written_image(image: &Image) -> Self {
        Self::Image(image.clone(), Access::COMPUTE_WRITE)
    }
}

/// A shader with all its inputs. Each struct in [`super::shaders`] turns into one.
pub struct Bound {
    pub(super) shader: &'static Shader,
    pub(super) variant: usize,
    bindings: Vec<Binding>,
}

impl Bound {
    pub(super) fn new(shader: &'static Shader) -> Self {
        Self { shader, variant: 0, bindings: Vec::with_capacity(shader.descriptors.len()) }
    }

    pub(super) fn push(&mut self, binding: Binding) {
        self.bindings.push(binding);
    }

    pub(super) fn push_switch(&mut self, is_on: bool) {
        self.variant = 2 * self.variant + usize::from(is_on);
    }

    pub(super) fn uses(&self) -> impl Iterator<Item = Use<'_>> {
        self.bindings.iter().filter_map(|binding| match binding {
            Binding::Buffer(buffer, access) => Some(Use::Buffer(buffer, *access)),
            Binding::Image(image, access) => Some(Use::Image(image, None, *access)),
            Binding::Uniform(_) | Binding::Sampler(_) => None,
        })
    }
}

/// All that must outlast a submission.
pub(super) struct Transients {
    gpu: Gpu,
    pub scratch: Scratch,
    pub held: Vec<Rc<dyn Any>>,
    pools: Vec<vk::DescriptorPool>,
    sets_used: usize,
}

impl Transients {
    const SETS_PER_POOL: usize = 128;
    /// The most bindings of one type in any shader.
    const BINDINGS_PER_SET: usize = 12;

    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), scratch: Scratch::default(), held: vec![], pools: vec![], sets_used: 0 }
    }

    pub fn descriptor_set(&mut self, pipeline: &Pipeline, bound: &Bound) -> Result<vk::DescriptorSet, Error> {
        let set = self.allocate(pipeline.0.set_layout)?;
        self.held.push(pipeline.0.clone());
        for (number, (binding, &kind)) in (0..).zip(bound.bindings.iter().zip(bound.shader.descriptors)) {
            let mut buffer = [vk::DescriptorBufferInfo::default()];
            let mut image = [vk::DescriptorImageInfo::default()];
            match binding {
                Binding::Uniform(bytes) => buffer[0] = self.scratch.push(&self.gpu, bytes)?,
                Binding::Buffer(source, _) => {
                    buffer[0] = buffer[0].buffer(source.0.raw).range(vk::WHOLE_SIZE)
                }
                Binding::Image(source, access) => {
                    image[0] = image[0].image_view(source.view(None)?).image_layout(access.layout)
                }
                Binding::Sampler(sampler) => image[0].sampler = self.gpu.samplers[*sampler as usize],
            }
            let write =
                vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number).descriptor_type(kind);
            // SAFETY: the set is new, and each binding was generated together with its descriptor's type.
            unsafe {
                self.gpu.raw.update_descriptor_sets(&[write.image_info(&image).buffer_info(&buffer)], &[])
            };
        }
        Ok(set)
    }

    fn allocate(&mut self, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet, Error> {
        let pool = self.sets_used / Self::SETS_PER_POOL;
        self.sets_used += 1;
        if pool == self.pools.len() {
            let descriptor_count = (Self::SETS_PER_POOL * Self::BINDINGS_PER_SET) as u32;
            let kinds = [
                DescriptorType::UNIFORM_BUFFER,
                DescriptorType::STORAGE_BUFFER,
                DescriptorType::SAMPLED_IMAGE,
                DescriptorType::STORAGE_IMAGE,
                DescriptorType::SAMPLER,
            ];
            let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(Self::SETS_PER_POOL as u32)
                .pool_sizes(&sizes);
            // SAFETY: the device is alive, and `info` is complete.
            self.pools.push(unsafe { self.gpu.raw.create_descriptor_pool(&info, None) }?);
        }
        let layouts = [layout];
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pools[pool]).set_layouts(&layouts);
        // SAFETY: the pool has room, by the count above.
        Ok(unsafe { self.gpu.raw.allocate_descriptor_sets(&info) }?[0])
    }

    /// # Safety
    /// The submission must have finished.
    pub unsafe fn reset(&mut self) -> Result<(), Error> {
        for &pool in &self.pools {
            // SAFETY: the caller vouches that no set is in use.
            unsafe { self.gpu.raw.reset_descriptor_pool(pool, vk::DescriptorPoolResetFlags::empty()) }?;
        }
        self.sets_used = 0;
        self.scratch.reset();
        self.held.clear();
        Ok(())
    }
}

impl Drop for Transients {
    fn drop(&mut self) {
        // SAFETY: `Batch` waits for its submission before its fields are dropped.
        self.pools.iter().for_each(|&pool| unsafe { self.gpu.raw.destroy_descriptor_pool(pool, None) });
    }
}
