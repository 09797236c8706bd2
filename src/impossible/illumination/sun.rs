//! Finding the sun: the direction from which the proxy's shading and shadows best explain the photos.
//!
//! A surface's own colour is unknown, but points that are close together mostly share it. So only the ratios between
//! such points are compared with what a light would make of them.

use glam::{DVec2, DVec3, UVec2, uvec2};
use rayon::prelude::*;

use super::luminance;
use super::photographed::{Photographed, View};
use crate::geometry::{Camera, Fragment, Grid, Lens, Mesh, Rigid, cells_of, centroid, median, quantile};
use crate::impossible::range::hemisphere;
use crate::progress::{Progress, steps};

/// How many cells apart the points of a pair are.
const SPACINGS: [u32; 2] = [3, 8];
/// How much brighter the sun is than the sky, while its direction is sought.
const TYPICAL_STRENGTH: f64 = 3.0;
const SHADOW_MAP_SIDE: u32 = 512;
/// By how much the correlation stands out at a sun. Under cloud it does by 0.005 to 0.015, and in the sun by 0.03.
const SHARP_PEAK: f64 = 0.022;
/// Pairs whose normals have a lower cosine are left out, since a fitted proxy's small facets are mostly noise.
const SAME_SURFACE: f64 = 0.9;
/// Fewer points, or fewer pairs across the edges of shadows, say nothing.
const FEWEST_POINTS: usize = 500;
const FEWEST_EDGES: usize = 60;
/// A sunlit surface is at least so many times brighter than its shadow. Corners under cloud are darker by less.
const SUNNY: f64 = 1.5;
const SOFTNESSES_DEG: [f64; 4] = [0.5, 1.5, 4.0, 10.0];

#[derive(Clone, Copy)]
pub(super) struct Sun {
    pub direction: DVec3,
    /// What it gives a surface that faces it, over what the sky does, in each channel.
    pub beside_sky: DVec3,
    pub softness_deg: f64,
}

impl Sun {
    /// For a direction that was pointed at, when the proxy casts no shadow to measure.
    pub fn typical(direction: DVec3) -> Self {
        Self { direction, beside_sky: DVec3::new(1.15, 1.0, 0.8) * TYPICAL_STRENGTH, softness_deg: 1.5 }
    }
}

/// A direction, and how well it does.
pub(super) struct Peak {
    pub direction: DVec3,
    pub height: f64,
}

impl Peak {
    fn by_height(&self, other: &Self) -> std::cmp::Ordering {
        self.height.total_cmp(&other.height)
    }

    /// Whether it is as sharp as only a sun makes one.
    pub fn is_sun(&self) -> bool {
        self.height > SHARP_PEAK
    }
}

struct Sample {
    point: DVec3,
    normal: DVec3,
    light: DVec3,
}

struct Pair {
    samples: [u32; 2],
    /// The logarithm of the first one's brightness over the second's.
    contrast: f32,
}

/// The mean of the brightest surfaces.
pub(super) struct Brightest {
    pub light: DVec3,
    /// How squarely the sun meets them, from 0 to 1.
    pub exposure: f64,
}

/// Points of the proxy in the photos, and the ratios between neighbours.
pub(super) struct Contrasts<'a> {
    casters: &'a Mesh,
    samples: Vec<Sample>,
    pairs: Vec<Pair>,
    /// The sphere that holds most of the samples.
    middle: DVec3,
    radius: f64,
}

struct ShadowMap {
    camera: Camera,
    fragments: Grid<Fragment>,
    texel: f64,
}

impl ShadowMap {
    fn new(mesh: &Mesh, middle: DVec3, radius: f64, toward: DVec3) -> Self {
        const REMOTENESS: f64 = 100.0;
        let eye = middle + toward * REMOTENESS * radius;
        let camera = Camera {
            lens: Lens::pinhole(UVec2::splat(SHADOW_MAP_SIDE), REMOTENESS * f64::from(SHADOW_MAP_SIDE) / 2.0),
            scene_from_camera: Rigid::looking_at(eye, middle, toward.any_orthonormal_vector()),
        };
        Self { camera, fragments: mesh.rasterize(&camera), texel: 2.0 * radius / f64::from(SHADOW_MAP_SIDE) }
    }

    /// A point is lifted off its surface, which is rough and would shade itself.
    fn is_lit(&self, point: DVec3, normal: DVec3) -> bool {
        let local = self.camera.local(point + normal * 1.5 * self.texel);
        let pixel = local.truncate() / local.z * self.camera.lens.focal + self.camera.lens.principal;
        let nearest = self.fragments.cell_at(pixel.as_vec2()).map(|cell| self.fragments[cell].inverse_depth);
        nearest.is_none_or(|inverse_depth| f64::from(inverse_depth) * (local.z - self.texel) < 1.0)
    }
}

