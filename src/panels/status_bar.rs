//! What the station has to say, and how far its work is.

use egui::{Align, Label, Layout, ProgressBar, Rect, RichText, Ui};

use super::{Notice, Outbox, Request, Status, theme};
use crate::progress::Stage;

pub(super) fn show(ui: &mut Ui, status: &Status, outbox: &mut Outbox) {
    ui.add_space(2.0);
    ui.horizontal(|ui| match &status.work {
        Some(stage) => progress(ui, stage, outbox),
        None => line(ui, &status.message, status.is_refusal),
    });
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(&status.summary);
            if status.is_drawing {
                ui.colored_label(theme::ACCENT, "Drawing…");
            }
            let alerts = status.alerts.join("  ·  ").replace('\t', ": ");
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(alerts).color(theme::ACCENT)).truncate());
            });
        });
    });
}

fn line(ui: &mut Ui, text: &str, is_refusal: bool) {
    let (highlighted, rest) = text.split_once('\t').unwrap_or(("", text));
    if !highlighted.is_empty() {
        ui.colored_label(theme::ACCENT, highlighted);
    }
    let colour = if is_refusal { theme::TROUBLE } else { ui.visuals().text_color() };
    ui.add(Label::new(RichText::new(rest).color(colour)).truncate());
}

pub(super) fn progress(ui: &mut Ui, Stage { task, done, total }: &Stage, outbox: &mut Outbox) {
    if ui.button("Stop").clicked() {
        outbox.requests.push(Request::Stop);
    }
    ui.add(
        ProgressBar::new(*done as f32 / (*total).max(1) as f32)
            .desired_width(200.0)
            .desired_height(10.0)
            .fill(theme::ACCENT),
    );
    ui.label(if *total == 0 { format!("{task}…") } else { format!("{task}: {done} of {total}") });
}

pub(super) fn notice_text(notice: &Notice) -> RichText {
    if notice.is_failure {
        RichText::new(&notice.text).color(theme::TROUBLE)
    } else {
        RichText::new(&notice.text)
    }
}

/// It stays until it has been read, since a task may end while the modeler is away.
pub(super) fn show_notice(ui: &mut Ui, notice: &mut Option<Notice>, scene: Rect) {
    let Some(text) = notice.as_ref().map(notice_text) else { return };
    let area = egui::Area::new(egui::Id::unique("notice"))
        .pivot(egui::Align2::RIGHT_TOP)
        .fixed_pos(scene.right_top() + egui::vec2(-8.0, 8.0));
    area.show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.set_max_width(360.0);
            egui::ScrollArea::vertical().max_height(240.0).show(ui, |ui| ui.label(text));
            notice.take_if(|_| ui.button("Close").clicked());
        });
    });
}
