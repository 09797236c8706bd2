//! Recordings of motion capture.

mod c3d;
mod json_lines;
mod motive;
mod points;
mod qualisys_tsv;
mod reading;
mod recorder;
mod sheet;
#[cfg(test)]
mod tests;
mod trc;
mod vicon_csv;
mod wide_csv;
mod writing;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use reading::Sink;
pub(super) use reading::TakeFile;
pub use recorder::Recorder;

use super::{Assumptions, Body, Error, Frame, LayoutObserver, Rig, Solver};
use crate::geometry::median;

/// A recording, whole in memory.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Take {
    /// In the file's order.
    pub frames: Vec<Frame>,
    /// What had to be assumed or left out.
    pub warnings: Vec<String>,
    /// What [`Self::read_bodies`] keeps of the markers.
    layouts: IndexMap<Arc<str>, LayoutObserver>,
}

impl Take {
    /// A take of these frames.
    pub fn new(frames: Vec<Frame>) -> Self {
        Self { frames, ..Self::default() }
    }

    /// Reads C3D, TRC, Vicon or Motive CSV, Qualisys TSV, a timed list of poses such as TUM's or EuRoC's, or what
    /// Vergence wrote, telling them apart by content. The one body of a list is named `body`.
    pub fn read(path: &Path, assumed: Assumptions) -> Result<Self, Error> {
        let mut frames = Vec::new();
        let warnings = TakeFile::open(path, assumed)?.each_frame(|frame| frames.push(frame))?;
        Ok(Self { frames, warnings, ..Self::default() })
    }

    /// Reads a take and finds a rig's bodies in it. It keeps no markers, which are most of a long take's memory.
    pub fn read_bodies(path: &Path, assumed: Assumptions, rig: &Rig) -> Result<Self, Error> {
        let mut frames = Vec::new();
        let mut solver = Solver::new(rig);
        let mut layouts = IndexMap::new();
        let warnings = TakeFile::open(path, assumed)?.each_frame(|mut frame| {
            solver.solve(&mut frame);
            for Body { name, .. } in &frame.bodies {
                layouts
                    .entry(name.clone())
                    .or_insert_with(|| LayoutObserver::new(name.clone(), rig))
                    .observe(&frame);
            }
            frames.push(Frame { markers: vec![], unlabeled: vec![], ..frame });
        })?;
        Ok(Self { frames, warnings, layouts })
    }

    #[cfg(test)]
    fn parse(bytes: &[u8], assumed: Assumptions) -> Result<Self, crate::formats::Malformed> {
        let mut frames = Vec::new();
        let mut keep = |frame| {
            frames.push(frame);
            true
        };
        let warnings = reading::parse(bytes, assumed, &mut keep)?;
        Ok(Self { frames, warnings, ..Self::default() })
    }

    /// What its frames show of a body's markers.
    pub(crate) fn layout_of(&self, body: &str) -> LayoutObserver {
        self.layouts.get(body).cloned().unwrap_or_else(|| {
            let mut observer = LayoutObserver::new(body.into(), &Rig::default());
            self.frames.iter().for_each(|frame| observer.observe(frame));
            observer
        })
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