/// The sample at a cell, if the surface runs on around it.
fn sample_at(view: &View, cell: UVec2) -> Option<Sample> {
    let is_inner = cell.min_element() > 0 && (cell + 1).cmplt(view.cells.size).all();
    let own = view.cells[cell].filter(|_| is_inner)?;
    let sight = own.point - view.camera.centre();
    let span = |step: UVec2| Some(view.cells[cell + step]?.point - view.cells[cell - step]?.point);
    let normal = span(UVec2::Y)?.cross(span(UVec2::X)?).try_normalize()?;
    // Across a step in depth, the points make a surface that is seen edge on.
    (normal.dot(-sight.normalize()) > 0.12).then_some(Sample { point: own.point, normal, light: own.light })
}

impl<'a> Contrasts<'a> {
    pub fn new(photos: &Photographed, casters: &'a Mesh) -> Option<Self> {
        let mut samples = Vec::new();
        let mut pairs = Vec::new();
        for view in &photos.views {
            let numbers = Grid::from_fn(view.cells.size, |cell| {
                samples.push(sample_at(view, cell)?);
                Some(samples.len() as u32 - 1)
            });
            let offsets = SPACINGS.into_iter().flat_map(|spacing| [uvec2(spacing, 0), uvec2(0, spacing)]);
            for offset in offsets {
                for cell in cells_of(numbers.size.saturating_sub(offset)) {
                    let (Some(first), Some(second)) = (numbers[cell], numbers[cell + offset]) else {
                        continue;
                    };
                    let [a, b] = [first, second].map(|index| &samples[index as usize]);
                    let [near, far] = [a, b].map(|sample| view.camera.depth(sample.point));
                    if (near / far).ln().abs() < 0.2 && a.normal.dot(b.normal) > SAME_SURFACE {
                        let ratio = (luminance(a.light) + 0.005) / (luminance(b.light) + 0.005);
                        pairs.push(Pair {
                            samples: [first, second],
                            contrast: ratio.ln().clamp(-1.5, 1.5) as f32,
                        });
                    }
                }
            }
        }
        let points = || samples.iter().map(|sample| sample.point);
        let middle =
            DVec3::from([0, 1, 2].map(|axis| median(points().map(|point| point[axis])).unwrap_or(0.0)));
        let radius = quantile(points().map(|point| point.distance(middle)), 0.9)?;
        (samples.len() >= FEWEST_POINTS && radius > 0.0).then_some(Self {
            casters,
            samples,
            pairs,
            middle,
            radius,
        })
    }

    /// How squarely a light meets each sample, or 0 in shadow.
    fn exposures(&self, toward: DVec3) -> Vec<f64> {
        let map = ShadowMap::new(self.casters, self.middle, self.radius, toward);
        let exposure = |sample: &Sample| {
            let facing = sample.normal.dot(toward);
            if facing > 0.0 && map.is_lit(sample.point, sample.normal) { facing } else { 0.0 }
        };
        self.samples.iter().map(exposure).collect()
    }

    /// The correlation of the pairs' contrasts with those that some exposures would give.
    fn agreement(&self, exposures: &[f64]) -> f64 {
        let levels: Vec<f32> =
            exposures.iter().map(|exposure| ((TYPICAL_STRENGTH * exposure) as f32).ln_1p()).collect();
        let mut product = 0.0;
        let mut predicted_square = 1.0;
        let mut seen_square = 1.0f32;
        for &Pair { samples: [first, second], contrast } in &self.pairs {
            let predicted = levels[first as usize] - levels[second as usize];
            product += predicted * contrast;
            predicted_square += predicted * predicted;
            seen_square += contrast * contrast;
        }
        f64::from(product / (predicted_square * seen_square).sqrt())
    }

    /// The direction at which the agreement stands out most from that around it, and by how much.
    ///
    /// A sky, and the dark paint that overhangs often have under them, agree with a broad range of directions. Only
    /// cast shadows agree with a narrow one.
    pub fn sharpest_peak(&self, up: DVec3, progress: Progress) -> Peak {
        /// The fine grid's spacing, how many steps it reaches each way, and how many steps wide a peak is.
        const STEP_DEG: f64 = 3.0;
        const REACH: u32 = 9;
        const WIDTH: u32 = 3;
        let coarse: Vec<DVec3> = hemisphere(up, 15).collect();
        let size = UVec2::splat(2 * REACH + 1);
        let step = steps(progress, "Finding the sun", coarse.len() + size.element_product() as usize);
        let agreement = |toward: DVec3| {
            step();
            self.agreement(&self.exposures(toward))
        };
        let scored = coarse.into_par_iter().map(|direction| Peak { direction, height: agreement(direction) });
        let roughly = scored.max_by(Peak::by_height).map_or(up, |peak| peak.direction);

        let (u, v) = roughly.any_orthonormal_pair();
        let direction_of = |cell: UVec2| {
            let offset = (cell.as_dvec2() - f64::from(REACH)) * STEP_DEG.to_radians();
            (roughly + u * offset.x + v * offset.y).normalize()
        };
        let cells: Vec<UVec2> = cells_of(size).collect();
        let fine =
            Grid { size, cells: cells.par_iter().map(|&cell| agreement(direction_of(cell))).collect() };
        let mean_within = |centre: UVec2, reach: u32| {
            let square = UVec2::splat(2 * reach + 1);
            cells_of(square).map(|cell| fine[centre + cell - reach]).sum::<f64>()
                / f64::from(square.element_product())
        };
        let peaks = cells_of(size - 2 * WIDTH).map(|cell| cell + WIDTH).map(|cell| Peak {
            direction: direction_of(cell),
            height: mean_within(cell, 0).midpoint(mean_within(cell, 1)) - mean_within(cell, WIDTH),
        });
        let above_horizon = peaks.filter(|peak| peak.direction.dot(up) > 0.08);
        above_horizon.max_by(Peak::by_height).unwrap_or(Peak { direction: up, height: 0.0 })
    }

