//! Finding the floor and the main wall among a scene's points.

use std::fmt;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::Error;
use crate::capture::Capture;
use crate::geometry::{Plane, centroid, median, outer, principal_axes, quantile};
use crate::proxy::{BACKGROUND, Placement, Proxy, WorkingFrame};

const MOST_POINTS: usize = 5000;
const MOST_PLANES: usize = 10;
/// A point lies flat if the plane through its neighbours is within this angle of level.
const FLAT: f64 = 35f64.to_radians();
/// How near a plane its points are, as a share of the subject's distance.
const TOLERANCE: f64 = 0.004;
/// The least share of the points that a floor and a wall hold. Little of a floor is matched, since it is seen so flat.
const LEAST_FLOOR: f64 = 0.01;
const LEAST_WALL: f64 = 0.05;
const LARGE_WALL: f64 = 0.2;
/// How far the way that the cameras were held may be from level.
const MOST_TILT: f64 = 25f64.to_radians();
/// How far from square to the floor a wall may be, and still count as plumb.
const MOST_LEAN: f64 = 5f64.to_radians();

/// What was found of the floor and the main wall. It reads as a sentence.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub(crate) frame: WorkingFrame,
    floor_points: Option<usize>,
    wall_points: Option<usize>,
    turn: f64,
}

impl fmt::Display for Found {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.floor_points {
            Some(points) => write!(out, "Found a floor of {points} points, "),
            None => write!(out, "Found no floor, so the lowest points are at height 0, "),
        }?;
        match self.wall_points {
            Some(points) => write!(out, "and a wall of {points} points, which x runs along. "),
            None => write!(out, "and no wall, so x runs to the right in the middle photo. "),
        }?;
        write!(out, "Up turned by {:.1}°", self.turn.to_degrees())
    }
}

struct Surface {
    plane: Plane,
    points: Vec<DVec3>,
}

impl Surface {
    /// The scatter of the points that are nearest to it, over their variance. Neighbours err alike, so many points
    /// count for no more than a hundred.
    fn information(&self, tolerance: f64) -> DMat3 {
        let typical = median(self.points.iter().map(|&point| self.plane.height(point).abs())).unwrap_or(0.0);
        let noise = typical.max(0.02 * tolerance);
        let arms: Vec<DVec3> =
            self.plane.inliers(&self.points, 3.0 * noise).map(|point| point - self.plane.origin).collect();
        arms.iter().map(|&arm| outer(arm, arm)).sum::<DMat3>() * (100.0 / arms.len().max(100) as f64)
            / (noise * noise)
    }
}

/// The acceptable planes among some points, the largest first. Their points are taken out.
fn take_surfaces(
    points: &mut Vec<DVec3>,
    tolerance: f64,
    least: usize,
    is_acceptable: impl Fn(&Plane) -> bool,
) -> Vec<Surface> {
    let next = || {
        let plane = Plane::dominant(points, tolerance, &is_acceptable).filter(&is_acceptable)?;
        let inliers: Vec<DVec3> = plane.inliers(points, tolerance).collect();
        (inliers.len() >= least).then_some(())?;
        // A surface is rougher than the tolerance, and its fringe would pass for another.
        points.retain(|&point| plane.height(point).abs() > 3.0 * tolerance);
        Some(Surface { plane, points: inliers })
    };
    std::iter::from_fn(next).take(MOST_PLANES).collect()
}

/// The sparse points, and the vertices of a dense proxy, which has more of the floor than they do.
fn points_of(capture: &Capture, proxy: &Proxy) -> Vec<DVec3> {
    let mut points: Vec<DVec3> = capture.some_points(MOST_POINTS).collect();
    let mesh = proxy.figures().share_of(proxy.mesh(), false);
    let labels = mesh.labels();
    let vertices = mesh.with_faces(|face| labels[face] != Some(BACKGROUND)).vertices;
    if vertices.len() > 1000 || points.len() < 100 {
        points.extend(vertices.iter().step_by(vertices.len().div_ceil(MOST_POINTS).max(1)));
    }
    points
}

/// For each point, the normal of the plane through its neighbours.
fn local_normals(points: &[DVec3]) -> Vec<DVec3> {
    const NEIGHBOURS: usize = 12;
    let normal_at = |&point: &DVec3| {
        let mut others: Vec<(f64, DVec3)> =
            points.iter().map(|&other| (other.distance_squared(point), other)).collect();
        let (nearest, ..) =
            others.select_nth_unstable_by(NEIGHBOURS.min(points.len() - 1), |a, b| a.0.total_cmp(&b.0));
        Plane::fitted(nearest.iter().map(|&(_, other)| other)).map_or(DVec3::ZERO, |plane| plane.normal)
    };
    points.par_iter().map(normal_at).collect()
}

