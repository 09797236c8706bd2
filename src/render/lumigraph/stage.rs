//! What the lumigraph's passes share: the Rust side of `shaders/common/stage.wgsl`.

use bytemuck::NoUninit;
use glam::{UVec2, Vec4};

use super::Surface;
use crate::geometry::{Camera, Distortion};
use crate::gpu::{
    Binding, Commands, Depth, Draw, Error, Format, Image, Pass, Pipeline, Raster, Shader, shaders,
};
use crate::render::photos::Photos;
use crate::render::uniforms::{CameraData, PhotoData, Space, pinhole_in_pixels};
use crate::render::{Blend, Canvas, Targets};

/// The longer sides of the wash and of the tone.
const WASH: u32 = 48;
const TONE: u32 = 96;

/// A pass, compiled for each setting of the stage's three switches.
type Variants = [Shader; 8];

/// What the two eyes of a frame share.
#[derive(Clone)]
pub(in crate::render) struct Stage<'a> {
    pub(super) photos: &'a Photos,
    pub(super) space: Space,
    /// The view in each row of the table.
    pub(super) views: Vec<usize>,
    /// The table, the depth maps, the photos and the tiles.
    pub(super) images: [Image; 4],
    /// The backdrop, and the proxy over it.
    pub(super) surfaces: [Surface; 2],
    pub(super) is_trimmed: bool,
    pub(super) is_packed: bool,
    pub(super) shows_field: bool,
    /// Whether the surface lacks parts that the depth maps have.
    pub(super) is_cut_away: bool,
    pub(super) blend: Blend,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct StageData {
    eye: CameraData,
    typical: PhotoData,
    field_pinhole: Vec4,
    photo_count: u32,
    is_packed: u32,
    shows_field: f32,
    allows_hidden: f32,
}

/// The stage as one eye has it.
pub(in crate::render) struct Sight<'a> {
    pub(super) stage: &'a Stage<'a>,
    pub(super) canvas: &'a Canvas,
    /// The pinhole through which the proxy is rasterized.
    pub(super) field: Camera,
    data: StageData,
}

impl Stage<'_> {
    pub fn row_of(&self, view: usize) -> Option<u32> {
        self.views.iter().position(|&other| other == view).map(|row| row as u32)
    }

    pub fn seen_by<'a>(&'a self, canvas: &'a Canvas) -> Sight<'a> {
        let own = canvas.camera.lens;
        let lens = if own.distortion == Distortion::None {
            own
        } else {
            own.covering_pinhole(own.size.max_element() * 5 / 4)
        };
        let data = StageData {
            eye: canvas.data,
            typical: self.photos.layers[0].data,
            field_pinhole: pinhole_in_pixels(&lens),
            photo_count: self.views.len() as u32,
            is_packed: self.is_packed.into(),
            shows_field: self.shows_field.into(),
            allows_hidden: (!self.is_cut_away).into(),
        };
        Sight { stage: self, canvas, field: Camera { lens, ..canvas.camera }, data }
    }
}

impl Sight<'_> {
    pub(super) fn pipeline(
        &self,
        targets: &mut Targets,
        variants: &'static Variants,
        raster: Option<Raster>,
    ) -> Result<Pipeline, Error> {
        let any_lens = usize::from(!self.stage.photos.share_a_plain_lens);
        let trimmed = usize::from(self.stage.is_trimmed);
        let bent_eye = usize::from(self.field.lens != self.canvas.camera.lens);
        targets.pipeline(&variants[any_lens | trimmed << 1 | bent_eye << 2], raster)
    }

    pub(super) fn bindings<'a>(&'a self, own: &[Binding<'a>]) -> Vec<Binding<'a>> {
        [&[Binding::value(&self.data)], &self.stage.images.each_ref().map(Binding::Image)[..], own].concat()
    }

    /// Runs a fragment shader at every pixel of an image. Of the canvas, only the eye's own window is drawn.
    pub fn fill(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        variants: &'static Variants,
        own: &[Binding],
        image: &Image,
    ) -> Result<(), Error> {
        let raster = Raster { colours: &[image.format()], ..Raster::default() };
        let (pipeline, bindings) = (self.pipeline(targets, variants, Some(raster))?, self.bindings(own));
        let draws = [Draw::new(&pipeline, &bindings, 1)];
        if std::ptr::eq(image, &self.canvas.colour) {
            return self.canvas.fill(commands, None, &draws);
        }
        commands.draw(Pass { colours: &[image], ..Pass::default() }, &draws)
    }

    /// Runs a compute shader for every cell of a grid. The heavy passes go this way, because some GPUs shade
    /// fragments on only a few of their cores.
    pub(super) fn compute(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        variants: &'static Variants,
        own: &[Binding],
        cells: UVec2,
    ) -> Result<(), Error> {
        commands.dispatch(&self.pipeline(targets, variants, None)?, &self.bindings(own), cells)
    }

    /// An image that the eyes use in turn.
    pub(super) fn scratch(
        &self,
        targets: &mut Targets,
        name: &'static str,
        format: Format,
        size: UVec2,
    ) -> Result<Image, Error> {
        targets.image((0, self.canvas.slot.1), name, format, size)
    }

    /// Draws the proxy, and the backdrop wherever that is not, into images of the field's size.
    pub(super) fn rasterize(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        shader: &'static Shader,
        images: &[&Image],
        (own, is_indexed): ([&[Binding]; 2], bool),
    ) -> Result<(), Error> {
        let formats: Vec<Format> = images.iter().map(|image| image.format()).collect();
        let pipeline = targets.pipeline(
            shader,
            Some(Raster { colours: &formats, depth: Depth::Tested, ..Raster::default() }),
        )?;
        let (depth, camera) = (
            self.scratch(targets, "the field's depth", Image::DEPTH, self.field.lens.size)?,
            self.stage.space.camera(&self.field),
        );
        let ([backdrop, proxy], [of_backdrop, of_proxy]) = (&self.stage.surfaces, own);
        let layers = [(&proxy.mesh, of_proxy, &1f32), (&backdrop.mesh, of_backdrop, &1e-12)].map(
            |(mesh, own, precedence)| {
                let shared =
                    [Binding::value(&camera), Binding::value(precedence), Binding::Buffer(&mesh.positions)];
                (mesh, [&shared, own].concat())
            },
        );
        let draws = layers.each_ref().map(|(mesh, bindings)| match is_indexed {
            true => mesh.draw(&pipeline, bindings),
            false => Draw::new(&pipeline, bindings, mesh.face_count),
        });
        commands.draw(Pass { colours: images, depth: Some(&depth), ..Pass::default() }, &draws)
    }

    /// The wash and the tone, as `shaders/common/finish.wgsl` takes them.
    pub(super) fn finish(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        field: &Image,
    ) -> Result<[Image; 2], Error> {
        let mut draw = |name, shader, side: u32| {
            let full = self.canvas.colour.size();
            let image = self.scratch(
                targets,
                name,
                Format::R8G8B8A8_UNORM,
                (full * side / full.max_element()).max(UVec2::ONE),
            )?;
            let size = image.size().as_vec2();
            let own =
                [Binding::Image(field), Binding::Image(&self.stage.photos.thumbnails), Binding::value(&size)];
            self.fill(commands, targets, shader, &own, &image).map(|()| image.clone())
        };
        let wash = draw("the wash", &shaders::WASH, WASH)?;
        match self.stage.is_trimmed {
            true => Ok([wash, draw("the tone", &shaders::TONE, TONE)?]),
            false => Ok([wash.clone(), wash]),
        }
    }
}
