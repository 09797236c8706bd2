//! Vicon RealTime, known as Tarsus: a list of named channels, then one number a channel in each frame.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use indexmap::IndexMap;

use super::{Client, Demand, Host, MILLIMETRES, Output, Put, Roster, checked_length};
use crate::formats::Malformed;
use crate::formats::bytes::Bytes;
use crate::geometry::Rigid;
use crate::tracking::frame::body_name;
use crate::tracking::{Assumptions, Body, Frame, Marker, Up};

const CLOSE: u32 = 0;
const INFO: u32 = 1;
const DATA: u32 = 2;
const STREAM_ON: u32 = 3;
const STREAM_OFF: u32 = 4;
const REQUEST: u32 = 0;
const REPLY: u32 = 1;

const MARKER_CODES: [&str; 4] = ["P-X", "P-Y", "P-Z", "P-O"];
const BODY_CODES: [&str; 6] = ["A-X", "A-Y", "A-Z", "T-X", "T-Y", "T-Z"];
const LONGEST_CHANNEL_NAME: usize = 1024;

fn header(kind: u32, direction: u32) -> Vec<u8> {
    [kind.to_le_bytes(), direction.to_le_bytes()].concat()
}

/// The kind of the first message, if its header has come, and a cursor after it.
fn open(received: &[u8], direction: u32) -> Result<Option<(u32, Bytes<'_>)>, Malformed> {
    let mut bytes = Bytes::little_endian(received);
    match (bytes.u32(), bytes.u32()) {
        (Ok(kind @ CLOSE..=STREAM_OFF), Ok(found)) if found == direction => Ok(Some((kind, bytes))),
        (Ok(CLOSE..=STREAM_OFF) | Err(_), Err(_)) => Ok(None),
        _ => Err(Malformed::new("a message is of no kind that the protocol has")),
    }
}

/// Which value of a frame is what.
#[derive(Default)]
struct Channels {
    count: usize,
    number: Option<usize>,
    rate: Option<f64>,
    markers: Vec<(Arc<str>, [usize; 3], Option<usize>)>,
    /// With the indices of the markers of the same subject.
    bodies: Vec<(Arc<str>, [usize; 6], Vec<usize>)>,
}

impl Channels {
    fn new(names: &[String]) -> Self {
        let mut channels = Self { count: names.len(), ..Self::default() };
        let mut labels: IndexMap<String, (&str, IndexMap<String, usize>)> = IndexMap::new();
        for (index, name) in names.iter().enumerate() {
            let Some((label, code)) = name.trim().trim_end_matches('>').rsplit_once('<') else { continue };
            labels
                .entry(label.trim().to_lowercase())
                .or_insert((label.trim(), IndexMap::new()))
                .1
                .insert(code.to_uppercase(), index);
        }
        for (label, codes) in labels.into_values() {
            let find = |wanted: &[&str]| {
                wanted.iter().map(|&code| codes.get(code).copied()).collect::<Option<Vec<_>>>()
            };
            if let Some(&index) = codes.get("F") {
                channels.number = Some(index);
                channels.rate = label
                    .split(' ')
                    .find_map(|word| word.parse().ok())
                    .filter(|rate: &f64| rate.is_normal() && *rate > 0.0);
            }
            let occlusion = codes.get("P-O").or(codes.get("O")).copied();
            channels.markers.extend(
                find(&MARKER_CODES[..3])
                    .and_then(|found| Some((label.into(), found.try_into().ok()?, occlusion))),
            );
            channels.bodies.extend(
                find(&BODY_CODES)
                    .and_then(|found| Some((body_name(label).into(), found.try_into().ok()?, vec![]))),
            );
        }
        for (body, _, own) in &mut channels.bodies {
            own.extend(
                (0..channels.markers.len())
                    .filter(|&marker| channels.markers[marker].0.split(':').next() == body.split(':').next()),
            );
        }
        channels
    }

    fn frame(&self, values: &[f64], count: i64, assumed: Assumptions) -> Frame {
        let vector = |at: &[usize]| DVec3::new(values[at[0]], values[at[1]], values[at[2]]);
        let marker = |(name, at, occlusion): &(Arc<str>, [usize; 3], Option<usize>)| {
            let is_seen = occlusion.map_or(vector(at) != DVec3::ZERO, |flag| values[flag] <= 0.5);
            Marker::new(name.clone(), is_seen.then(|| vector(at) / MILLIMETRES))
        };
        let markers: Vec<Marker> = self.markers.iter().map(marker).collect();
        // A body has no occlusion flag: it is lost when it is all zeros, or when all its markers are.
        let body = |(name, at, own): &(Arc<str>, [usize; 6], Vec<usize>)| {
            let is_seen = at.iter().any(|&i| values[i] != 0.0)
                && (own.is_empty() || own.iter().any(|&m| markers[m].position.is_some()));
            let pose =
                Rigid::checked(DQuat::from_scaled_axis(vector(&at[..3])), vector(&at[3..]) / MILLIMETRES);
            Body::new(name.clone(), pose.filter(|_| is_seen))
        };
        let bodies = self.bodies.iter().map(body).collect();
        let number = self.number.map_or(count, |at| values[at] as i64);
        Frame {
            bodies,
            markers,
            up: assumed.up.unwrap_or(Up::Z),
            ..Frame::new(number, self.rate.or(assumed.rate))
        }
    }
}

