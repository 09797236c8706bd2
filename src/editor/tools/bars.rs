//! Drawing a chain of square bars along three axes, as the start of a figure.

use glam::{DMat3, DQuat, DVec3};

use super::{Next, Preview, Quantity, ToolState};
use crate::editor::{Editor, Outcome, PALETTE};
use crate::geometry::Ray;
use crate::impossible::join;
use crate::proxy::{Bars, Paint};

const FIRST_CLICK: &str = "Click where the first bar begins";
/// A new bar's thickness, as a share of the picture's height at its depth.
const THICKNESS: f64 = 0.06;
/// A bar that is shorter than so many thicknesses has no room for its mitres.
const SHORTEST: f64 = 1.2;
/// From nearer to an axis than this angle, or from lower than this, bars along the three axes cannot be told apart.
const LEAST_TURN_DEG: f64 = 20.0;
const LEAST_ELEVATION_DEG: f64 = 28.0;

#[derive(Debug, Default)]
pub(super) struct DrawingBars {
    bars: Option<Bars>,
    /// Where the bar under the cursor would end.
    next: Option<DVec3>,
    /// Whether the cursor is back at the start, so that a click would close the figure.
    is_closing: bool,
    /// Whether other bars gave the thickness and the axes.
    matches_others: bool,
    is_tipped: bool,
    /// Whether the bar under the cursor has a typed length, and so is kept by Enter.
    is_typed: bool,
    has_typed_length: bool,
}

impl DrawingBars {
    fn start(&mut self, editor: &Editor, cursor: DVec3) {
        let pointed_at =
            editor.hands.flat.then(|| editor.floor_along(&editor.sight(cursor), |_| true)).flatten();
        let place = pointed_at.unwrap_or(cursor);
        let other_end = editor.proxy.figures_alone().free_ends().pop();
        self.matches_others = other_end.is_some();
        let thickness =
            other_end.as_ref().map_or(THICKNESS * editor.picture_height(place), |end| end.thickness());
        let of_work_plane = editor.work_plane.map(|plane| editor.axes_of(&plane));
        let axes =
            other_end.map(|end| end.axes).or(of_work_plane).unwrap_or_else(|| self.clear_axes(editor, place));
        self.bars = Some(Bars { path: vec![place], axes, thickness });
    }

    /// The working frame's axes, turned and tipped if the eye could not tell them apart.
    fn clear_axes(&mut self, editor: &Editor, place: DVec3) -> DMat3 {
        let up = editor.up();
        let view = (editor.sight_origin() - place).normalize();
        let level = editor.proxy.frame().axes(-view);
        let azimuth = view.dot(level.y_axis).atan2(view.dot(level.x_axis)).to_degrees().rem_euclid(90.0);
        let is_clear = (LEAST_TURN_DEG..90.0 - LEAST_TURN_DEG).contains(&azimuth);
        let turn = DQuat::from_axis_angle(up, if is_clear { 0.0 } else { (azimuth - 45.0).to_radians() });
        let tip = (LEAST_ELEVATION_DEG.to_radians() - view.dot(up).asin()).max(0.0);
        self.is_tipped = tip > 0.0;
        DMat3::from_quat(DQuat::from_axis_angle(up.cross(view).normalize_or(level.x_axis), tip) * turn)
            * level
    }

    /// A mouse gives no depth, so a new figure is slid along the lines of sight until it just touches the scene.
    fn touch_the_scene(bars: &mut Bars, editor: &Editor) {
        let eye = editor.sight_origin();
        let steps_to_scene = |&corner: &DVec3| {
            let hit = editor.floor_along(&Ray { origin: eye, direction: corner - eye }, |_| true)?;
            Some(hit.distance(eye) / corner.distance(eye))
        };
        let steps = bars.mesh("").vertices.iter().filter_map(steps_to_scene).reduce(f64::min);
        let factor = steps.filter(|&steps| steps < 4.0).unwrap_or(1.0);
        bars.path.iter_mut().for_each(|corner| *corner = eye.lerp(*corner, factor));
        bars.thickness *= factor;
    }
}

