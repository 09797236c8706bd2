use glam::{DVec3, dvec3};
use proptest::prelude::*;

use super::*;
use crate::geometry::Mesh;
use crate::proxy::{Figures, Primitive};
use crate::testing::{capture_from, seeded};

const NONE: Buttons = Buttons { left: false, middle: false, right: false };
const LEFT: Buttons = Buttons { left: true, ..NONE };
const MIDDLE: Buttons = Buttons { middle: true, ..NONE };
const RIGHT: Buttons = Buttons { right: true, ..NONE };

const A: DVec3 = dvec3(0.0, 0.0, 4.0);
const B: DVec3 = dvec3(0.0, 1.0, 4.0);
const C: DVec3 = dvec3(1.0, 0.0, 4.0);
const EMPTY: DVec3 = dvec3(-1.0, -1.0, 3.0);
const OUTSIDE: DVec3 = dvec3(20.0, 0.0, 4.0);

fn triangle() -> Mesh {
    Mesh::new(vec![A, B, C], vec![[0, 1, 2]])
}

fn editor() -> Editor {
    let capture = capture_from((0..9).map(|i| DVec3::X * 0.1 * f64::from(i)));
    let viewpoints = (0..9).map(|view| Viewpoint::of_photo(&capture, view, 0.064)).collect();
    let mut proxy = Proxy::new(triangle());
    proxy.set_frame(crate::proxy::WorkingFrame::unplaced(capture.up));
    Editor::new(Proxy::with_history(proxy.snapshot(), Default::default()), capture, viewpoints)
}

impl Editor {
    fn hold(&mut self, cursor: impl Into<Option<DVec3>>, pinch: bool, buttons: Buttons) {
        self.update(&Hands { cursor: cursor.into(), pinch, buttons, ..Hands::default() });
    }

    fn pull(&mut self, from: DVec3, to: DVec3, buttons: Buttons) {
        for (cursor, pinch) in
            [(from, false), (from, true), (from.midpoint(to), true), (to, true), (to, false)]
        {
            self.hold(cursor, pinch, buttons);
        }
    }

    fn tap(&mut self, at: DVec3, buttons: Buttons) {
        self.pull(at, at + DVec3::splat(0.002), buttons);
    }

    fn saved(&mut self) -> Option<Mesh> {
        self.take_unsaved().map(|unsaved| unsaved.snapshot.mesh)
    }

    /// Opens the menu and pinches its entries by their words.
    fn choose(&mut self, at: DVec3, entries: &[&str]) {
        self.hold(at, false, Buttons { left: true, ..RIGHT });
        for entry in entries {
            let place =
                self.menu().unwrap().labels(None).iter().find(|label| label.text == *entry).unwrap().place;
            self.tap(place, NONE);
        }
    }

    fn volume(&self) -> f64 {
        self.mesh()
            .faces
            .iter()
            .map(|&face| self.mesh().normal(face).dot(self.mesh().corners(face)[0]) / 6.0)
            .sum()
    }

    fn mesh(&self) -> &Mesh {
        self.proxy.mesh()
    }
}

#[test]
fn pinches_select_add_and_remove_without_editing() {
    let mut editor = editor();
    editor.tap(C, NONE);
    editor.tap(A, LEFT);
    editor.tap(B, LEFT);
    editor.tap(A, MIDDLE);
    assert_eq!(editor.selection(), [2, 1]);
    editor.pull(dvec3(-0.5, -0.5, 3.0), dvec3(0.5, 1.5, 5.0), NONE);
    assert_eq!(editor.selection(), [0, 1]);
    editor.tap(EMPTY, NONE);
    assert!(editor.selection().is_empty());
    assert_eq!((editor.saved(), editor.mesh()), (None, &triangle()));
}

#[test]
fn a_drag_moves_the_selection_and_gestures_undo_and_redo_it() {
    let mut editor = editor();
    editor.tap(A, NONE);
    editor.tap(B, LEFT);
    editor.pull(A, A - DVec3::Z, NONE);
    let moved = editor.saved().unwrap();
    assert_eq!(moved.vertices, [A - DVec3::Z, B - DVec3::Z, C]);
    editor.pull(EMPTY, OUTSIDE, NONE);
    assert_eq!(editor.saved(), Some(triangle()));
    editor.pull(OUTSIDE, EMPTY, NONE);
    assert_eq!(editor.saved(), Some(moved));
}

