//! Building a glTF file, and a bare mesh as one with a node for each part.

use std::io::{self, Write};

use base64::prelude::*;
use glam::{DVec3, Vec3};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::*;
use crate::geometry::Mesh;

pub(super) const VERTEX_DATA: u32 = 34962;
pub(super) const INDEX_DATA: u32 = 34963;

pub(crate) struct Document {
    pub(super) json: Value,
    binary: Vec<u8>,
}

impl Document {
    pub(super) fn empty() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0", "generator": "Vergence"}, "scene": 0, "scenes": [{}]}),
            binary: vec![],
        }
    }

    /// Their accessor, and their origin. They are single precision, so those far from 0 are kept relative to the first.
    pub(super) fn positions(&mut self, vertices: &[DVec3]) -> (usize, DVec3) {
        let size = vertices.iter().map(|vertex| vertex.distance(vertices[0])).fold(0.0, f64::max);
        let origin = if vertices[0].length() > 100.0 * size { vertices[0] } else { DVec3::ZERO };
        let positions: Vec<Vec3> = vertices.iter().map(|&vertex| (vertex - origin).as_vec3()).collect();
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().reduce(pick));
        (
            self.accessor(
                &positions,
                Some(VERTEX_DATA),
                json!({"componentType": FLOAT, "type": "VEC3", "min": min, "max": max}),
            ),
            origin,
        )
    }

    pub fn of(mesh: &Mesh) -> Self {
        let mut document = Self::empty();
        if mesh.vertices.is_empty() {
            return document;
        }
        let (position, origin) = document.positions(&mesh.vertices);
        let mut groups = IndexMap::<_, Vec<u32>>::new();
        let mut is_loose = vec![true; mesh.vertices.len()];
        for (face, part) in mesh.faces.iter().zip(mesh.labels()) {
            groups.entry((part, TRIANGLES)).or_default().extend(face);
            face.iter().for_each(|&vertex| is_loose[vertex as usize] = false);
        }
        for (vertex, _) in (0..).zip(is_loose).filter(|&(_, is_loose)| is_loose) {
            groups.entry((None, POINTS)).or_default().push(vertex);
        }
        document.json["scenes"][0]["nodes"] = (0..groups.len()).collect();
        for ((part, mode), corners) in groups {
            let indices = document.accessor(
                &corners,
                Some(INDEX_DATA),
                json!({"componentType": UNSIGNED_INT, "type": "SCALAR"}),
            );
            let primitive = json!({"attributes": {"POSITION": position}, "indices": indices, "mode": mode});
            let mut node = json!({
                "mesh": document.push("meshes", json!({"primitives": [primitive]})), "translation": origin,
            });
            part.into_iter().for_each(|name| node["name"] = name.into());
            document.push("nodes", node);
        }
        document
    }

    /// Appends to one of the top-level lists, and returns the index.
    pub(super) fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items: Vec<Value> = self.json[list].as_array_mut().map(std::mem::take).unwrap_or_default();
        let index = items.len();
        items.push(item);
        self.json[list] = items.into();
        index
    }

    pub(super) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", view)
    }

    /// An animation's values have no target.
    pub(super) fn accessor(
        &mut self,
        values: &[impl bytemuck::NoUninit],
        target: Option<u32>,
        mut accessor: Value,
    ) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        target.into_iter().for_each(|target| self.json["bufferViews"][view]["target"] = target.into());
        accessor["bufferView"] = view.into();
        accessor["count"] = values.len().into();
        self.push("accessors", accessor)
    }

    pub fn write_text(mut self, out: &mut dyn Write) -> io::Result<()> {
        if !self.binary.is_empty() {
            self.json["buffers"][0]["uri"] =
                format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(self.binary))
                    .into();
        }
        Ok(serde_json::to_writer(out, &self.json)?)
    }

    pub fn write_binary(self, out: &mut dyn Write) -> io::Result<()> {
        let mut json = serde_json::to_vec(&self.json)?;
        json.resize(json.len().next_multiple_of(4), b' ');
        let chunks = || {
            [(JSON_CHUNK, &json), (BINARY_CHUNK, &self.binary)]
                .into_iter()
                .filter(|(_, chunk)| !chunk.is_empty())
        };
        let length = |bytes: usize| {
            u32::try_from(bytes).map(u32::to_le_bytes).map_err(|_| io::ErrorKind::FileTooLarge)
        };
        out.write_all(
            &[
                MAGIC,
                &2u32.to_le_bytes(),
                &length(12 + chunks().map(|(_, chunk)| 8 + chunk.len()).sum::<usize>())?,
            ]
            .concat(),
        )?;
        chunks().try_for_each(|(kind, chunk)| {
            [&length(chunk.len())?, kind, chunk].iter().try_for_each(|piece| out.write_all(piece))
        })
    }
}
