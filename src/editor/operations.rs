//! What each command does.

use glam::{DAffine3, DMat3, DVec3};

use super::gesture::Gesture;
use super::{Command, Editor, Outcome, SelectMode, Selection, Tool};
use crate::geometry::{Plane, flags_of};
use crate::proxy::{Event, Primitive, Proxy, Refusal};

/// A new shape's size, as a share of the picture's height at its depth.
const SHAPE_SIZE: f64 = 0.25;
const PATTERNS: &[&str] = &crate::proxy::Paint::PATTERNS;

impl Editor {
    pub(super) fn run(&mut self, command: Command) {
        use Command::*;
        let keeps_gesture = matches!(
            command,
            Browse(_)
                | GoTo(_)
                | Axis(_)
                | Confirm
                | Snapping
                | View(_)
                | Amount(_)
                | Size(_)
                | NoAmount
                | WorkPlane { .. }
        );
        if !matches!(command, Browse(_) | GoTo(_) | View(_) | StopRefining) {
            self.finish_job();
        }
        let interrupted = !keeps_gesture && self.abandon_gesture();
        let cursor = self.hands.cursor.unwrap_or_else(|| self.viewpoint().focus());
        match command {
            Browse(steps) => self.browse(self.current, steps),
            GoTo(viewpoint) => self.go_to(viewpoint),
            SecondEye => self.switch_second_eye(),
            View(control) => self.controls.push(control),
            Snapping => self.toggle_snapping(),
            Illusions => self.toggle_figure_mode(),
            KeepInRange => {
                self.keeps_in_range ^= true;
                self.say(if self.keeps_in_range {
                    "The view stays where the illusion holds, and a light where the shadow does"
                } else {
                    "The view and the lights are free"
                });
            }
            Cancel | Undo | Menu if interrupted => self.say(""),
            Menu => self.gesture = Some(Gesture::Menu(super::menu::Menu::at(cursor, self.viewpoint()))),
            Undo => self.travel_in_history(Proxy::undo, "Undone", "Nothing to undo"),
            Redo => self.travel_in_history(Proxy::redo, "Redone", "Nothing to redo"),
            StopRefining => self.stop_job(),
            WorkPlane { origin, normal } => match self.set_work_plane(Plane { origin, normal }) {
                Ok(done) => self.say(&done),
                Err(reason) => self.refuse(&reason),
            },

            // A copy of a figure's faces alone would share its cuts and anchors.
            Begin(Tool::Duplicate) | Ready(Tool::Duplicate) if self.has_selected_object() => {
                self.attempt(Self::duplicate_figure)
            }
            Begin(tool) => self.begin_tool(tool, cursor),
            DialLength => self.begin_scaling_project(cursor),
            Ready(tool) => self.ready_tool(tool, cursor),
            Axis(axis) => self.hold_to_axis(axis.into()),
            Amount(amount) => self.give_amounts(&[amount], cursor),
            Size(size) => self.give_amounts(&size, cursor),
            NoAmount => self.give_amounts(&[], cursor),
            Confirm => self.confirm(),
            Cancel if self.ready.is_none() => self.selection = Selection::default(),
            Cancel | PutDown => self.ready = None,

            Mode(mode) => self.set_mode(mode),
            SelectAll => self.select_all(),
            SelectNone => self.selection = Selection::default(),
            Invert => self.invert(),
            AddVertex => self.place_vertex(cursor, true),
            Add(shape) => self.add_shape(shape, cursor),
            other => self.attempt(|editor| editor.edit(other)),
        }
    }

