use glam::DVec3;

/// A half-line, such as the line of sight through a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Not always of unit length: a camera's rays advance one unit of depth per step.
    pub direction: DVec3,
}

impl Ray {
    /// The point `t` steps along.
    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.direction * t
    }

    /// How many steps along it meets either side of a triangle (Möller and Trumbore).
    pub fn hit_triangle(&self, [a, b, c]: [DVec3; 3]) -> Option<f64> {
        let ab = b - a;
        let ac = c - a;
        let offset = self.origin - a;
        let p = self.direction.cross(ac);
        let q = offset.cross(ab);
        let [u, v, t] = (DVec3::new(offset.dot(p), self.direction.dot(q), ac.dot(q)) / ab.dot(p)).to_array();
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0).then_some(t)
    }

    /// The point of a segment that its line passes nearest to.
    pub(crate) fn nearest_on(&self, [from, to]: [DVec3; 2]) -> DVec3 {
        let across = (to - from).reject_from(self.direction);
        let share = (self.origin - from).dot(across) / across.length_squared();
        from.lerp(to, if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 })
    }
}

pub(crate) fn nearest_on_segment(point: DVec3, [from, to]: [DVec3; 2]) -> DVec3 {
    let share = (point - from).dot(to - from) / from.distance_squared(to);
    from.lerp(to, if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 })
}
