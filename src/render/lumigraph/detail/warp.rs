//! An eye's surface, from the depths of the photos nearest to it.

use bytemuck::Zeroable;
use glam::{UVec2, Vec4};

use super::{FrameDetail, WarpedPhoto};
use crate::geometry::{Camera, Lens};
use crate::gpu::shaders::constants::WARPED;
use crate::gpu::shaders::{self, data, textures};
use crate::gpu::{Commands, Draw, Error, Format, Image, Pass, Target};
use crate::render::Blend;
use crate::render::lumigraph::eye::EyeContext;

/// The most pixels of the surface, in a live frame and in a still. Colours always have the picture's own.
const LIVE_PIXELS: f64 = 400_000.0;
const STILL_PIXELS: f64 = 1_000_000.0;
/// The most points of a map that are warped for each of those.
const MOST_POINTS_PER_PIXEL: f64 = 4.0;

/// The pinhole of an eye's surface.
pub(in crate::render::lumigraph) fn surface_lens(eye: &Lens, blend: Blend) -> Lens {
    let whole = eye.covering_pinhole(eye.size.max_element() * 5 / 4);
    let most = if blend == Blend::Focused { STILL_PIXELS } else { LIVE_PIXELS };
    let size = whole.size.as_dvec2();
    whole.resized((size * (most / size.element_product()).sqrt().min(1.0)).round().as_uvec2().max(UVec2::ONE))
}

#[derive(Default)]
pub(in crate::render::lumigraph) struct Warps {
    warped: Target<textures::WarpedDepths>,
    depth_test: Target<textures::ProxyDepth>,
    fused: Target<textures::SurfaceDepth>,
}

impl Warps {
    /// `proxy` is the depth of that, through the eye's `raster` camera.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        eye: &EyeContext,
        detail: &FrameDetail,
        proxy: &textures::SurfaceDepth,
    ) -> Result<textures::SurfaceDepth, Error> {
        let size = proxy.size();
        let warped_depths =
            &self.warped.get_array(commands.gpu(), Format::R32_UINT, size, WARPED as usize)?;
        let depth_maps = &detail.views.depth_maps;
        let mut weights = [0.0; WARPED as usize];
        let mut ways_back = [data::WayBack::zeroed(); WARPED as usize];
        let total_weight: f32 = detail.warped.iter().map(|photo| photo.weight).sum();
        let unit = eye.frame.space.unit;
        for slot in 0..WARPED {
            let cleared =
                Pass { colours: &[warped_depths], clear: Some([0.0; 4]), layer: slot, ..Pass::default() };
            let Some(photo) = detail.warped.get(slot as usize) else {
                commands.draw(cleared, &[])?;
                continue;
            };
            weights[slot as usize] = photo.weight / total_weight;
            let [row_x, row_y, row_z] = transfer(&eye.raster, &photo.pinhole, unit);
            let scale = (unit / detail.unit) as f32;
            ways_back[slot as usize] =
                data::WayBack { row_x, row_y, row_z, scale, layer: photo.layer, ..Zeroable::zeroed() };
            let warp = &data::Warp { slot, ..warp_of(photo, &eye.raster, detail.unit, unit) };
            if commands.warps_by_drawing {
                let depth = self.depth_test.get_array(commands.gpu(), Image::DEPTH, size, WARPED as usize)?;
                let points = Draw::new(
                    shaders::WarpRaster { warp, depth_maps },
                    warp.lattice.element_product() as usize,
                );
                commands.draw(Pass { depth: Some(&depth), ..cleared }, &[points])?;
            } else {
                commands.draw(cleared, &[])?;
                commands.dispatch(shaders::WarpCompute { warp, depth_maps, warped_depths }, warp.lattice)?;
            }
        }
        let fusion = &data::Fusion {
            ways_back,
            low_weights: Vec4::from_slice(&weights[..4]),
            high_weights: Vec4::from_slice(&weights[4..]),
            fills_holes: eye.frame.cut_out_on.is_none().into(),
            ..Zeroable::zeroed()
        };
        let fused = self.fused.get(commands.gpu(), Format::R32G32B32A32_SFLOAT, size)?;
        let fuse =
            Draw::full_screen(shaders::Fuse { fusion, warped_depths, surface_depth: proxy, depth_maps });
        commands.draw(Pass { colours: &[&fused], ..Pass::default() }, &[fuse])?;
        Ok(fused)
    }
}

/// The rows that take one pinhole's x, y, 1 and `unit` over the depth to another's pixel, in homogeneous coordinates.
fn transfer(from: &Camera, to: &Camera, unit: f64) -> [Vec4; 3] {
    let distant = to.projection() * from.projection().inverse();
    let parallax = to.projection() * (from.centre() - to.centre()) / unit;
    [0, 1, 2].map(|axis| distant.row(axis).extend(parallax[axis]).as_vec4())
}

/// The map holds `map_unit` over each depth, and the result is to hold `unit` over it.
fn warp_of(photo: &WarpedPhoto, eye: &Camera, map_unit: f64, unit: f64) -> data::Warp {
    let map = &photo.pinhole;
    let [row_x, row_y, row_z] = transfer(map, eye, map_unit);

    // Points lie as far apart as the eye's pixels, at the subject. Fewer would leave cracks, and more fatten outlines.
    let subject = map.centre() + map.forward() * unit;
    let magnification = eye.lens.focal.x / map.lens.focal.x * unit / eye.centre().distance(subject);
    let size = map.lens.size.as_dvec2();
    let most_points = MOST_POINTS_PER_PIXEL * eye.lens.size.as_dvec2().element_product();
    let finest = (size.element_product() / most_points).sqrt();
    let spacing = magnification.recip().max(finest).min(size.min_element());
    data::Warp {
        row_x,
        row_y,
        row_z,
        lattice: (size / spacing).as_uvec2().max(UVec2::ONE),
        spacing: spacing as f32,
        scale: (unit / map_unit) as f32,
        target_size: eye.lens.size.as_vec2(),
        layer: photo.layer,
        ..Zeroable::zeroed()
    }
}
