//! What each command does.

use glam::{DAffine3, DVec3};

use super::gesture::Gesture;
use super::{Command, Editor, Tool};
use crate::proxy::{Event, Primitive, Proxy};

/// A new shape's size, as a share of the picture's height at its depth.
const SHAPE_SIZE: f64 = 0.25;
const NEEDS_FACES: &str = "Select all the corners of a face first";

impl Editor {
    pub(super) fn run(&mut self, command: Command) {
        use Command::*;
        let keeps_gesture = matches!(command, Browse(_) | GoTo(_) | Axis(_) | Confirm | Snapping | View(_));
        if !keeps_gesture {
            self.finish_refining();
        }
        let interrupted = !keeps_gesture && self.abandon_gesture();
        let selection = self.selection.clone();
        let cursor = self.hands.cursor.unwrap_or_else(|| self.viewpoint().focus());
        match command {
            Browse(steps) => self.browse(self.current, steps),
            GoTo(viewpoint) => self.go_to(viewpoint),
            SecondEye => self.switch_second_eye(),
            View(control) => self.controls.push(control),
            Axis(axis) => self.hold_to_axis(axis.into()),
            Confirm => self.confirm(),
            Snapping => self.toggle_snapping(),
            Illusions => self.toggle_illusions(),
            KeepInRange => {
                self.keeps_in_range ^= true;
                self.say(if self.keeps_in_range {
                    "The view stays where the illusion holds"
                } else {
                    "The view is free"
                });
            }
            Cancel | Undo | Menu if interrupted => {}
            Menu => self.gesture = Some(Gesture::Menu(super::menu::Menu::at(cursor, self.viewpoint()))),
            Cancel => self.selection.clear(),
            SelectAll => self.selection = (0..self.proxy.mesh().vertices.len() as u32).collect(),
            Undo => self.travel_in_history(Proxy::undo, "Undone", "Nothing to undo"),
            Redo => self.travel_in_history(Proxy::redo, "Redone", "Nothing to redo"),
            AddVertex => self.place_vertex(cursor, true),
            Add(shape) => self.add_shape(shape, cursor),
            SetLength(_) | DialLength if self.span().is_none() => {
                self.say("Select the two ends of a known length first")
            }
            SetLength(metres) => self.set_length(metres),
            DialLength => self.gesture = Some(Gesture::Dial { start: cursor }),
            Refine => self.begin_refining(),
            StopRefining => self.stop_refining(),
            _ if selection.is_empty() => self.say("Select something first"),
            SelectLinked => self.selection = self.proxy.linked(&selection),
            Begin(Tool::Extrude | Tool::Rotate | Tool::Scale) | Merge | Split if selection.len() < 2 => {
                self.say("Select two or more vertices first")
            }
            Begin(tool) => self.gesture = Some(Gesture::Tool(self.lift(tool, cursor, None))),
            CreateFaces => {
                self.proxy.join(&selection, self.viewpoint().middle().centre());
                self.finish(
                    "Created faces",
                    if selection.len() < 3 {
                        "Select three or more vertices first"
                    } else {
                        "Those faces exist already"
                    },
                );
            }
            Delete => {
                self.proxy.remove_vertices(&std::mem::take(&mut self.selection));
                self.finish("Deleted", "");
            }
            Merge => {
                self.selection = self.proxy.merge(&selection);
                self.finish("Merged", "");
            }
            Split => {
                self.selection = self.proxy.split(&selection);
                self.finish("Split", "Select both ends of an edge first");
            }
            Flip => {
                self.proxy.flip(&selection);
                self.finish("Flipped", NEEDS_FACES);
            }
            NamePart(name) => {
                let name = if name.trim().is_empty() { self.proxy.unused_name("part") } else { name };
                self.proxy.name_part(&selection, &name);
                self.finish(&format!("Named {name}"), NEEDS_FACES);
            }
        }
    }

    /// The height of the picture at a point's depth.
    pub(super) fn picture_height(&self, point: DVec3) -> f64 {
        let eye = self.viewpoint().middle();
        point.distance(eye.centre()) * f64::from(eye.lens.size.y) / eye.lens.focal.y
    }

    pub(super) fn add_shape(&mut self, shape: Primitive, cursor: DVec3) {
        let place = self.snapped(cursor).unwrap_or(cursor);
        let camera = self.viewpoint().middle();
        let size = SHAPE_SIZE * self.picture_height(place);
        let axes = super::helper::upright(self.photo_cache.capture.up, camera.forward());
        self.selection = self.proxy.append(&shape.mesh(DAffine3::from_mat3_translation(axes * size, place)));
        self.finish("Added a shape", "");
    }

    /// The two selected vertices, if they are two and apart.
    pub(crate) fn span(&self) -> Option<[DVec3; 2]> {
        let ends = <[u32; 2]>::try_from(&self.selection[..]).ok()?;
        Some(ends.map(|end| self.proxy.mesh().vertices[end as usize])).filter(|[a, b]| a != b)
    }

    pub(super) fn set_length(&mut self, metres: f64) {
        match self.span().map(|[a, b]| metres / a.distance(b)) {
            Some(factor) if (1e-4..=1e4).contains(&factor) => {
                self.metres_per_unit = Some(factor);
                self.changed(None, "Scaled the project").scale = Some(factor);
            }
            _ => self.say("That would scale the project more than 10,000 times; `vergence scale` can"),
        }
    }

    fn travel_in_history(&mut self, step: fn(&mut Proxy) -> Option<Event>, done: &str, refused: &str) {
        let vertices_before = self.proxy.mesh().vertices.len();
        match step(&mut self.proxy) {
            Some(event) => _ = self.changed(Some(event), done),
            None => self.say(refused),
        }
        if self.proxy.mesh().vertices.len() != vertices_before {
            self.selection.clear();
        }
    }
}
