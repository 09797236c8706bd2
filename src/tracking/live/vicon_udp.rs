use std::io;
use std::time::Duration;

use tokio::net::UdpSocket;
use tokio::time::timeout;

use super::{DATAGRAM, SILENCE};
use crate::tracking::feed::Feed;
use crate::tracking::wire::vicon_udp::{Assembler, decode};
use crate::tracking::{Address, Assumptions, Up};

/// Vicon's default, since the stream does not say.
const USUAL_RATE: f64 = 100.0;
/// The datagrams of one frame come closer together than this.
const FRAME_GAP: Duration = Duration::from_millis(4);

pub(super) async fn receive(
    socket: std::net::UdpSocket,
    address: &Address,
    assumed: Assumptions,
    feed: &mut Feed,
) -> io::Result<()> {
    let socket = UdpSocket::from_std(socket)?;
    if assumed.rate.is_none() {
        feed.notify(format!(
            "this stream does not state its rate; taking it to be {USUAL_RATE} Hz (--rate sets it)"
        ));
    }
    let mut assembler = Assembler::new(assumed.rate.unwrap_or(USUAL_RATE), assumed.up.unwrap_or(Up::Z));
    let mut buffer = vec![0; DATAGRAM];
    let mut told_of_silence = false;
    loop {
        match timeout(if assembler.is_pending() { FRAME_GAP } else { SILENCE }, socket.recv_from(&mut buffer))
            .await
        {
            Ok(received) => {
                let (length, sender) = received?;
                told_of_silence = false;
                match decode(&buffer[..length]) {
                    Ok((number, bodies)) => assembler.push(number, bodies).for_each(|frame| feed.push(frame)),
                    Err(cause) => {
                        feed.count_stray(|| format!("skipped a stray datagram from {sender} ({cause})"))
                    }
                }
            }
            Err(_) => match assembler.flush() {
                Some(frame) => feed.push(frame),
                None if std::mem::replace(&mut told_of_silence, true) => {}
                None => feed.notify(format!(
                    "nothing is arriving at {address}; point Tracker's UDP Object Stream at it"
                )),
            },
        }
    }
}
