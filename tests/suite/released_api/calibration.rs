//! `vergence::calibration`, as released.

use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

use glam::{DVec3, UVec2};
use serde::Serialize;
use serde::de::DeserializeOwned;
use vergence::calibration::{
    Board, Budget, Deviations, Equipment, Error, HeldOut, LensFit, ListFormat, Pinch, Pivot, Poses,
    RigCalibration, RigOptions, RigSolution, Screen, Sightings, Spread, calibrate_lens, calibrate_rig,
    learn_pinch, pivot, read_lens, write_lens,
};
use vergence::{Progress, formats, geometry, project, tracking};

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<formats::Error>);
    implements!(Error: From<tracking::Error>);
    let _: fn(formats::Error) -> Error = Error::File;
    let _: fn(tracking::Error) -> Error = Error::Take;
    let _: fn(String) -> Error = Error::Ambiguous;
    let _: fn(String) -> Error = Error::TooLittle;
    let _: fn(String) -> Error = Error::Misfit;
    implements!(project::Error: From<Error>);
}

fn has_board(_: Board) {
    implements!(Board: Send + Sync + Clone + Debug);
    let _: fn(UVec2, f64) -> Board = Board::chessboard;
    let _: fn(Board, &str, f64) -> Result<Board, Error> = Board::with_markers;
    let _: fn(&Board, &Path) -> Result<(), Error> = Board::write_svg;
}

fn has_lens_fit(it: LensFit) {
    implements!(LensFit: Send + Sync + Clone + Debug);
    let _: &geometry::Lens = &it.lens;
    let _: &f64 = &it.rms;
    let _: &[f64; 4] = &it.deviations;
    let _: &usize = &it.used;
    let _: &Vec<String> = &it.skipped;
}

fn has_sightings<'a>(_: Sightings) {
    implements!(Sightings: Send + Sync);
    let _: fn(&[PathBuf], &Board, Progress<'a>) -> Result<Sightings, Error> = Sightings::find;
}

const _: fn(&Sightings) -> Result<LensFit, Error> = calibrate_lens;

const _: fn(&Path) -> Result<geometry::Lens, Error> = read_lens;

const _: fn(&Path, &geometry::Lens) -> Result<(), Error> = write_lens;

