//! The current camera path: its keys, its length, and playing it.

use egui::{ComboBox, Ui};

use super::dialogs::{Dialog, Purpose};
use super::properties::field;
use super::{Modeling, Outbox, Request, theme};
use crate::editor::{Command, Control, PathCommand};
use crate::input::shortcut_of;

fn button(ui: &mut Ui, name: &str, hint: &str, command: Command, outbox: &mut Outbox) {
    let key = shortcut_of(&command).map(|chord| format!(". Key: {chord}")).unwrap_or_default();
    if ui.small_button(name).on_hover_text(format!("{hint}{key}")).clicked() {
        outbox.send(command);
    }
}

pub(super) fn show(ui: &mut Ui, modeling: &Modeling, outbox: &mut Outbox) {
    use Command::{Path, View};
    let editor = modeling.editor;
    theme::heading(ui, "Camera path");
    let Some((name, path)) = editor.current_path() else {
        return button(
            ui,
            "Set a first key here",
            "Begin a fly-through at this view",
            Path(PathCommand::AddKey),
            outbox,
        );
    };
    ui.horizontal(|ui| {
        if let Some(typed) = field(ui, "path name", name, 84.0) {
            outbox.send(Path(PathCommand::Rename(typed)));
        }
        ComboBox::from_id_salt("paths").width(20.0).selected_text("").show_ui(ui, |ui| {
            for other in editor.proxy().paths().keys() {
                if ui.selectable_label(other == name, other).clicked() {
                    outbox.send(Path(PathCommand::Choose(other.clone())));
                }
            }
            ui.separator();
            button(ui, "New path", "Begin another at this view", Path(PathCommand::New), outbox);
        });
        button(ui, "Remove", "Remove the whole path", Path(PathCommand::Remove), outbox);
    });
    for index in 0..path.keys.len() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            button(
                ui,
                &format!("Key {}", index + 1),
                "Fly to it",
                View(Control::GoToKey(index as u16)),
                outbox,
            );
            button(ui, "Move", "Move it to this view", Path(PathCommand::ReplaceKey(index)), outbox);
            button(ui, "Insert", "Put this view before it", Path(PathCommand::InsertKey(index)), outbox);
            button(ui, "×", "Remove it", Path(PathCommand::RemoveKey(index)), outbox);
        });
    }
    let duration = path.duration(editor.up());
    ui.horizontal(|ui| {
        button(ui, "Add a key", "End the path at this view", Path(PathCommand::AddKey), outbox);
        if duration.is_some() {
            let is_playing = (modeling.is_on)(&View(Control::PlayPath)) == Some(true);
            button(
                ui,
                if is_playing { "Stop" } else { "Play" },
                "Preview it",
                View(Control::PlayPath),
                outbox,
            );
            if ui.small_button("Render…").clicked() {
                outbox.dialog = Some(Dialog::new(Purpose::Film, Some(modeling.folder)));
            }
        }
    });
    let Some(seconds) = duration else { return };
    ui.horizontal(|ui| {
        if let Some(typed) = field(ui, "path seconds", &format!("{seconds:.1}"), 40.0) {
            let number = typed.trim().trim_end_matches('s').trim().replace(',', ".");
            match Some(number).filter(|number| !number.is_empty()).map(|number| number.parse()).transpose() {
                Ok(seconds) => outbox.send(Path(PathCommand::Seconds(seconds))),
                Err(_) => {
                    outbox.requests.push(Request::Refuse(format!("`{typed}` is not a number of seconds")))
                }
            }
        }
        ui.label("seconds");
        if ui.checkbox(&mut { path.is_loop }, "Loop").clicked() {
            outbox.send(Path(PathCommand::Loop));
        }
    });
}
