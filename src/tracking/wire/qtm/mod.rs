//! The real-time protocol of Qualisys Track Manager, on its little-endian port.
//!
//! Every packet begins with its size and its kind. Commands and their answers are text. A frame is a packet of
//! components, in the order of the names that the XML parameters list. What is lost is sent as NaN.

mod client;
mod host;

pub use client::QtmClient;
pub use host::QtmHost;

use super::{Put, checked_length};
use crate::formats::Malformed;
use crate::formats::bytes::Bytes;

const ERROR: u32 = 0;
const COMMAND: u32 = 1;
const XML: u32 = 2;
const DATA: u32 = 3;
const NO_MORE_DATA: u32 = 4;
const EVENT: u32 = 6;
const LAST_KIND: u32 = 9;

const MARKERS: u32 = 1;
const UNLABELED: u32 = 2;
const BODIES: u32 = 5;
const MARKERS_WITH_RESIDUALS: u32 = 9;
const BODIES_WITH_RESIDUALS: u32 = 11;
const TIMECODES: u32 = 17;

const SMPTE: u32 = 0;
/// The first bit of the hours, minutes, seconds and frames in an SMPTE timecode, and the bit after the last.
const SMPTE_FIELDS: [u32; 5] = [0, 5, 11, 17, 22];

const GREETING: &str = "QTM RT Interface connected";
/// That of QTM 2019, which later ones also speak.
const VERSION: &str = "1.19";
const HEADER: usize = 8;

/// A packet, or a component of one.
struct Packet<'a> {
    length: usize,
    kind: u32,
    content: Bytes<'a>,
}

impl Packet<'_> {
    fn text(mut self) -> Result<String, Malformed> {
        self.content.take(self.length - HEADER).map(crate::formats::bytes::padded_name)
    }
}

/// Nothing if it has not all come.
fn first_packet(received: &[u8]) -> Result<Option<Packet<'_>>, Malformed> {
    let mut bytes = Bytes::little_endian(received);
    let (Ok(length), Ok(kind)) = (bytes.u32(), bytes.u32()) else { return Ok(None) };
    let length = checked_length(length as usize)?;
    if length < HEADER || kind > LAST_KIND {
        return Err(Malformed::new("a packet is of no kind that the protocol has"));
    }
    Ok(bytes.section(length - HEADER).ok().map(|content| Packet { length, kind, content }))
}

/// A packet or a component.
fn put_packet(out: &mut Vec<u8>, kind: u32, fill: impl FnOnce(&mut Vec<u8>)) {
    let mut content = Vec::new();
    fill(&mut content);
    out.put_u32(HEADER + content.len());
    out.extend(kind.to_le_bytes());
    out.extend(content);
}

fn put_text(out: &mut Vec<u8>, kind: u32, text: &str) {
    put_packet(out, kind, |content| content.extend(text.bytes().chain([0])));
}