fn has_budget(it: Budget) {
    implements!(Budget: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &f64 = &it.tracker_resolution;
    let _: &f64 = &it.marker_error;
    let _: &f64 = &it.pixel_angle;
    let _: &f64 = &it.least_spacing;
    let _: &f64 = &it.fastest_turn;
    let _: &f64 = &it.fastest_move;
}

fn has_equipment(it: Equipment) {
    implements!(Equipment: Send + Sync + Clone + Copy + Debug + PartialEq + Default);
    let _: &f64 = &it.tracker_fov;
    let _: &f64 = &it.tracker_pixels;
    let _: &f64 = &it.centroid_accuracy;
    let _: &f64 = &it.tracker_rate;
    let _: &f64 = &it.tracker_distance;
    let _: &f64 = &it.camera_fov;
    let _: &f64 = &it.camera_pixels;
    let _: &f64 = &it.subject_distance;
    let _: fn(&Equipment) -> Budget = Equipment::budget;
}

fn has_pinch(it: Pinch) {
    implements!(Pinch: Send + Sync + Clone + Copy + Debug + PartialEq);
    let _: &f64 = &it.closed;
    let _: &f64 = &it.open;
}

fn has_pivot(it: Pivot) {
    implements!(Pivot: Send + Sync + Clone + Debug + PartialEq);
    let _: &DVec3 = &it.tip;
    let _: &DVec3 = &it.rest;
    let _: &f64 = &it.residual;
}

const _: fn(&[tracking::Frame], [&str; 2], &mut tracking::Rig) -> Result<Pinch, Error> = learn_pinch;

const _: fn(&[tracking::Frame], Option<&str>, &mut tracking::Rig) -> Result<Pivot, Error> = pivot;

fn has_deviations(it: Deviations) {
    implements!(Deviations: Send + Sync + Clone + Copy + Debug + PartialEq + Serialize);
    let _: &DVec3 = &it.rotation_deg;
    let _: &DVec3 = &it.position_mm;
    let _: &f64 = &it.scale;
    let _: &f64 = &it.time_offset_ms;
}

fn has_held_out(it: HeldOut) {
    implements!(HeldOut: Send + Sync + Clone + Copy + Debug + PartialEq + Serialize);
    let _: &Spread = &it.rotation_deg;
    let _: &Spread = &it.position_mm;
    let _: &Option<Spread> = &it.reprojection_px;
}

fn has_list_format(it: ListFormat) {
    implements!(ListFormat: Send + Sync + Clone + Debug + Default);
    let _: &Option<formats::Columns> = &it.columns;
    let _: &Option<f64> = &it.unit;
    let _: &bool = &it.invert;
    let _: &Option<String> = &it.body;
    let _: &tracking::Rig = &it.rig;
    let _: &tracking::Assumptions = &it.assumed;
}

fn has_poses(_: Poses) {
    implements!(Poses: Send + Sync + Clone + Debug + Default);
    let _: fn(&Path, &ListFormat) -> Result<Poses, Error> = Poses::read;
    let _: fn(&Poses) -> &[String] = Poses::warnings;
    let _: fn(&Sightings, &geometry::Lens) -> Result<Poses, Error> = Poses::of_board;
}

fn has_poses_timed(poses: impl IntoIterator<Item = (f64, geometry::Rigid)>) -> Poses {
    Poses::timed(poses)
}

fn has_poses_stills(poses: impl IntoIterator<Item = geometry::Rigid>) -> Poses {
    Poses::stills(poses)
}

fn has_rig_calibration<'a>(it: RigCalibration) {
    implements!(RigCalibration: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: &Option<String> = &it.body;
    let _: &geometry::Rigid = &it.rig_from_camera;
    let _: &geometry::Rigid = &it.tracker_from_scene;
    let _: &f64 = &it.scale;
    let _: &f64 = &it.time_offset_s;
    let _: &Option<geometry::Lens> = &it.lens;
    let _: fn(&Path) -> Result<RigCalibration, Error> = RigCalibration::read;
    let _: fn(&RigCalibration, &Path) -> Result<(), Error> = RigCalibration::write;
    let _: fn(&RigCalibration, &'a tracking::Frame) -> Option<&'a tracking::Body> = RigCalibration::rig_in;
    let _: fn(&RigCalibration, &mut tracking::Frame) = RigCalibration::add_camera;
}

fn has_rig_options(it: RigOptions) {
    implements!(RigOptions: Send + Sync + Clone + Debug + Default);
    let _: &bool = &it.metric;
    let _: &Option<f64> = &it.time_offset;
    let _: &Option<f64> = &it.fps;
    let _: &bool = &it.stills;
    let _: &Option<geometry::Lens> = &it.lens;
}

fn has_rig_solution(it: RigSolution) {
    implements!(RigSolution: Send + Sync + Clone + Debug + Serialize);
    let _: &RigCalibration = &it.calibration;
    let _: &Deviations = &it.standard_deviations;
    let _: &Option<HeldOut> = &it.held_out;
    let _: &usize = &it.poses;
    let _: &Vec<String> = &it.outliers;
    let _: &Vec<String> = &it.warnings;
    let _: fn(&RigSolution, &Path) -> Result<(), Error> = RigSolution::write_report;
    let _: fn(&RigSolution) -> String = RigSolution::verdict;
    let _: fn(&RigSolution) -> Vec<(&'static str, String)> = RigSolution::figures;
}

fn has_spread(it: Spread) {
    implements!(Spread: Send + Sync + Clone + Copy + Debug + PartialEq + Serialize);
    let _: &f64 = &it.median;
    let _: &f64 = &it.rms;
    let Spread { median: _, rms: _ } = it;
}

const _: fn(&Poses, &Poses, &RigOptions) -> Result<RigSolution, Error> = calibrate_rig;

fn has_screen(it: Screen) {
    implements!(Screen: Send + Sync + Clone + Copy + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: &f64 = &it.width;
    let _: &f64 = &it.height;
    let _: &geometry::Rigid = &it.tracker_from_screen;
    let _: fn(&[tracking::Frame], &tracking::Rig) -> Result<(Screen, f64), Error> = Screen::from_touches;
    let _: fn(&Path) -> Result<Screen, Error> = Screen::read;
    let _: fn(&Screen, &Path) -> Result<(), Error> = Screen::write;
}
