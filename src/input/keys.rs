//! What each key does. Where Blender has a key for an operation, it is the same.

use winit::keyboard::{Key, ModifiersState, NamedKey};

use crate::editor::{Command, Control, Tool};

/// The command of a key. With `has_tool`, something is following the cursor, and X, Y and Z name axes.
pub(crate) fn command_for(key: &Key, modifiers: ModifiersState, has_tool: bool) -> Option<Command> {
    use Command::*;
    let shift = modifiers.shift_key();
    let alt = modifiers.alt_key();
    Some(match key {
        Key::Character(letter) if modifiers.control_key() || modifiers.super_key() => {
            match letter.to_lowercase().as_str() {
                "z" if !shift => Undo,
                "z" | "y" => Redo,
                "a" => SelectAll,
                "l" => SelectLinked,
                "q" => View(Control::Quit),
                _ => return None,
            }
        }
        Key::Character(letter) => match letter.to_lowercase().as_str() {
            axis @ ("x" | "y" | "z") if has_tool => Axis(axis.as_bytes()[0] - b'x'),
            "a" if shift => Menu,
            "a" if alt => Cancel,
            "a" => SelectAll,
            "b" => SecondEye,
            "c" => View(Control::Loupe),
            "d" if shift => Begin(Tool::Duplicate),
            "d" => View(Control::Discarded),
            "e" => Begin(Tool::Extrude),
            "f" => CreateFaces,
            "g" => Begin(Tool::Move),
            "h" | "?" => View(Control::Help),
            "i" if shift => KeepInRange,
            "i" => Illusions,
            "k" => Split,
            "l" => SelectLinked,
            "m" => Merge,
            "n" if alt => Flip,
            "n" => AddVertex,
            "o" => View(Control::Points),
            "p" => NamePart(String::new()),
            "r" => Begin(Tool::Rotate),
            "s" => Begin(Tool::Scale),
            "t" => Refine,
            "w" => View(Control::Wireframe),
            "x" => Delete,
            "z" => View(Control::NextPicture),
            "," => View(Control::KeepLess),
            "." => View(Control::KeepMore),
            "=" => DialLength,
            "[" => View(Control::Converge(-1)),
            "]" => View(Control::Converge(1)),
            _ => return None,
        },
        Key::Named(named) => match named {
            NamedKey::ArrowLeft => Browse(-1),
            NamedKey::ArrowRight => Browse(1),
            NamedKey::PageUp => Browse(-10),
            NamedKey::PageDown => Browse(10),
            NamedKey::Delete | NamedKey::Backspace => Delete,
            NamedKey::Enter => Confirm,
            NamedKey::Escape => Cancel,
            NamedKey::Space => Menu,
            NamedKey::Tab if shift => Snapping,
            NamedKey::Tab if !alt => View(Control::Fly),
            NamedKey::Home => View(Control::Recentre),
            NamedKey::F1 => View(Control::Help),
            NamedKey::F2 => NamePart(String::new()),
            NamedKey::F5 => View(Control::NextStereo),
            NamedKey::F6 => View(Control::SwapEyes),
            NamedKey::F7 => View(Control::TestCard),
            NamedKey::F11 => View(Control::FullScreen),
            _ => return None,
        },
        _ => return None,
    })
}
