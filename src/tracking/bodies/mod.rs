//! Rigid bodies from markers: learning their layouts, and finding them in each frame.

mod layout;
mod learn;
mod matching;
mod solver;
#[cfg(test)]
mod tests;
mod trails;

pub use layout::Layout;
pub use learn::{LearnedBodies, learn};
pub use solver::Solver;
