//! `calibrate rig` on real recordings, against the best of OpenCV's seven hand-eye methods.
//!
//! Half of each set is fitted and the other half predicted: alternate stills, or alternate blocks of two seconds.
//! OpenCV 4.14's figures are from the same split, and it was handed the clocks' offset.

use glam::{DMat4, DQuat, DVec3, dvec3};
use serde_json::Value;
use vergence::geometry::Rigid;

use crate::harness::{Sandbox, parse, shared, shared_bytes};

/// A line of a list, with the numbers in it.
type Row = (String, Vec<f64>);

fn rows(path: &str) -> Vec<Row> {
    let text = String::from_utf8(shared_bytes(&format!("calibration/{path}"))).unwrap();
    let numbers = |line: &str| line.split([',', ' ', '\t']).filter_map(|cell| cell.parse().ok()).collect();
    text.lines()
        .filter(|line| !line.starts_with('#') && !line.is_empty())
        .map(|line| (line.into(), numbers(line)))
        .collect()
}

fn text<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    rows.into_iter().map(|(line, _)| format!("{line}\n")).collect()
}

fn xyz_xyzw(numbers: &[f64]) -> Rigid {
    Rigid::new(DQuat::from_slice(&numbers[3..]).normalize(), DVec3::from_slice(numbers))
}

fn matrix(numbers: &[f64]) -> Rigid {
    let (_, rotation, translation) =
        DMat4::from_cols_slice(numbers).transpose().to_scale_rotation_translation();
    Rigid::new(rotation, translation)
}

#[track_caller]
fn assert_predicts(name: &str, found: &Value, unseen: impl Iterator<Item = (Rigid, Rigid)>, limit_mm: f64) {
    let mount: Rigid = parse(&found["rig_from_camera"]);
    let scene: Rigid = parse(&found["tracker_from_scene"]);
    let miss = |(rig, camera): (Rigid, Rigid)| {
        (rig * mount.translation)
            .distance_squared(scene * (camera.translation * parse::<f64>(&found["scale"])))
    };
    let squares: Vec<f64> = unseen.map(miss).collect();
    let rms_mm = 1e3 * (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
    println!("{name}: {rms_mm:.2} mm on {} poses, limit {limit_mm:.2}; {}", squares.len(), found["warnings"]);
    assert!(rms_mm <= limit_mm, "{name}: {rms_mm:.2} mm");
}

#[test]
#[ignore = "needs ../shared/data"]
fn timed_sets_match_opencv_though_the_offset_is_not_given() {
    let sets = [
        ("eth_falcon_5", "rig.csv", "camera_d.csv", "--metric", 0.4168, 30.7),
        ("eth_primesense_1", "rig.csv", "camera.csv", "--metric", 0.0176, 32.7),
        ("eth_robot_arm", "rig.csv", "camera.csv", "--metric", -0.0149, 10.5),
        ("eth_tango_easy", "rig.csv", "camera.csv", "--metric", -126.8388, 27.1),
        ("tum_fr2_desk", "rig.txt", "camera_mono.txt", "", -0.0094, 7.59),
        ("tum_fr2_desk", "rig.txt", "camera_metric.txt", "--metric", -0.0085, 6.74),
    ];
    for (set, rig_file, camera_file, flags, known_offset, opencv_mm) in sets {
        let sandbox = Sandbox::new();
        let rig = rows(&format!("{set}/{rig_file}"));
        let camera = rows(&format!("{set}/{camera_file}"));
        let (fitted, unseen): (Vec<_>, Vec<_>) =
            camera.iter().partition(|row| (((row.1[0] - camera[0].1[0]) / 2.0) as u32).is_multiple_of(2));
        sandbox.write("camera.txt", text(fitted));
        let rig_path = shared(&format!("calibration/{set}/{rig_file}"));
        let found = sandbox.run(&format!(
            "calibrate rig --rig-poses {rig_path} --camera-poses camera.txt {flags} -o rig.toml"
        ));
        let offset = parse::<f64>(&found["time_offset_s"]);
        let after = |time: f64| rig.partition_point(|row| row.1[0] <= time);
        assert!((offset - known_offset).abs() < 0.012, "{set}: {offset}");
        // The Tango's odometry overstates distances by a twentieth.
        let warnings: Vec<String> = parse(&found["warnings"]);
        assert!(
            warnings.iter().all(|warning| set == "eth_tango_easy" && warning.contains("scale 0.95")),
            "{warnings:?}"
        );

        let is_covered = |row: &&Row| {
            let [from, to] = [-0.1, 0.1].map(|side| after(row.1[0] + known_offset + side));
            from > 0
                && to < rig.len()
                && rig[from - 1..=to].array_windows().all(|[a, b]| b.1[0] - a.1[0] <= 0.1)
        };
        let pair = |(_, camera): &Row| {
            let a = &rig[after(camera[0] + offset) - 1].1;
            let b = &rig[after(camera[0] + offset)].1;
            let share = (camera[0] + offset - a[0]) / (b[0] - a[0]);
            (xyz_xyzw(&a[1..]).interpolate(xyz_xyzw(&b[1..]), share), xyz_xyzw(&camera[1..]))
        };
        assert_predicts(
            &format!("{set}/{camera_file}"),
            &found,
            unseen.into_iter().filter(is_covered).map(pair),
            1.1 * opencv_mm,
        );
    }
}

/// Fits the first, third and so on of two lists that go row for row, and predicts the rest.
#[track_caller]
fn alternate(
    name: &str,
    lists: [Vec<Row>; 2],
    flags: &str,
    read: [fn(&[f64]) -> Rigid; 2],
    limit_mm: f64,
) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("rig.txt", text(lists[0].iter().step_by(2)));
    sandbox.write("camera.txt", text(lists[1].iter().step_by(2)));
    let found = sandbox.run(&format!(
        "calibrate rig --rig-poses rig.txt --camera-poses camera.txt --metric {flags} -o rig.toml"
    ));
    let unseen = lists[0]
        .iter()
        .zip(&lists[1])
        .skip(1)
        .step_by(2)
        .map(|(rig, camera)| (read[0](&rig.1), read[1](&camera.1)));
    assert_predicts(name, &found, unseen, limit_mm);
    found
}

