//! The unknowns, the measurements, and the error between them.

use glam::DVec3;
use nalgebra::Matrix6;

use crate::calibration::rates::Clock;
use crate::calibration::resection::{Correspondence, resect};
use crate::calibration::trajectory::{Trajectory, turn};
use crate::geometry::{Camera, Lens, Rigid, centroid, median};

#[derive(Clone, Copy, Debug)]
pub(super) struct RigModel {
    pub rig_from_camera: Rigid,
    /// Applied after the scale.
    pub tracker_from_scene: Rigid,
    pub scale: f64,
    pub clock: Clock,
}

/// Which unknowns a fit may change. It always places the scene.
#[derive(Clone, Copy, Debug)]
pub(super) struct Free {
    pub mount: bool,
    pub scale: bool,
    pub offset: bool,
    pub drift: bool,
}

impl RigModel {
    /// `tracker_from_camera`, by the camera's own account.
    pub fn filmed(&self, scene_from_camera: Rigid) -> Rigid {
        self.tracker_from_scene
            * Rigid { translation: scene_from_camera.translation * self.scale, ..scene_from_camera }
    }

    /// `scene_from_camera`, by the rig's.
    pub fn predicted(&self, tracker_from_rig: Rigid) -> Rigid {
        let unscaled = self.tracker_from_scene.inverse() * tracker_from_rig * self.rig_from_camera;
        Rigid { translation: unscaled.translation / self.scale, ..unscaled }
    }

    /// The turn, and the move in metres, from the filmed camera to the tracked one, in the former's frame.
    pub fn error(&self, pair: &Pair) -> [DVec3; 2] {
        let between = self.filmed(pair.sample.scene_from_camera).inverse()
            * pair.tracker_from_rig
            * self.rig_from_camera;
        [turn(between.rotation), between.translation]
    }
}

/// One pose of the camera.
pub(super) struct PoseSample {
    pub name: String,
    /// For a still, its place in the list.
    pub time: f64,
    pub scene_from_camera: Rigid,
    pub image: Option<(Lens, Vec<Correspondence>)>,
    /// How loosely its pixels hold the pose, in scene units.
    pub covariance: Option<Matrix6<f64>>,
}

pub(super) enum RigPoses {
    /// One for each sample.
    Stills(Vec<Rigid>),
    Path(Trajectory),
}

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub index: usize,
    pub sample: &'a PoseSample,
    pub tracker_from_rig: Rigid,
}

pub(super) struct Problem {
    pub samples: Vec<PoseSample>,
    rig: RigPoses,
    pub free: Free,
    /// Amid the cameras. The scene is turned and scaled about this, which keeps those apart from its position.
    pub middle: DVec3,
}

impl Problem {
    pub fn new(samples: Vec<PoseSample>, rig: RigPoses, finds_scale: bool, finds_offset: bool) -> Self {
        let middle =
            centroid(samples.iter().map(|sample| sample.scene_from_camera.translation)).unwrap_or_default();
        Self {
            free: Free {
                mount: true,
                scale: finds_scale,
                offset: finds_offset && matches!(rig, RigPoses::Path(_)),
                drift: false,
            },
            samples,
            rig,
            middle,
        }
    }

    pub fn path(&self) -> Option<&Trajectory> {
        if let RigPoses::Path(path) = &self.rig { Some(path) } else { None }
    }

    /// With no drift.
    pub fn clock(&self, offset: f64) -> Clock {
        Clock { offset, drift: 0.0, epoch: self.samples.first().map_or(0.0, |first| first.time) }
    }

    pub fn pair(&self, index: usize, clock: Clock) -> Option<Pair<'_>> {
        let sample = &self.samples[index];
        let tracker_from_rig = match &self.rig {
            RigPoses::Stills(poses) => poses[index],
            RigPoses::Path(path) => path.at(clock.tracker_time(sample.time))?,
        };
        Some(Pair { index, sample, tracker_from_rig })
    }

    /// The samples between the rig's first pose and its last.
    pub fn overlap(&self, clock: Clock) -> std::ops::Range<usize> {
        let before =
            |time: f64| self.samples.partition_point(|sample| clock.tracker_time(sample.time) < time);
        self.path().map_or(0..self.samples.len(), |path| before(path.start())..before(path.end().next_up()))
    }

    /// The samples at which the rig was tracked.
    pub fn pairs(&self, clock: Clock) -> impl Iterator<Item = Pair<'_>> + Clone {
        self.overlap(clock).filter_map(move |index| self.pair(index, clock))
    }

    /// An even sample of them.
    pub fn some_pairs(&self, clock: Clock, most: usize) -> Vec<Pair<'_>> {
        let overlap = self.overlap(clock);
        overlap
            .clone()
            .step_by(overlap.len().div_ceil(most).max(1))
            .filter_map(|index| self.pair(index, clock))
            .collect()
    }

    pub fn badness(&self, model: &RigModel) -> f64 {
        badness(model, &self.some_pairs(model.clock, 300))
    }

    /// Puts each sample that has image observations where its reprojection error is least, and notes the curvature
    /// there. The fit then weighs a pose's error by what it would do to the pixels.
    pub fn use_images(&mut self) {
        for sample in &mut self.samples {
            let found = sample.image.as_ref().and_then(|(lens, correspondences)| {
                let some: Vec<Correspondence> =
                    correspondences.iter().copied().step_by(correspondences.len().div_ceil(2000)).collect();
                resect(&Camera { lens: *lens, scene_from_camera: sample.scene_from_camera }, &some)
            });
            sample.scene_from_camera = found.map_or(sample.scene_from_camera, |found| found.0);
            sample.covariance = found.map(|found| found.1);
        }
    }
}

/// The median errors of rotation and of position.
pub(super) fn typical_errors(model: &RigModel, pairs: &[Pair]) -> [f64; 2] {
    let errors: Vec<[DVec3; 2]> = pairs.iter().map(|pair| model.error(pair)).collect();
    [0, 1].map(|part| {
        median(errors.iter().map(|error| error[part].length()))
            .filter(|typical| typical.is_finite())
            .unwrap_or(f64::INFINITY)
    })
}

/// A figure for ranking fits that needs no rate of exchange between degrees and millimetres.
pub(super) fn badness(model: &RigModel, pairs: &[Pair]) -> f64 {
    typical_errors(model, pairs).map(|typical| typical.max(1e-7)).iter().product()
}
