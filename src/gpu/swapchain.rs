//! Presenting to a window.

use std::ffi::c_char;
use std::rc::Rc;
use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;
use winit::raw_window_handle::{HandleError, HasDisplayHandle, RawWindowHandle};
use winit::window::Window;

use super::access::Access;
use super::batch::{Engine, Label};
use super::commands::{IN_FLIGHT, Use};
use super::instance::Instance;
use super::{Commands, Error, Format, Gpu, Image};

struct Surface {
    api: khr::surface::Instance,
    raw: vk::SurfaceKHR,
    window: Arc<Window>,
    _instance: Rc<Instance>,
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: every chain holds its surface, so none is left; the window and the instance are still alive.
        unsafe { self.api.destroy_surface(self.raw, None) };
    }
}

/// The Vulkan swapchain for one size of the window.
struct Chain {
    api: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    /// For each image, the one that its presentation waits for; and then those that acquiring signals, in turn.
    semaphores: Vec<vk::Semaphore>,
    gpu: Gpu,
    _surface: Rc<Surface>,
}

impl Drop for Chain {
    fn drop(&mut self) {
        // SAFETY: once the device is idle or lost, nothing is in use; the images hold the chain, so they are gone.
        unsafe {
            let _ = self.gpu.raw.device_wait_idle();
            self.semaphores.iter().for_each(|&semaphore| self.gpu.raw.destroy_semaphore(semaphore, None));
            self.api.destroy_swapchain(self.raw, None);
        }
    }
}

type Images = (Rc<Chain>, Vec<Image>);

/// A window's images, remade whenever its size changes.
pub struct Swapchain {
    gpu: Gpu,
    surface: Rc<Surface>,
    chain: Option<Images>,
    /// The window's size when the chain was made.
    made_for: UVec2,
    pacing: Pacing,
    acquisitions: usize,
}

/// Whether a window may hold up the program that draws to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Pacing {
    /// Each frame waits for the monitor's refresh.
    Monitor,
    /// A frame that would have to wait is not shown.
    None,
}

#[cfg(windows)]
fn window_handle(window: &Window) -> Result<RawWindowHandle, HandleError> {
    use winit::platform::windows::WindowExtWindows;
    // SAFETY: the handle goes only to Vulkan, which may be given a window of another thread.
    Ok(unsafe { window.window_handle_any_thread() }?.as_raw())
}

#[cfg(not(windows))]
fn window_handle(window: &Window) -> Result<RawWindowHandle, HandleError> {
    Ok(winit::raw_window_handle::HasWindowHandle::window_handle(window)?.as_raw())
}

fn no_handle(error: HandleError) -> Error {
    Error::Driver(error.to_string())
}

/// What an instance needs in order to present to a window.
pub(super) fn surface_extensions(window: &Window) -> Result<&'static [*const c_char], Error> {
    Ok(ash_window::enumerate_required_extensions(window.display_handle().map_err(no_handle)?.as_raw())?)
}

impl Surface {
    fn new(instance: &Rc<Instance>, window: Arc<Window>) -> Result<Rc<Self>, Error> {
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window_handle(&window).map_err(no_handle)?;
        // SAFETY: the surface keeps the window and the instance alive.
        let raw =
            unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }?;
        let api = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Rc::new(Self { api, raw, window, _instance: Rc::clone(instance) }))
    }

    fn is_served_by(&self, device: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: the device and the surface belong to the same instance.
        unsafe { self.api.get_physical_device_surface_support(device, family, self.raw) == Ok(true) }
    }
}

impl Swapchain {
    /// Also chooses the best device that can present to this window.
    pub fn new(window: Arc<Window>) -> Result<Self, Error> {
        let instance = Rc::new(Instance::new(surface_extensions(&window)?)?);
        let surface = Surface::new(&instance, window)?;
        let gpu = Gpu::choose(instance, &[khr::swapchain::NAME.as_ptr()], |device, family| {
            surface.is_served_by(device, family)
        })?;
        Ok(Self {
            gpu,
            surface,
            chain: None,
            made_for: UVec2::ZERO,
            pacing: Pacing::Monitor,
            acquisitions: 0,
        })
    }

