use ash::vk;

use crate::remedy::{VALIDATION_LAYER, VULKAN};

/// Why the GPU could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("no Vulkan device: the Vulkan loader is missing; {VULKAN}")]
    NoLoader,
    #[error("no Vulkan device offers version 1.3 and can draw here; {VULKAN}")]
    NoDevice,
    #[error(
        "no Vulkan device is named like `{0}`, which VERGENCE_GPU asks for; `vergence doctor` lists them"
    )]
    NoSuchDevice(String),
    #[error("VERGENCE_VALIDATE is set, but the Vulkan validation layer is missing ({VALIDATION_LAYER})")]
    NoValidationLayer,
    #[error("the Vulkan validation layer reported: {0}")]
    Validation(String),
    #[error("the GPU has no memory left for {0}; close other programs, or use a smaller size")]
    OutOfMemory(&'static str),
    #[error("{0} is beyond this GPU's limits")]
    TooLarge(String),
    #[error("the GPU was lost, as when its driver restarts; start again")]
    Lost,
    #[error("the headset's runtime failed ({0}); restart it")]
    Runtime(String),
    #[error("the Vulkan driver failed: {0}")]
    Driver(String),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::Lost,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Self::NoDevice,
            other => Self::Driver(other.to_string()),
        }
    }
}
