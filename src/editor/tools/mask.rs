//! Leaving things out of the photos: painting a mask, and switching a photo off.

use glam::DVec3;

use super::select::brush_outline;
use super::{Next, Preview, ToolState};
use crate::editor::marquee::BRUSH;
use crate::editor::{Editor, Outcome};
use crate::formats::masks::MaskStroke;
use crate::proxy::Refusal;

pub(super) const HINT: &str = "Paint over what to leave out of this photo. Ctrl brings it back, \
    zooming sizes the brush, and Esc puts it down";
const NO_PHOTO: &str = "Go to a photo first; 0 returns to the last one";

#[derive(Debug)]
pub(super) struct MaskBrush {
    view: usize,
    /// Empty until the pinch closes.
    path: Vec<DVec3>,
    cursor: DVec3,
    restores: bool,
}

impl MaskBrush {
    pub fn begin(editor: &Editor, cursor: DVec3) -> Result<Self, Refusal> {
        let view = editor.photo().ok_or(NO_PHOTO)?;
        if !editor.capture().photo_folder.is_dir() {
            return Err("This project has no whole photos; paint in the one that it was packed from".into());
        }
        Ok(Self { view, path: vec![], cursor, restores: false })
    }
}

impl ToolState for MaskBrush {
    fn follow(&mut self, editor: &mut Editor, cursor: DVec3, _: &[f64]) {
        self.cursor = cursor;
        if self.path.last().is_some_and(|&last| editor.residual(last, true)(cursor) > BRUSH / 4.0) {
            self.path.push(cursor);
        }
    }

    fn press(&mut self, editor: &mut Editor, cursor: DVec3) -> Next {
        self.path = vec![cursor];
        self.restores = editor.hands.buttons.middle;
        Next::Continue
    }

    fn release(&mut self, _: &mut Editor, _: bool) -> Next {
        Next::Finish
    }

    fn finish(self: Box<Self>, editor: &mut Editor) -> Outcome {
        let view = &editor.capture().views[self.view];
        let width = f64::from(view.camera.lens.size.x);
        let pixels = self
            .path
            .iter()
            .chain(self.path.first().map(|_| &self.cursor))
            .filter_map(|&point| view.camera.project(point));
        let stroke = MaskStroke {
            radius: (BRUSH / editor.magnification() * view.camera.lens.focal.x / width) as f32,
            restores: self.restores,
            path: pixels.map(|pixel| (pixel / width).as_vec2()).collect(),
        };
        if stroke.path.is_empty() {
            return Err("Paint inside the photo".into());
        }
        let name = view.name.clone();
        editor.proxy.edit_photo(&name, |edit| edit.strokes.push(stroke));
        Ok(format!("{} {name}", if self.restores { "Brought back a part of" } else { "Masked a part of" }))
    }

    fn preview(&self, editor: &Editor) -> Preview {
        let dabs = self.path.iter().step_by(3).chain([&self.cursor]);
        Preview { strokes: dabs.flat_map(|&dab| brush_outline(editor, dab)).collect(), ..Preview::default() }
    }

    fn hint(&self) -> &'static str {
        HINT
    }
}

impl Editor {
    pub(in crate::editor) fn switch_photo(&mut self) -> Outcome {
        let view = self.photo().ok_or(NO_PHOTO)?;
        let capture = self.shared_capture();
        let was_on = capture.is_on(view);
        if was_on && !(0..capture.views.len()).any(|other| other != view && capture.is_on(other)) {
            return Err("That is the last photo that is on".into());
        }
        let name = &capture.views[view].name;
        self.proxy.edit_photo(name, |edit| edit.off = was_on);
        Ok(format!(
            "{name} is switched {}",
            if was_on { "off: it is no longer blended, matched or baked" } else { "on" }
        ))
    }
}
