//! What each key does. Where Blender has a key for an operation, it is the same.

use winit::keyboard::{Key, KeyLocation, ModifiersState, NamedKey};

use crate::editor::Command::{self, *};
use crate::editor::{Control, PathCommand, SelectMode, Tool};

/// The first of a command's chords is the one that menus show.
static KEYS: &[(&str, Command)] = &[
    ("Ctrl+Z", Undo),
    ("Ctrl+Shift+Z", Redo),
    ("Ctrl+Y", Redo),
    ("Enter", Confirm),
    ("Esc", Cancel),
    ("Space", Menu),
    ("Shift+A", Menu),
    ("Shift+Tab", Snapping),
    ("X", Delete),
    ("Delete", Delete),
    ("Backspace", Delete),
    ("F2", NamePart(String::new())),
    ("P", NamePart(String::new())),
    // Figures
    ("I", Illusions),
    ("Shift+I", KeepInRange),
    ("Alt+B", Begin(Tool::Bars)),
    ("Alt+J", Begin(Tool::Join)),
    ("End", DropToFloor),
    // Selecting
    ("A", SelectAll),
    ("Ctrl+A", SelectAll),
    ("Alt+A", SelectNone),
    ("Ctrl+I", Invert),
    ("L", SelectLinked),
    ("Ctrl+L", SelectLinked),
    ("Ctrl++", Grow),
    ("Ctrl+=", Grow),
    ("Ctrl+-", Shrink),
    ("1", Mode(SelectMode::Vertices)),
    ("2", Mode(SelectMode::Edges)),
    ("3", Mode(SelectMode::Faces)),
    ("Q", PutDown),
    ("Shift+B", Ready(Tool::BoxSelect)),
    ("Shift+L", Ready(Tool::Lasso)),
    ("Shift+C", Ready(Tool::Brush)),
    ("Ctrl+H", Hide),
    ("Shift+H", HideOthers),
    ("Alt+H", Reveal),
    // Modeling
    ("N", AddVertex),
    ("F", CreateFaces),
    ("Shift+R", Begin(Tool::Rectangle)),
    ("Shift+N", Begin(Tool::Curve)),
    ("G", Begin(Tool::Move)),
    ("R", Begin(Tool::Rotate)),
    ("S", Begin(Tool::Scale)),
    ("Shift+D", Begin(Tool::Duplicate)),
    ("E", Begin(Tool::Extrude)),
    ("Shift+E", Begin(Tool::PushPull)),
    ("U", Begin(Tool::Inset)),
    ("Shift+K", Begin(Tool::Knife)),
    ("J", Begin(Tool::EdgeLength)),
    ("Shift+F", Flatten),
    ("Shift+Q", MakeSquare),
    ("Shift+X", CutHole),
    ("Alt+F", FillHoles),
    ("M", Merge),
    ("K", Split),
    ("Alt+N", Flip),
    ("T", Refine),
    ("Shift+T", Fit),
    ("Shift+O", Orient),
    ("Shift+W", Begin(Tool::WorkPlaneOnWall)),
    ("Alt+W", NoWorkPlane),
    ("=", DialLength),
    ("Shift+M", Ready(Tool::Mask)),
    ("Shift+P", SwitchPhoto),
    // Looking
    ("Left", Browse(-1)),
    ("Right", Browse(1)),
    ("Page Up", Browse(-10)),
    ("Page Down", Browse(10)),
    ("B", SecondEye),
    ("Z", View(Control::NextPicture)),
    ("W", View(Control::Wireframe)),
    ("O", View(Control::Points)),
    ("C", View(Control::Loupe)),
    ("D", View(Control::Discarded)),
    (",", View(Control::KeepLess)),
    (".", View(Control::KeepMore)),
    ("[", View(Control::Converge(-1))),
    ("]", View(Control::Converge(1))),
    ("+", View(Control::Zoom(3))),
    ("-", View(Control::Zoom(-3))),
    ("V", View(Control::FrameSelection)),
    ("Numpad .", View(Control::FrameSelection)),
    ("7", View(Control::Top)),
    ("8", View(Control::Front)),
    ("Numpad 1", View(Control::Front)),
    ("9", View(Control::Side)),
    ("Numpad 3", View(Control::Side)),
    ("0", View(Control::WholePhoto)),
    ("Tab", View(Control::Fly)),
    ("Ctrl+K", Path(PathCommand::AddKey)),
    ("Ctrl+P", View(Control::PlayPath)),
    ("Home", View(Control::Recentre)),
    ("H", View(Control::Interface)),
    ("F1", View(Control::Help)),
    ("?", View(Control::Help)),
    ("F5", View(Control::NextStereo)),
    ("F6", View(Control::SwapEyes)),
    ("F7", View(Control::TestCard)),
    ("F11", View(Control::FullScreen)),
    ("Ctrl+Q", View(Control::Quit)),
];

pub(crate) fn shortcut_of(command: &Command) -> Option<&'static str> {
    KEYS.iter().find(|(_, its_command)| its_command == command).map(|&(chord, _)| chord)
}

/// A key with its modifiers, as the table has it. Shift does not count where it only reaches a digit or a sign.
pub(crate) fn chord_of(key: &Key, modifiers: ModifiersState) -> Option<String> {
    let name = match key {
        Key::Character(text) => text.to_uppercase(),
        Key::Named(NamedKey::Escape) => "Esc".into(),
        Key::Named(NamedKey::ArrowLeft) => "Left".into(),
        Key::Named(NamedKey::ArrowRight) => "Right".into(),
        Key::Named(NamedKey::PageUp) => "Page Up".into(),
        Key::Named(NamedKey::PageDown) => "Page Down".into(),
        Key::Named(named) => format!("{named:?}"),
        _ => return None,
    };
    let held = [
        (modifiers.control_key() || modifiers.super_key(), "Ctrl+"),
        (modifiers.alt_key(), "Alt+"),
        (modifiers.shift_key() && name.starts_with(char::is_alphabetic), "Shift+"),
    ];
    Some(
        held.into_iter().filter_map(|(is_held, prefix)| is_held.then_some(prefix)).collect::<String>()
            + &name,
    )
}

/// With `has_tool`, a tool is at work: X, Y and Z name axes, and no stray digit or sign ends it.
pub(crate) fn command_for(chord: &str, location: KeyLocation, has_tool: bool) -> Option<Command> {
    let find =
        |chord: &str| KEYS.iter().find(|(known, _)| *known == chord).map(|(_, command)| command.clone());
    let on_numpad = (location == KeyLocation::Numpad).then(|| find(&format!("Numpad {chord}"))).flatten();
    match chord {
        "X" | "Y" | "Z" if has_tool => Some(Axis(chord.as_bytes()[0] - b'X')),
        "1" | "2" | "3" | "," | "." | "Backspace" if has_tool => on_numpad,
        _ => on_numpad.or_else(|| find(chord)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_chord_is_given_twice() {
        let chords: std::collections::HashSet<_> = KEYS.iter().map(|(chord, _)| chord).collect();
        assert_eq!(chords.len(), KEYS.len());
    }
}
