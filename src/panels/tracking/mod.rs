//! The tracking panel: a source's bodies and markers live, and the motions that a calibration still needs.

mod monitor;
mod volume;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Button, Grid, Key, ProgressBar, ScrollArea, TextEdit, Ui};
use monitor::Monitor;
use volume::VolumeView;

use super::dialogs::typed_path;
use super::theme;
use crate::progress::Job;
use crate::tracking::{Frame, Rig, Up};

const REDRAW: Duration = Duration::from_millis(33);
const SIDE_WIDTH: f32 = 290.0;
/// In the order of `MotionCoverage::shares`, with z up.
const MOTIONS: [&str; 6] =
    ["Tip about x", "Tip about y", "Pan", "Move along x", "Move along y", "Move up and down"];

#[derive(Default)]
enum Connection {
    #[default]
    None,
    /// A long take or a slow name server must not stop the window.
    Opening(Job<Result<Monitor, String>>),
    Open(Box<Monitor>),
    Failed(String),
}

#[derive(Default)]
pub(crate) struct TrackingPanel {
    is_open: bool,
    is_new: bool,
    /// What the fields hold.
    pub source: String,
    rig_file: String,
    calibration_file: String,
    /// The bodies that the station already knows.
    pub rig: Rig,
    connection: Connection,
    view: VolumeView,
    last_drawn: Option<Instant>,
}

impl TrackingPanel {
    pub(super) fn toggle(&mut self) {
        self.is_open = !self.is_open;
        self.is_new = true;
    }

    pub(super) fn has_news(&self) -> bool {
        let is_live = matches!(self.connection, Connection::Opening(_) | Connection::Open(_));
        is_live && self.last_drawn.is_none_or(|drawn| drawn.elapsed() > REDRAW)
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        self.last_drawn = Some(Instant::now());
        self.connection = match std::mem::take(&mut self.connection) {
            _ if !self.is_open => return,
            Connection::Opening(job) if job.is_finished() => match job.finish() {
                Some(Ok(monitor)) => Connection::Open(Box::new(monitor)),
                Some(Err(cause)) => Connection::Failed(cause),
                None => Connection::None,
            },
            Connection::Open(mut monitor) => {
                monitor.poll().map_or_else(Connection::Failed, |()| Connection::Open(monitor))
            }
            other => other,
        };
        let room = ui.ctx().content_rect();
        let size = egui::vec2(860.0, 520.0).min(room.size() - egui::vec2(40.0, 80.0));
        let mut is_open = true;
        let window = egui::Window::new("Tracking").open(&mut is_open).collapsible(false);
        window.default_size(size).default_pos(room.center() - size / 2.0).show(ui.ctx(), |ui| {
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(SIDE_WIDTH);
                    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.show_side(ui));
                });
                let monitor =
                    if let Connection::Open(monitor) = &self.connection { Some(&**monitor) } else { None };
                self.view.show(ui, monitor);
            });
        });
        self.is_open = is_open;
    }

    fn show_side(&mut self, ui: &mut Ui) {
        let mut is_entered = false;
        Grid::new("tracking source").num_columns(2).show(ui, |ui| {
            let fields = [
                ("Source", &mut self.source, "vicon://10.0.0.2, or a take"),
                ("Rig file", &mut self.rig_file, "if bodies are to be solved"),
                ("Calibration", &mut self.calibration_file, "to see the camera"),
            ];
            for (label, text, hint) in fields {
                ui.label(label);
                let response = ui.add(TextEdit::singleline(text).hint_text(hint));
                if std::mem::take(&mut self.is_new) {
                    response.request_focus();
                }
                is_entered |= response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                ui.end_row();
            }
        });
        ui.horizontal(|ui| {
            let source = typed_path(&self.source);
            let is_clicked =
                ui.add_enabled(source.is_some(), Button::new("Connect").selected(true)).clicked();
            if let Some(source) = source.filter(|_| is_clicked || is_entered) {
                self.connect(source);
            }
            if matches!(self.connection, Connection::Open(_)) && ui.button("Disconnect").clicked() {
                self.connection = Connection::None;
            }
        });
        match &mut self.connection {
            Connection::None => _ = ui.weak("It can be vicon, vicon-udp, tarsus, natnet, qtm or vrpn."),
            Connection::Opening(_) => _ = ui.weak("Connecting…"),
            Connection::Failed(cause) => _ = ui.colored_label(theme::TROUBLE, &*cause),
            Connection::Open(monitor) => {
                show_health(ui, monitor);
                show_bodies(ui, monitor);
                show_motions(ui, monitor);
            }
        }
    }

    fn connect(&mut self, source: PathBuf) {
        // The last connection may hold the port.
        self.connection = Connection::None;
        self.view = VolumeView::default();
        let known = self.rig.clone();
        let [rig, calibration] = [&self.rig_file, &self.calibration_file].map(|text| typed_path(text));
        self.connection = Connection::Opening(Job::start("Connecting", move |_| {
            let opened =
                Monitor::open(&source.to_string_lossy(), known, rig.as_deref(), calibration.as_deref());
            opened.map_err(|error| error.to_string())
        }));
    }
}

