//! Stand-ins for tracking servers, on loopback.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream, UdpSocket};
use std::thread;
use std::time::Duration;

use vergence::tracking::{Backlog, Error, Event, Frame, Stream, StreamOptions};

/// Runs `serve` on each connection, with its number from 0. Returns `127.0.0.1:PORT`.
pub fn tcp(serve: impl Fn(usize, TcpStream) + Clone + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for (number, socket) in listener.incoming().enumerate() {
            let serve = serve.clone();
            thread::spawn(move || serve(number, socket.unwrap()));
        }
    });
    address
}

/// Says `bytes`, and then nothing, until the client leaves.
pub fn say(mut socket: TcpStream, bytes: &[u8]) {
    let _ = socket.write_all(bytes);
    let _ = socket.read_to_end(&mut Vec::new());
}

pub fn recording(bytes: Vec<u8>) -> String {
    tcp(move |_, socket| say(socket, &bytes))
}

/// A NatNet server that sends its frames when first asked for its models. It runs at 120 Hz, and knows no other
/// setting.
pub fn natnet(info: Vec<u8>, models: Vec<u8>, frames: Vec<Vec<u8>>, multicast: bool) -> String {
    natnet_with_settings(info, models, frames, multicast, vec![("FrameRate", 120f32.to_le_bytes())])
}

pub fn natnet_with_settings(
    mut info: Vec<u8>,
    models: Vec<u8>,
    mut frames: Vec<Vec<u8>>,
    multicast: bool,
    settings: Vec<(&'static str, [u8; 4])>,
) -> String {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    let data_port = crate::harness::free_udp_port();
    // The group is served on the loopback interface with no hops, so nothing leaves this machine.
    socket2::SockRef::from(&socket).set_multicast_if_v4(&Ipv4Addr::LOCALHOST).unwrap();
    socket.set_multicast_ttl_v4(0).unwrap();
    if let Some(connection) = info.get_mut(276..279) {
        connection.copy_from_slice(&[&data_port.to_le_bytes()[..], &[multicast.into()]].concat());
    }
    thread::spawn(move || {
        let mut request = [0; 512];
        while let Ok((_, client)) = socket.recv_from(&mut request) {
            let reply = |bytes: &[u8]| drop(socket.send_to(bytes, client));
            match request[0] {
                0 => reply(&info),
                2 => match settings.iter().find(|(name, _)| request[4..].starts_with(name.as_bytes())) {
                    Some((_, value)) => reply(&[[3, 0, 4, 0], *value].concat()),
                    None => reply(&[100, 0, 0, 0]),
                },
                4 => {
                    reply(&models);
                    for frame in frames.drain(..) {
                        socket
                            .send_to(
                                &frame,
                                if multicast { ([239, 255, 42, 99], data_port).into() } else { client },
                            )
                            .unwrap();
                        thread::sleep(Duration::from_millis(2));
                    }
                }
                _ => {}
            }
        }
    });
    format!("natnet://{address}")
}

pub fn open(url: &str) -> Stream {
    let mut options = StreamOptions::default();
    options.backlog = Backlog::All;
    Stream::open(&url.parse().unwrap(), options).unwrap()
}

pub fn next_frame(stream: &Stream) -> Result<Frame, Error> {
    loop {
        if let Event::Frame(frame) = stream.next(Duration::from_secs(60))?.expect("a frame, within a minute")
        {
            return Ok(frame);
        }
    }
}

pub fn frames(url: &str, count: usize) -> Vec<Frame> {
    let stream = open(url);
    (0..count).map(|_| next_frame(&stream).unwrap()).collect()
}
