//! A path of clicks or a freehand stroke: the knife's cut, or a curve.

use glam::DVec3;

use super::{Next, Preview, Quantity, ToolState};
use crate::editor::snapping::Snap;
use crate::editor::{Editor, Outcome, Tool};
use crate::geometry::{Plane, Ray, nearest_on_segment};
use crate::proxy::{Proxy, Stroke};

/// How far a freehand stroke may be from the curve that is made of it, as an angle in the whole photo.
const SMOOTHING: f64 = 0.002;

#[derive(Debug)]
pub(super) struct Path {
    tool: Tool,
    points: Vec<DVec3>,
    is_closed: bool,
    /// The plane that the last point lies in.
    plane: Option<Plane>,
    /// Where the next point would be.
    next: DVec3,
    snap: Option<Snap>,
    is_typed: bool,
    is_freehand: bool,
    is_pressed: bool,
}

/// The fewest of some points that keep within a distance of the rest (Douglas and Peucker, 1973).
fn thinned(points: &[DVec3], tolerance: f64) -> Vec<DVec3> {
    let [first, _, .., last] = *points else { return points.to_vec() };
    let gap = |index: usize| points[index].distance(nearest_on_segment(points[index], [first, last]));
    match (1..points.len() - 1)
        .max_by(|&a, &b| gap(a).total_cmp(&gap(b)))
        .filter(|&index| gap(index) > tolerance)
    {
        Some(corner) => {
            [&thinned(&points[..=corner], tolerance), &thinned(&points[corner..], tolerance)[1..]].concat()
        }
        None => vec![first, last],
    }
}

impl Path {
    pub fn new(tool: Tool) -> Self {
        Self {
            tool,
            points: vec![],
            is_closed: false,
            plane: None,
            next: DVec3::ZERO,
            snap: None,
            is_typed: false,
            is_freehand: false,
            is_pressed: false,
        }
    }

    fn is_at(&self, editor: &Editor, point: Option<&DVec3>) -> bool {
        point
            .is_some_and(|&point| editor.residual(self.next, editor.hands.flat)(point) < 1.5 * editor.reach())
    }

    fn segments(&self) -> Vec<[DVec3; 2]> {
        let closing = self.points.last().zip(self.points.first()).filter(|_| self.is_closed);
        self.points.array_windows().copied().chain(closing.map(|(&last, &first)| [last, first])).collect()
    }

    fn cut(&self, editor: &mut Editor) -> Outcome {
        let eye = editor.sight_origin();
        let strokes: Vec<Stroke> = self.segments().into_iter().map(|ends| Stroke { eye, ends }).collect();
        let slack = editor.length_at(self.points[0], 1e-3);
        let is_seen = |proxy: &Proxy, point: DVec3| {
            let sight = Ray { origin: eye, direction: point - eye };
            proxy
                .cast(&sight, |face| !proxy.is_background(face))
                .is_none_or(|hit| hit.point.distance(eye) > point.distance(eye) - slack)
        };
        editor.proxy.cut(&strokes, &|proxy, face| !proxy.is_background(face), &is_seen)?;
        editor.selection = Default::default();
        Ok("Cut. The pieces can now be selected apart".into())
    }
}

impl ToolState for Path {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]) {
        // A hand draws a curve in the air.
        let is_in_air = self.tool == Tool::Curve && !editor.hands.flat && editor.work_plane.is_none();
        let support = editor.support_under(cursor).filter(|_| !is_in_air).map(|support| support.plane);
        let plane = if self.tool == Tool::Curve { self.plane.or(support) } else { support.or(self.plane) };
        self.snap = editor.snap_to_mesh(cursor, &[]).filter(|_| !self.is_freehand);
        let on_plane = plane.and_then(|plane| editor.point_on(&plane, cursor));
        self.next = self.snap.map(|snap| snap.point).or(on_plane).unwrap_or(cursor);
        self.is_typed = !amounts.is_empty();
        let Some(&last) = self.points.last() else {
            self.plane = plane;
            return;
        };
        if self.is_pressed && self.tool == Tool::Curve && editor.has_travelled(last, self.next) {
            self.is_freehand = true;
            return self.points.push(self.next);
        }
        if let Some(axes) = plane
            .filter(|plane| plane.height(last).abs() < editor.length_at(last, 1e-5))
            .map(|plane| editor.axes_in(&plane))
            && let Some(axis) = editor.axis_along(last, self.next - last, &axes)
            && self.snap.is_none()
        {
            self.next = last + (self.next - last).project_onto(axes[axis]);
            self.snap = Some(Snap { point: self.next, target: "an axis" });
        }
        if let Some(length) = amounts.first() {
            self.next = last + (self.next - last).normalize_or_zero() * *length;
        }
    }

    fn press(&mut self, editor: &mut Editor, _: DVec3) -> Next {
        self.is_closed = self.points.len() > 2 && self.is_at(editor, self.points.first());
        if self.is_closed || self.points.len() > 1 && self.is_at(editor, self.points.last()) {
            return Next::Finish;
        }
        self.points.push(self.next);
        self.is_pressed = true;
        Next::Continue
    }

    fn release(&mut self, editor: &mut Editor, has_travelled: bool) -> Next {
        self.is_pressed = false;
        if self.is_freehand {
            self.points = thinned(&self.points, editor.length_at(self.next, SMOOTHING));
            self.is_closed = self.points.len() > 3 && self.is_at(editor, self.points.first());
            self.points.pop_if(|_| self.is_closed);
        } else if has_travelled {
            self.points.push(self.next);
        }
        if self.is_freehand || has_travelled { Next::Finish } else { Next::Continue }
    }

    fn finish(mut self: Box<Self>, editor: &mut Editor) -> Outcome {
        if self.is_typed && !self.is_closed {
            self.points.push(self.next);
        }
        self.points.dedup();
        if self.points.len() < 2 {
            return Err("A path needs two points or more".into());
        }
        if self.tool == Tool::Knife {
            return self.cut(editor);
        }
        // Curves that are drawn one after another stay selected, ready to be lofted or swept.
        let continues = editor.last_placed == Some(editor.proxy.revision());
        let mut vertices = if continues { editor.selection.vertices.clone() } else { vec![] };
        vertices.extend(editor.proxy.add_curve(&self.points, self.is_closed));
        editor.select_vertices(vertices);
        editor.last_placed = Some(editor.proxy.revision());
        Ok(format!(
            "Drew a curve of {} points. Add > Surface lofts, sweeps or revolves it",
            self.points.len()
        ))
    }

    fn preview(&self, editor: &Editor) -> Preview {
        let pending = self.points.last().map(|&last| [last, self.next]);
        Preview {
            strokes: self.segments().into_iter().chain(pending).collect(),
            dots: if self.is_freehand { vec![] } else { self.points.clone() },
            snap: self.snap,
            readout: pending.filter(|_| !self.is_freehand).map(|[a, b]| editor.length_text(a.distance(b))),
        }
    }

    fn hint(&self) -> &'static str {
        match self.tool {
            Tool::Knife => {
                "Click along the cut. Enter or the last point ends it, and the first point closes it"
            }
            _ => {
                "Drag to draw, or click point by point. Enter or the last point ends it, and the first closes it"
            }
        }
    }

    fn quantity(&self) -> Option<Quantity> {
        self.points.last().map(|_| Quantity::Length)
    }
}
