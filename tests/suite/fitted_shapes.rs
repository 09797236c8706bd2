//! Roughly placed shapes, fitted to photos whose truth is known.

use glam::{DAffine3, DQuat, DVec3, UVec2, dvec3};
use image::{Rgb, RgbImage};
use serde_json::json;
use vergence::capture::Capture;
use vergence::editor::{Command, Hands};
use vergence::formats::View;
use vergence::geometry::{Camera, Lens, Mesh, Ray, Rigid};
use vergence::project::Project;

use crate::editing::{ask, proxy};
use crate::exact_modeling::{click, commands, replay};
use crate::harness::{Sandbox, parse};

/// The middle of each house's front in the demo street.
const FRONTS: [DVec3; 3] = [dvec3(-4.2, 10.3, 3.3), dvec3(0.0, 11.4, 5.2), dvec3(4.2, 10.7, 3.3)];

/// Holds a face to 0.2 % of its distance, and to 0.3°.
#[track_caller]
pub fn assert_lies_in(corners: [DVec3; 3], point: DVec3, normal: DVec3, distance: f64) {
    let [a, b, c] = corners;
    let own = (b - a).cross(c - a).normalize();
    let angle = own.angle_between(normal).to_degrees();
    let gap = 100.0 * own.dot(point - a).abs() / distance;
    println!("off by {gap:.3} % and {angle:.3}°");
    assert!(angle < 0.3 && gap < 0.2, "{corners:?} is off by {gap} % and {angle}°");
}

#[test]
fn the_demo_street_is_levelled_and_its_fronts_are_found() {
    let sandbox = Sandbox::new();
    vergence::demo::create(&sandbox.path("p"), &|_, _, _| {}).unwrap();

    let manifest = sandbox.read("p/project.toml").replace("up = [0.0, 0.0, 1.0]", "up = [0.12, -0.1, 1.0]");
    assert!(manifest.contains("0.12, -0.1"));
    sandbox.write("p/project.toml", manifest);
    let world_from_scene: Rigid = parse(&sandbox.run("orient p")["world_from_scene"]);
    assert!(world_from_scene.rotation.angle_between(DQuat::IDENTITY).to_degrees() < 0.1);
    assert!((-0.01..0.13).contains(&world_from_scene.inverse().translation.z));

    for (front, side) in FRONTS.into_iter().zip([1.0, -1.0, 1.0]) {
        let askew = DQuat::from_scaled_axis(dvec3(0.1, 0.0, 0.25 * side));
        let corner = |(x, z): (f64, f64)| front * (1.0 + 0.06 * side) + askew * dvec3(1.7 * x, 0.0, 1.5 * z);
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner);
        let mut project = Project::open(&sandbox.path("p")).unwrap();
        project.proxy = Mesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]]);
        // The demo's sparse points are exact, and the photos alone must do.
        project.capture.points.truncate(1);
        project.capture.views.iter_mut().for_each(|view| view.observations.clear());
        let fitted = fit(&project);
        assert_lies_in(fitted.corners(fitted.faces[0]), front, DVec3::NEG_Y, front.length());
        assert!(
            (fitted.vertices[0].distance(fitted.vertices[2]) - corners[0].distance(corners[2])).abs() < 1e-9
        );
    }

    sandbox.run("proxy auto p --no-detail");
    let dense = proxy(&sandbox);
    for (wall, front) in [(dvec3(-4.2, 10.3, 4.6), FRONTS[0]), (dvec3(4.2, 10.7, 4.6), FRONTS[2])] {
        let mesh = replay(
            &sandbox,
            &[&commands(json!([{"go_to": 15}, {"begin": "wall_to_plane"}]))[..], &click(wall)].concat(),
        );
        let faces = &mesh.parts["wall"];
        let area =
            |corners: [DVec3; 3]| (corners[1] - corners[0]).cross(corners[2] - corners[0]).length() / 2.0;
        let triangles = faces.iter().map(|&face| mesh.corners(mesh.faces[face as usize]));
        assert_lies_in(
            triangles.clone().max_by(|a, b| area(*a).total_cmp(&area(*b))).unwrap(),
            front,
            DVec3::NEG_Y,
            front.length(),
        );
        let area: f64 = triangles.map(area).sum();
        let saved = dense.faces.len() as i64 - mesh.faces.len() as i64;
        assert!(area > 10.0 && saved > 200, "{area} m² in place of {saved} faces");
        assert_eq!(ask(&sandbox, json!(["undo"])), dense);
    }
}

