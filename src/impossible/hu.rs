//! Comparing shapes by Hu's moments (1962), once their size and aspect are taken out.

use glam::{DMat2, DVec2, UVec2};

use crate::geometry::{Camera, Grid, Lens, Mesh, Rigid, cells_of};

/// The side of the picture that a shape is measured in.
const SIDE: u32 = 96;
/// Smaller invariants count as 0. OpenCV drops them outright, which makes its distances jump.
const NEGLIGIBLE: f64 = 1e-4;

/// A shape's area, and its central moments of the second and third order, from the highest power of x down.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    area: f64,
    second: [f64; 3],
    third: [f64; 4],
}

/// The sides of the upright box around some points, and its first corner.
pub(super) fn extent(points: impl Iterator<Item = DVec2>) -> (DVec2, DVec2) {
    let (low, high) =
        points.fold((DVec2::MAX, DVec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
    ((high - low).max(DVec2::splat(1e-30)), low)
}

impl Moments {
    pub fn of_mask(mask: &Grid<bool>) -> Self {
        let cells = || cells_of(mask.size).filter(|&cell| mask[cell]).map(|cell| cell.as_dvec2());
        let mut this = Self { area: cells().count() as f64, ..Self::default() };
        let middle = cells().sum::<DVec2>() / this.area;
        for DVec2 { x, y } in cells().map(|cell| cell - middle) {
            this.second.iter_mut().zip([x * x, x * y, y * y]).for_each(|(sum, term)| *sum += term);
            this.third
                .iter_mut()
                .zip([x * x * x, x * x * y, x * y * y, y * y * y])
                .for_each(|(sum, term)| *sum += term);
        }
        this
    }

    /// Of the union of some triangles, stretched to fill a square.
    pub fn of_triangles(corners: &[DVec2], faces: &[[u32; 3]]) -> Self {
        let (sides, low) = extent(corners.iter().copied());
        let flat = Mesh::new(
            corners.iter().map(|&corner| ((corner - low) / sides - 0.5).extend(1.0)).collect(),
            faces.into(),
        );
        let camera = Camera {
            lens: Lens::pinhole(UVec2::splat(SIDE), SIDE.into()),
            scene_from_camera: Rigid::IDENTITY,
        };
        Self::of_mask(&flat.rasterize(&camera).map(|fragment| fragment.face().is_some()))
    }

    /// Those of the shape's image under a linear map.
    pub fn mapped(&self, map: DMat2) -> Self {
        let rows = [map.row(0), map.row(1)];
        let factor = map.determinant().abs();
        let [xx, xy, yy] = self.second;
        let [xxx, xxy, xyy, yyy] = self.third;
        let pair = |[xx, xy, yy]: [f64; 3], a: DVec2, b: DVec2| {
            xx * a.x * b.x + xy * (a.x * b.y + a.y * b.x) + yy * a.y * b.y
        };
        let second = [[0, 0], [0, 1], [1, 1]].map(|[a, b]| factor * pair([xx, xy, yy], rows[a], rows[b]));
        let third = [[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]].map(|[a, b, c]| {
            factor
                * (rows[c].x * pair([xxx, xxy, xyy], rows[a], rows[b])
                    + rows[c].y * pair([xxy, xyy, yyy], rows[a], rows[b]))
        });
        Self { area: factor * self.area, second, third }
    }

    /// The seven invariants.
    pub fn hu(&self) -> [f64; 7] {
        let [n20, n11, n02] = self.second.map(|moment| moment / self.area.powi(2));
        let [n30, n21, n12, n03] = self.third.map(|moment| moment / (self.area.powi(2) * self.area.sqrt()));
        let a = n30 + n12;
        let b = n21 + n03;
        let c = n30 - 3.0 * n12;
        let d = 3.0 * n21 - n03;
        let e = n20 - n02;
        let p = a * (a * a - 3.0 * b * b);
        let q = b * (3.0 * a * a - b * b);
        [
            n20 + n02,
            e * e + 4.0 * n11 * n11,
            c * c + d * d,
            a * a + b * b,
            c * p + d * q,
            e * (a * a - b * b) + 4.0 * n11 * a * b,
            d * p - c * q,
        ]
    }

    /// Like the invariants' logarithms, but smooth through 0. A mirror image has the same.
    pub fn signature(&self) -> Signature {
        let mut hu = self.hu();
        hu[6] = hu[6].abs();
        Signature(hu.map(|invariant| (invariant / (2.0 * NEGLIGIBLE)).asinh() / std::f64::consts::LN_10))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Signature([f64; 7]);

impl Signature {
    /// Between large invariants it is OpenCV's second measure. An empty shape is infinitely far from all.
    pub fn distance(&self, other: &Self) -> f64 {
        let sum: f64 = self.0.iter().zip(other.0).map(|(a, b)| (a - b).abs()).sum();
        if sum.is_nan() { f64::INFINITY } else { sum }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ell(cell: UVec2) -> bool {
        (8..56).contains(&cell.y) && (8..if cell.y < 48 { 16 } else { 40 }).contains(&cell.x)
    }

    #[test]
    fn the_invariants_are_opencvs() {
        let bar = |cell: UVec2| (16..32).contains(&cell.y) && (8..56).contains(&cell.x);
        let cases = [
            (
                ell as fn(UVec2) -> bool,
                [0.512056, 0.121933, 0.0771487, 0.0109137, 9.91398e-7, -9.29223e-5, -3.16681e-4],
            ),
            (bar, [0.277561, 0.0493827, 0.0, 0.0, 0.0, 0.0, 0.0]),
        ];
        for (shape, expected) in cases {
            let found = Moments::of_mask(&Grid::from_fn(UVec2::splat(64), shape)).hu();
            assert!(
                found.iter().zip(expected).all(|(a, b): (_, f64)| (a - b).abs() <= 1e-5 * b.abs() + 1e-12),
                "{found:?}"
            );
        }
    }

    #[test]
    fn mapping_the_moments_is_mapping_the_shape() {
        let sheared = Grid::from_fn(UVec2::new(128, 64), |cell| {
            cell.x >= cell.y && ell(UVec2::new(cell.x - cell.y, cell.y))
        });
        let mapped = Moments::of_mask(&Grid::from_fn(UVec2::splat(64), ell))
            .mapped(DMat2::from_cols(DVec2::X, DVec2::ONE));
        assert!(mapped.signature().distance(&Moments::of_mask(&sheared).signature()) < 1e-9);
    }
}
