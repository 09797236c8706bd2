use std::sync::Arc;

use glam::{DMat3, DVec3};
use indexmap::IndexSet;

use super::*;
use crate::tracking::wire::{Demand, Host, MILLIMETRES, Roster};
use crate::tracking::{Frame, Up};

const OFFERED: [u32; 8] =
    [STREAM_INFO, SUBJECT_INFO, FRAME_INFO, LABELED, UNLABELED, SEGMENTS, APPLICATION_INFO, PING];
/// In millimetres; takes do not record it.
const MARKER_RADIUS: f64 = 7.0;

/// Each body is a subject with one segment. A marker belongs to the subject that its name begins with.
pub struct DataStreamHost {
    roster: Arc<Roster>,
    /// The roster's bodies come first, in their order.
    subjects: IndexSet<String>,
    /// For each of the roster's markers, its subject's index and its own name.
    markers: Vec<(usize, String)>,
    subscription: Option<Vec<u32>>,
    demand: Demand,
    /// The vertical axis that was last announced with the subjects.
    announced: Option<Up>,
}

impl DataStreamHost {
    fn put_subject(&self, out: &mut Vec<u8>, subject: usize) {
        let name = &self.subjects[subject];
        let has_segment = subject < self.roster.bodies.len();
        out.put_u32(subject + 1);
        out.put_text(name);
        out.put_u32(has_segment.into());
        if has_segment {
            // No parent, id 1 and empty bounds. Many clients look for a segment named as its subject is.
            [0, 1, 0, 0, 0, 0, 0, 0].into_iter().for_each(|word| out.put_u32(word));
            out.put_text(name);
        }
        let markers = || (1..).zip(&self.markers).filter(|(_, (owner, _))| *owner == subject);
        out.put_u32(markers().count());
        for (id, (_, name)) in markers() {
            out.put_u32(id);
            out.put_text(name);
        }
        out.put_u32(if has_segment { markers().count() } else { 0 });
        markers().filter(|_| has_segment).flat_map(|(id, _)| [id, 1]).for_each(|word| out.put_u32(word));
    }

    fn put_objects(&self, out: &mut Vec<u8>, frame: &Frame) {
        let mut object = |kind, fill: &dyn Fn(&mut Vec<u8>)| {
            if self.subscription.as_ref().is_some_and(|wanted| wanted.contains(&kind)) {
                put_tagged(out, kind, fill);
            }
        };
        // The static half goes whole or not at all: a part of it would wipe the rest from the client.
        if self.announced != Some(frame.up) {
            object(STREAM_INFO, &|out| {
                out.extend(((TICKS_PER_SECOND / self.roster.rate).round() as i64).to_le_bytes())
            });
            object(APPLICATION_INFO, &|out| out.push((frame.up == Up::Y).into()));
            (0..self.subjects.len())
                .for_each(|subject| object(SUBJECT_INFO, &|out| self.put_subject(out, subject)));
        }
        object(FRAME_INFO, &|out| out.extend((frame.number as u32).wrapping_sub(1).to_le_bytes()));
        let put_position = |out: &mut Vec<u8>, position: DVec3| {
            out.put_f64s(&[MARKER_RADIUS]);
            out.put_f64s(&(position * MILLIMETRES).to_array());
            out.extend([0; MARKER_TAIL]);
        };
        let seen = || {
            frame.markers.iter().filter_map(|marker| {
                Some((self.roster.markers.get_index_of(&marker.name)?, marker.position?))
            })
        };
        object(LABELED, &|out| {
            out.put_u32(seen().count());
            for (marker, position) in seen() {
                out.put_u32(self.markers[marker].0 + 1);
                out.put_u32(marker + 1);
                put_position(out, position);
            }
        });
        object(UNLABELED, &|out| {
            out.put_u32(frame.unlabeled.len());
            frame.unlabeled.iter().for_each(|&position| put_position(out, position));
        });
        for (subject, pose) in frame
            .bodies
            .iter()
            .filter_map(|body| Some((self.roster.bodies.get_index_of(&body.name)?, body.pose?)))
        {
            object(SEGMENTS, &|out| {
                [subject + 1, 1, 1].into_iter().for_each(|word| out.put_u32(word));
                out.put_f64s(&(pose.translation * MILLIMETRES).to_array());
                out.put_f64s(&DMat3::from_quat(pose.rotation).transpose().to_cols_array());
            });
        }
    }
}

impl Host for DataStreamHost {
    fn accept(roster: Arc<Roster>, out: &mut Vec<u8>) -> Self {
        put_enums(out, &OFFERED);
        let mut subjects: IndexSet<String> = roster.bodies.iter().map(|name| name.to_string()).collect();
        let marker = |name: &Arc<str>| {
            let (subject, own) =
                name.split_once(':').filter(|(subject, _)| !subject.is_empty()).unwrap_or(("", name));
            (subjects.insert_full(subject.into()).0, own.to_owned())
        };
        let markers = roster.markers.iter().map(marker).collect();
        Self { roster, subjects, markers, subscription: None, demand: Demand::None, announced: None }
    }

    fn receive(&mut self, received: &[u8], out: &mut Vec<u8>) -> Result<Option<usize>, Malformed> {
        let Some(Packet { length, objects }) = first_packet(received)? else { return Ok(None) };
        for (kind, mut bytes) in objects {
            match kind {
                OBJECT_ENUMS => {
                    (self.subscription, self.announced) = (Some(bytes.list(4, Bytes::u32)?), None)
                }
                REQUEST_FRAME if bytes.u8()? == 1 => self.demand = Demand::Every,
                REQUEST_FRAME | REQUEST_NEXT_FRAME => self.demand = Demand::Newest,
                PING => put_message(out, PING, bytes.take(8)?),
                _ => {}
            }
        }
        Ok(Some(length))
    }

    /// A request can come before the subscription, and must wait for it.
    fn demand(&self) -> Demand {
        if self.subscription.is_some() { self.demand } else { Demand::None }
    }

    fn send(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        put_packet(out, |out| self.put_objects(out, frame));
        self.announced = Some(frame.up);
        self.demand = self.demand.after_a_frame();
    }

    /// Vicon's client sends a changed subscription only after it next receives something.
    fn keep_alive(&self, out: &mut Vec<u8>) {
        put_message(out, KEEP_ALIVE, &[]);
    }
}
