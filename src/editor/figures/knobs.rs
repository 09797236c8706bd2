//! The figure mode, in which the hands take knobs and whole parts, and not vertices.

use glam::DVec3;

use crate::editor::Editor;
use crate::impossible::{FigureModel, Pose, nearest_light_in_range};
use crate::proxy::{Axis, Cut, Figures};

/// How near a knob must be pinched, how far the lights' knobs are from the middle, and a new cut's reach, in
/// picture heights.
const REACH: f64 = 0.035;
const LIGHT_RADIUS: f64 = 0.42;
const NEW_REACH: f64 = 0.04;
/// The sine of the lowest elevation that a light can be dragged to.
const LOWEST_LIGHT: f64 = 0.05;

/// Something to drag. Axes are counted through the cuts, and then the bends; anchors through the objects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Knob {
    End { axis: usize, end: usize },
    Reach(usize),
    Anchor { anchor: usize, end: usize },
    Light(usize),
}

#[derive(Debug, Default)]
pub(in crate::editor) struct FigureMode {
    /// The first of two parts that are to be swapped.
    pub(super) picked: Option<String>,
}

fn axes(figures: &mut Figures) -> impl Iterator<Item = &mut Axis> {
    figures
        .cuts
        .iter_mut()
        .flat_map(|cut| &mut cut.axes)
        .chain(figures.bends.iter_mut().map(|bend| &mut bend.axis))
}

fn anchors(figures: &mut Figures) -> impl Iterator<Item = &mut [DVec3; 2]> {
    figures.objects.values_mut().flat_map(|object| &mut object.anchors).map(|anchor| &mut anchor.points)
}

impl Editor {
    pub(in crate::editor) fn toggle_figure_mode(&mut self) {
        self.figure_mode = self.figure_mode.is_none().then(FigureMode::default);
        self.selection = Default::default();
        self.ready = None;
        self.say(match self.figure_mode {
            Some(_) => "Figures: pinch two parts to swap them, drag across one to cut it, or drag a knob",
            None => "Back to vertices",
        });
    }

    pub(crate) fn edits_figures(&self) -> bool {
        self.figure_mode.is_some()
    }

    /// Each knob with its place, and the point from which a line leads to it.
    pub(crate) fn knobs(&self) -> Vec<(Knob, [DVec3; 2])> {
        if !self.edits_figures() {
            return vec![];
        }
        let mut figures = self.proxy.figures().clone();
        let mut knobs = Vec::new();
        let focus = self.current_pair().focus();
        let eye = self.sight_origin();
        for (index, &mut Axis { ends: [a, b], reach, .. }) in axes(&mut figures).enumerate() {
            let across = (b - a).cross(a - eye).normalize_or(DVec3::X);
            knobs.extend([
                (Knob::End { axis: index, end: 0 }, [a, b]),
                (Knob::End { axis: index, end: 1 }, [b, b]),
            ]);
            knobs.push((Knob::Reach(index), [a.midpoint(b) + across * reach, a.midpoint(b)]));
        }
        for (index, &mut [a, b]) in anchors(&mut figures).enumerate() {
            knobs.extend([
                (Knob::Anchor { anchor: index, end: 0 }, [a, b]),
                (Knob::Anchor { anchor: index, end: 1 }, [b, b]),
            ]);
        }
        let place = |direction: DVec3| {
            [focus + direction.normalize() * LIGHT_RADIUS * self.picture_height(focus), focus]
        };
        knobs.extend(
            figures
                .lights
                .iter()
                .enumerate()
                .map(|(index, light)| (Knob::Light(index), place(light.direction))),
        );
        knobs
    }

    /// The knob that a pinch at `cursor` would take, and its place.
    pub(crate) fn knob_in_reach(&self, cursor: DVec3) -> Option<(Knob, DVec3)> {
        let residual = self.residual(cursor, false);
        let reach = REACH * self.picture_height(cursor) / self.length_at(cursor, 1.0);
        let near = self
            .knobs()
            .into_iter()
            .map(|(knob, [place, _])| (knob, place))
            .filter(|&(_, place)| residual(place) < reach);
        near.min_by(|a, b| residual(a.1).total_cmp(&residual(b.1)))
    }

