//! Colours and type. The greys are dark and even, so that they neither tint the photos nor ghost in stereo.

use std::sync::Arc;

use egui::{Color32, Context, RichText, TextStyle, Theme, Ui};
use egui_system_font_provider::SystemFontProvider;

/// As the selection is drawn in the scene.
pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 176, 46);
pub(super) const TROUBLE: Color32 = Color32::from_rgb(255, 128, 116);
pub(super) const GOOD: Color32 = Color32::from_rgb(110, 205, 130);
const PANEL: Color32 = Color32::from_rgb(36, 38, 44);
const INK: Color32 = Color32::from_rgb(222, 225, 231);
const FAINT_INK: Color32 = Color32::from_rgb(150, 156, 168);

pub(super) fn apply(context: &Context) {
    context.add_font_provider(Arc::new(SystemFontProvider::new()));
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        // Whatever moves by itself would make the scene be drawn again too.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.visuals.text_cursor.blink = false;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = egui::vec2(6.0, 3.0);
        style.spacing.button_padding = egui::vec2(7.0, 2.0);
        style.text_styles.entry(TextStyle::Small).and_modify(|font| font.size = 11.0);
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.weak_text_color = Some(FAINT_INK);
        visuals.widgets.noninteractive.fg_stroke.color = INK;
        visuals.widgets.inactive.fg_stroke.color = INK;
        visuals.widgets.inactive.weak_bg_fill = Color32::from_rgb(54, 57, 66);
        visuals.selection.bg_fill = Color32::from_rgb(112, 76, 16);
        visuals.selection.stroke.color = Color32::WHITE;
    });
}

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(7.0);
    ui.label(RichText::new(text.to_uppercase()).small().weak());
}
