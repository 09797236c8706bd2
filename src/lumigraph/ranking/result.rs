//! A finished ranking, and its files.

use std::path::Path;

use glam::{DVec2, UVec2, dvec2};
use image::{Rgb, RgbImage};
use serde::{Deserialize, Serialize};

use super::{Level, Order, RankOptions};
use crate::capture::decode_photo;
use crate::formats::chart::{Series, write_chart};
use crate::formats::{self, file, write_picture};
use crate::geometry::Grid;
use crate::lumigraph::trim::tiles_in;
use crate::lumigraph::{Error, Metric, Scene, Trim};

/// Memory is kept in steps of one in this many.
pub(super) const LEVELS: u8 = 200;
/// The cut that is suggested adds at most this share to the untrimmed lumigraph's loss.
const BEARABLE: f32 = 0.05;
const SUMMARY: &str = "ranking.json";
/// A pixel for each tile, with the photos one below another. Red and green are the levels from which the two
/// orders keep it.
const TILES: &str = "ranking.png";

/// The order in which a lumigraph's parts are best dropped, and the baseline's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Ranking {
    /// What it was scored by.
    pub metric: Metric,
    /// What was ranked.
    pub level: Level,
    /// How many of those.
    pub ranked: usize,
    /// How many photos they were held against.
    pub touchstones: usize,
    scene_fingerprint: u32,
    tiles_crc32: u32,
    /// For each order and level.
    losses: [Vec<f32>; 2],
    /// For each order and view.
    #[serde(skip)]
    tiles: [Vec<Grid<u8>>; 2],
}

fn level_of(share: f64) -> u8 {
    (share * f64::from(LEVELS)).round().clamp(1.0, LEVELS.into()) as u8
}

impl Ranking {
    /// The plot of quality against memory, beside the ranking's other files.
    pub(crate) const PLOT: &str = "ranking.svg";

    pub(super) fn new(
        scene: Scene,
        options: &RankOptions,
        [ranked, touchstones]: [usize; 2],
        [first, second]: [(Vec<Grid<u8>>, Vec<f32>); 2],
    ) -> Self {
        let metric = options.metric;
        let level = options.level;
        let losses = [first.1, second.1];
        let tiles = [first.0, second.0];
        let this = Self {
            metric,
            level,
            ranked,
            touchstones,
            scene_fingerprint: scene.fingerprint(),
            tiles_crc32: 0,
            losses,
            tiles,
        };
        Self { tiles_crc32: crc32fast::hash(&this.picture()), ..this }
    }

    /// What tells it from a project's other rankings, such as `sub-view-ssim` or `view-rms`.
    pub fn name(&self) -> String {
        Self::name_of(self.metric, self.level)
    }

    pub(crate) fn name_of(metric: Metric, level: Level) -> String {
        format!("{}-{}", ["sub-view", "view"][level as usize], ["ssim", "pdiff", "rms"][metric as usize])
    }

    /// The sub-views that are missed most, up to a share of the photos' pixels, to the nearest half per cent.
    pub fn trim(&self, share: f64, order: Order) -> Trim {
        Trim {
            tiles: self.tiles[order as usize]
                .iter()
                .map(|levels| levels.map(|&level| level <= level_of(share)))
                .collect(),
        }
    }

    /// The touchstones' score with that trim: their SSIM, the share of their pixels that pass, or their RMS in levels.
    pub fn quality(&self, share: f64, order: Order) -> f64 {
        let loss = f64::from(self.losses[order as usize][usize::from(level_of(share))]);
        if self.metric == Metric::Rms { 255.0 * loss } else { 1.0 - loss }
    }

    /// What [`Self::quality`] is called.
    pub fn quality_name(&self) -> &'static str {
        ["SSIM", "PerceptualDiff", "RMS"][self.metric as usize]
    }

    /// The least share at which the loss is within 5 % of the untrimmed lumigraph's.
    pub fn suggested_share(&self) -> f64 {
        let losses = &self.losses[0];
        let whole = self.losses[0][usize::from(LEVELS)];
        let percent =
            (1..100).find(|percent| losses[percent * usize::from(LEVELS) / 100] <= whole * (1.0 + BEARABLE));
        percent.unwrap_or(100) as f64 / 100.0
    }

    fn picture(&self) -> RgbImage {
        let size = self.tiles[0]
            .iter()
            .fold(UVec2::ZERO, |size, tiles| UVec2::new(size.x.max(tiles.size.x), size.y + tiles.size.y));
        let mut picture = RgbImage::new(size.x, size.y);
        let mut top = 0;
        for (first, second) in self.tiles[0].iter().zip(&self.tiles[1]) {
            crate::geometry::cells_of(first.size)
                .for_each(|tile| picture[(tile.x, top + tile.y)] = Rgb([first[tile], second[tile], 0]));
            top += first.size.y;
        }
        picture
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<(), formats::Error> {
        let point = |share: f64, order| dvec2(100.0 * share, self.quality(share, order));
        let curve = |order| -> Vec<DVec2> {
            (2..=100).map(|percent| point(f64::from(percent) / 100.0, order)).collect()
        };
        let series = [
            (Series { class: "line blue", points: curve(Order::Perceptual) }, "perceptual".into()),
            (Series { class: "line amber", points: curve(Order::Uniform) }, "uniform".into()),
            (
                Series {
                    class: "dots large red",
                    points: vec![point(self.suggested_share(), Order::Perceptual)],
                },
                "suggested cut".into(),
            ),
        ];
        write_chart(
            &folder.join(Self::PLOT),
            "Quality against memory",
            ["pixels kept, %", self.quality_name()],
            series.into(),
        )?;
        write_picture(&folder.join(TILES), &self.picture())?;
        file::replace(&folder.join(SUMMARY), |out| Ok(serde_json::to_writer(out, self)?))
    }

    /// The ranking in a folder, if it was made for the scene as it is.
    pub(crate) fn read(folder: &Path, scene: Scene) -> Result<Self, Error> {
        if !folder.join(SUMMARY).exists() {
            return Err(scene.checked(3).err().unwrap_or(Error::NoRanking));
        }
        let mut this: Self = file::parse_json(&folder.join(SUMMARY))?;
        let picture = decode_photo(&folder.join(TILES))?.into_rgb8();
        let is_whole = this.tiles_crc32 == crc32fast::hash(&picture)
            && this.losses.iter().all(|losses| losses.len() == usize::from(LEVELS) + 1);
        if !is_whole || this.scene_fingerprint != scene.fingerprint() {
            return Err(Error::StaleRanking);
        }
        let mut top = 0;
        for size in scene.capture.cameras().map(|camera| tiles_in(camera.lens.size)) {
            let level = |order: usize, tile: UVec2| {
                picture.get_pixel_checked(tile.x, top + tile.y).map_or(0, |pixel| pixel[order])
            };
            (0..2).for_each(|order| this.tiles[order].push(Grid::from_fn(size, |tile| level(order, tile))));
            top += size.y;
        }
        Ok(this)
    }
}
