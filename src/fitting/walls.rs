//! Finding the wall at a point: its plane, and the faces of a fitted proxy that lie in it.

use glam::{DAffine3, DVec3};

use super::measuring::{RANGES, Survey};
use super::{Error, fit_shape};
use crate::capture::Capture;
use crate::geometry::{Mesh, Plane, Ray, flags_of, indices_where, upright};
use crate::progress::Progress;
use crate::proxy::{Hit, Primitive, Proxy};

/// How far around a point its wall is first sought, as a share of its distance.
const AROUND: f64 = 0.1;
/// How far a fitted proxy strays from a flat wall, likewise.
const ROUGHNESS: f64 = 0.005;

/// The plane of the sparse points that a ray passes between. Nothing where they are all to one side, as at the sky.
pub(crate) fn plane_of_points_around(points: impl Iterator<Item = DVec3>, ray: &Ray) -> Option<Plane> {
    const NEAREST: usize = 24;
    const WIDEST: f64 = 0.2;
    let sight = ray.direction.normalize();
    let angle = |point: &DVec3| (*point - ray.origin).normalize().distance(sight);
    let mut near: Vec<DVec3> = points.filter(|point| angle(point) < WIDEST).collect();
    near.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    near.truncate(NEAREST);
    let tolerance = ROUGHNESS * near.first()?.distance(ray.origin);
    let plane = Plane::dominant(&near, tolerance, |plane| plane.normal.dot(sight).abs() > 0.05)?;
    let chart = Plane { origin: ray.origin, normal: sight }.chart();
    let mut bearings: Vec<f64> =
        plane.inliers(&near, tolerance).map(|point| chart(point).to_angle()).collect();
    bearings.sort_by(f64::total_cmp);
    bearings.push(bearings.first()? + std::f64::consts::TAU);
    let is_surrounded = bearings.array_windows().all(|[a, b]| b - a < std::f64::consts::PI);
    let origin = plane.hit(ray).filter(|_| is_surrounded && bearings.len() > NEAREST / 3)?;
    Some(Plane { origin, ..plane }.facing(ray.origin))
}

/// The plane that the photos show around the origin of a guess, which `eye` looks at.
pub(crate) fn plane_at(
    capture: &Capture,
    guess: Plane,
    eye: DVec3,
    progress: Progress,
) -> Result<Plane, Error> {
    let axes = upright(guess.normal.any_orthonormal_vector(), -guess.normal);
    let size = 2.0 * AROUND * guess.origin.distance(eye);
    let patch = Primitive::Plane.mesh(DAffine3::from_mat3_translation(axes * size, guess.origin));
    let motion = fit_shape(capture, &patch, eye, progress)?.motion;
    Ok(Plane {
        origin: motion.transform_point3(guess.origin),
        normal: motion.transform_vector3(guess.normal),
    })
}

/// Some faces, and the plane that the photos put them in.
pub(crate) struct Wall {
    pub faces: Vec<u32>,
    pub plane: Plane,
}

/// The faces that are joined to `seed` through those that pass a test.
fn grown(proxy: &Proxy, seed: u32, belongs: impl Fn(u32) -> bool) -> Vec<u32> {
    let mut is_met = flags_of(&[seed], proxy.mesh().faces.len());
    let mut faces = vec![seed];
    let mut next = 0;
    while let Some(&face) = faces.get(next) {
        next += 1;
        let across = proxy.adjacency().across(face).into_iter().flatten();
        faces.extend(
            across.filter(|&other| !std::mem::replace(&mut is_met[other as usize], true) && belongs(other)),
        );
    }
    faces
}

fn corners_of(mesh: &Mesh, faces: &[u32]) -> Vec<DVec3> {
    mesh.vertices_of(faces).into_iter().map(|vertex| mesh.vertices[vertex as usize]).collect()
}

/// The wall that `eye` sees at a point of the proxy.
pub(crate) fn wall_at(
    capture: &Capture,
    proxy: &Proxy,
    hit: Hit,
    eye: DVec3,
    progress: Progress,
) -> Result<Wall, Error> {
    let mesh = proxy.mesh();
    let distance = hit.point.distance(eye);
    let tolerance = ROUGHNESS * distance;
    let is_around =
        |face: u32| mesh.triangle(face).iter().any(|corner| corner.distance(hit.point) < AROUND * distance);
    let nearby = corners_of(mesh, &grown(proxy, hit.face, is_around));
    let plane = Plane::dominant(&nearby, tolerance, |plane| plane.height(hit.point).abs() < tolerance);
    let mut plane = plane.ok_or(Error::NoMatch)?.facing(eye);
    let lies_in = |plane: Plane, tolerance: f64| {
        move |face: u32| mesh.triangle(face).iter().all(|&corner| plane.height(corner).abs() < tolerance)
    };
    for _ in 0..4 {
        plane =
            plane.refitted(&corners_of(mesh, &grown(proxy, hit.face, lies_in(plane, tolerance))), tolerance);
    }
    let mut is_wall = flags_of(&grown(proxy, hit.face, lies_in(plane, tolerance)), mesh.faces.len());

    // A slight bump in the wall is noise. A door or a window is deeper, and stays.
    let mut is_tried = is_wall.clone();
    for face in indices_where(&is_wall) {
        for other in proxy.adjacency().across(face).into_iter().flatten() {
            if !is_tried[other as usize] {
                let island = grown(proxy, other, |face| !is_wall[face as usize]);
                let is_bump = island.iter().copied().all(lies_in(plane, 2.0 * tolerance));
                for face in island {
                    is_tried[face as usize] = true;
                    is_wall[face as usize] = is_bump;
                }
            }
        }
    }
    let faces = indices_where(&is_wall);

    let mut flat = mesh.with_faces(|face| is_wall[face]);
    let all: Vec<u32> = (0..faces.len() as u32).collect();
    let survey = Survey::of(capture, &flat, &all, progress)?;
    for &range in &RANGES[2..] {
        flat.vertices.iter_mut().for_each(|vertex| *vertex = plane.project(*vertex));
        plane = survey
            .measure(&flat, &all, 1000, range, false)
            .plane(plane.normal, 10f64.to_radians())
            .ok_or(Error::NoMatch)?;
    }
    Ok(Wall { faces, plane: Plane { origin: plane.project(hit.point), ..plane } })
}
