//! The error on poses that the fit never saw. A small standard deviation cannot expose a wrong model; this can.

use glam::{DVec2, dvec2};
use serde::Serialize;

use super::model::{Free, Pair, Problem, RigModel};
use super::refine::refine;
use crate::calibration::resection::residuals;
use crate::geometry::{Camera, Lens, median};

/// Neighbouring poses share their errors, so a recording is split into alternate blocks of this many seconds.
const BLOCK: f64 = 2.0;
/// With no image observations, errors in pixels are for a subject this many metres away.
const SUBJECT_DISTANCE: f64 = 3.0;

/// The size of some errors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ErrorStats {
    /// Half are smaller.
    pub median: f64,
    /// Their root mean square, outliers included.
    pub rms: f64,
}

impl ErrorStats {
    fn of(errors: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let rms =
            (errors.clone().map(|error| error * error).sum::<f64>() / errors.clone().count() as f64).sqrt();
        Some(Self { median: median(errors)?, rms }).filter(|_| rms.is_finite())
    }
}

/// How well each pose of the camera is predicted by a fit to the others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// The angles between predicted and measured orientations, in degrees.
    pub rotation_deg: ErrorStats,
    /// The distances between predicted and measured positions, in millimetres.
    pub position_mm: ErrorStats,
    /// In pixels: of the image observations or, with only a lens, of a subject 3 m away.
    pub reprojection_px: Option<ErrorStats>,
}

pub(super) fn held_out(
    problem: &Problem,
    model: &RigModel,
    free: Free,
    lens: Option<Lens>,
) -> Option<HeldOut> {
    let samples = &problem.samples;
    let start = problem.samples[0].time;
    let is_long = problem.path().is_some() && samples[samples.len() - 1].time - start > 4.0 * BLOCK;
    // Half of a few stills would be too few to fit.
    let folds = if samples.len() < 16 { samples.len() } else { 2 };
    let fold_of = |index: usize| {
        if is_long && folds == 2 {
            ((samples[index].time - start) / BLOCK) as usize % 2
        } else {
            index % folds
        }
    };
    let mut errors = Vec::new();
    for fold in 0..folds {
        let Some(fit) = refine(problem, *model, free, &|index| fold_of(index) != fold) else { continue };
        let unseen = problem.pairs(fit.model.clock).filter(|pair| fold_of(pair.index) == fold);
        errors.extend(unseen.map(|pair| (fit.model.error(&pair), pixel_error(&fit.model, &pair, lens))));
    }
    Some(HeldOut {
        rotation_deg: ErrorStats::of(errors.iter().map(|([turn, _], _)| turn.length().to_degrees()))?,
        position_mm: ErrorStats::of(errors.iter().map(|([_, shift], _)| shift.length() * 1e3))?,
        reprojection_px: ErrorStats::of(errors.iter().filter_map(|(_, pixels)| *pixels)),
    })
}

/// Where the rig puts each of a photo's points, less where it was seen.
pub(super) fn pixel_residuals(model: &RigModel, pair: &Pair, lens: Option<Lens>) -> Option<Vec<DVec2>> {
    let imagined = lens.filter(|_| pair.sample.image.is_none()).map(|lens| {
        let filmed = Camera { lens, scene_from_camera: pair.sample.scene_from_camera };
        let pixels = [dvec2(0.25, 0.25), dvec2(0.75, 0.25), dvec2(0.25, 0.75), dvec2(0.75, 0.75)]
            .map(|place| place * lens.size.as_dvec2());
        (lens, pixels.map(|pixel| (filmed.ray(pixel).at(SUBJECT_DISTANCE / model.scale), pixel)).to_vec())
    });
    let (lens, correspondences) = pair.sample.image.as_ref().or(imagined.as_ref())?;
    let predicted = Camera { lens: *lens, scene_from_camera: model.predicted(pair.tracker_from_rig) };
    let longest = lens.size.max_element().into();
    let residuals = residuals(&predicted, correspondences);
    Some(
        residuals
            .as_slice()
            .chunks(2)
            .map(|miss| DVec2::from_slice(miss).clamp_length_max(longest))
            .collect(),
    )
}

/// The root mean square of those.
pub(super) fn pixel_error(model: &RigModel, pair: &Pair, lens: Option<Lens>) -> Option<f64> {
    let residuals = pixel_residuals(model, pair, lens)?;
    Some((residuals.iter().map(|miss| miss.length_squared()).sum::<f64>() / residuals.len() as f64).sqrt())
}
