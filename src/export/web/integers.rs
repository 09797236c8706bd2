//! The page's binary files: signed integers, most of them near 0, as zigzag varints under gzip.

use std::io::Write;

use flate2::write::GzEncoder;
use glam::{IVec3, UVec2};

use crate::geometry::{Grid, Mesh, cells_of};

/// The steps of a vertex's coordinate, in the subject's distance.
const STEPS_PER_UNIT: f64 = 8192.0;
/// A texel takes its prediction if that is within so many levels. Noise then costs nothing, and runs of 0 grow long.
const DEAD_ZONE: f32 = 0.9;

fn compressed(integers: impl IntoIterator<Item = i32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for integer in integers {
        let mut rest = ((integer << 1) ^ (integer >> 31)) as u32;
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::new(7));
    encoder.write_all(&bytes).and_then(|()| encoder.finish()).expect("memory takes every write")
}

/// The counts of vertices and faces, and then each vertex and each corner as its difference from the one before.
pub(super) fn proxy_file(mesh: &Mesh) -> Vec<u8> {
    const FARTHEST: f64 = (1 << 29) as f64;
    let places = mesh
        .vertices
        .iter()
        .map(|vertex| (vertex * STEPS_PER_UNIT).clamp_length_max(FARTHEST).round().as_ivec3());
    let vertices =
        places.scan(IVec3::ZERO, |last, place| Some((place - std::mem::replace(last, place)).to_array()));
    let corners = mesh.faces.as_flattened().iter().map(|&corner| corner as i32);
    let corners = corners.scan(0, |last, corner| Some(corner - std::mem::replace(last, corner)));
    compressed(
        [mesh.vertices.len() as i32, mesh.faces.len() as i32]
            .into_iter()
            .chain(vertices.flatten())
            .chain(corners),
    )
}

/// Each of a depth map's levels as its difference from a prediction, and then a 1 or a 0 for each of a photo's tiles.
/// `wanted` are not yet whole. Their signs, and which of them are 0, are kept exactly.
pub(super) fn maps_file(wanted: &Grid<f32>, usable_tiles: &Grid<bool>) -> Vec<u8> {
    let mut levels = wanted.map(|_| 0);
    let residuals = cells_of(wanted.size).map(|texel| {
        let predicted = prediction(&levels, texel);
        let exact = wanted[texel];
        let nearest = if exact == 0.0 { 0 } else { exact.abs().round().max(1.0).copysign(exact) as i32 };
        let is_near = predicted.signum() == nearest.signum() && (predicted as f32 - exact).abs() < DEAD_ZONE;
        levels[texel] = if is_near { predicted } else { nearest };
        levels[texel] - predicted
    });
    compressed(residuals.chain(usable_tiles.cells.iter().map(|&is_usable| is_usable.into())))
}

/// The median edge detector of JPEG-LS. Outside the map, levels are 0.
fn prediction(levels: &Grid<i32>, UVec2 { x, y }: UVec2) -> i32 {
    let before = |dx: u32, dy: u32| if x < dx || y < dy { 0 } else { levels[UVec2::new(x - dx, y - dy)] };
    let left = before(1, 0);
    let above = before(0, 1);
    (left + above - before(1, 1)).clamp(left.min(above), left.max(above))
}
