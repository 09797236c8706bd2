//! Typed amounts, the working frame, clean-up and props, through the program's commands.

use glam::{DQuat, DVec3, dvec3};
use serde_json::{Value, json};
use vergence::geometry::{Mesh, Rigid};
use vergence::project::Project;
use vergence::station::{self, Options};
use vergence::tracking::{Backlog, Rig, Source, Stream, StreamOptions};

use crate::editing::{ask, proxy};
use crate::harness::{Sandbox, parse};
use crate::wall::{TRIANGLE, Wall};

/// A square of side 2 in the filmed wall, facing the cameras. Up is −y.
const SQUARE: &str = "v -1 -1 4\nv -1 1 4\nv 1 1 4\nv 1 -1 4\nf 1 2 3 4\n";

pub fn replay(sandbox: &Sandbox, lines: &[Value]) -> Mesh {
    sandbox.write("hands.jsonl", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    sandbox.run("edit p --replay hands.jsonl");
    proxy(sandbox)
}

/// A mouse's click.
pub fn click(cursor: DVec3) -> [Value; 2] {
    [json!({"flat": true, "cursor": cursor, "pinch": true}), json!({"pinch": false})]
}

fn drag(path: &[DVec3]) -> Vec<Value> {
    let held = path.iter().map(|cursor| json!({"flat": true, "cursor": cursor, "pinch": true}));
    held.chain([json!({"pinch": false})]).collect()
}

pub fn commands(commands: Value) -> [Value; 1] {
    [json!({"commands": commands})]
}

/// A sheet of so many squares each way, from −2 to 2 and slightly rough, in the filmed wall.
fn sheet(squares: usize) -> String {
    let place = |index: usize| 4.0 * index as f64 / squares as f64 - 2.0;
    let all = |count: usize| (0..count).flat_map(move |row| (0..count).map(move |column| (row, column)));
    let vertex = |(row, column): (usize, usize)| {
        format!(
            "v {} {} {}\n",
            place(column),
            place(row),
            4.0 + 0.002 * ((7 * row * row + 3 * column * column) as f64).sin()
        )
    };
    let face = |(row, column): (usize, usize)| {
        let first = row * (squares + 1) + column + 1;
        format!("f {first} {} {} {}\n", first + squares + 1, first + squares + 2, first + 1)
    };
    all(squares + 1).map(vertex).chain(all(squares).map(face)).collect()
}

#[track_caller]
fn assert_near(found: &[DVec3], expected: impl IntoIterator<Item = DVec3>) {
    let expected: Vec<DVec3> = expected.into_iter().collect();
    let is_found = |place: &DVec3| found.iter().any(|vertex| vertex.distance(*place) < 1e-9);
    assert!(found.len() == expected.len() && expected.iter().all(is_found), "{found:?} is not {expected:?}");
}

#[test]
fn amounts_are_exact_and_a_refused_one_changes_nothing() {
    let sandbox = Wall::default().project_with(SQUARE);
    let start = proxy(&sandbox);
    let after = |tool: &str, more: Value| {
        let script = [json!(["select_all", {"begin": tool}]), more, json!(["confirm"])]
            .map(|part| json!({"commands": part}));
        let mesh = replay(&sandbox, &script);
        if mesh != start {
            assert_eq!(ask(&sandbox, json!(["undo"])), start, "{tool} is not one step");
        }
        mesh.vertices
    };
    let corners = || start.vertices.iter().copied();
    assert_near(&after("extrude", json!([{"amount": 0.5}]))[4..], corners().map(|corner| corner.with_z(3.5)));
    assert_near(
        &after("inset", json!([{"amount": 0.25}]))[4..],
        corners().map(|corner| (corner * 0.75).with_z(4.0)),
    );
    assert_near(
        &after("move", json!([{"axis": 2}, {"amount": 3}])),
        corners().map(|corner| corner - DVec3::Y * 3.0),
    );
    assert_near(
        &after("scale", json!([{"axis": 0}, {"amount": 0}])),
        corners().map(|corner| corner.with_x(0.0)),
    );
    assert_near(
        &after("rotate", json!([{"axis": 2}, {"amount": 90}])),
        corners().map(|corner| dvec3(0.0, corner.y, 4.0 + corner.x)),
    );
    for (tool, amount) in [
        ("inset", 1.5),
        ("inset", -1.0),
        ("scale", 0.0),
        ("extrude", 1e300),
        ("rotate", 1e9),
        ("push_pull", 0.0),
    ] {
        assert_eq!(after(tool, json!([{"amount": amount}])), start.vertices, "{tool} by {amount}");
    }

    let sandbox = Wall::default().project_with(&sheet(4));
    let flat = ask(&sandbox, json!(["select_all", "flatten"]));
    let [a, b, c] = flat.corners(flat.faces[0]);
    assert!(flat.vertices.iter().all(|&vertex| (b - a).cross(c - a).dot(vertex - a).abs() < 1e-12));
}

#[test]
fn a_mouse_never_undoes_at_the_edge_or_pulls_a_spike_out_of_a_dense_mesh() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let edited = ask(&sandbox, json!([{"add": "box"}, {"add": "plane"}, "undo"]));
    let [inside, outside] = [dvec3(-1.7, -1.2, 4.0), dvec3(-30.0, -1.2, 4.0)];
    assert_eq!(replay(&sandbox, &drag(&[inside, outside])), edited);
    assert_eq!(replay(&sandbox, &drag(&[outside, inside])), edited);

    let sandbox = Wall::default().project_with(&sheet(40));
    let start = proxy(&sandbox);
    let corner = start.vertices[20 * 41 + 20];
    let boxed = [drag(&[corner, dvec3(0.55, 0.55, 4.0)]), commands(json!(["delete"])).into()].concat();
    let left = replay(&sandbox, &boxed);
    assert!(left.vertices.iter().all(|vertex| start.vertices.contains(vertex)));
    assert!((25..=36).contains(&(start.vertices.len() - left.vertices.len())));
}

