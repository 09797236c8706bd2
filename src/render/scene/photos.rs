//! The photos on the GPU: one texture array, sized to fit a budget.

use std::collections::HashMap;

use glam::{DVec2, UVec2, Vec2};
use image::RgbaImage;

use super::budget::MemoryBudget;
use crate::capture::{Capture, THUMBNAIL_SIDE};
use crate::geometry::{Camera, Distortion};
use crate::gpu::shaders::{constants, data, textures};
use crate::gpu::{Error, Format, Gpu, Image, Texture};
use crate::lumigraph::Atlas;
use crate::render::uniforms::{Space, pinhole_in_pixels};

/// The longer side of a depth map.
const DEPTH_MAP_SIDE: u32 = 512;
const MIPMAPS: u32 = 5;
const FORMAT: Format = Format::R8G8B8A8_SRGB;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PhotoProgress {
    /// How many photos have arrived at their full size.
    pub sharp: usize,
    pub total: usize,
}

impl PhotoProgress {
    pub fn is_complete(self) -> bool {
        self.sharp == self.total
    }
}

pub(in crate::render) struct Layer {
    pub view: usize,
    /// The photo's size in the top-left corner of the layer.
    pub stored_size: UVec2,
    pub data: data::Photo,
    /// The pinhole through which its depth map is drawn.
    pub depth_camera: Camera,
    /// Once a copy of any size has arrived.
    pub thumbnail: Option<RgbaImage>,
    /// The finest of its mipmaps that has arrived, or else their count.
    pub finest_level: u32,
    /// Whether its mask has changed since it was decoded.
    pub is_stale: bool,
    /// How often it has arrived.
    pub revision: u32,
}

/// One photo that can be drawn.
pub(in crate::render) struct ResidentPhoto<'a> {
    pub array: &'a textures::Photos,
    pub index: u32,
    pub layer: &'a Layer,
}

pub(in crate::render) struct PhotoArray {
    /// A photo in each layer, or a page of the atlas.
    pub array: textures::Photos,
    pub thumbnails: textures::Thumbnails,
    pub layers: Vec<Layer>,
    /// Whether they have one lens, which is no fisheye.
    pub share_a_plain_lens: bool,
    /// The bytes that are left for their detail.
    pub detail_budget: f64,
    pub(super) layer_of: HashMap<usize, u32>,
}

fn mipmapped<T: Texture>(gpu: &Gpu, size: UVec2, count: usize) -> Result<T, Error> {
    Image::texture_array(gpu, T::NAME, FORMAT, size, count as u32, MIPMAPS).map(T::wrap)
}

impl PhotoArray {
    /// Makes room for some views' photos, all reduced alike if the budget asks for it. If there are more than the
    /// shaders can rank, they are thinned evenly.
    pub fn new(
        gpu: &Gpu,
        capture: &Capture,
        atlas: Option<&Atlas>,
        space: Space,
        views: &[usize],
        budget: MemoryBudget,
    ) -> Result<Self, Error> {
        let most = constants::MOST_RANKED.min(gpu.limits.max_image_array_layers) as usize;
        let stride = views.len().div_ceil(most).max(1);
        if stride > 1 {
            tracing::warn!("only one photo in {stride} is drawn, since the most that can be is {most}");
        }
        let views: Vec<usize> = views.iter().copied().step_by(stride).collect();
        let camera = |view: usize| capture.views[view].camera;

        let largest =
            views.iter().map(|&view| camera(view).lens.size).fold(UVec2::ONE, UVec2::max).as_dvec2();
        let shrink_to = |bytes: f64, side: u32| {
            let fitting = (bytes / (largest.element_product() * 4.0 * views.len() as f64)).sqrt();
            let factor = fitting.min(f64::from(side) / largest.max_element()).min(1.0);
            move |size: DVec2| (size * factor).as_uvec2().max(UVec2::ONE)
        };
        // A quarter of the memory goes to the mipmaps.
        let shrunk = shrink_to(budget.photos * 0.75, gpu.limits.max_image_dimension2_d);
        let layer_size = shrunk(largest);
        let depth_size = shrink_to(budget.depth_maps, DEPTH_MAP_SIDE)(largest);
        let array = match atlas.map(Atlas::page_size_and_count) {
            Some((size, count)) => {
                textures::Photos(Image::texture_array(gpu, "the atlas", FORMAT, size, count, 1)?)
            }
            None => mipmapped(gpu, layer_size, views.len())?,
        };

        let layer = |&view: &usize| {
            let camera = camera(view);
            let stored_size = shrunk(camera.lens.size.as_dvec2());
            let depth_lens = camera.lens.covering_pinhole(DEPTH_MAP_SIDE).resized(depth_size);
            Layer {
                view,
                stored_size,
                data: data::Photo {
                    camera: space.camera(&camera),
                    depth_pinhole: pinhole_in_pixels(&depth_lens),
                    extent: stored_size.as_vec2() / layer_size.as_vec2(),
                    half_texel: Vec2::splat(0.5) / layer_size.as_vec2(),
                },
                depth_camera: Camera { lens: depth_lens, ..camera },
                thumbnail: None,
                finest_level: array.levels(),
                is_stale: false,
                revision: 0,
            }
        };
        let lens = camera(views[0]).lens;
        Ok(Self {
            layers: views.iter().map(layer).collect(),
            array,
            thumbnails: mipmapped(gpu, UVec2::splat(THUMBNAIL_SIDE), views.len())?,
            share_a_plain_lens: matches!(lens.distortion, Distortion::None | Distortion::Brown { .. })
                && views.iter().all(|&view| camera(view).lens == lens),
            detail_budget: budget.detail,
            layer_of: views.iter().copied().zip(0..).collect(),
        })
    }

    pub fn find(&self, view: usize) -> Option<ResidentPhoto<'_>> {
        let index = *self.layer_of.get(&view)?;
        let layer = &self.layers[index as usize];
        layer.thumbnail.is_some().then_some(ResidentPhoto { array: &self.array, index, layer })
    }

    pub fn progress(&self) -> PhotoProgress {
        let sharp = self.layers.iter().filter(|layer| layer.finest_level == 0 && !layer.is_stale).count();
        PhotoProgress { sharp, total: self.layers.len() }
    }
}
