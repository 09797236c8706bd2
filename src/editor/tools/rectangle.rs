//! Drawing a rectangle on a face or on the work plane.

use glam::{DVec2, DVec3};

use super::{Next, Preview, Quantity, ToolState};
use crate::editor::snapping::{Snap, Support};
use crate::editor::{Editor, Outcome, SelectMode};
use crate::geometry::Plane;

pub(super) const FIRST_CORNER: &str = "Click the first corner, on a face or on the work plane";

#[derive(Debug, Default)]
pub(super) struct Rectangle {
    /// Its origin is the first corner.
    support: Option<Support>,
    axes: [DVec3; 2],
    size: DVec2,
    snap: Option<Snap>,
}

impl Rectangle {
    fn corners(&self) -> Option<[DVec3; 4]> {
        let first = self.support?.plane.origin;
        let [across, along] = [0, 1].map(|axis| self.axes[axis] * self.size[axis]);
        Some([first, first + across, first + across + along, first + along])
    }
}

impl ToolState for Rectangle {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]) {
        self.snap = editor.snap_to_mesh(cursor, &[]);
        let Some(Support { plane, .. }) = self.support else { return };
        if let Some(corner) = self.snap.map(|snap| snap.point).or(editor.point_on(&plane, cursor)) {
            self.size = self.axes.map(|axis| axis.dot(corner - plane.origin)).into();
        }
        // A typed side runs the way that the cursor has gone.
        amounts
            .iter()
            .enumerate()
            .for_each(|(axis, length)| self.size[axis] = length * self.size[axis].signum());
    }

    fn press(&mut self, editor: &mut Editor, cursor: DVec3) -> Next {
        if self.support.is_some() {
            return Next::Finish;
        }
        // A corner on a face's very edge is still on that face.
        let beside = |snap: Snap| {
            let (across, along) = editor.sight(cursor).direction.normalize().any_orthonormal_pair();
            let steps =
                [across, along, -across, -along].map(|step| step * editor.length_at(snap.point, 0.003));
            let supports = steps.into_iter().filter_map(|step| editor.support_under(snap.point + step));
            supports
                .into_iter()
                .find(|support| support.plane.height(snap.point).abs() < editor.length_at(snap.point, 1e-5))
        };
        let around = || Some(Support { plane: editor.depth_around(cursor)?, target: "the depth around it" });
        let Some(mut support) = self.snap.and_then(beside).or(editor.support_under(cursor)).or_else(around)
        else {
            return Next::Finish;
        };
        if let Some(snap) = self.snap {
            support.plane = Plane { origin: support.plane.project(snap.point), ..support.plane };
        }
        self.axes = editor.axes_in(&support.plane);
        self.support = Some(support);
        Next::Continue
    }

    fn release(&mut self, _: &mut Editor, has_travelled: bool) -> Next {
        if has_travelled { Next::Finish } else { Next::Continue }
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        let corners =
            self.corners().ok_or("There is nothing to draw on there. Scene > Work plane sets a plane")?;
        if self.size.abs().min_element() < editor.length_at(corners[0], 1e-4) {
            return Err("That rectangle has no area".into());
        }
        let size = self.preview(editor).readout.unwrap_or_default();
        let faces = editor.proxy.add_outline(&corners, editor.sight_origin())?;
        editor.mode = SelectMode::Faces;
        editor.select_faces(&faces);
        Ok(format!("Drew a rectangle of {size}"))
    }

    fn preview(&self, editor: &Editor) -> Preview {
        let strokes = self.corners().map_or(vec![], |[a, b, c, d]| vec![[a, b], [b, c], [c, d], [d, a]]);
        let [width, height] = self.size.abs().to_array().map(|side| editor.length_text(side));
        let readout = self.support.map(|support| format!("{width} × {height}, on {}", support.target));
        Preview { strokes, snap: self.snap, readout, dots: vec![] }
    }

    fn hint(&self) -> &'static str {
        self.support
            .map_or(FIRST_CORNER, |_| "Click the opposite corner, or type its size as 1.2;2 and press Enter")
    }

    fn quantity(&self) -> Option<Quantity> {
        self.support.map(|_| Quantity::Size)
    }
}
