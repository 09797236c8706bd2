//! `lumigraph time`.

use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use glam::UVec2;
use serde_json::json;
use vergence::evaluation::{self, BlendTime, PassKind};
use vergence::render::Stereo;

use super::lumigraph::Loaded;
use super::{Console, values};

/// Time live frames on this machine's GPU
#[derive(Args)]
#[command(after_help = "Example:\n  vergence lumigraph time street --size 2048x2048 --stereo side-by-side")]
pub struct Time {
    #[command(flatten)]
    project: Loaded,
    /// The size of one eye's picture
    #[arg(long, value_name = "WxH", value_parser = values::size, default_value = "1280x720")]
    size: UVec2,
    /// How the two eyes share the picture
    #[arg(long, value_name = "MODE", value_parser = values::stereo(), default_value = "side-by-side")]
    stereo: Stereo,
}

fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e6).round() / 1e3
}

impl Time {
    pub fn run(self, console: &Console) -> Result<()> {
        let project = self.project.open()?;
        let times = evaluation::time(&project, self.size, self.stereo, &console.progress())?;
        let photos = project.capture.views.len();
        let faces = project.photographed().faces.len();
        let mut text = format!(
            "{}: {}×{} an eye, {}, {photos} photos, {faces} faces",
            times.device, self.size.x, self.size.y, self.stereo
        );
        let mut passes = Vec::new();
        for (blend, title, time) in [
            ("plain", "One plain texture", &times.plain),
            ("vertex", "Blended at vertices", &times.vertex),
            ("pixel", "Blended at pixels", &times.pixel),
        ] {
            let ratio = time.frame.div_duration_f64(times.plain.frame);
            write!(text, "\n\n{title:<36}{:>9.3} ms   {ratio:.1}× plain", milliseconds(time.frame))?;
            write_passes(&mut text, time)?;
            passes.extend(time.passes.iter().map(|pass| {
                json!({"blend": blend, "name": pass.name, "kind": pass.kind, "ms": milliseconds(pass.time)})
            }));
        }
        console.report(
            json!({
                "device": times.device,
                "plain_ms": milliseconds(times.plain.frame),
                "vertex_ms": milliseconds(times.vertex.frame),
                "pixel_ms": milliseconds(times.pixel.frame),
                "passes": passes,
                "size": self.size, "stereo": self.stereo.to_string(), "photos": photos, "faces": faces,
            }),
            format_args!("{text}"),
        )
    }
}

/// Each kind's sum, and under it its passes.
fn write_passes(text: &mut String, time: &BlendTime) -> std::fmt::Result {
    for (kind, title) in
        [(PassKind::Raster, "raster"), (PassKind::Compute, "compute"), (PassKind::Transfer, "transfer")]
    {
        let passes: Vec<_> = time.passes.iter().filter(|pass| pass.kind == kind).collect();
        if !passes.is_empty() {
            write!(text, "\n  {title:<34}{:>9.3}", milliseconds(passes.iter().map(|pass| pass.time).sum()))?;
        }
        for pass in passes {
            write!(text, "\n    {:<32}{:>9.3}", pass.name, milliseconds(pass.time))?;
        }
    }
    Ok(())
}
