//! Testing a calibration on a fresh recording.
//!
//! The camera is held where the calibration has it, and only the scene and the clock are fitted. Then each thing that
//! may have changed is set free, to see whether that fits significantly better.

use glam::DVec3;
use serde::Serialize;

use super::assumptions::{compare_offset, test_rate, test_scale};
use super::attempt::{Attempt, SIGNIFICANT};
use super::diagnosis::{self, LEAST_SWING};
use super::figures::visibly;
use super::kept::TypicalError;
use super::model::{Free, Problem, RigModel, typical_errors};
use super::refine::{Fit, refine};
use super::validation::held_out;
use super::{HeldOut, Poses, RigCalibration, RigOptions, diverged};
use crate::calibration::Error;
use crate::calibration::least_squares::Bundle;
use crate::calibration::prop::swings;
use crate::calibration::resection::residuals;
use crate::calibration::trajectory::turn;
use crate::formats::Remarks;
use crate::geometry::{Camera, Lens, Rigid};

/// Smaller slips than these, in radians and metres, are within what calibrations differ by.
const HARMLESS_TURN: f64 = 0.15f64.to_radians();
const HARMLESS_SHIFT: f64 = 0.002;
/// So is a smaller change of the focal length, as a share of it.
const HARMLESS_ZOOM: f64 = 0.01;
/// Errors are far worse if they are so many times the calibration's own, and so many times small ones.
const FAR_WORSE: f64 = 3.0;
const SMALL_ERROR: TypicalError = TypicalError { rotation_deg: 0.1, position_mm: 2.0 };
/// Recordings whose offset is this near to the calibration's are taken to use the same two clocks.
const SAME_CLOCKS: f64 = 0.5;

/// What has changed since a calibration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    /// The camera has moved on its rig.
    Slip,
    /// The focal length has changed, as by a zoom or a change of focus.
    Lens,
    /// The offset or the rate is not what it was.
    Clock,
    /// The rig's markers have moved.
    Markers,
    /// The errors are large, and none of the others explains them.
    Unknown,
}

/// One reason why a calibration does not hold.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// Which part of the calibration no longer holds, for a program to act on.
    pub kind: FaultKind,
    /// The fault in words, to show to the user.
    pub message: String,
}

/// What [`check_rig`] found. It serializes as the output of `calibrate check --json`.
#[derive(Serialize)]
#[non_exhaustive]
pub struct RigCheck {
    /// Whether there are no faults.
    pub holds: bool,
    /// What has changed.
    pub faults: Vec<Fault>,
    /// How well the calibration predicts the fresh poses.
    pub held_out: Option<HeldOut>,
    /// How many of those were paired.
    pub poses: usize,
    /// Camera stamp + this = tracker time, in this recording.
    pub time_offset_s: Option<f64>,
    /// The least turn of the camera on its rig that this recording would have shown.
    pub least_slip_deg: f64,
    /// The least move.
    pub least_slip_mm: f64,
    /// What could not be tested, or was allowed for.
    pub notes: Vec<String>,
    #[serde(skip)]
    typical_error: Option<TypicalError>,
    #[serde(skip)]
    pub(super) problem: Problem,
    #[serde(skip)]
    pub(super) model: RigModel,
}

