//! What the dialogs for a scene, a film and a web page ask besides a file's name.

use std::path::PathBuf;

use egui::{ComboBox, DragValue, TextEdit, Ui};
use glam::UVec2;

use super::dialogs::Purpose;
use super::{Page, Task};
use crate::export::{FilmOptions, parse_page_size};
use crate::formats::VideoOptions;
use crate::render::Stereo;

pub(super) struct Settings {
    with_photos: bool,
    film: FilmOptions,
    title: String,
    size_limit: String,
}

impl Default for Settings {
    fn default() -> Self {
        let film = FilmOptions {
            size: UVec2::new(1920, 1080),
            stereo: Stereo::Mono,
            video: VideoOptions::default(),
        };
        Self { with_photos: false, film, title: String::new(), size_limit: String::new() }
    }
}

impl Settings {
    pub fn show(&mut self, ui: &mut Ui, purpose: Purpose) {
        ui.add_space(6.0);
        match purpose {
            Purpose::ExportScene => {
                ui.checkbox(&mut self.with_photos, "Also write undistorted photos, in a folder beside it");
            }
            Purpose::Film => _ = ui.horizontal_wrapped(|ui| self.show_film(ui)),
            Purpose::Publish => {
                ui.horizontal(|ui| {
                    ui.label("Title");
                    ui.add(
                        TextEdit::singleline(&mut self.title)
                            .hint_text("the project's name")
                            .desired_width(220.0),
                    );
                    ui.label("At most");
                    ui.add(
                        TextEdit::singleline(&mut self.size_limit).hint_text("any size").desired_width(70.0),
                    );
                });
            }
            _ => {}
        }
    }

    fn show_film(&mut self, ui: &mut Ui) {
        let FilmOptions { size, stereo, video } = &mut self.film;
        ui.add(DragValue::new(&mut size.x).range(1..=16_384));
        ui.label("×");
        ui.add(DragValue::new(&mut size.y).range(1..=16_384));
        ui.label("pixels, at");
        ui.add(DragValue::new(&mut video.frames_per_second).range(VideoOptions::RATES).max_decimals(3));
        ui.label("frames a second");
        ComboBox::from_id_salt("film stereo").selected_text(stereo.to_string()).show_ui(ui, |ui| {
            Stereo::NAMED.iter().for_each(|&(name, mode)| _ = ui.selectable_value(stereo, mode, name));
        });
        ui.checkbox(&mut video.is_lossless, "Lossless");
    }

    pub fn scene_task(&self, output: PathBuf) -> Task {
        Task::ExportScene { output, with_photos: self.with_photos }
    }

    pub fn film_task(&self, output: PathBuf, page: &Page) -> Result<Task, &'static str> {
        let Page::Modeling(modeling) = page else { return Err("Open a project first.") };
        let (name, _) = (modeling.editor.current_path())
            .filter(|(_, path)| path.keys.len() > 1)
            .ok_or("A camera path needs two keys. Fly with Tab, and set each with Ctrl+K.")?;
        Ok(Task::Film { output, path_name: name.clone(), options: self.film })
    }

    pub fn page_task(&self, output: PathBuf) -> Result<Task, &'static str> {
        let filled_in = |text: &String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let most_bytes = filled_in(&self.size_limit).map(|text| parse_page_size(&text)).transpose();
        let most_bytes = most_bytes.map_err(|_| "Give a size with its unit, such as 5 MB.")?;
        Ok(Task::Publish { output, title: filled_in(&self.title), most_bytes })
    }
}
