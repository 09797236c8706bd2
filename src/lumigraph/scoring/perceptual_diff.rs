//! Yee's PerceptualDiff (2004) on luminance, at its default settings: 45° across, gamma 2.2, white at 100 cd/m².
//!
//! Adaptation and masking are the touchstone's alone, so that one map of thresholds serves every blend.

use crate::geometry::Grid;

const DEGREES: f32 = 47.4654;
const BANDS: usize = 6;

/// Ward Larson's threshold against the luminance that the eye is adapted to.
fn threshold(adaptation: f32) -> f32 {
    10f32.powf(match adaptation.log10() {
        ..-3.94 => -2.86,
        x @ ..-1.44 => (0.405 * x + 1.6).powf(2.18) - 2.86,
        x @ ..-0.0184 => x - 0.395,
        x @ ..1.9 => (0.249 * x + 0.65).powf(2.7) - 0.72,
        x => x - 1.255,
    })
}

/// Barten's contrast sensitivity at a luminance, for any frequency in cycles a degree.
fn sensitivity(luminance: f32) -> impl Fn(f32) -> f32 {
    let a = 440.0 * (1.0 + 0.7 / luminance).powf(-0.2);
    let b = 0.3 * (1.0 + 100.0 / luminance).powf(0.15);
    move |frequency| {
        let decay = (-b * frequency).exp();
        a * frequency * (decay * (decay + 0.06)).sqrt()
    }
}

/// How many times a pattern of this contrast raises the threshold of seeing, after Daly (1993).
fn masking(contrast: f32) -> f32 {
    (1.0 + (0.0153 * (392.498 * contrast).powf(0.7)).powi(4)).sqrt().sqrt()
}

/// For each pixel, the largest change of its level that passes.
pub(super) fn tolerances(grey: &Grid<u8>) -> Grid<u8> {
    let luminances: [f32; 256] = std::array::from_fn(|level| 100.0 * (level as f32 / 255.0).powf(2.2));
    let blur = |finer: &Grid<f32>| Some(finer.blurred(&[0.05, 0.25, 0.4, 0.25, 0.05]));
    let pyramid: Vec<_> =
        std::iter::successors(Some(grey.map(|&level| luminances[usize::from(level)])), blur)
            .take(BANDS + 2)
            .collect();
    let frequencies: [f32; BANDS] =
        std::array::from_fn(|band| grey.size.x as f32 / DEGREES / (2 << band) as f32);
    let dullness =
        frequencies.map(|frequency| sensitivity(100.0)(3.248) / sensitivity(100.0)(frequency).max(1e-9));
    Grid::from_fn(grey.size, |cell| {
        let adaptation = pyramid[BANDS][cell].max(1e-5);
        let sensitivity = sensitivity(adaptation);
        let mut raised = 0.0;
        let mut total = 0.0;
        for band in 0..BANDS {
            let contrast =
                (pyramid[band][cell] - pyramid[band + 1][cell]).abs() / pyramid[band + 2][cell].max(1e-5);
            raised += contrast * dullness[band] * masking(contrast * sensitivity(frequencies[band]));
            total += contrast;
        }
        let brightest =
            pyramid[0][cell] + (raised / total.max(1e-5)).clamp(1.0, 10.0) * threshold(adaptation);
        (255.0 * (brightest / 100.0).powf(1.0 / 2.2) - f32::from(grey[cell])).round() as u8
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curves_have_their_published_values_and_texture_hides_a_change() {
        let found = [
            threshold(1.0),
            threshold(10.0),
            threshold(100.0),
            sensitivity(100.0)(3.248),
            sensitivity(10.0)(10.0),
            masking(1.0),
            masking(10.0),
        ];
        let expected = [0.391302, 1.071902, 5.559043, 525.1536, 137.2591, 1.189725, 5.018212];
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found / expected - 1.0).abs() < 1e-4),
            "{found:?}"
        );
        let half_striped = Grid::from_fn(glam::UVec2::new(400, 40), |cell| {
            if cell.x < 200 { 120 } else { 80 + 80 * (cell.x / 2 % 2) as u8 }
        });
        let tolerances = tolerances(&half_striped);
        assert!(tolerances[glam::UVec2::new(300, 20)] > 3 * tolerances[glam::UVec2::new(100, 20)]);
    }
}
