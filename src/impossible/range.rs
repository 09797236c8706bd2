//! Over which views the illusion holds, and under which lights its shadow copies it.

use glam::{DVec3, UVec2};
use rayon::prelude::*;

use super::copycat::{Flattening, Silhouette};
use super::hu::Moments;
use super::{FigureModel, Pose, RangeMap};
use crate::geometry::Grid;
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

/// Of the worst among the objects that have copycat shadows. Nothing if there is none.
pub(crate) fn light_range(
    model: &FigureModel,
    eye: DVec3,
    compass: Compass,
    progress: Progress,
) -> Option<RangeMap> {
    let pose = Pose::new(model, eye);
    let copycats =
        model.objects.iter().enumerate().filter_map(|(index, object)| Some((index, object.copycat?)));
    let copycats: Vec<_> =
        copycats.map(|(index, strength)| (index, pose.silhouette(index), strength)).collect();
    let key = model.figures.lights.first().filter(|_| !copycats.is_empty())?;
    let badness = |light: DVec3| {
        let distances = copycats.iter().map(|(index, silhouette, strength)| {
            pose.shadow_distance(*index, silhouette, &silhouette.flattening(light, *strength), light)
        });
        distances.fold(0.0, f64::max) / ALIKE
    };
    let legend = ["the shadow is a copy", "Hu distance 2", "it is not"];
    Some(RangeMap::new(survey(compass, progress, badness), "Light range", legend, compass, key.direction))
}
