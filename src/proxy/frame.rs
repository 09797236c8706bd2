//! The working frame: where the floor, the origin and the heading are. Stored coordinates never depend on it.

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Change, Proxy, Refusal};
use crate::geometry::{Plane, Rigid, upright};

/// Places in the scene that set its working frame. What is left out stays as nearly as it can.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Landmarks {
    /// Three points of the floor. The side that the cameras are on is up.
    pub floor: Option<[DVec3; 3]>,
    /// The point that becomes 0, 0, 0.
    pub origin: Option<DVec3>,
    /// Two points. Seen from above, x runs from the first to the second.
    pub heading: Option<[DVec3; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WorkingFrame {
    pub up: DVec3,
    /// Nothing until the project has been oriented.
    pub placement: Option<Placement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Placement {
    pub origin: DVec3,
    pub x_axis: DVec3,
}

impl WorkingFrame {
    pub fn unplaced(up: DVec3) -> Self {
        Self { up, placement: None }
    }

    /// A proxy that was made without a project knows nothing of its up axis until it is oriented.
    pub fn up_or(&self, up: DVec3) -> DVec3 {
        self.placement.map_or(up, |_| self.up)
    }

    pub fn is_sound(&self) -> bool {
        let is_placed_well = |Placement { origin, x_axis }| {
            origin.is_finite() && x_axis.cross(self.up).try_normalize().is_some()
        };
        self.up.is_normalized() && self.placement.is_none_or(is_placed_well)
    }

    pub(super) fn scale(&mut self, factor: f64) {
        self.placement.iter_mut().for_each(|placement| placement.origin *= factor);
    }

    /// Level axes with z up: the working frame's or, if there is none yet, those with y most nearly `ahead`.
    pub fn axes(&self, ahead: DVec3) -> DMat3 {
        upright(self.up, self.placement.map_or(ahead, |placement| self.up.cross(placement.x_axis)))
    }

    /// It is the stored frame itself until the project has been oriented.
    pub fn scene_from_world(&self) -> Rigid {
        let placed =
            |placement: Placement| Rigid::new(DQuat::from_mat3(&self.axes(DVec3::Y)), placement.origin);
        self.placement.map_or(Rigid::IDENTITY, placed)
    }

    /// This frame, moved to some landmarks. `overhead` is any point above the floor.
    pub fn at(&self, landmarks: &Landmarks, overhead: Option<DVec3>) -> Result<Self, Refusal> {
        let floor_through = |corners: [DVec3; 3]| {
            let floor = Plane::through(corners).ok_or("the floor's three points lie on one line")?;
            let size = corners[0].distance(corners[1]);
            let is_clear = |point: &DVec3| floor.height(*point).abs() > 1e-3 * size;
            Ok::<_, Refusal>(floor.facing(overhead.filter(is_clear).unwrap_or(floor.origin + self.up)))
        };
        let floor = landmarks.floor.map(floor_through).transpose()?;
        let up = floor.map_or(self.up, |floor| floor.normal);
        let before = self.placement.unwrap_or(Placement {
            origin: floor.map_or(DVec3::ZERO, |floor| floor.origin),
            x_axis: DVec3::X,
        });
        let origin =
            landmarks.origin.unwrap_or(floor.map_or(before.origin, |floor| floor.project(before.origin)));
        let heading = landmarks.heading.map_or(before.x_axis, |[from, to]| to - from);
        if landmarks.heading.is_some() && up.cross(heading).length() <= 1e-6 * heading.length() {
            return Err(
                "the heading's two points are in one place, or one is straight above the other".into()
            );
        }
        Ok(Self { up, placement: Some(Placement { origin, x_axis: upright(up, up.cross(heading)).x_axis }) })
    }
}

impl Proxy {
    pub(crate) fn frame(&self) -> &WorkingFrame {
        &self.frame
    }

    /// The lights turn with the up axis, so that none sinks below the horizon.
    pub(crate) fn set_frame(&mut self, frame: WorkingFrame) {
        if frame == self.frame {
            return;
        }
        if frame.up != self.frame.up {
            let turn = DQuat::from_rotation_arc(self.frame.up, frame.up);
            let mut figures = self.figures.clone();
            figures.lights.iter_mut().for_each(|light| light.direction = turn * light.direction);
            self.set_figures(figures);
        }
        self.record(Change::SetFrame(frame));
    }
}
