//! The selection, following the cursor.

use glam::{DQuat, DVec3};

use super::{Preview, Quantity, ToolState};
use crate::editor::helper::Helper;
use crate::editor::snapping::Snap;
use crate::editor::{Editor, Outcome, Selection, Tool};
use crate::proxy::{Push, Refusal};

/// A hand turns this far without meaning to, so a held selection follows only what is beyond it.
pub(in crate::editor) const WRIST_SLACK: f64 = 10f64.to_radians();
/// A direction that is nearer than this cosine to the line of sight is too foreshortened to point along.
const END_ON: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::editor) enum Constraint {
    Free,
    Line(DVec3),
    /// By its normal.
    Plane(DVec3),
    /// The epipolar slide: along the ray from this place, where the eyes were.
    Slide(DVec3),
}

#[derive(Debug)]
pub(in crate::editor) struct Transform {
    tool: Tool,
    pub constraint: Constraint,
    push: Option<Push>,
    /// Where the selection, its helper and the cursor were at the start, and how the hand was turned.
    origins: Vec<DVec3>,
    helper: Helper,
    start: DVec3,
    pub start_turn: Option<DQuat>,
    /// Where the point began that is held or, with none, the helper's centre.
    anchor: DVec3,
    /// The vertex that is put on what is snapped to, where it began.
    snapping_vertex: DVec3,
    /// How far it has come.
    offset: DVec3,
    turn: DQuat,
    factor: f64,
    snap: Option<Snap>,
    /// The axis that a free move was found to run along.
    inferred: Option<DVec3>,
    is_typed: bool,
}

/// The cursor's travel, and how it is seen.
struct Pull {
    start: DVec3,
    cursor: DVec3,
    eye: DVec3,
    is_flat: bool,
    /// The way down the picture.
    down: DVec3,
    /// The shortest arm that a turn or a scaling is measured by. A cursor on the pivot would have an endless lever.
    least_arm: f64,
}

impl Transform {
    /// Starts on the selection. `held` is the point of it that was pinched.
    pub fn begin(
        editor: &mut Editor,
        tool: Tool,
        start: DVec3,
        held: Option<DVec3>,
    ) -> Result<Self, Refusal> {
        let helper = editor.helper().ok_or("Select something first")?;
        let Selection { vertices, faces, .. } = editor.selection.clone();
        if vertices.len() < 2 && matches!(tool, Tool::Extrude | Tool::Rotate | Tool::Scale) {
            return Err("Select two or more vertices first".into());
        }
        let plane =
            editor.proxy.mesh().plane_of(&faces).filter(|_| matches!(tool, Tool::Extrude | Tool::PushPull));
        let mut push = None;
        match tool {
            Tool::Duplicate => {
                let copies = editor.proxy.duplicate(&vertices, &faces);
                editor.select_vertices(copies);
            }
            Tool::Extrude => {
                let lifted = editor.proxy.extrude(&vertices, &faces);
                editor.select_vertices(lifted);
            }
            Tool::PushPull => {
                push = Some(editor.proxy.begin_push(&editor.selected_faces()?)?);
                editor.select_faces(&faces);
            }
            _ => {}
        }
        let origins = editor.proxy.positions(&editor.selection.vertices);
        let residual = editor.residual(start, editor.hands.flat);
        let nearest = origins.iter().copied().min_by(|&a, &b| residual(a).total_cmp(&residual(b)));
        Ok(Self {
            tool,
            constraint: plane.map_or(Constraint::Free, |plane| Constraint::Line(plane.normal)),
            push,
            origins,
            helper,
            start,
            start_turn: editor.hands.turn,
            anchor: held.unwrap_or(helper.centre),
            snapping_vertex: nearest.unwrap_or(helper.centre),
            offset: DVec3::ZERO,
            turn: DQuat::IDENTITY,
            factor: 1.0,
            snap: None,
            inferred: None,
            is_typed: false,
        })
    }

    fn axis(&self) -> Option<DVec3> {
        if let Constraint::Line(axis) = self.constraint { Some(axis) } else { None }
    }

    /// How far the cursor asks to move it. A flat device points at a line or a plane, where a hand is projected.
    fn offset(
        &self,
        constraint: Constraint,
        &Pull { eye: origin, start, cursor, is_flat, down, .. }: &Pull,
    ) -> DVec3 {
        let anchor = self.anchor;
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
        match constraint {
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

    /// From the pivot to where the cursor began, and to where it is.
    fn arms(&self, pull: &Pull) -> [DVec3; 2] {
        let view = (self.helper.centre - pull.eye).normalize();
        let arms = [pull.start, pull.cursor].map(|cursor| cursor - self.helper.centre);
        arms.map(|arm| if pull.is_flat { arm.reject_from_normalized(view) } else { arm })
    }

    fn rotate(&mut self, pull: &Pull, angle: Option<f64>) {
        let [from, to] = self.arms(pull);
        let view = (self.helper.centre - pull.eye).normalize();
        let swept =
            |seen_along: DVec3| from.cross(to).dot(seen_along).atan2(from.reject_from(seen_along).dot(to));
        self.turn = match (self.axis().or(pull.is_flat.then_some(-view)), angle) {
            (axis, Some(angle)) => DQuat::from_axis_angle(axis.unwrap_or(self.helper.axes.z_axis), angle),
            (Some(axis), _) if pull.is_flat => {
                DQuat::from_axis_angle(axis, swept(view) * axis.dot(view).signum())
            }
            (Some(axis), _) => DQuat::from_axis_angle(axis, swept(axis)),
            (None, _) => from
                .try_normalize()
                .zip(to.try_normalize())
                .map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to)),
        };
    }

