//! Least-squares calibration of lenses, tracked camera rigs, props and screens.

mod coverage;
mod error;
mod footage;
mod least_squares;
mod lens;
mod plan;
mod prop;
mod rates;
mod resection;
mod rig;
mod screen;
mod stored;
mod trajectory;

pub(crate) use coverage::MotionCoverage;
pub use error::Error;
pub(crate) use footage::{Filmed, ImageMotion, pose_footage};
pub use lens::{Board, BoardDetections, LensFit, calibrate_lens, read_lens, write_lens};
pub use plan::{ErrorBudget, SystemSpec};
pub use prop::{Pinch, Pivot, learn_pinch, pivot};
pub use rig::{
    Deviations, ErrorStats, Fault, FaultKind, HeldOut, ListFormat, Poses, RigCalibration, RigCheck,
    RigOptions, RigSolution, calibrate_rig, check_rig,
};
pub use screen::Screen;

/// The released name of [`ErrorBudget`].
#[deprecated = "use `ErrorBudget`"]
pub type Budget = ErrorBudget;

/// The released name of [`ErrorStats`].
#[deprecated = "use `ErrorStats`"]
pub type Spread = ErrorStats;

/// The released name of [`SystemSpec`].
#[deprecated = "use `SystemSpec`"]
pub type Equipment = SystemSpec;

/// The released name of [`BoardDetections`].
#[deprecated = "use `BoardDetections`"]
pub type Sightings = BoardDetections;
