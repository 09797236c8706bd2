//! The model definitions, which give a frame's ids their names.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use indexmap::IndexMap;

use super::{RawFrame, Version};
use crate::formats::Malformed;
use crate::formats::bytes::Bytes;
use crate::tracking::{Body, Frame, Marker, Up};

/// The marker set that repeats all the others.
const ALL: &str = "all";

#[derive(Default)]
pub struct Models {
    bodies: IndexMap<(Option<i32>, i32), Arc<str>>,
    /// The names of rigid bodies, skeletons and assets, by the id that their markers carry.
    owners: IndexMap<i32, String>,
    /// Each owner's markers, by their full names.
    marker_sets: HashMap<String, Vec<Arc<str>>>,
}

struct BodyModel {
    name: String,
    id: i32,
    marker_names: Vec<String>,
}

fn names(bytes: &mut Bytes) -> Result<Vec<String>, Malformed> {
    bytes.list(1, Bytes::nul_terminated)
}

fn body_model(bytes: &mut Bytes, version: Version) -> Result<BodyModel, Malformed> {
    let name = bytes.nul_terminated()?;
    let id = bytes.i32()?;
    let _parent_and_offset = bytes.take(if version >= (4, 2) { 32 } else { 16 })?;
    let marker_count =
        if version >= (3, 0) { bytes.list(16, |bytes| bytes.take(16).map(drop))?.len() } else { 0 };
    let marker_names =
        bytes.items(if version >= (4, 0) { marker_count as u64 } else { 0 }, 1, Bytes::nul_terminated)?;
    Ok(BodyModel { name, id, marker_names })
}

impl Models {
    pub fn decode(mut payload: Bytes, version: Version) -> Result<Self, Malformed> {
        let mut models = Self::default();
        for _ in 0..payload.u32()? {
            let kind = payload.u32()?;
            if version >= (4, 1) {
                let size = payload.u32()?;
                models.add(kind, &mut payload.section(size as usize)?, version)?;
            } else if !models.add(kind, &mut payload, version)? {
                // With no sizes, nothing after an unknown kind can be found.
                break;
            }
        }
        Ok(models)
    }

    /// Reads one definition, and says whether its kind is known.
    fn add(&mut self, kind: u32, bytes: &mut Bytes, version: Version) -> Result<bool, Malformed> {
        match kind {
            0 => self.add_marker_set(&bytes.nul_terminated()?, names(bytes)?),
            1 => {
                let BodyModel { name, id, marker_names } = body_model(bytes, version)?;
                self.add_marker_set(&name, marker_names);
                self.bodies.insert((None, id), name.as_str().into());
                self.owners.insert(id, name);
            }
            // A skeleton, or an asset, which has a type before its id.
            2 | 6 => {
                let name = bytes.nul_terminated()?;
                let _ = bytes.take(if kind == 6 { 4 } else { 0 })?;
                let id = bytes.i32()?;
                let bones = bytes.list(21, |bytes| body_model(bytes, version))?;
                self.bodies.extend(
                    bones
                        .iter()
                        .map(|bone| ((Some(id), bone.id & 0xffff), format!("{name}:{}", bone.name).into())),
                );
                self.owners.insert(id, name);
            }
            // A force plate, a device and a camera, which must be stepped over.
            3 => drop((bytes.i32()?, bytes.nul_terminated()?, bytes.take(4 * 163)?, names(bytes)?)),
            4 => drop((
                bytes.i32()?,
                bytes.nul_terminated()?,
                bytes.nul_terminated()?,
                bytes.take(8)?,
                names(bytes)?,
            )),
            5 => drop((bytes.nul_terminated()?, bytes.take(28)?)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn add_marker_set(&mut self, owner: &str, names: Vec<String>) {
        if !names.is_empty() {
            self.marker_sets
                .insert(owner.into(), names.iter().map(|name| format!("{owner}:{name}").into()).collect());
        }
    }

    /// Whether every body of a frame has a name.
    pub fn cover(&self, frame: &RawFrame) -> bool {
        frame.bodies.iter().all(|body| self.bodies.contains_key(&body.id))
    }

    fn marker_name(&self, owner: &str, number: usize) -> Arc<str> {
        let known = self.marker_sets.get(owner).and_then(|names| names.get(number.checked_sub(1)?));
        known.cloned().unwrap_or_else(|| format!("{owner}:Marker{number}").into())
    }

    pub fn name(&self, raw: RawFrame, rate: Option<f64>, up: Up) -> Frame {
        let mut bodies: Vec<Body> = self.bodies.values().map(|name| Body::new(name.clone(), None)).collect();
        for body in &raw.bodies {
            let index = self.bodies.get_index_of(&body.id).unwrap_or_else(|| {
                let owner = body.id.0.map_or(String::new(), |owner| format!("Body{owner}:"));
                bodies.push(Body::new(format!("{owner}Body{}", body.id.1), None));
                bodies.len() - 1
            });
            bodies[index].pose = body.pose;
            bodies[index].residual = body.pose.map(|_| body.residual).filter(|r| r.is_finite());
        }

        // The lists overlap. The labelled one is complete where it has labels; older servers fill only the others.
        let declared = self.owners.values().filter_map(|owner| self.marker_sets.get(owner)).flatten();
        let mut markers: IndexMap<Arc<str>, Option<DVec3>> =
            declared.map(|name| (name.clone(), None)).collect();
        let is_real = |position: &DVec3| {
            *position != DVec3::ZERO && position.abs().max_element() < 9999.0 && position.is_finite()
        };
        let sets = || raw.marker_sets.iter().filter(|(owner, _)| owner != ALL);
        let has_only_sets =
            raw.markers.iter().all(|marker| marker.label.is_none()) && sets().next().is_some();
        let mut unlabeled = Vec::new();
        if has_only_sets || raw.markers.is_empty() {
            for (owner, positions) in sets() {
                markers.extend(
                    (1..)
                        .zip(positions)
                        .map(|(number, &p)| (self.marker_name(owner, number), Some(p).filter(is_real))),
                );
            }
            let is_new = |position: &DVec3| !markers.values().any(|known| *known == Some(*position));
            unlabeled.extend(raw.other_markers.iter().copied().filter(is_real).filter(is_new));
        } else {
            for marker in &raw.markers {
                match marker.label {
                    Some((id, number)) => {
                        let name = self.owners.get(&id).map_or_else(
                            || self.marker_name(&format!("Body{id}"), number),
                            |owner| self.marker_name(owner, number),
                        );
                        markers.insert(name, marker.position);
                    }
                    None => unlabeled.extend(marker.position),
                }
            }
        }
        let timed = Frame::new(raw.number.into(), rate);
        let markers = markers.into_iter().map(|(name, position)| Marker::new(name, position)).collect();
        Frame {
            time: raw.timestamp.or(timed.time),
            up,
            bodies,
            markers,
            unlabeled,
            timecode: raw.timecode,
            ..timed
        }
    }
}
