//! Which parts an eye sees one before another.

use glam::DVec3;

use super::{Piece, Pose};
use crate::geometry::{Mesh, Ray, sides};
use crate::proxy::{Cut, Figures};

/// About so many points stand for a part.
const SAMPLES: usize = 400;

/// Points along some segments.
fn along(segments: &[[DVec3; 2]]) -> impl Iterator<Item = DVec3> {
    let length: f64 = segments.iter().map(|[a, b]| a.distance(*b)).sum();
    segments.iter().step_by(segments.len().div_ceil(SAMPLES).max(1)).flat_map(move |&[a, b]| {
        let count = (SAMPLES as f64 * a.distance(b) / length).ceil().min(24.0);
        (0..count as u32).map(move |index| a.lerp(b, (f64::from(index) + 0.5) / count))
    })
}

impl Pose<'_> {
    fn hides_any(&self, near: &Mesh, mut points: impl Iterator<Item = DVec3>) -> bool {
        // Most points are told apart by the part's extent across the view, which is quick.
        let sight = (near.vertices[0] - self.eye).normalize();
        let (right, down) = sight.any_orthonormal_pair();
        let across = |point: DVec3| {
            glam::dvec2((point - self.eye).dot(right), (point - self.eye).dot(down))
                / (point - self.eye).dot(sight).max(1e-9)
        };
        let corners = near.vertices.iter().map(|&vertex| across(vertex));
        let low = corners.clone().fold(glam::DVec2::MAX, glam::DVec2::min);
        let high = corners.fold(glam::DVec2::MIN, glam::DVec2::max);
        points.any(|point| {
            across(point).clamp(low, high) == across(point)
                && near
                    .hit(&Ray { origin: point, direction: self.eye - point })
                    .is_some_and(|steps| steps > 1e-6 && steps < 1.0)
        })
    }

    /// Whether the possible object has some of one piece before another.
    fn hides(&self, near: &Piece, far: &Piece) -> bool {
        let far = self.mesh(far);
        let edges = far.faces.iter().flat_map(|&face| sides(face)).filter(|[a, b]| a < b);
        self.hides_any(
            &self.mesh(near),
            along(&edges.map(|edge| edge.map(|end| far.vertices[end as usize])).collect::<Vec<_>>()),
        )
    }

    /// Whether the illusion holds: all anchors are aligned and, in a figure with none, some cut or bend is at work.
    pub fn holds(&self) -> bool {
        let model = self.model;
        let figures = &self.model.figures;
        let is_at_work = |cut: &Cut| {
            model.piece(&cut.part).is_some_and(|piece| {
                match (cut.behind.as_deref().and_then(|far| model.piece(far)), cut.axes.first()) {
                    (Some(far), _) => self.hides(piece, far),
                    (None, Some(axis)) => {
                        axis.hardness < 1.0 || self.hides_any(&self.mesh(piece), along(&[axis.ends]))
                    }
                    (None, None) => false,
                }
            })
        };
        let is_anchored = model.objects.iter().any(|object| !object.anchors.is_empty());
        self.alignments.iter().all(|alignment| alignment.holds)
            && (is_anchored || !figures.bends.is_empty() || figures.cuts.iter().any(is_at_work))
    }

    /// The part that the eye sees in the direction of a point.
    pub fn part_toward(&self, point: DVec3) -> Option<&str> {
        let ray = Ray { origin: self.eye, direction: point - self.eye };
        let hits = self
            .model
            .pieces
            .iter()
            .filter_map(|piece| Some((self.mesh(piece).hit(&ray)?, piece.name.as_str())));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name).filter(|name| !name.is_empty())
    }

    /// The figures with the other of two parts in front, and that one's name. `seen_from` names the eye in a refusal.
    pub fn swapped<'n>(&self, [a, b]: [&'n str; 2], seen_from: &str) -> Result<(Figures, &'n str), String> {
        let mut figures = self.model.figures.clone();
        for [near, far] in [[a, b], [b, a]] {
            if let Some(index) =
                figures.cuts.iter().position(|cut| cut.part == near && cut.behind.as_deref() == Some(far))
            {
                figures.cuts.remove(index);
                return Ok((figures, near));
            }
        }
        let hides = |[near, far]: &[&str; 2]| {
            self.model.piece(near).zip(self.model.piece(far)).is_some_and(|(near, far)| self.hides(near, far))
        };
        let [near, far] = [[a, b], [b, a]]
            .into_iter()
            .find(|pair| a != b && hides(pair))
            .ok_or(format!("{a} and {b} do not overlap from {seen_from}"))?;
        figures.cuts.push(Cut { part: near.into(), behind: Some(far.into()), axes: vec![] });
        Ok((figures, far))
    }
}
