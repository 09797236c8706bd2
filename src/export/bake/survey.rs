//! A first, coarse look through all the photos: the colour that they agree on, and which shows each chart sharpest.

use glam::{DVec2, UVec2, Vec3, Vec4};
use image::RgbaImage;

use super::Source;
use super::cells::{Cells, Probe};
use crate::geometry::{Grid, cells_of, sample_colour};

/// A photo that is so many levels from the others is trusted a quarter as much. It may show a passer-by.
const DISAGREEMENT: f32 = 40.0;

/// What one photo shows of a cell. Its weight is 0 unless it shows all of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Sighting {
    colour: Vec3,
    /// How much the colour changes from one texel to the next.
    contrast: f32,
    weight: f32,
}

pub(super) fn sightings(cells: &Cells, source: &Source, photo: &RgbaImage) -> Grid<Sighting> {
    let at_probe = |probe: &Probe| {
        let (pixel, clarity) = source.visibility.project_visible(probe.point.position)?;
        let colour_at = |pixel: DVec2| source.colour(sample_colour(photo, pixel));
        let colour = colour_at(pixel)?;
        let [right, below] =
            probe.steps.map(|step| colour_at(source.visibility.pixel(probe.point.position + step)));
        Some(Sighting {
            colour,
            contrast: colour.distance(right?) + colour.distance(below?),
            weight: source.resolution_at(&probe.point) * clarity,
        })
    };
    cells.each(|cell| {
        let probes = &cells.probes[cell];
        let share = (probes.len() as f32).recip();
        let mean = probes.iter().try_fold(Sighting::default(), |sum, probe| {
            let one = at_probe(probe)?;
            Some(Sighting {
                colour: sum.colour + one.colour * share,
                contrast: sum.contrast + one.contrast * share,
                weight: sum.weight + one.weight * share,
            })
        });
        mean.unwrap_or_default()
    })
}

fn trust(sighting: &Sighting, agreed: Vec3) -> f32 {
    (1.0 + sighting.colour.distance_squared(agreed) / DISAGREEMENT.powi(2)).powi(-2)
}

pub(super) struct Survey<'a> {
    cells: &'a Cells,
    /// For each photo.
    sightings: Vec<Grid<Sighting>>,
    /// What the photos agree on. It depends on the place in the scene alone, and so is the same on both sides of a
    /// seam.
    pub consensus: Grid<Option<Vec3>>,
}

impl<'a> Survey<'a> {
    pub fn new(cells: &'a Cells, sightings: Vec<Grid<Sighting>>) -> Self {
        let consensus = cells.each(|cell| {
            let seen: Vec<Sighting> =
                sightings.iter().map(|photo| photo[cell]).filter(|it| it.weight > 0.0).collect();
            let distance_to_all = |one: &Sighting| {
                seen.iter().map(|other| other.weight * other.colour.distance(one.colour)).sum::<f32>()
            };
            let medoid = seen.iter().min_by_key(|one| distance_to_all(one).to_bits())?.colour;
            let sum: Vec4 =
                seen.iter().map(|one| one.colour.extend(1.0) * one.weight * trust(one, medoid)).sum();
            (sum.w > 0.0).then(|| sum.truncate() / sum.w)
        });
        Self { cells, sightings, consensus }
    }

    fn trust_in(&self, photo: usize, cell: UVec2) -> Option<f32> {
        let sighting = Some(&self.sightings[photo][cell]).filter(|sighting| sighting.weight > 0.0)?;
        Some(trust(sighting, self.consensus[cell]?))
    }

    /// What brings a photo's colours to the consensus, so that no step shows where another photo takes over. In w is
    /// how far the photo is trusted there.
    pub fn levelling(&self, photo: usize) -> Grid<Vec4> {
        let cells = self.cells;
        let difference = |cell: UVec2| {
            let difference = self.consensus[cell]? - self.sightings[photo][cell].colour;
            Some(difference.extend(1.0) * self.trust_in(photo, cell)?)
        };
        let differences = cells.each(|cell| difference(cell).unwrap_or_default());
        let smooth = cells.blurred(&cells.blurred(&cells.blurred(&differences)));
        cells.each(|cell| {
            // The edge of a passer-by reaches into cells that it hardly changes.
            let least_trust =
                cells.around(cell).filter_map(|near| self.trust_in(photo, near)).fold(1.0, f32::min);
            (smooth[cell].truncate() / (smooth[cell].w + 1e-3)).extend(least_trust)
        })
    }

    /// For each chart, how much each photo is preferred. That follows the contrast that it gives to the surface, beside
    /// what the other photos give to the same places (Waechter and others, 2014).
    pub fn preferences(&self, charts: usize) -> Vec<Vec<f32>> {
        /// A chart with less contrast than this in all says nothing of its photos.
        const PRIOR: f32 = 20.0;
        let photos = self.sightings.len();
        let mut own = vec![vec![PRIOR; photos]; charts];
        let mut typical = own.clone();
        for cell in cells_of(self.cells.charts.size) {
            let Some(chart) = self.cells.charts[cell].map(|chart| chart as usize) else { continue };
            let trusts = || (0..photos).filter_map(|photo| Some((photo, self.trust_in(photo, cell)?)));
            let contrast_in = |photo: usize| self.sightings[photo][cell].contrast;
            let total_trust: f32 = trusts().map(|(_, trust)| trust).sum();
            let mean = trusts().map(|(photo, trust)| trust * contrast_in(photo)).sum::<f32>() / total_trust;
            for (photo, trust) in trusts() {
                own[chart][photo] += trust * contrast_in(photo);
                typical[chart][photo] += trust * mean;
            }
        }
        let of_chart = |(own, typical): (&Vec<f32>, &Vec<f32>)| {
            let sharpness: Vec<f32> = own.iter().zip(typical).map(|(own, typical)| own / typical).collect();
            let mut order: Vec<usize> = (0..photos).collect();
            order.sort_by(|&a, &b| sharpness[b].total_cmp(&sharpness[a]));
            // Photos that are nearly alike must still differ in weight, or their average would be blurred.
            let mut preferences = sharpness;
            for (rank, photo) in order.into_iter().enumerate() {
                preferences[photo] /= (rank as f32 + 1.0).powf(0.3);
            }
            preferences
        };
        own.iter().zip(&typical).map(of_chart).collect()
    }
}
