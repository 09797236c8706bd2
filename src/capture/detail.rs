//! The detail: a depth map for each photo, which holds the outlines and thin things that no proxy can.
//!
//! Its folder has an index, a picture for each map, and the proxies that it was fitted to. Maps are read only when they
//! are needed. All lengths are stored in a unit of the detail's own, so scaling a project leaves it sound.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{DQuat, DVec2, DVec3, UVec2};
use half::f16;
use half::slice::HalfFloatSliceExt;
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use serde::{Deserialize, Serialize};

use super::{Capture, decode_photo};
use crate::formats::{Error, View, file, obj};
use crate::geometry::{Camera, Grid, Lens, Mesh, median};

const INDEX: &str = "index.json";
/// Lengths in the detail's unit that differ by less than this are the same but for rounding.
const ROUNDING: f64 = 1e-6;

/// For each pixel of a photo's pinhole, the detail's unit over the depth. It is 0 where there is no surface. Where the
/// photo shows something that has moved, it is the negative of the proxy's value.
pub(crate) type InverseDepths = Grid<f16>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Detail {
    #[serde(skip)]
    pub folder: PathBuf,
    /// In the capture's units. It is about the subject's distance.
    pub unit: f64,
    /// The file of the proxy that the maps were last fitted to.
    pub proxy: String,
    /// The file of the one that they were first fitted to, which tells what the modeler has taken away since.
    pub first_proxy: String,
    /// The one colour around the subject, if the photos have no masks but plainly show such a background.
    pub plain_background: Option<[u8; 3]>,
    /// By their views' names.
    pub maps: BTreeMap<String, StoredMap>,
}

/// A map's file, and what it was made for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredMap {
    pub file: String,
    pub size: UVec2,
    /// Changes with the photo's mask.
    pub mask: u32,
    centre: DVec3,
    rotation: DQuat,
    /// Of the map's pinhole. These change with any term of the photo's lens.
    focal: DVec2,
    principal: DVec2,
}

impl StoredMap {
    /// `pinhole` is the map's camera, in the detail's unit.
    pub fn new(file: String, pinhole: &Camera, mask: u32) -> Self {
        let Lens { size, focal, principal, .. } = pinhole.lens;
        let rotation = pinhole.scene_from_camera.rotation;
        Self { file, size, mask, centre: pinhole.centre(), rotation, focal, principal }
    }
}

impl Detail {
    /// The camera of a photo's map, if that is of this size.
    pub fn pinhole(photo: &Camera, size: UVec2) -> Camera {
        Camera { lens: photo.lens.central_pinhole(u32::MAX).resized(size), ..*photo }
    }

    /// The size of a map with at most so many pixels, and no more than its photo.
    pub fn map_size(photo: &Lens, pixels: f64) -> UVec2 {
        let whole = photo.central_pinhole(u32::MAX).size.as_dvec2();
        let pixels = pixels.min(photo.size.as_dvec2().element_product());
        (whole * (pixels / whole.element_product()).sqrt().min(1.0)).round().as_uvec2().max(UVec2::ONE)
    }

    /// Nothing if none was ever fitted. A map whose file is lost counts as not fitted.
    pub fn read(folder: &Path, views: &[View]) -> Result<Option<Self>, Error> {
        let index = folder.join(INDEX);
        if !index.exists() {
            return Ok(None);
        }
        let mut stored: Self = file::parse_json(&index)?;
        let is_there = |name: &str| file::is_plain_name(name) && folder.join(name).is_file();
        if !is_there(&stored.proxy) || !is_there(&stored.first_proxy) {
            return Err(Error::content(&index, "a proxy that it names is not in its folder"));
        }
        stored.maps.retain(|_, map| is_there(&map.file));
        let unit_by = |view: &View| {
            let length = stored.maps.get(&view.name)?.centre.length();
            (length > ROUNDING).then(|| view.camera.centre().length() / length)
        };
        let unit = median(views.iter().filter_map(unit_by)).unwrap_or(stored.unit);
        Ok(Some(Self { folder: folder.into(), unit, ..stored }))
    }

    /// Writes the index, and then removes all that it does not name.
    pub fn store(&self) -> Result<(), Error> {
        file::replace(&self.folder.join(INDEX), |out| Ok(serde_json::to_writer(out, self)?))?;
        let is_named = |name: &str| name == INDEX || self.files().any(|file| file == name);
        for path in file::listed(&self.folder)?.iter().filter(|path| !is_named(&file::own_name(path))) {
            // What another program has open is removed the next time.
            let _ = std::fs::remove_file(path);
        }
        Ok(())
    }

