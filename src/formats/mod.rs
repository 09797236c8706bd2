//! Other tools' files, to and from [`geometry`](crate::geometry) types.

pub(crate) mod bytes;
pub(crate) mod chart;
pub(crate) mod colmap;
mod error;
pub(crate) mod file;
pub(crate) mod gltf;
mod length;
mod mesh;
pub(crate) mod obj;
mod picture;
mod ply;
pub(crate) mod pose_list;
pub(crate) mod poses;
mod programs;
mod reconstruction;
pub(crate) mod table;
pub(crate) mod text;
pub(crate) mod video;
pub(crate) mod xml;

pub use error::Error;
pub(crate) use error::Malformed;
pub(crate) use length::metres_in;
pub use length::parse_length;
pub use mesh::{read_mesh, write_mesh};
pub use picture::write_picture;
pub use pose_list::Columns;
pub use poses::write_poses;
pub use programs::Program;
pub use reconstruction::{Observation, Point, Reconstruction, View};
pub use video::is_video;
pub use video::write_video;
