//! A model as one eye is to see it.

use glam::DVec3;

use super::alignment::Alignment;
use super::{FigureModel, Piece};
use crate::geometry::Mesh;
use crate::proxy::{Axis, Cut};

#[derive(Clone)]
pub(crate) struct Pose<'a> {
    pub model: &'a FigureModel,
    pub eye: DVec3,
    pub(super) alignments: Vec<Alignment<'a>>,
}

impl<'a> Pose<'a> {
    /// Every object as it is built.
    pub(super) fn at_rest(model: &'a FigureModel) -> Self {
        let alignments = (0..model.objects.len()).map(|object| Alignment::at_rest(model, object)).collect();
        Self { model, eye: DVec3::ZERO, alignments }
    }

    /// Each object aligned for an eye or, where that cannot be, the possible one.
    pub fn new(model: &'a FigureModel, eye: DVec3) -> Self {
        Self::at_rest(model).aligned(eye)
    }

    /// Each object's twin, which is neither stretched, cut nor bent.
    pub fn of_twins(model: &'a FigureModel, eye: DVec3) -> Self {
        let mut pose = Self { eye, ..Self::at_rest(model) };
        pose.alignments.iter_mut().for_each(|alignment| alignment.holds = false);
        pose
    }

    pub(super) fn aligned(&self, eye: DVec3) -> Self {
        let align = |rest: &Alignment<'a>| {
            Some(rest.clone().solved(eye)).filter(|solved| solved.holds).unwrap_or_else(|| rest.clone())
        };
        Self { eye, alignments: self.alignments.iter().map(align).collect(), ..*self }
    }

    /// The pose for one of the two eyes that this one lies between. Both see an illusion, or neither does.
    pub fn beside(&self, eye: DVec3) -> Self {
        let align = |own: &Alignment<'a>| {
            let mut beside = if own.holds { own.clone().solved(eye) } else { own.clone() };
            beside.holds = own.holds;
            beside
        };
        Self { eye, alignments: self.alignments.iter().map(align).collect(), ..*self }
    }

    fn is_aligned(&self, piece: &Piece) -> bool {
        piece.object.is_none_or(|object| self.alignments[object].holds)
    }

    /// Where a point of a piece is, before any bend.
    pub fn place(&self, piece: &Piece, point: DVec3) -> DVec3 {
        piece.object.map_or(point, |object| self.alignments[object].place(&piece.name, point))
    }

    /// Where a point of a piece is once it is bent.
    pub fn bend(&self, piece: &Piece, point: DVec3) -> DVec3 {
        let bends =
            self.model.figures.bends.iter().filter(|bend| bend.part == piece.name && self.is_aligned(piece));
        let slide = |bend: &crate::proxy::Bend| {
            let Axis { reach, hardness, .. } = bend.axis;
            let share =
                ((reach - bend.axis.distance(point)) / (reach - hardness * reach).max(1e-9)).clamp(0.0, 1.0);
            bend.depth * share * share * (3.0 - 2.0 * share)
        };
        let placed = self.place(piece, point);
        let depth = bends.map(slide).sum::<f64>();
        placed + (placed - self.eye).normalize_or_zero() * depth.max(-0.9 * placed.distance(self.eye))
    }

    /// A piece's faces, in their places before any bend.
    pub(super) fn mesh(&self, piece: &Piece) -> Mesh {
        Mesh::new(
            piece.mesh.vertices.iter().map(|&vertex| self.place(piece, vertex)).collect(),
            piece.mesh.faces.clone(),
        )
    }

    /// The cuts that act on a piece, with their axes carried along.
    pub fn cuts(&self, piece: &Piece) -> Vec<Cut> {
        let own =
            self.model.figures.cuts.iter().filter(|cut| cut.part == piece.name && self.is_aligned(piece));
        let carried = |axis: &Axis| Axis { ends: axis.ends.map(|end| self.place(piece, end)), ..*axis };
        own.map(|cut| Cut { axes: cut.axes.iter().map(carried).collect(), ..cut.clone() }).collect()
    }

    /// The creases of a piece that face the eye, and its silhouette.
    pub fn outline(&self, piece: &'a Piece) -> impl Iterator<Item = [DVec3; 2]> {
        piece.edges.iter().filter(|edge| !(edge.is_seam && self.is_aligned(piece))).filter_map(|edge| {
            let [a, b] = edge.ends.map(|end| self.bend(piece, end));
            let [left, right] =
                edge.wings.map(|wing| (b - a).cross(self.bend(piece, wing) - a).dot(self.eye - a));
            let [first, second] = [left > 0.0, right < 0.0];
            (first != second || (first && edge.is_crease)).then_some([a, b])
        })
    }
}
