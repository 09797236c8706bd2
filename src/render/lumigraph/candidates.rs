//! The photos that a frame may blend, and their exposures. However many there are, a frame looks at few.

use std::thread::{self, JoinHandle};

use glam::Vec3;

use super::source_views::Request;
use crate::capture::Capture;
use crate::lumigraph::{exposure_at, exposures};
use crate::render::Pace;
use crate::render::scene::PhotoArray;

/// So many are taken for being near the eye, and as many for being spread over the whole capture.
const NEAREST: usize = 28;

pub(super) struct Candidate {
    pub layer: usize,
    /// Falls from 1 to 0 as the photo is about to be dropped, so that nothing pops.
    pub fade: f32,
    /// What takes its exposure to the eye's.
    pub gain: Vec3,
}

struct Neighbour {
    layer: usize,
    /// How unlike the eye's its camera is.
    gap: f64,
}

pub(super) struct Candidates {
    /// The typical distance of the subject.
    unit: f64,
    /// For each layer, whether it is always taken.
    is_spread: Vec<bool>,
    /// For each layer. They are solved on another thread once all thumbnails have arrived.
    exposures: Option<Vec<Vec3>>,
    solver: Option<JoinHandle<Vec<Vec3>>>,
}

impl Candidates {
    pub fn new(capture: &Capture, photos: &PhotoArray, unit: f64) -> Self {
        let views = || photos.layers.iter().map(|layer| layer.view);
        let spread = capture.spread(views(), NEAREST);
        Self {
            unit,
            is_spread: views().map(|view| spread.contains(&view)).collect(),
            exposures: None,
            solver: None,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.solver.is_none()
    }

    /// Nearest first, which lets the shaders reject most by their angle alone. A trimmed lumigraph takes all photos.
    /// The first frame takes none until the nearest have all arrived.
    pub fn choose(&mut self, request: &Request, is_first: bool) -> Vec<Candidate> {
        let layers = &request.photos.layers;
        let eye = request.frame.viewpoint.middle();
        let neighbour =
            |layer: usize| Neighbour { layer, gap: layers[layer].depth_camera.unlikeness(&eye, self.unit) };
        let is_usable = |view: usize| Some(view) != request.frame.left_out && request.capture.is_on(view);
        let usable = (0..layers.len()).filter(|&layer| is_usable(layers[layer].view));
        let mut neighbours: Vec<Neighbour> = usable.map(neighbour).collect();
        neighbours.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        let has_arrived = |neighbour: &Neighbour| layers[neighbour.layer].thumbnail.is_some();
        if is_first && !neighbours.iter().take(NEAREST).all(has_arrived) {
            return vec![];
        }
        neighbours.retain(has_arrived);

        self.solve_exposures(request, is_first || request.pace == Pace::Still);
        let exposure = |layer: usize| self.exposures.as_ref().map_or(Vec3::ZERO, |all| all[layer]);
        let around = neighbours.iter().map(|near| (&layers[near.layer].depth_camera, exposure(near.layer)));
        let eye_exposure = exposure_at(&eye, around, self.unit);

        let is_limited = request.trim().is_none() && neighbours.len() > 2 * NEAREST;
        let widest_gap = is_limited.then(|| neighbours[NEAREST].gap + 1e-12);
        let candidate = |(rank, &Neighbour { layer, gap }): (usize, &Neighbour)| {
            let fade = match widest_gap.filter(|_| !self.is_spread[layer]) {
                Some(widest) if rank < NEAREST => (4.0 * (1.0 - gap / widest)).min(1.0) as f32,
                Some(_) => return None,
                None => 1.0,
            };
            Some(Candidate { layer, fade, gain: (eye_exposure - exposure(layer)).exp() })
        };
        neighbours.iter().enumerate().filter_map(candidate).collect()
    }

    fn solve_exposures(&mut self, request: &Request, waits: bool) {
        let layers = &request.photos.layers;
        if self.exposures.is_none()
            && self.solver.is_none()
            && layers.iter().all(|layer| layer.thumbnail.is_some())
        {
            let cameras: Vec<_> =
                layers.iter().map(|layer| request.capture.views[layer.view].camera).collect();
            let thumbnails: Vec<_> = layers.iter().filter_map(|layer| layer.thumbnail.clone()).collect();
            let landmarks = request.landmarks.to_vec();
            let unit = self.unit;
            let solve =
                move || exposures(&cameras.iter().zip(&thumbnails).collect::<Vec<_>>(), &landmarks, unit);
            self.solver = Some(thread::spawn(solve));
        }
        if let Some(solver) = self.solver.take_if(|solver| waits || solver.is_finished()) {
            self.exposures = Some(solver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    }
}
