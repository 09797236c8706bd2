//! Turning photos into what a pair of eyes should be shown.

use glam::{DMat3, DQuat, DVec2, DVec3, dvec2};

use super::row_error::{self, RowError};
use super::{Capture, Pair};
use crate::geometry::{Camera, Distortion, Lens, Rigid};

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
}

/// The corners of the largest rectangle, on the plane z = 1 of a turned camera, that a photo fills.
fn filled_rectangle(photo: &Camera, scene_from_eye: DQuat) -> [DVec2; 2] {
    let eye_from_photo = scene_from_eye.conjugate() * photo.scene_from_camera.rotation;
    let [left, right, top, bottom] = photo.lens.edges().map(|edge| {
        edge.map(|point| eye_from_photo * point.extend(1.0)).map(|ray| ray.truncate() / ray.z.max(1e-3))
    });
    let highest = |edge: [DVec2; 9]| edge.into_iter().fold(DVec2::NEG_INFINITY, DVec2::max);
    let lowest = |edge: [DVec2; 9]| edge.into_iter().fold(DVec2::INFINITY, DVec2::min);
    [dvec2(highest(left).x, highest(top).y), dvec2(lowest(right).x, lowest(bottom).y)]
}

/// A pinhole of the photo's size that shows the middle of a rectangle and nothing outside it.
fn cropped_to([low, high]: [DVec2; 2], photo: &Lens) -> Option<Lens> {
    let size = photo.size.as_dvec2();
    (high - low).cmpgt(DVec2::ZERO).all().then(|| {
        let focal = (size / (high - low)).max_element();
        Lens { principal: size / 2.0 - low.midpoint(high) * focal, ..Lens::pinhole(photo.size, focal) }
    })
}

impl Viewpoint {
    /// Undistorts and rectifies a pair, cropped to what both photos fill. Nothing if they do not overlap.
    pub fn of_pair(capture: &Capture, pair: &Pair) -> Option<Self> {
        let [left, right] = [pair.left, pair.right].map(|view| capture.views[view].camera);
        let across = (right.centre() - left.centre()).try_normalize()?;
        let forward = (left.forward() + right.forward()).reject_from_normalized(across).try_normalize()?;
        let rotation = DQuat::from_mat3(&DMat3::from_cols(across, forward.cross(across), forward));

        let screen_depth = capture.depths(pair.left).subject;
        let disparity = DVec2::X * pair.baseline(capture) / screen_depth;
        let [left_low, left_high] = filled_rectangle(&left, rotation);
        let [right_low, right_high] = filled_rectangle(&right, rotation).map(|corner| corner + disparity);
        let lens = cropped_to([left_low.max(right_low), left_high.min(right_high)], &left.lens)?;
        let eye = Camera { lens, scene_from_camera: Rigid::new(rotation, left.centre()) };
        let eyes = [eye, beside(&eye, pair.baseline(capture), screen_depth)];
        let row_error = row_error::measure([&capture.views[pair.left], &capture.views[pair.right]], &eyes);
        Some(Self { eyes, photos: [Some(pair.left), Some(pair.right)], screen_depth, row_error })
    }

    /// One undistorted photo for the left eye. The right eye has none, so it sees the lumigraph.
    pub fn of_photo(capture: &Capture, view: usize, baseline: f64) -> Self {
        let photo = capture.views[view].camera;
        let lens = cropped_to(filled_rectangle(&photo, photo.scene_from_camera.rotation), &photo.lens);
        let eye =
            Camera { lens: lens.unwrap_or(Lens { distortion: Distortion::None, ..photo.lens }), ..photo };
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
        }
    }

    /// Two eyes either side of a camera, with no photos. With a baseline of 0 both are that camera.
    pub fn around(camera: &Camera, baseline: f64, screen_depth: f64) -> Self {
        let eyes = [-0.5, 0.5].map(|side| beside(camera, side * baseline, screen_depth));
        Self { eyes, photos: [None; 2], screen_depth, row_error: RowError::default() }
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
