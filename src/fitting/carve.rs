//! The surface between the space that rays passed through and the space behind their ends (Labatut and others, 2009).

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::delaunay::{Cell, NONE, Tetrahedra};
use super::fusion::Sighted;
use super::min_cut::solid_cells;
use crate::geometry::Mesh;

/// Votes are whole numbers, so that their sums do not depend on the threads. One sighting has this many.
const VOTE: f64 = 256.0;
/// The cost of an ill-shaped facet, in sightings.
const SHAPE: f64 = 0.6;
/// How far a point may be off along its ray, as a share of its distance.
const DOUBT: f64 = 0.006;
const MOST_RAYS: usize = 3;

/// `eyes` are places that are known to be empty. All lie within `radius` of the origin.
pub(super) fn carve(points: &[Sighted], eyes: &[DVec3], radius: f64) -> Mesh {
    let space = Tetrahedra::new(points.iter().map(|point| point.position).collect(), radius);
    let mut cell_of = vec![NONE; space.points.len()];
    for (index, cell) in (0..).zip(&space.cells) {
        cell.corners.iter().for_each(|&corner| cell_of[corner as usize] = index);
    }
    let costs: Vec<[AtomicU32; 4]> =
        shape_costs(&space).into_iter().map(|costs| costs.map(AtomicU32::new)).collect();
    let solidity: Vec<AtomicU32> = space.cells.iter().map(|_| AtomicU32::new(0)).collect();
    points.par_iter().zip(cell_of).filter(|&(_, cell)| cell != NONE).for_each(|(point, cell)| {
        let eyes = point.eyes.iter().step_by(point.eyes.len().div_ceil(MOST_RAYS).max(1));
        let votes = VOTE * (point.eyes.len() as f64 / eyes.len() as f64).sqrt();
        for &eye in eyes {
            let behind = eye.lerp(point.position, 1.0 + 2.0 * DOUBT);
            let start = space.locate(behind, cell);
            solidity[start as usize].fetch_add(votes as u32, Relaxed);
            walk(&space, start, [behind, eye], |cell, side, share| {
                let miss = ((share - 2.0 * DOUBT) / DOUBT).powi(2);
                costs[cell][side].fetch_add((votes * miss / (1.0 + miss)) as u32, Relaxed);
            });
        }
    });

    let empty: Vec<u32> = eyes.iter().map(|&eye| space.locate(eye, 0)).collect();
    let costs = costs.into_iter().map(|costs| costs.map(AtomicU32::into_inner)).collect();
    let is_solid =
        solid_cells(&space.cells, costs, solidity.into_iter().map(AtomicU32::into_inner).collect(), &empty);
    let mut faces = Vec::new();
    for (cell, _) in space.cells.iter().zip(&is_solid).filter(|(_, is_solid)| **is_solid) {
        let exposed = (0..4).filter(|&side| is_solid.get(cell.neighbours[side] as usize) == Some(&false));
        faces.extend(
            exposed
                .map(|side| cell.facet(side))
                .filter(|face| !face.iter().any(|&corner| space.is_outer(corner))),
        );
    }
    Mesh::new(space.points, faces)
}

/// Tells `cross` of each side by which a segment leaves a cell, and how far along it that is.
fn walk(
    space: &Tetrahedra,
    mut index: u32,
    [from, to]: [DVec3; 2],
    mut cross: impl FnMut(usize, usize, f64),
) {
    /// Rounding could lead a walk in circles around an edge.
    const LONGEST: usize = 5000;
    let mut previous = NONE;
    for _ in 0..LONGEST {
        let Some(cell) = space.cells.get(index as usize) else { return };
        let mut exit = None;
        let mut nearest = 1.0;
        for side in (0..4).filter(|&side| cell.neighbours[side] != previous) {
            let [a, b, c] = space.positions(cell.facet(side));
            let normal = (b - a).cross(c - a);
            let gap = normal.dot(a - from);
            let speed = normal.dot(to - from);
            if speed > 0.0 && gap < nearest * speed {
                exit = Some(side);
                nearest = gap / speed;
            }
        }
        let Some(side) = exit else { return };
        cross(index as usize, side, nearest);
        previous = index;
        index = cell.neighbours[side];
    }
}

/// A true surface has large empty spheres on both sides, which meet its facets at a small angle.
fn shape_costs(space: &Tetrahedra) -> Vec<[u32; 4]> {
    let cosines = |cell: &Cell| {
        let [a, b, c, d] = space.positions(cell.corners);
        let edges = [b - a, c - a, d - a];
        let adjugate =
            DMat3::from_cols(edges[1].cross(edges[2]), edges[2].cross(edges[0]), edges[0].cross(edges[1]));
        let centre = a + adjugate * DVec3::from(edges.map(DVec3::length_squared))
            / (2.0 * edges[0].dot(adjugate.x_axis));
        [0, 1, 2, 3].map(|side| {
            let [a, b, c] = space.positions(cell.facet(side));
            (b - a).cross(c - a).normalize_or_zero().dot((a - centre).normalize_or_zero()) as f32
        })
    };
    let cosines: Vec<[f32; 4]> = space.cells.par_iter().map(cosines).collect();
    let costs = |(index, cell): (usize, &Cell)| {
        std::array::from_fn(|side| {
            let other = cell.neighbours[side] as usize;
            let theirs =
                space.cells.get(other).map_or(1.0, |beyond| cosines[other][beyond.side_toward(index as u32)]);
            1 + (VOTE * SHAPE * f64::from(1.0 - cosines[index][side].min(theirs))) as u32
        })
    };
    space.cells.par_iter().enumerate().map(costs).collect()
}
