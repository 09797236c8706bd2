//! What the lumigraph's passes are given for one eye, and the passes that every blend needs.

use glam::{UVec2, Vec2, Vec4};

use super::detail::{FrameDetail, surface_lens};
use super::source_views::SourceViews;
use super::surface::BlendSurface;
use crate::geometry::{Camera, Distortion};
use crate::gpu::shaders::{self, constants, data, textures};
use crate::gpu::{Commands, Draw, Error, Format, Image, Pass, Target};
use crate::render::Blend;
use crate::render::uniforms::{Space, linear, pinhole_in_pixels};

/// The longer sides of the hole fill and of the gain map.
const HOLE_FILL_SIDE: u32 = 48;
const GAIN_MAP_SIDE: u32 = 96;

/// What the two eyes of a frame share.
#[derive(Clone)]
pub(super) struct FrameResources {
    pub space: Space,
    pub views: SourceViews,
    pub surface: BlendSurface,
    /// What is blended on wherever the surface is not.
    pub backdrop: BlendSurface,
    /// k and beta.
    pub tuning: Vec2,
    pub is_tuned_at_vertices: bool,
    pub shows_field: bool,
    pub shows_coverage: bool,
    /// The background, if the photos are of an object that is cut out.
    pub cut_out_on: Option<[u8; 3]>,
    /// Whether the surface lacks parts that the depth maps have.
    pub is_cut_away: bool,
    pub blend: Blend,
    /// If the surface is to be made from the photos' own depths.
    pub detail: Option<FrameDetail>,
}

impl FrameResources {
    /// The same frame, drawn with its photos' own depths.
    pub fn with_detail(&self, detail: &FrameDetail) -> Self {
        Self {
            views: detail.views.clone(),
            cut_out_on: self.cut_out_on.or(detail.plain_background),
            is_cut_away: false,
            detail: Some(detail.clone()),
            ..self.clone()
        }
    }
}

pub(super) struct EyeContext<'a> {
    pub frame: &'a FrameResources,
    pub size: UVec2,
    /// The pinhole through which the surface is rasterized.
    pub raster: Camera,
    raster_camera: data::Camera,
    is_distorted: bool,
    data: data::EyeContext,
}

impl<'a> EyeContext<'a> {
    pub fn new(frame: &'a FrameResources, camera: &Camera) -> Self {
        let size = camera.lens.size;
        let is_distorted = camera.lens.distortion != Distortion::None;
        let pinhole = match &frame.detail {
            Some(_) => surface_lens(&camera.lens, frame.blend),
            None if is_distorted => camera.lens.covering_pinhole(size.max_element() * 5 / 4),
            None => camera.lens,
        };
        let raster = Camera { lens: pinhole, ..*camera };
        Self {
            frame,
            size,
            raster,
            raster_camera: frame.space.camera(&raster),
            is_distorted,
            data: data::EyeContext {
                eye: frame.space.camera(camera),
                typical: frame.views.typical,
                raster_pinhole: pinhole_in_pixels(&pinhole),
                occlusion: frame.views.occlusion,
                tuning: frame.tuning,
                is_tuned_at_vertices: (frame.is_tuned_at_vertices && frame.blend != Blend::Vertex).into(),
                view_count: frame.views.rows.len() as u32,
                is_packed: frame.views.is_packed.into(),
                shows_field: frame.shows_field.into(),
                shows_coverage: frame.shows_coverage.into(),
                surroundings: frame
                    .cut_out_on
                    .map_or(Vec4::ZERO, |[red, green, blue]| linear([red, green, blue, 255])),
                allows_hidden: (!frame.is_cut_away).into(),
            },
        }
    }

    pub fn source_views(&self) -> shaders::SourceViews<'_> {
        let views = &self.frame.views;
        shaders::SourceViews {
            eye_context: &self.data,
            view_table: &views.table,
            depth_maps: &views.depth_maps,
            photos: &views.photos,
            kept_tiles: &views.kept_tiles,
            any_lens: views.any_lens,
            trimmed: views.is_trimmed,
            masked: views.is_masked,
            distorted_eye: self.is_distorted,
        }
    }

    /// The surface and then the backdrop, each with the inputs that put it in its place.
    pub fn layers(&self) -> [(&BlendSurface, shaders::Layered<'_>); 2] {
        [(&self.frame.surface, &1.0), (&self.frame.backdrop, &constants::BACKDROP_DEPTH_SCALE)].map(
            |(surface, depth_scale)| {
                (
                    surface,
                    shaders::Layered {
                        camera: &self.raster_camera,
                        depth_scale,
                        positions: &surface.mesh.positions,
                    },
                )
            },
        )
    }
}

