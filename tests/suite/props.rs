//! `calibrate prop`, `calibrate screen` and `calibrate plan`.

use glam::{DQuat, DVec3, dvec3};
use serde_json::{Value, json};
use vergence::calibration::Screen;
use vergence::geometry::Rigid;

use crate::harness::{Sandbox, parse, quoted, repository};

const TIP: DVec3 = dvec3(0.01, 0.14, -0.02);
const DIMPLE: DVec3 = dvec3(0.4, -0.2, 0.9);

/// Ten seconds at 100 Hz of a body named `stick`, with its tip and its turn at each moment, and a marker beside it.
fn take(sandbox: &Sandbox, name: &str, motion: impl Fn(f64) -> (DVec3, DVec3, f64)) {
    let line = |frame: u32| {
        let t = f64::from(frame) / 100.0;
        let (tip, turn, gap) = motion(t);
        let tremor = dvec3(977.0, 1213.0, 1571.0).map(|rate| (rate * t).sin()) * 2e-4;
        let rotation = DQuat::from_scaled_axis(turn);
        let position = tip - rotation * TIP + tremor;
        let markers = json!({"thumb": tip, "finger": tip + DVec3::X * gap + tremor});
        json!({
            "frame": frame, "time_s": t, "bodies": {"stick": {"position": position, "rotation": rotation}},
            "markers": markers, "unlabeled": [],
        })
    };
    sandbox.write(name, (0..1000).map(|frame| format!("{}\n", line(frame))).collect::<String>());
}

fn swivel(t: f64) -> DVec3 {
    dvec3((1.9 * t).sin(), (0.7 * t).sin(), (1.3 * t).cos()) * 0.5
}

/// The tip is lowered into a dimple and swivelled there, while the jaws open and close.
pub fn swivel_and_pinch(sandbox: &Sandbox, name: &str) {
    let jaws = |t: f64| 0.02 + 0.04 * (3.0 * (2.0 * t).sin()).clamp(0.0, 1.0);
    take(sandbox, name, |t| (DIMPLE + DVec3::Z * (1.5 - t).max(0.0) * 0.2, swivel(t), jaws(t)));
}

/// The tip rests on each corner of the screen that is returned.
pub fn touch_the_corners(sandbox: &Sandbox, name: &str) -> Screen {
    let screen = Screen::read(&repository("calibration/screen.toml")).unwrap();
    let stops = [(0.0, 0.0), (-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (0.1, 0.1)]
        .map(|(x, y)| screen.tracker_from_screen * dvec3(x * screen.width, y * screen.height, 0.0));
    let tour = |t: f64| {
        stops[(t / 2.0) as usize].lerp(stops[(t / 2.0) as usize + 1], (t % 2.0 - 0.5).clamp(0.0, 0.5) * 2.0)
    };
    take(sandbox, name, |t| (tour(t), swivel(t), 0.06));
    screen
}

#[test]
fn a_pivoted_tip_and_a_learnt_pinch_then_find_a_screen() {
    let sandbox = Sandbox::new();
    swivel_and_pinch(&sandbox, "pivot.take");
    let found = sandbox.run("calibrate prop pivot.take -o stick.toml");
    assert!(
        parse::<DVec3>(&found["tip"]).distance(TIP) < 2e-4
            && parse::<DVec3>(&found["pivot"]).distance(DIMPLE) < 2e-4,
        "{found}"
    );
    let pinch = sandbox.run("calibrate prop pivot.take --rig stick.toml --jaws thumb finger -o stick.toml");
    assert!(
        (parse::<f64>(&pinch["closed"]) - 0.02).abs() < 5e-4
            && (parse::<f64>(&pinch["open"]) - 0.06).abs() < 5e-4
    );

    let truth = touch_the_corners(&sandbox, "corners.take");
    sandbox.run("calibrate screen corners.take --rig stick.toml -o screen.toml");
    let screen = Screen::read(&sandbox.path("screen.toml")).unwrap();
    let error: Rigid = screen.tracker_from_screen.inverse() * truth.tracker_from_screen;
    assert!(
        (screen.width - truth.width).abs() < 2e-3 && (screen.height - truth.height).abs() < 2e-3,
        "{screen:?}"
    );
    assert!(error.translation.length() < 2e-3 && error.rotation.xyz().length() < 2e-3, "{error:?}");

    take(&sandbox, "still.take", |_| (DIMPLE, DVec3::X, 0.03));
    let earlier = sandbox.read("stick.toml");
    sandbox.refuses("calibrate prop still.take -o stick.toml", "not swivelled enough");
    sandbox.refuses("calibrate prop corners.take -o stick.toml", "hold the tip in a dimple");
    sandbox.refuses("calibrate prop still.take --jaws thumb finger -o stick.toml", "close and open");
    sandbox
        .refuses("calibrate screen still.take --rig stick.toml -o screen.toml", "found 1 of the 4 corners");
    assert_eq!(sandbox.read("stick.toml"), earlier);
}

#[test]
fn the_plan_reproduces_the_published_budget() {
    let plan = Sandbox::new().run("calibrate plan");
    let published = [
        ("tracker_resolution_deg", 7.8e-4),
        ("pixel_angle_deg", 0.065),
        ("least_spacing", 6e-3),
        ("fastest_turn_deg_s", 6.5),
        ("fastest_move_m_s", 0.34),
    ];
    for (key, figure) in published {
        assert!((parse::<f64>(&plan[key]) / figure - 1.0).abs() < 0.01, "{key}: {plan}");
    }
}

#[test]
fn watching_with_a_calibration_streams_the_camera() {
    let sandbox = Sandbox::new();
    let path = repository("calibration/rig.toml");
    take(&sandbox, "walk.take", |t| (DVec3::X * t, DVec3::Z * t, 0.0));
    let mount = vergence::calibration::RigCalibration::read(&path).unwrap().rig_from_camera;
    let pose = |body: &Value| Rigid::new(parse(&body["rotation"]), parse(&body["position"]));
    let frames =
        sandbox.run_lines(&format!("track watch walk.take --frames 50 --calibration {}", quoted(&path)));
    let error =
        (pose(&frames[49]["bodies"]["stick"]) * mount).inverse() * pose(&frames[49]["bodies"]["camera"]);
    assert!(error.translation.length() < 1e-9 && error.rotation.xyz().length() < 1e-9);
}
