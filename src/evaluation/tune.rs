//! Tuning a lumigraph: a quick search on a model of the blend, and then a trial of what it found on the real renderer.

use crate::capture::Viewpoint;
use crate::lumigraph::{self, ImageQuality, Touchstones, Tuning};
use crate::offscreen::Offscreen;
use crate::progress::{Progress, steps};
use crate::project::Project;
use crate::proxy::Proxy;
use crate::render::{self, Blend, Frame, Show};

const TRIAL_VIEWS: usize = 10;
/// The defaults are kept unless other settings gain so many decibels.
const LEAST_GAIN: f64 = 0.05;
/// By how many standard errors the mean gain must clear that. Less could be the luck of a few photos.
const CAUTION: f64 = 2.0;

/// The k and beta that predict a project's photos best, for each vertex if asked. They replace the defaults only if
/// they surely do better in PSNR, and as well in SSIM. The search is plotted; [`Project::set_tuning`] stores the
/// result.
pub fn tune(
    project: &Project,
    touchstones: &Touchstones,
    per_vertex: bool,
    progress: Progress,
) -> Result<Tuning, super::Error> {
    project.on_disk()?;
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
    let proxy = Proxy::new(project.photographed());
    let count = project.capture.views.len();
    // Values for each vertex can fit the touchstones by chance, so the trial is on other photos if there are any.
    let searched = touchstones.among(count);
    let others: Vec<usize> = (0..count).filter(|view| !searched.contains(view)).collect();
    let views = if others.is_empty() { (0..count).collect() } else { others };
    let views = views.chunks(views.len().div_ceil(TRIAL_VIEWS)).map(|run| run[run.len() / 2]);
    let mut offscreen = Offscreen::new(project, progress)?;
    let step = steps(progress, "Trying the result", rivals.len() * views.len());
    let score = |tuning: &Tuning| -> Result<Vec<ImageQuality>, render::Error> {
        let frame = Frame::new(Viewpoint::of_view(&project.capture, 0, 0.0), &proxy, Show::Lumigraph);
        let frame = Frame { tuning: Some(tuning), blend: Some(Blend::Pixel), ..frame };
        let predictions = views.clone().map(|view| offscreen.predict(&frame, view)).inspect(|_| step());
        predictions.map(|prediction| Ok(prediction?.fidelity)).collect()
    };
    let scores = rivals.iter().map(score).collect::<Result<Vec<_>, _>>()?;
    let best = (1..scores.len()).rfind(|&rival| surely_beats(&scores[rival], &scores[0]));
    Ok(rivals.swap_remove(best.unwrap_or(0)))
}

/// Both are scores of the same photos.
fn surely_beats(new: &[ImageQuality], old: &[ImageQuality]) -> bool {
    let count = new.len() as f64;
    let [of_new, of_old] = [new, old].map(ImageQuality::mean);
    let gain = of_new.psnr - of_old.psnr;
    let scatter: f64 = new.iter().zip(old).map(|(new, old)| (new.psnr - old.psnr - gain).powi(2)).sum();
    let standard_error = (scatter / (count - 1.0) / count).sqrt();
    gain - CAUTION * standard_error >= LEAST_GAIN && of_new.ssim >= of_old.ssim
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_gain_counts_and_one_lucky_photo_does_not() {
        let scores =
            |psnrs: &[f64]| psnrs.iter().map(|&psnr| ImageQuality { psnr, ssim: 0.9 }).collect::<Vec<_>>();
        let old = scores(&[20.0, 25.0, 30.0, 22.0]);
        assert!(surely_beats(&scores(&[20.2, 25.1, 30.2, 22.15]), &old));
        assert!(!surely_beats(&scores(&[22.0, 24.9, 30.0, 21.9]), &old));
        assert!(!surely_beats(&scores(&[22.0]), &old[..1]));
    }

    #[test]
    fn the_pictures_that_are_scored_are_the_renderers() {
        let wall = crate::testing::FilmedWall::new(9);
        let project = Project::of(wall.capture.clone(), wall.proxy.clone());
        let proxy = Proxy::new(wall.proxy.clone());
        let frame = Frame {
            blend: Some(Blend::Pixel),
            ..Frame::new(project.viewpoints()[0], &proxy, Show::Lumigraph)
        };
        let drawn = Offscreen::new(&project, &|_, _, _| {}).unwrap().predict(&frame, 4).unwrap();
        let scored = lumigraph::scored_pixels(project.scene(&project.photographed()), 4);
        let miss = |picture: &image::RgbImage| {
            let misses = scored.iter().map(|&(pixel, level)| {
                f64::from(crate::capture::luma(picture[pixel.into()].0) - level).abs()
            });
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
}
