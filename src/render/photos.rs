//! The photos on the GPU: one texture array, filled as they are decoded.

use std::collections::HashMap;

use glam::{DVec2, UVec2, Vec2};
use image::RgbaImage;

use super::budget::Budget;
use super::uniforms::{PhotoData, Space, pinhole_in_pixels};
use super::{Error, GpuError};
use crate::capture::{Capture, Decoded, PhotoLoader};
use crate::geometry::{Camera, Distortion};
use crate::gpu::{Commands, Format, Gpu, Image, Rows};
use crate::lumigraph::{Atlas, Settings};

/// A photo's row has 11 bits in `shaders/common/stage.wgsl`. A longer capture is thinned evenly.
const MOST_PHOTOS: usize = 2048;
/// The longer side of a depth map.
const DEPTH_MAP_SIDE: u32 = 512;
const MIPMAPS: u32 = 5;
const FORMAT: Format = Format::R8G8B8A8_SRGB;

pub(super) struct Layer {
    pub view: usize,
    pub data: PhotoData,
    /// The pinhole through which its depth map is drawn.
    pub depth_camera: Camera,
    /// Once the photo has arrived.
    pub thumbnail: Option<RgbaImage>,
}

pub(super) struct Photos {
    /// A photo in each layer, or a page of the atlas.
    pub array: Image,
    pub thumbnails: Image,
    pub layers: Vec<Layer>,
    /// Whether they have one lens, which is no fisheye.
    pub share_a_plain_lens: bool,
    layer_of: HashMap<usize, u32>,
    loader: PhotoLoader,
    /// A photo that is partly on the GPU, and its next row.
    arriving: Option<(Decoded, u32)>,
    missing: usize,
}

fn mipmapped(gpu: &Gpu, name: &'static str, size: UVec2, count: usize) -> Result<Image, Error> {
    Ok(Image::texture_array(gpu, name, FORMAT, size, count as u32, MIPMAPS)?)
}

impl Photos {
    /// Makes room for some views' photos, all reduced alike if the budget asks for it, and starts decoding them.
    pub fn new(
        commands: &mut Commands,
        capture: &Capture,
        settings: &Settings,
        space: Space,
        views: &[usize],
    ) -> Result<Self, Error> {
        let mut budget = Budget::new(settings, commands.gpu().memory);
        loop {
            // Other programs may be using much of the card.
            match (Self::within(budget, commands, capture, settings, space, views), budget.halved()) {
                (Err(Error::Gpu(GpuError::OutOfMemory(_))), Some(less)) => budget = less,
                (outcome, _) => return outcome,
            }
        }
    }

    fn within(
        budget: Budget,
        commands: &mut Commands,
        capture: &Capture,
        settings: &Settings,
        space: Space,
        views: &[usize],
    ) -> Result<Self, Error> {
        let gpu = commands.gpu().clone();
        let most = MOST_PHOTOS.min(gpu.limits.max_image_array_layers as usize);
        let views: Vec<usize> = views.iter().copied().step_by(views.len().div_ceil(most).max(1)).collect();
        let camera = |view: usize| capture.views[view].camera;

        let largest =
            views.iter().map(|&view| camera(view).lens.size).fold(UVec2::ONE, UVec2::max).as_dvec2();
        let shrink_to = |bytes: f64, side: u32| {
            let fitting = (bytes / (largest.element_product() * 4.0 * views.len() as f64)).sqrt();
            let factor = fitting.min(f64::from(side) / largest.max_element()).min(1.0);
            move |size: DVec2| (size * factor).as_uvec2().max(UVec2::ONE)
        };
        let shrunk = shrink_to(budget.photos * 0.75, gpu.limits.max_image_dimension2_d);
        let (layer_size, depth_size) =
            (shrunk(largest), shrink_to(budget.depth_maps, DEPTH_MAP_SIDE)(largest));
        let stored = |view: usize| shrunk(camera(view).lens.size.as_dvec2());

        let layer = |&view: &usize| {
            let depth_lens = camera(view).lens.covering_pinhole(DEPTH_MAP_SIDE).resized(depth_size);
            let data = PhotoData {
                camera: space.camera(&camera(view)),
                depth_pinhole: pinhole_in_pixels(&depth_lens),
                extent: stored(view).as_vec2() / layer_size.as_vec2(),
                half_texel: Vec2::splat(0.5) / layer_size.as_vec2(),
            };
            Layer { view, data, depth_camera: Camera { lens: depth_lens, ..camera(view) }, thumbnail: None }
        };
        let (lens, to_load) =
            (camera(views[0]).lens, if settings.atlas.is_some() { &[][..] } else { &views });
        let mut photos = Self {
            array: match &settings.atlas {
                Some(atlas) => load_pages(commands, atlas)?,
                None => mipmapped(&gpu, "the photos", layer_size, views.len())?,
            },
            thumbnails: mipmapped(&gpu, "the thumbnails", UVec2::splat(Decoded::THUMBNAIL), views.len())?,
            layers: views.iter().map(layer).collect(),
            share_a_plain_lens: matches!(lens.distortion, Distortion::None | Distortion::Brown { .. })
                && views.iter().all(|&view| camera(view).lens == lens),
            layer_of: views.iter().copied().zip(0..).collect(),
            loader: PhotoLoader::start(
                capture,
                to_load.iter().map(|&view| (view, stored(view))),
                layer_size,
                budget.decoding,
            ),
            arriving: None,
            missing: views.len(),
        };
        if let Some(atlas) = &settings.atlas {
            let mut thumbnails = atlas.thumbnails()?;
            (0..).zip(views).try_for_each(|(layer, view)| {
                photos.complete(commands, layer, std::mem::take(&mut thumbnails[view]))
            })?;
        }
        Ok(photos)
    }

