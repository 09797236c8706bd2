//! From WGSL to SPIR-V.

use naga::back::spv;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{GlobalVariable, Module};

use crate::Result;
use crate::source::{Part, Shader};

/// One variant of a shader.
pub struct Compiled {
    pub module: Module,
    pub info: ModuleInfo,
}

impl Compiled {
    pub fn new(shader: &Shader, variant: usize) -> Result<Self> {
        let text = shader.text(variant);
        let path = format!("shaders/{}.wgsl, followed by what it uses", shader.name);
        let mut module = naga::front::wgsl::parse_str(&text)
            .map_err(|error| error.emit_to_string_with_path(&text, &path))?;
        // Each file numbers its bindings from 0, since it cannot know which others it will be joined with.
        let names: Vec<&str> = shader.parts.iter().flat_map(Part::bindings).collect();
        for (_, variable) in module.global_variables.iter_mut() {
            if let Some(slot) = &mut variable.binding {
                let number = names.iter().position(|&name| variable.name.as_deref() == Some(name));
                slot.binding =
                    number.ok_or_else(|| format!("{path}: declare each binding on one line"))? as u32;
            }
        }
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::TEXTURE_ATOMIC)
                .validate(&module)
                .map_err(|error| error.emit_to_string_with_path(&text, &path))?;
        Ok(Self { module, info })
    }

    pub fn spirv(&self) -> Result<Vec<u8>> {
        // No flags: the shaders are written for Vulkan's clip space, in which y points down as it does in a photo.
        let options = spv::Options {
            lang_version: (1, 3),
            flags: spv::WriterFlags::empty(),
            force_loop_bounding: false,
            ..Default::default()
        };
        let words = spv::write_vec(&self.module, &self.info, &options, None)?;
        Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
    }

    pub fn variable(&self, name: &str) -> Result<&GlobalVariable> {
        let mut variables = self.module.global_variables.iter().map(|(_, variable)| variable);
        Ok(variables
            .find(|variable| variable.name.as_deref() == Some(name))
            .ok_or(format!("no variable {name}"))?)
    }
}
