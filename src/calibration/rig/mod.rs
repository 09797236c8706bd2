//! Calibrating a tracked camera: where it sits on its rig, how its scene lies in the tracker's frame, and how
//! its clock runs against the tracker's.
//!
//! ```text
//! tracker_from_rig(t + offset) * rig_from_camera = tracker_from_scene * (scale * scene_from_camera(t))
//! ```

mod assumptions;
mod attempt;
mod check;
mod clock;
mod diagnosis;
mod figures;
mod kept;
mod model;
mod overlay;
mod pairing;
mod poses;
mod refine;
mod report;
mod result;
mod seed;
#[cfg(test)]
mod tests;
mod validation;

use attempt::Attempt;
pub use check::{Fault, FaultKind, RigCheck, check_rig};
pub use kept::RigCalibration;
pub use poses::{ListFormat, Poses};
use refine::refine;
pub use result::{Deviations, RigSolution};
pub use validation::{ErrorStats, HeldOut};

use super::Error;
use crate::geometry::Lens;

const FEWEST_POSES: usize = 4;

/// What is known beforehand.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RigOptions {
    /// Whether the camera's poses are in metres, which fixes the scale at 1. A board's always are.
    pub metric: bool,
    /// Camera stamp + this = tracker time, if it is not to be found.
    pub time_offset: Option<f64>,
    /// Frames a second, which times photos by the numbers in their names.
    pub fps: Option<f64>,
    /// Pair the poses by name or order, even if they have times.
    pub stills: bool,
    /// Kept in the calibration, in place of a model's own.
    pub lens: Option<Lens>,
    /// One more offset for the search to try.
    pub(crate) likely_offset: Option<f64>,
}

/// Solves for the rig, or says why that cannot be done. `rig` is `tracker_from_rig`, and `camera` is
/// `scene_from_camera`.
pub fn calibrate_rig(rig: &Poses, camera: &Poses, options: &RigOptions) -> Result<RigSolution, Error> {
    diagnosis::check_rig_unit(rig)?;
    let mut attempt = Attempt::best(rig, camera, options)?;
    attempt.allow_for_drift();
    if let Some(misfit) = attempt.problem.misfit(&attempt.model) {
        return Err(diagnosis::explain(misfit, &attempt, rig, camera, options));
    }
    let Attempt { mut problem, model, search } = attempt;
    problem.use_images();
    let fit = refine(&problem, model, problem.free, &|_| true).ok_or_else(diverged)?;
    RigSolution::new(&problem, &fit, search, rig, camera, options).ok_or_else(diverged)
}

fn diverged() -> Error {
    Error::Misfit(
        "the solution is not finite; check that the poses are sound, and that the rig both turns and moves"
            .into(),
    )
}
