//! The tools that a modeler reaches for most, in the order of a job.

use egui::{Button, Ui};

use super::menu_bar::from_afar;
use super::{Modeling, Outbox, theme};
use crate::editor::Command::{self, *};
use crate::editor::Tool;
use crate::fitting::DEFAULT_FACES;
use crate::input::shortcut_of;

struct ToolButton {
    name: &'static str,
    command: Command,
    purpose: &'static str,
}

const fn button(name: &'static str, command: Command, purpose: &'static str) -> ToolButton {
    ToolButton { name, command, purpose }
}

static GROUPS: [(&str, &[ToolButton]); 5] = [
    (
        "Scene",
        &[
            button(
                "Level",
                Orient,
                "Finds the floor and the main wall, and squares the working frame to them",
            ),
            button(
                "Build a proxy",
                BuildProxy(DEFAULT_FACES as u32),
                "Fits a dense mesh to the photos, in place of the present one",
            ),
            button("Crop", Begin(Tool::Crop), "Cuts away what is outside a box"),
            button(
                "Work plane",
                Begin(Tool::WorkPlaneOnWall),
                "Click a wall in the photo, and then draw on it",
            ),
        ],
    ),
    (
        "Select",
        &[
            button("Pick and drag", PutDown, "A click selects, and a drag moves a vertex or draws a box"),
            button("Box", Ready(Tool::BoxSelect), "Selects what is in a box, at every depth"),
            button("Lasso", Ready(Tool::Lasso), "Selects what is inside a loop, at every depth"),
            button("Brush", Ready(Tool::Brush), "Selects what you paint over"),
        ],
    ),
    (
        "Draw",
        &[
            button(
                "Rectangle",
                Begin(Tool::Rectangle),
                "Draws on the work plane, or cuts a door or a window into a face",
            ),
            button("Curve", Begin(Tool::Curve), "Draws a curve, to loft, sweep or revolve"),
            button("Knife", Begin(Tool::Knife), "Cuts faces along a path"),
        ],
    ),
    (
        "Shape",
        &[
            button("Push or pull", Begin(Tool::PushPull), "Moves a face in or out, with walls"),
            button("Inset", Begin(Tool::Inset), "Draws a smaller outline inside a face"),
            button("Move", Begin(Tool::Move), "Moves the selection"),
            button("Rotate", Begin(Tool::Rotate), "Turns the selection about its middle"),
            button("Scale", Begin(Tool::Scale), "Scales the selection from its middle"),
        ],
    ),
    (
        "From the photos",
        &[
            button(
                "Snapping",
                Snapping,
                "A click places a vertex on the scene, and a move snaps to the mesh",
            ),
            button(
                "Fit the shape",
                Fit,
                "Moves the selected plane, box or cylinder until the photos agree on it",
            ),
            button(
                "Wall to plane",
                Begin(Tool::WallToPlane),
                "Click a wall of a dense proxy, to replace it with one polygon",
            ),
            button("Paint a mask", Ready(Tool::Mask), "Leaves a car or a passer-by out of this photo"),
        ],
    ),
];

pub(super) fn show(ui: &mut Ui, modeling: &Modeling, outbox: &mut Outbox) {
    egui::ScrollArea::vertical().show(ui, |ui| {
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
            for (heading, buttons) in GROUPS {
                theme::heading(ui, heading);
                for ToolButton { name, command, purpose } in buttons {
                    let tip = shortcut_of(command)
                        .map_or(purpose.to_string(), |chord| format!("{purpose} ({chord})"));
                    let button = Button::new(*name).selected((modeling.is_on)(command) == Some(true));
                    if ui.add(button.min_size(egui::vec2(0.0, 22.0))).on_hover_text(tip).clicked() {
                        outbox.send(from_afar(command));
                    }
                }
            }
        });
    });
}
