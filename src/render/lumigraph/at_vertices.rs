//! Blending with weights that are found at the vertices, as the published method does. It is the fast way.

use glam::UVec2;

use super::Surface;
use super::stage::Sight;
use crate::gpu::{Binding, Buffer, Commands, Error, Format, shaders};
use crate::render::Targets;

pub(super) fn draw(commands: &mut Commands, targets: &mut Targets, sight: &Sight) -> Result<(), Error> {
    let (size, [backdrop, proxy]) = (sight.field.lens.size, &sight.stage.surfaces);
    let blends = sight.scratch(targets, "the blending field", Format::R32G32B32A32_UINT, size)?;
    let depths = sight.scratch(targets, "the field's distances", Format::R32_SFLOAT, size)?;
    let weights = [weigh(commands, targets, sight, backdrop)?, weigh(commands, targets, sight, proxy)?];
    let own = [(backdrop, &weights[0]), (proxy, &weights[1])]
        .map(|(surface, weights)| [&surface.mesh.corners, weights].map(Binding::Buffer));
    sight.rasterize(commands, targets, &shaders::FIELD, &[&blends, &depths], ([&own[0], &own[1]], false))?;
    let [wash, tone] = sight.finish(commands, targets, &depths)?;
    sight.fill(
        commands,
        targets,
        &shaders::GATHER,
        &[&depths, &wash, &tone, &blends].map(Binding::Image),
        &sight.canvas.colour,
    )
}

/// Each vertex's blend of photos.
fn weigh(
    commands: &mut Commands,
    targets: &mut Targets,
    sight: &Sight,
    surface: &Surface,
) -> Result<Buffer, Error> {
    let (Surface { mesh, tunings }, pipeline) = (surface, sight.pipeline(targets, &shaders::WEIGHTS, None)?);
    let (blends, count) =
        (Buffer::new(commands.gpu(), "blending weights", 16 * mesh.vertex_count)?, mesh.vertex_count as u32);
    let own = [
        Binding::Buffer(&mesh.positions),
        Binding::Buffer(tunings),
        Binding::OutputBuffer(&blends),
        Binding::value(&count),
    ];
    commands.dispatch(&pipeline, &sight.bindings(&own), UVec2::new(count, 1))?;
    Ok(blends)
}
