//! One texture for the proxy, which looks the same from everywhere.
//!
//! A texel takes its fine detail from the one or two photos that show its chart sharpest, and its broad colour from
//! what all photos agree on. So no seam shows between photos, or between charts.

mod cells;
mod padding;
mod survey;
mod texels;

use cells::Cells;
use glam::{DVec3, UVec2, Vec3, Vec4};
use image::RgbImage;
use rayon::prelude::*;
use survey::Survey;
use texels::{SurfacePoint, Texels};

use super::unwrap::Layout;
use crate::capture::Capture;
use crate::formats::Error;
use crate::geometry::{Grid, Mesh, sample_colour_sharply};
use crate::lumigraph::{Obstructions, ViewVisibility, exposures_of};
use crate::progress::{Progress, steps};

pub(super) const MOST_PHOTOS: usize = 64;
/// The longest side of the map of the proxy that says what hides a point from a photo.
const VISIBILITY_SIDE: u32 = 768;
/// Merits are raised to this power, so that the best photo has nearly all the weight but hands over gradually.
const SELECTIVITY: i32 = 8;

/// A photo that is baked from.
struct Source {
    view: usize,
    visibility: ViewVisibility,
    /// What brings its levels to the common exposure.
    gain: Vec3,
    /// The typical distance of the subject.
    unit: f64,
}

impl Source {
    /// Nothing where the photo is masked.
    #[inline]
    fn colour(&self, texel: Vec4) -> Option<Vec3> {
        // With this offset, sRGB's levels are a power of the light.
        const OFFSET: f32 = 14.0;
        (texel.w > 250.0).then(|| (texel.truncate() + OFFSET) * self.gain - OFFSET)
    }

    /// How finely the photo shows a point: about 1 if it faces it at the subject's distance.
    #[inline]
    fn resolution_at(&self, point: &SurfacePoint) -> f32 {
        let (toward, distance) = (self.visibility.camera.centre() - point.position).normalize_and_length();
        ((0.1 + toward.dot(point.normal).abs()) * self.unit / distance.max(0.5 * self.unit)) as f32
    }
}

pub(super) struct Baker<'a> {
    capture: &'a Capture,
    sources: Vec<Source>,
}

impl<'a> Baker<'a> {
    /// `proxy` is all that can hide something from a photo.
    pub fn new(capture: &'a Capture, proxy: &Mesh, progress: Progress) -> Result<Self, Error> {
        let views = capture.spread(0..capture.views.len(), MOST_PHOTOS);
        let unit = capture.subject().1;
        let exposures = exposures_of(capture, &views, proxy, progress)?;
        let step = steps(progress, "Finding what is seen", views.len());
        let source = |(&view, exposure): (&usize, Vec3)| {
            let visibility = ViewVisibility::new(capture.views[view].camera, proxy, VISIBILITY_SIDE);
            let visibility = visibility.with_detail(capture, view, Obstructions::All)?;
            step();
            Ok(Source { view, visibility, gain: (-exposure / 2.4).exp(), unit })
        };
        Ok(Self { capture, sources: views.par_iter().zip(exposures).map(source).collect::<Result<_, _>>()? })
    }

    /// For each face of the proxy, whether any photo shows it.
    pub fn shown_faces(&self, proxy: &Mesh) -> Vec<bool> {
        let has_middle_shown = |&face: &[u32; 3]| {
            let middle = middle_of(proxy, face);
            self.sources.iter().any(|source| source.visibility.project_visible(middle).is_some())
        };
        let mut is_shown: Vec<bool> = proxy.faces.par_iter().map(has_middle_shown).collect();
        self.sources
            .iter()
            .flat_map(|source| source.visibility.faces())
            .for_each(|face| is_shown[face] = true);
        is_shown
    }

    /// For each face, the most pixels that a photo could have along a unit of its length.
    pub fn densities(&self, mesh: &Mesh) -> Vec<f64> {
        let density = |&face: &[u32; 3]| {
            let middle = middle_of(mesh, face);
            let in_photo = |Source { visibility, unit, .. }: &Source| {
                visibility.camera.lens.focal.x / visibility.camera.centre().distance(middle).max(0.5 * unit)
            };
            self.sources.iter().map(in_photo).fold(0.0, f64::max)
        };
        mesh.faces.par_iter().map(density).collect()
    }

    /// `normals` are those at the mesh's corners.
    pub fn bake(
        &self,
        mesh: &Mesh,
        normals: &[[DVec3; 3]],
        layout: &Layout,
        progress: Progress,
    ) -> Result<RgbImage, Error> {
        let texels = Texels::new(mesh, normals, layout);
        let cells = Cells::new(&texels);
        let photo_of = |source: &Source| self.capture.photo(source.view, source.visibility.camera.lens.size);

        let step = steps(progress, "Comparing photos", self.sources.len());
        let look = |source: &Source| {
            let sightings = survey::sightings(&cells, source, &photo_of(source)?);
            step();
            Ok(sightings)
        };
        let survey = Survey::new(&cells, self.sources.iter().map(look).collect::<Result<_, Error>>()?);
        let preferences = survey.preferences(layout.charts);

        // The photos that are preferred on the whole go first, so that most of the others can be passed over.
        let mut order: Vec<usize> = (0..self.sources.len()).collect();
        let overall = |photo: usize| preferences.iter().map(|chart| chart[photo]).sum::<f32>();
        order.sort_by(|&a, &b| overall(b).total_cmp(&overall(a)));
        let mut sums = Grid::from_fn(layout.size, |_| Vec4::ZERO);
        let step = steps(progress, "Baking", order.len());
        for index in order {
            let source = &self.sources[index];
            let photo = photo_of(source)?;
            let levelling = survey.levelling(index);
            let contribution = |texel: UVec2, weight_so_far: f32| {
                let point = texels.point_at(texel)?;
                let weight_of = |quality: f32| {
                    Some(quality.max(1e-4).powi(SELECTIVITY)).filter(|&weight| weight > 0.02 * weight_so_far)
                };
                let quality = preferences[point.chart as usize][index] * source.resolution_at(&point).sqrt();
                weight_of(quality)?;
                let (pixel, clarity) = source.visibility.project_visible(point.position)?;
                let levelled = cells.sample(&levelling, texel, point.chart).unwrap_or(Vec4::W);
                let weight = weight_of(quality * clarity * levelled.w.sqrt())?;
                let colour = source.colour(sample_colour_sharply(&photo, pixel))? + levelled.truncate();
                Some(colour.extend(1.0) * weight)
            };
            sums.cells.par_chunks_mut(layout.size.x as usize).enumerate().for_each(|(y, row)| {
                for (x, sum) in (0..).zip(row) {
                    *sum += contribution(UVec2::new(x, y as u32), sum.w).unwrap_or_default();
                }
            });
            step();
        }
        Ok(padding::finish(sums, &texels, &cells, &survey.consensus))
    }
}

fn middle_of(mesh: &Mesh, face: [u32; 3]) -> DVec3 {
    mesh.corners(face).iter().sum::<DVec3>() / 3.0
}
