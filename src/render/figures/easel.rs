//! The passes of one sample.

use glam::DVec2;

use super::batch::Batch;
use super::cuts::Cuts;
use super::{SAMPLE, Sitting, sequence};
use crate::gpu::{Binding, Commands, Depth, Draw, Error, Image, Mix, Pass, Raster, shaders};
use crate::render::uniforms::Space;
use crate::render::{Canvas, Targets};

/// The images that a sample is drawn with.
pub(super) struct Easel<'a> {
    pub canvas: &'a Canvas,
    pub space: Space,
    pub textures: &'a Image,
    pub sample: Image,
    pub covers: Image,
    pub maps: Image,
}

impl Easel<'_> {
    /// Returns the sample's cuts for each batch.
    fn draw_covers(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        sitting: &Sitting,
        sample: u32,
    ) -> Result<Vec<Cuts>, Error> {
        let mut camera = self.canvas.camera;
        camera.lens.principal += (DVec2::from(sequence(sample, 0)) + 0.5).fract() - 0.5;
        let eye = self.space.camera(&camera);
        let pipeline =
            targets.pipeline(&shaders::DEPTH, Some(Raster { depth: Depth::Tested, ..Raster::default() }))?;
        for (layer, shapes) in (0..).zip(&sitting.covers) {
            let bindings: Vec<_> = shapes
                .iter()
                .map(|shape| [Binding::value(&eye), Binding::Buffer(&shape.positions)])
                .collect();
            let draws: Vec<_> = shapes
                .iter()
                .zip(&bindings)
                .map(|(shape, bindings)| Draw::new(&pipeline, bindings, shape.triangles))
                .collect();
            commands.draw(Pass { depth: Some(&self.covers), layer, ..Pass::default() }, &draws)?;
        }
        let mut cuts: Vec<_> =
            sitting.batches.iter().map(|batch| batch.shape.cuts.at_sample(sample)).collect();
        cuts.iter_mut().for_each(|cuts| cuts.eye = eye);
        Ok(cuts)
    }

    pub fn draw_sample(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        sitting: &Sitting,
        sample: u32,
    ) -> Result<(), Error> {
        let (cuts, mut lighting) = (self.draw_covers(commands, targets, sitting, sample)?, sitting.lighting);
        for (index, layer) in (0..).zip(&sitting.layers) {
            lighting.add(layer.draw(commands, targets, sample, (&self.maps, index), &self.covers)?);
        }
        let pipeline = targets.pipeline(
            &shaders::FIGURE,
            Some(Raster { colours: &[SAMPLE], depth: Depth::Tested, mix: Mix::Replace }),
        )?;
        let [covers, maps, textures] = [&self.covers, &self.maps, self.textures].map(Binding::Image);
        let bindings: Vec<_> = (sitting.batches.iter().zip(&cuts))
            .map(|(Batch { shape, looks, .. }, cuts)| {
                [
                    Binding::value(cuts),
                    covers,
                    Binding::value(&lighting),
                    Binding::Buffer(&shape.positions),
                    Binding::Buffer(looks),
                    maps,
                    textures,
                ]
            })
            .collect();
        let draws: Vec<_> = sitting
            .batches
            .iter()
            .zip(&bindings)
            .map(|(batch, bindings)| Draw::new(&pipeline, bindings, batch.shape.triangles))
            .collect();
        commands.draw(self.pass(&[&self.sample]), &draws)
    }

    /// Leaves in the sample what the cuts of photographed parts uncover.
    pub fn reveal(
        &self,
        commands: &mut Commands,
        targets: &mut Targets,
        sitting: &Sitting,
        behind: &Image,
    ) -> Result<(), Error> {
        let cuts = self.draw_covers(commands, targets, sitting, 0)?;
        let pipeline = targets.pipeline(
            &shaders::REVEAL,
            Some(Raster { colours: &[SAMPLE], depth: Depth::Tested, mix: Mix::Replace }),
        )?;
        let photographed = || sitting.batches.iter().zip(&cuts).filter(|(batch, _)| batch.is_photographed);
        let bindings: Vec<_> = photographed()
            .map(|(batch, cuts)| {
                [
                    Binding::value(cuts),
                    Binding::Image(&self.covers),
                    Binding::Buffer(&batch.shape.positions),
                    Binding::Image(behind),
                ]
            })
            .collect();
        let draws: Vec<_> = photographed()
            .zip(&bindings)
            .map(|((batch, _), bindings)| Draw::new(&pipeline, bindings, batch.shape.triangles))
            .collect();
        commands.draw(self.pass(&[&self.sample]), &draws)
    }

    fn pass<'a>(&'a self, colours: &'a [&'a Image]) -> Pass<'a> {
        Pass { colours, depth: Some(&self.canvas.depth), clear: Some([0.0; 4]), ..Pass::default() }
    }
}