#[test]
fn a_lasso_a_brush_and_hiding_choose_what_is_edited() {
    let sandbox = Wall::default().project_with(&sheet(40));
    let start = proxy(&sandbox);
    let after = |tool: &str, path: &[DVec3], then: Value| {
        let mesh = replay(
            &sandbox,
            &[commands(json!([{"ready": tool}])).into(), drag(path), commands(then).into()].concat(),
        );
        sandbox.run("proxy undo p");
        mesh
    };
    let triangle = [dvec3(-0.05, -0.05, 4.0), dvec3(1.1, -0.05, 4.0), dvec3(-0.05, 1.1, 4.0)];
    let kept = after("lasso", &triangle, json!(["invert", "delete"]));
    assert_eq!(kept.vertices.len(), 66);
    let unhidden =
        after("lasso", &triangle, json!(["hide_others", {"mode": "faces"}, "select_all", "delete"]));
    assert_eq!(unhidden.faces.len(), start.faces.len() - kept.faces.len());
    assert!(after("lasso", &triangle, json!(["grow", "invert", "delete"])).vertices.len() > 90);
    let simpler = after("lasso", &triangle, json!(["simplify"]));
    assert!((start.faces.len() - simpler.faces.len()).abs_diff(kept.faces.len() / 2) < 3);
    assert_eq!(simpler.vertices.len() + simpler.faces.len() - simpler.edges().len(), 1, "it has cracked");

    let stroke = after("brush", &[dvec3(-1.0, 0.0, 4.0), dvec3(1.0, 0.0, 4.0)], json!(["invert", "delete"]));
    assert!(
        stroke.vertices.len() > 50
            && stroke.vertices.iter().all(|vertex| vertex.y.abs() < 0.2 && vertex.x.abs() < 1.2)
    );
}

