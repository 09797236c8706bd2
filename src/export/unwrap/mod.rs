//! A place in one texture for each face, in a few large charts.
//!
//! The Rust bindings of xatlas need libclang to build, so this is done here: the mesh is halved until each piece can be
//! flattened with little stretch, and the pieces are packed by their true outlines.

mod charts;
mod flatten;
mod pack;

use charts::Cutter;
use glam::{DVec2, DVec3, UVec2};

use super::creases::Creases;
use crate::geometry::Mesh;

/// A piece of a mesh, laid flat with y up and seen from its front.
#[derive(Clone)]
struct Chart {
    faces: Vec<u32>,
    /// For each of those, in texels.
    triangles: Vec<[DVec2; 3]>,
    /// Whether it is a wall that stands as it does in the scene, and must not be turned.
    is_upright: bool,
}

impl Chart {
    fn area(&self) -> f64 {
        self.triangles.iter().map(|triangle| area_of(*triangle)).sum()
    }

    fn mapped(&self, change: impl Fn(DVec2) -> DVec2) -> Self {
        let triangles = self.triangles.iter().map(|triangle| triangle.map(&change)).collect();
        Self { faces: self.faces.clone(), triangles, is_upright: self.is_upright }
    }

    fn extent(&self) -> DVec2 {
        let [low, high] = self.bounds();
        high - low
    }

    /// The least and the greatest corner of the box around it.
    fn bounds(&self) -> [DVec2; 2] {
        let places = self.triangles.as_flattened().iter().copied();
        [places.clone().fold(DVec2::INFINITY, DVec2::min), places.fold(DVec2::NEG_INFINITY, DVec2::max)]
    }
}

fn area_of([a, b, c]: [DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - a) / 2.0
}

/// Where each face is in a texture.
pub(super) struct Layout {
    pub size: UVec2,
    /// For each face, in texels from the top left.
    pub triangles: Vec<[DVec2; 3]>,
    pub chart_of_face: Vec<u32>,
    pub charts: usize,
    /// The texels that a face got along a length, for each that it asked for.
    pub scale: f64,
}

impl Layout {
    /// The share of the texture that the faces cover.
    pub fn filled(&self) -> f64 {
        let area: f64 = self.triangles.iter().map(|&triangle| area_of(triangle).abs()).sum();
        area / self.size.as_dvec2().element_product()
    }
}

/// Each face gets about its density, in texels for a unit of length, or all get less alike if the texture would be
/// larger than `side`. Nothing if there are too many charts for that. No face may be without area.
pub(super) fn unwrap(
    mesh: &Mesh,
    creases: &Creases,
    densities: &[f64],
    up: DVec3,
    side: u32,
) -> Option<Layout> {
    let cutter = Cutter::new(mesh, creases, densities, up);
    pack::pack(&cutter.cut(), &cutter, side)
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, dvec3};

    use super::*;
    use crate::geometry::{Grid, cells_of, triangle_rows};
    use crate::proxy::Primitive;

    fn layout_of(mesh: &Mesh) -> Layout {
        unwrap(mesh, &Creases::of(mesh), &vec![200.0; mesh.faces.len()], DVec3::Z, 1024).unwrap()
    }

    fn assert_nothing_overlaps_or_is_mirrored(layout: &Layout) {
        let mut counts = Grid::from_fn(layout.size, |_| 0);
        for &triangle in &layout.triangles {
            assert!(area_of(triangle) < 0.0);
            let [a, b, c] = triangle;
            for row in triangle_rows(triangle, 0.0) {
                for texel in row.columns.map(|x| UVec2::new(x, row.y)) {
                    let centre = texel.as_dvec2() + 0.5;
                    let sides = [[a, b], [b, c], [c, a]];
                    counts[texel] +=
                        u32::from(sides.iter().all(|&[from, to]| area_of([from, to, centre]) < -1e-9));
                }
            }
        }
        assert!(cells_of(layout.size).all(|texel| counts[texel] <= 1));
    }

    #[test]
    fn each_wall_of_a_house_is_one_upright_chart_in_its_true_shape() {
        let house = Primitive::Box.mesh(DAffine3::from_scale(dvec3(2.0, 1.3, 0.9))).subdivided();
        let layout = layout_of(&house);
        assert!(layout.charts == 6 && layout.filled() > 0.8, "{}", layout.filled());
        assert_nothing_overlaps_or_is_mirrored(&layout);
        for (&face, [a, b, _]) in house.faces.iter().zip(&layout.triangles) {
            let [from, to, _] = house.corners(face);
            let density = 200.0 * layout.scale;
            assert!((a.distance(*b) - density * from.distance(to)).abs() < 1e-6);
            assert!(
                house.normal(face).z.abs() > 1e-9 || (a.y - b.y - density * (to.z - from.z)).abs() < 1e-6
            );
        }
    }

    #[test]
    fn a_lumpy_closed_surface_gets_few_charts_that_fill_the_texture() {
        let mut ball =
            Primitive::Box.mesh(DAffine3::IDENTITY).subdivided().subdivided().subdivided().subdivided();
        for vertex in &mut ball.vertices {
            let direction = vertex.normalize();
            *vertex = direction * (1.0 + 0.2 * (7.0 * direction).map(f64::sin).element_product());
        }
        let layout = layout_of(&ball);
        assert!(layout.charts * 20 < ball.faces.len() && layout.filled() > 0.7, "{}", layout.filled());
        assert_nothing_overlaps_or_is_mirrored(&layout);
    }
}
