//! The lumigraph's passes, and what they keep from frame to frame.

mod at_pixels;
mod at_vertices;
mod candidates;
mod detail;
mod eye;
mod heat_map;
mod plane_sweep;
mod source_views;
mod surface;

use at_pixels::PixelBlend;
use at_vertices::VertexBlend;
pub(crate) use detail::DETAIL_TOLERANCE;
use detail::{DetailCache, EditOverlay, FrameDetail, Warps};
use eye::{EyeContext, EyeTargets, FrameResources};
use glam::UVec2;
use heat_map::HeatMap;
use plane_sweep::PlaneSweep;
use source_views::SourceViewCache;
use surface::{BlendSurface, SurfaceBuffers, SurfaceCache};

use super::canvas::Canvas;
use super::mesh::GpuMesh;
use super::scene::{Meshes, SceneResources};
use super::uniforms::Space;
use super::{Blend, COLOUR, Frame, Pace, Show, present};
use crate::capture::Capture;
use crate::gpu::shaders::{self, textures::Picture};
use crate::gpu::{Commands, Draw, Error, Target};
use crate::lumigraph::{Settings, backdrop, landmarks};

pub(super) struct LumigraphRenderer<'a> {
    capture: &'a Capture,
    settings: &'a Settings,
    space: Space,
    source_views: Option<SourceViewCache>,
    details: DetailCache,
    surface: SurfaceCache,
    uncut_surface: SurfaceCache,
    backdrop: SurfaceBuffers,
    /// Nothing if the frame blends no photos, or while those around the eye have not arrived.
    frame: Option<FrameResources>,
    /// The frame without the parts that are cut or painted, if cuts uncover any of that.
    behind_cuts: Option<FrameResources>,
    /// Nothing if the frame is drawn on the proxy alone.
    detail: Option<FrameDetail>,
    is_settled: bool,
    blends: Blends,
    heat_map: HeatMap,
    reduced_picture: Target<Picture>,
    picture_behind_cuts: Target<Picture>,
}

/// The three ways to blend, each with its targets.
#[derive(Default)]
struct Blends {
    shared: EyeTargets,
    at_vertices: VertexBlend,
    at_pixels: PixelBlend,
    plane_sweep: PlaneSweep,
    warps: Warps,
    edits: EditOverlay,
    picture_on_proxy: Target<Picture>,
}

impl Blends {
    fn draw(
        &mut self,
        commands: &mut Commands,
        frame: &FrameResources,
        detail: Option<&FrameDetail>,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        // No vertex could hold what the detail adds.
        let Some(detail) = detail.filter(|_| frame.blend != Blend::Vertex) else {
            return self.blend(commands, frame, canvas);
        };
        self.blend(commands, &frame.with_detail(detail), canvas)?;
        // A cut is an edit like any other.
        if detail.is_edited || frame.is_cut_away {
            let colour = self.picture_on_proxy.get(commands.gpu(), COLOUR, canvas.size())?;
            let on_proxy = Canvas { colour, ..canvas.clone() };
            self.blend(commands, frame, &on_proxy)?;
            self.edits.draw(commands, frame, detail, &on_proxy.colour, canvas)?;
        }
        Ok(())
    }

    fn blend(
        &mut self,
        commands: &mut Commands,
        frame: &FrameResources,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        let eye = &EyeContext::new(frame, &canvas.camera);
        if frame.blend == Blend::Vertex {
            return self.at_vertices.draw(commands, eye, &mut self.shared, canvas);
        }
        let mut surface = self.shared.draw_surface(commands, eye)?;
        if let Some(detail) = &frame.detail {
            surface.depth = self.warps.draw(commands, eye, detail, &surface.depth)?;
        }
        let finish = self.shared.draw_finish(commands, eye, &surface)?;
        let tile_lists = self.at_pixels.list_tiles(commands, eye, &surface)?;
        let inputs = at_pixels::PixelInputs {
            source_views: eye.source_views(),
            surface: surface.inputs(),
            selection: shaders::Selection { tile_lists: &tile_lists },
            finish: finish.inputs(),
            detailed: frame.detail.is_some(),
            still: frame.blend == Blend::Focused,
        };
        match frame.blend {
            // The detail has already found the depths at which the photos agree.
            Blend::Focused if !inputs.detailed => self.plane_sweep.draw(commands, inputs, canvas),
            _ => self.at_pixels.draw(commands, inputs, canvas),
        }
    }
}

