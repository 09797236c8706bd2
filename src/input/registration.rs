//! Finding the tracker's frame in a headset's room, from a prop and a controller that are waved as one.

use std::collections::HashMap;
use std::thread::{self, JoinHandle};

use crate::calibration::{Poses, RigOptions, calibrate_rig};
use crate::geometry::{Rigid, spreads};
use crate::tracking::Frame;

/// The seconds of waving that each attempt takes.
const SPAN: f64 = 6.0;
/// How far, as a standard deviation in metres, something must have moved in two directions to count as waved.
const LEAST_SPREAD: f64 = 0.04;
/// How well a solution must predict poses that it was not shown, in millimetres.
const WORST_ERROR: f64 = 10.0;

type Trail = Vec<(f64, Rigid)>;

#[derive(Default)]
pub(crate) struct Registration {
    pub room_from_tracker: Option<Rigid>,
    props: HashMap<std::sync::Arc<str>, Trail>,
    controllers: [Trail; 2],
    began: Option<f64>,
    solver: Option<JoinHandle<Option<Rigid>>>,
}

impl Registration {
    pub fn note_props(&mut self, frame: &Frame) {
        for body in frame.bodies.iter().filter(|_| self.room_from_tracker.is_none()) {
            self.props.entry(body.name.clone()).or_default().extend(frame.time.zip(body.pose));
        }
    }

    /// The two clocks need not agree. Each time that enough has been seen, a thread tries to solve.
    pub fn note_controllers(&mut self, time: f64, poses: [Option<Rigid>; 2]) {
        if let Some(solver) = self.solver.take_if(|solver| solver.is_finished()) {
            self.room_from_tracker = solver.join().ok().flatten();
        }
        if self.room_from_tracker.is_some() {
            return;
        }
        self.controllers
            .iter_mut()
            .zip(poses)
            .for_each(|(trail, pose)| trail.extend(pose.map(|pose| (time, pose))));
        if time - *self.began.get_or_insert(time) > SPAN && self.solver.is_none() {
            let Self { props, controllers, .. } = std::mem::take(self);
            self.solver =
                Some(thread::spawn(move || solve(props.into_values().collect(), controllers.into())));
        }
    }
}

fn solve(mut props: Vec<Trail>, mut controllers: Vec<Trail>) -> Option<Rigid> {
    for trails in [&mut props, &mut controllers] {
        trails.retain(|trail| spreads(trail.iter().map(|(_, pose)| pose.translation))[1] > LEAST_SPREAD);
    }
    let attempt = |prop: &Trail, controller: &Trail| {
        let options = RigOptions { metric: true, ..RigOptions::default() };
        let solution =
            calibrate_rig(&Poses::timed(prop.clone()), &Poses::timed(controller.clone()), &options).ok()?;
        let is_sure = solution.standard_deviations.position_mm.max_element() < WORST_ERROR / 3.0
            && solution.held_out?.position_mm.rms < WORST_ERROR;
        is_sure.then(|| solution.calibration.tracker_from_scene.inverse())
    };
    props
        .iter()
        .flat_map(|prop| controllers.iter().map(move |controller| (prop, controller)))
        .find_map(|(prop, controller)| attempt(prop, controller))
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3, dvec3};

    use super::*;
    use crate::tracking::Body;

    fn waved(t: f64) -> Rigid {
        let wander = |rates: DVec3| rates.map(|rate| (rate * t + 7.0 * rate).sin());
        Rigid::new(
            DQuat::from_scaled_axis(wander(dvec3(2.3, 3.1, 1.7)) * 0.6),
            wander(dvec3(1.3, 2.1, 2.9)) * 0.2,
        )
    }

    #[test]
    fn only_things_that_move_as_one_register() {
        let room_from_tracker =
            Rigid::new(DQuat::from_scaled_axis(dvec3(-1.4, 0.6, 0.5)), dvec3(1.0, -1.2, 0.4));
        let prop_from_controller = Rigid::new(DQuat::from_rotation_x(0.8), dvec3(0.05, 0.0, 0.03));
        let register = |pace: f64| {
            let mut registration = Registration::default();
            for frame in (0..620).map(|number| Frame::new(number + 5000, Some(100.0))) {
                let t = frame.time.unwrap();
                registration.note_props(&Frame { bodies: vec![Body::new("wand", Some(waved(t)))], ..frame });
                registration.note_controllers(
                    t + 777.0,
                    [Some(Rigid::IDENTITY), Some(room_from_tracker * waved(pace * t) * prop_from_controller)],
                );
            }
            registration.solver.map_or(registration.room_from_tracker, |solver| solver.join().unwrap())
        };
        assert!((register(1.0).unwrap() * DVec3::ONE).distance(room_from_tracker * DVec3::ONE) < 1e-3);
        assert_eq!(register(0.6), None);
    }
}
