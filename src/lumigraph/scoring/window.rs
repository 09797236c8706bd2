//! One window of a touchstone, and the photos that have been warped into it. A scorer's time is spent here.

use std::array::from_fn;
use std::sync::LazyLock;

use glam::Vec2;
use multiversion::multiversion;

use super::{Metric, SampleSite, Scorer};
use crate::geometry::{Grid, between_corners, whole_and_part};
use crate::lumigraph::image_quality::{WINDOW, gaussian, similarity};

pub(super) const TAPS: usize = WINDOW * WINDOW;
/// Room for the most photos that are blended, the one that sets their threshold, and the next.
pub(in crate::lumigraph) const SLOTS: usize = 10;
const LANES: usize = 16;
const PADDED: usize = TAPS.next_multiple_of(LANES);
/// Where no photo is left, the hole fill shows: it is flat, and about this many levels off.
const WASH_MISS: f32 = 16.0;

type Taps = [f32; PADDED];

#[inline(always)]
pub(super) const fn tap(index: usize) -> Vec2 {
    let index = if index < TAPS { index } else { TAPS / 2 };
    Vec2::new((index % WINDOW) as f32 - 5.0, (index / WINDOW) as f32 - 5.0)
}

static OFFSETS: LazyLock<[Taps; 2]> = LazyLock::new(|| [0, 1].map(|axis| from_fn(|index| tap(index)[axis])));
static ROOTS: LazyLock<[f32; WINDOW]> = LazyLock::new(|| gaussian().map(f32::sqrt));

/// In an order that vector instructions can follow, and that is the same without them.
#[inline(always)]
fn sum(term: impl Fn(usize) -> f32) -> f32 {
    let mut lanes = [0.0; LANES];
    for first in (0..PADDED).step_by(LANES) {
        (0..LANES).for_each(|lane| lanes[lane] += term(first + lane));
    }
    let four: [f32; 4] = from_fn(|i| (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]));
    (four[0] + four[2]) + (four[1] + four[3])
}

/// Bilinear samples at the taps, under an affine map.
#[inline(always)]
fn warp(grey: &Grid<u8>, [middle, across, down]: [Vec2; 3]) -> Taps {
    let width = grey.size.x as usize;
    let last = (grey.size - 1).as_vec2() - 0.01;
    let offsets = &*OFFSETS;
    let [(columns, rightward), (rows, downward)] = [0, 1].map(|axis| {
        let mut wholes = [0; PADDED];
        let mut parts = [0.0; PADDED];
        let start = middle[axis] - 0.5;
        let across = across[axis];
        let down = down[axis];
        let last = last[axis];
        for i in 0..PADDED {
            (wholes[i], parts[i]) =
                whole_and_part(start + across * offsets[0][i] + down * offsets[1][i], last);
        }
        (wholes, parts)
    });
    let mut quads = [0u32; PADDED];
    for i in 0..TAPS {
        let at = &grey.cells[rows[i] as usize * width + columns[i] as usize..][..width + 2];
        quads[i] = u32::from(u16::from_le_bytes([at[0], at[1]]))
            | u32::from(u16::from_le_bytes([at[width], at[width + 1]])) << 16;
    }
    let mut levels = [0.0; PADDED];
    (0..PADDED).for_each(|i| levels[i] = between_corners(quads[i], rightward[i], downward[i]));
    levels
}

pub(in crate::lumigraph) struct SsimWindow {
    /// The roots of the taps' weights, which sum to 1 on the face. Every other list of taps is multiplied by them.
    roots: Taps,
    mean: f32,
    variance: f32,
    deviations: Taps,
    tolerances: Option<Box<Taps>>,
    /// For each slot's photo, less the touchstone: its mean, its deviations, and their products with the touchstone's.
    misses: [f32; SLOTS],
    errors: [Taps; SLOTS],
    covariances: [f32; SLOTS],
    /// The products of the errors with each other.
    gram: [[f32; SLOTS]; SLOTS],
}

impl SsimWindow {
    pub fn new(scorer: &Scorer, site: &SampleSite) -> Self {
        let photo = &scorer.photos[site.view as usize];
        let bell = &*ROOTS;
        let crop = |grid: &Grid<u8>| -> Taps {
            from_fn(|i| grid[site.pixel.wrapping_add_signed(tap(i).as_ivec2())].into())
        };
        let roots: Taps =
            from_fn(|i| if site.taps >> i & 1 == 1 { bell[i % WINDOW] * bell[i / WINDOW] } else { 0.0 });
        let scale = sum(|i| roots[i] * roots[i]).sqrt().recip();
        let roots = roots.map(|root| root * scale);
        let levels = crop(&photo.grey);
        let mean = sum(|i| roots[i] * roots[i] * levels[i]);
        let deviations: Taps = from_fn(|i| roots[i] * (levels[i] - mean));
        let tolerances =
            photo.tolerances.as_ref().map(crop).map(|levels| Box::new(from_fn(|i| roots[i] * levels[i])));
        let (misses, covariances, gram) = Default::default();
        Self {
            roots,
            mean,
            variance: sum(|i| deviations[i] * deviations[i]),
            deviations,
            tolerances,
            misses,
            errors: [[0.0; PADDED]; SLOTS],
            covariances,
            gram,
        }
    }

