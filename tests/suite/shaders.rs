//! The shaders as their authors meet them, and the timing of their passes.

use naga::back::glsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::harness::repository;
use crate::wall::Wall;

/// These call every function, since only those that are called are translated.
const WEIGHTING_ENTRY_POINT: &str = "
@fragment
fn fragment(@location(0) position: vec3f) -> @location(0) vec4f {
    let ratios = depth_ratios(position.xyzz, position.z, position.zyxx);
    let seen = visibility(position.z) * filtered_visibility(ratios, position.xy) * stillness(ratios)
        * border_fade(position.xy, position.zz);
    let score = score_of(surface_point(position, position.zxy), position.yzx, 0.1) * seen;
    let top = insert(TopK(), ranked(score, 3u));
    let weight = weight_of(score_in(top.first.x), threshold_of(top, 6.0));
    return vec4f(with_holes_filled(position, weight, position.zyx), f32(photo_in(top.first.x)));
}";

const WARPING_ENTRY_POINT: &str = "
@fragment
fn fragment(@location(0) value: vec4f) -> @location(0) vec4f {
    let point = warped(Warp(), position_in_map(Warp(), vec2u(value.xy)), without_cracks(value.x, value));
    return vec4f(with_proxy(fused(Eight(value, value), Eight(value, value)), point.z, value.w), 1.0);
}";

#[test]
fn the_weighting_and_the_warping_translate_for_webgl_2() {
    assert_translates("shaders/lumigraph/weighting.wgsl", WEIGHTING_ENTRY_POINT);
    assert_translates("shaders/detail/warping.wgsl", WARPING_ENTRY_POINT);
}

fn assert_translates(path: &str, entry_point: &str) {
    let functions = std::fs::read_to_string(repository(path)).unwrap();
    let module = naga::front::wgsl::parse_str(&(functions + entry_point)).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    let options = glsl::Options {
        version: glsl::Version::Embedded { version: 300, is_webgl: true },
        ..Default::default()
    };
    let stage = glsl::PipelineOptions {
        shader_stage: naga::ShaderStage::Fragment,
        entry_point: "fragment".into(),
        multiview: None,
    };
    let mut text = String::new();
    glsl::Writer::new(&mut text, &module, &info, &options, &stage, Default::default())
        .unwrap()
        .write()
        .unwrap();
    assert!(text.starts_with("#version 300 es") && !text.contains("#extension"));
    for name in module.functions.iter().filter_map(|(_, function)| function.name.as_ref()) {
        assert!(text.contains(&format!(" {name}")), "the entry point does not call {name}");
    }
}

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
