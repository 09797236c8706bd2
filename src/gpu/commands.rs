//! Recording work and handing it to the GPU. `passes` and `transfers` add the steps that can be recorded.

use std::collections::VecDeque;

use ash::vk;

use super::access::{Access, Barrier};
use super::batch::{Batch, Label, Timing};
use super::buffer::Buffer;
use super::instance::check_validation;
use super::pipeline::PipelineCache;
use super::{Error, Gpu, Image};

/// One submission runs while the next is recorded.
pub(super) const IN_FLIGHT: usize = 2;
/// Timings that nobody collects are forgotten past this many.
const MOST_TIMINGS: usize = 256;

/// Something that a step reads or writes.
#[derive(Clone, Copy)]
pub(super) enum Use<'a> {
    /// One layer, or all of them.
    Image(&'a Image, Option<u32>, Access),
    Buffer(&'a Buffer, Access),
}

/// A stream of steps, each of which sees all that earlier ones wrote. It places the barriers that this takes, and
/// holds on to what the steps use until the GPU is done with it.
pub struct Commands {
    gpu: Gpu,
    pub(super) pipelines: PipelineCache,
    recording: Option<Batch>,
    /// The oldest first.
    in_flight: VecDeque<Batch>,
    spare: Vec<Batch>,
    submissions: u64,
    /// The pixels and triangles that have been recorded since the last submission, and how many one may have.
    work: u64,
    pub most_work: u64,
    times_passes: bool,
    /// Whether a heavy pass that could be of either kind should be a compute pass. Some GPUs shade fragments on only a
    /// few of their cores, and in software it is the other way round.
    pub prefers_compute: bool,
    /// Whether depths are warped as WebGL 2 must, by drawing triangles. That is slower, and is here to be tested.
    pub warps_by_drawing: bool,
    timings: VecDeque<Timing>,
}

impl Commands {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: PipelineCache::new(gpu),
            recording: None,
            in_flight: VecDeque::new(),
            spare: vec![],
            submissions: 0,
            work: 0,
            most_work: u64::MAX,
            times_passes: false,
            prefers_compute: gpu.adapter.is_hardware,
            warps_by_drawing: false,
            timings: VecDeque::new(),
        }
    }

    /// Submits by itself after about so many pixels and triangles, and cuts a larger pass into bands.
    pub fn with_most_work(self, most_work: u64) -> Self {
        Self { most_work, ..self }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// In a debug build, takes in the shaders that have been edited since the last call, and says whether any were.
    pub fn reload_shaders(&mut self) -> bool {
        self.pipelines.reload()
    }

    /// Whether timings list each pass, which costs a little.
    pub fn time_passes(&mut self, is_wanted: bool) {
        self.times_passes = is_wanted;
    }

    /// The number of the submission that the next step will be part of.
    pub fn submission(&self) -> u64 {
        self.submissions
    }

    /// Those of the submissions that have finished since the last call. A GPU with no clock gives none.
    pub fn take_timings(&mut self) -> VecDeque<Timing> {
        std::mem::take(&mut self.timings)
    }

    /// Starts the GPU on all that was recorded, and does not wait for it.
    pub fn submit(&mut self) -> Result<(), Error> {
        self.submit_between(&[], &[])
    }

    /// Runs all that was recorded, and waits for it.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.submit()?;
        self.retire_all_but(0)
    }

    pub(super) fn submit_between(
        &mut self,
        after: &[vk::Semaphore],
        then: &[vk::Semaphore],
    ) -> Result<(), Error> {
        if let Some(mut batch) = self.recording.take() {
            tracing::trace_span!("submit").in_scope(|| batch.submit(after, then))?;
            self.in_flight.push_back(batch);
            self.submissions += 1;
            self.work = 0;
        }
        check_validation()
    }

    /// Waits until no more than so many submissions are running, and clears away all that have finished.
    pub(super) fn retire_all_but(&mut self, most: usize) -> Result<(), Error> {
        while let Some(oldest) = self.in_flight.front()
            && (self.in_flight.len() > most || oldest.has_finished()?)
            && let Some(mut batch) = self.in_flight.pop_front()
        {
            self.timings.extend(tracing::trace_span!("wait for the GPU").in_scope(|| batch.retire())?);
            self.timings.drain(..self.timings.len().saturating_sub(MOST_TIMINGS));
            self.spare.push(batch);
        }
        check_validation()
    }

    /// Orders a step after those that it depends on, and returns the batch to record it in.
    pub(super) fn begin_step<'a>(
        &mut self,
        label: Label,
        work: u64,
        uses: impl IntoIterator<Item = Use<'a>>,
    ) -> Result<&mut Batch, Error> {
        if self.work + work > self.most_work {
            self.submit()?;
        }
        self.work += work;
        let batch = match self.recording.take() {
            Some(batch) => batch,
            None => self.begin_batch()?,
        };
        let batch = self.recording.insert(batch);
        batch.label(label, self.times_passes);
        let mut barrier = Barrier::default();
        for used in uses {
            match used {
                Use::Image(image, layer, access) => {
                    image.prepare_for(access, layer, &mut barrier);
                    batch.transients.held.push(image.0.clone());
                }
                Use::Buffer(buffer, access) => {
                    barrier.add_buffer(&buffer.0.last_access, access);
                    batch.transients.held.push(buffer.0.clone());
                }
            }
        }
        // SAFETY: the batch is recording, and no pass outlasts its step.
        unsafe { barrier.record(&self.gpu.raw, batch.raw) };
        Ok(batch)
    }

    fn begin_batch(&mut self) -> Result<Batch, Error> {
        self.retire_all_but(IN_FLIGHT - 1)?;
        let mut batch = self.spare.pop().map_or_else(|| Batch::new(&self.gpu), Ok)?;
        batch.begin(self.submissions)?;
        Ok(batch)
    }
}
