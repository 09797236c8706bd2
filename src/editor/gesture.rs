//! What a pinch means, from its closing to its release.

use glam::DVec3;

use super::helper::Handle;
use super::menu::{Choice, Menu};
use super::transform::{Constraint, Transform};
use super::{Buttons, Command, Editor, Knob, Tool};

/// A pinch has travelled once it has moved by this share of its distance from the eyes. Less is tremor.
const TRAVEL: f64 = 0.004;
/// Moving the cursor sideways by its distance from the eyes multiplies a dialled length by this.
const DIAL_RANGE: f64 = 1000.0;

#[derive(Debug)]
pub(super) enum Gesture {
    Pinch(Pinch),
    /// These three last until the next pinch.
    Tool(Transform),
    Menu(Menu),
    Dial {
        start: DVec3,
    },
}

#[derive(Debug)]
pub(super) struct Pinch {
    start: DVec3,
    /// As they were when it closed.
    buttons: Buttons,
    travelled: bool,
    grip: Grip,
}

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
enum Grip {
    /// On a vertex or on the helper, not yet moving.
    Vertex(u32),
    Handle(Handle),
    Selection(Transform),
    /// With the way from the cursor to the knob.
    Knob(Knob, DVec3),
    Part(String),
    /// In empty space inside the picture.
    Space,
    Outside,
}

impl Gesture {
    pub fn transform(&mut self) -> Option<&mut Transform> {
        match self {
            Self::Tool(transform) | Self::Pinch(Pinch { grip: Grip::Selection(transform), .. }) => {
                Some(transform)
            }
            _ => None,
        }
    }
}

impl Editor {
    pub(super) fn press(&mut self, cursor: DVec3) {
        self.track(cursor);
        if self.gesture.is_some() {
            return self.confirm();
        }
        let handle = || self.handle_in_reach(&self.helper()?, cursor).filter(|_| !self.hands.buttons.middle);
        let part = || self.edits_illusions().then(|| self.part_under(cursor)).flatten();
        let grip = match self.vertex_in_reach(cursor) {
            Some(vertex) => Grip::Vertex(vertex),
            None if let Some((knob, place)) = self.knob_in_reach(cursor) => Grip::Knob(knob, place - cursor),
            None if let Some(part) = part() => Grip::Part(part),
            None if let Some(handle) = handle() => Grip::Handle(handle),
            None if self.viewpoint().sees(cursor) => Grip::Space,
            None => Grip::Outside,
        };
        self.gesture = Some(Gesture::Pinch(Pinch {
            start: cursor,
            buttons: self.hands.buttons,
            travelled: false,
            grip,
        }));
    }

    /// Lets the gesture in progress follow the cursor.
    pub(super) fn track(&mut self, cursor: DVec3) {
        let Some(mut gesture) = self.gesture.take() else { return };
        if let Gesture::Pinch(pinch) = &mut gesture {
            pinch.travelled |=
                cursor.distance(pinch.start) > TRAVEL * pinch.start.distance(self.sight_origin());
            match pinch.grip {
                _ if !pinch.travelled => {}
                Grip::Knob(knob, offset) => self.turn_knob(knob, cursor + offset),
                _ => self.take_hold(pinch),
            }
        }
        gesture.transform().into_iter().for_each(|transform| self.follow(transform, cursor));
        self.gesture = Some(gesture);
    }

    /// Turns a pinch on a vertex or the helper into a move of the selection, or of a copy of it.
    fn take_hold(&mut self, pinch: &mut Pinch) {
        let buttons = Buttons { left: pinch.buttons.left || self.hands.buttons.left, ..pinch.buttons };
        let (held, constraint) = match pinch.grip {
            Grip::Vertex(vertex) if !buttons.middle => {
                if !self.selection.contains(&vertex) {
                    self.select(vec![vertex], buttons);
                }
                (Some(self.proxy.mesh().vertices[vertex as usize]), Constraint::Free)
            }
            Grip::Handle(handle) if let Some(helper) = self.helper() => (None, helper.constraint(handle)),
            _ => return,
        };
        let mut transform =
            self.lift(if buttons.left { Tool::Duplicate } else { Tool::Move }, pinch.start, held);
        transform.constraint = constraint;
        pinch.grip = Grip::Selection(transform);
    }

