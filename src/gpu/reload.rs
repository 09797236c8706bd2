//! Taking in edited shaders while a debug build runs, by running the build's own shader compiler again.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use super::pipeline::Shader;

const CHECK_PERIOD: Duration = Duration::from_millis(250);

pub(super) struct Reloader {
    compiler: &'static str,
    folder: PathBuf,
    /// When the newest shader in use was saved.
    saved_at: SystemTime,
    checked_at: Instant,
    /// Whether the files may differ from the shaders that are built in.
    is_ahead: bool,
}

/// When a file, or any file under a folder, was last changed.
fn modified(path: &Path) -> Option<SystemTime> {
    match path.read_dir() {
        Ok(entries) => entries.flatten().filter_map(|entry| modified(&entry.path())).max(),
        Err(_) => path.metadata().ok()?.modified().ok(),
    }
}

impl Reloader {
    /// Nothing in a release build. `VERGENCE_SHADERS` names another folder than the one that was built from.
    pub fn new() -> Option<Self> {
        let compiler = option_env!("VERGENCE_SHADER_COMPILER")?;
        let chosen = std::env::var_os("VERGENCE_SHADERS").map(PathBuf::from);
        let folder = chosen.clone().or(option_env!("VERGENCE_SHADER_FOLDER").map(PathBuf::from))?;
        let saved_at = modified(&folder)?;
        let built_at = modified(Path::new(option_env!("VERGENCE_SHADER_STAMP")?))?;
        let is_ahead = chosen.is_some() || saved_at > built_at;
        Some(Self { compiler, folder, saved_at, checked_at: Instant::now(), is_ahead })
    }

    /// Whether a file has been saved since the last call.
    pub fn has_news(&mut self) -> bool {
        if self.checked_at.elapsed() < CHECK_PERIOD {
            return false;
        }
        self.checked_at = Instant::now();
        let Some(saved_at) = modified(&self.folder).filter(|&at| at != self.saved_at) else { return false };
        self.saved_at = saved_at;
        self.is_ahead = true;
        true
    }

    /// A variant's SPIR-V as the files now have it. Nothing if the built-in one is current, or must do.
    pub fn compile(&self, shader: &Shader, variant: usize) -> Option<Vec<u8>> {
        if !self.is_ahead {
            return None;
        }
        let output =
            Command::new(self.compiler).arg(&self.folder).arg(shader.name).arg(variant.to_string()).output();
        let fault = match output {
            Ok(output) if !output.status.success() => String::from_utf8_lossy(&output.stderr).into_owned(),
            Ok(output) => match output.stdout.strip_prefix(&shader.interface_hash.to_le_bytes()) {
                Some(spirv) => return Some(spirv.into()),
                None => "what it shares with Rust has changed, so build again".into(),
            },
            Err(error) => error.to_string(),
        };
        tracing::warn!("keeping the built-in {}: {fault}", shader.name);
        None
    }
}
