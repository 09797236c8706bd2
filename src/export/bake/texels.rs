//! The point of the surface that each texel shows.

use glam::{DMat3, DVec2, DVec3, UVec2};

use crate::export::unwrap::Layout;
use crate::geometry::{Grid, Mesh, triangle_rows};

const NO_FACE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct SurfacePoint {
    pub position: DVec3,
    pub normal: DVec3,
    pub chart: u32,
}

pub(super) struct Texels<'a> {
    mesh: &'a Mesh,
    normals: &'a [[DVec3; 3]],
    pub layout: &'a Layout,
    faces: Grid<u32>,
    /// For each face, what takes a place in the texture, with a 1, to the shares of its corners.
    shares_from_place: Vec<DMat3>,
}

impl<'a> Texels<'a> {
    /// A texel that a face only touches is that face's, unless its centre is in another.
    pub fn new(mesh: &'a Mesh, normals: &'a [[DVec3; 3]], layout: &'a Layout) -> Self {
        let inverse = |triangle: &[DVec2; 3]| {
            let [a, b, c] = triangle.map(|place| place.extend(1.0));
            DMat3::from_cols(a, b, c).inverse()
        };
        let shares_from_place: Vec<DMat3> = layout.triangles.iter().map(inverse).collect();
        let mut faces = Grid::from_fn(layout.size, |_| NO_FACE);
        for (face, &triangle) in layout.triangles.iter().enumerate() {
            for row in triangle_rows(triangle, 0.5) {
                for texel in row.columns.map(|x| UVec2::new(x, row.y)) {
                    let shares = shares_from_place[face] * (texel.as_dvec2() + 0.5).extend(1.0);
                    if shares.is_finite() && (faces[texel] == NO_FACE || shares.min_element() >= 0.0) {
                        faces[texel] = face as u32;
                    }
                }
            }
        }
        Self { mesh, normals, layout, faces, shares_from_place }
    }

    #[inline]
    fn face_at(&self, texel: UVec2) -> Option<usize> {
        (texel.cmplt(self.faces.size).all() && self.faces[texel] != NO_FACE)
            .then(|| self.faces[texel] as usize)
    }

    #[inline]
    pub fn chart_at(&self, texel: UVec2) -> Option<u32> {
        self.face_at(texel).map(|face| self.layout.chart_of_face[face])
    }

    #[inline]
    pub fn point_at(&self, texel: UVec2) -> Option<SurfacePoint> {
        let face = self.face_at(texel)?;
        let shares = (self.shares_from_place[face] * (texel.as_dvec2() + 0.5).extend(1.0)).max(DVec3::ZERO);
        let shares = shares / shares.element_sum();
        let mixed = |[a, b, c]: [DVec3; 3]| a * shares.x + b * shares.y + c * shares.z;
        Some(SurfacePoint {
            position: mixed(self.mesh.triangle(face as u32)),
            normal: mixed(self.normals[face]).normalize_or_zero(),
            chart: self.layout.chart_of_face[face],
        })
    }

    /// The steps along the surface from a texel to the next in its row, and to the next in its column.
    pub fn steps_at(&self, texel: UVec2) -> Option<[DVec3; 2]> {
        let face = self.face_at(texel)?;
        let [a, b, c] = self.mesh.triangle(face as u32);
        let shares = self.shares_from_place[face];
        Some([shares.x_axis, shares.y_axis].map(|change| (b - a) * change.y + (c - a) * change.z))
    }
}
