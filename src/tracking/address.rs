//! Where frames come from or go to, as users write it.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::str::FromStr;

use super::Error;

/// A wire protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocol {
    /// Vicon Tracker's UDP object stream.
    ViconUdp,
    /// Vicon DataStream, over TCP.
    DataStream,
    /// Vicon RealTime, over TCP.
    Tarsus,
    /// OptiTrack NatNet 2.5 to 4.2, unicast or multicast.
    NatNet,
    /// VRPN, over TCP.
    Vrpn,
    /// The real-time protocol of Qualisys Track Manager, over TCP.
    Qtm,
    /// FreeD's camera messages, over UDP. They are only sent.
    FreeD,
}

/// Each protocol's scheme and usual port, in the order of [`Protocol`].
const SCHEMES: [(Protocol, &str, u16); 7] = [
    (Protocol::ViconUdp, "vicon-udp", 51001),
    (Protocol::DataStream, "vicon", 801),
    (Protocol::Tarsus, "tarsus", 800),
    (Protocol::NatNet, "natnet", 1510),
    (Protocol::Vrpn, "vrpn", 3883),
    (Protocol::Qtm, "qtm", 22223),
    (Protocol::FreeD, "freed", 40000),
];

/// `SCHEME://HOST[:PORT]`, or `vrpn://DEVICE[,DEVICE…]@HOST[:PORT]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address {
    /// What is spoken there.
    pub protocol: Protocol,
    /// A name or a numeric address.
    pub host: String,
    /// To listen on port 0 is to take any free port.
    pub port: u16,
    /// The VRPN devices to follow; none means all.
    pub devices: Vec<String>,
}

impl Address {
    /// Prefers IPv4, which is all that tracking systems speak.
    pub(super) fn resolve(&self) -> Result<SocketAddr, Error> {
        let found = (self.host.as_str(), self.port).to_socket_addrs().map_err(Error::network(self))?;
        found
            .min_by_key(SocketAddr::is_ipv6)
            .ok_or_else(|| Error::network(self)(std::io::ErrorKind::NotFound.into()))
    }

    /// The socket address to send to. Linux takes `0.0.0.0` to mean this machine, and Windows would refuse it.
    pub(super) fn destination(&self) -> Result<SocketAddr, Error> {
        let mut target = self.resolve()?;
        if target.ip().is_unspecified() {
            target.set_ip(if target.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        Ok(target)
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let bad = |cause: &str| Error::BadAddress { text: text.into(), cause: cause.into() };
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let &(protocol, _, usual_port) =
            SCHEMES.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(scheme)).ok_or_else(|| {
                bad(&format!(
                    "it must begin with one of {}",
                    SCHEMES.map(|(_, name, _)| format!("{name}://")).join(", ")
                ))
            })?;
        let (devices, rest) =
            rest.rsplit_once('@').filter(|_| protocol == Protocol::Vrpn).unwrap_or(("", rest));
        let devices = devices.split(',').filter(|device| !device.is_empty()).map(str::to_owned).collect();
        let rest = rest.trim_end_matches('/');
        let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
            Some((host, port)) => {
                (host, port.parse().map_err(|_| bad("the port must be a number up to 65535"))?)
            }
            None => (rest, usual_port),
        };
        if host.is_empty() {
            return Err(bad("it names no host; to listen on every interface, use 0.0.0.0"));
        }
        Ok(Self { protocol, host: host.trim_matches(['[', ']']).into(), port, devices })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (open, close) = if self.host.contains(':') { ("[", "]") } else { ("", "") };
        let devices = if self.devices.is_empty() { String::new() } else { self.devices.join(",") + "@" };
        write!(
            out,
            "{}://{devices}{open}{}{close}:{}",
            SCHEMES[self.protocol as usize].1, self.host, self.port
        )
    }
}

/// A live system or a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A stream on the network.
    Live(Address),
    /// The file of a recorded take.
    Take(PathBuf),
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.contains("://") { text.parse().map(Self::Live) } else { Ok(Self::Take(text.into())) }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Live(address) => address.fmt(out),
            Self::Take(path) => path.display().fmt(out),
        }
    }
}
