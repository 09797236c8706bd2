//! Compiles each `shaders/*.wgsl` to SPIR-V, and writes the constants through which `gpu::shaders` names them.
//!
//! A line `// use NAME` brings in `shaders/common/NAME.wgsl`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Module, TypeInner};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut constants = String::new();
    for entry in fs::read_dir("shaders")? {
        let path = entry?.path();
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".wgsl")) else {
            continue;
        };
        let (module, words) = compile(&path)?;
        fs::write(out.join(name), words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        writeln!(
            constants,
            "pub const {}: Shader = Shader {{ spirv: include_bytes!({:?}), bindings: &[{}] }};",
            name.to_uppercase(),
            out.join(name),
            descriptor_types(&module).join(", ")
        )?;
    }
    Ok(fs::write(out.join("shaders.rs"), constants)?)
}

fn compile(path: &Path) -> Result<(Module, Vec<u32>), Box<dyn Error>> {
    let own = fs::read_to_string(path)?;
    let mut source = own.clone();
    for name in own.lines().filter_map(|line| line.strip_prefix("// use ")) {
        source += &fs::read_to_string(format!("shaders/common/{name}.wgsl"))?;
    }
    let fail = |report: String| -> ! { panic!("{}:\n{report}", path.display()) };
    let module =
        naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| fail(error.emit_to_string(&source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::default())
        .validate(&module)
        .unwrap_or_else(|error| fail(error.emit_to_string(&source)));
    // No flags: the shaders are written for Vulkan's clip space, in which y points down as it does in a photo.
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        force_loop_bounding: false,
        ..Default::default()
    };
    let words = spv::write_vec(&module, &info, &options, None)?;
    Ok((module, words))
}

/// The type of each binding, in order of number.
fn descriptor_types(module: &Module) -> Vec<String> {
    let mut bindings = Vec::new();
    for (_, variable) in module.global_variables.iter() {
        let kind = match (variable.space, &module.types[variable.ty].inner) {
            (AddressSpace::Uniform, _) => "UNIFORM_BUFFER",
            (AddressSpace::Storage { .. }, _) => "STORAGE_BUFFER",
            (_, TypeInner::Sampler { .. }) => "SAMPLER",
            _ => "SAMPLED_IMAGE",
        };
        bindings
            .extend(variable.binding.as_ref().map(|slot| (slot.binding, format!("DescriptorType::{kind}"))));
    }
    bindings.sort();
    bindings.into_iter().map(|(_, kind)| kind).collect()
}