#[derive(Default)]
pub struct TarsusClient {
    assumed: Assumptions,
    channels: Option<Channels>,
    is_awaiting_channels: bool,
    count: i64,
}

impl TarsusClient {
    pub fn new(assumed: Assumptions) -> Self {
        Self { assumed, ..Self::default() }
    }
}

/// The channel names, if all have come. The message has no overall length to wait for.
fn channel_names(bytes: &mut Bytes) -> Result<Option<Vec<String>>, Malformed> {
    let (Ok(count), start, mut names) = (bytes.u32(), bytes.left(), Vec::new()) else { return Ok(None) };
    checked_length(8 * count as usize)?;
    for _ in 0..count {
        if bytes.clone().u32().is_ok_and(|length| length as usize > LONGEST_CHANNEL_NAME) {
            return Err(bytes.error("a channel's name is too long"));
        }
        checked_length(start - bytes.left())?;
        let Ok(name) = bytes.counted_text() else { return Ok(None) };
        names.push(name);
    }
    Ok(Some(names))
}

impl Client for TarsusClient {
    const NAME: &str = "Vicon RealTime (Tarsus)";

    fn greeting(&self) -> Vec<u8> {
        header(INFO, REQUEST)
    }

    fn receive(&mut self, received: &[u8], output: &mut Output) -> Result<Option<usize>, Malformed> {
        let Some((kind, mut bytes)) = open(received, REPLY)? else { return Ok(None) };
        if kind == INFO {
            let Some(names) = channel_names(&mut bytes)? else { return Ok(None) };
            if self.channels.replace(Channels::new(&names)).is_none() {
                output.bytes.extend(header(STREAM_ON, REQUEST));
            }
            self.is_awaiting_channels = false;
        } else if kind == DATA {
            let Ok(count) = bytes.u32() else { return Ok(None) };
            checked_length(8 * count as usize)?;
            let Ok(values) = bytes.items(count.into(), 8, Bytes::f64) else { return Ok(None) };
            self.count += 1;
            match self.channels.as_ref().filter(|channels| channels.count == values.len()) {
                Some(channels) => output.frames.push(channels.frame(&values, self.count, self.assumed)),
                None if std::mem::replace(&mut self.is_awaiting_channels, true) => {}
                None => self.probe(output),
            }
        }
        Ok(Some(received.len() - bytes.left()))
    }

    fn is_greeted(&self) -> bool {
        self.channels.is_some()
    }

    /// Asking again also finds a change of subjects that leaves the count of channels as it was.
    fn probe(&mut self, output: &mut Output) {
        output.bytes.extend(header(INFO, REQUEST));
    }
}

pub struct TarsusHost {
    roster: Arc<Roster>,
    demand: Demand,
}

impl Host for TarsusHost {
    fn accept(roster: Arc<Roster>, _: &mut Vec<u8>) -> Self {
        Self { roster, demand: Demand::None }
    }

    fn receive(&mut self, received: &[u8], out: &mut Vec<u8>) -> Result<Option<usize>, Malformed> {
        let Some((kind, _)) = open(received, REQUEST)? else { return Ok(None) };
        match kind {
            INFO => {
                let mut names = vec![format!("Time {:.6} fps <F>", self.roster.rate)];
                names.extend(
                    self.roster
                        .markers
                        .iter()
                        .flat_map(|name| MARKER_CODES.map(|code| format!("{name} <{code}>"))),
                );
                let segment = |name: &Arc<str>| {
                    if name.contains(':') { name.to_string() } else { format!("{name}:{name}") }
                };
                names.extend(
                    self.roster
                        .bodies
                        .iter()
                        .map(segment)
                        .flat_map(|name| BODY_CODES.map(|code| format!("{name} <{code}>"))),
                );
                out.extend(header(INFO, REPLY));
                out.put_u32(names.len());
                names.iter().for_each(|name| out.put_text(name));
            }
            DATA if self.demand == Demand::Every => {}
            DATA => self.demand = Demand::Newest,
            STREAM_ON => self.demand = Demand::Every,
            STREAM_OFF => self.demand = Demand::None,
            _ => return Err(Malformed::new("the client has said goodbye")),
        }
        Ok(Some(8))
    }

    fn demand(&self) -> Demand {
        self.demand
    }

    /// The protocol cannot say which axis is up, or carry unlabelled markers.
    fn send(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let mut markers = vec![[0.0, 0.0, 0.0, 1.0]; self.roster.markers.len()];
        let mut bodies = vec![[[0.0; 3]; 2]; self.roster.bodies.len()];
        for (index, position) in
            frame.markers.iter().filter_map(|m| self.roster.markers.get_index_of(&m.name).zip(m.position))
        {
            markers[index] = (position * MILLIMETRES).extend(0.0).to_array();
        }
        for (index, pose) in
            frame.bodies.iter().filter_map(|body| self.roster.bodies.get_index_of(&body.name).zip(body.pose))
        {
            bodies[index] = [pose.rotation.to_scaled_axis(), pose.translation * MILLIMETRES]
                .map(|vector| vector.to_array());
        }
        let values =
            [&[frame.number as f64], markers.as_flattened(), bodies.as_flattened().as_flattened()].concat();
        out.extend(header(DATA, REPLY));
        out.put_u32(values.len());
        out.put_f64s(&values);
        self.demand = self.demand.after_a_frame();
    }
}
