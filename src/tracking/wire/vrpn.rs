//! VRPN's trackers and buttons, over TCP alone.
//!
//! It sends single poses, not frames. Poses with one time stamp make a frame, in which the other sensors keep
//! their last poses for as long as those are fresh.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use glam::DQuat;
use indexmap::IndexMap;

use super::{Client, Output, checked_length};
use crate::formats::Malformed;
use crate::formats::bytes::Bytes;
use crate::geometry::Rigid;
use crate::tracking::{Assumptions, Body, Frame, Up};

const COOKIE: &[u8; 24] = b"vrpn: ver. 07.38  0\0\0\0\0\0";
/// The part of the cookie that must match: up to the major version.
const COOKIE_PREFIX: usize = 14;
const HEADER: usize = 24;
const NAMES_DEVICE: i32 = -1;
const NAMES_TYPE: i32 = -2;
/// There is no flag for occlusion: a pose that is not renewed within this time is lost.
const FRESH: Duration = Duration::from_millis(250);
/// The most devices, message types, sensors and buttons, each.
const MOST_NAMES: usize = 4096;

#[derive(Default)]
pub struct VrpnClient {
    assumed: Assumptions,
    wanted: Vec<String>,
    is_greeted: bool,
    devices: HashMap<i32, String>,
    types: HashMap<i32, String>,
    /// The device that is pinged, which this side calls 0.
    pinged: Option<String>,
    has_answered_ping: bool,
    /// With the time of each pose.
    sensors: IndexMap<Arc<str>, Option<(Rigid, f64)>>,
    buttons: IndexMap<Arc<str>, bool>,
    /// The sensors and buttons that have changed since the last frame.
    changed: Vec<Arc<str>>,
    has_new_pose: bool,
    time: Option<f64>,
    count: i64,
    has_told_of_devices: bool,
}

fn message(sender: i32, kind: i32, name: Option<&str>) -> Vec<u8> {
    let payload =
        name.map_or(vec![], |name| [&(name.len() as u32 + 1).to_be_bytes(), name.as_bytes(), &[0]].concat());
    let mut bytes: Vec<u8> = [(HEADER + payload.len()) as i32, 0, 0, sender, kind, 0]
        .iter()
        .flat_map(|word| word.to_be_bytes())
        .collect();
    bytes.extend(payload);
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    bytes
}

impl VrpnClient {
    /// Follows the `wanted` devices, or all if none is named. Frames are counted on from `count`.
    pub fn new(wanted: &[String], assumed: Assumptions, count: i64) -> Self {
        Self { assumed, wanted: wanted.to_vec(), count, ..Self::default() }
    }

    fn follows(&self, device: &str) -> bool {
        if self.wanted.is_empty() {
            device != "VRPN Control"
        } else {
            self.wanted.iter().any(|wanted| wanted == device)
        }
    }

    fn handle(
        &mut self,
        device: &str,
        kind: &str,
        time: f64,
        payload: &mut Bytes,
        output: &mut Output,
    ) -> Result<(), Malformed> {
        match kind {
            "vrpn_Tracker Pos_Quat" => {
                let sensor = payload.i32()?;
                let _ = payload.u32()?;
                let position = payload.vector()?;
                let pose =
                    Rigid::checked(DQuat::from_vec4(payload.vector()?.extend(payload.f64()?)), position);
                let name =
                    Arc::from(if sensor == 0 { device.to_owned() } else { format!("{device}:{sensor}") });
                if self.has_new_pose && (self.time != Some(time) || self.changed.contains(&name)) {
                    self.flush(output);
                }
                // Vicon's server is reported to send an occluded object as sitting at the origin.
                self.sensors.insert(
                    Arc::clone(&name),
                    pose.filter(|&pose| pose != Rigid::IDENTITY).map(|pose| (pose, time)),
                );
                self.changed.push(name);
                self.time = Some(time);
                self.has_new_pose = true;
            }
            "vrpn_Button Change" => {
                let name = Arc::from(format!("{device}:{}", payload.i32()?));
                // A change comes after the poses before it, and a quick click must not cancel itself.
                if self.has_new_pose || self.changed.contains(&name) {
                    self.flush(output);
                }
                if self.sensors.is_empty() {
                    self.time = Some(time);
                }
                self.buttons.insert(Arc::clone(&name), payload.i32()? != 0);
                self.changed.push(name);
            }
            "vrpn_Button States" => {
                let states = payload.list(4, Bytes::i32)?.into_iter().enumerate();
                self.buttons.extend(
                    states
                        .take(MOST_NAMES)
                        .map(|(button, state)| (format!("{device}:{button}").into(), state != 0)),
                );
            }
            "vrpn_Base pong_message" => self.has_answered_ping = true,
            _ => {}
        }
        Ok(())
    }