/// Tests a calibration on fresh poses, as [`calibrate_rig`](super::calibrate_rig) takes them. A board's must have been
/// found with the calibration's lens.
pub fn check_rig(
    calibration: &RigCalibration,
    rig: &Poses,
    camera: &Poses,
    options: &RigOptions,
) -> Result<RigCheck, Error> {
    diagnosis::check_rig_unit(rig)?;
    let mut faults = Vec::new();
    let mut fault = |kind, message: String| faults.push(Fault { kind, message });
    let mut remarks = Remarks::default();
    let mount = calibration.mount_on(rig.layout.as_ref(), &mut remarks);
    let is_same_rig = mount.is_ok();
    let mount = mount.unwrap_or_else(|error| {
        fault(FaultKind::Markers, error.to_string());
        calibration.rig_from_camera
    });

    let Attempt { mut problem, model, .. } = pair_up(
        rig,
        camera,
        &RigOptions { likely_offset: Some(calibration.time_offset_s), ..options.clone() },
    )?;
    problem.use_images();
    let is_timed = problem.path().is_some();
    let freed =
        refine(&problem, model, Free { offset: is_timed, ..problem.free }, &|_| true).ok_or_else(diverged)?;
    let pairs = problem.some_pairs(freed.model.clock, 500);
    if swings(pairs.iter().map(|pair| pair.tracker_from_rig)).eigenvalues.max() < LEAST_SWING.powi(2) {
        let cause = "the rig hardly rotates, so a slip would not show; pan, tilt and roll it by 20° or more";
        return Err(Error::TooLittle(cause.into()));
    }
    let held = hold_mount(&problem, &freed, mount).ok_or_else(diverged)?;
    let lens = camera.lens().or(options.lens).or(calibration.lens);
    let held_out = held_out(&problem, &held.model, held.free, lens);

    // A video's times begin anew with each file.
    let is_near =
        |stored: &f64| camera.video_rate.is_none() && (freed.model.clock.offset - stored).abs() < SAME_CLOCKS;
    let expected =
        options.time_offset.or(Some(calibration.time_offset_s).filter(is_near)).filter(|_| is_timed);
    let clock = test_rate(&problem, &freed, camera, options).or_else(|| compare_offset(&freed, expected?));
    let optics = test_lens(calibration, &problem, camera, options, &mut remarks).or_else(|| {
        test_scale(&problem, &freed, camera)?.warning.filter(|_| !is_as_before(calibration, held_out))
    });
    if let Some(misfit) = test_fit(calibration, &problem, &freed.model).filter(|_| optics.is_none()) {
        fault(
            FaultKind::Unknown,
            format!(
                "no place of the camera fits these recordings: {misfit}; check that they \
                 are of the same moments, and that the rig was tracked throughout"
            ),
        );
    } else {
        let slip = test_slip(&problem, &freed, &held)
            .filter(|_| is_same_rig && !is_as_before(calibration, held_out));
        clock.iter().for_each(|cause| fault(FaultKind::Clock, format!("the clock is off: {cause}")));
        match (optics, slip) {
            // Poses that were found with a wrong lens would look like a slip as well.
            (Some(cause), _) => fault(FaultKind::Lens, format!("the lens has changed: {cause}")),
            (None, Some(cause)) => fault(FaultKind::Slip, cause),
            (None, None) if clock.is_none() && is_same_rig => {
                let cause = compare_errors(calibration, held_out);
                cause.into_iter().for_each(|cause| fault(FaultKind::Unknown, cause));
            }
            (None, None) => {}
        }
    }

    let loosest =
        |start: usize| (start..start + 3).map(|unknown| freed.deviation(unknown)).fold(0.0, f64::max);
    remarks.notes.extend(diagnosis::undetermined(&freed, &pairs).warnings);
    Ok(RigCheck {
        holds: faults.is_empty(),
        faults,
        held_out,
        poses: problem.pairs(held.model.clock).count(),
        time_offset_s: is_timed.then_some(freed.model.clock.offset),
        least_slip_deg: (SIGNIFICANT * loosest(0)).max(HARMLESS_TURN).to_degrees(),
        least_slip_mm: (SIGNIFICANT * loosest(3)).max(HARMLESS_SHIFT) * 1e3,
        notes: [remarks.warnings, remarks.notes].concat(),
        typical_error: calibration.typical_error,
        model: held.model,
        problem,
    })
}

/// A given offset is only a first try, since it is among the things that are tested.
fn pair_up(rig: &Poses, camera: &Poses, options: &RigOptions) -> Result<Attempt, Error> {
    let given = options.time_offset.and_then(|_| Attempt::best(rig, camera, options).ok());
    let given = given.filter(|attempt| attempt.problem.misfit(&attempt.model).is_none());
    let searched = || Attempt::best(rig, camera, &RigOptions { time_offset: None, ..options.clone() });
    let mut attempt = given.map_or_else(searched, Ok)?;
    attempt.allow_for_drift();
    Ok(attempt)
}

