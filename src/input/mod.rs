//! Devices, read into [`Hands`](crate::editor::Hands).

mod flight;
mod keys;
mod pointer;
mod props;
mod recording;
mod setup;

pub(crate) use flight::Flight;
pub(crate) use keys::{Action, Control, action_for};
pub(crate) use pointer::{Aim, Pointer};
pub(crate) use props::Props;
pub(crate) use recording::{HandsRecorder, read_hands};
pub use setup::Setup;
