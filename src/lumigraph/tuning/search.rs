//! Trying every k with twenty betas.

use std::array::from_fn;
use std::path::Path;

use glam::{Vec2, Vec3, dvec2};
use rayon::prelude::*;

use super::{PerVertex, Tuning};
use crate::formats::chart::{Series, write_chart};
use crate::lumigraph::scoring::{SLOTS, SampleSite, Scorer, SsimWindow, blend};
use crate::lumigraph::{Error, Metric, Scene, Touchstones, fingerprint};
use crate::progress::{Progress, steps};

const BETAS: [f64; 20] = [
    0.0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.14, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 4.0, 6.0,
];
const KS: usize = Tuning::MOST_PHOTOS as usize;
const MOST_SPOTS: usize = 100_000;
/// A face hears so many of the scene's average windows beside its own, lest it follow the noise of a few.
const PRIOR: f32 = 40.0;

/// For each beta and k: the loss of SSIM, and the squared error.
type Table = [[Vec2; KS]; BETAS.len()];

fn table_of(scorer: &Scorer, site: &SampleSite) -> Table {
    let mut sources: Vec<_> = scorer.sources(site, 0..scorer.photos.len()).collect();
    let mut window = SsimWindow::new(scorer, site);
    let mut held = [u32::MAX; SLOTS];
    BETAS.map(|beta| {
        sources.sort_by_cached_key(|source| !source.score(beta as f32).to_bits());
        let best = &sources[..sources.len().min(KS + 1)];
        let active_view = |view: u32| {
            held.iter().position(|&other| other == view).unwrap_or_else(|| {
                let slot = held
                    .iter()
                    .position(|&other| best.iter().all(|source| source.view != other))
                    .expect("there is a slot to spare");
                window.admit(scorer, site, view, [slot, SLOTS]);
                held[slot] = view;
                slot
            })
        };
        let scores: Vec<_> = best
            .iter()
            .map(|source| source.view)
            .map(active_view)
            .zip(best.iter().map(|source| source.score(beta as f32)))
            .collect();
        from_fn(|fewer| {
            let weights = blend(scores.iter().copied(), fewer + 1);
            Vec2::new(window.loss(Metric::Ssim, &weights), window.loss(Metric::Rms, &weights).powi(2))
        })
    })
}

fn plus(a: Table, b: &Table, share: f32) -> Table {
    from_fn(|beta| from_fn(|k| a[beta][k] + b[beta][k] * share))
}

/// The beta and k with the best SSIM among those whose squared error is no worse than that of `rival`.
fn best(table: &Table, rival: [usize; 2]) -> [usize; 2] {
    let at = |[beta, k]: [usize; 2]| table[beta][k];
    let cells = (0..BETAS.len())
        .flat_map(|beta| (0..KS).map(move |k| [beta, k]))
        .filter(|&cell| at(cell).y <= at(rival).y);
    cells.fold(rival, |best, cell| if at(cell).x < at(best).x { cell } else { best })
}

/// The tuning for the whole scene, and then one with values for each vertex too. It plots the search.
pub(crate) fn search(
    scene: Scene,
    touchstones: &Touchstones,
    plot: &Path,
    progress: Progress,
) -> Result<[Tuning; 2], Error> {
    let mut scorer = Scorer::new(scene, touchstones, Metric::Ssim, MOST_SPOTS, progress)?;
    scorer.sites.sort_by_key(|site| site.face);
    let faces: Vec<&[SampleSite]> = scorer.sites.chunk_by(|a, b| a.face == b.face).collect();
    let step = steps(progress, "Tuning", faces.len());
    let blank = Table::default();
    let sum = |sites: &&[SampleSite]| {
        sites.iter().fold(blank, |sum, site| plus(sum, &table_of(&scorer, site), 1.0))
    };
    let tables: Vec<Table> = faces.par_iter().map(sum).inspect(|_| step()).collect();
    let mean = tables.iter().fold(blank, |sum, table| plus(sum, table, (scorer.sites.len() as f32).recip()));

    let usual = Tuning::default();
    let chosen =
        best(&mean, [BETAS.iter().position(|&beta| beta >= usual.beta).unwrap_or(0), usual.k as usize - 1]);
    let overall = Tuning { k: chosen[1] as u32 + 1, beta: BETAS[chosen[0]], per_vertex: None };
    let mut sums = vec![overall.overall().extend(1.0) * 1e-3; scorer.mesh.vertices.len()];
    for (sites, table) in faces.iter().zip(tables) {
        let [beta, k] = best(&plus(table, &mean, PRIOR), chosen);
        scorer.mesh.faces[sites[0].face as usize]
            .iter()
            .for_each(|&corner| sums[corner as usize] += Vec3::new(k as f32 + 1.0, BETAS[beta] as f32, 1.0));
    }
    let values = sums.iter().map(|sum| (sum.truncate() / sum.z * 100.0).round() / 100.0).collect();

    let point = |[beta, k]: [usize; 2]| dvec2(BETAS[beta].sqrt(), (1.0 - mean[beta][k].x).into());
    let lines = [
        "line grey",
        "line red",
        "line amber",
        "line olive",
        "line green",
        "line teal",
        "line blue",
        "line violet",
    ];
    let line = |k: usize| {
        (
            Series { class: lines[k], points: (0..BETAS.len()).map(|beta| point([beta, k])).collect() },
            format!("k = {}", k + 1),
        )
    };
    let mark = (Series { class: "dots large", points: vec![point(chosen)] }, "chosen".into());
    write_chart(plot, "Quality against k and β", ["√β", "SSIM"], (0..KS).map(line).chain([mark]).collect())?;
    Ok([
        overall.clone(),
        Tuning { per_vertex: Some(PerVertex { mesh: fingerprint(&scorer.mesh), values }), ..overall },
    ])
}
