//! What the window shows while no project is open.

use std::path::PathBuf;

use egui::{Button, CentralPanel, Rect, RichText, Ui, UiBuilder};

use super::dialogs::{Dialog, Purpose};
use super::{Notice, Outbox, Request, status_bar, theme};
use crate::progress::Stage;

const WIDTH: f32 = 560.0;

pub(super) fn show(
    ui: &mut Ui,
    recent: &[PathBuf],
    work: Option<&Stage>,
    notice: Option<&Notice>,
    outbox: &mut Outbox,
) {
    CentralPanel::default_margins().show(ui, |ui| {
        let whole = ui.max_rect();
        let margins = egui::vec2(((whole.width() - WIDTH) / 2.0).max(0.0), 0.1 * whole.height());
        let column = Rect::from_min_max(whole.min + margins, whole.max - margins * egui::vec2(1.0, 0.0));
        ui.scope_builder(UiBuilder::new().max_rect(column), |ui| {
            ui.label(RichText::new("Vergence").size(36.0).color(theme::ACCENT));
            ui.weak("From a video of a place to an exact model of it");
            ui.add_space(22.0);
            ui.add_enabled_ui(work.is_none(), |ui| choices(ui, outbox));
            ui.add_space(12.0);
            match (work, notice) {
                (Some(stage), _) => _ = ui.horizontal(|ui| status_bar::progress(ui, stage, outbox)),
                (None, Some(notice)) => _ = ui.label(status_bar::notice_text(notice)),
                (None, None) => {
                    _ = ui.weak("You can also drop a video, a folder of photos or a project on this window.")
                }
            }
            ui.add_space(12.0);
            ui.add_enabled_ui(work.is_none(), |ui| recent_projects(ui, recent, outbox));
        });
    });
}

fn wide(ui: &mut Ui, button: Button, height: f32) -> bool {
    ui.add(button.truncate().min_size(egui::vec2(ui.available_width(), height))).clicked()
}

fn choices(ui: &mut Ui, outbox: &mut Outbox) {
    ui.spacing_mut().item_spacing.y = 6.0;
    ui.spacing_mut().button_padding.x = 14.0;
    let choices = [
        ("Import a video or photos…", "Ctrl+N", Purpose::Import),
        ("Open a project…", "Ctrl+O", Purpose::Open),
        ("Try the demo street…", "Ctrl+D", Purpose::Demo),
    ];
    for (name, chord, purpose) in choices {
        if wide(ui, Button::new(RichText::new(name).size(16.0)).shortcut_text(chord), 44.0) {
            outbox.dialog = Some(Dialog::new(purpose, None));
        }
    }
    if wide(ui, Button::new("Watch motion capture…").shortcut_text("Ctrl+T"), 26.0) {
        outbox.tracking.toggle();
    }
}

fn recent_projects(ui: &mut Ui, recent: &[PathBuf], outbox: &mut Outbox) {
    if !recent.is_empty() {
        theme::heading(ui, "Recent projects");
    }
    for folder in recent {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let place = RichText::new(folder.with_file_name("").display().to_string()).weak();
        if wide(ui, Button::new((&*name, egui::Atom::grow(), place)).frame_when_inactive(false), 24.0) {
            outbox.requests.push(Request::Open(folder.clone()));
        }
    }
}
