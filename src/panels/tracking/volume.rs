//! The tracked volume in perspective: its floor, markers, bodies and the calibrated camera's frustum.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Stroke, Ui};
use glam::{DQuat, DVec2, DVec3, UVec2, dvec2, dvec3};

use super::monitor::Monitor;
use crate::geometry::{Lens, Rigid};
use crate::panels::theme;
use crate::tracking::Frame;

const BACKGROUND: Color32 = Color32::from_rgb(20, 21, 25);
const FLOOR: Color32 = Color32::from_rgb(50, 53, 62);
const TRAIL: Color32 = Color32::from_rgb(84, 98, 124);
const LABELLED: Color32 = Color32::from_rgb(236, 238, 242);
const UNLABELLED: Color32 = Color32::from_rgb(128, 134, 146);
const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 96, 96), Color32::from_rgb(110, 205, 110), Color32::from_rgb(104, 156, 255)];
/// The side of a square of the floor's grid, in metres.
const FLOOR_CELL: f64 = 0.5;
const FRUSTUM_DEPTH: f64 = 0.3;

/// Where the volume is looked at from. All is drawn with z up.
pub(super) struct VolumeView {
    /// The angle around z, in radians.
    azimuth: f64,
    elevation: f64,
    zoom: f64,
    /// The corners of all that has been seen.
    bounds: Option<[DVec3; 2]>,
}

impl Default for VolumeView {
    fn default() -> Self {
        Self { azimuth: -1.0, elevation: 0.45, zoom: 1.0, bounds: None }
    }
}

struct Canvas {
    painter: Painter,
    area: Rect,
    view_from_volume: Rigid,
}

impl Canvas {
    const NEAREST: f64 = 0.02;

    fn project(&self, local: DVec3) -> Pos2 {
        let offset = local.truncate() / local.z * 1.4 * f64::from(self.area.size().min_elem());
        self.area.center() + egui::vec2(offset.x as f32, offset.y as f32)
    }

    fn place(&self, point: DVec3) -> Option<Pos2> {
        Some(self.view_from_volume * point)
            .filter(|local| local.z > Self::NEAREST)
            .map(|local| self.project(local))
    }

    fn line(&self, ends: [DVec3; 2], width: f32, colour: Color32) {
        let [one, other] = ends.map(|end| self.view_from_volume * end);
        let (near, far) = if one.z < other.z { (one, other) } else { (other, one) };
        if far.z > Self::NEAREST {
            let cut = near.lerp(far, ((Self::NEAREST - near.z) / (far.z - near.z).max(1e-9)).max(0.0));
            self.painter.line_segment([self.project(cut), self.project(far)], Stroke::new(width, colour));
        }
    }

    fn dot(&self, point: DVec3, radius: f32, colour: Color32) {
        self.place(point).into_iter().for_each(|place| _ = self.painter.circle_filled(place, radius, colour));
    }

    fn label(&self, point: DVec3, anchor: Align2, text: &str, colour: Color32) {
        if let Some(place) = self.place(point) {
            self.painter.text(
                place - anchor.to_sign() * 6.0,
                anchor,
                text,
                FontId::proportional(12.0),
                colour,
            );
        }
    }

    fn axes(&self, pose: Rigid, length: f64) {
        for (axis, colour) in DVec3::AXES.into_iter().zip(AXES) {
            self.line([pose.translation, pose * (axis * length)], 1.5, colour);
        }
    }

    fn frustum(&self, pose: Rigid, lens: Option<Lens>) {
        let lens = lens.unwrap_or(Lens::pinhole(UVec2::new(16, 9), 16.0));
        let at = |share: DVec2| {
            pose * (((share * lens.size.as_dvec2() - lens.principal) / lens.focal).extend(1.0)
                * FRUSTUM_DEPTH)
        };
        let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(at);
        for (index, &corner) in corners.iter().enumerate() {
            self.line([pose.translation, corner], 1.0, theme::ACCENT);
            self.line([corner, corners[(index + 1) % 4]], 1.5, theme::ACCENT);
        }
        // A triangle marks the top of the picture.
        for foot in [0.35, 0.65] {
            self.line([at(dvec2(foot, 0.0)), at(dvec2(0.5, -0.2))], 1.5, theme::ACCENT);
        }
    }
}

