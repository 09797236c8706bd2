//! `calibrate check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use vergence::calibration::{RigCalibration, check_rig};
use vergence::formats::series_output;
use vergence::tracking::Take;

use super::recordings::{RecordingFlags, Recordings, summary};
use crate::cli::Console;

/// Test a calibration on a fresh take of a few seconds, and fail if it does not hold
#[derive(Args)]
#[command(
    after_help = "Example:\n  vergence calibrate check rig.toml --rig-poses morning.take --rig camera.toml \
                        --camera-poses morning.mp4 --board 9x6 --square 25mm --overlay checked.mp4"
)]
#[command(mut_arg("lens", |lens| {
    lens.help("The camera's lens as it is now [default: the model's, or the calibration's]")
}))]
pub struct Check {
    /// What `calibrate rig` wrote
    calibration: PathBuf,
    /// Also write the footage, as a video or a folder, with the predicted board and markers drawn on it
    #[arg(long, value_name = "VIDEO", requires = "board")]
    overlay: Option<PathBuf>,
    #[command(flatten)]
    recordings: RecordingFlags,
}

impl Check {
    pub fn run(self, console: &Console) -> Result<()> {
        self.overlay.iter().try_for_each(|path| series_output(path).check(path))?;
        let calibration = RigCalibration::read(&self.calibration)?;
        let Recordings { rig, camera, detections, options } =
            self.recordings.read(Some(&calibration), console)?;
        let check = check_rig(&calibration, &rig, &camera, &options)?;
        check.notes.iter().for_each(|note| console.note(note));
        if let Some((path, detections)) = self.overlay.as_ref().zip(detections) {
            // Lists of poses and folders of stills have no markers to draw.
            let take =
                Take::read(&self.recordings.rig_poses, self.recordings.assumptions.get()).unwrap_or_default();
            check.write_overlay(&detections, &take.frames, path, &console.progress())?;
            console.log(format_args!(
                "Wrote {}: corners are green where they were found and pink where predicted, and markers are amber",
                path.display()
            ));
        }
        console.report(serde_json::to_value(&check)?, summary(&check.figures(), &check.verdict()))?;
        ensure!(check.holds, "{} failed its check", self.calibration.display());
        Ok(())
    }
}