#[test]
#[ignore = "needs ../shared/data"]
fn stills_match_opencv_and_a_flipped_board_is_named() {
    let dong = |n: &[f64]| {
        Rigid::new(DQuat::from_scaled_axis(DVec3::from_slice(&n[1..])), DVec3::from_slice(&n[4..]) / 1e3)
    };
    let lists = ["gripper2base", "cam2target"].map(|file| rows(&format!("dong_vicon_stills/{file}.csv")));
    alternate("dong", lists, "--rig-unit mm --camera-unit mm", [dong; 2], 1.1 * 3.36);

    let wise = |n: &[f64]| xyz_xyzw(&[n[4], n[5], n[6], n[1], n[2], n[3], n[0]]).inverse();
    let flags =
        "--rig-columns 'qw qx qy qz x y z' --camera-columns 'qw qx qy qz x y z' --invert-rig --invert-camera";
    for (camera, opencv_mm) in [(0, 70.2), (1, 49.6)] {
        let lists = ["A", "B"].map(|side| rows(&format!("wise_multicam/tag_0_cam_{camera}_{side}.csv")));
        alternate("wise", lists, flags, [wise; 2], 1.1 * opencv_mm);
    }

    let boards = [
        ("jones_arm", "classic", 13.0),
        ("jones_arm", "sb", 1.1 * 3.51),
        ("kuka_2", "classic", 1.1 * 0.42),
        ("kuka_2", "sb", 1.1 * 0.42),
    ];
    for (set, detector, limit_mm) in boards {
        let rig = rows(&format!("{set}/rig.txt"));
        let camera = rows(&format!("{set}/{set}_{detector}_camera_poses.txt"));
        let mut photos: Vec<_> =
            std::fs::read_dir(crate::harness::shared_path(&format!("calibration/{set}/photos")))
                .unwrap()
                .map(|entry| entry.unwrap().file_name())
                .collect();
        photos.sort();
        let partner = |(line, _): &Row| {
            rig[photos.iter().position(|photo| line.starts_with(photo.to_str().unwrap())).unwrap()].clone()
        };
        let found =
            alternate(set, [camera.iter().map(partner).collect(), camera], "", [matrix, xyz_xyzw], limit_mm);
        let is_named = found["warnings"].to_string().contains("flipped by half a turn in color_image008");
        assert_eq!(is_named, (set, detector) == ("jones_arm", "classic"));
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_colmap_model_of_unknown_scale_matches_opencv() {
    let sandbox = Sandbox::new();
    let rig = rows("colmap_franka/rig.txt");
    sandbox.write(
        "rig.txt",
        (0..).zip(&rig).step_by(2).map(|(k, row)| format!("{k}.png {}\n", row.0)).collect::<String>(),
    );
    let found = sandbox.run(&format!(
        "calibrate rig --rig-poses rig.txt --camera-poses {} -o rig.toml",
        shared("calibration/colmap_franka")
    ));
    let images = rows("colmap_franka/images.txt");
    let camera = |k: usize| {
        let n = &images.iter().find(|row| row.0.ends_with(&format!(" {k}.png"))).unwrap().1;
        xyz_xyzw(&[n[5], n[6], n[7], n[2], n[3], n[4], n[1]]).inverse()
    };
    assert_predicts(
        "colmap_franka",
        &found,
        [1, 3, 5, 7].into_iter().map(|k| (matrix(&rig[k].1), camera(k))),
        1.1 * 3.64,
    );
}

fn calibrate(rig: &str, camera: &str, flags: &str) -> String {
    let [rig, camera] = [rig, camera].map(|path| shared(&format!("calibration/{path}")));
    format!("calibrate rig --rig-poses {rig} --camera-poses {camera} {flags} -o rig.toml")
}

#[test]
#[ignore = "needs ../shared/data"]
fn raw_exports_models_and_photos_agree_with_rulers_and_with_opencv() {
    let sandbox = Sandbox::new();
    let cases = [
        (
            "dong_vicon_stills/vicon",
            "dong_vicon_stills/cam2target.csv",
            "--camera-unit mm --metric",
            dvec3(-57.0, 65.0, 20.0),
            6.0,
        ),
        ("colmap_franka/rig.txt", "colmap_franka", "", dvec3(76.2, -37.5, -91.0), 8.0),
        ("jones_arm/rig.txt", "jones_arm/photos", "--board 7x4 --square 33mm", dvec3(32.6, -61.7, 63.0), 8.0),
        ("kuka_2/rig.txt", "kuka_2/photos", "--board 24x17 --square 15mm", dvec3(14.3, -107.8, -81.6), 1.5),
    ];
    for (rig, camera, flags, expected_mm, within_mm) in cases {
        let found = sandbox.run(&calibrate(rig, camera, flags));
        let place_mm = parse::<Rigid>(&found["rig_from_camera"]).translation * 1e3;
        println!("{camera}: {place_mm:.1} {} {}", found["held_out"], found["warnings"]);
        assert!(place_mm.distance(expected_mm) < within_mm, "{camera}: {place_mm}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn what_cannot_be_fitted_is_refused_by_name_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("rig.toml", "earlier");
    let refusals = [
        ("eth_falcon_5/rig.csv", "eth_falcon_5/camera_r.csv", "--metric", "no calibration fits"),
        ("eth_falcon_5/rig.csv", "eth_falcon_5/camera_r.csv", "", "no calibration fits"),
        ("eth_falcon_5/rig_inverted.csv", "eth_falcon_5/camera_d.csv", "--metric", "--invert-rig"),
        ("dong_vicon_stills/gripper2base.csv", "dong_vicon_stills/cam2target.csv", "", "--rig-unit mm"),
        ("dong_vicon_stills/vicon", "dong_vicon_stills/cam2target.csv", "--metric", "--camera-unit mm"),
        (
            "dong_vicon_stills/vicon",
            "dong_vicon_stills/target2cam.csv",
            "--camera-unit mm",
            "--invert-camera",
        ),
        ("tum_fr2_desk/rig.txt", "tum_fr2_desk/camera_mono.txt", "--metric", "leave out --metric"),
        ("eth_robot_arm/rig.csv", "eth_primesense_1/camera.csv", "", "no calibration fits"),
    ];
    for (rig, camera, flags, expected) in refusals {
        sandbox.refuses(&calibrate(rig, camera, flags), expected);
    }
    assert_eq!(sandbox.read("rig.toml"), "earlier");
}

#[test]
#[ignore = "needs ../shared/data"]
fn five_seconds_of_a_real_rig_pass_its_check_and_fail_it_after_a_slip() {
    let sandbox = Sandbox::new();
    sandbox.run(&calibrate("eth_robot_arm/rig.csv", "eth_robot_arm/camera.csv", "--metric"));
    let camera = rows("eth_robot_arm/camera.csv");
    let rig = shared("calibration/eth_robot_arm/rig.csv");
    let check = format!("calibrate check rig.toml --rig-poses {rig} --camera-poses camera.txt --metric");
    let excerpts = camera.chunk_by(|a, b| (a.1[0] / 5.0).floor() == (b.1[0] / 5.0).floor());
    for excerpt in excerpts.filter(|excerpt| excerpt.len() > 100) {
        sandbox.write("camera.txt", text(excerpt));
        assert_eq!(sandbox.run(&check)["holds"], true);
    }
    let slipped = camera.iter().map(|(_, numbers)| {
        let Rigid { rotation, translation } =
            xyz_xyzw(&numbers[1..]) * Rigid::new(DQuat::from_rotation_x(0.07), DVec3::ZERO);
        let values = translation.to_array().into_iter().chain(rotation.to_array());
        values.fold(numbers[0].to_string(), |line, value| format!("{line} {value}")) + "\n"
    });
    sandbox.write("camera.txt", slipped.collect::<String>());
    let output = sandbox.command(&check).output().unwrap();
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stdout).contains("slipped"),
        "{output:?}"
    );
}