    /// The index goes first, so that an interruption leaves no detail that lacks files.
    pub fn remove(folder: &Path) -> Result<(), Error> {
        let index = folder.join(INDEX);
        if index.exists() {
            file::retry_while_in_use(|| std::fs::remove_file(&index)).map_err(Error::writing(&index))?;
            let _ = std::fs::remove_dir_all(folder);
        }
        Ok(())
    }

    fn files(&self) -> impl Iterator<Item = &str> {
        self.maps.values().map(|map| &map.file).chain([&self.proxy, &self.first_proxy]).map(String::as_str)
    }

    pub fn copy_to(&self, folder: &Path) -> Result<(), Error> {
        for name in self.files() {
            let bytes = file::read(&self.folder.join(name))?;
            file::replace(&folder.join(name), |out| out.write_all(&bytes))?;
        }
        Self { folder: folder.into(), ..self.clone() }.store()
    }

    /// A view's map, unless it has none or its camera has changed since.
    pub fn map_of(&self, view: &View) -> Option<&StoredMap> {
        self.maps.get(&view.name).filter(|map| {
            let pinhole = Self::pinhole(&view.camera, map.size);
            (pinhole.centre() / self.unit).abs_diff_eq(map.centre, ROUNDING)
                && pinhole.scene_from_camera.rotation.angle_between(map.rotation) < ROUNDING
                && pinhole.lens.focal.abs_diff_eq(map.focal, 1e-3)
                && pinhole.lens.principal.abs_diff_eq(map.principal, 1e-3)
        })
    }

    pub fn load(&self, map: &StoredMap) -> Result<InverseDepths, Error> {
        read_inverse_depths(&self.folder.join(&map.file), map.size)
    }

    /// One of its two proxies, in the capture's units.
    pub fn load_proxy(&self, name: &str) -> Result<Mesh, Error> {
        let mut mesh = file::parse_text(&self.folder.join(name), obj::parse)?;
        mesh.vertices.iter_mut().for_each(|vertex| *vertex *= self.unit);
        Ok(mesh)
    }

    pub fn store_proxy(&self, name: &str, proxy: &Mesh) -> Result<(), Error> {
        let vertices = proxy.vertices.iter().map(|&vertex| vertex / self.unit).collect();
        let mesh = Mesh::new(vertices, proxy.faces.clone());
        file::replace(&self.folder.join(name), |out| obj::write(out, &mesh))
    }

    /// Whether two proxies have the same faces in the same places.
    pub fn are_alike(&self, first: &Mesh, second: &Mesh) -> bool {
        let is_same = |(&a, &b): (&[u32; 3], &[u32; 3])| {
            let mut corners = first.corners(a).into_iter().zip(second.corners(b));
            corners.all(|(a, b)| a.abs_diff_eq(b, ROUNDING * self.unit))
        };
        first.faces.len() == second.faces.len() && first.faces.iter().zip(&second.faces).all(is_same)
    }

    /// What its maps take on the GPU at full size.
    pub fn bytes(&self) -> u64 {
        self.maps.values().map(|map| size_of::<f16>() as u64 * map.size.as_u64vec2().element_product()).sum()
    }
}

impl Capture {
    /// A view's own depths, if it has any that were fitted for its camera.
    pub(crate) fn depth_map(&self, view: usize) -> Result<Option<InverseDepths>, Error> {
        let Some(detail) = &self.detail else { return Ok(None) };
        detail.map_of(&self.views[view]).map(|map| detail.load(map)).transpose()
    }

    /// Changes with a view's mask, and with what masks mean.
    pub(crate) fn mask_checksum(&self, view: usize) -> u32 {
        let name = &self.views[view].name;
        let strokes = self.masks.edits.get(name).map_or(&[][..], |edit| &edit.strokes);
        let described = serde_json::json!([self.masks.files.get(name), strokes, self.has_cut_outs()]);
        crc32fast::hash(described.to_string().as_bytes())
    }
}

/// The file is a grey PNG whose 16 bits are those of the half floats.
pub(crate) fn write_inverse_depths(path: &Path, map: &InverseDepths) -> Result<(), Error> {
    let bytes = bytemuck::cast_slice(map.cells.reinterpret_cast());
    file::replace(path, |out| {
        PngEncoder::new(out)
            .write_image(bytes, map.size.x, map.size.y, image::ExtendedColorType::L16)
            .map_err(std::io::Error::other)
    })
}

pub(crate) fn read_inverse_depths(path: &Path, size: UVec2) -> Result<InverseDepths, Error> {
    let picture = decode_photo(path)?;
    let bits = picture.as_luma16().filter(|bits| UVec2::from(bits.dimensions()) == size && !bits.is_empty());
    let bits =
        bits.ok_or_else(|| Error::content(path, "it is not the depth map that its index describes"))?;
    Ok(Grid { size, cells: bits.iter().copied().map(f16::from_bits).collect() })
}
