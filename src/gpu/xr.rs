//! Vulkan as an OpenXR runtime wants it: its choice of device, and its images.

use std::cell::RefCell;
use std::mem::transmute;
use std::rc::Rc;

use ash::vk::{self, Handle};
use glam::{Quat, UVec2, Vec3};
use openxr as xr;
use winit::window::Window;

use super::instance::Instance;
use super::swapchain::surface_extensions;
use super::{Error, Format, Gpu, Image};
use crate::geometry::Rigid;

pub type Session = xr::Session<xr::Vulkan>;

impl From<xr::sys::Result> for Error {
    fn from(result: xr::sys::Result) -> Self {
        Self::Runtime(result.to_string())
    }
}

pub fn rigid(xr::Posef { orientation: q, position: p }: xr::Posef) -> Rigid {
    Rigid::checked(Quat::from_xyzw(q.x, q.y, q.z, q.w).as_dquat(), Vec3::new(p.x, p.y, p.z).as_dvec3())
        .unwrap_or_default()
}

pub fn pose(rigid: Rigid) -> xr::Posef {
    let [x, y, z, w] = rigid.rotation.as_quat().normalize().to_array();
    let place = rigid.translation.as_vec3();
    xr::Posef {
        orientation: xr::Quaternionf { x, y, z, w },
        position: xr::Vector3f { x: place.x, y: place.y, z: place.z },
    }
}

/// The OpenXR loader. Windows has none of its own, so there it is linked into the program.
#[cfg(windows)]
pub fn loader() -> Option<xr::Entry> {
    xr::Entry::linked(&()).ok()
}

/// The system's OpenXR loader, if it has one.
#[cfg(not(windows))]
pub fn loader() -> Option<xr::Entry> {
    // SAFETY: the system's loader is trusted.
    unsafe { xr::Entry::load(&()) }.ok()
}

/// SteamVR for Linux deadlocks when its library is unloaded, whether by `xrDestroyInstance` or at exit
/// (ValveSoftware/SteamVR-for-Linux#422). So its instance is kept, and the process ends before its destructors run.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn keep_steamvr_loaded(runtime: &xr::Instance) {
    use std::ffi::{c_int, c_void};
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        safe fn _exit(status: c_int) -> !;
    }
    extern "C" fn leave_at_once(status: c_int, _: *mut c_void) {
        _exit(status)
    }
    if runtime.properties().is_ok_and(|about| about.runtime_name.starts_with("SteamVR")) {
        std::mem::forget(runtime.clone());
        // SAFETY: the handler reads no argument. Handlers run last first, so it comes before the runtime's.
        unsafe { on_exit(leave_at_once, std::ptr::null_mut()) };
    }
}

/// The device that the runtime chooses, able to present to `mirror` too.
pub fn device(runtime: &xr::Instance, system: xr::SystemId, mirror: Option<&Window>) -> Result<Gpu, Error> {
    type Finder = xr::sys::platform::VkGetInstanceProcAddr;
    // SAFETY: both name `vkGetInstanceProcAddr`'s signature.
    let finder = |entry: &ash::Entry| unsafe {
        transmute::<vk::PFN_vkGetInstanceProcAddr, Finder>(entry.static_fn().get_instance_proc_addr)
    };
    let made = |outcome: xr::Result<Result<*const _, i32>>| {
        outcome
            .map_err(|_| vk::Result::ERROR_INITIALIZATION_FAILED)?
            .map(|raw| raw as u64)
            .map_err(vk::Result::from_raw)
    };
    // The specification demands this call, whatever is done with its answer.
    runtime.graphics_requirements::<xr::Vulkan>(system)?;
    let extensions = mirror.map_or(Ok(&[][..]), surface_extensions)?;
    // SAFETY: `info` is complete, and the handle is the new instance's.
    let instance = Rc::new(Instance::made_by(extensions, |entry, info| unsafe {
        let raw =
            made(runtime.create_vulkan_instance(system, finder(entry), std::ptr::from_ref(info).cast()))?;
        Ok(ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(raw)))
    })?);
    // SAFETY: the runtime made this instance.
    let chosen = unsafe { runtime.vulkan_graphics_device(system, instance.raw.handle().as_raw() as _) }?;
    let extensions: Vec<_> = mirror.iter().map(|_| ash::khr::swapchain::NAME.as_ptr()).collect();
    // SAFETY: `info` is complete, for the device that the runtime chose.
    let create = |_, info: &vk::DeviceCreateInfo| unsafe {
        let raw = made(runtime.create_vulkan_device(
            system,
            finder(&instance.entry),
            chosen,
            std::ptr::from_ref(info).cast(),
        ))?;
        Ok(ash::Device::load(instance.raw.fp_v1_0(), vk::Device::from_raw(raw)))
    };
    Gpu::made_by(
        instance.clone(),
        instance.adapters()?,
        &extensions,
        |device, _| device.as_raw() == chosen as u64,
        create,
    )
}

