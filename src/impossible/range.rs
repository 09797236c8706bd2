//! Over which views the illusion holds, and under which lights its shadow copies it.

use std::fmt;

use glam::{DQuat, DVec3, UVec2};
use rayon::prelude::*;

use super::copycat::{Flattening, Silhouette};
use super::hu::Moments;
use super::{FigureModel, Pose, RangeMap};
use crate::geometry::{Grid, bounding_sphere};
use crate::progress::{Progress, steps};

/// The Hu distance up to which a shadow passes for a copy.
const ALIKE: f64 = 2.0;

/// The unit vector at an azimuth and an elevation.
type Compass<'a> = &'a (dyn Fn(f64, f64) -> DVec3 + Sync);

/// One value for each whole degree of azimuth, from −180, and each degree of elevation, from the top.
fn survey(compass: Compass, progress: Progress, value: impl Fn(DVec3) -> f64 + Sync) -> Grid<f64> {
    let size = UVec2::new(360, 90);
    let step = steps(progress, "Mapping directions", 90);
    let row = |row: u32| -> Vec<f64> {
        let direction = |column: u32| {
            compass((f64::from(column) - 180.0).to_radians(), (89.5 - f64::from(row)).to_radians())
        };
        step();
        (0..size.x).map(direction).map(&value).collect()
    };
    Grid { size, cells: (0..size.y).into_par_iter().flat_map_iter(row).collect() }
}

/// From the distance of `eye`, all around `target`.
pub(crate) fn view_range(
    model: &FigureModel,
    [eye, target]: [DVec3; 2],
    compass: Compass,
    progress: Progress,
) -> RangeMap {
    let rest = Pose::at_rest(model);
    let badness = |direction: DVec3| {
        let pose = rest.aligned(target + direction * eye.distance(target));
        if pose.holds() {
            pose.alignments.iter().map(|alignment| alignment.strain()).fold(0.0, f64::max)
        } else {
            2.0
        }
    };
    let legend = ["the illusion holds", "holds, much stretched", "the possible object"];
    RangeMap::new(survey(compass, progress, badness), "View range", legend, compass, eye - target)
}

impl Pose<'_> {
    /// The Hu distance between an object's outline and that of its shadow on level ground, both as the eye sees them.
    pub(super) fn shadow_distance(
        &self,
        object: usize,
        silhouette: &Silhouette,
        flattening: &Flattening,
        light: DVec3,
    ) -> f64 {
        let mut corners = Vec::new();
        let mut faces = Vec::new();
        for piece in self.model.pieces_of(object) {
            faces
                .extend(piece.fine.faces.iter().map(|face| face.map(|corner| corner + corners.len() as u32)));
            corners.extend(
                piece
                    .fine
                    .vertices
                    .iter()
                    .map(|&vertex| silhouette.shadow_of(flattening.slide(self, piece, vertex), light)),
            );
        }
        Moments::of_triangles(&corners, &faces).signature().distance(&silhouette.signature)
    }
}

/// The copycat shadows that one eye sees.
struct Copycats<'a> {
    pose: Pose<'a>,
    /// One for each object, with none for scenery.
    silhouettes: Vec<Option<Silhouette>>,
}

impl<'a> Copycats<'a> {
    fn new(model: &'a FigureModel, eye: DVec3) -> Self {
        let pose = Pose::new(model, eye);
        let objects = model.objects.iter().enumerate();
        let silhouettes =
            objects.map(|(index, object)| object.copycat.map(|_| pose.silhouette(index))).collect();
        Self { pose, silhouettes }
    }

    /// Of the worst among them. Up to 1 it passes for a copy.
    fn badness(&self, light: DVec3) -> f64 {
        let distance = |(index, silhouette): (usize, &Option<Silhouette>)| {
            let silhouette = silhouette.as_ref()?;
            let flattening = silhouette.flattening(light, self.pose.model.objects[index].copycat?);
            Some(self.pose.shadow_distance(index, silhouette, &flattening, light))
        };
        self.silhouettes.iter().enumerate().filter_map(distance).fold(0.0, f64::max) / ALIKE
    }
}

