//! Rigid bodies from markers: learning their layouts, and finding them in each frame.

mod alignment;
mod layout;
mod learn;
mod matching;
mod observed;
mod solver;
#[cfg(test)]
mod tests;
mod trails;
mod unposed;

pub(crate) use alignment::SAME_PLACE;
pub use layout::Layout;
pub use learn::{LearnedBodies, learn};
pub(crate) use observed::LayoutObserver;
pub(super) use observed::Scatter;
pub use solver::Solver;
pub(super) use unposed::UnposedBodies;
