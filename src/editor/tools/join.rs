//! Joining two ends of bars by a click on each.

use glam::DVec3;

use super::{Next, Preview, ToolState};
use crate::editor::snapping::Snap;
use crate::editor::{Editor, Outcome};
use crate::impossible::join;
use crate::proxy::{BarEnd, Refusal};

/// How far from an end the cursor may look to be, in thicknesses of the bar.
const REACH: f64 = 2.0;

#[derive(Debug)]
pub(super) struct Joining {
    ends: Vec<BarEnd>,
    first: Option<usize>,
    hovered: Option<usize>,
    /// The view range that a click would give, or why it would be refused.
    forecast: Option<String>,
}

impl Joining {
    pub fn begin(editor: &Editor) -> Result<Self, Refusal> {
        let ends = editor.proxy.figures_alone().free_ends();
        if ends.len() < 2 {
            return Err("There are no two free ends of painted bars. Figure > Draw bars makes some".into());
        }
        Ok(Self { ends, first: None, hovered: None, forecast: None })
    }

    fn places(&self) -> Option<[DVec3; 2]> {
        Some([self.first?, self.hovered?].map(|end| self.ends[end].centre))
    }
}

impl ToolState for Joining {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, _: &[f64]) {
        // Ends that are to be joined are often seen in one place, so the first is no longer offered.
        let sight = (cursor - editor.sight_origin()).normalize();
        let miss = |&index: &usize| {
            let end = &self.ends[index];
            (end.centre - cursor).reject_from_normalized(sight).length() / end.thickness()
        };
        let others = (0..self.ends.len()).filter(|&index| Some(index) != self.first);
        let hovered = others.min_by(|a, b| miss(a).total_cmp(&miss(b))).filter(|index| miss(index) < REACH);
        if hovered == std::mem::replace(&mut self.hovered, hovered) {
            return;
        }
        self.forecast = self.places().map(|places| {
            match join(&mut editor.proxy.figures_alone(), places, editor.sight_origin(), editor.up()) {
                Ok(span) => format!("would hold {span}"),
                Err(_) => "cannot be joined; a click says why".into(),
            }
        });
    }

    fn press(&mut self, editor: &mut Editor, _: DVec3) -> Next {
        match (self.first, self.hovered) {
            (_, None) => editor.refuse("There is no free end there. The free ends have dots"),
            (None, Some(_)) => self.first = self.hovered.take(),
            (Some(_), Some(_)) => return Next::Finish,
        }
        Next::Continue
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        let places = self.places().ok_or("A join takes a click on each of two ends")?;
        let eye = editor.sight_origin();
        let up = editor.up();
        let span =
            join(&mut editor.proxy, places, eye, up).map_err(|cause| format!("Not joined: {cause}"))?;
        editor.selection = Default::default();
        Ok(format!("Joined. It holds {span}"))
    }

    fn preview(&self, _: &Editor) -> Preview {
        Preview {
            strokes: self.places().into_iter().collect(),
            dots: self.ends.iter().map(|end| end.centre).collect(),
            snap: self.hovered.map(|end| Snap { point: self.ends[end].centre, target: "the end of a bar" }),
            readout: self.forecast.clone(),
        }
    }

    fn hint(&self) -> &'static str {
        self.first.map_or("Click the end of a bar", |_| "Click the end that it is to meet")
    }
}
