//! The two studies of trimmed lumigraphs, after Morvan and O'Sullivan (2009).

use std::sync::Arc;

use glam::{DVec2, UVec2, dvec2};

use super::StudyBuilder;
use crate::capture::Viewpoint;
use crate::geometry::Camera;
use crate::lumigraph::{Level, Metric, Order, Trim};
use crate::offscreen::Offscreen;
use crate::project::Project;
use crate::proxy::Proxy;
use crate::render::{Blend, Frame, Show, Stereo};
use crate::study::Error;
use crate::study::definition::{Block, Design, Ladder, StaircaseRule, Trial};

/// The unit of levels that say how much of a lumigraph is gone.
pub(in crate::study) const DROPPED: &str = "% dropped";
const SIZE: UVec2 = UVec2::splat(256);
const FRAMES: usize = 50;
const KEPT_OF_VIEWS: [u32; 3] = [50, 25, 10];

/// A stretch of the orbit, through a window of the picture.
struct Sweep {
    name: &'static str,
    cameras: Vec<Camera>,
}

struct Studio<'a> {
    builder: &'a StudyBuilder<'a>,
    project: &'a Project,
    proxy: Proxy,
    offscreen: Offscreen<'a>,
    done: usize,
    total: usize,
}

impl<'a> Studio<'a> {
    fn new(builder: &'a StudyBuilder, project: &'a Project, total: usize) -> Result<Self, Error> {
        let offscreen = Offscreen::new(project, builder.progress)?;
        Ok(Self { builder, project, proxy: project.to_proxy(), offscreen, done: 0, total })
    }

    fn film(&mut self, sweep: &Sweep, name: &str, trim: Option<Trim>) -> Result<String, Error> {
        let stereo = self.builder.options.stereo;
        let baseline = if stereo == Stereo::Mono { 0.0 } else { self.project.default_baseline() };
        let distance = self.project.distance();
        let trim = trim.map(Arc::new);
        let frames = sweep.cameras.iter().map(|camera| {
            let plain =
                Frame::new(Viewpoint::around(camera, baseline, distance), &self.proxy, Show::Lumigraph);
            let frame = Frame { stereo, trim: trim.clone(), blend: Some(Blend::Pixel), ..plain };
            Ok(self.offscreen.picture(&frame, camera.lens.size)?)
        });
        let name = self.builder.store_clip(&format!("{}/{name}", sweep.name), frames)?;
        self.done += 1;
        (self.builder.progress)("Rendering clips", self.done, self.total);
        Ok(name)
    }
}

