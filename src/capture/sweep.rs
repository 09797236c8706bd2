//! The depth along a ray at which some photos agree.

use glam::{DVec2, DVec3};

use crate::geometry::{Camera, Grid, Ray};

const RADIUS: i32 = 4;
const TAPS: usize = ((2 * RADIUS + 1) * (2 * RADIUS + 1)) as usize;
const MOST_STEPS: usize = 500;
/// A patch whose grey levels spread less than this shows only noise.
const FAINTEST: f32 = 2.5;
/// Less is enough where the slant and nearly the depth are known, and points are pooled. Bare plaster then counts.
const FAINTEST_ON_A_FACE: f32 = 0.8;
/// The correlation that the best depth must reach.
const LEAST_AGREEMENT: f32 = 0.72;
/// Depths that differ by more than this share are different answers.
const DISTINCT: f64 = 0.04;

/// A photo that has a say.
#[derive(Clone, Copy)]
pub(crate) struct SourceView<'a> {
    pub camera: &'a Camera,
    pub grey: &'a Grid<u8>,
}

/// Why the photos cannot tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Doubt {
    #[error("there is no texture here")]
    Blank,
    #[error("the photos agree at no depth")]
    Disagreement,
    #[error("the photos agree at several depths")]
    Ambiguous,
}

type Taps = [f32; TAPS];

fn taps() -> impl Iterator<Item = DVec2> {
    (-RADIUS..=RADIUS).flat_map(|y| (-RADIUS..=RADIUS).map(move |x| DVec2::new(x.into(), y.into())))
}

impl SourceView<'_> {
    /// The square with these sides of one tap about a point, as this photo shows it.
    fn patch(&self, point: DVec3, sides: [DVec3; 2]) -> Option<Taps> {
        let centre = self.camera.project(point)?;
        let is_inside =
            centre.cmpgt(DVec2::ZERO).all() && centre.cmplt(self.camera.lens.size.as_dvec2()).all();
        let [across, down] =
            sides.map(|side| Some(self.camera.project(point + side).filter(|_| is_inside)? - centre));
        let across = across?;
        let down = down?;
        let mut patch = [0.0; TAPS];
        for (level, tap) in patch.iter_mut().zip(taps()) {
            *level = self.grey.sample((centre + across * tap.x + down * tap.y).as_vec2());
        }
        Some(patch)
    }
}

/// A reference patch, ready to be correlated with others.
struct Template {
    /// They sum to 1, and favour what is near the middle and like it, which is likely the same surface.
    weights: Taps,
    deviations: Taps,
    variance: f32,
}

fn dot(a: &Taps, b: &Taps) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Template {
    fn new(patch: &Taps) -> Self {
        let mut weights = [0.0; TAPS];
        for ((weight, tap), level) in weights.iter_mut().zip(taps()).zip(patch) {
            *weight = (-tap.length_squared() as f32 / 18.0 - (level - patch[TAPS / 2]).abs() / 80.0).exp();
        }
        let total: f32 = weights.iter().sum();
        let weights = weights.map(|weight| weight / total);
        let mean = dot(&weights, patch);
        let deviations = std::array::from_fn(|i| weights[i] * (patch[i] - mean));
        Self { variance: dot(&deviations, patch), weights, deviations }
    }

    fn correlation(&self, patch: &Taps) -> f32 {
        let variance =
            dot(&self.weights, &patch.map(|level| level * level)) - dot(&self.weights, patch).powi(2);
        dot(&self.deviations, patch) / (self.variance * variance.max(1.0)).sqrt()
    }
}

pub(crate) struct Sweep<'a> {
    pub reference: SourceView<'a>,
    pub others: &'a [SourceView<'a>],
    /// No surface is sought nearer than this.
    pub nearest: f64,
    /// Ground is seen at so flat an angle that its slant must be tried as well.
    pub up: DVec3,
}

