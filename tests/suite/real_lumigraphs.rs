//! How well the real captures predict photos that they never saw. `benches/scenes.rs` measures every scene in full.

use vergence::capture::Viewpoint;
use vergence::display::Offscreen;
use vergence::geometry::Camera;
use vergence::project::Project;
use vergence::proxy::Proxy;
use vergence::render::{Blend, Frame, Show};

use crate::harness::{Sandbox, parse, psnr, shared};
use crate::held_out::{HeldOut, SCENES};
use crate::scene_file::{assert_cameras_match, assert_valid};

#[test]
#[ignore = "needs ../shared/data"]
fn blending_at_vertices_predicts_snow_tree_from_its_delaunay_mesh() {
    let held_out = HeldOut::new("snow-tree");
    held_out.sandbox.run(&format!("proxy import p {}", shared("scenes/snow-tree/extras/proxy-delaunay.ply")));
    let score = held_out.score("p --blend vertex").psnr;
    println!("{score:.2} dB");
    assert!(score >= 23.2, "{score:.2} dB");
}

#[test]
#[ignore = "needs ../shared/data"]
fn an_automatic_proxy_beats_the_reference_and_reaches_blender() {
    for (scene, reference) in SCENES.into_iter().take(2) {
        let held_out = HeldOut::new(scene);
        assert!(held_out.sandbox.run("proxy auto p --no-detail")["faces"].as_u64().unwrap() <= 20_000);
        // Focusing, the default, only adds to this, and is slow with no GPU.
        let score = held_out.score("p --blend pixel").psnr;
        assert!(score >= reference + 0.5, "{scene}: {score:.2} dB");
        if scene == "church-facade" {
            assert_reaches_blender(&held_out.sandbox);
        }
    }
}

/// It is part of the test above, since fitting the proxy takes most of the time.
fn assert_reaches_blender(sandbox: &Sandbox) {
    let report = sandbox.run("export p -o church.glb --texture 2048 --photos undistorted");
    let [faces, islands, filled] = ["faces", "islands", "filled"].map(|key| parse::<f64>(&report[key]));
    assert!(20.0 * islands <= faces && filled >= 0.7, "{report}");
    let vertices: f64 = parse(&assert_valid(sandbox, "church.glb")["totalVertexCount"]);
    assert!(vertices < faces, "{vertices}");
    assert_cameras_match(sandbox, "church.glb", &["0002.jpg", "0011.jpg", "0021.jpg"]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_detail_of_horns_draws_live_at_26_decibels_and_colmaps_poses_are_kept() {
    let held_out = HeldOut::new("horns");
    let poses = held_out.sandbox.read("p/sparse/images.txt");
    held_out.sandbox.run("proxy auto p");
    let score = held_out.score("p --blend pixel").psnr;
    assert!(score >= 26.0, "{score:.2} dB");
    assert!(held_out.sandbox.read("p/sparse/images.txt") == poses);
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_quarter_of_the_church_beats_every_fourth_photo_and_packs() {
    let held_out = HeldOut::new("church-facade");
    held_out.rank();
    let [trimmed, fourth] =
        ["p --keep 25%", "fourth"].map(|flags| held_out.score(&format!("{flags} --blend pixel")));
    assert!(trimmed.psnr >= fourth.psnr + 0.3 && trimmed.ssim > fourth.ssim, "{trimmed:?} and {fourth:?}");
    let packed = held_out.sandbox.run("lumigraph pack p --keep 25% -o packed");
    assert!(
        packed["texture_bytes"].as_f64().unwrap() <= 0.4 * packed["original_texture_bytes"].as_f64().unwrap()
    );
    let [whole, packed] =
        ["p --keep 25%", "packed"].map(|flags| held_out.pictures(&format!("{flags} --blend pixel")));
    assert!(whole.iter().zip(&packed).all(|(whole, packed)| psnr(whole, packed) >= 40.0));
}

/// A pop is a frame that differs from the last far more than its neighbours do from theirs.
#[test]
#[ignore = "needs ../shared/data"]
fn nothing_pops_on_a_slow_orbit() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("import {} p", shared("scenes/church-facade")));
    sandbox.run("proxy auto p --faces 2000");
    let project = Project::open(&sandbox.path("p")).unwrap();
    let proxy = Proxy::new(project.proxy.clone());
    let size = glam::UVec2::new(240, 160);
    let mut offscreen = Offscreen::new(&project, &|_, _, _| {}).unwrap();
    let orbit = project.orbit(3000, Some(size));
    for blend in [Blend::Vertex, Blend::Pixel] {
        let draw = |camera: &Camera| {
            let mut frame = Frame::new(Viewpoint::around(camera, 0.0, 1.0), &proxy, Show::Lumigraph);
            frame.blend = Some(blend);
            offscreen.picture(&frame, size).unwrap()
        };
        let film: Vec<_> = orbit[..120].iter().map(draw).collect();
        let changes: Vec<f64> =
            film.windows(2).map(|two| 10f64.powf(-psnr(&two[0], &two[1]) / 20.0)).collect();
        let worst =
            changes.windows(3).map(|three| three[1] / three[0].midpoint(three[2])).fold(0.0, f64::max);
        println!("{blend:?}: the worst frame changes {worst:.2} times as much as its neighbours");
        assert!(worst < 1.5);
    }
}
