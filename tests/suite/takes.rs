//! Real takes, and rigid bodies in them.

use std::collections::HashMap;

use glam::{DQuat, DVec3, dvec3};
use vergence::tracking::{Assumptions, Frame, Recorder, Rig, Take, Up};

use crate::harness::{Sandbox, parse, repository, shared, shared_path};

fn read(name: &str) -> Vec<Frame> {
    Take::read(&shared_path("tracking").join(name), Assumptions::default()).unwrap().frames
}

#[test]
#[ignore = "needs ../shared/data"]
fn every_take_has_the_frames_and_gaps_that_other_readers_found() {
    let eb015 = ["pi", "pr", "vi", "vr", "si", "sr"].map(|encoding| format!("c3d/Eb015{encoding}.c3d"));
    let same_trial = eb015
        .iter()
        .map(String::as_str)
        .chain(["c3d/TESTDPI.c3d"])
        .map(|name| (name, 450, 1, 50.0, 26, 226, "RFT1", dvec3(248.583, 226.833, 37.417)));
    let others = [
        ("c3d/Capture0004.c3d", 453, 389, 240.0, 18, 60, "r_shoulder", dvec3(-1061.732, -25.088, 1133.072)),
        (
            "c3d/markers_analogs.c3d",
            580,
            1,
            100.0,
            51,
            305,
            "boite:gauche_ext",
            dvec3(44.163, -276.862, 675.697),
        ),
        (
            "vicon-csv/markers.csv",
            580,
            1,
            100.0,
            51,
            305,
            "boite:gauche_ext",
            dvec3(44.163, -276.862, 675.697),
        ),
        ("vicon-csv/abridged_data.csv", 2, 1, 100.0, 4, 4, "Angelica:HV", dvec3(209.331, 1219.74, 1780.67)),
        ("vicon-csv/Sample_Static.csv", 275, 1, 100.0, 111, 0, "LFHD", dvec3(174.575, 324.513, 1728.944)),
        ("c3d/Sample_Static.c3d", 275, 1, 100.0, 111, 0, "LFHD", dvec3(174.575, 324.513, 1728.944)),
        ("trc/walk.trc", 184, 1, 150.0, 28, 0, "R.ASIS", dvec3(516.5424, 966.88, -306.1042)),
        ("trc/markers.trc", 93, 1, 100.0, 51, 0, "ASISl", dvec3(733.7041, 80.9832, 191.8668)),
        ("trc/test_file_04.trc", 2, 1, 200.0, 37, 0, "LASI", dvec3(324.95, 944.8795, -740.7296)),
        ("trc/test_file_05.trc", 4, 228, 100.0, 8, 16, "PEL_MO", dvec3(240.042, -1057.66, 952.255)),
    ];
    for (name, count, first, rate, markers, gaps, marker, millimetres) in same_trial.chain(others) {
        let frames = read(name);
        let missing =
            frames.iter().flat_map(|frame| &frame.markers).filter(|marker| marker.position.is_none()).count();
        assert_eq!(
            (frames.len(), frames[0].number, frames[0].rate, frames[0].markers.len(), missing),
            (count, first, Some(rate), markers, gaps),
            "{name}"
        );
        assert!((frames[0].position(marker).unwrap() * 1000.0).distance(millimetres) < 0.002, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn c3d_agrees_with_ezc3d_at_every_sample_and_leaves_model_outputs_out() {
    for name in ["gait-pig", "nexus29_walking", "Eb015vr"].map(|name| format!("c3d/{name}.c3d")) {
        let theirs: HashMap<String, Vec<Option<DVec3>>> = parse(
            &Sandbox::new().ask_peer(&format!("c3d_points.py {}", shared(&format!("tracking/{name}")))),
        );
        for (index, frame) in read(&name).iter().enumerate() {
            assert!(frame.markers.len() > 20);
            for marker in &frame.markers {
                assert!(
                    ["Angle", "Power", "Force", "Moment"].iter().all(|output| !marker.name.contains(output)),
                    "{}",
                    marker.name
                );
                let [a, b] = [marker.position.map(|p| p * 1000.0), theirs[&*marker.name][index]]
                    .map(Option::unwrap_or_default);
                assert!(a.distance(b) < 1e-3, "{name}: {} in frame {index}", marker.name);
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn bodies_come_from_motive_vicon_tum_and_euroc_files() {
    let cases = [
        (
            "motive-csv/V4_throw_003.csv",
            "V4Glider",
            268,
            353,
            dvec3(3.415186279, 1.046964844, 0.671628784),
            [0.607112, -0.129714, -0.226543, 0.750511],
        ),
        (
            "motive-csv/pathviewr_motive_example_data.csv",
            "device02",
            933,
            0,
            dvec3(0.142319, 0.160392, 2.000101),
            [0.134648, -0.97705, -0.111668, 0.121543],
        ),
        (
            "trajectory/freiburg1_xyz-groundtruth.txt",
            "body",
            3000,
            0,
            dvec3(1.3563, 0.6305, 1.638),
            [0.6132, 0.5962, -0.3311, -0.3986],
        ),
        (
            "trajectory/V102_groundtruth_first200.csv",
            "body",
            200,
            0,
            dvec3(0.515356, 1.996773, 0.971104),
            [0.789985, -0.205376, 0.554528, 0.161996],
        ),
    ];
    for (name, body, seen, index, position, rotation) in cases {
        let frames = read(name);
        let pose = frames[index].pose(body).unwrap();
        assert_eq!(
            (frames.iter().filter_map(|frame| frame.pose(body)).count(), frames[0].up == Up::Y),
            (seen, name.starts_with("motive"))
        );
        assert!(
            pose.translation.distance(position) < 1e-9
                && pose.rotation.abs_diff_eq(DQuat::from_array(rotation), 1e-4),
            "{name}"
        );
    }
    assert!((read(cases[3].0)[199].time.unwrap() - 1_403_715_525.902_143).abs() < 1e-6);
    let gripper = |name: &str| {
        read(&format!("../calibration/dong_vicon_stills/vicon/{name}.csv"))[0].pose("New Subject:gripper")
    };
    assert!(gripper("aa1").is_some() && gripper("aa6").is_none());
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_real_box_is_learnt_and_found_with_its_labels_removed() {
    let sandbox = Sandbox::new();
    let take = shared("tracking/c3d/markers_analogs.c3d");
    let mut recorder = Recorder::new(&sandbox.path("nameless.take")).unwrap();
    for mut frame in read("c3d/markers_analogs.c3d") {
        frame.unlabeled = frame.markers.drain(..).rev().filter_map(|marker| marker.position).collect();
        recorder.write(&frame).unwrap();
    }
    assert_eq!(
        sandbox.run(&format!("track learn {take} --body boite -o box.toml"))["bodies"][0]["markers"],
        8
    );
    assert_eq!(sandbox.run("track learn nameless.take --body box -o other.toml")["bodies"][0]["markers"], 8);

    let [labelled, nameless] = [take.as_str(), "nameless.take"]
        .map(|source| sandbox.run_lines(&format!("track watch {source} --rig box.toml")));
    assert_eq!(nameless.len(), 580);
    for [a, b] in labelled.iter().zip(&nameless).map(|(a, b)| [a, b].map(|frame| &frame["bodies"]["boite"])) {
        assert!(parse::<DVec3>(&a["position"]).distance(parse(&b["position"])) < 0.002, "{a} {b}");
        assert!(
            parse::<DQuat>(&a["rotation"]).angle_between(parse(&b["rotation"])) < 0.01
                && b["residual"].as_f64() < Some(0.002)
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn vsk_files_load_and_fit_their_subject() {
    for (name, place) in
        [("Sample_SM", dvec3(0.0, 70.3721, 0.0)), ("Test", dvec3(45.1759, 136.2078, 151.5578))]
    {
        let rig = Rig::read(&shared_path(&format!("tracking/vsk/{name}.vsk"))).unwrap();
        let head = rig.bodies().iter().find(|body| body.name == "Head").unwrap();
        assert!(
            head.markers().any(|(marker, found)| marker == "LFHD" && (found * 1000.0).distance(place) < 1e-3)
        );
    }
    let line = format!(
        "track watch {} --rig {} --frames 1",
        shared("tracking/c3d/Sample_Static.c3d"),
        shared("tracking/vsk/Sample_SM.vsk")
    );
    assert!(Sandbox::new().run(&line)["bodies"]["Head"]["residual"].as_f64().unwrap() < 0.005);
}

#[test]
fn the_shipped_rigs_load_and_a_misspelt_key_is_named() {
    for name in ["pincers", "marker-pincers", "wand", "glasses", "camera"] {
        let rig = Rig::read(&repository(&format!("rigs/{name}.toml"))).unwrap();
        assert!(rig.bodies().iter().all(|body| body.flaws().is_empty()));
    }
    vergence::station::Setup::read(&repository("rigs/desk.toml")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("rig.toml", "[glasses]\nbodie = \"a\"\n");
    sandbox.refuses("track watch any.take --rig rig.toml", "rig.toml: line 2: unknown field `bodie`");
    sandbox.refuses("track watch rig.toml", "this is not a take");
}
