//! The view, the selection and the project, as numbers that can be typed over.

use egui::{ComboBox, Grid, Key, RichText, TextEdit, Ui};
use glam::DVec3;

use super::{Modeling, Outbox, Request, theme};
use crate::editor::{Command, Control, Editor, PALETTE, Quantity, SelectMode};
use crate::input::{parse_amount, shortcut_of};
use crate::render::Stereo;

pub(super) fn show(ui: &mut Ui, modeling: &Modeling, outbox: &mut Outbox) {
    view(ui, modeling, outbox);
    selection(ui, modeling, outbox);
    project(ui, modeling.editor, outbox);
}

/// A row of commands, of which those are lit that are on.
fn row(ui: &mut Ui, commands: &[(&str, Command)], modeling: &Modeling, outbox: &mut Outbox) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (name, command) in commands {
            let button = egui::Button::new(*name).selected((modeling.is_on)(command) == Some(true));
            if ui
                .add(button)
                .on_hover_text(format!("Key: {}", shortcut_of(command).unwrap_or_default()))
                .clicked()
            {
                outbox.send(command.clone());
            }
        }
    });
}

fn view(ui: &mut Ui, modeling: &Modeling, outbox: &mut Outbox) {
    use Command::View;
    theme::heading(ui, "View");
    let looks = [
        ("Photo", View(Control::WholePhoto)),
        ("Top", View(Control::Top)),
        ("Front", View(Control::Front)),
        ("Side", View(Control::Side)),
    ];
    row(ui, &looks, modeling, outbox);
    let overlays = [
        ("Wireframe", View(Control::Wireframe)),
        ("Points", View(Control::Points)),
        ("Loupe", View(Control::Loupe)),
    ];
    row(ui, &overlays, modeling, outbox);
    ui.horizontal(|ui| {
        ComboBox::from_id_salt("picture")
            .width(96.0)
            .selected_text(modeling.pictures[modeling.picture])
            .show_ui(ui, |ui| {
                for (index, name) in modeling.pictures.iter().enumerate() {
                    if ui.selectable_label(index == modeling.picture, *name).clicked() {
                        outbox.requests.push(Request::Picture(index));
                    }
                }
            });
        ComboBox::from_id_salt("stereo")
            .width(96.0)
            .truncate()
            .selected_text(modeling.stereo.to_string())
            .show_ui(ui, |ui| {
                for &(name, stereo) in Stereo::NAMED {
                    if ui.selectable_label(stereo == modeling.stereo, name).clicked() {
                        outbox.requests.push(Request::Stereo(stereo));
                    }
                }
            });
    });
}

/// Shows a text, and returns what was typed over it once the field is left.
pub(super) fn field(ui: &mut Ui, name: &str, shown: &str, width: f32) -> Option<String> {
    let id = egui::Id::unique(("field", name));
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| shown.to_owned());
    let mut output = TextEdit::singleline(&mut text).id(id).desired_width(width).margin(2.0).show(ui);
    if output.response.gained_focus() {
        output.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
        output.state.store(ui.ctx(), id);
    }
    if output.response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (text != shown && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(text)
}

fn length_field(ui: &mut Ui, name: &str, value: f64, editor: &Editor, outbox: &mut Outbox) -> Option<f64> {
    let typed = field(ui, name, &format!("{:.3}", if value.abs() < 5e-4 { 0.0 } else { value }), 46.0)?;
    parse_amount(&typed, Quantity::Length, editor.is_metric())
        .map_err(|reason| outbox.requests.push(Request::Refuse(reason)))
        .ok()
}

fn vector_row(ui: &mut Ui, name: &str, value: DVec3, editor: &Editor, outbox: &mut Outbox) -> Option<DVec3> {
    ui.label(name);
    let mut changed = value;
    for axis in 0..3 {
        changed[axis] =
            length_field(ui, &format!("{name}{axis}"), value[axis], editor, outbox).unwrap_or(value[axis]);
    }
    ui.end_row();
    Some(changed).filter(|&changed| changed != value)
}

fn selection(ui: &mut Ui, modeling: &Modeling, outbox: &mut Outbox) {
    let editor = modeling.editor;
    theme::heading(ui, "Selection");
    let modes =
        [("Vertices", SelectMode::Vertices), ("Edges", SelectMode::Edges), ("Faces", SelectMode::Faces)];
    row(ui, &modes.map(|(name, mode)| (name, Command::Mode(mode))), modeling, outbox);
    let Some(bounds) = editor.selection_bounds() else {
        ui.weak("Nothing is selected");
        return;
    };
    let selected = editor.selected();
    ui.weak(format!("{} vertices, {} triangles", selected.vertices.len(), selected.faces.len()));
    Grid::new("numbers").min_col_width(50.0).spacing([3.0, 3.0]).show(ui, |ui| {
        ui.label("");
        ["x", "y", "z"].into_iter().for_each(|axis| _ = ui.label(RichText::new(axis).small().weak()));
        ui.end_row();
        let mut commands =
            vec![vector_row(ui, "Middle", bounds.centre(), editor, outbox).map(Command::MoveTo)];
        if selected.vertices.len() > 1 {
            commands.push(vector_row(ui, "Size", bounds.size(), editor, outbox).map(Command::Resize));
        }
        if let Some([from, to]) = editor.span() {
            ui.label("Length");
            commands.push(
                length_field(ui, "length", editor.measured(from.distance(to)), editor, outbox)
                    .map(Command::SetEdgeLength),
            );
        }
        commands.into_iter().flatten().for_each(|command| outbox.send(command));
    });
    if editor.span().is_some() && ui.button("Scale the project by this length").clicked() {
        outbox.send(Command::DialLength);
    }
    if !selected.faces.is_empty() {
        ui.horizontal(|ui| {
            ui.label("Part");
            if let Some(name) = field(ui, "part", editor.selected_part().unwrap_or_default(), 160.0) {
                outbox.send(Command::NamePart(name));
            }
        });
        paint(ui, outbox);
    }
}

/// Swatches, and a field for any other colour.
fn paint(ui: &mut Ui, outbox: &mut Outbox) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (name, colour) in PALETTE {
            let [red, green, blue] = colour.0;
            let swatch = egui::Button::new("").fill(egui::Color32::from_rgb(red, green, blue));
            if ui.add_sized([16.0, 16.0], swatch).on_hover_text(format!("Paint: {name}")).clicked() {
                outbox.send(Command::Paint(colour));
            }
        }
        match field(ui, "colour", "#rrggbb", 56.0).map(|typed| typed.parse()) {
            Some(Ok(colour)) => outbox.send(Command::Paint(colour)),
            Some(Err(reason)) => outbox.requests.push(Request::Refuse(reason)),
            None => {}
        }
    });
}

fn project(ui: &mut Ui, editor: &Editor, outbox: &mut Outbox) {
    theme::heading(ui, "Project");
    match editor.is_metric() {
        true => ui.label("Lengths are metres"),
        false => ui
            .label("It has no scale yet")
            .on_hover_text("Select the two ends of a length that you know, and press ="),
    };
    ui.label(if editor.proxy().frame().placement.is_some() {
        "It is levelled, with z up"
    } else {
        "It is not levelled yet"
    });
    if let Some(step) = editor.grid_step() {
        ui.horizontal(|ui| {
            ui.label(format!("Grid: {}", editor.length_text(step)));
            if ui.button("No work plane").clicked() {
                outbox.send(Command::NoWorkPlane);
            }
        });
    }
}
