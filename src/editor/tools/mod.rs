//! The tools: operations that follow the cursor until they are finished. Each has its own state and file.

mod bars;
mod crop;
mod inset;
mod join;
mod length;
mod mask;
mod path;
mod points;
mod rectangle;
mod revolve;
mod select;
mod transform;

use std::fmt::Debug;

use glam::DVec3;
pub(super) use transform::{Constraint, Transform, WRIST_SLACK};

use super::gesture::Gesture;
use super::snapping::Snap;
use super::{Buttons, Editor, Element, Outcome, SelectMode, Selection, Tool};
use crate::proxy::Refusal;

/// What can be typed into a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Length,
    /// A length in metres, whatever the project's unit is.
    TrueLength,
    /// A width and a height.
    Size,
    Angle,
    Factor,
}

/// What a tool shows while it runs.
#[derive(Default)]
pub(crate) struct Preview {
    pub strokes: Vec<[DVec3; 2]>,
    pub dots: Vec<DVec3>,
    pub snap: Option<Snap>,
    /// Its length, angle or factor as it stands.
    pub readout: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Next {
    Continue,
    Finish,
}

/// A tool at work. What it does to the proxy meanwhile is taken back if it is cancelled or refused.
pub(super) trait ToolState: Debug + Send + Sync {
    /// `amounts` are what has been typed, with lengths in the scene's unit and angles in radians.
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]);

    fn press(&mut self, _: &mut Editor, _cursor: DVec3) -> Next {
        Next::Finish
    }

    /// Ends a pinch that closed while the tool ran.
    fn release(&mut self, _: &mut Editor, _has_travelled: bool) -> Next {
        Next::Continue
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome;

    fn preview(&self, editor: &Editor) -> Preview;

    /// How to go on.
    fn hint(&self) -> &'static str;

    fn quantity(&self) -> Option<Quantity> {
        None
    }

    /// Holds it to an axis, or frees it from that. With none, steps to the next.
    fn hold_to_axis(&mut self, _axis: Option<usize>) {}

    fn before_browsing(&mut self, _: &Editor) {}

    /// The point that is being slid along its ray.
    fn sliding(&self) -> Option<DVec3> {
        None
    }
}

/// What finishes a tool, besides Enter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    /// The tool itself says, pinch by pinch.
    Own,
    /// The pinch that began it, if that travels; otherwise as above.
    Drag,
    /// The release of the pinch that took hold of the selection.
    Drop,
}

#[derive(Debug)]
pub(super) struct Running {
    pub tool: Option<Tool>,
    pub state: Box<dyn ToolState>,
    pub selected_before: Selection,
    pub ending: Ending,
    /// Where it was last seen.
    pub cursor: DVec3,
    /// Where the pinch in progress closed.
    pub pressed_at: Option<DVec3>,
    pub has_travelled: bool,
    pub amounts: Result<Vec<f64>, Refusal>,
}

impl Running {
    pub fn new(
        tool: Option<Tool>,
        state: Box<dyn ToolState>,
        selected_before: Selection,
        cursor: DVec3,
    ) -> Self {
        Self {
            tool,
            state,
            selected_before,
            ending: Ending::Own,
            cursor,
            pressed_at: None,
            has_travelled: false,
            amounts: Ok(vec![]),
        }
    }
}

impl Tool {
    /// Whether it changes the selection by how far the cursor goes from where it began.
    pub(crate) fn drags_selection(self) -> bool {
        use Tool::*;
        matches!(self, Move | Duplicate | Extrude | Rotate | Scale | PushPull | Inset)
    }

    /// Whether it stays in hand for another go.
    fn repeats(self) -> bool {
        use Tool::*;
        self.drags_selection() || matches!(self, Knife | Rectangle | Curve | BoxSelect | Lasso | Brush | Mask)
    }

    /// Whether its clicks are put on the scene by matching photos.
    pub(super) fn picks_points(self) -> bool {
        use Tool::*;
        matches!(self, WorkPlaneOnWall | WorkPlaneByPoints | Floor | Origin | Heading | Sun)
    }

