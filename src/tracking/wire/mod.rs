//! Wire formats, as pure functions from bytes to frames and back.

pub(super) mod vicon_udp;

/// Vicon measures in millimetres.
const MILLIMETRES: f64 = 1000.0;
