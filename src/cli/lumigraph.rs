//! `lumigraph …`, and the flags of every command that draws one.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;
use vergence::evaluation::{self, Evaluation, ScoreOptions, ViewScore, tune};
use vergence::formats::{Output, Remarks};
use vergence::lumigraph::{ImageQuality, Level, Metric, Order, RankOptions, Ranking, Touchstones, Trim};
use vergence::project::{DetailState, Project};
use vergence::render::Blend;

use super::Console;
use super::detail::{Detail, note_if_stale};
use super::export::texture_as_json;
use super::proxy::counts;
use super::timing::Time;
use super::values::{self, one_of};

/// A project, and the memory that it may take.
#[derive(Args)]
pub struct Loaded {
    /// The project's folder
    pub project: PathBuf,
    #[command(flatten)]
    memory: Memory,
}

#[derive(Args)]
pub struct Memory {
    /// What photos may take; they are reduced to fit. Without this, drawing goes by the graphics card's own memory
    /// [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes, display_order = 90)]
    pub memory: Option<u64>,
}

impl Loaded {
    pub fn open(&self) -> Result<Project> {
        let mut project = Project::open(&self.project)?;
        if let Some(bytes) = self.memory.memory {
            project.lumigraph.limit_memory(bytes);
        }
        Ok(project)
    }
}

#[derive(Args)]
pub struct Keep {
    /// Use only the best sub-views, up to this share of the photos' pixels
    #[arg(long, value_name = "P%", value_parser = values::share)]
    pub keep: Option<f64>,
    /// Which of the ranking's orders picks them
    #[arg(
        long, default_value = "perceptual", requires = "keep",
        value_parser = one_of(&[("perceptual", Order::Perceptual), ("uniform", Order::Uniform)]),
    )]
    pub order: Order,
}

impl Keep {
    pub fn trim(&self, project: &Project) -> Result<Option<Trim>> {
        Ok(self
            .keep
            .map(|share| project.ranking().map(|ranking| ranking.trim(share, self.order)))
            .transpose()?)
    }
}

#[derive(Args)]
pub struct Blending {
    /// How photos are weighed, from the fastest way to the best
    #[arg(
        long, default_value = "focused",
        value_parser = one_of(&[("vertex", Blend::Vertex), ("pixel", Blend::Pixel), ("focused", Blend::Focused)]),
    )]
    pub blend: Blend,
}

#[derive(Args)]
pub struct Judges {
    /// The photos to score against, or `all` [default: every second one]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    touchstones: Vec<String>,
    /// Photos not to score against, since no viewer will stand there
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    without: Vec<String>,
    /// Pictures named as the photos are, in which what is black does not count
    #[arg(long, value_name = "DIR")]
    masks: Option<PathBuf>,
}

pub fn view_named(project: &Project, name: &str) -> Result<usize> {
    project
        .capture
        .find_view(name)
        .with_context(|| format!("no view is named {name}; `vergence info --json` lists them"))
}

impl Judges {
    fn touchstones(self, project: &Project) -> Result<Touchstones> {
        let named =
            |names: &[String]| names.iter().map(|name| view_named(project, name)).collect::<Result<Vec<_>>>();
        let all = 0..project.capture.views.len();
        let without = named(&self.without)?;
        let mut touchstones = Touchstones::default();
        let mut views = match &self.touchstones[..] {
            [] => touchstones.among(all.len()),
            [only] if only == "all" => all.collect(),
            names => named(names)?,
        };
        views.retain(|view| !without.contains(view));
        ensure!(!views.is_empty(), "that leaves no touchstone");
        touchstones.views = Some(views);
        touchstones.masks = self.masks;
        Ok(touchstones)
    }
}

