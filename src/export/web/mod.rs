//! The lumigraph as a web page. `docs/page-format.md` describes what is written, and `web/` holds the viewer.

mod compression;
mod integers;
mod lumigraph;
mod manifest;
mod page;
mod photo;
mod scene;
mod visit;

use std::fmt;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use compression::Compression;
use glam::DVec3;
use manifest::{Files, Manifest};
use page::Page;
use scene::PreparedScene;

use crate::formats::{self, Remarks, file};
use crate::lumigraph::{Error, Order};
use crate::progress::Progress;
use crate::project::Project;

/// What a visitor sees at one time: a project, and any others that are placed in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PageScene<'a> {
    /// Its photos say where the visitor may go, and its camera paths are played.
    pub project: &'a Project,
    /// The view that the visitor starts at. With nothing, it is the one in the middle of the others.
    pub start: Option<usize>,
    /// They are drawn without their backgrounds.
    pub placed: Vec<Placed<'a>>,
}

impl<'a> PageScene<'a> {
    /// A project alone.
    pub fn new(project: &'a Project) -> Self {
        Self { project, start: None, placed: vec![] }
    }
}

/// A project that stands in another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placed<'a> {
    /// The one that is placed.
    pub project: &'a Project,
    /// Where its origin goes, in the other's working frame. If it is not oriented, its subject goes there.
    pub position: DVec3,
    /// How far it is turned, in radians, anticlockwise seen from above.
    pub heading: f64,
    /// What its lengths are multiplied by.
    pub scale: f64,
}

impl<'a> Placed<'a> {
    /// Unturned, and at its own size.
    pub fn new(project: &'a Project, position: DVec3) -> Self {
        Self { project, position, heading: 0.0, scale: 1.0 }
    }
}

/// How a page is made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PageOptions {
    /// With nothing, it is made of the names of the projects' folders.
    pub title: Option<String>,
    /// The share of the photos' pixels that is kept. With nothing, all are unless the page would be too large.
    pub keep: Option<f64>,
    /// Which of a ranking's orders picks them.
    pub order: Order,
    /// The page is compressed and trimmed until all its files together are no larger.
    pub most_bytes: Option<u64>,
}

/// What was published.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PageReport {
    /// The HTML file.
    pub page: PathBuf,
    /// Of all the files.
    pub bytes: u64,
    /// How many photos it has.
    pub photos: usize,
    /// The share of their pixels that is kept.
    pub kept: f64,
    /// What was chosen, and what was left out.
    pub remarks: Remarks,
}

impl fmt::Display for PageReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let size = ByteSize(self.bytes).display().si();
        write!(
            out,
            "Wrote {}: {size}, with {:.0}% of {} photos",
            self.page.display(),
            100.0 * self.kept,
            self.photos
        )
    }
}

/// The bytes in a size such as `3MB`. A bare number is refused, since it might mean megabytes.
pub fn parse_page_size(text: &str) -> Result<u64, String> {
    let size =
        text.trim().replace(',', ".").parse::<ByteSize>().ok().filter(|_| text.contains(char::is_alphabetic));
    size.map(|size| size.0).ok_or("expected a size with its unit, such as 3MB or 800kB".into())
}

/// Writes one HTML file that needs nothing else or, if the name is a folder's, files for a web server. The visitor
/// chooses among the scenes. A project is ranked if it must be trimmed and has no current ranking.
///
/// # Panics
/// If there is no scene, or one starts at a view that its project lacks.
pub fn publish(
    scenes: &[PageScene],
    output: &Path,
    options: &PageOptions,
    progress: Progress,
) -> Result<PageReport, Error> {
    let is_one_file = page::check(output)?;
    let mut remarks = Remarks::default();
    let mut prepared = Vec::new();
    for scene in scenes {
        prepared.push(PreparedScene::new(scene, options.order, &mut remarks, progress)?);
    }
    let names: Vec<String> = scenes.iter().map(|scene| title_of(scene.project)).collect();
    let title = options.title.clone().unwrap_or(names.join(" · "));
    let mut page_at = |compression: Compression| -> Result<Page, Error> {
        let mut files = Files::default();
        let mut scenes = Vec::new();
        for scene in &mut prepared {
            scenes.push(scene.encode(compression, !is_one_file, &mut files, &mut remarks, progress)?);
        }
        Ok(Page::new(Manifest::new(&title, scenes, &files), files, is_one_file))
    };

    let ladder = Compression::ladder(options.keep);
    let mut chosen = 0;
    let mut page = page_at(ladder[chosen])?;
    if let Some(most) = options.most_bytes.filter(|&most| page.bytes() > most) {
        // A search by halving, for the first rung at which it fits. It begins at the last that trims no further, since
        // trimming may have to wait for a ranking.
        let mut first_guess = ladder.iter().rposition(|rung| rung.keep == ladder[0].keep);
        let mut untried = 1..ladder.len();
        while !untried.is_empty() {
            let rung = first_guess.take().unwrap_or(untried.start + (untried.len() - 1) / 2);
            let attempt = page_at(ladder[rung])?;
            untried = if attempt.bytes() <= most { untried.start..rung } else { rung + 1..untried.end };
            if attempt.bytes() <= most || page.bytes() > most {
                page = attempt;
                chosen = rung;
            }
        }
        if page.bytes() > most {
            let least = ByteSize(page.bytes()).display().si();
            let cause = format!(
                "the page cannot be made smaller than {least}; allow more, or switch some photos off"
            );
            return Err(formats::Error::content(output, cause).into());
        }
        remarks.note(format!("to fit {}, {}", ByteSize(most).display().si(), ladder[chosen]));
    }
    let bytes = page.bytes();
    let photos = prepared.iter().map(PreparedScene::photos).sum();
    Ok(PageReport { page: page.write(output)?, bytes, photos, kept: ladder[chosen].keep, remarks })
}

fn title_of(project: &Project) -> String {
    project.on_disk().map_or("Lumigraph".into(), |folder| file::own_name(&file::resolved(&folder.join("."))))
}
