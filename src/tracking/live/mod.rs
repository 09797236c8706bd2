//! The clients: they move bytes between sockets and [`wire`](super::wire) formats.

mod natnet;
mod tcp;
mod vicon_udp;

use std::io;
use std::net::UdpSocket;
use std::time::Duration;

use super::feed::Feed;
use super::wire::datastream::DataStreamClient;
use super::wire::qtm::QtmClient;
use super::wire::tarsus::TarsusClient;
use super::wire::vrpn::VrpnClient;
use super::worker::Worker;
use super::{Address, Assumptions, Error, Protocol};

/// The largest UDP datagram.
const DATAGRAM: usize = 65_536;
/// A server that has said nothing for this long, though asked, is taken to be gone.
const SILENCE: Duration = Duration::from_secs(3);
/// How often a server is asked.
const PROBE_PERIOD: Duration = Duration::from_secs(1);
/// How often a client looks at the clock.
const TICK: Duration = Duration::from_millis(100);

/// Starts the client for an address. Returns that address with its real port.
pub(super) fn start(
    address: &Address,
    assumed: Assumptions,
    mut feed: Feed,
) -> Result<(Address, Worker), Error> {
    if address.protocol == Protocol::FreeD {
        let cause = "FreeD is only sent, with `track serve --as`".into();
        return Err(Error::BadAddress { text: address.to_string(), cause });
    }
    let mut address = address.clone();
    let target =
        if address.protocol == Protocol::ViconUdp { address.resolve()? } else { address.destination()? };
    let listener =
        (address.protocol == Protocol::ViconUdp).then(|| UdpSocket::bind(target).and_then(with_room));
    let listener = listener.transpose().map_err(Error::network(&address))?;
    if let Some(socket) = &listener {
        address.port = socket.local_addr().map_err(Error::network(&address))?.port();
    }
    let bound = address.clone();
    let worker = Worker::spawn(async move {
        let feed = &mut feed;
        let outcome = match (listener, address.protocol) {
            (Some(socket), _) => {
                vicon_udp::receive(socket, &address, assumed, feed).await.map_err(|error| error.to_string())
            }
            (None, Protocol::NatNet) => natnet::receive(target, assumed, feed).await,
            (None, Protocol::Tarsus) => tcp::receive(target, |_| TarsusClient::new(assumed), feed).await,
            (None, Protocol::Qtm) => tcp::receive(target, |_| QtmClient::new(assumed), feed).await,
            (None, Protocol::Vrpn) => {
                tcp::receive(target, |count| VrpnClient::new(&address.devices, assumed, count), feed).await
            }
            (None, _) => tcp::receive(target, |_| DataStreamClient::new(assumed), feed).await,
        };
        feed.end(outcome.map_err(|cause| Error::Server { address, cause }));
        Ok(())
    })?;
    Ok((bound, worker))
}

/// Readies a socket for `tokio`, with room for bursts.
fn with_room(socket: UdpSocket) -> io::Result<UdpSocket> {
    socket.set_nonblocking(true)?;
    // Some systems refuse a size over their limit instead of capping it; their default will have to do.
    let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20);
    Ok(socket)
}