/// A session on a [`device`], which it keeps alive.
pub fn session(
    runtime: &xr::Instance,
    system: xr::SystemId,
    gpu: &Gpu,
) -> Result<(Session, xr::FrameWaiter, xr::FrameStream<xr::Vulkan>), Error> {
    let info = xr::vulkan::SessionCreateInfo {
        instance: gpu.instance.raw.handle().as_raw() as _,
        physical_device: gpu.adapter.handle.as_raw() as _,
        device: gpu.raw.handle().as_raw() as _,
        queue_family_index: gpu.queue_family,
        queue_index: 0,
    };
    // SAFETY: the handles are the runtime's own, and the guard outlives the session.
    Ok(unsafe { runtime.create_session_with_guard(system, &info, Box::new(Guard { _gpu: gpu.clone() })) }?)
}

struct Guard {
    _gpu: Gpu,
}

// SAFETY: nothing is reached through a guard, and no session leaves the thread that made it.
unsafe impl Send for Guard {}
// SAFETY: as above.
unsafe impl Sync for Guard {}

/// Images of one eye that the runtime lends, one at a time. The eyes do not share an array, since SteamVR expects its
/// second layer in the wrong layout (ValveSoftware/openvr#1822).
pub struct Chain {
    pub raw: Rc<RefCell<xr::Swapchain<xr::Vulkan>>>,
    images: Vec<Image>,
}

impl Chain {
    pub fn new(gpu: &Gpu, session: &Session, format: Format, size: UVec2) -> Result<Self, Error> {
        use xr::SwapchainUsageFlags as Usage;
        let attachment =
            if format == Image::DEPTH { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
        let chain = session.create_swapchain(&xr::SwapchainCreateInfo {
            create_flags: xr::SwapchainCreateFlags::EMPTY,
            usage_flags: attachment | Usage::SAMPLED,
            format: format.as_raw() as u32,
            sample_count: 1,
            width: size.x,
            height: size.y,
            face_count: 1,
            array_size: 1,
            mip_count: 1,
        })?;
        let handles = chain.enumerate_images()?;
        let raw = Rc::new(RefCell::new(chain));
        let image = |handle| Image::of_swapchain(gpu, vk::Image::from_raw(handle), format, size, raw.clone());
        Ok(Self { images: handles.into_iter().map(image).collect(), raw })
    }

    /// The next image, whose contents are lost. It must be drawn to last as an attachment.
    pub fn acquire(&self) -> Result<&Image, Error> {
        let index = self.raw.borrow_mut().acquire_image()?;
        self.raw.borrow_mut().wait_image(xr::Duration::INFINITE)?;
        let image = &self.images[index as usize];
        image.forget_contents();
        Ok(image)
    }

    /// Gives the image back. The work on it must have been submitted, and need not have finished.
    pub fn release(&self) -> Result<(), Error> {
        Ok(self.raw.borrow_mut().release_image()?)
    }
}

/// A view with a depth image. `depth` must outlive the frame's submission, which its borrow here ensures.
pub fn with_depth<'a>(
    view: xr::CompositionLayerProjectionView<'a, xr::Vulkan>,
    depth: &'a xr::sys::CompositionLayerDepthInfoKHR,
) -> xr::CompositionLayerProjectionView<'a, xr::Vulkan> {
    let raw =
        xr::sys::CompositionLayerProjectionView { next: std::ptr::from_ref(depth).cast(), ..view.into_raw() };
    // SAFETY: the structure extends a view, and lives as long as the result.
    unsafe { xr::CompositionLayerProjectionView::from_raw(raw) }
}
