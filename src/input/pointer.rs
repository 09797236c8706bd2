//! The mouse as a 3D cursor: it gives a ray, and the wheel or a vertex under it gives the depth.

use glam::{DVec2, DVec3};

use crate::geometry::Camera;

/// How near the pointer a vertex is picked, as a share of the picture's height.
const PICK_RADIUS: f64 = 0.018;
/// The factor by which one notch of the wheel changes the depth.
const DEPTH_PER_NOTCH: f64 = 1.02;

/// Where the mouse points.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    /// The eye whose picture is under it.
    pub eye: Camera,
    pub pixel: DVec2,
}

#[derive(Default)]
pub(crate) struct Pointer {
    depth: Option<f64>,
    /// From the pointer to the vertex that it picked, so that a drag does not begin with a jump.
    slip: DVec2,
}

impl Pointer {
    /// Pushes the cursor away, or draws it nearer.
    pub fn scroll(&mut self, notches: f64) {
        self.depth = self.depth.map(|depth| depth * DEPTH_PER_NOTCH.powf(notches));
    }

    /// The cursor with no button down: on the nearest vertex if one is under the pointer.
    pub fn hover(&mut self, aim: Aim, vertices: &[DVec3], screen_depth: f64) -> DVec3 {
        let radius = PICK_RADIUS * f64::from(aim.eye.lens.size.y);
        let offsets =
            vertices.iter().filter_map(|&vertex| Some((vertex, aim.eye.project(vertex)? - aim.pixel)));
        let near = offsets.filter(|(_, offset)| offset.length_squared() < radius * radius);
        let picked = near.min_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()));
        self.slip = picked.map_or(DVec2::ZERO, |(_, offset)| offset);
        self.depth = picked.map(|(vertex, _)| aim.eye.depth(vertex)).or(self.depth);
        self.drag(aim, screen_depth)
    }

    /// The cursor with the button down: it keeps its depth.
    pub fn drag(&mut self, aim: Aim, screen_depth: f64) -> DVec3 {
        aim.eye.ray(aim.pixel + self.slip).at(*self.depth.get_or_insert(screen_depth))
    }
}