/// Nothing if there is no light, or no object with a copycat shadow.
pub(crate) fn light_range(
    model: &FigureModel,
    eye: DVec3,
    compass: Compass,
    progress: Progress,
) -> Option<RangeMap> {
    let copycats = Copycats::new(model, eye);
    let key = model.figures.lights.first().filter(|_| copycats.silhouettes.iter().any(Option::is_some))?;
    let legend = ["the shadow is a copy", "Hu distance 2", "it is not"];
    let map = survey(compass, progress, |light| copycats.badness(light));
    Some(RangeMap::new(map, "Light range", legend, compass, key.direction))
}

/// The light itself if every copycat shadow holds under it, or else the nearest that does, to about 5°.
pub(crate) fn nearest_light_in_range(model: &FigureModel, eye: DVec3, light: DVec3) -> Option<DVec3> {
    let copycats = Copycats::new(model, eye);
    let light = light.normalize();
    let mut candidates: Vec<DVec3> = hemisphere(model.up, 5).chain([light]).collect();
    candidates.sort_by(|a, b| b.dot(light).total_cmp(&a.dot(light)));
    candidates.into_iter().find(|&candidate| copycats.badness(candidate) <= 1.0)
}

/// Directions above the horizon, so many degrees apart in azimuth and in elevation.
pub(super) fn hemisphere(up: DVec3, step: usize) -> impl Iterator<Item = DVec3> {
    let level = up.any_orthonormal_vector();
    (0..90).step_by(step).flat_map(move |elevation| {
        let (height, radius) = (f64::from(elevation) + step as f64 / 2.0).to_radians().sin_cos();
        let around = move |azimuth: i32| DQuat::from_axis_angle(up, f64::from(azimuth).to_radians()) * level;
        (0..360).step_by(step).map(move |azimuth| around(azimuth) * radius + up * height)
    })
}

/// A figure's view range in brief: how far the eye may go around it, in degrees, before its ends part.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ViewSpan {
    /// To the eye's left.
    pub left_deg: u32,
    /// To its right.
    pub right_deg: u32,
    /// Over the figure.
    pub up_deg: u32,
    /// Toward the floor, and past it.
    pub down_deg: u32,
    /// The share of all directions above the horizon from which it holds.
    pub share: f64,
}

impl ViewSpan {
    pub(super) fn of(model: &FigureModel, object: usize, eye: DVec3) -> Self {
        let rest = Pose::at_rest(model);
        let middle = bounding_sphere(model.vertices_of(object)).0;
        let (view, distance) = (eye - middle).normalize_and_length();
        let holds = |view: DVec3| rest.alignments[object].clone().solved(middle + view * distance).holds;
        let sweep = |axis: DVec3| {
            let turned = |degrees: u32| DQuat::from_axis_angle(axis, f64::from(degrees).to_radians()) * view;
            (1..=180).take_while(|&degrees| holds(turned(degrees))).last().unwrap_or(0)
        };
        let right = model.up.cross(view).normalize_or(DVec3::X);
        let all = hemisphere(model.up, 6);
        Self {
            left_deg: sweep(-model.up),
            right_deg: sweep(model.up),
            up_deg: sweep(-right),
            down_deg: sweep(right),
            share: all.filter(|&view| holds(view)).count() as f64 / hemisphere(model.up, 6).count() as f64,
        }
    }
}

impl fmt::Display for ViewSpan {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { left_deg, right_deg, up_deg, down_deg, share } = self;
        write!(out, "{left_deg}° left, {right_deg}° right, {up_deg}° up and {down_deg}° down")?;
        write!(out, " ({:.0} % of all views)", 100.0 * share)
    }
}
