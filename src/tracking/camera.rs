//! A calibrated camera on a tracked rig.

use glam::{DQuat, EulerRot};

use super::bodies::{LayoutObserver, SAME_PLACE};
use super::{Body, Error, Frame, Layout, Rig, Up};
use crate::geometry::{Lens, Rigid};

/// What a calibration knows of a camera on its rig. `RigCalibration::camera` makes one.
///
/// A stream that is given one adds the pose of the camera's lens to each frame: x is right, y down and z forward.
#[derive(Clone, Debug)]
pub struct TrackedCamera {
    pub(crate) body: Option<String>,
    /// Whether the user named the body, so that no other may stand in for it.
    pub(crate) is_body_chosen: bool,
    pub(crate) rig_from_camera: Rigid,
    /// The rig's markers, in the axes that `rig_from_camera` was found in.
    pub(crate) markers: Option<Layout>,
    pub(crate) lens: Option<Lens>,
}

impl TrackedCamera {
    /// The body of its name or, if either side has no names, the only one.
    pub(crate) fn rig_in<'a>(name: Option<&str>, frame: &'a Frame) -> Option<&'a Body> {
        match &frame.bodies[..] {
            [only] if name.is_none() || &*only.name == "body" => Some(only),
            bodies => bodies.iter().find(|body| Some(&*body.name) == name),
        }
    }

    /// Adds a body named `camera`, or `camera:lens` if that name is taken. Returns whether it was.
    pub(crate) fn add_pose(frame: &mut Frame, pose: Option<Rigid>) -> bool {
        let is_taken = frame.bodies.iter().any(|body| &*body.name == "camera");
        frame.bodies.push(Body::new(if is_taken { "camera:lens" } else { "camera" }, pose));
        is_taken
    }

    /// `rig_from_camera` for the rig as it is defined now. Nothing if either side has no markers to tell by.
    pub(crate) fn mount_on(&self, observed: &LayoutObserver) -> Result<Option<Rigid>, Error> {
        /// One frame's markers are noisier than a mean.
        const NOISE: f64 = 0.0025;
        let Some((stored, current)) = self.markers.as_ref().zip(observed.layout()) else { return Ok(None) };
        if current.markers == stored.markers {
            return Ok(Some(self.rig_from_camera));
        }
        let noise = if observed.is_exact() { 0.0 } else { NOISE / (observed.frames as f64).sqrt() };
        let current_from_stored = current
            .align_with(stored, SAME_PLACE + noise)
            .map_err(|cause| Error::OtherLayout { body: current.name.clone(), cause })?;
        // Axes that differ by no more than the noise are the same, and a correction would only add to it.
        let is_same = stored.largest_shift(current_from_stored) < 2.0 * noise;
        Ok(Some(if is_same { self.rig_from_camera } else { current_from_stored * self.rig_from_camera }))
    }

    /// What to tell the user of the result of [`Self::mount_on`].
    pub(crate) fn remark_on(&self, body: &str, mount: Option<Rigid>) -> Option<String> {
        let risk =
            format!("nothing shows whether {body} has the origin and axes that it was calibrated with");
        let Some(mount) = mount else {
            return Some(match self.markers {
                None => format!("the calibration has no marker layout, so {risk}"),
                Some(_) => format!("the source has no markers of {body}, so {risk}"),
            });
        };
        let current_from_stored = mount * self.rig_from_camera.inverse();
        let degrees = current_from_stored.rotation.angle_between(DQuat::IDENTITY).to_degrees();
        let millimetres = current_from_stored.translation.length() * 1e3;
        (degrees > 0.1 || millimetres > 0.5).then(|| {
            format!(
                "{body} has the calibration's markers, but its axes differ by {degrees:.1}° and its origin by \
                 {millimetres:.1} mm; the camera's pose allows for that"
            )
        })
    }
}

/// Adds a [`TrackedCamera`] to frames as they come.
pub(super) struct CameraFollower {
    camera: TrackedCamera,
    rig: Rig,
    observer: Option<LayoutObserver>,
    mount: Option<Rigid>,
    is_first_frame: bool,
    has_remarked: bool,
}

impl CameraFollower {
    /// `rig` is what the frames' bodies were solved with.
    pub fn new(camera: TrackedCamera, rig: &Rig) -> Self {
        Self {
            camera,
            rig: rig.clone(),
            observer: None,
            mount: None,
            is_first_frame: true,
            has_remarked: false,
        }
    }

    /// The camera becomes the frame's last body.
    pub fn add_to(&mut self, frame: &mut Frame, mut notify: impl FnMut(String)) -> Result<(), Error> {
        let is_first = !frame.bodies.is_empty() && std::mem::take(&mut self.is_first_frame);
        if is_first && TrackedCamera::rig_in(self.camera.body.as_deref(), frame).is_none() {
            match &frame.bodies[..] {
                [only] if !self.camera.is_body_chosen => {
                    notify(format!("taking {} for the calibration's rig", only.name));
                    self.camera.body = Some(only.name.to_string());
                }
                _ => notify("the calibration's rig is not among the bodies; --body names it".into()),
            }
        }
        let rig = TrackedCamera::rig_in(self.camera.body.as_deref(), frame);
        if let Some(rig) = rig.filter(|rig| rig.pose.is_some()) {
            let observer =
                self.observer.get_or_insert_with(|| LayoutObserver::new(rig.name.clone(), &self.rig));
            if !observer.has_seen_enough() {
                observer.observe(frame);
                if self.mount.is_none() || observer.has_seen_enough() {
                    self.mount = self.camera.mount_on(observer)?;
                }
                let is_decided =
                    self.mount.is_some() || self.camera.markers.is_none() || frame.markers.is_empty();
                let remark = (!self.has_remarked && (is_decided || observer.has_seen_enough()))
                    .then(|| self.camera.remark_on(&rig.name, self.mount))
                    .flatten();
                self.has_remarked |= remark.is_some();
                remark.into_iter().for_each(&mut notify);
            }
        }
        let mount = self.mount.unwrap_or(self.camera.rig_from_camera);
        let pose = rig.and_then(|rig| rig.pose).map(|pose| pose * mount);
        if TrackedCamera::add_pose(frame, pose) && is_first {
            notify("the source has a body named `camera`, so the calibrated camera is `camera:lens`".into());
        }
        Ok(())
    }
}

/// A camera's heading as a tripod's head sets it, in degrees. With z up, all are 0 for a level look along +y.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PanTiltRoll {
    /// To the right.
    pub pan: f64,
    /// How far it looks upward.
    pub tilt: f64,
    /// Clockwise, seen from behind.
    pub roll: f64,
}

impl PanTiltRoll {
    /// Of a body that looks along its own +y, or along its -z if y is up.
    pub fn of_body(rotation: DQuat, up: Up) -> Self {
        Self::with_z_up(up.to_z_up() * rotation * up.to_z_up().inverse())
    }

    /// Of a camera that looks along its own +z, with y down.
    pub fn of_camera(rotation: DQuat, up: Up) -> Self {
        Self::with_z_up(up.to_z_up() * rotation * DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2))
    }

    fn with_z_up(rotation: DQuat) -> Self {
        let (left, tilt, roll) = rotation.to_euler(EulerRot::ZXY);
        Self { pan: -left.to_degrees(), tilt: tilt.to_degrees(), roll: roll.to_degrees() }
    }
}
