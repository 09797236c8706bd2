//! Least-squares fits.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use nalgebra::{Matrix3, SMatrix, SVector};

use super::{Rigid, centroid};

pub(crate) fn outer(column: DVec3, row: DVec3) -> DMat3 {
    DMat3::from_cols(column * row.x, column * row.y, column * row.z)
}

/// The rotation nearest to a matrix.
pub(crate) fn nearest_rotation(matrix: DMat3) -> Option<DQuat> {
    let svd = Matrix3::from(matrix).try_svd(true, true, 1e-15, 200).filter(|_| matrix.is_finite())?;
    let u: DMat3 = svd.u?.into();
    let v_t: DMat3 = svd.v_t?.into();
    let unmirror = DMat3::from_diagonal(DVec3::new(1.0, 1.0, (u * v_t).determinant().signum()));
    Some(DQuat::from_mat3(&(u * unmirror * v_t)).normalize())
}

/// The transform that best takes the first point of each pair to the second (Kabsch).
pub(crate) fn fit_rigid(pairs: impl Iterator<Item = (DVec3, DVec3)> + Clone) -> Option<Rigid> {
    let from = centroid(pairs.clone().map(|pair| pair.0))?;
    let to = centroid(pairs.clone().map(|pair| pair.1))?;
    let rotation = nearest_rotation(pairs.map(|(a, b)| outer(b - to, a - from)).sum())?;
    Rigid::checked(rotation, to - rotation * from)
}

/// The standard deviations of some points along their principal axes, largest first.
pub(crate) fn spreads(points: impl Iterator<Item = DVec3> + Clone) -> [f64; 3] {
    let middle = centroid(points.clone()).unwrap_or_default();
    let count = points.clone().count().max(1);
    let scatter: DMat3 = points.map(|point| outer(point - middle, point - middle)).sum();
    let svd = Matrix3::from(scatter / count as f64).try_svd(false, false, 1e-15, 200);
    svd.map_or([0.0; 3], |svd| svd.singular_values.map(f64::sqrt).into())
}

/// The least-squares solution of some equations, each its coefficients and its right-hand side. What they leave free
/// stays 0.
pub(crate) fn solve_linear<const N: usize>(
    equations: impl Iterator<Item = ([f64; N], f64)>,
) -> Option<[f64; N]> {
    let mut normal = SMatrix::<f64, N, N>::zeros();
    let mut moments = SVector::<f64, N>::zeros();
    for (row, value) in equations.map(|(row, value)| (SVector::from(row), value)) {
        normal.ger(1.0, &row, &row, 1.0);
        moments += row * value;
    }
    let ridge = SMatrix::identity() * (1e-10 * normal.trace() + 1e-300);
    let solution: [f64; N] = (normal + ridge).cholesky()?.solve(&moments).into();
    solution.iter().all(|value| value.is_finite()).then_some(solution)
}

/// The affine map that best takes the first point of each pair to the second. Where they lie in a plane, its normal
/// turns and grows with it. Where they lie on a line, it changes nothing across that.
pub(crate) fn fit_affine(pairs: &[[DVec3; 2]]) -> Option<DAffine3> {
    let middle = |side: usize| centroid(pairs.iter().map(|pair| pair[side]));
    let from = middle(0)?;
    let to = middle(1)?;
    let mut spokes: Vec<[DVec3; 2]> = pairs.iter().map(|&[a, b]| [a - from, b - to]).collect();
    let [length, width, thickness] = spreads(spokes.iter().map(|spoke| spoke[0]));
    if thickness < 1e-4 * width && width > 1e-4 * length {
        let most = |measure: &dyn Fn(DVec3) -> f64| {
            spokes.iter().copied().max_by(|a, b| measure(a[0]).total_cmp(&measure(b[0])))
        };
        let along = most(&DVec3::length)?;
        let across = most(&|spoke| spoke.cross(along[0]).length())?;
        spokes
            .push([0, 1].map(|side| along[side].cross(across[side])).map(|area| area / area.length().sqrt()));
    }
    let prior = DMat3::IDENTITY * 1e-9 * spokes.iter().map(|[a, _]| a.length_squared()).sum::<f64>();
    let (spread, together) = spokes
        .iter()
        .fold((prior, prior), |(spread, together), &[a, b]| (spread + outer(a, a), together + outer(b, a)));
    let linear = Some(together * spread.inverse()).filter(DMat3::is_finite)?;
    Some(DAffine3::from_mat3_translation(linear, to - linear * from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_stands_off_a_flat_part_turns_and_grows_with_it() {
        let motion = DAffine3::from_scale_rotation_translation(
            DVec3::splat(2.0),
            DQuat::from_rotation_x(1.5),
            DVec3::Y,
        );
        let pairs = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::ONE.with_z(0.0)]
            .map(|at| [at, motion.transform_point3(at)]);
        assert!(fit_affine(&pairs).unwrap().abs_diff_eq(motion, 1e-6));
    }
}