    fn begin(self, editor: &mut Editor, cursor: DVec3) -> Result<Box<dyn ToolState>, Refusal> {
        use Tool::*;
        Ok(match self {
            Move | Duplicate | Extrude | Rotate | Scale | PushPull => {
                Box::new(Transform::begin(editor, self, cursor, None)?)
            }
            Inset => Box::new(inset::Insetting::begin(editor, cursor)?),
            Knife | Curve => Box::new(path::Path::new(self)),
            Rectangle => Box::new(rectangle::Rectangle::default()),
            Revolve => Box::new(revolve::Revolving::begin(editor, cursor)?),
            EdgeLength => Box::new(length::Dial::begin(editor, cursor, false)?),
            BoxSelect | Lasso | Brush => Box::new(select::Marquee::new(self)),
            Mask => Box::new(mask::MaskBrush::begin(editor, cursor)?),
            Bars => Box::new(bars::DrawingBars::default()),
            Join => Box::new(join::Joining::begin(editor)?),
            Crop => Box::new(crop::CropBox::begin(editor)?),
            WorkPlaneOnWall | WorkPlaneByPoints | WallToPlane | Floor | Origin | Heading | Sun => {
                Box::new(points::Points::new(self))
            }
        })
    }
}

impl Editor {
    pub(super) fn running(&self) -> Option<&Running> {
        if let Some(Gesture::Tool(running)) = &self.gesture { Some(running) } else { None }
    }

    /// The tool that is at work, or else the one that a pinch would start.
    pub(crate) fn tool(&self) -> Option<Tool> {
        self.running().and_then(|running| running.tool).or(self.ready)
    }

    /// Whether a tool is at work.
    pub(crate) fn has_tool(&self) -> bool {
        self.running().is_some()
    }

    /// What typing a number would set.
    pub(crate) fn quantity(&self) -> Option<Quantity> {
        match (self.running(), self.ready.filter(|tool| tool.drags_selection())) {
            (Some(running), _) => running.state.quantity(),
            (None, Some(Tool::Rotate)) => Some(Quantity::Angle),
            (None, Some(Tool::Scale)) => Some(Quantity::Factor),
            (None, ready) => ready.map(|_| Quantity::Length),
        }
    }

