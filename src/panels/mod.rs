//! The desktop interface, in egui. It reads the station's state and sends back the editor's own commands, so it holds
//! no logic of its own, and all that is done in it can be replayed.

mod delivery;
mod dialogs;
mod help;
mod menu_bar;
mod outline;
mod paths;
mod photo_strip;
mod properties;
mod start_page;
mod status_bar;
mod theme;
mod tool_bar;
mod tracking;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use dialogs::Dialog;
use egui::{CentralPanel, Context, Panel, Rect, Ui, ViewportId};
use glam::{DVec2, UVec2};
use photo_strip::PhotoStrip;
use tracking::TrackingPanel;
use winit::dpi::PhysicalPosition;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::editor::{Command, Editor};
use crate::export::FilmOptions;
use crate::progress::Stage;
use crate::render::{Painting, Stereo};
use crate::tracking::{Rig, Source};

/// The panels' sizes, in points.
const MENU_HEIGHT: f32 = 28.0;
const TOOLS_WIDTH: f32 = 132.0;
const SIDE_WIDTH: f32 = 232.0;
const STRIP_HEIGHT: f32 = 72.0;
const STATUS_HEIGHT: f32 = 46.0;
/// A picture smaller than this has no room for the side panel, or for the strip of photos.
const ROOMY: egui::Vec2 = egui::vec2(860.0, 520.0);

/// What the modeler has asked for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    Command(Command),
    /// To say why something that was typed was not taken.
    Refuse(String),
    Picture(usize),
    Stereo(Stereo),
    Start(Task),
    /// To stop the job or the task in progress.
    Stop,
    Open(PathBuf),
    StartPage,
}

/// Long work on files, which is no edit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Task {
    Import { source: PathBuf, photos: Option<PathBuf>, masks: Option<PathBuf>, project: PathBuf },
    Demo(PathBuf),
    RefinePoses,
    Rank,
    Bake(PathBuf),
    ExportMesh(PathBuf),
    ExportCameras(PathBuf),
    ExportScene { output: PathBuf, with_photos: bool },
    Film { output: PathBuf, path_name: String, options: FilmOptions },
    Publish { output: PathBuf, title: Option<String>, most_bytes: Option<u64> },
}

/// How a task ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Notice {
    pub text: String,
    pub is_failure: bool,
}

/// What the station has to say.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Status {
    /// What is amiss, the gravest first. In these and in the message, what stands before a tab is highlighted.
    pub alerts: Vec<String>,
    pub message: String,
    pub is_refusal: bool,
    /// Where the modeler is.
    pub summary: String,
    /// The job or the task in progress.
    pub work: Option<Stage>,
    /// Whether the picture is still being worked out.
    pub is_drawing: bool,
}

/// All that the panels show of an open project.
pub(crate) struct Modeling<'a> {
    pub editor: &'a Editor,
    pub folder: &'a Path,
    pub status: &'a Status,
    /// Whether a command that switches something would find it on.
    pub is_on: &'a dyn Fn(&Command) -> Option<bool>,
    pub pictures: &'a [&'static str],
    pub picture: usize,
    pub stereo: Stereo,
    /// The help for each device at hand, if it is asked for.
    pub help: &'a [&'static str],
}

