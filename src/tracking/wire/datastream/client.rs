use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use super::*;
use crate::geometry::Rigid;
use crate::tracking::wire::{Client, MILLIMETRES, Output, timecode};
use crate::tracking::{Assumptions, Body, Frame, Marker, Up};

/// State has two halves. A packet with any object of a half replaces all of it, except for the types that the
/// packet lists as unchanged.
const STATIC: [u32; 4] = [STREAM_INFO, SUBJECT_INFO, HEALTH, APPLICATION_INFO];
const PER_FRAME: [u32; 6] = [FRAME_INFO, LABELED, UNLABELED, SEGMENTS, TIMECODE, LATENCY];

/// A subject's id, and the id of one of its segments or markers.
type Key = (u32, u32);

#[derive(Default)]
pub struct DataStreamClient {
    assumed: Assumptions,
    is_greeted: bool,
    rate: Option<f64>,
    up: Up,
    segment_names: Vec<(Key, Arc<str>)>,
    marker_names: Vec<(Key, Arc<str>)>,
    residuals: HashMap<u32, f64>,
    number: Option<u32>,
    poses: HashMap<Key, Rigid>,
    positions: HashMap<Key, DVec3>,
    unlabeled: Vec<DVec3>,
    timecode: Option<String>,
    latency: Option<f64>,
}

fn position(bytes: &mut Bytes) -> Result<DVec3, Malformed> {
    let _radius = bytes.f64()?;
    let position = bytes.vector()?;
    let _ = bytes.take(MARKER_TAIL)?;
    Ok(position / MILLIMETRES)
}

impl DataStreamClient {
    pub fn new(assumed: Assumptions) -> Self {
        Self { assumed, ..Self::default() }
    }

    fn forget(&mut self, kind: u32) {
        match kind {
            STREAM_INFO => self.rate = None,
            SUBJECT_INFO => (self.segment_names, self.marker_names) = Default::default(),
            HEALTH => self.residuals.clear(),
            APPLICATION_INFO => self.up = Up::Z,
            LABELED => self.positions.clear(),
            UNLABELED => self.unlabeled.clear(),
            SEGMENTS => self.poses.clear(),
            TIMECODE => self.timecode = None,
            LATENCY => self.latency = None,
            _ => {}
        }
    }

    fn learn(&mut self, kind: u32, bytes: &mut Bytes) -> Result<(), Malformed> {
        match kind {
            STREAM_INFO => {
                self.rate = Some(bytes.i64()?)
                    .filter(|&period| period > 0)
                    .map(|period| TICKS_PER_SECOND / period as f64)
            }
            SUBJECT_INFO => self.learn_subject(bytes)?,
            HEALTH => self.residuals.extend([(bytes.u32()?, bytes.f64()? / MILLIMETRES)]),
            APPLICATION_INFO => self.up = if bytes.u8()? == 1 { Up::Y } else { Up::Z },
            // Vicon's SDK, and so every program that users know, counts from one more.
            FRAME_INFO => self.number = Some(bytes.u32()?.wrapping_add(1)),
            LABELED => self
                .positions
                .extend(bytes.list(116, |bytes| Ok(((bytes.u32()?, bytes.u32()?), position(bytes)?)))?),
            UNLABELED => {
                self.unlabeled.extend(bytes.list(108, position)?.into_iter().filter(|p| p.is_finite()))
            }
            SEGMENTS => {
                let subject = bytes.u32()?;
                let segment = |bytes: &mut Bytes| {
                    let id = bytes.u32()?;
                    let translation = bytes.vector()? / MILLIMETRES;
                    let matrix =
                        DMat3::from_cols(bytes.vector()?, bytes.vector()?, bytes.vector()?).transpose();
                    let is_rotation = (matrix.determinant() - 1.0).abs() < 0.1;
                    Ok(is_rotation
                        .then(|| Rigid::checked(DQuat::from_mat3(&matrix), translation))
                        .flatten()
                        .map(|pose| ((subject, id), pose)))
                };
                self.poses.extend(bytes.list(100, segment)?.into_iter().flatten());
            }
            TIMECODE => {
                let clock = bytes.take(4)?;
                let subframe = bytes.u16()?;
                let _ = bytes.u16()?;
                let standard = bytes.u32()?;
                self.timecode = (standard != u32::MAX).then(|| timecode(clock, subframe.into()));
            }
            LATENCY => {
                let stages = bytes.list(12, |bytes| bytes.counted_text().and_then(|_| bytes.f64()))?;
                self.latency = Some(stages.iter().sum()).filter(|total: &f64| total.is_finite());
            }
            _ => {}
        }
        Ok(())
    }

