//! Delaunay tetrahedra, by Bowyer and Watson's insertion with exact predicates.

use glam::DVec3;
use robust::Coord3D;

pub(super) const NONE: u32 = u32::MAX;
/// The corners of the facet opposite each corner, anticlockwise from outside the cell.
const FACETS: [[usize; 3]; 4] = [[1, 3, 2], [0, 2, 3], [0, 3, 1], [0, 1, 2]];

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub corners: [u32; 4],
    /// The cell across the facet opposite each corner.
    pub neighbours: [u32; 4],
}

impl Cell {
    pub fn facet(&self, side: usize) -> [u32; 3] {
        FACETS[side].map(|corner| self.corners[corner])
    }

    pub fn side_toward(&self, neighbour: u32) -> usize {
        self.neighbours.iter().position(|&other| other == neighbour).expect("neighbours know each other")
    }
}

pub(super) struct Tetrahedra {
    /// The points given, and then the four corners of a cell that encloses them.
    pub points: Vec<DVec3>,
    pub cells: Vec<Cell>,
}

/// What one insertion works with, kept to spare the allocator.
#[derive(Default)]
struct Cavity {
    cells: Vec<u32>,
    /// The facets around it, each with the cell outside and that cell's side.
    walls: Vec<([u32; 3], u32, usize)>,
    /// The edges of the walls that wait for their second cell, with the first and its side.
    seams: Vec<([u32; 2], u32, usize)>,
    /// For each cell, the last point whose cavity held it.
    marks: Vec<u32>,
    unused: Vec<u32>,
}

fn exact(point: DVec3) -> Coord3D<f64> {
    Coord3D { x: point.x, y: point.y, z: point.z }
}

impl Tetrahedra {
    /// Of points within `radius` of the origin. One that repeats another is left out.
    pub fn new(mut points: Vec<DVec3>, radius: f64) -> Self {
        let count = points.len() as u32;
        let order = insertion_order(&points);
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
        points.extend(corners.map(|corner| DVec3::from(corner) * 4.0 * radius));
        let whole = Cell { corners: [0, 1, 2, 3].map(|corner| count + corner), neighbours: [NONE; 4] };
        let mut this = Self { points, cells: vec![whole] };
        let mut cavity = Cavity::default();
        order.into_iter().fold(0, |near, point| this.insert(point, near, &mut cavity));
        this.without(&cavity.unused)
    }

    pub fn is_outer(&self, point: u32) -> bool {
        point as usize + 4 >= self.points.len()
    }

    pub fn positions<const N: usize>(&self, points: [u32; N]) -> [DVec3; N] {
        points.map(|point| self.points[point as usize])
    }

    /// The cell that holds a point, by a walk from another.
    pub fn locate(&self, point: DVec3, mut index: u32) -> u32 {
        loop {
            let cell = &self.cells[index as usize];
            let is_beyond = |&side: &usize| {
                let [a, b, c] = self.positions(cell.facet(side)).map(exact);
                cell.neighbours[side] != NONE && robust::orient3d(a, b, c, exact(point)) < 0.0
            };
            let Some(side) = (0..4).find(is_beyond) else { return index };
            index = cell.neighbours[side];
        }
    }

