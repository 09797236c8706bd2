//! What a shader is given, and the descriptor sets that carry it for one submission.

use std::any::Any;
use std::rc::Rc;

use ash::vk::{self, DescriptorType};
use bytemuck::NoUninit;

use super::access::Access;
use super::buffer::Scratch;
use super::commands::Use;
use super::{Buffer, Error, Gpu, Image, Pipeline};

/// One of a shader's bindings. A sampler is supplied without being listed.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    /// Copied at once, and seen by this submission alone.
    Bytes(&'a [u8]),
    Buffer(&'a Buffer),
    Image(&'a Image),
    /// What a compute shader writes. Its format is one of [`Image::WRITABLE`].
    Output(&'a Image),
    OutputBuffer(&'a Buffer),
}

impl<'a> Binding<'a> {
    pub fn value(value: &'a impl NoUninit) -> Self {
        Self::Bytes(bytemuck::bytes_of(value))
    }

    pub fn slice(values: &'a [impl NoUninit]) -> Self {
        Self::Bytes(bytemuck::cast_slice(values))
    }

    pub(super) fn used(&self) -> Option<Use<'a>> {
        match *self {
            Self::Bytes(_) => None,
            Self::Buffer(buffer) => Some(Use::Buffer(buffer, Access::BUFFER_READ)),
            Self::OutputBuffer(buffer) => Some(Use::Buffer(buffer, Access::COMPUTE_WRITE)),
            Self::Image(image) => Some(Use::Image(image, None, Access::SHADER_READ)),
            Self::Output(image) => Some(Use::Image(image, None, Access::COMPUTE_WRITE)),
        }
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

    pub fn descriptor_set(
        &mut self,
        pipeline: &Pipeline,
        bindings: &[Binding],
    ) -> Result<vk::DescriptorSet, Error> {
        let set = self.allocate(pipeline.0.set_layout)?;
        self.held.push(pipeline.0.clone());
        let mut bindings = bindings.iter();
        for (number, &kind) in pipeline.0.shader.bindings.iter().enumerate() {
            let mut buffer = [vk::DescriptorBufferInfo::default()];
            let mut image = [vk::DescriptorImageInfo::default()];
            match (kind, (kind != DescriptorType::SAMPLER).then(|| bindings.next()).flatten()) {
                (DescriptorType::SAMPLER, None) => image[0].sampler = self.gpu.sampler,
                (DescriptorType::SAMPLED_IMAGE, Some(binding @ Binding::Image(_)))
                | (DescriptorType::STORAGE_IMAGE, Some(binding @ Binding::Output(_)))
                    if let Some(Use::Image(source, _, access)) = binding.used() =>
                {
                    image[0] = image[0].image_view(source.view(None)?).image_layout(access.layout);
                }
                (
                    DescriptorType::UNIFORM_BUFFER | DescriptorType::STORAGE_BUFFER,
                    Some(Binding::Bytes(bytes)),
                ) => {
                    buffer[0] = self.scratch.push(&self.gpu, bytes)?;
                }
                (
                    DescriptorType::STORAGE_BUFFER,
                    Some(Binding::Buffer(source) | Binding::OutputBuffer(source)),
                ) => {
                    buffer[0] = buffer[0].buffer(source.0.raw).range(vk::WHOLE_SIZE);
                }
                _ => panic!("binding {number} does not match the shader's {kind:?}"),
            }
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(number as u32)
                .descriptor_type(kind);
            // SAFETY: the set is new, and the match above ties each binding to its type.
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
