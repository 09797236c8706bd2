//! The real window, driven by xdotool.

use glam::{DVec3, UVec2, dvec2, dvec3};
use image::{GenericImageView, RgbImage};
use serde_json::Value;
use vergence::geometry::{Camera, Mesh};
use vergence::project::Project;

use crate::harness::{Sandbox, assert_refused, eventually, free_udp_port, json_lines, keep, psnr};
use crate::screen::Screen;
use crate::tracking::pincers_take;
use crate::wall::{TRIANGLE, Wall};

pub fn saved(sandbox: &Sandbox, what: &str, is_done: impl Fn(&Mesh) -> bool) -> Mesh {
    eventually(what, || Project::open(&sandbox.path("p")).ok().map(|project| project.proxy).filter(&is_done))
}

/// Waits until the station has recorded a value that `is_wanted` under a key, since line `from`, and returns it.
pub fn recorded(sandbox: &Sandbox, key: &str, from: usize, is_wanted: impl Fn(&Value) -> bool) -> Value {
    eventually(key, || {
        let text = std::fs::read_to_string(sandbox.path("hands.jsonl")).ok()?;
        text.lines()
            .skip(from)
            .filter_map(|line| serde_json::from_str::<Value>(line).ok()?.get(key).cloned())
            .filter(&is_wanted)
            .last()
    })
}