impl<'a> LumigraphRenderer<'a> {
    pub fn new(capture: &'a Capture, settings: &'a Settings, space: Space) -> Self {
        Self {
            capture,
            settings,
            space,
            source_views: None,
            details: DetailCache::default(),
            surface: SurfaceCache::default(),
            uncut_surface: SurfaceCache::default(),
            backdrop: SurfaceBuffers::default(),
            frame: None,
            behind_cuts: None,
            detail: None,
            is_settled: true,
            blends: Blends::default(),
            heat_map: HeatMap::default(),
            reduced_picture: Target::default(),
            picture_behind_cuts: Target::default(),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.frame.is_some()
    }

    /// Whether the last frame left nothing for later ones to catch up on.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Brings all that derives from the proxy and the viewpoint up to date.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        frame: &Frame,
        scene: &SceneResources,
        meshes: &Meshes,
        pace: Pace,
    ) -> Result<(), super::Error> {
        self.frame = None;
        self.detail = None;
        self.behind_cuts = None;
        self.is_settled = true;
        let Some(photos) = scene.photos().filter(|_| frame.blends_photos()) else { return Ok(()) };
        let _span = tracing::debug_span!("prepare the lumigraph").entered();
        let proxy = meshes.photographed_proxy(frame.proxy);
        let landmarks = landmarks(self.capture, proxy.mesh());

        let cache = match self.source_views.take().filter(|cache| cache.is_for(photos)) {
            Some(cache) => cache,
            None => {
                self.details = DetailCache::default();
                SourceViewCache::new(commands.gpu(), self.capture, photos, self.space)?
            }
        };
        let cache = self.source_views.insert(cache);
        let request = source_views::Request {
            capture: scene.capture(),
            atlas: self.settings.atlas.as_ref(),
            photos,
            frame,
            landmarks: &landmarks,
            mesh: &meshes.photographed,
            revision: proxy.revision(),
            pace,
        };
        let views = cache.update(commands, &request)?;
        self.is_settled = cache.is_settled();
        let Some(views) = views else { return Ok(()) };

        let blend = blend_for(frame, pace, commands.gpu().adapter.is_hardware);
        if blend != Blend::Vertex || frame.show == Show::HeatMap {
            self.detail = self.details.update(commands, &request, &views, proxy.mesh(), self.space)?;
            self.is_settled &= self.details.is_settled();
        }
        let tuning = frame.tuning.unwrap_or(&self.settings.tuning);
        // Only what is stored at vertices needs them to be close together.
        let surface = match blend == Blend::Vertex || tuning.is_per_vertex() {
            true => self
                .surface
                .get(commands, self.capture, self.space, proxy.revision(), tuning, || proxy.mesh().clone())?,
            false => BlendSurface { mesh: meshes.photographed.clone(), tunings: None },
        };
        let sheet = backdrop(&frame.viewpoint, &landmarks, self.space.unit);
        let overall = vec![tuning.overall(); sheet.vertices.len()];
        let resources = FrameResources {
            space: self.space,
            views,
            surface,
            backdrop: self.backdrop.update(commands, self.space, &sheet, &overall)?,
            tuning: tuning.overall(),
            is_tuned_at_vertices: tuning.is_per_vertex(),
            shows_field: frame.show == Show::BlendingField,
            shows_coverage: frame.shows_coverage,
            cut_out_on: self.capture.has_cut_outs().then_some(self.capture.background),
            is_cut_away: false,
            blend,
            detail: None,
        };
        if frame.cuts_photos() {
            let uncut = || surface::without_cut_parts(frame.proxy);
            let surface = self.uncut_surface.get(
                commands,
                self.capture,
                self.space,
                frame.proxy.revision(),
                tuning,
                uncut,
            )?;
            self.behind_cuts =
                Some(FrameResources { surface, is_cut_away: true, blend: Blend::Pixel, ..resources.clone() });
        }
        self.heat_map.prepare(self.capture, frame, &resources.views);
        self.frame = Some(resources);
        Ok(())
    }

