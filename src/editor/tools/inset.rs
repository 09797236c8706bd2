//! Insetting the selected faces by how far the cursor has gone.

use glam::DVec3;

use super::{Preview, Quantity, ToolState};
use crate::editor::{Editor, Outcome};
use crate::proxy::{Inset, Refusal};

#[derive(Debug)]
pub(super) struct Insetting {
    inset: Inset,
    middle: DVec3,
    start: DVec3,
    width: f64,
}

impl Insetting {
    pub fn begin(editor: &Editor, start: DVec3) -> Result<Self, Refusal> {
        let inset = Inset::of(&editor.proxy, &editor.selected_faces()?)?;
        Ok(Self { inset, middle: editor.helper().map_or(start, |helper| helper.centre), start, width: 0.0 })
    }
}

impl ToolState for Insetting {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, amounts: &[f64]) {
        let travel = editor.length_at(self.middle, editor.residual(self.start, editor.hands.flat)(cursor));
        self.width = amounts.first().copied().unwrap_or(if travel.is_finite() { travel } else { 0.0 });
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        let faces = self.inset.apply(&mut editor.proxy, self.width)?;
        editor.select_faces(&faces);
        Ok(format!("Inset by {}", editor.length_text(self.width)))
    }

    fn preview(&self, editor: &Editor) -> Preview {
        Preview {
            strokes: self.inset.edges(&editor.proxy, self.width),
            readout: Some(editor.length_text(self.width)),
            ..Preview::default()
        }
    }

    fn hint(&self) -> &'static str {
        "Move to widen the rim and click, or type its width and press Enter"
    }

    fn quantity(&self) -> Option<Quantity> {
        Some(Quantity::Length)
    }
}
