//! The station in Monado, a real OpenXR runtime.

use glam::{DVec3, Vec3, vec3};
use image::{GenericImageView, RgbImage};
use serde_json::Value;
use vergence::project::Project;

use crate::harness::{Running, Sandbox, assert_refused, eventually, json_lines, keep, parse, shared};
use crate::monado::{HEAD, Hand, Monado};
use crate::wall::{POST, TRIANGLE, Wall};
use crate::window::{recorded, saved};

/// Moves the hand, waits for the station to have seen it, and returns the cursor.
fn reach(monado: &mut Monado, sandbox: &Sandbox, hand: Hand) -> DVec3 {
    let lines = || std::fs::read_to_string(sandbox.path("hands.jsonl")).unwrap_or_default().lines().count();
    monado.pose(0.0, hand);
    let before = lines();
    eventually("some frames", || (lines() > before + 6).then_some(()));
    parse(&recorded(sandbox, "cursor", 0, Value::is_array))
}

/// Pinches the triangle's third vertex, pulls it toward the modeler, and lets go.
fn pull_a_vertex(flags: &str, open: Hand, closed: Hand, metres: f32) {
    let sandbox = Wall::default().project_with(&TRIANGLE.replace("v 0 0 4", "v 0 0 1"));
    let mut monado = Monado::start(&sandbox);
    let station =
        Running::start(&mut monado.command(&format!("open p --headset --record hands.jsonl{flags}")));
    // The hand finds the vertex as a person's would, by watching the cursor.
    let rest = HEAD + vec3(0.1, -0.2, -0.3);
    let flip = vec3(1.0, -1.0, -1.0);
    recorded(&sandbox, "cursor", 0, Value::is_array);
    let mut cursor_at = |place: Vec3, hand: Hand| reach(&mut monado, &sandbox, Hand { place, ..hand });
    let [at_rest, aside] = [rest, rest + Vec3::X * 0.01].map(|place| cursor_at(place, closed));
    let gain = (aside.x - at_rest.x) as f32 / 0.01;
    let on_vertex = rest + (DVec3::Z - at_rest).as_vec3() * flip / gain;
    for (place, hand) in [
        (rest, open),
        (on_vertex, open),
        (on_vertex, closed),
        (on_vertex + Vec3::Z * metres, closed),
        (on_vertex + Vec3::Z * metres, open),
    ] {
        cursor_at(place, hand);
    }
    let moved = saved(&sandbox, "the move", |mesh| mesh.vertices[2] != DVec3::Z).vertices[2];
    assert!(moved.distance(DVec3::Z * f64::from(1.0 - gain * metres)) < 0.12, "{moved}");

    monado.kill();
    let output = station.finish();
    assert_refused(&output, "the headset's runtime failed");
    assert_eq!(Project::open(&sandbox.path("p")).unwrap().proxy.vertices[2], moved);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_controller_moves_a_vertex_and_the_runtimes_death_loses_nothing() {
    pull_a_vertex("", Hand::default(), Hand { trigger: 1.0, ..Hand::default() }, 0.03);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn a_bare_hand_moves_a_vertex_in_a_walk() {
    let curled = |curl| Hand { curls: Some([0.0, 0.0, 0.0, curl, 0.6]), ..Hand::default() };
    pull_a_vertex(" --walk", curled(0.5), curled(0.75), 0.15);
}

/// The two eyes, as the compositor's window shows them.
fn eyes(monado: &Monado) -> [RgbImage; 2] {
    let shot = monado.screen.shot();
    let [width, height] = monado.screen.size_of("Monado");
    [0, 1].map(|eye| shot.view(eye * width / 2, 0, width / 2, height).to_image())
}

/// The column of the post's middle, in a row that no text reaches.
fn post(eye: &RgbImage) -> Option<f64> {
    let row = eye.height() * 11 / 20;
    let columns: Vec<u32> =
        (0..eye.width()).filter(|&x| matches!(eye[(x, row)].0, [240..=255, 0..20, 240..=255])).collect();
    (columns.len() > 10).then(|| f64::from(columns[0] + columns[columns.len() - 1]) / 2.0)
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn each_eye_sees_its_own_picture_which_stays_put_as_the_head_turns() {
    for flags in ["", " --walk"] {
        // A compositor of its own, or the last station's picture could be taken for this one's.
        let sandbox = Wall { has_post: true, ..Wall::default() }.project();
        let mut monado = Monado::start(&sandbox);
        let _station = Running::start(&mut monado.command(&format!("open p --headset --pair 2{flags}")));
        let posts = |monado: &Monado| eyes(monado).each_ref().map(post);
        // The post is half as far as the wall, and a metre away, so the eyes must cross by about 3.6°.
        let [left, _] = eventually("the post in depth", || {
            let [left, right] = posts(&monado);
            let crossing = (left? - right?) / f64::from(eyes(&monado)[0].width());
            (0.025..0.045).contains(&crossing).then_some([left?, right?])
        });
        monado.pose(0.2, Hand::default());
        eventually("the post to stay behind", || (posts(&monado)[0]? > left + 40.0).then_some(()));
    }
}

/// The compositor's own display is symmetric, and it resamples each eye's picture by the frustum that came with it. So
/// the scene must stay where it was, while the display's inner edge, which a Quest 3's eye does not reach, goes black.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn both_eyes_see_the_same_scene_through_the_lopsided_frusta_of_a_quest_3() {
    for (name, flags) in [("quest-3-window", ""), ("quest-3-walk", " --walk")] {
        // The wall is left to the backdrop, which must reach the outer edge of both eyes.
        let sandbox = Wall { has_post: true, ..Wall::default() }.project_with(POST);
        let mut monado = Monado::start(&sandbox);
        let _station = Running::start(&mut monado.command(&format!("open p --headset --pair 2{flags}")));
        let posts = |eyes: &[RgbImage; 2]| Some([post(&eyes[0])?, post(&eyes[1])?]);
        let symmetric = eventually("the post", || posts(&eyes(&monado)));
        monado.is_quest_3 = true;
        monado.pose(0.2, Hand::default());
        eventually("the turn", || posts(&eyes(&monado)).filter(|turned| turned[0] > symmetric[0] + 40.0));
        monado.pose(0.0, Hand::default());
        // The new frusta can reach the screen some frames after the new pose.
        eventually("the post to be back in both eyes, and their inner edges to be black", || {
            let eyes = eyes(&monado);
            let lopsided = posts(&eyes)?;
            let is_black = |eye: &RgbImage, x: u32| eye[(x, eye.height() / 2)].0 == [0; 3];
            let edges = eyes.each_ref().map(|eye| [1, eye.width() - 2].map(|x| is_black(eye, x)));
            println!("the post is at {lopsided:?}, and was at {symmetric:?}; the black edges are {edges:?}");
            keep(name, &monado.screen.shot());
            let has_edges = flags.is_empty() || edges == [[false, true], [true, false]];
            (has_edges && (0..2).all(|eye| (lopsided[eye] - symmetric[eye]).abs() < 3.0)).then_some(())
        });
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs what scripts/peers installs")]
fn the_validation_layers_are_silent_and_what_is_missing_is_named() {
    let sandbox = Wall::default().project();
    let mut monado = Monado::start(&sandbox);
    for flags in ["", " --walk --mirror"] {
        let output = monado.command(&format!("open p --headset --frames 20{flags}")).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(
            output.status.success()
                && said.contains(r#""frames":20"#)
                && said.contains("Core Validation Layer is initialized"),
            "{said}"
        );
        assert!(!said.contains("VALID_WARNING") && !said.contains("VALID_ERROR"), "{said}");
    }
    assert!(
        json_lines(&monado.command("doctor").env_remove("XR_ENABLE_API_LAYERS").output().unwrap())[0]
            ["openxr"]["found"][0]
            .as_str()
            .unwrap()
            .contains("Monado")
    );
    monado.kill();
    assert_refused(&monado.command("open p --headset").output().unwrap(), "no OpenXR runtime");
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_real_capture_shows_in_both_ways_of_looking() {
    for (name, flags) in [("headset-window", ""), ("headset-walk", " --walk")] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("import {} p", shared("scenes/snow-tree")));
        sandbox.run(&format!("proxy import p {}", shared("scenes/snow-tree/extras/proxy-delaunay.ply")));
        // Each look needs its own, since a compositor shows the last station's picture for a moment longer.
        let monado = Monado::start(&sandbox);
        let _station = Running::start(&mut monado.command(&format!("open p --headset --pair 30{flags}")));
        // The trunk is the only thing that is brown.
        let shows_trunk = |eye: &RgbImage| {
            eye.pixels()
                .filter(|pixel| pixel[0] > 70 && pixel[0].saturating_sub(pixel[2]) > 12 && pixel[0] < 170)
                .count()
                > 1500
        };
        eventually("the trunk", || eyes(&monado).iter().all(shows_trunk).then_some(()));
        keep(name, &monado.screen.shot());
    }
}
