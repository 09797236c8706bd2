//! Ordering a lumigraph's sub-views by how little each would be missed (Morvan and O'Sullivan, 2009).

mod baselines;
mod checkpoint;
mod greedy;
mod patches;
mod removal_costs;
mod result;
#[cfg(test)]
pub(super) mod tests;

use std::collections::HashMap;
use std::path::Path;

use glam::UVec2;
use greedy::{Greedy, PatchSites, Sequence};
use patches::Patches;
use rayon::prelude::*;
use result::LEVELS;
pub use result::Ranking;
use serde::{Deserialize, Serialize};

use super::scoring::{Scorer, SsimWindow};
use super::trim::tiles_in;
use super::{Error, Metric, Scene, Touchstones};
use crate::formats;
use crate::geometry::Grid;
use crate::progress::Progress;

/// How many windows are scored for each level. More hardly change the order.
const MOST_SPOTS: [usize; 2] = [200_000, 40_000];
const UNFINISHED: &str = "unfinished.jsonl";

/// What is dropped at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Level {
    /// A patch of the proxy in one photo.
    #[default]
    SubView,
    /// A whole photo.
    View,
}

/// One of a ranking's two orders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// What is missed least goes first.
    #[default]
    Perceptual,
    /// The baseline: sub-views are discarded evenly, and whole views by clustering their centres.
    Uniform,
}

/// How to rank.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RankOptions {
    /// What a rendering is scored by.
    pub metric: Metric,
    /// What is ranked.
    pub level: Level,
    /// What renderings are held against.
    pub touchstones: Touchstones,
}

/// Ranks, and stores the ranking in `folder`, where it also finds what an interrupted call had done.
pub(crate) fn rank(
    scene: Scene,
    options: &RankOptions,
    folder: &Path,
    progress: Progress,
) -> Result<Ranking, Error> {
    let capture = scene.capture;
    let tuning = &scene.settings.tuning;
    // The windows of whole views are all in memory at once, and those of sub-views a few patches at a time.
    let each = (size_of::<SsimWindow>() + 8 * capture.views.len())
        / if options.level == Level::View { 1 } else { 16 };
    let most = MOST_SPOTS[options.level as usize].min(scene.settings.memory as usize / 4 / each);
    let scorer = Scorer::new(scene, &options.touchstones, options.metric, most, progress)?;
    let patches = Patches::new(&scorer.mesh, capture);
    let sizes: Vec<UVec2> = capture.cameras().map(|camera| camera.lens.size).collect();
    let cover = |view: usize| patches.cover(&scorer.photos[view].visibility, sizes[view]);

    std::fs::create_dir_all(folder).map_err(formats::Error::writing(folder))?;
    let unfinished = folder.join(UNFINISHED);
    let mut places = crc32fast::Hasher::new();
    scorer.sites.iter().for_each(|site| places.update(bytemuck::bytes_of(&site.pixel.extend(site.view))));
    let recipe = serde_json::json!([
        env!("CARGO_PKG_VERSION"),
        scene.fingerprint(),
        places.finalize(),
        options.metric,
        options.level,
        tuning.overall()
    ]);
    let greedy = Greedy {
        scorer: &scorer,
        patches: gather(&scorer, &patches, cover),
        k: tuning.overall().x as usize,
        beta: tuning.overall().y,
        checkpoint: (&unfinished, recipe.to_string()),
        progress,
    };
    let evenly = baselines::evenly(capture);
    let sequences = match options.level {
        Level::SubView => greedy.sub_views(&evenly),
        Level::View => greedy.views(&baselines::by_clustering(
            &capture.cameras().map(|camera| camera.centre()).collect::<Vec<_>>(),
        )),
    }?;

    let numbers = sequences.each_ref().map(|sequence| -> HashMap<_, u32> {
        sequence.steps.iter().map(|&(patch, step)| (patch, step.0)).zip(0..).collect()
    });
    let ranked = sequences[0].steps.len();
    // The step that drops each tile: its last sub-view's. What shows no proxy cannot be scored, and is thinned evenly.
    let lasts = |view: usize| {
        let cover = cover(view);
        let place = evenly.iter().position(|&other| other == view).unwrap_or(0);
        numbers.each_ref().map(|numbers| {
            let mut lasts = Grid::from_fn(tiles_in(sizes[view]), |_| None);
            cover.iter().for_each(|&(patch, tile)| {
                lasts[tile] = lasts[tile].max(numbers.get(&(Some(patch), view)).copied())
            });
            let otherwise = numbers
                .get(&(None, view))
                .copied()
                .unwrap_or((((place + 1) * ranked - 1) / evenly.len()) as u32);
            lasts.map(|last| last.unwrap_or(otherwise))
        })
    };
    let lasts: Vec<[Grid<u32>; 2]> = (0..sizes.len()).into_par_iter().map(lasts).collect();
    let orders = [0, 1]
        .map(|order| in_levels(&sequences[order], lasts.iter().map(|both| &both[order]), scorer.sites.len()));
    let ranking = Ranking::new(scene, options, [ranked, scorer.touchstones.len()], orders);
    ranking.write(folder)?;
    let _ = std::fs::remove_file(&unfinished);
    Ok(ranking)
}

/// Each patch's windows and sub-views.
fn gather<'a>(
    scorer: &'a Scorer,
    patches: &Patches,
    cover: impl Fn(usize) -> Vec<(u32, UVec2)> + Sync,
) -> Vec<PatchSites<'a>> {
    let mut gathered: Vec<PatchSites> =
        (0..patches.count).map(|_| PatchSites { sites: vec![], tiles: HashMap::new() }).collect();
    scorer
        .sites
        .iter()
        .for_each(|site| gathered[patches.of_face[site.face as usize] as usize].sites.push(site));
    let counts = |view: usize| -> Vec<_> {
        cover(view)
            .chunk_by(|a, b| a.0 == b.0)
            .map(|run| (run[0].0 as usize, view, run.len() as u32))
            .collect()
    };
    for (patch, view, tiles) in
        (0..scorer.photos.len()).into_par_iter().flat_map_iter(counts).collect::<Vec<_>>()
    {
        gathered[patch].tiles.insert(view, tiles);
    }
    gathered
}

/// For each tile, the least level of memory at which it is kept; and for each level, the mean loss.
fn in_levels<'a>(
    sequence: &Sequence,
    lasts: impl Iterator<Item = &'a Grid<u32>> + Clone,
    sites: usize,
) -> (Vec<Grid<u8>>, Vec<f32>) {
    // The tiles that are left before each step.
    let mut left = vec![0u64; sequence.steps.len()];
    lasts.clone().flat_map(|lasts| &lasts.cells).for_each(|&last| left[last as usize] += 1);
    (1..left.len()).rev().for_each(|step| left[step - 1] += left[step]);
    let levels: Vec<u8> =
        left.iter().map(|&tiles| (tiles * u64::from(LEVELS)).div_ceil(left[0]) as u8).collect();
    let mut loss = sequence.start;
    let mut steps = sequence.steps.iter().zip(&levels).peekable();
    let mut losses: Vec<f32> = (0..=LEVELS)
        .rev()
        .map(|level| {
            while let Some(((_, step), _)) = steps.next_if(|&(_, &its_level)| its_level > level) {
                loss += step.1;
            }
            loss as f32 / removal_costs::WHOLE / sites as f32
        })
        .collect();
    losses.reverse();
    (lasts.map(|lasts| lasts.map(|&last| levels[last as usize])).collect(), losses)
}
