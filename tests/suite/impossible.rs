//! Impossible figures, in pictures whose answer is known on paper.

use glam::{DVec2, DVec3, UVec2, dvec3};
use image::{Rgb, RgbImage};
use vergence::geometry::Camera;
use vergence::project::Project;

use crate::harness::{Sandbox, keep, parse, psnr};
use crate::wall::Wall;

pub fn figure(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("impossible new {name} p"));
    sandbox
}

pub fn open(sandbox: &Sandbox) -> Project {
    Project::open(&sandbox.path("p")).unwrap()
}

/// The middle of the box around a part.
pub fn middle_of(project: &Project, part: &str) -> DVec3 {
    let corners = project.proxy.parts[part]
        .iter()
        .flat_map(|&face| project.proxy.corners(project.proxy.faces[face as usize]));
    corners.clone().reduce(DVec3::min).unwrap().midpoint(corners.reduce(DVec3::max).unwrap())
}

fn light_of(level: u8) -> f64 {
    ((f64::from(level) / 255.0 + 0.055) / 1.055).powf(2.4)
}

/// Upright sheets that face +x, each with its distance from the origin and its colour, seen from 4 m with no shadow.
fn sheets(sheets: &[(&str, f64, &str)], cuts: &str) -> Sandbox {
    let sandbox = figure("cube");
    let obj = sheets.iter().map(|(name, x, _)| {
        format!("o {name}\nv {x} -2 -2\nv {x} 2 -2\nv {x} 2 2\nv {x} -2 2\nf -4 -3 -2 -1\n")
    });
    let paints = sheets
        .iter()
        .map(|(name, _, colour)| format!("[objects.sheets.parts.{name}]\ncolour = '{colour}'\n"));
    sandbox.write("p/proxy.obj", obj.collect::<String>());
    let view = "[viewpoint]\neye = [4, 0, 0]\ntarget = [0, 0, 0]\nfield_of_view_deg = 18.924644\n";
    sandbox.write("p/impossible.toml", format!("{view}{}{cuts}", paints.collect::<String>()));
    sandbox
}

fn upright_cut(part: &str, x: f64, hardness: f64) -> String {
    format!(
        "[[cuts]]\npart = '{part}'\n\
         axes = [{{ ends = [[{x}, 0, -2], [{x}, 0, 2]], reach = 0.8, hardness = {hardness:.1} }}]\n"
    )
}

/// A channel's mean down a column of a picture of 200 × 40, which shows 2 m at the origin's depth.
fn column(picture: &RgbImage, x: u32, channel: usize) -> f64 {
    (0..40).map(|y| light_of(picture[(x, y)][channel])).sum::<f64>() / 40.0
}

fn strip(sandbox: &Sandbox) -> RgbImage {
    image::imageops::crop_imm(&sandbox.render("p --size 200x134"), 0, 47, 200, 40).to_image()
}

#[test]
fn opacity_follows_the_published_formula() {
    for hardness in [0.0, 0.5, 1.0] {
        let picture = strip(&sheets(
            &[("near", 0.0, "#ff0000"), ("far", -3.0, "#0000ff")],
            &upright_cut("near", 0.0, hardness),
        ));
        for x in (100..200).step_by(3) {
            let distance = (f64::from(x) + 0.5 - 100.0) / 100.0;
            let expected = ((distance - hardness * 0.8) / (0.8 - hardness * 0.8)).clamp(0.0, 1.0);
            let found = column(&picture, x, 0) / column(&picture, 199, 0);
            assert!(
                (found - expected).abs() < 0.025,
                "k = {hardness}, D = {distance}: {found}, not {expected}"
            );
        }
    }
}

#[test]
fn a_draft_of_few_samples_is_grainy_and_more_samples_bring_it_nearer() {
    let sandbox = figure("triangle");
    let [rough, finer, finished] =
        ["--samples 2", "--samples 16", ""].map(|flags| sandbox.render(&format!("p --size 90x60 {flags}")));
    assert!(psnr(&rough, &finished) > 20.0 && psnr(&finer, &finished) > psnr(&rough, &finished) + 3.0);
}

#[test]
fn two_fades_lie_one_over_the_other_in_their_order() {
    let layers = [("z-near", 0.0, "#ff0000"), ("middle", -2.0, "#00ff00"), ("far", -4.0, "#0000ff")];
    let picture =
        strip(&sheets(&layers, &(upright_cut("z-near", 0.0, 0.0) + &upright_cut("middle", -2.0, 0.0))));
    let whole = |channel: usize| column(&strip(&sheets(&layers[channel..=channel], "")), 100, channel);
    let wholes = [0, 1, 2].map(whole);
    for x in [115, 130, 145] {
        let [near, middle] = [1.0, 1.5].map(|scale| (f64::from(x) + 0.5 - 100.0) / 100.0 * scale / 0.8);
        for (channel, expected) in
            [near, (1.0 - near) * middle, (1.0 - near) * (1.0 - middle)].into_iter().enumerate()
        {
            let found = column(&picture, x, channel) / wholes[channel];
            assert!(
                (found - expected).abs() < 0.04,
                "column {x}, channel {channel}: {found}, not {expected}"
            );
        }
    }
}