impl Sweep<'_> {
    /// The mean correlation of the better part of the photos, since the rest may be hidden from the point.
    fn agreement(&self, template: &Template, ray: &Ray, depth: f64, normal: DVec3) -> f32 {
        let camera = self.reference.camera;
        let point = ray.at(depth);
        let sides = [camera.right(), camera.down()].map(|side| {
            (side - ray.direction * (side.dot(normal) / ray.direction.dot(normal)))
                * (depth / camera.lens.focal.x)
        });
        let mut scores: Vec<f32> = self
            .others
            .iter()
            .filter_map(|other| Some(template.correlation(&other.patch(point, sides)?)))
            .collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        let count = (scores.len() * 2).div_ceil(3).max(self.others.len().min(2)).max(1);
        scores.iter().take(count).sum::<f32>() / count as f32
    }

    fn template(&self, ray: &Ray, faintest: f32) -> Result<Template, Doubt> {
        let camera = self.reference.camera;
        let sides = [camera.right(), camera.down()].map(|side| side / camera.lens.focal.x);
        let template = self.reference.patch(ray.at(1.0), sides).map(|patch| Template::new(&patch));
        template.filter(|template| template.variance > faintest.powi(2)).ok_or(Doubt::Blank)
    }

    /// The most pixels by which a point at this depth is shifted from one at infinity.
    fn disparity(&self, ray: &Ray, depth: f64) -> f64 {
        let baseline =
            |other: &SourceView| (other.camera.centre() - ray.origin).reject_from(ray.direction).length();
        self.others.iter().map(baseline).fold(0.0, f64::max) * self.reference.camera.lens.focal.x / depth
    }

    /// The point of a surface with a known normal that the reference shows where `guess` is. It is sought within a
    /// share of the guess's depth.
    pub fn point_near(&self, guess: DVec3, normal: DVec3, share: f64) -> Result<DVec3, Doubt> {
        let camera = self.reference.camera;
        let ray = camera.ray(camera.sees(guess).ok_or(Doubt::Blank)?);
        let template = self.template(&ray, FAINTEST_ON_A_FACE)?;
        let depth = camera.depth(guess);
        let steps = (1.5 * share * self.disparity(&ray, depth)).ceil().clamp(4.0, MOST_STEPS as f64 / 2.0);
        let depth_at = |step: f64| depth / (1.0 + share * (step / steps - 1.0));
        let score = |step: u32| self.agreement(&template, &ray, depth_at(step.into()), normal);
        let scores: Vec<f32> = (0..=2 * steps as u32).map(score).collect();
        let best = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0);
        match scores.get(best.wrapping_sub(1)..best + 2) {
            Some(&[before, peak, after]) if peak >= LEAST_AGREEMENT => {
                let top_of_parabola = 0.5 * (before - after) / (before + after - 2.0 * peak).min(-1e-9);
                Ok(ray.at(depth_at(best as f64 + f64::from(top_of_parabola))))
            }
            _ => Err(Doubt::Disagreement),
        }
    }

    /// The point that a pixel of the reference shows.
    pub fn point_at(&self, pixel: DVec2) -> Result<DVec3, Doubt> {
        let camera = self.reference.camera;
        let ray = camera.ray(pixel);
        let template = self.template(&ray, FAINTEST)?;
        let sight = ray.direction.normalize();
        let disparity = self.disparity(&ray, self.nearest);
        let steps = (disparity as usize).clamp(16, MOST_STEPS);
        let depth_at = |step: f64| self.nearest * steps as f64 / step;
        let slants: Vec<DVec3> =
            [camera.forward(), self.up].into_iter().filter(|normal| normal.dot(sight).abs() > 0.08).collect();
        let score = |step: f64| {
            slants
                .iter()
                .map(|&normal| self.agreement(&template, &ray, depth_at(step), normal))
                .fold(-1.0, f32::max)
        };
        let best_of = |scores: &[(f64, f32)]| {
            scores.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
        };

        let scores: Vec<(f64, f32)> = (1..=steps).map(|step| (step as f64, score(step as f64))).collect();
        let coarse = best_of(&scores);
        let (step, best) = best_of(
            &(-7..=7)
                .map(|eighths| coarse.0 + f64::from(eighths) / 8.0)
                .map(|step| (step, score(step)))
                .collect::<Vec<_>>(),
        );
        if best < LEAST_AGREEMENT || coarse.0 == 1.0 || coarse.0 == steps as f64 {
            return Err(Doubt::Disagreement);
        }
        // An edge along the baseline, or a repeating pattern, fits nearly as well somewhere else.
        let rivals = scores.iter().filter(|(other, _)| (other - step).abs() > (DISTINCT * step).max(2.0));
        if rivals.into_iter().any(|(_, rival)| 1.0 - rival < 1.4 * (1.0 - best) + 0.01) {
            return Err(Doubt::Ambiguous);
        }
        Ok(ray.at(depth_at(step)))
    }
}
