//! Bundle adjustment, in which each track has one unknown: its inverse depth in the photo that it began in.
//!
//! A pose and a lens each have six corrections, scaled so that 1 moves the picture by about a pixel. A prior holds them
//! all near 0, which fixes the scene's place and scale, and leaves a camera with no tracks alone.

use glam::{DQuat, DVec2, DVec3};
use nalgebra::{Matrix2x6, Vector2};
use rayon::prelude::*;

use super::normal_equations::{Block, NormalEquations};
use super::tracks::{Sighting, Track};
use crate::geometry::{Camera, Distortion, Lens, Ray, Rigid, median};

pub(super) const ITERATIONS: usize = 6;
/// The weight of a correction's square, where that of a reprojection error is 1.
const PRIOR: f64 = 0.1;
/// The change of a correction by which slopes are measured.
const PERTURBATION: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freedom {
    Poses,
    PosesAndLenses,
}

fn corrected_pose(camera: &Camera, correction: &Block) -> Rigid {
    let [turn, shift] =
        [0, 3].map(|start| DVec3::from_slice(&correction.as_slice()[start..]) / camera.lens.focal.x);
    camera.scene_from_camera * Rigid::new(DQuat::from_scaled_axis(turn), shift)
}

fn corrected_lens(lens: &Lens, correction: &Block) -> Lens {
    if *correction == Block::zeros() {
        return *lens;
    }
    let [zoom, stretch, right, down, first, second] = (*correction).into();
    let radius = lens.size.as_dvec2().length() / 2.0;
    let reach = radius / lens.focal.x;
    let mut distortion = match lens.distortion {
        Distortion::None => Distortion::Brown { radial: [0.0; 6], tangential: [0.0; 2] },
        other => other,
    };
    let radial = match &mut distortion {
        Distortion::Brown { radial, .. } => &mut radial[..],
        Distortion::Fisheye { radial } | Distortion::ThinPrism { radial, .. } => &mut radial[..],
        Distortion::None | Distortion::Equirectangular => &mut [0.0; 2],
    };
    radial[0] += first / (radius * reach.powi(2));
    radial[1] += second / (radius * reach.powi(4));
    Lens {
        focal: lens.focal * (1.0 + DVec2::new(zoom, zoom + stretch) / radius),
        principal: lens.principal + DVec2::new(right, down),
        distortion,
        ..*lens
    }
}

/// Where a camera shows the point of a ray at an inverse depth, which may be 0.
fn pixel_of(camera: &Camera, ray: &Ray, inverse_depth: f64) -> DVec2 {
    let direction = ray.direction + (ray.origin - camera.centre()) * inverse_depth;
    let local = camera.scene_from_camera.rotation.conjugate() * direction;
    camera.lens.project(local.truncate() / local.z.max(1e-6))
}

/// A sighting's reprojection error, and its slope with the track's inverse depth.
struct Residual {
    error: DVec2,
    slope: DVec2,
}

impl Residual {
    fn new(camera: &Camera, ray: &Ray, inverse_depth: f64, sighting: &Sighting) -> Self {
        const STEP: f64 = 1e-5;
        let pixel = pixel_of(camera, ray, inverse_depth);
        Self {
            error: pixel - sighting.pixel,
            slope: (pixel_of(camera, ray, inverse_depth + STEP) - pixel) / STEP,
        }
    }

    /// Cauchy's, so that a false match hardly counts.
    fn weight(&self, scale: f64) -> f64 {
        (1.0 + self.error.length_squared() / scale.powi(2)).recip()
    }
}

/// A track at the depth that best suits some cameras.
struct Triangulated {
    ray: Ray,
    inverse_depth: f64,
    /// One for each sighting.
    residuals: Vec<Residual>,
}

fn triangulate(cameras: &[Camera], track: &Track) -> Triangulated {
    let ray = cameras[track.origin.photo].ray(track.origin.pixel);
    let residuals_at = |inverse_depth: f64| -> Vec<Residual> {
        track
            .sightings
            .iter()
            .map(|seen| Residual::new(&cameras[seen.photo], &ray, inverse_depth, seen))
            .collect()
    };
    let mut inverse_depth = track.inverse_depth;
    for scale in [f64::INFINITY, 2.0, 1.0] {
        let mut gradient = 0.0;
        let mut curvature = 1e-9;
        for residual in residuals_at(inverse_depth) {
            gradient += residual.weight(scale) * residual.slope.dot(residual.error);
            curvature += residual.weight(scale) * residual.slope.length_squared();
        }
        inverse_depth -= gradient / curvature;
    }
    Triangulated { ray, inverse_depth, residuals: residuals_at(inverse_depth) }
}

fn median_of(points: &[Triangulated]) -> f64 {
    median(points.iter().flat_map(|point| &point.residuals).map(|residual| residual.error.length()))
        .unwrap_or(0.0)
}

/// Of reprojection, in pixels.
pub(super) fn median_error(cameras: &[Camera], tracks: &[Track]) -> f64 {
    median_of(&tracks.par_iter().map(|track| triangulate(cameras, track)).collect::<Vec<_>>())
}

/// A block of corrections that moves a camera, and that camera with each of them perturbed.
struct Influence {
    block: usize,
    perturbed: [Camera; 6],
}

/// The slopes of something with a block of corrections.
struct Slopes<T> {
    block: usize,
    values: T,
}

