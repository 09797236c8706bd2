//! The passes of one sample.

use glam::DVec2;

use super::batch::{Batch, draw_shapes};
use super::cuts::Cuts;
use super::{SAMPLE, Sitting, sequence};
use crate::gpu::{Binding, Commands, Depth, Error, Image, Mix, Pass, Raster, shaders};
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
            let shapes =
                shapes.iter().map(|shape| (shape, [Binding::value(&eye), Binding::Buffer(&shape.positions)]));
            draw_shapes(
                commands,
                Pass { depth: Some(&self.covers), layer, ..Pass::default() },
                &pipeline,
                shapes,
            )?;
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
        let shapes = sitting.batches.iter().zip(&cuts).map(|(Batch { shape, looks, .. }, cuts)| {
            let [positions, looks] = [&shape.positions, looks].map(Binding::Buffer);
            (
                shape,
                [Binding::value(cuts), covers, Binding::value(&lighting), positions, looks, maps, textures],
            )
        });
        draw_shapes(commands, self.pass(&[&self.sample]), &pipeline, shapes)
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
        let [covers, behind] = [&self.covers, behind].map(Binding::Image);
        let photographed = sitting.batches.iter().zip(&cuts).filter(|(batch, _)| batch.is_photographed);
        let shapes = photographed.map(|(Batch { shape, .. }, cuts)| {
            (shape, [Binding::value(cuts), covers, Binding::Buffer(&shape.positions), behind])
        });
        draw_shapes(commands, self.pass(&[&self.sample]), &pipeline, shapes)
    }

    fn pass<'a>(&'a self, colours: &'a [&'a Image]) -> Pass<'a> {
        Pass { colours, depth: Some(&self.canvas.depth), clear: Some([0.0; 4]), ..Pass::default() }
    }
}
