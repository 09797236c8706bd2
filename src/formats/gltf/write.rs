//! A mesh as a glTF with a node for each part, or with one texture.

use std::io::{self, Write};

use base64::prelude::*;
use glam::{DQuat, DVec3, Vec2, Vec3};
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::*;
use crate::geometry::Mesh;

const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

pub(crate) struct Document {
    json: Value,
    binary: Vec<u8>,
}

impl Document {
    fn empty() -> Self {
        Self {
            json: json!({"asset": {"version": "2.0", "generator": "Vergence"}, "scene": 0, "scenes": [{}]}),
            binary: vec![],
        }
    }

    /// Their accessor, and their origin. They are single precision, so those far from 0 are kept relative to the first.
    fn positions(&mut self, vertices: &[DVec3]) -> (usize, DVec3) {
        let size = vertices.iter().map(|vertex| vertex.distance(vertices[0])).fold(0.0, f64::max);
        let origin = if vertices[0].length() > 100.0 * size { vertices[0] } else { DVec3::ZERO };
        let positions: Vec<Vec3> = vertices.iter().map(|&vertex| (vertex - origin).as_vec3()).collect();
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().reduce(pick));
        (
            self.accessor(
                &positions,
                VERTEX_DATA,
                json!({"componentType": FLOAT, "type": "VEC3", "min": min, "max": max}),
            ),
            origin,
        )
    }

    /// Faces that need no light, with a place in the texture for each corner, turned so that `up` is glTF's.
    pub fn textured(mesh: &Mesh, places: &[Vec2], texture: &RgbImage, up: DVec3) -> io::Result<Self> {
        const CLAMP: u32 = 33071;
        const LINEAR: u32 = 9729;
        let mut document = Self::empty();
        let mut jpeg = Vec::new();
        texture.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, 92)).map_err(io::Error::other)?;
        let (position, origin) =
            document.positions(&mesh.faces.iter().flat_map(|&face| mesh.corners(face)).collect::<Vec<_>>());
        let place = document.accessor(places, VERTEX_DATA, json!({"componentType": FLOAT, "type": "VEC2"}));
        let image = document.view(&jpeg);
        let turn = DQuat::from_rotation_arc(up, DVec3::Y);
        document.push("images", json!({"bufferView": image, "mimeType": "image/jpeg"}));
        // Mipmaps would mix faces that are neighbours only in the texture.
        document.push(
            "samplers",
            json!({"magFilter": LINEAR, "minFilter": LINEAR, "wrapS": CLAMP, "wrapT": CLAMP}),
        );
        document.push("textures", json!({"source": 0, "sampler": 0}));
        document.push("extensionsUsed", "KHR_materials_unlit".into());
        let surface = json!({"baseColorTexture": {"index": 0}, "metallicFactor": 0});
        document.push(
            "materials",
            json!({
                "name": "photos", "pbrMetallicRoughness": surface, "doubleSided": true,
                "extensions": {"KHR_materials_unlit": {}},
            }),
        );
        document.push(
            "meshes",
            json!({
                "primitives": [{"attributes": {"POSITION": position, "TEXCOORD_0": place}, "material": 0}]
            }),
        );
        document.json["scenes"][0]["nodes"] = json!([document.push(
            "nodes",
            json!({"name": "proxy", "mesh": 0, "rotation": turn, "translation": turn * origin})
        )]);
        Ok(document)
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
                INDEX_DATA,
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
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items: Vec<Value> = self.json[list].as_array_mut().map(std::mem::take).unwrap_or_default();
        let index = items.len();
        items.push(item);
        self.json[list] = items.into();
        index
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, values: &[impl bytemuck::NoUninit], target: u32, mut accessor: Value) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        self.json["bufferViews"][view]["target"] = target.into();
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
