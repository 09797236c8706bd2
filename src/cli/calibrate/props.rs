//! `calibrate prop` and `calibrate screen`, which both watch a tracked prop.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use vergence::calibration::{self, learn_pinch, pivot};
use vergence::formats::Output;
use vergence::tracking::Rig;

use crate::cli::source::{Reading, Rigs};
use crate::cli::{Console, values};

/// Find a prop's tip by swivelling it about that, or with --jaws learn its pinch
#[derive(Args)]
#[command(
    after_help = "Examples:\n  vergence calibrate prop vicon://10.0.0.2 --body pincers -o pincers.toml\n  \
                        vergence calibrate prop vicon://10.0.0.2 --rig pincers.toml \
                        --jaws pincers:thumb pincers:finger -o pincers.toml"
)]
pub struct Prop {
    /// The rig file to write: that of --rig, with what is learnt
    #[arg(short, long, value_name = "RIG")]
    output: PathBuf,
    /// The body whose tip is sought
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// The two bodies or markers that close
    #[arg(long, num_args = 2, value_names = ["A", "B"], conflicts_with = "body")]
    jaws: Vec<String>,
    /// How long to watch a live source
    #[arg(long, default_value_t = 10.0, value_parser = values::positive)]
    seconds: f64,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    reading: Reading,
}

impl Prop {
    pub fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&["toml"]).check(&self.output)?;
        let mut rig = self.rigs.read()?;
        let task = if self.jaws.is_empty() {
            "hold the tip in a dimple and swivel the prop widely"
        } else {
            "close and open the pincers fully"
        };
        let frames = self.reading.gather(console, rig.clone(), self.seconds, task)?.frames;
        let (json, text) = if let [a, b, ..] = &self.jaws[..] {
            let pinch = learn_pinch(&frames, [a, b], &mut rig)?;
            (
                json!({"closed": pinch.closed, "open": pinch.open}),
                format!("closed at {:.1} mm, open at {:.1} mm", pinch.closed * 1e3, pinch.open * 1e3),
            )
        } else {
            let found = pivot(&frames, self.body.as_deref(), &mut rig)?;
            let text = format!(
                "tip at {:.2} mm in the body; it held still to {:.2} mm",
                found.tip * 1e3,
                found.residual * 1e3
            );
            (json!({"tip": found.tip, "pivot": found.rest, "residual": found.residual}), text)
        };
        rig.write(&self.output)?;
        console.report(json, text)?;
        console.suggest("open PROJECT --track SOURCE --rig", &self.output, "");
        Ok(())
    }
}

/// Find a screen by resting the pincers' tip on its corners: top left, top right, bottom right, bottom left
#[derive(Args)]
#[command(after_help = "Example:\n  vergence calibrate screen vicon://10.0.0.2 -o screen.toml")]
pub struct Screen {
    /// The screen file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How long to watch a live source
    #[arg(long, default_value_t = 25.0, value_parser = values::positive)]
    seconds: f64,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    reading: Reading,
}

impl Screen {
    pub fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&["toml"]).check(&self.output)?;
        let rig = Rig::built_in().with(self.rigs.read()?);
        let task = "rest the tip for a second on each corner, clockwise from the top left";
        let (screen, residual) = calibration::Screen::from_touches(
            &self.reading.gather(console, rig.clone(), self.seconds, task)?.frames,
            &rig,
        )?;
        screen.write(&self.output)?;
        console.report(
            json!({
                "width": screen.width, "height": screen.height,
                "tracker_from_screen": screen.tracker_from_screen, "residual": residual,
            }),
            format_args!(
                "{:.3} m by {:.3} m; the worst corner is {:.1} mm off",
                screen.width,
                screen.height,
                residual * 1e3
            ),
        )?;
        console.suggest_plainly("open PROJECT --station FILE, with this width in the file");
        Ok(())
    }
}
