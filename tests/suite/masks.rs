//! Masks, and photos that are switched off.

use glam::{DVec2, DVec3, dvec2};
use image::{GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::json;
use vergence::project::Project;

use crate::exact_modeling::replay;
use crate::harness::{Sandbox, keep, parse, psnr};
use crate::wall::Wall;

const MAGENTA: [u8; 3] = [255, 0, 255];

fn is_in_car(x: u32, y: u32) -> bool {
    (110..210).contains(&x) && (90..150).contains(&y)
}

fn count_of(picture: &RgbImage, colour: [u8; 3]) -> usize {
    picture.pixels().filter(|pixel| pixel.0.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 12)).count()
}

/// The wall's project, with a car in the middle three photos and their masks in `cars`.
fn with_cars() -> Sandbox {
    let sandbox = Wall::default().project();
    std::fs::create_dir(sandbox.path("cars")).unwrap();
    for (view, mask) in [(2, "2.png.png"), (3, "3_mask.JPG"), (4, "4.png")] {
        let clean = sandbox.picture(&format!("p/images/{view}.png"));
        let spoilt =
            RgbImage::from_fn(320, 240, |x, y| if is_in_car(x, y) { Rgb(MAGENTA) } else { clean[(x, y)] });
        spoilt.save(sandbox.path(&format!("p/images/{view}.png"))).unwrap();
        let half_size =
            GrayImage::from_fn(160, 120, |x, y| Luma([if is_in_car(2 * x, 2 * y) { 0 } else { 255 }]));
        half_size.save(sandbox.path(&format!("cars/{mask}"))).unwrap();
    }
    sandbox
}

#[test]
fn other_photos_fill_in_behind_a_masked_car_in_every_blend_and_when_packed_and_baked() {
    let sandbox = with_cars();
    let truth = Wall::default().photo(DVec3::ZERO);
    let from_the_middle = |flags: &str| sandbox.render(&format!("{flags} --view 3 --show lumigraph"));
    assert!(count_of(&from_the_middle("p"), MAGENTA) > 5000);
    sandbox.run("lumigraph rank p");
    assert_eq!(sandbox.run("views p --masks cars")["masked"], json!(["2.png", "3.png", "4.png"]));
    sandbox.refuses("render p --keep 50% -o a.png", "stale");
    sandbox.run("lumigraph rank p");
    sandbox.run("lumigraph pack p --keep 60% -o packed");
    for flags in ["p", "p --blend pixel", "packed --blend pixel", "p --blend vertex"] {
        let picture = from_the_middle(flags);
        keep("masked-car", &picture);
        let least = if flags.ends_with("vertex") { 25.0 } else { 32.0 };
        assert!(
            count_of(&picture, MAGENTA) == 0 && psnr(&picture, &truth) > least,
            "{flags}: {}",
            psnr(&picture, &truth)
        );
    }
    sandbox.run("lumigraph bake p -o baked.glb --texture 512");
    let glb = std::fs::read(sandbox.path("baked.glb")).unwrap();
    let start = glb.windows(4).position(|bytes| bytes == b"\x89PNG" || bytes == b"\xff\xd8\xff\xe0").unwrap();
    let texture = image::load_from_memory(&glb[start..]).unwrap().into_rgb8();
    assert_eq!([MAGENTA, [255; 3]].map(|colour| count_of(&texture, colour)), [0, 0]);

    sandbox.refuses("views p --masks scene/sparse", "holds no mask");
    GrayImage::new(50, 50).save(sandbox.path("cars/5.png")).unwrap();
    sandbox.refuses("views p --masks cars", "the mask is 50×50, but its photo is 320×240");
}

#[test]
fn a_photo_that_is_off_is_not_used_until_that_is_undone() {
    let sandbox = with_cars();
    assert_eq!(sandbox.run("views p --off 2 3.png 4")["off"], json!(["2.png", "3.png", "4.png"]));
    let clean = sandbox.render("p --look 1,0");
    assert!(psnr(&clean, &Wall::default().project().render("p --look 1,0")) > 32.0);
    assert_eq!(sandbox.run("lumigraph evaluate p --blend pixel")["views"].as_array().unwrap().len(), 4);
    sandbox.refuses("views p --off 0 1 5 6", "must stay on");
    sandbox.run("proxy undo p");
    assert!(psnr(&sandbox.render("p --look 1,0"), &clean) < 20.0);
}

