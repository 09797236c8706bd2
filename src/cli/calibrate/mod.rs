//! `calibrate …`.

mod check;
mod lens;
mod plan;
mod props;
mod recordings;
mod rig;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Subcommand;
use lens::{BoardFlags, Lens};
use plan::Plan;
use props::{Prop, Screen};
use serde_json::json;
use vergence::formats::Output;

use super::Console;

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
