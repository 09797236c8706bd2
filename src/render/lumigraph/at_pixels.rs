//! Blending with weights that are found at each pixel, among the photos that are chosen for its tile.

use glam::{UVec2, UVec4};

use super::eye::{EyeContext, SurfaceImages};
use crate::gpu::shaders::constants::{LIST_SIDE, PROBE_KINDS, PROBE_TEXELS, TILE};
use crate::gpu::shaders::{self, textures};
use crate::gpu::{Commands, Draw, Error, Format, Target};
use crate::render::canvas::Canvas;

/// What a pass needs to blend any pixel.
#[derive(Clone, Copy)]
pub(super) struct PixelInputs<'a> {
    pub source_views: shaders::SourceViews<'a>,
    pub surface: shaders::Surface<'a>,
    pub selection: shaders::Selection<'a>,
    pub finish: shaders::Finish<'a>,
    /// Whether the surface was fused from the photos' own depths.
    pub detailed: bool,
    pub still: bool,
}

#[derive(Default)]
pub(super) struct PixelBlend {
    probes: Target<textures::Probes>,
    tile_lists: Target<textures::TileLists>,
    encoded_picture: Target<textures::EncodedPicture>,
}

impl PixelBlend {
    /// For each tile, the photos that are among the best anywhere in it.
    pub fn list_tiles(
        &mut self,
        commands: &mut Commands,
        eye: &EyeContext,
        surface: &SurfaceImages,
    ) -> Result<textures::TileLists, Error> {
        let tiles = eye.size.map(|side| side.div_ceil(TILE));
        let probe_count = (tiles + 1) * UVec2::new(1, PROBE_KINDS);
        let probes_size = probe_count * UVec2::new(PROBE_TEXELS, 1);
        let probes = &self.probes.get(commands.gpu(), Format::R32G32B32A32_UINT, probes_size)?;
        let probing =
            shaders::ProbeTiles { probes, surface: surface.inputs(), source_views: eye.source_views() };
        commands.dispatch(probing, probe_count)?;

        let lists = self.tile_lists.get(commands.gpu(), Format::R32_UINT, tiles * LIST_SIDE)?;
        commands.dispatch(
            shaders::ListTiles { picture_size: &eye.size.as_vec2(), probes, tile_lists: &lists },
            tiles,
        )?;
        Ok(lists)
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        inputs: PixelInputs,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        let PixelInputs { source_views, surface, selection, finish, detailed, still } = inputs;
        if !commands.prefers_compute {
            let inputs =
                shaders::PixelBlendRaster { detailed, still, finish, selection, surface, source_views };
            return canvas.fill(commands, None, &[Draw::full_screen(inputs)]);
        }
        let encoded_picture =
            &self.encoded_picture.get(commands.gpu(), Format::R8G8B8A8_UNORM, canvas.size())?;
        let [top_left, bottom_right] = canvas.window;
        let inputs = shaders::PixelBlendCompute {
            encoded_picture,
            window: &UVec4::from((top_left, bottom_right)).as_vec4(),
            background: &Canvas::background(),
            detailed,
            still,
            finish,
            selection,
            surface,
            source_views,
        };
        commands.dispatch(inputs, canvas.size())?;
        commands.copy_image(encoded_picture, &canvas.colour, UVec2::ZERO)
    }
}
