//! Animations, and motion capture as a glTF with one.

use glam::{DQuat, Quat, UVec2, Vec3};
use serde_json::{Value, json};

use super::scene::{floats, node_rotation};
use super::write::Document;
use crate::formats::scene::TimedPose;
use crate::geometry::Lens;

/// What moves, with y up.
pub(crate) struct Motion {
    pub name: String,
    pub thing: MovingThing,
    /// At least one.
    pub poses: Vec<TimedPose>,
}

pub(crate) enum MovingThing {
    Body,
    Camera(Option<Lens>),
}

/// The parts of one animation.
#[derive(Default)]
pub(super) struct Channels {
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Document {
    pub fn of_motion(motions: &[Motion]) -> Self {
        let mut document = Self::empty();
        let mut channels = Channels::default();
        for Motion { name, thing, poses } in motions {
            let mut node = json!({"name": name});
            let mut rotation_of: fn(DQuat) -> DQuat = DQuat::normalize;
            if let MovingThing::Camera(lens) = thing {
                let lens = lens.unwrap_or(Lens::pinhole(UVec2::new(1920, 1080), 1920.0));
                node["camera"] = document.add_lens(name, &lens, 1.0).into();
                rotation_of = node_rotation;
            }
            node["translation"] = json!(poses[0].scene_from_camera.translation);
            node["rotation"] = json!(rotation_of(poses[0].scene_from_camera.rotation));
            let node = document.push("nodes", node);
            document.animate(&mut channels, node, poses, rotation_of);
        }
        if !motions.is_empty() {
            document.json["scenes"][0]["nodes"] = (0..motions.len()).collect();
            document.add_animation("take", channels);
        }
        document
    }

    pub(super) fn animate(
        &mut self,
        into: &mut Channels,
        node: usize,
        poses: &[TimedPose],
        rotation_of: fn(DQuat) -> DQuat,
    ) {
        let times: Vec<f32> = poses.iter().map(|pose| pose.seconds as f32).collect();
        let translations: Vec<Vec3> =
            poses.iter().map(|pose| pose.scene_from_camera.translation.as_vec3()).collect();
        // Blender interpolates a quaternion's four numbers one by one, so its sign must not jump.
        let continuous = |last: &mut Quat, pose: &TimedPose| {
            let rotation = rotation_of(pose.scene_from_camera.rotation).as_quat();
            *last = if rotation.dot(*last) < 0.0 { -rotation } else { rotation };
            Some(*last)
        };
        let rotations: Vec<Quat> = poses.iter().scan(Quat::IDENTITY, continuous).collect();
        let mut described = floats("SCALAR");
        described["min"] = json!([times.first()]);
        described["max"] = json!([times.last()]);
        let input = self.accessor(&times, None, described);
        let outputs = [
            ("translation", self.accessor(&translations, None, floats("VEC3"))),
            ("rotation", self.accessor(&rotations, None, floats("VEC4"))),
        ];
        for (path, output) in outputs {
            into.channels
                .push(json!({"sampler": into.samplers.len(), "target": {"node": node, "path": path}}));
            into.samplers.push(json!({"input": input, "output": output}));
        }
    }

    pub(super) fn add_animation(&mut self, name: &str, Channels { samplers, channels }: Channels) {
        self.push("animations", json!({"name": name, "samplers": samplers, "channels": channels}));
    }
}
