//! The unstructured lumigraph: what photos are blended over and how, and which of their parts are worth keeping.
//! `render` holds the passes that draw it.

mod atlas;
mod backdrop;
mod exposure;
mod image_quality;
mod ranking;
mod scoring;
mod trim;
mod tuning;
mod visibility;

pub(crate) use atlas::Atlas;
pub(crate) use backdrop::{backdrop, backdrop_plane};
pub(crate) use exposure::{exposure_at, exposures, exposures_of, landmarks};
use glam::DVec3;
pub use image_quality::ImageQuality;
pub(crate) use ranking::rank;
#[cfg(test)]
pub(crate) use ranking::tests::scored_pixels;
pub use ranking::{Level, Order, RankOptions, Ranking};
pub use scoring::{Metric, Touchstones};
pub use trim::Trim;
pub use tuning::Tuning;
pub(crate) use tuning::search;
pub(crate) use visibility::{Obstructions, ViewVisibility};

use crate::capture::Capture;
use crate::geometry::Mesh;

/// The released name of [`RankOptions`].
#[deprecated = "use `RankOptions`"]
pub type Criteria = RankOptions;

/// The released name of [`ImageQuality`].
#[deprecated = "use `ImageQuality`"]
pub type Fidelity = ImageQuality;

/// Why a lumigraph could not be ranked, tuned, packed or baked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    File(#[from] crate::formats::Error),
    #[error("the project has no proxy; run `vergence proxy auto` first")]
    NoProxy,
    #[error("this needs at least {0} photos; run `vergence import` on a longer capture")]
    TooFewPhotos(usize),
    #[error("the project is packed, and has no whole photos; run this on the one that it was packed from")]
    Packed,
    #[error(
        "the photos show nothing of the proxy, or all of it is masked; `vergence proxy auto` fits a new one"
    )]
    NothingToScore,
    #[error("the project has no ranking; run `vergence lumigraph rank` first")]
    NoRanking,
    #[error(
        "the ranking is stale, since the proxy or the photos have changed; run `vergence lumigraph rank` again"
    )]
    StaleRanking,
    #[error("the project is in memory, and has no folder to store this in")]
    NotOnDisk,
}

/// All that makes a lumigraph.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub capture: &'a Capture,
    pub proxy: &'a Mesh,
    pub settings: &'a Settings,
}

impl Scene<'_> {
    /// Makes sure that there is a proxy, and so many whole photos.
    pub fn checked(self, photos: usize) -> Result<Self, Error> {
        match self.capture.views.len() {
            _ if self.settings.atlas.is_some() => Err(Error::Packed),
            count if count < photos => Err(Error::TooFewPhotos(photos)),
            _ if self.proxy.faces.is_empty() => Err(Error::NoProxy),
            _ => Ok(self),
        }
    }

    /// Changes with the proxy, the cameras and the masks, but not with their scale.
    pub fn fingerprint(&self) -> u32 {
        let mut all = self.proxy.clone();
        all.vertices.extend(self.capture.cameras().map(|camera| camera.centre()));
        all.faces.extend(
            self.capture
                .views
                .iter()
                .map(|view| view.camera.lens.size.extend(crc32fast::hash(view.name.as_bytes())).to_array()),
        );
        let masks = &self.capture.masks;
        if !masks.files.is_empty() || !masks.edits.is_empty() {
            let described = serde_json::json!([masks.files, masks.edits, masks.are_cut_outs]).to_string();
            all.faces.push([crc32fast::hash(described.as_bytes()); 3]);
        }
        fingerprint(&all)
    }
}

/// How a project's photos are blended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What `lumigraph tune` found.
    pub tuning: Tuning,
    /// The bytes that drawing or ranking may take. Photos are reduced to fit. It is not stored with the project.
    ///
    /// While this is left at its default, drawing on a graphics card goes by that card's own memory instead.
    pub memory: u64,
    pub(crate) is_memory_chosen: bool,
    /// What a packed project has in place of photos.
    pub(crate) atlas: Option<Atlas>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { tuning: Tuning::default(), memory: Self::DEFAULT_MEMORY, is_memory_chosen: false, atlas: None }
    }
}

impl Settings {
    const DEFAULT_MEMORY: u64 = 2 << 30;

    /// Sets [`Self::memory`] as a limit that holds on any graphics card, even if it equals the default.
    pub fn limit_memory(&mut self, bytes: u64) {
        self.memory = bytes;
        self.is_memory_chosen = true;
    }

    pub(crate) fn has_memory_limit(&self) -> bool {
        self.is_memory_chosen || self.memory != Self::DEFAULT_MEMORY
    }
}

/// Tells a mesh from others, whatever its scale, so that what was worked out for its vertices knows when it is stale.
pub(crate) fn fingerprint(mesh: &Mesh) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    let origin = mesh.vertices.first().copied().unwrap_or_default();
    let size = mesh.vertices.iter().map(|vertex| vertex.distance(origin)).fold(f64::MIN_POSITIVE, f64::max);
    // An odd step, so that round coordinates do not fall on the edge between two.
    let rounded =
        mesh.vertices.iter().map(|&vertex| ((vertex - origin) / size * 7_654_321.123).round().as_ivec3());
    rounded
        .flat_map(|vertex| vertex.as_uvec3().to_array())
        .chain(mesh.faces.concat())
        .for_each(|word| hasher.update(&word.to_le_bytes()));
    hasher.finalize()
}

/// The proxy, cut finely enough for weights at its vertices to follow the cameras.
///
/// A hand-made proxy can have faces wider than a photo, with corners that no photo shows.
pub(crate) fn blending_mesh(proxy: &Mesh, capture: &Capture) -> Mesh {
    /// The longest edge, as an angle seen from the nearest camera.
    const LONGEST_EDGE: f64 = 0.15;
    const MOST_FACES: usize = 20_000;
    let cameras = capture.cameras().step_by(capture.views.len().div_ceil(16).max(1));
    let centres: Vec<DVec3> = cameras.map(|camera| camera.centre()).collect();
    let is_long = |a: DVec3, b: DVec3| {
        let allowed = a.distance_squared(b) / LONGEST_EDGE.powi(2);
        centres.iter().any(|centre| centre.distance_squared(a.midpoint(b)) < allowed)
    };
    let mut mesh = proxy.clone();
    while mesh.faces.len() < MOST_FACES {
        let finer = mesh.with_edges_split(is_long);
        if finer.faces.len() == mesh.faces.len() {
            break;
        }
        mesh = finer;
    }
    mesh
}
