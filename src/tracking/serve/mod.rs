//! Sending a take or a live source on, as a tracking system would.

mod freed;
mod pacing;
mod retiming;
mod tcp;
mod udp;

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

pub(super) use pacing::Pacer;
use tokio::sync::{Notify, oneshot};

use super::feed::{Feed, Outlet};
use super::queue::Queue;
use super::wire::Roster;
use super::wire::datastream::DataStreamHost;
use super::wire::qtm::QtmHost;
use super::wire::tarsus::TarsusHost;
use super::worker::Worker;
use super::{
    Address, Assumptions, Backlog, Error, Event, Frame, Protocol, Rig, Statistics, Take, TrackedCamera, live,
};

/// How a take is played.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Replay {
    /// Whether it starts again at its end, with frame numbers that go on rising.
    pub looping: bool,
    /// 1 is its own rate.
    pub speed: f64,
}

impl Default for Replay {
    fn default() -> Self {
        Self { looping: false, speed: 1.0 }
    }
}

/// What is added to the frames that are served, and when they are sent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sending {
    /// Its bodies are found among each frame's markers.
    pub rig: Rig,
    /// Its pose is added to each frame, and is what FreeD sends.
    pub camera: Option<TrackedCamera>,
    /// What FreeD sends if there is no camera. It is not needed where there is only one body.
    pub body: Option<String>,
    /// The camera's number in FreeD's messages.
    pub camera_id: u8,
    /// Frames a second, from 1 to 1,000. Without this, each of the source's frames is sent.
    pub rate: Option<f64>,
    /// How long poses are held back, to meet video that comes later. It is at most 10 seconds.
    pub delay: Duration,
}

impl Default for Sending {
    fn default() -> Self {
        Self {
            rig: Rig::default(),
            camera: None,
            body: None,
            camera_id: 1,
            rate: None,
            delay: Duration::ZERO,
        }
    }
}

/// One protocol's way out.
struct Transport {
    port: u16,
    outlet: Outlet,
    /// Tells when a client first asks for a frame, where there are clients.
    wanted: Option<Arc<Notify>>,
    /// It must run for frames to go out, and ends once the outlet has been dropped.
    service: Pin<Box<dyn Future<Output = Result<(), Error>> + Send>>,
}

impl Transport {
    /// `known` are the frames of a take. A live source has none yet.
    fn open(
        address: &Address,
        known: &[Frame],
        sending: &Sending,
        queue: &Arc<Queue>,
    ) -> Result<Self, Error> {
        let refuse = |cause: &str| Err(unservable(address, cause));
        if sending.rate.is_some_and(|rate| !(1.0..=1000.0).contains(&rate)) {
            return refuse("the rate to send at must be from 1 to 1000 Hz");
        }
        if sending.delay > Duration::from_secs(10) {
            return refuse("the delay is over the limit of 10 seconds");
        }
        let mut roster = Roster::of(known);
        roster.rate = sending.rate.unwrap_or(roster.rate);
        let queue = Arc::clone(queue);
        let transport = match address.protocol {
            Protocol::ViconUdp => udp::open_vicon(address, known, queue)?,
            Protocol::FreeD => freed::open(address, known, sending, queue)?,
            Protocol::DataStream => tcp::open::<DataStreamHost>(address, roster, queue)?,
            Protocol::Tarsus => tcp::open::<TarsusHost>(address, roster, queue)?,
            Protocol::Qtm => tcp::open::<QtmHost>(address, roster, queue)?,
            Protocol::NatNet | Protocol::Vrpn => {
                return refuse("only vicon://, tarsus://, qtm://, vicon-udp:// and freed:// are served");
            }
        };
        Ok(Self { outlet: retiming::before(transport.outlet, sending)?, ..transport })
    }

    /// For a protocol with no connections, which has nothing to run.
    fn of_datagrams(port: u16, mut send: impl FnMut(&Frame) -> Result<(), Error> + Send + 'static) -> Self {
        let (failure, outcome) = oneshot::channel();
        let mut failure = Some(failure);
        let outlet = move |frame| {
            if let Some(Err(error)) = failure.is_some().then(|| send(&frame)) {
                failure.take().map(|failure| failure.send(error));
            }
        };
        let service = async { outcome.await.map_or(Ok(()), Err) };
        Self { port, outlet: Box::new(outlet), wanted: None, service: Box::pin(service) }
    }
}

