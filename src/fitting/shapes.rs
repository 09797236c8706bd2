//! Fitting a roughly placed shape to the photos. A plane stays flat, a box square and a cylinder round.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::Error;
use super::cylinder::Cylinder;
use super::measuring::{RANGES, Survey};
use crate::capture::Capture;
use crate::geometry::{
    Adjacency, Bounds, Mesh, Plane, Polygons, Ray, centroid, median, nearest_rotation, outer, principal_axes,
};
use crate::progress::{Progress, steps};

/// The points that are measured in each round, on all faces together.
const SAMPLES: usize = 700;
/// How far a plane may turn in one round, and a side of a solid, which must not be taken for the next side.
const MOST_TURN: f64 = 50f64.to_radians();
const MOST_SIDE_TURN: f64 = 25f64.to_radians();
/// Only the largest polygons of a shape are measured.
const MOST_SIDES: usize = 24;

/// How a shape must move for the photos to agree on it.
pub(crate) struct Fit {
    pub motion: DAffine3,
    /// What it was taken for, and what the photos showed of it.
    pub account: String,
}

/// A flat shape keeps its place in the picture from `eye`.
pub(crate) fn fit_shape(
    capture: &Capture,
    shape: &Mesh,
    eye: DVec3,
    progress: Progress,
) -> Result<Fit, Error> {
    let all: Vec<u32> = (0..shape.faces.len() as u32).collect();
    let survey = Survey::of(capture, shape, &all, progress)?;
    let step = steps(progress, "Fitting", RANGES.len());
    let mut moved = shape.clone();
    let mut whole = DAffine3::IDENTITY;
    let mut account = String::new();
    for range in RANGES {
        let round = if let Some(plane) = flat_plane(&moved, &all) {
            fit_flat(&survey, &moved, plane, eye, range)
        } else if let Some(cylinder) = Cylinder::of(&moved) {
            cylinder.fit(&survey.measure(&moved, &all, SAMPLES, range, true))
        } else {
            fit_solid(&survey, &moved, range)
        };
        let round = round.ok_or(Error::NoMatch)?;
        moved.vertices.iter_mut().for_each(|vertex| *vertex = round.motion.transform_point3(*vertex));
        whole = round.motion * whole;
        account = round.account;
        step();
    }
    Ok(Fit { motion: whole, account })
}

fn flat_plane(mesh: &Mesh, faces: &[u32]) -> Option<Plane> {
    let size = Bounds::around(mesh.vertices.iter().copied()).size().length();
    mesh.plane_of(faces)
        .filter(|plane| mesh.vertices.iter().all(|&vertex| plane.height(vertex).abs() < 1e-3 * size))
}

fn fit_flat(survey: &Survey, mesh: &Mesh, before: Plane, eye: DVec3, range: f64) -> Option<Fit> {
    let all: Vec<u32> = (0..mesh.faces.len() as u32).collect();
    let measured = survey.measure(mesh, &all, SAMPLES, range, false);
    let plane = measured.plane(before.normal, MOST_TURN)?;
    let sight = Ray { origin: eye, direction: before.origin - eye };
    let is_facing = plane.normal.dot(sight.direction.normalize()).abs() > 0.1;
    let middle = plane.hit(&sight).filter(|_| is_facing).unwrap_or(plane.project(before.origin));
    let turn = DQuat::from_rotation_arc(before.normal, plane.normal);
    let support = plane.inliers(&measured.points, measured.tolerance).count();
    Some(Fit {
        motion: DAffine3::from_rotation_translation(turn, middle - turn * before.origin),
        account: format!("a plane to {support} of {} measured points", measured.points.len()),
    })
}

/// A polygon that the photos show.
struct Side {
    before: Plane,
    found: Plane,
    points: Vec<DVec3>,
}