    /// For one more window of a device that was made to present.
    pub fn on(gpu: &Gpu, window: Arc<Window>, pacing: Pacing) -> Result<Self, Error> {
        let surface = Surface::new(&gpu.instance, window)?;
        if !surface.is_served_by(gpu.adapter.handle, gpu.queue_family) {
            return Err(Error::NoDevice);
        }
        Ok(Self { gpu: gpu.clone(), surface, chain: None, made_for: UVec2::ZERO, pacing, acquisitions: 0 })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Lets `draw` fill the next image, and shows it. Says whether there was one: not while the window is
    /// minimized, hidden or in the middle of a resize.
    pub fn present<E: From<Error>>(
        &mut self,
        commands: &mut Commands,
        draw: impl FnOnce(&mut Commands, &Image) -> Result<(), E>,
    ) -> Result<bool, E> {
        let patience_ns = if self.pacing == Pacing::Monitor { 100_000_000 } else { 0 };
        commands.retire_all_but(IN_FLIGHT - 1)?;
        let size = UVec2::from(<[u32; 2]>::from(self.surface.window.inner_size()));
        if self.chain.is_none() || size != self.made_for {
            // The old chain must be gone before the window can have another, and unfinished work holds on to it.
            commands.finish()?;
            self.chain = None;
            self.chain = self.make_chain(size)?;
            self.made_for = size;
        }
        let Some((chain, images)) = &self.chain else { return Ok(false) };
        let acquired = chain.semaphores[images.len() + self.acquisitions % IN_FLIGHT];
        // SAFETY: the submission that last waited for this semaphore has finished.
        let index = match unsafe {
            chain.api.acquire_next_image(chain.raw, patience_ns, acquired, vk::Fence::null())
        } {
            Ok((index, _)) => index,
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(false),
            Err(result) => return Ok(self.recover(result)?),
        };
        let image = &images[index as usize];
        let drawn = [chain.semaphores[index as usize]];
        self.acquisitions += 1;
        image.forget_contents();
        draw(commands, image)?;
        let label = Label { name: "present", engine: Engine::Transfer };
        commands.begin_step(label, 0, [Use::Image(image, None, Access::PRESENT)])?;
        commands.submit_between(&[acquired], &drawn)?;
        let chains = [chain.raw];
        let indices = [index];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&chains).image_indices(&indices);
        // SAFETY: the image was acquired, and is ready to present once `drawn` signals.
        match unsafe { chain.api.queue_present(self.gpu.queue, &info) } {
            Ok(_) => Ok(true),
            Err(result) => Ok(self.recover(result)?),
        }
    }

    fn recover(&mut self, result: vk::Result) -> Result<bool, Error> {
        self.chain = None;
        if result == vk::Result::ERROR_OUT_OF_DATE_KHR { Ok(false) } else { Err(result.into()) }
    }

    fn make_chain(&self, window_size: UVec2) -> Result<Option<Images>, Error> {
        let gpu = &self.gpu;
        let surface = &self.surface;
        // SAFETY: the device was chosen because it presents to this surface.
        let (abilities, formats) = unsafe {
            (
                surface.api.get_physical_device_surface_capabilities(gpu.adapter.handle, surface.raw)?,
                surface.api.get_physical_device_surface_formats(gpu.adapter.handle, surface.raw)?,
            )
        };
        let sides = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        let size = window_size.max(sides(abilities.min_image_extent)).min(sides(abilities.max_image_extent));
        if size.min(window_size).min_element() == 0 {
            return Ok(None);
        }
        let format = formats
            .into_iter()
            .find(|offer| [Format::B8G8R8A8_SRGB, Format::R8G8B8A8_SRGB].contains(&offer.format))
            .ok_or_else(|| Error::Driver("the window offers no sRGB format".into()))?;
        // SAFETY: as above.
        let modes = unsafe {
            surface.api.get_physical_device_surface_present_modes(gpu.adapter.handle, surface.raw)
        }?;
        let unpaced = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        let unpaced = unpaced.into_iter().find(|mode| self.pacing == Pacing::None && modes.contains(mode));
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(abilities.min_image_count)
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(abilities.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(unpaced.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true);
        let api = khr::swapchain::Device::new(&gpu.instance.raw, &gpu.raw);
        // SAFETY: the settings come from the surface's own abilities, and it has no other chain.
        let (chain, handles) = unsafe {
            let raw = api.create_swapchain(&info, None)?;
            let mut chain =
                Chain { api, raw, semaphores: vec![], gpu: gpu.clone(), _surface: Rc::clone(surface) };
            let handles = chain.api.get_swapchain_images(raw)?;
            for _ in 0..handles.len() + IN_FLIGHT {
                chain.semaphores.push(gpu.raw.create_semaphore(&vk::SemaphoreCreateInfo::default(), None)?);
            }
            (Rc::new(chain), handles)
        };
        let images = handles
            .into_iter()
            .map(|raw| Image::of_swapchain(gpu, raw, format.format, size, chain.clone()))
            .collect();
        Ok(Some((chain, images)))
    }
}
