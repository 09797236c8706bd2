//! The focused blend: a plane sweep over depths near the proxy, which favours those at which the photos agree.

use glam::Vec2;

use super::at_pixels::PixelInputs;
use crate::gpu::shaders::{self, data, textures};
use crate::gpu::{BlendMode, Commands, Draw, Error, Format, Pass, Target};
use crate::render::canvas::Canvas;

/// Lengths here are pixels of a picture whose sides have this mean, and grow with a larger one.
const NOMINAL_SIDE: f32 = 700.0;
/// How far around a pixel the photos are compared.
const RADIUS: f32 = 10.0;

struct DepthHypothesis {
    /// Where the depth is taken from the proxy.
    offset: Vec2,
    /// The parallax that is added to that.
    parallax: f32,
    /// How likely it is before the photos are compared.
    prior: f32,
}

fn hypotheses() -> impl Iterator<Item = DepthHypothesis> {
    let along_ray = |parallax: f32, prior: f32| DepthHypothesis { offset: Vec2::ZERO, parallax, prior };
    let before_and_behind =
        |parallax: f32, prior: f32| [along_ray(-parallax, prior), along_ray(parallax, prior)];
    let moved = [before_and_behind(0.7, 0.6), before_and_behind(1.75, 0.36), before_and_behind(4.4, 0.22)];
    // An outline of the proxy is seldom just where the true one is.
    let beside = |direction: Vec2| DepthHypothesis { offset: 5.0 * direction, parallax: 0.0, prior: 0.2 };
    let neighbours = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(beside);
    [along_ray(0.0, 1.0)].into_iter().chain(moved.into_iter().flatten()).chain(neighbours)
}

#[derive(Default)]
pub(super) struct PlaneSweep {
    best_four: Target<textures::BestFour>,
    next_four: Target<textures::NextFour>,
    limits: Target<textures::SweepLimits>,
    colour: Target<textures::HypothesisColour>,
    sum: Target<textures::SweepSum>,
}

impl PlaneSweep {
    pub fn draw(
        &mut self,
        commands: &mut Commands,
        inputs: PixelInputs,
        canvas: &Canvas,
    ) -> Result<(), Error> {
        let PixelInputs { source_views, surface, selection, finish, .. } = inputs;
        let gpu = commands.gpu();
        let size = canvas.size();
        let best_four = &self.best_four.get(gpu, Format::R32G32B32A32_UINT, size)?;
        let next_four = &self.next_four.get(gpu, Format::R32G32B32A32_UINT, size)?;
        let sweep_limits = &self.limits.get(gpu, Format::R32G32_SFLOAT, size)?;
        let hypothesis_colour = &self.colour.get(gpu, Format::R16G16B16A16_SFLOAT, size)?;
        let sweep_sum = &self.sum.get(gpu, Format::R32G32B32A32_SFLOAT, size)?;

        let select =
            shaders::SweepSelect { best_four, next_four, sweep_limits, selection, surface, source_views };
        commands.dispatch(select, size)?;
        let zoom = (size.as_vec2().element_product().sqrt() / NOMINAL_SIDE).max(1.0);
        for (index, DepthHypothesis { offset, parallax, prior }) in hypotheses().enumerate() {
            let hypothesis = &data::DepthHypothesis {
                offset: offset * zoom,
                parallax: parallax * zoom,
                ..bytemuck::Zeroable::zeroed()
            };
            let colour = shaders::SweepColour {
                hypothesis,
                best_four,
                next_four,
                sweep_limits,
                hypothesis_colour,
                finish,
                surface,
                source_views,
            };
            commands.dispatch(colour, size)?;
            let settings = &data::SweepSettings { prior, radius: RADIUS * zoom };
            let clear = (index == 0).then_some([0.0; 4]);
            let pass = Pass { colours: &[sweep_sum], blend: BlendMode::Add, clear, ..Pass::default() };
            commands
                .draw(pass, &[Draw::full_screen(shaders::SweepAccumulate { settings, hypothesis_colour })])?;
        }
        canvas.fill(commands, None, &[Draw::full_screen(shaders::SweepResolve { sweep_sum })])
    }
}
