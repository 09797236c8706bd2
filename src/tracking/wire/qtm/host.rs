use std::sync::Arc;

use glam::{DMat3, DVec3};
use indexmap::IndexSet;
use maud::html;

use super::*;
use crate::tracking::wire::{Demand, Host, MILLIMETRES, Roster};
use crate::tracking::{Frame, Timecode, Up};

const COMPONENTS: [(&str, u32); 6] = [
    ("3d", MARKERS),
    ("3dres", MARKERS_WITH_RESIDUALS),
    ("3dnolabels", UNLABELED),
    ("6d", BODIES),
    ("6dres", BODIES_WITH_RESIDUALS),
    ("timecode", TIMECODES),
];

pub struct QtmHost {
    roster: Arc<Roster>,
    version: String,
    components: Vec<u32>,
    demand: Demand,
}

fn put_floats(out: &mut Vec<u8>, values: &[f64]) {
    out.extend(values.iter().flat_map(|&value| (value as f32).to_le_bytes()));
}

fn put_position(out: &mut Vec<u8>, position: Option<DVec3>) {
    put_floats(out, &(position.unwrap_or(DVec3::NAN) * MILLIMETRES).to_array());
}

/// With two rates of lost 2D data, which are 0.
fn put_count(out: &mut Vec<u8>, count: usize) {
    out.put_u32(count);
    out.put_u32(0);
}

/// For each name of a roster, the item that has it.
fn in_order<'a, T>(
    names: &IndexSet<Arc<str>>,
    items: &'a [T],
    name: fn(&T) -> &Arc<str>,
) -> Vec<Option<&'a T>> {
    let mut ordered = vec![None; names.len()];
    for item in items {
        names.get_index_of(name(item)).into_iter().for_each(|index| ordered[index] = Some(item));
    }
    ordered
}

impl QtmHost {
    fn parameters(&self) -> String {
        let Roster { bodies, markers, rate, up } = &*self.roster;
        let sections = html! {
            General { Frequency { (rate) } }
            The_3D {
                AxisUpwards { (if *up == Up::Y { "+Y" } else { "+Z" }) }
                Labels { (markers.len()) }
                @for name in markers { Label { Name { (name) } } }
            }
            The_6D {
                Bodies { (bodies.len()) }
                @for name in bodies { Body { Name { (name) } } }
            }
        };
        let root = format!("QTM_Parameters_Ver_{}", self.version);
        format!("<{root}>{}</{root}>", sections.into_string())
    }

    fn subscribe(&mut self, names: &[&str], demand: Demand, out: &mut Vec<u8>) {
        let asked = |(name, _): &&(&str, u32)| names.contains(name);
        self.components = COMPONENTS.iter().filter(asked).map(|&(_, kind)| kind).collect();
        if self.components.is_empty() {
            return put_text(out, ERROR, "Parse Error");
        }
        self.demand = demand;
    }

    fn put_component(&self, out: &mut Vec<u8>, kind: u32, frame: &Frame) {
        match kind {
            MARKERS | MARKERS_WITH_RESIDUALS => {
                put_count(out, self.roster.markers.len());
                for marker in in_order(&self.roster.markers, &frame.markers, |marker| &marker.name) {
                    put_position(out, marker.and_then(|marker| marker.position));
                    if kind == MARKERS_WITH_RESIDUALS {
                        put_floats(out, &[f64::NAN]);
                    }
                }
            }
            UNLABELED => {
                put_count(out, frame.unlabeled.len());
                for (id, &position) in (1..).zip(&frame.unlabeled) {
                    put_position(out, Some(position));
                    out.put_u32(id);
                }
            }
            BODIES | BODIES_WITH_RESIDUALS => {
                put_count(out, self.roster.bodies.len());
                for body in in_order(&self.roster.bodies, &frame.bodies, |body| &body.name) {
                    let pose = body.and_then(|body| body.pose);
                    put_position(out, pose.map(|pose| pose.translation));
                    put_floats(
                        out,
                        &pose.map_or(DMat3::NAN, |pose| DMat3::from_quat(pose.rotation)).to_cols_array(),
                    );
                    if kind == BODIES_WITH_RESIDUALS {
                        put_floats(
                            out,
                            &[body.and_then(|body| body.residual).unwrap_or(f64::NAN) * MILLIMETRES],
                        );
                    }
                }
            }
            _ => {
                let timecode =
                    frame.timecode.as_deref().and_then(Timecode::parse).filter(|code| code.frames < 32);
                out.put_u32(timecode.iter().len());
                if let Some(Timecode { hours, minutes, seconds, frames, .. }) = timecode {
                    let fields = [hours, minutes, seconds, frames].into_iter().zip(SMPTE_FIELDS);
                    let bits: u32 = fields.map(|(field, first)| field << first).sum();
                    out.extend([SMPTE, 0, bits].into_iter().flat_map(u32::to_le_bytes));
                }
            }
        }
    }
}

impl Host for QtmHost {
    fn accept(roster: Arc<Roster>, out: &mut Vec<u8>) -> Self {
        put_text(out, COMMAND, GREETING);
        Self { roster, version: VERSION.into(), components: vec![], demand: Demand::None }
    }

    fn receive(&mut self, received: &[u8], out: &mut Vec<u8>) -> Result<Option<usize>, Malformed> {
        const PLAYING_A_FILE: u8 = 8;
        let Some(packet) = first_packet(received)? else { return Ok(None) };
        let length = packet.length;
        let command = packet.text()?.to_lowercase();
        let is_version =
            |text: &str| text.strip_prefix("1.").is_some_and(|minor| minor.parse::<u8>().is_ok());
        match command.split_whitespace().collect::<Vec<_>>()[..] {
            ["version", version] if is_version(version) => {
                self.version = version.into();
                put_text(out, COMMAND, &format!("Version set to {version}"));
            }
            ["version"] => put_text(out, COMMAND, &format!("Version is {}", self.version)),
            ["qtmversion"] => put_text(out, COMMAND, "QTM Version is Vergence"),
            ["byteorder"] => put_text(out, COMMAND, "Byte order is little endian"),
            ["getstate"] => put_packet(out, EVENT, |content| content.push(PLAYING_A_FILE)),
            ["getparameters", ..] => put_text(out, XML, &self.parameters()),
            ["streamframes", "stop"] => {
                self.demand = Demand::None;
                put_packet(out, NO_MORE_DATA, |_| {});
            }
            ["streamframes", "allframes", ref names @ ..] => self.subscribe(names, Demand::Every, out),
            ["getcurrentframe", ref names @ ..] => self.subscribe(names, Demand::Newest, out),
            _ => put_text(out, ERROR, "Parse Error"),
        }
        Ok(Some(length))
    }

    fn demand(&self) -> Demand {
        self.demand
    }

    fn send(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        put_packet(out, DATA, |out| {
            out.extend(((frame.time.unwrap_or(0.0) * 1e6).round() as i64).to_le_bytes());
            out.put_u32(frame.number as usize);
            out.put_u32(self.components.len());
            for &kind in &self.components {
                put_packet(out, kind, |out| self.put_component(out, kind, frame));
            }
        });
        self.demand = self.demand.after_a_frame();
    }
}
