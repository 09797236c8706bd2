//! Recordings of motion capture.

mod c3d;
mod json_lines;
mod motive;
mod recorder;
mod sheet;
#[cfg(test)]
mod tests;
mod trc;
mod vicon_csv;

use std::path::Path;

pub use recorder::Recorder;

use super::{Assumptions, Body, Error, Frame, Rig, Solver};
use crate::formats::pose_list::Columns;
use crate::formats::table::{self, Row};
use crate::formats::{self, Malformed, file, text};
use crate::geometry::median;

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

    /// Reads C3D, Vicon or Motive CSV, TRC, TUM, EuRoC, or what a [`Recorder`] wrote, telling them apart by
    /// content. The one body of a TUM or EuRoC file is named `body`.
    pub fn read(path: &Path, assumed: Assumptions) -> Result<Self, Error> {
        if formats::is_video(path) {
            return Err(formats::Error::content(path, "this is a video, not a take").into());
        }
        let mut take = file::parse(path, |bytes| Self::parse(bytes, assumed))?;
        take.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", path.display()));
        Ok(take)
    }

    fn parse(bytes: &[u8], assumed: Assumptions) -> Result<Self, Malformed> {
        let mut take = if c3d::is_c3d(bytes) {
            c3d::parse(bytes, assumed)?
        } else {
            Self::parse_text(&text::decode(bytes), assumed)?
        };
        if take.frames.is_empty() {
            return Err(Malformed::new("it holds no frames"));
        }
        for frame in &mut take.frames {
            frame.rate = frame.rate.or(assumed.rate);
            frame.time = frame.time.or(Frame::new(frame.number, frame.rate).time);
        }
        if take.frames.iter().any(|frame| frame.time.is_none()) {
            take.warnings.push("it states no rate, so its frames have no times; give one with --rate".into());
        }
        Ok(take)
    }

    fn parse_text(text: &str, assumed: Assumptions) -> Result<Self, Malformed> {
        if text::records(text).next().is_some_and(|line| line.rest.starts_with('{')) {
            return json_lines::parse(text).map(|take| take.corrected(assumed));
        }
        let rows = table::rows(text);
        if rows.is_empty() {
            return Ok(Self::default());
        }
        let readers = [trc::parse, motive::parse, vicon_csv::parse, pose_list];
        let found = readers.iter().find_map(|read| read(&rows, assumed).transpose());
        found.unwrap_or(Err(Malformed::new(
            "this is not a take: not C3D, Vicon or Motive CSV, TRC, TUM, EuRoC or one of ours",
        )))
    }

    /// A recording holds what was guessed of its stream, so what the user now says wins.
    fn corrected(mut self, assumed: Assumptions) -> Self {
        for frame in &mut self.frames {
            frame.up = assumed.up.unwrap_or(frame.up);
            if assumed.rate.is_some() && frame.time == Frame::new(frame.number, frame.rate).time {
                frame.rate = assumed.rate;
                frame.time = None;
            }
        }
        self
    }

    /// Finds a rig's bodies among the markers of every frame.
    pub fn solve(&mut self, rig: &Rig) {
        let mut solver = Solver::new(rig);
        self.frames.iter_mut().for_each(|frame| solver.solve(frame));
    }

    /// Gives a take that has times but no rate the rate that they show, and frame numbers that keep its gaps:
    /// a stream carries no other clock. Nothing if it has no times either.
    pub(super) fn number_by_time(&mut self) -> Option<()> {
        let times: Vec<f64> = self.frames.iter().map(|frame| frame.time).collect::<Option<_>>()?;
        if self.frames.iter().all(|frame| frame.rate.is_some()) {
            return Some(());
        }
        let rate = median(times.array_windows().map(|[a, b]| b - a).filter(|&step| step > 0.0))?.recip();
        let mut number = 0_i64;
        for (frame, time) in self.frames.iter_mut().zip(&times) {
            number =
                (((time - times[0]) * rate).round() as i64).saturating_add(1).max(number.saturating_add(1));
            frame.number = number;
            frame.rate = Some(rate);
        }
        Some(())
    }
}

fn pose_list(rows: &[Row], assumed: Assumptions) -> Result<Option<Take>, Malformed> {
    let guesses: Vec<Columns> = Columns::guess(rows).into_iter().filter(Columns::is_timed).collect();
    let columns = match &guesses[..] {
        [] => return Ok(None),
        [columns] => columns,
        _ => {
            return Err(Malformed::new(
                "w may be first or last; name the rotation's columns qw, qx, qy and qz",
            ));
        }
    };
    let name: std::sync::Arc<str> = "body".into();
    let frames = (0..).zip(columns.read(rows)?).map(|(number, entry)| Frame {
        time: entry.time,
        up: assumed.up.unwrap_or_default(),
        bodies: vec![Body::new(name.clone(), entry.pose)],
        ..Frame::new(number, None)
    });
    Ok(Some(Take::new(frames.collect())))
}
