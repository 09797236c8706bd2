//! `import`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;
use vergence::calibration::{RigCalibration, read_lens};
use vergence::project::{
    ImportOptions, ImportReport, ProjectWriter, TrackedFootage, import_footage, import_with,
};
use vergence::tracking::Take;

use super::pairs::review_pairs;
use super::source::{Assumptions, Rigs};
use super::{Console, values};

/// Past this many, skipped photos are only counted.
const MOST_NAMED: usize = 20;

/// Make a project from a video, a folder of photos, or a pose file and its photos
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence import walk.mp4 street\n  \
                        vergence import scene/sparse/0 street --images scene/images\n  \
                        vergence import walk.mp4 street --track walk.take --calibration rig.toml")]
pub struct Import {
    /// A video, photos, or poses: COLMAP, transforms.json, Bundler, NVM, LLFF, Metashape, Meshroom or
    /// RealityCapture
    source: PathBuf,
    /// The folder to make
    project: PathBuf,
    /// Where the photos are [default: `images`, beside or above the poses]
    #[arg(long, value_name = "DIR", conflicts_with = "track")]
    images: Option<PathBuf>,
    /// Pictures with the photos' names, in which what is black is left out [default: `masks` beside the photos]
    #[arg(long, value_name = "DIR")]
    masks: Option<PathBuf>,
    /// The take in which the camera's rig was tracked
    #[arg(long, value_name = "TAKE", requires = "calibration")]
    track: Option<PathBuf>,
    /// What `calibrate rig` wrote
    #[arg(long, value_name = "FILE", requires = "track")]
    calibration: Option<PathBuf>,
    /// The camera's lens [default: the calibration's]
    #[arg(long, value_name = "FILE", requires = "track")]
    lens: Option<PathBuf>,
    /// Which of the take's bodies is the rig [default: the calibration's]
    #[arg(long, value_name = "NAME", requires = "track")]
    body: Option<String>,
    /// Video time + S = tracker time [default: found from timecode and the picture's motion]
    #[arg(long, value_name = "S", requires = "track", allow_negative_numbers = true, value_parser = values::finite)]
    time_offset: Option<f64>,
    #[command(flatten)]
    rigs: Rigs,
    #[command(flatten)]
    assumptions: Assumptions,
}

impl Import {
    fn import(&self, console: &Console) -> Result<ImportReport> {
        let (Some(take), Some(calibration)) = (&self.track, &self.calibration) else {
            let mut options = ImportOptions::default();
            options.photos = self.images.clone();
            options.masks = self.masks.clone();
            return Ok(import_with(&self.source, &self.project, &options, &console.progress())?);
        };
        if let Some(folder) = &self.masks {
            ensure!(folder.is_dir(), "{} is not a folder of masks", folder.display());
        }
        let mut tracked = TrackedFootage::new(
            Take::read_bodies(take, self.assumptions.get(), &self.rigs.read()?)?,
            RigCalibration::read(calibration)?,
        );
        tracked.take.warnings.iter().for_each(|warning| console.note(warning));
        tracked.calibration.lens =
            self.lens.as_deref().map(read_lens).transpose()?.or(tracked.calibration.lens);
        tracked.body = self.body.clone();
        tracked.time_offset = self.time_offset;
        let report = import_footage(&self.source, &tracked, &self.project, &console.progress())?;
        if let Some(folder) = &self.masks {
            let taken = ProjectWriter::open(&self.project)?.set_masks(folder, &console.progress());
            console.remark(&taken.context("the project is made, but has no masks")?);
        }
        Ok(report)
    }

    pub fn run(self, console: &Console) -> Result<()> {
        let ImportReport {
            project,
            skipped,
            too_fast,
            time_offset,
            time_offset_deviation,
            video_frames,
            images_from,
            remarks,
            ..
        } = self.import(console)?;
        console.remark(&remarks);
        skipped
            .iter()
            .take(MOST_NAMED)
            .for_each(|photo| console.note(format_args!("skipped {}: {}", photo.name, photo.reason)));
        if skipped.len() > MOST_NAMED {
            console.note(format_args!("skipped {} more; --json lists them", skipped.len() - MOST_NAMED));
        }
        let views = project.capture.views.len();
        let points = project.capture.points.len();
        let pairs = project.pairs.len();
        if let Some(frames) = video_frames.filter(|&frames| frames > views + skipped.len()) {
            console.note(format_args!(
                "took {} of the video's {frames} frames; \
                 the others are blurred, or too like their neighbours to be needed",
                views + skipped.len()
            ));
        }
        let mut json = json!({
            "views": views, "points": points, "pairs": pairs, "too_wide": review_pairs(console, &project),
            "skipped": skipped.iter().map(|photo| &photo.name).collect::<Vec<_>>(),
            "images_from": images_from.to_string_lossy(), "notes": remarks.notes, "warnings": remarks.warnings,
        });
        let mut text = format!(
            "Made {}: {views} views, {points} points, {pairs} stereo pairs; {} skipped\nThe photos came from {}",
            self.project.display(),
            skipped.len(),
            images_from.display()
        );
        if let Some(first) = too_fast.first() {
            console.log(format_args!(
                "warning: {} frames, from {first}, turned too fast to be posed to a pixel; --json lists them",
                too_fast.len()
            ));
        }
        if let Some(offset) = time_offset {
            json["time_offset_s"] = offset.into();
            json["too_fast"] = too_fast.into();
            let milliseconds = time_offset_deviation.unwrap_or_default() * 1e3;
            json["time_offset_deviation_ms"] = milliseconds.into();
            let margin =
                if milliseconds > 0.0 { format!("± {milliseconds:.1} ms") } else { "as given".into() };
            text += &format!("\nThe video began at {offset:.4} s of the take, {margin}");
        }
        console.report(json, text)?;
        console.suggest("proxy auto", &self.project, "");
        Ok(())
    }
}
