//! How much memory the photos may take.

use crate::gpu::Memory;
use crate::lumigraph::Settings;

/// The shares of a budget. The rest is for the eyes' pictures, the proxy, and on a card for other programs.
const PHOTOS: f64 = 0.47;
const DEPTH_MAPS: f64 = 0.1;
const DETAIL: f64 = 0.15;
const DECODING: f64 = 0.15;
/// What is left of the largest image for rows that a driver pads.
const UNPADDED: f64 = 15.0 / 16.0;
const LEAST_FOR_PHOTOS: f64 = (64 << 20) as f64;

/// How many bytes each kind of resource may take.
#[derive(Clone, Copy)]
pub(in crate::render) struct MemoryBudget {
    /// With their mipmaps.
    pub photos: f64,
    pub depth_maps: f64,
    pub detail: f64,
    /// For photos that are being decoded, in the computer's own memory.
    pub decoding: f64,
}

impl MemoryBudget {
    /// Unless the user has set a limit, what is on a graphics card shares out that card's memory.
    pub fn new(settings: &Settings, memory: Memory) -> Self {
        let on_gpu = if settings.has_memory_limit() || memory.dedicated == 0 {
            settings.memory
        } else {
            memory.dedicated
        };
        let one_image = |share: f64| (share * on_gpu as f64).min(UNPADDED * memory.largest_image as f64);
        Self {
            photos: one_image(PHOTOS),
            depth_maps: one_image(DEPTH_MAPS),
            detail: one_image(DETAIL),
            decoding: DECODING * settings.memory as f64,
        }
    }

    /// Nothing once that would be too little to be of use.
    pub fn halved(self) -> Option<Self> {
        let less = Self {
            photos: self.photos / 2.0,
            depth_maps: self.depth_maps / 2.0,
            detail: self.detail / 2.0,
            ..self
        };
        (less.photos >= LEAST_FOR_PHOTOS).then_some(less)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_follows_the_card_unless_the_user_has_set_one() {
        const GIB: u64 = 1 << 30;
        let photos = |settings: &Settings, dedicated: u64, largest_image: u64| {
            let memory = Memory { dedicated: dedicated * GIB, largest_image: largest_image * GIB };
            (MemoryBudget::new(settings, memory).photos / GIB as f64 * 100.0).round() / 100.0
        };
        let mut settings = Settings::default();
        assert_eq!([0, 1, 24].map(|card| photos(&settings, card, 64)), [0.94, 0.47, 11.28]);
        assert_eq!(photos(&settings, 24, 4), 3.75);
        settings.limit_memory(2 * GIB);
        assert_eq!(photos(&settings, 24, 64), 0.94);
    }
}