    /// Called before the viewpoint changes.
    pub(super) fn carry_gesture_along(&mut self) {
        let Some(mut gesture) = self.gesture.take() else { return };
        if let Gesture::Pinch(pinch) = &mut gesture {
            self.take_hold(pinch);
        }
        gesture.transform().into_iter().for_each(|transform| self.begin_slide(transform));
        self.gesture = Some(gesture).filter(|gesture| !matches!(gesture, Gesture::Menu(_)));
    }

    pub(super) fn release(&mut self, cursor: DVec3) {
        self.track(cursor);
        let Some(Gesture::Pinch(Pinch { start, buttons, travelled, grip })) =
            self.gesture.take_if(|gesture| matches!(gesture, Gesture::Pinch(_)))
        else {
            return;
        };
        let inside = self.viewpoint().sees(cursor);
        match grip {
            Grip::Vertex(vertex) => self.select(vec![vertex], buttons),
            Grip::Selection(transform) if inside || self.keeps(&transform) => self.put_down(&transform),
            Grip::Selection(transform) => {
                self.proxy.cancel();
                self.selection = transform.selected_before;
                // A copy thrown away leaves its original alone.
                if transform.tool == Tool::Move {
                    self.run(Command::Delete);
                }
            }
            Grip::Knob(..) if inside => self.finish("Moved", ""),
            Grip::Knob(knob, _) => self.throw_away(knob),
            Grip::Part(part) if travelled => self.cut_along(part, [start, cursor]),
            Grip::Part(part) => self.pick(Some(part)),
            Grip::Space if inside && self.edits_illusions() => self.pick(None),
            Grip::Outside if inside => self.run(Command::Redo),
            Grip::Outside => {}
            _ if !travelled && !buttons.middle && (buttons.left || self.is_snapping) => {
                self.place_vertex(start, buttons.left)
            }
            _ if inside => self.select(self.vertices_in_box([start, cursor]), buttons),
            _ => self.run(Command::Undo),
        }
    }

    /// In a slide the hand strays from the ray, and only the vertex need stay in the picture.
    fn keeps(&self, transform: &Transform) -> bool {
        matches!(transform.constraint, Constraint::Slide(_)) && self.viewpoint().sees(transform.anchor())
    }

    fn put_down(&mut self, transform: &Transform) {
        match (transform.constraint == Constraint::Free).then(|| self.settle()) {
            Some(Err(doubt)) => self.finish(&format!("{}, but not snapped: {doubt}", transform.verb()), ""),
            _ => self.finish(transform.verb(), ""),
        }
    }

    /// Ends a gesture that waits for a pinch.
    pub(super) fn confirm(&mut self) {
        let dialled = self.dialled_length();
        let cursor = self.hands.cursor;
        match self.gesture.take() {
            Some(Gesture::Tool(transform)) => self.put_down(&transform),
            Some(Gesture::Dial { .. }) => dialled.into_iter().for_each(|metres| self.set_length(metres)),
            Some(Gesture::Menu(menu)) if let Some(cursor) = cursor => {
                let opened_at = menu.opened_at;
                match menu.choose(cursor) {
                    Choice::Submenu(inner) => self.gesture = Some(Gesture::Menu(*inner)),
                    Choice::Command(Command::AddVertex) => self.place_vertex(opened_at, true),
                    Choice::Command(Command::Add(shape)) => self.add_shape(shape, opened_at),
                    Choice::Command(command) => self.run(command),
                    Choice::Nothing => {}
                }
            }
            other => self.gesture = other,
        }
    }

