//! Between sRGB levels and linear light.

/// From 0 to 1.
pub(crate) fn linear_light(level: u8) -> f32 {
    let share = f32::from(level) / 255.0;
    if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) }
}

/// The nearest to a light from 0 to 1.
pub(crate) fn srgb_level(light: f32) -> u8 {
    let share = if light <= 0.0031308 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    (255.0 * share).round() as u8
}