#[test]
fn the_left_button_drags_a_copy_with_its_faces() {
    let mut editor = editor();
    editor.run(Command::SelectAll);
    editor.pull(A, A + DVec3::Z, LEFT);
    assert_eq!(editor.mesh().vertices, [A, B, C, A + DVec3::Z, B + DVec3::Z, C + DVec3::Z]);
    assert_eq!(editor.mesh().faces, [[0, 1, 2], [3, 4, 5]]);
    editor.pull(A + DVec3::Z, OUTSIDE, LEFT);
    assert_eq!(editor.mesh().vertices.len(), 6);
}

#[test]
fn releasing_outside_deletes_in_one_step() {
    let mut editor = editor();
    editor.pull(B, OUTSIDE, NONE);
    assert_eq!(editor.mesh(), &Mesh::new(vec![A, C], vec![]));
    editor.run(Command::Undo);
    assert_eq!(editor.mesh(), &triangle());
}

#[test]
fn added_vertices_join_into_a_strip_that_faces_the_viewer() {
    let mut editor = editor();
    for (x, y) in [(-1.0, -1.0), (-0.5, -1.0), (-1.0, -0.5), (-0.5, -0.5)] {
        editor.tap(dvec3(x, y, 3.0), LEFT);
    }
    for buttons in [Buttons { middle: true, ..RIGHT }, NONE, Buttons { middle: true, ..RIGHT }] {
        editor.hold(EMPTY, false, buttons);
    }
    assert_eq!(editor.mesh().faces[1..], [[3, 5, 4], [5, 6, 4]]);
}

#[test]
fn lost_tracking_holds_a_drag_and_never_deletes() {
    let mut editor = editor();
    editor.hold(A, true, NONE);
    editor.hold(EMPTY, true, NONE);
    editor.hold(None, false, NONE);
    assert_eq!(editor.saved(), None);
    editor.hold(A - DVec3::Z, true, NONE);
    editor.hold(None, false, NONE);
    editor.hold(OUTSIDE, false, NONE);
    assert_eq!(editor.saved().unwrap().vertices, [A - DVec3::Z, B, C]);
}

#[test]
fn the_head_browses_only_while_the_right_button_is_down() {
    let mut editor = editor();
    let mut turn = |degrees: f64, buttons| {
        editor.update(&Hands { head_yaw: degrees.to_radians(), buttons, ..Hands::default() });
        editor.position().0
    };
    let visited = [
        turn(170.0, NONE),
        turn(175.0, RIGHT),
        turn(-175.0, RIGHT),
        turn(0.0, NONE),
        turn(0.0, RIGHT),
        turn(-40.0, RIGHT),
    ];
    assert_eq!(visited, [0, 0, 3, 3, 3, 0]);
}

#[test]
fn the_helper_holds_a_move_to_its_axis() {
    let mut editor = editor();
    editor.tap(A, NONE);
    let on_upright_axis = A - DVec3::Y * 0.32;
    editor.pull(on_upright_axis, on_upright_axis + dvec3(0.3, -0.5, 0.2), NONE);
    assert!(editor.mesh().vertices[0].distance(A - DVec3::Y * 0.5) < 1e-9);
}

#[test]
fn browsing_with_a_vertex_in_hand_holds_it_to_its_ray() {
    let mut editor = editor();
    editor.hold(C, true, NONE);
    editor.run(Command::Browse(4));
    for pinch in [true, false] {
        editor.hold(C + dvec3(0.3, 0.4, 1.0), pinch, NONE);
    }
    let slid = editor.mesh().vertices[2];
    assert!(slid.z > 4.9 && slid.normalize().distance(C.normalize()) < 1e-9, "{slid}");
}

