//! The error budget of a tracked camera: what it takes to be right to a pixel.

/// A tracking system and a camera. Angles are radians; the defaults are the published system's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SystemSpec {
    /// The field of view of a tracking camera.
    pub tracker_fov: f64,
    /// How many pixels a tracking camera has across its field of view.
    pub tracker_pixels: f64,
    /// How well it finds a marker's centre, in pixels.
    pub centroid_accuracy: f64,
    /// How many frames the tracker takes in a second.
    pub tracker_rate: f64,
    /// The distance from a tracking camera to the rig, in metres.
    pub tracker_distance: f64,
    /// The field of view of the filming camera.
    pub camera_fov: f64,
    /// How many pixels the filming camera has across its field of view.
    pub camera_pixels: f64,
    /// The distance from the filming camera to the subject, in metres.
    pub subject_distance: f64,
}

impl Default for SystemSpec {
    fn default() -> Self {
        Self {
            tracker_fov: 40f64.to_radians(),
            tracker_pixels: 1024.0,
            centroid_accuracy: 0.02,
            tracker_rate: 100.0,
            tracker_distance: 1.0,
            camera_fov: 47f64.to_radians(),
            camera_pixels: 720.0,
            subject_distance: 3.0,
        }
    }
}

/// What some [`SystemSpec`] allows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ErrorBudget {
    /// The tracker's angular resolution.
    pub tracker_resolution: f64,
    /// The error of a marker's position.
    pub marker_error: f64,
    /// The error of orientation that costs one pixel.
    pub pixel_angle: f64,
    /// The least spacing of the rig's markers, which is also the least distance of the subject.
    pub least_spacing: f64,
    /// The fastest turn, if the clocks agree only to a tracker frame.
    pub fastest_turn: f64,
    /// The fastest move, likewise.
    pub fastest_move: f64,
}

impl SystemSpec {
    /// Works the budget out.
    pub fn budget(&self) -> ErrorBudget {
        let tracker_resolution = self.tracker_fov * self.centroid_accuracy / self.tracker_pixels;
        let marker_error = self.tracker_distance * (tracker_resolution / 2.0).tan();
        let pixel_angle = self.camera_fov / self.camera_pixels;
        ErrorBudget {
            tracker_resolution,
            marker_error,
            pixel_angle,
            least_spacing: marker_error / pixel_angle.tan(),
            fastest_turn: pixel_angle * self.tracker_rate,
            fastest_move: self.subject_distance * self.tracker_rate * pixel_angle.tan(),
        }
    }
}
