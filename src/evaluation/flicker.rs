//! How steady the picture is while the eye moves.
//!
//! When the eye moves by a small part of a pixel from frame to frame, each frame of a real scene is very nearly the
//! mean of those before and after it. What departs from that has popped or shimmered.

use image::RgbImage;

use super::{Error, ScoreOptions};
use crate::capture::{Capture, Viewpoint};
use crate::geometry::Camera;
use crate::offscreen::Offscreen;
use crate::progress::{Progress, steps};
use crate::project::Project;
use crate::proxy::Proxy;

/// So many short moves are drawn, in so many frames each.
const MOVES: usize = 5;
const FRAMES: usize = 4;
/// The longest side of those frames.
const SIDE: u32 = 640;
/// How far the subject moves from one to the next, in pixels.
const STEP: f64 = 0.25;

/// In levels of 255. Of the options, the blend and the trim count.
pub(super) fn flicker(
    offscreen: &mut Offscreen,
    project: &Project,
    options: &ScoreOptions,
    progress: Progress,
) -> Result<f64, Error> {
    let proxy = Proxy::new(project.photographed());
    let capture = &project.capture;
    let views = capture.spread(0..capture.views.len(), MOVES);
    let step = steps(progress, "Measuring flicker", views.len());
    let mut squares = Vec::new();
    for view in views {
        let draw = |camera: Camera| {
            let viewpoint = Viewpoint::around(&camera, 0.0, capture.depths(view).subject);
            offscreen.picture(&options.frame(viewpoint, &proxy), camera.lens.size)
        };
        let pictures = move_near(capture, view).map(draw).collect::<Result<Vec<_>, _>>()?;
        squares.extend(pictures.windows(3).map(mean_square_departure));
        step();
    }
    Ok((squares.iter().sum::<f64>() / squares.len().max(1) as f64).sqrt())
}

/// The move is sideways, and halfway from a view to the one most like it, where the photos are least exact.
fn move_near(capture: &Capture, view: usize) -> impl Iterator<Item = Camera> {
    let camera = capture.views[view].camera;
    let depth = capture.depths(view).subject;
    let others = (0..capture.views.len()).filter(|&other| other != view && capture.is_on(other));
    let nearest = others
        .map(|other| capture.views[other].camera)
        .min_by(|a, b| a.unlikeness(&camera, depth).total_cmp(&b.unlikeness(&camera, depth)));
    let start = camera.scene_from_camera.interpolate(nearest.unwrap_or(camera).scene_from_camera, 0.5);
    let size = camera.lens.size;
    let lens = camera.lens.resized((size * SIDE / size.max_element().max(SIDE)).max(glam::UVec2::ONE));
    (0..FRAMES).map(move |frame| {
        let mut moved = Camera { lens, scene_from_camera: start };
        moved.scene_from_camera.translation += moved.right() * (frame as f64 * STEP * depth / lens.focal.x);
        moved
    })
}

fn mean_square_departure(three: &[RgbImage]) -> f64 {
    let levels = three[0].iter().zip(three[1].iter()).zip(three[2].iter());
    let departures =
        levels.map(|((&before, &now), &after)| f64::from(now) - f64::from(before).midpoint(after.into()));
    departures.map(|departure| departure * departure).sum::<f64>() / three[0].len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_change_is_no_flicker_and_a_pop_is() {
        let frames = |levels: [u8; 3]| levels.map(|level| RgbImage::from_pixel(2, 2, image::Rgb([level; 3])));
        assert_eq!(mean_square_departure(&frames([10, 60, 110])), 0.0);
        assert_eq!(mean_square_departure(&frames([10, 10, 30])), 100.0);
    }
}
