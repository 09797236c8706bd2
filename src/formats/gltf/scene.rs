//! A finished scene as a glTF: parts with their materials, cameras, and the cameras' animations.

use std::f64::consts::PI;
use std::io;

use glam::{DQuat, DVec3, Vec2, Vec3};
use image::codecs::jpeg::JpegEncoder;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::animation::Channels;
use super::write::{Document, INDEX_DATA, VERTEX_DATA};
use super::{FLOAT, UNSIGNED_INT};
use crate::formats::scene::{Corner, Material, Part, SceneCamera, SceneFile, ideal_lens};
use crate::geometry::Lens;

const JPEG_QUALITY: u8 = 93;
const UNLIT: &str = "KHR_materials_unlit";

/// A glTF camera looks down -z, with y up.
pub(super) fn node_rotation(scene_from_camera: DQuat) -> DQuat {
    (scene_from_camera * DQuat::from_rotation_x(PI)).normalize()
}

impl Document {
    pub fn of_scene(scene: &SceneFile) -> io::Result<Self> {
        let mut document = Self::empty();
        scene.materials.iter().try_for_each(|material| document.add_material(material))?;
        if scene.materials.iter().any(|material| material.is_baked) {
            document.push("extensionsUsed", UNLIT.into());
        }
        let mut roots = Vec::new();
        let mut figures = IndexMap::<&str, Vec<usize>>::new();
        for part in &scene.parts {
            let node = document.add_part(part, scene.materials[part.material].texture.is_some());
            match &part.figure {
                Some(figure) => figures.entry(figure).or_default().push(node),
                None => roots.push(node),
            }
        }
        for (name, children) in figures {
            roots.push(document.push("nodes", json!({"name": name, "children": children})));
        }
        roots.extend(scene.cameras.iter().map(|camera| document.add_camera(camera)));
        document.json["scenes"][0]["nodes"] = roots.into();
        Ok(document)
    }

    fn add_material(&mut self, material: &Material) -> io::Result<()> {
        const LINEAR: u32 = 9729;
        const LINEAR_MIPMAP_LINEAR: u32 = 9987;
        const REPEAT: u32 = 10497;
        const CLAMP: u32 = 33071;
        let mut surface = json!({"baseColorFactor": material.colour.extend(1.0), "metallicFactor": 0});
        if let Some(texture) = &material.texture {
            let mut jpeg = Vec::new();
            let encoder = JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY);
            texture.write_with_encoder(encoder).map_err(io::Error::other)?;
            let view = self.view(&jpeg);
            let source = self
                .push("images", json!({"name": material.name, "bufferView": view, "mimeType": "image/jpeg"}));
            let wrap = if material.is_baked { CLAMP } else { REPEAT };
            let sampler = self.push(
                "samplers",
                json!({"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": wrap, "wrapT": wrap}),
            );
            let index = self.push("textures", json!({"source": source, "sampler": sampler}));
            surface["baseColorTexture"] = json!({"index": index});
        }
        let mut described =
            json!({"name": material.name, "pbrMetallicRoughness": surface, "doubleSided": true});
        if material.is_baked {
            described["extensions"] = json!({UNLIT: {}});
        }
        self.push("materials", described);
        Ok(())
    }

    /// Returns its node. A vertex is split only where its normal or its place in the texture differs between faces.
    fn add_part(&mut self, part: &Part, has_texture: bool) -> usize {
        let mut vertices = IndexMap::new();
        let index_of = |corner: &Corner| {
            let place = if has_texture { corner.place } else { Vec2::ZERO };
            let position = corner.position.to_array().map(f64::to_bits);
            let key =
                (position, corner.normal.to_array().map(f32::to_bits), place.to_array().map(f32::to_bits));
            vertices.insert_full(key, *corner).0 as u32
        };
        let indices: Vec<u32> = part.faces.as_flattened().iter().map(index_of).collect();
        let positions: Vec<DVec3> = vertices.values().map(|corner| corner.position).collect();
        let normals: Vec<Vec3> = vertices.values().map(|corner| corner.normal).collect();
        let (position, origin) = self.positions(&positions);
        let normal = self.accessor(&normals, Some(VERTEX_DATA), floats("VEC3"));
        let mut attributes = json!({"POSITION": position, "NORMAL": normal});
        if has_texture {
            let places: Vec<Vec2> = vertices.values().map(|corner| corner.place).collect();
            attributes["TEXCOORD_0"] = self.accessor(&places, Some(VERTEX_DATA), floats("VEC2")).into();
        }
        let indices = self.accessor(
            &indices,
            Some(INDEX_DATA),
            json!({"componentType": UNSIGNED_INT, "type": "SCALAR"}),
        );
        let primitive = json!({"attributes": attributes, "indices": indices, "material": part.material});
        let mesh = self.push("meshes", json!({"name": part.name, "primitives": [primitive]}));
        self.push("nodes", json!({"name": part.name, "mesh": mesh, "translation": origin}))
    }

    /// Returns its node.
    fn add_camera(&mut self, SceneCamera { name, camera, distance, animation }: &SceneCamera) -> usize {
        let index = self.add_lens(name, &camera.lens, *distance);
        let rotation = node_rotation(camera.scene_from_camera.rotation);
        let node = self.push(
            "nodes",
            json!({"name": name, "camera": index, "rotation": rotation, "translation": camera.centre()}),
        );
        if !animation.is_empty() {
            let mut channels = Channels::default();
            self.animate(&mut channels, node, animation, node_rotation);
            self.add_animation(name, channels);
        }
        node
    }

    /// For a subject at about that distance. The true lens is in its `extras`.
    pub(super) fn add_lens(&mut self, name: &str, lens: &Lens, distance: f64) -> usize {
        let ideal = ideal_lens(lens);
        let size = ideal.size.as_dvec2();
        let perspective = json!({
            "yfov": 2.0 * (size.y / 2.0 / ideal.focal.y).atan(), "aspectRatio": size.x / size.y,
            "znear": 0.01 * distance, "zfar": 1000.0 * distance,
        });
        self.push(
            "cameras",
            json!({"name": name, "type": "perspective", "perspective": perspective, "extras": {"lens": lens}}),
        )
    }
}

pub(super) fn floats(kind: &str) -> Value {
    json!({"componentType": FLOAT, "type": kind})
}
