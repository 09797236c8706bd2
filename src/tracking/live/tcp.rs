//! One connection loop for every protocol over TCP.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use super::{PROBE_PERIOD, SILENCE, TICK};
use crate::tracking::feed::Feed;
use crate::tracking::wire::{Client, Output};

const RETRY: Duration = Duration::from_millis(250);
/// How long a first connection is retried, in case the server is only just starting.
const GRACE: Duration = Duration::from_secs(2);

/// Fails only if the server never answers properly. `new_client` is told how many frames there have been.
pub(super) async fn receive<C: Client>(
    server: SocketAddr,
    new_client: impl Fn(i64) -> C,
    feed: &mut Feed,
) -> Result<(), String> {
    let start = Instant::now();
    let mut has_met = false;
    loop {
        let mut client = new_client(feed.statistics().frames as i64);
        let cause = match timeout(SILENCE, TcpStream::connect(server)).await {
            Ok(Ok(socket)) => {
                converse(socket, &mut client, has_met, feed).await.unwrap_or_else(|error| error.to_string())
            }
            Ok(Err(error)) if error.kind() == ErrorKind::ConnectionRefused && start.elapsed() < GRACE => {
                sleep(RETRY).await;
                continue;
            }
            Ok(Err(error)) => {
                format!("cannot connect ({error}); check the address, and that {} is switched on", C::NAME)
            }
            Err(_) => "nothing answers; check the address and the firewall".into(),
        };
        if client.is_greeted() {
            has_met = true;
            feed.notify(format!("lost the server: {cause}; trying again"));
        } else if !has_met {
            return Err(cause);
        }
        sleep(RETRY).await;
    }
}

/// Runs one connection, and returns why it ended.
async fn converse<C: Client>(
    mut socket: TcpStream,
    client: &mut C,
    has_met: bool,
    feed: &mut Feed,
) -> std::io::Result<String> {
    socket.set_nodelay(true)?;
    SockRef::from(&socket)
        .set_tcp_keepalive(&TcpKeepalive::new().with_time(SILENCE).with_interval(PROBE_PERIOD))?;
    let mut output = Output { bytes: client.greeting(), ..Output::default() };
    let mut received = Vec::with_capacity(1 << 18);
    let [mut last_message, mut last_frame, mut last_probe] = [Instant::now(); 3];
    let mut has_told_of_idling = false;
    loop {
        // A failed write is left for the read to find, so that what the server said before it closed is not lost.
        if timeout(SILENCE, socket.write_all(&std::mem::take(&mut output.bytes))).await.is_err() {
            return Ok("it has stopped reading".into());
        }
        received.reserve(1 << 16);
        let is_closed = timeout(TICK, socket.read_buf(&mut received)).await.ok().transpose()? == Some(0);

        let was_greeted = client.is_greeted();
        let mut taken = 0;
        let fault = loop {
            match client.receive(&received[taken..], &mut output) {
                Ok(Some(length)) => (taken, last_message) = (taken + length, Instant::now()),
                outcome => break outcome.err(),
            }
        };
        received.drain(..taken);
        if has_met && client.is_greeted() && !was_greeted {
            feed.count_reconnection();
        }
        if !output.frames.is_empty() {
            last_frame = Instant::now();
        }
        client.rest(if taken > 0 { Duration::ZERO } else { last_frame.elapsed() }, &mut output);
        if client.is_greeted() && last_probe.elapsed() > PROBE_PERIOD {
            client.probe(&mut output);
            last_probe = Instant::now();
        }
        for frame in output.frames.drain(..) {
            feed.push(frame);
            last_frame = Instant::now();
        }
        output.notices.drain(..).for_each(|notice| feed.notify(notice));

        let name = C::NAME;
        let is_silent = last_message.elapsed() > SILENCE;
        match (fault, client.is_greeted()) {
            (Some(fault), false) => {
                return Ok(format!("it does not speak {name} ({fault}); check the scheme and the port"));
            }
            (Some(fault), true) => return Ok(format!("it sent what is not {name} ({fault})")),
            (None, false) if is_closed => {
                return Ok(format!(
                    "it closed the connection without a word of {name}; check the scheme and the port"
                ));
            }
            (None, false) if is_silent => {
                return Ok(format!(
                    "it accepts the connection but stays silent, so it does not speak {name}; check \
                     the scheme and the port"
                ));
            }
            (None, true) if is_closed => return Ok("it closed the connection".into()),
            (None, true) if is_silent && client.expects_answers() => return Ok("it has stalled".into()),
            (None, true)
                if last_frame.elapsed() > SILENCE && feed.statistics().frames == 0 && !has_told_of_idling =>
            {
                feed.notify("connected, but no frames are coming; is the system live?");
                has_told_of_idling = true;
            }
            (None, _) => {}
        }
    }
}
