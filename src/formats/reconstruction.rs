use glam::{DVec2, DVec3};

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

impl View {
    /// One that observes no sparse points.
    pub fn new(name: impl Into<String>, camera: Camera) -> Self {
        Self { name: name.into(), camera, observations: vec![] }
    }
}

/// Where a photo shows a sparse point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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
    /// The colour that the photos show there, in sRGB.
    pub colour: [u8; 3],
}

impl Point {
    /// Takes the fields in their order.
    pub fn new(id: u64, position: DVec3, colour: [u8; 3]) -> Self {
        Self { id, position, colour }
    }
}

/// Choosing stereo pairs compares each view with every other.
const MOST_VIEWS: usize = 30_000;

impl Reconstruction {
    pub(crate) fn new(mut views: Vec<View>, points: Vec<Point>) -> Result<Self, String> {
        if views.len() > MOST_VIEWS {
            return Err(format!("its {} photos are more than the limit of {MOST_VIEWS}", views.len()));
        }
        views.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(twins) = views.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(format!("{} is listed twice", twins[0].name));
        }
        if views.is_empty() {
            return Err("it lists no posed photo".into());
        }
        Ok(Self { views, points })
    }
}
