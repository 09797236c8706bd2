//! `calibrate rig`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use vergence::calibration::calibrate_rig;
use vergence::formats::Output;

use super::recordings::{RecordingFlags, Recordings, summary};
use crate::cli::Console;

/// Find where a camera sits on its tracked rig, with the scene's scale and the clocks' offset
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence calibrate rig --rig-poses walk.c3d --rig camera.toml \
                        --camera-poses scene --fps 25 -o rig.toml --report rig.html\n  \
                        vergence calibrate rig --rig-poses arm.txt --camera-poses photos --board 9x6 \
                        --square 25mm -o rig.toml")]
pub struct CalibrateRig {
    /// The calibration to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write an HTML page with plots and a verdict
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    recordings: RecordingFlags,
}

impl CalibrateRig {
    pub fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&["toml"]).check(&self.output)?;
        self.report.iter().try_for_each(|path| Output::FileOfAnyName(&["html", "htm"]).check(path))?;
        let Recordings { rig, camera, options, .. } = self.recordings.read(None, console)?;
        let solution = calibrate_rig(&rig, &camera, &options)?;
        self.report.iter().try_for_each(|path| solution.write_report(path))?;
        solution.calibration.write(&self.output)?;

        solution.warnings.iter().for_each(|warning| console.log(format_args!("warning: {warning}")));
        console
            .report(serde_json::to_value(&solution)?, summary(&solution.figures(), &solution.verdict()))?;
        console.suggest("import VIDEO PROJECT --track TAKE --calibration", &self.output, "");
        Ok(())
    }
}