/// Turns and shifts a shape onto the planes that are found for its polygons. A box also changes its size, along each
/// axis of which both sides are seen.
fn fit_solid(survey: &Survey, mesh: &Mesh, range: f64) -> Option<Fit> {
    let polygons = Polygons::of(mesh, &Adjacency::of(mesh));
    let area = |faces: &[u32]| {
        faces.iter().map(|&face| mesh.normal(mesh.faces[face as usize]).length()).sum::<f64>()
    };
    let numbers = polygons.numbers(0..mesh.faces.len() as u32);
    let mut largest: Vec<&[u32]> = numbers.iter().map(|&number| polygons.faces(number)).collect();
    largest.sort_by(|a, b| area(b).total_cmp(&area(a)));
    largest.truncate(MOST_SIDES);
    let side_of = |faces: &&[u32]| {
        let before = mesh.plane_of(faces)?;
        let measured = survey.measure(mesh, faces, SAMPLES / 2, range, true);
        let found = measured.plane(before.normal, MOST_SIDE_TURN)?;
        Some(Side { before, found, points: found.inliers(&measured.points, measured.tolerance).collect() })
    };
    let sides: Vec<Side> = largest.iter().filter_map(side_of).collect();

    // A normal is as sure as its points are many and spread, in the direction in which they are spread least.
    let weight = |side: &Side| {
        let scatter =
            side.points.iter().map(|&point| outer(point - side.found.origin, point - side.found.origin));
        principal_axes(scatter.sum()).map_or(0.0, |[_, (_, width), _]| width)
    };
    let surest = sides.iter().map(weight).max_by(f64::total_cmp)?;
    let votes =
        sides.iter().map(|side| outer(side.found.normal, side.before.normal) * (weight(side) / surest));
    let turn = nearest_rotation(votes.sum::<DMat3>() + DMat3::IDENTITY * 1e-4)?;
    let middle = centroid(mesh.vertices.iter().copied())?;
    let turned = DAffine3::from_rotation_translation(turn, middle - turn * middle);
    // How far each side must then move along its normal.
    let gap = |side: &Side| {
        let plane =
            Plane { origin: turned.transform_point3(side.before.origin), normal: turn * side.before.normal };
        median(side.points.iter().map(|&point| plane.height(point))).unwrap_or(0.0)
    };

    let normals: Vec<DVec3> = largest.iter().filter_map(|faces| Some(mesh.plane_of(faces)?.normal)).collect();
    let is_box = numbers.len() <= 6
        && normals.iter().all(|a| normals.iter().all(|b| a.dot(*b).abs().min(a.cross(*b).length()) < 1e-6));
    let mut motion = turned;
    let mut shifted: Vec<&Side> = sides.iter().collect();
    for (index, side) in sides.iter().enumerate().filter(|_| is_box) {
        let Some(opposite) =
            sides[..index].iter().find(|other| other.before.normal.dot(side.before.normal) < -0.5)
        else {
            continue;
        };
        let normal = turn * side.before.normal;
        let growth =
            ((gap(side) + gap(opposite)) / side.before.height(opposite.before.origin).abs()).max(-0.9);
        let fixed = turned.transform_point3(opposite.before.origin);
        let stretch = outer(normal, normal) * growth;
        motion = DAffine3::from_mat3_translation(DMat3::IDENTITY + stretch, -(stretch * fixed)) * motion;
        shifted.retain(|other| !std::ptr::eq(*other, side));
    }
    // The least shift that closes the gaps.
    let mut stiffness = DMat3::IDENTITY * 1e-4;
    let mut pull = DVec3::ZERO;
    for side in shifted {
        let normal = turn * side.before.normal;
        stiffness += outer(normal, normal);
        pull += normal * gap(side);
    }
    let kind = if is_box { "a box" } else { "the shape" };
    Some(Fit {
        motion: DAffine3::from_translation(stiffness.inverse() * pull) * motion,
        account: format!("{kind} by the {} of its {} sides that the photos show", sides.len(), numbers.len()),
    })
}