fn fit(project: &Project) -> Mesh {
    let mut editor = project.editor();
    let mut hands = Hands::default();
    hands.commands = vec![Command::SelectAll, Command::Fit, Command::Cancel];
    editor.update(&hands);
    assert!(editor.message().starts_with("Fitted"), "{}", editor.message());
    editor.proxy().mesh().clone()
}

/// Photos from a third of a circle, 6 from the origin, of something mottled that stands there before a far wall.
fn filmed(hit: impl Fn(&Ray) -> Option<f64>) -> Capture {
    let size = UVec2::new(640, 480);
    let photo = |index: i32| {
        let eye = DQuat::from_rotation_z(0.07 * f64::from(index)) * dvec3(0.0, -5.5, 2.4);
        let camera = Camera {
            lens: Lens::pinhole(size, 700.0),
            scene_from_camera: Rigid::looking_at(eye, DVec3::ZERO, DVec3::Z),
        };
        let shade = |x: u32, y: u32| {
            let ray = camera.ray(UVec2::new(x, y).as_dvec2() + 0.5);
            let DVec3 { x, y, z } = 30.0 * ray.at(hit(&ray).unwrap_or(9.0));
            let mottle = (x + 2.0 * (0.37 * z + 0.3 * y).sin()).sin()
                + (1.3 * y + 2.0 * (0.23 * x).sin()).sin()
                + (0.8 * z + (0.5 * x).cos()).sin();
            Rgb([(128.0 + 40.0 * mottle) as u8; 3])
        };
        (View::new(format!("{}.png", 100 + index), camera), RgbImage::from_fn(size.x, size.y, shade))
    };
    Capture::in_memory((-15..=15).map(photo).collect::<Vec<_>>(), vec![]).unwrap()
}

/// An upright prism with its corners 1 from its axis, from z = −1 to 1.
fn prism(sides: u32, place: DAffine3) -> Mesh {
    let corner = |index: u32| {
        let angle = std::f64::consts::TAU * (f64::from(index % sides) + 0.5) / f64::from(sides);
        place.transform_point3(glam::DVec2::from_angle(angle).extend(if index < sides { -1.0 } else { 1.0 }))
    };
    let walls = (0..sides)
        .map(|a| (a, (a + 1) % sides))
        .flat_map(|(a, b)| [[a, b, sides + b], [a, sides + b, sides + a]]);
    let caps = (2..sides).flat_map(|c| [[0, c, c - 1], [sides, sides + c - 1, sides + c]]);
    Mesh::new((0..2 * sides).map(corner).collect(), walls.chain(caps).collect())
}

fn roughly(scale: DVec3) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(
        scale,
        DQuat::from_scaled_axis(dvec3(0.05, -0.04, 0.15)),
        dvec3(0.12, -0.2, 0.1),
    )
}

#[test]
fn a_rough_box_takes_the_place_and_the_width_of_a_filmed_one() {
    let truth = prism(4, DAffine3::from_scale(dvec3(1.3, 1.1, 0.8)));
    let fitted =
        fit(&Project::in_memory(filmed(|ray| truth.hit(ray)), prism(4, roughly(dvec3(1.1, 1.0, 0.8)))));
    // The two sides, the front and the top; the back and the bottom were not filmed.
    for face in [2, 4, 6, 9] {
        let [a, b, c] = truth.corners(truth.faces[face]);
        assert_lies_in(fitted.corners(fitted.faces[face]), (a + b + c) / 3.0, (b - a).cross(c - a), 5.0);
    }
}

#[test]
fn a_rough_cylinder_takes_the_axis_and_the_radius_of_a_filmed_one() {
    const RADIUS: f64 = 0.7;
    let column = |ray: &Ray| {
        let [origin, direction] = [ray.origin, ray.direction].map(DVec3::truncate);
        let nearest = -origin.dot(direction) / direction.length_squared();
        let half_chord =
            (RADIUS.powi(2) - (origin + direction * nearest).length_squared()).sqrt() / direction.length();
        Some(nearest - half_chord).filter(|steps| steps.is_finite())
    };
    let fitted = fit(&Project::in_memory(filmed(column), prism(12, roughly(dvec3(0.55, 0.55, 1.0)))));
    let worst =
        fitted.vertices.iter().map(|vertex| (vertex.truncate().length() - RADIUS).abs()).fold(0.0, f64::max);
    assert!(worst < 0.002 * 5.0, "{worst}");
    assert!((fitted.vertices[12] - fitted.vertices[0]).angle_between(DVec3::Z).to_degrees() < 0.3);
}
