//! Dropping what is missed least for the memory that it frees, again and again, until all is in order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::removal_costs::RemovalCosts;
use crate::formats::Error;
use crate::lumigraph::scoring::{SampleSite, Scorer};
use crate::progress::Progress;

/// A view that is dropped, and what that adds to the loss.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Removal(pub usize, pub i64);

/// What is dropped, from first to last: from a patch or, with none, from all.
#[derive(Default)]
pub(super) struct Sequence {
    /// The loss before the first step.
    pub start: i64,
    pub steps: Vec<(Option<u32>, Removal)>,
}

pub(super) struct PatchSites<'a> {
    pub sites: Vec<&'a SampleSite>,
    /// The views that show it, each with the count of its tiles there.
    pub tiles: HashMap<usize, u32>,
}

pub(super) struct Greedy<'a> {
    pub scorer: &'a Scorer,
    pub patches: Vec<PatchSites<'a>>,
    pub k: usize,
    pub beta: f32,
    /// The file, and what tells this work from any other.
    pub checkpoint: (&'a Path, String),
    pub progress: Progress<'a>,
}

/// A loss for each tile, which can be sorted.
pub(super) fn price(loss: i64, tiles: u32) -> i64 {
    (loss << 8) / i64::from(tiles)
}

#[derive(Serialize, Deserialize)]
struct Ordered {
    start: i64,
    perceptual: Vec<Removal>,
    uniform: Vec<Removal>,
}

impl Greedy<'_> {
    fn order_patch(&self, patch: &PatchSites, evenly: &[usize]) -> Ordered {
        let mut views: Vec<usize> =
            evenly.iter().copied().filter(|view| patch.tiles.contains_key(view)).collect();
        let mut costs = RemovalCosts::new(self.scorer, &patch.sites, &views, self.k, self.beta, false);
        let uniform = views.iter().map(|&view| Removal(view, costs.drop_view(view))).collect();
        costs = RemovalCosts::new(self.scorer, &patch.sites, &views, self.k, self.beta, true);
        let start = costs.total;
        let mut tiles: Vec<u32> = views.iter().map(|view| patch.tiles[view]).collect();
        let next = || {
            // Where the touchstones have no opinion, the photo that shows most stays.
            let cheapest = (0..views.len())
                .min_by_key(|&index| (price(costs.losses[views[index]], tiles[index]), tiles[index]))?;
            let view = views.remove(cheapest);
            let _ = tiles.remove(cheapest);
            Some(Removal(view, costs.drop_view(view)))
        };
        Ordered { start, perceptual: std::iter::from_fn(next).collect(), uniform }
    }

    /// The perceptual order and the even one.
    pub fn sub_views(&self, evenly: &[usize]) -> Result<[Sequence; 2], Error> {
        let mut checkpoint = Checkpoint::<Ordered>::open(self.checkpoint.0, &self.checkpoint.1)?;
        for batch in self
            .patches
            .get(checkpoint.done.len()..)
            .unwrap_or_default()
            .chunks(32 * rayon::current_num_threads())
        {
            (self.progress)("Ranking", checkpoint.done.len(), self.patches.len());
            let ordered: Vec<_> =
                batch.par_iter().with_max_len(1).map(|patch| self.order_patch(patch, evenly)).collect();
            ordered.into_iter().try_for_each(|patch| checkpoint.push(patch))?;
        }
        let done = &checkpoint.done;
        let start = checkpoint.done.iter().map(|patch| patch.start).sum();
        let by_price = |patch: usize, index: usize| {
            let Removal(view, loss) = done[patch].perceptual[index];
            price(loss, self.patches[patch].tiles.get(&view).copied().unwrap_or(1))
        };
        let by_share = |patch: usize, index: usize| ((index << 20) / done[patch].uniform.len()) as i64;
        Ok([
            Sequence {
                start,
                steps: merge(done.iter().map(|patch| &patch.perceptual[..]).collect(), by_price),
            },
            Sequence { start, steps: merge(done.iter().map(|patch| &patch.uniform[..]).collect(), by_share) },
        ])
    }

    /// The perceptual order of whole views, and the one given.
    pub fn views(&self, baseline: &[usize]) -> Result<[Sequence; 2], Error> {
        let sites: Vec<&SampleSite> = self.scorer.sites.iter().collect();
        let all_costs = |weighs: bool| -> Vec<RemovalCosts> {
            sites
                .par_chunks(512)
                .map(|sites| RemovalCosts::new(self.scorer, sites, baseline, self.k, self.beta, weighs))
                .collect()
        };
        let drop_view = |all_costs: &mut [RemovalCosts], view: usize| {
            Removal(view, all_costs.par_iter_mut().map(|costs| costs.drop_view(view)).sum())
        };
        let mut all = all_costs(false);
        let start = all.iter().map(|costs| costs.total).sum();
        let uniform = Sequence {
            start,
            steps: baseline.iter().map(|&view| (None, drop_view(&mut all, view))).collect(),
        };
        drop(all);

        let mut all = all_costs(true);
        let mut checkpoint = Checkpoint::<Removal>::open(self.checkpoint.0, &self.checkpoint.1)?;
        let mut left = baseline.to_vec();
        let mut photos_left: Vec<usize> = self.patches.iter().map(|patch| patch.tiles.len()).collect();
        let showing = |view: usize| {
            (0..self.patches.len()).filter(|&patch| self.patches[patch].tiles.contains_key(&view)).collect()
        };
        let shown: Vec<Vec<usize>> = (0..baseline.len()).map(showing).collect();
        for number in 0..baseline.len() {
            (self.progress)("Ranking", number, baseline.len());
            let is_needed = |view: usize| shown[view].iter().any(|&patch| photos_left[patch] == 1);
            let cheapest = || {
                left.iter().copied().min_by_key(|&view| {
                    (is_needed(view), all.iter().map(|costs| costs.losses[view]).sum::<i64>())
                })
            };
            let view = checkpoint
                .done
                .get(number)
                .map(|step| step.0)
                .or_else(cheapest)
                .unwrap_or_default()
                .min(baseline.len() - 1);
            let step = drop_view(&mut all, view);
            left.retain(|&other| other != view);
            shown[view].iter().for_each(|&patch| photos_left[patch] = photos_left[patch].saturating_sub(1));
            if number >= checkpoint.done.len() {
                checkpoint.push(step)?;
            }
        }
        Ok([
            Sequence { start, steps: checkpoint.done.into_iter().map(|step| (None, step)).collect() },
            uniform,
        ])
    }
}

/// Always takes the next step that has the least `key`, but a patch's last only when no patch has another.
fn merge(patches: Vec<&[Removal]>, key: impl Fn(usize, usize) -> i64) -> Vec<(Option<u32>, Removal)> {
    let head = |patch: usize, index: usize| {
        (index < patches[patch].len())
            .then(|| Reverse((index + 1 == patches[patch].len(), key(patch, index), patch, index)))
    };
    let mut heads: BinaryHeap<_> = (0..patches.len()).filter_map(|patch| head(patch, 0)).collect();
    let next = || {
        let Reverse((.., patch, index)) = heads.pop()?;
        heads.extend(head(patch, index + 1));
        Some((Some(patch as u32), patches[patch][index]))
    };
    std::iter::from_fn(next).collect()
}
