//! Transforms, lenses, cameras, rays and triangle meshes.
//!
//! A transform is named `a_from_b`. A camera looks down +z with x right and y down, and the centre of its
//! top-left pixel is (0.5, 0.5). Units are metres, seconds and radians.

mod bvh;
mod camera;
mod camera_path;
mod colour;
mod fit;
mod grid;
mod lens;
mod lens_fit;
mod mesh;
pub(crate) mod panorama;
mod plane;
mod polygons;
mod raster;
mod ray;
mod rigid;
mod sampling;
mod spline;
mod statistics;
mod triangulation;

pub(crate) use bvh::{Bounds, Bvh};
pub use camera::Camera;
pub use camera_path::{CameraPath, PathKey};
pub(crate) use camera_path::{CameraPaths, Motion};
pub(crate) use colour::{linear_light, srgb_level};
pub(crate) use fit::{fit_affine, fit_rigid, nearest_rotation, outer, solve_linear, spreads};
pub(crate) use grid::{Grid, cells_of};
pub use lens::{Distortion, Lens};
pub use mesh::Mesh;
pub(crate) use mesh::{sides, split_face, undirected};
pub(crate) use plane::{Plane, principal_axes, upright};
pub(crate) use polygons::{
    Adjacency, Chain, Polygons, are_coplanar, components, flags_of, indices_where, outline_of,
};
pub(crate) use raster::{Fragment, Run, corner_shares, triangle_rows};
pub use ray::Ray;
pub(crate) use ray::nearest_on_segment;
pub use rigid::Rigid;
pub(crate) use sampling::{
    between_corners, sample_bilinear, sample_colour, sample_colour_sharply, whole_and_part,
};
pub(crate) use statistics::{bounding_sphere, centroid, median, quantile};
pub(crate) use triangulation::{encloses, signed_area, triangulate};
