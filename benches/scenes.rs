//! Quality and speed on the real captures in `../shared/data`, with every eighth photo left out.
//!
//! `cargo bench --bench scenes [-- fitting|mistracked|trimming|posing [SCENE]]`, or `-- video`, or `-- crane`
#![allow(dead_code, reason = "the tests' helpers are borrowed whole")]

#[path = "../tests/suite/harness.rs"]
mod harness;
#[path = "../tests/suite/held_out.rs"]
mod held_out;
#[path = "../tests/suite/railings.rs"]
mod railings;
#[path = "../tests/suite/toy_crane.rs"]
mod toy_crane;

use std::time::Instant;

use harness::{Sandbox, parse, psnr};
use held_out::{HeldOut, SCENES};
use serde_json::Value;
use vergence::formats::write_poses;
use vergence::project::Project;

fn timed(scene: &HeldOut, line: &str) -> (f64, Value) {
    let start = Instant::now();
    let result = scene.sandbox.run(line);
    (start.elapsed().as_secs_f64(), result)
}

fn print_quality(scene: &HeldOut) {
    for blend in ["focused", "pixel"] {
        let score = scene.score(&format!("p --blend {blend}"));
        let evaluation = scene.sandbox.run(&format!("lumigraph evaluate p --every 10000 --blend {blend}"));
        let flicker = parse::<f64>(&evaluation["flicker"]);
        println!("    {blend:8} {:.2} dB, SSIM {:.3}, flicker {flicker:.2}", score.psnr, score.ssim);
    }
}

fn fitting(scene: &HeldOut) {
    let (of_proxy, _) = timed(scene, "proxy auto p --no-detail");
    println!("  the proxy, in {of_proxy:.1} s");
    print_quality(scene);
    let (of_detail, detail) = timed(scene, "lumigraph detail p");
    let views = Project::open(&scene.sandbox.path("p")).unwrap().capture.views;
    // Four bytes a pixel, and a third more for mipmaps.
    let of_photos: f64 =
        views.iter().map(|view| view.camera.lens.size.as_dvec2().element_product() * 16.0 / 3.0).sum();
    println!(
        "  with detail, in {:.1} times that, at {:.2} s a photo; it adds {:.2} to the photos' memory",
        1.0 + of_detail / of_proxy,
        of_detail / views.len() as f64,
        parse::<f64>(&detail["bytes"]) / of_photos
    );
    print_quality(scene);
}

/// The same photos with poses that are 2 px off, as motion capture might give them.
fn mistracked(scene: &HeldOut) {
    let capture = Project::open(&scene.sandbox.path("p")).unwrap().capture;
    let mut views = capture.views.clone();
    railings::mistrack(&mut views, 2.0, |view| capture.depths(view).subject);
    write_poses(&scene.sandbox.path("mistracked-poses"), &views, &capture.points, &capture.photo_folder)
        .unwrap();
    scene.sandbox.run("import mistracked-poses mistracked --images all/images");
    for flags in ["--keep-poses", ""] {
        let (seconds, _) = timed(scene, &format!("proxy auto mistracked {flags}"));
        println!(
            "  2 px off {flags:12} in {seconds:.0} s: {:.2} dB",
            scene.score("mistracked --blend pixel").psnr
        );
    }
}

/// An object with thin parts, from 100 directions and from half as many.
fn crane() {
    for (photos, has_alpha) in [(115, true), (115, false), (58, true)] {
        println!("the crane, in {photos} pictures, {}", if has_alpha { "cut out" } else { "on white" });
        let sandbox = Sandbox::new();
        toy_crane::write(&sandbox.path("crane"), photos, 400, has_alpha);
        fitting(&HeldOut::of(sandbox, "crane"));
    }
}

fn posing(scene: &HeldOut) {
    let (posing, posed) = timed(scene, "import p/images posed");
    let (fitting, _) = timed(scene, "proxy auto p --no-detail");
    println!(
        "  COLMAP posed {} photos in {posing:.0} s; proxy auto took {:.2} of that",
        posed["views"],
        fitting / posing
    );
}

/// From the video to held-out scores, beside the time that `proxy auto` takes.
fn video() {
    let start = Instant::now();
    let scene = HeldOut::new("snow-tree/tree_snow_01.mp4");
    let posing = start.elapsed().as_secs_f64();
    let fitting = timed(&scene, "proxy auto p --no-detail").0;
    let views = scene.sandbox.run("views all")["views"].clone();
    println!(
        "snow-tree's video: {views} frames posed in {posing:.0} s, {:.1} times proxy auto: {:.2} dB",
        posing / fitting,
        scene.score("p").psnr
    );
}

fn trimming(scene: &HeldOut) {
    scene.rank();
    let (seconds, ranked) = timed(scene, "lumigraph rank p");
    let name =
        scene.sandbox.run("lumigraph evaluate p --every 1000 --blend vertex -o one")["views"][0]["name"]
            .clone();
    let picture =
        harness::quoted(&std::path::Path::new("one").join(parse::<String>(&name)).with_extension("png"));
    let peer =
        parse::<f64>(&scene.sandbox.ask_peer(&format!("fidelity.py {picture} {picture}"))[1]["seconds"]);
    let touchstones = parse::<f64>(&ranked["touchstones"]);
    let sub_views = &ranked["ranked"];
    println!(
        "  {sub_views} sub-views in {seconds:.1} s, {:.1} times scikit-image on {touchstones} touchstones",
        seconds / (peer * touchstones)
    );

    let score = |flags: &str| {
        let score = scene.score(&format!("{flags} --blend pixel"));
        println!("  {flags:32} {:.2} dB, SSIM {:.3}", score.psnr, score.ssim);
        score.psnr
    };
    let fourth = score("fourth");
    score("p --keep 25% --order uniform");
    [25, 20, 16, 12, 8].into_iter().find(|percent| score(&format!("p --keep {percent}%")) < fourth);

    let sizes = scene.sandbox.run("lumigraph pack p --keep 25% -o packed");
    let [whole, packed] =
        ["p --keep 25%", "packed"].map(|flags| scene.pictures(&format!("{flags} --blend pixel")));
    println!(
        "  the atlas has {:.2} of the bytes, and draws within {:.1} dB",
        parse::<f64>(&sizes["texture_bytes"]) / parse::<f64>(&sizes["original_texture_bytes"]),
        whole.iter().zip(&packed).map(|(whole, packed)| psnr(whole, packed)).fold(100.0, f64::min)
    );
    score("p");
    println!("  tuned: {}", scene.sandbox.run("lumigraph tune p --per-vertex"));
    score("p");
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let is_wanted = |position: usize, name: &str| wanted.get(position).is_none_or(|wanted| wanted == name);
    let cases: [(_, fn(&HeldOut)); 4] =
        [("fitting", fitting), ("mistracked", mistracked), ("trimming", trimming), ("posing", posing)];
    match wanted.first().map(String::as_str) {
        Some("video") => return video(),
        Some("crane") => return crane(),
        _ => {}
    }
    for scene in
        SCENES.map(|(scene, _)| scene).into_iter().chain(["horns"]).filter(|scene| is_wanted(1, scene))
    {
        println!("{scene}");
        cases.iter().filter(|(name, _)| is_wanted(0, name)).for_each(|(_, case)| case(&HeldOut::new(scene)));
    }
}