#[test]
fn where_every_photo_is_masked_the_background_shows() {
    let sandbox = Wall::default().project();
    std::fs::create_dir(sandbox.path("scene/masks")).unwrap();
    for view in 0..7 {
        let sky = GrayImage::from_fn(320, 240, |_, y| Luma([u8::from(y > 60)]));
        sky.save(sandbox.path(&format!("scene/masks/{view}.png.png"))).unwrap();
    }
    assert!(sandbox.run("import scene q")["notes"].to_string().contains("for 7 of the 7 photos"));
    sandbox.run("views q --background 204060");
    sandbox.render("q --look 1,0");
    let picture = image::open(sandbox.path("rendered.png")).unwrap().into_rgba8();
    assert!(
        (40..280).all(|x| picture[(x, 30)] == Rgba([0x20, 0x40, 0x60, 0]) && picture[(x, 120)][3] == 255)
    );
    assert_eq!(sandbox.render("q --look 1,0 --background 00ff00")[(160, 30)].0, [0, 255, 0]);
}

#[test]
fn an_object_with_alpha_stands_alone_and_its_hidden_surroundings_are_not_modelled() {
    let sandbox = Wall::default().film();
    for view in 0..7 {
        let name = format!("scene/images/{view}.png");
        let photo = sandbox.picture(&name);
        // A disc on the wall, which is 4 away.
        let middle = dvec2(160.0 - 260.0 / 4.0 * 0.125 * f64::from(view - 3), 120.0);
        let cut_out = RgbaImage::from_fn(320, 240, |x, y| {
            let [red, green, blue] = photo[(x, y)].0;
            let is_inside = (DVec2::new(x.into(), y.into()) + 0.5).distance(middle) < 60.0;
            Rgba(if is_inside { [red, green, blue, 255] } else { [255, 0, 255, 0] })
        });
        cut_out.save(sandbox.path(&name)).unwrap();
    }
    assert!(sandbox.run("import scene p")["notes"].to_string().contains("outline an object"));
    sandbox.run("proxy auto p --faces 300");
    let mesh = Project::open(&sandbox.path("p")).unwrap().proxy;
    let faces = (0..mesh.faces.len() as u32).filter(|face| !mesh.parts["background"].contains(face));
    let mut corners = faces.flat_map(|face| mesh.corners(mesh.faces[face as usize]));
    assert!(corners.all(|corner| corner.truncate().length() < 1.3));

    let opaque = sandbox.render("p --look 2,0 --background ffffff");
    sandbox.render("p --look 2,0");
    let clear = image::open(sandbox.path("rendered.png")).unwrap().into_rgba8();
    keep("cut-out", &opaque);
    assert!(
        count_of(&opaque, MAGENTA) == 0
            && clear[(30, 30)] == Rgba([255, 255, 255, 0])
            && clear[(160, 120)][3] == 255
    );
    let area = clear.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum::<f64>();
    assert!((area / (std::f64::consts::PI * 3600.0) - 1.0).abs() < 0.05, "{area}");
    let over_white = RgbImage::from_fn(320, 240, |x, y| {
        let Rgba([red, green, blue, alpha]) = clear[(x, y)];
        Rgb([red, green, blue].map(|level| 255 - (u32::from(255 - level) * u32::from(alpha) / 255) as u8))
    });
    assert!(psnr(&over_white, &opaque) > 45.0);
}

#[test]
fn a_painted_mask_is_one_undo_step_and_is_saved() {
    let sandbox = with_cars();
    sandbox.run("views p --off 2 4");
    let project = Project::open(&sandbox.path("p")).unwrap();
    let pair = project.viewpoints().iter().position(|viewpoint| viewpoint.photos[0] == Some(3)).unwrap();
    let mut lines = vec![json!({"flat": true, "commands": [{"go_to": pair}, {"ready": "mask"}]})];
    for row in 0..8 {
        let ends = if row % 2 == 0 { [-0.85, 0.85] } else { [0.85, -0.85] };
        let y = 0.14 * f64::from(row) - 0.49;
        lines.extend(ends.map(|x| json!({"cursor": [x, y, 4.0], "pinch": true, "commands": []})));
    }
    lines.push(json!({"pinch": false}));
    replay(&sandbox, &lines);
    let cars = || count_of(&sandbox.render("p --view 3 --show lumigraph"), MAGENTA);
    assert_eq!((cars(), parse::<Vec<String>>(&sandbox.run("views p")["masked"])), (0, vec!["3.png".into()]));
    sandbox.run("proxy undo p");
    assert!(cars() > 5000);
}
