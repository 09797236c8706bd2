//! The selection, following the cursor.

use glam::{DQuat, DVec3};

use super::gesture::Gesture;
use super::helper::Helper;
use super::{Editor, Tool};

/// A direction that is nearer than this cosine to the line of sight is too foreshortened to point along.
const END_ON: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Constraint {
    Free,
    Line(DVec3),
    /// By its normal.
    Plane(DVec3),
    /// The epipolar slide: along the ray from this place, where the eyes were.
    Slide(DVec3),
}

#[derive(Debug)]
pub(super) struct Transform {
    pub tool: Tool,
    pub constraint: Constraint,
    pub selected_before: Vec<u32>,
    /// Where the selection, its helper and the cursor were at the start.
    origins: Vec<DVec3>,
    helper: Helper,
    start: DVec3,
    /// The vertex that is held or, with none, the helper's centre; where it began, and where it is.
    anchor: [DVec3; 2],
}

/// The cursor's travel, and how it is seen.
struct Pull {
    start: DVec3,
    cursor: DVec3,
    eye: DVec3,
    is_flat: bool,
    /// The way down the picture.
    down: DVec3,
}

impl Transform {
    pub fn verb(&self) -> &'static str {
        match self.tool {
            Tool::Move => "Moved",
            Tool::Duplicate => "Duplicated",
            Tool::Extrude => "Extruded",
            Tool::Rotate => "Rotated",
            Tool::Scale => "Scaled",
        }
    }

    pub fn anchor(&self) -> DVec3 {
        self.anchor[1]
    }

    /// The line that the selection is held to.
    pub fn guide(&self, reach: f64) -> Option<[DVec3; 2]> {
        let from = self.anchor[0];
        match self.constraint {
            Constraint::Line(along) => Some([from - along * reach, from + along * reach]),
            Constraint::Slide(eye) => Some([0.1, 10.0].map(|share| eye.lerp(from, share))),
            _ => None,
        }
    }

    /// How far the cursor asks to move it. A flat device points at a line or a plane, where a hand is projected.
    fn offset(&self, &Pull { eye: origin, start, cursor, is_flat, down }: &Pull) -> DVec3 {
        let anchor = self.anchor[0];
        let free = cursor - start;
        let view = (anchor - origin).normalize();
        let on_plane = |normal: DVec3, through: DVec3| {
            let toward = through - origin;
            origin + toward * ((anchor - origin).dot(normal) / toward.dot(normal)).clamp(0.05, 20.0)
        };
        let on_line = |along: DVec3, through: DVec3| {
            let across = along.reject_from(through - origin);
            (origin - anchor).dot(across) / across.length_squared().max(1e-12)
        };
        match self.constraint {
            Constraint::Free => free,
            Constraint::Slide(eye) => {
                let (along, length) = (anchor - eye).normalize_and_length();
                let is_apart = is_flat && origin.distance(eye) > 1e-6 * length;
                along
                    * if is_apart { on_line(along, cursor) } else { free.dot(along) }
                        .clamp(-0.9 * length, 9.0 * length)
            }
            Constraint::Line(along) if !is_flat => free.project_onto(along),
            Constraint::Line(along) if along.dot(view).abs() > END_ON => {
                along * (free.dot(along) - free.dot(down) * along.dot(view).signum())
            }
            Constraint::Line(along) => along * (on_line(along, cursor) - on_line(along, start)),
            Constraint::Plane(normal) if is_flat && normal.dot(view).abs() > 0.1 => {
                on_plane(normal, cursor) - on_plane(normal, start)
            }
            Constraint::Plane(normal) => free.reject_from(normal),
        }
    }

    fn places(&mut self, pull: &Pull) -> Vec<DVec3> {
        let Pull { eye: origin, start, cursor, is_flat, .. } = *pull;
        let pivot = self.helper.centre;
        let axis = if let Constraint::Line(axis) = self.constraint { Some(axis) } else { None };
        let view = (pivot - origin).normalize();
        let flattened = |arm: DVec3| if is_flat { arm.reject_from_normalized(view) } else { arm };
        let [from, to] = [start, cursor].map(|cursor| flattened(cursor - pivot));
        // A cursor that began on the pivot would otherwise have an endless lever.
        let slack = (0.03 * pivot.distance(origin) - from.length()).max(0.0);
        let about = |change: &dyn Fn(DVec3) -> DVec3| {
            self.origins.iter().map(|&place| pivot + change(place - pivot)).collect()
        };
        match self.tool {
            Tool::Rotate => {
                let swept = |seen_along: DVec3| {
                    from.cross(to).dot(seen_along).atan2(from.reject_from(seen_along).dot(to))
                };
                let turn = match axis.or(is_flat.then_some(view)) {
                    Some(axis) if is_flat => {
                        DQuat::from_axis_angle(axis, swept(view) * axis.dot(view).signum())
                    }
                    Some(axis) => DQuat::from_axis_angle(axis, swept(axis)),
                    None => from
                        .try_normalize()
                        .zip(to.try_normalize())
                        .map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to)),
                };
                about(&|arm| turn * arm)
            }
            Tool::Scale => {
                let growth = (to.length() + slack) / (from.length() + slack) - 1.0;
                about(&|arm| arm + axis.map_or(arm, |axis| arm.project_onto(axis)) * growth)
            }
            _ => {
                let offset = self.offset(pull);
                self.anchor[1] = self.anchor[0] + offset;
                self.origins.iter().map(|&place| place + offset).collect()
            }
        }
    }
}

