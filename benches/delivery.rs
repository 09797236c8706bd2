//! Published pages and scene files of the real captures in `../shared/data`, with every eighth photo switched off.
//!
//! `cargo bench --bench delivery [-- SCENE]`
#![allow(dead_code, reason = "the tests' helpers are borrowed whole")]

#[path = "../tests/suite/harness.rs"]
mod harness;

use std::time::Instant;

use harness::{Sandbox, parse, psnr, shared};
use image::RgbImage;
use serde_json::Value;

/// A browser with no GPU is slow, so only the first few views that are off are scored.
const SCORED: usize = 4;

fn mean_psnr(pictures: impl Iterator<Item = RgbImage>, photos: &[RgbImage]) -> f64 {
    pictures.zip(photos).map(|(picture, photo)| psnr(&picture, photo)).sum::<f64>() / photos.len() as f64
}

fn pages(sandbox: &Sandbox, left_out: &[String]) {
    let photos: Vec<RgbImage> =
        left_out.iter().map(|name| sandbox.picture(&format!("p/images/{name}"))).collect();
    let live = left_out
        .iter()
        .map(|name| sandbox.render(&format!("p --view {name} --show lumigraph --blend pixel")));
    let in_station = mean_psnr(live, &photos);
    println!("  the station, live: {in_station:.2} dB");
    let (width, height) = photos[0].dimensions();
    let addresses: Vec<String> = left_out.iter().map(|name| format!("view={name}&bare")).collect();
    for flags in ["", "--keep 25%", "--fit 3MB"] {
        let bytes: f64 = parse(&sandbox.run(&format!("publish p {flags} -o page.html"))["bytes"]);
        sandbox.visit(&format!("shots page.html {width}x{height} {}", addresses.join(" ")));
        let shots = (0..photos.len()).map(|index| sandbox.picture(&format!("shot-{index}.png")));
        println!(
            "  a page {flags:10} {:5.2} MB, {:+.2} dB",
            bytes / 1e6,
            mean_psnr(shots, &photos) - in_station
        );
    }

    sandbox.run("publish p -o site");
    let least = sandbox.bytes_of_first_picture("site");
    // The visit ends only if a picture shows although the server sends no more than that.
    sandbox.visit(&format!("first site {least}"));
    println!("  a folder shows its first picture after {} kB", least / 1000);
}

fn scene_file(sandbox: &Sandbox, view: &str) {
    let start = Instant::now();
    let report = sandbox.run("export p -o scene.glb --photos undistorted");
    let seconds = start.elapsed().as_secs_f64();
    let photo = format!("undistorted/{}", view.replace('.', "-undistorted."));
    let (width, height) = sandbox.picture(&photo).dimensions();
    sandbox.ask_blender(&format!("scene.glb {width} {height} {view}"));
    println!(
        "  a scene file in {seconds:.0} s: {:.0} faces an island, {:.0}% filled; Blender is {:.2} px from {view}",
        parse::<f64>(&report["faces"]) / parse::<f64>(&report["islands"]),
        100.0 * parse::<f64>(&report["filled"]),
        parse::<f64>(&sandbox.ask_peer(&format!("shift.py blender-0.png {photo}"))["distance"])
    );
}

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| argument != "--bench");
    let scenes = ["church-facade", "horns", "snow-tree", "gold-cape", "fox"];
    for scene in scenes.into_iter().filter(|scene| wanted.as_ref().is_none_or(|wanted| wanted == scene)) {
        println!("{scene}");
        let sandbox = Sandbox::new();
        sandbox.run(&format!("import {} p", shared(&format!("scenes/{scene}"))));
        let views: Vec<Value> = parse(&sandbox.run("info p")["views"]);
        let left_out: Vec<String> = views.iter().step_by(8).map(|view| parse(&view["name"])).collect();
        sandbox.run(&format!("views p --off {}", left_out.join(" ")));
        sandbox.run("proxy auto p");
        pages(&sandbox, &left_out[..left_out.len().min(SCORED)]);
        scene_file(&sandbox, &left_out[1]);
    }
}
