//! Testing what a fit was given, by setting it free: a wrong scale or offset bends the answer and hardly shows.

use super::attempt::SIGNIFICANT;
use super::model::{Free, Problem};
use super::refine::{DRIFT, Fit, OFFSET, SCALE, refine};
use super::{Poses, RigOptions};
use crate::calibration::rates::{LARGEST_DRIFT, explain_drift};

/// Boards are printed, and focal lengths found, about this well.
const HARMLESS_SCALE: f64 = 0.005;
/// A clock offset of fewer seconds than this is not worth a warning.
const HARMLESS_OFFSET: f64 = 0.005;

/// A value that fits, and its standard deviation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub value: f64,
    pub deviation: f64,
}

/// What the poses say of a scale that was given as 1.
pub(super) struct ScaleTest {
    pub fitted: Estimate,
    pub warning: Option<String>,
}

pub(super) fn test_scale(problem: &Problem, fit: &Fit, camera: &Poses) -> Option<ScaleTest> {
    let freed = (!fit.free.scale)
        .then(|| refine(problem, fit.model, Free { scale: true, ..fit.free }, &|_| true))??;
    let scale = freed.model.scale;
    let is_wrong = scale.ln().abs() > (SIGNIFICANT * freed.deviation(SCALE)).max(HARMLESS_SCALE)
        && problem.badness(&freed.model) < 0.9 * problem.badness(&fit.model);
    let shift = freed.model.rig_from_camera.translation.distance(fit.model.rig_from_camera.translation) * 1e3;
    let remedy = match camera.square {
        Some(square) => {
            let [given, fitting] = [square, square * scale].map(|metres| metres * 1e3);
            format!("a square of {fitting:.2} mm fits, not {given:.2}; measure the board, and check the lens")
        }
        None => "the board's square or the unit is wrong, or else leave out --metric".into(),
    };
    let warning = is_wrong.then(|| {
        format!(
            "the poses fit far better at scale {scale:.3} than at 1, which moves the camera by {shift:.1} mm: \
             {remedy}"
        )
    });
    Some(ScaleTest { fitted: Estimate { value: scale, deviation: scale * freed.deviation(SCALE) }, warning })
}

/// Says how an offset that a fit found differs from the one that was expected, if it does.
pub(super) fn compare_offset(freed: &Fit, expected: f64) -> Option<String> {
    let found = freed.model.clock.offset;
    let miss = (found - expected).abs();
    (miss > (SIGNIFICANT * freed.deviation(OFFSET)).max(HARMLESS_OFFSET)).then(|| {
        format!(
            "the poses fit a time offset of {found:.4} s, which is {:.0} ms from {expected:.4} s",
            miss * 1e3
        )
    })
}

pub(super) fn test_offset(problem: &Problem, fit: &Fit) -> Option<String> {
    problem.path().filter(|_| !fit.free.offset)?;
    let freed = refine(problem, fit.model, Free { offset: true, ..fit.free }, &|_| true)?;
    Some(format!(
        "{}; correct --time-offset, or leave it out",
        compare_offset(&freed, fit.model.clock.offset)?
    ))
}

/// Names the rate that fits, where the clocks drift more than honest ones do.
pub(super) fn test_rate(
    problem: &Problem,
    fit: &Fit,
    camera: &Poses,
    options: &RigOptions,
) -> Option<String> {
    let drift = Some(fit.model.clock.drift).filter(|drift| drift.abs() > LARGEST_DRIFT)?;
    let camera_rate = options.fps.or(camera.video_rate);
    Some(explain_drift(drift, fit.deviation(DRIFT), problem.path()?.rate(), camera_rate))
}
