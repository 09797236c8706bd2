//! `vergence::station`, as released.

use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};
use std::time::Duration;

use vergence::station::{Error, Options, Setup, Summary, editing_frame, follow, gamepads, open, replay};
use vergence::{display, editor, formats, geometry, lumigraph, project, render, tracking};

const _: fn(&editor::Editor) -> render::Frame = editing_frame;

fn has_setup(_: Setup) {
    implements!(Setup: Send + Sync + Clone + Debug + PartialEq + Default);
    let _: fn(&Path) -> Result<Setup, tracking::Error> = Setup::read;
    let _: fn(&Setup) -> &tracking::Rig = Setup::rig;
    let _: fn(Setup, tracking::Rig) -> Setup = Setup::with_rig;
}

const _: fn() -> Vec<String> = gamepads;

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<project::Error>);
    implements!(Error: From<display::Error> + From<tracking::Error> + From<formats::Error>);
    implements!(Error: From<lumigraph::Error>);
    let _: fn(project::Error) -> Error = Error::Project;
    let _: fn(display::Error) -> Error = Error::Display;
    let _: fn(tracking::Error) -> Error = Error::Tracking;
    let _: fn(formats::Error) -> Error = Error::File;
    let _: fn(lumigraph::Error) -> Error = Error::Lumigraph;
    let _ = |wanted: usize, count: usize| Error::NoSuchPair { wanted, count };
}

fn has_options(it: Options) {
    implements!(Options: Send + Sync + Default);
    let _: &Option<render::Stereo> = &it.stereo;
    let _: &Vec<String> = &it.monitors;
    let _: &bool = &it.swap_eyes;
    let _: &bool = &it.headset;
    let _: &bool = &it.walk;
    let _: &bool = &it.mirror;
    let _: &usize = &it.pair;
    let _: &Setup = &it.setup;
    let _: &Option<tracking::Stream> = &it.tracking;
    let _: &Option<PathBuf> = &it.record;
    let _: &Option<u64> = &it.memory;
    let _: &Option<(f64, lumigraph::Order)> = &it.keep;
    let _: &Option<usize> = &it.frames;
}

fn has_summary(it: Summary) {
    implements!(Summary: Send + Sync + Clone + Debug + Default);
    let _: &usize = &it.frames;
    let _: &Duration = &it.frame_time_median;
    let _: &Duration = &it.frame_time_p99;
    let _: &Duration = &it.cpu_time_median;
    let _: &geometry::Mesh = &it.proxy;
}

const _: fn(&Path, Options, &mut dyn FnMut() -> bool) -> Result<Summary, Error> = open;

const _: fn(&Path, Options, &mut dyn FnMut() -> bool) -> Result<geometry::Mesh, Error> = follow;

const _: fn(&Path, &Path, usize) -> Result<geometry::Mesh, Error> = replay;
