//! Vicon DataStream: packets of typed objects, in both directions.

mod client;
mod host;

pub use client::DataStreamClient;
pub use host::DataStreamHost;

use super::{Put, checked_length};
use crate::formats::Malformed;
use crate::formats::bytes::Bytes;

const MAGIC: [u8; 4] = 0x1a2b_0001_u32.to_le_bytes();
/// The clock in whose ticks the frame period is given.
const TICKS_PER_SECOND: f64 = 135e6;

const STREAM_INFO: u32 = 1;
const SUBJECT_INFO: u32 = 2;
const FRAME_INFO: u32 = 5;
const LABELED: u32 = 6;
const UNLABELED: u32 = 7;
const SEGMENTS: u32 = 9;
const TIMECODE: u32 = 23;
const LATENCY: u32 = 26;
const HEALTH: u32 = 29;
const APPLICATION_INFO: u32 = 37;
const PING: u32 = 42;
const OBJECT_ENUMS: u32 = 100_001;
const REQUEST_FRAME: u32 = 100_002;
const KEEP_ALIVE: u32 = 100_003;
const CONTENTS: u32 = 100_004;
const REQUEST_NEXT_FRAME: u32 = 100_008;

/// The bytes of a marker after its position: a covariance and a trajectory's id.
const MARKER_TAIL: usize = 76;

struct Packet<'a> {
    length: usize,
    objects: Vec<(u32, Bytes<'a>)>,
}

/// The first packet, if all of it has come.
fn first_packet(received: &[u8]) -> Result<Option<Packet<'_>>, Malformed> {
    if received.iter().zip(MAGIC).any(|(&byte, expected)| byte != expected) {
        return Err(Malformed::new("a packet does not begin with DataStream's mark"));
    }
    let mut bytes = Bytes::little_endian(received);
    let Ok(length) = bytes.take(MAGIC.len()).and_then(|_| bytes.u32()) else { return Ok(None) };
    let length = checked_length(length as usize)?;
    let Ok(mut body) = bytes.section(length) else { return Ok(None) };
    let mut objects = Vec::new();
    while body.left() > 0 {
        let kind = body.u32()?;
        let length = body.u32()?;
        objects.push((kind, body.section(length as usize)?));
    }
    Ok(Some(Packet { length: 8 + length, objects }))
}

/// Writes a tag, a length, and what `fill` writes. Packets and objects both have this shape.
fn put_tagged(out: &mut Vec<u8>, tag: u32, fill: impl FnOnce(&mut Vec<u8>)) {
    out.extend([tag, 0].iter().flat_map(|word| word.to_le_bytes()));
    let start = out.len();
    fill(out);
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

fn put_packet(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    put_tagged(out, u32::from_le_bytes(MAGIC), fill);
}

/// A packet of a single object.
fn put_message(out: &mut Vec<u8>, kind: u32, body: &[u8]) {
    put_packet(out, |out| put_tagged(out, kind, |out| out.extend(body)));
}

/// The list of types that a server offers, or that a client wants.
fn put_enums(out: &mut Vec<u8>, kinds: &[u32]) {
    let mut list = Vec::new();
    list.put_u32(kinds.len());
    kinds.iter().for_each(|&kind| list.put_u32(kind as usize));
    put_message(out, OBJECT_ENUMS, &list);
}