    /// Replaces the cells whose spheres hold the point by a star around it, and returns one of the new cells.
    fn insert(&mut self, point: u32, near: u32, cavity: &mut Cavity) -> u32 {
        let position = self.points[point as usize];
        let first = self.locate(position, near);
        if self.positions(self.cells[first as usize].corners).contains(&position) {
            return first;
        }
        cavity.marks.resize(self.cells.len(), NONE);
        cavity.marks[first as usize] = point;
        cavity.cells.push(first);
        while let Some(index) = cavity.cells.pop() {
            let cell = self.cells[index as usize];
            for (side, other) in cell.neighbours.into_iter().enumerate() {
                let Some(outside) = self.cells.get(other as usize) else {
                    cavity.walls.push((cell.facet(side), NONE, 0));
                    continue;
                };
                let [a, b, c, d] = self.positions(outside.corners).map(exact);
                if cavity.marks[other as usize] == point {
                } else if robust::insphere(a, b, c, d, exact(position)) > 0.0 {
                    cavity.marks[other as usize] = point;
                    cavity.cells.push(other);
                } else {
                    cavity.walls.push((cell.facet(side), other, outside.side_toward(index)));
                }
            }
            cavity.unused.push(index);
        }
        let mut newest = first;
        for ([a, b, c], outside, its_side) in cavity.walls.drain(..) {
            let mut cell = Cell { corners: [a, b, c, point], neighbours: [NONE, NONE, NONE, outside] };
            newest = cavity.unused.pop().unwrap_or_else(|| {
                self.cells.push(cell);
                self.cells.len() as u32 - 1
            });
            self.cells
                .get_mut(outside as usize)
                .into_iter()
                .for_each(|outside| outside.neighbours[its_side] = newest);
            for (side, [from, to]) in [[b, c], [c, a], [a, b]].into_iter().enumerate() {
                match cavity.seams.iter().position(|seam| seam.0 == [to, from]) {
                    Some(seam) => {
                        let (_, other, its_side) = cavity.seams.swap_remove(seam);
                        cell.neighbours[side] = other;
                        self.cells[other as usize].neighbours[its_side] = newest;
                    }
                    None => cavity.seams.push(([from, to], newest, side)),
                }
            }
            self.cells[newest as usize] = cell;
        }
        newest
    }

    /// Drops cells, and puts the rest in the order of their corners, which keeps neighbours close in memory.
    fn without(self, unused: &[u32]) -> Self {
        let mut numbers = vec![0; self.cells.len()];
        unused.iter().for_each(|&cell| numbers[cell as usize] = NONE);
        let mut kept: Vec<usize> = (0..numbers.len()).filter(|&cell| numbers[cell] != NONE).collect();
        kept.sort_by_cached_key(|&cell| self.cells[cell].corners[3]);
        (0..).zip(&kept).for_each(|(number, &cell)| numbers[cell] = number);
        let renumbered = |cell: Cell| Cell {
            neighbours: cell.neighbours.map(|other| *numbers.get(other as usize).unwrap_or(&NONE)),
            ..cell
        };
        Self {
            cells: kept.into_iter().map(|cell| renumbered(self.cells[cell])).collect(),
            points: self.points,
        }
    }
}

/// Rounds of growing size, each in the order given: near in turn for short walks, yet random enough for small cavities.
fn insertion_order(points: &[DVec3]) -> Vec<u32> {
    let mut order: Vec<u32> = (0..points.len() as u32).collect();
    order.sort_by_key(|index| std::cmp::Reverse(index.wrapping_mul(0x9e37_79b9).leading_zeros() / 2));
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_sphere_holds_a_point_even_on_a_lattice_with_repeats() {
        use rand::SeedableRng;
        let mut random = rand::rngs::SmallRng::seed_from_u64(1);
        let lattice = (0..70).map(|i: i32| glam::IVec3::new(i % 4, i / 4 % 4, i / 16 % 4).as_dvec3());
        let tetrahedra = Tetrahedra::new(
            lattice.chain((0..80).map(|_| crate::testing::gaussian_vector(&mut random))).collect(),
            10.0,
        );
        let mut volume = 0.0;
        for cell in &tetrahedra.cells {
            let [a, b, c, d] = tetrahedra.positions(cell.corners).map(exact);
            assert!(robust::orient3d(a, b, c, d) > 0.0);
            assert!(tetrahedra.points.iter().all(|&point| robust::insphere(a, b, c, d, exact(point)) <= 0.0));
            volume += robust::orient3d(a, b, c, d) / 6.0;
        }
        assert!((volume / (80f64.powi(3) / 3.0) - 1.0).abs() < 1e-9, "the cells fill the outer one");
    }
}
