//! NatNet's two sockets: commands and unicast frames on one, multicast frames on the other.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use socket2::{Domain, Socket, Type};
use tokio::net::UdpSocket;

use super::{DATAGRAM, PROBE_PERIOD, SILENCE, TICK, with_room};
use crate::tracking::feed::Feed;
use crate::tracking::wire::natnet::{self, Inquiry, Message, Models, OLDEST, RawFrame, ServerInfo, Settings};
use crate::tracking::{Assumptions, Frame, Up};

/// How long frames with unknown bodies wait for their names.
const NAMING: Duration = Duration::from_millis(500);

struct Fault {
    message: String,
    since: Instant,
}

struct Connection<'a> {
    feed: &'a mut Feed,
    assumed: Assumptions,
    info: Option<ServerInfo>,
    models: Models,
    inquiry: Inquiry,
    /// What the user was last told that the frames are read by.
    announced: Option<Settings>,
    has_skipped_sections: bool,
    to_send: Vec<Vec<u8>>,
    /// When the definitions were asked for, if they have not come; and the frames that wait for them or for the
    /// settings.
    awaiting: Option<Instant>,
    unnamed: Vec<RawFrame>,
    /// Whether the definitions that came lack a body, so that waiting for them again would only add delay.
    has_nameless: bool,
    last_frame: Instant,
    is_lost: bool,
    /// What is wrong with the frames that are coming, and since when.
    fault: Option<Fault>,
}

pub(super) async fn receive(server: SocketAddr, assumed: Assumptions, feed: &mut Feed) -> Result<(), String> {
    let interface = interface_toward(server).map_err(|error| error.to_string())?;
    let commands =
        std::net::UdpSocket::bind((interface, 0)).and_then(with_room).and_then(UdpSocket::from_std);
    let commands = commands.map_err(|error| error.to_string())?;
    let mut data: Option<UdpSocket> = None;
    let mut data_made_for = None;
    let mut session = Connection::new(feed, assumed);
    let mut command_buffer = vec![0; DATAGRAM];
    let mut data_buffer = vec![0; DATAGRAM];
    let mut ticks = tokio::time::interval(TICK);
    let mut last_probe = Instant::now();
    loop {
        for datagram in std::mem::take(&mut session.to_send) {
            // A server that is down shows in its silence.
            let _ = commands.send_to(&datagram, server).await;
        }
        let from_data = async {
            match &data {
                Some(socket) => socket.recv_from(&mut data_buffer).await,
                None => std::future::pending().await,
            }
        };
        let (received, buffer) = tokio::select! {
            received = commands.recv_from(&mut command_buffer) => (received.ok(), &command_buffer),
            received = from_data => (received.ok(), &data_buffer),
            _ = ticks.tick() => (None, &data_buffer),
        };
        // Other servers may share the group. One on this machine sends multicast from any of its addresses.
        if let Some((length, sender)) =
            received.filter(|(_, sender)| sender.ip() == server.ip() || server.ip().is_loopback())
        {
            session.handle(&buffer[..length], sender)?;
        }
        if let Some(info) = session.info.filter(|&info| data_made_for.replace(info) != Some(info)) {
            drop(data.take());
            match data_socket(info, interface) {
                Ok(socket) => data = Some(socket),
                Err(error) if info.group.is_some() => session
                    .feed
                    .notify(format!("cannot listen for multicast ({error}); set Motive to unicast")),
                Err(_) => {}
            }
        }
        session.awaiting.take_if(|since| since.elapsed() > NAMING);
        session.to_send.extend(session.inquiry.check_time(Instant::now()));
        session.release();
        if last_probe.elapsed() > PROBE_PERIOD {
            session.probe()?;
            last_probe = Instant::now();
        }
    }
}

