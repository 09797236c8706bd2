//! The shaders as their authors meet them, and the timing of their passes.

use crate::harness::repository;
use crate::wall::Wall;

#[test]
#[cfg_attr(
    not(all(debug_assertions, target_os = "linux")),
    ignore = "needs the shader compiler of a native debug build"
)]
fn a_debug_build_takes_edited_shaders_and_survives_broken_ones() {
    let sandbox = Wall::default().project();
    sandbox.copy_in(&repository("shaders"), "shaders");
    let card = sandbox.read("shaders/scene/test_card.wgsl");
    let draw_with = |edited: String| {
        sandbox.write("shaders/scene/test_card.wgsl", edited);
        let mut command = sandbox.command("render p --show test-card -o card.png");
        let output = command.env("VERGENCE_SHADERS", "shaders").output().unwrap();
        assert!(output.status.success());
        let has_red = sandbox.picture("card.png").pixels().any(|pixel| pixel.0 == [255, 0, 0]);
        (has_red, String::from_utf8(output.stderr).unwrap())
    };
    let red = card.replace("vec3f(1.0), saturate((0.022", "vec3f(1.0, 0.0, 0.0), saturate((0.022");
    assert!(draw_with(red.clone()).0);
    let (has_red, log) = draw_with(red.replace("let unit", "let let unit"));
    assert!(!has_red && log.contains("keeping the built-in scene/test_card"), "{log}");
    let (has_red, log) = draw_with(red.replace("eye: u32", "eye: i32"));
    assert!(!has_red && log.contains("build again"), "{log}");
}

#[test]
fn time_reports_each_blend_and_its_passes() {
    let sandbox = Wall::default().project();
    let times = sandbox.run("lumigraph time p --size 96x64 --stereo anaglyph");
    assert!(times["device"].is_string());
    for key in ["plain_ms", "vertex_ms", "pixel_ms"] {
        assert!(times[key].as_f64().unwrap() > 0.0);
    }
    let has = |blend: &str, name: &str, kind: &str| {
        let mut passes = times["passes"].as_array().unwrap().iter();
        passes.any(|pass| {
            pass["blend"] == blend && pass["name"] == name && pass["kind"] == kind && pass["ms"].is_f64()
        })
    };
    assert!(has("plain", "scene/textured", "raster") && has("plain", "display/compose", "raster"));
    assert!(
        has("vertex", "lumigraph/vertex_weights", "compute")
            && has("pixel", "lumigraph/probe_tiles", "compute")
    );
    assert!(!has("pixel", "scene/depth", "raster"), "depth maps are drawn before the timing starts");

    let sandbox = Wall::default().film();
    sandbox.run("import scene bare");
    sandbox.refuses("lumigraph time bare", "the project has no proxy");
}
