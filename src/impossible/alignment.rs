//! Keeping an object's anchors aligned as the view turns, by stretching it along its own axes.

use glam::DVec3;
use nalgebra::{DMatrix, DVector};

use super::FigureModel;
use crate::geometry::centroid;
use crate::proxy::{Anchor, Object, Stretch};

/// The least and the most that a slab may be multiplied by before the figure is no longer itself.
const LIMITS: [f64; 2] = [0.05, 4.0];
/// How far anchors may stay apart on the screen, as a share of their distance in space.
const TOLERANCE: f64 = 2e-4;

/// An object's shape for one eye.
#[derive(Clone)]
pub(super) struct Alignment<'a> {
    object: &'a Object,
    /// How much longer each stretch has become, as a share of itself.
    growths: DVector<f64>,
    /// In perspective the near end of a joint would look thicker than the far one. So the object is thickened
    /// about this point, by the exponential of the product of `taper` and the stretches that lie behind a
    /// vertex.
    pivot: DVec3,
    taper: DVec3,
    pub holds: bool,
}

impl Stretch {
    /// How much of it lies behind a point.
    fn behind(&self, part: &str, point: DVec3) -> DVec3 {
        let span = self.ends[1] - self.ends[0];
        let applies = self.parts.is_empty() || self.parts.iter().any(|own| own == part);
        span * ((point - self.ends[0]).dot(span) / span.length_squared()).clamp(0.0, applies.into())
    }
}

impl<'a> Alignment<'a> {
    /// The possible object.
    pub fn at_rest(model: &'a FigureModel, index: usize) -> Self {
        let object = &model.objects[index];
        let vertices = model
            .pieces_of(index)
            .flat_map(|piece| piece.mesh.vertices.iter().map(move |&vertex| (piece, vertex)));
        let fixed = vertices
            .filter(|&(piece, vertex)| Self::slabs_behind(object, &piece.name, vertex).length() < 1e-9);
        let middle = centroid(fixed.map(|(_, vertex)| vertex)).unwrap_or_default();
        let depth =
            model.vertices_of(index).map(|vertex| (middle - vertex).dot(model.up)).fold(0.0, f64::max);
        let growths = DVector::zeros(object.stretches.len());
        Self {
            object,
            growths,
            pivot: middle - model.up * depth,
            taper: DVec3::ZERO,
            holds: object.anchors.is_empty(),
        }
    }

    fn slabs_behind(object: &Object, part: &str, point: DVec3) -> DVec3 {
        object.stretches.iter().map(|stretch| stretch.behind(part, point)).sum()
    }

    /// Where a point of a part goes.
    pub fn place(&self, part: &str, point: DVec3) -> DVec3 {
        let mut slabs = DVec3::ZERO;
        let mut growth = DVec3::ZERO;
        for (stretch, share) in self.object.stretches.iter().zip(&self.growths) {
            let behind = stretch.behind(part, point);
            slabs += behind;
            growth += behind * share;
        }
        point + growth + (point - self.pivot - slabs) * slabs.dot(self.taper).exp_m1()
    }

    /// From 0 for the object as it is built to 1 at the limit of stretching.
    pub fn strain(&self) -> f64 {
        self.growths
            .iter()
            .map(|&growth| growth / (LIMITS[usize::from(growth > 0.0)] - 1.0))
            .fold(0.0, f64::max)
    }

    pub fn ends(&self, anchor: &Anchor) -> [DVec3; 2] {
        [0, 1].map(|end| self.place(&anchor.parts[end], anchor.points[end]))
    }

    /// How far apart the anchors look: three numbers for each.
    fn residuals(&self, eye: DVec3) -> DVector<f64> {
        let residual = |anchor: &Anchor| {
            let [a, b] = self.ends(anchor);
            let sight = (b - eye).normalize();
            let gap = (a - b) / anchor.points[0].distance(anchor.points[1]);
            anchor
                .along
                .map_or(gap.reject_from_normalized(sight), |along| gap.project_onto(along.cross(sight)))
                .to_array()
        };
        DVector::from_iterator(3 * self.object.anchors.len(), self.object.anchors.iter().flat_map(residual))
    }

    fn match_thicknesses(&mut self, eye: DVec3) {
        let Some(anchor) = self.object.anchors.iter().find(|anchor| anchor.along.is_none()) else { return };
        let [a, b] =
            [0, 1].map(|end| Self::slabs_behind(self.object, &anchor.parts[end], anchor.points[end]));
        let [first, second] = self.ends(anchor).map(|end| end.distance(eye));
        self.taper = Some((a - b) * (first / second).ln() / a.distance_squared(b))
            .filter(|taper| taper.is_finite())
            .unwrap_or_default();
    }

    /// The least stretching that aligns the anchors for an eye, by Newton's method.
    pub fn solved(mut self, eye: DVec3) -> Self {
        const NUDGE: f64 = 1e-5;
        for _ in 0..12 {
            self.match_thicknesses(eye);
            let residuals = self.residuals(eye);
            if residuals.norm() < 1e-7 || self.growths.is_empty() {
                break;
            }
            let mut slopes = DMatrix::zeros(residuals.len(), self.growths.len());
            for index in 0..self.growths.len() {
                self.growths[index] += NUDGE;
                slopes.set_column(index, &((self.residuals(eye) - &residuals) / NUDGE));
                self.growths[index] -= NUDGE;
            }
            let damped =
                &slopes * slopes.transpose() + DMatrix::identity(residuals.len(), residuals.len()) * 1e-9;
            let Some(factors) = damped.cholesky() else { break };
            self.growths = slopes.transpose() * factors.solve(&(&slopes * &self.growths - residuals));
            if self.growths.amax() > 4.0 * LIMITS[1] {
                break;
            }
        }
        let is_moderate = self.growths.iter().all(|growth| (LIMITS[0]..=LIMITS[1]).contains(&(1.0 + growth)));
        Self {
            holds: is_moderate && self.residuals(eye).iter().all(|residual| residual.abs() < TOLERANCE),
            ..self
        }
    }
}
