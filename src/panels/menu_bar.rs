//! The menus, which show the same commands as the radial one, and their keys.

use std::path::Path;

use egui::{Button, MenuBar, Ui};

use super::dialogs::{Dialog, Purpose};
use super::{Modeling, Outbox, Request, Task};
use crate::editor::{Command, Control, Entry, Group, MENU_BAR};
use crate::input::shortcut_of;

#[derive(Clone, Copy)]
enum Action {
    Asks(Purpose),
    RefinePoses,
    Rank,
    Tracking,
    Close,
}

struct FileItem {
    name: &'static str,
    chord: &'static str,
    action: Action,
}

const FILE_MENU: [FileItem; 14] = [
    FileItem { name: "Open a project…", chord: "Ctrl+O", action: Action::Asks(Purpose::Open) },
    FileItem { name: "Import a video or photos…", chord: "Ctrl+N", action: Action::Asks(Purpose::Import) },
    FileItem { name: "Make the demo street…", chord: "Ctrl+D", action: Action::Asks(Purpose::Demo) },
    FileItem { name: "Append a mesh…", chord: "", action: Action::Asks(Purpose::Append) },
    FileItem { name: "Export the mesh…", chord: "Ctrl+E", action: Action::Asks(Purpose::ExportMesh) },
    FileItem { name: "Export the cameras…", chord: "", action: Action::Asks(Purpose::ExportCameras) },
    FileItem { name: "Bake a textured mesh…", chord: "Ctrl+B", action: Action::Asks(Purpose::Bake) },
    FileItem { name: "Refine the poses on the photos", chord: "", action: Action::RefinePoses },
    FileItem { name: "Rank the photos, to keep fewer", chord: "", action: Action::Rank },
    FileItem {
        name: "Export the scene…", chord: "Ctrl+Shift+E", action: Action::Asks(Purpose::ExportScene)
    },
    FileItem { name: "Render the camera path…", chord: "Ctrl+R", action: Action::Asks(Purpose::Film) },
    FileItem { name: "Publish a web page…", chord: "Ctrl+Shift+P", action: Action::Asks(Purpose::Publish) },
    FileItem { name: "Watch motion capture…", chord: "Ctrl+T", action: Action::Tracking },
    FileItem { name: "Close the project", chord: "Ctrl+W", action: Action::Close },
];

fn act(action: Action, folder: Option<&Path>, outbox: &mut Outbox) {
    match action {
        Action::Asks(purpose) => outbox.dialog = Some(Dialog::new(purpose, folder)),
        Action::RefinePoses => outbox.requests.push(Request::Start(Task::RefinePoses)),
        Action::Rank => outbox.requests.push(Request::Start(Task::Rank)),
        Action::Tracking => outbox.tracking.toggle(),
        Action::Close => outbox.requests.push(Request::StartPage),
    }
}

pub(super) fn take_chord(chord: &str, folder: Option<&Path>, outbox: &mut Outbox) -> bool {
    let needs_no_project = |item: &FileItem| {
        matches!(
            item.action,
            Action::Asks(Purpose::Open | Purpose::Import | Purpose::Demo) | Action::Tracking
        )
    };
    let mut items = FILE_MENU.iter().filter(|item| folder.is_some() || needs_no_project(item));
    items.find(|item| item.chord == chord).map(|item| act(item.action, folder, outbox)).is_some()
}

pub(super) fn show(ui: &mut Ui, modeling: &Modeling, outbox: &mut Outbox) {
    ui.add_space(2.0);
    MenuBar::new().ui(ui, |ui| {
        ui.menu_button("File", |ui| {
            for (index, item) in FILE_MENU.iter().enumerate() {
                if [3, 9, 12].contains(&index) {
                    ui.separator();
                }
                if ui.add(Button::new(item.name).shortcut_text(item.chord)).clicked() {
                    act(item.action, Some(modeling.folder), outbox);
                }
            }
            item(ui, "Quit", &Command::View(Control::Quit), modeling, outbox);
        });
        for (name, group) in MENU_BAR {
            ui.menu_button(name, |ui| items(ui, group, modeling, outbox));
        }
        ui.menu_button("Help", |ui| {
            item(ui, "Mouse and keys", &Command::View(Control::Help), modeling, outbox)
        });
    });
}

fn items(ui: &mut Ui, group: Group, modeling: &Modeling, outbox: &mut Outbox) {
    for (name, entry) in group {
        match entry {
            Entry::Opens(inner) => _ = ui.menu_button(*name, |ui| items(ui, inner, modeling, outbox)),
            Entry::Does(command) => item(ui, name, command, modeling, outbox),
        }
    }
}

fn item(ui: &mut Ui, name: &str, command: &Command, modeling: &Modeling, outbox: &mut Outbox) {
    let proxy = modeling.editor.proxy();
    let is_possible = match command {
        Command::Undo => proxy.can_undo(),
        Command::Redo => proxy.can_redo(),
        _ => true,
    };
    let button = Button::new(name).shortcut_text(shortcut_of(command).unwrap_or_default());
    if ui.add_enabled(is_possible, button.selected((modeling.is_on)(command) == Some(true))).clicked() {
        outbox.send(from_afar(command));
    }
}

/// The pointer is on a button, and not where a tool should begin, so the tool waits for a click in the picture.
pub(super) fn from_afar(command: &Command) -> Command {
    match *command {
        Command::Begin(tool) => Command::Ready(tool),
        _ => command.clone(),
    }
}
