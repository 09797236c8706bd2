//! Pipelines, made when a step first needs them.

use std::collections::HashMap;
use std::rc::Rc;

use ash::vk;

use super::reload::Reloader;
use super::{Bound, Error, Format, Gpu, Image};

/// A compiled shader file. Its entry points are named `vertex`, `fragment` and `compute`.
pub(super) struct Shader {
    pub name: &'static str,
    /// The SPIR-V for each setting of its switches.
    pub variants: &'static [&'static [u8]],
    /// The type of each binding of set 0, numbered from 0.
    pub descriptors: &'static [vk::DescriptorType],
    pub has_fragment_stage: bool,
    /// A compute shader's, across and down.
    pub workgroup: [u32; 2],
    /// Of all that Rust has been told about it.
    pub interface_hash: u64,
}

/// The fixed state of a pipeline that draws triangles. Vertices come from storage buffers, so it has no inputs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Raster {
    pub colours: Vec<Format>,
    pub blend: BlendMode,
    pub has_depth: bool,
    pub is_biased: bool,
}

/// What a colour does to the one that is there.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum BlendMode {
    #[default]
    Replace,
    /// It is premultiplied, and laid over.
    Over,
    Add,
}

/// All that a pipeline is made from.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    shader: &'static str,
    variant: usize,
    /// Nothing for a compute pipeline.
    raster: Option<Raster>,
}

pub(super) struct PipelineCache {
    gpu: Gpu,
    pipelines: HashMap<Key, Pipeline>,
    reloader: Option<Reloader>,
}

impl PipelineCache {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), pipelines: HashMap::new(), reloader: Reloader::new() }
    }

    pub fn get(
        &mut self,
        &Bound { shader, variant, .. }: &Bound,
        raster: Option<&Raster>,
    ) -> Result<Pipeline, Error> {
        let key = Key { shader: shader.name, variant, raster: raster.cloned() };
        if let Some(pipeline) = self.pipelines.get(&key) {
            return Ok(pipeline.clone());
        }
        let _span = tracing::debug_span!("make pipeline", shader.name, variant).entered();
        let reloaded = self.reloader.as_ref().and_then(|reloader| reloader.compile(shader, variant));
        let unfinished = OwnedPipeline::unfinished(
            &self.gpu,
            shader,
            reloaded.as_deref().unwrap_or(shader.variants[variant]),
        )?;
        let pipeline = match raster {
            Some(raster) => Pipeline::graphics(unfinished, shader, raster)?,
            None => Pipeline::compute(unfinished)?,
        };
        self.pipelines.insert(key, pipeline.clone());
        Ok(pipeline)
    }

    pub fn reload(&mut self) -> bool {
        let has_news = self.reloader.as_mut().is_some_and(Reloader::has_news);
        if has_news {
            self.pipelines.clear();
        }
        has_news
    }
}

/// A shared handle to a graphics or compute pipeline.
#[derive(Clone)]
pub(super) struct Pipeline(pub Rc<OwnedPipeline>);

pub(super) struct OwnedPipeline {
    gpu: Gpu,
    module: vk::ShaderModule,
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
}

impl Pipeline {
    fn compute(mut pipeline: OwnedPipeline) -> Result<Self, Error> {
        let gpu = pipeline.gpu.clone();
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

    fn graphics(mut pipeline: OwnedPipeline, shader: &Shader, raster: &Raster) -> Result<Self, Error> {
        let gpu = pipeline.gpu.clone();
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
            .depth_bias_enable(raster.is_biased)
            .depth_bias_slope_factor(-1.5);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(raster.has_depth)
            .depth_write_enable(raster.has_depth)
            .depth_compare_op(vk::CompareOp::GREATER);
        let over = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(raster.blend != BlendMode::Replace)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(if raster.blend == BlendMode::Add {
                vk::BlendFactor::ONE
            } else {
                vk::BlendFactor::ONE_MINUS_SRC_ALPHA
            })
            .src_alpha_blend_factor(if raster.blend == BlendMode::Add {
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
            .color_attachment_formats(&raster.colours)
            .depth_attachment_format(if raster.has_depth { Image::DEPTH } else { Format::UNDEFINED });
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
    fn unfinished(gpu: &Gpu, shader: &Shader, spirv: &[u8]) -> Result<Self, Error> {
        let code: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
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
        let bindings: Vec<_> = (0..).zip(shader.descriptors).map(describe).collect();
        let (module, raw, layout, set_layout) = Default::default();
        let mut this = Self { gpu: gpu.clone(), module, raw, layout, set_layout };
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
