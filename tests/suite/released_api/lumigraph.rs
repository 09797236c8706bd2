//! `vergence::lumigraph`, as released.

use std::fmt::{Debug, Display};
use std::path::PathBuf;

use image::RgbImage;
use serde::Serialize;
use serde::de::DeserializeOwned;
use vergence::lumigraph::{
    Criteria, Error, Fidelity, Level, Metric, Order, Ranking, Settings, Touchstones, Trim, Tuning,
};
use vergence::{display, formats, project, station};

fn has_fidelity(it: Fidelity) {
    implements!(Fidelity: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Serialize);
    let _: &f64 = &it.psnr;
    let _: &f64 = &it.ssim;
    let _: fn(&RgbImage, &RgbImage) -> Fidelity = Fidelity::of;
    let _: fn(&[Fidelity]) -> Fidelity = Fidelity::mean;
}

fn has_criteria(it: Criteria) {
    implements!(Criteria: Send + Sync + Clone + Debug + Default);
    let _: &Metric = &it.metric;
    let _: &Level = &it.level;
    let _: &Touchstones = &it.touchstones;
}

fn has_level(_: Level) {
    implements!(Level: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq + Serialize);
    implements!(Level: DeserializeOwned);
    let _ = [Level::SubView, Level::View];
}

fn has_order(_: Order) {
    implements!(Order: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq);
    let _ = [Order::Perceptual, Order::Uniform];
}

fn has_ranking(it: Ranking) {
    implements!(Ranking: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: &Metric = &it.metric;
    let _: &Level = &it.level;
    let _: &usize = &it.ranked;
    let _: &usize = &it.touchstones;
    let _: fn(&Ranking, f64, Order) -> Trim = Ranking::trim;
    let _: fn(&Ranking, f64, Order) -> f64 = Ranking::quality;
    let _: fn(&Ranking) -> &'static str = Ranking::quality_name;
    let _: fn(&Ranking) -> f64 = Ranking::suggested_share;
}

fn has_metric(_: Metric) {
    implements!(Metric: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq + Serialize);
    implements!(Metric: DeserializeOwned);
    let _ = [Metric::Ssim, Metric::PerceptualDiff, Metric::Rms];
}

fn has_touchstones(it: Touchstones) {
    implements!(Touchstones: Send + Sync + Clone + Debug + Default);
    let _: &Option<Vec<usize>> = &it.views;
    let _: &Option<PathBuf> = &it.masks;
    let _: fn(&Touchstones, usize) -> Vec<usize> = Touchstones::among;
}

fn has_trim(_: Trim) {
    implements!(Trim: Send + Sync + Clone + Debug + PartialEq);
    let _: fn(&Trim) -> u64 = Trim::bytes;
}

fn has_tuning(it: Tuning) {
    implements!(Tuning: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned + Default);
    let _: &u32 = &it.k;
    let _: &f64 = &it.beta;
    let _: fn(&Tuning) -> bool = Tuning::is_per_vertex;
}

fn has_error(_: Error) {
    implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<formats::Error>);
    let _: fn(formats::Error) -> Error = Error::File;
    let _: fn(usize) -> Error = Error::TooFewPhotos;
    let _ = [Error::NoProxy, Error::Packed, Error::NothingToScore, Error::NoRanking, Error::StaleRanking];
    implements!(display::Error: From<Error>);
    implements!(project::Error: From<Error>);
    implements!(station::Error: From<Error>);
}

fn has_settings(it: Settings) {
    implements!(Settings: Send + Sync + Clone + Debug + Default);
    let _: &Tuning = &it.tuning;
    let _: &u64 = &it.memory;
}