    fn learn_subject(&mut self, bytes: &mut Bytes) -> Result<(), Malformed> {
        let id = bytes.u32()?;
        let subject = bytes.counted_text()?;
        let full =
            |part: String| Arc::from(if subject.is_empty() { part } else { format!("{subject}:{part}") });
        let mut has_root = false;
        self.segment_names.extend(bytes.list(36, |bytes| {
            let parent = bytes.u32()?;
            let segment = bytes.u32()?;
            let _bounds = bytes.take(24)?;
            let name = bytes.counted_text()?;
            let is_root = parent == 0 && !std::mem::replace(&mut has_root, true);
            Ok(((id, segment), if is_root { subject.as_str().into() } else { full(name) }))
        })?);
        self.marker_names
            .extend(bytes.list(8, |bytes| Ok(((id, bytes.u32()?), full(bytes.counted_text()?))))?);
        Ok(())
    }

    /// Whatever a subject declares and the frame lacks is occluded.
    fn frame(&self, number: u32) -> Frame {
        let body = |(key, name): &(Key, Arc<str>)| {
            let pose = self.poses.get(key).copied();
            Body {
                name: name.clone(),
                pose,
                residual: pose.and(self.residuals.get(&key.0).copied()).filter(|r| r.is_finite()),
            }
        };
        Frame {
            up: self.up,
            bodies: self.segment_names.iter().map(body).collect(),
            markers: self
                .marker_names
                .iter()
                .map(|(key, name)| Marker::new(name.clone(), self.positions.get(key).copied()))
                .collect(),
            unlabeled: self.unlabeled.clone(),
            timecode: self.timecode.clone(),
            latency: self.latency,
            ..Frame::new(number.into(), self.rate.or(self.assumed.rate))
        }
    }
}

impl Client for DataStreamClient {
    const NAME: &str = "Vicon DataStream";

    fn greeting(&self) -> Vec<u8> {
        vec![]
    }

    fn receive(&mut self, received: &[u8], output: &mut Output) -> Result<Option<usize>, Malformed> {
        let Some(Packet { length, objects }) = first_packet(received)? else { return Ok(None) };
        let find = |wanted| objects.iter().find(|(kind, _)| *kind == wanted).map(|(_, bytes)| bytes.clone());
        if !self.is_greeted {
            let mut offered = find(OBJECT_ENUMS)
                .ok_or(Malformed::new("its first packet offers nothing"))?
                .list(4, Bytes::u32)?;
            offered.retain(|kind| STATIC.contains(kind) || PER_FRAME.contains(kind) || *kind == CONTENTS);
            put_enums(&mut output.bytes, &offered);
            put_message(&mut output.bytes, REQUEST_FRAME, &[1]);
            self.is_greeted = true;
        }
        let unchanged =
            find(CONTENTS).map(|mut bytes| bytes.list(8, Bytes::u64).and_then(|_| bytes.list(4, Bytes::u32)));
        let unchanged = unchanged.transpose()?.unwrap_or_default();
        let touches = |half: &[u32]| objects.iter().any(|(kind, _)| half.contains(kind));
        for half in [&STATIC[..], &PER_FRAME].into_iter().filter(|half| touches(half)) {
            half.iter().filter(|kind| !unchanged.contains(kind)).for_each(|&kind| self.forget(kind));
        }
        objects.iter().try_for_each(|(kind, bytes)| self.learn(*kind, &mut bytes.clone()))?;
        output.frames.extend(self.number.filter(|_| touches(&PER_FRAME)).map(|number| self.frame(number)));
        Ok(Some(length))
    }

    fn is_greeted(&self) -> bool {
        self.is_greeted
    }

    fn probe(&mut self, output: &mut Output) {
        put_message(&mut output.bytes, PING, &[0; 8]);
    }
}
