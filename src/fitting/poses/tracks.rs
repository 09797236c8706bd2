//! Following one photo's corners into its neighbours, by the method of Lucas and Kanade.

use glam::{DVec2, Mat2, UVec2, Vec2};

use crate::fitting::pyramid::{ImagePyramid, Level, Transfer};
use crate::geometry::{Camera, Grid, Mesh, cells_of};

const NEIGHBOURS: usize = 8;
/// A photo is cut into so many cells a side, and each gives its best corner.
const CELLS: u32 = 14;
/// The side of the patch that is compared.
const SIDE: usize = 9;
/// How often the photos are halved at each stage of the search.
const HALVINGS: [usize; 3] = [2, 1, 0];
/// The least mean square of a corner's gradient in any direction, in levels per pixel.
const LEAST_CORNERNESS: f32 = 3.0;
const LEAST_CORRELATION: f32 = 0.9;

/// A point of one photo, and where others show it.
pub(super) struct Track {
    pub origin: Sighting,
    /// On the proxy, along the origin's axis.
    pub inverse_depth: f64,
    pub sightings: Vec<Sighting>,
}

pub(super) struct Sighting {
    pub photo: usize,
    /// In the photo as it was taken.
    pub pixel: DVec2,
}

/// `cameras` are those of the photos as they were taken.
pub(super) fn tracks_from(
    photo: usize,
    pyramids: &[ImagePyramid],
    cameras: &[Camera],
    proxy: &Mesh,
) -> Vec<Track> {
    let reference = &pyramids[photo];
    let neighbours = reference.source_views(pyramids, NEIGHBOURS);
    let halved = reference.level(1);
    let fragments = proxy.rasterize(&halved.camera);
    let sighting = |photo: usize, pixel: Vec2| {
        let normalized = pyramids[photo].camera().lens.unproject(pixel.as_dvec2());
        Sighting { photo, pixel: cameras[photo].lens.project(normalized) }
    };
    let track_of = |corner: UVec2| {
        let inverse_depth = Some(fragments[corner].inverse_depth).filter(|&value| value > 0.0)?;
        let place = (corner.as_vec2() + 0.5) / halved.grey.size.as_vec2();
        let templates = HALVINGS.map(|halvings| Template::at(reference.level(halvings), place));
        let found =
            |&other: &usize| Some(sighting(other, follow(&templates, &pyramids[other], inverse_depth)?));
        let sightings: Vec<Sighting> = neighbours.iter().filter_map(found).collect();
        // With one, any error along the epipolar line would pass for depth.
        (sightings.len() >= 2).then(|| Track {
            origin: sighting(photo, place * reference.level(0).grey.size.as_vec2()),
            inverse_depth: inverse_depth.into(),
            sightings,
        })
    };
    corners(halved).into_iter().filter_map(track_of).collect()
}

/// Shi and Tomasi's corners, spread over the picture.
fn corners(level: &Level) -> Vec<UVec2> {
    let grey = &level.grey;
    let gradients = Grid::from_fn(grey.size, |cell| {
        let change = |axis: UVec2| {
            f32::from(grey[(cell + axis).min(grey.size - 1)]) - f32::from(grey[cell.saturating_sub(axis)])
        };
        Vec2::new(change(UVec2::X), change(UVec2::Y)) / 2.0
    });
    let moment = |i: usize, j: usize| gradients.map(|gradient| gradient[i] * gradient[j]).blurred(&[0.2; 5]);
    let xx = moment(0, 0);
    let xy = moment(0, 1);
    let yy = moment(1, 1);
    let least_eigenvalue =
        |cell: UVec2| (xx[cell] + yy[cell]) / 2.0 - Vec2::new((xx[cell] - yy[cell]) / 2.0, xy[cell]).length();
    let cornerness = Grid::from_fn(grey.size, least_eigenvalue);
    let margin = SIDE as u32 / 2;
    let inner = grey.size.saturating_sub(UVec2::splat(2 * margin));
    let best_in = |cell: UVec2| {
        let start = cell * inner / CELLS;
        let pixels = cells_of((cell + 1) * inner / CELLS - start).map(|offset| start + offset + margin);
        let candidates =
            pixels.filter(|&pixel| cornerness[pixel] > LEAST_CORNERNESS && level.is_usable(pixel.as_vec2()));
        candidates.max_by(|&a, &b| cornerness[a].total_cmp(&cornerness[b]))
    };
    cells_of(UVec2::splat(CELLS)).filter_map(best_in).collect()
}