    fn scale(&mut self, pull: &Pull, factor: Option<f64>) {
        let [from, to] = self.arms(pull);
        let slack = (pull.least_arm - from.length()).max(0.0);
        self.factor = factor.unwrap_or((to.length() + slack) / (from.length() + slack));
    }

    fn translate(&mut self, editor: &Editor, pull: &Pull, cursor: DVec3, length: Option<f64>) {
        self.offset = self.offset(self.constraint, pull);
        self.snap = None;
        self.inferred = None;
        let moving = &editor.selection.vertices;
        if editor.is_snapping && editor.has_travelled(self.start, cursor) && self.sliding().is_none() {
            // A single vertex that is moved freely goes to what the photos show, once it is put down.
            let is_shape = self.constraint == Constraint::Free && moving.len() > 1;
            self.snap = editor.snap_to_mesh(cursor, moving).filter(|_| length.is_none());
            let axes = [0, 1, 2].map(|axis| self.helper.axes.col(axis));
            if is_shape && self.snap.is_none() {
                self.inferred = editor.axis_along(self.anchor, self.offset, &axes).map(|axis| axes[axis]);
                self.snap = editor
                    .snap_to_face(cursor, moving)
                    .filter(|_| self.inferred.is_none() && length.is_none());
            }
        }
        if let Some(axis) = self.inferred {
            self.offset = self.offset(Constraint::Line(axis), pull);
        }
        if let Some(snap) = self.snap {
            let way = snap.point - self.snapping_vertex;
            self.offset = match self.constraint {
                Constraint::Line(axis) => way.project_onto(axis),
                Constraint::Plane(normal) => way.reject_from(normal),
                _ => way,
            };
        }
        if let Some(length) = length {
            self.offset = self.axis().unwrap_or(self.offset.normalize_or(self.helper.axes.x_axis)) * length;
        }
        let hand = editor
            .hands
            .turn
            .zip(self.start_turn)
            .filter(|_| self.constraint == Constraint::Free && length.is_none());
        self.turn = hand.map_or(DQuat::IDENTITY, |(now, then)| {
            let turn = now * then.inverse();
            let (axis, angle) = (turn * turn.w.signum()).to_axis_angle();
            DQuat::from_axis_angle(axis, (angle - WRIST_SLACK).max(0.0))
        });
    }

    fn place(&self, origin: DVec3) -> DVec3 {
        let pivot =
            if matches!(self.tool, Tool::Rotate | Tool::Scale) { self.helper.centre } else { self.anchor };
        let arm = origin - pivot;
        let growth = self.axis().map_or(arm, |axis| arm.project_onto(axis)) * (self.factor - 1.0);
        origin + (self.turn * arm - arm) + growth + self.offset
    }

    /// The words for the axis that it is held to.
    fn axis_name(&self) -> String {
        let Some(axis) = self.axis().or(self.inferred) else { return String::new() };
        match (0..3).find(|&index| self.helper.axes.col(index) == axis).filter(|_| self.push.is_none()) {
            Some(index) => format!(", {} of {}", ["x", "y", "z"][index], self.helper.source),
            None if self.offset.dot(axis) < 0.0 => ", inward".into(),
            None => ", outward".into(),
        }
    }

    fn readout(&self, editor: &Editor) -> String {
        let amount = match self.tool {
            Tool::Rotate => {
                let (axis, angle) = (self.turn * self.turn.w.signum()).to_axis_angle();
                format!("{:.1}°", angle.to_degrees() * self.axis().map_or(1.0, |own| own.dot(axis).signum()))
            }
            Tool::Scale => format!("× {:.3}", self.factor),
            _ => editor.length_text(self.axis().map_or(self.offset.length(), |axis| self.offset.dot(axis))),
        };
        amount + &self.axis_name()
    }
}

