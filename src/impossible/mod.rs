//! Impossible objects (Taylor, 2020): how a figure is posed for an eye, the shape of its shadow, and where both hold.
//!
//! What a figure is, [`Figures`](crate::proxy::Figures) says. `render` draws it.

mod alignment;
mod copycat;
mod gallery;
mod hu;
mod kit;
mod map;
mod model;
mod overlap;
mod patterns;
mod placement;
mod pose;
mod range;
mod site;
#[cfg(test)]
mod tests;

pub use gallery::Preset;
pub use map::RangeMap;
pub(crate) use model::{FigureModel, Piece};
pub(crate) use patterns::{TEXTURE_SIZE, paint_texture};
pub(crate) use placement::place;
pub(crate) use pose::Pose;
pub(crate) use range::{light_range, view_range};
pub(crate) use site::{Setting, Site};

/// The released name of [`Preset`]. It is a `use`, since variants cannot be imported through a type alias.
#[doc(hidden)]
pub use self::Preset as Figure;

/// The released name of [`RangeMap`].
#[deprecated = "use `RangeMap`"]
pub type Map = RangeMap;