pub(crate) enum Page<'a> {
    Start { recent: &'a [PathBuf], work: Option<Stage> },
    Modeling(Modeling<'a>),
}

/// What a panel can do besides showing things.
#[derive(Default)]
struct Outbox {
    requests: Vec<Request>,
    dialog: Option<Dialog>,
    tracking: TrackingPanel,
}

impl Outbox {
    fn send(&mut self, command: Command) {
        self.requests.push(Request::Command(command));
    }
}

pub(crate) struct Interface {
    window: Arc<Window>,
    input: egui_winit::State,
    wants_frame: Arc<AtomicBool>,
    outbox: Outbox,
    strip: PhotoStrip,
    pub notice: Option<Notice>,
    pub painting: Painting,
}

impl Interface {
    pub fn new(window: Arc<Window>) -> Self {
        let context = Context::default();
        theme::apply(&context);
        let wants_frame = Arc::new(AtomicBool::new(true));
        let flag = Arc::clone(&wants_frame);
        context.set_request_repaint_callback(move |_| flag.store(true, Ordering::Relaxed));
        Self {
            input: egui_winit::State::new(context, ViewportId::ROOT, &window, None, None, Some(4096)),
            window,
            wants_frame,
            outbox: Outbox::default(),
            strip: PhotoStrip::default(),
            notice: None,
            painting: Painting { pixels_per_point: 1.0, ..Painting::default() },
        }
    }

    /// Fills in the tracking panel with what the station was started with.
    pub fn suggest_tracking(&mut self, source: Option<&Source>, rig: &Rig) {
        self.outbox.tracking.source = source.map(Source::to_string).unwrap_or_default();
        self.outbox.tracking.rig = rig.clone();
    }

    /// Forgets the last project's photos.
    pub fn clear(&mut self) {
        self.strip = PhotoStrip::default();
    }

    /// Whether it would look different if it were laid out again.
    pub fn is_stale(&self) -> bool {
        self.wants_frame.load(Ordering::Relaxed)
            || self.outbox.tracking.has_news()
            || self.outbox.dialog.as_ref().is_some_and(Dialog::has_news)
    }

    fn is_modal(&self) -> bool {
        self.outbox.dialog.is_some() || self.input.egui_ctx().any_popup_open()
    }

    pub fn has_keyboard(&self) -> bool {
        self.is_modal() || self.input.egui_ctx().text_edit_focused()
    }

    /// Whether a pixel of an eye's picture is the interface's, and not the scene's.
    pub fn covers(&self, pixel: DVec2) -> bool {
        let context = self.input.egui_ctx();
        let [low, high] = self.painting.scene.map(|corner| corner.as_dvec2());
        let point = egui::Pos2::from((pixel.as_vec2() / self.painting.pixels_per_point).to_array());
        let is_floating =
            context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
        pixel.cmplt(low).any()
            || pixel.cmpge(high).any()
            || is_floating
            || self.is_modal()
            || context.egui_is_using_pointer()
    }

    /// `pixel_of` takes a pixel of the window to one of an eye's picture.
    pub fn take_event(&mut self, event: &WindowEvent, pixel_of: impl Fn(DVec2) -> DVec2) {
        match *event {
            WindowEvent::CursorMoved { device_id, position } => {
                let pixel = pixel_of(DVec2::new(position.x, position.y));
                let moved =
                    WindowEvent::CursorMoved { device_id, position: PhysicalPosition::new(pixel.x, pixel.y) };
                let _ = self.input.on_window_event(&self.window, &moved);
            }
            WindowEvent::DroppedFile(ref path) => dialogs::take_dropped(path, &mut self.outbox),
            _ => _ = self.input.on_window_event(&self.window, event),
        }
    }

    /// Acts on a chord of the File menu, and says whether it was one.
    pub fn take_chord(&mut self, chord: &str, folder: Option<&Path>) -> bool {
        menu_bar::take_chord(chord, folder, &mut self.outbox)
    }

    /// Lays a page out in an eye's picture, for [`Self::painting`], and returns what was asked for in it.
    pub fn lay_out(&mut self, page: &Page, size: UVec2) -> Vec<Request> {
        let _span = tracing::debug_span!("lay out the interface").entered();
        self.wants_frame.store(false, Ordering::Relaxed);
        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.window);
        let points = size.as_vec2() / egui_winit::pixels_per_point(&context, &self.window);
        input.screen_rect = Some(Rect::from_min_size(egui::Pos2::ZERO, points.to_array().into()));
        let mut scene = Rect::ZERO;
        let mut output = context.run_ui(input, |ui| {
            match page {
                Page::Start { recent, work } => {
                    start_page::show(ui, recent, work.as_ref(), self.notice.as_ref(), &mut self.outbox)
                }
                Page::Modeling(modeling) => scene = self.lay_out_modeling(ui, modeling),
            }
            self.outbox.tracking.show(ui);
            dialogs::show(ui, page, &mut self.outbox);
        });
        self.input.handle_platform_output(&self.window, output.platform_output);
        let scale = output.pixels_per_point;
        let painting = &mut self.painting;
        for (id, deltas) in output.textures_delta.set.drain() {
            painting.new_texels.extend(deltas.into_iter().map(|delta| (id, delta)));
        }
        painting.freed.extend(output.textures_delta.free.drain());
        painting.primitives = context.tessellate(output.shapes, scale);
        painting.pixels_per_point = scale;
        let [low, high] = [scene.min, scene.max]
            .map(|corner| (glam::Vec2::new(corner.x, corner.y) * scale).round().as_uvec2());
        painting.scene = [low, high.max(low + 1)];
        std::mem::take(&mut self.outbox.requests)
    }

    /// Returns what is left for the scene.
    fn lay_out_modeling(&mut self, ui: &mut Ui, modeling: &Modeling) -> Rect {
        let room = ui.available_size();
        let outbox = &mut self.outbox;
        let fixed =
            |panel: Panel, size: f32| panel.exact_size(size).resizable(false).show_separator_line(false);
        fixed(Panel::top("menus"), MENU_HEIGHT).show(ui, |ui| menu_bar::show(ui, modeling, outbox));
        fixed(Panel::bottom("status"), STATUS_HEIGHT)
            .show(ui, |ui| status_bar::show(ui, modeling.status, outbox));
        fixed(Panel::left("tools"), TOOLS_WIDTH).show(ui, |ui| tool_bar::show(ui, modeling, outbox));
        if room.x >= ROOMY.x {
            fixed(Panel::right("side"), SIDE_WIDTH).show(ui, |ui| {
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    properties::show(ui, modeling, outbox);
                    paths::show(ui, modeling, outbox);
                    outline::show(ui, modeling.editor, outbox);
                });
            });
        }
        if room.y >= ROOMY.y && modeling.editor.capture().has_photos() {
            fixed(Panel::bottom("photos"), STRIP_HEIGHT)
                .show(ui, |ui| self.strip.show(ui, modeling.editor, outbox));
        }
        let scene = CentralPanel::no_frame().show(ui, |ui| ui.max_rect()).inner;
        help::show(ui, modeling.help, scene, outbox);
        status_bar::show_notice(ui, &mut self.notice, scene);
        scene
    }
}
