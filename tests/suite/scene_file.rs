//! Scene files, as Blender and the Khronos validator take them, and baked textures beside the truth.

use glam::{DVec2, DVec3, dvec2, dvec3};
use image::{Rgb, RgbImage, imageops};
use serde_json::{Value, json};

use crate::harness::{Sandbox, keep, parse, psnr};
use crate::wall::Wall;

/// Puts the origin at the middle of the wall's foot. A point x, y, z of the wall's scene is then at x, z - 4, 3 - y.
const ORIENT: &str = "orient p --floor 0,3,0 1,3,0 0,3,1 --origin 0,3,4 --heading 0,3,0 1,3,0";

pub fn assert_valid(sandbox: &Sandbox, file: &str) -> Value {
    let report = sandbox.ask_peer(&format!("gltf.cjs {file}"));
    assert!(report["issues"]["numErrors"] == 0 && report["issues"]["numWarnings"] == 0, "{report}");
    report["info"].clone()
}

/// Renders through some views' cameras, and holds each picture to its photo in the folder `undistorted`. Returns what
/// Blender has imported.
pub fn assert_cameras_match(sandbox: &Sandbox, file: &str, views: &[&str]) -> Value {
    let photo_of = |view: &str| format!("undistorted/{}", view.replace('.', "-undistorted."));
    let (width, height) = sandbox.picture(&photo_of(views[0])).dimensions();
    let imported = sandbox.ask_blender(&format!("{file} {width} {height} {}", views.join(" ")));
    for (index, view) in views.iter().enumerate() {
        keep(&format!("blender-{width}-{index}"), &sandbox.picture(&format!("blender-{index}.png")));
        let flow = sandbox.ask_peer(&format!("shift.py blender-{index}.png {}", photo_of(view)));
        assert!(
            parse::<u32>(&flow["features"]) > 50 && parse::<f64>(&flow["distance"]) < 1.0,
            "{view}: {flow}"
        );
    }
    imported
}