    fn flush(&mut self, output: &mut Output) {
        let now = self.time.unwrap_or_default();
        for sensor in self.sensors.values_mut() {
            sensor.take_if(|&mut (_, time)| (now - time).abs() > FRESH.as_secs_f64());
        }
        output.frames.push(Frame {
            time: self.time,
            up: self.assumed.up.unwrap_or(Up::Z),
            bodies: self
                .sensors
                .iter()
                .map(|(name, pose)| Body::new(name.clone(), pose.map(|(pose, _)| pose)))
                .collect(),
            buttons: self.buttons.iter().map(|(name, &is_down)| (name.clone(), is_down)).collect(),
            ..Frame::new(self.count, self.assumed.rate)
        });
        self.changed.clear();
        self.count += 1;
        self.has_new_pose = false;
    }
}

impl Client for VrpnClient {
    const NAME: &str = "VRPN";

    fn greeting(&self) -> Vec<u8> {
        COOKIE.to_vec()
    }

    fn receive(&mut self, received: &[u8], output: &mut Output) -> Result<Option<usize>, Malformed> {
        if !self.is_greeted {
            if received.iter().zip(&COOKIE[..COOKIE_PREFIX]).any(|(found, expected)| found != expected) {
                return Err(Malformed::new("its greeting is not that of VRPN 7"));
            }
            self.is_greeted = received.len() >= COOKIE.len();
            return Ok(self.is_greeted.then_some(COOKIE.len()));
        }
        let mut bytes = Bytes::big_endian(received);
        let Ok(mut header) = bytes.section(HEADER) else { return Ok(None) };
        let length = checked_length(header.u32()? as usize)?;
        let payload =
            length.checked_sub(HEADER).ok_or(Malformed::new("a message is shorter than its own header"))?;
        if received.len() < length.next_multiple_of(8) {
            return Ok(None);
        }
        let time = f64::from(header.u32()?) + f64::from(header.u32()?) / 1e6;
        let sender = header.i32()?;
        let kind = header.i32()?;
        let mut payload = bytes.section(payload)?;
        match (kind, self.devices.get(&sender), self.types.get(&kind)) {
            (NAMES_DEVICE, ..) => {
                let device = payload.counted_text()?;
                if self.pinged.is_none() && self.follows(&device) {
                    output.bytes.extend(
                        [
                            message(0, NAMES_DEVICE, Some(&device)),
                            message(0, NAMES_TYPE, Some("vrpn_Base ping_message")),
                        ]
                        .concat(),
                    );
                    self.pinged = Some(device.clone());
                    self.probe(output);
                }
                self.devices.insert(sender, device);
            }
            (NAMES_TYPE, ..) => self.types.extend([(sender, payload.counted_text()?)]),
            (_, Some(device), Some(kind)) if self.follows(device) => {
                self.handle(&device.clone(), &kind.clone(), time, &mut payload, output)?
            }
            _ => {}
        }
        if [self.devices.len(), self.types.len(), self.sensors.len(), self.buttons.len()]
            .iter()
            .any(|&count| count > MOST_NAMES)
        {
            return Err(Malformed(format!("it has more than {MOST_NAMES} devices, sensors or buttons")));
        }
        Ok(Some(length.next_multiple_of(8)))
    }

    fn is_greeted(&self) -> bool {
        self.is_greeted
    }

    fn probe(&mut self, output: &mut Output) {
        if self.pinged.is_some() {
            output.bytes.extend(message(0, 0, None));
        } else if !std::mem::replace(&mut self.has_told_of_devices, true) {
            let mut devices: Vec<&str> =
                self.devices.values().map(String::as_str).filter(|&name| name != "VRPN Control").collect();
            devices.sort_unstable();
            output.notices.push(format!(
                "the server has no device named `{}` yet; it has: {}",
                self.wanted.join(","),
                devices.join(", ")
            ));
        }
    }

    fn rest(&mut self, silence: Duration, output: &mut Output) {
        let is_tracking = self.sensors.values().any(Option::is_some);
        let has_lost_all = is_tracking && silence > FRESH;
        if has_lost_all {
            self.sensors.values_mut().for_each(|sensor| *sensor = None);
        }
        // While poses flow, a button rides on the next one.
        if self.has_new_pose || has_lost_all || !(is_tracking || self.changed.is_empty()) {
            self.flush(output);
        }
    }

    /// A server says nothing while all is occluded, so only one that answers pings can be known to have stalled.
    fn expects_answers(&self) -> bool {
        self.has_answered_ping
    }
}