#[test]
fn a_box_from_the_menu_is_closed_and_stays_so_through_the_tools() {
    let mut editor = editor();
    editor.run(Command::SelectAll);
    editor.run(Command::Delete);
    editor.choose(A, &["Add…", "Box"]);
    let volume = editor.volume();
    let side = 0.25 * 4.0 * 480.0 / 500.0;
    assert!((volume / f64::powi(side, 3) - 1.0).abs() < 0.01 && editor.mesh().parts["box"].len() == 12);

    let middle = editor.helper().unwrap().centre;
    let use_tool = |editor: &mut Editor, tool, from: DVec3, to: DVec3| {
        editor.hold(middle + from, false, NONE);
        editor.run(Command::Begin(tool));
        editor.hold(middle + to, true, NONE);
        editor.volume() / volume
    };
    assert!((use_tool(&mut editor, Tool::Scale, DVec3::X, DVec3::X * 2.0) - 8.0).abs() < 1e-9);
    let whole = editor.selection().to_vec();
    editor.select_vertices(vec![4, 5, 6, 7]);
    let height = 2.0 * volume.cbrt();
    assert!(
        (use_tool(&mut editor, Tool::Extrude, DVec3::ZERO, dvec3(0.4, -height, 0.0)) - 16.0).abs() < 1e-9
    );
    editor.select_vertices(whole);
    editor.run(Command::SelectLinked);
    assert!((use_tool(&mut editor, Tool::Rotate, DVec3::X, DVec3::ONE) - 16.0).abs() < 1e-9);
    editor.run(Command::Split);
    editor.run(Command::Flip);
    assert!((editor.volume() / volume + 16.0).abs() < 1e-9);
    assert_eq!(editor.mesh().parts["box"].len(), 80);
}

#[test]
fn merging_an_edge_removes_its_face() {
    let mut editor = editor();
    editor.tap(A, NONE);
    editor.tap(C, LEFT);
    editor.run(Command::Merge);
    assert_eq!(editor.mesh(), &Mesh::new(vec![A.midpoint(C), B], vec![]));
}

#[test]
fn a_renamed_part_keeps_its_paint_and_an_undone_one_loses_it() {
    let mut editor = editor();
    editor.run(Command::SelectAll);
    editor.run(Command::NamePart("old".into()));
    // As if impossible.toml had been edited by hand: the history knows nothing of it.
    let mut figures = Figures::default();
    let mut history = crate::proxy::History::default();
    figures.paint("old", "figure", Default::default());
    editor.take_unsaved().unwrap().events.into_iter().for_each(|event| history.note(event));
    editor.proxy =
        Proxy::with_history(Snapshot { figures: figures.clone(), ..editor.proxy.snapshot() }, history);

    editor.run(Command::NamePart("new".into()));
    assert_eq!(editor.proxy.figures().object_of("new"), Some("figure"));
    (0..2).for_each(|_| editor.run(Command::Undo));
    assert!(editor.proxy.figures().is_empty());
    editor.run(Command::Redo);
    assert_eq!(editor.proxy.figures(), &figures);
}

#[test]
fn refining_is_one_step_that_spares_painted_parts_and_can_be_stopped() {
    let wall = crate::testing::FilmedWall::new(9);
    let mut proxy = Proxy::new(wall.proxy.clone());
    let painted = proxy.append(&Primitive::Box.mesh(glam::DAffine3::from_translation(A)));
    let mut figures = Figures::default();
    figures.paint("box", "figure", Default::default());
    proxy.set_figures(figures);
    proxy.commit();
    let start = proxy.clone();
    let viewpoints = vec![Viewpoint::of_photo(&wall.capture, 4, 0.064)];
    let mut editor = Editor::new(proxy, wall.capture.clone(), viewpoints);
    let command = |command| Hands { commands: vec![command], ..Hands::default() };

    [Command::Refine, Command::StopRefining, Command::Cancel]
        .into_iter()
        .for_each(|next| editor.update(&command(next)));
    assert_eq!(editor.saved(), None);
    [Command::Refine, Command::Cancel].into_iter().for_each(|next| editor.update(&command(next)));
    assert_ne!(editor.mesh(), start.mesh());
    assert_eq!(editor.proxy.positions(&painted), start.positions(&painted));
    editor.run(Command::Undo);
    assert_eq!(editor.mesh(), start.mesh());
}

