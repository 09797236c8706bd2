//! How a step uses an image or a buffer, from which the barriers between steps follow.

use std::cell::Cell;

use ash::vk::{self, AccessFlags as Flags, ImageLayout as Layout, PipelineStageFlags as Stage};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Access {
    stages: Stage,
    flags: Flags,
    /// For an image.
    pub layout: Layout,
    writes: bool,
}

const fn stages(a: Stage, b: Stage) -> Stage {
    Stage::from_raw(a.as_raw() | b.as_raw())
}

const fn flags(a: Flags, b: Flags) -> Flags {
    Flags::from_raw(a.as_raw() | b.as_raw())
}

impl Access {
    /// That of something just made, which nothing has to wait for.
    pub const NONE: Self = Self { stages: Stage::TOP_OF_PIPE, ..Self::UNKNOWN };
    /// That of an image that a swapchain lends: whatever went before must end, and the contents may be lost.
    pub const UNKNOWN: Self =
        Self { stages: Stage::ALL_COMMANDS, flags: Flags::empty(), layout: Layout::UNDEFINED, writes: true };
    /// It names every shader stage, so that one barrier serves all the reads that follow a write.
    pub const SHADER_READ: Self = Self {
        stages: stages(stages(Stage::VERTEX_SHADER, Stage::FRAGMENT_SHADER), Stage::COMPUTE_SHADER),
        flags: Flags::SHADER_READ,
        layout: Layout::SHADER_READ_ONLY_OPTIMAL,
        writes: false,
    };
    /// Any shader's read of a buffer, which may also hold indices.
    pub const BUFFER_READ: Self = Self {
        stages: stages(Self::SHADER_READ.stages, Stage::VERTEX_INPUT),
        flags: flags(Flags::SHADER_READ, Flags::INDEX_READ),
        ..Self::SHADER_READ
    };
    pub const COMPUTE_WRITE: Self = Self {
        stages: Stage::COMPUTE_SHADER,
        flags: flags(Flags::SHADER_READ, Flags::SHADER_WRITE),
        layout: Layout::GENERAL,
        writes: true,
    };
    pub const COLOUR_TARGET: Self = Self {
        stages: Stage::COLOR_ATTACHMENT_OUTPUT,
        flags: flags(Flags::COLOR_ATTACHMENT_READ, Flags::COLOR_ATTACHMENT_WRITE),
        layout: Layout::COLOR_ATTACHMENT_OPTIMAL,
        writes: true,
    };
    pub const DEPTH_TARGET: Self = Self {
        stages: stages(Stage::EARLY_FRAGMENT_TESTS, Stage::LATE_FRAGMENT_TESTS),
        flags: flags(Flags::DEPTH_STENCIL_ATTACHMENT_READ, Flags::DEPTH_STENCIL_ATTACHMENT_WRITE),
        layout: Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        writes: true,
    };
    pub const COPY_SOURCE: Self = Self {
        stages: Stage::TRANSFER,
        flags: Flags::TRANSFER_READ,
        layout: Layout::TRANSFER_SRC_OPTIMAL,
        writes: false,
    };
    pub const COPY_TARGET: Self = Self {
        stages: Stage::TRANSFER,
        flags: Flags::TRANSFER_WRITE,
        layout: Layout::TRANSFER_DST_OPTIMAL,
        writes: true,
    };
    pub const HOST_READ: Self =
        Self { stages: Stage::HOST, flags: Flags::HOST_READ, layout: Layout::GENERAL, writes: false };
    pub const PRESENT: Self = Self {
        stages: Stage::BOTTOM_OF_PIPE,
        flags: Flags::empty(),
        layout: Layout::PRESENT_SRC_KHR,
        writes: false,
    };

    /// Only the same read again needs no barrier.
    pub fn must_wait_for(self, earlier: Self) -> bool {
        self.writes || self != earlier
    }
}

/// All that one step must wait for.
#[derive(Default)]
pub(super) struct Barrier {
    earlier: Stage,
    later: Stage,
    buffers: vk::MemoryBarrier<'static>,
    images: Vec<vk::ImageMemoryBarrier<'static>>,
}

impl Barrier {
    /// Notes a buffer's next use, given the record of its last.
    pub fn add_buffer(&mut self, last: &Cell<Access>, next: Access) {
        let earlier = last.replace(next);
        if earlier != Access::NONE && next.must_wait_for(earlier) {
            self.add_stages(earlier, next);
            self.buffers.src_access_mask |= earlier.flags;
            self.buffers.dst_access_mask |= next.flags;
        }
    }

    pub fn add_image(
        &mut self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
        earlier: Access,
        next: Access,
    ) {
        self.add_stages(earlier, next);
        let barrier = vk::ImageMemoryBarrier::default()
            .src_access_mask(earlier.flags)
            .dst_access_mask(next.flags)
            .old_layout(earlier.layout)
            .new_layout(next.layout);
        self.images.push(barrier.image(image).subresource_range(range));
    }

    fn add_stages(&mut self, earlier: Access, next: Access) {
        self.earlier |= earlier.stages;
        self.later |= next.stages;
    }

    /// # Safety
    /// The command buffer must be recording, outside any pass.
    pub unsafe fn record(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        if self.later.is_empty() {
            return;
        }
        let has_buffers = !self.buffers.dst_access_mask.is_empty();
        let buffers = &[self.buffers][..usize::from(has_buffers)];
        // SAFETY: the caller vouches for the command buffer, and holds the images.
        unsafe {
            device.cmd_pipeline_barrier(
                commands,
                self.earlier,
                self.later,
                Default::default(),
                buffers,
                &[],
                &self.images,
            )
        };
    }
}
