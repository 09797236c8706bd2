//! The small files of `../shared/cases/lab`, each with the value that is known to be right.

use glam::{DVec3, dvec2, dvec3};
use serde_json::{Value, json};
use vergence::calibration::read_lens;
use vergence::geometry::Rigid;

use crate::harness::{Sandbox, parse, repository};

fn cases() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&repository("../shared/cases/lab"), "");
    sandbox
}

#[track_caller]
fn assert_at(found: &Value, expected: DVec3, within: f64) {
    assert!(parse::<DVec3>(found).distance(expected) < within, "{found}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_takes_give_their_known_values() {
    let sandbox = cases();
    let watch = |file: &str| sandbox.run_lines(&format!("track watch {file}"));
    for case in ["c3d-all-missing", "c3d-analog-count"] {
        assert_at(&watch(&format!("{case}/take.c3d"))[3]["markers"]["B"], dvec3(0.403, 0.5, 0.6), 1e-6);
    }
    assert!(sandbox.says("track watch c3d-analog-count/take.c3d").contains("disagree on the analog"));
    for file in ["qualisys-tsv/take.tsv", "trc-doubled-tabs/take.trc"] {
        let first = &watch(file)[0];
        assert_at(&first["markers"]["B"], dvec3(0.4, 0.5, 0.6), 1e-9);
        assert_eq!(first["rate_hz"], 100.0);
    }
    assert_at(
        &watch("trc-thousands-spaces/take.trc")[0]["markers"]["B"],
        dvec3(1.4005, 1.5005, 1.6005),
        1e-9,
    );
    let motive = &watch("motive-1.21/take.csv")[1];
    assert_at(&motive["bodies"]["Cam"]["position"], dvec3(0.51, 1.5, -0.25), 1e-9);
    assert_eq!(
        json!([motive["bodies"]["Cam"]["residual"], motive["unlabeled"]]),
        json!([0.0002, [[1.0, 2.0, 3.0]]])
    );

    let body = |file: &str| watch(file)[0]["bodies"]["body"].clone();
    assert_at(&body("list-header-units/mm.csv")["position"], dvec3(1.0, 2.0, 1.5), 1e-9);
    assert!((parse::<f64>(&body("list-header-units/deg.csv")["rotation"][2]) - 0.0262).abs() < 1e-4);
    assert_eq!(body("tum-comment/a.txt")["rotation"], json!([0.0, 0.0, 0.6, 0.8]));
    assert!((parse::<f64>(&watch("ros-csv/pose.csv")[1]["time_s"]) - 1_700_000_000.01).abs() < 1e-6);
    assert!(sandbox.says("track report never-posed/take.take").contains("kinematic fit"));
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_rigs_and_lenses_give_their_known_values() {
    let sandbox = cases();
    let line = |case: &str, rig: &str, camera: &str| {
        format!("calibrate rig -o out.toml --metric --rig-poses {case}/{rig} --camera-poses {case}/{camera}")
    };
    for (case, rig, camera) in [
        ("euler-list", "named.csv", "camera.csv"),
        ("euler-list", "rig.csv --rig-columns 'x y z roll pitch yaw'", "camera.csv"),
        ("matrix-on-four-lines", "poses", "camera.csv"),
        ("wrong-rate", "rig.txt", "camera.txt"),
    ] {
        let mount: Rigid = parse(&sandbox.run(&line(case, rig, camera))["rig_from_camera"]);
        assert_at(&json!(mount.translation), dvec3(0.012, 0.085, -0.11), 0.001);
    }
    sandbox.refuses(&line("euler-list", "rig.csv", "camera.csv"), "Euler");
    assert!(sandbox.says(&line("wrong-rate", "rig.txt", "camera.txt")).contains("100/120"));
    assert!(sandbox.says(&line("wrong-square", "rig.csv", "camera.csv")).contains("scale 1.25"));

    for day in ["monday", "tuesday"] {
        sandbox.run(&format!("track learn relearned-body/{day}.take --body camera -o {day}.toml"));
    }
    sandbox.run(&line("relearned-body", "monday.take --rig monday.toml --stills", "camera.csv"));
    let frame = sandbox
        .run("track watch relearned-body/monday.take --rig tuesday.toml --calibration out.toml --frames 1");
    assert_at(&frame["bodies"]["camera:lens"]["position"], dvec3(1.5476, 1.2058, 0.9104), 2e-4);

    let [opencv, kalibr] =
        ["opencv.xml", "kalibr.yaml"].map(|file| read_lens(&sandbox.path("lens-files").join(file)).unwrap());
    assert!(opencv == kalibr && opencv.principal == dvec2(482.5, 266.5));
}
