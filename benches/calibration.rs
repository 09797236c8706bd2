//! A one-minute take, offset search included, beside OpenCV's `calibrateHandEye` and beside a take ten times as long.

mod timing;

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, Result};
use glam::{DQuat, DVec3, dvec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use vergence::calibration::{Poses, RigOptions, calibrate_rig};
use vergence::geometry::Rigid;

/// A tracker at 100 Hz and a camera at 25 Hz with a tenth of its poses far out, on clocks minutes apart.
fn record(seconds: u32) -> (Poses, Poses) {
    let mut random = SmallRng::seed_from_u64(0);
    let mut shake = |degrees: f64, metres: f64| {
        let mut noise = || (DVec3::from(random.random::<[f64; 3]>()) - 0.5) * 12f64.sqrt();
        Rigid::new(DQuat::from_scaled_axis(noise() * degrees.to_radians()), noise() * metres)
    };
    let motion = |t: f64| {
        let wander = |rates: DVec3| rates.map(|rate| (rate * t).sin() + 0.4 * (2.71 * rate * t).sin());
        Rigid::new(
            DQuat::from_scaled_axis(wander(dvec3(0.83, 1.13, 0.61)) * 0.45),
            wander(dvec3(0.47, 0.71, 0.97)) * 0.35,
        )
    };
    let rig = Poses::timed(
        (0..100 * seconds).map(|i| f64::from(i) / 100.0).map(|t| (t, motion(t) * shake(0.03, 0.0002))),
    );
    let mount = Rigid::new(DQuat::from_scaled_axis(dvec3(1.2, -0.7, 2.1)), dvec3(0.06, -0.11, 0.04));
    let film = |i: u32| {
        let t = f64::from(i) / 25.0;
        let error = if i % 10 == 3 { shake(15.0, 0.2) } else { shake(0.05, 0.002) };
        (t + 431.2, motion(t) * mount * error)
    };
    (rig, Poses::timed((0..25 * seconds).map(film)))
}

fn main() -> Result<()> {
    let peer = Command::new("target/peers/bin/python").arg("tests/peers/hand_eye.py").output();
    let opencv: BTreeMap<String, f64> =
        serde_json::from_slice(&peer.context("scripts/test installs OpenCV")?.stdout)?;
    let takes = [60, 600].map(record);
    let ours = timing::medians(10, takes.len(), |case| {
        Ok(calibrate_rig(&takes[case].0, &takes[case].1, &RigOptions::default()).map(drop)?)
    })?;
    let mut names = vec!["one minute: 1,500 poses", "ten minutes: 15,000 poses"];
    names.extend(opencv.keys().map(String::as_str));
    println!("calibrate rig, then calibrateHandEye's methods on 200 poses");
    timing::print_ratios(&names, &[ours, opencv.values().copied().collect()].concat());
    Ok(())
}
