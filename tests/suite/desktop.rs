//! A whole job in the real window, from the start page on, by the mouse and the keyboard alone.

use glam::{DVec2, DVec3, UVec2, dvec2, dvec3};
use image::{GenericImageView, RgbImage};
use vergence::formats::read_mesh;
use vergence::geometry::{Camera, Mesh};
use vergence::project::Project;

use crate::fitted_shapes::assert_lies_in;
use crate::harness::{Sandbox, eventually, json_lines, keep, psnr};
use crate::screen::Screen;
use crate::wall::{TRIANGLE, Wall};
use crate::waved_rig::{Wave, camera_list};
use crate::window::{recorded, saved};

/// Where things are in a window of the default size.
const SCENE_CORNER: DVec2 = dvec2(132.0, 28.0);
const SCENE_SIZE: UVec2 = UVec2::new(916, 574);
const TRY_THE_DEMO: DVec2 = dvec2(600.0, 284.0);
const FIRST_RECENT: DVec2 = dvec2(600.0, 414.0);
const LEVEL: DVec2 = dvec2(60.0, 64.0);
const BUILD_A_PROXY: DVec2 = dvec2(60.0, 89.0);
const WORK_PLANE: DVec2 = dvec2(60.0, 139.0);
const RECTANGLE: DVec2 = dvec2(60.0, 310.0);
const PUSH_OR_PULL: DVec2 = dvec2(60.0, 408.0);
const STOP: DVec2 = dvec2(26.0, 688.0);
const MIDDLE_X: DVec2 = dvec2(1130.0, 214.0);

impl Screen {
    fn click(&self, pixel: DVec2) {
        self.point(pixel);
        self.act("click 1");
    }

    /// Waits until a button is lit.
    fn await_lit(&self, button: DVec2) {
        eventually("a lit button", || (self.shot()[(120, button.y as u32)].0 == [112, 76, 16]).then_some(()));
    }

    fn await_start_page(&self) {
        eventually("the start page", || {
            (self.shot()[(700, TRY_THE_DEMO.y as u32)].0 == [54, 57, 66]).then_some(())
        });
    }

    fn await_project(&self) {
        self.await_lit(dvec2(60.0, 187.0));
    }

    fn is_working(&self) -> bool {
        self.shot()[(12, STOP.y as u32 + 6)].0 != [36, 38, 44]
    }

    fn scene(&self) -> RgbImage {
        self.shot().view(SCENE_CORNER.x as u32, SCENE_CORNER.y as u32, SCENE_SIZE.x, SCENE_SIZE.y).to_image()
    }
}

fn project(sandbox: &Sandbox) -> Project {
    Project::open(&sandbox.path("p")).unwrap()
}

