//! Gamepads, which may come and go at any time. All of them steer one pointer.

use gilrs::{Axis, Button, EventType, Gilrs};
use glam::DVec2;

use crate::editor::{Buttons, Command, Control};

/// The names of the gamepads that are plugged in.
pub fn gamepads() -> Vec<String> {
    Gilrs::new().map_or(vec![], |pads| pads.gamepads().map(|(_, pad)| pad.name().to_owned()).collect())
}

pub(crate) struct Gamepad {
    /// Nothing on a system that has no gamepad interface.
    pads: Option<Gilrs>,
    pub state: PadState,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct PadState {
    /// The left stick and the right, with y down.
    sticks: [DVec2; 2],
    pub pinch: bool,
    pub buttons: Buttons,
}

impl PadState {
    /// Squared, so that a slight tilt aims at a pixel and a full one crosses the picture.
    pub fn sticks(&self) -> [DVec2; 2] {
        self.sticks.map(|stick| stick * stick.length())
    }

    /// Notes an event, and returns the command that it asks for.
    fn note(&mut self, event: EventType) -> Option<Command> {
        let (button, is_down) = match event {
            EventType::ButtonPressed(button, _) => (button, true),
            EventType::ButtonReleased(button, _) => (button, false),
            EventType::AxisChanged(axis, value, _) => {
                match (axis, f64::from(value)) {
                    (Axis::LeftStickX, value) => self.sticks[0].x = value,
                    (Axis::LeftStickY, value) => self.sticks[0].y = -value,
                    (Axis::RightStickX, value) => self.sticks[1].x = value,
                    (Axis::RightStickY, value) => self.sticks[1].y = -value,
                    _ => {}
                }
                return None;
            }
            // A pulled plug stops the pointer, and is no release.
            EventType::Disconnected => {
                *self = Self { pinch: self.pinch, ..Self::default() };
                return None;
            }
            _ => return None,
        };
        match button {
            Button::South | Button::RightTrigger2 => self.pinch = is_down,
            Button::LeftTrigger => self.buttons.left = is_down,
            Button::RightTrigger => self.buttons.middle = is_down,
            _ => {}
        }
        command_of(button).filter(|_| is_down)
    }
}

fn command_of(button: Button) -> Option<Command> {
    Some(match button {
        Button::East => Command::Cancel,
        Button::West => Command::Menu,
        Button::North => Command::CreateFaces,
        Button::DPadLeft => Command::Browse(-1),
        Button::DPadRight => Command::Browse(1),
        Button::DPadDown => Command::Undo,
        Button::DPadUp => Command::Redo,
        Button::Start => Command::View(Control::NextPicture),
        Button::Select => Command::Snapping,
        _ => return None,
    })
}

impl Default for Gamepad {
    fn default() -> Self {
        Self { pads: Gilrs::new().ok(), state: PadState::default() }
    }
}

impl Gamepad {
    /// Takes in one event, if one is waiting, and returns its command, if it has one.
    pub fn poll(&mut self) -> Option<Option<Command>> {
        let event = self.pads.as_mut()?.next_event()?.event;
        Some(self.state.note(event))
    }

    pub fn is_connected(&self) -> bool {
        self.pads.as_ref().is_some_and(|pads| pads.gamepads().next().is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pulled_plug_holds_the_drag() {
        let mut state = PadState { sticks: [DVec2::X; 2], pinch: true, ..PadState::default() };
        assert_eq!(state.note(EventType::Disconnected), None);
        assert_eq!((state.sticks(), state.pinch), ([DVec2::ZERO; 2], true));
    }
}
