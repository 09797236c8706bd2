//! What is drawn over a picture: strokes in the scene, and text.

mod strokes;
mod text;

pub(super) use strokes::Strokes;
pub(super) use text::Text;
