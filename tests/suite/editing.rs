//! Recorded hands, as scripts write them.

use std::process::Command;

use glam::{DVec3, dvec3};
use serde_json::json;
use vergence::editor::{self, Hands};
use vergence::geometry::Mesh;
use vergence::project::Project;

use crate::harness::{Sandbox, assert_refused, eventually, shared};
use crate::wall::{TRIANGLE, Wall};

#[test]
fn a_replay_saves_its_finished_edits_and_drops_an_unfinished_one() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let script = r#"
        {"t": 0.00, "cursor": [-1, 1, 4], "pinch": false, "buttons": [], "head_yaw_deg": 0}
        {"t": 0.05, "pinch": true, "buttons": ["left"]}
        {"t": 0.10, "cursor": [0, 1, 3.5]}
        {"t": 0.15, "pinch": false}
        {"t": 0.20, "cursor": [0, 0, 4], "pinch": true}
        {"t": 0.25, "pinch": false}
        {"t": 0.30, "cursor": [-1, 1, 4], "pinch": true}
        {"t": 0.35, "pinch": false}
        {"t": 0.40, "buttons": ["middle", "right"]}
        {"t": 0.45, "buttons": [], "pinch": true}
        {"t": 0.50, "cursor": [1, 1, 1]}
    "#;
    sandbox.write("hands.jsonl", script);
    assert_eq!(sandbox.run("edit p --replay hands.jsonl --pair 2"), json!({"vertices": 4, "faces": 2}));
    let proxy = Project::open(&sandbox.path("p")).unwrap().proxy;
    assert_eq!(proxy.vertices[1..], [dvec3(-1.0, 1.0, 4.0), dvec3(0.0, 0.0, 4.0), dvec3(0.0, 1.0, 3.5)]);
    assert_eq!(proxy.faces[1], [3, 2, 1]);

    sandbox.write("broken.jsonl", format!("{script}\n{{\"pinch\": fal"));
    sandbox.refuses("edit p --replay broken.jsonl", "broken.jsonl: line 14");
    sandbox.refuses("edit p --replay hands.jsonl --pair 9", "there is no pair 9");
    assert_eq!(Project::open(&sandbox.path("p")).unwrap().proxy, proxy);
}

pub fn proxy(sandbox: &Sandbox) -> Mesh {
    Project::open(&sandbox.path("p")).unwrap().proxy
}

/// Runs commands in a program of their own, and returns the proxy that it leaves.
pub fn ask(sandbox: &Sandbox, commands: serde_json::Value) -> Mesh {
    sandbox.write("asked.jsonl", json!({"cursor": [0, 0, 3], "commands": commands}).to_string());
    sandbox.run("edit p --replay asked.jsonl");
    proxy(sandbox)
}

