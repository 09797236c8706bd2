//! Cuts as `shaders/figures/cutting.wgsl` takes them.

use bytemuck::Zeroable;
use glam::DVec3;

use crate::geometry::Camera;
use crate::gpu::shaders::constants::MOST_CONDITIONS;
use crate::gpu::shaders::data::{self, Condition};
use crate::proxy::{Axis, Cut, Figures};
use crate::render::uniforms::Space;

const _: () = assert!(Figures::MOST_CONDITIONS == MOST_CONDITIONS as usize);

#[derive(Clone, Copy)]
pub(super) struct Cuts {
    data: data::Cuts,
    /// How far the threshold moves from sample to sample. Each part has its own, so that their fades are independent.
    stride: f32,
}

fn near_axis(space: Space, eye: &Camera, axis: &Axis) -> Condition {
    let [a, b] = axis.ends.map(|end| eye.local(end) / space.unit);
    let nearest = 1e-3 * a.z.max(b.z).max(1e-3);
    let ahead = |end: DVec3, other: DVec3| {
        let end = end.lerp(other, ((nearest - end.z) / (other.z - end.z).max(1e-30)).clamp(0.0, 1.0));
        (end.with_z(1.0) / end.z.max(nearest)).as_vec3()
    };
    Condition {
        start: ahead(a, b),
        reach: (axis.reach / space.unit) as f32,
        end: ahead(b, a),
        hardness: axis.hardness as f32,
        cover: -1,
        ..Zeroable::zeroed()
    }
}

impl Cuts {
    /// Those of the n-th `piece` that has any. `covers` are the parts that others are behind.
    pub fn new(space: Space, eye: &Camera, piece: usize, cuts: &[Cut], covers: &[&str]) -> Self {
        // The fractions of (1 + √5)/2, √2, √3 and (1 + √13)/2 each fill the unit interval evenly, and so does
        // any pair the square.
        const STRIDES: [f32; 4] = [0.618_034, 0.414_214, 0.732_051, 0.302_776];
        let mut data = data::Cuts { eye: space.camera(eye), ..Zeroable::zeroed() };
        let conditions = cuts.iter().flat_map(|cut| {
            let cover = cut.behind.as_ref().and_then(|far| covers.iter().position(|cover| cover == far));
            let overlap = cover.map(|layer| Condition { cover: 1 + layer as i32, ..Zeroable::zeroed() });
            let mut all: Vec<_> =
                cut.axes.iter().map(|axis| near_axis(space, eye, axis)).chain(overlap).collect();
            all.last_mut().into_iter().for_each(|last| last.is_last = 1.0);
            all
        });
        for (slot, condition) in data.conditions.iter_mut().zip(conditions) {
            *slot = condition;
            data.count += 1;
        }
        Self { data, stride: STRIDES[piece % STRIDES.len()] }
    }

    pub fn is_empty(&self) -> bool {
        self.data.count == 0
    }

    pub fn at_sample(&self, sample: u32) -> data::Cuts {
        data::Cuts { threshold: (0.5 + self.stride * sample as f32).fract(), ..self.data }
    }
}
