//! Painted figures and cuts, over a picture that has been drawn.
//!
//! A picture is the mean of many plain samples, each with its own place in the pixel, point on each light, direction
//! of the sky and threshold of opacity. That one device gives anti-aliasing, soft shadows, ambient occlusion and
//! ordered fades, and lets a live picture start rough and grow clean.

mod batch;
mod cuts;
mod easel;
mod lighting;
mod shadows;
mod textures;

use std::collections::HashMap;

use batch::{Batch, Batcher, Shape};
use easel::Easel;
use glam::UVec2;
use lighting::Lighting;
pub(crate) use lighting::Mask;
use shadows::Layer;
use textures::Textures;

use super::canvas::Slot;
use super::uniforms::Space;
use super::{Canvas, Error, Frame, Pace, Targets};
use crate::capture::Capture;
use crate::geometry::Camera;
use crate::gpu::{self, Binding, Commands, Draw, Format, Image, Mix, Pass, Raster, shaders};
use crate::impossible::{Model, Piece, Pose};
use crate::proxy::Revision;

const SAMPLES: u32 = 64;
const SAMPLE: Format = Format::R16G16B16A16_SFLOAT;
const SUM: Format = Format::R32G32B32A32_SFLOAT;

/// The n-th of some points that fill the unit square evenly, beginning at its corner. Each `kind` is
/// unrelated to the other.
fn sequence(sample: u32, kind: usize) -> [f64; 2] {
    [[0.754_877_666, 0.569_840_291], [0.381_966_011, 0.292_893_219]][kind]
        .map(|stride| (stride * f64::from(sample)).fract())
}

/// All that one canvas's samples are made from.
struct Sitting {
    subject: (Revision, Camera, Camera),
    batches: Vec<Batch>,
    /// What each layer of the covers is drawn from.
    covers: Vec<Vec<Shape>>,
    layers: Vec<Layer>,
    lighting: Lighting,
    /// What takes the place of the picture below.
    backdrop: Option<[f32; 4]>,
    samples: u32,
}

pub(super) struct Painter<'a> {
    capture: &'a Capture,
    space: Space,
    model: Option<(Revision, Model)>,
    textures: Option<Textures>,
    sittings: HashMap<Slot, Sitting>,
    /// Whether the last frame took all of its samples.
    pub is_settled: bool,
}

impl<'a> Painter<'a> {
    pub fn new(capture: &'a Capture, space: Space) -> Self {
        Self { capture, space, model: None, textures: None, sittings: HashMap::new(), is_settled: true }
    }

    /// Brings the model up to date, and says whether the frame has anything for this to draw.
    pub fn prepare(&mut self, commands: &mut Commands, frame: &Frame) -> Result<bool, Error> {
        self.is_settled = true;
        if !frame.shows_figures() {
            return Ok(false);
        }
        if self.model.as_ref().is_none_or(|(revision, _)| *revision != frame.proxy.revision()) {
            self.textures =
                Some(Textures::of(self.textures.take(), commands, frame.proxy.figures(), self.capture)?);
            self.model = Some((
                frame.proxy.revision(),
                Model::new(frame.proxy, self.capture.up, self.capture.has_photos()),
            ));
        }
        Ok(true)
    }

    fn seat(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        (model, textures): (&Model, &Textures),
        canvas: &Canvas,
        earlier: Option<Sitting>,
    ) -> Result<Sitting, gpu::Error> {
        let (space, middle) = (self.space, frame.viewpoint.middle());
        let between = Pose::new(model, middle.centre());
        let own =
            Batcher { space, eye: &canvas.camera, pose: &between.beside(canvas.camera.centre()), textures };
        // What photos colour is large, and is the same from everywhere but for its cuts.
        let mut earlier = earlier.into_iter().flat_map(|sitting| sitting.batches);
        let batch = |piece| match earlier.next().filter(|batch| batch.is_photographed) {
            Some(batch) => Ok(Batch { shape: Shape { cuts: own.cuts(Some(piece)), ..batch.shape }, ..batch }),
            None => own.piece(commands, piece),
        };
        let mut batches = model.pieces.iter().map(batch).collect::<Result<Vec<_>, _>>()?;
        let layers = Layer::all(
            commands,
            (&own, &batches),
            &Batcher { eye: &middle, pose: &between, ..own },
            frame.mask.is_some(),
        )?;
        if let Some(ground) = &model.figures.ground {
            batches.push(own.ground(commands, ground, !self.capture.has_photos())?);
        }
        let shapes = |is_chosen: &dyn Fn(&Piece, &Batch) -> bool| -> Vec<Shape> {
            model
                .pieces
                .iter()
                .zip(&batches)
                .filter(|(piece, batch)| is_chosen(piece, batch))
                .map(|(_, batch)| batch.shape.clone())
                .collect()
        };
        let mut covers: Vec<_> =
            own.covers().iter().map(|name| shapes(&|piece, _| piece.name == *name)).collect();
        if !covers.is_empty() {
            covers.insert(0, shapes(&|_, batch| batch.is_photographed && batch.shape.cuts.is_empty()));
        }
        let lighting = Lighting::new(space, model, frame.mask);
        Ok(Sitting {
            subject: (frame.proxy.revision(), canvas.camera, middle),
            covers,
            backdrop: match frame.mask {
                Some(_) => Some([0.0, 0.0, 0.0, 1.0]),
                None => (!self.capture.has_photos()).then(|| lighting.backdrop(model)),
            },
            batches,
            layers,
            lighting,
            samples: 0,
        })
    }