#[test]
fn undo_reaches_back_across_restarts_commands_and_a_new_scale() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let start = proxy(&sandbox);
    let with_box = ask(&sandbox, json!([{"add": "box"}, {"name_part": "porch"}]));
    assert_eq!(with_box.parts["porch"].len(), 12);
    sandbox.run("proxy subdivide p");
    assert_eq!(ask(&sandbox, json!(["undo"])), with_box);
    assert_eq!(ask(&sandbox, json!(["undo", "undo", "undo"])), start);
    assert_eq!(ask(&sandbox, json!(["redo", "redo"])), with_box);

    let pick = |x: f64| {
        format!(
            "{}\n{{\"pinch\": false}}\n",
            json!({"cursor": [x, 0, 4], "pinch": true, "buttons": ["left"]})
        )
    };
    sandbox.write("measure.jsonl", pick(-1.0) + &pick(0.0) + r#"{"commands": [{"set_length": 2.0}]}"#);
    sandbox.run("edit p --replay measure.jsonl");
    let doubled: Vec<DVec3> = with_box.vertices.iter().map(|vertex| vertex * 2.0).collect();
    let first_camera = || sandbox.run("info p")["views"][0]["scene_from_camera"][0][3].clone();
    assert_eq!((&proxy(&sandbox).vertices, first_camera()), (&doubled, json!(-0.75)));
    assert_eq!(ask(&sandbox, json!(["undo"])), with_box);
    assert_eq!((first_camera(), &sandbox.run("info p")["metric"]), (json!(-0.375), &json!(false)));
    assert_eq!(ask(&sandbox, json!(["undo", "undo"])), start);
    assert_eq!(ask(&sandbox, json!(["redo", "redo", "redo"])).vertices, doubled);

    // Another program's mesh has no history here.
    sandbox.write("p/proxy.obj", TRIANGLE);
    assert_eq!(ask(&sandbox, json!(["undo"])), start);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_kill_or_a_full_disk_leaves_whole_edits_that_can_be_undone() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let start = proxy(&sandbox);
    sandbox.write("boxes.jsonl", "{\"cursor\": [0, 0, 3], \"commands\": [{\"add\": \"box\"}]}\n".repeat(600));
    for _ in 0..4 {
        let running = sandbox.spawn("edit p --replay boxes.jsonl");
        eventually("a save", || (proxy(&sandbox) != start).then_some(()));
        drop(running);
        assert_eq!(proxy(&sandbox).faces.len() % 12, 1);
        assert_eq!(ask(&sandbox, json!(vec!["undo"; 600])), start);
    }
    let script = format!(
        "trap '' XFSZ; ulimit -f 1; exec {} edit p --replay boxes.jsonl",
        env!("CARGO_BIN_EXE_vergence")
    );
    assert_refused(
        &Command::new("sh").args(["-c", &script]).current_dir(sandbox.path("")).output().unwrap(),
        "cannot write",
    );
    assert_eq!(proxy(&sandbox), start);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn assimp_opens_every_export_and_its_own_come_back() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let mesh = ask(&sandbox, json!([{"add": "cylinder"}]));
    let areas = |mesh: &Mesh| {
        mesh.faces
            .iter()
            .map(|&face| mesh.corners(face))
            .map(|[a, b, c]| (b - a).cross(c - a).length() * (a + b + c))
            .sum::<DVec3>()
    };
    for (ours, theirs) in [("a.glb", "b.obj"), ("a.gltf", "b.ply"), ("a.obj", "b.glb"), ("a.ply", "b.gltf")] {
        sandbox.run(&format!("proxy export p {ours}"));
        let converted = Command::new("assimp")
            .args(["export", ours, theirs, "-ptv"])
            .current_dir(sandbox.path(""))
            .output()
            .unwrap();
        assert!(converted.status.success(), "{ours}");
        let read = vergence::formats::read_mesh(&sandbox.path(theirs)).unwrap();
        assert!(
            read.faces.len() == mesh.faces.len() && areas(&read).distance(areas(&mesh)) < 1e-3,
            "{ours} as {theirs}"
        );
    }
}

/// Clicks on pixels of the left eye with snapping on, and returns the vertex that each click made. With the sparse
/// points left out of it, only the photos can tell.
pub fn click_on(project: &Project, pair: usize, pixels: &[glam::DVec2]) -> Vec<Result<DVec3, String>> {
    let mut editor = project.editor();
    let mut hands = Hands::default();
    hands.commands = vec![
        editor::Command::GoTo(pair),
        editor::Command::SelectAll,
        editor::Command::Delete,
        editor::Command::Snapping,
    ];
    editor.update(&hands);
    let viewpoint = *editor.viewpoint();
    let click = |&pixel: &glam::DVec2| {
        hands.cursor = Some(viewpoint.eyes[0].ray(pixel).at(viewpoint.screen_depth));
        hands.flat = true;
        for (pinch, commands) in [
            (false, vec![editor::Command::SelectAll, editor::Command::Delete]),
            (true, vec![]),
            (false, vec![]),
        ] {
            hands.pinch = pinch;
            hands.commands = commands;
            editor.update(&hands);
        }
        editor.proxy().mesh().vertices.first().copied().ok_or_else(|| editor.message().to_owned())
    };
    pixels.iter().map(click).collect()
}

#[test]
#[ignore = "needs ../shared/data"]
fn snapping_finds_the_points_that_colmap_did() {
    for scene in ["church-facade", "snow-tree"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("import {} p", shared(&format!("scenes/{scene}"))));
        let mut project = Project::open(&sandbox.path("p")).unwrap();
        let viewpoint = project.viewpoints()[12];
        let eye = viewpoint.eyes[0];
        let view = &mut project.capture.views[viewpoint.photos[0].unwrap()];
        // Every fifth point is withheld, and then clicked on.
        let withheld: Vec<_> = view
            .observations
            .extract_if(.., |seen| seen.point % 5 == 0)
            .map(|seen| project.capture.points[seen.point as usize].position)
            .collect();
        let (truths, pixels): (Vec<DVec3>, Vec<_>) =
            withheld.into_iter().filter_map(|point| Some((point, eye.sees(point)?))).unzip();
        let errors: Vec<f64> = (click_on(&project, 12, &pixels).into_iter().zip(&truths))
            .filter_map(|(found, &truth)| Some((eye.depth(found.ok()?) / eye.depth(truth) - 1.0).abs()))
            .collect();
        let good = errors.iter().filter(|&&error| error < 0.02).count();
        println!("{scene}: of {} clicks, {} placed a vertex, {good} within 2 %", truths.len(), errors.len());
        assert!(errors.len() * 10 >= truths.len() * 8 && good * 10 >= errors.len() * 9);
    }
}
