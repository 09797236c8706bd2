//! Devices, read into [`Hands`](crate::editor::Hands).

mod controllers;
mod flight;
mod gamepad;
mod keys;
mod pointer;
mod prompt;
mod props;
mod reach;
mod recording;
mod registration;
mod room;
mod setup;

pub(crate) use controllers::{Controllers, Hand};
pub(crate) use flight::Flight;
pub(crate) use gamepad::Gamepad;
pub use gamepad::gamepads;
pub(crate) use keys::command_for;
pub(crate) use pointer::{Aim, Pointer};
pub(crate) use prompt::Prompt;
pub(crate) use props::Props;
pub(crate) use recording::{HandsRecorder, read_hands};
pub(crate) use registration::Registration;
pub(crate) use room::Room;
pub use setup::Setup;
