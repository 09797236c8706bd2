//! What a new user does first, with nothing installed but Vergence and a Vulkan driver. `scripts/windows` runs these.

use std::process::Command;

use glam::DVec3;
use serde_json::Value;
use vergence::project::{Project, ProjectWriter};

use crate::harness::{Sandbox, json_lines, parse, psnr};
use crate::wall::Wall;

/// The program, where it can open a window: on a private X server under Linux, and elsewhere on the desktop.
fn in_a_window(sandbox: &Sandbox, line: &str) -> Value {
    let run = |command: &mut Command| json_lines(&command.output().unwrap()).remove(0);
    if cfg!(target_os = "linux") {
        run(&mut crate::screen::Screen::new().command(sandbox, line))
    } else {
        run(sandbox.command(line).arg("--json"))
    }
}

#[test]
fn the_demo_is_made_and_opens() {
    let sandbox = Sandbox::new();
    assert_eq!(in_a_window(&sandbox, "demo --frames 3")["frames"], 3);
    assert_eq!(Project::open(&sandbox.path("vergence-demo")).unwrap().capture.views.len(), 40);
}

#[test]
fn a_capture_is_imported_edited_rendered_and_opened() {
    let sandbox = Wall::default().film();
    let project = "'my scans/église'";
    assert_eq!(sandbox.run(&format!("import scene {project}"))["pairs"], 6);
    assert_eq!(sandbox.run(&format!("proxy plane {project}"))["vertices"], 4);

    sandbox.write("hands.jsonl", "{\"t\": 0, \"cursor\": [0, 0, 3], \"commands\": [\"add_vertex\"]}\r\n");
    assert_eq!(sandbox.run(&format!("edit {project} --replay hands.jsonl"))["vertices"], 5);
    assert_eq!(sandbox.run(&format!("proxy undo {project}"))["vertices"], 4);
    let writer = ProjectWriter::open(&sandbox.path("my scans/église")).unwrap();
    sandbox.refuses(&format!("proxy redo {project}"), "being changed by another Vergence");
    drop(writer);

    // The second picture replaces the first.
    for view in [2, 3] {
        let photo = Wall::default().photo(DVec3::X * 0.125 * f64::from(view - 3));
        assert!(psnr(&sandbox.render(&format!("{project} --view {view} --show lumigraph")), &photo) > 35.0);
    }
    assert_eq!(in_a_window(&sandbox, &format!("open {project} --stereo anaglyph --frames 3"))["frames"], 3);
}

#[test]
fn a_take_is_streamed_over_loopback_and_recorded() {
    let sandbox = Sandbox::new();
    let line = |frame: u32| {
        let wand = format!(r#"{{"position": [{frame}, 0, 0], "rotation": [0, 0, 0, 1]}}"#);
        format!(
            r#"{{"frame": {frame}, "rate_hz": 50, "bodies": {{"Wand": {wand}}}, "markers": {{}}, "unlabeled": []}}"#
        ) + "\n"
    };
    sandbox.write("walk.take", (1..=50).map(line).collect::<String>());
    let udp = format!("vicon-udp://127.0.0.1:{}", crate::harness::free_udp_port());
    for url in ["vicon://127.0.0.1:0", &udp] {
        let mut server = sandbox.spawn(&format!("track serve walk.take --loop --as {url}"));
        let announcement = server.await_log("Serving");
        let url = announcement.rsplit(' ').next().unwrap();
        assert_eq!(sandbox.run(&format!("track record {url} --frames 10 -o heard.take"))["frames"], 10);
        let frames = sandbox.run_lines("track watch heard.take");
        let places: Vec<f64> =
            frames.iter().map(|frame| parse(&frame["bodies"]["Wand"]["position"][0])).collect();
        assert!(places.iter().all(|x| (1.0..=50.0).contains(x)) && places[0] != places[9], "{places:?}");
    }
    assert!(sandbox.path("heard.1.take").exists());
}

#[test]
fn the_doctor_names_this_systems_remedies() {
    let sandbox = Sandbox::new();
    let report =
        json_lines(&sandbox.command("doctor --json").env("PATH", sandbox.path("")).output().unwrap())
            .remove(0);
    let manager = match std::env::consts::OS {
        "windows" => "winget install",
        "macos" => "brew install",
        _ => "apt install",
    };
    assert!(parse::<String>(&report["ffmpeg"]["remedy"]).contains(manager), "{report}");
    // Windows has no loader but the one that is linked in.
    assert!(!(cfg!(windows) && report["openxr"].to_string().contains("loader is missing")), "{report}");
}