    /// The sun's strength and softness, if the shadows that it would cast from a direction are in the photos.
    pub fn sun_from(&self, direction: DVec3) -> Option<Sun> {
        let exposures = self.exposures(direction);
        let across_edge = |pair: &Pair| {
            let mut indices = pair.samples.map(|index| index as usize);
            indices.sort_by(|&a, &b| exposures[a].total_cmp(&exposures[b]));
            let [shaded, lit] = indices.map(|index| &self.samples[index]);
            let is_cast = exposures[indices[0]] == 0.0 && exposures[indices[1]] > 0.25;
            (is_cast && shaded.normal.dot(lit.normal) > 0.95).then(|| Edge {
                ratio: (lit.light + 0.002) / (shaded.light + 0.002),
                exposure: exposures[indices[1]],
            })
        };
        let edges: Vec<Edge> = self.pairs.iter().filter_map(across_edge).collect();
        // Where the proxy is off, both points of a pair are on one side of the true edge. Those have the lower ratios.
        let middling = median(edges.iter().map(|edge| edge.ratio.y))?;
        let true_edges = || edges.iter().filter(|edge| edge.ratio.y >= middling);
        if edges.len() < FEWEST_EDGES || median(true_edges().map(|edge| edge.ratio.y))? < SUNNY {
            return None;
        }
        let strength =
            |channel: usize| median(true_edges().map(|edge| (edge.ratio[channel] - 1.0) / edge.exposure));
        let beside_sky = DVec3::new(strength(0)?, strength(1)?, strength(2)?).max(DVec3::splat(0.1));
        Some(Sun { direction, beside_sky, softness_deg: self.softness(direction) })
    }

    /// The least that agrees nearly as well as any, since a rough proxy also favours a soft light.
    fn softness(&self, direction: DVec3) -> f64 {
        let agreements = SOFTNESSES_DEG.map(|radius| {
            let each: Vec<_> =
                around(direction, 0.7 * radius).into_par_iter().map(|it| self.exposures(it)).collect();
            let mean = |sample: usize| {
                each.iter().map(|exposures| exposures[sample]).sum::<f64>() / each.len() as f64
            };
            self.agreement(&(0..self.samples.len()).map(mean).collect::<Vec<_>>())
        });
        let best = agreements.into_iter().fold(f64::MIN, f64::max);
        SOFTNESSES_DEG[agreements.iter().position(|&agreement| agreement >= 0.95 * best).unwrap_or(0)]
    }

    pub fn brightest(&self, toward: DVec3) -> Brightest {
        let brightness = |sample: &Sample| luminance(sample.light);
        let least = quantile(self.samples.iter().map(brightness), 0.96).unwrap_or(0.0);
        let exposures = self.exposures(toward);
        let chosen = || self.samples.iter().zip(&exposures).filter(|(sample, _)| brightness(sample) >= least);
        Brightest {
            light: centroid(chosen().map(|(sample, _)| sample.light))
                .unwrap_or_default()
                .max(DVec3::splat(1e-3)),
            exposure: median(chosen().map(|(_, &exposure)| exposure)).unwrap_or(0.0),
        }
    }

    /// How much of a ball the sun reaches.
    pub fn share_in_sun(&self, toward: DVec3, middle: DVec3, radius: f64) -> f64 {
        let map = ShadowMap::new(self.casters, self.middle, self.radius, toward);
        let points: Vec<DVec3> =
            around(toward, 30.0).into_iter().map(|spoke| middle + spoke * radius).collect();
        points.iter().filter(|&&point| map.is_lit(point, toward)).count() as f64 / points.len() as f64
    }
}

/// A pair on one surface, across the edge of a cast shadow.
struct Edge {
    /// The lit point's light over the shaded one's.
    ratio: DVec3,
    exposure: f64,
}

/// A direction, and a ring of eight around it.
fn around(direction: DVec3, radius_deg: f64) -> Vec<DVec3> {
    let (u, v) = direction.any_orthonormal_pair();
    let spokes = (0..8).map(|step| DVec2::from_angle(f64::from(step) * std::f64::consts::FRAC_PI_4));
    let ring = spokes
        .map(|spoke| (direction + (u * spoke.x + v * spoke.y) * radius_deg.to_radians().tan()).normalize());
    ring.chain([direction]).collect()
}
