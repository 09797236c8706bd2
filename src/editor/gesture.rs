//! What a pinch means, from its closing to its release.

use glam::{DQuat, DVec3};

use super::helper::Handle;
use super::menu::{Choice, Menu};
use super::tools::{Constraint, Ending, Preview, Running, Transform, WRIST_SLACK};
use super::{Buttons, Command, Editor, Element, Knob, SelectMode, Tool};

/// A pinch has travelled once it has moved by this share of its distance from the eyes. Less is tremor.
const TRAVEL: f64 = 0.004;

#[derive(Debug)]
pub(super) enum Gesture {
    Pinch(Pinch),
    Tool(Running),
    /// It lasts until the next pinch.
    Menu(Menu),
}

#[derive(Debug)]
pub(super) struct Pinch {
    start: DVec3,
    /// As they were when it closed.
    buttons: Buttons,
    turn: Option<DQuat>,
    travelled: bool,
    grip: Grip,
}

#[derive(Debug)]
enum Grip {
    /// These two become a move once they travel.
    Element(Element),
    Handle(Handle),
    /// With the way from the cursor to the knob.
    Knob(Knob, DVec3),
    Part(String),
    /// In empty space inside the picture.
    Space,
    Outside,
}

impl Gesture {
    pub fn ends_at_release(&self) -> bool {
        matches!(self, Self::Pinch(_) | Self::Tool(Running { ending: Ending::Drop, .. }))
    }
}

impl Editor {
    pub(super) fn has_travelled(&self, start: DVec3, cursor: DVec3) -> bool {
        match self.hands.flat {
            true => self.residual(start, false)(cursor) > TRAVEL,
            false => cursor.distance(start) > self.length_at(start, TRAVEL),
        }
    }

    /// The edge of the picture undoes, redoes and deletes for a hand. A mouse crosses it all the time.
    fn is_outside(&self, cursor: DVec3) -> bool {
        !self.hands.flat && !self.viewpoint().sees(cursor)
    }

    pub(super) fn press(&mut self, cursor: DVec3) {
        self.track(cursor);
        match (&self.gesture, self.ready) {
            (Some(Gesture::Tool(_)), _) => return self.press_in_tool(cursor),
            (Some(_), _) => return self.confirm(),
            (None, Some(tool)) => return self.press_with_ready_tool(tool, cursor),
            (None, None) => {}
        }
        let handle = || self.handle_in_reach(&self.helper()?, cursor).filter(|_| !self.hands.buttons.middle);
        let part = || self.edits_figures().then(|| self.part_under(cursor)).flatten();
        let grip = match self.element_in_reach(cursor) {
            // Faces, and the vertices of a dense mesh, are everywhere behind the helper.
            Some(_)
                if (self.mode != SelectMode::Vertices || self.is_dense())
                    && let Some(handle) = handle() =>
            {
                Grip::Handle(handle)
            }
            Some(element) => Grip::Element(element),
            None if let Some((knob, place)) = self.knob_in_reach(cursor) => Grip::Knob(knob, place - cursor),
            None if let Some(part) = part() => Grip::Part(part),
            None if let Some(handle) = handle() => Grip::Handle(handle),
            None if self.is_outside(cursor) => Grip::Outside,
            None => Grip::Space,
        };
        self.gesture = Some(Gesture::Pinch(Pinch {
            start: cursor,
            buttons: self.hands.buttons,
            turn: self.hands.turn,
            travelled: false,
            grip,
        }));
    }

    /// Lets the gesture in progress follow the cursor.
    pub(super) fn track(&mut self, cursor: DVec3) {
        if let Some(Gesture::Pinch(mut pinch)) =
            self.gesture.take_if(|gesture| matches!(gesture, Gesture::Pinch(_)))
        {
            let has_turned = pinch
                .turn
                .zip(self.hands.turn)
                .is_some_and(|(then, now)| then.angle_between(now) > WRIST_SLACK);
            pinch.travelled |= self.has_travelled(pinch.start, cursor)
                || has_turned && matches!(pinch.grip, Grip::Element(_));
            self.gesture = Some(match pinch.grip {
                _ if !pinch.travelled => Gesture::Pinch(pinch),
                Grip::Knob(knob, offset) => {
                    self.turn_knob(knob, cursor + offset);
                    Gesture::Pinch(pinch)
                }
                _ => self.take_hold(pinch),
            });
        }
        self.follow_in_tool(cursor);
    }

    /// A mouse has no depth to tell a pinch on the mesh from one before it. Where the mesh is everywhere, its drag
    /// draws a box, unless it begins on a selected vertex.
    fn may_drag(&self, element: Element) -> bool {
        match element {
            Element::Vertex(_) => !self.hands.flat || !self.is_dense() || self.selection.holds(element),
            _ => !self.hands.flat,
        }
    }

    /// Turns a pinch on the mesh or the helper into a move of the selection, or of a copy of it.
    fn take_hold(&mut self, pinch: Pinch) -> Gesture {
        let buttons = Buttons { left: pinch.buttons.left || self.hands.buttons.left, ..pinch.buttons };
        let (held, constraint) = match pinch.grip {
            Grip::Element(element) if !self.may_drag(element) => {
                return Gesture::Pinch(Pinch { grip: Grip::Space, ..pinch });
            }
            Grip::Element(element) if !buttons.middle => {
                if !self.selection.holds(element) {
                    self.select_element(element, buttons);
                }
                let held = if let Element::Vertex(vertex) = element {
                    self.proxy.mesh().vertices[vertex as usize]
                } else {
                    pinch.start
                };
                (Some(held), Constraint::Free)
            }
            Grip::Handle(handle) if let Some(helper) = self.helper() => (None, helper.constraint(handle)),
            _ => return Gesture::Pinch(pinch),
        };
        let tool = if buttons.left { Tool::Duplicate } else { Tool::Move };
        let selected_before = self.selection.clone();
        let Ok(mut transform) = Transform::begin(self, tool, pinch.start, held) else {
            return Gesture::Pinch(pinch);
        };
        transform.constraint = constraint;
        transform.start_turn = pinch.turn;
        Gesture::Tool(Running {
            ending: Ending::Drop,
            ..Running::new(Some(tool), Box::new(transform), selected_before, pinch.start)
        })
    }

