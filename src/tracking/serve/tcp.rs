//! Serving any number of clients over TCP.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Notify, broadcast, watch};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use super::Transport;
use crate::tracking::queue::Queue;
use crate::tracking::wire::{Demand, Host, Roster};
use crate::tracking::{Address, Error, Frame};

/// A client that falls further behind than this misses frames; it never holds up the others.
const BACKLOG: usize = 1024;
const MOST_CLIENTS: usize = 64;
const KEEP_ALIVE: Duration = Duration::from_millis(50);
/// How long clients get to read the take's end.
const FAREWELL: Duration = Duration::from_secs(2);

/// What is announced for a source that states no rate.
const USUAL_RATE: f64 = 100.0;

/// A frame, and the roster that has its names.
struct Listed {
    frame: Frame,
    roster: Arc<Roster>,
}

/// A live source's names are learnt as they come, and added to the roster.
pub(super) fn open<H: Host>(
    address: &Address,
    roster: Roster,
    queue: Arc<Queue>,
) -> Result<Transport, Error> {
    let listener = TcpListener::bind(address.resolve()?).map_err(Error::network(address))?;
    let port = listener
        .set_nonblocking(true)
        .and_then(|()| listener.local_addr())
        .map_err(Error::network(address))?
        .port();
    let address = address.clone();
    let is_rate_known = roster.rate > 0.0;
    let rate = if is_rate_known { roster.rate } else { USUAL_RATE };
    let (announce, mut rosters) = watch::channel(Arc::new(Roster { rate, ..roster }));
    let frames = broadcast::channel(BACKLOG).0;
    let subscriptions = frames.downgrade();
    let mut is_first = !is_rate_known;
    let outlet = move |frame: Frame| {
        let mut roster = Arc::clone(&announce.borrow());
        if is_first && frame.rate.is_none() {
            queue.notify(format!(
                "the source states no rate, so clients are told {rate} Hz; --send-rate sets one"
            ));
        }
        if std::mem::take(&mut is_first) || !roster.covers(&frame) {
            let grown = Arc::make_mut(&mut roster);
            grown.bodies.extend(frame.bodies.iter().map(|body| body.name.clone()));
            grown.markers.extend(frame.markers.iter().map(|marker| marker.name.clone()));
            grown.rate = frame.rate.unwrap_or(grown.rate);
            grown.up = frame.up;
            announce.send_replace(Arc::clone(&roster));
        }
        // With no client there is nobody to send to, and the frames run on as a live system's would.
        let _ = frames.send(Arc::new(Listed { frame, roster }));
    };

    let wanted = Arc::new(Notify::new());
    let asked = Arc::clone(&wanted);
    let service = async move {
        let listener = tokio::net::TcpListener::from_std(listener).map_err(Error::network(&address))?;
        let mut clients = JoinSet::new();
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                changed = rosters.changed() => if changed.is_ok() { continue } else { break },
            };
            while clients.try_join_next().is_some() {}
            match (accepted, subscriptions.upgrade().map(|frames| frames.subscribe())) {
                (Ok((socket, _)), Some(frames)) if clients.len() < MOST_CLIENTS => {
                    let roster = Arc::clone(&rosters.borrow());
                    clients.spawn(attend::<H>(socket, roster, frames, Arc::clone(&asked)));
                }
                _ => sleep(KEEP_ALIVE).await,
            }
        }
        drop(listener);
        let _ = timeout(FAREWELL, async { while clients.join_next().await.is_some() {} }).await;
        Ok(())
    };
    Ok(Transport { port, outlet: Box::new(outlet), wanted: Some(wanted), service: Box::pin(service) })
}

/// Serves one client until it leaves, misbehaves, or the frames end. When new names appear it is let go, and
/// learns of them as it connects again.
async fn attend<H: Host>(
    mut socket: TcpStream,
    roster: Arc<Roster>,
    mut frames: broadcast::Receiver<Arc<Listed>>,
    wanted: Arc<Notify>,
) -> Option<()> {
    socket.set_nodelay(true).ok()?;
    let mut out = Vec::new();
    let mut received = Vec::new();
    let mut newest = None::<Arc<Listed>>;
    let mut host = H::accept(Arc::clone(&roster), &mut out);
    let mut pulse = interval(KEEP_ALIVE);
    pulse.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        if host.demand() != Demand::None {
            wanted.notify_one();
            newest.take().into_iter().for_each(|listed| host.send(&listed.frame, &mut out));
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
            listed = frames.recv() => match listed {
                Ok(listed) if Arc::ptr_eq(&listed.roster, &roster) => newest = Some(listed),
                Err(RecvError::Lagged(_)) => {}
                Ok(_) | Err(RecvError::Closed) => break,
            },
            _ = pulse.tick() => host.keep_alive(&mut out),
        }
    }
    // Closing with something unread would reset the connection, and the client could lose the last frames.
    socket.shutdown().await.ok()?;
    tokio::io::copy(&mut socket, &mut tokio::io::sink()).await.ok().map(drop)
}
