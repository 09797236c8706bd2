//! Owned Vulkan objects behind a safe interface.
//!
//! Each object keeps its device alive and frees itself on drop. [`Commands`] holds on to whatever it recorded
//! until the GPU is done with it, and places every barrier, so the passes above need no `unsafe`.
#![allow(unsafe_code)]

mod bindings;
mod buffer;
mod commands;
mod device;
mod error;
mod image;
mod instance;
mod pipeline;
mod swapchain;
pub mod xr;

pub use ash::vk::Format;
pub use bindings::Binding;
pub use buffer::Buffer;
pub use commands::{Commands, Draw, Pass};
pub use device::Gpu;
pub use error::Error;
pub use image::Image;
pub use instance::{Adapter, adapters};
pub use pipeline::{Depth, Mix, Pipeline, Raster, Shader};
pub use swapchain::Swapchain;

/// The shaders that `build.rs` compiled.
pub mod shaders {
    use ash::vk::DescriptorType;

    use super::pipeline::Shader;

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}