struct Problem<'a> {
    cameras: &'a [Camera],
    /// For each photo. Photos with the same lens share it. A pose's block has its photo's own number.
    lens_blocks: Vec<usize>,
    freedom: Freedom,
    corrections: Vec<Block>,
}

/// The cameras with which the tracks agree best. `step` is called after each iteration.
pub(super) fn adjust(cameras: &[Camera], tracks: &[Track], freedom: Freedom, step: impl Fn()) -> Vec<Camera> {
    let first_with_lens =
        |camera: &Camera| cameras.iter().take_while(|other| other.lens != camera.lens).count();
    let mut problem = Problem {
        cameras,
        lens_blocks: cameras.iter().map(|camera| cameras.len() + first_with_lens(camera)).collect(),
        freedom,
        corrections: vec![Block::zeros(); 2 * cameras.len()],
    };
    for _ in 0..ITERATIONS {
        let changes = problem.linearized(tracks).solve();
        problem.corrections.iter_mut().zip(changes).for_each(|(correction, change)| *correction += change);
        step();
    }
    problem.corrected()
}

impl Problem<'_> {
    fn camera(&self, photo: usize, pose_change: Block, lens_change: Block) -> Camera {
        let camera = &self.cameras[photo];
        Camera {
            lens: corrected_lens(&camera.lens, &(self.corrections[self.lens_blocks[photo]] + lens_change)),
            scene_from_camera: corrected_pose(camera, &(self.corrections[photo] + pose_change)),
        }
    }

    fn corrected(&self) -> Vec<Camera> {
        (0..self.cameras.len()).map(|photo| self.camera(photo, Block::zeros(), Block::zeros())).collect()
    }

    fn influences(&self, photo: usize) -> Vec<Influence> {
        let perturbations: [Block; 6] = std::array::from_fn(|index| Block::ith(index, PERTURBATION));
        let pose = Influence {
            block: photo,
            perturbed: perturbations.map(|perturbation| self.camera(photo, perturbation, Block::zeros())),
        };
        let lens = (self.freedom == Freedom::PosesAndLenses).then(|| Influence {
            block: self.lens_blocks[photo],
            perturbed: perturbations.map(|perturbation| self.camera(photo, Block::zeros(), perturbation)),
        });
        [pose].into_iter().chain(lens).collect()
    }

    fn linearized(&self, tracks: &[Track]) -> NormalEquations {
        let cameras = self.corrected();
        let influences: Vec<_> = (0..cameras.len()).map(|photo| self.influences(photo)).collect();
        let points: Vec<_> = tracks.par_iter().map(|track| triangulate(&cameras, track)).collect();
        let scale = (2.0 * median_of(&points)).max(0.1);
        let mut equations =
            NormalEquations::of_priors(self.corrections.iter().map(|correction| -correction), PRIOR);
        for (track, point) in tracks.iter().zip(&points) {
            add_track(&mut equations, &cameras, &influences, track, point, scale);
        }
        equations
    }
}

/// `scale` is the error at which a sighting has half its weight.
fn add_track(
    equations: &mut NormalEquations,
    cameras: &[Camera],
    influences: &[Vec<Influence>],
    track: &Track,
    point: &Triangulated,
    scale: f64,
) {
    let of_origin = &influences[track.origin.photo];
    let perturbed_rays: Vec<[Ray; 6]> = of_origin
        .iter()
        .map(|influence| influence.perturbed.map(|camera| camera.ray(track.origin.pixel)))
        .collect();
    // How each block is tied to the inverse depth, which is then eliminated by its Schur complement.
    let mut couplings: Vec<Slopes<Block>> = Vec::new();
    let mut curvature = 1e-9;
    let mut gradient = 0.0;
    for (sighting, residual) in track.sightings.iter().zip(&point.residuals) {
        let pixel = sighting.pixel + residual.error;
        let slopes = |influence: &Influence, pixels: [DVec2; 6]| Slopes {
            block: influence.block,
            values: Matrix2x6::from_fn(|axis, index| (pixels[index][axis] - pixel[axis]) / PERTURBATION),
        };
        let by_origin = of_origin.iter().zip(&perturbed_rays).map(|(influence, rays)| {
            slopes(influence, rays.map(|ray| pixel_of(&cameras[sighting.photo], &ray, point.inverse_depth)))
        });
        let by_own = influences[sighting.photo].iter().map(|influence| {
            slopes(
                influence,
                influence.perturbed.map(|camera| pixel_of(&camera, &point.ray, point.inverse_depth)),
            )
        });
        let jacobian: Vec<_> = by_origin.chain(by_own).collect();

        let weight = residual.weight(scale);
        for row in &jacobian {
            let weighted = row.values.transpose() * weight;
            jacobian
                .iter()
                .for_each(|column| equations.add(row.block, column.block, weighted * column.values));
            equations.right[row.block] -= weighted * Vector2::from(residual.error.to_array());
            let values = weighted * Vector2::from(residual.slope.to_array());
            match couplings.iter_mut().find(|coupling| coupling.block == row.block) {
                Some(coupling) => coupling.values += values,
                None => couplings.push(Slopes { block: row.block, values }),
            }
        }
        curvature += weight * residual.slope.length_squared();
        gradient += weight * residual.slope.dot(residual.error);
    }
    for row in &couplings {
        let scaled = row.values / curvature;
        couplings
            .iter()
            .for_each(|column| equations.add(row.block, column.block, -scaled * column.values.transpose()));
        equations.right[row.block] += scaled * gradient;
    }
}
