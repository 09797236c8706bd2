//! Finds a camera's place on its rig, its scene's scale and its clock, from a simulated half minute of waving.
//!
//! With real data, `Poses::read` takes the place of `Poses::timed`.

use glam::{DQuat, DVec3};
use vergence::calibration::{Error, Poses, RigOptions, calibrate_rig};
use vergence::geometry::Rigid;

fn tracker_from_rig(time: f64) -> Rigid {
    let wander = |rates: [f64; 3]| {
        DVec3::from(rates).map(|rate| (rate * time).sin() + 0.4 * (2.7 * rate * time).sin())
    };
    Rigid::new(DQuat::from_scaled_axis(0.4 * wander([0.83, 1.13, 0.61])), 0.3 * wander([0.47, 0.71, 0.97]))
}

fn main() -> Result<(), Error> {
    let rig_from_camera = Rigid::new(DQuat::from_rotation_x(1.2), DVec3::new(0.06, -0.11, 0.04));
    let rig = (0..3000).map(|tick| f64::from(tick) / 100.0).map(|time| (time, tracker_from_rig(time)));
    // The camera starts 2.5 s late, and structure from motion has made its scene four times too large.
    let camera = (0..600).map(|frame| f64::from(frame) / 25.0).map(|time| {
        let pose = tracker_from_rig(time + 2.5) * rig_from_camera;
        (time, Rigid::new(pose.rotation, 4.0 * pose.translation))
    });

    let solution = calibrate_rig(&Poses::timed(rig), &Poses::timed(camera), &RigOptions::default())?;
    solution.figures().iter().for_each(|(label, figure)| println!("{label:19}{figure}"));
    println!("{}", solution.verdict());
    Ok(())
}
