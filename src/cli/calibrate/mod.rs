//! `calibrate …`.

mod check;
mod recordings;
mod rig;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use glam::UVec2;
use serde_json::json;
use vergence::calibration::{
    self, Board, BoardDetections, SystemSpec, calibrate_lens, learn_pinch, pivot, read_lens, write_lens,
};
use vergence::formats::Output;
use vergence::tracking::Rig;

use super::source::{Reading, Rigs};
use super::{Console, values};

/// Calibrate a tracked camera, a lens, a prop or a screen
#[derive(Subcommand)]
pub enum Calibrate {
    Rig(Box<rig::CalibrateRig>),
    Check(Box<check::Check>),
    Lens(Lens),
    /// Write a printable board, as SVG
    #[command(
        after_help = "Example:\n  vergence calibrate target --board 9x6 --square 25mm --charuco -o board.svg"
    )]
    #[command(mut_arg("board", |board| board.required(true)))]
    Target {
        /// The file to write
        #[arg(short, long, value_name = "FILE.svg")]
        output: PathBuf,
        #[command(flatten)]
        target: BoardFlags,
    },
    Prop(Prop),
    Screen(Screen),
    Plan(Plan),
}

impl Calibrate {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Rig(command) => command.run(console),
            Self::Check(command) => command.run(console),
            Self::Lens(command) => command.run(console),
            Self::Prop(command) => command.run(console),
            Self::Screen(command) => command.run(console),
            Self::Plan(command) => command.run(console),
            Self::Target { output, target } => {
                Output::FileOfAnyName(&["svg"]).check(&output)?;
                target.board()?.context("give --board")?.write_svg(&output)?;
                console.report(
                    json!({"file": output.to_string_lossy()}),
                    "Print it at 100%, glue it flat, and measure a square",
                )?;
                console.suggest_plainly("calibrate lens VIDEO --board … --square … -o lens.toml");
                Ok(())
            }
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "The board")]
pub struct BoardFlags {
    /// Its inner corners, across and down: one fewer each way than its squares
    #[arg(long, value_name = "9x6", requires = "square", value_parser = values::board)]
    board: Option<UVec2>,
    /// The side of a square
    #[arg(long, value_name = "L", requires = "board", value_parser = values::length)]
    square: Option<f64>,
    /// It is a ChArUco board, with markers of this dictionary
    #[arg(long, value_name = "DICTIONARY", requires = "board", num_args = 0..=1, default_missing_value = "4X4_50")]
    charuco: Option<String>,
    /// The side of a marker [default: 0.7 of a square]
    #[arg(long, value_name = "L", requires = "charuco", value_parser = values::length)]
    marker: Option<f64>,
}

impl BoardFlags {
    pub fn board(&self) -> Result<Option<Board>> {
        let Some((corners, square)) = self.board.zip(self.square) else { return Ok(None) };
        let board = Board::chessboard(corners, square);
        Ok(Some(match &self.charuco {
            Some(dictionary) => board.with_markers(dictionary, self.marker.unwrap_or(0.7 * square))?,
            None => board,
        }))
    }
}

/// Find a lens from photos or a video of a board
#[derive(Args)]
#[command(
    after_help = "Example:\n  vergence calibrate lens photos/*.jpg --board 9x6 --square 25mm -o lens.yml"
)]
pub struct Lens {
    /// Photos, a folder of them, or a video
    #[arg(value_name = "PHOTO", required_unless_present = "from", requires = "board")]
    photos: Vec<PathBuf>,
    /// The lens to write: OpenCV's YAML if it ends in .yml or .yaml, and otherwise our own
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Only convert this lens file: ours, OpenCV's, ROS's or Kalibr's (FILE#cam1 for one of several cameras)
    #[arg(long, value_name = "FILE", conflicts_with = "photos")]
    from: Option<PathBuf>,
    #[command(flatten)]
    target: BoardFlags,
}

impl Lens {
    fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&["toml", "yml", "yaml"]).check(&self.output)?;
        let fit = self
            .target
            .board()?
            .filter(|_| self.from.is_none())
            .map(|board| calibrate_lens(&BoardDetections::find(&self.photos, &board, &console.progress())?))
            .transpose()?;
        let lens = match (&fit, &self.from) {
            (Some(fit), _) => fit.lens,
            (None, from) => read_lens(from.as_ref().context("give photos or --from")?)?,
        };
        write_lens(&self.output, &lens)?;
        let mut json = json!({
            "fx": lens.focal.x, "fy": lens.focal.y, "cx": lens.principal.x, "cy": lens.principal.y,
            "distortion": lens.distortion,
        });
        let mut text = format!("focal lengths {:.2}, principal point {:.2}", lens.focal, lens.principal);
        if let Some(fit) = fit {
            json["rms_px"] = fit.rms.into();
            json["used"] = fit.used.into();
            json["skipped"] = fit.skipped.clone().into();
            json["standard_deviations"] = json!(fit.deviations);
            text += &format!(
                " ± {:.2?} px\n{:.3} px RMS over {} views; {} had no usable board",
                fit.deviations,
                fit.rms,
                fit.used,
                fit.skipped.len()
            );
        }
        console.report(json, text)?;
        console.suggest("calibrate rig --lens", &self.output, "…");
        Ok(())
    }
}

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
    fn run(self, console: &Console) -> Result<()> {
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
    fn run(self, console: &Console) -> Result<()> {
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
    fn run(self, console: &Console) -> Result<()> {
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