impl StudyBuilder<'_> {
    fn capture(&self) -> Result<Project, Error> {
        let missing = || Error::Refused("this template trims a capture; name its project with --from".into());
        let project = Project::open(self.options.from.as_ref().ok_or_else(missing)?)?;
        if project.capture.has_photos() { Ok(project) } else { Err(missing()) }
    }

    /// Each sweep is an eighth of the orbit. It is cropped and not scaled, so that everyone looks at one place, at the
    /// photos' own resolution. `centres` are shares of the picture.
    fn sweeps(&self, project: &Project, centres: [(&'static str, DVec2); 2]) -> Vec<Sweep> {
        let frames = self.options.frames.unwrap_or(FRAMES);
        let size = self.options.size.unwrap_or(SIZE);
        let orbit = project.orbit(8 * frames, None);
        let sweep = |(index, (name, centre)): (usize, (&'static str, DVec2))| {
            let cropped = |camera: &Camera| {
                let mut camera = *camera;
                let room = (camera.lens.size.as_dvec2() - size.as_dvec2()).max(DVec2::ZERO);
                let margin = (camera.lens.size.as_dvec2() - size.as_dvec2() - room) / 2.0;
                camera.lens.principal -= (room * centre + margin).round();
                camera.lens.size = size;
                camera
            };
            Sweep { name, cameras: orbit[4 * index * frames..][..frames].iter().map(cropped).collect() }
        };
        centres.into_iter().enumerate().take(self.options.scenes.unwrap_or(2)).map(sweep).collect()
    }

    pub(super) fn drop_views(&mut self) -> Result<Block, Error> {
        let project = self.capture()?;
        let ranking = project.ranking_by(Metric::Ssim, Level::View, self.progress)?;
        let sweeps = self.sweeps(&project, [("sweep-1", DVec2::splat(0.5)), ("sweep-2", DVec2::splat(0.5))]);
        let mut studio = Studio::new(self, &project, sweeps.len() * (1 + 2 * KEPT_OF_VIEWS.len()))?;
        let mut trials = Vec::new();
        for sweep in &sweeps {
            let whole = studio.film(sweep, "whole", None)?;
            for kept in KEPT_OF_VIEWS {
                let trim = |order: Order| Some(ranking.trim(f64::from(kept) / 100.0, order));
                let ranked = studio.film(sweep, &format!("ranked-{kept}"), trim(Order::Perceptual))?;
                let clustered = studio.film(sweep, &format!("clustered-{kept}"), trim(Order::Uniform))?;
                trials.push(Trial {
                    scene: sweep.name.into(),
                    condition: format!("ranking chosen, {kept} % kept"),
                    show: Some(whole.clone()),
                    right: Some(ranked.clone()),
                    options: vec![ranked, clustered],
                    ..Trial::default()
                });
            }
        }
        Ok(Block {
            design: Design::ForcedChoice,
            instructions:
                "A clip plays above, and two more below it. Choose the one that is more like the one above. Attend \
                 to how things move in depth. You may play them three times."
                    .into(),
            question: "Which is more like the one above?".into(),
            practice: 1,
            repeats: 3,
            trials,
            ..Block::default()
        })
    }

    pub(super) fn drop_sub_views(&mut self) -> Result<Block, Error> {
        let project = self.capture()?;
        let ranked = |metric: Metric| project.ranking_by(metric, Level::SubView, self.progress);
        let by_ssim = ranked(Metric::Ssim)?;
        let orders = [
            ("uniform", &by_ssim, Order::Uniform),
            ("rms", &ranked(Metric::Rms)?, Order::Perceptual),
            ("ssim", &by_ssim, Order::Perceptual),
            ("pdiff", &ranked(Metric::PerceptualDiff)?, Order::Perceptual),
        ];
        let levels: Vec<f64> = (1..=16).map(|step| f64::from(6 * step)).collect();
        let sweeps = self.sweeps(&project, [("left", dvec2(0.25, 0.5)), ("right", dvec2(0.75, 0.5))]);
        let mut studio = Studio::new(self, &project, sweeps.len() * (1 + orders.len() * levels.len()))?;
        let mut staircases = Vec::new();
        for sweep in &sweeps {
            let reference = studio.film(sweep, "whole", None)?;
            for (name, ranking, order) in orders {
                let film = |dropped: &f64| {
                    studio.film(
                        sweep,
                        &format!("{name}-{dropped}"),
                        Some(ranking.trim(1.0 - dropped / 100.0, order)),
                    )
                };
                staircases.push(Ladder {
                    scene: sweep.name.into(),
                    condition: name.into(),
                    reference: reference.clone(),
                    stimuli: levels.iter().map(film).collect::<Result<_, _>>()?,
                    levels: levels.clone(),
                });
            }
        }
        Ok(Block {
            design: Design::Staircase,
            instructions:
                "Two short clips play in turn. Say whether their quality is the same. Often it is. You can close \
                 the page for a rest, and go on later."
                    .into(),
            question: "Was their quality the same?".into(),
            answers: vec!["The same".into(), "Different".into()],
            plays: 1,
            rule: Some(StaircaseRule { unit: DROPPED.into(), ..StaircaseRule::default() }),
            staircases,
            ..Block::default()
        })
    }
}
