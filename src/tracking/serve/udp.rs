//! Sending datagrams, and Vicon's object stream in them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;

use super::{Transport, unservable};
use crate::tracking::queue::Queue;
use crate::tracking::wire::vicon_udp::{NAME_LENGTH, encode};
use crate::tracking::{Address, Error, Frame};

pub(super) struct Sender {
    socket: UdpSocket,
    address: Address,
    target: SocketAddr,
    queue: Arc<Queue>,
    /// Whether the last datagram left, if there has been one.
    is_working: Option<bool>,
}

impl Sender {
    pub fn new(address: &Address, queue: Arc<Queue>) -> Result<Self, Error> {
        let target = address.destination()?;
        let local: IpAddr = match target.ip() {
            loopback if loopback.is_loopback() => loopback,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0)).map_err(Error::network(address))?;
        socket.set_broadcast(true).map_err(Error::network(address))?;
        Ok(Self { socket, address: address.clone(), target, queue, is_working: None })
    }

    /// Only the first can fail. After that, a pulled cable must not end the show.
    pub fn send(&mut self, datagram: &[u8]) -> Result<(), Error> {
        let outcome = self.socket.send_to(datagram, self.target);
        match (self.is_working.replace(outcome.is_ok()), outcome) {
            (None, Err(cause)) => return Err(Error::network(&self.address)(cause)),
            (Some(true), Err(cause)) => self.queue.notify(format!("cannot send ({cause}); still trying")),
            (Some(false), Ok(_)) => self.queue.notify("sending again"),
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn open_vicon(address: &Address, known: &[Frame], queue: Arc<Queue>) -> Result<Transport, Error> {
    if !known.is_empty() && known.iter().all(|frame| frame.bodies.is_empty()) {
        return Err(unservable(
            address,
            "it has no rigid bodies, and this stream carries nothing else; `track learn` and --rig make bodies \
             of markers",
        ));
    }
    let check_names = |address: &Address, frame: &Frame| {
        frame.bodies.iter().find(|body| body.name.len() > NAME_LENGTH).map_or(Ok(()), |body| {
            let name = &body.name;
            let cause =
                format!("the name `{name}` is longer than the {NAME_LENGTH} bytes that this stream allows");
            Err(unservable(address, cause))
        })
    };
    known.iter().try_for_each(|frame| check_names(address, frame))?;
    let mut sender = Sender::new(address, queue)?;
    Ok(Transport::of_datagrams(address.port, move |frame| {
        check_names(&sender.address, frame)?;
        encode(frame).iter().try_for_each(|datagram| sender.send(datagram))
    }))
}
