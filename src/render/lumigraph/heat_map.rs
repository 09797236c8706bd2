//! The heat map: where the photos disagree on the proxy, which is where it is wrong.

use glam::UVec2;

use super::detail::FrameDetail;
use super::eye::{EyeContext, FrameResources};
use super::source_views::SourceViews;
use crate::capture::Capture;
use crate::geometry::Camera;
use crate::gpu::shaders::{self, textures};
use crate::gpu::{BlendMode, Commands, Draw, Error, Format, Image, Pass, Target};
use crate::render::canvas::Canvas;
use crate::render::mesh::GpuMesh;
use crate::render::{Frame, Show};

/// The photo nearest to the eye is compared with so many around it.
const NEIGHBOURS: usize = 6;
/// The height at which disagreement is measured.
const HEIGHT: u32 = 240;
const END_OF_ROWS: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct HeatMap {
    /// Empty if the frame has no heat map.
    compared_rows: Vec<u32>,
    depth: Target<textures::ProxyDepth>,
    disagreement: Target<textures::DisagreementMap>,
}

impl HeatMap {
    pub fn prepare(&mut self, capture: &Capture, frame: &Frame, views: &SourceViews) {
        self.compared_rows.clear();
        if frame.show == Show::HeatMap {
            let nearest = capture.nearest_view(frame.viewpoint.eyes[0].centre());
            let compared = capture.source_views(nearest, NEIGHBOURS).into_iter().chain([nearest]);
            self.compared_rows.extend(compared.filter_map(|view| views.row_of(view)).chain([END_OF_ROWS]));
        }
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        frame: &FrameResources,
        detail: Option<&FrameDetail>,
        canvas: &Canvas,
        mesh: &GpuMesh,
    ) -> Result<(), Error> {
        if self.compared_rows.is_empty() || canvas.id.is_loupe {
            return Ok(());
        }
        let size = (canvas.size() * HEIGHT / canvas.size().y).clamp(UVec2::ONE, canvas.size());
        let camera = Camera { lens: canvas.camera.lens.fitted(size), ..canvas.camera };
        let proxy_depth = &self.depth.get(commands.gpu(), Image::DEPTH, size)?;
        mesh.draw_depth(commands, &frame.space.camera(&camera), proxy_depth, 0)?;

        let eye = EyeContext::new(frame, &camera);
        let compared_rows = &commands.upload("the compared photos", &self.compared_rows)?;
        let disagreement_map = &self.disagreement.get(commands.gpu(), Format::R8G8B8A8_UNORM, size)?;
        let own = detail.map_or(&frame.views, |detail| &detail.views);
        let pinholes: Vec<_> =
            self.compared_rows.iter().map(|&row| own.depth_pinhole(row).unwrap_or_default()).collect();
        let inputs = shaders::Disagreement {
            compared_rows,
            proxy_depth,
            own_depth_maps: &textures::OwnDepthMaps(own.depth_maps.0.clone()),
            own_pinholes: &commands.upload("the pinholes of their depth maps", &pinholes)?,
            source_views: eye.source_views(),
        };
        commands
            .draw(Pass { colours: &[disagreement_map], ..Pass::default() }, &[Draw::full_screen(inputs)])?;

        let inputs = shaders::HeatTint { target_size: &canvas.size().as_vec2(), disagreement_map };
        let window = Some(canvas.window);
        let pass = Pass { colours: &[&canvas.colour], blend: BlendMode::Over, window, ..Pass::default() };
        commands.draw(pass, &[Draw::full_screen(inputs)])
    }
}
