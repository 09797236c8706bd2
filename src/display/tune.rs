//! Tuning a lumigraph: a quick search on a model of the blend, and then a trial of what it found on the real renderer.

use super::Offscreen;
use crate::capture::Viewpoint;
use crate::lumigraph::{self, Fidelity, Touchstones, Tuning};
use crate::progress::{Progress, steps};
use crate::project::Project;
use crate::proxy::Proxy;
use crate::render::{self, Blend, Frame, Show};

const TRIAL_VIEWS: usize = 10;
/// In decibels. Less could be luck.
const LEAST_GAIN: f64 = 0.05;

/// The k and beta that predict a project's photos best, for each vertex if asked. They replace the defaults only if
/// they do better in PSNR, and as well in SSIM. The search is plotted; [`Project::set_tuning`] stores the result.
pub fn tune(
    project: &Project,
    touchstones: &Touchstones,
    per_vertex: bool,
    progress: Progress,
) -> Result<Tuning, super::Error> {
    let found = lumigraph::search(
        project.scene(&project.photographed()),
        touchstones,
        &project.plots()[1],
        progress,
    )?;
    let mut rivals: Vec<Tuning> =
        [Tuning::default()].into_iter().chain(found).take(2 + usize::from(per_vertex)).collect();
    rivals.dedup();
    if rivals.len() == 1 {
        return Ok(rivals.remove(0));
    }
    let (proxy, count) = (Proxy::new(project.photographed()), project.capture.views.len());
    // Values for each vertex can fit the touchstones by chance, so the trial is on other photos if there are any.
    let searched = touchstones.among(count);
    let others: Vec<usize> = (0..count).filter(|view| !searched.contains(view)).collect();
    let views = if others.is_empty() { (0..count).collect() } else { others };
    let views = views.chunks(views.len().div_ceil(TRIAL_VIEWS)).map(|run| run[run.len() / 2]);
    let (mut offscreen, step) = (
        Offscreen::new(project, progress)?,
        steps(progress, "Trying the result", rivals.len() * views.len()),
    );
    let score = |tuning: &Tuning| -> Result<Fidelity, render::Error> {
        let frame = Frame::new(Viewpoint::of_view(&project.capture, 0, 0.0), &proxy, Show::Lumigraph);
        let frame = Frame { tuning: Some(tuning), blend: Some(Blend::Pixel), ..frame };
        let scores = views.clone().map(|view| {
            offscreen.predict(&frame, view).map(|prediction| prediction.fidelity).inspect(|_| step())
        });
        Ok(Fidelity::mean(&scores.collect::<Result<Vec<_>, _>>()?))
    };
    let scores = rivals.iter().map(score).collect::<Result<Vec<_>, _>>()?;
    let best = (0..scores.len()).rfind(|&rival| {
        scores[rival].psnr >= scores[0].psnr + LEAST_GAIN && scores[rival].ssim >= scores[0].ssim
    });
    Ok(rivals.swap_remove(best.unwrap_or(0)))
}

#[test]
fn the_pictures_that_are_scored_are_the_renderers() {
    let wall = crate::testing::FilmedWall::new(9);
    let (project, proxy) =
        (Project::of(wall.capture.clone(), wall.proxy.clone()), Proxy::new(wall.proxy.clone()));
    let frame =
        Frame { blend: Some(Blend::Pixel), ..Frame::new(project.viewpoints()[0], &proxy, Show::Lumigraph) };
    let drawn = Offscreen::new(&project, &|_, _, _| {}).unwrap().predict(&frame, 4).unwrap();
    let scored = lumigraph::scored_pixels(project.scene(&project.photographed()), 4);
    let miss = |picture: &image::RgbImage| {
        let misses = scored
            .iter()
            .map(|&(pixel, level)| f64::from(crate::capture::luma(picture[pixel.into()].0) - level).abs());
        crate::geometry::quantile(misses, 0.75).unwrap()
    };
    assert!(
        scored.len() > 20_000
            && miss(&drawn.picture) < 2.0
            && miss(&drawn.photo) > 3.0 * miss(&drawn.picture),
        "{} and {}",
        miss(&drawn.picture),
        miss(&drawn.photo)
    );
}
