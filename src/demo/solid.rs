//! The two shapes that the street is built of.

use glam::{Vec3, Vec3A};

use super::material::Material;

/// A ray, prepared for many tests against boxes.
#[derive(Clone, Copy)]
pub(super) struct Beam {
    pub origin: Vec3A,
    pub direction: Vec3A,
    inverse: Vec3A,
}

impl Beam {
    pub fn new(origin: Vec3A, direction: Vec3A) -> Self {
        Self { origin, direction, inverse: direction.recip() }
    }
}

/// A box square to the axes.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Bounds {
    pub fn around(solids: &[Solid]) -> Self {
        let low = solids.iter().map(|solid| solid.bounds.low).fold(Vec3A::INFINITY, Vec3A::min);
        Self { low, high: solids.iter().map(|solid| solid.bounds.high).fold(low, Vec3A::max) }
    }

    /// Where a beam enters; negative if it starts inside.
    #[inline]
    pub fn entry(&self, beam: &Beam) -> Option<f32> {
        let a = (self.low - beam.origin) * beam.inverse;
        let b = (self.high - beam.origin) * beam.inverse;
        let enters = a.min(b).max_element();
        let leaves = a.max(b).min_element();
        (enters <= leaves && leaves > 0.0).then_some(enters)
    }

    pub fn half(&self) -> Vec3A {
        (self.high - self.low) / 2.0
    }

    pub fn centre(&self) -> Vec3A {
        self.low.midpoint(self.high)
    }
}

/// A box, or the ellipsoid inside it.
#[derive(Clone, Copy)]
pub(super) struct Solid {
    pub bounds: Bounds,
    pub is_round: bool,
    pub material: Material,
}

impl Solid {
    /// Between the given limits along x, y and z.
    pub fn block(x: [f32; 2], y: [f32; 2], z: [f32; 2], material: Material) -> Self {
        let [low, high] = [0, 1].map(|end| Vec3A::new(x[end], y[end], z[end]));
        Self { bounds: Bounds { low, high }, is_round: false, material }
    }

    pub fn ball(centre: [f32; 3], radii: [f32; 3], material: Material) -> Self {
        let centre = Vec3A::from(centre);
        let radii = Vec3A::from(radii);
        Self { bounds: Bounds { low: centre - radii, high: centre + radii }, is_round: true, material }
    }

    #[inline]
    pub fn entry(&self, beam: &Beam) -> Option<f32> {
        let into_box = self.bounds.entry(beam)?;
        if !self.is_round {
            return Some(into_box);
        }
        let start = (beam.origin - self.bounds.centre()) / self.bounds.half();
        let step = beam.direction / self.bounds.half();
        let nearest = -start.dot(step) / step.length_squared();
        let half_chord = ((1.0 - (start + step * nearest).length_squared()) / step.length_squared()).sqrt();
        (nearest + half_chord > 0.0).then_some(nearest - half_chord)
    }

    /// A surface point as a point of the cube from -1 to 1, and the axis of the cube's side that it is on.
    pub fn on_cube(&self, point: Vec3A) -> (Vec3A, usize) {
        let unit = (point - self.bounds.centre()) / self.bounds.half();
        (unit / unit.abs().max_element(), Vec3::from(unit.abs()).max_position())
    }

    /// The inverse of [`Self::on_cube`], with the normal there.
    pub fn off_cube(&self, on_cube: Vec3A, axis: usize) -> (Vec3A, Vec3A) {
        let centre = self.bounds.centre();
        let half = self.bounds.half();
        if self.is_round {
            (centre + on_cube.normalize() * half, (on_cube / half).normalize())
        } else {
            (centre + on_cube * half, Vec3A::AXES[axis] * on_cube[axis].signum())
        }
    }
}
