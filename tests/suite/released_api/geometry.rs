//! `vergence::geometry`, as released.

use std::collections::BTreeMap;
use std::fmt::Debug;

use glam::{DQuat, DVec2, DVec3, UVec2};
use serde::Serialize;
use serde::de::DeserializeOwned;
use vergence::geometry::{Camera, Distortion, Lens, Mesh, Ray, Rigid};

fn has_camera(it: Camera) {
    implements!(Camera: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &Lens = &it.lens;
    let _: &Rigid = &it.scene_from_camera;
    let Camera { lens: _, scene_from_camera: _ } = it;
    let _: fn(&Camera) -> DVec3 = Camera::centre;
    let _: fn(&Camera) -> DVec3 = Camera::right;
    let _: fn(&Camera) -> DVec3 = Camera::down;
    let _: fn(&Camera) -> DVec3 = Camera::forward;
    let _: fn(&Camera, DVec3) -> DVec3 = Camera::local;
    let _: fn(&Camera, DVec3) -> f64 = Camera::depth;
    let _: fn(&Camera, DVec3) -> Option<DVec2> = Camera::project;
    let _: fn(&Camera, DVec3) -> Option<DVec2> = Camera::sees;
    let _: fn(&Camera, DVec2) -> Ray = Camera::ray;
}

fn has_distortion(_: Distortion) {
    implements!(Distortion: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Serialize);
    implements!(Distortion: DeserializeOwned);
    let _ = |radial: [f64; 6], tangential: [f64; 2]| Distortion::Brown { radial, tangential };
    let _ = |radial: [f64; 4]| Distortion::Fisheye { radial };
    let _ = |radial: [f64; 4], tangential: [f64; 2], prism: [f64; 2]| Distortion::ThinPrism {
        radial,
        tangential,
        prism,
    };
    let _ = [Distortion::None, Distortion::Equirectangular];
}

fn has_lens(it: Lens) {
    implements!(Lens: Send + Sync + Clone + Copy + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: &UVec2 = &it.size;
    let _: &DVec2 = &it.focal;
    let _: &DVec2 = &it.principal;
    let _: &Distortion = &it.distortion;
    let Lens { size: _, focal: _, principal: _, distortion: _ } = it;
    let _: fn(UVec2, f64) -> Lens = Lens::pinhole;
    let _: fn(&Lens, DVec2) -> DVec2 = Lens::project;
    let _: fn(&Lens, DVec2) -> DVec2 = Lens::unproject;
    let _: fn(&Lens, UVec2) -> Lens = Lens::resized;
    let _: fn(&Lens, UVec2) -> Lens = Lens::fitted;
}

fn has_mesh(it: Mesh) {
    implements!(Mesh: Send + Sync + Clone + Debug + Default + PartialEq);
    let _: &Vec<DVec3> = &it.vertices;
    let _: &Vec<[u32; 3]> = &it.faces;
    let _: &BTreeMap<String, Vec<u32>> = &it.parts;
    let _: fn(Vec<DVec3>, Vec<[u32; 3]>) -> Mesh = Mesh::new;
    let _: fn(&Mesh, [u32; 3]) -> [DVec3; 3] = Mesh::corners;
    let _: fn(&Mesh) -> Vec<[u32; 2]> = Mesh::edges;
    let _: fn(&Mesh, &Ray) -> Option<f64> = Mesh::hit;
    let _: fn(&Mesh) -> Mesh = Mesh::subdivided;
}

fn has_ray(it: Ray) {
    implements!(Ray: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &DVec3 = &it.origin;
    let _: &DVec3 = &it.direction;
    let Ray { origin: _, direction: _ } = it;
    let _: fn(&Ray, f64) -> DVec3 = Ray::at;
    let _: fn(&Ray, [DVec3; 3]) -> Option<f64> = Ray::hit_triangle;
}

fn has_rigid(it: Rigid) {
    implements!(Rigid: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Serialize);
    implements!(Rigid: DeserializeOwned + TryFrom<[[f64; 4]; 4]> + std::ops::Mul + std::ops::Mul<DVec3>);
    let _: &DQuat = &it.rotation;
    let _: &DVec3 = &it.translation;
    let Rigid { rotation: _, translation: _ } = it;
    let _: Rigid = Rigid::IDENTITY;
    let _: fn(DQuat, DVec3) -> Rigid = Rigid::new;
    let _: fn(DVec3, DVec3, DVec3) -> Rigid = Rigid::looking_at;
    let _: fn(Rigid) -> Rigid = Rigid::inverse;
    let _: fn(Rigid, Rigid, f64) -> Rigid = Rigid::interpolate;
    let _: fn(Rigid) -> [[f64; 4]; 4] = Rigid::rows;
    implements!([[f64; 4]; 4]: From<Rigid>);
}