type Patch<T> = [T; SIDE * SIDE];

fn offset_of(index: usize) -> Vec2 {
    Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) - (SIDE / 2) as f32
}

/// Takes away a patch's mean and gives it length 1, so that exposure does not count. Returns the length that it had.
fn normalize(patch: &mut Patch<f32>) -> f32 {
    let mean = patch.iter().sum::<f32>() / patch.len() as f32;
    let length = patch.iter().map(|level| (level - mean).powi(2)).sum::<f32>().sqrt().max(1e-3);
    patch.iter_mut().for_each(|level| *level = (*level - mean) / length);
    length
}

/// The patch around a corner, at one size of its photo.
struct Template<'a> {
    level: &'a Level,
    centre: Vec2,
    values: Patch<f32>,
    /// What each pixel's difference adds to a Gauss-Newton step.
    steps: Patch<Vec2>,
}

impl<'a> Template<'a> {
    /// `place` is a share of the picture's size.
    fn at(level: &'a Level, place: Vec2) -> Self {
        let centre = place * level.grey.size.as_vec2();
        let sample = |index: usize, shift: Vec2| level.grey.sample(centre + offset_of(index) + shift);
        let mut values = std::array::from_fn(|index| sample(index, Vec2::ZERO));
        let length = normalize(&mut values);
        let gradients: Patch<Vec2> = std::array::from_fn(|index| {
            Vec2::from(Vec2::AXES.map(|axis| sample(index, axis) - sample(index, -axis))) / (2.0 * length)
        });
        let mean = gradients.iter().sum::<Vec2>() / gradients.len() as f32;
        let gradients = gradients.map(|gradient| gradient - mean);
        let hessian: Mat2 = gradients.iter().map(|&g| Mat2::from_cols(g * g.x, g * g.y)).sum();
        let inverse = (hessian + Mat2::IDENTITY * 1e-4).inverse();
        Self { level, centre, values, steps: gradients.map(|gradient| inverse * gradient) }
    }
}

/// Where another photo shows a corner, in its largest size.
fn follow(templates: &[Template], other: &ImagePyramid, inverse_depth: f32) -> Option<Vec2> {
    const MOST_STEPS: usize = 8;
    const SETTLED: f32 = 0.02;
    // From where the proxy puts it, as a share of the picture's size.
    let mut shift = Vec2::ZERO;
    let mut found = None;
    for (template, halvings) in templates.iter().zip(HALVINGS) {
        let level = other.level(halvings);
        let size = level.grey.size.as_vec2();
        let transfer = Transfer::between(&template.level.camera, &level.camera);
        let landing = |offset: Vec2| Some(transfer.apply(template.centre + offset, inverse_depth)?.pixel);
        let expected = landing(Vec2::ZERO)?;
        let warp = Mat2::from_cols(landing(Vec2::X)? - expected, landing(Vec2::Y)? - expected);
        let mut centre = expected + shift * size;
        found = None;
        for _ in 0..MOST_STEPS {
            level.grey.cell_at(centre)?;
            let mut values = std::array::from_fn(|index| level.grey.sample(centre + warp * offset_of(index)));
            normalize(&mut values);
            let pairs = || values.iter().zip(&template.values);
            let step: Vec2 =
                pairs().zip(&template.steps).map(|((seen, own), &step)| step * (own - seen)).sum();
            centre += warp * step.clamp_length_max(1.5);
            if step.length() < SETTLED {
                let correlation: f32 = pairs().map(|(seen, own)| seen * own).sum();
                let is_whole = centre.min(size - centre).min_element() > SIDE as f32 / 2.0;
                found = (correlation > LEAST_CORRELATION && is_whole && level.is_usable(centre))
                    .then_some(centre);
                break;
            }
        }
        shift = (centre - expected) / size;
    }
    found
}
