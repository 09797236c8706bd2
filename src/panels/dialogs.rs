//! Asking for files and folders. A path can be typed, dropped on the window, or found in the system's own chooser.

use std::path::{Path, PathBuf};

use egui::{Key, Modal, TextEdit, Ui};
use rfd::FileDialog;

use super::delivery::Settings;
use super::{Outbox, Page, Request, Task, theme};
use crate::editor::Command;
use crate::formats::file::extension;
use crate::progress::Job;
use crate::project::Project;

const MESHES: [&str; 4] = ["obj", "ply", "glb", "gltf"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Open,
    Import,
    Demo,
    Append,
    ExportMesh,
    ExportCameras,
    Bake,
    ExportScene,
    Film,
    Publish,
}

/// How the system's chooser is asked.
#[derive(Clone, Copy, PartialEq)]
enum Chooser {
    File,
    Folder,
    New,
}

struct Field {
    label: &'static str,
    text: String,
    choosers: &'static [Chooser],
    /// What counts while it is empty. With nothing, it must be filled in.
    default: Option<PathBuf>,
}

/// Nothing for an empty field. Windows puts quotes around a path that is copied.
pub(super) fn typed_path(text: &str) -> Option<PathBuf> {
    Some(text.trim().trim_matches('"')).filter(|text| !text.is_empty()).map(PathBuf::from)
}

impl Field {
    fn path(&self) -> Option<PathBuf> {
        typed_path(&self.text).or(self.default.clone())
    }
}

pub(super) struct Dialog {
    purpose: Purpose,
    fields: Vec<Field>,
    settings: Settings,
    /// The system's chooser, and the field that it is for.
    chooser: Option<(usize, Job<Option<PathBuf>>)>,
    is_new: bool,
}

/// The first of `stem`, `stem-2` and so on that is not taken.
fn unused(folder: &Path, stem: &str, ending: &str) -> Option<PathBuf> {
    let stems = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    stems.map(|stem| folder.join(stem + ending)).find(|path| !path.exists())
}

impl Dialog {
    /// `project` is the folder of the one that is open.
    pub fn new(purpose: Purpose, project: Option<&Path>) -> Self {
        use Chooser::*;
        let field = |label, choosers, default| Field { label, text: String::new(), choosers, default };
        let beside = |ending: &str| {
            project
                .and_then(|folder| unused(folder.parent()?, &folder.file_name()?.to_string_lossy(), ending))
        };
        let documents = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default();
        let fields = match purpose {
            Purpose::Open => vec![field("The project's folder", &[Folder], None)],
            Purpose::Import => vec![
                field("A video, a folder of photos, or a file of poses", &[File, Folder], None),
                field("The project's folder, which is made", &[New], None),
                field(
                    "For a file of poses: its photos, if they are not beside it",
                    &[Folder],
                    Some(PathBuf::new()),
                ),
                field(
                    "Masks, if there are any and they are not beside the photos",
                    &[Folder],
                    Some(PathBuf::new()),
                ),
            ],
            Purpose::Demo => vec![field(
                "The project's folder, which is made",
                &[New],
                unused(&documents, "vergence-demo", ""),
            )],
            Purpose::Append => vec![field("An OBJ, PLY or glTF file", &[File], None)],
            Purpose::ExportMesh => {
                vec![field("A name that ends in .obj, .ply, .glb or .gltf", &[New], beside(".obj"))]
            }
            Purpose::ExportCameras => vec![field(
                "A name that ends in .json, or a folder for a COLMAP model",
                &[New],
                beside(".json"),
            )],
            Purpose::Bake | Purpose::ExportScene => {
                vec![field("A name that ends in .glb, .gltf or .obj", &[New], beside(".glb"))]
            }
            Purpose::Film => {
                vec![field("A video such as .mp4 or .mov, or a folder for stills", &[New], beside(".mp4"))]
            }
            Purpose::Publish => {
                vec![field(
                    "A name that ends in .html, or a folder for a web server",
                    &[New],
                    beside(".html"),
                )]
            }
        };
        Self { purpose, fields, settings: Settings::default(), chooser: None, is_new: true }
    }

    pub fn has_news(&self) -> bool {
        self.chooser.as_ref().is_some_and(|(_, job)| job.is_finished())
    }

    /// Its title, and the word on its button.
    fn words(&self) -> [&'static str; 2] {
        match self.purpose {
            Purpose::Open => ["Open a project", "Open"],
            Purpose::Import => ["Import a video or photos", "Import"],
            Purpose::Demo => ["The demo street", "Make it"],
            Purpose::Append => ["Append a mesh", "Append"],
            Purpose::ExportMesh => ["Export the mesh", "Export"],
            Purpose::ExportCameras => ["Export the cameras", "Export"],
            Purpose::Bake => ["Bake a textured mesh", "Bake"],
            Purpose::ExportScene => ["Export the scene", "Export"],
            Purpose::Film => ["Render the camera path", "Render"],
            Purpose::Publish => ["Publish a web page", "Publish"],
        }
    }