    /// How to go on with the tool.
    pub(crate) fn hint(&self) -> Option<&'static str> {
        let before_pinch = |tool: Tool| match tool {
            Tool::PushPull | Tool::Inset => {
                "Drag a face, or select one and type a length. Esc puts the tool down"
            }
            Tool::Rectangle => rectangle::FIRST_CORNER,
            Tool::Knife | Tool::Curve => path::Path::new(tool).hint(),
            Tool::BoxSelect | Tool::Lasso | Tool::Brush => select::HINT,
            Tool::Mask => mask::HINT,
            _ => "Drag anywhere, or type an amount. Esc puts the tool down",
        };
        self.running().map(|running| running.state.hint()).or(self.ready.map(before_pinch))
    }

    pub(super) fn preview_before_pinch(&self, cursor: DVec3) -> Preview {
        match self.ready {
            Some(Tool::Brush | Tool::Mask) => {
                Preview { strokes: select::brush_outline(self, cursor), ..Preview::default() }
            }
            Some(Tool::Rectangle | Tool::Knife | Tool::Curve) => {
                Preview { snap: self.snap_to_mesh(cursor, &[]), ..Preview::default() }
            }
            None if self.is_snapping
                && self.mode == SelectMode::Vertices
                && self.element_in_reach(cursor).is_none() =>
            {
                Preview { snap: self.foreseen_snap(cursor), ..Preview::default() }
            }
            _ => Preview::default(),
        }
    }

    pub(super) fn with_tool<T>(&mut self, act: impl FnOnce(&mut Self, &mut Running) -> T) -> Option<T> {
        let Some(Gesture::Tool(mut running)) =
            self.gesture.take_if(|gesture| matches!(gesture, Gesture::Tool(_)))
        else {
            return None;
        };
        let result = act(self, &mut running);
        self.gesture = Some(Gesture::Tool(running));
        Some(result)
    }

    fn start(
        &mut self,
        tool: Option<Tool>,
        cursor: DVec3,
        begin: impl FnOnce(&mut Self) -> Result<Box<dyn ToolState>, Refusal>,
    ) {
        let selected_before = self.selection.clone();
        match begin(self) {
            Ok(state) => {
                self.say("");
                self.gesture = Some(Gesture::Tool(Running::new(tool, state, selected_before, cursor)));
                self.attend();
                self.follow_in_tool(cursor);
            }
            Err(reason) => self.conclude(Err(reason), selected_before),
        }
    }

    pub(super) fn begin_tool(&mut self, tool: Tool, cursor: DVec3) {
        self.start(Some(tool), cursor, |editor| tool.begin(editor, cursor));
    }

    pub(super) fn begin_scaling_project(&mut self, cursor: DVec3) {
        self.start(None, cursor, |editor| Ok(Box::new(length::Dial::begin(editor, cursor, true)?)));
    }

    /// A tool that is used once begins at once.
    pub(super) fn ready_tool(&mut self, tool: Tool, cursor: DVec3) {
        self.ready = Some(tool).filter(|tool| tool.repeats());
        self.figure_mode = None;
        self.say("");
        match tool {
            Tool::PushPull | Tool::Inset => self.set_mode(SelectMode::Faces),
            _ if !tool.repeats() => self.begin_tool(tool, cursor),
            _ => {}
        }
    }

    pub(super) fn press_with_ready_tool(&mut self, tool: Tool, cursor: DVec3) {
        let takes = |element: &Element| {
            self.selection.vertices.is_empty()
                || matches!(element, Element::Face(_)) && !self.selection.holds(*element)
        };
        if let Some(element) =
            self.element_in_reach(cursor).filter(|element| tool.drags_selection() && takes(element))
        {
            self.select_element(element, Buttons::default());
        }
        self.begin_tool(tool, cursor);
        if !tool.drags_selection() {
            return self.press_in_tool(cursor);
        }
        self.with_tool(|_, running| {
            running.ending = Ending::Drag;
            running.pressed_at = Some(cursor);
        });
    }

    pub(super) fn follow_in_tool(&mut self, cursor: DVec3) {
        self.with_tool(|editor, running| {
            running.cursor = cursor;
            running.has_travelled |=
                running.pressed_at.is_some_and(|start| editor.has_travelled(start, cursor));
            running.state.follow(editor, cursor, running.amounts.as_deref().unwrap_or_default());
        });
    }

    pub(super) fn press_in_tool(&mut self, cursor: DVec3) {
        let next = self.with_tool(|editor, running| {
            running.pressed_at = Some(cursor);
            running.has_travelled = false;
            let next = running.state.press(editor, cursor);
            if next == Next::Continue {
                running.amounts = Ok(vec![]);
            }
            next
        });
        if next == Some(Next::Finish) { self.confirm() } else { self.follow_in_tool(cursor) }
    }

    pub(super) fn release_in_tool(&mut self) {
        let next = self.with_tool(|editor, running| match (running.ending, running.pressed_at.take()) {
            (Ending::Drop, _) => Next::Finish,
            (Ending::Drag, Some(_)) if running.has_travelled => Next::Finish,
            (Ending::Own, Some(_)) => running.state.release(editor, running.has_travelled),
            _ => Next::Continue,
        });
        if next == Some(Next::Finish) {
            self.confirm();
        }
    }

    pub(super) fn finish_tool(&mut self, running: Running) {
        let outcome = running.amounts.and_then(|_| running.state.finish(self));
        self.conclude(outcome, running.selected_before);
    }

    /// An amount that is refused stays refused until another is given, so that the tool does not end with the hand's.
    pub(super) fn give_amounts(&mut self, typed: &[f64], cursor: DVec3) {
        if let (None, Some(tool), Some(_), [_, ..]) = (&self.gesture, self.ready, self.quantity(), typed) {
            self.begin_tool(tool, cursor);
        } else if !self.has_tool() && !typed.is_empty() {
            self.refuse("Start a tool first, and then give its amount");
        }
        let Some(running) = self.running() else { return };
        let amounts = match (running.state.quantity(), typed) {
            (_, []) => Ok(vec![]),
            (None, _) => Err("This tool takes no amount".into()),
            (Some(Quantity::Length), [_]) | (Some(Quantity::Size), _) => {
                typed.iter().map(|&length| self.typed_length(length)).collect()
            }
            (Some(Quantity::Angle), &[degrees]) if degrees.abs() <= 360.0 => Ok(vec![degrees.to_radians()]),
            (Some(Quantity::Angle), [_]) => Err("An angle can be 360° at most".into()),
            (Some(Quantity::Factor), &[factor]) if (0.0..=1e6).contains(&factor) => Ok(vec![factor]),
            (Some(Quantity::Factor), [_]) => Err("A factor must be from 0 to a million".into()),
            (Some(Quantity::TrueLength), &[metres]) => Ok(vec![metres]),
            _ => Err("This tool takes one amount".into()),
        };
        let cursor = running.cursor;
        match &amounts {
            Ok(_) => self.say(""),
            Err(reason) => self.refuse(reason),
        }
        self.with_tool(|_, running| running.amounts = amounts);
        self.follow_in_tool(cursor);
    }

    /// Steps from free through the three axes, and back to free.
    pub(super) fn hold_to_next_axis(&mut self) {
        self.change_axis(None);
    }

    pub(super) fn hold_to_axis(&mut self, axis: usize) {
        if axis < 3 {
            self.change_axis(Some(axis));
        }
    }

    fn change_axis(&mut self, axis: Option<usize>) {
        self.with_tool(|_, running| running.state.hold_to_axis(axis));
        self.running()
            .map(|running| running.cursor)
            .into_iter()
            .for_each(|cursor| self.follow_in_tool(cursor));
    }
}
