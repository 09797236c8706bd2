//! Serving any number of clients over TCP. The take begins when the first asks for a frame.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Notify, broadcast};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use super::{Replay, play};
use crate::tracking::wire::{Demand, Host, Roster};
use crate::tracking::worker::Worker;
use crate::tracking::{Address, Error, Frame, Take};

/// A client that falls further behind than this misses frames; it never holds up the others.
const BACKLOG: usize = 1024;
const MOST_CLIENTS: usize = 64;
const KEEP_ALIVE: Duration = Duration::from_millis(50);
/// How long clients get to read the take's end.
const FAREWELL: Duration = Duration::from_secs(2);

/// Returns the port that was taken.
pub(super) fn start<H: Host>(take: Take, address: &Address, replay: Replay) -> Result<(u16, Worker), Error> {
    let listener = TcpListener::bind(address.resolve()?).map_err(Error::network(address))?;
    let port = listener
        .set_nonblocking(true)
        .and_then(|()| listener.local_addr())
        .map_err(Error::network(address))?
        .port();
    let address = address.clone();
    let worker = Worker::spawn(async move {
        let listener = tokio::net::TcpListener::from_std(listener).map_err(Error::network(&address))?;
        let roster = Arc::new(Roster::of(&take.frames));
        let frames = broadcast::channel(BACKLOG).0;
        let wanted = Arc::new(Notify::new());
        let mut clients = JoinSet::new();
        let welcome = async {
            loop {
                let accepted = listener.accept().await;
                while clients.try_join_next().is_some() {}
                match accepted {
                    Ok((socket, _)) if clients.len() < MOST_CLIENTS => {
                        clients.spawn(attend::<H>(
                            socket,
                            Arc::clone(&roster),
                            frames.subscribe(),
                            Arc::clone(&wanted),
                        ));
                    }
                    _ => sleep(KEEP_ALIVE).await,
                }
            }
        };
        let perform = async {
            wanted.notified().await;
            // With no client there is nobody to send to, and the take runs on as a live system would.
            play(&take, replay, |frame| frames.send(Arc::new(frame)).map(drop).or(Ok(()))).await
        };
        tokio::select! {
            () = welcome => {}
            outcome = perform => outcome?,
        }
        drop((frames, listener));
        let _ = timeout(FAREWELL, async { while clients.join_next().await.is_some() {} }).await;
        Ok(())
    })?;
    Ok((port, worker))
}

/// Serves one client until it leaves, misbehaves, or the take ends.
async fn attend<H: Host>(
    mut socket: TcpStream,
    roster: Arc<Roster>,
    mut frames: broadcast::Receiver<Arc<Frame>>,
    wanted: Arc<Notify>,
) -> Option<()> {
    socket.set_nodelay(true).ok()?;
    let mut out = Vec::new();
    let mut received = Vec::new();
    let mut newest = None::<Arc<Frame>>;
    let mut host = H::accept(roster, &mut out);
    let mut pulse = interval(KEEP_ALIVE);
    pulse.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        if host.demand() != Demand::None {
            wanted.notify_one();
            newest.take().into_iter().for_each(|frame| host.send(&frame, &mut out));
        }
        if !out.is_empty() {
            pulse.reset();
        }
        socket.write_all(&out).await.ok()?;
        out.clear();
        tokio::select! {
            length = socket.read_buf(&mut received) => {
                length.ok().filter(|&length| length > 0)?;
                while let Some(length) = host.receive(&received, &mut out).ok()? {
                    received.drain(..length);
                }
            }
            frame = frames.recv() => match frame {
                Ok(frame) => newest = Some(frame),
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => break,
            },
            _ = pulse.tick() => host.keep_alive(&mut out),
        }
    }
    // Closing with something unread would reset the connection, and the client could lose the last frames.
    socket.shutdown().await.ok()?;
    tokio::io::copy(&mut socket, &mut tokio::io::sink()).await.ok().map(drop)
}