impl Editor {
    /// Starts a tool on the selection, which must not be empty.
    pub(super) fn lift(&mut self, tool: Tool, start: DVec3, held: Option<DVec3>) -> Transform {
        let selected_before = self.selection.clone();
        let helper = self.helper().expect("something is selected");
        let normal = (tool == Tool::Extrude).then(|| self.proxy.facing(&selected_before)).flatten();
        match tool {
            Tool::Duplicate => self.selection = self.proxy.duplicate(&selected_before),
            Tool::Extrude => self.selection = self.proxy.extrude(&selected_before),
            _ => {}
        }
        let constraint = normal.map_or(Constraint::Free, Constraint::Line);
        let anchor = [held.unwrap_or(helper.centre); 2];
        Transform {
            tool,
            constraint,
            selected_before,
            origins: self.proxy.positions(&self.selection),
            helper,
            start,
            anchor,
        }
    }

    /// For a flat device, a cursor as it would be had `start` been as deep as `target`.
    fn level_with(&self, target: DVec3, start: DVec3, cursor: DVec3) -> DVec3 {
        let eye = self.sight_origin();
        let camera = self.viewpoint().middle();
        let ratio = Some(camera.depth(target) / camera.depth(start))
            .filter(|ratio| self.hands.flat && ratio.is_normal() && *ratio > 0.0);
        ratio.map_or(cursor, |ratio| eye.lerp(cursor, ratio))
    }

    pub(super) fn follow(&mut self, transform: &mut Transform, cursor: DVec3) {
        let [start, cursor] = [transform.start, cursor]
            .map(|point| self.level_with(transform.anchor[0], transform.start, point));
        let places = transform.places(&Pull {
            start,
            cursor,
            eye: self.sight_origin(),
            is_flat: self.hands.flat,
            down: self.viewpoint().middle().down(),
        });
        if places.iter().all(|place| place.is_finite()) {
            self.proxy.move_vertices(self.selection.iter().copied().zip(places).collect());
        }
    }

    /// The eyes are about to leave, so what is being moved freely is held to its ray from them.
    pub(super) fn begin_slide(&self, transform: &mut Transform) {
        if transform.constraint == Constraint::Free && matches!(transform.tool, Tool::Move | Tool::Duplicate)
        {
            transform.constraint = Constraint::Slide(self.sight_origin());
            transform.origins = self.proxy.positions(&self.selection);
            transform.anchor[0] = transform.anchor[1];
            transform.start = self.hands.cursor.unwrap_or(transform.anchor[0]);
        }
    }

    /// Steps from free through the three axes, and back to free.
    pub(super) fn hold_to_next_axis(&mut self) {
        if let Some(transform) = self.gesture.as_mut().and_then(Gesture::transform) {
            let held = (0..3)
                .find(|&axis| transform.constraint == Constraint::Line(transform.helper.axes.col(axis)));
            self.hold_to_axis(held.map_or(0, |axis| (axis + 1).min(2)));
        }
    }

    pub(super) fn hold_to_axis(&mut self, axis: usize) {
        if let Some(transform) = self.gesture.as_mut().and_then(Gesture::transform).filter(|_| axis < 3) {
            let wanted = Constraint::Line(transform.helper.axes.col(axis));
            transform.constraint = if transform.constraint == wanted { Constraint::Free } else { wanted };
            self.hands.cursor.into_iter().for_each(|cursor| self.track(cursor));
        }
    }
}
