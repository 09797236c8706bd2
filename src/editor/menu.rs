//! The radial menu. It opens at the cursor's own depth, so the eyes need not leave the work.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec2};

use super::Command;
use super::catalogue::Entry::{Does, Opens};
use super::catalogue::{Group, ROOT};
use crate::capture::Viewpoint;
use crate::geometry::Camera;

/// The ring's radii, in picture heights.
const RADII: DVec2 = dvec2(0.23, 0.15);

#[derive(Debug)]
pub(crate) struct Menu {
    /// Where the cursor was when it opened, which is where its command acts.
    pub(super) opened_at: DVec3,
    camera: Camera,
    centre: DVec2,
    depth: f64,
    ring: Group,
}

/// One entry, as it is shown.
pub(crate) struct Label {
    pub text: String,
    pub place: DVec3,
    pub is_chosen: bool,
}

/// What a pinch in a menu picks.
pub(super) enum Choice {
    Submenu(Box<Menu>),
    Command(Command),
    Nothing,
}

impl Menu {
    pub(super) fn at(cursor: DVec3, viewpoint: &Viewpoint) -> Self {
        let camera = viewpoint.middle();
        let size = viewpoint.middle().lens.size.as_dvec2();
        let margin = ((RADII + dvec2(0.1, 0.04)) * size.y).min(size / 2.0);
        let centre = camera.project(cursor).unwrap_or(size / 2.0).max(margin).min(size - margin);
        Self {
            opened_at: cursor,
            camera,
            centre,
            depth: camera.depth(cursor).max(0.1 * viewpoint.screen_depth),
            ring: ROOT,
        }
    }

    /// Clockwise from the top, and last the middle.
    fn pixels(&self) -> impl Iterator<Item = DVec2> {
        let around = |index: usize| DVec2::from_angle(TAU * (index as f64 / self.ring.len() as f64 - 0.25));
        let offsets = (0..self.ring.len()).map(around).chain([DVec2::ZERO]);
        offsets.map(|offset| self.centre + offset * RADII * f64::from(self.camera.lens.size.y))
    }

    fn nearest(&self, cursor: DVec3) -> usize {
        let pixel = self.camera.project(cursor).unwrap_or(self.centre);
        self.pixels()
            .enumerate()
            .min_by(|a, b| a.1.distance(pixel).total_cmp(&b.1.distance(pixel)))
            .map_or(0, |(index, _)| index)
    }

    pub fn labels(&self, cursor: Option<DVec3>) -> Vec<Label> {
        let texts = self
            .ring
            .iter()
            .map(|(name, entry)| format!("{name}{}", if let Opens(_) = entry { "…" } else { "" }));
        let texts = texts.chain(["×".to_owned()]);
        let chosen = cursor.map(|cursor| self.nearest(cursor));
        let label = |(index, (text, pixel))| Label {
            text,
            place: self.camera.ray(pixel).at(self.depth),
            is_chosen: chosen == Some(index),
        };
        texts.zip(self.pixels()).enumerate().map(label).collect()
    }

    pub(super) fn choose(self, cursor: DVec3) -> Choice {
        match self.ring.get(self.nearest(cursor)) {
            Some((_, Opens(ring))) => Choice::Submenu(Box::new(Self { ring, ..self })),
            Some((_, Does(command))) => Choice::Command(command.clone()),
            None => Choice::Nothing,
        }
    }
}
