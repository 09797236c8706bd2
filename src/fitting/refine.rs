//! Moving a mesh's vertices until the photos agree on it: Gauss and Newton's method, from coarse photos to fine.

use glam::{DMat3, DVec3, Vec2};
use rayon::prelude::*;

use super::pyramid::{ImagePyramid, Level, Transfer};
use crate::geometry::{Camera, Fragment, Grid, Mesh, cells_of, corner_shares};

const SOURCE_VIEWS: usize = 4;
/// A difference of this much, in local contrast, counts half. Larger ones are highlights and things in the way.
const OUTLIER: f32 = 0.6;
/// The cosine of the flattest angle at which a face is measured.
const GRAZING: f64 = 0.12;
/// How much a vertex resists a step, and resists stepping apart from a neighbour, as shares of the photos' pull.
const DAMPING: [f64; 2] = [0.08, 0.05];
/// The pull that a vertex needs before it moves freely: that of so many pixels that fix it to a pixel's width.
const INERTIA: f64 = 0.3;
/// The longest step, in pixels' widths.
const LONGEST_STEP: f64 = 6.0;

/// A face's share of the normal equations, in its corners' moves along its normal.
#[derive(Clone, Copy)]
struct Pull {
    stiffness: DMat3,
    force: DVec3,
}

const NO_PULL: Pull = Pull { stiffness: DMat3::ZERO, force: DVec3::ZERO };

/// A photo at one size, with its local mean and contrast taken out, which removes differences of exposure.
struct Texture<'a> {
    level: &'a Level,
    camera: Camera,
    contrast: Grid<f32>,
    source_views: Vec<usize>,
}

impl<'a> Texture<'a> {
    fn of(pyramids: &[ImagePyramid], pyramid: &'a ImagePyramid, halvings: usize) -> Self {
        const AROUND: [f32; 7] = [0.08, 0.14, 0.18, 0.2, 0.18, 0.14, 0.08];
        let grey = pyramid.level(halvings).grey.map(|&level| f32::from(level));
        let detail = grey.blurred(&[0.2, 0.6, 0.2]).zip(&grey.blurred(&AROUND), |level, mean| level - mean);
        let contrast =
            detail.zip(&detail.map(|d| d * d).blurred(&AROUND), |d, variance| d / (variance + 4.0).sqrt());
        Self {
            level: pyramid.level(halvings),
            camera: pyramid.level(halvings).camera,
            contrast,
            source_views: pyramid.source_views(pyramids, SOURCE_VIEWS),
        }
    }
}

/// Takes one step at each entry of `halvings`, and moves only the vertices that are free.
pub(super) fn refine(
    mesh: &mut Mesh,
    is_free: &[bool],
    pyramids: &[ImagePyramid],
    halvings: &[usize],
    step: impl Fn(),
) {
    for run in halvings.chunk_by(usize::eq) {
        let textures: Vec<Texture> =
            pyramids.par_iter().map(|pyramid| Texture::of(pyramids, pyramid, run[0])).collect();
        let pixel_width = |vertex: &DVec3| {
            let width =
                |texture: &Texture| texture.camera.centre().distance(*vertex) / texture.camera.lens.focal.x;
            textures.iter().map(width).fold(f64::MAX, f64::min).max(1e-12)
        };
        let widths: Vec<f64> = mesh.vertices.par_iter().map(pixel_width).collect();
        for _ in run {
            let moves = solve(mesh, &pulls(mesh, &textures), &widths, is_free);
            for ((vertex, motion), width) in mesh.vertices.iter_mut().zip(moves).zip(&widths) {
                *vertex += motion.clamp_length_max(LONGEST_STEP * width);
            }
            step();
        }
    }
}

fn pulls(mesh: &Mesh, textures: &[Texture]) -> Vec<Pull> {
    let fragments: Vec<_> = textures.par_iter().map(|texture| mesh.rasterize(&texture.camera)).collect();
    let mut total = vec![NO_PULL; mesh.faces.len()];
    // In batches, to bound the memory, and summed in order, so that the threads do not matter.
    for batch in (0..textures.len()).collect::<Vec<_>>().chunks(2 * rayon::current_num_threads()) {
        for pulls in
            batch.par_iter().map(|&own| pulls_of(mesh, textures, &fragments, own)).collect::<Vec<_>>()
        {
            for (sum, pull) in total.iter_mut().zip(pulls) {
                sum.stiffness += pull.stiffness;
                sum.force += pull.force;
            }
        }
    }
    total
}

