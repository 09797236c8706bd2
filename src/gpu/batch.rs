//! One submission: a command buffer, all that must outlast it, and its timestamps.

use std::ffi::CString;
use std::time::Duration;

use ash::vk;

use super::bindings::Transients;
use super::{Error, Gpu};

/// Which part of a GPU does a pass's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Engine {
    Raster,
    Compute,
    Transfer,
}

/// What a step is called in debuggers and in timings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub name: &'static str,
    pub engine: Engine,
}

/// How long the GPU took over a submission.
pub struct Timing {
    /// The submission's number, counted from 0.
    pub submission: u64,
    pub total: Duration,
    /// Empty unless passes are being timed.
    pub passes: Vec<(Label, Duration)>,
}

pub(super) struct Batch {
    gpu: Gpu,
    pool: vk::CommandPool,
    pub raw: vk::CommandBuffer,
    fence: vk::Fence,
    pub transients: Transients,
    timestamps: vk::QueryPool,
    /// The pass that each timestamp after the first begins, but for the last.
    timed: Vec<Label>,
    open_label: Option<Label>,
    submission: u64,
}

impl Batch {
    const MOST_TIMESTAMPS: u32 = 256;

    pub fn new(gpu: &Gpu) -> Result<Self, Error> {
        let mut this = Self {
            gpu: gpu.clone(),
            pool: vk::CommandPool::null(),
            raw: vk::CommandBuffer::null(),
            fence: vk::Fence::null(),
            transients: Transients::new(gpu),
            timestamps: vk::QueryPool::null(),
            timed: vec![],
            open_label: None,
            submission: 0,
        };
        // SAFETY: the device is alive, and has this queue family.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family);
            this.pool = gpu.raw.create_command_pool(&info, None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(this.pool).command_buffer_count(1);
            this.raw = gpu.raw.allocate_command_buffers(&info)?[0];
            this.fence = gpu.raw.create_fence(&vk::FenceCreateInfo::default(), None)?;
            if gpu.timestamp_bits > 0 {
                let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
                this.timestamps =
                    gpu.raw.create_query_pool(&info.query_count(Self::MOST_TIMESTAMPS), None)?;
            }
        }
        Ok(this)
    }

    fn has_clock(&self) -> bool {
        self.timestamps != vk::QueryPool::null()
    }

    /// Only for a batch that is new or retired.
    pub fn begin(&mut self, submission: u64) -> Result<(), Error> {
        self.submission = submission;
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is in its initial state, and the queries are not in use.
        unsafe {
            self.gpu.raw.begin_command_buffer(self.raw, &info)?;
            if self.has_clock() {
                self.gpu.raw.cmd_reset_query_pool(self.raw, self.timestamps, 0, Self::MOST_TIMESTAMPS);
            }
        }
        self.stamp(0);
        Ok(())
    }

    fn stamp(&self, index: usize) {
        if self.has_clock() {
            let after_all = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
            // SAFETY: the buffer is recording, and each query is written once after its reset.
            unsafe { self.gpu.raw.cmd_write_timestamp(self.raw, after_all, self.timestamps, index as u32) };
        }
    }

    /// Names the steps that follow. Past the last timestamp, their time goes to the pass before.
    pub fn label(&mut self, label: Label, is_timed: bool) {
        if self.open_label == Some(label) {
            return;
        }
        self.close_label();
        self.open_label = Some(label);
        if let Some(debugger) = &self.gpu.debug_utils {
            let name = CString::new(label.name).unwrap_or_default();
            let info = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: the buffer is recording, and `close_label` ends the label.
            unsafe { debugger.cmd_begin_debug_utils_label(self.raw, &info) };
        }
        if is_timed && self.timed.len() + 2 < Self::MOST_TIMESTAMPS as usize {
            self.timed.push(label);
            self.stamp(self.timed.len());
        }
    }

    fn close_label(&mut self) {
        if let Some((_, debugger)) = self.open_label.take().zip(self.gpu.debug_utils.as_ref()) {
            // SAFETY: the buffer is recording, and has an open label.
            unsafe { debugger.cmd_end_debug_utils_label(self.raw) };
        }
    }

    pub fn submit(&mut self, after: &[vk::Semaphore], then: &[vk::Semaphore]) -> Result<(), Error> {
        self.close_label();
        self.stamp(self.timed.len() + 1);
        let buffers = [self.raw];
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; after.len()];
        let info = vk::SubmitInfo::default()
            .wait_semaphores(after)
            .wait_dst_stage_mask(&stages)
            .command_buffers(&buffers)
            .signal_semaphores(then);
        // SAFETY: the buffer is recording, the fence is unsignalled, and the queue belongs to this thread.
        unsafe {
            self.gpu.raw.end_command_buffer(self.raw)?;
            Ok(self.gpu.raw.queue_submit(self.gpu.queue, &[info], self.fence)?)
        }
    }

    pub fn has_finished(&self) -> Result<bool, Error> {
        // SAFETY: the fence is alive.
        Ok(unsafe { self.gpu.raw.get_fence_status(self.fence) }?)
    }

    /// Waits for a submitted batch, and lets go of what it used.
    pub fn retire(&mut self) -> Result<Option<Timing>, Error> {
        let mut ticks = vec![0u64; self.timed.len() + 2];
        // SAFETY: nothing is read or reset until the fence has signalled, and each query that is read was written.
        unsafe {
            self.gpu.raw.wait_for_fences(&[self.fence], true, u64::MAX)?;
            if self.has_clock() {
                let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
                self.gpu.raw.get_query_pool_results(self.timestamps, 0, &mut ticks, flags)?;
            }
            self.gpu.raw.reset_fences(&[self.fence])?;
            self.gpu.raw.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            self.transients.reset()?;
        }
        let timed = std::mem::take(&mut self.timed);
        let between = |start: u64, end: u64| {
            let ticks = end.wrapping_sub(start) & (u64::MAX >> (64 - self.gpu.timestamp_bits));
            Duration::from_nanos((ticks as f64 * f64::from(self.gpu.limits.timestamp_period)) as u64)
        };
        Ok(self.has_clock().then(|| Timing {
            submission: self.submission,
            total: between(ticks[0], ticks[ticks.len() - 1]),
            passes: timed
                .into_iter()
                .zip(ticks[1..].windows(2).map(|ends| between(ends[0], ends[1])))
                .collect(),
        }))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // SAFETY: once the device is idle or lost, nothing is in use. Null handles are allowed.
        unsafe {
            let _ = self.gpu.raw.device_wait_idle();
            self.gpu.raw.destroy_query_pool(self.timestamps, None);
            self.gpu.raw.destroy_fence(self.fence, None);
            self.gpu.raw.destroy_command_pool(self.pool, None);
        }
    }
}
