//! What each key does. Where Blender has a key for an operation, it is the same.

use winit::keyboard::{Key, ModifiersState, NamedKey};

use crate::editor::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Edit(Command),
    Control(Control),
}

/// What changes the station's view, and not the project.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Control {
    NextPicture,
    Wireframe,
    Points,
    NextStereo,
    SwapEyes,
    Fly,
    Recentre,
    Help,
    Quit,
}

pub(crate) fn action_for(key: &Key, modifiers: ModifiersState) -> Option<Action> {
    use Action::{Control as View, Edit};
    let command_key = modifiers.control_key() || modifiers.super_key();
    Some(match key {
        Key::Character(letter) => match (letter.to_lowercase().as_str(), command_key) {
            ("z", true) if modifiers.shift_key() => Edit(Command::Redo),
            ("z", true) => Edit(Command::Undo),
            ("y", true) => Edit(Command::Redo),
            ("q", true) => View(Control::Quit),
            ("a", false) if modifiers.alt_key() => Edit(Command::Cancel),
            ("a", _) => Edit(Command::SelectAll),
            ("f", false) => Edit(Command::CreateFaces),
            ("n", false) => Edit(Command::AddVertex),
            ("x", false) => Edit(Command::Delete),
            ("h" | "?", false) => View(Control::Help),
            ("l", false) => View(Control::NextPicture),
            ("p", false) => View(Control::Points),
            ("w", false) => View(Control::Wireframe),
            _ => return None,
        },
        Key::Named(named) => match named {
            NamedKey::ArrowLeft => Edit(Command::Browse(-1)),
            NamedKey::ArrowRight => Edit(Command::Browse(1)),
            NamedKey::PageUp => Edit(Command::Browse(-10)),
            NamedKey::PageDown => Edit(Command::Browse(10)),
            NamedKey::Delete | NamedKey::Backspace => Edit(Command::Delete),
            NamedKey::Escape => Edit(Command::Cancel),
            NamedKey::Tab if !modifiers.alt_key() => View(Control::Fly),
            NamedKey::Home => View(Control::Recentre),
            NamedKey::F1 => View(Control::Help),
            NamedKey::F2 => View(Control::NextStereo),
            NamedKey::F3 => View(Control::SwapEyes),
            _ => return None,
        },
        _ => return None,
    })
}
