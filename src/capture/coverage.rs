//! Whether the photos cover what a new camera would see.

use glam::{DVec3, UVec2};

use super::Capture;
use crate::geometry::{Camera, Motion, Ray, cells_of};

/// The rays by which a picture is judged, across and down.
const RAYS: UVec2 = UVec2::new(9, 7);
/// A photo covers a point that it has in its picture, if its ray is within 20° of the eye's and it is not more than
/// three times as far.
const LEAST_COSINE: f64 = 0.94;
const MOST_MAGNIFICATION: f64 = 3.0;
/// A picture is spoilt once so much of it is not covered.
const SPOILT: f64 = 0.25;
/// The moments at which a path is judged.
const MOMENTS: u32 = 60;

impl Capture {
    /// The share of a camera's picture that no photo covers. `surface` gives the first point of the proxy along a ray;
    /// where there is none, the scene is taken to be `distance` away.
    pub(crate) fn uncovered_share(
        &self,
        camera: &Camera,
        distance: f64,
        surface: impl Fn(&Ray) -> Option<DVec3>,
    ) -> f64 {
        let views = (0..self.views.len()).filter(|&view| self.is_on(view));
        let photos: Vec<&Camera> = views.map(|view| &self.views[view].camera).collect();
        let is_uncovered = |&cell: &UVec2| {
            let ray = camera.ray((cell.as_dvec2() + 0.5) / RAYS.as_dvec2() * camera.lens.size.as_dvec2());
            let point = match surface(&ray) {
                Some(point) => point,
                // Around an object that is cut out there is nothing to cover.
                None if self.has_cut_outs() => return false,
                None => ray.at(distance),
            };
            let (to_eye, eye_distance) = (camera.centre() - point).normalize_and_length();
            !photos.iter().any(|photo| {
                let (to_photo, photo_distance) = (photo.centre() - point).normalize_and_length();
                to_photo.dot(to_eye) > LEAST_COSINE
                    && photo_distance < MOST_MAGNIFICATION * eye_distance
                    && photo.sees(point).is_some()
            })
        };
        cells_of(RAYS).filter(is_uncovered).count() as f64 / f64::from(RAYS.element_product())
    }

    /// Says when a path's pictures of this size leave what the photos cover, if they ever do.
    pub(crate) fn coverage_warning(
        &self,
        motion: &Motion,
        size: UVec2,
        surface: impl Fn(&Ray) -> Option<DVec3> + Copy,
    ) -> Option<String> {
        let distance = self.has_photos().then(|| self.subject().1)?;
        let seconds_at = |moment: u32| motion.seconds * f64::from(moment) / f64::from(MOMENTS);
        let is_spoilt = |&moment: &u32| {
            self.uncovered_share(&motion.camera_at(seconds_at(moment), size), distance, surface) > SPOILT
        };
        let spoilt: Vec<u32> = (0..=MOMENTS).filter(is_spoilt).collect();
        let describe = |run: &[u32]| {
            let [first, last] =
                [run[0], run[run.len() - 1]].map(|moment| format!("{:.1}", seconds_at(moment)));
            if first == last { format!("at {first} s") } else { format!("from {first} to {last} s") }
        };
        let spans: Vec<String> = spoilt.chunk_by(|a, b| a + 1 == *b).map(describe).collect();
        (!spans.is_empty()).then(|| format!("leaves what the photos cover {}", spans.join(" and ")))
    }
}
