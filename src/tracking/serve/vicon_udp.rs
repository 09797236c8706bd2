use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};

use super::{Replay, play};
use crate::tracking::wire::vicon_udp::{NAME_LENGTH, encode};
use crate::tracking::worker::Worker;
use crate::tracking::{Address, Error, Take};

pub(super) fn start(take: Take, address: &Address, replay: Replay) -> Result<Worker, Error> {
    let refuse = |cause: String| Err(Error::Unservable { address: address.clone(), cause });
    let mut bodies = take.frames.iter().flat_map(|frame| &frame.bodies).peekable();
    if bodies.peek().is_none() {
        return refuse(
            "it has no rigid bodies, and this stream carries nothing else; `track learn` and --rig make \
             bodies of markers"
                .into(),
        );
    }
    if let Some(body) = bodies.find(|body| body.name.len() > NAME_LENGTH) {
        return refuse(format!(
            "the name `{}` is longer than the {NAME_LENGTH} bytes that this stream allows",
            body.name
        ));
    }
    let target = address.destination()?;
    let local: IpAddr = match target.ip() {
        loopback if loopback.is_loopback() => loopback,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((local, 0)).map_err(Error::network(address))?;
    socket.set_broadcast(true).map_err(Error::network(address))?;
    let address = address.clone();
    Worker::spawn(async move {
        let send =
            |datagram: &Vec<u8>| socket.send_to(datagram, target).map(drop).map_err(Error::network(&address));
        play(&take, replay, |frame| encode(&frame).iter().try_for_each(send)).await
    })
}
