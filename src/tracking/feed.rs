//! What is done to each frame on the thread that receives it, so that none is missed however many the reader skips.

use std::ops::Deref;
use std::sync::Arc;

use super::bodies::UnposedBodies;
use super::camera::CameraFollower;
use super::queue::Queue;
use super::{Error, Frame, Rig, Solver, TrackedCamera};

/// Takes frames as they come.
pub(super) type Outlet = Box<dyn FnMut(Frame) + Send>;

/// The receiving thread's end of the queue.
pub(super) struct Feed {
    queue: Arc<Queue>,
    solver: Solver,
    camera: Option<CameraFollower>,
    unposed: UnposedBodies,
    /// A relay's frames go here, and do not wait for another thread to wake.
    pub outlet: Option<Outlet>,
    has_failed: bool,
}

impl Feed {
    /// About two seconds.
    const FRAMES_BEFORE_A_HINT: usize = 200;

    pub fn new(queue: Arc<Queue>, rig: &Rig, camera: Option<TrackedCamera>) -> Self {
        Self {
            queue,
            solver: Solver::new(rig),
            camera: camera.map(|camera| CameraFollower::new(camera, rig)),
            unposed: UnposedBodies::default(),
            outlet: None,
            has_failed: false,
        }
    }

    /// Adds the rig's bodies and the camera.
    pub fn complete(&mut self, frame: &mut Frame) -> Result<(), Error> {
        self.solver.solve(frame);
        self.unposed.observe(frame);
        self.unposed.hints(Self::FRAMES_BEFORE_A_HINT).into_iter().for_each(|hint| self.queue.notify(hint));
        self.camera.iter_mut().try_for_each(|camera| camera.add_to(frame, |notice| self.queue.notify(notice)))
    }

    pub fn push(&mut self, mut frame: Frame) {
        if self.has_failed {
            return;
        }
        match (self.complete(&mut frame), &mut self.outlet) {
            (Ok(()), Some(outlet)) => {
                let number = frame.number;
                outlet(frame);
                self.queue.count(number);
            }
            (Ok(()), None) => self.queue.push(frame),
            (Err(error), _) => self.end(Err(error)),
        }
    }

    pub fn end(&mut self, outcome: Result<(), Error>) {
        self.unposed.hints(1).into_iter().for_each(|hint| self.queue.notify(hint));
        self.has_failed |= outcome.is_err();
        self.queue.end(outcome);
        self.outlet = None;
    }
}

impl Deref for Feed {
    type Target = Queue;

    fn deref(&self) -> &Queue {
        &self.queue
    }
}
