//! Painted figures and cuts, over a picture that has been drawn.
//!
//! A picture is the mean of many plain samples, each with its own place in the pixel, point on each light, direction
//! of the sky and threshold of opacity. That one device gives anti-aliasing, soft shadows, ambient occlusion and
//! ordered fades, and lets a live picture start rough and grow clean.

mod batch;
mod cuts;
mod lighting;
mod mirror;
mod posed;
mod sample;
mod shadows;
mod textures;

use std::collections::HashMap;

pub(crate) use lighting::Mask;
use posed::PosedFigures;
use sample::SampleTargets;
use textures::Textures;

use super::canvas::{Canvas, CanvasId};
use super::uniforms::Space;
use super::{Error, Frame, Pace};
use crate::capture::Capture;
use crate::gpu::shaders::{
    self,
    textures::{FigureColour, Picture},
};
use crate::gpu::{self, BlendMode, Commands, Draw, Format, Pass, Target};
use crate::impossible::FigureModel;
use crate::proxy::Revision;

const SAMPLES: u32 = 64;

/// The n-th of some points that fill the unit square evenly, beginning at its corner. Each `kind` is
/// unrelated to the other.
fn sequence(sample: u32, kind: usize) -> [f64; 2] {
    [[0.754_877_666, 0.569_840_291], [0.381_966_011, 0.292_893_219], [0.267_949_192, 0.645_751_311]][kind]
        .map(|stride| (stride * f64::from(sample)).fract())
}

/// The n-th of some points with a standard normal distribution, beginning at its middle (Box and Muller).
fn gaussian(sample: u32) -> glam::DVec2 {
    let [share, turn] = sequence(sample, 2);
    glam::DVec2::from_angle(turn * std::f64::consts::TAU) * (-2.0 * (1.0 - share).ln()).sqrt()
}

/// The figures of one revision of the proxy.
struct FigureResources {
    revision: Revision,
    model: FigureModel,
    textures: Textures,
}

/// The sum of one canvas's samples, which grows for as long as nothing moves.
#[derive(Default)]
struct Accumulation {
    posed: Option<PosedFigures>,
    sum: Target<FigureColour>,
    samples: u32,
}

pub(super) struct FigureRenderer<'a> {
    capture: &'a Capture,
    space: Space,
    resources: Option<FigureResources>,
    accumulations: HashMap<CanvasId, Accumulation>,
    targets: SampleTargets,
    pace: Pace,
    is_settled: bool,
}

impl<'a> FigureRenderer<'a> {
    pub fn new(capture: &'a Capture, space: Space) -> Self {
        Self {
            capture,
            space,
            resources: None,
            accumulations: HashMap::new(),
            targets: SampleTargets::default(),
            pace: Pace::Still,
            is_settled: true,
        }
    }

    /// Whether the last frame had all of its samples.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Brings the model up to date.
    pub fn prepare(&mut self, commands: &mut Commands, frame: &Frame, pace: Pace) -> Result<(), Error> {
        self.pace = pace;
        self.is_settled = true;
        let revision = frame.proxy.revision();
        if frame.shows_figures() && self.resources.as_ref().is_none_or(|old| old.revision != revision) {
            let old_textures = self.resources.take().map(|old| old.textures);
            self.resources = Some(FigureResources {
                revision,
                model: FigureModel::new(
                    frame.proxy,
                    frame.proxy.frame().up_or(self.capture.up),
                    self.capture.has_photos(),
                ),
                textures: Textures::of(old_textures, commands, frame.proxy.figures(), self.capture)?,
            });
        }
        Ok(())
    }

    /// `behind_cuts` is the picture of the photographed proxy without its cut parts, if it has any.
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        canvas: &Canvas,
        frame: &Frame,
        behind_cuts: Option<&Picture>,
    ) -> Result<(), gpu::Error> {
        let Some(resources) = self.resources.as_ref().filter(|_| frame.shows_figures()) else {
            return Ok(());
        };
        let _span = tracing::debug_span!("figures").entered();
        let has_photos = self.capture.has_photos();
        let accumulation = self.accumulations.entry(canvas.id).or_default();
        let posed = match accumulation.posed.take().filter(|old| old.revision == resources.revision) {
            Some(old) if old.is_for(frame, canvas) && self.pace != Pace::Still => old,
            earlier => {
                accumulation.samples = 0;
                PosedFigures::new(commands, self.space, resources, frame, canvas, has_photos, earlier)?
            }
        };
        let posed = &*accumulation.posed.insert(posed);
        let passes =
            self.targets.passes(commands.gpu(), self.space, canvas, posed, &resources.textures.image)?;

        let sum = accumulation.sum.get(commands.gpu(), Format::R32G32B32A32_SFLOAT, canvas.size())?;
        let allowance = samples_per_frame(frame, self.pace, commands.gpu().adapter.is_hardware);
        for sample in accumulation.samples..SAMPLES.min(accumulation.samples + allowance) {
            let clear = (sample == 0).then_some([0.0; 4]);
            let add = Pass { colours: &[&sum], blend: BlendMode::Add, clear, ..Pass::default() };
            let colour = passes.draw_sample(commands, sample)?;
            copy_scaled(commands, colour, 1.0, add)?;
            accumulation.samples += 1;
        }
        self.is_settled &= accumulation.samples == SAMPLES;

        let window = Some(canvas.window);
        let over = Pass { colours: &[&canvas.colour], blend: BlendMode::Over, window, ..Pass::default() };
        if let Some(behind) = behind_cuts {
            let revealed = passes.draw_revealed(commands, behind)?;
            copy_scaled(commands, revealed, 1.0, over)?;
        }
        if let Some(backdrop) = posed.backdrop {
            commands.draw(Pass { clear: Some(backdrop), ..over }, &[])?;
        }
        let window = window.filter(|_| has_photos);
        copy_scaled(commands, &sum, 1.0 / accumulation.samples as f32, Pass { window, ..over })
    }
}

fn samples_per_frame(frame: &Frame, pace: Pace, is_hardware: bool) -> u32 {
    match pace {
        Pace::Still if frame.mask.is_some() => SAMPLES / 4,
        Pace::Still => frame.figure_samples.unwrap_or(SAMPLES).clamp(1, SAMPLES),
        _ if !is_hardware => 1,
        // A head never rests, so more samples would not add up, and each has its shadow maps to draw.
        Pace::Headset => 1 + u32::from(frame.resolution == 1.0),
        Pace::Live => (8.0 * frame.resolution.powi(2)).ceil() as u32,
    }
}

fn copy_scaled(
    commands: &mut Commands,
    figure_colour: &FigureColour,
    factor: f32,
    pass: Pass,
) -> Result<(), gpu::Error> {
    commands.draw(pass, &[Draw::full_screen(shaders::ScaledCopy { factor: &factor, figure_colour })])
}
