//! A lab's calibration, on known truth: what it was given is tested, and it can be checked each morning.

use glam::{DQuat, DVec3, UVec2, dvec3};
use serde_json::{Value, json};
use vergence::calibration::write_lens;
use vergence::geometry::{Lens, Rigid};
use vergence::tracking::Rig;

use crate::harness::{Sandbox, keep, parse};
use crate::waved_rig::{MARKERS, Wave, camera_at, camera_list, mount, photograph};

const CALIBRATE: &str = "calibrate rig --rig-poses wave.take --camera-poses camera.txt --metric -o rig.toml";

/// With `wave.take`, and a `camera.txt` that begins 2 s into it.
fn recorded(wave: Wave) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("wave.take", wave.take());
    sandbox.write("camera.txt", camera_list(wave.start + 2.0, wave.seconds - 4.0, 1.0, 1.0));
    sandbox
}

#[track_caller]
fn assert_mount(found: &Value) {
    let miss = parse::<Rigid>(&found["rig_from_camera"]).translation.distance(mount().translation);
    assert!(miss < 0.001, "{miss}: {found}");
}

#[test]
fn the_lens_stays_put_when_its_body_is_learnt_again_and_moved_markers_are_refused() {
    let monday = Wave { has_body: false, ..Wave::new(0.0, 20.0) };
    let sandbox = recorded(monday);
    sandbox.run("track learn wave.take --body camera_rig -o body.toml");
    sandbox.run(&format!("{CALIBRATE} --rig body.toml"));
    let watch = |rig: &str| format!("track watch wave.take --rig {rig} --calibration rig.toml --frames 1");
    let lens_miss = |rig: &str| {
        let found = &sandbox.run(&watch(rig))["bodies"]["camera"]["position"];
        parse::<DVec3>(found).distance(camera_at(0.0).translation)
    };
    assert!(lens_miss("body.toml") < 0.001 && !sandbox.says(&watch("body.toml")).contains("note"));

    let mut tuesday = Wave { start: 33.0, seconds: 4.0, ..monday };
    tuesday.markers.reverse();
    sandbox.write("tuesday.take", tuesday.take());
    let learn = "track learn tuesday.take --body camera_rig";
    sandbox.run(&format!("{learn} -o other.toml --origin m2 --axes m2,m4,m5"));
    let places: Vec<DVec3> = Rig::read(&sandbox.path("other.toml")).unwrap().bodies()[0]
        .markers()
        .map(|marker| marker.1)
        .collect();
    assert!(
        places[1] == DVec3::ZERO
            && places[3].x > 0.05
            && places[3].with_x(0.0).length() < 1e-5
            && places[4].z.abs() < 1e-5
    );
    assert!(
        lens_miss("other.toml") < 0.001 && sandbox.says(&watch("other.toml")).contains("its axes differ")
    );
    assert!(sandbox.says(&format!("{learn} -o body.toml")).contains("replaces the earlier camera_rig"));
    assert!(lens_miss("body.toml") < 0.001 && !sandbox.says(&watch("body.toml")).contains("note"));
    sandbox.refuses(&format!("{learn} -o rig.toml"), "not a rig file");

    tuesday.markers[0] += DVec3::X * 0.005;
    sandbox.write("tuesday.take", tuesday.take());
    assert!(sandbox.says(&format!("{learn} -o body.toml")).contains("must be made again"));
    sandbox.refuses(&watch("body.toml"), "markers have moved");

    let calibration = sandbox.read("rig.toml");
    sandbox.write("rig.toml", calibration.split("[layout]").next().unwrap());
    assert!(sandbox.says(&watch("other.toml")).contains("no marker layout"));
}

#[test]
fn a_body_that_the_tracker_itself_redefines_is_allowed_for() {
    let sandbox = recorded(Wave::new(0.0, 20.0));
    assert_mount(&sandbox.run(CALIBRATE));
    let new_from_old = Rigid::new(DQuat::from_rotation_x(0.8), dvec3(0.03, 0.0, -0.02));
    let markers = MARKERS.map(|place| new_from_old * place);
    sandbox.write("new.take", Wave { markers, mount: new_from_old * mount(), ..Wave::new(40.0, 2.0) }.take());
    let frames = sandbox.run_lines("track watch new.take --calibration rig.toml");
    for (frame, time) in [(0, 40.0), (150, 41.5)] {
        assert!(
            parse::<DVec3>(&frames[frame]["bodies"]["camera"]["position"])
                .distance(camera_at(time).translation)
                < 0.001
        );
    }
}

#[test]
fn a_wrong_scale_rate_or_offset_is_named_with_the_value_that_fits() {
    let sandbox = recorded(Wave::new(0.0, 60.0));
    let solve = |pace: f64, scale: f64, flags: &str| {
        sandbox.write("camera.txt", camera_list(2.0, 45.0, pace, scale));
        sandbox.run(&format!("{CALIBRATE} {flags}"))
    };
    let warns =
        |found: &Value, expected: &str| assert!(found["warnings"].to_string().contains(expected), "{found}");
    let honest = solve(1.0, 1.0, "");
    assert!(honest["warnings"] == json!([]) && honest["clock_drift_ppm"].is_null(), "{honest}");
    warns(&solve(1.0, 1.04, ""), "scale 1.040");
    warns(&solve(1.0, 1.0, "--time-offset 2.02"), "offset of 2.000");
    sandbox.refuses(&format!("{CALIBRATE} --time-offset 3"), "offset of 2.000");
    for (pace, named) in [(1.2, "120 Hz and not 100"), (1.001, "24/23.976"), (0.5, "50/100")] {
        let found = solve(pace, 1.0, "");
        assert_mount(&found);
        warns(&found, named);
    }
    let drifting = solve(1.0002, 1.0, "");
    assert!(
        (parse::<f64>(&drifting["clock_drift_ppm"]) - 200.0).abs() < 10.0
            && drifting["warnings"] == json!([])
    );
}