/// Where the first pair's left eye has a point.
fn pixel_of(project: &Project, point: DVec3) -> DVec2 {
    let eye = project.viewpoints()[0].eyes[0];
    SCENE_CORNER + Camera { lens: eye.lens.fitted(SCENE_SIZE), ..eye }.project(point).unwrap()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn from_the_start_page_to_a_levelled_front_with_a_recessed_door() {
    // The brick house, and its door.
    const FRONT: f64 = 10.3;
    let wall = [dvec3(-6.3, FRONT, 0.12), dvec3(-2.1, FRONT, 6.1)];
    let door = [dvec3(-5.68, FRONT, 0.4), dvec3(-4.72, FRONT, 2.35)];

    let sandbox = Sandbox::new();
    let screen = Screen::new();
    let station = screen.open(&sandbox, "open --record hands.jsonl");
    screen.await_start_page();
    keep("start-page", &screen.shot());
    screen.click(TRY_THE_DEMO);
    screen.act("sleep 0.5 key p key Return");
    screen.await_project();
    let street = project(&sandbox);
    let pixel = |point| pixel_of(&street, point);

    screen.click(LEVEL);
    let world_from_scene = eventually("the working frame", || project(&sandbox).world_from_scene());
    screen.click(WORK_PLANE);
    screen.click(pixel(dvec3(-4.2, FRONT, 2.8)));
    let is_blue = |pixel: &image::Rgb<u8>| pixel[2] > 120;
    eventually("the grid", || {
        screen.scene().view(0, 4, SCENE_SIZE.x, 1).to_image().pixels().any(is_blue).then_some(())
    });
    screen.click(RECTANGLE);
    wall.into_iter().chain(door).for_each(|corner| screen.click(pixel(corner)));
    screen.click(PUSH_OR_PULL);
    screen.point(pixel(door[0].midpoint(door[1])));
    screen.act("type -- -0.30");
    screen.act("key Return");
    let model = saved(&sandbox, "the recess", |mesh| mesh.vertices.len() == 12);
    keep("recessed-door", &screen.shot());

    let in_plane = |y: f64| -> Vec<[DVec3; 3]> {
        let triangles = model.faces.iter().map(|&face| model.corners(face));
        triangles.filter(|corners| corners.iter().all(|corner| (corner.y - y).abs() < 0.1)).collect()
    };
    let [front, recess] = [FRONT, FRONT + 0.3].map(in_plane);
    assert_eq!([front.len(), recess.len(), model.faces.len()], [8, 2, 18]);
    front.iter().for_each(|&face| assert_lies_in(face, wall[0].midpoint(wall[1]), DVec3::NEG_Y, FRONT));
    let [near, far] = [&front, &recess].map(|faces| world_from_scene * faces[0][0]);
    assert!((far.y - near.y - 0.3).abs() < 1e-9, "{near} {far}");
    assert!((world_from_scene.rotation * DVec3::Z).angle_between(DVec3::Z).to_degrees() < 0.1);
    for corner in wall.into_iter().chain(door).chain(door.map(|corner| corner + DVec3::Y * 0.3)) {
        assert!(
            model.vertices.iter().any(|vertex| vertex.distance(corner) < 0.03),
            "{corner} is not in {model:?}"
        );
    }

    screen.act("key ctrl+e sleep 0.5 key Return");
    assert_eq!(eventually("the export", || read_mesh(&sandbox.path("p.obj")).ok()), model);
    screen.click(BUILD_A_PROXY);
    eventually("the job", || screen.is_working().then_some(()));
    screen.click(STOP);
    recorded(&sandbox, "commands", 0, |commands| commands[0] == "stop_refining");
    screen.act("key ctrl+q");
    json_lines(&station.finish());
    assert_eq!(project(&sandbox).proxy, model);

    // Three edits and the levelling are four steps, and the recording makes them again.
    (0..4).for_each(|_| _ = sandbox.run("proxy undo p"));
    assert_eq!((project(&sandbox).proxy, project(&sandbox).world_from_scene()), (Mesh::default(), None));
    sandbox.run("edit p --replay hands.jsonl");
    assert_eq!(project(&sandbox).proxy, model);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_typed_number_moves_a_vertex_picked_in_orbit_and_the_view_comes_back() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let screen = Screen::new();
    let station = screen.open(&sandbox, "open p --record hands.jsonl");
    screen.await_project();
    let vertex = pixel_of(&project(&sandbox), dvec3(0.0, 0.0, 4.0));
    screen.point(vertex);
    screen.act("click --repeat 4 4");
    screen.click(vertex);
    screen.act("mousedown 2 mousemove_relative 30 10 mousemove_relative 30 10 mouseup 2");
    recorded(&sandbox, "look", 0, |look| look["vantage"]["free"].is_object());
    screen.click(MIDDLE_X);
    screen.act("sleep 0.5 key 0 key comma key 2 key 5 key Return");
    saved(&sandbox, "the typed place", |mesh| mesh.vertices[2] == dvec3(0.25, 0.0, 4.0));

    screen.act("key alt+a");
    screen.point(dvec2(700.0, 10.0));
    let is_still = || {
        Some(screen.scene()).filter(|shot| {
            screen.act("sleep 1");
            *shot == screen.scene()
        })
    };
    let before = eventually("a still picture", is_still);
    screen.act("key ctrl+w");
    screen.await_start_page();
    screen.click(FIRST_RECENT);
    screen.point(dvec2(700.0, 10.0));
    eventually("the same view", || (psnr(&screen.scene(), &before) > 40.0).then_some(()));
    screen.act("key ctrl+q");
    json_lines(&station.finish());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_interface_is_at_screen_depth_and_grows_with_the_screens_density() {
    let sandbox = Wall::default().project_with(TRIANGLE);
    let screen = Screen::new();
    screen.point(dvec2(1390.0, 890.0));
    let station = screen.open(&sandbox, "open p --stereo side-by-side");
    screen.await_project();
    let shot = screen.shot();
    assert!(shot.view(0, 0, 132, 670).to_image() == shot.view(640, 0, 132, 670).to_image());
    // The right eye's tool bar is as good as the left's.
    screen.click(RECTANGLE + dvec2(640.0, 0.0));
    screen.await_lit(RECTANGLE);
    drop(station);

    let mut command = screen.command(&sandbox, "open p");
    let _station = screen.focus(crate::harness::Running::start(command.env("WINIT_X11_SCALE_FACTOR", "2")));
    eventually("a tool bar twice the size", || (screen.shot()[(240, 374)].0 == [112, 76, 16]).then_some(()));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_tracking_panel_draws_a_live_camera_and_fills_its_bars_as_the_rig_is_waved() {
    let sandbox = Sandbox::new();
    sandbox.write("wave.take", Wave::new(0.0, 30.0).take());
    sandbox.write("camera.txt", camera_list(1.0, 20.0, 1.0, 1.0));
    sandbox.run("calibrate rig --rig-poses wave.take --camera-poses camera.txt -o rig.toml");
    let mut server = sandbox.spawn("track serve wave.take --as vicon://127.0.0.1:0 --loop");
    let url = server.await_log("Serving").rsplit(' ').next().unwrap().to_owned();
    let screen = Screen::new();
    let _station = screen.open(&sandbox, "open");
    screen.await_start_page();
    screen.act("key ctrl+t sleep 0.5");
    screen.act(&format!("type {url}"));
    screen.act("key Tab sleep 0.2 key Tab sleep 0.2 type rig.toml");
    screen.act("key Return");
    let count = |shot: &RgbImage, columns: std::ops::Range<u32>, colour: [u8; 3]| {
        let is_near =
            |pixel: &image::Rgb<u8>| pixel.0.iter().zip(colour).all(|(level, ink)| level.abs_diff(ink) < 30);
        shot.enumerate_pixels()
            .filter(|(x, y, pixel)| columns.contains(x) && *y > 150 && is_near(pixel))
            .count()
    };
    eventually("full bars beside a frustum", || {
        let shot = screen.shot();
        keep("tracking-panel", &shot);
        (count(&shot, 200..510, [110, 205, 130]) > 3000 && count(&shot, 520..1070, [255, 176, 46]) > 100)
            .then_some(())
    });
}
