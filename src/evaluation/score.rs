//! Leave-one-out scores: each photo against its rendering from the others.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::Error;
use super::flicker::flicker;
use crate::capture::Viewpoint;
use crate::formats::write_picture;
use crate::lumigraph::{self, ImageQuality, Trim};
use crate::offscreen::Offscreen;
use crate::progress::Progress;
use crate::project::Project;
use crate::proxy::Proxy;
use crate::render::{Blend, Frame, Show};

/// What is scored, and how it is drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// Only every n-th photo is scored.
    pub every: NonZeroUsize,
    /// How the photos are weighed.
    pub blend: Blend,
    /// What is kept of the lumigraph, if not all.
    pub trim: Option<Arc<Trim>>,
    /// A folder for each photo, its rendering and their difference, side by side.
    pub pictures: Option<PathBuf>,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        Self { every: NonZeroUsize::MIN, blend: Blend::Focused, trim: None, pictures: None }
    }
}

impl ScoreOptions {
    /// The frame that is scored from a viewpoint.
    pub(super) fn frame<'a>(&self, viewpoint: Viewpoint, proxy: &'a Proxy) -> Frame<'a> {
        let plain = Frame::new(viewpoint, proxy, Show::Lumigraph);
        Frame { trim: self.trim.clone(), blend: Some(self.blend), ..plain }
    }
}

/// How well the other photos predict one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ViewScore {
    /// The index of the scored photo among the capture's views.
    pub view: usize,
    /// How like the photo its rendering is.
    pub quality: ImageQuality,
}

/// How true a lumigraph is, and how steady.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// As [`score`] gives them.
    pub scores: Vec<ViewScore>,
    /// The root mean square by which a frame of a slow move departs from the mean of the two around it, in levels
    /// of 255.
    pub flicker: f64,
}

/// Scores a project's photos against their renderings from the others.
pub fn score(project: &Project, options: &ScoreOptions, progress: Progress) -> Result<Vec<ViewScore>, Error> {
    project.scene(&project.photographed()).checked(2)?;
    score_on(&mut Offscreen::new(project, progress)?, project, options, progress)
}

/// Gives the scores of [`score`], and measures the flicker too.
pub fn evaluate(project: &Project, options: &ScoreOptions, progress: Progress) -> Result<Evaluation, Error> {
    project.scene(&project.photographed()).checked(2)?;
    let offscreen = &mut Offscreen::new(project, progress)?;
    Ok(Evaluation {
        scores: score_on(offscreen, project, options, progress)?,
        flicker: flicker(offscreen, project, options, progress)?,
    })
}

fn score_on(
    offscreen: &mut Offscreen,
    project: &Project,
    options: &ScoreOptions,
    progress: Progress,
) -> Result<Vec<ViewScore>, Error> {
    let proxy = Proxy::new(project.photographed());
    let views = &project.capture.views;
    let frame = options.frame(project.viewpoints()[0], &proxy);
    let score = |view: usize| {
        let prediction = offscreen.predict(&frame, view)?;
        if let Some(folder) = &options.pictures {
            let path = folder.join(&views[view].name).with_extension("png");
            write_picture(&path, &prediction.side_by_side()).map_err(lumigraph::Error::from)?;
        }
        progress("Scoring", view + 1, views.len());
        Ok(ViewScore { view, quality: prediction.fidelity })
    };
    (0..views.len())
        .step_by(options.every.get())
        .filter(|&view| project.capture.is_on(view))
        .map(score)
        .collect()
}
