//! The shaders, as `build/` compiles them and derives their Rust side. Rust and WGSL thus agree by name.
//!
//! - Each shader has a struct of its inputs, named after its file, with a field for each binding and switch. A used
//!   file that has bindings is one more field, which holds that file's struct.
//! - [`textures`] has a type for each name that a texture is bound under, so one cannot be passed for another.
//! - [`data`] has each struct that a buffer holds, with assertions about its layout.
//! - [`constants`] has each constant with a `///` comment.

use ash::vk::DescriptorType;

use super::Storage;
use super::bindings::{Binding, Bound};
use super::device::Sampler;
use super::pipeline::Shader;

macro_rules! texture {
    ($type:ident, $name:literal) => {
        #[derive(Clone)]
        pub struct $type(pub crate::gpu::Image);

        impl crate::gpu::Texture for $type {
            const NAME: &str = $name;

            fn wrap(image: crate::gpu::Image) -> Self {
                Self(image)
            }
        }

        impl std::ops::Deref for $type {
            type Target = crate::gpu::Image;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
