//! The crop box, whose sides are dragged by their middles.

use glam::{DQuat, DVec3};

use super::{Next, Preview, Quantity, ToolState};
use crate::editor::{Editor, Outcome};
use crate::geometry::{Bounds, Rigid, quantile};
use crate::proxy::Refusal;

/// With nothing selected, the box begins around all but this share of the vertices on each side.
const LEFT_OUT: f64 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Side {
    axis: usize,
    is_high: bool,
}

#[derive(Debug)]
pub(super) struct CropBox {
    scene_from_box: Rigid,
    bounds: Bounds,
    /// The side that was last taken, and whether it still is.
    side: Option<Side>,
    is_held: bool,
}

impl CropBox {
    pub fn begin(editor: &Editor) -> Result<Self, Refusal> {
        let axes = editor.proxy.frame().axes(editor.viewpoint().middle().forward());
        let scene_from_box = Rigid::new(DQuat::from_mat3(&axes), editor.viewpoint().focus());
        let is_selected = editor.selection.vertices.len() > 2;
        let points = if is_selected {
            editor.proxy.positions(&editor.selection.vertices)
        } else {
            editor.proxy.mesh().vertices.clone()
        };
        let points: Vec<DVec3> = points.into_iter().map(|point| scene_from_box.inverse() * point).collect();
        let corner = |share: f64| {
            let [x, y, z] = [0, 1, 2].map(|axis| quantile(points.iter().map(|point| point[axis]), share));
            Some(DVec3::new(x?, y?, z?))
        };
        let left_out = if is_selected || !editor.is_dense() { 0.0 } else { LEFT_OUT };
        let (low, high) = corner(left_out).zip(corner(1.0 - left_out)).ok_or("There is nothing to crop")?;
        let margin = 0.02 * low.distance(high);
        Ok(Self {
            scene_from_box,
            bounds: Bounds { low: low - margin, high: high + margin },
            side: None,
            is_held: false,
        })
    }

    fn sides() -> impl Iterator<Item = Side> {
        (0..3).flat_map(|axis| [false, true].map(|is_high| Side { axis, is_high }))
    }

    fn handle(&self, Side { axis, is_high }: Side) -> DVec3 {
        let mut middle = self.bounds.centre();
        middle[axis] = if is_high { self.bounds.high } else { self.bounds.low }[axis];
        self.scene_from_box * middle
    }
}

impl ToolState for CropBox {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]) {
        let Some(side @ Side { axis, is_high }) = self.side else { return };
        let size = self.bounds.size();
        let outward = self.scene_from_box.rotation * DVec3::AXES[axis] * if is_high { 1.0 } else { -1.0 };
        let handle = self.handle(side);
        let reach = outward * 10.0 * size.length();
        let goal = if editor.hands.flat {
            editor.sight(cursor).nearest_on([handle - reach, handle + reach])
        } else {
            cursor
        };
        let length = match amounts.first() {
            Some(&length) => length,
            None if self.is_held => size[axis] + outward.dot(goal - handle),
            None => return,
        };
        let length = length.max(1e-3 * size.length());
        match is_high {
            true => self.bounds.high[axis] = self.bounds.low[axis] + length,
            false => self.bounds.low[axis] = self.bounds.high[axis] - length,
        }
    }

    /// A hand has no Enter, so it finishes by a pinch away from the handles.
    fn press(&mut self, editor: &mut Editor, cursor: DVec3) -> Next {
        let residual = editor.residual(cursor, editor.hands.flat);
        let near = Self::sides().filter(|&side| residual(self.handle(side)) < 3.0 * editor.reach());
        self.side = near.min_by(|&a, &b| residual(self.handle(a)).total_cmp(&residual(self.handle(b))));
        self.is_held = self.side.is_some();
        if self.is_held || editor.hands.flat && !editor.hands.buttons.left {
            Next::Continue
        } else {
            Next::Finish
        }
    }

    fn release(&mut self, _: &mut Editor, _: bool) -> Next {
        self.is_held = false;
        Next::Continue
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        let before = editor.proxy.mesh().faces.len();
        editor.selection = Default::default();
        editor.proxy.crop(self.bounds, self.scene_from_box)?;
        Ok(format!("Cropped {before} faces to {}", editor.proxy.mesh().faces.len()))
    }

    fn preview(&self, editor: &Editor) -> Preview {
        Preview {
            strokes: self.bounds.edges().map(|edge| edge.map(|end| self.scene_from_box * end)).collect(),
            dots: Self::sides().map(|side| self.handle(side)).collect(),
            snap: None,
            readout: Some(self.bounds.size().to_array().map(|side| editor.length_text(side)).join(" × ")),
        }
    }

    fn hint(&self) -> &'static str {
        "Drag the dots, from any view. Enter, Shift+click or a pinch elsewhere cuts away what is outside"
    }

    fn quantity(&self) -> Option<Quantity> {
        self.side.map(|_| Quantity::Length)
    }
}
