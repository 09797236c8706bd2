//! What a photo can see of the proxy, as `shaders/lumigraph/weighting.wgsl` judges it. Scoring and baking
//! need that too.

use glam::{DMat3, DVec2, DVec3};

use crate::capture::{Capture, Detail};
use crate::formats::Error;
use crate::geometry::{Camera, Fragment, Grid, Lens, Mesh};
use crate::gpu::shaders::constants::{FEATHER, HIDDEN_FROM, HIDDEN_FULLY};

/// What is left of a photo's clarity where it shows something else than the proxy.
const OBSTRUCTED: f32 = 0.03;

/// What a photo's own depths may show in the proxy's way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Obstructions {
    /// What has moved.
    Movers,
    /// That, and what stands before the proxy but is not part of it, such as a rail.
    All,
}

pub(crate) struct ViewVisibility {
    pub camera: Camera,
    camera_from_scene: DMat3,
    reach_squared: f64,
    /// The pinhole through which the faces were found.
    pinhole: Lens,
    fragments: Grid<Fragment>,
    /// For each of those, if the photo has its own depths.
    is_obstructed: Option<Grid<bool>>,
    /// At the size of its camera's lens.
    pub mask: Option<Grid<u8>>,
}

impl ViewVisibility {
    /// With a map of the mesh of at most `side` pixels.
    pub fn new(camera: Camera, mesh: &Mesh, side: u32) -> Self {
        let pinhole = camera.lens.covering_pinhole(side);
        Self {
            camera,
            camera_from_scene: DMat3::from_quat(camera.scene_from_camera.rotation).transpose(),
            reach_squared: (1.02 * camera.lens.reach()).powi(2),
            pinhole,
            fragments: mesh.rasterize(&Camera { lens: pinhole, ..camera }),
            is_obstructed: None,
            mask: None,
        }
    }

    /// Lets a view's own depths, if it has any, say where it should give way to other photos.
    pub fn with_detail(
        self,
        capture: &Capture,
        view: usize,
        obstructions: Obstructions,
    ) -> Result<Self, Error> {
        const WELL_BEFORE: f64 = 1.08;
        let Some((detail, map)) = capture.detail.as_ref().zip(capture.depth_map(view)?) else {
            return Ok(self);
        };
        let lens = Detail::pinhole(&capture.views[view].camera, map.size).lens;
        let is_obstructed = Grid::from_fn(self.fragments.size, |cell| {
            let pixel = lens.project(self.pinhole.unproject(cell.as_dvec2() + 0.5));
            let own = map.cell_at(pixel.as_vec2()).map_or(0.0, |cell| map[cell].to_f64() / detail.unit);
            let is_before = own > WELL_BEFORE * f64::from(self.fragments[cell].inverse_depth);
            own < 0.0 || (is_before && obstructions == Obstructions::All)
        });
        Ok(Self { is_obstructed: Some(is_obstructed), ..self })
    }

    /// The face that is seen at a point of the plane z = 1.
    #[inline]
    pub fn face_at(&self, normalized: DVec2) -> Option<usize> {
        self.fragments.nearest((normalized * self.pinhole.focal + self.pinhole.principal).as_vec2()).face()
    }

    pub fn faces(&self) -> impl Iterator<Item = usize> {
        self.fragments.cells.iter().filter_map(Fragment::face)
    }

    #[inline]
    pub fn pixel(&self, point: DVec3) -> DVec2 {
        let local = self.camera_from_scene * (point - self.camera.centre());
        self.camera.lens.project(local.truncate() / local.z)
    }

    #[inline]
    pub fn is_masked(&self, pixel: DVec2) -> bool {
        self.mask.as_ref().is_some_and(|mask| mask.sample(pixel.as_vec2()) < 240.0)
    }

    /// The pixel that shows a point, and how well: 1, fading to 0 at the photo's edge and behind the proxy.
    #[inline]
    pub fn project_visible(&self, point: DVec3) -> Option<(DVec2, f32)> {
        let local = self.camera_from_scene * (point - self.camera.centre());
        let lens = &self.camera.lens;
        let normalized = Some(local.truncate() / local.z)
            .filter(|normalized| local.z > 0.0 && normalized.length_squared() < self.reach_squared)?;
        let pixel = lens.project(normalized);
        let size = lens.size.as_dvec2();
        let framed = Some(pixel.min(size - pixel).min_element() / (f64::from(FEATHER) * size.max_element()))
            .filter(|&framed| framed > 0.0)?;
        if self.is_masked(pixel) {
            return None;
        }
        let place = (normalized * self.pinhole.focal + self.pinhole.principal).as_vec2();
        let is_obstructed = self.is_obstructed.as_ref().is_some_and(|grid| *grid.nearest(place));
        let clarity = framed.min(1.0) as f32 * if is_obstructed { OBSTRUCTED } else { 1.0 };
        // The farthest of four texels, so that a slanted surface never hides itself.
        let around = self.fragments.around(place).0;
        let behind = local.z as f32
            * around.iter().map(|fragment| fragment.inverse_depth).fold(f32::MAX, f32::min)
            - 1.0;
        let unhidden = ((HIDDEN_FULLY - behind) / (HIDDEN_FULLY - HIDDEN_FROM)).min(1.0);
        (unhidden > 0.0).then_some((pixel, clarity * unhidden * unhidden * (3.0 - 2.0 * unhidden)))
    }
}
