//! How much a page gives up for its size.

use std::fmt;

#[derive(Clone, Copy, Debug)]
pub(super) struct Compression {
    /// JPEG's, from 1 to 100.
    pub quality: u8,
    /// The share of the photos' pixels that is kept.
    pub keep: f64,
    /// The sides of the photos and of the depth maps, as shares of the whole ones'.
    pub photo_scale: f64,
    pub depth_scale: f64,
    /// From one level of a depth map to the next, as a share of the inverse depth and the subject's together.
    pub depth_step: f64,
}

impl Compression {
    /// Settings that make a page ever smaller, and give up first what is missed least. None keeps more than `keep`.
    pub fn ladder(keep: Option<f64>) -> Vec<Self> {
        const RUNGS: u32 = 32;
        let rung = |index: u32| {
            let effort = f64::from(index) / f64::from(RUNGS - 1);
            // A value that goes from `first` to `last` by equal ratios, over a part of the ladder.
            let ramp = |first: f64, last: f64, [from, to]: [f64; 2]| {
                first * (last / first).powf(((effort - from) / (to - from)).clamp(0.0, 1.0))
            };
            // Dropping only a little would not be worth the wait for a ranking.
            let own_keep =
                if effort < 0.33 { 1.0 } else { (100.0 * ramp(0.8, 0.1, [0.33, 0.95])).round() / 100.0 };
            let keep = keep.unwrap_or(1.0);
            Self {
                quality: (100.0 - ramp(12.0, 42.0, [0.0, 0.4]) - ramp(1.0, 20.0, [0.5, 1.0])).round() as u8
                    + 1,
                keep: own_keep.min(keep),
                photo_scale: ramp(1.0, 0.3, [0.55, 1.0]),
                // Depth maps are not trimmed, so they would be most of a page that keeps little.
                depth_scale: ramp(1.0, 0.12, [0.0, 1.0]).min(keep.powf(0.35)),
                depth_step: ramp(0.0045, 0.01, [0.0, 0.5]),
            }
        };
        (0..RUNGS).map(rung).collect()
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [keep, photos, depths] =
            [self.keep, self.photo_scale, self.depth_scale].map(|share| (100.0 * share).round());
        write!(
            out,
            "{keep}% of the photos' pixels are kept, at JPEG quality {} and {photos}% of their side; depth maps have \
             {depths}% of theirs",
            self.quality
        )
    }
}