/// Every command that the radial menu reaches.
fn catalogued() -> Vec<Command> {
    fn commands_in(group: Group) -> Vec<Command> {
        assert!(group.len() <= 8, "a ring has no room for {group:?}");
        let of_entry = |(_, entry): &(&str, Entry)| match entry {
            Entry::Does(command) => vec![command.clone()],
            Entry::Opens(inner) => commands_in(inner),
        };
        group.iter().flat_map(of_entry).collect()
    }
    commands_in(catalogue::ROOT)
}

#[test]
fn the_radial_menu_reaches_every_tool() {
    // serde's complaint lists the tools, so that none can be forgotten here.
    let complaint = serde_json::from_str::<Tool>("\"?\"").unwrap_err().to_string();
    let names: Vec<&str> = complaint.split('`').skip(3).step_by(2).collect();
    assert!(names.len() > 20);
    for name in names {
        let tool = serde_json::from_value(name.into()).unwrap();
        assert!(
            catalogued().iter().any(|command| [Command::Begin(tool), Command::Ready(tool)].contains(command)),
            "{name}"
        );
    }
}

fn any_hands() -> impl Strategy<Value = Hands> {
    use Command::*;
    let places = prop::sample::select(vec![A, B, C, EMPTY, OUTSIDE, A - DVec3::Z, dvec3(1.5, 1.5, 5.0)]);
    let commands = prop::sample::select(
        [
            vec![
                AddVertex,
                CreateFaces,
                Delete,
                SelectAll,
                SelectAll,
                SelectLinked,
                Cancel,
                Undo,
                Redo,
                Browse(1),
                Merge,
                Split,
                Flip,
                Menu,
                Axis(2),
                Add(Primitive::Box),
                NamePart("a b".into()),
                Amount(0.1),
                Amount(-0.3),
                Confirm,
                Mode(SelectMode::Edges),
                Mode(SelectMode::Faces),
                Ready(Tool::PushPull),
                Resize(DVec3::ONE),
            ],
            // Those that match photos need some on disk.
            catalogued()
                .into_iter()
                .filter(|command| !matches!(command, BuildProxy(_) | Refine | Fit | View(_)))
                .collect(),
        ]
        .concat(),
    );
    (prop::option::weighted(0.95, places), any::<[bool; 5]>(), prop::option::weighted(0.6, commands))
        .prop_map(|(cursor, [pinch, left, middle, right, flat], command)| Hands {
            cursor,
            flat,
            pinch,
            buttons: Buttons { left, middle: middle && right, right: right && left },
            commands: (left && !pinch && !right).then_some(SelectAll).into_iter().chain(command).collect(),
            ..Hands::default()
        })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn random_gestures_keep_the_mesh_sound_and_undo_to_the_start(script in prop::collection::vec(any_hands(), 0..120)) {
        let mut editor = editor();
        for hands in &script {
            editor.update(hands);
            let count = editor.mesh().vertices.len() as u32;
            prop_assert!(
                editor.mesh().faces.iter().all(|&[a, b, c]| a != b && b != c && c != a && a.max(b).max(c) < count)
            );
            prop_assert!(editor.mesh().vertices.iter().all(|vertex| vertex.is_finite()));
            prop_assert_eq!(
                editor.mesh().labels().iter().flatten().count(),
                editor.mesh().parts.values().flatten().count()
            );
            let mut named = editor.selection().iter().chain(editor.mesh().lines.as_flattened());
            prop_assert!(named.all(|&vertex| vertex < count));
            prop_assert!(editor.selection.faces.iter().all(|&face| (face as usize) < editor.mesh().faces.len()));
            editor.preview();
        }
        editor.run(Command::SelectNone);
        let last = editor.mesh().clone();
        let steps = std::iter::from_fn(|| editor.proxy.undo()).count();
        prop_assert_eq!(editor.mesh(), &triangle());
        (0..steps).for_each(|_| editor.run(Command::Redo));
        prop_assert_eq!(editor.mesh(), &last);
    }
}