    fn with_pose<T>(&self, eye: DVec3, look: impl FnOnce(&Pose) -> T) -> T {
        look(&Pose::new(&FigureModel::new(&self.proxy, self.up(), self.capture().has_photos()), eye))
    }

    pub(in crate::editor) fn part_under(&self, cursor: DVec3) -> Option<String> {
        self.with_pose(self.sight_origin(), |pose| pose.part_toward(cursor).map(String::from))
    }

    /// Whether the view may go from one place to another. Once it is inside the view range, it can be kept there.
    pub(crate) fn may_look(&self, from: DVec3, to: DVec3) -> bool {
        let holds = |eye: DVec3| self.with_pose(eye, |pose| pose.holds());
        !self.keeps_in_range || from == to || holds(to) || !holds(from)
    }

    /// Changes the figures, unless that would leave them unsound.
    fn try_figures(&mut self, figures: Figures) {
        match figures.check(self.proxy.mesh(), self.up()) {
            Ok(()) => self.proxy.set_figures(figures),
            Err(cause) => self.refuse(&cause),
        }
    }

    pub(in crate::editor) fn turn_knob(&mut self, knob: Knob, place: DVec3) {
        let mut figures = self.proxy.figures().clone();
        let up = self.up();
        let focus = self.current_pair().focus();
        match knob {
            Knob::End { axis, end } => {
                axes(&mut figures).nth(axis).into_iter().for_each(|axis| axis.ends[end] = place)
            }
            Knob::Reach(axis) => {
                axes(&mut figures).nth(axis).into_iter().for_each(|axis| axis.reach = axis.distance(place))
            }
            Knob::Anchor { anchor, end } => {
                anchors(&mut figures).nth(anchor).into_iter().for_each(|points| points[end] = place)
            }
            Knob::Light(light) => {
                let direction = (place - focus).normalize_or(up);
                let direction = (direction + up * (LOWEST_LIGHT - direction.dot(up)).max(0.0)).normalize();
                let is_kept = self.keeps_in_range && figures.lights[light].shadows;
                let in_range = is_kept.then(|| {
                    let model = FigureModel::new(&self.proxy.figures_alone(), up, false);
                    nearest_light_in_range(&model, self.sight_origin(), direction)
                });
                figures.lights[light].direction = in_range.flatten().unwrap_or(direction);
            }
        }
        self.try_figures(figures);
    }

    /// Removes the cut or the bend that a knob belongs to, and otherwise only puts the knob back.
    pub(in crate::editor) fn throw_away(&mut self, knob: Knob) {
        self.proxy.cancel();
        let mut figures = self.proxy.figures().clone();
        if let Knob::End { axis, .. } | Knob::Reach(axis) = knob {
            let mut numbers = 0..;
            figures.cuts.retain(|cut| {
                numbers.by_ref().take(cut.axes.len()).filter(|&number| number == axis).count() == 0
            });
            figures.bends.retain(|_| numbers.next() != Some(axis));
        }
        self.try_figures(figures);
        self.finish("Removed", "");
    }

    pub(in crate::editor) fn cut_along(&mut self, part: String, ends: [DVec3; 2]) {
        let mut figures = self.proxy.figures().clone();
        let axis = Axis { ends, reach: NEW_REACH * self.picture_height(ends[0]), hardness: 1.0 };
        figures.cuts.push(Cut { part: part.clone(), behind: None, axes: vec![axis] });
        self.try_figures(figures);
        self.finish(&format!("Cut {part}"), &self.message.clone());
    }

    /// The second part that is picked changes places with the first.
    pub(in crate::editor) fn pick(&mut self, part: Option<String>) {
        let first = self.figure_mode.as_mut().and_then(|mode| mode.picked.take());
        match (first, part) {
            (Some(first), Some(second)) => {
                match self.with_pose(self.sight_origin(), |pose| pose.swapped([&first, &second], "here")) {
                    Ok((figures, in_front)) => {
                        self.try_figures(figures);
                        self.finish(&format!("{in_front} is in front"), &self.message.clone());
                    }
                    Err(cause) => self.refuse(&cause),
                }
            }
            (None, Some(part)) => {
                self.say(&format!("{part}: now pinch the part to swap it with"));
                self.figure_mode = Some(FigureMode { picked: Some(part) });
            }
            (_, None) => self.say("There is no named part there; P names the selected faces"),
        }
    }
}
