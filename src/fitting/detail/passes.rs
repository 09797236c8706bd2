//! The work on one photo in one pass over them all.

use glam::UVec2;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::consensus::{Verdict, judge};
use super::costs::Matching;
use super::labels::{self, MOST_LABELS, TILE};
use super::neighbours::Neighbour;
use super::photo::{Content, LEVELS, Level};
use super::smoothing;
use crate::capture::detail::InverseDepths;
use crate::geometry::{Grid, Mesh, cells_of, median, quantile};

/// How many neighbours a photo is matched with, by how often it is halved. At its whole size little is left in doubt.
const MATCHED: [usize; LEVELS] = [8, 10, 10];
/// How many then vote on its depths.
pub(super) const VOTING: usize = 16;
/// Nearer than the proxy by this share, a depth counts as in front of it.
const IN_FRONT: f32 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Takes the proxy's depths.
    Seed,
    /// Matches the photo, halved so many times.
    Match(usize),
    Vote,
}

impl Pass {
    pub const ALL: [Self; 5] = [Self::Seed, Self::Match(2), Self::Match(1), Self::Match(0), Self::Vote];

    /// How often its result is halved.
    pub fn halvings(self) -> usize {
        match self {
            Self::Seed => LEVELS - 1,
            Self::Match(halvings) => halvings,
            Self::Vote => 0,
        }
    }

    /// Roughly how long it takes beside the others.
    pub fn effort(self) -> usize {
        match self {
            Self::Seed => 0,
            Self::Match(0) => 8,
            Self::Match(_) | Self::Vote => 2,
        }
    }
}

/// What an earlier fit found for a photo, and how much of that is out of date.
pub(super) struct Earlier {
    pub map: InverseDepths,
    /// Of any size. Nothing if the whole map still holds.
    pub edited: Option<Grid<bool>>,
}

pub(super) struct Photo {
    pub levels: [Level; LEVELS],
    /// Other photos, the best first.
    pub neighbours: Vec<usize>,
    pub earlier: Option<Earlier>,
    /// Of any size.
    pub taken_away: Option<Grid<bool>>,
}

impl Photo {
    pub fn is_up_to_date(&self) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| earlier.edited.is_none())
    }
}

pub(super) struct Stereo<'a> {
    pub photos: &'a [Photo],
    pub proxy: &'a Mesh,
    /// Whether the subject is an object in empty space.
    pub is_in_space: bool,
}

fn widened(map: &InverseDepths) -> Grid<f32> {
    let mut cells = map.cells.to_f32_vec();
    cells.iter_mut().for_each(|value| *value = value.abs());
    Grid { size: map.size, cells }
}

