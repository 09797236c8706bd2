//! Points of a figure for a perception study to mark.

use glam::{DVec2, DVec3};

use super::{Piece, Pose};
use crate::geometry::{Mesh, Ray};

/// A point that the eye sees on a figure, and where that point's shadow falls.
pub(crate) struct ShadowMarks {
    pub on_figure: DVec3,
    pub on_floor: DVec3,
}

/// A point on each of two bars, near where a bend makes them cross the wrong way.
pub(crate) struct CrossingMarks {
    pub on_bent_bar: DVec3,
    pub on_other_bar: DVec3,
}

impl Pose<'_> {
    /// Marks the corner whose true shadow falls farthest from the first figure, where the figure is least likely to
    /// hide it. The shadow is taken to fall on the level of the figure's foot.
    pub fn shadow_marks(&self) -> Option<ShadowMarks> {
        let model = self.model;
        let up = model.up;
        let light = model.figures.lights.first()?.direction.normalize();
        let (object, strength) =
            model.objects.iter().enumerate().find_map(|(index, it)| Some((index, it.copycat?)))?;
        let floor = model.vertices_of(object).map(|vertex| vertex.dot(up)).fold(f64::MAX, f64::min);
        let cast = |point: DVec3| point - light * ((point.dot(up) - floor) / light.dot(up));
        let away = -light.reject_from_normalized(up);
        let corners = model
            .pieces_of(object)
            .flat_map(|piece| piece.mesh.vertices.iter().map(move |&vertex| (piece, vertex)));
        let (piece, corner) = corners.max_by(|a, b| cast(a.1).dot(away).total_cmp(&cast(b.1).dot(away)))?;
        let caster = self.silhouette(object).flattening(light, strength).slide(self, piece, corner);
        Some(ShadowMarks { on_figure: self.bend(piece, corner), on_floor: cast(caster) })
    }

    /// `crossing` is on the line of sight through the bend, and `radius` is how far from it the marks are.
    pub fn crossing_marks(&self, bent_part: &str, crossing: DVec3, radius: f64) -> Option<CrossingMarks> {
        const SPOKES: usize = 72;
        let bent = |piece: &Piece| {
            Mesh::new(
                piece.mesh.vertices.iter().map(|&vertex| self.bend(piece, vertex)).collect(),
                piece.mesh.faces.clone(),
            )
        };
        let painted = self.model.pieces.iter().filter(|piece| piece.object.is_some());
        let meshes: Vec<(bool, Mesh)> = painted.map(|piece| (piece.name == bent_part, bent(piece))).collect();
        let (u, v) = (crossing - self.eye).normalize().any_orthonormal_pair();
        let seen_along = |spoke: usize| {
            let offset = DVec2::from_angle(spoke as f64 * std::f64::consts::TAU / SPOKES as f64) * radius;
            let ray = Ray { origin: self.eye, direction: crossing + u * offset.x + v * offset.y - self.eye };
            let hits = meshes.iter().filter_map(|(is_bent, mesh)| Some((*is_bent, mesh.hit(&ray)?)));
            hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(is_bent, steps)| (is_bent, ray.at(steps)))
        };
        let ring: Vec<_> = (0..SPOKES).map(seen_along).collect();
        // The middle of a bar is the spoke with the most others on that bar to both sides of it.
        let middle_of = |wanted: bool| {
            let is_on = |spoke: usize| ring[spoke % SPOKES].is_some_and(|(is_bent, _)| is_bent == wanted);
            let width = |spoke: usize| {
                (0..SPOKES / 4).take_while(|by| is_on(spoke + by) && is_on(spoke + SPOKES - by)).count()
            };
            (0..SPOKES)
                .filter(|&spoke| is_on(spoke))
                .max_by_key(|&spoke| width(spoke))
                .and_then(|spoke| ring[spoke])
        };
        Some(CrossingMarks { on_bent_bar: middle_of(true)?.1, on_other_bar: middle_of(false)?.1 })
    }
}