    /// `behind` is the picture of the photographed proxy without its cut parts, if it has any.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        targets: &mut Targets,
        canvas: &Canvas,
        frame: &Frame,
        behind: Option<&Image>,
        pace: Pace,
    ) -> Result<(), gpu::Error> {
        let (Some((revision, model)), Some(textures)) = (&self.model, &self.textures) else { return Ok(()) };
        let (subject, size) = ((*revision, canvas.camera, frame.viewpoint.middle()), canvas.colour.size());
        let mut sitting = match self.sittings.remove(&canvas.slot).filter(|old| old.subject.0 == *revision) {
            Some(old) if old.subject == subject && pace != Pace::Still => old,
            earlier => self.seat(commands, frame, (model, textures), canvas, earlier)?,
        };
        let scratch = (0, canvas.slot.1);
        let map_side = (size.min_element() * 2 / 3).next_multiple_of(128).clamp(384, 1536);
        let easel = Easel {
            canvas,
            space: self.space,
            textures: &textures.image,
            sample: targets.image(scratch, "a sample of the figures", SAMPLE, size)?,
            covers: targets.depth_layers(scratch, "the parts in front", size, sitting.covers.len())?,
            maps: targets.depth_layers(
                scratch,
                "the shadow maps",
                UVec2::splat(map_side),
                sitting.layers.len().max(3),
            )?,
        };
        let sum = targets.image(canvas.slot, "the figures", SUM, size)?;
        let allowance = match (pace, commands.gpu().adapter.is_hardware) {
            (Pace::Still, _) if frame.mask.is_some() => SAMPLES / 4,
            (Pace::Still, _) => SAMPLES,
            // A head never rests, so more samples would not add up, and each has its shadow maps to draw.
            (Pace::Headset, true) => 1 + u32::from(frame.detail == 1.0),
            (Pace::Live, true) => (8.0 * frame.detail.powi(2)).ceil() as u32,
            (_, false) => 1,
        };
        for sample in sitting.samples..SAMPLES.min(sitting.samples + allowance) {
            easel.draw_sample(commands, targets, &sitting, sample)?;
            let pass = Pass { colours: &[&sum], clear: (sample == 0).then_some([0.0; 4]), ..Pass::default() };
            lay(commands, targets, &easel.sample, 1.0, Mix::Add, pass)?;
            sitting.samples += 1;
        }
        let over = Pass { colours: &[&canvas.colour], window: Some(canvas.window), ..Pass::default() };
        if let Some(behind) = behind {
            easel.reveal(commands, targets, &sitting, behind)?;
            lay(commands, targets, &easel.sample, 1.0, Mix::Over, over)?;
        }
        if let Some(backdrop) = sitting.backdrop {
            commands.draw(Pass { clear: Some(backdrop), ..over }, &[])?;
        }
        let window = over.window.filter(|_| self.capture.has_photos());
        lay(commands, targets, &sum, 1.0 / sitting.samples as f32, Mix::Over, Pass { window, ..over })?;
        self.is_settled &= sitting.samples == SAMPLES;
        self.sittings.insert(canvas.slot, sitting);
        Ok(())
    }
}

fn lay(
    commands: &mut Commands,
    targets: &mut Targets,
    picture: &Image,
    factor: f32,
    mix: Mix,
    pass: Pass,
) -> Result<(), gpu::Error> {
    let format = pass.colours[0].format();
    let pipeline =
        targets.pipeline(&shaders::OVERLAY, Some(Raster { colours: &[format], mix, ..Raster::default() }))?;
    commands.draw(pass, &[Draw::new(&pipeline, &[Binding::value(&factor), Binding::Image(picture)], 1)])
}