#[test]
fn orient_sets_the_frame_that_a_crop_is_given_in_and_is_undone() {
    let sandbox = Wall::default().project_with(SQUARE);
    let start = proxy(&sandbox);
    let report = sandbox.run("orient p --floor -1,1,4 1,1,4 0,1,0 --origin -1,1,4 --heading 0,0,0 2,-5,0");
    let world_from_scene: Rigid = parse(&report["world_from_scene"]);
    let corners: Vec<DVec3> = start.vertices.iter().map(|&corner| world_from_scene * corner).collect();
    assert_near(&corners, [dvec3(0.0, 0.0, 2.0), DVec3::ZERO, dvec3(2.0, 0.0, 0.0), dvec3(2.0, 0.0, 2.0)]);
    assert_eq!(proxy(&sandbox), start);

    sandbox.refuses("proxy crop p --box 5,5,5,6,6,6", "no face");
    sandbox.refuses("orient p --floor 0,0,0 1,1,1 2,2,2", "one line");
    sandbox.run("scale p --factor 2");
    sandbox.run("proxy crop p --box 1,1,3,-9,-1,-9");
    let world_from_scene: Rigid = parse(&sandbox.run("info p")["world_from_scene"]);
    let cropped: Vec<DVec3> =
        proxy(&sandbox).vertices.iter().map(|&vertex| world_from_scene * vertex).collect();
    assert!(cropped.iter().copied().fold(DVec3::MIN, DVec3::max).distance(dvec3(1.0, 0.0, 3.0)) < 1e-9);

    (0..3).for_each(|_| _ = sandbox.run("proxy undo p"));
    let info = sandbox.run("info p");
    assert_eq!(
        (proxy(&sandbox), &info["world_from_scene"], &info["metric"]),
        (start, &Value::Null, &json!(false))
    );
}

#[test]
fn clean_removes_appended_debris_and_leaves_the_rest() {
    let sandbox = Wall::default().project_with(&sheet(30));
    let start = proxy(&sandbox);
    sandbox.write(
        "debris.obj",
        "v 0 0 3\nv 0.05 0 3\nv 0 0.05 3\nv -2 -2 4\nv 0 -9 9\nv 0.1 -9 9\nv 7 7 7\nf 1 2 3\nf 4 5 6\n",
    );
    assert_eq!(sandbox.run("proxy import p debris.obj --append")["faces"], start.faces.len() + 2);
    assert_eq!(
        sandbox.run("proxy clean p"),
        json!({"vertices": start.vertices.len(), "faces": start.faces.len()})
    );
    assert_eq!(proxy(&sandbox), start);
}

#[test]
fn curves_outlast_a_restart_and_are_lofted() {
    let sandbox = Wall::default().project_with("v 9 9 9\n");
    let stroke = |y: f64| {
        let arc = (0..=20)
            .map(|step| f64::from(step) / 10.0 - 1.0)
            .map(move |x| json!({"cursor": [x, y, 3.0 + 0.5 * x * x], "pinch": true}));
        arc.chain([json!({"pinch": false})])
    };
    let drawn = replay(
        &sandbox,
        &commands(json!([{"ready": "curve"}]))
            .into_iter()
            .chain(stroke(-0.5))
            .chain(stroke(0.5))
            .collect::<Vec<_>>(),
    );
    assert!(drawn.faces.is_empty() && drawn.vertices.len() > 12);
    let lofted = ask(&sandbox, json!(["select_all", "loft"]));
    let area: f64 = lofted
        .faces
        .iter()
        .map(|&face| lofted.corners(face))
        .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0)
        .sum();
    assert!((area - (2f64.sqrt() + 1f64.asinh())).abs() < 0.01, "{area}");
}

