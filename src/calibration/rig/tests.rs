use glam::{DQuat, DVec3, dvec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::geometry::Rigid;
use crate::testing::gaussian_vector;

const SCALE: f64 = 0.37;
const OFFSET: f64 = -431.2173;

fn rig_from_camera() -> Rigid {
    Rigid::new(DQuat::from_scaled_axis(dvec3(1.2, -0.7, 2.1)), dvec3(0.06, -0.11, 0.04))
}

/// Hand-held motion that never repeats, with each axis of turning and of moving scaled.
fn waved(turning: DVec3, moving: DVec3) -> impl Fn(f64) -> Rigid {
    move |t| {
        let wander =
            |rates: DVec3| rates.map(|rate| (rate * t + 7.0 * rate).sin() + 0.4 * (2.71 * rate * t).sin());
        Rigid::new(
            DQuat::from_scaled_axis(wander(dvec3(0.83, 1.13, 0.61)) * turning),
            wander(dvec3(0.47, 0.71, 0.97)) * moving + DVec3::Z,
        )
    }
}

fn good_motion() -> impl Fn(f64) -> Rigid {
    waved(DVec3::splat(0.45), DVec3::splat(0.35))
}

/// A tracker at 100 Hz with 0.03° and 0.2 mm of noise, and a camera at 25 Hz with 0.05°, 2 mm and 10 % of outliers.
fn record(motion: impl Fn(f64) -> Rigid, seconds: u32, seed: u64) -> (Poses, Poses) {
    let random = &mut SmallRng::seed_from_u64(seed);
    let shake = |random: &mut SmallRng, degrees: f64, metres: f64| {
        Rigid::new(
            DQuat::from_scaled_axis(gaussian_vector(random) * degrees.to_radians()),
            gaussian_vector(random) * metres,
        )
    };
    let rig = Poses::timed(
        (0..100 * seconds)
            .map(|i| f64::from(i) / 100.0)
            .map(|t| (t, motion(t) * shake(random, 0.03, 0.0002))),
    );
    let scene_from_tracker =
        Rigid::new(DQuat::from_scaled_axis(dvec3(-2.0, 0.4, 0.9)), dvec3(3.0, -1.0, 2.0));
    let film = |t: f64| {
        let error =
            if random.random_bool(0.1) { shake(random, 15.0, 0.2) } else { shake(random, 0.05, 0.002) };
        let pose = scene_from_tracker * motion(t) * rig_from_camera() * error;
        (t - OFFSET, Rigid { translation: pose.translation / SCALE, ..pose })
    };
    (rig, Poses::timed((0..25 * seconds).map(|i| f64::from(i) / 25.0 + 0.0031).map(film)))
}

fn solve((rig, camera): (Poses, Poses)) -> Result<RigSolution, Error> {
    calibrate_rig(&rig, &camera, &RigOptions::default())
}

/// In degrees, millimetres, scene scale and milliseconds.
fn errors(found: &RigCalibration) -> [f64; 8] {
    let turn = (rig_from_camera().rotation.conjugate() * found.rig_from_camera.rotation)
        .xyz()
        .map(|sine| 2.0 * sine.to_degrees());
    let shift = (found.rig_from_camera.translation - rig_from_camera().translation) * 1e3;
    [
        turn.x,
        turn.y,
        turn.z,
        shift.x,
        shift.y,
        shift.z,
        found.scale - SCALE,
        (found.time_offset_s - OFFSET) * 1e3,
    ]
}

#[test]
fn known_truth_is_recovered_and_the_deviations_match_monte_carlo() {
    const TRIALS: u32 = 40;
    let mut squares = [0.0; 8];
    for seed in 0..TRIALS {
        let solution = solve(record(good_motion(), 60, seed.into())).unwrap();
        let errors = errors(&solution.calibration);
        let deviations = solution.standard_deviations;
        println!("errors of trial {seed}: {errors:.5?}");
        assert!(
            DVec3::from_slice(&errors).length() < 0.02 && DVec3::from_slice(&errors[3..]).length() < 1.5,
            "{errors:?}"
        );
        assert!(errors[6].abs() < 0.0025 * SCALE && errors[7].abs() < 1.0, "{errors:?}");
        assert_eq!(solution.warnings, Vec::<String>::new());
        assert!(
            (110..190).contains(&solution.outliers.len())
                && (2.8..4.0).contains(&solution.held_out.unwrap().position_mm.median)
        );
        let claimed = [
            &deviations.rotation_deg.to_array()[..],
            &deviations.position_mm.to_array(),
            &[deviations.scale, deviations.time_offset_ms],
        ]
        .concat();
        (0..8).for_each(|i| squares[i] += (errors[i] / claimed[i]).powi(2));
    }
    let ratios = squares.map(|sum| (sum / f64::from(TRIALS)).sqrt());
    println!("true scatter over claimed deviation: {ratios:.2?}");
    assert!(ratios.iter().all(|ratio| (0.6..1.35).contains(ratio)), "{ratios:?}");
}

#[test]
fn a_tracking_gap_is_left_out_and_a_short_clip_is_placed_in_a_long_take() {
    let (mut rig, mut camera) = record(good_motion(), 200, 1);
    rig.entries.drain(15_300..15_500);
    camera.entries = camera.entries.split_off(3750).into_iter().take(250).collect();
    let solution = solve((rig, camera)).unwrap();
    assert!(solution.poses == 200 && errors(&solution.calibration)[7].abs() < 2.0, "{solution:?}");
}

#[test]
fn poor_motion_gets_a_warning_that_names_what_to_add() {
    let cases = [
        (DVec3::ZERO, DVec3::splat(0.35), "hardly rotates"),
        (DVec3::Z * 0.6, DVec3::splat(0.35), "rotates only about its z axis"),
        (DVec3::Z * 0.6, dvec3(0.4, 0.4, 0.0), "rotates only about its z axis"),
        (DVec3::splat(0.45), DVec3::ZERO, "add translation toward and away"),
    ];
    for (turning, moving, expected) in cases {
        let solution = solve(record(waved(turning, moving), 30, 2)).unwrap();
        let loosest = solution.standard_deviations.position_mm.max_element();
        assert!(loosest > 500.0 && solution.verdict().contains("undetermined"), "{expected}: {loosest}");
        let warnings = solution.warnings;
        assert!(warnings.iter().any(|warning| warning.contains(expected)), "{expected}: {warnings:?}");
    }
    let warnings = solve(record(|t| good_motion()(3.0 * (t * 0.9).sin()), 30, 3)).unwrap().warnings;
    assert!(warnings.iter().any(|warning| warning.contains("the motion repeats")), "{warnings:?}");
}

#[test]
fn mistakes_in_the_input_are_named() {
    let (rig, camera) = record(good_motion(), 20, 4);
    let refusal = |rig: &Poses, camera: &Poses, options: RigOptions| {
        calibrate_rig(rig, camera, &options).unwrap_err().to_string()
    };
    let times = |poses: &Poses, factor: f64| {
        Poses::timed(poses.entries.iter().map(|e| {
            (e.time.unwrap(), Rigid { translation: e.pose.unwrap().translation * factor, ..e.pose.unwrap() })
        }))
    };
    let plain = RigOptions::default;
    let metric = || RigOptions { metric: true, ..RigOptions::default() };
    let cases = [
        (refusal(&rig.inverted(), &camera, plain()), "--invert-rig"),
        (refusal(&rig, &camera.inverted(), plain()), "--invert-camera"),
        (refusal(&times(&rig, 1000.0), &camera, plain()), "--rig-unit mm"),
        (refusal(&rig, &times(&camera, SCALE * 1000.0), metric()), "--camera-unit mm"),
        (refusal(&rig, &camera, metric()), "leave out --metric"),
        (refusal(&rig, &camera, RigOptions { time_offset: Some(0.0), ..plain() }), "overlap in time"),
        (refusal(&rig, &record(|t| good_motion()(-1.7 * t), 20, 5).1, plain()), "no calibration fits"),
        (
            refusal(&Poses::stills([Rigid::IDENTITY; 3]), &Poses::stills([Rigid::IDENTITY; 3]), plain()),
            "too few poses",
        ),
        (
            refusal(&Poses::stills([Rigid::IDENTITY; 9]), &Poses::stills([Rigid::IDENTITY; 7]), plain()),
            "cannot be paired by order",
        ),
    ];
    for (message, expected) in cases {
        assert!(message.contains(expected), "{expected}: {message}");
    }
}

#[test]
fn noiseless_stills_are_solved_exactly_and_motionless_ones_never_give_nonsense() {
    let rig: Vec<Rigid> = (0..5).map(|i| good_motion()(f64::from(i) * 1.7)).collect();
    let solution =
        solve((Poses::stills(rig.clone()), Poses::stills(rig.iter().map(|&pose| pose * rig_from_camera()))))
            .unwrap();
    assert!(
        errors(&solution.calibration)[..6].iter().all(|error| error.abs() < 1e-4)
            && solution.warnings.is_empty()
    );
    let still = solve((Poses::stills([rig[0]; 9]), Poses::stills([rig[1]; 9])));
    assert!(still.is_err() || still.unwrap().warnings[0].contains("hardly rotates"));
}
