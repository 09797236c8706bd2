//! Stereo pairs of captures that are sparse, that orbit, or that lie on their side.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3, UVec2, dvec3};
use image::{RgbImage, imageops};
use rayon::prelude::*;
use serde_json::{Value, json};
use vergence::demo::DemoScene;
use vergence::formats::Reconstruction;
use vergence::geometry::{Camera, Lens, Rigid};
use vergence::project::Project;

use crate::harness::{Sandbox, keep, parse, psnr, shared, shared_path};
use crate::wall::Wall;

/// Writes `scene/transforms.json`, for photos named `images/0.png` and so on.
fn write_poses(sandbox: &Sandbox, mut lens: Value, poses: impl IntoIterator<Item = Rigid>) {
    // That format's cameras look down -z with y up.
    let flip = Rigid::new(DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0), DVec3::ZERO);
    let frame =
        |(index, pose)| json!({"file_path": format!("images/{index}.png"), "transform_matrix": pose * flip});
    lens["frames"] = poses.into_iter().enumerate().map(frame).collect();
    sandbox.write("scene/transforms.json", lens.to_string());
    std::fs::create_dir_all(sandbox.path("scene/images")).unwrap();
}

/// Photographs the demo street into `scene`.
fn film(sandbox: &Sandbox, set: &DemoScene, lens: Lens, poses: &[Rigid]) {
    write_poses(
        sandbox,
        json!({"w": lens.size.x, "h": lens.size.y, "fl_x": lens.focal.x}),
        poses.iter().copied(),
    );
    poses.par_iter().enumerate().for_each(|(index, &scene_from_camera)| {
        let photo = set.photograph(&Camera { lens, scene_from_camera });
        photo.save(sandbox.path(&format!("scene/images/{index}.png"))).unwrap();
    });
}

