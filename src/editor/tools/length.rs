//! Dialling or typing the distance between two vertices: to change it, or to scale the project by it.

use glam::DVec3;

use super::{Preview, Quantity, ToolState};
use crate::editor::{Editor, Outcome};
use crate::proxy::Refusal;

/// Moving the cursor sideways by its distance from the eyes multiplies the length by this.
const DIAL_RANGE: f64 = 1000.0;

#[derive(Debug)]
pub(super) struct Dial {
    scales_project: bool,
    start: DVec3,
    /// These two are in the project's unit or, for its scale, in metres.
    first_length: f64,
    length: f64,
}

impl Dial {
    pub fn begin(editor: &Editor, start: DVec3, scales_project: bool) -> Result<Self, Refusal> {
        let [a, b] = editor.span().ok_or("Select an edge, or the two ends of a length, first")?;
        let length = if scales_project && !editor.is_metric() { 1.0 } else { editor.measured(a.distance(b)) };
        Ok(Self { scales_project, start, first_length: length, length })
    }
}

impl ToolState for Dial {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]) {
        let turns = (cursor - self.start).dot(editor.viewpoint().middle().right())
            / editor.length_at(self.start, 1.0);
        let to_three_figures = format!("{:.2e}", self.first_length * DIAL_RANGE.powf(turns)).parse();
        self.length = match amounts.first() {
            Some(&metres) if self.scales_project => metres,
            Some(&length) => editor.measured(length),
            None => to_three_figures.unwrap_or(self.first_length),
        };
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        if self.scales_project {
            editor.scale_project(self.length)
        } else {
            editor.set_edge_length(self.length)
        }
    }

    fn preview(&self, editor: &Editor) -> Preview {
        let readout = match self.scales_project {
            true => format!("{} m", self.length),
            false => editor.length_text(self.length / editor.measured(1.0)),
        };
        Preview { readout: Some(readout), ..Preview::default() }
    }

    fn hint(&self) -> &'static str {
        match self.scales_project {
            true => {
                "This scales the whole project. Type the true length and press Enter, or move sideways and click"
            }
            false => {
                "Type the edge's length and press Enter, or move sideways and click. Its first end stays"
            }
        }
    }

    fn quantity(&self) -> Option<Quantity> {
        Some(if self.scales_project { Quantity::TrueLength } else { Quantity::Length })
    }
}
