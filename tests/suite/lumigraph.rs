//! Fitting a proxy, scoring the lumigraph, and filming it.

use std::process::Command;

use vergence::project::Project;

use crate::harness::{assert_refused, parse};
use crate::wall::Wall;

/// The wall's middle, with its corners up to a tenth off.
const CROOKED: &str = "v -2 -1.5 3.7\nv -2 1.5 4.2\nv 2 1.5 4.4\nv 2 -1.5 3.8\nf 1 2 3 4\n";

#[test]
fn a_fitted_proxy_lies_on_the_wall_with_or_without_points() {
    for has_points in [true, false] {
        let sandbox = Wall::default().film();
        if !has_points {
            sandbox.write("scene/sparse/0/points3D.txt", "");
        }
        sandbox.run("import scene p");
        assert!(sandbox.run("proxy auto p --faces 60")["faces"].as_u64().unwrap() <= 60);
        let project = Project::open(&sandbox.path("p")).unwrap();
        let camera = project.capture.views[3].camera;
        let depth = |x: f64, y: f64| project.proxy.hit(&camera.ray(glam::dvec2(x, y)));
        for (x, y) in [(80.0, 60.0), (160.0, 120.0), (240.0, 180.0)] {
            assert!((depth(x, y).unwrap() - 4.0).abs() < 0.08, "{:?}", depth(x, y));
        }
        assert!(depth(-300.0, -300.0).is_some(), "the background is closed");
    }
}

#[test]
fn refining_in_the_editor_straightens_a_proxy_in_one_undo_step() {
    let sandbox = Wall::default().project_with(CROOKED);
    let worst = || {
        let vertices = Project::open(&sandbox.path("p")).unwrap().proxy.vertices;
        vertices.iter().map(|vertex| (vertex.z - 4.0).abs()).fold(0.0, f64::max)
    };
    for (command, expected) in [("refine", 0.0), ("undo", 0.4)] {
        sandbox.write("hands.jsonl", format!(r#"{{"t": 0, "commands": ["{command}"]}}"#));
        sandbox.run("edit p --replay hands.jsonl");
        assert!((worst() - expected).abs() < 0.04, "{command}: {}", worst());
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn evaluation_agrees_with_scikit_image() {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project_with(CROOKED);
    let ours = sandbox.run("lumigraph evaluate p --every 3 -o compared");
    let theirs = sandbox.ask_peer("fidelity.py compared/0.png compared/3.png compared/6.png");
    for (key, tolerance) in [("psnr", 1e-6), ("ssim", 1e-4)] {
        let mean = (0..3).map(|index| parse::<f64>(&theirs[index][key])).sum::<f64>() / 3.0;
        assert!((parse::<f64>(&ours[key]) - mean).abs() < tolerance, "{ours} and {theirs}");
    }
    assert!(parse::<f64>(&ours["psnr"]) < 35.0, "a photo took part in its own rendering");
}

#[test]
fn exposure_is_evened_out() {
    let wall = Wall::default();
    let eye = glam::dvec3(0.06, 0.0, 0.0);
    let sandbox = wall.project();
    let mut dark = sandbox.picture("p/images/4.png");
    dark.iter_mut().for_each(|level| *level = (f32::from(*level) * 0.8) as u8);
    dark.save(sandbox.path("p/images/4.png")).unwrap();
    wall.write_model(&sandbox, "novel", &[eye + glam::DVec3::Z * 0.8]);
    sandbox.run("render p --cameras novel -o out");
    // Far from the row of photos, each column would otherwise be as dark as its share of that one.
    let picture = sandbox.picture("out/0.png");
    let truth = wall.photo(eye + glam::DVec3::Z * 0.8);
    let sum =
        |picture: &image::RgbImage, x: u32| (0..240).map(|y| f64::from(picture[(x, y)][1])).sum::<f64>();
    let gains: Vec<f64> = (20..300).map(|x| sum(&picture, x) / sum(&truth, x)).collect();
    let least = gains.iter().copied().fold(2.0, f64::min);
    let most = gains.iter().copied().fold(0.0, f64::max);
    assert!(most - least < 0.04, "{least} to {most}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn an_orbit_becomes_a_video_even_at_an_odd_size() {
    let sandbox = Wall::default().project();
    sandbox.run("render p --orbit 6 --size 65x49 --show field -o=-orbit.mp4");
    let mut probe = Command::new("ffprobe");
    probe
        .args("-v error -count_frames -show_entries stream=codec_name,nb_read_frames -of csv=p=0".split(' '));
    assert_eq!(probe.arg(sandbox.path("-orbit.mp4")).output().unwrap().stdout, b"h264,6\n");
    let without_ffmpeg = sandbox.command("render p --orbit 6 -o other.mp4").env("PATH", "").output().unwrap();
    assert_refused(&without_ffmpeg, "apt install ffmpeg");
}
