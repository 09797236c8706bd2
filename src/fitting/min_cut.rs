//! The cheapest cut through a graph of tetrahedra, by Goldberg and Tarjan's pushes and relabellings.

use std::collections::VecDeque;

use super::delaunay::{Cell, NONE};

/// Which cells are solid. `solidity` is the cost of calling a cell empty, and `costs` that of a solid cell facing an
/// empty one across each side. The cells in `empty` are known to be so.
pub(super) fn solid_cells(
    cells: &[Cell],
    mut costs: Vec<[u32; 4]>,
    solidity: Vec<u32>,
    empty: &[u32],
) -> Vec<bool> {
    let mut excess: Vec<u64> = solidity.into_iter().map(u64::from).collect();
    loop {
        // Exact heights, found anew now and then, spare most of the relabelling.
        let mut heights = steps_to_empty(cells, &costs, empty);
        let is_active = |&cell: &usize| excess[cell] > 0 && (1..NONE).contains(&heights[cell]);
        let mut active: Vec<usize> = (0..cells.len()).filter(is_active).collect();
        if active.is_empty() {
            return heights.into_iter().map(|height| height == NONE).collect();
        }
        active.sort_by_key(|&cell| std::cmp::Reverse(heights[cell]));
        let mut active = VecDeque::from(active);
        let mut patience = cells.len();
        while let Some(cell) = active.pop_front().filter(|_| patience > 0) {
            let mut lowest = NONE;
            for (side, other) in
                cells[cell].neighbours.into_iter().enumerate().filter(|&(_, other)| other != NONE)
            {
                let other = other as usize;
                let flow = excess[cell].min(costs[cell][side].into());
                if flow > 0 && heights[other] < heights[cell] {
                    active.extend((excess[other] == 0 && heights[other] > 0).then_some(other));
                    (excess[cell], excess[other]) = (excess[cell] - flow, excess[other] + flow);
                    costs[cell][side] -= flow as u32;
                    let back = &mut costs[other][cells[other].side_toward(cell as u32)];
                    *back = back.saturating_add(flow as u32);
                }
                if costs[cell][side] > 0 {
                    lowest = lowest.min(heights[other]);
                }
            }
            if excess[cell] > 0 {
                heights[cell] = lowest.saturating_add(1);
                patience -= 1;
                active.extend((heights[cell] != NONE).then_some(cell));
            }
        }
    }
}

/// Along sides that can still take flow.
fn steps_to_empty(cells: &[Cell], costs: &[[u32; 4]], empty: &[u32]) -> Vec<u32> {
    let mut steps = vec![NONE; cells.len()];
    let mut frontier = VecDeque::from_iter(empty.iter().copied());
    empty.iter().for_each(|&cell| steps[cell as usize] = 0);
    while let Some(cell) = frontier.pop_front() {
        for other in cells[cell as usize].neighbours.map(|other| other as usize) {
            if steps.get(other) == Some(&NONE) && costs[other][cells[other].side_toward(cell)] > 0 {
                steps[other] = steps[cell as usize] + 1;
                frontier.push_back(other as u32);
            }
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_labelling_is_cheaper() {
        use rand::{Rng, SeedableRng};
        for seed in 0..20 {
            let mut random = rand::rngs::SmallRng::seed_from_u64(seed);
            let cells = crate::fitting::delaunay::Tetrahedra::new(
                (0..3).map(|_| crate::testing::gaussian_vector(&mut random)).collect(),
                9.0,
            )
            .cells;
            let costs: Vec<[u32; 4]> =
                cells.iter().map(|_| [(); 4].map(|()| random.random_range(0..9))).collect();
            let solidity: Vec<u32> = cells.iter().map(|_| random.random_range(0..5)).collect();
            let price = |is_solid: &dyn Fn(usize) -> bool| -> u32 {
                let faces_empty = |cell: usize, side: usize| {
                    Some(cells[cell].neighbours[side])
                        .is_some_and(|other| other != NONE && !is_solid(other as usize))
                };
                let own = |cell: usize| {
                    if is_solid(cell) {
                        (0..4).filter(|&side| faces_empty(cell, side)).map(|side| costs[cell][side]).sum()
                    } else {
                        solidity[cell]
                    }
                };
                (0..cells.len()).map(own).sum()
            };
            let found = solid_cells(&cells, costs.clone(), solidity.clone(), &[0]);
            let cheapest =
                (0..1u32 << cells.len()).step_by(2).map(|bits| price(&|cell| bits >> cell & 1 == 1)).min();
            assert_eq!(Some(price(&|cell| found[cell])), cheapest);
        }
    }
}
