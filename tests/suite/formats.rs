//! What users have stored must open in every later version. `tests/fixtures/format-1` is generated, and never changes.

use glam::{DVec3, dvec3};
use serde_json::json;
use vergence::calibration::{RigCalibration, Screen, read_lens};
use vergence::project::{DetailState, Project};
use vergence::station::Setup;
use vergence::tracking::{Rig, Take};

use crate::harness::{Sandbox, psnr, repository};

fn format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&repository("tests/fixtures/format-1"), "");
    sandbox
}

#[test]
fn projects_of_format_1_open_whole_and_look_as_they_did() {
    let sandbox = format_1();
    let project = Project::open(&sandbox.path("project")).unwrap();
    let figures = &project.figures;
    let tuning = &project.lumigraph.tuning;
    assert_eq!((project.capture.views.len(), project.capture.points.len(), project.pairs.len()), (5, 12, 4));
    assert_eq!(
        (figures.objects.len(), figures.cuts.len(), figures.bends.len(), figures.lights.len()),
        (1, 3, 1, 2)
    );
    assert!(
        project.is_metric
            && tuning.k == 3
            && tuning.is_per_vertex()
            && project.proxy.parts.contains_key("wall")
    );
    for (flags, picture) in [
        ("project --view 2 --keep 50%", "project"),
        ("packed --view 2", "project"),
        ("figure --size 96x64", "figure"),
    ] {
        assert!(psnr(&sandbox.render(flags), &sandbox.picture(&format!("{picture}.png"))) > 32.0, "{flags}");
    }
    sandbox.run("proxy redo project");
    assert_eq!(
        Project::open(&sandbox.path("project")).unwrap().proxy.faces.len(),
        4 * project.proxy.faces.len()
    );
    while sandbox.command("proxy undo project").output().unwrap().status.success() {}
    assert!(Project::open(&sandbox.path("project")).unwrap().figures.is_empty());
    assert_eq!(sandbox.run("edit project --replay hands.jsonl")["vertices"], 12);
}

#[test]
fn the_other_files_of_format_1_open_whole() {
    let sandbox = format_1();
    let frames = Take::read(&sandbox.path("walk.take"), Default::default()).unwrap().frames;
    assert_eq!(
        (frames.len(), frames[1].pose("Wand").unwrap().translation, frames[1].pose("Head")),
        (2, dvec3(0.1, 0.2, 1.3), None)
    );
    assert_eq!(
        (frames[1].markers[0].position, frames[1].unlabeled.len(), frames[1].buttons[0].1),
        (Some(DVec3::Z), 1, true)
    );
    assert_eq!(Rig::read(&sandbox.path("rig.toml")).unwrap().bodies()[0].markers().len(), 5);
    assert_eq!(Setup::read(&sandbox.path("station.toml")).unwrap().rig().bodies().len(), 1);
    let lens = read_lens(&sandbox.path("lens.toml")).unwrap();
    assert_eq!(RigCalibration::read(&sandbox.path("calibration.toml")).unwrap().lens, Some(lens));
    assert!(Screen::read(&sandbox.path("screen.toml")).unwrap().width > 0.0);
}

/// These files came after the first release. They are optional, so the format's number is the same.
#[test]
fn the_files_that_were_added_to_format_1_open_whole() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&repository("tests/fixtures/format-1-additions"), "");
    let project = Project::open(&sandbox.path("project")).unwrap();
    let figures = &project.figures;
    assert!(figures.surroundings.is_some() && figures.mirror.is_some());
    assert!(figures.objects.values().any(|object| object.copycat_plane.is_some()));
    assert_eq!(project.capture.background, [0x20; 3]);
    assert_eq!(project.detail_state().unwrap(), DetailState::Current);
    assert!((project.path_cameras("tour", 10.0, None).unwrap()[0].centre().x + 0.1278).abs() < 1e-6);
    assert_eq!(project.rankings().unwrap().len(), 2);
    assert!(sandbox.says("views project").contains("3.png"));
    assert_eq!(sandbox.run("study analyze study --resamplings 2")["answers"], 2);
    let calibration = RigCalibration::read(&sandbox.path("calibration.toml")).unwrap();
    assert_eq!(calibration.layout.unwrap().markers().len(), 5);
}

#[test]
fn the_added_masks_refined_poses_and_kinds_of_history_open_whole() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&repository("tests/fixtures/format-1-additions/edited"), "p");
    let masked = || sandbox.run("views p")["masked"].clone();
    let first_centre = || Project::open(&sandbox.path("p")).unwrap().capture.views[0].camera.centre();
    assert_eq!(masked(), json!(["1.png", "2.png"]));
    assert_eq!(sandbox.run("poses restore p")["restored"], true);
    assert!(first_centre().distance(dvec3(-0.256, -0.04, 0.0)) < 1e-9);

    // The history has a scaling, a stroke of the mask brush, a camera path and a working frame.
    for _ in 0..4 {
        sandbox.run("proxy undo p");
    }
    assert!(first_centre().distance(dvec3(-0.128, -0.02, 0.0)) < 1e-9);
    assert_eq!(masked(), json!(["1.png"]));
    assert!(!sandbox.read("p/paths.toml").contains("tour"));
    assert!(!sandbox.read("p/frame.toml").contains("origin"));
}
