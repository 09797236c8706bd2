//! `vergence::display`, as released.

use std::fmt::{Debug, Display};

use glam::UVec2;
use image::RgbImage;
use vergence::display::{Error, Offscreen, Prediction, find_headset, tune};
use vergence::{Progress, lumigraph, project, render, station};

fn has_offscreen<'a>(_: Offscreen<'a>) {
    let _: fn(&'a project::Project, Progress<'a>) -> Result<Offscreen<'a>, render::Error> = Offscreen::new;
    let _: for<'b> fn(&'b Offscreen<'a>) -> &'b str = Offscreen::device_name;
    let _: fn(&mut Offscreen<'a>, &render::Frame, UVec2) -> Result<RgbImage, render::Error> =
        Offscreen::picture;
    let _: fn(&mut Offscreen<'a>, &render::Frame, UVec2) -> Result<[RgbImage; 2], render::Error> =
        Offscreen::masks;
    let _: fn(&mut Offscreen<'a>, &render::Frame, usize) -> Result<Prediction, render::Error> =
        Offscreen::predict;
    let _: fn(&mut Offscreen<'a>, &render::Frame, UVec2) -> Result<(), render::Error> = Offscreen::draw;
}

fn has_prediction(it: Prediction) {
    implements!(Prediction: Send + Sync + Clone + Debug);
    let _: &RgbImage = &it.photo;
    let _: &RgbImage = &it.picture;
    let _: &lumigraph::Fidelity = &it.fidelity;
    let _: fn(&Prediction) -> RgbImage = Prediction::side_by_side;
}

const _: fn() -> Result<String, Error> = find_headset;

const _: fn(&project::Project, &lumigraph::Touchstones, bool, Progress) -> Result<lumigraph::Tuning, Error> =
    tune;

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<render::Error>);
    implements!(Error: From<lumigraph::Error> + From<render::GpuError>);
    let _: fn(String) -> Error = Error::NoDisplay;
    let _ = |wanted: String, known: String| Error::NoSuchMonitor { wanted, known };
    let _: fn(render::Error) -> Error = Error::Render;
    let _: fn(lumigraph::Error) -> Error = Error::Lumigraph;
    let _ = [Error::TooManyMonitors, Error::NoLoader, Error::NoRuntime, Error::NoHeadset];
    implements!(station::Error: From<Error>);
}
