use std::path::Path;

use glam::{DVec2, DVec3};

use super::{Error, colmap};
use crate::geometry::Camera;

/// What a pose file says: cameras, and the sparse points that they saw.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reconstruction {
    /// In order of name.
    pub views: Vec<View>,
    /// May be empty.
    pub points: Vec<Point>,
}

/// One posed photo.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The photo's path inside the photo folder, with `/` between folders.
    pub name: String,
    /// Describes the pixels as stored, whatever the EXIF orientation.
    pub camera: Camera,
    /// The sparse points that it shows.
    pub observations: Vec<Observation>,
}

/// Where a photo shows a sparse point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    /// An index into [`Reconstruction::points`].
    pub point: u32,
    /// The measured position.
    pub pixel: DVec2,
}

/// A triangulated feature.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// Its number in the pose file.
    pub id: u64,
    /// In the scene's frame.
    pub position: DVec3,
    /// In sRGB.
    pub colour: [u8; 3],
}

impl Reconstruction {
    /// Reads a COLMAP model, given its folder, a file in it, or a folder that holds it under `sparse`.
    pub fn read(source: &Path) -> Result<Self, Error> {
        colmap::read(&colmap::locate(source)?)
    }
}