/// What one photo and its source views ask of each face.
fn pulls_of(mesh: &Mesh, textures: &[Texture], fragments: &[Grid<Fragment>], own: usize) -> Vec<Pull> {
    let Texture { level, camera, contrast, source_views } = &textures[own];
    let transfers: Vec<_> =
        source_views.iter().map(|&other| Transfer::between(camera, &textures[other].camera)).collect();
    let mut pulls = vec![NO_PULL; mesh.faces.len()];
    let mut current = (usize::MAX, None, DVec3::ZERO);
    let stride = if contrast.cells.len() > 50_000 { 2 } else { 1 };
    for cell in cells_of(contrast.size / stride).map(|cell| cell * stride) {
        let fragment = fragments[own][cell];
        let pixel = cell.as_vec2() + 0.5;
        let Some(face) = fragment.face().filter(|_| level.is_usable(pixel)) else { continue };
        // The sums, over the source views, for a change of the pixel's inverse depth.
        let mut stiffness = 0.0;
        let mut force = 0.0;
        for (&other, transfer) in source_views.iter().zip(&transfers) {
            let Some(landing) = transfer.apply(pixel, fragment.inverse_depth) else { continue };
            let seen = fragments[other].cell_at(landing.pixel).map(|cell| fragments[other][cell]);
            if textures[other].level.is_usable(landing.pixel)
                && seen.is_some_and(|seen| {
                    seen.face == fragment.face || seen.inverse_depth < 1.015 * landing.inverse_depth
                })
            {
                let (direction, speed): (Vec2, f32) = landing.drift.normalize_and_length();
                let [behind, ahead] =
                    [-0.5, 0.5].map(|side| textures[other].contrast.sample(landing.pixel + direction * side));
                let mismatch = behind.midpoint(ahead) - contrast[cell];
                let slope = (ahead - behind) * speed;
                let weight = 1.0 / (1.0 + (mismatch / OUTLIER).powi(2));
                stiffness += weight * slope * slope;
                force -= weight * slope * mismatch;
            }
        }
        if current.0 != face {
            let [a, b, c] = mesh.corners(mesh.faces[face]).map(|corner| camera.local(corner));
            current = (face, corner_shares([a, b, c]), (b - a).cross(c - a).normalize_or_zero());
        }
        let ray = ((pixel.as_dvec2() - camera.lens.principal) / camera.lens.focal).extend(1.0);
        if let (_, Some(rows), normal) = current
            && normal.dot(ray).abs() > GRAZING
        {
            // How the inverse depth changes as each corner moves along the normal.
            let lever = DVec3::from(rows.map(|row| row.dot(ray)))
                * (-f64::from(fragment.inverse_depth) / normal.dot(ray));
            pulls[face].stiffness +=
                DMat3::from_cols(lever * lever.x, lever * lever.y, lever * lever.z) * f64::from(stiffness);
            pulls[face].force += lever * f64::from(force);
        }
    }
    pulls
}

/// Each vertex's move, by conjugate gradients.
fn solve(mesh: &Mesh, pulls: &[Pull], widths: &[f64], is_free: &[bool]) -> Vec<DVec3> {
    let normals: Vec<DVec3> = mesh.faces.iter().map(|&face| mesh.normal(face).normalize_or_zero()).collect();
    let faces = || mesh.faces.iter().map(|face| face.map(|corner| corner as usize)).zip(pulls).zip(&normals);
    let mut held = vec![0.0; widths.len()];
    let mut residual = vec![DVec3::ZERO; widths.len()];
    for ((face, pull), &normal) in faces() {
        for (corner, vertex) in face.into_iter().enumerate() {
            held[vertex] += pull.stiffness.col(corner)[corner];
            residual[vertex] += normal * pull.force[corner];
        }
    }
    let inertia = |vertex: usize| INERTIA / widths[vertex].powi(2);
    let spring =
        |[a, b]: [usize; 2]| ([a, b], DAMPING[1] * held[a].min(held[b]) + inertia(a).min(inertia(b)));
    let springs: Vec<_> = mesh.edges().into_iter().map(|edge| spring(edge.map(|end| end as usize))).collect();
    let times = |moves: &[DVec3]| {
        let mut forces: Vec<DVec3> =
            (0..moves.len()).map(|v| moves[v] * (DAMPING[0] * held[v] + inertia(v))).collect();
        for ((face, pull), &normal) in faces() {
            let along = pull.stiffness * DVec3::from(face.map(|vertex| moves[vertex].dot(normal)));
            face.into_iter()
                .enumerate()
                .for_each(|(corner, vertex)| forces[vertex] += normal * along[corner]);
        }
        for &([a, b], spring) in &springs {
            let tension = (moves[a] - moves[b]) * spring;
            (forces[a], forces[b]) = (forces[a] + tension, forces[b] - tension);
        }
        forces
    };
    let eased = |residual: &[DVec3]| -> Vec<DVec3> {
        (0..residual.len())
            .map(|v| residual[v] * f64::from(is_free[v]) / (held[v] + 7.0 * inertia(v)))
            .collect()
    };
    let dot = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f64>();
    let mut moves = vec![DVec3::ZERO; widths.len()];
    let mut direction = eased(&residual);
    let mut energy = dot(&residual, &direction);
    for _ in 0..25 {
        if energy < 1e-12 {
            break;
        }
        let response = times(&direction);
        let length = energy / dot(&direction, &response);
        for v in 0..moves.len() {
            moves[v] += direction[v] * length;
            residual[v] -= response[v] * length;
        }
        let next = eased(&residual);
        let before = std::mem::replace(&mut energy, dot(&residual, &next));
        direction =
            next.into_iter().zip(direction).map(|(next, old)| next + old * (energy / before)).collect();
    }
    moves
}
