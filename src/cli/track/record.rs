//! `track record`.

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use vergence::formats::Output;
use vergence::tracking::{Assumptions, Backlog, Recorder, Source, Take};

use crate::cli::Console;
use crate::cli::source::{Calibrated, Reading, Rigs};

/// Write a stream to a take, until Ctrl-C, or write a take in another format
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence track record vicon://10.0.0.2 -o walk.take\n  \
                        vergence track record walk.take --calibration rig.toml -o camera.glb")]
pub struct Record {
    /// The file to write: .take, which keeps everything, or .c3d, .trc, .csv, .tum, .glb or .gltf
    #[arg(short, long, value_name = "TAKE")]
    output: PathBuf,
    #[command(flatten)]
    calibrated: Calibrated,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    reading: Reading,
}

impl Record {
    pub fn run(self, console: &Console) -> Result<()> {
        Output::FileOfAnyName(&[&["take", "jsonl", "json"], Take::EXPORTED].concat()).check(&self.output)?;
        let extension = self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_exported = Take::EXPORTED.contains(&extension.as_str());
        self.calibrated.check(extension == "tum")?;
        // The other formats can only be written whole, and a performance must survive a crash.
        let own_path = match (is_exported, &self.reading.source) {
            (false, _) => Some(self.output.clone()),
            (true, Source::Live(_)) => Some(self.output.with_extension("take")),
            (true, Source::Take(_)) => None,
        };
        let mut recorder = own_path.as_deref().map(Recorder::new).transpose()?;
        let camera = self.calibrated.camera()?;
        let mut options = self.reading.assumptions.options(self.rigs.read()?, Backlog::All);
        options.camera.clone_from(&camera);
        options.real_time = false;

        let mut take = Take::default();
        let (frames, statistics) = self.reading.each_frame(console, options, |frame| {
            match &mut recorder {
                Some(recorder) => recorder.write(&frame)?,
                None => take.frames.push(frame),
            }
            Ok(Continue(()))
        })?;
        ensure!(frames > 0, "no frame came from {}, so nothing was written", self.reading.source);
        if let Some(earlier) = recorder.as_ref().and_then(Recorder::earlier) {
            console.note(format_args!("the earlier take of that name is now {}", earlier.display()));
        }
        if is_exported {
            if let Some(path) = &own_path {
                console.note(format_args!("all that came is also in {}", path.display()));
                take = Take::read(path, Assumptions::default())?;
            }
            console.remark(&take.export(&self.output, camera.as_ref(), self.calibrated.body.as_deref())?);
        }
        console.report(
            json!({"frames": frames, "dropped": statistics.dropped, "strays": statistics.strays}),
            format_args!(
                "Wrote {frames} frames to {}; {} never came",
                self.output.display(),
                statistics.dropped
            ),
        )?;
        if !extension.starts_with("gl") {
            console.suggest("track report", &self.output, "");
        }
        Ok(())
    }
}
