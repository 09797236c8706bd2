use glam::UVec2;
use image::{Rgb, RgbImage};

use super::greedy::price;
use super::removal_costs::RemovalCosts;
use super::*;
use crate::lumigraph::scoring::{SampleSite, blend};
use crate::lumigraph::{ImageQuality, Settings};
use crate::testing::FilmedWall;

const QUIET: Progress = &|_, _, _| {};

/// A site's window with its best photos in it, and their weights.
fn blended(
    scorer: &Scorer,
    site: &SampleSite,
    k: usize,
    beta: f32,
) -> (SsimWindow, [f32; crate::lumigraph::scoring::SLOTS]) {
    let mut window = SsimWindow::new(scorer, site);
    let mut sources: Vec<_> = scorer.sources(site, 0..scorer.photos.len()).collect();
    sources.sort_by(|a, b| b.score(beta).total_cmp(&a.score(beta)));
    sources
        .iter()
        .take(k)
        .enumerate()
        .for_each(|(slot, source)| window.admit(scorer, site, source.view, [slot, k]));
    (window, blend(sources.iter().map(|source| source.score(beta)).enumerate(), k))
}

/// The pixels that are scored of one touchstone, with their levels.
pub(crate) fn scored_pixels(scene: Scene, view: usize) -> Vec<(UVec2, f32)> {
    let scorer =
        Scorer::new(scene, &Touchstones { views: Some(vec![view]), masks: None }, Metric::Ssim, 2000, QUIET)
            .unwrap();
    let pixels = |site: &SampleSite| -> Vec<_> {
        let (window, weights) =
            blended(&scorer, site, scene.settings.tuning.k as usize, scene.settings.tuning.beta as f32);
        window
            .picture(&weights)
            .into_iter()
            .map(|(tap, level)| (site.pixel.wrapping_add_signed(tap), level))
            .collect()
    };
    scorer.sites.iter().flat_map(pixels).filter(|(_, level)| level.is_finite()).collect()
}

fn study_of(wall: &FilmedWall, metric: Metric, sites: usize) -> Scorer {
    let scene = Scene { capture: &wall.capture, proxy: &wall.proxy, settings: &Settings::default() };
    Scorer::new(scene, &Touchstones::default(), metric, sites, QUIET).unwrap()
}

#[test]
fn a_window_has_the_ssim_of_its_picture() {
    let wall = FilmedWall::new(7);
    let scorer = study_of(&wall, Metric::Ssim, 300);
    let whole: Vec<SampleSite> =
        scorer.sites.iter().map(|site| SampleSite { taps: (1 << 121) - 1, ..*site }).collect();
    assert!(whole.len() > 100);
    for site in &whole {
        let (window, weights) = blended(&scorer, site, 3, 0.1);
        let photo = wall.capture.grey_photo(site.view as usize, FilmedWall::SIZE).unwrap();
        let levels = window.picture(&weights);
        let picture =
            RgbImage::from_fn(11, 11, |x, y| Rgb([levels[(11 * y + x) as usize].1.round() as u8; 3]));
        let truth = RgbImage::from_fn(11, 11, |x, y| Rgb([photo[site.pixel + UVec2::new(x, y) - 5]; 3]));
        let miss =
            1.0 - f64::from(window.loss(Metric::Ssim, &weights)) - ImageQuality::of(&picture, &truth).ssim;
        assert!(miss.abs() < 0.01 || weights == [0.0; _], "{miss}");
    }
}

/// Replays an order, and at each step scores every choice from nothing: none may be cheaper than the one made.
#[test]
fn each_step_is_one_that_an_exhaustive_greedy_would_take() {
    let wall = FilmedWall::new(6);
    let scratch = tempfile::tempdir().unwrap();
    for (metric, level) in [
        (Metric::Ssim, Level::SubView),
        (Metric::Rms, Level::SubView),
        (Metric::PerceptualDiff, Level::SubView),
        (Metric::Ssim, Level::View),
    ] {
        let scorer = study_of(&wall, metric, 90);
        let patches = Patches {
            of_face: (0..scorer.mesh.faces.len())
                .map(|face| (face * 4 / scorer.mesh.faces.len()) as u32)
                .collect(),
            count: 4,
        };
        let patches = gather(&scorer, &patches, |view| {
            patches.cover(&scorer.photos[view].visibility, FilmedWall::SIZE)
        });
        let checkpoint = (&*scratch.path().join("done"), format!("{metric:?} {level:?}"));
        let greedy = Greedy { scorer: &scorer, patches, k: 2, beta: 0.1, checkpoint, progress: QUIET };
        let all = [0, 1, 2, 3, 4, 5];
        let [order, _] =
            if level == Level::View { greedy.views(&all) } else { greedy.sub_views(&all) }.unwrap();

        let mut kept: Vec<(u32, usize)> = (0..)
            .zip(&greedy.patches)
            .flat_map(|(index, patch)| patch.tiles.keys().map(move |&view| (index, view)))
            .collect();
        let total = |kept: &[(u32, usize)]| -> i64 {
            let views = |index: u32| -> Vec<usize> {
                kept.iter().filter(|kept| kept.0 == index).map(|kept| kept.1).collect()
            };
            (0..)
                .zip(&greedy.patches)
                .map(|(index, patch)| {
                    RemovalCosts::new(&scorer, &patch.sites, &views(index), 2, 0.1, false).total
                })
                .sum()
        };
        for (patch, step) in order.steps {
            let without = |patch: Option<u32>, view: usize| -> Vec<_> {
                kept.iter()
                    .copied()
                    .filter(|kept| kept.1 != view || patch.is_some_and(|patch| patch != kept.0))
                    .collect()
            };
            let key = |patch: Option<u32>, view: usize| {
                let rest = without(patch, view);
                let bares_a_patch = kept.iter().any(|kept| rest.iter().all(|other| other.0 != kept.0));
                (
                    bares_a_patch,
                    price(
                        total(&rest) - total(&kept),
                        patch.map_or(1, |patch| greedy.patches[patch as usize].tiles[&view]),
                    ),
                )
            };
            let best = kept.iter().map(|&(own, view)| key(patch.map(|_| own), view)).min().unwrap();
            let taken = key(patch, step.0);
            // Sums in another order round differently.
            assert!(
                taken.0 == best.0 && taken.1 - best.1 < price(500, 1),
                "{metric:?} {level:?}: {taken:?} for {best:?}"
            );
            kept = without(patch, step.0);
        }
        assert!(kept.is_empty());
    }
}

#[test]
fn an_interrupted_ranking_goes_on_to_the_same_result_on_any_number_of_threads() {
    let wall = FilmedWall::new(9);
    let scene = Scene { capture: &wall.capture, proxy: &wall.proxy, settings: &Settings::default() };
    for level in [Level::SubView, Level::View] {
        let folder = tempfile::tempdir().unwrap();
        let options = RankOptions { level, ..RankOptions::default() };
        let run = |threads: usize, progress: Progress| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| rank(scene, &options, folder.path(), progress).unwrap())
        };
        let expected = run(3, QUIET);
        let interrupt = |task: &str, done: usize, _| {
            if task == "Ranking" && done > 2 {
                std::panic::resume_unwind(Box::new(()))
            }
        };
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(1, &interrupt))).is_err());
        let resumed = run(2, &|task, done, _| assert!(task != "Ranking" || done > 2 || level == Level::View));
        assert!(resumed == expected && Ranking::read(folder.path(), scene).unwrap() == expected);
    }
}