impl VolumeView {
    pub fn show(&mut self, ui: &mut Ui, monitor: Option<&Monitor>) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::drag());
        let drag = response.drag_delta();
        self.azimuth -= 0.01 * f64::from(drag.x);
        self.elevation = (self.elevation + 0.01 * f64::from(drag.y)).clamp(-1.5, 1.5);
        if response.hovered() {
            let scrolled = ui.input(|input| input.smooth_scroll_delta.y);
            self.zoom = (self.zoom * (0.003 * f64::from(scrolled)).exp()).clamp(0.1, 20.0);
        }
        let frame = monitor.and_then(|monitor| monitor.frame.as_ref());
        frame.into_iter().for_each(|frame| self.include(frame));
        let [low, high] = self.bounds.unwrap_or([dvec3(-1.0, -1.0, 0.0), dvec3(1.0, 1.0, 1.0)]);
        let middle = low.midpoint(high);
        let distance = (1.3 * low.distance(high) + 0.8) / self.zoom;
        let toward_eye =
            DQuat::from_rotation_z(self.azimuth) * DQuat::from_rotation_y(-self.elevation) * DVec3::X;
        let view_from_volume = Rigid::looking_at(middle + toward_eye * distance, middle, DVec3::Z).inverse();
        painter.rect_filled(response.rect, 4.0, BACKGROUND);
        let canvas = Canvas { painter, area: response.rect, view_from_volume };

        draw_floor(&canvas, middle, frame.map_or(DQuat::IDENTITY, |frame| frame.up.to_z_up()));
        if let Some((monitor, frame)) = monitor.zip(frame) {
            draw_frame(&canvas, monitor, frame);
        }
        let hint = "Drag to orbit, and scroll to zoom. The floor's squares are 0.5 m.";
        let corner = canvas.area.left_bottom() + egui::vec2(8.0, -6.0);
        canvas.painter.text(corner, Align2::LEFT_BOTTOM, hint, FontId::proportional(11.0), UNLABELLED);
    }

    /// Stray reflections count only while nothing else has been seen.
    fn include(&mut self, frame: &Frame) {
        let bodies = frame.bodies.iter().filter_map(|body| body.pose).map(|pose| pose.translation);
        let named = bodies.chain(frame.markers.iter().filter_map(|marker| marker.position));
        let strays = if frame.bodies.len() + frame.markers.len() == 0 { &frame.unlabeled[..] } else { &[] };
        for point in named.chain(strays.iter().copied()).map(|point| frame.up.to_z_up() * point) {
            let [low, high] = self.bounds.unwrap_or([point; 2]);
            self.bounds = Some([low.min(point), high.max(point)]);
        }
    }
}

/// With the tracker's own axes at its origin.
fn draw_floor(canvas: &Canvas, middle: DVec3, to_z_up: DQuat) {
    const CELLS: i32 = 8;
    let centre = (middle.with_z(0.0) / FLOOR_CELL).round() * FLOOR_CELL;
    let reach = f64::from(CELLS) * FLOOR_CELL;
    for offset in (-CELLS..=CELLS).map(|cell| f64::from(cell) * FLOOR_CELL) {
        canvas.line([-reach, reach].map(|end| centre + dvec3(offset, end, 0.0)), 1.0, FLOOR);
        canvas.line([-reach, reach].map(|end| centre + dvec3(end, offset, 0.0)), 1.0, FLOOR);
    }
    canvas.axes(Rigid::new(to_z_up, DVec3::ZERO), FLOOR_CELL);
    for ((axis, colour), name) in DVec3::AXES.into_iter().zip(AXES).zip(["x", "y", "z"]) {
        canvas.label(to_z_up * axis * FLOOR_CELL, Align2::LEFT_BOTTOM, name, colour);
    }
}

fn draw_frame(canvas: &Canvas, monitor: &Monitor, frame: &Frame) {
    let upright = Rigid::new(frame.up.to_z_up(), DVec3::ZERO);
    for (&from, &to) in monitor.trail.iter().zip(monitor.trail.iter().skip(1)) {
        canvas.line([from, to], 1.0, TRAIL);
    }
    frame.unlabeled.iter().for_each(|&position| canvas.dot(upright * position, 2.5, UNLABELLED));
    for (index, body) in frame.bodies.iter().enumerate() {
        let Some(pose) = body.pose.map(|pose| upright * pose) else { continue };
        if monitor.has_camera && index + 1 == frame.bodies.len() {
            canvas.frustum(pose, monitor.lens);
            canvas.label(pose.translation, Align2::RIGHT_TOP, &body.name, theme::ACCENT);
            continue;
        }
        let own = frame.markers.iter().filter(|marker| marker.name_on(&body.name).is_some());
        for position in own.filter_map(|marker| marker.position) {
            canvas.line([pose.translation, upright * position], 1.0, UNLABELLED);
        }
        canvas.line([pose.translation, pose.translation.with_z(0.0)], 1.0, FLOOR);
        canvas.axes(pose, 0.1);
        canvas.label(pose.translation + DVec3::Z * 0.1, Align2::CENTER_BOTTOM, &body.name, LABELLED);
    }
    for position in frame.markers.iter().filter_map(|marker| marker.position) {
        canvas.dot(upright * position, 3.0, LABELLED);
    }
}
