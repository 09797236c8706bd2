//! Compiles each `shaders/*.wgsl` to SPIR-V, and writes the constants through which `gpu::shaders` names them.
//!
//! A line `// use NAME` brings in `shaders/common/NAME.wgsl`. A line `// switch NAME`, in any of them, declares a
//! boolean constant; the shader is then a list of its variants, in which the first switch is the lowest bit.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, Module, TypeInner};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    link_for_windows()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut constants = String::new();
    for entry in fs::read_dir("shaders")? {
        let path = entry?.path();
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".wgsl")) else {
            continue;
        };
        let source = assemble(&path)?;
        let switches: Vec<&str> = source.lines().filter_map(|line| line.strip_prefix("// switch ")).collect();
        let mut variants = Vec::new();
        for variant in 0..1 << switches.len() {
            let set = |(bit, switch)| format!("const {switch} = {};\n", variant >> bit & 1 == 1);
            let (module, words) =
                compile(&path, source.clone() + &switches.iter().enumerate().map(set).collect::<String>())?;
            let file = out.join(format!("{name}-{variant}"));
            fs::write(&file, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
            variants.push(format!(
                "Shader {{ name: {name:?}, spirv: include_bytes!({file:?}), bindings: &[{}], has_fragment_stage: {}, \
                 workgroup: {:?} }}",
                descriptor_types(&module).join(", "),
                module.entry_points.iter().any(|entry| entry.name == "fragment"),
&module.entry_points[0].workgroup_size[..2]
            ));
        }
        match (name.to_uppercase(), &variants[..]) {
            (name, [only]) => writeln!(constants, "pub static {name}: Shader = {only};")?,
            (name, all) => {
                writeln!(constants, "pub static {name}: [Shader; {}] = [{}];", all.len(), all.join(", "))?
            }
        }
    }
    Ok(fs::write(out.join("shaders.rs"), constants)?)
}

/// Gives the main thread the 8 MiB of stack that it has elsewhere, and MinGW's OpenXR loader its C++ library.
fn link_for_windows() -> Result<(), env::VarError> {
    match (env::var("CARGO_CFG_TARGET_OS")?.as_str(), env::var("CARGO_CFG_TARGET_ENV")?.as_str()) {
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:8388608"),
        ("windows", _) => {
            println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608");
            // They must follow the loader on the linker's command line, and only arguments are put last.
            let libraries = "-lstdc++,-lpthread,-lgcc_eh,-lgcc,-lmingwex,-lmingw32,-lmsvcrt,-lkernel32";
            println!("cargo::rustc-link-arg=-Wl,-Bstatic,--start-group,{libraries},--end-group");
        }
        _ => {}
    }
    Ok(())
}

/// A shader's text, followed by that of all that it uses.
fn assemble(path: &Path) -> Result<String, Box<dyn Error>> {
    let (mut source, mut used) = (fs::read_to_string(path)?, Vec::new());
    while let Some(name) = source
        .lines()
        .filter_map(|line| line.strip_prefix("// use "))
        .map(String::from)
        .find(|name| !used.contains(name))
    {
        source += &fs::read_to_string(format!("shaders/common/{name}.wgsl"))?;
        used.push(name);
    }
    Ok(source)
}

fn compile(path: &Path, source: String) -> Result<(Module, Vec<u32>), Box<dyn Error>> {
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
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => "STORAGE_IMAGE",
            _ => "SAMPLED_IMAGE",
        };
        bindings
            .extend(variable.binding.as_ref().map(|slot| (slot.binding, format!("DescriptorType::{kind}"))));
    }
    bindings.sort();
    bindings.into_iter().map(|(_, kind)| kind).collect()
}
