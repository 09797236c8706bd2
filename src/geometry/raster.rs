//! Which face each pixel shows, for measuring. Pictures are the GPU's work.

use std::ops::Range;

use glam::{DMat3, DVec2, DVec3, UVec2};

use super::{Camera, Grid, Mesh};

/// What one pixel shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Fragment {
    pub face: u32,
    /// The inverse of its depth, or 0 where there is no face.
    pub inverse_depth: f32,
}

impl Fragment {
    pub fn face(&self) -> Option<usize> {
        (self.inverse_depth > 0.0).then_some(self.face as usize)
    }
}

/// The rows that take a ray from the origin to its shares of a triangle's corners. The shares sum to the inverse of
/// the steps to the triangle, and none is negative for a ray that meets it.
pub(crate) fn corner_shares([a, b, c]: [DVec3; 3]) -> Option<[DVec3; 3]> {
    let rows = [b.cross(c), c.cross(a), a.cross(b)];
    let scale = a.dot(rows[0]).recip();
    scale.is_finite().then(|| rows.map(|row| row * scale))
}

impl Mesh {
    /// The nearest face at each pixel of a camera, whose distortion is ignored.
    ///
    /// Edges are tested as planes through the eye (Olano and Greer), so a face that passes it needs no clipping.
    pub(crate) fn rasterize(&self, camera: &Camera) -> Grid<Fragment> {
        let lens = camera.lens;
        let turn = DMat3::from_quat(camera.scene_from_camera.rotation).transpose();
        // In these coordinates the ray of the pixel in column x and row y is (x, y, 1).
        let homogeneous = |&vertex: &DVec3| {
            let local = turn * (vertex - camera.centre());
            (local.truncate() * lens.focal + (lens.principal - 0.5) * local.z).extend(local.z)
        };
        let vertices: Vec<DVec3> = self.vertices.iter().map(homogeneous).collect();
        let mut fragments = Grid::from_fn(lens.size, |_| Fragment::default());
        let last = (lens.size - 1).as_dvec2();
        for (face, corners) in (0..).zip(&self.faces) {
            let corners = corners.map(|corner| vertices[corner as usize]);
            let [low, high] = match corners.iter().filter(|corner| corner.z > 0.0).count() {
                0 => continue,
                3 => {
                    let [a, b, c] = corners.map(|corner| corner.truncate() / corner.z);
                    [a.min(b).min(c).max(DVec2::ZERO), a.max(b).max(c).min(last)]
                }
                _ => [DVec2::ZERO, last],
            };
            let Some(edges) = low.cmple(high).all().then(|| corner_shares(corners)).flatten() else {
                continue;
            };
            let plane = edges[0] + edges[1] + edges[2];
            for y in round_up(low.y)..=high.y as u32 {
                let mut left = low.x;
                let mut right = high.x;
                let row = f64::from(y);
                for edge in edges {
                    match (edge.x, edge.y * row + edge.z) {
                        (0.0, level) => right = if level < 0.0 { -1.0 } else { right },
                        (slope, level) if slope > 0.0 => left = left.max(-level / slope - SEAM),
                        (slope, level) => right = right.min(-level / slope + SEAM),
                    }
                }
                for x in (round_up(left)..right as u32 + 1).filter(|_| left <= right) {
                    let inverse_depth = plane.dot(DVec3::new(x.into(), row, 1.0)) as f32;
                    let fragment = &mut fragments[UVec2::new(x, y)];
                    if inverse_depth > fragment.inverse_depth {
                        *fragment = Fragment { face, inverse_depth };
                    }
                }
            }
        }
        fragments
    }
}

/// Cells that follow one another in a row.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub y: u32,
    pub columns: Range<u32>,
}

/// The cells of a plane grid that a triangle touches, once it has grown by `margin` along both axes.
pub(crate) fn triangle_rows([a, b, c]: [DVec2; 3], margin: f64) -> impl Iterator<Item = Run> {
    let rows = (a.y.min(b.y).min(c.y) - margin) as u32..round_up(a.y.max(b.y).max(c.y) + margin);
    rows.map(move |y| {
        let top = f64::from(y) - margin;
        let bottom = f64::from(y + 1) + margin;
        let mut left = f64::INFINITY;
        let mut right = 0.0f64;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            if from.y.max(to.y) < top || from.y.min(to.y) > bottom {
                continue;
            }
            for end in [from, to] {
                let beyond = end.y.clamp(top, bottom) - end.y;
                let x =
                    if beyond == 0.0 { end.x } else { end.x + beyond * (to.x - from.x) / (to.y - from.y) };
                left = left.min(x);
                right = right.max(x);
            }
        }
        Run { y, columns: (left.min(right) - margin) as u32..round_up(right + margin) }
    })
}

/// Faces overlap by this share of a pixel, so that rounding opens no crack.
const SEAM: f64 = 1e-7;

/// `ceil` is a library call on the x86-64 baseline.
#[inline]
fn round_up(value: f64) -> u32 {
    let whole = value as u32;
    whole.saturating_add((f64::from(whole) < value).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_rays_even_for_faces_that_pass_the_eye() {
        use rand::SeedableRng;
        let mut random = rand::rngs::SmallRng::seed_from_u64(1);
        let vertices = (0..30).map(|_| crate::testing::gaussian_vector(&mut random) + DVec3::Z).collect();
        let mesh =
            Mesh::new(vertices, (0..10).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect());
        let camera = crate::testing::capture_from([DVec3::ZERO]).views[0].camera;
        let fragments = mesh.rasterize(&camera);
        assert!(fragments.cells.iter().any(|fragment| fragment.face().is_some()));
        for cell in crate::geometry::cells_of(camera.lens.size).step_by(97) {
            let inverse_depth = mesh.hit(&camera.ray(cell.as_dvec2() + 0.5)).map_or(0.0, f64::recip);
            assert!((f64::from(fragments[cell].inverse_depth) - inverse_depth).abs() <= 1e-5 * inverse_depth);
        }
    }
}
