//! A smooth path for a film of the scene.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, UVec2};

use super::Capture;
use crate::geometry::{Camera, Rigid};

/// The least swing to each side.
const NARROWEST: f64 = 2f64.to_radians();

impl Capture {
    /// A loop of upright pinholes that keeps to the photos' distance and height. It circles the subject if they do, and
    /// otherwise swings to and fro before it. They have the middle photo's size unless given another.
    pub(crate) fn orbit(&self, frames: usize, size: Option<UVec2>) -> Vec<Camera> {
        let subject = self.subject().0;
        let lens = self.camera_facing_subject(0.0, 0.0, size).lens;
        let front = self.direction(0.0, 0.0);
        let side = self.direction(PI / 2.0, 0.0);
        // Each photo's azimuth, its distance from the axis and height, and what it looks at.
        let stand = |(view, camera): (usize, &Camera)| {
            let offset = camera.centre() - subject;
            let x = offset.dot(front);
            let y = offset.dot(side);
            (
                y.atan2(x),
                DVec3::new(x.hypot(y), offset.dot(self.up), 1.0),
                camera.centre() + camera.forward() * self.depths(view).subject,
            )
        };
        let mut stands: Vec<_> = self.cameras().enumerate().map(stand).collect();
        stands.sort_by(|a, b| a.0.total_cmp(&b.0));
        let gap_before = |index: usize| {
            if index == 0 {
                stands[0].0 + TAU - stands[stands.len() - 1].0
            } else {
                stands[index].0 - stands[index - 1].0
            }
        };
        let first = (0..stands.len()).max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b))).unwrap_or(0);
        let span = TAU - gap_before(first);
        let camera = |frame: usize| {
            let phase = TAU * frame as f64 / frames as f64;
            let azimuth = if span > 0.85 * TAU {
                phase
            } else {
                stands[first].0 + span / 2.0 + (0.4 * span).max(NARROWEST) * phase.sin()
            };
            let mut place = DVec3::ZERO;
            let mut target = DVec3::ZERO;
            for &(own, its_place, its_target) in &stands {
                let weight = (1.0 + (1.0 - (own - azimuth).cos()) / (span / 10.0 + 0.01).powi(2)).powi(-3);
                place += its_place * weight;
                target += its_target * weight;
            }
            let eye = subject + (self.direction(azimuth, 0.0) * place.x + self.up * place.y) / place.z;
            Camera { lens, scene_from_camera: Rigid::looking_at(eye, target / place.z, self.up) }
        };
        (0..frames).map(camera).collect()
    }
}