    /// The pinch opened while tracking was lost, so where it opened is unknown: a drag ends where it was last
    /// seen, and nothing else is read into it.
    pub(super) fn release_unseen(&mut self) {
        if self.gesture.take_if(|gesture| matches!(gesture, Gesture::Pinch(_))).is_some() {
            self.finish("Moved", "");
        }
    }

    /// Drops the gesture in progress, and says whether there was one.
    pub(super) fn abandon_gesture(&mut self) -> bool {
        let Some(mut gesture) = self.gesture.take() else { return false };
        self.proxy.cancel();
        if let Some(transform) = gesture.transform() {
            self.selection = std::mem::take(&mut transform.selected_before);
        }
        true
    }

    /// In metres, to three figures.
    pub(crate) fn dialled_length(&self) -> Option<f64> {
        let (Some(Gesture::Dial { start }), [a, b], camera) =
            (&self.gesture, self.span()?, self.viewpoint().middle())
        else {
            return None;
        };
        let turns = (self.hands.cursor? - *start).dot(camera.right()) / start.distance(camera.centre());
        let metres =
            self.metres_per_unit.map_or(1.0, |factor| factor * a.distance(b)) * DIAL_RANGE.powf(turns);
        format!("{metres:.2e}").parse().ok()
    }

    /// Whether the selection is following the cursor.
    pub(crate) fn has_tool(&self) -> bool {
        matches!(
            self.gesture,
            Some(Gesture::Tool(_) | Gesture::Pinch(Pinch { grip: Grip::Selection(_), .. }))
        )
    }

    pub(crate) fn menu(&self) -> Option<&Menu> {
        if let Some(Gesture::Menu(menu)) = &self.gesture { Some(menu) } else { None }
    }

    /// The opposite corners of the box being drawn.
    pub(crate) fn selection_box(&self) -> Option<[DVec3; 2]> {
        match self.gesture {
            Some(Gesture::Pinch(Pinch { start, grip: Grip::Space, travelled: true, .. })) => {
                Some([start, self.hands.cursor?])
            }
            _ => None,
        }
    }

    /// The line that the selection is held to.
    pub(crate) fn guide(&self) -> Option<[DVec3; 2]> {
        match self.gesture.as_ref()? {
            Gesture::Tool(transform) | Gesture::Pinch(Pinch { grip: Grip::Selection(transform), .. }) => {
                transform.guide(self.viewpoint().screen_depth)
            }
            Gesture::Pinch(Pinch { start, grip: Grip::Part(_), .. }) => Some([*start, self.hands.cursor?]),
            _ => None,
        }
    }

    /// What letting go now would do, where that might surprise.
    pub(crate) fn warning(&self) -> Option<&'static str> {
        let Gesture::Pinch(pinch) = self.gesture.as_ref()? else { return None };
        match (&pinch.grip, self.viewpoint().sees(self.hands.cursor?)) {
            (Grip::Selection(transform), false) if !self.keeps(transform) => Some("Release to delete"),
            (Grip::Knob(Knob::End { .. } | Knob::Reach(_), _), false) => Some("Release to remove the cut"),
            (Grip::Space, false) => Some("Release to undo"),
            (Grip::Outside, true) => Some("Release to redo"),
            _ => None,
        }
    }

    /// How to go on with the gesture in progress.
    pub(crate) fn hint(&self) -> Option<&'static str> {
        match self.gesture.as_ref()? {
            Gesture::Tool(_) => {
                Some("Pinch or click to finish. X, Y, Z or the middle button hold it to an axis")
            }
            Gesture::Dial { .. } => Some("Move sideways to dial the true length, then pinch or click"),
            Gesture::Pinch(Pinch {
                grip: Grip::Selection(Transform { constraint: Constraint::Slide(_), .. }),
                ..
            }) => Some("Slide it along its ray until it meets the feature"),
            _ => None,
        }
    }
}
