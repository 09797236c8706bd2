//! Least-squares calibration of lenses, tracked camera rigs, props and screens.

mod error;
mod footage;
mod least_squares;
mod lens;
mod plan;
mod prop;
mod resection;
mod rig;
mod screen;
mod stored;
mod trajectory;

pub use error::Error;
pub(crate) use footage::{ImageMotion, pose_footage};
pub use lens::{Board, LensFit, Sightings, calibrate_lens, read_lens, write_lens};
pub use plan::{Budget, Equipment};
pub use prop::{Pinch, Pivot, learn_pinch, pivot};
pub use rig::{
    Deviations, HeldOut, ListFormat, Poses, RigCalibration, RigOptions, RigSolution, Spread, calibrate_rig,
};
pub use screen::Screen;
