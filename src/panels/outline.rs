//! The list of parts and figures.

use egui::{Button, Ui};

use super::{Outbox, theme};
use crate::editor::{Command, Editor};

pub(super) fn show(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    let proxy = editor.proxy();
    let figures = proxy.figures();
    theme::heading(ui, "Parts");
    let mut plain = proxy.mesh().parts.keys().filter(|name| figures.object_of(name).is_none()).peekable();
    if plain.peek().is_none() {
        ui.weak("Select faces, and give them a name");
    }
    plain.for_each(|name| part(ui, name, editor, outbox));
    if !figures.objects.is_empty() {
        theme::heading(ui, "Figures");
    }
    for (name, object) in &figures.objects {
        egui::CollapsingHeader::new(name).show(ui, |ui| {
            if ui.button("Select all of it").clicked() {
                outbox.send(Command::SelectParts(object.parts.keys().cloned().collect()));
            }
            object.parts.keys().for_each(|name| part(ui, name, editor, outbox));
        });
    }
    if !proxy.hidden().is_empty()
        && ui.button(format!("Reveal {} hidden triangles", proxy.hidden().len())).clicked()
    {
        outbox.send(Command::Reveal);
    }
}

fn part(ui: &mut Ui, name: &str, editor: &Editor, outbox: &mut Outbox) {
    let Some(faces) = editor.proxy().mesh().parts.get(name) else { return };
    ui.horizontal(|ui| {
        if ui.checkbox(&mut !editor.is_part_hidden(faces), "").on_hover_text("Shown").clicked() {
            outbox.send(Command::TogglePart(name.into()));
        }
        let button = Button::selectable(editor.selected_part() == Some(name), name).truncate();
        if ui.add(button).on_hover_text(format!("{} triangles", faces.len())).clicked() {
            outbox.send(Command::SelectParts(vec![name.into()]));
        }
    });
}
