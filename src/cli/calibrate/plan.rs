//! `calibrate plan`.

use anyhow::Result;
use clap::Args;
use vergence::calibration::SystemSpec;

use crate::cli::{Console, values};

/// Work out what it takes to pose a tracked camera to a pixel
#[derive(Args)]
#[command(after_help = "Example:\n  vergence calibrate plan")]
pub struct Plan {
    /// A tracking camera's field of view
    #[arg(long, value_name = "DEG", default_value_t = 40.0, value_parser = values::positive)]
    tracker_fov: f64,
    /// How many pixels a tracking camera has across its field of view
    #[arg(long, value_name = "N", default_value_t = 1024.0, value_parser = values::positive)]
    tracker_pixels: f64,
    /// How well it finds a marker's centre
    #[arg(long, value_name = "PX", default_value_t = 0.02, value_parser = values::positive)]
    centroid_accuracy: f64,
    /// The tracker's frames in a second
    #[arg(long, value_name = "HZ", default_value_t = 100.0, value_parser = values::positive)]
    rate: f64,
    /// The distance from a tracking camera to the rig
    #[arg(long, value_name = "L", default_value = "1m", value_parser = values::length)]
    tracker_distance: f64,
    /// The filming camera's field of view
    #[arg(long, value_name = "DEG", default_value_t = 47.0, value_parser = values::positive)]
    camera_fov: f64,
    /// How many pixels the filming camera has across its field of view
    #[arg(long, value_name = "N", default_value_t = 720.0, value_parser = values::positive)]
    camera_pixels: f64,
    /// The distance from the filming camera to the subject
    #[arg(long, value_name = "L", default_value = "3m", value_parser = values::length)]
    subject_distance: f64,
}

impl Plan {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut gear = SystemSpec::default();
        gear.tracker_fov = self.tracker_fov.to_radians();
        gear.tracker_pixels = self.tracker_pixels;
        gear.centroid_accuracy = self.centroid_accuracy;
        gear.tracker_rate = self.rate;
        gear.tracker_distance = self.tracker_distance;
        gear.subject_distance = self.subject_distance;
        gear.camera_fov = self.camera_fov.to_radians();
        gear.camera_pixels = self.camera_pixels;
        let budget = gear.budget();
        let rows = [
            (
                "tracker_resolution_deg",
                "the tracker's angular resolution",
                budget.tracker_resolution.to_degrees(),
                "°",
            ),
            ("marker_error", "a marker's error", budget.marker_error, " m"),
            (
                "pixel_angle_deg",
                "the orientation error that costs a pixel",
                budget.pixel_angle.to_degrees(),
                "°",
            ),
            ("least_spacing", "least marker spacing and subject distance", budget.least_spacing, " m"),
            ("fastest_turn_deg_s", "fastest turn, unsynchronized", budget.fastest_turn.to_degrees(), "°/s"),
            ("fastest_move_m_s", "fastest move, unsynchronized", budget.fastest_move, " m/s"),
        ];
        let two_figures =
            |value: f64| format!("{value:.0$}", (1.0 - value.log10().floor()).clamp(0.0, 12.0) as usize);
        console.report(
            rows.iter().map(|&(key, _, value, _)| (key, value)).collect(),
            rows.map(|(_, label, value, unit)| format!("{label:43}{}{unit}", two_figures(value))).join("\n"),
        )?;
        console.suggest_plainly("calibrate target --board 9x6 --square 25mm -o board.svg");
        Ok(())
    }
}
