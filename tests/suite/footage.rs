//! The demo street, filmed by a simulated noisy rig: calibrated, and then posed from motion capture alone.

use std::io::Write;
use std::process::{Command, Stdio};

use glam::{DQuat, DVec3, dvec2, dvec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;
use vergence::calibration::read_lens;
use vergence::demo::DemoScene;
use vergence::geometry::{Camera, Rigid};

use crate::harness::{Sandbox, parse, quoted, repository};
use crate::waved_rig::Wave;

const FPS: f64 = 25.0;
const FRAMES: u32 = 100;
/// The moment of the take at which the video begins.
const START: f64 = 6.2137;

fn mount() -> Rigid {
    Rigid::new(DQuat::from_scaled_axis(dvec3(1.2, -0.7, 2.1)), dvec3(0.06, -0.11, 0.04))
}

fn wander(rates: DVec3, t: f64) -> DVec3 {
    rates.map(|rate| (rate * t).sin() + 0.4 * (2.71 * rate * t).sin())
}

/// A camera that faces the houses, and strays by so many radians and metres.
fn held(turn: DVec3, shift: DVec3) -> Rigid {
    Rigid::looking_at(dvec3(0.0, 0.0, 1.6), dvec3(0.0, 11.0, 3.0), DVec3::Z)
        * Rigid::new(DQuat::from_scaled_axis(turn), shift)
}

/// It rests, is picked up and walked sideways, and near the end of the video is jerked.
fn filming(t: f64) -> Rigid {
    let moved = (t - START - 0.6).max(0.0).powi(2) / (t - START).max(0.6);
    let jerk = 0.06 * (1.0 + (25.0 * (t - START - 3.5)).tanh());
    held(wander(dvec3(1.3, 1.7, 0.9), moved) * 0.05 + DVec3::Y * jerk, DVec3::X * 0.3 * moved)
}

/// A TUM list of noisy poses.
fn listed(poses: impl Iterator<Item = (f64, Rigid)>, degrees: f64, metres: f64) -> String {
    let mut random = SmallRng::seed_from_u64(degrees.to_bits());
    let mut noise = || (DVec3::from(random.random::<[f64; 3]>()) - 0.5) * 12f64.sqrt();
    let line = |(t, pose): (f64, Rigid)| {
        let Rigid { rotation: q, translation: p } =
            pose * Rigid::new(DQuat::from_scaled_axis(noise() * degrees.to_radians()), noise() * metres);
        format!("{t} {} {} {} {} {} {} {}\n", p.x, p.y, p.z, q.x, q.y, q.z, q.w)
    };
    poses.map(line).collect()
}

fn tracked(motion: impl Fn(f64) -> Rigid, ticks: impl Iterator<Item = u32>) -> String {
    listed(
        ticks.map(|tick| f64::from(tick) / 100.0).map(|t| (t, motion(t) * mount().inverse())),
        0.03,
        0.0002,
    )
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn footage_posed_from_mocap_alone_reprojects_within_a_pixel() {
    let sandbox = Sandbox::new();
    let lens_path = repository("calibration/lens.toml");
    let lens = read_lens(&lens_path).unwrap();
    let set = DemoScene::build(&|_, _, _| ());
    let waving =
        |t: f64| held(wander(dvec3(0.83, 1.13, 0.61), t) * 0.4, wander(dvec3(0.47, 0.71, 0.97), t) * 0.35);
    sandbox.write("waved.txt", tracked(waving, 0..4000));
    let reconstructed = |t: f64| (t + 200.0, Rigid { translation: waving(t).translation * 2.7, ..waving(t) });
    sandbox.write(
        "camera.txt",
        listed((0..1000).map(|frame| reconstructed(f64::from(frame) / FPS)), 0.05, 0.005),
    );
    sandbox.run(&format!(
        "calibrate rig --rig-poses waved.txt --camera-poses camera.txt --lens {} -o rig.toml --report \
         rig.html",
        quoted(&lens_path)
    ));
    let report = sandbox.read("rig.html");
    assert!(report.matches("<svg").count() >= 4 && !report.contains("src=") && !report.contains("NaN"));

    let truth = |frame: u32| Camera { lens, scene_from_camera: filming(START + f64::from(frame) / FPS) };
    let frames: Vec<_> = (0..FRAMES).into_par_iter().map(|frame| set.photograph(&truth(frame))).collect();
    let arguments = format!(
        "-v error -f rawvideo -pix_fmt rgb24 -s {}x{} -r {FPS} -i - -pix_fmt yuv420p walk.mp4",
        lens.size.x, lens.size.y
    );
    let mut ffmpeg = Command::new("ffmpeg")
        .args(arguments.split(' '))
        .current_dir(sandbox.path(""))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    frames.iter().for_each(|frame| ffmpeg.stdin.as_ref().unwrap().write_all(frame).unwrap());
    assert!(ffmpeg.wait().unwrap().success());

    // The tracker loses the rig for a fifth of a second.
    sandbox.write("walk.txt", tracked(filming, (0..1500).filter(|tick| !(800..820).contains(tick))));
    let imported = sandbox.run("import walk.mp4 street --track walk.txt --calibration rig.toml");
    let too_fast: Vec<String> = parse(&imported["too_fast"]);
    let skipped: Vec<String> = parse(&imported["skipped"]);
    assert!((parse::<f64>(&imported["time_offset_s"]) - START).abs() < 0.003, "{imported}");
    assert!(
        too_fast.contains(&"frame_00087.jpg".into()) && too_fast.len() < 8 && skipped.len() == 5,
        "{imported}"
    );

    let mut squares = Vec::new();
    for view in sandbox.run("info street")["views"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|view| !too_fast.contains(&parse(&view["name"])))
    {
        let filmed = truth(parse::<String>(&view["name"])[6..11].parse().unwrap());
        let posed = Camera { lens, scene_from_camera: parse(&view["scene_from_camera"]) };
        for pixel in
            [dvec2(0.1, 0.9), dvec2(0.5, 0.5), dvec2(0.9, 0.4)].map(|place| place * lens.size.as_dvec2())
        {
            let point = filmed.ray(pixel).at(set.hit(&filmed.ray(pixel)).unwrap());
            squares.push(posed.sees(point).unwrap().distance_squared(pixel));
        }
    }
    let rms = (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
    println!("{rms:.2} px RMS; {imported}");
    assert!(rms < 1.0 && squares.len() > 250);

    let error_ms = (parse::<f64>(&imported["time_offset_s"]) - START).abs() * 1e3;
    let deviation_ms: f64 = parse(&imported["time_offset_deviation_ms"]);
    assert!(deviation_ms < 10.0 && error_ms < 4.0 * deviation_ms, "{imported}");

    let import =
        |project: &str, flags: &str| sandbox.run(&format!("import {flags} {project} --calibration rig.toml"));
    sandbox.write("fast.txt", tracked(|t| filming(t * 1.2), 0..1200));
    let at_another_rate = import("fast", "walk.mp4 --track fast.txt");
    assert!(
        at_another_rate["warnings"].to_string().contains("the camera ran at 30 Hz and not 25"),
        "{at_another_rate}"
    );
    let given = import("given", "walk.mp4 --track walk.txt --time-offset 6.3");
    assert!(given["warnings"].to_string().contains("fits a time offset of 6.21"), "{given}");

    // Only timecode can place a picture that shows nothing.
    sandbox.write("coded.take", Wave::new(0.0, 5.0).take());
    sandbox.ffmpeg(&format!(
        "-f lavfi -i color=gray:{}x{}:25:0.4 -timecode 10:00:03:05 blank.mov",
        lens.size.x, lens.size.y
    ));
    let coded = import("coded", "blank.mov --track coded.take");
    assert!((parse::<f64>(&coded["time_offset_s"]) - 3.2).abs() < 0.006, "{coded}");

    sandbox.refuses(
        "import walk.mp4 other --track waved.txt --calibration rig.toml",
        "matches no part of the take",
    );
    sandbox.refuses(
        "import walk.mp4 other --track walk.txt --calibration rig.toml --time-offset 99",
        "do not overlap",
    );
    sandbox.refuses("import walk.txt other --track walk.txt --calibration rig.toml", "walk.txt");
    assert!(!sandbox.path("other").exists());
}
