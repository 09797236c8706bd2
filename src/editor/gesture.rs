//! What a pinch means, from its closing to its release.

use glam::DVec3;

use super::{Buttons, Command, Editor};

/// A pinch has travelled once it has moved by this share of its distance from the eyes. Less is tremor.
const TRAVEL: f64 = 0.004;

#[derive(Debug)]
pub(super) struct Gesture {
    start: DVec3,
    /// As they were when the pinch closed.
    buttons: Buttons,
    travelled: bool,
    grip: Grip,
}

#[derive(Debug)]
enum Grip {
    /// On a vertex, not yet moving it.
    Vertex(u32),
    /// Moving the selection, which began at these places.
    Selection {
        origins: Vec<DVec3>,
        selected_before: Vec<u32>,
    },
    /// In empty space inside the picture.
    Space,
    Outside,
}

impl Editor {
    pub(super) fn press(&mut self, cursor: DVec3) {
        let grip = match self.vertex_in_reach(cursor) {
            Some(vertex) => Grip::Vertex(vertex),
            None if self.viewpoint().sees(cursor) => Grip::Space,
            None => Grip::Outside,
        };
        self.gesture = Some(Gesture { start: cursor, buttons: self.hands.buttons, travelled: false, grip });
    }

    pub(super) fn drag(&mut self, cursor: DVec3) {
        let Some(mut gesture) = self.gesture.take() else { return };
        let offset = cursor - gesture.start;
        gesture.travelled |=
            offset.length() > TRAVEL * gesture.start.distance(self.viewpoint().middle().centre());
        if let Grip::Vertex(vertex) = gesture.grip
            && gesture.travelled
            && !gesture.buttons.middle
        {
            gesture.buttons.left |= self.hands.buttons.left;
            gesture.grip = self.lift(vertex, gesture.buttons);
        }
        if let Grip::Selection { origins, .. } = &gesture.grip {
            let places: Vec<_> =
                self.selection.iter().copied().zip(origins.iter().map(|&origin| origin + offset)).collect();
            if places.iter().any(|&(vertex, place)| self.proxy.mesh().vertices[vertex as usize] != place) {
                self.proxy.move_vertices(places);
            }
        }
        self.gesture = Some(gesture);
    }

    /// Starts to move the selection, or a copy of it.
    fn lift(&mut self, vertex: u32, buttons: Buttons) -> Grip {
        if !self.selection.contains(&vertex) {
            self.select(vec![vertex], buttons);
        }
        let selected_before = self.selection.clone();
        if buttons.left {
            self.selection = self.proxy.duplicate(&selected_before);
        }
        let origins =
            self.selection.iter().map(|&vertex| self.proxy.mesh().vertices[vertex as usize]).collect();
        Grip::Selection { origins, selected_before }
    }

    pub(super) fn release(&mut self, cursor: DVec3) {
        self.drag(cursor);
        let Some(Gesture { start, buttons, travelled, grip }) = self.gesture.take() else { return };
        let inside = self.viewpoint().sees(cursor);
        match grip {
            Grip::Vertex(vertex) => self.select(vec![vertex], buttons),
            Grip::Selection { .. } if inside => {
                self.finish(if buttons.left { "Duplicated" } else { "Moved" })
            }
            Grip::Selection { selected_before, .. } => {
                self.proxy.cancel();
                self.selection = selected_before;
                // A copy thrown away leaves its original alone.
                if !buttons.left {
                    self.run(Command::Delete);
                }
            }
            Grip::Space if !travelled && buttons.left => self.add_vertex(start),
            Grip::Space if inside => self.select(self.vertices_in_box([start, cursor]), buttons),
            Grip::Space => self.run(Command::Undo),
            Grip::Outside if inside => self.run(Command::Redo),
            Grip::Outside => {}
        }
    }

    /// The pinch opened while tracking was lost, so where it opened is unknown: a drag ends where it was last
    /// seen, and nothing else is read into it.
    pub(super) fn release_unseen(&mut self) {
        if self.gesture.take().is_some() {
            self.finish("Moved");
        }
    }

    /// Drops the gesture in progress, and says whether there was one.
    pub(super) fn abandon_gesture(&mut self) -> bool {
        let Some(gesture) = self.gesture.take() else { return false };
        if let Grip::Selection { selected_before, .. } = gesture.grip {
            self.proxy.cancel();
            self.selection = selected_before;
        }
        true
    }

    /// The opposite corners of the box being drawn.
    pub(crate) fn selection_box(&self) -> Option<[DVec3; 2]> {
        match self.gesture {
            Some(Gesture { start, grip: Grip::Space, travelled: true, .. }) => {
                Some([start, self.hands.cursor?])
            }
            _ => None,
        }
    }

    /// What letting go now would do, where that might surprise.
    pub(crate) fn warning(&self) -> Option<&'static str> {
        let (gesture, inside) = (self.gesture.as_ref()?, self.viewpoint().sees(self.hands.cursor?));
        match (&gesture.grip, inside) {
            (Grip::Selection { .. }, false) => Some("Release to delete"),
            (Grip::Space, false) => Some("Release to undo"),
            (Grip::Outside, true) => Some("Release to redo"),
            _ => None,
        }
    }

    fn vertices_in_box(&self, corners: [DVec3; 2]) -> Vec<u32> {
        let camera = self.viewpoint().middle();
        let place = |point: DVec3| {
            let local = camera.local(point);
            if self.hands.flat { (local.truncate() / local.z).extend(local.z.signum()) } else { local }
        };
        let [a, b] = corners.map(place);
        let inside = |point: DVec3| point.cmpge(a.min(b)).all() && point.cmple(a.max(b)).all();
        (0..)
            .zip(&self.proxy.mesh().vertices)
            .filter(|&(_, &v)| inside(place(v)))
            .map(|(index, _)| index)
            .collect()
    }

    fn select(&mut self, vertices: Vec<u32>, buttons: Buttons) {
        if buttons.middle {
            let dropped = self.proxy.membership(&vertices);
            self.selection.retain(|&vertex| !dropped[vertex as usize]);
        } else if buttons.left {
            let selected = self.proxy.membership(&self.selection);
            self.selection.extend(vertices.into_iter().filter(|&vertex| !selected[vertex as usize]));
        } else {
            self.selection = vertices;
        }
    }
}
