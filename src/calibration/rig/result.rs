//! The answer, with all that says how far to trust it.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::assumptions::{self, Estimate};
use super::kept::TypicalError;
use super::model::{Pair, Problem};
use super::refine::{DRIFT, Fit, OFFSET, SCALE};
use super::validation::{held_out, pixel_error, pixel_residuals};
use super::{HeldOut, Poses, RigCalibration, RigOptions, clock, diagnosis};
use crate::formats::some_of;
use crate::tracking::{LayoutObserver, Up};

/// The deviation in millimetres that an undetermined axis is given, since no rig is larger.
pub(super) const UNDETERMINED_MM: f64 = 1000.0;
/// A pose whose squared error in standard deviations passes this is an outlier. Six normal deviates never do.
const OUTLIER: f64 = 100.0;

/// One standard deviation of each unknown; 0 for one that was given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deviations {
    /// Of `rig_from_camera`, about the camera's axes.
    pub rotation_deg: DVec3,
    /// Of `rig_from_camera`, along the rig's axes.
    pub position_mm: DVec3,
    /// Of the scale, in its own units.
    pub scale: f64,
    /// Of the clocks' offset.
    pub time_offset_ms: f64,
    /// Of their drift, in parts per million.
    pub clock_drift_ppm: f64,
}

/// One pair of poses, for the report.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    pub time: f64,
    /// The camera's centre in the tracker's frame, by the rig's account and by its own.
    pub centres: [DVec3; 2],
    /// Degrees and millimetres.
    pub errors: [f64; 2],
    /// The root mean square of its residuals in the picture, and a few of them.
    pub pixel_error: Option<f64>,
    pub pixel_residuals: Vec<DVec2>,
    pub is_outlier: bool,
}

/// What went into a calibration, for its report.
#[derive(Clone, Debug)]
pub(super) struct Inputs {
    pub rig_poses: Option<String>,
    pub camera_poses: Option<String>,
    pub square: Option<f64>,
    pub up: Up,
    pub has_observations: bool,
    pub offset_by_timecode: Option<f64>,
}

/// A rig calibration and its credentials. It serializes as the output of `calibrate rig --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RigSolution {
    /// What was solved for, and what a calibration file stores.
    #[serde(flatten)]
    pub calibration: RigCalibration,
    /// How much faster the tracker's clock ran than the camera's, in parts per million, where that was significant.
    /// The offset is then the one at the camera's first pose.
    pub clock_drift_ppm: Option<f64>,
    /// How firmly the measurements hold it.
    pub standard_deviations: Deviations,
    /// How well it predicts.
    pub held_out: Option<HeldOut>,
    /// How many poses were paired.
    pub poses: usize,
    /// The names of those that it does not explain, and that had next to no say.
    pub outliers: Vec<String>,
    /// What to do differently.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(super) samples: Vec<Sample>,
    #[serde(skip)]
    pub(super) clock: Option<clock::Search>,
    #[serde(skip)]
    pub(super) is_timed: bool,
    #[serde(skip)]
    pub(super) inputs: Inputs,
    /// Where the scale was given.
    #[serde(skip)]
    pub(super) fitted_scale: Option<Estimate>,
}

/// Half a turn about the scene's z, the board's normal, as opposed to just any gross error.
fn warn_of_flips(fit: &Fit, pairs: &[Pair]) -> Option<String> {
    let turns =
        pairs.iter().map(|pair| (pair, pair.sample.scene_from_camera.rotation * fit.model.error(pair)[0]));
    let gross: Vec<_> = turns.filter(|(_, turn)| turn.length() > 20f64.to_radians()).collect();
    let flipped = gross.iter().filter(|(_, turn)| turn.z.abs() > 172f64.to_radians());
    let flipped: Vec<&str> = flipped.map(|(pair, _)| pair.sample.name.as_str()).collect();
    (!flipped.is_empty() && 4 * flipped.len() >= gross.len()).then(|| {
        let names = some_of(&flipped);
        format!(
            "the board is flipped by half a turn in {names}, which had no say; a ChArUco board cannot flip"
        )
    })
}

impl Deviations {
    fn of(fit: &Fit, undetermined: &diagnosis::Undetermined) -> Self {
        let three = |start: usize| DVec3::from([0, 1, 2].map(|axis| fit.deviation(start + axis)));
        let if_free = |is_free: bool, unknown| if is_free { fit.deviation(unknown) } else { 0.0 };
        let looseness: DVec3 = undetermined.axes.iter().map(|&axis| axis * axis).sum();
        let share_of_scale = if undetermined.includes_scale { 1.0 } else { if_free(fit.free.scale, SCALE) };
        Self {
            rotation_deg: three(0).map(f64::to_degrees),
            position_mm: (three(3) * 1e3).max(looseness.map(f64::sqrt) * UNDETERMINED_MM),
            scale: share_of_scale * fit.model.scale,
            time_offset_ms: if_free(fit.free.offset, OFFSET) * 1e3,
            clock_drift_ppm: if_free(fit.free.drift, DRIFT) * 1e6,
        }
    }
}

