//! Compiles `shaders/` to SPIR-V, and generates the Rust through which `gpu::shaders` names all that they take.
//! The shaders of the web viewer are translated to GLSL.
//!
//! A debug build of Vergence runs this program again when a shader has changed, as `PROGRAM FOLDER SHADER VARIANT`. It
//! then prints that variant's SPIR-V, after a hash of the shader's interface.

mod bindings;
mod compile;
mod shared;
mod source;
mod web;

use std::env;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bindings::Generated;
use compile::Compiled;
use source::Sources;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    let outcome = match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [folder, shader, variant] => recompile(folder.as_ref(), shader, variant),
        _ => build(),
    };
    if let Err(error) = outcome {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn build() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    link_for_windows()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    if env::var("PROFILE")? == "debug" && env::var("HOST")? == env::var("TARGET")? {
        println!("cargo::rustc-env=VERGENCE_SHADER_COMPILER={}", env::current_exe()?.display());
        println!("cargo::rustc-env=VERGENCE_SHADER_FOLDER={}", std::path::absolute("shaders")?.display());
        println!("cargo::rustc-env=VERGENCE_SHADER_STAMP={}", out.join("shaders.rs").display());
    }
    let sources = Sources::read("shaders".as_ref())?;
    let mut generated = Generated::default();
    let mut web_programs = Vec::new();
    for shader in sources.shaders()? {
        if web::is_for_viewer(shader.name) {
            web_programs.push(web::program(&shader)?);
        }
        if web::is_viewers_own(shader.name) {
            continue;
        }
        let mut files = Vec::new();
        for variant in 0..shader.variants() {
            let file = out.join(format!("{}-{variant}.spv", shader.name.replace('/', "-")));
            fs::write(&file, Compiled::new(&shader, variant)?.spirv()?)?;
            files.push(file);
        }
        generated.add(&shader, &Compiled::new(&shader, 0)?, &files)?;
    }
    fs::write(out.join("web_programs.json"), format!("{{{}}}", web_programs.join(",")))?;
    Ok(fs::write(out.join("shaders.rs"), generated.to_string())?)
}

fn recompile(folder: &Path, name: &str, variant: &str) -> Result<()> {
    let sources = Sources::read(folder)?;
    let shader = sources.assemble(name)?;
    let interface = Generated::interface_hash(&shader, &Compiled::new(&shader, 0)?)?;
    let spirv = Compiled::new(&shader, variant.parse()?)?.spirv()?;
    Ok(io::stdout().write_all(&[&interface.to_le_bytes(), &spirv[..]].concat())?)
}

/// Gives the main thread the 8 MiB of stack that it has elsewhere, and MinGW's OpenXR loader its C++ library.
fn link_for_windows() -> Result<()> {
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
