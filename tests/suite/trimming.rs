//! Ranking, keeping, packing, tuning and baking, from the command line.

use std::fs;

use image::RgbImage;
use vergence::formats::read_mesh;

use crate::harness::{Sandbox, eventually, json_lines, keep, parse, psnr};
use crate::scene_file::assert_valid;
use crate::screen::Screen;
use crate::wall::Wall;

fn ranked() -> Sandbox {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project();
    assert_eq!(sandbox.run("lumigraph rank p --touchstones 0,2,4,6")["touchstones"], 4);
    sandbox
}

#[test]
fn every_metric_and_level_gives_one_order_on_any_number_of_threads() {
    let sandbox = ranked();
    for flags in ["--metric ssim", "--metric pdiff", "--metric rms --level view"] {
        let [one, three] = ["1", "3"].map(|threads| {
            let mut rank = sandbox.command(&format!("lumigraph rank p {flags} --json"));
            json_lines(&rank.env("RAYON_NUM_THREADS", threads).output().unwrap());
            fs::read(sandbox.path("p/lumigraph/ranking.png")).unwrap()
        });
        assert!(one == three, "{flags}");
    }
    assert!(sandbox.read("p/lumigraph/ranking.svg").contains("uniform"));
}

#[test]
fn a_packed_project_stands_alone_and_draws_what_was_kept() {
    let sandbox = ranked();
    let view = "--look 2,1 --blend pixel";
    let photo = fs::read(sandbox.path("p/images/3.png")).unwrap();
    let sizes = sandbox.run("lumigraph pack p --keep 50% -o small");
    let share = parse::<f64>(&sizes["texture_bytes"]) / parse::<f64>(&sizes["original_texture_bytes"]);
    assert!((0.45..0.7).contains(&share), "{share}");
    let whole = sandbox.render(&format!("p {view}"));
    let trimmed = sandbox.render(&format!("p {view} --keep 50%"));
    assert_eq!(fs::read(sandbox.path("p/images/3.png")).unwrap(), photo);
    fs::remove_dir_all(sandbox.path("p")).unwrap();
    assert!(psnr(&sandbox.render(&format!("small {view}")), &trimmed) > 45.0);
    assert!(whole != trimmed && psnr(&whole, &trimmed) > 25.0);
    sandbox.refuses("lumigraph rank small", "packed");
}

#[test]
fn what_is_masked_loses_its_photos_first() {
    let sandbox = ranked();
    let mask = RgbImage::from_fn(320, 240, |_, y| image::Rgb([if y < 120 { 255 } else { 0 }; 3]));
    fs::create_dir(sandbox.path("masks")).unwrap();
    (0..7).for_each(|view| mask.save(sandbox.path(&format!("masks/{view}.png"))).unwrap());
    sandbox.run("lumigraph rank p --masks masks");
    let [mut upper, mut lower] = [0, 0];
    for view in 0..7 {
        let [kept, whole] = ["discarded --keep 30%", "photos"]
            .map(|show| sandbox.render(&format!("p --view {view} --show {show}")));
        let unchanged = |rows: std::ops::Range<u32>| {
            rows.flat_map(|y| (0..320).map(move |x| (x, y)))
                .filter(|&at| kept[at][1].abs_diff(whole[at][1]) < 3)
                .count()
        };
        upper += unchanged(0..100);
        lower += unchanged(140..240);
    }
    assert!(lower > 0 && 5 * upper > 6 * lower, "{upper} and {lower}");
}

#[test]
fn each_obstacle_names_the_command_that_removes_it() {
    let sandbox = Wall::default().film();
    sandbox.run("import scene p");
    sandbox.refuses("lumigraph rank p", "vergence proxy auto");
    sandbox.run("proxy plane p");
    sandbox.refuses("render p --keep 25% -o a.png", "vergence lumigraph rank");
    sandbox.run("lumigraph rank p");
    sandbox.run("scale p --factor 3");
    sandbox.run("lumigraph evaluate p --keep 25% --every 7 --blend vertex");
    sandbox.run("proxy subdivide p");
    sandbox.refuses("lumigraph pack p --keep 25% -o small", "stale");
    (2..7).for_each(|view| fs::remove_file(sandbox.path(&format!("scene/images/{view}.png"))).unwrap());
    sandbox.run("import scene two");
    sandbox.run("proxy plane two");
    sandbox.refuses("lumigraph tune two", "at least 3 photos");
}

#[test]
fn tuning_is_stored_and_does_no_harm() {
    let sandbox = Wall { has_post: true, ..Wall::default() }
        .project_with("v -9 -9 3.5\nv 0 9 3.5\nv 9 -9 3.5\nf 1 2 3\n");
    let score = || parse::<f64>(&sandbox.run("lumigraph evaluate p --blend pixel")["psnr"]);
    let before = score();
    let found = sandbox.run("lumigraph tune p --per-vertex");
    assert_eq!(vergence::project::Project::open(&sandbox.path("p")).unwrap().lumigraph.tuning.k, found["k"]);
    assert!(score() >= before - 0.05);
    assert!(sandbox.read("p/lumigraph/tuning.svg").contains("<svg"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_bake_passes_the_khronos_validator() {
    let sandbox = ranked();
    let faces = sandbox.run("lumigraph bake p -o wall.glb --texture 512")["faces"].clone();
    let info = assert_valid(&sandbox, "wall.glb");
    assert!(info["hasTextures"] == true && info["totalTriangleCount"] == faces, "{info}");
    assert_eq!(read_mesh(&sandbox.path("wall.glb")).unwrap().faces.len(), faces);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_station_shows_what_its_control_discards() {
    let sandbox = ranked();
    let screen = Screen::new();
    let station = screen.open(&sandbox, "open p --keep 25%");
    let reddened = |shot: &RgbImage| {
        shot.pixels()
            .filter(|pixel| {
                pixel[0] > 40 && pixel[0] / 3 > pixel[1].max(pixel[2]) / 2 && pixel[1] == pixel[2]
            })
            .count()
    };
    screen.act("key h d");
    keep("discarded", &eventually("red", || Some(screen.shot()).filter(|shot| reddened(shot) > 100_000)));
    screen.act("key period period period period period period");
    eventually("all to be kept", || (reddened(&screen.shot()) < 10_000).then_some(()));
    screen.act("key ctrl+q");
    json_lines(&station.finish());
}
