//! Blending with weights that are found at each pixel, and focusing: trying depths near the proxy, and favouring those
//! at which the photos agree.

use glam::{UVec2, Vec2, Vec4};

use super::stage::Sight;
use crate::gpu::{Binding, Commands, Draw, Error, Format, Image, Mix, Pass, Raster, shaders};
use crate::render::{COLOUR, Targets};

/// Lengths here are pixels of a picture whose sides have this mean, and grow with a larger one.
const NOMINAL_SIDE: f32 = 700.0;
/// As in `shaders/common/shortlist.wgsl`.
const BLOCK: u32 = 16;
const ROWS_PER_TEXEL: u32 = 128;

/// Where each trial takes its depth from and the parallax that it adds, and how likely it is beforehand.
fn trials() -> impl Iterator<Item = (Vec2, f32, f32)> {
    let along = [(0.7, 0.6), (1.75, 0.36), (4.4, 0.22)]
        .into_iter()
        .flat_map(|(parallax, prior)| [(Vec2::ZERO, -parallax, prior), (Vec2::ZERO, parallax, prior)]);
    let aside = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|direction| (5.0 * direction, 0.0, 0.2));
    [(Vec2::ZERO, 0.0, 1.0)].into_iter().chain(along).chain(aside)
}

pub(super) fn draw(
    commands: &mut Commands,
    targets: &mut Targets,
    sight: &Sight,
    focuses: bool,
) -> Result<(), Error> {
    let (canvas, size) = (sight.canvas, sight.canvas.colour.size());
    let field = sight.scratch(
        targets,
        "the proxy's depth and tuning",
        Format::R32G32B32A32_SFLOAT,
        sight.field.lens.size,
    )?;
    let own = sight.stage.surfaces.each_ref().map(|surface| [Binding::Buffer(&surface.tunings)]);
    sight.rasterize(commands, targets, &shaders::LOCATE, &[&field], ([&own[0], &own[1]], true))?;
    let [wash, tone] = sight.finish(commands, targets, &field)?;
    let first = sight.scratch(targets, "the best photos", Format::R32G32B32A32_UINT, size)?;
    let second = sight.scratch(targets, "the next best photos", Format::R32G32B32A32_UINT, size)?;
    let rest = sight.scratch(targets, "the photos' threshold", Format::R32G32_SFLOAT, size)?;
    let shortlists = shortlist(commands, targets, sight, &field)?;
    let (given, choice) =
        ([&field, &shortlists].map(Binding::Image), [&first, &second, &rest].map(Binding::Output));
    sight.compute(commands, targets, &shaders::CHOOSE, &[&given[..], &choice].concat(), size)?;

    let chosen = [&field, &wash, &tone, &first, &second, &rest].map(Binding::Image);
    let mixed = sight.scratch(targets, "the colours at one depth", Format::R16G16B16A16_SFLOAT, size)?;
    let mix = |commands: &mut Commands, targets: &mut Targets, trial: Vec4| {
        let own = [&chosen[..], &[Binding::value(&trial), Binding::Output(&mixed)]].concat();
        sight.compute(commands, targets, &shaders::MIX, &own, size)
    };
    let sums = match focuses {
        true => focus(commands, targets, sight, (mix, &mixed))?,
        false => mix(commands, targets, Vec4::W).map(|()| mixed.clone())?,
    };
    let average =
        targets.pipeline(&shaders::AVERAGE, Some(Raster { colours: &[COLOUR], ..Raster::default() }))?;
    canvas.fill(commands, None, &[Draw::new(&average, &[Binding::Image(&sums)], 1)])
}

/// The photos that are worth a look from each block of pixels. Nothing reads them unless the lumigraph is trimmed.
fn shortlist(
    commands: &mut Commands,
    targets: &mut Targets,
    sight: &Sight,
    field: &Image,
) -> Result<Image, Error> {
    let blocks = sight.canvas.colour.size().map(|side| side.div_ceil(BLOCK));
    let size = blocks * UVec2::new(1, sight.stage.views.len() as u32 / ROWS_PER_TEXEL + 1);
    let lists = sight.scratch(targets, "the shortlists", Format::R32G32B32A32_UINT, size)?;
    if sight.stage.is_trimmed {
        let own = [Binding::Image(field), Binding::Output(&lists)];
        sight.compute(commands, targets, &shaders::SHORTLIST, &own, blocks)?;
    }
    Ok(lists)
}

/// The weighted sum of the trials, each of which `mix` draws into `mixed`.
fn focus(
    commands: &mut Commands,
    targets: &mut Targets,
    sight: &Sight,
    (mix, mixed): (impl Fn(&mut Commands, &mut Targets, Vec4) -> Result<(), Error>, &Image),
) -> Result<Image, Error> {
    let sums = sight.scratch(targets, "the sum of the trials", Format::R32G32B32A32_SFLOAT, mixed.size())?;
    let add = targets.pipeline(
        &shaders::FOCUS,
        Some(Raster { colours: &[sums.format()], mix: Mix::Add, ..Raster::default() }),
    )?;
    let zoom = (mixed.size().as_vec2().element_product().sqrt() / NOMINAL_SIDE).max(1.0);
    for (index, (aside, parallax, prior)) in trials().enumerate() {
        mix(commands, targets, (aside.extend(parallax) * zoom).extend(0.0))?;
        let settings = [prior, 10.0 * zoom];
        let pass = Pass { colours: &[&sums], clear: (index == 0).then_some([0.0; 4]), ..Pass::default() };
        commands.draw(pass, &[Draw::new(&add, &[Binding::value(&settings), Binding::Image(mixed)], 1)])?;
    }
    Ok(sums)
}
