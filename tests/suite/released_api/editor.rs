//! `vergence::editor`, as released.

use std::fmt::Debug;

use glam::DVec3;
use serde::Serialize;
use serde::de::DeserializeOwned;
use vergence::editor::{Buttons, Command, Control, Editor, Hands, Tool};
use vergence::{capture, geometry, proxy};

fn has_command(_: Command) {
    implements!(Command: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: fn(proxy::Primitive) -> Command = Command::Add;
    let _: fn(Tool) -> Command = Command::Begin;
    let _: fn(u8) -> Command = Command::Axis;
    let _: fn(String) -> Command = Command::NamePart;
    let _: fn(f64) -> Command = Command::SetLength;
    let _: fn(isize) -> Command = Command::Browse;
    let _: fn(usize) -> Command = Command::GoTo;
    let _: fn(Control) -> Command = Command::View;
    let _ = [
        Command::AddVertex,
        Command::CreateFaces,
        Command::Delete,
        Command::Confirm,
        Command::Merge,
        Command::Split,
        Command::Refine,
        Command::StopRefining,
        Command::Flip,
        Command::DialLength,
        Command::SelectAll,
        Command::SelectLinked,
        Command::Snapping,
        Command::Illusions,
        Command::KeepInRange,
        Command::Menu,
        Command::Cancel,
        Command::Undo,
        Command::Redo,
    ];
}

fn has_control(_: Control) {
    implements!(Control: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + Serialize + DeserializeOwned);
    let _: fn(i8) -> Control = Control::Converge;
    let _ = [
        Control::NextPicture,
        Control::Wireframe,
        Control::Points,
        Control::Loupe,
        Control::Help,
        Control::TestCard,
        Control::Discarded,
        Control::KeepLess,
        Control::KeepMore,
        Control::NextStereo,
        Control::SwapEyes,
        Control::FullScreen,
        Control::Fly,
        Control::Recentre,
        Control::Quit,
    ];
}

fn has_tool(_: Tool) {
    implements!(Tool: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + Serialize + DeserializeOwned);
    let _ = [Tool::Move, Tool::Duplicate, Tool::Extrude, Tool::Rotate, Tool::Scale];
}

fn has_buttons(it: Buttons) {
    implements!(Buttons: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq);
    let _: &bool = &it.left;
    let _: &bool = &it.middle;
    let _: &bool = &it.right;
    let Buttons { left: _, middle: _, right: _ } = it;
}

fn has_hands(it: Hands) {
    implements!(Hands: Send + Sync + Clone + Debug + Default + PartialEq);
    let _: &f64 = &it.time;
    let _: &Option<DVec3> = &it.cursor;
    let _: &bool = &it.flat;
    let _: &bool = &it.right_eye;
    let _: &bool = &it.pinch;
    let _: &Buttons = &it.buttons;
    let _: &f64 = &it.head_yaw;
    let _: &Option<geometry::Rigid> = &it.walker;
    let _: &Vec<Command> = &it.commands;
}

fn has_editor(_: Editor) {
    implements!(Editor: Send + Sync + Debug);
    let _: fn(&Editor) -> bool = Editor::is_snapping;
    let _: fn(&mut Editor, &Hands) = Editor::update;
    let _: fn(&Editor) -> &proxy::Proxy = Editor::proxy;
    let _: fn(&Editor) -> &[u32] = Editor::selection;
    let _: fn(&Editor) -> &capture::Viewpoint = Editor::viewpoint;
    let _: fn(&Editor) -> (usize, usize) = Editor::position;
    let _: fn(&Editor) -> &str = Editor::message;
}
