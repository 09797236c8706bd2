//! The real captures.

use glam::DVec3;
use image::imageops;
use vergence::formats::Reconstruction;
use vergence::project::Project;

use crate::harness::{Sandbox, free_udp_port, json_lines, keep, parse, psnr, shared, shared_path};
use crate::screen::Screen;
use crate::tracking::pincers_take;
use crate::window::saved;

fn snow_tree() -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&format!("import {} p", shared("scenes/snow-tree")))["views"], 80);
    sandbox
}

#[test]
#[ignore = "needs ../shared/data"]
fn colmap_models_reproject_as_a_separate_reader_found() {
    let models = [
        ("snow-tree", 101_172, 0.6496),
        ("church-facade", 34_217, 0.4453),
        ("gold-cape", 70_658, 0.5693),
        ("fox/extras/triangulated", 40_456, 1.2012),
    ];
    for (scene, count, mean) in models {
        let model = Reconstruction::read(&shared_path("scenes").join(scene)).unwrap();
        let seen = model.views.iter().flat_map(|view| view.observations.iter().map(move |seen| (view, seen)));
        let errors: Vec<f64> = seen
            .map(|(view, seen)| {
                view.camera.project(model.points[seen.point as usize].position).unwrap().distance(seen.pixel)
            })
            .collect();
        assert_eq!(errors.len(), count);
        assert!((errors.iter().sum::<f64>() / count as f64 - mean).abs() < 1e-4, "{scene}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_surveyed_church_stands_upright_and_has_no_pairs() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&format!("import {} p", shared("scenes/church-facade")))["pairs"], 0);
    let up: DVec3 = parse(&sandbox.run("info p")["up"]);
    assert!(up.angle_between(DVec3::NEG_Z).to_degrees() < 3.0, "{up}");
    assert_eq!(sandbox.run("pairs p --baseline 74mm")["pairs"].as_array().unwrap().len(), 0);
}

#[test]
#[ignore = "needs ../shared/data"]
fn rendered_pairs_have_no_vertical_disparity() {
    let sandbox = snow_tree();
    let count = sandbox.run("pairs p")["pairs"].as_array().unwrap().len();
    assert!(count >= 40);
    let render = |pair| {
        sandbox.run(&format!("render p --pair {pair} --stereo side-by-side -o {pair}.png"));
        format!(" {pair}.png")
    };
    let files: String = (0..count).step_by(6).map(render).collect();
    let disparities: Vec<f64> = parse(&sandbox.ask_peer(&format!("disparity.py{files}")));
    println!("median vertical disparities: {disparities:.2?}");
    assert!(disparities.iter().all(|&pixels| pixels <= 0.5));
}

#[test]
#[ignore = "needs ../shared/data"]
fn pincers_on_a_udp_stream_move_a_vertex_and_the_lumigraph_changes() {
    let sandbox = snow_tree();
    let screen = Screen::new();
    let url = format!("vicon-udp://127.0.0.1:{}", free_udp_port());
    sandbox.run("pairs p");
    let viewpoint = Project::open(&sandbox.path("p")).unwrap().viewpoints()[30];
    let eye = viewpoint.eyes[0];
    let focus = viewpoint.focus();
    let corners = [(0.0, 0.0), (-3.0, -4.0), (-3.0, 4.0), (3.0, 4.0), (3.0, -4.0)]
        .map(|(x, y)| focus + eye.right() * x + eye.down() * y);
    let obj: String = corners.iter().map(|v| format!("v {} {} {}\n", v.x, v.y, v.z)).collect();
    sandbox.write("tent.obj", obj + "f 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 2\n");
    sandbox.run("proxy import p tent.obj");
    let before = sandbox.render("p --look 5,25");

    // The hand is first seen at the middle of the screen, and draws 15 cm toward the modeler.
    let rest = DVec3::ONE;
    let drawn = DVec3::ONE - DVec3::Y * 0.15;
    sandbox.write("pull.take", pincers_take(&[(rest, false), (rest, true), (drawn, true), (drawn, false)]));
    let station = screen.open(&sandbox, &format!("open p --pair 30 --stereo side-by-side --track {url}"));
    sandbox.run(&format!("track serve pull.take --as {url}"));
    let moved = saved(&sandbox, "the move", |mesh| mesh.vertices[0] != focus);
    let picture_height = 800.0 / eye.lens.focal.y * viewpoint.screen_depth;
    assert!(moved.vertices[0].distance(focus - eye.forward() * picture_height * 0.15 / 0.5) < 0.02);
    assert_eq!(moved.vertices[1..], corners[1..]);
    screen.act("key ctrl+q");
    json_lines(&station.finish());

    let after = sandbox.render("p --look 5,25");
    assert!(psnr(&before, &after) < 30.0);
    let mut both = image::RgbImage::new(900, 800);
    imageops::replace(&mut both, &before, 0, 0);
    imageops::replace(&mut both, &after, 450, 0);
    keep("snow-tree-before-and-after", &both);
}