/// Fits the scene to a camera that is where the calibration has it, on the clock of a free fit.
fn hold_mount(problem: &Problem, freed: &Fit, mount: Rigid) -> Option<Fit> {
    let pairs = problem.some_pairs(freed.model.clock, 500);
    let rig = pairs.get(pairs.len() / 2)?.tracker_from_rig;
    let correction = rig * mount * (rig * freed.model.rig_from_camera).inverse();
    let start = RigModel {
        rig_from_camera: mount,
        tracker_from_scene: correction * freed.model.tracker_from_scene,
        ..freed.model
    };
    refine(problem, start, Free { mount: false, offset: false, drift: false, ..freed.free }, &|_| true)
}

/// Says how badly the poses fit even with the camera set free, if that is far worse than at the calibration.
fn test_fit(calibration: &RigCalibration, problem: &Problem, freed: &RigModel) -> Option<String> {
    let Some(typical) = calibration.typical_error else { return problem.misfit(freed) };
    let [turn, shift] = typical_errors(freed, &problem.some_pairs(freed.clock, 500));
    let degrees = turn.to_degrees();
    let millimetres = shift * 1e3;
    let is_worse = degrees > FAR_WORSE * typical.rotation_deg.max(SMALL_ERROR.rotation_deg)
        || millimetres > FAR_WORSE * typical.position_mm.max(SMALL_ERROR.position_mm);
    is_worse.then(|| format!("half the poses miss by more than {degrees:.1}° or {millimetres:.0} mm"))
}

fn test_slip(problem: &Problem, freed: &Fit, held: &Fit) -> Option<String> {
    let was = held.model.rig_from_camera;
    let is = freed.model.rig_from_camera;
    let turned = turn(was.rotation.inverse() * is.rotation);
    let moved = is.translation - was.translation;
    // Only the axes that the recording determines count.
    let significant = |change: DVec3, start: usize| {
        let deviations = DVec3::from([0, 1, 2].map(|axis| freed.deviation(start + axis)));
        DVec3::select(change.abs().cmpgt(SIGNIFICANT * deviations), change, DVec3::ZERO).length()
    };
    let is_large = significant(turned, 0) > HARMLESS_TURN || significant(moved, 3) > HARMLESS_SHIFT;
    let pairs = problem.some_pairs(freed.model.clock, 500);
    let [with_slip, without] = [freed, held].map(|fit| typical_errors(&fit.model, &pairs));
    let fits_better = (0..2).any(|part| without[part] > 1.15 * with_slip[part]);
    let remedy = if turned.length() > 0.5 {
        "that is so far that the two recordings may be of different moments"
    } else {
        "tighten it, and calibrate again"
    };
    (is_large && fits_better).then(|| {
        format!(
            "the camera has slipped on its rig by {}° and {} mm; {remedy}",
            visibly(turned.length().to_degrees(), 2),
            visibly(moved.length() * 1e3, 1)
        )
    })
}

/// How many times the calibration's own errors these are, by the worse of rotation and position.
fn error_ratio(calibration: &RigCalibration, errors: Option<HeldOut>, least: TypicalError) -> Option<f64> {
    let (typical, errors) = calibration.typical_error.zip(errors)?;
    let rotation = errors.rotation_deg.median / typical.rotation_deg.max(least.rotation_deg);
    Some(rotation.max(errors.position_mm.median / typical.position_mm.max(least.position_mm)))
}

/// Real poses have slow errors, which a few seconds cannot tell from a small slip.
fn is_as_before(calibration: &RigCalibration, errors: Option<HeldOut>) -> bool {
    let least = TypicalError { rotation_deg: 1e-6, position_mm: 1e-6 };
    error_ratio(calibration, errors, least).is_some_and(|ratio| ratio < 1.5)
}

