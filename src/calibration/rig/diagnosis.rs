//! Saying what is wrong with the input, and what the motion leaves undetermined.

use glam::DVec3;

use super::model::{Pair, Problem, RigModel, typical_errors};
use super::refine::{Fit, OFFSET};
use super::{Attempt, Poses, RigOptions};
use crate::calibration::Error;
use crate::calibration::prop::{fixed_point, swings};
use crate::geometry::{median, spreads};

/// Typical errors past these mean that the model does not hold: a turn, and a share of the camera's travel.
const WORST_TURN: f64 = 3f64.to_radians();
const WORST_SHARE: f64 = 0.15;
/// Less than this is noise, however little the camera travels.
const HARMLESS_SHIFT: f64 = 0.02;
/// An axis of the rig must swing by this much for the camera's place along it to show.
pub(super) const LEAST_SWING: f64 = 2.5f64.to_radians();
/// No tracked volume is this many metres across.
const WIDEST_VOLUME: f64 = 15.0;

pub(super) fn check_rig_unit(rig: &Poses) -> Result<(), Error> {
    let steps = rig.entries.iter().filter_map(|entry| entry.pose).map(|pose| pose.translation);
    let middle =
        DVec3::from([0, 1, 2].map(|axis| median(steps.clone().map(|place| place[axis])).unwrap_or_default()));
    let radius = median(steps.map(|place| place.distance(middle))).unwrap_or_default();
    if rig.is_metric || radius < WIDEST_VOLUME {
        return Ok(());
    }
    if let Some(doubt) = &rig.doubt {
        return Err(Error::Ambiguous(format!(
            "{doubt}; if it was read rightly, give --rig-unit mm or its other unit"
        )));
    }
    Err(Error::Misfit(format!(
        "wrong unit? The rig typically strays {radius:.0} from its middle, which looks like \
         millimetres; give --rig-unit mm, or --rig-unit m if it is right"
    )))
}

/// How far the camera typically is from its middle.
fn travel(model: &RigModel, pairs: &[Pair]) -> f64 {
    let centres = pairs.iter().map(|pair| pair.tracker_from_rig * model.rig_from_camera.translation);
    DVec3::from(spreads(centres)).length()
}

impl Problem {
    /// The typical errors, if they are too large to be noise.
    pub(super) fn misfit(&self, model: &RigModel) -> Option<String> {
        let pairs = self.some_pairs(model.clock, 500);
        let [turn, shift] = typical_errors(model, &pairs);
        let travel = travel(model, &pairs);
        let fits = turn < WORST_TURN && shift < HARMLESS_SHIFT.max(WORST_SHARE * travel);
        (!fits).then(|| {
            format!("half the poses miss by more than {:.1}° or {:.0} mm", turn.to_degrees(), shift * 1e3)
        })
    }
}

/// Tries the usual mistakes, and names the one under which the poses fit.
pub(super) fn explain(
    misfit: String,
    attempt: &Attempt,
    rig: &Poses,
    camera: &Poses,
    options: &RigOptions,
) -> Error {
    let fitted = |rig: &Poses, camera: &Poses| {
        let unscaled = Poses { board_symmetry: None, ..camera.clone() };
        let options = RigOptions { metric: false, ..options.clone() };
        Attempt::best(rig, &unscaled, &options)
            .ok()
            .filter(|other| other.problem.misfit(&other.model).is_none())
            .map(|other| other.model)
    };
    if let Some(given) = options.time_offset {
        let found = Attempt::best(rig, camera, &RigOptions { time_offset: None, ..options.clone() }).ok();
        let found = found.map(|mut other| {
            other.allow_for_drift();
            other
        });
        if let Some(Attempt { model, .. }) =
            found.filter(|other| other.problem.misfit(&other.model).is_none())
        {
            return Error::Misfit(format!(
                "the poses fit at a time offset of {:.4} s with clocks whose rates are as {:.4} to 1, and not at \
                 {given} s; leave out --time-offset",
                model.clock.offset,
                1.0 + model.clock.drift
            ));
        }
    }
    if let Some(RigModel { scale, .. }) = (!attempt.problem.free.scale).then(|| fitted(rig, camera)).flatten()
    {
        let units = [
            (0.001, "the camera's are millimetres: give --camera-unit mm"),
            (0.01, "the camera's are centimetres: give --camera-unit cm"),
            (0.0254, "the camera's are inches: give --camera-unit in"),
            (1000.0, "the rig's are millimetres: give --rig-unit mm"),
            (100.0, "the rig's are centimetres: give --rig-unit cm"),
        ];
        let remedy = units
            .iter()
            .find(|(unit, _)| (scale / unit).ln().abs() < 0.1)
            .map_or("leave out --metric, or check the board's --square", |(_, remedy)| remedy);
        return Error::Misfit(format!(
            "wrong unit: the poses fit only at a scale of {scale:.4}, not 1; {remedy}"
        ));
    }
    // Inverting either side fits, with the two unknown transforms exchanged. The camera is near its rig.
    let inverted = [("rig", fitted(&rig.inverted(), camera)), ("camera", fitted(rig, &camera.inverted()))];
    let levers = inverted
        .into_iter()
        .filter_map(|(side, model)| Some((side, model?.rig_from_camera.translation.length())));
    match levers.min_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((side, _)) => Error::Misfit(format!(
            "the {side} poses are inverted: they fit only as the world's pose in the {side}'s \
             frame; give --invert-{side}, or drop it if given"
        )),
        None if let Some(doubt) = rig.doubt.as_ref().or(camera.doubt.as_ref()) => {
            Error::Ambiguous(format!("no calibration fits: at best, {misfit}. {doubt}"))
        }
        None => Error::Misfit(format!(
            "no calibration fits: at best, {misfit}. Check that both recordings are of the same \
             motion and overlap in time, that the camera cannot slip on its rig, and that the \
             camera's poses were made with the right lens"
        )),
    }
}