impl ToolState for DrawingBars {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]) {
        let Some(Bars { path, axes, thickness }) = &self.bars else { return };
        let from = path[path.len() - 1];
        let last = path.len().checked_sub(2).map_or(DVec3::ZERO, |before| (from - path[before]).normalize());
        let sight = (cursor - editor.sight_origin()).normalize();
        let seen = |step: DVec3| if editor.hands.flat { step.reject_from_normalized(sight) } else { step };
        let end_along =
            |axis: DVec3| from + axis * seen(cursor - from).dot(axis) / seen(axis).length_squared().max(1e-3);
        let free_axes = (0..3).map(|axis| axes.col(axis)).filter(|axis| axis.dot(last).abs() < 0.5);
        let miss = |end: &DVec3| seen(*end - cursor).length();
        let end = free_axes.map(end_along).min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(from);
        let end = amounts.first().map_or(end, |&length| from + (end - from).normalize_or_zero() * length);
        self.is_typed = !amounts.is_empty();
        self.has_typed_length |= self.is_typed;
        self.next = Some(end).filter(|end| end.distance(from) >= SHORTEST * thickness);
        // A hand too closes the figure where its ends look alike, however far apart they are.
        self.is_closing =
            path.len() >= 3 && (path[0] - cursor).reject_from_normalized(sight).length() < *thickness;
    }

    fn press(&mut self, editor: &mut Editor, cursor: DVec3) -> Next {
        match (&mut self.bars, self.next.take()) {
            (None, _) => self.start(editor, cursor),
            (Some(bars), Some(end)) => bars.path.push(end),
            (Some(_), None) => return Next::Finish,
        }
        if self.is_closing { Next::Finish } else { Next::Continue }
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        let typed = self.next.filter(|_| self.is_typed);
        let drawn =
            self.bars.map(|bars| Bars { path: bars.path.iter().copied().chain(typed).collect(), ..bars });
        let mut bars = drawn.filter(|bars| bars.path.len() > 1).ok_or("A bar needs two clicks, apart")?;
        if editor.hands.flat && !self.matches_others && !self.has_typed_length {
            Self::touch_the_scene(&mut bars, editor);
        }
        let name = editor.proxy.unused_object_name("figure");
        let mesh = bars.mesh(&name);
        let mut figures = editor.proxy.figures().clone();
        let paint = Paint { colour: PALETTE[figures.objects.len() % 5].1, ..Paint::default() };
        mesh.parts.keys().for_each(|part| figures.paint(part, &name, paint.clone()));
        figures.objects.entry(name.clone()).or_default().copycat = Some(1.0);
        editor.proxy.append(&mesh);
        let lighting = editor.set_lit_figures(figures)?;

        let count = bars.path.len() - 1;
        let mut done = format!("Drew {count} {}", if count == 1 { "bar" } else { "bars" });
        if self.matches_others {
            done += ", as thick as the others and along their axes";
        } else if self.is_tipped {
            done += ", tipped toward you since you look from so low";
        }
        if self.is_closing {
            let ends = [bars.path[0], bars.path[count]];
            let eye = editor.sight_origin();
            let up = editor.up();
            // A join that fails on a copy leaves the bars as they were drawn.
            done += &match join(&mut editor.proxy.figures_alone(), ends, eye, up) {
                Ok(_) => {
                    format!(", and joined their ends. It holds {}", join(&mut editor.proxy, ends, eye, up)?)
                }
                Err(cause) => format!(", but did not join them: {cause}"),
            };
        }
        // A selection is drawn where the mesh is before it is stretched, which would hide a joint.
        if self.is_closing {
            editor.selection = Default::default();
        } else {
            editor.select_object(&name);
        }
        Ok(done + lighting)
    }

    fn preview(&self, editor: &Editor) -> Preview {
        let Some(bars) = &self.bars else { return Preview::default() };
        let from = bars.path[bars.path.len() - 1];
        let mesh =
            Bars { path: bars.path.iter().copied().chain(self.next).collect(), ..bars.clone() }.mesh("");
        // Each ring has four corners, and each corner runs on to the same one of the next ring.
        let is_edge = |&[a, b]: &[u32; 2]| a.abs_diff(b) == 4 || a / 4 == b / 4 && a.abs_diff(b) != 2;
        let edges = mesh.edges().into_iter().filter(is_edge);
        let mut strokes: Vec<_> = edges.map(|edge| edge.map(|end| mesh.vertices[end as usize])).collect();
        let guide =
            |axis: usize| [-2.0, 2.0].map(|steps| from + bars.axes.col(axis) * steps * bars.thickness);
        strokes.extend((0..3).map(guide));
        let length = self.next.map(|end| editor.length_text(end.distance(from)));
        let readout = if self.is_closing { Some("close the figure".into()) } else { length };
        Preview { strokes, dots: vec![bars.path[0]], readout, snap: None }
    }

    fn hint(&self) -> &'static str {
        match self.bars {
            None => FIRST_CLICK,
            Some(_) => {
                "Click each corner. Click the start to close the figure, or click twice to leave it open"
            }
        }
    }

    fn quantity(&self) -> Option<Quantity> {
        self.bars.as_ref().map(|_| Quantity::Length)
    }
}
