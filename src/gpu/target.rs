//! Images that are typed by what shaders take them for, and kept from frame to frame.

use std::ops::Deref;

use glam::UVec2;

use super::{Error, Format, Gpu, Image};

/// One of the types in [`super::shaders::textures`].
pub trait Texture: Clone + Deref<Target = Image> {
    /// What errors and GPU debuggers call it.
    const NAME: &str;

    fn wrap(image: Image) -> Self;

    /// Makes an image under this texture's name.
    fn new(gpu: &Gpu, format: Format, size: UVec2, layers: Option<u32>) -> Result<Self, Error> {
        Image::new(gpu, Self::NAME, format, size, layers).map(Self::wrap)
    }
}

/// What a pass draws to, made when it is first needed at a size. All who ask for one size get the same image.
pub struct Target<T> {
    /// The most recently used last.
    images: Vec<T>,
}

impl<T> Default for Target<T> {
    fn default() -> Self {
        Self { images: vec![] }
    }
}

impl<T: Texture> Target<T> {
    /// A frame may draw an eye and a loupe, which differ in size.
    const MOST_SIZES: usize = 2;

    pub fn get(&mut self, gpu: &Gpu, format: Format, size: UVec2) -> Result<T, Error> {
        self.find_or_make(gpu, format, size, None)
    }

    /// An array of at least so many layers.
    pub fn get_array(&mut self, gpu: &Gpu, format: Format, size: UVec2, layers: usize) -> Result<T, Error> {
        self.find_or_make(gpu, format, size, Some(layers.max(1) as u32))
    }

    fn find_or_make(
        &mut self,
        gpu: &Gpu,
        format: Format,
        size: UVec2,
        layers: Option<u32>,
    ) -> Result<T, Error> {
        let fits = |image: &T| {
            image.size() == size && image.format() == format && image.layers() >= layers.unwrap_or(1)
        };
        let image = match self.images.iter().position(fits) {
            Some(index) => self.images.remove(index),
            None => {
                self.images.drain(..self.images.len().saturating_sub(Self::MOST_SIZES - 1));
                T::new(gpu, format, size, layers)?
            }
        };
        self.images.push(image.clone());
        Ok(image)
    }
}
