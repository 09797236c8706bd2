//! `vergence::project`, as released.

use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

use glam::{DVec3, UVec2};
use vergence::project::{
    Error, ImportReport, Project, ProjectWriter, Skipped, Tracked, import, import_footage,
};
use vergence::{
    Progress, calibration, capture, editor, formats, geometry, impossible, lumigraph, proxy, station,
    tracking,
};

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<formats::Error>);
    implements!(Error: From<calibration::Error> + From<lumigraph::Error>);
    let _: fn(formats::Error) -> Error = Error::File;
    let _: fn(calibration::Error) -> Error = Error::Calibration;
    let _: fn(lumigraph::Error) -> Error = Error::Lumigraph;
    let _: fn(PathBuf) -> Error = Error::NotAProject;
    let _ = |path: PathBuf, found: u32, supported: u32| Error::NewerFormat { path, found, supported };
    let _: fn(PathBuf) -> Error = Error::Locked;
    let _: fn(PathBuf) -> Error = Error::Exists;
    let _ = |example: String, searched: String| Error::NoPhotos { example, searched };
    let _: fn(String) -> Error = Error::Posing;
    let _: fn(String) -> Error = Error::Figures;
    let _: fn(f64) -> Error = Error::BadScale;
    implements!(station::Error: From<Error>);
}

fn has_tracked(it: Tracked) {
    implements!(Tracked: Send + Sync + Clone + Debug);
    let _: &tracking::Take = &it.take;
    let _: &calibration::RigCalibration = &it.calibration;
    let _: &Option<String> = &it.body;
    let _: &Option<f64> = &it.time_offset;
    let _: fn(tracking::Take, calibration::RigCalibration) -> Tracked = Tracked::new;
}

const _: fn(&Path, &Tracked, &Path, Progress) -> Result<ImportReport, Error> = import_footage;

fn has_import_report(it: ImportReport) {
    implements!(ImportReport: Send + Sync + Debug);
    let _: &Project = &it.project;
    let _: &Vec<Skipped> = &it.skipped;
    let _: &Vec<String> = &it.too_fast;
    let _: &Option<f64> = &it.time_offset;
}

fn has_skipped(it: Skipped) {
    implements!(Skipped: Send + Sync + Clone + Debug + PartialEq);
    let _: &String = &it.name;
    let _: &String = &it.reason;
}

const _: fn(&Path, Option<&Path>, &Path, Progress) -> Result<ImportReport, Error> = import;

fn has_project_writer<'a>(_: ProjectWriter) {
    implements!(ProjectWriter: Send + Sync + Debug + std::ops::Deref);
    let _: fn(&mut ProjectWriter, impossible::Figure, Option<DVec3>, Option<f64>) -> Result<String, Error> =
        ProjectWriter::add_figure;
    let _: fn(&mut ProjectWriter, proxy::Figures) -> Result<(), Error> = ProjectWriter::set_figures;
    let _: fn(&mut ProjectWriter, [&'a str; 2]) -> Result<&'a str, Error> = ProjectWriter::swap;
    let _: fn(&mut ProjectWriter, &Path) -> Result<String, Error> = ProjectWriter::add_texture;
    let _: fn(&Path) -> Result<ProjectWriter, Error> = ProjectWriter::open;
    let _: fn(&mut ProjectWriter, geometry::Mesh) -> Result<(), Error> = ProjectWriter::set_proxy;
    let _: fn(&mut ProjectWriter, geometry::Mesh) -> Result<(), Error> = ProjectWriter::set_photographed;
    let _: fn(&mut ProjectWriter) -> Result<bool, Error> = ProjectWriter::undo;
    let _: fn(&mut ProjectWriter) -> Result<bool, Error> = ProjectWriter::redo;
    let _: fn(&mut ProjectWriter, Vec<capture::Pair>) -> Result<(), Error> = ProjectWriter::set_pairs;
    let _: fn(&mut ProjectWriter, f64) -> Result<(), Error> = ProjectWriter::scale;
}

fn has_project<'a>(it: Project) {
    implements!(Project: Send + Sync + Clone + Debug);
    let _: &capture::Capture = &it.capture;
    let _: &Vec<capture::Pair> = &it.pairs;
    let _: &geometry::Mesh = &it.proxy;
    let _: &proxy::Figures = &it.figures;
    let _: &lumigraph::Settings = &it.lumigraph;
    let _: &bool = &it.is_metric;
    let _: fn(&Path, impossible::Figure, Option<DVec3>, Option<f64>) -> Result<Project, Error> =
        Project::of_figure;
    let _: fn(&Project) -> Result<(), Error> = Project::check_figures;
    let _: fn(&Project, Progress<'a>) -> Result<impossible::Map, Error> = Project::view_range;
    let _: fn(&Project, Progress<'a>) -> Result<impossible::Map, Error> = Project::light_range;
    let _: fn(&Project) -> bool = Project::is_packed;
    let _: fn(&Project) -> u64 = Project::texture_bytes;
    let _: fn(&Project, &lumigraph::Criteria, Progress<'a>) -> Result<lumigraph::Ranking, lumigraph::Error> =
        Project::rank;
    let _: fn(&Project) -> Result<lumigraph::Ranking, lumigraph::Error> = Project::ranking;
    let _: fn(&Project) -> [PathBuf; 2] = Project::plots;
    let _: fn(&mut Project, lumigraph::Tuning) -> Result<(), Error> = Project::set_tuning;
    let _: fn(&Project, lumigraph::Trim, &Path, Progress<'a>) -> Result<Project, Error> = Project::pack;
    let _: fn(&Project, &Path, u32, Progress<'a>) -> Result<(geometry::Mesh, UVec2), lumigraph::Error> =
        Project::bake;
    let _: fn(&Project) -> f64 = Project::distance;
    let _: fn(&Project) -> f64 = Project::default_baseline;
    let _: fn(&Project, f64, f64, Option<UVec2>) -> geometry::Camera = Project::camera_facing_subject;
    let _: fn(&Project, usize, Option<UVec2>) -> Vec<geometry::Camera> = Project::orbit;
    let _: fn(&Project, Option<UVec2>) -> capture::Viewpoint = Project::own_viewpoint;
    let _: fn(&Project) -> Vec<capture::Viewpoint> = Project::viewpoints;
    let _: fn(&Path) -> Result<Project, Error> = Project::open;
    let _: fn(&Project) -> Option<geometry::Mesh> = Project::fitted_plane;
    let _: fn(&Project) -> proxy::Proxy = Project::to_proxy;
    let _: fn(&Project) -> geometry::Mesh = Project::photographed;
    let _: fn(&Project) -> editor::Editor = Project::editor;
}

fn has_progress<'a>(it: &'a (dyn Fn(&str, usize, usize) + Sync)) -> Progress<'a> {
    it
}
