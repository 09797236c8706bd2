//! The lights, as `shaders/figure.wgsl` takes them.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};

use super::shadows::Caster;
use crate::impossible::Model;
use crate::proxy::{Colour, Figures, Paint};
use crate::render::uniforms::{Space, linear};

/// The light from above, and from the ground.
const SKY: Vec3 = Vec3::new(0.40, 0.43, 0.49);
const BOUNCE: Vec3 = Vec3::new(0.15, 0.13, 0.11);
/// How bright the backdrop is, beside the ground under the figures.
const BACKDROP: f32 = 0.74;

pub(super) fn light_of(Colour([red, green, blue]): Colour) -> Vec3 {
    linear([red, green, blue, 255]).truncate()
}

/// Which pixels are to be white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mask {
    Object = 1,
    Shadow,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Lighting {
    from_scene: [Vec4; 3],
    colours: Mat4,
    up: Vec3,
    level: f32,
    middle: Vec3,
    radius: f32,
    sky: Vec3,
    caster_count: u32,
    bounce: Vec3,
    mask: u32,
    casters: [Caster; 64],
}

impl Lighting {
    pub fn new(space: Space, model: &Model, mask: Option<Mask>) -> Self {
        let (mut directions, mut colours) =
            ([Vec4::ZERO; Figures::MOST_LIGHTS], [Vec4::ZERO; Figures::MOST_LIGHTS]);
        for (index, light) in model.figures.lights.iter().enumerate().take(Figures::MOST_LIGHTS) {
            directions[index] = light.direction.normalize().as_vec3().extend(0.0);
            colours[index] = light_of(light.colour).extend(0.0) * light.strength as f32;
        }
        let (rows, (middle, radius), up) =
            (Mat4::from_cols_array_2d(&directions.map(Into::into)), model.bounds(), model.up.as_vec3());
        Self {
            from_scene: [0, 1, 2].map(|axis| rows.row(axis)),
            colours: Mat4::from_cols_array_2d(&colours.map(Into::into)),
            up,
            level: model
                .figures
                .ground
                .as_ref()
                .map_or(-1e9, |ground| space.point(ground.point).truncate().dot(up)),
            middle: space.point(middle).truncate(),
            radius: (radius / space.unit).max(1e-6) as f32,
            sky: SKY,
            bounce: BOUNCE,
            mask: mask.map_or(0, |mask| mask as u32),
            ..Zeroable::zeroed()
        }
    }

    pub fn add(&mut self, caster: Caster) {
        if let Some(slot) = self.casters.get_mut(self.caster_count as usize) {
            (*slot, self.caster_count) = (caster, self.caster_count + 1);
        }
    }

    /// What a project with no photos shows behind its figures: the ground's colour, a little darker.
    pub fn backdrop(&self, model: &Model) -> [f32; 4] {
        let colour =
            model.figures.ground.as_ref().map_or(Paint::default().colour, |ground| ground.paint.colour);
        let facing: Vec4 = (0..3).map(|axis| self.from_scene[axis] * self.up[axis]).sum();
        let light = self.sky + (self.colours * facing.max(Vec4::ZERO)).truncate();
        (light_of(colour) * light * BACKDROP).extend(1.0).into()
    }
}
