//! A place in one texture for each face.

use glam::{DVec2, DVec3, UVec2, dvec2};

use crate::geometry::Mesh;

/// Texels around each face, so that filtering never reaches another.
const GUTTER: f64 = 2.0;

/// A face in its own shape, lying on its longest side.
pub(super) struct Chart {
    pub corner: UVec2,
    pub size: UVec2,
    /// Where the face's corners are, from `corner`.
    pub places: [DVec2; 3],
}

impl Chart {
    fn new(corners: [DVec3; 3], density: f64) -> Self {
        let side = |first: usize| corners[(first + 1) % 3] - corners[first];
        let first = (0..3).max_by(|&a, &b| side(a).length().total_cmp(&side(b).length())).unwrap_or(0);
        let along = side(first).normalize_or_zero();
        let flat = corners
            .map(|corner| corner - corners[first])
            .map(|offset| dvec2(offset.dot(along), offset.cross(along).length()) * density);
        let extent = flat.into_iter().fold(DVec2::ZERO, DVec2::max);
        Self {
            corner: UVec2::ZERO,
            size: (extent + 2.0 * GUTTER).ceil().as_uvec2(),
            places: flat.map(|place| place + GUTTER),
        }
    }

    /// The shares of the face's corners at the point of it that a texel shows, unless the texel is far from the face.
    pub fn shares(&self, texel: UVec2) -> Option<DVec3> {
        let [a, b, c] = self.places.map(|place| place - (texel.as_dvec2() + 0.5));
        let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let areas = areas * areas.element_sum().signum();
        let is_near =
            (areas + DVec3::new(b.distance(c), c.distance(a), a.distance(b)) * GUTTER).min_element() >= 0.0;
        // Just outside the face its plane goes on, so that a filter sees the same from both sides of an edge.
        let shares = (areas / areas.element_sum()).max(DVec3::splat(-0.3));
        (is_near && shares.is_finite()).then(|| shares / shares.element_sum())
    }
}

/// Rows of falling height, with the texels a unit of length that each face asks for or, if they do not fit, fewer.
pub(super) fn lay_out(mesh: &Mesh, densities: &[f64], side: u32) -> Option<(Vec<Chart>, UVec2)> {
    (0..120).map(|attempt| 0.94f64.powi(attempt)).find_map(|shrink| {
        let mut charts: Vec<Chart> = mesh
            .faces
            .iter()
            .zip(densities)
            .map(|(&face, density)| Chart::new(mesh.corners(face), density * shrink))
            .collect();
        let area: f64 = charts.iter().map(|chart| chart.size.as_dvec2().element_product()).sum();
        let widest = charts.iter().map(|chart| chart.size.x).fold(area.sqrt() as u32, u32::max);
        let width = Some(widest).filter(|&widest| widest <= side)?.next_power_of_two().min(side);
        let mut by_height: Vec<_> = charts.iter_mut().collect();
        by_height.sort_by_key(|chart| std::cmp::Reverse(chart.size.y));
        let mut next = UVec2::ZERO;
        let mut bottom = 0u32;
        for chart in by_height {
            if next.x + chart.size.x > width {
                next = UVec2::new(0, bottom);
            }
            chart.corner = next;
            bottom = bottom.max(next.y.saturating_add(chart.size.y));
            next.x += chart.size.x;
        }
        (bottom <= side).then(|| (charts, UVec2::new(width, bottom.next_power_of_two().min(side))))
    })
}
