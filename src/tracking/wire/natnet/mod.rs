//! OptiTrack NatNet 2.5 to 4.x: one message a datagram.
//!
//! A frame does not state its version, and read as another it can give plausible nonsense. So every frame must
//! end exactly where its version says.

mod frame;
mod models;
mod settings;

use std::net::Ipv4Addr;

pub use frame::RawFrame;
pub use models::Models;
pub use settings::{Inquiry, Settings};

use crate::formats::Malformed;
use crate::formats::bytes::Bytes;

const CONNECT: u16 = 0;
const SERVER_INFO: u16 = 1;
const REQUEST: u16 = 2;
const RESPONSE: u16 = 3;
const REQUEST_MODELS: u16 = 4;
const MODELS: u16 = 5;
const FRAME: u16 = 7;
const KEEP_ALIVE: u16 = 10;
const NOT_UNDERSTOOD: u16 = 100;

/// Major and minor.
pub type Version = (u8, u8);

pub const OLDEST: Version = (2, 5);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ServerInfo {
    pub version: Version,
    pub data_port: u16,
    /// Nothing for unicast. Before 3.0 the server does not say, and this is Motive's default.
    pub group: Option<Ipv4Addr>,
}

pub enum Message<'a> {
    ServerInfo(ServerInfo),
    /// The value that a request asked for.
    Reply([u8; 4]),
    NotUnderstood,
    /// To be read once the version is known.
    Models(Bytes<'a>),
    Frame(Bytes<'a>),
    Other,
}

pub fn decode(datagram: &[u8]) -> Result<Message<'_>, Malformed> {
    let mut bytes = Bytes::little_endian(datagram);
    let id = bytes.u16()?;
    let length = bytes.u16()?;
    let mut payload = bytes.section(length.into())?;
    Ok(match id {
        SERVER_INFO => {
            let _name_and_version = payload.take(260)?;
            let version = payload.take(4)?;
            let mut info = ServerInfo {
                version: (version[0], version[1]),
                data_port: 1511,
                group: Some(Ipv4Addr::new(239, 255, 42, 99)),
            };
            if payload.left() >= 15 {
                let _clock = payload.u64()?;
                let port = payload.u16()?;
                let is_multicast = payload.u8()?;
                let group = payload.u32()?;
                info.data_port = port;
                info.group = Some(Ipv4Addr::from(group.to_le_bytes()))
                    .filter(|group| is_multicast != 0 && group.is_multicast());
            }
            Message::ServerInfo(info)
        }
        RESPONSE if length == 4 => Message::Reply(payload.u32()?.to_le_bytes()),
        MODELS => Message::Models(payload),
        FRAME => Message::Frame(payload),
        NOT_UNDERSTOOD => Message::NotUnderstood,
        0..=20 => Message::Other,
        _ => return Err(Malformed::new("it is no NatNet message")),
    })
}

fn encode(id: u16, payload: &[u8]) -> Vec<u8> {
    [&id.to_le_bytes(), &(payload.len() as u16).to_le_bytes(), payload].concat()
}

pub fn connect() -> Vec<u8> {
    let mut payload = b"Vergence".to_vec();
    payload.resize(256, 0);
    encode(CONNECT, &[&payload[..], &[4, 2, 0, 0], &[4, 2, 0, 0]].concat())
}

pub fn request_models() -> Vec<u8> {
    encode(REQUEST_MODELS, &[])
}

pub fn keep_alive() -> Vec<u8> {
    encode(KEEP_ALIVE, &[])
}
