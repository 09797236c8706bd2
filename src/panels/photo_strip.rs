//! The strip of the pairs or photos that can be gone to.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};

use egui::{Color32, ColorImage, Context, Rect, Sense, Stroke, StrokeKind, TextureHandle, Ui};

use super::{Outbox, theme};
use crate::capture::Capture;
use crate::editor::{Command, Editor};

/// The longest side of a small photo, in pixels.
const SIDE: u32 = 192;

struct Decoded {
    view: usize,
    texture: TextureHandle,
}

/// Reads photos on a thread of its own, which ends when this is dropped.
struct Reader {
    wanted: mpsc::Sender<usize>,
    decoded: mpsc::Receiver<Decoded>,
}

impl Reader {
    fn start(capture: Arc<Capture>, context: Context) -> Self {
        let (wanted, views) = mpsc::channel();
        let (deliver, decoded) = mpsc::channel();
        std::thread::spawn(move || {
            // The last that were asked for are the ones still in sight.
            let mut waiting = Vec::new();
            while let Some(view) = waiting.pop().or_else(|| views.recv().ok()) {
                // A photo that cannot be read stays blank here, and the renderer names it.
                if let Ok(photo) = capture.small_photo(view, SIDE) {
                    let image = ColorImage::from_rgb(
                        [photo.width(), photo.height()].map(|side| side as usize),
                        &image::DynamicImage::from(photo).into_rgb8(),
                    );
                    if deliver
                        .send(Decoded {
                            view,
                            texture: context.load_texture("photo", image, Default::default()),
                        })
                        .is_err()
                    {
                        return;
                    }
                    context.request_repaint();
                }
                waiting.extend(views.try_iter());
            }
        });
        Self { wanted, decoded }
    }
}

#[derive(Default)]
pub(super) struct PhotoStrip {
    reader: Option<Reader>,
    /// By view. Nothing while it is being read.
    photos: HashMap<usize, Option<TextureHandle>>,
    /// What it last scrolled to.
    position: Option<(usize, usize)>,
}

impl PhotoStrip {
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
        let reader =
            self.reader.get_or_insert_with(|| Reader::start(editor.shared_capture(), ui.ctx().clone()));
        self.photos.extend(reader.decoded.try_iter().map(|Decoded { view, texture }| (view, Some(texture))));
        let has_moved = self.position.replace(editor.position()) != Some(editor.position());
        let height = ui.available_height() - 6.0;
        ui.add_space(3.0);
        ui.style_mut().always_scroll_the_only_direction = true;
        egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.horizontal(|ui| {
                for (index, viewpoint) in editor.viewpoints().iter().enumerate() {
                    let Some(view) = viewpoint.photos[0] else { continue };
                    let size = viewpoint.eyes[0].lens.size.as_vec2();
                    let (area, response) =
                        ui.allocate_exact_size(egui::vec2(height * size.x / size.y, height), Sense::click());
                    let is_current = index == editor.position().0;
                    if is_current && has_moved {
                        response.scroll_to_me(None);
                    }
                    if ui.is_rect_visible(area) {
                        let photo = self
                            .photos
                            .entry(view)
                            .or_insert_with(|| reader.wanted.send(view).ok().and(None));
                        let label =
                            format!("{index}{}", if editor.capture().is_on(view) { "" } else { " off" });
                        paint(ui, area, photo.as_ref(), label, is_current);
                    }
                    response.context_menu(|ui| {
                        if ui
                            .button(if editor.capture().is_on(view) { "Switch off" } else { "Switch on" })
                            .clicked()
                        {
                            outbox.send(Command::GoTo(index));
                            outbox.send(Command::SwitchPhoto);
                        }
                    });
                    if response.on_hover_text(&editor.capture().views[view].name).clicked() {
                        outbox.send(Command::GoTo(index));
                    }
                }
            });
        });
    }
}

fn paint(ui: &Ui, area: Rect, photo: Option<&TextureHandle>, label: String, is_current: bool) {
    let painter = ui.painter();
    let whole = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
    match photo {
        Some(photo) => {
            painter.image(photo.id(), area, whole, Color32::from_gray(if is_current { 255 } else { 200 }))
        }
        None => painter.rect_filled(area, 0.0, ui.visuals().extreme_bg_color),
    };
    let number = painter.layout_no_wrap(label, egui::FontId::proportional(11.0), Color32::WHITE);
    painter.rect_filled(
        Rect::from_min_size(area.min, number.size() + egui::vec2(8.0, 3.0)),
        0.0,
        Color32::from_black_alpha(215),
    );
    painter.galley(area.min + egui::vec2(4.0, 2.0), number, Color32::WHITE);
    if is_current {
        painter.rect_stroke(area, 0.0, Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
    }
}