    /// Called before the viewpoint changes.
    pub(super) fn carry_gesture_along(&mut self) {
        self.gesture = match self.gesture.take() {
            Some(Gesture::Pinch(pinch)) => Some(self.take_hold(pinch)),
            Some(Gesture::Menu(_)) => None,
            other => other,
        };
        self.with_tool(|editor, running| running.state.before_browsing(editor));
    }

    pub(super) fn release(&mut self, cursor: DVec3) {
        self.track(cursor);
        let is_thrown_away = self.is_thrown_away(cursor);
        match self.gesture.take() {
            Some(Gesture::Pinch(pinch)) => self.release_pinch(pinch, cursor),
            Some(Gesture::Tool(running)) if is_thrown_away => {
                self.proxy.cancel();
                self.selection = running.selected_before;
                // A copy thrown away leaves its original alone.
                if running.tool == Some(Tool::Move) {
                    self.run(Command::Delete);
                }
            }
            other => {
                self.gesture = other;
                self.release_in_tool();
            }
        }
    }

    /// In a slide the hand strays from the ray, and only the vertex need stay in the picture.
    fn is_thrown_away(&self, cursor: DVec3) -> bool {
        let Some(Gesture::Tool(Running { ending: Ending::Drop, state, .. })) = &self.gesture else {
            return false;
        };
        self.is_outside(cursor) && state.sliding().is_none_or(|place| self.is_outside(place))
    }

    fn release_pinch(&mut self, Pinch { start, buttons, travelled, grip, .. }: Pinch, cursor: DVec3) {
        let inside = !self.is_outside(cursor);
        let places_vertex =
            !buttons.middle && (buttons.left || self.is_snapping) && self.mode == SelectMode::Vertices;
        match grip {
            Grip::Element(element) => self.select_element(element, buttons),
            Grip::Knob(..) if self.viewpoint().sees(cursor) => self.finish("Moved", ""),
            Grip::Knob(knob, _) => self.throw_away(knob),
            Grip::Part(part) if travelled => self.cut_along(part, [start, cursor]),
            Grip::Part(part) => self.pick(Some(part)),
            Grip::Space if inside && self.edits_figures() => self.pick(None),
            Grip::Outside if inside => self.run(Command::Redo),
            Grip::Outside => {}
            _ if !travelled && places_vertex && self.viewpoint().sees(start) => {
                self.place_vertex(start, buttons.left)
            }
            Grip::Handle(_) if let Some(element) = self.element_in_reach(start) => {
                self.select_element(element, buttons)
            }
            _ if inside => self.select(self.within_box([start, cursor]), buttons),
            _ => self.run(Command::Undo),
        }
    }

    /// Ends a gesture that waits for a pinch.
    pub(super) fn confirm(&mut self) {
        match self.gesture.take() {
            Some(Gesture::Tool(running)) => self.finish_tool(running),
            Some(Gesture::Menu(menu)) if let Some(cursor) = self.hands.cursor => {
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
        match self.gesture.take_if(|gesture| gesture.ends_at_release()) {
            Some(_) => self.finish("Moved", ""),
            None => self.release_in_tool(),
        }
    }

    /// Drops the gesture in progress, and says whether there was one.
    pub(super) fn abandon_gesture(&mut self) -> bool {
        let Some(gesture) = self.gesture.take() else { return false };
        self.proxy.cancel();
        if let Gesture::Tool(running) = gesture {
            self.selection = running.selected_before;
        }
        true
    }

    pub(crate) fn menu(&self) -> Option<&Menu> {
        if let Some(Gesture::Menu(menu)) = &self.gesture { Some(menu) } else { None }
    }

    /// What is to be drawn of the gesture in progress.
    pub(crate) fn preview(&self) -> Preview {
        let strokes = match (&self.gesture, self.hands.cursor) {
            (Some(Gesture::Tool(running)), _) => return running.state.preview(self),
            (Some(Gesture::Pinch(Pinch { start, grip: Grip::Space, travelled: true, .. })), Some(cursor)) => {
                self.box_edges([*start, cursor])
            }
            (Some(Gesture::Pinch(Pinch { start, grip: Grip::Part(_), .. })), Some(cursor)) => {
                vec![[*start, cursor]]
            }
            (None, Some(cursor)) => return self.preview_before_pinch(cursor),
            _ => vec![],
        };
        Preview { strokes, ..Preview::default() }
    }

    /// What letting go now would do, where that might surprise.
    pub(crate) fn warning(&self) -> Option<&'static str> {
        let cursor = self.hands.cursor?;
        let Gesture::Pinch(pinch) = self.gesture.as_ref()? else {
            return self.is_thrown_away(cursor).then_some("Release to delete");
        };
        match &pinch.grip {
            Grip::Knob(Knob::End { .. } | Knob::Reach(_), _) if !self.viewpoint().sees(cursor) => {
                Some("Release to remove the cut")
            }
            Grip::Space if self.is_outside(cursor) => Some("Release to undo"),
            Grip::Outside if !self.is_outside(cursor) => Some("Release to redo"),
            _ => None,
        }
    }
}
