//! `publish`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use glam::DVec3;
use serde_json::json;
use vergence::export::{PageOptions, PageScene, Placed, parse_page_size, publish};
use vergence::project::Project;

use super::lumigraph::{Keep, view_named};
use super::{Console, values};

/// Write the lumigraph as a web page
#[derive(Args)]
#[command(after_help = "Examples:\n  vergence publish street -o street.html --fit 5MB\n  \
                        vergence publish street garden --title \"Two sites\" -o site\n  \
                        vergence publish street --place statue 2,-1,0,90 -o street.html")]
pub struct Publish {
    /// The projects' folders. The visitor chooses among them
    #[arg(required = true, value_name = "PROJECT")]
    projects: Vec<PathBuf>,
    /// A .html file, which opens from disk; or a folder, for a web server
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    keep: Keep,
    /// Compress and trim until the page is no larger, such as 3MB
    #[arg(long, value_name = "SIZE", value_parser = parse_page_size)]
    fit: Option<u64>,
    /// What the page is called [default: the projects' names]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The first project's view that the page opens at [default: the one in the middle]
    #[arg(long, value_name = "NAME")]
    start: Option<String>,
    /// Stand another project in the first, at a place in its working frame, turned by so many degrees and scaled. It
    /// can be repeated
    #[arg(long, num_args = 2, value_names = ["PROJECT", "X,Y,Z[,DEG[,SCALE]]"], allow_hyphen_values = true)]
    place: Vec<String>,
}

fn placed<'a>(project: &'a Project, text: &str) -> Result<Placed<'a>> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(values::finite).collect();
    let complaint = || format!("`{text}` is not X,Y,Z, with perhaps degrees and a scale above 0 after it");
    let Ok([x, y, z, rest @ ..]) = numbers.as_deref() else { return Err(anyhow!(complaint())) };
    let mut placed = Placed::new(project, DVec3::new(*x, *y, *z));
    placed.heading = rest.first().map_or(0.0, |degrees| degrees.to_radians());
    placed.scale = rest.get(1).copied().unwrap_or(1.0);
    Some(placed).filter(|placed| rest.len() <= 2 && placed.scale > 0.0).with_context(complaint)
}

impl Publish {
    pub fn run(self, console: &Console) -> Result<()> {
        let projects =
            self.projects.iter().map(|folder| Project::open(folder)).collect::<Result<Vec<_>, _>>()?;
        let places = self.place.as_chunks::<2>().0;
        let guests =
            places.iter().map(|[folder, _]| Project::open(folder.as_ref())).collect::<Result<Vec<_>, _>>()?;
        let mut scenes: Vec<PageScene> = projects.iter().map(PageScene::new).collect();
        scenes[0].start = self.start.map(|name| view_named(&projects[0], &name)).transpose()?;
        for (guest, [_, text]) in guests.iter().zip(places) {
            scenes[0].placed.push(placed(guest, text)?);
        }
        let mut options = PageOptions::default();
        options.title = self.title;
        options.keep = self.keep.keep;
        options.order = self.keep.order;
        options.most_bytes = self.fit;
        let report = publish(&scenes, &self.output, &options, &console.progress())?;
        console.remark(&report.remarks);
        console.report(
            json!({
                "page": report.page.to_string_lossy(), "bytes": report.bytes, "photos": report.photos,
                "kept": report.kept, "notes": report.remarks.notes, "warnings": report.remarks.warnings,
            }),
            &report,
        )
    }
}
