//! Pictures whose answer is known on paper.

use glam::{DVec3, dvec3};
use image::{GenericImageView, Rgb, RgbImage};

use crate::harness::{assert_refused, json_lines, psnr};
use crate::wall::{FOCAL, TRIANGLE, Wall};

#[test]
fn the_lumigraph_gives_back_a_photo_from_its_own_pose_whatever_the_proxy() {
    let wall = Wall { has_post: true, ..Wall::default() };
    for proxy in ["v 0 0 1\nv 9 0 -3\nv 0 5 9\nf 1 2 3\n", "v 0 0 0\n"] {
        let sandbox = wall.project_with(proxy);
        assert!(
            psnr(&sandbox.render("p --view 2.png --show lumigraph"), &sandbox.picture("scene/images/2.png"))
                > 50.0
        );
    }
}

#[test]
fn a_new_view_is_right_even_far_from_the_origin() {
    for origin in [DVec3::ZERO, dvec3(4.2e6, -6.1e5, 4.7e6)] {
        let wall = Wall { origin, ..Wall::default() };
        let eye = dvec3(0.06, 0.1, 0.5);
        let sandbox = wall.project();
        wall.write_model(&sandbox, "novel", &[eye]);
        sandbox.run("render p --cameras novel -o out");
        let score = psnr(&sandbox.picture("out/0.png"), &wall.photo(eye));
        assert!(score > 42.0, "{score} dB");
    }
}

#[test]
fn a_post_leaves_no_ghost_on_the_wall_behind_it() {
    let wall = Wall { has_post: true, ..Wall::default() };
    let eye = dvec3(0.06, 0.0, 0.0);
    let sandbox = wall.project();
    wall.write_model(&sandbox, "novel", &[eye]);
    sandbox.run("render p --cameras novel -o out");
    let rendered = sandbox.picture("out/0.png");
    let truth = wall.photo(eye);
    let is_wrong = |x: u32| (0..3).any(|c| rendered[(x, 120)][c].abs_diff(truth[(x, 120)][c]) > 20);
    // Without the depth test, eight columns on each side would be tinted.
    assert!((0..320).filter(|&x| is_wrong(x)).count() <= 4);
}

#[test]
fn a_vertex_has_the_disparity_of_its_depth_and_none_upward() {
    let centre_of_dot = |with: &RgbImage, without: &RgbImage| {
        let dot: Vec<_> =
            with.enumerate_pixels().filter(|&(x, y, pixel)| *pixel != without[(x, y)]).collect();
        dot.iter().map(|&(x, y, _)| glam::dvec2(x.into(), y.into())).sum::<glam::DVec2>() / dot.len() as f64
    };
    for depth in [4.0, 1.0] {
        let sandbox = Wall::default().project_with(&format!("v -0.3 0.1 {depth}\n"));
        let [left, right] = ["left", "right"].map(|eye| {
            let flags = format!("p --pair 0 --stereo {eye}");
            centre_of_dot(&sandbox.render(&format!("{flags} --wireframe")), &sandbox.render(&flags))
        });
        // The wall is at screen depth. Cropping changes the focal length by under 2 %.
        let expected = FOCAL * 0.125 * (1.0 / depth - 1.0 / 4.0);
        assert!(
            (left.x - right.x - expected).abs() < 0.8 && (left.y - right.y).abs() < 0.3,
            "{left} and {right}"
        );
    }
}