    /// Or what is wrong with it, which is nothing to say while a field is still empty.
    fn request(&self, page: &Page) -> Result<Request, &'static str> {
        let path = self.fields[0].path().ok_or("")?;
        Ok(match self.purpose {
            Purpose::Open => Request::Open(path),
            Purpose::Import => Request::Start(Task::Import {
                source: path,
                project: self.fields[1].path().ok_or("")?,
                photos: self.fields[2].path().filter(|photos| !photos.as_os_str().is_empty()),
                masks: self.fields[3].path().filter(|masks| !masks.as_os_str().is_empty()),
            }),
            Purpose::Demo => Request::Start(Task::Demo(path)),
            Purpose::Append => Request::Command(Command::Append(path)),
            Purpose::ExportMesh => Request::Start(Task::ExportMesh(path)),
            Purpose::ExportCameras => Request::Start(Task::ExportCameras(path)),
            Purpose::Bake => Request::Start(Task::Bake(path)),
            Purpose::ExportScene => Request::Start(self.settings.scene_task(path)),
            Purpose::Film => Request::Start(self.settings.film_task(path, page)?),
            Purpose::Publish => Request::Start(self.settings.page_task(path)?),
        })
    }

    fn choose(&mut self, index: usize, chooser: Chooser) {
        let start = self.fields[index].path().unwrap_or_default();
        let mut dialog = FileDialog::new().set_title(self.words()[0]);
        if let (Some(folder), Some(name)) = (start.parent(), start.file_name()) {
            dialog = dialog.set_directory(folder).set_file_name(name.to_string_lossy());
        }
        let ask = move || match chooser {
            Chooser::File => dialog.pick_file(),
            Chooser::Folder => dialog.pick_folder(),
            Chooser::New => dialog.save_file(),
        };
        self.chooser = Some((index, Job::start("Choosing", |_| ask())));
    }

    fn show_field(&mut self, ui: &mut Ui, index: usize) {
        ui.add_space(6.0);
        ui.label(self.fields[index].label);
        ui.horizontal(|ui| {
            let field = &mut self.fields[index];
            let hint = field.default.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
            let width = ui.available_width() - 78.0 * field.choosers.len() as f32;
            let response = ui.add(TextEdit::singleline(&mut field.text).hint_text(hint).desired_width(width));
            if std::mem::take(&mut self.is_new) {
                response.request_focus();
            }
            for &chooser in field.choosers {
                let name = match chooser {
                    Chooser::File => "File…",
                    Chooser::Folder => "Folder…",
                    Chooser::New => "Browse…",
                };
                if ui.add_enabled(self.chooser.is_none(), egui::Button::new(name)).clicked() {
                    self.choose(index, chooser);
                }
            }
        });
    }
}

pub(super) fn show(ui: &mut Ui, page: &Page, outbox: &mut Outbox) {
    let Some(dialog) = &mut outbox.dialog else { return };
    if let Some((index, job)) = dialog.chooser.take_if(|(_, job)| job.is_finished())
        && let Some(path) = job.finish().flatten()
    {
        dialog.fields[index].text = path.display().to_string();
    }
    if dialog.purpose == Purpose::Import {
        let beside = |source: PathBuf| {
            unused(source.parent()?, &format!("{}-project", source.file_stem()?.to_string_lossy()), "")
        };
        dialog.fields[1].default = dialog.fields[0].path().and_then(beside);
    }
    let [title, verb] = dialog.words();
    let width = (ui.ctx().content_rect().width() - 60.0).min(540.0);
    let modal = Modal::new(egui::Id::unique("dialog")).show(ui.ctx(), |ui| {
        ui.set_width(width);
        ui.heading(title);
        (0..dialog.fields.len()).for_each(|index| dialog.show_field(ui, index));
        dialog.settings.show(ui, dialog.purpose);
        let request = dialog.request(page);
        let is_output =
            ![Purpose::Open, Purpose::Import, Purpose::Demo, Purpose::Append].contains(&dialog.purpose);
        match request {
            Err(reason) if !reason.is_empty() => _ = ui.colored_label(theme::TROUBLE, reason),
            _ if is_output && dialog.fields[0].path().is_some_and(|path| path.exists()) => {
                ui.colored_label(theme::ACCENT, "That exists, and will be replaced.");
            }
            _ => {}
        }
        let request = request.ok();
        ui.add_space(10.0);
        let row = ui.horizontal(|ui| {
            let is_clicked =
                ui.add_enabled(request.is_some(), egui::Button::new(verb).selected(true)).clicked();
            let request = request.filter(|_| is_clicked || ui.input(|input| input.key_pressed(Key::Enter)));
            let is_over = ui.button("Cancel").clicked() || request.is_some();
            outbox.requests.extend(request);
            is_over
        });
        row.inner
    });
    if modal.inner || modal.should_close() {
        outbox.dialog = None;
        ui.ctx().request_repaint();
    }
}

/// A dropped path fills in the dialog that is open, or opens the one that suits it.
pub(super) fn take_dropped(path: &Path, outbox: &mut Outbox) {
    let purpose = if MESHES.contains(&extension(path).as_str()) { Purpose::Append } else { Purpose::Import };
    match outbox.dialog {
        None if Project::exists(path) => outbox.requests.push(Request::Open(path.into())),
        _ => {
            outbox.dialog.get_or_insert_with(|| Dialog::new(purpose, None)).fields[0].text =
                path.display().to_string()
        }
    }
}
