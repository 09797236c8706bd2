//! The photos that one is compared with.

use glam::{DVec3, UVec2, Vec2, Vec3};

use super::photo::{Content, Level};
use crate::fitting::pyramid::Transfer;
use crate::geometry::{Camera, Grid, cells_of, median};

/// The angle at the subject between two photos that are best compared. Nearer ones have little parallax.
const BEST_ANGLE: f64 = 0.02;
const WIDEST_ANGLE: f64 = 70f64.to_radians();

struct Candidate {
    index: usize,
    /// From the photo's centre to this one's.
    direction: DVec3,
    cost: f64,
}

/// The best cameras to compare one with, in order: near it, aimed at its subject, and on all sides of it.
pub(super) fn choose(cameras: &[Camera], camera: &Camera, subject_depth: f64, most: usize) -> Vec<usize> {
    let subject = camera.centre() + camera.forward() * subject_depth;
    let candidate = |(index, other): (usize, &Camera)| {
        let angle = (other.centre() - subject).angle_between(camera.centre() - subject);
        let half_view = (f64::from(other.lens.size.max_element()) / other.lens.focal.x / 2.0).atan();
        let off_axis = other.forward().angle_between(subject - other.centre()) / half_view;
        (angle > 1e-4 && angle < WIDEST_ANGLE && off_axis < 2.0).then(|| Candidate {
            index,
            direction: (other.centre() - camera.centre()).normalize(),
            cost: angle.max(BEST_ANGLE.powi(2) / angle).ln() + off_axis.powi(2),
        })
    };
    let mut candidates: Vec<Candidate> = cameras.iter().enumerate().filter_map(candidate).collect();
    let next = || {
        let best =
            (0..candidates.len()).min_by(|&a, &b| candidates[a].cost.total_cmp(&candidates[b].cost))?;
        let chosen = candidates.swap_remove(best);
        for other in &mut candidates {
            other.cost += 0.5 * other.direction.dot(chosen.direction).max(0.0).powi(4);
        }
        Some(chosen.index)
    };
    std::iter::from_fn(next).take(most).collect()
}

/// A photo that another is compared with.
pub(super) struct Neighbour<'a> {
    pub level: &'a Level,
    /// From the other's pixels to this one's.
    pub transfer: Transfer,
    /// As far as they are known, and at any size.
    pub inverse_depths: Grid<f32>,
    /// Takes its pixels to the cells of those.
    pub depth_scale: Vec2,
    /// Takes the other's colours to its exposure.
    gain: Vec3,
    /// The pixels by which a point moves in it for each unit of inverse depth.
    pub parallax: f32,
}

/// Keeps the ratio of two dark colours from being noise.
const BLACK: f32 = 8.0;

impl<'a> Neighbour<'a> {
    /// `depths` are the reference's own, as far as they are known.
    pub fn new(
        reference: &Level,
        depths: &Grid<f32>,
        level: &'a Level,
        mut inverse_depths: Grid<f32>,
    ) -> Self {
        /// Something so near hides every point, as a mask does.
        const MASK: f32 = 1e4;
        let depth_scale = inverse_depths.size.as_vec2() / level.texels.size.as_vec2();
        if level.contents.cells.iter().any(|&content| content != Content::Surface) {
            inverse_depths =
                inverse_depths.zip(&level.contents.resized(inverse_depths.size), |&depth, content| {
                    match content {
                        Content::Surface => depth,
                        Content::Empty => 0.0,
                        Content::Unknown => MASK,
                    }
                });
        }
        let transfer = Transfer::between(&reference.camera, &level.camera);
        let mut this = Self { level, transfer, inverse_depths, depth_scale, gain: Vec3::ONE, parallax: 0.0 };
        this.measure(reference, depths);
        this
    }

    /// Finds the gain and the parallax, as medians over a lattice of points that both photos show.
    fn measure(&mut self, reference: &Level, depths: &Grid<f32>) {
        const LATTICE: u32 = 32;
        let mut ratios = Vec::new();
        let mut drifts = Vec::new();
        for cell in cells_of(UVec2::splat(LATTICE)) {
            let place = (cell.as_vec2() + 0.5) / LATTICE as f32;
            let pixel = place * reference.texels.size.as_vec2();
            let landing = self.transfer.apply(pixel, *depths.nearest(place * depths.size.as_vec2()));
            let Some(landing) = landing.filter(|_| *reference.contents.nearest(pixel) == Content::Surface)
            else {
                continue;
            };
            drifts.push(f64::from(landing.drift.length()));
            let is_seen = (self.inverse_depth_at(landing.pixel) / landing.inverse_depth - 1.0).abs() < 0.05;
            if let Some(cell) = self.level.texels.cell_at(landing.pixel).filter(|_| is_seen) {
                ratios.push(
                    (rgb(self.level.texels[cell]) + BLACK) / (rgb(*reference.texels.nearest(pixel)) + BLACK),
                );
            }
        }
        let typical =
            |channel: usize| median(ratios.iter().map(|ratio| ratio[channel].into())).unwrap_or(1.0);
        self.gain = Vec3::from([0, 1, 2].map(|channel| typical(channel) as f32));
        self.parallax = median(drifts).unwrap_or(0.0) as f32;
    }

    #[inline]
    pub fn inverse_depth_at(&self, pixel: Vec2) -> f32 {
        *self.inverse_depths.nearest(pixel * self.depth_scale)
    }

    /// A colour of the reference, at this photo's exposure.
    #[inline]
    pub fn exposed(&self, colour: Vec3) -> Vec3 {
        (colour + BLACK) * self.gain - BLACK
    }
}

#[inline]
pub(super) fn rgb([red, green, blue, _]: [u8; 4]) -> Vec3 {
    Vec3::new(red.into(), green.into(), blue.into())
}