fn show_health(ui: &mut Ui, monitor: &Monitor) {
    theme::heading(ui, "Stream");
    let statistics = monitor.statistics();
    match (&monitor.frame, statistics.last_arrival) {
        (Some(frame), Some(arrival)) => {
            let Frame { markers, unlabeled, latency, .. } = frame;
            let seen = markers.iter().filter(|marker| marker.position.is_some()).count();
            ui.label(format!("{:.0} Hz; {} frames lost", monitor.rate(), statistics.dropped));
            let latency = latency.map_or("not stated".into(), |seconds| format!("{:.1} ms", seconds * 1e3));
            ui.label(format!("Latency {latency}; frame {} ms old", arrival.elapsed().as_millis()));
            ui.label(format!("{seen} of {} markers, {} unlabelled", markers.len(), unlabeled.len()));
        }
        _ => _ = ui.weak("Waiting for a frame…"),
    }
    monitor.notices.iter().for_each(|notice| _ = ui.colored_label(theme::ACCENT, notice));
}

fn show_bodies(ui: &mut Ui, monitor: &mut Monitor) {
    let Some(frame) = monitor.frame.as_ref().filter(|frame| !frame.bodies.is_empty()) else { return };
    theme::heading(ui, "Bodies");
    let mut chosen = None;
    Grid::new("tracked bodies").num_columns(2).show(ui, |ui| {
        for body in &frame.bodies {
            if ui.selectable_label(monitor.followed.as_ref() == Some(&body.name), &*body.name).clicked() {
                chosen = Some(body.name.clone());
            }
            let residual = body.residual.map_or(String::new(), |metres| format!(", ±{:.2} mm", metres * 1e3));
            match body.pose {
                Some(pose) => ui.weak(format!("{:.2} m{residual}", pose.translation)),
                None => ui.colored_label(theme::TROUBLE, "occluded"),
            };
            ui.end_row();
        }
    });
    chosen.into_iter().for_each(|name| monitor.follow(name));
}

fn show_motions(ui: &mut Ui, monitor: &mut Monitor) {
    let Some(name) = monitor.followed.clone() else { return };
    theme::heading(ui, "Motion for a calibration");
    let shares = monitor.coverage.shares();
    let is_y_up = monitor.frame.as_ref().is_some_and(|frame| frame.up == Up::Y);
    let motions = MOTIONS.map(|motion| if is_y_up { motion.replace(" y", " z") } else { motion.into() });
    Grid::new("motions").num_columns(2).min_row_height(14.0).show(ui, |ui| {
        for (motion, share) in motions.iter().zip(shares) {
            ui.label(motion);
            let colour = if share < 1.0 { theme::ACCENT } else { theme::GOOD };
            ui.add(ProgressBar::new(share as f32).fill(colour).desired_height(8.0));
            ui.end_row();
        }
    });
    let missing = motions.iter().zip(shares).filter(|&(_, share)| share < 1.0);
    let missing: Vec<String> = missing.map(|(motion, _)| motion.to_lowercase()).collect();
    match missing.len() {
        0 => ui.colored_label(theme::GOOD, format!("{name} has made every motion.")),
        _ => ui.label(format!("Still missing for {name}: {}.", missing.join(", "))),
    };
    if ui.button("Start again").clicked() {
        monitor.follow(name);
    }
}