fn assert_spans(object: &Value, low: DVec3, high: DVec3) {
    let vertices: Vec<DVec3> = parse(&object["vertices"]);
    let [least, most] = [DVec3::min, DVec3::max].map(|pick| vertices.iter().copied().reduce(pick).unwrap());
    assert!(least.abs_diff_eq(low, 1e-4) && most.abs_diff_eq(high, 1e-4), "from {least} to {most}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn blender_gets_the_proxy_the_figures_the_cameras_and_the_paths_in_one_frame() {
    // The wall's two triangles share no vertex, and a painted slab lies out of the cameras' sight.
    let sandbox = Wall::default().project_with(
        "o wall\nv -4 -3 4\nv -4 3 4\nv 4 3 4\nv -4 -3 4\nv 4 3 4\nv 4 -3 4\nf 1 2 3\nf 4 5 6\n\
         o slab\nv 0 2.5 0\nv 1 2.5 0\nv 1 2.5 1\nv 0 2.5 1\nf 7 8 9 10\n",
    );
    sandbox
        .write("p/impossible.toml", "[objects.bench.parts.slab]\ncolour = \"#ff8000\"\ntexture = \"wood\"\n");
    for line in [ORIENT, "path add p tour --view 0 3 6 --seconds 2", "scale p --factor 2"] {
        sandbox.run(line);
    }
    let bare = sandbox.run("export p -o scene.gltf --texture 64");
    assert!(bare["warnings"].to_string().contains("--photos"), "{bare}");
    assert!(bare["notes"].to_string().contains("copycat"), "{bare}");
    let report = sandbox.run("export p -o scene.glb --texture 1024 --photos undistorted");
    assert_eq!(
        json!([report["faces"], report["cameras"], report["paths"], report["islands"]]),
        json!([4, 7, 1, 1])
    );
    assert!(parse::<f64>(&report["filled"]) > 0.9 && report["warnings"] == json!([]), "{report}");
    assert_eq!(assert_valid(&sandbox, "scene.glb")["animationCount"], 1);

    let imported = assert_cameras_match(&sandbox, "scene.glb", &["0.png", "3.png", "6.png"]);
    assert!(
        psnr(&sandbox.picture("blender-1.png"), &sandbox.picture("undistorted/3-undistorted.png")) > 32.0
    );
    assert_eq!(imported["wall"]["vertices"].as_array().unwrap().len(), 4);
    assert_eq!(imported["slab"]["parent"], "bench");
    let [start, end]: [DVec3; 2] = parse(&imported["tour"]["ends"]);
    assert!(
        start.abs_diff_eq(dvec3(-0.75, -8.0, 6.0), 2e-3) && end.abs_diff_eq(dvec3(0.75, -8.0, 6.0), 2e-3)
    );
    assert!((parse::<f64>(&imported["tour"]["seconds"]) - 2.0).abs() < 1e-3);
    let gltf: Value = serde_json::from_str(&sandbox.read("scene.gltf")).unwrap();
    let colour: [f64; 4] = parse(&gltf["materials"][1]["pbrMetallicRoughness"]["baseColorFactor"]);
    assert!(colour[0] == 1.0 && (colour[1] - 0.216).abs() < 1e-3 && colour[2] == 0.0);

    let files = sandbox.run("export p -o 'as obj/my scene.obj' --texture 256")["files"].clone();
    assert_eq!(files.as_array().unwrap().len(), 4, "{files}");
    let from_obj = sandbox.ask_blender("'as obj/my scene.obj' 0 0");
    assert!((240..=256).contains(&parse::<u32>(&from_obj["wall"]["textures"][0][0])));
    for objects in [&imported, &from_obj] {
        assert_spans(&objects["wall"], dvec3(-8.0, 0.0, 0.0), dvec3(8.0, 0.0, 12.0));
        assert_spans(&objects["slab"], dvec3(0.0, -8.0, 1.0), dvec3(2.0, -6.0, 1.0));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn figures_alone_are_exported_with_their_viewpoint() {
    let sandbox = Sandbox::new();
    sandbox.run("impossible new waterfall p");
    let report = sandbox.run("export p -o figure.glb");
    assert_eq!(report["cameras"], 1);
    assert_eq!(assert_valid(&sandbox, "figure.glb")["totalTriangleCount"], report["faces"]);
    sandbox.refuses("export p -o poses.json --texture 64", "are for a scene");
}

/// The middle of the wall as it was baked, and as it truly is.
fn baked_and_true(sandbox: &Sandbox, wall: &Wall) -> [RgbImage; 2] {
    sandbox.run("lumigraph bake p -o baked.obj --texture 1024");
    let texture = sandbox.picture("baked-photos.png");
    let obj = sandbox.read("baked.obj");
    let places = obj.lines().filter_map(|line| line.strip_prefix("vt ")?.split_once(' '));
    let places: Vec<DVec2> =
        places.map(|(u, v)| dvec2(u.parse().unwrap(), 1.0 - v.parse::<f64>().unwrap())).collect();
    let [low, high] = [DVec2::min, DVec2::max].map(|pick| places.iter().copied().reduce(pick).unwrap());
    let point = |x: u32, y: u32| dvec2(f64::from(x) - 150.0, f64::from(y) - 100.0) / 80.0;
    let baked = RgbImage::from_fn(300, 200, |x, y| {
        let place = (low + (high - low) * (point(x, y) / dvec2(8.0, 6.0) + 0.5)).as_vec2();
        imageops::sample_bilinear(&texture, place.x, place.y).unwrap()
    });
    [baked, RgbImage::from_fn(300, 200, |x, y| wall.paint(point(x, y)))]
}

#[test]
fn a_bake_is_as_sharp_as_its_one_sharp_photo_with_no_seam_and_no_passer_by() {
    let wall = Wall { has_grain: true, ..Wall::default() };
    let sandbox = wall.project();
    sandbox.run(ORIENT);
    for index in [0, 1, 2, 3, 5, 6] {
        let name = format!("p/images/{index}.png");
        imageops::blur(&sandbox.picture(&name), 2.5).save(sandbox.path(&name)).unwrap();
    }
    let [baked, truth] = baked_and_true(&sandbox, &wall);
    keep("baked-wall", &baked);
    let blurred = psnr(&imageops::blur(&truth, 2.5 * 80.0 / 65.0), &truth);
    assert!(psnr(&baked, &truth) > blurred + 6.0, "{} and {blurred}", psnr(&baked, &truth));

    // The sharp photo now has a shadow on its left, and something in the way.
    let mut spoilt = sandbox.picture("p/images/4.png");
    for (x, y, pixel) in spoilt.enumerate_pixels_mut() {
        let shade = (24 - x.min(240) / 10) as u8;
        let is_hidden = (170..230).contains(&x) && (90..150).contains(&y);
        *pixel = if is_hidden {
            Rgb([255, 0, 255])
        } else {
            Rgb(pixel.0.map(|level| level.saturating_sub(shade)))
        };
    }
    spoilt.save(sandbox.path("p/images/4.png")).unwrap();
    let [baked, truth] = baked_and_true(&sandbox, &wall);
    keep("baked-wall-spoilt", &baked);
    let [broad, truly_broad] = [&baked, &truth].map(|picture| imageops::blur(picture, 5.0));
    assert!(psnr(&broad, &truly_broad) > 31.0, "{}", psnr(&broad, &truly_broad));
    assert!(baked.pixels().all(|&Rgb([red, green, blue])| red < 235 || green > 20 || blue < 235));
}
