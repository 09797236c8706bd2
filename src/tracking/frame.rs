//! What every source delivers.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::geometry::Rigid;

/// One moment of motion capture, in metres along the source's own axes.
///
/// It serializes as a line of `track watch --json`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The source's own count, which starts afresh when a system restarts.
    pub number: i64,
    /// Seconds by the source's clock, or its frame number over its rate; never the time of arrival.
    pub time: Option<f64>,
    /// Frames a second, where known.
    pub rate: Option<f64>,
    /// The axis that points up.
    pub up: Up,
    /// Every rigid body that the source knows of, seen or not.
    pub bodies: Vec<Body>,
    /// Every labelled marker that it knows of, seen or not.
    pub markers: Vec<Marker>,
    /// Markers that it sees but cannot name.
    pub unlabeled: Vec<DVec3>,
    /// Each button's name, and whether it is down.
    pub buttons: Vec<(Arc<str>, bool)>,
    /// As `HH:MM:SS:FF.subframe`, where the source sends one.
    pub timecode: Option<String>,
    /// The seconds that the system says it took to make this frame.
    pub latency: Option<f64>,
}

/// A tracked object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// As the source has it.
    pub name: Arc<str>,
    /// `tracker_from_body`, or nothing while it is occluded.
    pub pose: Option<Rigid>,
    /// How far its markers typically are from where the pose puts them, where known.
    pub residual: Option<f64>,
}

/// A labelled marker.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker {
    /// The marker's label, which is usually `Subject:Marker`.
    pub name: Arc<str>,
    /// Nothing while it is occluded.
    pub position: Option<DVec3>,
}

/// The vertical axis of a right-handed frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// The y axis is up, as OptiTrack has it by default.
    Y,
    /// The z axis is up, as Vicon has it by default.
    #[default]
    Z,
}

impl Up {
    /// The turn that makes this axis +z, and keeps x.
    pub fn to_z_up(self) -> DQuat {
        match self {
            Self::Y => DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2),
            Self::Z => DQuat::IDENTITY,
        }
    }
}

impl Body {
    /// A body with no residual.
    pub fn new(name: impl Into<Arc<str>>, pose: Option<Rigid>) -> Self {
        Self { name: name.into(), pose, residual: None }
    }
}

impl Marker {
    /// A marker that is occluded unless its position is finite.
    pub fn new(name: impl Into<Arc<str>>, position: Option<DVec3>) -> Self {
        Self { name: name.into(), position: position.filter(|position| position.is_finite()) }
    }
}

/// What to take for granted where a source does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Assumptions {
    /// Frames a second.
    pub rate: Option<f64>,
    /// The vertical axis. Without this, it is the one usual for the source.
    pub up: Option<Up>,
    /// Whether columns named RX, RY and RZ are XYZ Euler angles, and not a rotation vector.
    pub euler_angles: bool,
}

/// `Wand:Wand`, the one segment of an object, is simply `Wand`.
pub(super) fn body_name(segment: &str) -> &str {
    segment.split_once(':').filter(|(subject, part)| subject == part).map_or(segment, |(subject, _)| subject)
}

impl Frame {
    /// An empty frame, timed by its number.
    pub fn new(number: i64, rate: Option<f64>) -> Self {
        Self { number, time: rate.map(|rate| number as f64 / rate), rate, ..Self::default() }
    }

    /// The pose of the named body, if it is seen.
    pub fn pose(&self, name: &str) -> Option<Rigid> {
        self.bodies.iter().find(|body| *body.name == *name)?.pose
    }

    /// The position of the named marker, if it is seen.
    pub fn position(&self, name: &str) -> Option<DVec3> {
        self.markers.iter().find(|marker| *marker.name == *name)?.position
    }
}
