//! `vergence::formats`, as released.

use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3, UVec2};
use image::RgbImage;
use vergence::formats::{
    Columns, Error, Observation, Point, Reconstruction, View, is_video, parse_length, read_mesh, write_mesh,
    write_picture, write_poses, write_video,
};
use vergence::{calibration, fitting, geometry, lumigraph, project, render, station, tracking};

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display);
    let _ = |path: PathBuf, cause: std::io::Error| Error::Read { path, cause };
    let _ = |path: PathBuf, cause: std::io::Error| Error::Write { path, cause };
    let _ = |path: PathBuf, cause: String| Error::Content { path, cause };
    implements!(calibration::Error: From<Error>);
    implements!(fitting::Error: From<Error>);
    implements!(lumigraph::Error: From<Error>);
    implements!(project::Error: From<Error>);
    implements!(render::Error: From<Error>);
    implements!(station::Error: From<Error>);
    implements!(tracking::Error: From<Error>);
}

const _: fn(&str) -> Result<f64, &'static str> = parse_length;

const _: fn(&Path) -> Result<geometry::Mesh, Error> = read_mesh;

const _: fn(&Path, &geometry::Mesh) -> Result<(), Error> = write_mesh;

const _: fn(&Path, &RgbImage) -> Result<(), Error> = write_picture;

fn has_columns(_: Columns) {
    implements!(Columns: Send + Sync + Clone + Debug + PartialEq + Eq + std::str::FromStr + Display);
}

const _: fn(&Path, &[View], &[Point], &Path) -> Result<(), Error> = write_poses;

fn has_observation(it: Observation) {
    implements!(Observation: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &u32 = &it.point;
    let _: &DVec2 = &it.pixel;
}

fn has_point(it: Point) {
    implements!(Point: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &u64 = &it.id;
    let _: &DVec3 = &it.position;
    let _: &[u8; 3] = &it.colour;
}

fn has_reconstruction(it: Reconstruction) {
    implements!(Reconstruction: Send + Sync + Clone + Debug + Default + PartialEq);
    let _: &Vec<View> = &it.views;
    let _: &Vec<Point> = &it.points;
    let _: fn(&Path) -> Result<Reconstruction, Error> = Reconstruction::read;
    let _: fn(&Path, Option<UVec2>) -> Result<Reconstruction, Error> = Reconstruction::read_assuming;
}

fn has_view(it: View) {
    implements!(View: Send + Sync + Clone + Debug + PartialEq);
    let _: &String = &it.name;
    let _: &geometry::Camera = &it.camera;
    let _: &Vec<Observation> = &it.observations;
}

const _: fn(&Path) -> bool = is_video;

fn call_write_video<E: From<Error>>(
    path: &Path,
    pictures: impl Iterator<Item = Result<RgbImage, E>>,
) -> Result<(), E> {
    write_video(path, pictures)
}
