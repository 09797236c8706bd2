//! What is drawn over a picture: strokes in the scene, text, and the interface around it.

mod panels;
mod strokes;
mod text;

pub(crate) use panels::{Painting, PanelPainter};
pub(super) use strokes::Strokes;
pub(super) use text::Text;
