//! What the station tells the modeler about the view: where they are, what to do next, and what would strain the eyes.

use glam::UVec2;

use super::ViewState;
use crate::capture::EYE_DISTANCE;
use crate::editor::Editor;
use crate::panels::Status;

impl ViewState {
    /// A warning if the eyes would have to diverge, on a screen that is `width` metres and `pixels` across.
    pub fn divergence(&self, editor: &Editor, width: f64, pixels: UVec2) -> Option<String> {
        let [left, right] = self
            .converged(editor.viewpoint())
            .eyes
            .map(|eye| eye.lens.fitted(self.picture_size(editor)).principal.x);
        let parallax = (right - left) * width / f64::from(self.stereo.eye_size(pixels).x);
        (self.stereo.has_both_eyes() && !self.navigator.is_orthographic() && parallax > EYE_DISTANCE).then(
            || {
                format!(
                    "EYE STRAIN\tfar things are {:.0} mm apart on this screen, wider than the eyes; [ pulls \
                 them in",
                    parallax * 1e3
                )
            },
        )
    }

    /// A warning if both eyes see photos that were taken too far apart.
    pub fn wide_pair(&self, editor: &Editor) -> Option<String> {
        let is_at_pair = !self.navigator.is_free() && !self.is_walking;
        let remedy = if self.is_in_headset { "View > Second eye" } else { "B" };
        (is_at_pair && self.stereo.has_both_eyes() && editor.current_pair().is_too_wide).then(|| {
            format!("WIDE PAIR\thard to fuse in comfort; {remedy} takes the right eye from the lumigraph")
        })
    }

    /// The line that says where the modeler is.
    pub fn summary(&self, editor: &Editor) -> String {
        let (index, count) = editor.position();
        let mesh = editor.proxy().mesh();
        let zoom =
            self.navigator.look.map_or(String::new(), |look| format!(", {:.1}×", look.magnification()));
        let place = match editor.current_pair().photos {
            _ if let Some(playback) = &self.playback => playback.summary(),
            _ if self.is_walking => "walking".to_owned(),
            _ if self.navigator.is_flying() => "flying".to_owned(),
            _ if self.navigator.is_orthographic() => "parallel view".to_owned(),
            _ if self.navigator.is_free() => "free view".to_owned(),
            [None, _] => format!("view {index} of 0-{}{zoom}", count - 1),
            [_, Some(_)] => format!("pair {index} of 0-{}{zoom}", count - 1),
            [_, None] => format!("photo {index} of 0-{}{zoom}", count - 1),
        };
        let facts = [
            Some(place),
            Some(self.shown(editor).1.into()),
            (!self.is_in_headset)
                .then(|| format!("{}{}", self.stereo, if self.swap_eyes { ", swapped" } else { "" })),
            (self.convergence != 0).then(|| format!("convergence {:+}", self.convergence)),
            editor.edits_figures().then(|| "figure mode".into()),
            editor.is_snapping().then(|| "snapping".into()),
            Some(format!("{} vertices, {} faces", mesh.vertices.len(), mesh.faces.len())),
            editor.selected_part().map(|name| format!("part {name}")),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// What to do next, for when the editor has nothing to say.
    pub fn hint(&self, editor: &Editor) -> &'static str {
        match self.navigator.is_free() {
            _ if !self.has_interface() => "",
            _ if self.navigator.is_flying() => {
                "W A S D fly, Q and E sink and rise, a drag looks around, and Tab returns to the photo"
            }
            true => {
                "The middle button orbits, the right one pans, the wheel zooms, and 0 returns to the photo"
            }
            false if editor.proxy().mesh().vertices.is_empty() => {
                "To begin: Level, then Work plane on a wall, then Rectangle. Or Build a proxy, for a dense mesh"
            }
            false => {
                "A click selects, the wheel zooms, the right button pans, and the middle one orbits. F1 lists the keys"
            }
        }
    }
}

/// The status as lines to write over the picture.
pub(super) fn status_text(status: &Status) -> String {
    let work = status
        .work
        .as_ref()
        .filter(|stage| stage.total > 0)
        .map(|stage| format!("{}: {} of {}", stage.task, stage.done, stage.total));
    let lines = status.alerts.iter().chain(&work).chain([&status.message, &status.summary]);
    lines.filter(|line| !line.is_empty()).cloned().collect::<Vec<_>>().join("\n")
}
