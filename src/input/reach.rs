//! A hand's small movements, as the cursor's movements through a picture.

use glam::{DQuat, DVec3};

use super::setup::Workspace;
use crate::capture::Viewpoint;
use crate::tracking::Up;

struct LastFrame {
    cursor: DVec3,
    viewpoint: Viewpoint,
    is_browsing: bool,
}

pub(super) struct Reach {
    workspace: Workspace,
    /// The place of the hand that puts the cursor in the middle of the screen.
    seat: Option<DVec3>,
    /// The last cursor, the viewpoint that it was made for, and whether it was being held still.
    last: Option<LastFrame>,
}

impl Reach {
    pub fn new(workspace: Workspace) -> Self {
        Self { workspace, seat: workspace.centre, last: None }
    }

    /// With no seat, the hand's next place is taken.
    pub fn sit_at(&mut self, seat: Option<DVec3>) {
        self.seat = seat;
        self.last = None;
    }

    /// Takes a direction along the tracker's axes to one in the scene.
    pub fn rotation(&self, up: Up, viewpoint: &Viewpoint) -> DQuat {
        self.workspace.scene_from_offset(viewpoint, up).to_scale_rotation_translation().1
    }

    pub fn cursor(
        &mut self,
        tip: DVec3,
        up: Up,
        viewpoint: &Viewpoint,
        is_browsing: bool,
        is_holding: bool,
    ) -> DVec3 {
        let scene_from_offset = self.workspace.scene_from_offset(viewpoint, up);
        // The cursor stays put in the scene while the modeler browses, or holds something as the view changes.
        // Moving the seat does that, and leaves the hand wherever is comfortable.
        if let Some(last) = &self.last
            && (is_browsing || last.is_browsing || (is_holding && last.viewpoint != *viewpoint))
        {
            self.seat = Some(tip - scene_from_offset.inverse().transform_point3(last.cursor));
        }
        let cursor = scene_from_offset.transform_point3(tip - *self.seat.get_or_insert(tip));
        self.last = Some(LastFrame { cursor, viewpoint: *viewpoint, is_browsing });
        cursor
    }
}
