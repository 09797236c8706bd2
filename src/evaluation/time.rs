//! How long this machine takes over a live frame.

use std::time::{Duration, Instant};

use glam::UVec2;
use indexmap::IndexMap;

use super::Error;
use crate::capture::{IDEAL_DISPARITY_RANGE, Viewpoint};
use crate::geometry::Lens;
use crate::gpu::{Engine, Label};
use crate::lumigraph;
use crate::offscreen::Offscreen;
use crate::progress::{Progress, steps};
use crate::project::Project;
use crate::proxy::Proxy;
use crate::render::{Blend, Frame, Show, Stereo};

/// Frames are timed at so many places along the capture, each between two photos.
const PLACES: usize = 5;
/// Each way of drawing is timed so often at each place.
const ROUNDS: usize = 5;

/// Which part of a GPU does a pass's work. Some cards are far quicker at compute passes than at raster ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PassKind {
    /// A pass that draws triangles.
    Raster,
    /// A pass that runs a compute shader.
    Compute,
    /// An upload or a copy.
    Transfer,
}

/// One pass, for both eyes together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassTime {
    /// As its shader is named.
    pub name: &'static str,
    /// Which part of the GPU does it.
    pub kind: PassKind,
    /// By the GPU's own clock.
    pub time: Duration,
}

/// One way of drawing. Every time is a median.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BlendTime {
    /// From the start of recording until the GPU has finished.
    pub frame: Duration,
    /// In the order in which they first run. A GPU with no clock gives none.
    pub passes: Vec<PassTime>,
}

/// What [`time`] measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameTimes {
    /// The name of the device that drew.
    pub device: String,
    /// The proxy with one photo as its texture, which is the yardstick.
    pub plain: BlendTime,
    /// The lumigraph, with weights at vertices.
    pub vertex: BlendTime,
    /// The lumigraph, with weights at pixels.
    pub pixel: BlendTime,
}

#[derive(Default)]
struct Samples {
    frames: Vec<Duration>,
    passes: IndexMap<Label, Vec<Duration>>,
}

impl Samples {
    fn measure(&mut self, offscreen: &mut Offscreen, frame: &Frame, eye_size: UVec2) -> Result<(), Error> {
        let start = Instant::now();
        let passes = offscreen.draw_live(frame, eye_size)?;
        self.frames.push(start.elapsed());
        let mut sums: IndexMap<Label, Duration> = IndexMap::new();
        passes.into_iter().for_each(|(label, time)| *sums.entry(label).or_default() += time);
        sums.into_iter().for_each(|(label, time)| self.passes.entry(label).or_default().push(time));
        Ok(())
    }

    fn medians(self) -> BlendTime {
        let median = |mut times: Vec<Duration>| {
            times.sort_unstable();
            times[times.len() / 2]
        };
        let pass = |(Label { name, engine }, times)| {
            let kind = match engine {
                Engine::Raster => PassKind::Raster,
                Engine::Compute => PassKind::Compute,
                Engine::Transfer => PassKind::Transfer,
            };
            PassTime { name, kind, time: median(times) }
        };
        BlendTime { frame: median(self.frames), passes: self.passes.into_iter().map(pass).collect() }
    }
}

/// Times live frames of a project's lumigraph with eyes of one size, each with the photos' vertical field of view.
pub fn time(
    project: &Project,
    eye_size: UVec2,
    stereo: Stereo,
    progress: Progress,
) -> Result<FrameTimes, Error> {
    let proxy = Proxy::new(project.photographed());
    let views = &project.capture.views;
    if views.is_empty() {
        return Err(lumigraph::Error::TooFewPhotos(1).into());
    }
    if proxy.mesh().faces.is_empty() {
        return Err(lumigraph::Error::NoProxy.into());
    }
    let mut offscreen = Offscreen::new(project, progress)?;
    let mut samples: [Samples; 3] = Default::default();
    let step = steps(progress, "Timing frames", PLACES);
    for place in 0..PLACES {
        let view = (2 * place + 1) * views.len() / (2 * PLACES);
        let viewpoint = viewpoint_beside(project, view, eye_size);
        let lumigraph =
            |blend| Frame { blend: Some(blend), stereo, ..Frame::new(viewpoint, &proxy, Show::Lumigraph) };
        let plain = Frame { show: Show::Textured(view), ..lumigraph(Blend::Vertex) };
        let frames = [plain, lumigraph(Blend::Vertex), lumigraph(Blend::Pixel)];
        // This loads the photos, compiles the shaders and draws the depth maps, none of which a later frame does.
        frames.iter().rev().try_for_each(|frame| offscreen.draw(frame, eye_size))?;
        for _ in 0..ROUNDS {
            for (samples, frame) in samples.iter_mut().zip(&frames) {
                samples.measure(&mut offscreen, frame, eye_size)?;
            }
        }
        step();
    }
    let [plain, vertex, pixel] = samples.map(Samples::medians);
    Ok(FrameTimes { device: offscreen.device_name().into(), plain, vertex, pixel })
}

/// At a photo's own place that photo alone is blended, which would flatter the times.
fn viewpoint_beside(project: &Project, view: usize, eye_size: UVec2) -> Viewpoint {
    let capture = &project.capture;
    let depths = capture.depths(view);
    let mut camera = capture.views[view].camera;
    camera.lens = Lens::pinhole(eye_size, camera.lens.resized(eye_size).focal.y);
    camera.scene_from_camera.translation += (camera.right() - camera.down()) * 0.01 * depths.subject;
    Viewpoint::around(&camera, IDEAL_DISPARITY_RANGE * depths.near, depths.subject)
}
