//! Calibrating a lens from photos or a video of a board.

mod board;
mod corner;
mod detections;
mod files;
mod foreign;
mod pictures;

pub use board::Board;
pub use detections::BoardDetections;
pub(super) use detections::Sighting;
pub(super) use files::check;
pub use files::{read_lens, write_lens};
use glam::{DVec2, UVec2};

pub(super) use pictures::{Pictures, is_photo};

use super::Error;
use super::least_squares::Bundle;
use super::resection::{homography, pose_from_plane, residuals};
use crate::geometry::{Camera, Distortion, Lens, median, solve_linear};

const FEWEST_VIEWS: usize = 3;
/// More add time and no accuracy.
const MOST_VIEWS: usize = 60;
/// A focal length that is known no better than this share of itself is not known.
const LOOSEST_FOCAL: f64 = 0.05;

/// A lens, and how well it explains the board.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LensFit {
    /// With OpenCV's five terms of distortion.
    pub lens: Lens,
    /// The root mean square distance from a corner to its reprojection, in pixels.
    pub rms: f64,
    /// One standard deviation of fx, fy, cx and cy.
    pub deviations: [f64; 4],
    /// How many views were used.
    pub used: usize,
    /// The views in which the board was not found, or did not fit.
    pub skipped: Vec<String>,
}

fn lens_of(size: UVec2, shared: &[f64]) -> Lens {
    let distortion = Distortion::Brown {
        radial: [shared[4], shared[5], shared[6], 0.0, 0.0, 0.0],
        tangential: [shared[7], shared[8]],
    };
    Lens { size, focal: DVec2::from_slice(shared), principal: DVec2::from_slice(&shared[2..]), distortion }
}

/// Zhang's constraints with the principal point at the middle: a board's two axes are square and equally long.
fn first_lens(size: UVec2, views: &[&Sighting]) -> Lens {
    let unit = Lens::pinhole(size, size.max_element().into());
    let equations =
        views.iter().filter_map(|view| homography(&unit, &view.corners)).flat_map(|(homography, _)| {
            let [a, b] = [homography.x_axis, homography.y_axis].map(|axis| axis / homography.x_axis.length());
            [(a, b), (a + b, a - b)].map(|(p, q)| ([p.truncate().dot(q.truncate())], -p.z * q.z))
        });
    let factor = solve_linear(equations)
        .map(|[inverse_square]| inverse_square.powf(-0.5))
        .filter(|factor| (0.15..20.0).contains(factor));
    Lens::pinhole(size, unit.focal.x * factor.unwrap_or(1.0))
}

/// Finds the lens of least reprojection error.
pub fn calibrate_lens(detections: &BoardDetections) -> Result<LensFit, Error> {
    let size = detections.size;
    let mut views: Vec<&Sighting> = detections.views.iter().filter(|view| !view.corners.is_empty()).collect();
    let mut skipped: Vec<String> = detections
        .views
        .iter()
        .filter(|view| view.corners.is_empty())
        .map(|view| view.name.clone())
        .collect();
    views = views.iter().copied().step_by(views.len().div_ceil(MOST_VIEWS).max(1)).collect();
    let loose = || {
        Error::TooLittle(
            "the views do not determine the focal length; tilt the board 30° or more in different directions"
                .into(),
        )
    };
    loop {
        if views.len() < FEWEST_VIEWS {
            return Err(Error::TooLittle(format!(
                "the board is usable in {} views, and {FEWEST_VIEWS} are the fewest; take 15 or so, \
                 tilted every way and out to the corners",
                views.len()
            )));
        }
        let start = first_lens(size, &views);
        let poses = views
            .iter()
            .map(|view| pose_from_plane(&start, &view.corners))
            .collect::<Option<_>>()
            .ok_or_else(loose)?;
        let mut bundle = Bundle {
            shared: [&start.focal.to_array()[..], &start.principal.to_array(), &[0.0; 5]].concat(),
            poses,
        };
        let view_residuals = |shared: &[f64], view: usize, scene_from_camera| {
            residuals(&Camera { lens: lens_of(size, shared), scene_from_camera }, &views[view].corners)
        };
        let (cost, normal) = bundle.minimize(view_residuals);

        // A blurred or miscounted board stands far out from the rest.
        let rms_of = |view: usize| {
            (view_residuals(&bundle.shared, view, bundle.poses[view]).norm_squared()
                / views[view].corners.len() as f64)
                .sqrt()
        };
        let errors: Vec<f64> = (0..views.len()).map(rms_of).collect();
        let limit = (4.0 * median(errors.iter().copied()).unwrap_or_default()).max(0.5);
        if let Some(worst) = (0..views.len())
            .filter(|&view| errors[view] > limit)
            .max_by(|&a, &b| errors[a].total_cmp(&errors[b]))
        {
            skipped.push(views.remove(worst).name.clone());
            continue;
        }
        let corners: usize = views.iter().map(|view| view.corners.len()).sum();
        let covariance = normal.cholesky().ok_or_else(loose)?.inverse()
            * (cost / (2 * corners) as f64).max(0.05f64.powi(2));
        let lens = lens_of(size, &bundle.shared);
        let deviations = [0, 1, 2, 3].map(|i| covariance[(i, i)].sqrt());
        let is_firm = check(&lens).is_ok() && deviations[0] < LOOSEST_FOCAL * lens.focal.x;
        return is_firm
            .then(|| LensFit {
                lens,
                rms: (cost / corners as f64).sqrt(),
                deviations,
                used: views.len(),
                skipped,
            })
            .ok_or_else(loose);
    }
}
