//! Photos made ready for matching: undistorted, grey, and at several sizes.

use glam::{DVec3, Mat3, UVec2, Vec2, Vec3};

use crate::capture::{Capture, Depths, greyed, mask_in, source_views};
use crate::formats::Error;
use crate::geometry::{Camera, Grid};

/// The pixels that are matched. More would make the proxy slower, but little better.
pub(super) const PIXELS: f64 = 400_000.0;
/// The shorter side of the smallest size.
const SMALLEST: u32 = 24;
/// The angle at the subject between two photos that are best compared.
const SOURCE_ANGLE: f64 = 2.5f64.to_radians();

/// One size of a photo.
pub(super) struct Level {
    /// The camera of the undistorted photo, which is a pinhole.
    pub camera: Camera,
    pub grey: Grid<u8>,
    /// Where matching means something, if not everywhere.
    usable: Option<Grid<bool>>,
}

impl Level {
    #[inline]
    pub fn is_usable(&self, pixel: Vec2) -> bool {
        self.usable.as_ref().is_none_or(|usable| *usable.nearest(pixel))
    }
}

pub(super) struct ImagePyramid {
    /// Each half the size of the one before.
    levels: Vec<Level>,
    pub depths: Depths,
    /// The sparse points that it shows.
    pub seeds: Vec<DVec3>,
}

impl ImagePyramid {
    /// With at most so many pixels.
    pub fn load(capture: &Capture, view: usize, pixels: f64) -> Result<Self, Error> {
        let photo = capture.views[view].camera;
        let size = photo.lens.size.as_dvec2();
        let size = (size * (pixels / size.element_product()).sqrt().min(1.0)).as_uvec2().max(UVec2::ONE);
        let colours = capture.photo(view, size)?;
        let distorted = photo.lens.resized(size);
        let lens = distorted.central_pinhole(size.max_element());
        let undistorted = |source: Grid<u8>| {
            Grid::from_fn(lens.size, |cell| {
                source.sample(
                    distorted.project((cell.as_dvec2() + 0.5 - lens.principal) / lens.focal).as_vec2(),
                )
            })
        };
        let mut grey = undistorted(greyed(&colours));
        let mut mask = mask_in(&colours).map(undistorted);
        // An object's outline belongs to it. The outline of something in the way would be matched with its like in
        // other photos, so no window may reach that.
        let usable = |mask: &Grid<f32>| match capture.has_cut_outs() {
            true => mask.map(|&kept| kept > 127.0),
            false => mask.blurred(&[1.0 / 9.0; 9]).map(|&kept| kept > 250.0),
        };
        let mut levels = Vec::new();
        loop {
            let camera = Camera { lens: lens.resized(grey.size), ..photo };
            levels.push(Level {
                camera,
                grey: grey.map(|level| (level + 0.5) as u8),
                usable: mask.as_ref().map(usable),
            });
            if grey.size.min_element() < 2 * SMALLEST {
                return Ok(Self {
                    levels,
                    depths: capture.depths(view),
                    seeds: capture.points_seen(view).collect(),
                });
            }
            grey = halved(&grey);
            mask = mask.as_ref().map(halved);
        }
    }

    /// The photo halved so many times, or as often as it can be.
    pub fn level(&self, halvings: usize) -> &Level {
        &self.levels[halvings.min(self.levels.len() - 1)]
    }

    pub fn camera(&self) -> &Camera {
        &self.levels[0].camera
    }

    /// The pyramids that it is best compared with.
    pub fn source_views(&self, pyramids: &[ImagePyramid], most: usize) -> Vec<usize> {
        source_views(
            pyramids.iter().map(ImagePyramid::camera),
            self.camera(),
            self.depths.subject,
            SOURCE_ANGLE,
            most,
        )
    }
}

pub(super) fn halved(picture: &Grid<f32>) -> Grid<f32> {
    let smooth = picture.blurred(&[0.25, 0.5, 0.25]);
    let step = picture.size.as_vec2() / (picture.size / 2).as_vec2();
    Grid::from_fn(picture.size / 2, |cell| smooth.sample((cell.as_vec2() + 0.5) * step))
}

/// Takes a pixel of one pinhole, and the inverse of its depth, to a pixel of another.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    /// The homography of what is infinitely far.
    pub distant: Mat3,
    pub parallax: Vec3,
}

impl Transfer {
    pub fn between(from: &Camera, to: &Camera) -> Self {
        Self {
            distant: (to.projection() * from.projection().inverse()).as_mat3(),
            parallax: (to.projection() * (from.centre() - to.centre())).as_vec3(),
        }
    }

    #[inline]
    pub fn apply(&self, pixel: Vec2, inverse_depth: f32) -> Option<Landing> {
        let homogeneous = self.distant * pixel.extend(1.0) + self.parallax * inverse_depth;
        (homogeneous.z > 1e-6).then(|| {
            let scale = homogeneous.z.recip();
            let pixel = homogeneous.truncate() * scale;
            Landing {
                pixel,
                inverse_depth: inverse_depth * scale,
                drift: (self.parallax.truncate() - pixel * self.parallax.z) * scale,
            }
        })
    }
}

/// Where the other camera has a point.
pub(super) struct Landing {
    pub pixel: Vec2,
    pub inverse_depth: f32,
    /// How the pixel moves as the point's inverse depth in the first camera grows.
    pub drift: Vec2,
}