/// Sharpen, score, time, tune, trim or export the lumigraph
#[derive(Subcommand)]
pub enum Lumigraph {
    /// Score each photo against its rendering from the others
    #[command(after_help = "Example:\n  vergence lumigraph evaluate street --every 8 --pictures compared")]
    Evaluate {
        #[command(flatten)]
        project: Loaded,
        /// Score only every N-th photo
        #[arg(long, value_name = "N", default_value = "1")]
        every: std::num::NonZeroUsize,
        /// Write each photo, its rendering and their difference side by side
        #[arg(short = 'o', long, value_name = "DIR")]
        pictures: Option<PathBuf>,
        #[command(flatten)]
        keep: Keep,
        #[command(flatten)]
        blending: Blending,
    },
    Time(Time),
    Detail(Detail),
    /// Find how many photos to blend, and how to weigh their resolution
    #[command(after_help = "Example:\n  vergence lumigraph tune street --per-vertex")]
    Tune {
        #[command(flatten)]
        project: Loaded,
        /// Give each vertex its own
        #[arg(long)]
        per_vertex: bool,
        #[command(flatten)]
        judges: Judges,
    },
    /// Order the sub-views by how little each would be missed
    #[command(after_help = "Example:\n  vergence lumigraph rank street --metric pdiff --masks masks")]
    Rank {
        #[command(flatten)]
        project: Loaded,
        /// What renderings are scored by
        #[arg(
            long, default_value = "ssim",
            value_parser = one_of(&[("ssim", Metric::Ssim), ("pdiff", Metric::PerceptualDiff), ("rms", Metric::Rms)]),
        )]
        metric: Metric,
        /// What is dropped at a time
        #[arg(
            long, default_value = "sub-view",
            value_parser = one_of(&[("sub-view", Level::SubView), ("view", Level::View)]),
        )]
        level: Level,
        #[command(flatten)]
        judges: Judges,
    },
    /// List the stored rankings, or choose the one that trims
    #[command(after_help = "Example:\n  vergence lumigraph rankings street --use sub-view-ssim")]
    Rankings {
        /// The project's folder
        project: PathBuf,
        /// The one that is to trim from now on
        #[arg(long = "use", value_name = "NAME")]
        chosen: Option<String>,
    },
    /// Make a project that has only the kept pixels, in an atlas
    #[command(
        after_help = "Example:\n  vergence lumigraph pack street --keep 25% -o street-small",
        mut_arg("keep", |keep| keep.required(true))
    )]
    Pack {
        /// The project's folder
        project: PathBuf,
        #[command(flatten)]
        keep: Keep,
        /// The folder to make
        #[arg(short, long, value_name = "PACKED")]
        output: PathBuf,
    },
    /// Write one textured mesh for other programs
    #[command(after_help = "Example:\n  vergence lumigraph bake street -o street.glb")]
    Bake {
        /// The project's folder
        project: PathBuf,
        /// The file to write: .glb, .gltf or .obj
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The texture's longest side, in pixels
        #[arg(long, value_name = "N", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(64..=8192))]
        texture: u32,
    },
}

