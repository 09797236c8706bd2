//! Calibrating a tracked camera: where it sits on its rig, how its scene lies in the tracker's frame, and how
//! its clock runs against the tracker's.
//!
//! ```text
//! tracker_from_rig(t + offset) * rig_from_camera = tracker_from_scene * (scale * scene_from_camera(t))
//! ```

mod clock;
mod diagnosis;
mod kept;
mod model;
mod pairing;
mod poses;
mod refine;
mod report;
mod result;
mod seed;
#[cfg(test)]
mod tests;
mod validation;

pub use kept::RigCalibration;
use model::{Problem, RigModel};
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
}

/// Solves for the rig, or says why that cannot be done. `rig` is `tracker_from_rig`, and `camera` is
/// `scene_from_camera`.
pub fn calibrate_rig(rig: &Poses, camera: &Poses, options: &RigOptions) -> Result<RigSolution, Error> {
    diagnosis::check_rig_unit(rig)?;
    let attempt = Attempt::best(rig, camera, options)?;
    if let Some(misfit) = attempt.problem.misfit(&attempt.model) {
        return Err(diagnosis::explain(misfit, &attempt, rig, camera, options));
    }
    let Attempt { mut problem, model, clock } = attempt;
    problem.use_images();
    let fit = refine(&problem, model, &|_| true).ok_or_else(diverged)?;
    // A board's poses carry the given lens, fitted to its photos.
    let lens = options.lens.filter(|_| camera.board_symmetry.is_none()).or(camera.lens());
    RigSolution::new(&problem, &fit, clock, rig.body.clone(), lens).ok_or_else(diverged)
}

fn diverged() -> Error {
    Error::Misfit(
        "the solution is not finite; check that the poses are sound, and that the rig both turns and moves"
            .into(),
    )
}

/// The best pairing of the poses, and the fit to them.
struct Attempt {
    problem: Problem,
    model: RigModel,
    clock: Option<clock::Search>,
}

impl Attempt {
    fn best(rig: &Poses, camera: &Poses, options: &RigOptions) -> Result<Self, Error> {
        let solve = |problem: Problem| {
            let (starts, mut clock) = match (problem.path(), options.time_offset) {
                (Some(path), None) => clock::search(path, &problem.samples)
                    .map_or((vec![0.0], None), |found| (found.candidates.clone(), Some(found))),
                (_, given) => (vec![given.unwrap_or(0.0)], None),
            };
            // A few dozen poses tell the candidates apart. An overlap of a few poses fits anything.
            let most = starts.iter().map(|&offset| problem.overlap(offset).len()).max().unwrap_or(0);
            let fair = starts.into_iter().filter(|&offset| problem.overlap(offset).len() >= most / 5);
            let stride = most.div_ceil(120).max(1);
            let fits = fair.filter_map(|offset| {
                Some(refine(&problem, seed::robust(&problem, offset)?, &|index| index % stride == 0)?.model)
            });
            let mut ranked: Vec<(f64, RigModel)> =
                fits.map(|model| (problem.badness(&model), model)).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            let &(badness, model) =
                ranked.first().ok_or_else(|| pairing::too_few(most, problem.path().is_some()))?;
            let rival = ranked
                .iter()
                .find(|(other, rival)| *other < 2.0 * badness && (rival.offset - model.offset).abs() > 0.2);
            clock.iter_mut().for_each(|clock| clock.rival = rival.map(|(_, rival)| rival.offset));
            Ok((badness, Self { problem, model, clock }))
        };
        let outcomes = pairing::problems(rig, camera, options)?.into_iter().map(solve);
        let badness =
            |outcome: &Result<(f64, Self), Error>| outcome.as_ref().map_or(f64::INFINITY, |found| found.0);
        outcomes
            .min_by(|a, b| badness(a).total_cmp(&badness(b)))
            .unwrap_or_else(|| Err(pairing::too_few(0, false)))
            .map(|found| found.1)
    }
}
