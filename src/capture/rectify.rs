//! Turning photos into what a pair of eyes should be shown.

use glam::{DMat3, DQuat, DVec2, DVec3, UVec2, dvec2};

use super::row_error::{self, RowError};
use super::{Capture, Pair, up};
use crate::geometry::{Camera, Lens, Rigid};

/// A place to look from: two parallel pinholes whose rows line up, shifted to put the subject at screen depth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// Left, then right.
    pub eyes: [Camera; 2],
    /// The view taken from each eye's position, if there is one.
    pub photos: [Option<usize>; 2],
    /// The depth that has no disparity.
    pub screen_depth: f64,
    /// The vertical disparity left in the photos.
    pub(crate) row_error: RowError,
    /// Whether the photos are too far apart to fuse in comfort.
    pub(crate) is_too_wide: bool,
}

/// A rectangle on an eye's plane z = 1. It is empty if the corners have changed sides.
#[derive(Clone, Copy)]
struct Rectangle {
    low: DVec2,
    high: DVec2,
}

impl Rectangle {
    /// The one between the innermost points of a photo's four edges, as a turned eye has them.
    fn inside(photo: &Camera, scene_from_eye: DQuat) -> Self {
        let eye_from_photo = scene_from_eye.conjugate() * photo.scene_from_camera.rotation;
        let mut edges = photo.lens.edges().map(|edge| {
            edge.map(|point| eye_from_photo * point.extend(1.0)).map(|ray| ray.truncate() / ray.z.max(1e-3))
        });
        // The photo may lie on its side, so an edge is known by where its middle is.
        let mut gap_along = |axis: usize| {
            edges.sort_by(|a, b| a[a.len() / 2][axis].total_cmp(&b[b.len() / 2][axis]));
            let [first, .., last] = edges.map(|edge| edge.map(|point| point[axis]));
            [first.into_iter().fold(f64::MIN, f64::max), last.into_iter().fold(f64::MAX, f64::min)]
        };
        let [left, right] = gap_along(0);
        let [top, bottom] = gap_along(1);
        Self { low: dvec2(left, top), high: dvec2(right, bottom) }
    }

    fn middle(&self) -> DVec2 {
        self.low.midpoint(self.high)
    }

    /// The focal length at which a picture of this size shows nothing outside it.
    fn least_focal(&self, size: UVec2) -> Option<f64> {
        self.high.cmpgt(self.low).all().then(|| (size.as_dvec2() / (self.high - self.low)).max_element())
    }

    /// A pinhole that looks at its middle.
    fn lens(&self, size: UVec2, focal: f64) -> Lens {
        Lens { principal: size.as_dvec2() / 2.0 - self.middle() * focal, ..Lens::pinhole(size, focal) }
    }
}

/// Whether a photo shows all that an eye at its place does.
fn fills(photo: &Camera, eye: &Camera) -> bool {
    eye.lens
        .edges()
        .as_flattened()
        .iter()
        .all(|point| photo.sees(eye.scene_from_camera * point.extend(1.0)).is_some())
}

impl Viewpoint {
    /// Undistorts and rectifies a pair, cropped to what both photos fill. Nothing if they do not overlap.
    ///
    /// Rows run from the left camera to the right one, so a level pair is upright however its photos are stored.
    pub fn of_pair(capture: &Capture, pair: &Pair) -> Option<Self> {
        /// A crop is never tighter than this many times the photo's focal length.
        const MOST_ZOOM: f64 = 8.0;
        const ZOOM_STEP: f64 = 1.1;
        let [left, right] = [pair.left, pair.right].map(|view| capture.views[view].camera);
        let across = (right.centre() - left.centre()).try_normalize()?;
        let forward = (left.forward() + right.forward()).reject_from_normalized(across).try_normalize()?;
        let rotation = DQuat::from_mat3(&DMat3::from_cols(across, forward.cross(across), forward));

        let screen_depth = capture.depths(pair.left).subject;
        let disparity = DVec2::X * pair.baseline(capture) / screen_depth;
        let [of_left, of_right] = [&left, &right].map(|photo| Rectangle::inside(photo, rotation));
        let shared = Rectangle {
            low: of_left.low.max(of_right.low + disparity),
            high: of_left.high.min(of_right.high + disparity),
        };
        let photo = up::turned_toward(&left, across).lens;
        let eyes_at = |focal: f64| {
            let lens = shared.lens(photo.size, focal);
            let eye = Camera { lens, scene_from_camera: Rigid::new(rotation, left.centre()) };
            [eye, beside(&eye, pair.baseline(capture), screen_depth)]
        };
        // That rectangle is needlessly small where the photos are rolled against the baseline, so the crop is widened
        // for as long as they fill it.
        let certain = shared.least_focal(photo.size);
        let tightest = certain.unwrap_or(MOST_ZOOM * photo.focal.x);
        let wider = (1..100).map(|step| tightest / ZOOM_STEP.powi(step));
        let is_filled = |&focal: &f64| {
            [&left, &right].into_iter().zip(&eyes_at(focal)).all(|(photo, eye)| fills(photo, eye))
        };
        let eyes = eyes_at(wider.take_while(is_filled).last().or(certain)?);
        Some(Self {
            eyes,
            photos: [Some(pair.left), Some(pair.right)],
            screen_depth,
            row_error: row_error::measure([&capture.views[pair.left], &capture.views[pair.right]], &eyes),
            is_too_wide: !pair.is_comfortable(capture),
        })
    }

