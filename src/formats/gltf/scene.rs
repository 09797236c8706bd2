//! A finished scene as a glTF: parts with their materials, cameras, and the cameras' animations.

use std::f64::consts::PI;
use std::io;

use glam::{DQuat, DVec3, Quat, Vec2, Vec3};
use image::codecs::jpeg::JpegEncoder;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::write::{Document, INDEX_DATA, VERTEX_DATA};
use super::{FLOAT, UNSIGNED_INT};
use crate::formats::scene::{Corner, Material, Part, SceneCamera, SceneFile, TimedPose, ideal_lens};

const JPEG_QUALITY: u8 = 93;
const UNLIT: &str = "KHR_materials_unlit";

/// A glTF camera looks down -z, with y up.
fn node_rotation(scene_from_camera: DQuat) -> DQuat {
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

    /// Returns its node. The true lens is in its `extras`.
    fn add_camera(&mut self, SceneCamera { name, camera, distance, animation }: &SceneCamera) -> usize {
        let ideal = ideal_lens(&camera.lens);
        let size = ideal.size.as_dvec2();
        let perspective = json!({
            "yfov": 2.0 * (size.y / 2.0 / ideal.focal.y).atan(), "aspectRatio": size.x / size.y,
            "znear": 0.01 * distance, "zfar": 1000.0 * distance,
        });
        let index = self.push(
            "cameras",
            json!({"name": name, "type": "perspective", "perspective": perspective, "extras": {"lens": camera.lens}}),
        );
        let rotation = node_rotation(camera.scene_from_camera.rotation);
        let node = self.push(
            "nodes",
            json!({"name": name, "camera": index, "rotation": rotation, "translation": camera.centre()}),
        );
        if !animation.is_empty() {
            self.add_animation(name, node, animation);
        }
        node
    }

    fn add_animation(&mut self, name: &str, node: usize, poses: &[TimedPose]) {
        let times: Vec<f32> = poses.iter().map(|pose| pose.seconds as f32).collect();
        let translations: Vec<Vec3> =
            poses.iter().map(|pose| pose.scene_from_camera.translation.as_vec3()).collect();
        // Blender interpolates a quaternion's four numbers one by one, so its sign must not jump.
        let continuous = |last: &mut Quat, pose: &TimedPose| {
            let rotation = node_rotation(pose.scene_from_camera.rotation).as_quat();
            *last = if rotation.dot(*last) < 0.0 { -rotation } else { rotation };
            Some(*last)
        };
        let rotations: Vec<Quat> = poses.iter().scan(Quat::IDENTITY, continuous).collect();
        let mut described = floats("SCALAR");
        described["min"] = json!([times.first()]);
        described["max"] = json!([times.last()]);
        let input = self.accessor(&times, None, described);
        let outputs = [
            self.accessor(&translations, None, floats("VEC3")),
            self.accessor(&rotations, None, floats("VEC4")),
        ];
        let channel =
            |sampler: usize, path: &str| json!({"sampler": sampler, "target": {"node": node, "path": path}});
        self.push(
            "animations",
            json!({
                "name": name, "samplers": outputs.map(|output| json!({"input": input, "output": output})),
                "channels": [channel(0, "translation"), channel(1, "rotation")],
            }),
        );
    }
}

fn floats(kind: &str) -> Value {
    json!({"componentType": FLOAT, "type": kind})
}
