//! The window that explains the mouse, the keys and whatever else is at hand.

use egui::{Grid, Rect, Ui};

use super::{Outbox, theme};
use crate::editor::{Command, Control};

/// Each line of a help is an input, a tab, and what that does.
pub(super) fn show(ui: &mut Ui, helps: &[&str], scene: Rect, outbox: &mut Outbox) {
    if helps.is_empty() {
        return;
    }
    let mut is_open = true;
    let window = egui::Window::new("Mouse and keys").open(&mut is_open).collapsible(false).resizable(false);
    window.default_pos(scene.min + egui::vec2(8.0, 8.0)).show(ui.ctx(), |ui| {
        Grid::new("help").spacing([14.0, 1.0]).show(ui, |ui| {
            for line in helps.join("\n\t\n").lines() {
                let (input, effect) = line.split_once('\t').unwrap_or_default();
                ui.colored_label(theme::ACCENT, input);
                ui.label(effect);
                ui.end_row();
            }
        });
    });
    if !is_open {
        outbox.send(Command::View(Control::Help));
    }
}