    /// One undistorted, upright photo for the left eye. The right eye has none, so it sees the lumigraph.
    pub fn of_photo(capture: &Capture, view: usize, baseline: f64) -> Self {
        let photo = &capture.views[view].camera;
        let mut eye = up::upright(photo, capture.up);
        let filled = Rectangle::inside(photo, eye.scene_from_camera.rotation);
        if let Some(focal) = filled.least_focal(eye.lens.size) {
            eye.lens = filled.lens(eye.lens.size, focal);
        }
        Self::with_left_eye(eye, capture, view, baseline)
    }

    /// As [`Self::of_photo`], but through the photo's own lens, distortion and all.
    pub fn of_view(capture: &Capture, view: usize, baseline: f64) -> Self {
        Self::with_left_eye(capture.views[view].camera, capture, view, baseline)
    }

    fn with_left_eye(eye: Camera, capture: &Capture, view: usize, baseline: f64) -> Self {
        let screen_depth = capture.depths(view).subject;
        Self {
            eyes: [eye, beside(&eye, baseline, screen_depth)],
            photos: [Some(view), None],
            screen_depth,
            row_error: RowError::default(),
            is_too_wide: false,
        }
    }

    /// Two eyes either side of a camera, with no photos. With a baseline of 0 both are that camera.
    pub fn around(camera: &Camera, baseline: f64, screen_depth: f64) -> Self {
        let eyes = [-0.5, 0.5].map(|side| beside(camera, side * baseline, screen_depth));
        Self { eyes, photos: [None; 2], screen_depth, row_error: RowError::default(), is_too_wide: false }
    }

    /// The camera halfway between the eyes.
    pub fn middle(&self) -> Camera {
        beside(&self.eyes[0], self.baseline() / 2.0, self.screen_depth)
    }

    /// The distance between the eyes.
    pub fn baseline(&self) -> f64 {
        self.eyes[0].centre().distance(self.eyes[1].centre())
    }

    /// The point at the middle of the screen.
    pub fn focus(&self) -> DVec3 {
        let eye = &self.eyes[0];
        eye.ray(eye.lens.size.as_dvec2() / 2.0).at(self.screen_depth)
    }

    /// Whether either eye has a point in its picture.
    pub fn sees(&self, point: DVec3) -> bool {
        self.eyes.iter().any(|eye| eye.sees(point).is_some())
    }
}

/// A camera moved sideways, its picture shifted so that points at `screen_depth` keep their pixels.
fn beside(camera: &Camera, offset: f64, screen_depth: f64) -> Camera {
    let mut moved = *camera;
    moved.scene_from_camera.translation += camera.right() * offset;
    moved.lens.principal.x += camera.lens.focal.x * offset / screen_depth;
    moved
}

#[cfg(test)]
mod tests {
    use glam::{EulerRot, dvec3};

    use super::*;
    use crate::geometry::Distortion;
    use crate::testing::capture_from;

    #[test]
    fn rows_line_up_the_subject_is_on_the_screen_and_the_photos_fill_it() {
        let mut capture = capture_from([DVec3::ZERO, dvec3(0.07, 0.01, -0.015)]);
        let second = &mut capture.views[1].camera;
        second.scene_from_camera.rotation = DQuat::from_euler(EulerRot::XYZ, 0.03, -0.05, 0.02);
        second.lens.distortion =
            Distortion::Brown { radial: [-0.2, 0.05, 0.0, 0.0, 0.0, 0.0], tangential: [0.0; 2] };
        let viewpoint = Viewpoint::of_pair(&capture, &Pair { left: 0, right: 1, grade: 1.0 }).unwrap();
        let disparity =
            |point| viewpoint.eyes[1].project(point).unwrap() - viewpoint.eyes[0].project(point).unwrap();

        assert!(disparity(viewpoint.focus()).length() < 1e-9);
        for (point, behind_screen) in [(dvec3(0.3, -0.2, 1.0), false), (dvec3(-5.0, 4.0, 30.0), true)] {
            assert!(disparity(point).y.abs() < 1e-9);
            assert_eq!(disparity(point).x > 0.0, behind_screen);
        }
        for (eye, view) in viewpoint.eyes.iter().zip(&capture.views) {
            assert!(eye.centre().distance(view.camera.centre()) < 1e-12);
            for corner in [dvec2(0.5, 0.5), dvec2(639.5, 0.5), dvec2(0.5, 479.5), dvec2(639.5, 479.5)] {
                assert!(view.camera.sees(eye.ray(corner).at(1.0)).is_some());
            }
        }
    }
}
