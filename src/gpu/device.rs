//! The logical device, its one queue, and its memory.

use std::cell::RefCell;
use std::ffi::c_char;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::rc::Rc;

use ash::ext::debug_utils;
use ash::khr::portability_subset;
use ash::prelude::VkResult;
use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};

use super::instance::{Instance, is_among};
use super::{Adapter, Error};

/// A shared handle to a device.
#[derive(Clone)]
pub struct Gpu(Rc<Device>);

pub struct Device {
    pub(super) raw: ash::Device,
    pub(super) queue: vk::Queue,
    pub(super) queue_family: u32,
    /// One for each [`Sampler`].
    pub(super) samplers: Vec<vk::Sampler>,
    allocator: ManuallyDrop<RefCell<Allocator>>,
    pub(super) instance: Rc<Instance>,
    pub adapter: Adapter,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: Memory,
    /// How many bits the queue's timestamps have; 0 if it has no clock.
    pub(super) timestamp_bits: u32,
    pub(super) debug_utils: Option<debug_utils::Device>,
}

/// A shader chooses one by the name that it binds it under. All clamp to the edge.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sampler {
    Nearest,
    /// Of the first mipmap alone.
    Bilinear,
    Trilinear,
}

impl Sampler {
    const ALL: [Self; 3] = [Self::Nearest, Self::Bilinear, Self::Trilinear];

    fn describe(self) -> vk::SamplerCreateInfo<'static> {
        let filter = if self == Self::Nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE);
        match self {
            Self::Trilinear => info.mipmap_mode(vk::SamplerMipmapMode::LINEAR).max_lod(vk::LOD_CLAMP_NONE),
            _ => info,
        }
    }
}

/// What a device can hold, in bytes.
#[derive(Clone, Copy)]
pub struct Memory {
    /// That of a graphics card. A device that shares the computer's has none.
    pub dedicated: u64,
    pub largest_image: u64,
}

impl Memory {
    fn of(instance: &Instance, adapter: &Adapter) -> Self {
        /// Lavapipe states more, but allows 1 GiB an image.
        const LARGEST_IN_SOFTWARE: u64 = 1 << 30;
        let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut allocations);
        // SAFETY: the handle came from this instance, and the device offers Vulkan 1.3.
        let memory = unsafe {
            instance.raw.get_physical_device_properties2(adapter.handle, &mut properties);
            instance.raw.get_physical_device_memory_properties(adapter.handle)
        };
        let is_card = properties.properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU;
        let heaps = memory.memory_heaps_as_slice().iter();
        let on_card = heaps.filter(|heap| is_card && heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        Self {
            dedicated: on_card.map(|heap| heap.size).max().unwrap_or(0),
            largest_image: if adapter.is_hardware {
                allocations.max_memory_allocation_size
            } else {
                LARGEST_IN_SOFTWARE
            },
        }
    }
}

impl Gpu {
    /// The best device, or the one whose name contains `VERGENCE_GPU`, for drawing with no window.
    pub fn new() -> Result<Self, Error> {
        Self::choose(Rc::new(Instance::new(&[])?), &[], |_, _| true)
    }

    /// The best device with a graphics queue that `suits`.
    pub(super) fn choose(
        instance: Rc<Instance>,
        extensions: &[*const c_char],
        suits: impl Fn(vk::PhysicalDevice, u32) -> bool,
    ) -> Result<Self, Error> {
        let wanted = std::env::var("VERGENCE_GPU").unwrap_or_default();
        let mut adapters = instance.adapters()?;
        adapters.retain(|adapter| adapter.name.to_lowercase().contains(&wanted.to_lowercase()));
        if adapters.is_empty() {
            return Err(Error::NoSuchDevice(wanted));
        }
        // SAFETY: `made_by` passes a complete description, for a device of this instance.
        Self::made_by(instance.clone(), adapters, extensions, suits, |device, info| unsafe {
            instance.raw.create_device(device, info, None)
        })
    }

    /// The first of `adapters` that suits, brought to life by `create`.
    pub(super) fn made_by(
        instance: Rc<Instance>,
        adapters: Vec<Adapter>,
        extensions: &[*const c_char],
        suits: impl Fn(vk::PhysicalDevice, u32) -> bool,
        create: impl FnOnce(vk::PhysicalDevice, &vk::DeviceCreateInfo) -> VkResult<ash::Device>,
    ) -> Result<Self, Error> {
        let with_queue = |adapter: Adapter| {
            // SAFETY: the handle came from this instance.
            let families =
                unsafe { instance.raw.get_physical_device_queue_family_properties(adapter.handle) };
            let needs = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let (index, family) = (0..)
                .zip(families)
                .find(|(i, f)| f.queue_flags.contains(needs) && suits(adapter.handle, *i))?;
            Some((adapter, index, family.timestamp_valid_bits))
        };
        let (adapter, queue_family, timestamp_bits) = adapters
            .into_iter()
            .filter(|adapter| adapter.is_usable)
            .find_map(with_queue)
            .ok_or(Error::NoDevice)?;

        // SAFETY: the handle came from this instance.
        let offered = unsafe { instance.raw.enumerate_device_extension_properties(adapter.handle) }?;
        // A device that offers this, as MoltenVK's do, must have it enabled.
        let portability =
            is_among(portability_subset::NAME, &offered).then_some(portability_subset::NAME.as_ptr());
        let extensions: Vec<_> = extensions.iter().copied().chain(portability).collect();
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let mut features = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let raw = create(adapter.handle, &info)?;
        // SAFETY: the device is alive, and has this queue family.
        let (queue, properties) = unsafe {
            (
                raw.get_device_queue(queue_family, 0),
                instance.raw.get_physical_device_properties(adapter.handle),
            )
        };
        // SAFETY: each description is complete.
        let samplers = Sampler::ALL.map(|sampler| unsafe { raw.create_sampler(&sampler.describe(), None) });
        let samplers = samplers.into_iter().collect::<VkResult<_>>()?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: adapter.handle,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: gpu_allocator::AllocationSizes::new(64 << 20, 32 << 20),
        });
        let allocator =
            ManuallyDrop::new(RefCell::new(allocator.map_err(|error| Error::Driver(error.to_string()))?));
        Ok(Self(Rc::new(Device {
            debug_utils: instance.has_labels.then(|| debug_utils::Device::new(&instance.raw, &raw)),
            memory: Memory::of(&instance, &adapter),
            raw,
            queue,
            queue_family,
            samplers,
            allocator,
            instance,
            adapter,
            limits: properties.limits,
            timestamp_bits,
        })))
    }

    pub(super) fn allocate(
        &self,
        name: &'static str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation, Error> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        self.allocator.borrow_mut().allocate(&request).map_err(|_| Error::OutOfMemory(name))
    }

    pub(super) fn free(&self, allocation: Allocation) {
        // This runs in destructors, and can fail only for an allocation of another allocator.
        let _ = self.allocator.borrow_mut().free(allocation);
    }
}

impl Deref for Gpu {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.0
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every child holds a `Gpu`, so all are gone; the allocator is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.samplers.iter().for_each(|&sampler| self.raw.destroy_sampler(sampler, None));
            self.raw.destroy_device(None);
        }
    }
}
