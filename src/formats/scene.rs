//! A finished scene, as other programs take it: y is up.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};
use image::RgbImage;

use super::{Error, Output, file, gltf, wavefront_scene};
use crate::geometry::{Camera, Lens, Rigid};

pub(crate) const SCENE_FILE: Output = Output::File(&["glb", "gltf", "obj"]);

/// Whether a file is named as scenes are: glTF or OBJ.
pub fn is_scene_file(path: &Path) -> bool {
    ["glb", "gltf", "obj"].contains(&file::extension(path).as_str())
}

#[derive(Default)]
pub(crate) struct SceneFile {
    pub parts: Vec<Part>,
    pub materials: Vec<Material>,
    pub cameras: Vec<SceneCamera>,
}

pub(crate) struct Part {
    pub name: String,
    /// The figure that it belongs to.
    pub figure: Option<String>,
    pub material: usize,
    /// The writers weld corners that are the same.
    pub faces: Vec<[Corner; 3]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Corner {
    pub position: DVec3,
    pub normal: Vec3,
    /// In the texture, from (0, 0) at its top left to (1, 1).
    pub place: Vec2,
}

pub(crate) struct Material {
    pub name: String,
    /// In linear light. It multiplies the texture.
    pub colour: Vec3,
    pub texture: Option<RgbImage>,
    /// Whether the texture was baked from photos. It then has its light in it, and does not repeat.
    pub is_baked: bool,
}

pub(crate) struct SceneCamera {
    pub name: String,
    pub camera: Camera,
    /// The distance of what it looks at.
    pub distance: f64,
    pub animation: Vec<TimedPose>,
}

pub(crate) struct TimedPose {
    pub seconds: f64,
    pub scene_from_camera: Rigid,
}

/// The nearest to a lens that glTF can hold: it has square pixels, is centred, and does not distort.
pub(crate) fn ideal_lens(lens: &Lens) -> Lens {
    Lens::pinhole(lens.size, lens.focal.y)
}

impl SceneFile {
    /// Whether a file of this name can hold cameras.
    pub fn holds_cameras(path: &Path) -> bool {
        file::extension(path) != "obj"
    }

    /// Returns the files that were written.
    pub fn write(&self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        SCENE_FILE.check(path)?;
        match file::extension(path).as_str() {
            "obj" => return wavefront_scene::write(path, self),
            "gltf" => file::replace(path, |out| gltf::Document::of_scene(self)?.write_text(out))?,
            _ => file::replace(path, |out| gltf::Document::of_scene(self)?.write_binary(out))?,
        }
        Ok(vec![path.into()])
    }
}