/// Lets props act. Each key has the bodies of a frame, which are held for a while.
fn perform(sandbox: &Sandbox, rig: &str, keys: &[Value]) -> Mesh {
    let frames = keys.iter().flat_map(|bodies| [bodies; 60]).enumerate();
    let line = |(number, bodies)| {
        format!(
            "{}\n",
            json!({"frame": number, "time_s": number as f64 / 100.0, "rate_hz": 100, "bodies": bodies})
        )
    };
    sandbox.write("props.take", frames.map(line).collect::<String>());
    sandbox.write("rig.toml", rig);
    let mut options = Options::default();
    let mut reading = StreamOptions::default();
    reading.backlog = Backlog::Newest(10_000);
    options.setup = options.setup.with_rig(Rig::read(&sandbox.path("rig.toml")).unwrap());
    options.tracking = Some(Stream::open(&Source::Take(sandbox.path("props.take")), reading).unwrap());
    station::follow(&sandbox.path("p"), options, &mut || false).unwrap()
}

/// The two jaws of the prop with this name.
fn jaws(name: &str, tip: DVec3, rotation: DQuat, is_closed: bool) -> Value {
    let jaw = |side: f64| {
        json!({
            "position": tip + DVec3::X * side * if is_closed { 0.004 } else { 0.03 }, "rotation": rotation,
        })
    };
    json!({format!("{name}_thumb"): jaw(-1.0), format!("{name}_finger"): jaw(1.0)})
}

#[test]
fn a_prop_stands_for_its_tool_and_draws_on_the_plane_of_the_board() {
    let sandbox = Wall::default().project_with("v 9 9 9\n");
    let rig = "board.body = 'board'\n[[tools]]\ntool = 'rectangle'\nclosed_below = 0.02\nopen_above = 0.03\n\
               jaws = [{ body = 'pen_thumb' }, { body = 'pen_finger' }]";
    // The board stands upright, turned by 30° from facing the modeler.
    let board = DQuat::from_rotation_z(30f64.to_radians()) * DQuat::from_rotation_x(90f64.to_radians());
    let mut keys =
        [false, true, false].map(|is_closed| jaws("pincer", DVec3::ONE, DQuat::IDENTITY, is_closed)).to_vec();
    keys.iter_mut().for_each(|key| key["board"] = json!({"position": DVec3::ONE, "rotation": board}));
    let stroke = [(0.0, false), (0.0, true), (0.1, true), (0.1, false)];
    keys.extend(stroke.map(|(step, is_closed)| {
        jaws("pen", dvec3(1.0 + step, 1.0, 1.0 + step), DQuat::IDENTITY, is_closed)
    }));
    let mesh = perform(&sandbox, rig, &keys);
    let [a, b, c] = mesh.corners(mesh.faces[0]);
    assert_eq!(mesh.faces.len(), 2);
    assert!(((b - a).cross(c - a).angle_between(DVec3::NEG_Z).to_degrees() - 30.0).abs() < 1e-6);

    sandbox.write("rig.toml", rig.replace("rectangle", "chisel"));
    sandbox.refuses("open p --rig rig.toml", "unknown variant `chisel`");
}

#[test]
fn a_held_selection_turns_with_the_hand() {
    let sandbox = Wall::default().project_with(SQUARE);
    let corner = Project::open(&sandbox.path("p")).unwrap().proxy.vertices[0];
    let turned = |degrees: f64| {
        let hand = |degrees: f64, pinch| {
            json!({
                "cursor": corner + DVec3::X * degrees / 400.0,
                "turn": DQuat::from_rotation_z(degrees.to_radians()),
                "pinch": pinch,
            })
        };
        let mesh = replay(
            &sandbox,
            &[
                json!({"commands": ["select_all"]}),
                hand(0.0, true),
                hand(degrees, true),
                hand(degrees, false),
            ],
        );
        sandbox.run("proxy undo p");
        (mesh.vertices[3] - mesh.vertices[0]).truncate().to_angle().to_degrees()
    };
    assert!(turned(8.0).abs() < 1e-9, "a wrist's wobble must not count");
    assert!((turned(55.0) - 45.0).abs() < 1e-9);
}
