//! How blurred a photo is, from how little its sharpest edges lose when it is blurred again (Zhuo and Sim, 2011).

use glam::UVec2;

use crate::capture::Capture;
use crate::geometry::{Grid, cells_of, median, quantile};
use crate::proxy::Refusal;

/// The binomial kernel whose standard deviation is one pixel.
const REBLUR: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
/// The variance that this method finds in a perfect picture, from its square pixels and the central difference.
const OF_A_SHARP_PICTURE: f64 = 0.42;
const MOST_PIXELS: f64 = 3.0;

/// The standard deviation of the blur beyond what a rendered figure has, as an angle.
pub(super) fn blur_deg(capture: &Capture, view: usize) -> Result<f64, Refusal> {
    let lens = capture.views[view].camera.lens;
    let photo = capture.grey_photo(view, lens.size).map_err(|error| error.to_string())?;
    Ok((blur_in_pixels(&photo.map(|&level| f32::from(level))) / lens.focal.y).to_degrees().min(2.0))
}

fn blur_in_pixels(photo: &Grid<f32>) -> f64 {
    let slope = |picture: &Grid<f32>, cell: UVec2| {
        let along = |step: UVec2| f64::from(picture[cell + step] - picture[cell - step]);
        along(UVec2::X).hypot(along(UVec2::Y))
    };
    let reblurred = photo.blurred(&REBLUR);
    let inner = || cells_of(photo.size.saturating_sub(UVec2::splat(2))).map(|cell| cell + 1);
    let steep = quantile(inner().map(|cell| slope(&reblurred, cell)), 0.995).unwrap_or(0.0).max(1.0);
    let on_edges = inner().filter(|&cell| slope(&reblurred, cell) >= steep);
    let ratio = median(on_edges.map(|cell| slope(photo, cell) / slope(&reblurred, cell)));
    let variance = ratio.map_or(0.0, |ratio| 1.0 / (ratio * ratio - 1.0).max(1e-3));
    (variance - OF_A_SHARP_PICTURE).max(0.0).sqrt().min(MOST_PIXELS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_blur_is_found() {
        let disc = Grid::from_fn(UVec2::splat(200), |cell| {
            200.0 * (70.5 - (cell.as_vec2() - 100.0).length()).clamp(0.0, 1.0)
        });
        assert!(blur_in_pixels(&disc) < 0.3);
        let twice = disc.blurred(&REBLUR).blurred(&REBLUR);
        assert!((blur_in_pixels(&twice) - 2f64.sqrt()).abs() < 0.2, "{}", blur_in_pixels(&twice));
    }
}
