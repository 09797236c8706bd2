//! The photos on the GPU: one texture array, filled as they are decoded.

use std::collections::HashMap;

use glam::{UVec2, Vec2};
use image::RgbaImage;

use super::Error;
use super::uniforms::{PhotoData, Space, pinhole_in_pixels};
use crate::capture::{Capture, PhotoLoader};
use crate::geometry::Camera;
use crate::gpu::{Commands, Format, Image};

/// Photos that would take more than this together are all reduced alike. Lavapipe allows 1 GiB an image.
const BUDGET: f64 = (960 << 20) as f64;
/// The layer's number has 11 bits in `shaders/weights.wgsl`. A longer capture is thinned evenly.
const MOST_PHOTOS: usize = 2048;
/// The longer side of a depth map.
const DEPTH_MAP_SIDE: u32 = 384;

pub(super) struct Layer {
    pub data: PhotoData,
    /// The pinhole through which its depth map is drawn.
    pub depth_camera: Camera,
    pub is_loaded: bool,
}

pub(super) struct Photos {
    pub array: Image,
    /// One row of texels for each layer's [`PhotoData`].
    pub table: Image,
    pub layers: Vec<Layer>,
    layer_of: HashMap<usize, u32>,
    loader: PhotoLoader,
    /// A photo that is partly on the GPU, and its next row.
    arriving: Option<(usize, RgbaImage, u32)>,
    missing: usize,
}

impl Photos {
    /// Makes room for some views' photos, and starts decoding them.
    pub fn new(
        commands: &mut Commands,
        capture: &Capture,
        space: Space,
        views: &[usize],
    ) -> Result<Self, Error> {
        let gpu = commands.gpu().clone();
        let most = MOST_PHOTOS.min(gpu.limits.max_image_array_layers as usize);
        let views: Vec<usize> = views.iter().copied().step_by(views.len().div_ceil(most).max(1)).collect();
        let camera = |view: usize| capture.views[view].camera;

        let largest =
            views.iter().map(|&view| camera(view).lens.size).fold(UVec2::ONE, UVec2::max).as_dvec2();
        let for_budget = (BUDGET / (largest.element_product() * 4.0 * views.len() as f64)).sqrt();
        let shrink =
            for_budget.min(f64::from(gpu.limits.max_image_dimension2_d) / largest.max_element()).min(1.0);
        let shrunk = |size: glam::DVec2| (size * shrink).as_uvec2().max(UVec2::ONE);
        let stored = |view: usize| shrunk(camera(view).lens.size.as_dvec2());
        let layer_size = shrunk(largest);
        let depth_size =
            shrunk(largest / shrink * (f64::from(DEPTH_MAP_SIDE) / largest.max_element()).min(1.0));

        let layer = |&view: &usize| {
            let depth_lens = camera(view).lens.covering_pinhole(DEPTH_MAP_SIDE).resized(depth_size);
            let data = PhotoData {
                camera: space.camera(&camera(view)),
                depth_pinhole: pinhole_in_pixels(&depth_lens),
                extent: stored(view).as_vec2() / layer_size.as_vec2(),
                half_texel: Vec2::splat(0.5) / layer_size.as_vec2(),
            };
            Layer { data, depth_camera: Camera { lens: depth_lens, ..camera(view) }, is_loaded: false }
        };
        let layers: Vec<Layer> = views.iter().map(layer).collect();
        let count = layers.len() as u32;
        let table_size = UVec2::new(size_of::<PhotoData>() as u32 / 16, count);
        let table = Image::new(&gpu, "the photos' cameras", Format::R32G32B32A32_SFLOAT, table_size, None)?;
        let rows: Vec<PhotoData> = layers.iter().map(|layer| layer.data).collect();
        commands.write_image(&table, (0, 0), table_size, bytemuck::cast_slice(&rows))?;
        Ok(Self {
            array: Image::new(&gpu, "the photos", Format::R8G8B8A8_SRGB, layer_size, Some(count))?,
            table,
            layer_of: views.iter().copied().zip(0..).collect(),
            loader: PhotoLoader::start(capture, views.iter().map(|&view| (view, stored(view)))),
            arriving: None,
            missing: layers.len(),
            layers,
        })
    }

    /// A view's layer, once its photo has arrived.
    pub fn find(&self, view: usize) -> Option<(u32, &Layer)> {
        self.layer_of
            .get(&view)
            .map(|&index| (index, &self.layers[index as usize]))
            .filter(|(_, layer)| layer.is_loaded)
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
                None => self.loader.poll()?.map(|(view, photo)| (view, photo, 0)),
                unfinished => unfinished,
            };
            let Some(next) = next else { break };
            bytes = bytes.saturating_sub(self.store(commands, next, bytes)?);
        }
        Ok(())
    }

    /// Waits for every photo.
    pub fn receive_all(&mut self, commands: &mut Commands, step: impl Fn()) -> Result<(), Error> {
        while let Some((view, photo)) = self.loader.wait()? {
            self.store(commands, (view, photo, 0), usize::MAX)?;
            commands.finish()?;
            step();
        }
        Ok(())
    }

    /// Uploads rows from `top` on, and returns how many bytes that was.
    fn store(
        &mut self,
        commands: &mut Commands,
        (view, photo, top): (usize, RgbaImage, u32),
        bytes: usize,
    ) -> Result<usize, Error> {
        let (layer, stride) = (self.layer_of[&view], 4 * photo.width() as usize);
        let rows = bytes.div_ceil(stride).min((photo.height() - top) as usize);
        let band = &photo.as_raw()[top as usize * stride..][..rows * stride];
        commands.write_image(&self.array, (layer, top), UVec2::new(photo.width(), rows as u32), band)?;
        if top + (rows as u32) < photo.height() {
            self.arriving = Some((view, photo, top + rows as u32));
        } else {
            self.layers[layer as usize].is_loaded = true;
            self.missing -= 1;
        }
        Ok(rows * stride)
    }
}
