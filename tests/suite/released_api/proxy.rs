//! `vergence::proxy`, as released.

use std::collections::BTreeMap;
use std::fmt::Debug;

use glam::DVec3;
use serde::Serialize;
use serde::de::DeserializeOwned;
use vergence::geometry;
use vergence::proxy::{
    Anchor, Axis, Bend, Colour, Cut, Figures, Ground, Home, Light, Object, Paint, Primitive, Proxy, Stretch,
};

fn has_anchor(it: Anchor) {
    implements!(Anchor: Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned);
    let _: &[String; 2] = &it.parts;
    let _: &[DVec3; 2] = &it.points;
    let _: &Option<DVec3> = &it.along;
}

fn has_axis(it: Axis) {
    implements!(Axis: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Serialize);
    implements!(Axis: DeserializeOwned);
    let _: &[DVec3; 2] = &it.ends;
    let _: &f64 = &it.reach;
    let _: &f64 = &it.hardness;
}

fn has_bend(it: Bend) {
    implements!(Bend: Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned);
    let _: &String = &it.part;
    let _: &f64 = &it.depth;
    let _: &Axis = &it.axis;
}

fn has_colour(_: Colour) {
    implements!(Colour: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + Serialize + DeserializeOwned);
    implements!(Colour: std::str::FromStr + TryFrom<String>);
    let _: fn([u8; 3]) -> Colour = Colour;
    implements!(String: From<Colour>);
}

fn has_cut(it: Cut) {
    implements!(Cut: Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned);
    let _: &String = &it.part;
    let _: &Option<String> = &it.behind;
    let _: &Vec<Axis> = &it.axes;
}

fn has_figures(it: Figures) {
    implements!(Figures: Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned);
    let _: &bool = &it.outlines;
    let _: &Option<Home> = &it.viewpoint;
    let _: &Option<Ground> = &it.ground;
    let _: &Vec<Light> = &it.lights;
    let _: &BTreeMap<String, Object> = &it.objects;
    let _: &Vec<Cut> = &it.cuts;
    let _: &Vec<Bend> = &it.bends;
    let _: fn(&Figures) -> bool = Figures::is_empty;
    let _: for<'a> fn(&'a Figures, &str) -> Option<&'a str> = Figures::object_of;
    let _: fn(&mut Figures, &str, &str, Paint) = Figures::paint;
    let _: fn(&mut Figures, &str) = Figures::clear;
}

fn has_ground(it: Ground) {
    implements!(Ground: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: &DVec3 = &it.point;
    let _: &Paint = &it.paint;
}

fn has_home(it: Home) {
    implements!(Home: Send + Sync + Clone + Copy + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: &DVec3 = &it.eye;
    let _: &DVec3 = &it.target;
    let _: &f64 = &it.field_of_view_deg;
    let _: &bool = &it.orthographic;
}

fn has_light(it: Light) {
    implements!(Light: Send + Sync + Clone + Copy + Debug + PartialEq + Serialize + DeserializeOwned);
    implements!(Light: Default);
    let _: &DVec3 = &it.direction;
    let _: &Colour = &it.colour;
    let _: &f64 = &it.strength;
    let _: &f64 = &it.softness_deg;
    let _: &bool = &it.shadows;
}

fn has_object(it: Object) {
    implements!(Object: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned + Default);
    let _: &Option<f64> = &it.copycat;
    let _: &f64 = &it.ramp;
    let _: &BTreeMap<String, Paint> = &it.parts;
    let _: &Vec<Anchor> = &it.anchors;
    let _: &Vec<Stretch> = &it.stretches;
}

fn has_paint(it: Paint) {
    implements!(Paint: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned + Default);
    let _: &Colour = &it.colour;
    let _: &Option<String> = &it.texture;
    let _: &f64 = &it.texture_size;
    let _: [&str; 4] = Paint::PATTERNS;
}

fn has_stretch(it: Stretch) {
    implements!(Stretch: Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned);
    let _: &[DVec3; 2] = &it.ends;
    let _: &Vec<String> = &it.parts;
}

fn has_primitive(_: Primitive) {
    implements!(Primitive: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + Serialize);
    implements!(Primitive: DeserializeOwned);
    let _ = [Primitive::Plane, Primitive::Box, Primitive::Cylinder];
}

fn has_proxy(_: Proxy) {
    implements!(Proxy: Send + Sync + Clone + Debug);
    let _: fn(geometry::Mesh) -> Proxy = Proxy::new;
    let _: fn(&Proxy) -> &geometry::Mesh = Proxy::mesh;
    let _: fn(&Proxy) -> &Figures = Proxy::figures;
}
