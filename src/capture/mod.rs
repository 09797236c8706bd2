//! Posed photos, and the stereo pairs among them.

mod coverage;
mod depth_cache;
pub(crate) mod detail;
pub(crate) mod keyframes;
mod loader;
mod masks;
mod mipmaps;
mod orbit;
mod pair_order;
mod pairs;
mod parallax;
mod photos;
mod previews;
mod rectify;
mod row_error;
mod survey;
pub(crate) mod sweep;
mod up;
mod view_cache;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use depth_cache::DepthMapCache;
pub(crate) use detail::Detail;
use glam::{DMat3, DQuat, DVec3, UVec2};
pub(crate) use loader::{Decoded, MipChain, PhotoLoader};
pub(crate) use masks::{Masks, mask_in};
pub(crate) use mipmaps::mipmaps;
pub use pairs::{EYE_DISTANCE, NoPairs, Pair, choose_pairs, fit_pairs};
pub(crate) use pairs::{IDEAL_DISPARITY_RANGE, comfortable_baseline};
pub(crate) use photos::{THUMBNAIL_SIDE, decode_bytes, decode_photo, greyed, luma, resized, thumbnail};
pub(crate) use previews::{Previews, make_cache};
pub use rectify::Viewpoint;
pub(crate) use survey::{GreyImageCache, source_views};

use crate::formats::{Point, View};
use crate::geometry::{Camera, Lens, Rigid, centroid, median, quantile};

/// A filmed scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// In order of name. There may be none.
    pub views: Vec<View>,
    /// Sparse points; there may be none.
    pub points: Vec<Point>,
    /// The unit vector against gravity.
    pub up: DVec3,
    /// The folder that the views' names are relative to.
    pub photo_folder: PathBuf,
    /// The sRGB colour that shows where every photo is masked.
    pub background: [u8; 3],
    pub(crate) masks: Masks,
    /// Each photo's own depth, once that has been fitted.
    pub(crate) detail: Option<Arc<Detail>>,
    /// By their views' names. They take the place of files.
    pub(crate) photos_in_memory: HashMap<String, Arc<image::RgbImage>>,
}

/// How far away the things in a picture are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Depths {
    /// A tenth of them are nearer.
    pub near: f64,
    /// Half of them are nearer.
    pub subject: f64,
}

impl Capture {
    /// The background unless another is set.
    pub(crate) const WHITE: [u8; 3] = [255; 3];

    /// Takes the up axis from the way the cameras were held.
    pub(crate) fn new(views: Vec<View>, points: Vec<Point>, photo_folder: PathBuf) -> Self {
        let up = up::estimate(views.iter().map(|view| &view.camera));
        Self {
            views,
            points,
            up,
            photo_folder,
            background: Self::WHITE,
            masks: Masks::default(),
            detail: None,
            photos_in_memory: HashMap::new(),
        }
    }

    /// A project that holds only figures has none.
    pub fn has_photos(&self) -> bool {
        !self.views.is_empty()
    }

    /// Where the pictures are that figures are painted with.
    pub(crate) fn texture_folder(&self) -> PathBuf {
        self.photo_folder.with_file_name("textures")
    }

    /// The index of the view with this name, which may lack its extension.
    pub fn find_view(&self, name: &str) -> Option<usize> {
        let stem_is = |view: &View| view.name.rsplit_once('.').is_some_and(|(stem, _)| stem == name);
        self.views.iter().position(|view| view.name == name).or_else(|| self.views.iter().position(stem_is))
    }

    pub(crate) fn cameras(&self) -> impl Iterator<Item = &Camera> + Clone {
        self.views.iter().map(|view| &view.camera)
    }