impl Lumigraph {
    pub fn run(self, console: &Console) -> Result<()> {
        let progress = console.progress();
        match self {
            Self::Evaluate { project: loaded, every, pictures, keep, blending } => {
                pictures.iter().try_for_each(|folder| Output::Folder(&[]).check(folder))?;
                let project = loaded.open()?;
                note_if_stale(console, &project)?;
                let mut options = ScoreOptions::default();
                options.every = every;
                options.blend = blending.blend;
                options.trim = keep.trim(&project)?.map(Into::into);
                options.pictures = pictures;
                evaluate(console, &project, &options)?;
                let next = if project.detail_state()? == DetailState::Current { "rank" } else { "detail" };
                console.suggest(&format!("lumigraph {next}"), &loaded.project, "");
            }
            Self::Time(time) => time.run(console)?,
            Self::Detail(detail) => detail.run(console)?,
            Self::Tune { project: loaded, per_vertex, judges } => {
                let mut project = loaded.open()?;
                Output::File(&["svg"]).check(&project.plots()[1])?;
                project.set_tuning(tune(&project, &judges.touchstones(&project)?, per_vertex, &progress)?)?;
                let tuning = &project.lumigraph.tuning;
                let [_, plot] = project.plots();
                if per_vertex && !tuning.is_per_vertex() {
                    console.note("values for each vertex did worse when tried, so they are not used");
                }
                console.report(
                    json!({
                        "k": tuning.k, "beta": tuning.beta, "per_vertex": tuning.is_per_vertex(),
                        "plot": plot.to_string_lossy(),
                    }),
                    format_args!(
                        "The project now blends with k = {} and beta = {}; see {}",
                        tuning.k,
                        tuning.beta,
                        plot.display()
                    ),
                )?;
                console.suggest("lumigraph rank", &loaded.project, "");
            }
            Self::Rank { project: loaded, metric, level, judges } => {
                let project = loaded.open()?;
                let mut options = RankOptions::default();
                options.metric = metric;
                options.level = level;
                options.touchstones = judges.touchstones(&project)?;
                let ranking = project.rank(&options, &progress)?;
                let [plot, _] = project.plots();
                let share = ranking.suggested_share();
                let name = ranking.quality_name();
                let [cut, whole] = [share, 1.0].map(|share| ranking.quality(share, Order::Perceptual));
                let percent = (100.0 * share).round();
                console.report(
                    json!({
                        "ranked": ranking.ranked, "touchstones": ranking.touchstones, "suggested_keep": share,
                        "plot": plot.to_string_lossy(),
                    }),
                    format_args!(
                        "Ranked {} {} against {} touchstones; see {}\nA good cut is at {percent}%, \
                         with {name} {cut:.3}; untrimmed it is {whole:.3}",
                        ranking.ranked,
                        if level == Level::View { "views" } else { "sub-views" },
                        ranking.touchstones,
                        plot.display()
                    ),
                )?;
                console.suggest("lumigraph pack", &loaded.project, &format!("--keep {percent}% -o packed"));
            }
            Self::Rankings { project: path, chosen } => {
                rankings(console, &Project::open(&path)?, chosen)?;
                console.suggest("render", &path, "--keep 25% -o trimmed.png");
            }
            Self::Pack { project, keep, output } => {
                Output::Folder(&[]).check(&output)?;
                let project = Project::open(&project)?;
                let packed =
                    project.pack(keep.trim(&project)?.context("give --keep")?, &output, &progress)?;
                if packed.detail_state()? != DetailState::Missing {
                    console.note("the detail is copied whole; `vergence lumigraph detail --remove` drops it");
                }
                let [bytes, before] = [&packed, &project].map(Project::texture_bytes);
                console.report(
                    json!({"texture_bytes": bytes, "original_texture_bytes": before}),
                    format_args!(
                        "Made {}: {:.1} MB of texture, from {:.1} MB",
                        output.display(),
                        bytes as f64 / 1e6,
                        before as f64 / 1e6
                    ),
                )?;
                console.suggest("open", &output, "");
            }
            Self::Bake { project, output, texture } => {
                let mut remarks = Remarks::default();
                let (mesh, baked) =
                    Project::open(&project)?.bake_remarking(&output, texture, &mut remarks, &progress)?;
                console.remark(&remarks);
                let (mut json, text) = counts(&mesh);
                texture_as_json(baked, &mut json);
                console.report(
                    json,
                    format_args!(
                        "Wrote {}: {text}, and a texture of {}×{}",
                        output.display(),
                        baked.size.x,
                        baked.size.y
                    ),
                )?;
                console.suggest("render", &project, "--orbit 240 -o orbit.mp4");
            }
        }
        Ok(())
    }
}

fn rankings(console: &Console, project: &Project, chosen: Option<String>) -> Result<()> {
    let stored = project.rankings()?;
    let names: Vec<String> = stored.iter().map(Ranking::name).collect();
    ensure!(
        !names.is_empty(),
        "the project has no ranking that is up to date; run `vergence lumigraph rank`"
    );
    if let Some(name) = chosen {
        let ranking = stored.iter().find(|ranking| ranking.name() == name);
        project.use_ranking(
            ranking
                .with_context(|| format!("no ranking is named {name}; there are: {}", names.join(", ")))?,
        )?;
    }
    let in_use = project.ranking().ok().map(|ranking| ranking.name());
    let text =
        format!("The rankings are {}; in use is {}", names.join(", "), in_use.as_deref().unwrap_or("none"));
    console.report(json!({"rankings": names, "in_use": in_use}), text)
}

fn evaluate(console: &Console, project: &Project, options: &ScoreOptions) -> Result<()> {
    let Evaluation { scores, flicker, .. } = evaluation::evaluate(project, options, &console.progress())?;
    let qualities: Vec<ImageQuality> = scores.iter().map(|score| score.quality).collect();
    let ImageQuality { psnr, ssim, .. } = ImageQuality::mean(&qualities);
    let each = scores.iter().map(|ViewScore { view, quality, .. }| {
        json!({"name": project.capture.views[*view].name, "psnr": quality.psnr, "ssim": quality.ssim})
    });
    console.report(
        json!({"psnr": psnr, "ssim": ssim, "flicker": flicker, "views": each.collect::<Vec<_>>()}),
        format_args!(
            "PSNR {psnr:.2} dB, SSIM {ssim:.4}, over {} photos; flicker {flicker:.2} levels",
            scores.len()
        ),
    )
}