    /// The commands that can be refused.
    fn edit(&mut self, command: Command) -> Outcome {
        use Command::*;
        let vertices = self.selection.vertices.clone();
        let viewer = self.viewpoint().middle().centre();
        let done = |message: &str| Ok(message.to_owned());
        match command {
            SelectParts(names) => self.select_parts(&names).and(done("")),
            TogglePart(name) => self.toggle_part(&name).and(done("")),
            Reveal => {
                self.proxy.set_hidden(vec![]);
                done("Nothing is hidden")
            }
            SetLength(metres) => self.scale_project(metres),
            SetEdgeLength(length) => self.set_edge_length(length),
            Refine => self.begin_refining(),
            BuildProxy(faces) => self.begin_building(faces as usize),
            Append(path) => self.begin_appending(path),
            Orient => self.begin_orienting(),
            Clean => {
                let eyes: Vec<DVec3> = self.capture().cameras().map(|camera| camera.centre()).collect();
                self.selection = Selection::default();
                Ok(format!("Removed {}", self.proxy.clean(&eyes)))
            }
            SwitchPhoto => self.switch_photo(),
            Path(command) => self.edit_path(command),
            Paint(colour) => self.paint(|paint| paint.colour = colour),
            Pattern(index) => {
                let pattern = |index: u8| PATTERNS.get(usize::from(index)).ok_or("There is no such pattern");
                let pattern = index.map(pattern).transpose()?;
                self.paint(|paint| paint.texture = pattern.map(|name| name.to_string()))
            }
            DropToFloor => self.drop_to_floor(),
            DuplicateFigure => self.duplicate_figure(),
            MatchLight => self.begin_matching_light(None),
            Mirror => self.toggle_mirror(),
            FillHoles => self.fill_holes(),
            WorkPlaneFromSelection => self.work_plane_from_selection(),
            WorkPlaneOnFloor => self.work_plane_on_floor(),
            NoWorkPlane => self
                .work_plane
                .take()
                .ok_or("There is no work plane".into())
                .and(done("There is no work plane now")),

            _ if vertices.is_empty() => Err("Select something first".into()),
            SelectLinked | Grow | Shrink => {
                match command {
                    Grow => self.grow(),
                    Shrink => self.shrink(),
                    _ => self.select_linked(),
                }
                done("")
            }
            Hide | HideOthers => {
                let faces = self.selected_faces()?;
                if command == Hide {
                    self.hide(&faces)
                } else {
                    self.hide_others()
                }
                Ok(format!("{} faces are hidden. Alt+H brings them back", self.proxy.hidden().len()))
            }
            MoveTo(middle) => self.move_to(middle),
            Resize(size) => self.resize(size),
            Flatten => self.proxy.flatten(&vertices).and(done("Flattened")),
            FlattenToWorkPlane => {
                let plane = self.work_plane.ok_or("Set a work plane first")?;
                self.proxy.move_each(&vertices, |place| plane.project(place));
                done("Flattened onto the work plane")
            }
            MakeSquare => self.proxy.make_square(&vertices, &self.selection.faces).and(done("Made square")),
            Align(axis) => self.align(axis.into()),
            Fit => self.begin_fitting(),
            Simplify => self.begin_simplifying(),
            Delete => self.delete(),
            CreateFaces => {
                let count = self.proxy.mesh().vertices.len();
                let is_loose = self.proxy.unused_among(&vertices).len() == vertices.len();
                let faces = self.proxy.fill(&vertices, viewer)?;
                // A strip goes on from its last two vertices, so their order is kept. A cut renumbers them.
                let is_kept = count == self.proxy.mesh().vertices.len()
                    && (!is_loose
                        || flags_of(&vertices, count)
                            == flags_of(&self.proxy.mesh().vertices_of(&faces), count));
                if is_kept {
                    self.select_vertices(vertices)
                } else {
                    self.select_faces(&faces)
                }
                done("Created faces")
            }
            Merge | Split if vertices.len() < 2 => Err("Select two or more vertices first".into()),
            Merge => {
                let merged = self.proxy.merge(&vertices);
                self.select_vertices(merged);
                done("Merged")
            }
            Split => {
                let count = self.proxy.mesh().vertices.len();
                let all = self.proxy.split(&vertices);
                self.select_vertices(all);
                if self.proxy.mesh().vertices.len() > count {
                    done("Split")
                } else {
                    Err("Select both ends of an edge first".into())
                }
            }
            Flip => {
                self.proxy.flip(&self.selected_faces()?);
                done("Flipped")
            }
            NamePart(name) => {
                let name = if name.trim().is_empty() { self.proxy.unused_name("part") } else { name };
                self.proxy.name_part(self.selected_faces()?, &name);
                Ok(format!("Named {name}"))
            }
            CutHole => {
                let goes_through = self.proxy.cut_hole(&self.selected_faces()?);
                self.selection = Selection::default();
                done(if goes_through { "Cut a hole through to the back" } else { "Cut a hole" })
            }
            Loft => {
                let faces = self.proxy.loft(self.proxy.curves_among(&vertices), viewer)?;
                self.select_faces(&faces);
                done("Lofted")
            }
            Sweep => self.sweep(viewer),
            _ => unreachable!("`run` has the other commands"),
        }
    }

    pub(super) fn selected_faces(&self) -> Result<Vec<u32>, Refusal> {
        match self.selection.faces.is_empty() {
            true => Err("Select a face, or all of its corners, first".into()),
            false => Ok(self.selection.faces.clone()),
        }
    }