fn axis_name(axis: DVec3) -> String {
    format!(
        "{} axis {:.2}",
        ["x", "y", "z"][axis.abs().max_position()],
        axis * axis[axis.abs().max_position()].signum()
    )
}

/// What the motion of some poses leaves undetermined. The fit's covariance does not show it all, since it takes the
/// noise in the rig's poses for motion.
pub(super) struct Undetermined {
    /// The rig's axes along which the camera may be anywhere.
    pub axes: Vec<DVec3>,
    pub includes_scale: bool,
    /// Each names the motion that would mend it.
    pub warnings: Vec<String>,
}

pub(super) fn undetermined(fit: &Fit, pairs: &[Pair]) -> Undetermined {
    let model = &fit.model;
    let mut warnings = Vec::new();
    let swings = swings(pairs.iter().map(|pair| pair.tracker_from_rig));
    let steady = (0..3).filter(|&axis| swings.eigenvalues[axis] < LEAST_SWING.powi(2));
    let mut axes: Vec<DVec3> =
        steady.map(|axis| DVec3::from_slice(swings.eigenvectors.column(axis).as_slice())).collect();
    let (steadiest, least) = swings.eigenvalues.argmin();
    if swings.eigenvalues.max() < LEAST_SWING.powi(2) {
        warnings.push(
            "the rig hardly rotates, so the camera's position on it is undetermined; add rotation of \
             20° or more about two different axes"
                .into(),
        );
    } else if least < LEAST_SWING.powi(2) {
        let axis = axis_name(DVec3::from_slice(swings.eigenvectors.column(steadiest).as_slice()));
        warnings.push(format!(
            "the rig rotates only about its {axis}, so the camera's position along that axis is \
             undetermined; add rotation about a second axis: tilt and roll it by 20° or more"
        ));
    }

    let travel = travel(model, pairs);
    let pivot = fixed_point(pairs.iter().map(|pair| pair.tracker_from_rig));
    let off_pivot = pivot.as_ref().map_or(travel, |pivot| pivot.residual);
    let [turn_error, shift_error] = typical_errors(model, pairs);
    let includes_scale = fit.free.scale && off_pivot < (0.1 * travel).max(3.0 * shift_error);
    if includes_scale {
        axes.extend(pivot.and_then(|pivot| (model.rig_from_camera.translation - pivot.tip).try_normalize()));
        warnings.push(
            "the rig only turns about one point, so the scale trades against the camera's position on \
             it; add translation toward and away from that point, or give --metric"
                .into(),
        );
    }
    let turn_deviation = (0..3).map(|axis| fit.covariance[(axis, axis)]).fold(0.0, f64::max).sqrt();
    if turn_deviation > (3.0 * turn_error).max(0.5f64.to_radians()) {
        warnings.push(
            "the camera's rotation on the rig is undetermined about one axis; add translation in a \
             second direction, and rotation about a second axis"
                .into(),
        );
    }
    if fit.free.offset && fit.deviation(OFFSET) > 0.02 {
        warnings.push(
            "the motion is too steady to fix the time offset; add sharp starts, stops and changes of \
             direction"
                .into(),
        );
    }

    let lever = model.rig_from_camera.translation.length();
    let origin = model.tracker_from_scene.translation.length();
    if lever > 0.5 && origin < 0.3 * lever && origin > 0.01 {
        warnings.push(format!(
            "the camera comes out {lever:.2} m from its rig, and the scene only {origin:.2} m from the \
             tracker's origin; if both inputs are inverted, give --invert-rig --invert-camera"
        ));
    }
    Undetermined { axes, includes_scale, warnings }
}