/// Checks that two thirds of the photos have a pair, and that OpenCV finds the rows of every `step`-th one aligned.
fn assert_well_paired(sandbox: &Sandbox, import: &Value, step: usize) {
    let [views, pairs]: [usize; 2] = ["views", "pairs"].map(|key| parse(&import[key]));
    assert!(3 * pairs >= 2 * views, "{pairs} pairs from {views} photos");
    let render = |pair| {
        sandbox.run(&format!("render p --pair {pair} --stereo side-by-side -o {pair}.png"));
        format!(" {pair}.png")
    };
    let files: String = (0..pairs).step_by(step).map(render).collect();
    let disparities: Vec<f64> = parse(&sandbox.ask_peer(&format!("disparity.py{files}")));
    println!("{pairs} pairs from {views} photos; median vertical disparities: {disparities:.2?}");
    assert!(disparities.iter().all(|&pixels| pixels < 0.5));
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_real_video_has_pairs_when_thinned_to_every_second_third_or_fifth_frame() {
    let model = Reconstruction::read(&shared_path("scenes/snow-tree")).unwrap();
    for stride in [2, 3, 5] {
        let sandbox = Sandbox::new();
        for view in model.views.iter().step_by(stride) {
            let photo = std::fs::read(shared_path("scenes/snow-tree/images").join(&view.name)).unwrap();
            sandbox.write(&format!("thinned/{}", view.name), photo);
        }
        let import = sandbox.run(&format!("import {} p --images thinned", shared("scenes/snow-tree")));
        assert_well_paired(&sandbox, &import, 6 / stride);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn an_orbit_of_four_degrees_a_frame_has_pairs() {
    let sandbox = Sandbox::new();
    let subject = dvec3(0.0, 11.0, 2.5);
    let pose = |frame: i32| {
        let eye =
            subject + DQuat::from_rotation_z(f64::from(4 * frame).to_radians()) * dvec3(0.0, -9.0, -0.9);
        Rigid::looking_at(eye, subject, DVec3::Z)
    };
    let poses: Vec<Rigid> = (-6..6).map(pose).collect();
    film(&sandbox, &DemoScene::build(&|_, _, _| {}), Lens::pinhole(UVec2::new(640, 400), 520.0), &poses);
    let import = sandbox.run("import scene p");
    assert_eq!(import["pairs"], 11);
    assert_well_paired(&sandbox, &import, 2);
}

#[test]
fn photos_that_are_stored_turned_give_the_pairs_of_upright_ones() {
    let set = DemoScene::build(&|_, _, _| {});
    let upright = UVec2::new(150, 200);
    let pictures = |roll: f64, size: UVec2| -> [RgbImage; 2] {
        let sandbox = Sandbox::new();
        let pose = |frame: i32| {
            let eye = dvec3(0.1 * f64::from(frame), 0.0, 1.6);
            Rigid::looking_at(eye, eye + DVec3::Y, DVec3::Z)
                * Rigid::new(DQuat::from_rotation_z(roll), DVec3::ZERO)
        };
        film(&sandbox, &set, Lens::pinhole(size, 180.0), &[0, 1, 2, 3].map(pose));
        sandbox.run("import scene p");
        if size != upright {
            assert!(parse::<String>(&sandbox.run("pairs p")["reason"]).contains("stored on their side"));
        }
        sandbox.write("p/project.toml", "format = 1\nmetric = true\nup = [0.0, 0.0, 1.0]\n");
        let single_photo = sandbox.render("p");
        assert_eq!(sandbox.run("pairs p --baseline 10cm")["pairs"].as_array().unwrap().len(), 3);
        [single_photo, sandbox.render("p --pair 1 --stereo side-by-side")]
    };
    let expected = pictures(0.0, upright);
    for quarter_turns in 1..4 {
        let size = if quarter_turns == 2 { upright } else { UVec2::new(upright.y, upright.x) };
        let turned = pictures(f64::from(quarter_turns) * FRAC_PI_2, size);
        assert!(
            psnr(&turned[0], &expected[0]) > 35.0 && psnr(&turned[1], &expected[1]) > 35.0,
            "{quarter_turns}"
        );
    }
    // A camera that is held askew still walks level, and keeps most of its picture.
    let [_, askew] = pictures(0.6, upright);
    keep("askew-pair", &askew);
    let zoomed = |zoom: f64| {
        let size = (upright.as_dvec2() / zoom).as_uvec2();
        let corner = (upright - size) / 2;
        let middle = imageops::crop_imm(&expected[1], corner.x, corner.y, size.x, size.y).to_image();
        imageops::resize(&middle, upright.x, upright.y, imageops::Triangle)
    };
    let left_eye = imageops::crop_imm(&askew, 0, 0, upright.x, upright.y).to_image();
    assert!((140..190).any(|percent| psnr(&zoomed(f64::from(percent) / 100.0), &left_eye) > 24.0));
}

#[test]
fn panoramas_with_no_points_have_pairs_in_the_faces_that_look_across_their_path() {
    let sandbox = Sandbox::new();
    let place = |index: i32| dvec3(0.11 * f64::from(index), 0.02 * (1.7 * f64::from(index)).sin(), 0.0);
    let lens = json!({"camera_model": "EQUIRECTANGULAR", "w": 128, "h": 64});
    write_poses(&sandbox, lens, (0..12).map(|index| Rigid::new(DQuat::IDENTITY, place(index))));
    (0..12).for_each(|index| {
        RgbImage::new(128, 64).save(sandbox.path(&format!("scene/images/{index}.png"))).unwrap()
    });
    assert_eq!(sandbox.run("import scene p")["pairs"], 44);
    let pairs: Vec<Value> = parse(&sandbox.run("pairs p --baseline 11cm")["pairs"]);
    let faces: Vec<&str> =
        pairs.iter().map(|pair| pair["left"].as_str().unwrap().split_once('_').unwrap().1).collect();
    assert_eq!((faces.len(), faces.chunk_by(|a, b| a == b).count()), (44, 4), "{faces:?}");
    assert!(parse::<String>(&sandbox.run("pairs p --baseline 9m")["reason"]).contains("typically 0.11"));
}

#[test]
fn a_pair_that_is_too_wide_is_named_and_the_lumigraph_gives_a_nearer_eye() {
    let wall = Wall { has_post: true, ..Wall::default() };
    let sandbox = wall.project();
    // Points on the post, as well as on the wall, tell how deep the scene is.
    let on_post: String =
        (0..20).map(|id| format!("{id} 0 {} 2 255 0 255 0.5\n", f64::from(id) / 40.0)).collect();
    sandbox.write("p/sparse/points3D.txt", sandbox.read("p/sparse/points3D.txt") + &on_post);
    assert_eq!(sandbox.run("pairs p --baseline 125mm")["too_wide"], json!([]));
    let output = sandbox.command("pairs p --baseline 50cm").output().unwrap();
    let note = String::from_utf8(output.stderr).unwrap();
    assert!(
        note.contains("too far apart to fuse in comfort") && note.contains("--second-eye lumigraph"),
        "{note}"
    );

    // The post is 2 m away, so the eyes should be a thirtieth of that apart.
    let project = Project::open(&sandbox.path("p")).unwrap();
    let left = project.pairs[1].left;
    let eyes = project.with_lumigraph_eye(left).eyes;
    assert!((eyes[1].centre() - eyes[0].centre()).distance(DVec3::X * 2.0 / 30.0) < 1e-9);
    let right_eye = sandbox.render("p --pair 1 --second-eye lumigraph --stereo right");
    let post: Vec<u32> =
        (0..320).filter(|&x| matches!(right_eye[(x, 120)].0, [240..=255, 0..20, 240..=255])).collect();
    let middle = f64::from(post.iter().sum::<u32>()) / post.len() as f64 + 0.5;
    assert!((middle - eyes[1].project(DVec3::Z * 2.0).unwrap().x).abs() < 1.0, "{middle}");

    let mut editor = project.editor();
    let mut hands = vergence::editor::Hands::default();
    hands.commands = vec![vergence::editor::Command::SecondEye];
    let pair = *editor.viewpoint();
    editor.update(&hands);
    assert_eq!((editor.viewpoint().photos, editor.position().1), ([pair.photos[0], None], 7));
    editor.update(&hands);
    assert_eq!(*editor.viewpoint(), pair);
}
