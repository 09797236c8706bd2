//! `track report`.

use std::ops::ControlFlow::Continue;

use anyhow::{Result, ensure};
use clap::Args;
use vergence::tracking::{Quality, QualityMeter, TrackQuality};

use crate::cli::source::{Reading, Rigs};
use crate::cli::{Console, values};

/// Give the gaps, jitter and residuals of each marker and body
#[derive(Args)]
#[command(after_help = "Example:\n  vergence track report walk.c3d --rig box.toml")]
pub struct Report {
    /// How long to watch a live source
    #[arg(long, default_value_t = 5.0, value_parser = values::positive)]
    seconds: f64,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    reading: Reading,
}

impl Report {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut meter = QualityMeter::default();
        let task = "move the bodies as they will be used";
        self.reading.each_frame_for(console, self.rigs.read()?, self.seconds, task, |frame| {
            meter.observe(&frame);
            Continue(())
        })?;
        let quality = meter.finish();
        ensure!(quality.frames > 0, "no frame came from {}", self.reading.source);
        console.report(serde_json::to_value(&quality)?, lines(&quality).join("\n"))
    }
}

fn lines(quality: &Quality) -> Vec<String> {
    let Quality { frames, dropped, unlabeled, bodies, markers, hints, .. } = quality;
    let duration = quality.duration_s.map_or(String::new(), |seconds| format!(" in {seconds:.2} s"));
    let mut lines = vec![format!(
        "{frames} frames{duration}; {dropped} never came; {unlabeled:.1} unlabelled markers a frame"
    )];
    let width = bodies.iter().chain(markers).map(|track| track.name.chars().count()).fold(6, usize::max);
    let row = |name: &str, [seen, gaps, longest, jitter, residual]: [&str; 5]| {
        format!("{name:width$}{seen:>9}{gaps:>6}{longest:>20}{jitter:>19}{residual:>24}")
    };
    let millimetres =
        |metres: Option<f64>| metres.map_or("-".into(), |metres| format!("{:.3} mm", metres * 1e3));
    let figures = |track: &TrackQuality| {
        // Rounding must not hide a gap.
        let seen = format!("{:.1} %", (1000 * track.seen / frames) as f64 / 10.0);
        let longest =
            track.longest_gap_at.map_or("-".into(), |frame| format!("{} from {frame}", track.longest_gap));
        let turn = track.jitter_deg.map_or(String::new(), |degrees| format!(", {degrees:.3}°"));
        let largest =
            track.largest_residual_m.map_or(String::new(), |metres| format!(", up to {:.2}", metres * 1e3));
        let jitter = millimetres(track.jitter_m) + &turn;
        let residual = millimetres(track.residual_m) + &largest;
        row(&track.name, [&seen, &track.gaps.to_string(), &longest, &jitter, &residual])
    };
    for (kind, tracks) in [("body", bodies), ("marker", markers)] {
        if !tracks.is_empty() {
            lines.push(String::new());
            lines.push(row(kind, ["seen", "gaps", "longest, in frames", "jitter", "residual"]));
            lines.extend(tracks.iter().map(figures));
        }
    }
    lines.extend(hints.iter().map(|hint| format!("\n{hint}.")));
    lines
}
