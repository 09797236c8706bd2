//! The Vulkan instance, its validation layer, and the devices that it offers.

use std::ffi::{CStr, c_char, c_void};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ash::ext::debug_utils;
use ash::khr::portability_enumeration;
use ash::prelude::VkResult;
use ash::vk;

use super::Error;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// What the validation layer has said and nobody has yet collected. Shared by all instances, so that a message
/// from one's teardown still fails whatever runs next.
static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A Vulkan device of this machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// As its driver gives it.
    pub name: String,
    /// Whether it is a GPU, and not a program that stands in for one.
    pub is_hardware: bool,
    /// Whether it offers Vulkan 1.3.
    pub is_usable: bool,
    pub(super) handle: vk::PhysicalDevice,
}

/// The machine's Vulkan devices, best first.
pub fn adapters() -> Result<Vec<Adapter>, Error> {
    Instance::new(&[])?.adapters()
}

fn load_vulkan() -> Result<ash::Entry, Error> {
    // SAFETY: the system's Vulkan loader is trusted, and the entry outlives every object that is made from it.
    let usual = unsafe { ash::Entry::load() }.ok();
    // SAFETY: likewise.
    let load = |path: PathBuf| unsafe { ash::Entry::load_from(path) }.ok();
    let on_a_mac = || libraries_on_macos().filter(|_| cfg!(target_os = "macos")).find_map(load);
    usual.or_else(on_a_mac).ok_or(Error::NoLoader)
}

/// macOS searches none of the folders that the Vulkan SDK, Homebrew and MacPorts install into. With no loader at all,
/// MoltenVK can be used directly.
fn libraries_on_macos() -> impl Iterator<Item = PathBuf> {
    let sdk = std::env::var_os("VULKAN_SDK").map(|sdk| Path::new(&sdk).join("lib"));
    let folders =
        sdk.into_iter().chain(["/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib"].map(PathBuf::from));
    let names = ["libvulkan.1.dylib", "libMoltenVK.dylib"];
    names.into_iter().flat_map(move |name| folders.clone().map(move |folder| folder.join(name)))
}

pub(super) fn is_among(extension: &CStr, offered: &[vk::ExtensionProperties]) -> bool {
    offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(extension))
}

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    /// Whether passes can be named for a debugger such as RenderDoc.
    pub has_labels: bool,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
}

impl Instance {
    pub fn new(extensions: &[*const c_char]) -> Result<Self, Error> {
        // SAFETY: `made_by` passes a complete description.
        Self::made_by(extensions, |entry, info| unsafe { entry.create_instance(info, None) })
    }

    pub fn made_by(
        extensions: &[*const c_char],
        create: impl FnOnce(&ash::Entry, &vk::InstanceCreateInfo) -> VkResult<ash::Instance>,
    ) -> Result<Self, Error> {
        let entry = load_vulkan()?;
        let validate =
            std::env::var_os("VERGENCE_VALIDATE").is_some_and(|value| !value.is_empty() && value != "0");
        let mut layers = Vec::new();
        let mut extensions = extensions.to_vec();
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let application =
            vk::ApplicationInfo::default().application_name(c"Vergence").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: the entry is loaded.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        // MoltenVK lacks a few things that no pass uses, and the loader hides it unless told that this is fine.
        if is_among(portability_enumeration::NAME, &offered) {
            extensions.push(portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let has_labels = validate || is_among(debug_utils::NAME, &offered);
        extensions.extend(has_labels.then_some(debug_utils::NAME.as_ptr()));
        if validate {
            layers.push(VALIDATION_LAYER.as_ptr());
            extensions.push(ash::ext::validation_features::NAME.as_ptr());
            info = info.push_next(&mut features);
        }
        let info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
        let raw = create(&entry, &info).map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            vk::Result::ERROR_EXTENSION_NOT_PRESENT => Error::NoDevice,
            other => other.into(),
        })?;
        let mut instance = Self { entry, raw, has_labels, messenger: None };
        if validate {
            use {
                vk::DebugUtilsMessageSeverityFlagsEXT as Severity, vk::DebugUtilsMessageTypeFlagsEXT as Kind,
            };
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(note_complaint));
            // SAFETY: the extension was enabled above, and the callback uses no user data.
            instance.messenger =
                Some(unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }?);
        }
        Ok(instance)
    }

    fn debug_utils(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(&self.entry, &self.raw)
    }

    pub fn adapters(&self) -> Result<Vec<Adapter>, Error> {
        use vk::PhysicalDeviceType as Kind;
        // SAFETY: the instance is alive, and the handles are its own.
        let mut devices: Vec<_> = unsafe {
            let handles = self.raw.enumerate_physical_devices().unwrap_or_default();
            handles
                .into_iter()
                .map(|handle| (handle, self.raw.get_physical_device_properties(handle)))
                .collect()
        };
        let preference =
            [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::OTHER, Kind::CPU];
        devices.sort_by_key(|(_, properties)| {
            preference.iter().position(|&kind| kind == properties.device_type)
        });
        let describe = |(handle, properties): (_, vk::PhysicalDeviceProperties)| Adapter {
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
            is_hardware: properties.device_type != Kind::CPU,
            is_usable: properties.api_version >= vk::API_VERSION_1_3,
            handle,
        };
        if devices.is_empty() {
            Err(Error::NoDevice)
        } else {
            Ok(devices.into_iter().map(describe).collect())
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: devices and surfaces keep the instance alive, so none is left.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn note_complaint(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes a pointer that is valid throughout the call.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy();
    // A window can be resized between the query of its size and the making of its swapchain; that is handled.
    let is_resize_race = message.contains("VUID-VkSwapchainCreateInfoKHR-imageExtent-01274")
        || message.contains("VUID-VkSwapchainCreateInfoKHR-pNext-07781");
    if !is_resize_race && let Ok(mut complaints) = COMPLAINTS.lock() {
        complaints.push(message.into_owned());
    }
    vk::FALSE
}

/// Fails if the validation layer has said anything since the last call.
pub(super) fn check_validation() -> Result<(), Error> {
    let complaints =
        COMPLAINTS.lock().map(|mut complaints| std::mem::take(&mut *complaints)).unwrap_or_default();
    if complaints.is_empty() { Ok(()) } else { Err(Error::Validation(complaints.join("\n"))) }
}
