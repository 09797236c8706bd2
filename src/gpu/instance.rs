//! The Vulkan instance, its validation layer, and the devices that it offers.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Mutex;

use ash::ext::debug_utils;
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

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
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
        // SAFETY: the system's Vulkan loader is trusted, and `entry` outlives every object made from it.
        let entry = unsafe { ash::Entry::load() }.map_err(|_| Error::NoLoader)?;
        let validate =
            std::env::var_os("VERGENCE_VALIDATE").is_some_and(|value| !value.is_empty() && value != "0");
        let (mut layers, mut extensions) = (Vec::new(), extensions.to_vec());
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let application =
            vk::ApplicationInfo::default().application_name(c"Vergence").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validate {
            layers.push(VALIDATION_LAYER.as_ptr());
            extensions.extend([debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()]);
            info = info.push_next(&mut features);
        }
        let info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
        let raw = create(&entry, &info).map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            vk::Result::ERROR_EXTENSION_NOT_PRESENT => Error::NoDevice,
            other => other.into(),
        })?;
        let mut instance = Self { entry, raw, messenger: None };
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
