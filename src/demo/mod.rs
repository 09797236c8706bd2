//! The sample project: a generated street, filmed while walking sideways, and a take that builds its proxy.
//!
//! The photos are ray traced from shapes whose places are known exactly, so they also serve as test truth.

mod film;
mod light;
mod material;
mod performance;
mod solid;
mod street;

use std::path::Path;

use rayon::prelude::*;

pub use film::DemoScene;

use crate::formats::{View, write_picture};
use crate::geometry::Mesh;
use crate::progress::{Progress, steps};
use crate::project::{self, Draft, Project};
use crate::tracking::Take;

/// The released name of [`DemoScene`].
#[deprecated = "use `DemoScene`"]
pub type Set = DemoScene;

/// The sample project, and how to bring its proxy into shape.
#[derive(Debug)]
#[non_exhaustive]
pub struct Demo {
    /// Its proxy is a flat sheet that hangs in front of the houses.
    pub project: Project,
    /// The built-in pincers, pulling each vertex of the sheet to a corner of the street.
    pub take: Take,
    /// The pair that the take was performed at.
    pub pair: usize,
    /// Where the take should leave the proxy.
    pub truth: Mesh,
}

/// Makes the sample project in a new folder.
pub fn create(destination: &Path, progress: Progress) -> Result<Demo, project::Error> {
    let (sheet, truth) = performance::sheet_and_truth();
    let project = film_street(destination, sheet, progress)?;
    let pair = project.pairs.len() / 2;
    let take = performance::perform(&project.viewpoints()[pair], &project.proxy, &truth);
    Ok(Demo { project, take, pair, truth })
}

/// The same project with another proxy.
pub(crate) fn film_street(
    destination: &Path,
    proxy: Mesh,
    progress: Progress,
) -> Result<Project, project::Error> {
    let draft = Draft::begin(destination)?;
    let set = DemoScene::build(progress);
    let view =
        |(index, camera)| View { name: format!("street_{index:02}.jpg"), camera, observations: vec![] };
    let mut views: Vec<View> = film::walk().enumerate().map(view).collect();
    let step = steps(progress, "Filming the street", views.len());
    let shoot = |view: &View| {
        write_picture(&draft.photo_path(&view.name), &set.photograph(&view.camera)).inspect(|()| step())
    };
    views.par_iter().try_for_each(shoot)?;

    let points = set.survey(&mut views);
    draft.finish(views, points, |project| {
        project.capture.up = street::UP;
        project.is_metric = true;
        project.proxy = proxy;
    })
}