    /// A view's layer, once its photo has arrived.
    pub fn find(&self, view: usize) -> Option<(u32, &Layer)> {
        self.layer_of
            .get(&view)
            .map(|&index| (index, &self.layers[index as usize]))
            .filter(|(_, layer)| layer.thumbnail.is_some())
    }

    /// How many photos have arrived, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.layers.len() - self.missing, self.layers.len())
    }

    /// Takes in about `bytes` of the photos that are ready, without waiting, and asks next for those with the least
    /// `distance`.
    pub fn receive(
        &mut self,
        commands: &mut Commands,
        mut bytes: usize,
        distance: impl Fn(usize) -> f64,
    ) -> Result<(), Error> {
        if self.missing > 0 {
            self.loader.prefer(distance);
        }
        while bytes > 0 {
            let next = match self.arriving.take() {
                None => self.loader.poll()?.map(|decoded| (decoded, 0)),
                unfinished => unfinished,
            };
            let Some(next) = next else { break };
            bytes = bytes.saturating_sub(self.store(commands, next, bytes)?);
        }
        Ok(())
    }

    /// Waits for every photo.
    pub fn receive_all(&mut self, commands: &mut Commands, step: impl Fn()) -> Result<(), Error> {
        while let Some(decoded) = self.loader.wait()? {
            self.store(commands, (decoded, 0), usize::MAX)?;
            commands.finish()?;
            step();
        }
        Ok(())
    }

    /// Uploads rows from `top` on, and returns how many bytes that was.
    fn store(
        &mut self,
        commands: &mut Commands,
        (decoded, top): (Decoded, u32),
        bytes: usize,
    ) -> Result<usize, Error> {
        let (layer, photo) = (self.layer_of[&decoded.view], &decoded.photo);
        let stride = 4 * photo.width() as usize;
        let rows = bytes.div_ceil(stride).min((photo.height() - top) as usize);
        let band = &photo.as_raw()[top as usize * stride..][..rows * stride];
        commands.write_image(
            &self.array,
            Rows { layer, top, size: UVec2::new(photo.width(), rows as u32) },
            band,
        )?;
        if top + (rows as u32) < photo.height() {
            self.arriving = Some((decoded, top + rows as u32));
        } else {
            commands.make_mipmaps(&self.array, layer)?;
            self.complete(commands, layer, decoded.thumbnail)?;
        }
        Ok(rows * stride)
    }

    fn complete(&mut self, commands: &mut Commands, layer: u32, thumbnail: RgbaImage) -> Result<(), Error> {
        commands.write_image(&self.thumbnails, Rows::of_layer(layer, self.thumbnails.size()), &thumbnail)?;
        commands.make_mipmaps(&self.thumbnails, layer)?;
        self.layers[layer as usize].thumbnail = Some(thumbnail);
        self.missing -= 1;
        Ok(())
    }
}

fn load_pages(commands: &mut Commands, atlas: &Atlas) -> Result<Image, Error> {
    let (size, count) = atlas.page_size_and_count();
    let pages = Image::texture_array(commands.gpu(), "the atlas", FORMAT, size, count, 1)?;
    for page in 0..count {
        commands.write_image(&pages, Rows::of_layer(page, size), &atlas.page(page)?)?;
        commands.finish()?;
    }
    Ok(pages)
}
