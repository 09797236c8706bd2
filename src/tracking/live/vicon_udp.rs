use std::io;
use std::time::Duration;

use tokio::net::UdpSocket;
use tokio::time::timeout;

use super::DATAGRAM;
use crate::tracking::queue::Queue;
use crate::tracking::wire::vicon_udp::{Assembler, decode};
use crate::tracking::{Address, StreamOptions};

/// Vicon's default, since the stream does not say.
const USUAL_RATE: f64 = 100.0;
/// The datagrams of one frame come closer together than this.
const FRAME_GAP: Duration = Duration::from_millis(4);
const SILENCE: Duration = Duration::from_secs(3);

pub(super) async fn receive(
    socket: std::net::UdpSocket,
    address: &Address,
    options: StreamOptions,
    queue: &Queue,
) -> io::Result<()> {
    let socket = UdpSocket::from_std(socket)?;
    if options.rate.is_none() {
        queue.notify(format!(
            "this stream does not state its rate; taking it to be {USUAL_RATE} Hz (--rate sets it)"
        ));
    }
    let mut assembler = Assembler::new(options.rate.unwrap_or(USUAL_RATE));
    let (mut buffer, mut told_of_silence) = (vec![0; DATAGRAM], false);
    loop {
        match timeout(if assembler.is_pending() { FRAME_GAP } else { SILENCE }, socket.recv_from(&mut buffer))
            .await
        {
            Ok(received) => {
                let (length, sender) = received?;
                told_of_silence = false;
                match decode(&buffer[..length]) {
                    Ok((number, bodies)) => {
                        assembler.push(number, bodies).for_each(|frame| queue.push(frame))
                    }
                    Err(cause) => {
                        queue.count_stray(|| format!("skipped a stray datagram from {sender} ({cause})"))
                    }
                }
            }
            Err(_) => match assembler.flush() {
                Some(frame) => queue.push(frame),
                None if std::mem::replace(&mut told_of_silence, true) => {}
                None => queue.notify(format!(
                    "nothing is arriving at {address}; point Tracker's UDP Object Stream at it"
                )),
            },
        }
    }
}