impl RigSolution {
    /// Nothing unless every figure is finite.
    pub(super) fn new(
        problem: &Problem,
        fit: &Fit,
        clock: Option<clock::Search>,
        rig: &Poses,
        camera: &Poses,
        options: &RigOptions,
    ) -> Option<Self> {
        /// About how many residuals in the picture the report plots.
        const RESIDUALS_KEPT: usize = 3000;
        let model = &fit.model;
        let numbers = [model.rig_from_camera.rows(), model.tracker_from_scene.rows()];
        let mut numbers = numbers.as_flattened().as_flattened().iter().chain(&fit.covariance);
        if !(numbers.all(|number| number.is_finite()) && (model.scale + model.clock.offset).is_finite()) {
            return None;
        }
        // A board's poses carry the given lens, fitted to its photos.
        let lens = options.lens.filter(|_| camera.board_symmetry.is_none()).or(camera.lens());
        let pairs: Vec<Pair> = problem.pairs(model.clock).collect();
        let sample = |pair: &Pair| {
            let [turn, shift] = model.error(pair);
            let residuals = pixel_residuals(model, pair, lens).unwrap_or_default();
            let stride = (residuals.len() * pairs.len()).div_ceil(RESIDUALS_KEPT).max(1);
            Sample {
                time: pair.sample.time - problem.samples[0].time,
                centres: [
                    pair.tracker_from_rig * model.rig_from_camera.translation,
                    model.filmed(pair.sample.scene_from_camera).translation,
                ],
                errors: [turn.length().to_degrees(), shift.length() * 1e3],
                pixel_error: pixel_error(model, pair, lens),
                pixel_residuals: residuals.into_iter().skip(pair.index % stride).step_by(stride).collect(),
                is_outlier: fit.noise.mahalanobis_squared(model, pair) > OUTLIER,
            }
        };
        let samples: Vec<Sample> = pairs.iter().map(sample).collect();
        let chosen = |are_outliers: bool| {
            let judged = pairs.iter().zip(&samples);
            judged.filter(move |(_, sample)| sample.is_outlier == are_outliers).map(|(pair, _)| *pair)
        };
        let sound = Some(chosen(false).collect::<Vec<Pair>>()).filter(|sound| sound.len() >= 3)?;
        let outliers = chosen(true).map(|pair| pair.sample.name.clone()).collect();

        let undetermined = diagnosis::undetermined(fit, &sound);
        let standard_deviations = Deviations::of(fit, &undetermined);
        let scale_test = assumptions::test_scale(problem, fit, camera);
        let mut warnings = undetermined.warnings;
        warnings.extend(warn_of_flips(fit, &pairs));
        warnings.extend(clock.as_ref().and_then(|clock| clock.rival).map(|rival| {
            format!(
                "the motion repeats, and a time offset of {rival:.3} s fits about as well; add irregular \
                 motion, or give --time-offset"
            )
        }));
        warnings.extend(scale_test.as_ref().and_then(|test| test.warning.clone()));
        warnings.extend(assumptions::test_offset(problem, fit));
        warnings.extend(assumptions::test_rate(problem, fit, camera, options).map(|cause| {
            format!("{cause}. This calibration allows for it, but correct the rate for other uses")
        }));

        let held_out = held_out(problem, model, fit.free, lens);
        Some(Self {
            calibration: RigCalibration {
                body: rig.body.clone(),
                rig_from_camera: model.rig_from_camera,
                tracker_from_scene: model.tracker_from_scene,
                scale: model.scale,
                time_offset_s: model.clock.offset,
                lens,
                layout: rig.layout.as_ref().and_then(LayoutObserver::layout),
                typical_error: held_out.map(|errors| TypicalError {
                    rotation_deg: errors.rotation_deg.median,
                    position_mm: errors.position_mm.median,
                }),
            },
            clock_drift_ppm: fit.free.drift.then_some(model.clock.drift * 1e6),
            standard_deviations,
            held_out,
            poses: pairs.len(),
            outliers,
            warnings,
            samples,
            clock,
            is_timed: problem.path().is_some(),
            inputs: Inputs {
                rig_poses: rig.source.clone(),
                camera_poses: camera.source.clone(),
                square: camera.square,
                up: rig.up,
                has_observations: camera.lens().is_some(),
                offset_by_timecode: camera.offset_by_timecode(rig),
            },
            fitted_scale: scale_test.map(|test| test.fitted),
        })
    }
}
