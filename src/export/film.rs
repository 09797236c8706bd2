//! A film of the lumigraph along a camera path.

use std::path::Path;

use glam::UVec2;

use crate::capture::Viewpoint;
use crate::formats::{VideoOptions, is_video, series_output, write_picture, write_video_with};
use crate::offscreen::Offscreen;
use crate::progress::{Progress, steps};
use crate::project::Project;
use crate::render::{Frame, Show, Stereo};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FilmOptions {
    /// Of one eye.
    pub size: UVec2,
    pub stereo: Stereo,
    pub video: VideoOptions,
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Writes a video or a folder of stills, and returns how many frames that has.
pub(crate) fn film(
    project: &Project,
    path_name: &str,
    output: &Path,
    options: FilmOptions,
    progress: Progress,
) -> Result<usize, Failure> {
    series_output(output).check(output)?;
    let cameras = project.path_cameras(path_name, options.video.frames_per_second, Some(options.size))?;
    let baseline = if options.stereo == Stereo::Mono { 0.0 } else { project.default_baseline() };
    let distance = project.distance();
    let show = if project.capture.has_photos() { Show::Lumigraph } else { Show::Shaded };
    let proxy = project.to_proxy();
    let mut offscreen = Offscreen::new(project, progress)?;
    let step = steps(progress, "Rendering", cameras.len());
    let pictures = cameras.iter().map(|camera| -> Result<_, Failure> {
        let mut frame = Frame::new(Viewpoint::around(camera, baseline, distance), &proxy, show);
        frame.stereo = options.stereo;
        let picture = offscreen.picture(&frame, options.size)?;
        step();
        Ok(picture)
    });
    if is_video(output) {
        write_video_with(output, options.video, pictures)?;
    } else {
        for (index, picture) in pictures.enumerate() {
            write_picture(&output.join(format!("{index:05}.png")), &picture?)?;
        }
    }
    Ok(cameras.len())
}
