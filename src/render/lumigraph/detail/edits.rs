//! Following an edit in the same frame: where the proxy has changed, the picture on it alone covers the detail.

use glam::Vec4;

use super::FrameDetail;
use crate::geometry::Camera;
use crate::gpu::shaders::constants::EDIT_BLOCK;
use crate::gpu::shaders::{self, textures};
use crate::gpu::{BlendMode, Commands, Draw, Error, Format, Image, Pass, Target};
use crate::render::canvas::Canvas;
use crate::render::lumigraph::eye::FrameResources;
use crate::render::uniforms::pinhole_in_pixels;

/// The longer side of the pictures in which the two proxies are compared.
const SIDE: u32 = 640;

#[derive(Default)]
pub(in crate::render::lumigraph) struct EditOverlay {
    proxy_depth: Target<textures::ProxyDepth>,
    fitted_depth: Target<textures::FittedDepth>,
    blocks: Target<textures::EditedBlocks>,
    mask: Target<textures::EditMask>,
}

impl EditOverlay {
    /// The canvas has the picture with detail, and `picture` the one without.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        frame: &FrameResources,
        detail: &FrameDetail,
        picture: &textures::Picture,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        let lens = canvas.camera.lens.covering_pinhole(SIDE);
        let block_count = lens.size.map(|side| side.div_ceil(EDIT_BLOCK));
        let gpu = commands.gpu();
        let proxy_depth = &self.proxy_depth.get(gpu, Image::DEPTH, lens.size)?;
        let fitted_depth = &self.fitted_depth.get(gpu, Image::DEPTH, lens.size)?;
        let edited_blocks = &self.blocks.get(gpu, Format::R8_UNORM, block_count)?;
        let edit_mask = &self.mask.get(gpu, Format::R8_UNORM, block_count)?;

        let pinhole = &frame.space.camera(&Camera { lens, ..canvas.camera });
        for (mesh, depth) in [(&frame.surface.mesh, &**proxy_depth), (&detail.fitted_proxy, &**fitted_depth)]
        {
            let draw = mesh.draw(shaders::Depth { camera: pinhole, positions: &mesh.positions });
            commands.draw(Pass { depth: Some(depth), ..Pass::default() }, &[draw])?;
        }
        let find = Draw::full_screen(shaders::FindEdits { proxy_depth, fitted_depth });
        commands.draw(Pass { colours: &[edited_blocks], ..Pass::default() }, &[find])?;
        let widen = Draw::full_screen(shaders::WidenEdits { edited_blocks });
        commands.draw(Pass { colours: &[edit_mask], ..Pass::default() }, &[widen])?;

        let covered = (block_count * EDIT_BLOCK).as_vec2();
        let mask_pinhole = &(pinhole_in_pixels(&lens) / Vec4::from((covered, covered)));
        let show = shaders::ShowEdits { camera: &canvas.camera_data, mask_pinhole, edit_mask, picture };
        let window = Some(canvas.window);
        let pass = Pass { colours: &[&canvas.colour], blend: BlendMode::Over, window, ..Pass::default() };
        commands.draw(pass, &[Draw::full_screen(show)])
    }
}