impl ToolState for Transform {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]) {
        // A flat device's cursor is taken as it would be had it begun as deep as the anchor.
        let eye = editor.sight_origin();
        let camera = editor.viewpoint().middle();
        let ratio = Some(camera.depth(self.anchor) / camera.depth(self.start))
            .filter(|ratio| editor.hands.flat && ratio.is_normal() && *ratio > 0.0);
        let levelled = |point: DVec3| ratio.map_or(point, |ratio| eye.lerp(point, ratio));
        let pull = Pull {
            start: levelled(self.start),
            cursor: levelled(cursor),
            eye,
            is_flat: editor.hands.flat,
            down: camera.down(),
            least_arm: editor.length_at(self.helper.centre, 0.03),
        };
        let amount = amounts.first().copied();
        self.is_typed = amount.is_some();
        match self.tool {
            Tool::Rotate => self.rotate(&pull, amount),
            Tool::Scale => self.scale(&pull, amount),
            _ => self.translate(editor, &pull, cursor, amount),
        }
        let places: Vec<DVec3> = self.origins.iter().map(|&origin| self.place(origin)).collect();
        if places.iter().all(|place| place.is_finite()) {
            editor.proxy.move_vertices(editor.selection.vertices.iter().copied().zip(places).collect());
        }
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        let verb = match self.tool {
            Tool::Duplicate => "Duplicated",
            Tool::Extrude => "Extruded",
            Tool::PushPull if self.axis().is_some_and(|normal| self.offset.dot(normal) < 0.0) => "Pushed in",
            Tool::PushPull => "Pulled out",
            Tool::Rotate => "Rotated",
            Tool::Scale => "Scaled",
            _ => "Moved",
        };
        let amount =
            if self.push.is_some() { editor.length_text(self.offset.length()) } else { self.readout(editor) };
        let done = format!("{verb} by {amount}");
        if self.factor == 0.0 && self.axis().is_none() {
            return Err("A factor of 0 needs an axis: X, Y or Z".into());
        }
        if let Some(push) = self.push {
            if self.offset.length() < editor.length_at(self.anchor, 1e-7) {
                return Err("Not pushed: the length was 0".into());
            }
            let faces = editor.proxy.finish_push(push)?;
            editor.select_faces(&faces);
        }
        let is_loose = self.constraint == Constraint::Free && self.snap.is_none() && !self.is_typed;
        if let [vertex] = editor.selection.vertices[..]
            && is_loose
            && editor.is_snapping
            && editor.capture().has_photos()
        {
            return Ok(
                match editor.point_of_scene(editor.proxy.mesh().vertices[vertex as usize], &[vertex]) {
                    Ok(snap) => {
                        editor.proxy.move_vertices(vec![(vertex, snap.point)]);
                        format!("{verb} onto {}", snap.target)
                    }
                    Err(doubt) => format!("{verb}, but not snapped: {doubt}"),
                },
            );
        }
        Ok(done)
    }

    fn preview(&self, editor: &Editor) -> Preview {
        let reach = editor.length_at(self.anchor, 1.0);
        let guide = match (self.axis().or(self.inferred), self.constraint) {
            (Some(along), _) => Some([self.anchor - along * reach, self.anchor + along * reach]),
            (None, Constraint::Slide(eye)) => Some([0.1, 10.0].map(|share| eye.lerp(self.anchor, share))),
            _ => None,
        };
        Preview {
            strokes: guide.into_iter().collect(),
            snap: self.snap,
            readout: Some(self.readout(editor)),
            dots: vec![],
        }
    }

    fn hint(&self) -> &'static str {
        match self.constraint {
            Constraint::Slide(_) => "Slide it along its ray until it meets the feature",
            _ if self.push.is_some() => {
                "Click to finish, or type a length and press Enter. Below 0 goes inward"
            }
            _ => "Click to finish, or type an amount and press Enter. X, Y or Z holds it to an axis",
        }
    }

    fn quantity(&self) -> Option<Quantity> {
        Some(match self.tool {
            Tool::Rotate => Quantity::Angle,
            Tool::Scale => Quantity::Factor,
            _ => Quantity::Length,
        })
    }

    fn hold_to_axis(&mut self, axis: Option<usize>) {
        let along = |axis: usize| Constraint::Line(self.helper.axes.col(axis));
        let next = (0..3).find(|&axis| self.constraint == along(axis)).map_or(0, |held| (held + 1).min(2));
        let wanted = along(axis.unwrap_or(next));
        if self.push.is_none() {
            self.constraint = if self.constraint == wanted { Constraint::Free } else { wanted };
        }
    }

    /// The eyes are about to leave, so what is being moved freely is held to its ray from them.
    fn before_browsing(&mut self, editor: &Editor) {
        if self.constraint == Constraint::Free && matches!(self.tool, Tool::Move | Tool::Duplicate) {
            self.constraint = Constraint::Slide(editor.sight_origin());
            self.origins = editor.proxy.positions(&editor.selection.vertices);
            self.anchor += std::mem::take(&mut self.offset);
            self.start = editor.hands.cursor.unwrap_or(self.anchor);
        }
    }

    fn sliding(&self) -> Option<DVec3> {
        matches!(self.constraint, Constraint::Slide(_)).then_some(self.anchor + self.offset)
    }
}
