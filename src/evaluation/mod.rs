//! Judging a lumigraph by drawing it: how well it predicts its photos, the tuning that does so best, and its speed.

mod flicker;
mod score;
mod time;
mod tune;

pub use score::{Evaluation, ScoreOptions, ViewScore, evaluate, score};
pub use time::{BlendTime, FrameTimes, PassKind, PassTime, time};
pub use tune::tune;

/// Why a lumigraph could not be judged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The project lacks something.
    #[error(transparent)]
    Lumigraph(#[from] crate::lumigraph::Error),
    /// A picture could not be drawn.
    #[error(transparent)]
    Render(#[from] crate::render::Error),
}
