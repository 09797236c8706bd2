//! The detail's depth maps of the photos that the modeler looks through.

use std::sync::Arc;

use glam::DVec3;

use super::detail::InverseDepths;
use super::view_cache::ViewCache;
use super::{Capture, Detail};

#[derive(Debug)]
pub(crate) struct DepthMapCache {
    maps: ViewCache<InverseDepths>,
}

impl Default for DepthMapCache {
    fn default() -> Self {
        Self { maps: ViewCache::new(|capture, view| capture.depth_map(view).ok().flatten()) }
    }
}

impl DepthMapCache {
    /// Starts to read the maps of these views, and forgets the rest.
    pub fn attend(&mut self, capture: &Arc<Capture>, views: impl Iterator<Item = usize>) {
        self.maps.attend(capture, views.filter(|_| capture.detail.is_some()));
    }

    /// The surface that an attended view shows on its line of sight to a point.
    pub fn surface(&self, capture: &Capture, view: usize, point: DVec3) -> Option<DVec3> {
        let map = self.maps.get(capture, view)?;
        let pinhole = Detail::pinhole(&capture.views[view].camera, map.size);
        let pixel = pinhole.sees(point)?;
        let value = Some(map.nearest(pixel.as_vec2()).to_f64()).filter(|&value| value > 0.0)?;
        Some(pinhole.ray(pixel).at(capture.detail.as_ref()?.unit / value))
    }

    /// Whether a point lies behind that surface. It does not wait for the map, and says nothing until that is there.
    pub fn hides(&self, capture: &Capture, view: usize, point: DVec3) -> Option<bool> {
        const MARGIN: f64 = 1.02;
        if !self.maps.has_arrived(view) {
            return None;
        }
        let camera = capture.views[view].camera;
        Some(camera.depth(point) > MARGIN * camera.depth(self.surface(capture, view, point)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_surface_is_the_one_in_the_photos_and_not_the_proxy() {
        let wall = crate::testing::FilmedWall::new(6);
        let capture = Arc::new(wall.with_detail().capture);
        let mut cache = DepthMapCache::default();
        cache.attend(&capture, [3].into_iter());
        let on_wall = DVec3::new(0.5, 0.3, 4.0);
        assert!(cache.surface(&capture, 3, on_wall).unwrap().distance(on_wall) < 0.05);
        assert_eq!(cache.hides(&capture, 3, on_wall.with_z(3.95)), Some(false));
        assert_eq!(
            cache.hides(&capture, 3, on_wall.with_z(4.15)),
            Some(true),
            "the proxy is still farther off"
        );
        assert_eq!(cache.hides(&capture, 2, on_wall), None);
    }
}
