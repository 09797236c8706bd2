//! A frame as it is sent, with ids in place of names.

use glam::{DQuat, DVec3};

use super::Version;
use crate::formats::Malformed;
use crate::formats::bytes::Bytes;
use crate::geometry::Rigid;
use crate::tracking::wire::timecode;

const TRACKED: u16 = 1;
const OCCLUDED: u16 = 1;
const UNLABELED: u16 = 1 << 4;
const MODELS_CHANGED: u16 = 1 << 1;
/// The bytes that follow the last section in 4.x, without the precision time and with it.
const SHORT_TRAILER: usize = 46;
const LONG_TRAILER: usize = 54;

#[derive(Default)]
pub struct RawFrame {
    pub(super) number: i32,
    pub(super) marker_sets: Vec<(String, Vec<DVec3>)>,
    pub(super) other_markers: Vec<DVec3>,
    pub(super) bodies: Vec<RawBody>,
    pub(super) markers: Vec<RawMarker>,
    pub(super) timestamp: Option<f64>,
    pub(super) timecode: Option<String>,
    pub models_changed: bool,
    /// Whether it has kinds of data that are newer than this reader.
    pub has_unknown_sections: bool,
}

pub(super) struct RawBody {
    /// The id of its skeleton or asset, if it has one, and its own.
    pub id: (Option<i32>, i32),
    pub pose: Option<Rigid>,
    pub residual: f64,
}

pub(super) struct RawMarker {
    /// The id of its model and its number in it, from 1; nothing if it is unlabelled.
    pub label: Option<(i32, usize)>,
    pub position: Option<DVec3>,
}

/// A counted section. From 4.1 its size follows the count, and must be right.
fn section<T>(
    bytes: &mut Bytes,
    version: Version,
    least_size: usize,
    item: impl FnMut(&mut Bytes) -> Result<T, Malformed>,
) -> Result<Vec<T>, Malformed> {
    if version < (4, 1) {
        return bytes.list(least_size, item);
    }
    let count = bytes.u32()?;
    let size = bytes.u32()?;
    let mut entries = bytes.section(size as usize)?;
    let items = entries.items(count.into(), least_size, item)?;
    entries.finish().map(|()| items)
}

fn body(bytes: &mut Bytes, version: Version, owner: Option<i32>) -> Result<RawBody, Malformed> {
    let id = bytes.i32()?;
    let position = bytes.single_vector()?;
    let rotation = DQuat::from_vec4(bytes.single_vector()?.extend(bytes.f32()?.into()));
    if version < (3, 0) {
        // Its markers' positions, ids and sizes, which the marker sets repeat.
        bytes.list(20, |bytes| bytes.take(20).map(drop))?;
    }
    let residual = bytes.f32()?.into();
    let is_tracked = if version >= (2, 6) { bytes.u16()? & TRACKED != 0 } else { position != DVec3::ZERO };
    // Motive leaves the flag of a skeleton's bones clear.
    let is_seen = is_tracked || (owner.is_some() && position != DVec3::ZERO);
    let pose =
        Rigid::checked(rotation, position).filter(|_| is_seen && (rotation.length() - 1.0).abs() < 0.01);
    Ok(RawBody { id: (owner, if owner.is_some() { id & 0xffff } else { id }), pose, residual })
}

fn marker(bytes: &mut Bytes, version: Version) -> Result<RawMarker, Malformed> {
    let id = bytes.u32()?;
    let position = bytes.single_vector()?;
    let _size = bytes.f32()?;
    let flags = if version >= (2, 6) { bytes.u16()? } else { 0 };
    if version >= (3, 0) {
        let _residual = bytes.f32()?;
    }
    let label =
        (id >> 16 != 0 && flags & UNLABELED == 0).then_some(((id >> 16) as i32, (id & 0xffff) as usize));
    Ok(RawMarker {
        label,
        position: Some(position).filter(|position| flags & OCCLUDED == 0 && position.is_finite()),
    })
}

/// Whether no section is left. An empty one is as long as the precision time, so length alone cannot always tell. A
/// trailer does not begin with 16 zeros, since its time stamp is among them.
fn is_at_trailer(bytes: &Bytes) -> bool {
    let ahead = bytes.clone().take(16).unwrap_or_default();
    match bytes.left() {
        ..=SHORT_TRAILER => true,
        LONG_TRAILER => ahead != [0; 16],
        _ => false,
    }
}

impl RawFrame {
    pub fn decode(mut payload: Bytes, version: Version) -> Result<Self, Malformed> {
        let bytes = &mut payload;
        let mut frame = Self { number: bytes.i32()?, ..Self::default() };
        frame.marker_sets =
            section(bytes, version, 5, |b| Ok((b.nul_terminated()?, b.list(12, Bytes::single_vector)?)))?;
        frame.other_markers = section(bytes, version, 12, |b| b.single_vector())?;
        frame.bodies = section(bytes, version, 38, |b| body(b, version, None))?;
        let bones = |b: &mut Bytes| b.i32().and_then(|owner| b.list(38, |b| body(b, version, Some(owner))));
        frame.bodies.extend(section(bytes, version, 8, bones)?.into_iter().flatten());
        if version >= (4, 1) {
            let asset =
                |b: &mut Bytes| bones(b).and_then(|bones| b.list(26, |b| marker(b, version)).map(|_| bones));
            frame.bodies.extend(section(bytes, version, 12, asset)?.into_iter().flatten());
        }
        frame.markers = section(bytes, version, 20, |b| marker(b, version))?;
        // Force plates, then other analog devices.
        for _ in [(2, 9), (2, 11)].into_iter().filter(|&since| version >= since) {
            section(bytes, version, 8, |b| {
                b.i32().and_then(|_| b.list(4, |b| b.list(4, Bytes::f32).map(drop)))
            })?;
        }
        // A later version may add sections, which state their sizes.
        while version > (4, 2) && !is_at_trailer(bytes) {
            let _count = bytes.u32()?;
            let size = bytes.u32()?;
            bytes.take(size as usize)?;
            frame.has_unknown_sections |= size > 0;
        }

        if version < (3, 0) {
            let _latency = bytes.f32()?;
        }
        let clock = bytes.u32()?;
        let subframe = bytes.u32()?;
        frame.timecode = (clock != 0).then(|| timecode(&clock.to_be_bytes(), subframe));
        frame.timestamp = match version {
            (2, ..6) => None,
            (2, 6) => Some(f64::from(bytes.f32()?)),
            _ => Some(bytes.f64()?),
        };
        if version >= (3, 0) {
            let _exposure_and_transmission = bytes.take(24)?;
        }
        // The vendor's own samples disagree about which 4.x has the precision time.
        if version >= (4, 0) && bytes.left() == 14 {
            bytes.take(8)?;
        }
        frame.models_changed = version >= (2, 6) && bytes.u16()? & MODELS_CHANGED != 0;
        if bytes.u32()? != 0 || frame.timestamp.is_some_and(|time| !time.is_finite()) {
            return Err(bytes.error("the frame's end is not where it should be"));
        }
        payload.finish().map(|()| frame)
    }
}
