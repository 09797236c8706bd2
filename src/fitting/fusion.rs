//! Points on which several depth maps agree.

use glam::{DVec3, UVec2, Vec2};

use super::pyramid::Transfer;
use super::stereo::{DepthMap, STRIDE, centre_of};
use crate::geometry::{Grid, cells_of};

/// The correlation below which a patch has no say, and that above which one other map's word is enough.
const SCORES: [f32; 2] = [0.55, 0.8];
/// Two depths agree if they are within this many pixels of disparity, and this share of each other.
const AGREEMENT: [f32; 2] = [1.0, 0.04];
/// The parallax, in pixels, that tells a point from one infinitely far.
const LEAST_PARALLAX: f32 = 1.5;

/// A point of a surface.
pub(super) struct Sighted {
    pub position: DVec3,
    /// The centres of the cameras that see it.
    pub eyes: Vec<DVec3>,
}

/// Fuses each photo's maps, which are listed from coarse to fine. Coarse ones speak only where the photos are too
/// blank or blurred for the fine ones.
pub(super) fn fuse(pyramids: &[Vec<DepthMap>]) -> Vec<Sighted> {
    let mut points = Vec::new();
    let mut settled = Vec::<Grid<bool>>::new();
    for level in (0..pyramids.first().map_or(0, Vec::len)).rev() {
        let maps: Vec<&DepthMap> = pyramids.iter().map(|pyramid| &pyramid[level]).collect();
        let inherit = |(index, map): (usize, &&DepthMap)| match settled.get(index) {
            Some(finer) => near_settled(finer, map.patches.size),
            None => map.patches.map(|_| false),
        };
        settled = maps.iter().enumerate().map(inherit).collect();
        (0..maps.len()).for_each(|own| fuse_from(&maps, own, &mut settled, &mut points));
    }
    points
}

/// The cells whose windows reach much that is settled. They would take its depth, and so fatten its outline.
fn near_settled(finer: &Grid<bool>, size: UVec2) -> Grid<bool> {
    let share = finer.map(|&is| f32::from(is)).blurred(&[0.2; 5]);
    let step = finer.size.as_vec2() / size.as_vec2();
    Grid::from_fn(size, |cell| share.sample((cell.as_vec2() + 0.5) * step) > 0.25)
}

fn fuse_from(maps: &[&DepthMap], own: usize, settled: &mut [Grid<bool>], points: &mut Vec<Sighted>) {
    let map = maps[own];
    let transfers: Vec<Transfer> =
        maps.iter().map(|other| Transfer::between(&map.camera, &other.camera)).collect();
    for cell in cells_of(map.patches.size) {
        let patch = map.patches[cell];
        let pixel = centre_of(cell);
        if settled[own][cell] || patch.score < SCORES[0] {
            continue;
        }
        let inverse_depth = patch.plane.dot(pixel.extend(1.0));
        let second = |other: usize| {
            let landing = transfers[other].apply(pixel, inverse_depth)?;
            let theirs = maps[other].patches.cell_at(landing.pixel / STRIDE)?;
            let patch = maps[other].patches[theirs];
            let ratio = patch.plane.dot(landing.pixel.extend(1.0)) / landing.inverse_depth;
            let parallax = landing.drift.length() * inverse_depth;
            let allowed = (AGREEMENT[0] / parallax).min(AGREEMENT[1]);
            (patch.score >= SCORES[0] && (ratio - 1.0).abs() < allowed)
                .then_some((other, theirs, ratio, parallax))
        };
        let agreeing: Vec<_> = (0..maps.len()).filter(|&other| other != own).filter_map(second).collect();
        let needed = if patch.score > SCORES[1] { 1 } else { 2 };
        if agreeing.iter().filter(|&&(.., parallax)| parallax > LEAST_PARALLAX).count() < needed {
            continue;
        }
        let ratio =
            (1.0 + agreeing.iter().map(|&(_, _, ratio, _)| ratio).sum::<f32>()) / (1 + agreeing.len()) as f32;
        let mut eyes = vec![map.camera.centre()];
        settled[own][cell] = true;
        for &(other, theirs, ..) in &agreeing {
            eyes.extend(
                (!std::mem::replace(&mut settled[other][theirs], true)).then(|| maps[other].camera.centre()),
            );
        }
        // A point whose source views have mostly made their own adds little.
        if 2 * eyes.len() > agreeing.len() {
            points.push(Sighted { position: at(map, pixel, inverse_depth * ratio), eyes });
        }
    }
}

fn at(map: &DepthMap, pixel: Vec2, inverse_depth: f32) -> DVec3 {
    map.camera.ray(pixel.as_dvec2()).at(f64::from(inverse_depth).recip())
}
