//! The passes of one sample.

use bytemuck::Zeroable;
use glam::{DVec2, UVec2};

use super::batch::{Batch, Shape};
use super::posed::PosedFigures;
use super::{gaussian, sequence};
use crate::gpu::shaders::constants::TRUE_IMAGE;
use crate::gpu::shaders::textures::{
    Covers, FigureColour, PaintTextures, Picture, ProxyDepth, Reflection, ShadowMaps,
};
use crate::gpu::shaders::{self, data};
use crate::gpu::{Commands, Draw, Error, Format, Gpu, Image, Pass, Target};
use crate::render::canvas::Canvas;
use crate::render::uniforms::Space;

/// The shader always reads so many shadow maps.
const FEWEST_SHADOW_MAPS: usize = 3;

/// The eyes use these in turn.
#[derive(Default)]
pub(super) struct SampleTargets {
    colour: Target<FigureColour>,
    depth: Target<ProxyDepth>,
    covers: Target<Covers>,
    shadow_maps: Target<ShadowMaps>,
    reflection: Target<Reflection>,
    no_reflection: Target<Reflection>,
}

impl SampleTargets {
    pub fn passes<'a>(
        &mut self,
        gpu: &Gpu,
        space: Space,
        canvas: &'a Canvas,
        posed: &'a PosedFigures,
        paint_textures: &'a PaintTextures,
    ) -> Result<SamplePasses<'a>, Error> {
        let size = canvas.size();
        let map_size = UVec2::splat((size.min_element() * 2 / 3).next_multiple_of(128).clamp(384, 1536));
        let map_count = posed.shadow_layers.len().max(FEWEST_SHADOW_MAPS);
        let reflection_size = if posed.reflections.is_some() { size } else { UVec2::ONE };
        Ok(SamplePasses {
            space,
            canvas,
            posed,
            paint_textures,
            colour: self.colour.get(gpu, Format::R16G16B16A16_SFLOAT, size)?,
            depth: self.depth.get(gpu, Image::DEPTH, size)?,
            covers: self.covers.get_array(gpu, Image::DEPTH, size, posed.covers.len())?,
            shadow_maps: self.shadow_maps.get_array(gpu, Image::DEPTH, map_size, map_count)?,
            reflection: self.reflection.get(gpu, Format::R16G16B16A16_SFLOAT, reflection_size)?,
            no_reflection: self.no_reflection.get(gpu, Format::R16G16B16A16_SFLOAT, UVec2::ONE)?,
        })
    }
}

pub(super) struct SamplePasses<'a> {
    space: Space,
    canvas: &'a Canvas,
    posed: &'a PosedFigures,
    paint_textures: &'a PaintTextures,
    colour: FigureColour,
    depth: ProxyDepth,
    covers: Covers,
    shadow_maps: ShadowMaps,
    reflection: Reflection,
    /// What is bound while the reflection itself is drawn.
    no_reflection: Reflection,
}

impl SamplePasses<'_> {
    pub fn draw_sample(&self, commands: &mut Commands, sample: u32) -> Result<&FigureColour, Error> {
        let eye = self.jittered_eye(sample);
        self.draw_covers(commands, &eye)?;
        let mut lighting = self.posed.lighting;
        for (index, layer) in self.posed.shadow_layers.iter().enumerate().take(lighting.casters.len()) {
            lighting.casters[index] =
                layer.draw(commands, sample, &self.shadow_maps, index as u32, &self.covers)?;
            lighting.caster_count += 1;
        }
        let draw = |batch: &Batch, mirroring: data::Mirroring, reflection: &Reflection| {
            let Batch { shape, looks, solid, .. } = batch;
            // Cuts and outlines are made for the eye, and a true image is seen from elsewhere.
            let is_true_image = mirroring.role == TRUE_IMAGE;
            let cuts = if is_true_image { Zeroable::zeroed() } else { shape.cuts.at_sample(sample) };
            let inputs = shaders::Figure {
                lighting: &lighting,
                positions: &shape.positions,
                looks,
                shadow_maps: &self.shadow_maps,
                paint_textures: self.paint_textures,
                mirroring: &mirroring,
                reflection,
                cutting: shaders::Cutting { cuts: &data::Cuts { eye, ..cuts }, covers: &self.covers },
            };
            Draw::new(inputs, if is_true_image { *solid } else { shape.triangles })
        };
        let batches = || self.posed.batches.iter().enumerate();
        let reflections = self.posed.reflections.as_ref();
        if let Some(reflections) = reflections {
            let images = batches().filter_map(|(index, batch)| {
                Some(draw(batch, reflections.of_image(index, sample)?, &self.no_reflection))
            });
            self.draw_into(commands, &self.reflection, images)?;
        }
        let surfaces = batches().map(|(index, batch)| {
            draw(batch, reflections.map_or(Zeroable::zeroed(), |it| it.on_surface(index)), &self.reflection)
        });
        self.draw_into(commands, &self.colour, surfaces).map(|()| &self.colour)
    }

    /// What the cuts of photographed parts uncover of the picture `behind` them.
    pub fn draw_revealed(&self, commands: &mut Commands, behind: &Picture) -> Result<&FigureColour, Error> {
        let eye = self.jittered_eye(0);
        self.draw_covers(commands, &eye)?;
        let draw = |Batch { shape, .. }: &Batch| {
            let cuts = &data::Cuts { eye, ..shape.cuts.at_sample(0) };
            let cutting = shaders::Cutting { cuts, covers: &self.covers };
            shape.draw(shaders::Reveal { positions: &shape.positions, picture: behind, cutting })
        };
        let photographed = self.posed.batches.iter().filter(|batch| batch.is_photographed);
        self.draw_into(commands, &self.colour, photographed.map(draw)).map(|()| &self.colour)
    }

    /// The first sample is of each pixel's middle.
    fn jittered_eye(&self, sample: u32) -> data::Camera {
        let mut camera = self.canvas.camera;
        camera.lens.principal += (DVec2::from(sequence(sample, 0)) + 0.5).fract() - 0.5;
        camera.lens.principal += gaussian(sample) * self.posed.blur * camera.lens.focal;
        self.space.camera(&camera)
    }

    fn draw_covers(&self, commands: &mut Commands, camera: &data::Camera) -> Result<(), Error> {
        for (layer, shapes) in (0..).zip(&self.posed.covers) {
            let draw = |shape: &Shape| shape.draw(shaders::Depth { camera, positions: &shape.positions });
            let pass = Pass { depth: Some(&self.covers), layer, ..Pass::default() };
            commands.draw(pass, &shapes.iter().map(draw).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn draw_into(
        &self,
        commands: &mut Commands,
        colour: &Image,
        draws: impl Iterator<Item = Draw>,
    ) -> Result<(), Error> {
        let pass =
            Pass { colours: &[colour], depth: Some(&self.depth), clear: Some([0.0; 4]), ..Pass::default() };
        commands.draw(pass, &draws.collect::<Vec<_>>())
    }
}
