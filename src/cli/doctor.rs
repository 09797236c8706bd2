//! `doctor`.

use anyhow::Result;
use serde_json::{Map, json};
use vergence::formats::Program;
use vergence::render::{Adapter, adapters};

use super::Console;

/// What was found of one need, or how to get it.
type Finding = Result<Vec<String>, String>;

fn vulkan() -> Finding {
    let describe = |adapter: Adapter| match (adapter.is_usable, adapter.is_hardware) {
        (false, _) => format!("{} (unusable: it lacks Vulkan 1.3; update its driver)", adapter.name),
        (true, false) => format!("{} (software: right, but slow)", adapter.name),
        (true, true) => adapter.name,
    };
    Ok(adapters().map_err(|error| error.to_string())?.into_iter().map(describe).collect())
}

fn program(program: Program) -> Finding {
    Ok(vec![program.find()?.display().to_string()])
}

pub fn run(console: &Console) -> Result<()> {
    let findings = [
        ("vulkan", vulkan()),
        (
            "openxr",
            vergence::display::find_headset().map(|name| vec![name]).map_err(|error| error.to_string()),
        ),
        (
            "gamepads",
            Some(vergence::station::gamepads())
                .filter(|pads| !pads.is_empty())
                .ok_or_else(|| "none is needed; one can be plugged in at any time".into()),
        ),
        ("ffmpeg", program(Program::Ffprobe).and(program(Program::Ffmpeg))),
        ("colmap", program(Program::Colmap)),
        ("heic", program(Program::HeicDecoder)),
    ];
    let mut json = Map::new();
    let mut lines = Vec::new();
    for (need, finding) in findings {
        json.insert(
            need.into(),
            json!({"found": finding.as_deref().unwrap_or_default(), "remedy": finding.as_ref().err()}),
        );
        let items = finding.unwrap_or_else(|remedy| vec![format!("MISSING: {remedy}")]);
        lines.extend(items.iter().map(|item| format!("{need:10}{item}")));
    }
    console.report(json.into(), lines.join("\n"))?;
    console.suggest_plainly("demo");
    Ok(())
}
