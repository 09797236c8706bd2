//! The paints' textures, as layers of one image. The first is white.

use image::{Rgba, RgbaImage};

use crate::capture::Capture;
use crate::gpu::shaders::textures::PaintTextures;
use crate::gpu::{Commands, Format, Rows, Texture};
use crate::impossible::{TEXTURE_SIZE, paint_texture};
use crate::proxy::{Figures, Paint};
use crate::render::Error;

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
        let image = PaintTextures::new(
            commands.gpu(),
            Format::R8G8B8A8_SRGB,
            TEXTURE_SIZE,
            Some(1 + names.len() as u32),
        )?;
        commands.write_image(
            &image,
            Rows::of_layer(0, TEXTURE_SIZE),
            &RgbaImage::from_pixel(TEXTURE_SIZE.x, TEXTURE_SIZE.y, Rgba([255; 4])),
        )?;
        for (layer, name) in (1..).zip(&names) {
            let picture = paint_texture(name, &capture.texture_folder())?;
            commands.write_image(&image, Rows::of_layer(layer, TEXTURE_SIZE), &picture)?;
        }
        Ok(Self { image, names })
    }

    pub fn layer(&self, paint: &Paint) -> usize {
        self.names.iter().position(|name| paint.texture.as_ref() == Some(name)).map_or(0, |index| index + 1)
    }
}
