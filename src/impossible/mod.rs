//! Impossible figures (Taylor, 2020): how one is built, posed for an eye and lit, the shape of its shadow and of its
//! reflection, and where those hold.
//!
//! What a figure is, [`Figures`](crate::proxy::Figures) says. `render` draws it.

mod alignment;
mod bent;
mod copycat;
mod design;
mod gallery;
mod hu;
mod illumination;
mod joining;
mod kit;
mod landmarks;
mod map;
mod model;
mod overlap;
mod patterns;
mod placement;
mod pose;
mod range;
mod reflection;
mod site;
#[cfg(test)]
mod tests;

pub use design::Design;
pub use gallery::Preset;
pub use illumination::Illumination;
pub(crate) use joining::join;
pub use map::RangeMap;
pub(crate) use model::{FigureModel, Piece};
pub(crate) use patterns::{TEXTURE_SIZE, paint_texture};
pub(crate) use placement::{default_lights, empty_studio, place, reframe};
pub(crate) use pose::Pose;
pub use range::ViewSpan;
pub(crate) use range::{light_range, nearest_light_in_range, view_range};
pub(crate) use reflection::Reflection;
pub(crate) use site::{Setting, Site};

/// The released name of [`Preset`]. It is a `use`, since variants cannot be imported through a type alias.
#[doc(hidden)]
pub use self::Preset as Figure;

/// The released name of [`RangeMap`].
#[deprecated = "use `RangeMap`"]
pub type Map = RangeMap;
