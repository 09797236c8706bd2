//! A stereo modeling station: posed photos and motion capture in, proxies and lumigraphs out.
//!
//! Every command of the `vergence` program is a call into this library. It returns typed errors and never prints.
//!
//! | to | start at |
//! |---|---|
//! | make, read or change a project | [`project::import`], [`project::Project`], [`project::ProjectWriter`] |
//! | draw it | [`display::Offscreen`], [`render::Frame`] |
//! | draw photos that are in memory | [`capture::Capture::in_memory`], [`project::Project::in_memory`] |
//! | score, tune or time its lumigraph | [`evaluation`] |
//! | hand it on, as a scene file or a web page | [`export`] |
//! | read motion capture | [`tracking::Stream`], [`tracking::Take`] |
//! | calibrate a tracked camera | [`calibration::calibrate_rig`] |
//! | run a perception study, or analyse one | [`study`] |
//! | run the station | [`station::open`] |

pub mod calibration;
pub mod capture;
pub mod demo;
pub mod display;
pub mod editor;
pub mod evaluation;
pub mod export;
pub mod fitting;
pub mod formats;
pub mod geometry;
mod gpu;
pub mod impossible;
mod input;
pub mod lumigraph;
mod offscreen;
mod panels;
mod progress;
pub mod project;
pub mod proxy;
mod remedy;
pub mod render;
pub mod station;
pub mod study;
#[cfg(test)]
mod testing;
pub mod tracking;

pub use progress::Progress;
/// The crates whose types this one takes and returns, in the versions that it was built with.
pub use {glam, image};
