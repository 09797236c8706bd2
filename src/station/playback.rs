//! Previewing a camera path: playing it, and drawing it in the scene.

use std::time::Instant;

use glam::{DVec3, UVec2};

use crate::capture::Viewpoint;
use crate::editor::Editor;
use crate::geometry::{Motion, PathKey};
use crate::render::{Mark, Pen};

const VIOLET: [u8; 4] = [205, 150, 255, 255];

pub(super) struct Playback {
    motion: Motion,
    started: Instant,
    /// It is taken once a frame, so that the picture and the status agree.
    seconds: f64,
}

impl Playback {
    pub fn start(editor: &Editor) -> Result<Self, String> {
        let motion =
            editor.current_motion().ok_or("A camera path needs two keys. Ctrl+K sets one where you are")?;
        Ok(Self { motion, started: Instant::now(), seconds: 0.0 })
    }

    /// Follows the clock, and says whether the path has ended.
    pub fn advance(&mut self) -> bool {
        self.seconds = self.started.elapsed().as_secs_f64();
        self.seconds > self.motion.seconds
    }

    /// The eyes are as far apart as those of `pair`.
    pub fn viewpoint(&self, pair: &Viewpoint, size: UVec2) -> Viewpoint {
        Viewpoint::around(&self.motion.camera_at(self.seconds, size), pair.baseline(), pair.screen_depth)
    }

    pub fn summary(&self) -> String {
        format!("playing, {:.1} of {:.1} s", self.seconds, self.motion.seconds)
    }
}

/// The current path's track, and its keys with the way that each looks. What is at the eye is left out, since it would
/// fill the picture.
pub(super) fn path_marks(editor: &Editor) -> Vec<Mark> {
    const PIECES: u32 = 200;
    let Some((_, path)) = editor.current_path() else { return vec![] };
    let eye = editor.viewpoint().middle().centre();
    let is_clear = |point: &DVec3| point.distance(eye) > 0.05 * editor.current_pair().screen_depth;
    let along = |motion: Motion| {
        let place = |step: u32| {
            motion.camera_at(motion.seconds * f64::from(step) / f64::from(PIECES), UVec2::ONE).centre()
        };
        (0..=PIECES).map(place).collect::<Vec<_>>()
    };
    let track = editor.current_motion().map(along).unwrap_or_default();
    let sight = |key: &PathKey| [key.eye, key.eye.lerp(key.target, 0.06)];
    let strokes = track.array_windows().copied().chain(path.keys.iter().map(sight));
    vec![
        Mark {
            pen: Pen::new(VIOLET, 1.6),
            strokes: strokes.filter(|ends| ends.iter().all(is_clear)).collect(),
        },
        Mark::dots(Pen::new(VIOLET, 10.0), path.keys.iter().map(|key| key.eye).filter(is_clear)),
    ]
}
