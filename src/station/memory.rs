//! What the station remembers from one time to the next: the recent projects, and where each was looked from.
//!
//! None of it is the modeler's work, so a file that cannot be read or written is only logged.

use std::path::{Path, PathBuf};

use glam::DVec3;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::capture::{Capture, make_cache};
use crate::editor::{Look, SelectMode};
use crate::formats::{Error, file};
use crate::project::Project;

const MOST_RECENT: usize = 8;
const VIEW: &str = "view.json";

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    file::parse_json(path).inspect_err(|error| tracing::info!("not remembered: {error}")).ok()
}

fn write(path: &Path, value: &impl Serialize, make_folder: impl FnOnce(&Path) -> Result<(), Error>) {
    let written = make_folder(&path.with_file_name(""))
        .and_then(|()| file::replace(path, |out| Ok(serde_json::to_writer_pretty(out, value)?)));
    written.unwrap_or_else(|error| tracing::info!("not remembered: {error}"));
}

fn recent_file() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("vergence").join("recent.json"))
}

/// Those that are still there, the latest first.
pub(super) fn recent_projects() -> Vec<PathBuf> {
    let mut recent: Vec<PathBuf> = recent_file().and_then(|path| read(&path)).unwrap_or_default();
    recent.retain(|folder| Project::exists(folder));
    recent
}

pub(super) fn note_opened(folder: &Path) {
    let others = recent_projects().into_iter().filter(|other| other != folder);
    let recent: Vec<PathBuf> = std::iter::once(folder.to_owned()).chain(others).take(MOST_RECENT).collect();
    if let Some(path) = recent_file() {
        write(&path, &recent, |folder| std::fs::create_dir_all(folder).map_err(Error::writing(folder)));
    }
}

/// On disk its lengths are shares of the subject's distance, so that it outlasts a change of scale.
#[derive(Serialize, Deserialize)]
pub(super) struct LastView {
    /// The name of the left eye's photo.
    pub photo: Option<String>,
    pub viewpoint: usize,
    pub has_switched_eye: bool,
    pub look: Option<Look>,
    /// A point of it, and its normal.
    pub work_plane: Option<[DVec3; 2]>,
    pub mode: SelectMode,
    pub picture: usize,
    pub wireframe: Option<bool>,
    pub points: Option<bool>,
}

impl LastView {
    fn scaled(self, factor: f64) -> Self {
        Self {
            look: self.look.map(|look| look.scaled(factor)),
            work_plane: self.work_plane.map(|[origin, normal]| [origin * factor, normal]),
            ..self
        }
    }

    pub fn read(project: &Project) -> Option<Self> {
        let view = read::<Self>(&path(&project.capture))?.scaled(project.distance());
        view.look.is_none_or(|look| look.is_sound()).then_some(view)
    }

    pub fn write(self, project: &Project) {
        write(&path(&project.capture), &self.scaled(project.distance().recip()), make_cache);
    }
}

fn path(capture: &Capture) -> PathBuf {
    capture.cache_folder().join(VIEW)
}
