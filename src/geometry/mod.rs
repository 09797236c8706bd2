//! Transforms, lenses, cameras, rays and triangle meshes.
//!
//! A transform is named `a_from_b`. A camera looks down +z with x right and y down, and the centre of its
//! top-left pixel is (0.5, 0.5). Units are metres, seconds and radians.

mod camera;
mod fit;
mod grid;
mod lens;
mod lens_fit;
mod mesh;
pub(crate) mod panorama;
mod raster;
mod ray;
mod rigid;
mod sampling;
mod statistics;

pub use camera::Camera;
pub(crate) use fit::{fit_affine, fit_rigid, nearest_rotation, solve_linear, spreads};
pub(crate) use grid::{Grid, cells_of};
pub use lens::{Distortion, Lens};
pub use mesh::Mesh;
pub(crate) use mesh::{sides, split_face};
pub(crate) use raster::{Fragment, corner_shares};
pub use ray::Ray;
pub use rigid::Rigid;
pub(crate) use sampling::{between_corners, sample_bilinear, whole_and_part};
pub(crate) use statistics::{bounding_sphere, centroid, median, quantile};