/// Where an eye sees the cube's nearest post cross the bar at the back.
fn crossing(project: &Project, eye: &Camera) -> DVec2 {
    let post = middle_of(project, "cube-post-1");
    let bar = middle_of(project, "cube-back");
    let along = (post.y - eye.centre().y) * (bar.x - eye.centre().x) / (post.x - eye.centre().x);
    eye.project(bar.with_y(eye.centre().y + along)).unwrap()
}

#[test]
fn the_far_bar_wins_at_the_cubes_crossing_in_both_eyes_until_they_are_swapped() {
    let sandbox = figure("cube");
    sandbox.run("impossible paint p cube-post-1 --colour ff0000");
    sandbox.run("impossible paint p cube-back --colour 0000ff");
    let project = open(&sandbox);
    let size = UVec2::new(240, 160);
    let far_wins = || {
        let picture = sandbox.render("p --size 240x160 --samples 8 --stereo side-by-side");
        let eyes = project.own_viewpoint(Some(size)).eyes;
        [0, 1]
            .map(|eye| (crossing(&project, &eyes[eye]).as_uvec2() + UVec2::X * size.x * eye as u32).into())
            .map(|pixel| picture[pixel][2] > picture[pixel][0])
    };
    assert_eq!(far_wins(), [true; 2]);
    sandbox.run("impossible swap p cube-back cube-post-1");
    assert_eq!(far_wins(), [false; 2]);
}

fn masks(sandbox: &Sandbox, flags: &str) -> [RgbImage; 2] {
    sandbox.render(&format!("p --size 300x200 --samples 2 --masks masks {flags}"));
    ["object", "shadow"].map(|name| sandbox.picture(&format!("masks/{name}.png")))
}

fn overlap(a: &RgbImage, b: &RgbImage) -> f64 {
    let count =
        |join: fn(u8, u8) -> u8| a.iter().zip(b.iter()).filter(|&(&a, &b)| join(a, b) > 0).count() as f64;
    count(u8::min) / count(u8::max)
}

#[test]
fn a_bend_shows_in_the_true_shadow_alone() {
    let sandbox = figure("cube");
    let [object, copycat] = masks(&sandbox, "");
    let [_, truth] = masks(&sandbox, "--shadow true");
    assert!(masks(&sandbox, "--copycat-strength 0")[1] == truth && overlap(&copycat, &truth) < 0.8);
    let DVec3 { x, y, z } = middle_of(&open(&sandbox), "cube-post-1");
    sandbox.run(&format!(
        "impossible bend p cube-post-1 --axis {x},{y},{z},{x},{y},{} --reach 17cm --toward 60cm",
        z + 0.01
    ));
    let [bent_object, bent_copycat] = masks(&sandbox, "");
    let [_, bent_truth] = masks(&sandbox, "--shadow true");
    let overlaps = [(&object, &bent_object), (&copycat, &bent_copycat), (&truth, &bent_truth)]
        .map(|(a, b)| overlap(a, b));
    println!("overlap of the silhouette, the copycat and the true shadow: {overlaps:.3?}");
    assert!(overlaps[0] >= 0.98 && overlaps[1] >= 0.98 && overlaps[2] < 0.96, "{overlaps:?}");
}

#[test]
fn the_true_shadow_is_where_rays_to_the_light_meet_the_mesh_and_the_copycat_touches_the_base() {
    let sandbox = figure("cube");
    let [_, shadow] = masks(&sandbox, "--shadow true --outlines off");
    let project = open(&sandbox);
    let eye = project.own_viewpoint(Some(UVec2::new(300, 200))).middle();
    let light = project.figures.lights[0].direction;
    let mut cube = project.proxy.clone();
    cube.faces.drain(project.proxy.parts["cube-ball"][0] as usize..);
    let traced = RgbImage::from_fn(300, 200, |x, y| {
        let ray = eye.ray(UVec2::new(x, y).as_dvec2() + 0.5);
        let origin = ray.at(-ray.origin.z / ray.direction.z);
        let is_shaded = || cube.hit(&vergence::geometry::Ray { origin, direction: light }).is_some();
        if project.proxy.hit(&ray).is_some() { shadow[(x, y)] } else { Rgb([255 * u8::from(is_shaded()); 3]) }
    });
    assert!(overlap(&traced, &shadow) > 0.93, "{}", overlap(&traced, &shadow));

    let [object, shadow] = masks(&sandbox, "");
    let (x, y, _) = object.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 0).last().unwrap();
    assert!(
        shadow.enumerate_pixels().any(|(u, v, pixel)| pixel[0] > 0 && u.abs_diff(x).max(v.abs_diff(y)) <= 3)
    );
}

