//! Recordings of motion capture.

mod json_lines;
mod recorder;

use std::path::Path;

pub use recorder::Recorder;

use super::{Error, Frame, StreamOptions};
use crate::formats::{self, file};

/// A recording, whole in memory.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Take {
    /// In the file's order.
    pub frames: Vec<Frame>,
    /// What had to be assumed or left out.
    pub warnings: Vec<String>,
}

impl Take {
    /// A take of these frames.
    pub fn new(frames: Vec<Frame>) -> Self {
        Self { frames, warnings: vec![] }
    }

    /// Reads a take, with the rate of `options` where it states none.
    pub fn read(path: &Path, options: StreamOptions) -> Result<Self, Error> {
        let mut take = file::parse_text(path, json_lines::parse)?;
        if take.frames.is_empty() {
            return Err(formats::Error::content(path, "it holds no frames").into());
        }
        for frame in take.frames.iter_mut().filter(|frame| frame.time.is_none()) {
            frame.rate = frame.rate.or(options.rate);
            frame.time = Frame::new(frame.number, frame.rate).time;
        }
        if take.frames.iter().any(|frame| frame.time.is_none()) {
            take.warnings.push(format!(
                "{} states no rate, so its frames have no times; give one with --rate",
                path.display()
            ));
        }
        Ok(take)
    }
}
