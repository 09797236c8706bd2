use std::path::PathBuf;

use crate::formats;

/// Why a project could not be made, read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    File(#[from] formats::Error),
    #[error(transparent)]
    Calibration(#[from] crate::calibration::Error),
    #[error(transparent)]
    Lumigraph(#[from] crate::lumigraph::Error),
    #[error("{} is not a project: it has no project.toml; `vergence import` makes one", .0.display())]
    NotAProject(PathBuf),
    #[error(
        "{} has format {found}, but this Vergence reads up to format {supported}; install a newer one",
        path.display()
    )]
    NewerFormat { path: PathBuf, found: u32, supported: u32 },
    #[error("{} is being changed by another Vergence; close that one first", .0.display())]
    Locked(PathBuf),
    #[error("{} exists already and is not an empty folder; choose another name", .0.display())]
    Exists(PathBuf),
    #[error(
        "found none of the model's photos, such as {example}, in {searched}; name their folder with --images"
    )]
    NoPhotos { example: String, searched: String },
    #[error("{0}")]
    Posing(String),
    #[error("{0}")]
    Figures(String),
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Fitting(#[from] crate::fitting::Error),
    #[error("the scale factor must lie between 1e-9 and 1e9, not {0}")]
    BadScale(f64),
}