fn compare_errors(calibration: &RigCalibration, errors: Option<HeldOut>) -> Option<String> {
    error_ratio(calibration, errors, SMALL_ERROR).filter(|&ratio| ratio > FAR_WORSE).map(|_| {
        "the errors are more than three times the calibration's, with no one cause; look at the tracking with \
         `track report`, and for blur in the footage"
            .into()
    })
}

fn test_lens(
    calibration: &RigCalibration,
    problem: &Problem,
    camera: &Poses,
    options: &RigOptions,
    remarks: &mut Remarks,
) -> Option<String> {
    let Some((stored, current)) = calibration.lens.zip(camera.lens().or(options.lens)) else {
        let lacking =
            if calibration.lens.is_none() { "the calibration has" } else { "these poses come with" };
        remarks.note(format!("{lacking} no lens, so the lens itself was not tested"));
        return None;
    };
    let stored = match stored.matched_to(current.size) {
        Ok(matched) => matched,
        Err(cause) => return Some(cause),
    };
    let refitted = if camera.board_symmetry.is_some() { zoom_from_board(problem) } else { None };
    let focal = current.focal.x * refitted.unwrap_or(1.0);
    let zoom = focal / stored.focal.x - 1.0;
    (zoom.abs() > HARMLESS_ZOOM).then(|| {
        format!(
            "its focal length is now {focal:.1} px and was {:.1} ({:+.1} %); restore the zoom and focus, or \
             calibrate again",
            stored.focal.x,
            zoom * 100.0
        )
    })
}

/// The factor on the focal length under which the board's corners fit best, if it differs significantly from 1.
fn zoom_from_board(problem: &Problem) -> Option<f64> {
    const MOST_VIEWS: usize = 30;
    let some = problem.samples.iter().step_by(problem.samples.len().div_ceil(MOST_VIEWS));
    let (poses, views): (Vec<Rigid>, Vec<_>) =
        some.filter_map(|sample| Some((sample.scene_from_camera, sample.image.as_ref()?))).unzip();
    let mut bundle = Bundle { shared: vec![1.0], poses };
    let (cost, normal) = bundle.minimize(|zoom, view, scene_from_camera| {
        let (lens, corners) = views[view];
        residuals(&Camera { lens: Lens { focal: lens.focal * zoom[0], ..*lens }, scene_from_camera }, corners)
    });
    let measurements: usize = views.iter().map(|(_, corners)| 2 * corners.len()).sum();
    let variance = cost / measurements.checked_sub(normal.nrows())? as f64;
    let deviation = (normal.cholesky()?.inverse()[(0, 0)] * variance).sqrt();
    Some(bundle.shared[0]).filter(|zoom| (zoom - 1.0).abs() > SIGNIFICANT * deviation)
}

impl RigCheck {
    /// The figures, as labelled lines of text.
    pub fn figures(&self) -> Vec<(&'static str, String)> {
        let mut figures = vec![("poses", format!("{} paired", self.poses))];
        figures.extend(self.time_offset_s.map(|offset| ("time offset", format!("{offset:.4} s"))));
        figures.extend(self.held_out.iter().flat_map(HeldOut::figures));
        figures.extend(self.typical_error.map(|TypicalError { rotation_deg, position_mm }| {
            (
                "when calibrated",
                format!("medians {}° and {} mm", visibly(rotation_deg, 3), visibly(position_mm, 3)),
            )
        }));
        figures
    }

    /// Whether it holds, and why not, in plain sentences.
    pub fn verdict(&self) -> String {
        if self.holds {
            return format!(
                "The calibration holds. This recording can show a change in the mount from about {:.2}° or {:.1} mm.",
                self.least_slip_deg, self.least_slip_mm
            );
        }
        let causes: Vec<&str> = self.faults.iter().map(|fault| fault.message.as_str()).collect();
        format!("The calibration does not hold: {}.", causes.join(". Also, "))
    }
}
