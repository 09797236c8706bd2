//! A rig calibration as it is stored and used.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::calibration::{Error, stored};
use crate::formats::{Remarks, file};
use crate::geometry::{Lens, Rigid};
use crate::tracking::{self, Body, Frame, Layout, LayoutObserver, TrackedCamera};

/// What is kept of a rig calibration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RigCalibration {
    /// The rig's name in the tracking system, where it had one.
    pub body: Option<String>,
    /// Where the camera sits on the rig.
    pub rig_from_camera: Rigid,
    /// The rigid part of the map from the calibration's scene, applied after the scale.
    pub tracker_from_scene: Rigid,
    /// Metres in a unit of that scene.
    pub scale: f64,
    /// Camera stamp + this = tracker time, in that recording.
    pub time_offset_s: f64,
    /// The camera's lens, where it was known.
    pub lens: Option<Lens>,
    /// The rig's markers in the axes that `rig_from_camera` is given in, where its poses came with markers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) typical_error: Option<TypicalError>,
}

/// The medians of the held-out errors, which a check compares its own with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TypicalError {
    pub rotation_deg: f64,
    pub position_mm: f64,
}

impl RigCalibration {
    /// Reads what [`Self::write`] wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let read = |text: &str| {
            stored::parse(text).and_then(|read: Self| {
                read.layout.iter().try_for_each(Layout::check)?;
                read.lens.iter().try_for_each(crate::calibration::lens::check).map(|()| read)
            })
        };
        Ok(file::parse_text(path, read)?)
    }

    /// Writes TOML atomically, or JSON if the name ends so.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        Ok(stored::write(
            path,
            "A tracked camera's calibration. Transforms are 4×4 matrices by rows, in metres.",
            self,
        )?)
    }

    /// The camera, for a stream to add to its frames. `body` names its rig, if that has another name now.
    pub fn camera(&self, body: Option<&str>) -> TrackedCamera {
        TrackedCamera {
            body: body.map(String::from).or(self.body.clone()),
            is_body_chosen: body.is_some(),
            rig_from_camera: self.rig_from_camera,
            markers: self.layout.clone(),
            lens: self.lens,
        }
    }

    /// `rig_from_camera` for a rig as a take defines it, with a warning if that may differ from how it was.
    pub(crate) fn mount_on(
        &self,
        rig: Option<&LayoutObserver>,
        remarks: &mut Remarks,
    ) -> Result<Rigid, tracking::Error> {
        let camera = self.camera(None);
        let mount = rig.map(|rig| camera.mount_on(rig)).transpose()?.flatten();
        let remark = camera.remark_on(rig.map_or("the rig", |rig| &rig.body), mount);
        if mount.is_some() { &mut remarks.notes } else { &mut remarks.warnings }.extend(remark);
        Ok(mount.unwrap_or(self.rig_from_camera))
    }

    /// Which of a frame's bodies is the rig: the one of its name or, if either side has no names, the only one.
    pub fn rig_in<'a>(&self, frame: &'a Frame) -> Option<&'a Body> {
        TrackedCamera::rig_in(self.body.as_deref(), frame)
    }

    /// Adds `tracker_from_camera` to a frame, as the body `camera`, or `camera:lens` if that name is taken.
    ///
    /// It trusts that the rig has the axes that it was calibrated with, which [`Self::camera`] does not.
    pub fn add_camera(&self, frame: &mut Frame) {
        let pose = self.rig_in(frame).and_then(|rig| rig.pose).map(|rig| rig * self.rig_from_camera);
        TrackedCamera::add_pose(frame, pose);
    }
}
