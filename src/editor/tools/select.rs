//! Box, lasso and brush, which select and never drag.

use std::f64::consts::TAU;

use glam::DVec3;

use super::{Next, Preview, ToolState};
use crate::editor::marquee::BRUSH;
use crate::editor::{Buttons, Editor, Outcome, Tool};

pub(super) const HINT: &str = "Drag to select. Shift adds, Ctrl removes, and Esc puts the tool down";

#[derive(Debug)]
pub(super) struct Marquee {
    tool: Tool,
    /// Empty until the pinch closes.
    path: Vec<DVec3>,
    buttons: Buttons,
    cursor: DVec3,
    is_drag: bool,
}

impl Marquee {
    pub fn new(tool: Tool) -> Self {
        Self { tool, path: vec![], buttons: Buttons::default(), cursor: DVec3::ZERO, is_drag: false }
    }
}

pub(super) fn brush_outline(editor: &Editor, cursor: DVec3) -> Vec<[DVec3; 2]> {
    let (across, along) = editor.sight(cursor).direction.normalize().any_orthonormal_pair();
    let point = |step: u32| {
        let (sine, cosine) = (TAU * f64::from(step) / 32.0).sin_cos();
        cursor + (across * cosine + along * sine) * editor.length_at(cursor, BRUSH)
    };
    (0..32).map(|step| [point(step), point(step + 1)]).collect()
}

impl ToolState for Marquee {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, _: &[f64]) {
        self.cursor = cursor;
        let Some(&last) = self.path.last().filter(|&&last| editor.has_travelled(last, cursor)) else {
            return;
        };
        self.path.push(cursor);
        self.is_drag = true;
        if self.tool == Tool::Brush {
            // A quick stroke leaves no gaps.
            let dabs = (editor.residual(last, true)(cursor) / BRUSH).ceil().clamp(1.0, 50.0);
            for dab in 1..=dabs as u32 {
                let brushed = editor.under_brush(last.lerp(cursor, f64::from(dab) / dabs));
                editor.select(brushed, Buttons { left: true, ..self.buttons });
            }
        }
    }

    fn press(&mut self, editor: &mut Editor, cursor: DVec3) -> Next {
        self.path = vec![cursor];
        self.buttons = editor.hands.buttons;
        if self.tool == Tool::Brush {
            editor.select(editor.under_brush(cursor), self.buttons);
        }
        Next::Continue
    }

    fn release(&mut self, _: &mut Editor, _: bool) -> Next {
        Next::Finish
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        match (self.tool, self.path.first()) {
            (Tool::Brush, _) | (_, None) => {}
            (_, Some(&start))
                if !self.is_drag
                    && let Some(element) = editor.element_in_reach(start) =>
            {
                editor.select_element(element, self.buttons)
            }
            (Tool::Lasso, _) => editor.select(editor.within_loop(&self.path), self.buttons),
            (_, Some(&start)) => editor.select(editor.within_box([start, self.cursor]), self.buttons),
        }
        Ok(String::new())
    }

    fn preview(&self, editor: &Editor) -> Preview {
        let strokes = match (self.tool, self.path.first()) {
            (Tool::Brush, _) => brush_outline(editor, self.cursor),
            (_, None) => vec![],
            (Tool::Lasso, Some(&start)) => {
                self.path.array_windows().copied().chain([[self.cursor, start]]).collect()
            }
            (_, Some(&start)) => editor.box_edges([start, self.cursor]),
        };
        Preview { strokes, ..Preview::default() }
    }

    fn hint(&self) -> &'static str {
        HINT
    }
}
