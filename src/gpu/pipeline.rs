use std::rc::Rc;

use ash::vk;

use super::{Error, Format, Gpu, Image};

/// A compiled shader file. Its entry points are named `vertex`, `fragment` and `compute`.
pub struct Shader {
    pub(super) name: &'static str,
    pub(super) spirv: &'static [u8],
    /// The type of each binding of set 0, numbered from 0.
    pub(super) bindings: &'static [vk::DescriptorType],
    pub(super) has_fragment_stage: bool,
    /// A compute shader's, across and down.
    pub(super) workgroup: [u32; 2],
}

/// The fixed state of a pipeline that draws triangles. Vertices come from storage buffers, so it has no inputs.
#[derive(Clone, Copy, Default)]
pub struct Raster<'a> {
    pub colours: &'a [Format],
    pub depth: Depth,
    pub mix: Mix,
}

/// What a colour does to the one that is there.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mix {
    #[default]
    Replace,
    /// It is premultiplied, and laid over.
    Over,
    Add,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Depth {
    /// The pass has no depth image.
    #[default]
    None,
    Tested,
    /// Tested, and pushed back by a texel's worth of slope, so that a surface never hides itself.
    Biased,
}

/// A shared handle to a graphics or compute pipeline.
#[derive(Clone)]
pub struct Pipeline(pub(super) Rc<OwnedPipeline>);

pub(super) struct OwnedPipeline {
    gpu: Gpu,
    module: vk::ShaderModule,
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    pub shader: &'static Shader,
}

impl Pipeline {
    pub fn compute(gpu: &Gpu, shader: &'static Shader) -> Result<Self, Error> {
        let mut pipeline = OwnedPipeline::unfinished(gpu, shader)?;
        let stage = pipeline.stage(vk::ShaderStageFlags::COMPUTE, c"compute");
        let info = vk::ComputePipelineCreateInfo::default()
            .flags(vk::PipelineCreateFlags::DISPATCH_BASE)
            .stage(stage)
            .layout(pipeline.layout);
        // SAFETY: the layout was derived from this shader.
        let made = unsafe { gpu.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        pipeline.raw = made.map_err(|(_, result)| result)?[0];
        Ok(Self(Rc::new(pipeline)))
    }

    pub fn graphics(gpu: &Gpu, shader: &'static Shader, raster: Raster) -> Result<Self, Error> {
        let mut pipeline = OwnedPipeline::unfinished(gpu, shader)?;
        let stages = [
            pipeline.stage(vk::ShaderStageFlags::VERTEX, c"vertex"),
            pipeline.stage(vk::ShaderStageFlags::FRAGMENT, c"fragment"),
        ];
        let inputs = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .depth_bias_enable(raster.depth == Depth::Biased)
            .depth_bias_slope_factor(-1.5);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let tests_depth = raster.depth != Depth::None;
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(tests_depth)
            .depth_write_enable(tests_depth)
            .depth_compare_op(vk::CompareOp::GREATER);
        let over = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(raster.mix != Mix::Replace)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(if raster.mix == Mix::Add {
                vk::BlendFactor::ONE
            } else {
                vk::BlendFactor::ONE_MINUS_SRC_ALPHA
            })
            .src_alpha_blend_factor(if raster.mix == Mix::Add {
                vk::BlendFactor::ONE
            } else {
                vk::BlendFactor::ZERO
            })
            .dst_alpha_blend_factor(vk::BlendFactor::ONE);
        let attachments = vec![over; raster.colours.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(raster.colours)
            .depth_attachment_format(if raster.depth == Depth::None {
                Format::UNDEFINED
            } else {
                Image::DEPTH
            });
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages[..1 + usize::from(shader.has_fragment_stage)])
            .vertex_input_state(&inputs)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(pipeline.layout)
            .push_next(&mut formats);
        // SAFETY: the layout was derived from this shader, and all that `info` points to is still alive.
        let made = unsafe { gpu.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        pipeline.raw = made.map_err(|(_, result)| result)?[0];
        Ok(Self(Rc::new(pipeline)))
    }
}

impl OwnedPipeline {
    /// Everything but the pipeline itself.
    fn unfinished(gpu: &Gpu, shader: &'static Shader) -> Result<Self, Error> {
        let code: Vec<u32> = shader.spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let describe = |(number, &kind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(
                    vk::ShaderStageFlags::VERTEX
                        | vk::ShaderStageFlags::FRAGMENT
                        | vk::ShaderStageFlags::COMPUTE,
                )
        };
        let bindings: Vec<_> = (0..).zip(shader.bindings).map(describe).collect();
        let (module, raw, layout, set_layout) = Default::default();
        let mut this = Self { gpu: gpu.clone(), module, raw, layout, set_layout, shader };
        // SAFETY: the code was validated when it was compiled.
        unsafe {
            this.module =
                gpu.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            this.set_layout = gpu.raw.create_descriptor_set_layout(&info, None)?;
            let sets = [this.set_layout];
            this.layout = gpu
                .raw
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?;
        }
        Ok(this)
    }

    fn stage(
        &self,
        stage: vk::ShaderStageFlags,
        entry: &'static std::ffi::CStr,
    ) -> vk::PipelineShaderStageCreateInfo<'static> {
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(self.module).name(entry)
    }
}

impl Drop for OwnedPipeline {
    fn drop(&mut self) {
        // SAFETY: `Commands` keeps a pipeline until the work that uses it has finished. Null handles are allowed.
        unsafe {
            self.gpu.raw.destroy_pipeline(self.raw, None);
            self.gpu.raw.destroy_pipeline_layout(self.layout, None);
            self.gpu.raw.destroy_descriptor_set_layout(self.set_layout, None);
            self.gpu.raw.destroy_shader_module(self.module, None);
        }
    }
}
