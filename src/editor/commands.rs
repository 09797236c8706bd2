//! The operations that gestures and keys both end in.

use std::collections::HashSet;

use glam::DVec3;

use super::{Command, Editor};
use crate::proxy::Proxy;

impl Editor {
    pub(super) fn run(&mut self, command: Command) {
        let only_looks = matches!(command, Command::Browse(_) | Command::GoTo(_));
        let interrupted = !only_looks && self.abandon_gesture();
        match command {
            Command::Browse(steps) => self.go_to(self.current.saturating_add_signed(steps)),
            Command::GoTo(viewpoint) => self.go_to(viewpoint),
            Command::Cancel | Command::Undo if interrupted => {}
            Command::Cancel => self.selection.clear(),
            Command::SelectAll => self.selection = (0..self.proxy.mesh().vertices.len() as u32).collect(),
            Command::AddVertex => self.hands.cursor.into_iter().for_each(|cursor| self.add_vertex(cursor)),
            Command::CreateFaces => self.create_faces(),
            Command::Delete => {
                self.proxy.remove_vertices(&std::mem::take(&mut self.selection));
                self.finish("Deleted");
            }
            Command::Undo => self.travel_in_history(Proxy::undo, "Undone", "Nothing to undo"),
            Command::Redo => self.travel_in_history(Proxy::redo, "Redone", "Nothing to redo"),
        }
    }

    pub(super) fn add_vertex(&mut self, position: DVec3) {
        self.selection.extend(self.proxy.add_vertices([position]));
        self.finish("Added a vertex");
    }

    /// Makes a strip that is wound one way throughout, and toward the viewer.
    fn create_faces(&mut self) {
        let mesh = self.proxy.mesh();
        let sorted = |mut face: [u32; 3]| {
            face.sort_unstable();
            face
        };
        let wind = |(i, &[a, b, c]): (usize, &[u32; 3])| if i % 2 == 0 { [a, b, c] } else { [b, a, c] };
        let mut strip: Vec<_> = self.selection.array_windows().enumerate().map(wind).collect();
        let eye = self.viewpoint().middle().centre();
        let facing = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).dot(eye - a);
        if strip.iter().map(|&face| facing(mesh.corners(face))).sum::<f64>() < 0.0 {
            strip.iter_mut().for_each(|face| face.swap(1, 2));
        }
        self.message = if strip.is_empty() {
            "Select three or more vertices first"
        } else {
            "Those faces exist already"
        };
        let existing: HashSet<_> = mesh.faces.iter().copied().map(sorted).collect();
        self.proxy.add_faces(strip.into_iter().filter(|&face| !existing.contains(&sorted(face))));
        self.finish("Created faces");
    }

    fn travel_in_history(&mut self, step: fn(&mut Proxy) -> bool, done: &'static str, refused: &'static str) {
        let vertices_before = self.proxy.mesh().vertices.len();
        if step(&mut self.proxy) {
            self.changed(done);
        } else {
            self.message = refused;
        }
        if self.proxy.mesh().vertices.len() != vertices_before {
            self.selection.clear();
        }
    }
}
