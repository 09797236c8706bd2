//! `calibrate lens`, and the flags that describe a board.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use glam::UVec2;
use serde_json::json;
use vergence::calibration::{Board, BoardDetections, calibrate_lens, read_lens, write_lens};
use vergence::formats::Output;

use crate::cli::{Console, values};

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
    pub fn run(self, console: &Console) -> Result<()> {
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