fn unservable(address: &Address, cause: impl Into<String>) -> Error {
    Error::Unservable { address: address.clone(), cause: cause.into() }
}

/// A take or a live source that is being served in the background. Dropping it stops that.
///
/// For `vicon`, `tarsus` and `qtm` its address is the one to listen on. For `vicon-udp` and `freed` it is where the
/// datagrams go.
pub struct Server {
    address: Address,
    queue: Arc<Queue>,
    /// What receives a live source, and where.
    source: Option<(Address, Worker)>,
    worker: Worker,
}

impl Server {
    /// Starts to replay a take. Where there are clients, it begins when the first asks for a frame.
    pub fn start(take: Take, address: &Address, replay: Replay) -> Result<Self, Error> {
        Self::start_with(take, address, replay, &Sending::default())
    }

    /// Like [`Self::start`], but with bodies or a camera added, or at another rate.
    pub fn start_with(
        mut take: Take,
        address: &Address,
        replay: Replay,
        sending: &Sending,
    ) -> Result<Self, Error> {
        take.number_by_time()
            .ok_or_else(|| unservable(address, "it states no rate; give one with --rate"))?;
        let queue = Arc::new(Queue::new(Backlog::Newest(1)));
        let mut feed = Feed::new(Arc::clone(&queue), &sending.rig, sending.camera.clone());
        take.frames.iter_mut().try_for_each(|frame| feed.complete(frame))?;
        let Transport { port, outlet, wanted, service } =
            Transport::open(address, &take.frames, sending, &queue)?;
        let perform = async move {
            if let Some(wanted) = wanted {
                wanted.notified().await;
            }
            pacing::play(&take, replay, outlet).await;
            Ok(())
        };
        let worker = Worker::spawn(async { tokio::try_join!(service, perform).map(drop) })?;
        Ok(Self { address: Address { port, ..address.clone() }, queue, source: None, worker })
    }

    /// Starts to pass on a live source. Datagrams leave from the thread that receives its frames.
    pub fn relay(
        source: &Address,
        assumed: Assumptions,
        address: &Address,
        sending: &Sending,
    ) -> Result<Self, Error> {
        let is_own_input = source.protocol == address.protocol
            && source.port != 0
            && source.destination()? == address.destination()?;
        if is_own_input {
            return Err(unservable(address, "that is the source itself; choose another port"));
        }
        let queue = Arc::new(Queue::new(Backlog::Newest(1)));
        let Transport { port, outlet, service, .. } = Transport::open(address, &[], sending, &queue)?;
        let mut feed = Feed::new(Arc::clone(&queue), &sending.rig, sending.camera.clone());
        feed.outlet = Some(outlet);
        let source = Some(live::start(source, assumed, feed)?);
        Ok(Self {
            address: Address { port, ..address.clone() },
            queue,
            source,
            worker: Worker::spawn(service)?,
        })
    }

    /// What is being served, with the port that was really taken if 0 was asked for.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The address of the live source, if one is being relayed.
    pub fn source(&self) -> Option<&Address> {
        self.source.as_ref().map(|(address, _)| address)
    }

    /// How the source of a relay has fared.
    pub fn statistics(&self) -> Statistics {
        self.queue.statistics()
    }

    /// The next thing that the user should know, if one comes within `patience`. A relay's source can fail here.
    pub fn notice(&self, patience: Duration) -> Result<Option<String>, Error> {
        Ok(if let Some(Event::Notice(notice)) = self.queue.pop(patience)? { Some(notice) } else { None })
    }

    /// Whether the take is over, or the source has failed.
    pub fn is_finished(&self) -> bool {
        self.worker.is_finished()
    }

    /// Waits until it is.
    pub fn wait(self) -> Result<(), Error> {
        self.worker.join()?;
        while let Some(Event::Notice(_)) = self.queue.pop(Duration::ZERO)? {}
        Ok(())
    }
}