/// The left eye of a pair, as a window of the default size shows it with no interface.
pub fn eye_in_window(sandbox: &Sandbox, pair: usize) -> Camera {
    let eye = Project::open(&sandbox.path("p")).unwrap().viewpoints()[pair].eyes[0];
    Camera { lens: eye.lens.fitted(UVec2::new(1280, 720)), ..eye }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_mouse_and_keyboard_edit_and_the_recording_replays() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let screen = Screen::new();
    let station = screen.open(&sandbox, "open p --record hands.jsonl --hide-interface");
    screen.act("key Right");
    let eye = eye_in_window(&sandbox, 1);
    let pixel = |x, y| eye.project(dvec3(x, y, 4.0)).unwrap();

    screen.point(pixel(0.0, 0.0) + dvec2(3.0, -2.0));
    screen.act("mousedown 1");
    screen.point(pixel(1.0, -0.5) + dvec2(3.0, -2.0));
    screen.act("mouseup 1");
    saved(&sandbox, "the move", |mesh| mesh.vertices[2].distance(dvec3(1.0, -0.5, 4.0)) < 0.01);

    for (x, y) in [(1.0, 1.0), (-1.0, 1.0)] {
        screen.point(pixel(x, y));
        screen.act("keydown shift click 1 keyup shift");
    }
    screen.act("key f");
    saved(&sandbox, "the new face", |mesh| mesh.vertices.len() == 4 && mesh.faces.len() == 2);
    let amber =
        |shot: &RgbImage| shot[(pixel(1.0, 1.0).x as u32, pixel(1.0, 1.0).y as u32)].0 == [255, 176, 46];
    keep("window", &eventually("the selection to show", || Some(screen.shot()).filter(amber)));
    screen.act("key x");
    saved(&sandbox, "the deletion", |mesh| mesh.vertices.len() == 1);
    screen.act("key ctrl+z key ctrl+z key ctrl+shift+z key ctrl+q");

    let summary = &json_lines(&station.finish())[0];
    assert!(
        summary["frames"].as_u64() > Some(0)
            && summary["frame_ms_p99"].as_f64() >= summary["frame_ms_median"].as_f64()
    );
    let edited = saved(&sandbox, "the undo", |mesh| mesh.faces.len() == 2);
    sandbox.run("proxy import p proxy.obj");
    sandbox.run("edit p --replay hands.jsonl");
    assert_eq!(Project::open(&sandbox.path("p")).unwrap().proxy, edited);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn pincers_that_come_into_sight_let_the_mouse_finish_its_drag() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let screen = Screen::new();
    let url = format!("vicon-udp://127.0.0.1:{}", free_udp_port());
    let _station =
        screen.open(&sandbox, &format!("open p --hide-interface --record hands.jsonl --track {url}"));
    let eye = eye_in_window(&sandbox, 0);
    let pixel = |x, y| eye.project(dvec3(x, y, 4.0)).unwrap();
    screen.point(pixel(0.0, 0.0));
    screen.act("mousedown 1");
    screen.point(pixel(0.5, 0.0));
    recorded(&sandbox, "pinch", 0, |pinch| pinch == true);

    sandbox.write("open.take", pincers_take(&[(DVec3::ONE, false); 5]));
    sandbox.run(&format!("track serve open.take --as {url}"));
    screen.point(pixel(1.0, -0.5));
    screen.act("mouseup 1");
    saved(&sandbox, "the move", |mesh| mesh.vertices[2].distance(dvec3(1.0, -0.5, 4.0)) < 0.01);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_resized_window_shows_what_render_draws_and_flight_leaves_the_pair() {
    let sandbox = Wall { has_post: true, ..Wall::default() }.project();
    let screen = Screen::new();
    screen.point(dvec2(1390.0, 890.0));
    let station = screen.open(&sandbox, "open p --pair 2 --stereo rows");
    screen.act("key h key w getwindowfocus -f windowsize 640 480");
    // The status line is at the bottom.
    let top = |picture: &RgbImage| picture.view(0, 0, 640, 400).to_image();
    let expected = top(&sandbox.render("p --pair 2 --stereo rows --size 640x480"));
    eventually("the same picture", || (psnr(&top(&screen.shot()), &expected) > 45.0).then_some(()));

    let post_width = || {
        screen
            .shot()
            .view(0, 200, 640, 1)
            .pixels()
            .filter(|(_, _, pixel)| pixel[0] > 240 && pixel[1] < 20)
            .count()
    };
    let before = post_width();
    screen.act("key Tab keydown w");
    eventually("the post to come nearer", || (post_width() > before * 5 / 4).then_some(()));
    screen.act("keyup w key ctrl+q");
    json_lines(&station.finish());

    let station = screen.open(&sandbox, "open p --pair 2 --stereo rows --walk");
    screen.act("key h getwindowfocus -f windowsize 640 480");
    eventually("the post from the pair's place", || (post_width().abs_diff(before) < 4).then_some(()));
    screen.act("keydown w");
    eventually("a flight with no Tab", || (post_width() > before * 5 / 4).then_some(()));
    screen.act("keyup w key ctrl+q");
    json_lines(&station.finish());
    assert_eq!(json_lines(&screen.command(&sandbox, "open p --frames 3").output().unwrap())[0]["frames"], 3);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn interlacing_follows_the_screens_rows_and_projectors_get_an_eye_each() {
    let sandbox = Wall::default().project();
    let screen = Screen::new();
    // The stem of the test card's L, which only the left eye sees.
    let is_lit = |x: u32, y: u32| screen.shot()[(x, y)][0] > 240;
    let station = screen.open(&sandbox, "open p --stereo rows");
    screen.act("key F7");
    for top in [0, 31, 64] {
        screen.act(&format!("getwindowfocus -f windowmove {top} {top}"));
        eventually("the left eye on even rows", || {
            (is_lit(330 + top, 360) && !is_lit(330 + top, 361)).then_some(())
        });
    }
    screen.act("key F6");
    eventually("the eyes to swap", || (is_lit(394, 361) && !is_lit(394, 360)).then_some(()));
    drop(station);

    // With one monitor, the right eye's window covers the left's.
    let _station = screen.open(&sandbox, "open p --monitor 0 --monitor 0");
    screen.act("key F7");
    eventually("the R alone", || (is_lit(943, 450) && is_lit(943, 451) && !is_lit(313, 450)).then_some(()));
    assert_refused(
        &screen.command(&Wall::default().project(), "open p --monitor 7").output().unwrap(),
        "there is no monitor `7`",
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn keys_name_a_part_and_extrude_it() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let screen = Screen::new();
    let _station = screen.open(&sandbox, "open p --station wall --monitor 0 --stereo mono");
    screen.point(dvec2(900.0, 300.0));
    screen.act("key a key F2 key r key o key o key f key Return key e");
    screen.point(dvec2(900.0, 500.0));
    screen.act("click 1");
    let mesh = saved(&sandbox, "the extrusion", |mesh| mesh.faces.len() == 7);
    assert!(
        mesh.parts["roof"].len() == 7
            && mesh.vertices[3].z < 3.5
            && mesh.vertices[3].truncate() == mesh.vertices[0].truncate()
    );
}