/// The kinds of the faults that a check finds. It must fail just when there are some.
fn faults(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let output = sandbox.command(&format!("calibrate check rig.toml --json {flags}")).output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    println!("{found}");
    let kinds: Vec<String> =
        found["faults"].as_array().unwrap().iter().map(|fault| parse(&fault["kind"])).collect();
    assert!(found["holds"] == kinds.is_empty() && output.status.code() == Some((!kinds.is_empty()).into()));
    assert!(found["held_out"]["position_mm"]["median"].is_number());
    kinds
}

#[test]
fn a_check_of_five_seconds_tells_a_slip_from_a_clock_and_from_moved_markers() {
    let sandbox = recorded(Wave::new(0.0, 30.0));
    sandbox.run(CALIBRATE);
    let check = |wave: Wave, lead: f64, pace: f64| {
        sandbox.write("morning.take", wave.take());
        sandbox.write("morning.txt", camera_list(wave.start + lead, 5.0, pace, 1.0));
        faults(&sandbox, "--rig-poses morning.take --camera-poses morning.txt --metric")
    };
    for start in [100.0, 117.0, 140.0] {
        let morning = Wave::new(start, 10.0);
        let slipped = |turn: DVec3, shift| Wave {
            mount: mount() * Rigid::new(DQuat::from_scaled_axis(turn), shift),
            ..morning
        };
        assert_eq!(check(morning, 2.0, 1.0), [""; 0]);
        assert_eq!(check(morning, 0.7, 1.0), [""; 0]);
        assert_eq!(check(slipped(DVec3::Y * 0.01, DVec3::ZERO), 2.0, 1.0), ["slip"]);
        assert_eq!(check(slipped(DVec3::ZERO, DVec3::X * 0.008), 2.0, 1.0), ["slip"]);
        assert_eq!(check(morning, 2.04, 1.0), ["clock"]);
        assert_eq!(check(morning, 0.7, 25.0 / 24.0), ["clock"]);
    }
    let mut bumped = Wave::new(100.0, 10.0);
    bumped.markers[3].z += 0.006;
    assert_eq!(check(bumped, 2.0, 1.0), ["markers"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_board_on_video_gives_a_report_shows_a_zoom_and_is_drawn_on() {
    const BOARD: &str = "--rig-poses wave.take --board 8x5";
    let sandbox = recorded(Wave::new(0.0, 16.0));
    let lens = |focal: f64| Lens::pinhole(UVec2::new(640, 480), focal);
    write_lens(&sandbox.path("lens.toml"), &lens(620.0)).unwrap();
    let film = |name: &str, focal: f64, start: u32, frames: u32| {
        for frame in 0..frames {
            let photo = photograph(lens(focal), f64::from(start) + f64::from(frame) / 5.0);
            photo.save(sandbox.path(&format!("{name}{frame}.png"))).unwrap();
        }
        sandbox.ffmpeg(&format!(
            "-r 5 -i {name}%d.png -crf 10 -pix_fmt yuv420p -timecode 10:00:{start:02}:00 {name}.mov"
        ));
    };
    film("wave", 620.0, 1, 40);
    let calibrate = format!(
        "calibrate rig {BOARD} --camera-poses wave.mov --lens lens.toml -o rig.toml --report rig.html"
    );
    assert!(sandbox.says(&format!("{calibrate} --square 48mm")).contains("mm fits, not 48.00"));
    let found = sandbox.run(&format!("{calibrate} --square 50mm"));
    assert!(
        parse::<Rigid>(&found["rig_from_camera"]).translation.distance(mount().translation) < 0.003,
        "{found}"
    );
    let report = sandbox.read("rig.html");
    std::fs::write(format!("{}/rig.html", env!("CARGO_TARGET_TMPDIR")), &report).unwrap();
    for expected in
        ["wave.take", "wave.mov", " UTC", "640 × 480", "pan, tilt, roll", "Single points", "by timecode"]
    {
        assert!(report.contains(expected), "{expected}");
    }
    assert!(!report.contains(" 0.0 mm") && !report.contains("NaN"));

    film("same", 620.0, 10, 20);
    film("zoomed", 645.0, 10, 20);
    let check = |flags: &str| faults(&sandbox, &format!("{BOARD} --square 50mm --camera-poses {flags}"));
    assert_eq!(check("same.mov --overlay drawn"), [""; 0]);
    assert_eq!(check("zoomed.mov --overlay drawn.mp4"), ["lens"]);
    let drawn = sandbox.picture("drawn/00005.overlay.jpg");
    keep("overlay", &drawn);
    let camera = vergence::geometry::Camera { lens: lens(620.0), scene_from_camera: camera_at(11.0) };
    let corner = camera.project(dvec3(0.1, 0.15, 0.0)).unwrap().as_uvec2();
    let [red, green, _] = drawn[(corner.x, corner.y)].0;
    assert!(red > green.saturating_add(80) && sandbox.path("drawn.mp4").exists(), "{red} {green}");
}
