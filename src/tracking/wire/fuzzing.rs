//! The way in for `.fuzz/`, since the wire formats are private.

use std::sync::Arc;

use super::datastream::{DataStreamClient, DataStreamHost};
use super::natnet::{self, Models, RawFrame};
use super::qtm::{QtmClient, QtmHost};
use super::tarsus::{TarsusClient, TarsusHost};
use super::vrpn::VrpnClient;
use super::{Client, Host, Output, Roster, vicon_udp};
use crate::formats::bytes::Bytes;
use crate::tracking::{Assumptions, Frame, Up};

fn hear(mut client: impl Client, mut bytes: &[u8]) {
    let mut output = Output::default();
    while let Ok(Some(length)) = client.receive(bytes, &mut output) {
        bytes = &bytes[length..];
    }
}

fn serve<H: Host>(mut bytes: &[u8]) {
    let frame = Frame::new(1, Some(100.0));
    let mut said = Vec::new();
    let mut host = H::accept(Arc::new(Roster::of(std::slice::from_ref(&frame))), &mut said);
    while let Ok(Some(length)) = host.receive(bytes, &mut said) {
        bytes = &bytes[length..];
        host.send(&frame, &mut said);
    }
}

/// Gives some bytes to every client and server.
pub fn decode_everywhere(bytes: &[u8]) {
    hear(DataStreamClient::new(Assumptions::default()), bytes);
    hear(TarsusClient::new(Assumptions::default()), bytes);
    hear(VrpnClient::new(&[], Assumptions::default(), 0), bytes);
    hear(QtmClient::new(Assumptions::default()), bytes);
    serve::<QtmHost>(bytes);
    serve::<DataStreamHost>(bytes);
    serve::<TarsusHost>(bytes);
    if let Ok((number, bodies)) = vicon_udp::decode(bytes) {
        vicon_udp::Assembler::new(100.0, Up::Z).push(number, bodies).for_each(drop);
    }
    let _ = natnet::decode(bytes);
    for version in [(2, 5), (2, 9), (3, 0), (4, 0), (4, 2), (4, 4)] {
        let models = Models::decode(Bytes::little_endian(bytes), version).unwrap_or_default();
        let _ =
            RawFrame::decode(Bytes::little_endian(bytes), version).map(|raw| models.name(raw, None, Up::Y));
    }
}
