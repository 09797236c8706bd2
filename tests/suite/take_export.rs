//! Takes and calibrated cameras in other programs' formats, as those programs read them.

use glam::{DVec3, dvec3};
use serde_json::{Value, json};
use vergence::geometry::Rigid;

use crate::harness::{Sandbox, parse};
use crate::waved_rig::{MARKERS, Wave, camera_at, mount};

/// A second and a frame of the waved rig. Frame 30 never came, and marker E has a name that is a formula.
fn exported(extension: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let take = Wave::new(0.0, 1.015).take().replace("rig:E", "=E 1");
    let lines: Vec<&str> = take.lines().filter(|line| !line.starts_with(r#"{"frame":30,"#)).collect();
    sandbox.write("in.take", lines.join("\n"));
    let calibration = json!({
        "body": "rig", "rig_from_camera": mount(), "tracker_from_scene": Rigid::IDENTITY, "scale": 1,
        "time_offset_s": 0,
    });
    sandbox.write("rig.json", calibration.to_string());
    sandbox.run(&format!("track record in.take --calibration rig.json -o out.{extension}"));
    sandbox
}

#[track_caller]
fn assert_near(found: DVec3, expected: DVec3) {
    assert!(found.distance(expected) < 0.001, "{found} is not {expected}");
}

fn marker_at(marker: usize, time: f64) -> DVec3 {
    camera_at(time) * mount().inverse() * MARKERS[marker]
}

#[test]
fn what_is_written_is_read_back_and_replaces_nothing() {
    for extension in ["c3d", "trc", "csv", "tum"] {
        let sandbox = exported(extension);
        let frames = sandbox.run_lines(&format!("track watch out.{extension}"));
        let last = frames.last().unwrap();
        let lens = [
            &last["markers"]["camera_origin"],
            &last["bodies"]["camera"]["position"],
            &last["bodies"]["body"]["position"],
        ];
        assert_near(
            parse(lens.into_iter().find(|found| !found.is_null()).unwrap()),
            camera_at(1.0).translation,
        );
        assert!((parse::<f64>(&last["time_s"]) - parse::<f64>(&frames[0]["time_s"]) - 1.0).abs() < 1e-6);
        assert!(!sandbox.says(&format!("track report out.{extension}")).contains("disagree"));
        sandbox.run(&format!("track record in.take -o out.{extension}"));
        assert!(sandbox.path(&format!("out.1.{extension}")).exists());
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn ezc3d_a_trc_reader_pandas_and_evo_read_the_same_motion() {
    let millimetres = |point: &Value| parse::<DVec3>(point) / 1000.0;
    let c3d = exported("c3d").ask_peer("c3d_points.py out.c3d");
    let trc = exported("trc").ask_peer("trajectory.py out.trc");
    assert_eq!(
        json!([trc["rate"], trc["unit"], c3d["rig:B"][30], trc["points"]["rig:B"][30][0]]),
        json!([100.0, "mm", null, null])
    );
    for (points, formula) in [(&c3d, "=E 1"), (&trc["points"], "'=E_1")] {
        assert_near(millimetres(&points[formula][100]), marker_at(4, 1.0));
        assert_near(millimetres(&points["camera_z"][50]), camera_at(0.5) * dvec3(0.0, 0.0, 0.1));
    }

    let row = &exported("csv").ask_peer("trajectory.py out.csv")[99];
    let place =
        |name: &str| DVec3::from(["x", "y", "z"].map(|axis| parse(&row[format!("{name} {axis} [m]")])));
    assert_near(place("'=E 1"), marker_at(4, 1.0));
    assert_near(place("camera"), camera_at(parse(&row["time [s]"])).translation);

    let tum = exported("tum").ask_peer("trajectory.py out.tum");
    assert!(tum["is_valid"] == true && tum["times"][99] == 1.0);
    assert_near(parse::<Rigid>(&tum["poses"][99]) * DVec3::ONE * 0.3, camera_at(1.0) * DVec3::ONE * 0.3);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn blender_plays_the_camera_the_body_and_the_markers() {
    let sandbox = exported("glb");
    let scene = sandbox.ask_blender("out.glb 1 1");
    let rig = camera_at(1.0) * mount().inverse();
    assert_near(parse(&scene["rig:A"]["ends"][1]), marker_at(0, 1.0));
    assert_near(parse(&scene["rig"]["ends"][1]), rig.translation);
    assert!(
        parse::<DVec3>(&scene["rig"]["last_axes"][2]).distance(rig.rotation * DVec3::Z) < 0.002,
        "{scene}"
    );
    assert_near(parse(&scene["camera"]["ends"][0]), camera_at(0.0).translation);
    // Blender's cameras look down their -z.
    assert!(
        parse::<DVec3>(&scene["camera"]["last_axes"][2]).distance(camera_at(1.0).rotation * -DVec3::Z)
            < 0.002,
        "{scene}"
    );
    assert!(scene["camera"]["type"] == "CAMERA" && scene["camera"]["seconds"] == 1.0, "{scene}");
}
