//! Quality and speed on the real captures in `../shared/data`, with every eighth photo left out.
//!
//! `cargo bench --bench scenes [-- fitting|trimming|posing [SCENE]]`, or `-- video`
#![allow(dead_code, reason = "the tests' helpers are borrowed whole")]

#[path = "../tests/suite/harness.rs"]
mod harness;
#[path = "../tests/suite/held_out.rs"]
mod held_out;

use std::time::Instant;

use harness::{parse, psnr};
use held_out::{HeldOut, SCENES};
use serde_json::Value;

fn timed(scene: &HeldOut, line: &str) -> (f64, Value) {
    let start = Instant::now();
    let result = scene.sandbox.run(line);
    (start.elapsed().as_secs_f64(), result)
}

fn fitting(scene: &HeldOut) {
    let seconds = timed(scene, "proxy auto p").0;
    let score = scene.score("p");
    println!("  proxy auto in {seconds:.1} s: {:.2} dB, SSIM {:.3}", score.psnr, score.ssim);
}

fn posing(scene: &HeldOut) {
    let (posing, posed) = timed(scene, "import p/images posed");
    let (fitting, _) = timed(scene, "proxy auto p");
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
    let fitting = timed(&scene, "proxy auto p").0;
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
    let cases: [(_, fn(&HeldOut)); 3] = [("fitting", fitting), ("trimming", trimming), ("posing", posing)];
    if wanted.first().is_some_and(|case| case == "video") {
        return video();
    }
    for (scene, reference) in SCENES.into_iter().filter(|(scene, _)| is_wanted(1, scene)) {
        println!("{scene}, whose reference is {reference} dB");
        cases.iter().filter(|(name, _)| is_wanted(0, name)).for_each(|(_, case)| case(&HeldOut::new(scene)));
    }
}
