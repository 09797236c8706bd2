use glam::{DQuat, DVec3, dvec3};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::*;
use crate::geometry::Rigid;
use crate::testing::gaussian_vector;
use crate::tracking::{Frame, Marker, Rig};

const SQUARE: [DVec3; 4] =
    [dvec3(0.05, 0.05, 0.0), dvec3(-0.05, 0.05, 0.0), dvec3(-0.05, -0.05, 0.0), dvec3(0.05, -0.05, 0.0)];

fn rig_of(places: &[DVec3]) -> Rig {
    let markers = places.iter().enumerate().map(|(index, &place)| (format!("m{index}"), place)).collect();
    Rig { bodies: vec![Layout::new("prop", markers)], ..Rig::default() }
}

fn random_places(count: usize, random: &mut SmallRng) -> Vec<DVec3> {
    loop {
        let places: Vec<DVec3> = (0..count).map(|_| gaussian_vector(random) * 0.045).collect();
        if (0..count).all(|i| (0..i).all(|j| places[i].distance(places[j]) > 0.03)) {
            return places;
        }
    }
}

/// A hand waving at up to about 1.5 m/s and 300°/s.
fn waving(frame: usize) -> Rigid {
    let t = frame as f64 / 100.0;
    let wave = |a: f64, b: f64, c: f64| dvec3((a * t).sin(), (b * t + 1.0).sin(), (c * t + 2.0).sin());
    Rigid::new(DQuat::from_scaled_axis(wave(1.9, 2.3, 1.3) * 1.6), wave(2.9, 2.1, 3.7) * 0.3 + DVec3::Z)
}

/// With 0.3 mm of noise, a fifth of the markers hidden, and ten strays close around. Also how many show.
fn observe(places: &[DVec3], pose: Rigid, random: &mut SmallRng) -> (Frame, usize) {
    let shown: Vec<DVec3> = places.iter().copied().filter(|_| random.random_bool(0.8)).collect();
    let mut unlabeled: Vec<DVec3> =
        shown.iter().map(|&place| pose * place + gaussian_vector(random) * 0.0003).collect();
    unlabeled.extend((0..10).map(|_| pose.translation + gaussian_vector(random) * 0.12));
    unlabeled.shuffle(random);
    (Frame { unlabeled, ..Frame::default() }, shown.len())
}

fn is_right(found: Rigid, truth: Rigid) -> bool {
    found.translation.distance(truth.translation) < 0.005
        && found.rotation.angle_between(truth.rotation) < 5f64.to_radians()
}

#[test]
fn a_body_is_found_among_strays_whether_it_moves_smoothly_or_jumps() {
    let mut random = SmallRng::seed_from_u64(1);
    for stride in [1, 37] {
        let mut frames = 0.0;
        let mut right = 0.0;
        let mut wrong = 0.0;
        for count in [4, 5, 5, 6, 6, 8] {
            let places = random_places(count, &mut random);
            let mut solver = Solver::new(&rig_of(&places));
            for truth in (0..1500).map(|frame| waving(frame * stride)) {
                let (mut frame, shown) = observe(&places, truth, &mut random);
                solver.solve(&mut frame);
                let verdict = frame.pose("prop").map(|found| is_right(found, truth)).filter(|_| shown >= 4);
                frames += f64::from(shown >= 4);
                right += f64::from(verdict == Some(true));
                wrong += f64::from(verdict == Some(false));
            }
        }
        println!("stride {stride}: {right} right and {wrong} wrong of {frames}");
        assert!(right >= 0.99 * frames && wrong < 0.001 * frames);
    }
}

#[test]
fn a_symmetric_body_is_warned_of_and_does_not_flip() {
    let rig = rig_of(&SQUARE);
    let mut random = SmallRng::seed_from_u64(2);
    assert!(rig.bodies[0].flaws()[0].contains("symmetric"));
    let mut solver = Solver::new(&rig);
    let mut offsets = Vec::new();
    for truth in (0..1000).map(waving) {
        let mut frame = observe(&SQUARE, truth, &mut random).0;
        solver.solve(&mut frame);
        offsets.extend(frame.pose("prop").map(|found| truth.inverse() * found));
    }
    assert!(
        offsets.len() > 750
            && offsets.iter().all(|offset| offset.rotation.angle_between(offsets[0].rotation) < 0.3)
    );
}

#[test]
fn any_three_labelled_markers_give_the_pose_and_a_mislabelled_one_is_dropped() {
    let places = random_places(5, &mut SmallRng::seed_from_u64(3));
    let truth = waving(40);
    let solve = |positions: [Option<DVec3>; 5]| {
        let markers = positions
            .iter()
            .enumerate()
            .map(|(index, &position)| Marker::new(format!("prop:m{index}"), position));
        let mut frame = Frame { markers: markers.collect(), ..Frame::default() };
        Solver::new(&rig_of(&places)).solve(&mut frame);
        frame.bodies.remove(0)
    };
    let seen = |index: usize| Some(truth * places[index]);
    for body in [
        solve([None, seen(1), None, seen(3), seen(4)]),
        solve([Some(truth * places[0] + 0.03), seen(1), seen(2), seen(3), seen(4)]),
    ] {
        assert!(
            body.pose.unwrap().translation.distance(truth.translation) < 1e-9 && body.residual < Some(1e-9)
        );
    }
    assert_eq!(solve([seen(0), seen(1), None, None, None]).pose, None);
}

#[test]
fn a_layout_is_learnt_from_a_nameless_cloud_with_fixed_strays() {
    let mut random = SmallRng::seed_from_u64(4);
    let places = random_places(5, &mut random);
    let mut frames: Vec<Frame> =
        (0..400).map(|frame| observe(&places, waving(frame), &mut random).0).collect();
    frames.iter_mut().for_each(|frame| frame.unlabeled.extend(SQUARE));
    let learned = learn(&frames, None, &[]).unwrap();
    let distances = |places: Vec<DVec3>| {
        let mut all: Vec<f64> = (0..places.len())
            .flat_map(|i| (0..i).map(move |j| (i, j)))
            .map(|(i, j)| places[i].distance(places[j]))
            .collect();
        all.sort_by(f64::total_cmp);
        all
    };
    let learnt = distances(learned.rig.bodies[0].markers.values().copied().collect());
    assert_eq!((learned.rig.bodies.len(), learnt.len(), learned.warnings), (1, 10, vec![]));
    assert!(learnt.iter().zip(distances(places)).all(|(a, b)| (a - b).abs() < 1e-4));
}

#[test]
fn a_wand_is_warned_of() {
    let wand = rig_of(&[DVec3::ZERO, dvec3(0.1, 0.003, 0.0), dvec3(0.16, 0.0, 0.004), DVec3::X * 0.3]);
    assert!(wand.bodies[0].flaws()[0].contains("collinear"));
}
