//! Measuring how well blends of photos predict other photos, the touchstones. Ranking and tuning rest on it.
//!
//! It scores an even sample of SSIM's windows, each cut to its triangle. A photo is warped into a window once; any
//! blend's score then follows from a few dot products.

mod perceptual_diff;
mod sites;
mod window;

use std::path::PathBuf;

use glam::{DVec3, UVec2, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub(super) use sites::SampleSite;
pub(super) use window::{SLOTS, SsimWindow};

use super::exposure::{exposure_at, exposures, landmarks};
use super::visibility::{Obstructions, ViewVisibility};
use super::{Error, Scene, blending_mesh};
use crate::capture::{Capture, greyed, mask_in, thumbnail};
use crate::geometry::{Camera, Grid, Mesh};
use crate::progress::{Progress, steps};

/// How a rendering is held against a photo. All work on luminance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Metric {
    /// Structural similarity (Wang and others, 2004).
    #[default]
    Ssim,
    /// The share of pixels that pass Yee's PerceptualDiff (2004).
    #[serde(rename = "pdiff")]
    PerceptualDiff,
    /// The root of the mean squared difference.
    Rms,
}

/// The photos that renderings are held against.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Touchstones {
    /// Their views, if not every second one.
    pub views: Option<Vec<usize>>,
    /// A folder of pictures with their names, in which what is black does not count.
    pub masks: Option<PathBuf>,
}

impl Touchstones {
    /// Their views in order, in a capture of so many.
    pub fn among(&self, count: usize) -> Vec<usize> {
        let is_chosen =
            |view: &usize| self.views.as_ref().map_or(view.is_multiple_of(2), |views| views.contains(view));
        (0..count).filter(is_chosen).collect()
    }
}

pub(super) struct Photo {
    /// Its lens has the size of `grey`.
    pub visibility: ViewVisibility,
    grey: Grid<u8>,
    /// Logarithms of gains: its own, and that which a rendering from its place is given.
    exposures: [f32; 2],
    /// For a touchstone of PerceptualDiff, the change of each pixel's level that would be seen.
    tolerances: Option<Grid<u8>>,
}

pub(super) struct Scorer {
    pub mesh: Mesh,
    pub photos: Vec<Photo>,
    pub touchstones: Vec<usize>,
    pub metric: Metric,
    pub sites: Vec<SampleSite>,
}

impl Scorer {
    /// With about `most_sites` windows, or fewer if they would crowd.
    pub fn new(
        scene: Scene,
        touchstones: &Touchstones,
        metric: Metric,
        most_sites: usize,
        progress: Progress,
    ) -> Result<Self, Error> {
        let Scene { capture, proxy, settings } = scene.checked(3)?;
        let mesh = blending_mesh(proxy, capture);
        let count = capture.views.len();
        let mut chosen = touchstones.among(count);
        chosen.retain(|&view| capture.is_on(view));

        // A fifth of the budget for the photos, as much for their tolerances, and as much for their maps of the mesh.
        let share = settings.memory as f64 / 5.0 / count as f64;
        let step = steps(progress, "Reading photos", count);
        let load = |view: usize| -> Result<_, Error> {
            let camera = capture.views[view].camera;
            let size = camera.lens.size.as_dvec2();
            let size =
                (size * (share / size.element_product()).sqrt().min(1.0)).as_uvec2().max(UVec2::splat(2));
            let colours = capture.photo(view, size)?;
            let camera = Camera { lens: camera.lens.resized(size), ..camera };
            let grey = greyed(&colours);
            let mut visibility =
                ViewVisibility::new(camera, &mesh, ((share / 8.0).sqrt() as u32).clamp(16, 384))
                    .with_detail(capture, view, Obstructions::Movers)?;
            visibility.mask = match capture.is_on(view) {
                true => mask_in(&colours).filter(|_| !capture.has_cut_outs()),
                false => Some(Grid::from_fn(UVec2::ONE, |_| 0)),
            };
            let tolerances = (metric == Metric::PerceptualDiff && chosen.contains(&view))
                .then(|| perceptual_diff::tolerances(&grey));
            step();
            Ok((Photo { visibility, grey, exposures: [0.0; 2], tolerances }, thumbnail(&colours)))
        };
        let (mut photos, thumbnails): (Vec<Photo>, Vec<_>) =
            (0..count).into_par_iter().map(load).collect::<Result<_, _>>()?;
        even_out(
            &mut photos,
            capture,
            exposures(
                &capture.cameras().zip(&thumbnails).collect::<Vec<_>>(),
                &landmarks(capture, proxy),
                capture.subject().1,
            ),
        );

        let mut this = Self { mesh, photos, touchstones: chosen, metric, sites: vec![] };
        this.sites = sites::sample(&this, capture, touchstones.masks.as_deref(), most_sites)?;
        if this.sites.is_empty() { Err(Error::NothingToScore) } else { Ok(this) }
    }

    /// The views that see a site, each with the two parts of its penalty and with how well it sees.
    pub fn sources<'a>(
        &'a self,
        site: &'a SampleSite,
        views: impl Iterator<Item = usize> + 'a,
    ) -> impl Iterator<Item = SourceView> + 'a {
        let toward = |view: usize| -> (DVec3, f64) {
            (self.photos[view].visibility.camera.centre() - site.point).normalize_and_length()
        };
        let (eye, distance) = toward(site.view as usize);
        views.filter(|&view| view != site.view as usize).filter_map(move |view| {
            let clarity = self.photos[view].visibility.project_visible(site.point)?.1;
            let (direction, its_distance) = toward(view);
            Some(SourceView {
                view: view as u32,
                angle: direction.distance(eye) as f32,
                coarseness: (1.0 - distance / its_distance).max(0.0) as f32,
                clarity,
            })
        })
    }
}

fn even_out(photos: &mut [Photo], capture: &Capture, exposures: Vec<Vec3>) {
    let unit = capture.subject().1;
    let luma = Vec3::new(0.299, 0.587, 0.114);
    for (view, photo) in photos.iter_mut().enumerate() {
        let others =
            capture.cameras().zip(exposures.iter().copied()).enumerate().filter(|&(other, _)| other != view);
        photo.exposures =
            [exposures[view], exposure_at(&photo.visibility.camera, others.map(|(_, other)| other), unit)]
                .map(|gain| gain.dot(luma));
    }
}

#[derive(Clone, Copy)]
pub(super) struct SourceView {
    pub view: u32,
    angle: f32,
    coarseness: f32,
    clarity: f32,
}

impl SourceView {
    /// As `shaders/lumigraph/weighting.wgsl` has it.
    pub fn score(&self, beta: f32) -> f32 {
        self.clarity / (self.angle + beta * self.coarseness).max(1e-9)
    }
}

/// The weights of the best `k` of some photos, given their slots and scores in falling order.
#[inline(always)]
pub(super) fn blend(mut scores: impl Iterator<Item = (usize, f32)>, k: usize) -> [f32; SLOTS] {
    let mut weights = [0.0; SLOTS];
    scores.by_ref().take(k).for_each(|(slot, score)| weights[slot] = score);
    let threshold =
        crate::gpu::shaders::constants::THRESHOLD_SHARE * scores.next().map_or(0.0, |(_, score)| score);
    weights.map(|score| (score - threshold).max(0.0))
}
