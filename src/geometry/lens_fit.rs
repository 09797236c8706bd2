//! Standing in for another program's lens model with one of ours.

use std::f64::consts::TAU;

use glam::{DVec2, dvec2};

use super::{Distortion, Lens, solve_linear};

/// A stand-in that is off by less than this many pixels is as good as exact.
const CLOSE: f64 = 0.01;
/// One that is off by more than this share of the picture's side is refused.
const TOLERATED: f64 = 1e-3;

impl Lens {
    /// The lens of this size that best puts points of the plane z = 1 where `bend` and this pinhole do.
    pub(crate) fn imitating(self, bend: impl Fn(DVec2) -> DVec2) -> Result<Self, String> {
        let pixel = |distorted: DVec2| distorted * self.focal + self.principal;
        let is_framed =
            |distorted: DVec2| (pixel(distorted) / self.size.as_dvec2() - 0.5).abs().max_element() < 0.51;
        // Each spoke ends at the picture's edge, or where the model folds back.
        let spoke = |step: i32| {
            let outward = DVec2::from_angle(f64::from(step) * TAU / 96.0);
            let samples = (1..400)
                .map(move |ring| outward * (f64::from(ring) * 0.2).to_radians().tan())
                .map(|normalized| (normalized, bend(normalized)));
            samples.scan(0.0, move |last: &mut f64, (normalized, distorted)| {
                (is_framed(distorted) && std::mem::replace(last, distorted.length()) < distorted.length())
                    .then_some((normalized, distorted))
            })
        };
        let samples: Vec<(DVec2, DVec2)> = (0..96).flat_map(spoke).collect();
        let worst = |lens: &Self| {
            samples
                .iter()
                .map(|&(normalized, distorted)| lens.project(normalized).distance(pixel(distorted)))
                .fold(0.0, f64::max)
                .max(CLOSE)
        };
        let fits = [false, true].into_iter().filter_map(|is_fisheye| self.fit(&samples, is_fisheye));
        let best =
            fits.min_by(|a, b| worst(a).total_cmp(&worst(b))).filter(|lens| lens.focal.min_element() > 0.0);
        best.filter(|lens| worst(lens) < TOLERATED * f64::from(self.size.max_element()))
            .ok_or_else(|| "no lens of ours is close to this one; export undistorted photos".into())
    }

    /// Both of our models are linear in their terms.
    fn fit(self, samples: &[(DVec2, DVec2)], is_fisheye: bool) -> Option<Self> {
        let equations = samples.iter().flat_map(|&(normalized, distorted)| {
            let p = if is_fisheye { normalized.normalize() * normalized.length().atan() } else { normalized };
            let r2 = p.length_squared();
            let extra = f64::from(is_fisheye);
            let tangential = [DVec2::Y, DVec2::X].map(|axis| 2.0 * p.dot(axis) * p + axis * r2);
            let terms = [
                p,
                p * r2,
                p * r2.powi(2),
                p * r2.powi(3),
                p * r2.powi(4) * extra,
                tangential[0],
                tangential[1],
                dvec2(r2, 0.0) * extra,
                dvec2(0.0, r2) * extra,
            ];
            [0, 1].map(|axis| (terms.map(|term| term[axis]), distorted[axis] - p[axis]))
        });
        let terms = solve_linear(equations)?;
        let [_, k1, k2, k3, k4, p1, p2, x, y] = terms.map(|term| term / (1.0 + terms[0]));
        let distortion = match is_fisheye {
            true => Distortion::ThinPrism { radial: [k1, k2, k3, k4], tangential: [p1, p2], prism: [x, y] },
            false => Distortion::Brown { radial: [k1, k2, k3, 0.0, 0.0, 0.0], tangential: [p1, p2] },
        };
        Some(Self { focal: self.focal * (1.0 + terms[0]), distortion, ..self })
    }
}