/// The frame in which the floor is at z = 0, and the main wall at y = 0 with the cameras on the side of −y.
pub(crate) fn find_floor_and_wall(capture: &Capture, proxy: &Proxy) -> Result<Found, Error> {
    let middle = capture.views.get(capture.views.len() / 2).ok_or(Error::NoFloor)?.camera;
    let points = points_of(capture, proxy);
    let tolerance = TOLERANCE * capture.subject().1;
    let held_up = proxy.frame().up;
    let least = |share: f64| ((share * points.len() as f64) as usize).max(8);
    // Any level slice through a wall holds many points, so a floor is sought only among those that lie flat.
    let normals = local_normals(&points);
    let lying = |is_flat: bool| -> Vec<DVec3> {
        let chosen = points
            .iter()
            .zip(&normals)
            .filter(|(_, normal)| (normal.dot(held_up).abs() > FLAT.cos()) == is_flat);
        chosen.map(|(&point, _)| point).collect()
    };
    let eyes = capture.centre();
    let mut walls = take_surfaces(&mut lying(false), tolerance, least(LEAST_WALL), |plane| {
        plane.normal.dot(held_up).abs() < MOST_TILT.sin()
    });
    let floors = take_surfaces(&mut lying(true), tolerance, least(LEAST_FLOOR), |plane| {
        plane.facing(eyes).normal.angle_between(held_up) < MOST_TILT
    });
    walls.sort_by_key(|wall| std::cmp::Reverse(wall.points.len()));
    let is_square = |a: &Surface, b: &Surface| a.plane.normal.dot(b.plane.normal).abs() < MOST_LEAN.sin();
    let is_floor = |floor: &Surface| {
        let plane = floor.plane.facing(eyes);
        let under = points.iter().filter(|&&point| plane.height(point) < -10.0 * tolerance).count();
        // Where a wall and a floor disagree, the one with more points is believed.
        let suits_wall =
            walls.first().is_none_or(|wall| is_square(wall, floor) || wall.points.len() < floor.points.len());
        under < floor.points.len() && suits_wall
    };
    let floor = floors.into_iter().find(is_floor);
    // Any foliage has planes through it. With no floor to bear it out, a wall must be plumb already, or fill the scene.
    let is_wall = |wall: &Surface| match &floor {
        Some(floor) => is_square(wall, floor),
        None => {
            wall.plane.normal.dot(held_up).abs() < MOST_LEAN.sin() || wall.points.len() >= least(LARGE_WALL)
        }
    };
    walls.retain(is_wall);
    let main = walls.first().or(floor.as_ref()).ok_or(Error::NoFloor)?;

    // Up is the direction that the floor's points are flattest along and that the walls lean least from. The way that
    // the cameras were held decides what those leave open.
    let held_weight = 2f64.to_radians().powi(-2);
    let mut misfit = (DMat3::IDENTITY - outer(held_up, held_up)) * held_weight;
    misfit += floor.as_ref().map_or(DMat3::ZERO, |floor| floor.information(tolerance));
    for wall in &walls {
        misfit +=
            outer(wall.plane.normal, wall.plane.normal) * held_up.dot(wall.information(tolerance) * held_up);
    }
    let [(up, _), ..] = principal_axes(misfit).ok_or(Error::NoFloor)?;
    let up = up * up.dot(held_up).signum();

    let centre = centroid(main.points.iter().copied()).ok_or(Error::NoFloor)?;
    let lowest = || quantile(points.iter().map(|&point| up.dot(point - centre)), 0.005).unwrap_or(0.0);
    let ahead = walls.first().map_or(middle.forward(), |wall| -wall.plane.facing(eyes).normal);
    let origin =
        centre + up * floor.as_ref().map_or_else(lowest, |floor| up.dot(floor.plane.origin - centre));
    let x_axis = WorkingFrame::unplaced(up).axes(ahead).x_axis;
    Ok(Found {
        frame: WorkingFrame { up, placement: Some(Placement { origin, x_axis }) },
        floor_points: floor.map(|floor| floor.points.len()),
        wall_points: walls.first().map(|wall| wall.points.len()),
        turn: up.angle_between(held_up),
    })
}