/// Where each of an eye's rays meets the surface.
pub(super) struct SurfaceImages {
    pub depth: textures::SurfaceDepth,
    tuning: textures::SurfaceTuning,
}

impl SurfaceImages {
    pub fn inputs(&self) -> shaders::Surface<'_> {
        shaders::Surface { surface_depth: &self.depth, surface_tuning: &self.tuning }
    }
}

/// The small pictures that a blend ends with.
pub(super) struct FinishImages {
    hole_fill: textures::HoleFill,
    gain_map: textures::GainMap,
}

impl FinishImages {
    pub fn inputs(&self) -> shaders::Finish<'_> {
        shaders::Finish { hole_fill: &self.hole_fill, gain_map: &self.gain_map }
    }
}

/// The eyes use these in turn.
#[derive(Default)]
pub(super) struct EyeTargets {
    depth: Target<textures::SurfaceDepth>,
    tuning: Target<textures::SurfaceTuning>,
    hole_fill: Target<textures::HoleFill>,
    gain_map: Target<textures::GainMap>,
}

impl EyeTargets {
    /// With nothing drawn in them.
    pub fn surface_images(&mut self, commands: &Commands, eye: &EyeContext) -> Result<SurfaceImages, Error> {
        let tuning_size = if eye.data.is_tuned_at_vertices == 1 { eye.raster.lens.size } else { UVec2::ONE };
        Ok(SurfaceImages {
            depth: self.depth.get(commands.gpu(), Image::DEPTH, eye.raster.lens.size)?,
            tuning: self.tuning.get(commands.gpu(), Format::R32G32_SFLOAT, tuning_size)?,
        })
    }

    pub fn draw_surface(
        &mut self,
        commands: &mut Commands,
        eye: &EyeContext,
    ) -> Result<SurfaceImages, Error> {
        let images = self.surface_images(commands, eye)?;
        let is_tuned = eye.frame.is_tuned_at_vertices;
        let draws = eye.layers().map(|(surface, layered)| match &surface.tunings {
            Some(tunings) if is_tuned => surface.mesh.draw(shaders::SurfaceTuning { tunings, layered }),
            _ => surface.mesh.draw(shaders::SurfaceDepth { layered }),
        });
        let colours: &[&Image] = if is_tuned { &[&images.tuning] } else { &[] };
        commands.draw(Pass { colours, depth: Some(&images.depth), ..Pass::default() }, &draws)?;
        Ok(images)
    }

    pub fn draw_finish(
        &mut self,
        commands: &mut Commands,
        eye: &EyeContext,
        surface: &SurfaceImages,
    ) -> Result<FinishImages, Error> {
        let reduced = |side: u32| (eye.size * side / eye.size.max_element()).max(UVec2::ONE);
        let images = FinishImages {
            hole_fill: self.hole_fill.get(commands.gpu(), Format::R8G8B8A8_UNORM, reduced(HOLE_FILL_SIDE))?,
            gain_map: self.gain_map.get(commands.gpu(), Format::R8G8B8A8_UNORM, reduced(GAIN_MAP_SIDE))?,
        };
        let thumbnails = &eye.frame.views.thumbnails;
        let surface = surface.inputs();
        let source_views = eye.source_views();

        let target_size = &images.hole_fill.size().as_vec2();
        let draw = Draw::full_screen(shaders::HoleFill { thumbnails, target_size, surface, source_views });
        commands.draw(Pass { colours: &[&images.hole_fill], ..Pass::default() }, &[draw])?;
        if eye.frame.views.is_trimmed {
            let target_size = &images.gain_map.size().as_vec2();
            let draw = Draw::full_screen(shaders::GainMap { thumbnails, target_size, surface, source_views });
            commands.draw(Pass { colours: &[&images.gain_map], ..Pass::default() }, &[draw])?;
        }
        Ok(images)
    }
}