fn to_linear(level: u8) -> f64 {
    let value = f64::from(level) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn to_level(light: f64) -> u8 {
    (0..=255).min_by(|&a, &b| (to_linear(a) - light).abs().total_cmp(&(to_linear(b) - light).abs())).unwrap()
}

#[test]
fn every_stereo_mode_puts_each_eye_in_its_place() {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project_with(TRIANGLE);
    let render = |mode: &str| sandbox.render(&format!("p --pair 2 --size 64x48 --stereo {mode}"));
    let eyes = [render("left"), render("right")];
    assert!(psnr(&eyes[0], &eyes[1]) < 25.0, "the post tells the eyes apart");
    let check = |mode: &str, (width, height), expected: &dyn Fn(u32, u32) -> Rgb<u8>| {
        let score = psnr(&render(mode), &RgbImage::from_fn(width, height, expected));
        assert!(score > 46.0, "{mode}: {score} dB");
    };
    let eye = |which: u32, x, y| eyes[which as usize % 2][(x, y)];
    check("mono", (64, 48), &|x, y| eye(0, x, y));
    check("side-by-side", (128, 48), &|x, y| eye(x / 64, x % 64, y));
    check("side-by-side --swap-eyes", (128, 48), &|x, y| eye(x / 64 + 1, x % 64, y));
    check("top-bottom", (64, 96), &|x, y| eye(y / 48, x, y % 48));
    check("rows", (64, 48), &|x, y| eye(y, x, y));
    check("columns", (64, 48), &|x, y| eye(x, x, y));
    check("checkerboard", (64, 48), &|x, y| eye(x + y, x, y));
    check("half-side-by-side", (64, 48), &|x, y| {
        let [a, b] = [0, 1].map(|next| eye(x / 32, x % 32 * 2 + next, y));
        Rgb([0, 1, 2].map(|c| to_level(to_linear(a[c]).midpoint(to_linear(b[c])))))
    });
    let dubois = [
        [0.437, 0.449, 0.164, -0.011, -0.032, -0.007],
        [-0.062, -0.062, -0.024, 0.377, 0.761, 0.009],
        [-0.048, -0.050, -0.017, -0.026, -0.093, 1.234],
    ];
    check("anaglyph", (64, 48), &|x, y| {
        let both = [eye(0, x, y).0, eye(1, x, y).0].concat();
        Rgb(dubois.map(|row| {
            to_level(row.iter().zip(&both).map(|(weight, &level)| weight * to_linear(level)).sum())
        }))
    });
}

#[test]
fn a_pair_keeps_its_shape_in_a_picture_of_another() {
    let sandbox = Wall::default().project();
    let plain = sandbox.render("p --pair 1");
    let wide = sandbox.render("p --pair 1 --size 500x240");
    assert!(psnr(&wide.view(90, 0, 320, 240).to_image(), &plain) > 50.0);
    assert!(wide[(40, 120)].0.iter().all(|&level| level < 40));
}

#[test]
fn the_heat_map_is_blue_on_the_true_wall_and_red_off_it() {
    let warmth = |depth: f64| {
        let picture = Wall::default()
            .project_with(&format!("v -9 -9 {depth}\nv 0 9 {depth}\nv 9 -9 {depth}\nf 1 2 3\n"))
            .render("p --show heat-map");
        picture.pixels().filter(|pixel| pixel[0] > pixel[2]).count() as f64 / (320.0 * 240.0)
    };
    assert!(warmth(4.0) < 0.02 && warmth(2.5) > 0.7);
}

#[test]
fn clay_is_lit_where_the_proxy_is() {
    let picture = Wall::default().project_with(TRIANGLE).render("p --look 0,0 --show shaded");
    assert!(picture[(110, 135)][0] > 150 && picture[(200, 100)][0] < 40);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux can be without a display")]
fn what_cannot_be_drawn_is_explained() {
    let sandbox = Wall::default().project();
    sandbox.refuses("render p --pair 6 -o a.png", "there is no pair 6");
    sandbox.refuses("render p --view nine -o a.png", "no view is named nine");
    sandbox.refuses("render p -o a.doc", "must end in .png");
    sandbox.refuses("open p", "cannot open a window");
    let without_driver = |line| {
        sandbox
            .command(line)
            .env("VK_ICD_FILENAMES", "none.json")
            .env("VK_DRIVER_FILES", "none.json")
            .output()
            .unwrap()
    };
    assert_refused(&without_driver("render p -o a.png"), "no Vulkan device");
    assert_refused(&without_driver("demo d"), "no Vulkan device");
    assert!(
        json_lines(&without_driver("doctor --json"))[0]["vulkan"]["remedy"]
            .as_str()
            .unwrap()
            .contains("mesa-vulkan-drivers")
    );
    sandbox.write("p/images/1.png", "");
    sandbox.refuses("render p --pair 0 --stereo rows -o a.png", "1.png: cannot decode");
    assert!(!sandbox.path("a.png").exists() && !sandbox.path("d").exists());
}
