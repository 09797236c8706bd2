//! Reflections, twins and copycat planes, measured in the masks.

use std::collections::HashSet;

use glam::IVec2;
use image::RgbImage;
use image::imageops::{crop_imm, flip_horizontal, flip_vertical};

use crate::harness::{Sandbox, keep};
use crate::impossible::{figure, open};

fn white(mask: &RgbImage) -> HashSet<IVec2> {
    let pixels = mask.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 127);
    pixels.map(|(x, y, _)| IVec2::new(x as i32, y as i32)).collect()
}

fn overlap(a: &HashSet<IVec2>, b: &HashSet<IVec2>) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count() as f64
}

/// The intersection over the union of two shapes, once their centroids are within a pixel of each other.
fn likeness(a: &RgbImage, b: &RgbImage) -> f64 {
    let [a, b] = [a, b].map(white);
    let centroid = |pixels: &HashSet<IVec2>| pixels.iter().sum::<IVec2>() / pixels.len() as i32;
    let shifts = (0..9).map(|step| centroid(&a) - centroid(&b) + IVec2::new(step % 3 - 1, step / 3 - 1));
    shifts.map(|shift| overlap(&a, &b.iter().map(|pixel| pixel + shift).collect())).fold(0.0, f64::max)
}

fn mask(sandbox: &Sandbox, flags: &str, name: &str) -> RgbImage {
    sandbox.render(&format!("p --samples 1 --masks masks {flags}"));
    sandbox.picture(&format!("masks/{name}.png"))
}

#[test]
fn a_copycat_reflection_has_the_figures_outline_where_a_true_one_has_not() {
    let sandbox = figure("triangle");
    let [copycat, truth] = ["copycat", "true"].map(|kind| {
        let reflection = mask(&sandbox, &format!("--size 240x200 --reflection {kind}"), "reflection");
        likeness(&flip_vertical(&sandbox.picture("masks/object.png")), &reflection)
    });
    assert!(copycat >= 0.9 && truth < 0.6, "copycat {copycat}, true {truth}");
}

#[test]
fn in_stereo_each_eye_sees_its_own_figure_reflected_on_the_same_rows() {
    let sandbox = figure("triangle");
    sandbox.run("impossible mirror p");
    let flags = "--size 240x200 --projection perspective --stereo side-by-side";
    let reflections = mask(&sandbox, flags, "reflection");
    let objects = sandbox.picture("masks/object.png");
    let rows = [0, 240].map(|left| {
        let [object, reflection] =
            [&objects, &reflections].map(|it| crop_imm(it, left, 0, 240, 200).to_image());
        assert!(likeness(&flip_vertical(&object), &reflection) >= 0.9);
        let rows = white(&reflection).into_iter().map(|pixel| pixel.y);
        rows.min().unwrap()
    });
    assert!(rows[0].abs_diff(rows[1]) <= 1, "{rows:?}");
}

#[test]
fn a_mirror_on_a_wall_shows_the_figure_upright_and_flipped() {
    let sandbox = figure("cube");
    let wall = "o wall\nv -0.5 -0.6 0\nv 2.2 -0.6 0\nv 2.2 -0.6 1.5\nv -0.5 -0.6 1.5\nf -4 -3 -2 -1\n";
    sandbox.write("p/proxy.obj", sandbox.read("p/proxy.obj") + wall);
    sandbox.run("impossible paint p wall --colour 8090a0 --object room");
    sandbox.run("impossible mirror p wall");
    let flags = "--size 360x240 --projection orthographic";
    keep("wall-mirror", &sandbox.render(&format!("p {flags} --samples 16 --masks masks")));
    let [object, reflection] =
        ["object", "reflection"].map(|name| sandbox.picture(&format!("masks/{name}.png")));
    assert!(likeness(&flip_horizontal(&object), &reflection) >= 0.9);
    sandbox.refuses("impossible mirror p wall --reflectance 2", "between 0 and 1");
}

#[test]
fn a_bent_figure_looks_like_its_twin_but_for_one_crossing_and_can_borrow_its_shadow() {
    let sandbox = figure("bent-1");
    let shadow = |flags: &str| white(&mask(&sandbox, &format!("--size 180x120 {flags}"), "shadow"));
    let of_twin = shadow("--twin");
    let outline = white(&sandbox.picture("masks/object.png"));
    assert!(overlap(&shadow("--shadow twin"), &of_twin) > 0.99);
    assert!(overlap(&white(&sandbox.picture("masks/object.png")), &outline) > 0.99);
    assert!(overlap(&shadow("--shadow true"), &of_twin) < 0.96);
}

#[test]
fn a_plane_set_by_hand_casts_no_shadow_when_the_light_grazes_it() {
    let sandbox = figure("cube");
    let area = |plane: &str| {
        white(&mask(&sandbox, &format!("--size 150x100 --light -60,40 --copycat-plane {plane}"), "shadow"))
            .len()
    };
    let automatic = area("auto");
    assert!(3 * area("30,0") < automatic && 3 * area("-10,0") > automatic);

    sandbox.run("impossible shadow p cube 1 --copycat-plane 30,0");
    sandbox.run("impossible light p -60,40 --keep-in-range");
    let figures = open(&sandbox).figures;
    let normal = figures.objects["cube"].copycat_plane.unwrap();
    assert!(figures.lights[0].direction.dot(normal).abs() > 0.03, "the light still grazes the plane");
}
