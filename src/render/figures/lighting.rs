//! The lights, as `shaders/figures/figure.wgsl` takes them.

use bytemuck::Zeroable;
use glam::{Vec3, Vec4};

use crate::gpu::shaders::constants::{OBJECT_MASK, OCCLUSION, REFLECTION_MASK, SHADOW_MASK};
use crate::gpu::shaders::data::Lighting;
use crate::impossible::FigureModel;
use crate::proxy::{Colour, Figures, Paint};
use crate::render::uniforms::{Space, linear};

/// A studio's light from above, and from the ground.
const SKY: Vec3 = Vec3::new(0.40, 0.43, 0.49);
const BOUNCE: Vec3 = Vec3::new(0.15, 0.13, 0.11);
/// How far the figures darken a photographed floor, as a share of their radius. Under cloud that is all that keeps
/// them from seeming to hover.
const CONTACT: f32 = 1.5;
/// How bright the backdrop is, beside the ground under the figures.
const BACKDROP: f32 = 0.74;

pub(super) fn light_of(Colour([red, green, blue]): Colour) -> Vec3 {
    linear([red, green, blue, 255]).truncate()
}

/// Which pixels are to be white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mask {
    Object,
    Shadow,
    Reflection,
}

/// With no shadow maps yet.
pub(super) fn of_model(space: Space, model: &FigureModel, mask: Option<Mask>) -> Lighting {
    let mut directions = [Vec3::ZERO; Figures::MOST_LIGHTS];
    let mut colours = [Vec4::ZERO; Figures::MOST_LIGHTS];
    for (index, light) in model.figures.lights.iter().enumerate().take(Figures::MOST_LIGHTS) {
        directions[index] = light.direction.normalize().as_vec3();
        colours[index] = light_of(light.colour).extend(0.0) * light.strength as f32;
    }
    let (middle, radius) = model.bounds();
    let up = model.up.as_vec3();
    let measured = model.figures.surroundings;
    Lighting {
        unread: Vec4::ZERO,
        from_scene: [0, 1, 2].map(|axis| directions.map(|direction| direction[axis]).into()),
        colours,
        up,
        level: model
            .figures
            .ground
            .as_ref()
            .map_or(-1e9, |ground| space.point(ground.point).truncate().dot(up)),
        middle: space.point(middle).truncate(),
        radius: (radius / space.unit).max(1e-6) as f32,
        sky: measured.map_or(SKY, |it| it.sky.as_vec3()),
        bounce: measured.map_or(BOUNCE, |it| it.bounce.as_vec3()),
        contact: measured.map_or(OCCLUSION, |_| CONTACT),
        mask: match mask {
            None => 0,
            Some(Mask::Object) => OBJECT_MASK,
            Some(Mask::Shadow) => SHADOW_MASK,
            Some(Mask::Reflection) => REFLECTION_MASK,
        },
        ..Zeroable::zeroed()
    }
}

/// What a project with no photos shows behind its figures: the ground's colour, a little darker.
pub(super) fn backdrop(lighting: &Lighting, model: &FigureModel) -> [f32; 4] {
    let colour = model.figures.ground.as_ref().map_or(Paint::default().colour, |ground| ground.paint.colour);
    let facing: Vec4 = (0..3).map(|axis| lighting.from_scene[axis] * lighting.up[axis]).sum();
    let direct: Vec4 =
        (0..Figures::MOST_LIGHTS).map(|light| lighting.colours[light] * facing[light].max(0.0)).sum();
    (light_of(colour) * (lighting.sky + direct.truncate()) * BACKDROP).extend(1.0).into()
}
