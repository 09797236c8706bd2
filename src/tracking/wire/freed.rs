//! FreeD's message D1, which gives a camera's position and orientation.
//!
//! The layout is that of Vinten Radamec's Free-d installation manual, and agrees with the default protocol of
//! Unreal Engine's Live Link FreeD plugin. All values are big-endian, with 24 bits in two's complement.

use glam::DVec3;

use crate::tracking::PanTiltRoll;

const POSITION_MESSAGE: u8 = 0xd1;
const STEPS_A_DEGREE: f64 = 32_768.0;
const STEPS_A_METRE: f64 = 64_000.0;
const CHECKSUM_BASE: u8 = 0x40;

/// The position has z up. Nothing if it is more than 131 m from the origin. Zoom and focus are sent as 0.
pub fn encode(camera_id: u8, heading: PanTiltRoll, position: DVec3) -> Option<[u8; 29]> {
    let angles = DVec3::new(heading.pan, heading.tilt, heading.roll) * STEPS_A_DEGREE;
    let values = [angles, position * STEPS_A_METRE].map(|values| values.round().to_array());
    let mut message = [0; 29];
    message[0] = POSITION_MESSAGE;
    message[1] = camera_id;
    for (field, &value) in message[2..].chunks_mut(3).zip(values.as_flattened()) {
        let value = (value.abs() < f64::from(1 << 23)).then_some(value as i32)?;
        field.copy_from_slice(&value.to_be_bytes()[1..]);
    }
    message[28] = message.iter().fold(CHECKSUM_BASE, |rest, &byte| rest.wrapping_sub(byte));
    Some(message)
}
