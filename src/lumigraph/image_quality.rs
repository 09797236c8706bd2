//! How like a photo its rendering is.

use std::array::from_fn;

use image::RgbImage;
use serde::Serialize;

use crate::capture::luma;
use crate::geometry::{Grid, cells_of};

/// The side of SSIM's window.
pub(super) const WINDOW: usize = 11;

/// One side of SSIM's window: a Gaussian with a sigma of 1.5.
pub(super) fn gaussian() -> [f32; WINDOW] {
    let bell: [f32; WINDOW] = from_fn(|tap| (-(tap as f32 - 5.0).powi(2) / 4.5).exp());
    bell.map(|weight| weight / bell.iter().sum::<f32>())
}

/// SSIM (Wang and others, 2004) from two windows' means, the sum of their variances, and their covariance.
#[inline(always)]
pub(super) fn similarity([a, b]: [f32; 2], variances: f32, covariance: f32) -> f32 {
    const FLOORS: [f32; 2] = [2.55 * 2.55, 7.65 * 7.65];
    (2.0 * a * b + FLOORS[0]) * (2.0 * covariance + FLOORS[1])
        / ((a * a + b * b + FLOORS[0]) * (variances + FLOORS[1]))
}

/// The two usual scores of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ImageQuality {
    /// In decibels, over sRGB levels. It is 100 for the very same picture.
    pub psnr: f64,
    /// Of luma, with Gaussian windows that lie wholly inside.
    pub ssim: f64,
}

impl ImageQuality {
    /// Of two pictures.
    ///
    /// # Panics
    /// If they differ in size.
    pub fn of(picture: &RgbImage, truth: &RgbImage) -> Self {
        assert_eq!(picture.dimensions(), truth.dimensions());
        let squares: u64 =
            picture.iter().zip(truth.iter()).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
        // Levels are centred, so that single precision holds their squares well.
        let grey = |picture: &RgbImage| Grid {
            size: picture.dimensions().into(),
            cells: picture.pixels().map(|pixel| luma(pixel.0) - 128.0).collect(),
        };
        let a = grey(picture);
        let b = grey(truth);
        let [sums, products] = [a.zip(&b, |a, b| a * a + b * b), a.zip(&b, |a, b| a * b)];
        let [a, b, sums, products] = [a, b, sums, products].map(|grid| grid.blurred(&gaussian()));
        let margin = ((a.size - 1) / 2).min(glam::UVec2::splat(WINDOW as u32 / 2));
        let at = |cell| {
            f64::from(similarity(
                [a[cell] + 128.0, b[cell] + 128.0],
                sums[cell] - a[cell].powi(2) - b[cell].powi(2),
                products[cell] - a[cell] * b[cell],
            ))
        };
        let inner = a.size - 2 * margin;
        Self {
            psnr: (10.0 * (255f64.powi(2) * picture.len() as f64 / squares as f64).log10()).min(100.0),
            ssim: cells_of(inner).map(|cell| at(cell + margin)).sum::<f64>()
                / f64::from(inner.element_product()),
        }
    }

    /// The mean of each score.
    pub fn mean(scores: &[Self]) -> Self {
        let mean =
            |score: fn(&Self) -> f64| scores.iter().map(score).sum::<f64>() / scores.len().max(1) as f64;
        Self { psnr: mean(|score| score.psnr), ssim: mean(|score| score.ssim) }
    }
}
