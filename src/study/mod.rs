//! Perception studies: their stimuli, the server that runs them in a browser, and their statistics.
//!
//! A study is a folder with a `study.toml`, its `stimuli`, and a log of answers for each participant. [`create`] makes
//! one, [`Server`] runs it, [`simulate`] sends observers with known thresholds through that, and [`analyze`] reads the
//! answers of a study or of any CSV file.

mod analysis;
mod answers;
mod definition;
mod log;
mod server;
mod session;
mod simulation;
mod staircase;
mod statistics;
mod stimulus;
mod templates;

use std::io;

pub use analysis::{Analysis, AnalysisOptions, Score, analyze, write_report};
pub use server::Server;
pub use simulation::{Simulation, SimulationOptions, Truth, simulate};
pub use templates::{Created, StimulusOptions, Template, create};

/// Why a study could not be made, run or analysed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    File(#[from] crate::formats::Error),
    #[error(transparent)]
    Project(#[from] crate::project::Error),
    #[error(transparent)]
    Lumigraph(#[from] crate::lumigraph::Error),
    #[error(transparent)]
    Render(#[from] crate::render::Error),
    #[error("cannot serve the study: {0}")]
    Serve(io::Error),
    #[error("{0}")]
    Refused(String),
}
