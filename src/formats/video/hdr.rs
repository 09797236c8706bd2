//! High-dynamic-range video to sRGB, as ITU-R BT.2100 defines it and BT.2408 maps it.
//!
//! Versions and builds of ffmpeg differ in which of their filters can do this, and in what comes out.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use crate::geometry::srgb_level;

/// The brightness of white paper, and of the display that HLG is graded on, in cd/m².
const REFERENCE_WHITE: f32 = 203.0;
const HLG_PEAK: f32 = 1000.0;
/// Above this share of white, highlights are compressed.
const KNEE: f32 = 0.85;
const LUMINANCE: Vec3 = Vec3::new(0.2627, 0.678, 0.0593);
const SRGB_FROM_BT2020: Mat3 =
    Mat3::from_cols_array(&[1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187]);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Transfer {
    /// Hybrid log-gamma, which phones record.
    Hlg,
    /// The perceptual quantizer of HDR10.
    Pq,
}

impl Transfer {
    /// By ffprobe's name.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "arib-std-b67" => Some(Self::Hlg),
            "smpte2084" => Some(Self::Pq),
            _ => None,
        }
    }

    /// Scene light from 0 to 1 for HLG, and cd/m² for PQ.
    fn light(self, signal: f32) -> f32 {
        match self {
            Self::Hlg if signal <= 0.5 => signal * signal / 3.0,
            Self::Hlg => (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0,
            Self::Pq => {
                let root = signal.powf(1.0 / 78.843_75);
                1e4 * ((root - 0.835_937_5).max(0.0) / (18.851_563 - 18.6875 * root)).powf(1.0 / 0.159_301_76)
            }
        }
    }

    /// Takes pixels of three big-endian 16-bit signals to 8-bit ones.
    pub fn to_srgb(self, signals: &[u8]) -> Vec<u8> {
        const STEPS: u16 = 1 << 12;
        let lights: Vec<f32> =
            (0..STEPS).map(|step| self.light(f32::from(step) / f32::from(STEPS - 1))).collect();
        let convert = |pixel: &[u8; 6]| {
            let channel =
                |at: usize| lights[usize::from(u16::from_be_bytes([pixel[at], pixel[at + 1]]) >> 4)];
            let mut light = Vec3::new(channel(0), channel(2), channel(4));
            if self == Self::Hlg {
                light *= HLG_PEAK * light.dot(LUMINANCE).powf(0.2);
            }
            let colour = (SRGB_FROM_BT2020 * light / REFERENCE_WHITE).max(Vec3::ZERO);
            // All channels are scaled alike, which keeps the hue.
            let brightest = colour.max_element().max(KNEE);
            let excess = (brightest - KNEE) / (1.0 - KNEE);
            let compressed = KNEE + (1.0 - KNEE) * excess / (1.0 + excess);
            (colour * compressed / brightest).to_array().map(srgb_level)
        };
        signals.as_chunks().0.par_iter().map(convert).collect::<Vec<_>>().into_flattened()
    }
}
