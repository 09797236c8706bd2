//! Motion capture with no vendor's SDK: live sources, takes, replay, rigid bodies and props.
//!
//! ```no_run
//! use std::time::Duration;
//! use vergence::tracking::{Event, Stream, StreamOptions};
//!
//! let stream = Stream::open(&"vicon://localhost".parse()?, StreamOptions::default())?;
//! while let Some(event) = stream.next(Duration::from_secs(5))? {
//!     if let Event::Frame(frame) = event {
//!         println!("{:?}", frame.pose("Wand"));
//!     }
//! }
//! # Ok::<(), vergence::tracking::Error>(())
//! ```

mod address;
mod bodies;
mod camera;
mod error;
mod feed;
mod filter;
mod frame;
mod live;
mod pincers;
mod quality;
mod queue;
mod rig;
mod serve;
mod stream;
mod take;
mod timecode;
mod vsk;
mod wire;
mod worker;

pub use address::{Address, Protocol, Source};
pub(crate) use bodies::LayoutObserver;
pub use bodies::{Layout, LearnedBodies, Solver, learn};
pub(crate) use camera::PanTiltRoll;
pub use camera::TrackedCamera;
pub use error::Error;
pub use frame::{Assumptions, Body, Frame, Marker, Up};
pub use pincers::Grip;
pub(crate) use pincers::{Pincers, Spot};
pub use quality::{Quality, QualityMeter, TrackQuality};
pub use queue::{Backlog, Event, Statistics};
pub use rig::Rig;
pub use serve::{Replay, Sending, Server};
pub use stream::{Stream, StreamOptions};
pub use take::{Recorder, Take};
pub(crate) use timecode::Timecode;
#[cfg(fuzzing)]
pub use wire::fuzzing::decode_everywhere;

/// The released name of [`LearnedBodies`].
#[deprecated = "use `LearnedBodies`"]
pub type Lesson = LearnedBodies;
