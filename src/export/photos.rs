//! The photos as the cameras of a glTF file would have taken them.

use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2, Vec4, dvec2};
use image::{ImageFormat, Rgb, RgbImage};
use rayon::prelude::*;

use crate::capture::Capture;
use crate::formats::scene::ideal_lens;
use crate::formats::{Error, View, write_picture};
use crate::geometry::{Lens, cells_of, sample_colour_sharply};
use crate::progress::{Progress, steps};

/// The most pixels by which a photo differs from what its glTF camera sees.
pub(super) fn mismatch(lens: &Lens) -> f64 {
    let ideal = ideal_lens(lens);
    let pixels = cells_of(UVec2::splat(5)).map(|cell| cell.as_dvec2() / 4.0 * lens.size.as_dvec2());
    pixels.map(|pixel| ideal.project(lens.unproject(pixel)).distance(pixel)).fold(0.0, f64::max)
}

/// The name differs from the photo's own, so that no choice of folder can replace an original.
fn undistorted_name(name: &str) -> String {
    match name
        .rsplit_once('.')
        .filter(|_| ImageFormat::from_path(name).is_ok_and(|format| format.writing_enabled()))
    {
        Some((stem, extension)) => format!("{stem}-undistorted.{extension}"),
        None => format!("{name}-undistorted.png"),
    }
}

/// What lies outside a photo is black.
pub(super) fn write_undistorted(
    capture: &Capture,
    folder: &Path,
    progress: Progress,
) -> Result<Vec<PathBuf>, Error> {
    let step = steps(progress, "Undistorting photos", capture.views.len());
    let write = |(index, View { name, camera, .. }): (usize, &View)| {
        let lens = &camera.lens;
        let photo = capture.photo(index, lens.size)?;
        let ideal = ideal_lens(lens);
        let reach = 1.02 * lens.reach();
        let picture = RgbImage::from_fn(lens.size.x, lens.size.y, |x, y| {
            let normalized = ideal.unproject(dvec2(x.into(), y.into()) + 0.5);
            let pixel = lens.project(normalized);
            let is_inside =
                normalized.length() < reach && pixel == pixel.clamp(DVec2::ZERO, lens.size.as_dvec2());
            let colour = if is_inside { sample_colour_sharply(&photo, pixel) } else { Vec4::ZERO };
            Rgb(colour.truncate().round().as_u8vec3().into())
        });
        let path = folder.join(undistorted_name(name));
        write_picture(&path, &picture)?;
        step();
        Ok(path)
    };
    capture.views.par_iter().enumerate().map(write).collect()
}