    /// Draws the lumigraph at a share of the canvas's side, and enlarges that. A loupe is never reduced.
    pub fn draw(&mut self, commands: &mut Commands, canvas: &Canvas, resolution: f64) -> Result<(), Error> {
        let Some(frame) = &self.frame else { return canvas.clear(commands) };
        if resolution >= 1.0 || canvas.id.is_loupe {
            return self.blends.draw(commands, frame, self.detail.as_ref(), canvas);
        }
        let size = (canvas.size().as_dvec2() * resolution).as_uvec2().max(UVec2::ONE);
        let picture = self.reduced_picture.get(commands.gpu(), COLOUR, size)?;
        let window = canvas.window.map(|corner| (corner.as_dvec2() * resolution).as_uvec2());
        let reduced = Canvas { window, ..Canvas::new(canvas.id, self.space, &canvas.camera, picture) };
        self.blends.draw(commands, frame, self.detail.as_ref(), &reduced)?;
        present::fit(commands, &reduced.colour, &canvas.colour, 1.0)
    }

    /// Draws a view's photo, dimmed and reddened where the trim has dropped it.
    pub fn draw_discarded(&self, commands: &mut Commands, canvas: &Canvas, view: usize) -> Result<(), Error> {
        let Some(frame) = &self.frame else { return canvas.clear(commands) };
        let Some(row) = &frame.views.row_of(view) else { return canvas.clear(commands) };
        let eye = EyeContext::new(frame, &canvas.camera);
        canvas.fill(
            commands,
            None,
            &[Draw::full_screen(shaders::Discarded { row, source_views: eye.source_views() })],
        )
    }

    /// Tints the canvas, if the frame asks for that.
    pub fn draw_heat_map(
        &mut self,
        commands: &mut Commands,
        canvas: &Canvas,
        mesh: &GpuMesh,
    ) -> Result<(), Error> {
        self.frame
            .as_ref()
            .map_or(Ok(()), |frame| self.heat_map.draw(commands, frame, self.detail.as_ref(), canvas, mesh))
    }

    /// The picture of the photographed proxy without its cut parts, if it has any.
    pub fn draw_behind_cuts(
        &mut self,
        commands: &mut Commands,
        canvas: &Canvas,
    ) -> Result<Option<Picture>, Error> {
        let Some(frame) = &self.behind_cuts else { return Ok(None) };
        let picture = self.picture_behind_cuts.get(commands.gpu(), COLOUR, canvas.size())?;
        let behind = Canvas::new(canvas.id, self.space, &canvas.camera, picture);
        self.blends.draw(commands, frame, self.detail.as_ref(), &behind)?;
        Ok(Some(behind.colour))
    }
}

/// The blend that the frame asks for, or else the best that there is time for.
fn blend_for(frame: &Frame, pace: Pace, is_hardware: bool) -> Blend {
    let affordable = match pace {
        Pace::Still => Blend::Focused,
        _ if is_hardware => Blend::Pixel,
        _ => Blend::Vertex,
    };
    match frame.blend.unwrap_or(affordable) {
        // Photos in false colours cannot be compared.
        Blend::Focused if frame.show == Show::BlendingField => Blend::Pixel,
        blend => blend,
    }
}
