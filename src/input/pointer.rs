//! The mouse as a 3D cursor: it gives a ray, and the wheel or a vertex under it gives the depth.

use glam::{DVec2, DVec3};

use crate::editor::Editor;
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
    screen_depth: Option<f64>,
    /// From the pointer to the vertex that it picked, so that a drag does not begin with a jump.
    slip: DVec2,
}

impl Pointer {
    /// Pushes the cursor away, or draws it nearer.
    pub fn scroll(&mut self, notches: f64) {
        self.depth = self.depth.map(|depth| depth * DEPTH_PER_NOTCH.powf(notches));
    }

    /// The cursor with no button down: on the nearest vertex if one is under the pointer.
    pub fn hover(&mut self, aim: Aim, editor: &Editor) -> DVec3 {
        let radius = PICK_RADIUS * f64::from(aim.eye.lens.size.y);
        let ray = aim.eye.ray(aim.pixel);
        let targets = editor.pointer_targets(&ray, 1.5 * radius / aim.eye.lens.focal.y);
        let offsets =
            targets.into_iter().filter_map(|vertex| Some((vertex, aim.eye.project(vertex)? - aim.pixel)));
        let near = offsets.filter(|(_, offset)| offset.length_squared() < radius * radius);
        let picked = near.min_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()));
        self.slip = picked.map_or(DVec2::ZERO, |(_, offset)| offset);
        let resting_on = picked.map(|(vertex, _)| vertex).or_else(|| editor.pointer_surface(&ray));
        self.depth = resting_on.map(|point| aim.eye.depth(point)).or(self.depth);
        self.drag(aim, editor.viewpoint().screen_depth)
    }

    /// The cursor with the button down: it keeps its depth.
    pub fn drag(&mut self, aim: Aim, screen_depth: f64) -> DVec3 {
        // The view may have moved far along its axis since, and the screen's depth with it.
        let moved = screen_depth - self.screen_depth.replace(screen_depth).unwrap_or(screen_depth);
        self.depth.take_if(|_| moved.abs() > 0.5 * screen_depth && self.slip == DVec2::ZERO);
        aim.eye.ray(aim.pixel + self.slip).at(*self.depth.get_or_insert(screen_depth))
    }
}
