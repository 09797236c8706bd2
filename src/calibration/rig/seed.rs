//! Closed-form first answers.

use glam::{DMat3, DQuat, DVec3};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::model::{Pair, Problem, RigModel, badness};
use crate::calibration::rates::Clock;
use crate::calibration::trajectory::turn;
use crate::geometry::{Rigid, fit_rigid, nearest_rotation, solve_linear};

const TRIALS: usize = 16;
const SUBSET: usize = 6;

/// The best of both seeds, on all poses and on small random subsets, by their median errors. One gross outlier
/// ruins a linear solve, but some subset is free of them.
pub(super) fn robust(problem: &Problem, pairs: &[Pair], clock: Clock) -> Option<RigModel> {
    let mut random = SmallRng::seed_from_u64(0);
    if pairs.len() < super::FEWEST_POSES {
        return None;
    }
    let subset =
        |_| pairs.choose_multiple(&mut random, SUBSET.min(pairs.len() - 1)).copied().collect::<Vec<_>>();
    let sets: Vec<Vec<Pair>> = (0..TRIALS).map(subset).chain([pairs.to_vec()]).collect();
    let turns = sets.iter().flat_map(|set| {
        [from_positions(set, problem.middle), from_turns(set)]
            .into_iter()
            .flatten()
            .map(move |turn| (set, turn))
    });
    let seeds = turns
        .filter_map(|(set, turn)| complete(set, turn, problem))
        .map(|model| (badness(&model, pairs), RigModel { clock, ..model }));
    seeds.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, model)| model)
}

/// The scene's rotation by the published method: `B [c; 1] − R p = o` is linear in the change of frame `B` and the
/// camera's place `p` on the rig. The rotation is then fitted to the centres, which also copes with a flat path.
fn from_positions(pairs: &[Pair], middle: DVec3) -> Option<DQuat> {
    let size = pairs
        .iter()
        .map(|pair| pair.sample.scene_from_camera.translation.distance(middle))
        .fold(1e-12, f64::max);
    let centre = |pair: &Pair| (pair.sample.scene_from_camera.translation - middle) / size;
    let equations = pairs.iter().flat_map(|pair| {
        let rotation = DMat3::from_quat(pair.tracker_from_rig.rotation);
        let origin = pair.tracker_from_rig.translation - pairs[0].tracker_from_rig.translation;
        [0, 1, 2].map(|axis| {
            let mut row = [0.0; 15];
            centre(pair).extend(1.0).write_to_slice(&mut row[4 * axis..]);
            (-rotation.row(axis)).write_to_slice(&mut row[12..]);
            (row, origin[axis])
        })
    });
    let place = DVec3::from_slice(&solve_linear(equations)?[12..]);
    Some(fit_rigid(pairs.iter().map(|pair| (centre(pair), pair.tracker_from_rig * place)))?.rotation)
}

/// The scene's rotation from the axes about which both have turned (Park and Martin). It needs no movement.
fn from_turns(pairs: &[Pair]) -> Option<DQuat> {
    let couples = [1, pairs.len() / 2].into_iter().flat_map(|stride| pairs.iter().zip(&pairs[stride..]));
    let axes = couples.map(|(a, b)| {
        let between = |from: Rigid, to: Rigid| turn(to.rotation * from.rotation.conjugate());
        let tracked = between(a.tracker_from_rig, b.tracker_from_rig);
        let filmed = between(a.sample.scene_from_camera, b.sample.scene_from_camera);
        // Near half a turn the axis's sign is a toss-up.
        if tracked.length() > 3.0 {
            DMat3::ZERO
        } else {
            DMat3::from_cols(tracked * filmed.x, tracked * filmed.y, tracked * filmed.z)
        }
    });
    nearest_rotation(axes.sum())
}

/// Given the scene's rotation, all the rest is linear.
fn complete(pairs: &[Pair], scene_turn: DQuat, problem: &Problem) -> Option<RigModel> {
    let camera_turn = |pair: &Pair| {
        DMat3::from_quat(
            pair.tracker_from_rig.rotation.conjugate() * scene_turn * pair.sample.scene_from_camera.rotation,
        )
    };
    let rotation = nearest_rotation(pairs.iter().map(camera_turn).sum())?;
    let size = pairs
        .iter()
        .map(|pair| pair.sample.scene_from_camera.translation.distance(problem.middle))
        .fold(1e-12, f64::max);
    let origin = pairs[0].tracker_from_rig.translation;
    let solve = |known_scale: Option<f64>| {
        let equations = pairs.iter().flat_map(|pair| {
            let rig = DMat3::from_quat(pair.tracker_from_rig.rotation);
            let centre = scene_turn * (pair.sample.scene_from_camera.translation - problem.middle);
            [0, 1, 2].map(|axis| {
                let mut row = [0.0; 7];
                (-rig.row(axis)).write_to_slice(&mut row);
                row[3 + axis] = 1.0;
                row[6] = known_scale.map_or(centre[axis] / size, |_| 0.0);
                (
                    row,
                    (pair.tracker_from_rig.translation - origin)[axis]
                        - known_scale.unwrap_or(0.0) * centre[axis],
                )
            })
        });
        solve_linear(equations).map(|unknowns| (unknowns, known_scale.unwrap_or(unknowns[6] / size)))
    };
    let (unknowns, scale) = solve((!problem.free.scale).then_some(1.0))
        .filter(|&(_, scale)| scale > 1e-12)
        .or_else(|| solve(Some(1.0)))?;
    let tracker_from_scene = Rigid::new(
        scene_turn,
        origin + DVec3::from_slice(&unknowns[3..]) - scene_turn * problem.middle * scale,
    );
    Some(RigModel {
        rig_from_camera: Rigid::new(rotation, DVec3::from_slice(&unknowns)),
        tracker_from_scene,
        scale,
        clock: Clock::default(),
    })
}
