use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;

use super::access::Access;
use super::{Error, Gpu};

/// A shared handle to memory that shaders read or write.
#[derive(Clone)]
pub(super) struct Buffer(pub Rc<OwnedBuffer>);

/// A buffer that holds an array of one type.
#[derive(Clone)]
pub struct Storage<T> {
    pub(super) buffer: Buffer,
    length: usize,
    values: PhantomData<T>,
}

impl<T> Storage<T> {
    /// Makes room for so many elements, and leaves them uninitialized.
    pub fn new(gpu: &Gpu, name: &'static str, length: usize) -> Result<Self, Error> {
        let bytes = length * size_of::<T>();
        if bytes > gpu.limits.max_storage_buffer_range as usize {
            return Err(Error::TooLarge(format!("{} MiB for {name}", bytes >> 20)));
        }
        // Vulkan cannot bind an empty buffer.
        let buffer = OwnedBuffer::new(gpu, name, bytes.max(256), MemoryLocation::GpuOnly)?;
        Ok(Self { buffer: Buffer(Rc::new(buffer)), length, values: PhantomData })
    }

    pub fn len(&self) -> usize {
        self.length
    }
}

pub(super) struct OwnedBuffer {
    gpu: Gpu,
    pub raw: vk::Buffer,
    pub size: usize,
    /// As it will be once all that was recorded has run.
    pub last_access: Cell<Access>,
    allocation: Allocation,
}

impl OwnedBuffer {
    pub fn new(gpu: &Gpu, name: &'static str, size: usize, location: MemoryLocation) -> Result<Self, Error> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        // SAFETY: the size is not zero, and the memory is allocated to this buffer's own requirements.
        unsafe {
            let raw = gpu
                .raw
                .create_buffer(&vk::BufferCreateInfo::default().size(size as u64).usage(usage), None)?;
            let last_access = Cell::new(Access::NONE);
            let mut buffer =
                Self { gpu: gpu.clone(), raw, size, last_access, allocation: Allocation::default() };
            buffer.allocation =
                gpu.allocate(name, gpu.raw.get_buffer_memory_requirements(raw), location, true)?;
            gpu.raw.bind_buffer_memory(raw, buffer.allocation.memory(), buffer.allocation.offset())?;
            Ok(buffer)
        }
    }

    /// The contents of a buffer that was not made `GpuOnly`.
    pub fn mapped(&mut self) -> &mut [u8] {
        &mut self.allocation.mapped_slice_mut().expect("the buffer is visible to the host")[..self.size]
    }
}

impl Drop for OwnedBuffer {
    fn drop(&mut self) {
        // SAFETY: `Commands` keeps a buffer until the work that uses it has finished.
        unsafe { self.gpu.raw.destroy_buffer(self.raw, None) };
        self.gpu.free(std::mem::take(&mut self.allocation));
    }
}

/// Memory for data that lives for one submission.
#[derive(Default)]
pub(super) struct Scratch {
    /// Only the last has room.
    blocks: Vec<OwnedBuffer>,
    used: usize,
}

impl Scratch {
    /// The largest alignment that Vulkan may ask of a buffer's offset.
    const ALIGNMENT: usize = 256;

    pub fn push(&mut self, gpu: &Gpu, bytes: &[u8]) -> Result<vk::DescriptorBufferInfo, Error> {
        let length = bytes.len().max(1).next_multiple_of(Self::ALIGNMENT);
        let capacity = self.blocks.last().map_or(0, |block| block.size);
        if self.used + length > capacity {
            let size = (2 * capacity).clamp(1 << 20, 32 << 20).max(length);
            self.blocks.push(OwnedBuffer::new(gpu, "uploads", size, MemoryLocation::CpuToGpu)?);
            self.used = 0;
        }
        let block = self.blocks.last_mut().expect("a block has room");
        let offset = self.used;
        block.mapped()[offset..][..bytes.len()].copy_from_slice(bytes);
        self.used += length;
        Ok(vk::DescriptorBufferInfo { buffer: block.raw, offset: offset as u64, range: length as u64 })
    }

    /// Keeps the newest block, which is the one most likely to hold a whole frame.
    pub fn reset(&mut self) {
        self.blocks.drain(..self.blocks.len().saturating_sub(1));
        self.used = 0;
    }
}
