//! Sparse normal equations in blocks of six unknowns, solved by preconditioned conjugate gradients.

use std::collections::BTreeMap;

use nalgebra::{Matrix6, Vector6};

pub(super) type Block = Vector6<f64>;

pub(super) struct NormalEquations {
    /// By row, and then by column.
    rows: Vec<BTreeMap<usize, Matrix6<f64>>>,
    pub right: Vec<Block>,
}

fn dot(first: &[Block], second: &[Block]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a.dot(b)).sum()
}

impl NormalEquations {
    /// With one equation for each unknown, which pulls it to its part of `targets`.
    pub fn of_priors(targets: impl Iterator<Item = Block>, weight: f64) -> Self {
        let right: Vec<Block> = targets.map(|target| target * weight).collect();
        let row = |index: usize| BTreeMap::from([(index, Matrix6::identity() * weight)]);
        Self { rows: (0..right.len()).map(row).collect(), right }
    }

    pub fn add(&mut self, row: usize, column: usize, block: Matrix6<f64>) {
        *self.rows[row].entry(column).or_insert_with(Matrix6::zeros) += block;
    }

    fn times(&self, vector: &[Block]) -> Vec<Block> {
        self.rows.iter().map(|row| row.iter().map(|(&column, block)| block * vector[column]).sum()).collect()
    }

    pub fn solve(&self) -> Vec<Block> {
        const MOST_STEPS: usize = 500;
        const TOLERANCE: f64 = 1e-10;
        let inverse = |index: usize| self.rows[index][&index].try_inverse().unwrap_or_else(Matrix6::zeros);
        let inverses: Vec<_> = (0..self.rows.len()).map(inverse).collect();
        let precondition = |vector: &[Block]| {
            inverses.iter().zip(vector).map(|(inverse, part)| inverse * part).collect::<Vec<_>>()
        };

        let mut solution = vec![Block::zeros(); self.right.len()];
        let mut residual = self.right.clone();
        let mut direction = precondition(&residual);
        let mut size = dot(&residual, &direction);
        let enough = TOLERANCE * size;
        for _ in 0..MOST_STEPS {
            if size <= enough {
                break;
            }
            let change = self.times(&direction);
            let length = size / dot(&direction, &change);
            for index in 0..solution.len() {
                solution[index] += direction[index] * length;
                residual[index] -= change[index] * length;
            }
            let preconditioned = precondition(&residual);
            let next_size = dot(&residual, &preconditioned);
            for (part, fresh) in direction.iter_mut().zip(preconditioned) {
                *part = fresh + *part * (next_size / size);
            }
            size = next_size;
        }
        solution
    }
}
