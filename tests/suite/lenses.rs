//! `calibrate lens` and `calibrate target`, against OpenCV.

use std::process::Command;

use serde_json::Value;

use crate::harness::{Sandbox, parse, quoted, repository, shared, shared_path};

const BOARD: &str = "--board 9x6 --square 25mm";

fn terms(found: &Value) -> [f64; 4] {
    ["fx", "fy", "cx", "cy"].map(|key| parse(&found[key]))
}

#[track_caller]
fn assert_near(found: [f64; 4], expected: [f64; 4], within: f64) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= within), "{found:?}, not {expected:?}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_known_lens_is_recovered_from_opencvs_boards_and_its_yaml_goes_both_ways() {
    let sandbox = Sandbox::new();
    for (kind, flags) in [("chessboard", ""), ("charuco", "--charuco")] {
        let photos = sandbox.ask_peer(&format!("boards.py film {kind} {kind}"))["photos"].clone();
        let truth = terms(&sandbox.run(&format!("calibrate lens --from {kind}.yml -o truth.toml")));
        assert_eq!(truth, [700.0, 705.0, 410.5, 290.5]);
        let found = sandbox.run(&format!("calibrate lens {kind} {BOARD} {flags} -o found.yml"));
        assert!(found["used"] == photos && parse::<f64>(&found["rms_px"]) < 0.12, "{found}");
        assert_near(terms(&found), truth, 1.5);

        let matrix: Vec<f64> = parse(&sandbox.ask_peer("boards.py read found.yml")["camera_matrix"]);
        assert_near([matrix[0], matrix[4], matrix[2] + 0.5, matrix[5] + 0.5], terms(&found), 1e-9);
    }
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-i", "chessboard/%02d.png", "-c:v", "ffv1", "board.mkv"]);
    assert!(ffmpeg.current_dir(sandbox.path("")).status().unwrap().success());
    assert_eq!(sandbox.run(&format!("calibrate lens board.mkv {BOARD} -o found.toml"))["used"], 12);

    let earlier = sandbox.read("found.toml");
    sandbox.refuses(
        "calibrate lens chessboard --board 10x7 --square 25mm -o found.toml",
        "inner corners, not squares",
    );
    sandbox
        .refuses("calibrate lens chessboard --board 5x4 --square 25mm -o found.toml", "no chessboard of 5×4");
    sandbox.refuses(&format!("calibrate lens chessboard/00.png {BOARD} -o found.toml"), "3 are the fewest");
    assert_eq!(sandbox.read("found.toml"), earlier);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_printable_targets_are_current_and_the_charuco_one_is_opencvs() {
    let sandbox = Sandbox::new();
    for (name, flags) in [("chessboard", ""), ("charuco", "--charuco")] {
        sandbox.run(&format!("calibrate target {BOARD} {flags} -o target.svg"));
        let shipped = std::fs::read_to_string(repository(&format!("calibration/{name}-9x6.svg"))).unwrap();
        assert!(sandbox.read("target.svg") == shipped, "{name}");
    }
    assert_eq!(sandbox.ask_peer("boards.py compare target.svg")["differs"], 0.0);
}

#[test]
#[ignore = "needs ../shared/data"]
fn opencvs_sample_photos_are_all_used() {
    let sandbox = Sandbox::new();
    for (side, opencv) in [("left", [532.8, 532.9, 343.0, 234.4]), ("right", [537.5, 537.0, 328.1, 249.4])] {
        let photo = |n| quoted(&shared_path(&format!("calibration/opencv_stereo/{side}{n:02}.jpg")));
        let photos: Vec<String> = (1..=14).filter(|&n| n != 10).map(photo).collect();
        let found = sandbox.run(&format!("calibrate lens {} {BOARD} -o lens.toml", photos.join(" ")));
        println!("{side}: {found}");
        assert!(found["used"] == 13 && parse::<f64>(&found["rms_px"]) <= 0.21, "{found}");
        assert_near(terms(&found), opencv, 1.5);
    }
    let published = shared("calibration/opencv_stereo/left_intrinsics.yml");
    assert_near(
        terms(&sandbox.run(&format!("calibrate lens --from {published} -o lens.toml"))),
        [535.9, 535.9, 342.8, 236.1],
        0.1,
    );
}