    fn delete(&mut self) -> Outcome {
        let Selection { vertices, edges, faces } = std::mem::take(&mut self.selection);
        match self.mode {
            SelectMode::Vertices => self.proxy.remove_vertices(&vertices),
            SelectMode::Edges => self.proxy.delete_edges(&edges),
            SelectMode::Faces => self.proxy.delete_faces(&faces),
        }
        Ok("Deleted".into())
    }

    fn align(&mut self, axis: usize) -> Outcome {
        let (Some(helper), &[_, .., last], 0..3) = (self.helper(), &self.selection.vertices[..], axis) else {
            return Err("Select two or more vertices first, and last the one that is to stay".into());
        };
        let plane =
            Plane { origin: self.proxy.mesh().vertices[last as usize], normal: helper.axes.col(axis) };
        self.proxy.move_each(&self.selection.vertices, |place| plane.project(place));
        Ok(format!(
            "Aligned with the last selected vertex, in {} of {}",
            ["x", "y", "z"][axis],
            helper.source
        ))
    }

    fn fill_holes(&mut self) -> Outcome {
        if self.selection.vertices.is_empty() {
            self.select_all();
        }
        let filled = self.proxy.fill_holes(&self.selection.vertices);
        self.select_faces(&filled.faces);
        match [filled.holes, filled.left_open] {
            [0, 0] => Err("There is no hole there".into()),
            [0, _] => Err("The rims of those holes are too twisted to be filled".into()),
            [holes, 0] => Ok(format!("Filled {holes} holes")),
            [holes, left] => Ok(format!("Filled {holes} holes, and left {left} whose rims are too twisted")),
        }
    }

    /// The profile is the closed one of two curves, or else the one that was selected first.
    fn sweep(&mut self, viewer: DVec3) -> Outcome {
        let mut curves = self.proxy.curves_among(&self.selection.vertices);
        curves.sort_by_key(|curve| !curve.is_closed);
        let [profile, path] = &curves[..] else {
            return Err("Select two curves first: a profile, and then a path".into());
        };
        let faces = self.proxy.sweep(profile, path, viewer);
        self.select_faces(&faces);
        Ok("Swept".into())
    }

    /// The height of the picture at a point's depth.
    pub(super) fn picture_height(&self, point: DVec3) -> f64 {
        let eye = self.viewpoint().middle();
        point.distance(eye.centre()) * f64::from(eye.lens.size.y) / eye.lens.focal.y
    }

    /// On a work plane, a solid stands or hangs before it, and a plane lies in it.
    pub(super) fn add_shape(&mut self, shape: Primitive, cursor: DVec3) {
        let (scene_from_shape, place) = match self.work_plane {
            Some(plane) => {
                let foot = self.point_on(&plane, cursor).unwrap_or(plane.origin);
                let size = SHAPE_SIZE * self.picture_height(foot);
                let axes = self.axes_of(&plane) * size;
                let (axes, offset) = match shape {
                    Primitive::Plane if self.is_level(&plane) => {
                        (axes * DMat3::from_rotation_x(-90f64.to_radians()), DVec3::ZERO)
                    }
                    Primitive::Plane => (axes, DVec3::ZERO),
                    _ => (axes, (plane.normal * size - axes.y_axis) / 2.0),
                };
                (DAffine3::from_mat3_translation(axes, foot + offset), " on the work plane")
            }
            None => {
                let snap = self.is_snapping.then(|| self.point_of_scene(cursor, &[]).ok()).flatten();
                let front = snap.map_or(cursor, |snap| snap.point);
                let axes = self.proxy.frame().axes(self.viewpoint().middle().forward());
                (DAffine3::from_mat3_translation(axes * SHAPE_SIZE * self.picture_height(front), front), "")
            }
        };
        let added = self.proxy.append(&shape.mesh(scene_from_shape));
        self.select_vertices(added);
        self.finish(&format!("Added a shape{place}. Shift+T fits it to the photos"), "");
    }

    fn travel_in_history(&mut self, step: fn(&mut Proxy) -> Option<Event>, done: &str, refused: &str) {
        let vertices_before = self.proxy.mesh().vertices.len();
        let topology = self.proxy.revision().topology;
        match step(&mut self.proxy) {
            Some(event) => self.changed(event, done),
            None => self.refuse(refused),
        }
        if self.proxy.mesh().vertices.len() != vertices_before {
            self.selection = Selection::default();
        } else if self.proxy.revision().topology != topology {
            self.selection = self.selection_of(self.selection.vertices.clone());
        }
    }
}
