//! Recorded hands, as scripts write them.

use glam::dvec3;
use serde_json::json;
use vergence::project::Project;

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
