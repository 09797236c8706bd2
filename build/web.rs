//! From WGSL to the GLSL of WebGL 2, for the viewer of published pages.

use naga::back::glsl;
use naga::{GlobalVariable, Handle, ShaderStage};

use crate::Result;
use crate::compile::Compiled;
use crate::source::Shader;

/// Whether only the viewer runs a shader.
pub fn is_viewers_own(name: &str) -> bool {
    name.starts_with("web/")
}

/// Whether the viewer runs it at all.
pub fn is_for_viewer(name: &str) -> bool {
    is_viewers_own(name) || name == "detail/fuse"
}

/// A member of a JSON object: the text of both stages, and the WGSL name of each uniform block and sampler in them.
///
/// Rust's debug form of a string of ASCII is also its JSON.
pub fn program(shader: &Shader) -> Result<String> {
    let Compiled { module, info } = Compiled::new(shader, 0)?;
    // Without the flag that turns y over, row 0 of a target is the picture's top, as in Vulkan.
    let options = glsl::Options {
        version: glsl::Version::Embedded { version: 300, is_webgl: true },
        writer_flags: glsl::WriterFlags::FORCE_POINT_SIZE,
        ..Default::default()
    };
    let mut members = Vec::new();
    let mut blocks = Vec::new();
    let mut textures = Vec::new();
    for (shader_stage, entry_point) in [(ShaderStage::Vertex, "vertex"), (ShaderStage::Fragment, "fragment")]
    {
        let stage = glsl::PipelineOptions { shader_stage, entry_point: entry_point.into(), multiview: None };
        let mut text = String::new();
        let reflection =
            glsl::Writer::new(&mut text, &module, &info, &options, &stage, Default::default())?.write()?;
        let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        members.push(format!("{entry_point:?}:{:?}", lines.join("\n")));
        let name_of = |variable: Handle<GlobalVariable>| {
            module.global_variables[variable].name.clone().unwrap_or_default()
        };
        blocks.extend(
            reflection.uniforms.iter().map(|(&variable, block)| format!("{block:?}:{:?}", name_of(variable))),
        );
        let samplers = reflection.texture_mapping.iter();
        textures
            .extend(samplers.map(|(sampler, mapping)| format!("{sampler:?}:{:?}", name_of(mapping.texture))));
    }
    for (key, mut entries) in [("blocks", blocks), ("textures", textures)] {
        entries.sort();
        members.push(format!("{key:?}:{{{}}}", entries.join(",")));
    }
    Ok(format!("{:?}:{{{}}}", shader.name, members.join(",")))
}
