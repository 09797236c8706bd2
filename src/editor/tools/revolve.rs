//! Revolving the selected curve about an axis that the cursor places.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{Preview, Quantity, ToolState};
use crate::editor::helper::Helper;
use crate::editor::snapping::Snap;
use crate::editor::{Editor, Outcome};
use crate::geometry::{Chain, Plane};
use crate::proxy::{Refusal, Revolution};

#[derive(Debug)]
pub(super) struct Revolving {
    profile: Chain,
    helper: Helper,
    axis: usize,
    revolution: Revolution,
    snap: Option<Snap>,
}

impl Revolving {
    pub fn begin(editor: &Editor, through: DVec3) -> Result<Self, Refusal> {
        let curves = editor.proxy.curves_among(&editor.selection.vertices);
        let (Some(helper), [profile]) = (editor.helper(), &curves[..]) else {
            return Err("Select one curve first".into());
        };
        let revolution = Revolution { through, axis: helper.axes.z_axis, angle: TAU };
        Ok(Self { profile: profile.clone(), helper, axis: 2, revolution, snap: None })
    }
}

impl ToolState for Revolving {
    /// A flat device puts the axis in the curve's own plane.
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]) {
        let facing = Plane { origin: self.helper.centre, normal: editor.viewpoint().middle().forward() };
        let plane =
            Plane::fitted(editor.proxy.positions(&self.profile.vertices).into_iter()).unwrap_or(facing);
        self.snap = editor.snap_to_mesh(cursor, &[]);
        let pointed = editor.point_on(&plane, cursor).filter(|_| editor.hands.flat);
        self.revolution = Revolution {
            through: self.snap.map(|snap| snap.point).or(pointed).unwrap_or(cursor),
            axis: self.helper.axes.col(self.axis),
            angle: amounts.first().copied().unwrap_or(TAU),
        };
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        if self.revolution.angle == 0.0 {
            return Err("Not revolved: the angle was 0".into());
        }
        let faces = editor.proxy.revolve(&self.profile, self.revolution, editor.sight_origin());
        editor.select_faces(&faces);
        if faces.is_empty() { Err("The curve lies along the axis".into()) } else { Ok("Revolved".into()) }
    }

    fn preview(&self, editor: &Editor) -> Preview {
        let Revolution { through, axis, angle } = self.revolution;
        let reach = axis * editor.length_at(through, 0.5);
        let mut strokes = vec![[through - reach, through + reach]];
        for place in editor.proxy.positions(&self.profile.vertices) {
            strokes.extend(self.revolution.arc(place).collect::<Vec<_>>().array_windows());
        }
        let readout =
            format!("{:.1}°, {} of {}", angle.to_degrees(), ["x", "y", "z"][self.axis], self.helper.source);
        Preview { strokes, snap: self.snap, readout: Some(readout), dots: vec![] }
    }

    fn hint(&self) -> &'static str {
        "Click where the axis is. X, Y or Z turns it, and a typed angle makes less than a whole turn"
    }

    fn quantity(&self) -> Option<Quantity> {
        Some(Quantity::Angle)
    }

    fn hold_to_axis(&mut self, axis: Option<usize>) {
        self.axis = axis.unwrap_or((self.axis + 1) % 3);
    }
}