/// The local address by which a server is reached. Connecting a UDP socket sends nothing.
fn interface_toward(server: SocketAddr) -> io::Result<Ipv4Addr> {
    let socket = std::net::UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
    socket.connect(server)?;
    match socket.local_addr()?.ip() {
        IpAddr::V4(interface) => Ok(interface),
        IpAddr::V6(_) => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// Shared with other clients on this machine. Unicast frames may come here too.
fn data_socket(info: ServerInfo, interface: Ipv4Addr) -> io::Result<UdpSocket> {
    let socket = Socket::new(Domain::IPV4, Type::DGRAM, None)?;
    socket.set_reuse_address(true)?;
    #[cfg(target_os = "macos")]
    socket.set_reuse_port(true)?;
    socket.bind(
        &SocketAddr::from((
            if info.group.is_some() { Ipv4Addr::UNSPECIFIED } else { interface },
            info.data_port,
        ))
        .into(),
    )?;
    info.group.map_or(Ok(()), |group| socket.join_multicast_v4(&group, &interface))?;
    UdpSocket::from_std(with_room(socket.into())?)
}

impl<'a> Connection<'a> {
    fn new(feed: &'a mut Feed, assumed: Assumptions) -> Self {
        Self {
            feed,
            assumed,
            info: None,
            models: Models::default(),
            inquiry: Inquiry::default(),
            announced: None,
            has_skipped_sections: false,
            to_send: vec![natnet::connect()],
            awaiting: None,
            unnamed: vec![],
            has_nameless: false,
            last_frame: Instant::now(),
            is_lost: false,
            fault: None,
        }
    }

    fn handle(&mut self, datagram: &[u8], sender: SocketAddr) -> Result<(), String> {
        match (natnet::decode(datagram), self.info.map(|info| info.version)) {
            (Err(cause), _) => {
                self.feed.count_stray(|| format!("skipped a stray datagram from {sender} ({cause})"))
            }
            (Ok(Message::ServerInfo(ServerInfo { version: version @ (major, minor), .. })), _)
                if version < OLDEST || major > 4 =>
            {
                return Err(format!("it speaks NatNet {major}.{minor}, and only 2.5 to 4.x are read"));
            }
            (Ok(Message::ServerInfo(info)), _) => {
                self.info = Some(info);
                self.to_send.extend(self.inquiry.begin(Instant::now()));
                self.ask_for_models();
            }
            (Ok(Message::Reply(reply)), _) => {
                self.to_send.extend(self.inquiry.take_reply(reply, Instant::now()))
            }
            (Ok(Message::NotUnderstood), _) => self.to_send.extend(self.inquiry.skip(Instant::now())),
            (Ok(Message::Models(payload)), Some(version)) => {
                match Models::decode(payload, version) {
                    Ok(models) => self.models = models,
                    Err(cause) => self.feed.count_stray(|| {
                        format!("cannot read the server's names, so bodies go by number ({cause})")
                    }),
                }
                self.awaiting = None;
            }
            (Ok(Message::Frame(payload)), Some(version @ (major, minor))) => {
                match RawFrame::decode(payload, version) {
                    Ok(frame) => self.accept(frame),
                    Err(cause) => {
                        let fault = format!(
                            "its frames are not of NatNet {major}.{minor}, the version that it announced ({cause})"
                        );
                        self.feed.count_stray(|| fault.clone());
                        self.fault.get_or_insert(Fault { message: fault, since: Instant::now() });
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn accept(&mut self, frame: RawFrame) {
        self.last_frame = Instant::now();
        self.fault = None;
        if std::mem::take(&mut self.is_lost) {
            self.feed.count_reconnection();
        }
        if frame.models_changed || !(self.has_nameless || self.models.cover(&frame)) {
            self.ask_for_models();
        }
        if frame.has_unknown_sections && !std::mem::replace(&mut self.has_skipped_sections, true) {
            self.feed
                .notify("the frames have kinds of data that are newer than this reader; those are skipped");
        }
        self.unnamed.push(frame);
    }

    fn ask_for_models(&mut self) {
        if self.awaiting.is_none() {
            self.awaiting = Some(Instant::now());
            self.to_send.push(natnet::request_models());
        }
    }

    /// Passes the waiting frames on, once it is known how to read them.
    fn release(&mut self) {
        if self.unnamed.is_empty() || self.awaiting.is_some() || self.inquiry.is_open() {
            return;
        }
        let settings = self.inquiry.settings;
        if self.announced.replace(settings) != Some(settings) {
            self.announce(settings);
        }
        let rate = settings.rate.or(self.assumed.rate);
        let up = self.assumed.up.or(settings.up).unwrap_or(Up::Y);
        for raw in self.unnamed.drain(..) {
            self.has_nameless = !self.models.cover(&raw);
            let mut frame = self.models.name(raw, rate, up);
            scale(&mut frame, settings.metres_per_unit.unwrap_or(1.0));
            self.feed.push(frame);
        }
    }

    /// Tells of whatever is assumed and not taken from the server.
    fn announce(&self, settings: Settings) {
        match (settings.up, self.assumed.up) {
            (None, None) => {
                self.feed.notify("the server does not say which axis is up; taking y (--up sets it)")
            }
            (Some(said), Some(given)) if said != given => self
                .feed
                .notify(format!("the server says that {said:?} is up; taking {given:?}, as --up asks")),
            _ => {}
        }
        if settings.metres_per_unit.is_none() {
            self.feed.notify("the server names no known unit of length; taking metres");
        }
    }

    fn probe(&mut self) -> Result<(), String> {
        let silence = self.last_frame.elapsed();
        let has_had_frames = self.feed.statistics().frames > 0;
        if let Some(fault) =
            self.fault.take_if(|fault| fault.since.elapsed() > PROBE_PERIOD && !has_had_frames)
        {
            return Err(fault.message);
        }
        if silence > SILENCE && self.info.is_none() {
            return Err(match self.feed.statistics().strays {
                0 => "no NatNet server answers; check the address, and that Motive's streaming is on".into(),
                _ => "it does not speak NatNet; check the scheme and the port".into(),
            });
        }
        if silence > SILENCE && !std::mem::replace(&mut self.is_lost, true) {
            self.feed.notify("no frames are coming; still asking the server");
        }
        // A restarted server has forgotten this client, and may have another version.
        self.to_send.push(if silence > PROBE_PERIOD { natnet::connect() } else { natnet::keep_alive() });
        self.to_send.extend(self.has_nameless.then(natnet::request_models));
        Ok(())
    }
}

fn scale(frame: &mut Frame, factor: f64) {
    for body in &mut frame.bodies {
        body.pose.iter_mut().for_each(|pose| pose.translation *= factor);
        body.residual.iter_mut().for_each(|residual| *residual *= factor);
    }
    let labelled = frame.markers.iter_mut().filter_map(|marker| marker.position.as_mut());
    labelled.chain(&mut frame.unlabeled).for_each(|position| *position *= factor);
}