    /// The view that was taken nearest to a point.
    pub(crate) fn nearest_view(&self, point: DVec3) -> usize {
        let distances = self.cameras().map(|camera| camera.centre().distance_squared(point));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(view, _)| view)
    }

    /// The mean of the camera centres.
    pub(crate) fn centre(&self) -> DVec3 {
        centroid(self.cameras().map(Camera::centre)).unwrap_or_default()
    }

    /// An even sample of at most `most` sparse points.
    pub(crate) fn some_points(&self, most: usize) -> impl Iterator<Item = DVec3> {
        self.points.iter().step_by(self.points.len().div_ceil(most).max(1)).map(|point| point.position)
    }

    /// The depths of the sparse points that a view shows.
    fn point_depths(&self, view: usize) -> Vec<f64> {
        let View { camera, observations, .. } = &self.views[view];
        let positions: Vec<DVec3> = if observations.is_empty() {
            self.some_points(2000).filter(|&point| camera.sees(point).is_some()).collect()
        } else {
            observations.iter().map(|seen| self.points[seen.point as usize].position).collect()
        };
        positions.iter().map(|&point| camera.depth(point)).filter(|&depth| depth > 0.0).collect()
    }

    /// The depths of the points that a view shows, or a guess where it shows none.
    pub fn depths(&self, view: usize) -> Depths {
        let depths = self.point_depths(view);
        match quantile(depths.iter().copied(), 0.1).zip(median(depths)) {
            Some((near, subject)) => Depths { near, subject },
            None => {
                let subject = self.guess_subject_depth(&self.views[view].camera);
                Depths { near: 0.7 * subject, subject }
            }
        }
    }

    /// Cameras that circle a subject aim at it; failing that, it is likely a few path lengths away.
    fn guess_subject_depth(&self, camera: &Camera) -> f64 {
        let crossing = |other: &Camera| {
            let normal = other.forward().cross(camera.forward().cross(other.forward()));
            let depth = (other.centre() - camera.centre()).dot(normal) / camera.forward().dot(normal);
            (normal.length() > 0.1 && depth > 0.0).then_some(depth)
        };
        let path = self.cameras().map(|other| other.centre().distance(camera.centre())).fold(0.0, f64::max);
        // The faces of a panorama look every way from one place, and aim at nothing.
        let is_another_face = |other: &Camera| {
            other.centre().distance(camera.centre()) <= 1e-6 * path
                && other.forward().dot(camera.forward()) < 0.9
        };
        let aimed_at =
            median(self.cameras().filter_map(crossing)).filter(|_| !self.cameras().any(is_another_face));
        aimed_at.unwrap_or(if path > 0.0 { 3.0 * path } else { 1.0 })
    }

    /// The point that the cameras look at, and their typical distance from it.
    pub fn subject(&self) -> (DVec3, f64) {
        let targets =
            self.cameras().enumerate().map(|(i, c)| c.centre() + c.forward() * self.depths(i).subject);
        let subject = centroid(targets).unwrap_or_default();
        (subject, median(self.cameras().map(|camera| camera.centre().distance(subject))).unwrap_or(1.0))
    }

    /// The unit vector at an azimuth and elevation about the up axis, in radians. Azimuth 0 is the side of
    /// the subject on which the middle photo was taken, or with no photos +x, and it grows anticlockwise seen
    /// from above.
    pub fn direction(&self, azimuth: f64, elevation: f64) -> DVec3 {
        let behind = self.views.get(self.views.len() / 2).map_or(DVec3::X, |view| -view.camera.forward());
        let front = behind.reject_from(self.up).normalize_or(self.up.any_orthonormal_vector());
        let level_axes = DMat3::from_cols(front, self.up.cross(front), self.up);
        level_axes * (DQuat::from_rotation_z(azimuth) * DQuat::from_rotation_y(-elevation) * DVec3::X)
    }

    /// An upright pinhole that looks at the subject from an azimuth and an elevation, in radians. It has the
    /// middle photo's vertical field of view, and that photo's size unless given another.
    pub(crate) fn camera_facing_subject(&self, azimuth: f64, elevation: f64, size: Option<UVec2>) -> Camera {
        let (subject, distance) = self.subject();
        let photo = self.upright_camera(self.views.len() / 2).lens;
        let size = size.unwrap_or(photo.size);
        let eye = self.direction(azimuth, elevation);
        let top = self.direction(azimuth, elevation + 1.0);
        Camera {
            lens: Lens::pinhole(size, photo.resized(size).focal.y),
            scene_from_camera: Rigid::looking_at(subject + eye * distance, subject, top),
        }
    }

    /// A centred pinhole at a photo's place, which is as nearly upright as quarter turns make it.
    pub(crate) fn upright_camera(&self, view: usize) -> Camera {
        up::upright(&self.views[view].camera, self.up)
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        self.views.iter_mut().for_each(|view| view.camera.scene_from_camera.translation *= factor);
        self.points.iter_mut().for_each(|point| point.position *= factor);
        self.detail.iter_mut().for_each(|detail| Arc::make_mut(detail).unit *= factor);
    }
}
