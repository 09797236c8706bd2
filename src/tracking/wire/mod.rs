//! Wire formats. Nothing here touches a socket or a clock: bytes go in, and frames and bytes come out.

pub(super) mod datastream;
pub(super) mod freed;
#[cfg(fuzzing)]
pub(super) mod fuzzing;
pub(super) mod natnet;
pub(super) mod qtm;
pub(super) mod tarsus;
#[cfg(test)]
mod tests;
pub(super) mod vicon_udp;
pub(super) mod vrpn;

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;

use super::{Frame, Up};
use crate::formats::Malformed;

/// Vicon and Qualisys measure in millimetres.
const MILLIMETRES: f64 = 1000.0;
/// The longest message of any protocol over TCP.
const LONGEST_MESSAGE: usize = 16 << 20;

/// What a client has for its socket and for its reader.
#[derive(Default)]
pub(super) struct Output {
    pub bytes: Vec<u8>,
    pub frames: Vec<Frame>,
    pub notices: Vec<String>,
}

/// The client's side of one TCP connection.
pub(super) trait Client: Send {
    /// The protocol's name, for messages.
    const NAME: &str;

    /// What it says first.
    fn greeting(&self) -> Vec<u8>;

    /// Takes the first message of `received`, and returns its length, or nothing if it has not all come.
    fn receive(&mut self, received: &[u8], output: &mut Output) -> Result<Option<usize>, Malformed>;

    /// Whether the server has shown that it speaks this protocol.
    fn is_greeted(&self) -> bool;

    /// What to send once a second, which a living server answers.
    fn probe(&mut self, output: &mut Output);

    /// Called when all that has come is taken, and again as the `silence` grows.
    fn rest(&mut self, _silence: Duration, _output: &mut Output) {}

    /// Whether silence means that the server has stalled.
    fn expects_answers(&self) -> bool {
        true
    }
}

/// The server's side of one TCP connection.
pub(super) trait Host: Send + 'static {
    /// Also writes what the server says first.
    fn accept(roster: Arc<Roster>, out: &mut Vec<u8>) -> Self;

    /// Takes the first message of `received`, and returns its length, or nothing if it has not all come.
    fn receive(&mut self, received: &[u8], out: &mut Vec<u8>) -> Result<Option<usize>, Malformed>;

    fn demand(&self) -> Demand;

    fn send(&mut self, frame: &Frame, out: &mut Vec<u8>);

    /// What to send when there has been nothing else for a moment.
    fn keep_alive(&self, _out: &mut Vec<u8>) {}
}

/// Which frames a client has asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Demand {
    None,
    Newest,
    Every,
}

impl Demand {
    fn after_a_frame(self) -> Self {
        if self == Self::Every { self } else { Self::None }
    }
}

/// All that appears anywhere in a take, which a server announces before the first frame.
#[derive(Clone, Default)]
pub(super) struct Roster {
    pub bodies: IndexSet<Arc<str>>,
    pub markers: IndexSet<Arc<str>>,
    pub rate: f64,
    pub up: Up,
}

impl Roster {
    pub fn of(frames: &[Frame]) -> Self {
        Self {
            bodies: frames.iter().flat_map(|frame| &frame.bodies).map(|body| body.name.clone()).collect(),
            markers: frames
                .iter()
                .flat_map(|frame| &frame.markers)
                .map(|marker| marker.name.clone())
                .collect(),
            rate: frames.iter().find_map(|frame| frame.rate).unwrap_or_default(),
            up: frames.first().map(|frame| frame.up).unwrap_or_default(),
        }
    }

    pub fn covers(&self, frame: &Frame) -> bool {
        frame.bodies.iter().all(|body| self.bodies.contains(&body.name))
            && frame.markers.iter().all(|marker| self.markers.contains(&marker.name))
    }
}

/// Refuses a length over the limit before anything waits for that much.
fn checked_length(length: usize) -> Result<usize, Malformed> {
    if length > LONGEST_MESSAGE {
        return Err(Malformed(format!("a message of {length} bytes is over the limit of {LONGEST_MESSAGE}")));
    }
    Ok(length)
}

/// Appends little-endian values.
trait Put {
    fn put_u32(&mut self, value: usize);
    fn put_f64s(&mut self, values: &[f64]);
    fn put_text(&mut self, text: &str);
}

impl Put for Vec<u8> {
    fn put_u32(&mut self, value: usize) {
        self.extend((value as u32).to_le_bytes());
    }

    fn put_f64s(&mut self, values: &[f64]) {
        values.iter().for_each(|value| self.extend(value.to_le_bytes()));
    }

    fn put_text(&mut self, text: &str) {
        self.put_u32(text.len());
        self.extend(text.as_bytes());
    }
}

/// From hours, minutes, seconds and frames.
fn timecode(clock: &[u8], subframe: u32) -> String {
    format!("{:02}:{:02}:{:02}:{:02}.{subframe}", clock[0], clock[1], clock[2], clock[3])
}
