//! The paints' textures, as layers of one image. The first is white.

use glam::UVec2;
use image::{Rgba, RgbaImage};

use crate::capture::{Capture, decode_photo, resized};
use crate::gpu::shaders::textures::PaintTextures;
use crate::gpu::{Commands, Format, Rows, Texture};
use crate::impossible::pattern;
use crate::proxy::{Figures, Paint};
use crate::render::Error;

const SIZE: UVec2 = UVec2::splat(512);

pub(super) struct Textures {
    pub image: PaintTextures,
    names: Vec<String>,
}

impl Textures {
    /// Keeps the old ones if they are the same.
    pub fn of(
        old: Option<Self>,
        commands: &mut Commands,
        figures: &Figures,
        capture: &Capture,
    ) -> Result<Self, Error> {
        let names = figures.textures();
        if let Some(old) = old.filter(|old| old.names == names) {
            return Ok(old);
        }
        let image =
            PaintTextures::new(commands.gpu(), Format::R8G8B8A8_SRGB, SIZE, Some(1 + names.len() as u32))?;
        commands.write_image(
            &image,
            Rows::of_layer(0, SIZE),
            &RgbaImage::from_pixel(SIZE.x, SIZE.y, Rgba([255; 4])),
        )?;
        for (layer, name) in (1..).zip(&names) {
            let picture = match pattern(name, SIZE.x) {
                Some(picture) => picture,
                None => resized(decode_photo(&capture.texture_folder().join(name))?.into_rgba8(), SIZE),
            };
            commands.write_image(&image, Rows::of_layer(layer, SIZE), &picture)?;
        }
        Ok(Self { image, names })
    }

    pub fn layer(&self, paint: &Paint) -> usize {
        self.names.iter().position(|name| paint.texture.as_ref() == Some(name)).map_or(0, |index| index + 1)
    }
}
