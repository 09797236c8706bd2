//! Where a project is looked at from: its photos' places or, with none, around its own viewpoint.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3, UVec2};

use super::Project;
use crate::capture::{EYE_DISTANCE, IDEAL_DISPARITY_RANGE, Viewpoint, comfortable_baseline};
use crate::geometry::{Camera, Lens, Rigid};
use crate::proxy::DefaultCamera;

/// The size of a picture of figures alone, and the shape of the station's.
const STILL: UVec2 = UVec2::new(1200, 800);
const WINDOW: UVec2 = UVec2::new(1280, 720);
/// The viewpoints in a ring around them.
const RING: u32 = 120;
/// From this many times as far, rays are parallel to a tenth of a pixel, and depth is still exact enough.
const REMOTENESS: f64 = 300.0;

impl Project {
    fn home(&self) -> Option<DefaultCamera> {
        self.figures.viewpoint.filter(|_| !self.capture.has_photos())
    }

    fn camera_at(&self, home: DefaultCamera, offset: DVec3, size: Option<UVec2>) -> Camera {
        let size = size.unwrap_or(STILL);
        let up = self.capture.up;
        let remoteness = if home.orthographic { REMOTENESS } else { 1.0 };
        let focal = remoteness * f64::from(STILL.y) / 2.0 / (home.field_of_view_deg / 2.0).to_radians().tan();
        Camera {
            lens: Lens::pinhole(STILL, focal).fitted(size),
            scene_from_camera: Rigid::looking_at(home.target + offset * remoteness, home.target, up),
        }
    }

    /// How far the subject is from the cameras that this makes.
    pub fn distance(&self) -> f64 {
        let of_home = |home: DefaultCamera| {
            self.camera_at(home, home.eye - home.target, None).centre().distance(home.target)
        };
        self.home().map_or_else(|| self.capture.subject().1, of_home)
    }

    /// The eye distance to aim for: a person's where the scale is known, else one that suits the scene's depth.
    pub fn default_baseline(&self) -> f64 {
        match self.home() {
            Some(_) => self.distance() / 40.0,
            None if self.is_metric => EYE_DISTANCE,
            None => comfortable_baseline(&self.capture),
        }
    }

    /// An upright pinhole that faces the subject from an azimuth and an elevation, in radians.
    pub fn camera_facing_subject(&self, azimuth: f64, elevation: f64, size: Option<UVec2>) -> Camera {
        match self.home() {
            Some(home) => self.camera_at(
                home,
                self.capture.direction(azimuth, elevation) * home.eye.distance(home.target),
                size,
            ),
            None => self.capture.camera_facing_subject(azimuth, elevation, size),
        }
    }

    /// A smooth loop that keeps near the photos or, with none, sways about the project's own viewpoint.
    pub fn orbit(&self, frames: usize, size: Option<UVec2>) -> Vec<Camera> {
        let Some(home) = self.home() else { return self.capture.orbit(frames, size) };
        let turn = |frame: usize| {
            DQuat::from_axis_angle(self.capture.up, 0.2 * (TAU * frame as f64 / frames as f64).sin())
        };
        (0..frames).map(|frame| self.camera_at(home, turn(frame) * (home.eye - home.target), size)).collect()
    }

    /// The middle stereo pair or photo or, with none, the stored viewpoint at the given size.
    pub fn own_viewpoint(&self, size: Option<UVec2>) -> Viewpoint {
        match self.home() {
            Some(home) => Viewpoint::around(
                &self.camera_at(home, home.eye - home.target, size),
                self.default_baseline(),
                self.distance(),
            ),
            None => {
                let viewpoints = self.viewpoints();
                viewpoints[viewpoints.len() / 2]
            }
        }
    }

    /// A view's photo for the left eye, and the lumigraph for the right, at a distance that is comfortable however far
    /// apart the photos were taken.
    ///
    /// # Panics
    /// If the project has no such view.
    pub fn with_lumigraph_eye(&self, view: usize) -> Viewpoint {
        let comfortable = self.capture.depths(view).near * IDEAL_DISPARITY_RANGE;
        let baseline = if self.is_metric { comfortable.min(EYE_DISTANCE) } else { comfortable };
        Viewpoint::of_photo(&self.capture, view, baseline)
    }

    /// What the modeler browses: the stereo pairs, the single photos of a capture with none, or with no photos a ring
    /// that begins at the stored viewpoint. All are in perspective.
    pub fn viewpoints(&self) -> Vec<Viewpoint> {
        if let Some(home) = self.home() {
            let offset = home.eye - home.target;
            let home = DefaultCamera { orthographic: false, ..home };
            let turn =
                |step: u32| DQuat::from_axis_angle(self.capture.up, TAU * f64::from(step) / f64::from(RING));
            let cameras = (0..RING).map(|step| self.camera_at(home, turn(step) * offset, Some(WINDOW)));
            return cameras
                .map(|camera| Viewpoint::around(&camera, offset.length() / 40.0, offset.length()))
                .collect();
        }
        let capture = &self.capture;
        let baseline = self.default_baseline();
        let single = |view| Viewpoint::of_photo(capture, view, baseline);
        if self.pairs.is_empty() {
            return (0..capture.views.len()).map(single).collect();
        }
        self.pairs
            .iter()
            .map(|pair| Viewpoint::of_pair(capture, pair).unwrap_or_else(|| single(pair.left)))
            .collect()
    }
}
