//! The project folder: `project.toml`, a COLMAP text model, the photos and the proxy.

mod autosave;
pub(crate) mod detail;
mod draft;
mod error;
mod figures;
mod folder;
mod footage;
mod import;
mod intake;
mod journal;
mod lumigraph;
mod manifest;
mod orientation;
mod paths;
mod poses;
mod posing;
mod posing_folder;
mod viewpoints;
mod views;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use autosave::{Autosave, Receipt};
pub use detail::{DetailReport, DetailState};
pub(crate) use draft::Draft;
pub use error::Error;
use folder::Folder;
pub use footage::{TrackedFootage, import_footage};
pub use import::{ImportOptions, ImportReport, Skipped, import, import_with};
use manifest::Manifest;
pub use writer::ProjectWriter;

use crate::capture::{Capture, Pair};
use crate::editor::Editor;
use crate::formats::{Reconstruction, View, colmap, file, obj};
use crate::geometry::{CameraPath, Distortion, Mesh, Rigid};
use crate::lumigraph::Settings;
use crate::proxy::{
    Figures, History, Placement, Proxy, Scale, Snapshot, WorkingFrame, facing_plane, fit_plane,
};

/// The released name of [`TrackedFootage`].
#[deprecated = "use `TrackedFootage`"]
pub type Tracked = TrackedFootage;

const MANIFEST: &str = "project.toml";
const PHOTOS: &str = "images";
const MODEL: &str = "sparse";
const PROXY: &str = "proxy.obj";
const FIGURES: &str = "impossible.toml";
const FRAME: &str = "frame.toml";

/// A project as it was read. [`ProjectWriter`] changes one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Project {
    /// The posed photos.
    pub capture: Capture,
    /// The stereo pairs, from left to right.
    pub pairs: Vec<Pair>,
    /// The proxy, which is empty at first.
    pub proxy: Mesh,
    /// Which of its parts are painted and cut, and their lights.
    pub figures: Figures,
    /// The camera paths, by name.
    pub paths: BTreeMap<String, CameraPath>,
    /// How the photos are blended.
    pub lumigraph: Settings,
    /// Whether lengths are known to be metres.
    pub is_metric: bool,
    placement: Option<Placement>,
    folder: PathBuf,
    is_in_memory: bool,
}

impl Project {
    /// Reads a project. Any number of programs may, even while one writes it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Folder::existing(path)?.read_whole(Self::read)
    }

    /// Whether a path is a project's folder, or its `project.toml`.
    pub(crate) fn exists(path: &Path) -> bool {
        Folder::existing(path).is_ok()
    }

    /// A project with no folder, which can be drawn, scored, timed and baked. What is stored in a folder, such
    /// as a ranking or a tuning, is refused.
    pub fn in_memory(capture: Capture, proxy: Mesh) -> Self {
        Self { is_in_memory: true, ..Self::of(capture, proxy) }
    }

    /// One that is not on disk yet.
    pub(crate) fn of(capture: Capture, proxy: Mesh) -> Self {
        let folder = capture.photo_folder.with_file_name("");
        Self {
            capture,
            pairs: vec![],
            proxy,
            figures: Figures::default(),
            paths: BTreeMap::new(),
            lumigraph: Settings::default(),
            is_metric: false,
            placement: None,
            is_in_memory: false,
            folder,
        }
    }

    fn read(folder: &Folder) -> Result<Self, Error> {
        let manifest = Manifest::read(&folder.locate(MANIFEST))?;
        let proxy = file::parse_text(&folder.locate(PROXY), obj::parse)?;
        let figures = figures::read(&folder.locate(FIGURES), &proxy, manifest.up)?;
        let model = match figures.viewpoint.is_some() && !folder.locate(MODEL).exists() {
            true => Reconstruction { views: vec![], points: vec![] },
            false => colmap::read_from(|name| folder.locate(&format!("{MODEL}/{name}")))?,
        };
        let is_foreign = |view: &&View| {
            !file::is_plain_name(&view.name) || view.camera.lens.distortion == Distortion::Equirectangular
        };
        if let Some(view) = model.views.iter().find(is_foreign) {
            let cause = format!(
                "{} is a panorama, or lies outside the project; `vergence import` makes a sound project of this one",
                view.name
            );
            return Err(crate::formats::Error::content(&folder.locate(MODEL), cause).into());
        }
        let mut capture = Capture::new(model.views, model.points, folder.path().join(PHOTOS));
        capture.up = manifest.up;
        views::read(folder, &mut capture)?;
        capture.detail = detail::read(folder.path(), &capture.views);
        let pairs = manifest
            .pairs(&capture)
            .map_err(|cause| crate::formats::Error::content(&folder.locate(MANIFEST), cause))?;
        let lumigraph = lumigraph::read_settings(folder.path(), &capture)?;
        Ok(Self {
            capture,
            pairs,
            proxy,
            figures,
            paths: paths::read(&folder.locate(paths::PATHS))?,
            lumigraph,
            is_metric: manifest.metric,
            placement: orientation::read(&folder.locate(FRAME), manifest.up)?,
            is_in_memory: false,
            folder: folder.path().into(),
        })
    }

    /// The rectangle through most of the sparse points or, where they span none, one that faces the middle photo.
    /// Nothing with no photos.
    pub fn fitted_plane(&self) -> Option<Mesh> {
        let capture = &self.capture;
        let middle = self.capture.views.len() / 2;
        let camera = capture.views.get(middle)?.camera;
        let points: Vec<_> = capture.points.iter().map(|point| point.position).collect();
        fit_plane(&points, camera.centre(), capture.up)
            .or_else(|| Some(facing_plane(&camera, capture.depths(middle).subject)))
    }

    /// The proxy with its figures, as a frame takes it.
    pub fn to_proxy(&self) -> Proxy {
        Proxy::with_history(self.snapshot(), History::default())
    }

    fn snapshot(&self) -> Snapshot {
        let scale = Scale { factor: 1.0, is_metric: self.is_metric };
        Snapshot {
            mesh: self.proxy.clone(),
            figures: self.figures.clone(),
            frame: self.frame(),
            scale,
            photo_edits: self.capture.masks.edits.clone(),
            paths: self.paths.clone(),
        }
    }

    fn frame(&self) -> WorkingFrame {
        WorkingFrame { up: self.capture.up, placement: self.placement }
    }

    /// Takes stored coordinates to the working frame, in which z is up. Nothing until the project has been oriented.
    pub fn world_from_scene(&self) -> Option<Rigid> {
        self.placement.map(|_| self.frame().scene_from_world().inverse())
    }

    /// The proxy without its painted parts, which is what the photos show.
    pub fn photographed(&self) -> Mesh {
        self.figures.share_of(&self.proxy, false)
    }

    /// An editor of the proxy, with no history. Nothing that it does is saved.
    pub fn editor(&self) -> Editor {
        self.editor_of(self.to_proxy())
    }

    pub(crate) fn editor_of(&self, proxy: Proxy) -> Editor {
        let editor = Editor::new(proxy, self.capture.clone(), self.viewpoints());
        if self.pairs.is_empty() {
            return editor;
        }
        editor.with_single_photos(
            (0..self.capture.views.len()).map(|view| self.with_lumigraph_eye(view)).collect(),
        )
    }
}
