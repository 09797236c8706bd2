//! Motion capture: live sources, takes, replay, and the props that they track.

mod address;
mod error;
mod frame;
mod live;
mod pincers;
mod queue;
mod rig;
mod serve;
mod stream;
mod take;
mod wire;
mod worker;

pub use address::{Address, Protocol, Source};
pub use error::Error;
pub use frame::{Body, Frame, Marker, Up};
pub(crate) use pincers::Grip;
pub use queue::{Backlog, Event, Statistics};
pub use rig::Rig;
pub use serve::{Replay, Server};
pub use stream::{Stream, StreamOptions};
pub use take::{Recorder, Take};