    /// Warps a photo into one of the first `used` slots, at the exposure that a rendering would give it.
    pub fn admit(&mut self, scorer: &Scorer, site: &SampleSite, view: u32, [slot, used]: [usize; 2]) {
        let photo = &scorer.photos[view as usize];
        let [middle, right, below] = [glam::Vec3::ZERO, site.steps[0], site.steps[1]]
            .map(|step| photo.visibility.pixel(site.point + step.as_dvec3()).as_vec2());
        let gain = ((scorer.photos[site.view as usize].exposures[1] - photo.exposures[0]) / 2.4).exp();
        admit(self, &photo.grey, [middle, right - middle, below - middle], gain, [slot, used]);
    }

    /// From 0 for a perfect blend to about 1. The weights need not sum to 1.
    #[inline(always)]
    pub fn loss(&self, metric: Metric, weights: &[f32; SLOTS]) -> f32 {
        let total: f32 = weights.iter().sum();
        let weights = weights.map(|weight| weight / total.max(f32::MIN_POSITIVE));
        let dot = |values: &[f32; SLOTS]| (0..SLOTS).map(|slot| weights[slot] * values[slot]).sum::<f32>();
        let mut rows = [0.0; SLOTS];
        for (weight, row) in weights.iter().zip(&self.gram) {
            (0..SLOTS).for_each(|slot| rows[slot] += weight * row[slot]);
        }
        let (miss, error, covariance) = if total > 0.0 {
            (dot(&self.misses), dot(&rows), self.variance + dot(&self.covariances))
        } else {
            (WASH_MISS, self.variance, 0.0)
        };
        match (metric, &self.tolerances) {
            (Metric::Ssim, _) => {
                1.0 - similarity([self.mean, self.mean + miss], error + 2.0 * covariance, covariance)
            }
            (Metric::PerceptualDiff, Some(_)) if total == 0.0 => 1.0,
            (Metric::PerceptualDiff, Some(tolerances)) => {
                let errors = self.errors_of(&weights);
                sum(|i| if errors[i].abs() > tolerances[i] { self.roots[i] * self.roots[i] } else { 0.0 })
            }
            _ => (miss * miss + error).max(0.0).sqrt() / 255.0,
        }
    }

    /// A blend less the touchstone, for weights that sum to 1.
    #[inline(always)]
    fn errors_of(&self, weights: &[f32; SLOTS]) -> Taps {
        let mut errors = [0.0; PADDED];
        for slot in (0..SLOTS).filter(|&slot| weights[slot] > 0.0) {
            (0..PADDED).for_each(|i| {
                errors[i] += weights[slot] * (self.errors[slot][i] + self.roots[i] * self.misses[slot])
            });
        }
        errors
    }

    /// The picture that is scored: each tap's offset and level.
    #[cfg(test)]
    pub fn picture(&self, weights: &[f32; SLOTS]) -> Vec<(glam::IVec2, f32)> {
        let errors = self.errors_of(&weights.map(|weight| weight / weights.iter().sum::<f32>()));
        let level =
            |i: usize| (tap(i).as_ivec2(), self.mean + (self.deviations[i] + errors[i]) / self.roots[i]);
        (0..TAPS).filter(|&i| self.roots[i] > 0.0).map(level).collect()
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn admit(window: &mut SsimWindow, grey: &Grid<u8>, map: [Vec2; 3], gain: f32, slots: [usize; 2]) {
    let [slot, used] = slots;
    let levels = warp(grey, map);
    let roots = &window.roots;
    let mean = sum(|i| roots[i] * roots[i] * levels[i]);
    let mut errors = [0.0; PADDED];
    (0..PADDED).for_each(|i| errors[i] = gain * roots[i] * (levels[i] - mean) - window.deviations[i]);
    // sRGB is a power of the level plus 14.
    window.misses[slot] = gain * (mean + 14.0) - 14.0 - window.mean;
    window.covariances[slot] = sum(|i| errors[i] * window.deviations[i]);
    window.errors[slot] = errors;
    for other in 0..used {
        let product = sum(|i| errors[i] * window.errors[other][i]);
        window.gram[slot][other] = product;
        window.gram[other][slot] = product;
    }
}
