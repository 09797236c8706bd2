//! Devices, read into [`Hands`](crate::editor::Hands).

mod controllers;
mod gamepad;
mod keys;
mod navigation;
mod pointer;
mod prompt;
mod props;
mod reach;
mod recording;
mod registration;
mod room;
mod setup;

pub(crate) use controllers::{Controllers, Hand};
pub(crate) use gamepad::Gamepad;
pub use gamepad::gamepads;
pub(crate) use keys::{chord_of, command_for, shortcut_of};
pub(crate) use navigation::Navigator;
pub(crate) use pointer::{Aim, Pointer};
pub(crate) use prompt::{Prompt, Typed, parse_amount};
pub(crate) use props::Props;
pub(crate) use recording::{HandsRecorder, read_hands};
pub(crate) use registration::Registration;
pub(crate) use room::Room;
pub use setup::Setup;
