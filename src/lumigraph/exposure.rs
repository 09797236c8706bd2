//! How much brighter each photo is than the others.

use glam::{DVec3, DVec4, Vec3};
use image::RgbaImage;
use image::imageops::sample_bilinear;
use rayon::prelude::*;

use crate::capture::{Capture, thumbnail};
use crate::formats::Error;
use crate::geometry::{Camera, Mesh, median};
use crate::progress::{Progress, steps};

/// Each photo is compared with so many of its nearest, which see the same things and are hidden from the same.
const NEIGHBOURS: usize = 4;
const MOST_LANDMARKS: usize = 600;
/// Levels outside these may be noise, or clipped.
const TRUSTED: std::ops::Range<u8> = 16..248;

/// Points of the scene: some sparse ones or, where there are none, some of the proxy's vertices.
pub(crate) fn landmarks(capture: &Capture, proxy: &Mesh) -> Vec<DVec3> {
    const MOST: usize = 4000;
    if capture.points.is_empty() {
        proxy.vertices.iter().copied().step_by(proxy.vertices.len().div_ceil(MOST).max(1)).collect()
    } else {
        capture.some_points(MOST).collect()
    }
}

/// An eye's exposure is that of the photos around it, and at a photo's own place exactly that photo's.
pub(crate) fn exposure_at<'a>(
    eye: &Camera,
    photos: impl Iterator<Item = (&'a Camera, Vec3)>,
    distance: f64,
) -> Vec3 {
    let weighted = |(photo, exposure): (&Camera, Vec3)| {
        exposure.as_dvec3().extend(1.0) * (photo.centre().distance(eye.centre()) / distance + 1e-7).powi(-3)
    };
    let sum: DVec4 = photos.map(weighted).sum();
    (sum.truncate() / sum.w).as_vec3()
}

/// The [`exposures`] of some views, whose photos are decoded for that.
pub(crate) fn exposures_of(
    capture: &Capture,
    views: &[usize],
    proxy: &Mesh,
    progress: Progress,
) -> Result<Vec<Vec3>, Error> {
    let camera_of = |&view: &usize| &capture.views[view].camera;
    let step = steps(progress, "Matching exposures", views.len());
    let thumbnail_of =
        |view: &usize| capture.photo(*view, camera_of(view).lens.size).map(|photo| thumbnail(&photo));
    let thumbnails = views.par_iter().map(thumbnail_of).inspect(|_| step()).collect::<Result<Vec<_>, _>>()?;
    let photos: Vec<_> = views.iter().map(camera_of).zip(&thumbnails).collect();
    Ok(exposures(&photos, &landmarks(capture, proxy), capture.subject().1))
}

/// The logarithm of each photo's gain in linear light, from the colours that the thumbnails give to `landmarks`.
pub(crate) fn exposures(photos: &[(&Camera, &RgbaImage)], landmarks: &[DVec3], distance: f64) -> Vec<Vec3> {
    let look = |&(camera, thumbnail): &(&Camera, &RgbaImage)| -> Vec<Option<Vec3>> {
        let colour = |&point: &DVec3| {
            let place = (camera.project(point)? / camera.lens.size.as_dvec2()).as_vec2();
            let [r, g, b, _] = sample_bilinear(thumbnail, place.x, place.y).filter(|texel| texel[3] > 250)?.0;
            [r, g, b]
                .iter()
                .all(|level| TRUSTED.contains(level))
                .then(|| Vec3::from([r, g, b].map(|level| 2.4 * (f32::from(level) + 14.0).ln())))
        };
        landmarks.iter().step_by(landmarks.len().div_ceil(MOST_LANDMARKS).max(1)).map(colour).collect()
    };
    let colours: Vec<_> = photos.par_iter().map(look).collect();
    let compare = |own: usize| {
        let mut others: Vec<(usize, f64)> =
            photos.iter().map(|other| other.0.unlikeness(photos[own].0, distance)).enumerate().collect();
        others.sort_by(|a, b| a.1.total_cmp(&b.1));
        let colours = &colours;
        others.into_iter().filter(move |other| other.0 != own).take(NEIGHBOURS).filter_map(
            move |(other, _)| {
                let ratios: Vec<Vec3> = colours[own]
                    .iter()
                    .zip(&colours[other])
                    .filter_map(|(a, b)| Some((*a)? - (*b)?))
                    .collect();
                (ratios.len() >= 20).then(|| {
                    (
                        own,
                        other,
                        Vec3::from(
                            [0, 1, 2].map(|channel| typical(ratios.iter().map(|ratio| ratio[channel]))),
                        ),
                    )
                })
            },
        )
    };
    let links: Vec<(usize, usize, Vec3)> = (0..photos.len()).into_par_iter().flat_map_iter(compare).collect();
    // Only neighbours are ever blended, so a slow drift that is left unsolved does no harm.
    let mut exposures = vec![Vec3::ZERO; photos.len()];
    for _ in 0..200 {
        let mut residuals = vec![(Vec3::ZERO, 1.0); photos.len()];
        for &(a, b, ratio) in &links {
            let residual = ratio - (exposures[a] - exposures[b]);
            (residuals[a], residuals[b]) = (
                (residuals[a].0 + residual, residuals[a].1 + 1.0),
                (residuals[b].0 - residual, residuals[b].1 + 1.0),
            );
        }
        exposures
            .iter_mut()
            .zip(residuals)
            .for_each(|(exposure, (residual, count))| *exposure += residual / count);
    }
    exposures
}

/// The mean of those near the median, which is finer than the levels' steps.
fn typical(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let middle = median(values.clone().map(f64::from)).unwrap_or_default() as f32;
    let near = values.filter(|value| (value - middle).abs() < 0.05);
    near.clone().sum::<f32>() / near.count() as f32
}
