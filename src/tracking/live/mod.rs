//! The clients: they move bytes between sockets and [`wire`](super::wire) formats.

mod vicon_udp;

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

use super::queue::Queue;
use super::worker::Worker;
use super::{Address, Error, Protocol, StreamOptions};

/// The largest UDP datagram.
const DATAGRAM: usize = 65_536;

/// Starts the client for an address. Returns that address with its real port.
pub(super) fn start(
    address: &Address,
    options: StreamOptions,
    queue: Arc<Queue>,
) -> Result<(Address, Worker), Error> {
    let Protocol::ViconUdp = address.protocol;
    let socket = listen(address.resolve()?).map_err(Error::network(address))?;
    let address =
        Address { port: socket.local_addr().map_err(Error::network(address))?.port(), ..address.clone() };
    let bound = address.clone();
    let worker = Worker::spawn(async move {
        queue.end(
            vicon_udp::receive(socket, &address, options, &queue).await.map_err(Error::network(&address)),
        );
        Ok(())
    })?;
    Ok((bound, worker))
}

/// A UDP socket with room for bursts.
fn listen(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    // Some systems refuse a size over their limit instead of capping it; their default will have to do.
    let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20);
    Ok(socket)
}
