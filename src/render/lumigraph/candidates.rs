//! The photos that a frame may blend, and their exposures. However many there are, a frame looks at few.

use glam::{DVec3, Vec3, Vec4};

use crate::capture::Capture;
use crate::geometry::Camera;
use crate::lumigraph::{exposure_at, exposures};
use crate::render::photos::{Layer, Photos};
use crate::render::uniforms::Space;

/// So many are taken for being near the eye, and as many for being spread over the whole capture.
const NEAREST: usize = 28;

/// A photo in the shaders' table.
pub(super) struct Row {
    pub layer: usize,
    /// Falls to 0 as the photo is about to be dropped, so that nothing pops.
    standing: f32,
    gain: Vec3,
}

impl Row {
    /// As `source_in` of `shaders/common/stage.wgsl` reads them.
    pub fn texels<'a>(&self, layer: &'a Layer, space: Space) -> impl Iterator<Item = Vec4> + 'a {
        let pose = layer.depth_camera.scene_from_camera;
        let own = [
            space.point(pose.translation).with_w(self.standing),
            pose.rotation.conjugate().as_quat().into(),
            self.gain.extend(self.layer as f32),
        ];
        own.into_iter().chain(layer.data.optics().iter().copied())
    }
}

pub(super) struct Candidates {
    /// The views that are always taken.
    spread: Vec<usize>,
    /// For each layer, once all have arrived.
    exposures: Option<Vec<Vec3>>,
}

impl Candidates {
    pub fn new(capture: &Capture, photos: &Photos) -> Self {
        Self {
            spread: capture.spread(photos.layers.iter().map(|layer| layer.view), NEAREST),
            exposures: None,
        }
    }

    /// Nearest first, which lets the shaders reject most by their angle alone. A trimmed lumigraph `needs_all`.
    pub fn rows(
        &mut self,
        (capture, photos): (&Capture, &Photos),
        landmarks: &[DVec3],
        (eye, unit): (&Camera, f64),
        left_out: Option<usize>,
        needs_all: bool,
    ) -> Vec<Row> {
        let layers = &photos.layers;
        if self.exposures.is_none() {
            let thumbnails: Option<Vec<_>> = layers
                .iter()
                .map(|layer| Some((&capture.views[layer.view].camera, layer.thumbnail.as_ref()?)))
                .collect();
            self.exposures = thumbnails.map(|thumbnails| exposures(&thumbnails, landmarks, unit));
        }
        let exposure = |layer: usize| self.exposures.as_ref().map_or(Vec3::ZERO, |all| all[layer]);
        let usable = (0..layers.len())
            .filter(|&layer| layers[layer].thumbnail.is_some() && Some(layers[layer].view) != left_out);
        let mut gaps: Vec<(usize, f64)> =
            usable.map(|layer| (layer, layers[layer].depth_camera.unlikeness(eye, unit))).collect();
        gaps.sort_by(|a, b| a.1.total_cmp(&b.1));

        let own = exposure_at(
            eye,
            gaps.iter().map(|&(layer, _)| (&layers[layer].depth_camera, exposure(layer))),
            unit,
        );
        let cut =
            gaps.get(NEAREST).filter(|_| !needs_all && gaps.len() > 2 * NEAREST).map(|&(_, gap)| gap + 1e-12);
        let row = |(rank, (layer, gap)): (usize, (usize, f64))| {
            let standing = match cut.filter(|_| !self.spread.contains(&layers[layer].view)) {
                Some(cut) if rank < NEAREST => (4.0 * (1.0 - gap / cut)).min(1.0) as f32,
                Some(_) => return None,
                None => 1.0,
            };
            Some(Row { layer, standing, gain: (own - exposure(layer)).exp() })
        };
        gaps.into_iter().enumerate().filter_map(row).collect()
    }
}