impl Stereo<'_> {
    /// `previous` has every photo's result of the pass before.
    pub fn run(&self, pass: Pass, index: usize, previous: &[InverseDepths]) -> InverseDepths {
        let photo = &self.photos[index];
        let level = &photo.levels[pass.halvings()];
        let size = level.texels.size;
        if let Some(Earlier { map, edited: None }) = &photo.earlier {
            return map.resized(size);
        }
        let proxy = self.proxy.rasterize(&level.camera).map(|fragment| fragment.inverse_depth);
        let mut found = match pass {
            Pass::Seed => proxy.clone(),
            Pass::Match(halvings) => self.matched(index, halvings, &proxy, previous),
            Pass::Vote => self.voted_on(index, &proxy, previous),
        };
        if let Some(taken_away) = photo.taken_away.as_ref().map(|region| region.resized(size)) {
            for pixel in cells_of(size).filter(|&pixel| taken_away[pixel]) {
                let is_in_front = found[pixel] > (1.0 + IN_FRONT) * proxy[pixel];
                found[pixel] = if is_in_front { proxy[pixel] } else { found[pixel] };
            }
        }
        let mut map = Grid::from_fn(size, |pixel| {
            f16::from_f32(match level.contents[pixel] {
                Content::Surface => found[pixel].clamp(-1e3, 1e3),
                Content::Empty => 0.0,
                Content::Unknown => proxy[pixel].min(1e3),
            })
        });
        if let Some(Earlier { map: earlier, edited: Some(edited) }) = &photo.earlier {
            let earlier = earlier.resized(size);
            let edited = edited.resized(size);
            cells_of(size).filter(|&pixel| !edited[pixel]).for_each(|pixel| map[pixel] = earlier[pixel]);
        }
        map
    }

    fn neighbours_of(
        &self,
        index: usize,
        halvings: usize,
        most: usize,
        previous: &[InverseDepths],
    ) -> Vec<Neighbour<'_>> {
        let photo = &self.photos[index];
        let own = widened(&previous[index]);
        let neighbour = |&other: &usize| {
            let level = &self.photos[other].levels[halvings];
            Neighbour::new(&photo.levels[halvings], &own, level, widened(&previous[other]))
        };
        photo.neighbours.iter().take(most).map(neighbour).collect()
    }

    fn matched(
        &self,
        index: usize,
        halvings: usize,
        proxy: &Grid<f32>,
        previous: &[InverseDepths],
    ) -> Grid<f32> {
        let photo = &self.photos[index];
        let reference = &photo.levels[halvings];
        let neighbours = &self.neighbours_of(index, halvings, MATCHED[halvings], previous);
        let parallax = median(neighbours.iter().map(|neighbour| neighbour.parallax.into()));
        let Some(parallax) = parallax.filter(|&parallax| parallax > 0.0) else { return proxy.clone() };
        // A step is a pixel of parallax, unless the labels would then not reach the proxy's nearest parts.
        let nearest =
            quantile(proxy.cells.iter().step_by(61).map(|&value| value.into()), 0.995).unwrap_or(0.0);
        let step = parallax.recip().max(1.2 * nearest / MOST_LABELS as f64) as f32;

        let is_first = halvings == LEVELS - 1;
        let mut sets = labels::bounded_by(proxy, step, self.is_in_space);
        if !is_first {
            let near = labels::near(&widened(&previous[index]), proxy.size, step);
            sets = sets.zip(&near, |&bound, &near| if bound & near == 0 { bound } else { bound & near });
        }
        let sets = sets.zip(&open_tiles(photo, reference), |&set, &is_open| if is_open { set } else { 0 });
        let volume = Matching { reference, proxy, neighbours, step, is_first }.cost_volume(&sets);
        let labels = smoothing::best_labels(&volume, reference);
        labels.zip(proxy, |label, &on_proxy| {
            label.filter(|&label| label > 0.0).map_or(on_proxy, |label| label * step)
        })
    }

    fn voted_on(&self, index: usize, proxy: &Grid<f32>, previous: &[InverseDepths]) -> Grid<f32> {
        let mut found = widened(&previous[index]);
        // An object in empty space stands still, and the photos' outlines have already carved it.
        if self.is_in_space {
            return found;
        }
        let neighbours = self.neighbours_of(index, 1, VOTING, previous);
        let verdicts = judge(&self.photos[index].levels[1], &neighbours, &found, proxy).resized(found.size);
        for pixel in cells_of(found.size) {
            found[pixel] = match verdicts[pixel] {
                Verdict::Confirmed => found[pixel],
                Verdict::Unconfirmed => proxy[pixel],
                Verdict::Moved => -proxy[pixel],
            };
        }
        found
    }
}

/// The tiles that have any pixel to fit.
fn open_tiles(photo: &Photo, level: &Level) -> Grid<bool> {
    let size: UVec2 = level.texels.size;
    let edited = photo.earlier.as_ref().and_then(|earlier| Some(earlier.edited.as_ref()?.resized(size)));
    let mut tiles = Grid::from_fn(labels::tile_count(size), |_| false);
    for pixel in cells_of(size).filter(|&pixel| level.contents[pixel] == Content::Surface) {
        tiles[pixel / TILE] |= edited.as_ref().is_none_or(|edited| edited[pixel]);
    }
    tiles
}
