//! Refining poses and lenses on the photos themselves, as footage that was posed by motion capture needs.
//!
//! Corners are tracked from each photo into its neighbours, starting from where the proxy puts them, and a bundle
//! adjustment moves the cameras until those tracks agree. Some tracks are left out of it, and decide whether it helped.

mod adjustment;
mod normal_equations;
mod tracks;

use std::fmt;

use adjustment::{Freedom, adjust, median_error};
use rayon::prelude::*;
use tracks::{Track, tracks_from};

use super::pyramid::{ImagePyramid, PIXELS};
use super::{Error, Normalized};
use crate::capture::Capture;
use crate::geometry::{Camera, Mesh, median};
use crate::progress::{Progress, steps};
use crate::proxy::BACKGROUND;

/// What all the photos may have together, since they are in memory at once.
const MOST_PIXELS: f64 = 600e6;
/// One track in so many is left out.
const LEFT_OUT: usize = 4;
/// Fewer tracks that were left out prove nothing.
const FEWEST_LEFT_OUT: usize = 30;
/// Tracks are about this exact, in the pixels that are matched, so a smaller error says nothing of the poses.
const TRACKING_ERROR: f64 = 0.25;
/// New poses must leave at most this share of the error. A smaller gain may come from the tracks' own bias.
const POSES_MUST_LEAVE: f64 = 0.75;
/// New lenses must leave at most this share of what new poses alone do.
const LENSES_MUST_LEAVE: f64 = 0.9;

/// What [`refine_poses`] found. `ProjectWriter::adopt_poses` stores it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PoseRefinement {
    /// The median reprojection error of the tracks that were left out, in pixels, with the cameras as they were.
    pub error_before: f64,
    /// That error with the refined cameras. It equals `error_before` if those are not worth having.
    pub error_after: f64,
    /// Whether the lenses change too.
    pub changes_lenses: bool,
    /// One for each view.
    pub(crate) before: Vec<Camera>,
    pub(crate) after: Vec<Camera>,
}

impl PoseRefinement {
    /// Whether any camera should change.
    pub fn helps(&self) -> bool {
        self.before != self.after
    }
}

impl fmt::Display for PoseRefinement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { error_before, error_after, .. } = self;
        if !self.helps() {
            return write!(
                out,
                "The poses are kept: the photos agree to {error_before:.2} px, and no others do much better"
            );
        }
        let what = if self.changes_lenses { "poses and lenses" } else { "poses" };
        write!(
            out,
            "Refined the {what}: the photos disagreed by {error_before:.2} px, and now by {error_after:.2} px"
        )
    }
}

/// Finds cameras with which the photos agree better. The proxy need only be roughly right. On average the cameras stay
/// where they were, so the scene keeps its place and its scale.
pub fn refine_poses(capture: &Capture, proxy: &Mesh, progress: Progress) -> Result<PoseRefinement, Error> {
    let scene = Normalized::new(capture);
    let views: Vec<usize> = (0..capture.views.len()).filter(|&view| capture.is_on(view)).collect();
    let pyramids = scene.pyramids_of_size(&views, PIXELS.min(MOST_PIXELS / views.len() as f64), progress)?;
    let cameras: Vec<Camera> = views.iter().map(|&view| scene.capture.views[view].camera).collect();
    let labels = proxy.labels();
    let surface = scene.adopt(&proxy.with_faces(|face| labels[face] != Some(BACKGROUND)));

    let step = steps(progress, "Checking the poses", views.len());
    let tracks_of = |photo: usize| {
        step();
        tracks_from(photo, &pyramids, &cameras, &surface)
    };
    let mut used: Vec<Track> = (0..views.len()).into_par_iter().flat_map_iter(tracks_of).collect();
    let mut numbers = 0..;
    let left_out: Vec<Track> =
        used.extract_if(.., |_| numbers.next().is_some_and(|n| n % LEFT_OUT == 0)).collect();
    if left_out.len() < FEWEST_LEFT_OUT {
        return Err(Error::TooFewTracks);
    }

    let before: Vec<Camera> = capture.cameras().copied().collect();
    let error_before = median_error(&cameras, &left_out);
    let mut refinement = PoseRefinement {
        error_before,
        error_after: error_before,
        changes_lenses: false,
        after: before.clone(),
        before,
    };
    if error_before < TRACKING_ERROR * photo_pixels_per_pixel(&cameras, &pyramids) {
        return Ok(refinement);
    }
    let step = steps(progress, "Refining the poses", 2 * adjustment::ITERATIONS);
    let posed = adjust(&cameras, &used, Freedom::Poses, &step);
    let calibrated = adjust(&cameras, &used, Freedom::PosesAndLenses, &step);
    let changes_lenses =
        median_error(&calibrated, &left_out) < LENSES_MUST_LEAVE * median_error(&posed, &left_out);
    let best = if changes_lenses { calibrated } else { posed };
    let error_after = median_error(&best, &left_out);
    tracing::debug!("refined poses take the error from {error_before:.3} to {error_after:.3} px");
    if error_after < POSES_MUST_LEAVE * error_before {
        refinement.error_after = error_after;
        refinement.changes_lenses = changes_lenses;
        for (&view, mut camera) in views.iter().zip(best) {
            camera.scene_from_camera.translation = scene.restore(camera.centre());
            refinement.after[view] = camera;
        }
    }
    Ok(refinement)
}

fn photo_pixels_per_pixel(cameras: &[Camera], pyramids: &[ImagePyramid]) -> f64 {
    let ratio =
        |(camera, pyramid): (&Camera, &ImagePyramid)| camera.lens.focal.x / pyramid.camera().lens.focal.x;
    median(cameras.iter().zip(pyramids).map(ratio)).unwrap_or(1.0)
}
