//! Owned Vulkan objects behind a safe interface.
//!
//! Each object keeps its device alive and frees itself on drop. [`Commands`] holds on to whatever it recorded
//! until the GPU is done with it, and places every barrier, so the passes above need no `unsafe`.
#![allow(unsafe_code)]

mod access;
mod batch;
mod bindings;
mod buffer;
mod commands;
mod device;
mod error;
mod image;
mod instance;
mod passes;
mod pipeline;
mod reload;
pub mod shaders;
mod swapchain;
mod target;
mod transfers;
pub mod xr;

pub use ash::vk::Format;
pub use batch::{Engine, Label};
pub use bindings::Bound;
pub use buffer::Storage;
pub use commands::Commands;
pub use device::{Gpu, Memory};
pub use error::Error;
pub use image::Image;
pub use instance::{Adapter, adapters};
pub use passes::{Draw, Pass};
pub use pipeline::BlendMode;
pub use swapchain::{Pacing, Swapchain};
pub use target::{Target, Texture};
pub use transfers::Rows;
