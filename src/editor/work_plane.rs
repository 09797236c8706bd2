//! The work plane, which rectangles, curves and shapes are put on.

use glam::{DMat3, DVec3};

use super::{Editor, Outcome};
use crate::geometry::{Plane, upright};

/// A plane is a floor, and not a wall, if its normal is within this cosine of up.
const LEVEL: f64 = 0.8;
const ALL_BUT_SQUARE: f64 = 0.5f64.to_radians();
/// The grid's lines to each side of its middle.
const GRID_LINES: i32 = 12;

impl Editor {
    pub(crate) fn work_plane(&self) -> Option<Plane> {
        self.work_plane
    }

    pub(super) fn set_work_plane(&mut self, plane: Plane) -> Outcome {
        let normal = plane.normal.try_normalize().filter(|_| plane.origin.abs().max_element() < 1e12);
        let plane = Plane { normal: normal.ok_or("That is no plane")?, ..plane }.facing(self.sight_origin());
        self.work_plane = Some(plane);
        let lean = plane.normal.dot(self.up()).abs().min(1.0);
        Ok(match lean > LEVEL {
            true => format!("The work plane is set, {:.1}° from level", lean.acos().to_degrees()),
            false => format!("The work plane is set, {:.1}° from plumb", lean.asin().to_degrees()),
        })
    }

    /// A wall that was measured to be all but plumb, level or square to the working frame is made exactly so.
    pub(super) fn set_measured_work_plane(&mut self, plane: Plane) -> Outcome {
        let frame = *self.proxy.frame();
        let axes = frame.axes(DVec3::Y);
        let local = axes.transpose() * plane.normal;
        let rounded =
            DVec3::select(local.abs().cmplt(DVec3::splat(ALL_BUT_SQUARE.sin())), DVec3::ZERO, local);
        if frame.placement.is_none() || rounded == local {
            return self.set_work_plane(plane);
        }
        let done = self.set_work_plane(Plane { normal: axes * rounded, ..plane })?;
        Ok(format!(
            "{done}. It was turned by {:.2}°, to be true to the working frame",
            local.angle_between(rounded).to_degrees()
        ))
    }

    pub(super) fn work_plane_from_selection(&mut self) -> Outcome {
        let plane = Plane::fitted(self.proxy.positions(&self.selection.vertices).into_iter());
        self.set_work_plane(plane.ok_or("Select a face, or three vertices that are not in line, first")?)
    }

    pub(super) fn work_plane_on_floor(&mut self) -> Outcome {
        let placement =
            self.proxy.frame().placement.ok_or("There is no floor yet; Scene > Orient finds it")?;
        self.set_work_plane(Plane { origin: placement.origin, normal: self.up() })
    }

    pub(super) fn is_level(&self, plane: &Plane) -> bool {
        plane.normal.dot(self.up()).abs() > LEVEL
    }

    /// Axes that are square to a plane: on a floor z is its normal, and on a wall x is level and y goes into it.
    pub(super) fn axes_of(&self, plane: &Plane) -> DMat3 {
        if self.is_level(plane) {
            let level = self.proxy.frame().axes(self.viewpoint().middle().forward());
            return upright(plane.normal * plane.normal.dot(self.up()).signum(), level.y_axis);
        }
        upright(self.up().reject_from_normalized(plane.normal).normalize(), -plane.normal)
    }

    /// The two of those that lie in it.
    pub(super) fn axes_in(&self, plane: &Plane) -> [DVec3; 2] {
        let axes = self.axes_of(plane);
        [axes.x_axis, if self.is_level(plane) { axes.y_axis } else { axes.z_axis }]
    }

    /// The side of the grid's squares: a round number that suits the zoom.
    pub(crate) fn grid_step(&self) -> Option<f64> {
        let wanted = self.measured(self.length_at(self.grid_middle()?, 0.04));
        let decade = 10f64.powf(wanted.log10().floor());
        let step =
            [1.0, 2.0, 5.0, 10.0].into_iter().map(|digit| digit * decade).find(|&step| step >= wanted)?;
        Some(step / self.measured(1.0))
    }

    fn grid_middle(&self) -> Option<DVec3> {
        let plane = self.work_plane?;
        let focus = self.viewpoint().focus();
        let is_near = |point: &DVec3| {
            point.distance(focus) < 0.5 * self.viewpoint().screen_depth / self.magnification().sqrt()
        };
        Some(plane.hit(&self.sight(focus)).filter(is_near).unwrap_or(plane.project(focus)))
    }

    /// Its lines run through the working frame's origin, as that is seen from straight before the plane.
    pub(crate) fn grid(&self) -> Vec<[DVec3; 2]> {
        let (Some(plane), Some(middle), Some(step)) = (self.work_plane, self.grid_middle(), self.grid_step())
        else {
            return vec![];
        };
        let zero =
            plane.project(self.proxy.frame().placement.map_or(plane.origin, |placement| placement.origin));
        let [across, along] = self.axes_in(&plane);
        let rounded = |axis: DVec3| axis * ((middle - zero).dot(axis) / step).round() * step;
        let middle = zero + rounded(across) + rounded(along);
        let line = |offset: DVec3, direction: DVec3| {
            [-1.0, 1.0].map(|side| middle + (offset + direction * side * f64::from(GRID_LINES)) * step)
        };
        (-GRID_LINES..=GRID_LINES)
            .map(f64::from)
            .flat_map(|index| [line(across * index, along), line(along * index, across)])
            .collect()
    }
}