#[test]
fn both_eyes_see_one_shadow_on_the_ground() {
    let sandbox = figure("triangle");
    let eyes = open(&sandbox).own_viewpoint(Some(UVec2::new(300, 200))).eyes;
    let [[_, left], [hiding, right]] =
        ["left", "right"].map(|eye| masks(&sandbox, &format!("--stereo {eye}")));
    let in_right = |(x, y, _): (u32, u32, _)| {
        let ray = eyes[0].ray(UVec2::new(x, y).as_dvec2() + 0.5);
        eyes[1].project(ray.at(-ray.origin.z / ray.direction.z)).unwrap().as_uvec2().into()
    };
    let shared: Vec<_> = left
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel[0] > 0)
        .map(in_right)
        .filter(|&at| hiding[at][0] == 0)
        .collect();
    assert!(
        shared.len() > 1000
            && shared.iter().filter(|&&at| right[at][0] > 0).count() * 100 > shared.len() * 94
    );
}

#[test]
fn every_figure_is_drawn_and_mapped() {
    for name in ["cube", "triangle", "staircase", "shelves", "trident", "waterfall", "fence"] {
        let sandbox = figure(name);
        let [object, shadow] =
            masks(&sandbox, "").map(|mask| mask.pixels().filter(|pixel| pixel[0] > 0).count());
        assert!(object > 4000 && shadow > 1000, "{name}: {object} and {shadow} pixels");
        keep(name, &sandbox.picture("rendered.png"));
        let map = sandbox.run("impossible view-range p -o views.png");
        assert!(
            map["directions"] == 32_400 && (0.04..0.8).contains(&parse::<f64>(&map["share"])),
            "{name}: {map}"
        );
    }
    let map = figure("triangle").run("impossible light-range p -o lights.png");
    assert!(map["directions"] == 32_400 && (0.2..1.0).contains(&parse::<f64>(&map["share"])), "{map}");
}

#[test]
fn among_photos_a_figure_is_hidden_by_the_proxy_and_shades_it() {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project();
    let bare = sandbox.render("p --view 3 --blend pixel");
    sandbox.run("lumigraph rank p");
    assert!(sandbox.says("impossible new cube p --at 0,0.6,3.2 --size 1.7m").contains("overcast"));
    // A low, hard light puts the shadow on the wall.
    sandbox.run("impossible light p -40,30 --softness 1");
    let picture = sandbox.render("p --view 3 --blend pixel --masks m");
    let [object, shadow] = ["object", "shadow"].map(|name| format!("m/{name}.png"));
    let object = sandbox.picture(&object);
    let shadow = sandbox.picture(&shadow);
    keep("cube-among-photos", &picture);
    assert!(
        (0..240).all(|y| object[(160, y)][0] == 0)
            && object.pixels().filter(|pixel| pixel[0] > 0).count() > 1000
    );
    let shaded: Vec<_> =
        shadow.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 0).map(|(x, y, _)| (x, y)).collect();
    assert!(
        shaded.len() > 500
            && shaded.iter().all(|&at| picture[at][0] < bare[at][0]
                || object[at][0] > 0
                || picture[at][2] > picture[at][0])
    );
    assert_eq!(picture[(5, 5)], bare[(5, 5)]);
    sandbox.run("render p --view 3 --keep 50% --blend vertex -o still-ranked.png");
}

#[test]
fn a_photographed_part_can_be_cut_and_shows_what_the_other_photos_saw_behind_it() {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project();
    sandbox.write("named.obj", sandbox.read("proxy.obj").replace("f -4", "o post\nf -4"));
    sandbox.run("proxy import p named.obj");
    sandbox.run("impossible cut p post --axis -1,0,2,1,0,2 --reach 20cm");
    let picture = sandbox.render("p --view 3 --show photos");
    let wall = Wall::default().photo(dvec3(0.0, 0.0, 0.0));
    let like_the_wall = (138..158)
        .filter(|&x| (0..3).all(|channel| picture[(x, 120)][channel].abs_diff(wall[(x, 120)][channel]) < 16));
    keep("cut-post", &picture);
    assert!(like_the_wall.count() >= 14 && picture[(160, 60)] == Rgb([255, 0, 255]));
}
