//! A rig calibration as it is stored and used.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::calibration::{Error, stored};
use crate::formats::file;
use crate::geometry::{Lens, Rigid};
use crate::tracking::{Body, Frame};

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
}

impl RigCalibration {
    /// Reads what [`Self::write`] wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let read = |text: &str| {
            stored::parse(text).and_then(|read: Self| {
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

    /// Which of a frame's bodies is the rig: the one of its name or, if either side has no names, the only one.
    pub fn rig_in<'a>(&self, frame: &'a Frame) -> Option<&'a Body> {
        match (&frame.bodies[..], self.body.as_deref()) {
            ([only], name) if name.is_none() || &*only.name == "body" => Some(only),
            (bodies, name) => bodies.iter().find(|body| Some(&*body.name) == name),
        }
    }

    /// Adds `tracker_from_camera` to a frame, as the body `camera`, or `camera:lens` if that name is taken.
    pub fn add_camera(&self, frame: &mut Frame) {
        let pose = self.rig_in(frame).and_then(|rig| rig.pose).map(|rig| rig * self.rig_from_camera);
        let is_taken = frame.bodies.iter().any(|body| &*body.name == "camera");
        frame.bodies.push(Body::new(if is_taken { "camera:lens" } else { "camera" }, pose));
    }
}
