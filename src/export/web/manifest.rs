//! What a page says of itself. `docs/page-format.md` explains each key, and `web/src/manifest.ts` has the same types.

use glam::{DVec3, Quat, UVec2, Vec2, Vec3, Vec4};
use indexmap::IndexMap;
use serde::Serialize;

pub(super) const GENERATOR: &str = "Vergence";

#[derive(Serialize)]
pub(super) struct Manifest {
    format: u32,
    generator: &'static str,
    pub title: String,
    scenes: Vec<Scene>,
    /// The length of each.
    files: IndexMap<String, usize>,
}

impl Manifest {
    pub fn new(title: &str, scenes: Vec<Scene>, files: &Files) -> Self {
        let files = files.0.iter().map(|(name, bytes)| (name.clone(), bytes.len())).collect();
        Self { format: 1, generator: GENERATOR, title: title.into(), scenes, files }
    }
}

/// The photos, maps and proxies, by name.
#[derive(Default)]
pub(super) struct Files(pub IndexMap<String, Vec<u8>>);

impl Files {
    pub const FOLDER: &str = "data";

    /// Returns its name. That changes with its contents, so a browser's cache never mixes two editions of a page.
    pub fn add(&mut self, bytes: Vec<u8>, extension: &str) -> String {
        let name = format!("{}/{}-{:08x}.{extension}", Self::FOLDER, self.0.len(), crc32fast::hash(&bytes));
        self.0.insert(name.clone(), bytes);
        name
    }
}

#[derive(Clone, Serialize)]
pub(super) struct Scene {
    pub title: String,
    pub origin: DVec3,
    pub unit: f64,
    pub is_metric: bool,
    pub eye_distance: f32,
    pub start: Start,
    pub zone: Zone,
    pub paths: Vec<Path>,
    pub lumigraphs: Vec<Lumigraph>,
}

#[derive(Clone, Serialize)]
pub(super) struct Start {
    pub view: usize,
    pub photo_field: Vec2,
    pub covered_field: Vec2,
}

#[derive(Clone, Serialize)]
pub(super) struct Zone {
    pub radius: f32,
    pub segments: Vec<[Vec3; 2]>,
}

#[derive(Clone, Serialize)]
pub(super) struct Path {
    pub name: String,
    pub seconds: f32,
    pub is_loop: bool,
    pub samples: Vec<PathSample>,
}

#[derive(Clone, Serialize)]
pub(super) struct PathSample {
    #[serde(flatten)]
    pub pose: Pose,
    pub field: f32,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

#[derive(Clone, Serialize)]
pub(super) struct Lumigraph {
    pub placement: Option<Placement>,
    pub k: f32,
    pub beta: f32,
    pub has_detail: bool,
    pub is_trimmed: bool,
    pub occlusion: Vec2,
    pub surroundings: Option<Vec3>,
    pub photo_size: UVec2,
    pub tile_counts: UVec2,
    pub depth_size: UVec2,
    pub depth_offset: f32,
    pub depth_step: f32,
    pub proxy: String,
    pub views: Vec<View>,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Placement {
    #[serde(flatten)]
    pub pose: Pose,
    pub scale: f32,
    pub bounds: [Vec3; 2],
}

#[derive(Clone, Serialize)]
pub(super) struct View {
    pub name: String,
    #[serde(flatten)]
    pub pose: Pose,
    pub lens: Lens,
    pub distance: f32,
    pub backdrop: Vec3,
    pub photo: Option<Photo>,
}

#[derive(Clone, Serialize)]
pub(super) struct Lens {
    pub size: Vec2,
    pub pinhole: Vec4,
    pub model: u32,
    pub radial: Vec4,
    pub more_terms: Vec4,
    pub reach_squared: f32,
    pub overscan: f32,
}

#[derive(Clone, Serialize)]
pub(super) struct Photo {
    pub image: String,
    pub preview: Option<String>,
    pub maps: String,
    pub depth_pinhole: Vec4,
    pub exposure: Vec3,
    pub spread_rank: usize,
}
