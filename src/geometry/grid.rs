use std::ops::{Index, IndexMut};

use glam::{UVec2, Vec2};

/// A picture of anything, row by row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Grid<T> {
    pub size: UVec2,
    pub cells: Vec<T>,
}

/// Every cell of a grid of this size, row by row.
pub(crate) fn cells_of(size: UVec2) -> impl DoubleEndedIterator<Item = UVec2> + Clone {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

impl<T> Grid<T> {
    pub fn from_fn(size: UVec2, cell: impl FnMut(UVec2) -> T) -> Self {
        let mut cells = Vec::with_capacity(size.element_product() as usize);
        cells_of(size).map(cell).for_each(|cell| cells.push(cell));
        Self { size, cells }
    }

    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Grid<U> {
        Grid { size: self.size, cells: self.cells.iter().map(change).collect() }
    }

    pub fn zip<U, V>(&self, other: &Grid<U>, mut join: impl FnMut(&T, &U) -> V) -> Grid<V> {
        Grid {
            size: self.size,
            cells: self.cells.iter().zip(&other.cells).map(|(a, b)| join(a, b)).collect(),
        }
    }

    /// The same picture at another size, in which each cell is a copy of the nearest.
    pub fn resized(&self, size: UVec2) -> Self
    where
        T: Copy,
    {
        let step = self.size.as_vec2() / size.as_vec2();
        Self::from_fn(size, |cell| *self.nearest((cell.as_vec2() + 0.5) * step))
    }

    /// Joins each cell with all that are within `reach` of it along both axes.
    pub fn dilated(&self, reach: u32, join: impl Fn(T, T) -> T) -> Self
    where
        T: Copy,
    {
        let along = |grid: &Self, axis: UVec2| {
            Self::from_fn(self.size, |cell| {
                let first = cell.saturating_sub(axis * reach);
                let last = (cell + axis * reach).min(self.size - 1);
                let others = (0..=(last - first).max_element()).map(|step| grid[first + axis * step]);
                others.fold(grid[cell], &join)
            })
        };
        along(&along(self, UVec2::X), UVec2::Y)
    }

    /// The cell that covers a position, if any does.
    #[inline]
    pub fn cell_at(&self, position: Vec2) -> Option<UVec2> {
        (position.cmpge(Vec2::ZERO).all() && position.cmplt(self.size.as_vec2()).all())
            .then(|| position.as_uvec2())
    }

    /// The cell that covers a position, or the nearest at the edge.
    #[inline]
    pub fn nearest(&self, position: Vec2) -> &T {
        &self[position.as_uvec2().min(self.size - 1)]
    }

    /// The four cells around a position, in reading order, and how far it is between their centres.
    #[inline]
    pub fn around(&self, position: Vec2) -> ([&T; 4], Vec2) {
        let place = (position - 0.5).max(Vec2::ZERO).min((self.size - 1).as_vec2());
        let low = place.as_uvec2();
        let high = (low + 1).min(self.size - 1);
        (
            [&self[low], &self[low.with_x(high.x)], &self[low.with_y(high.y)], &self[high]],
            place - low.as_vec2(),
        )
    }
}

impl<T: Copy + Into<f32>> Grid<T> {
    /// Bilinear, and outside that of the nearest edge.
    #[inline]
    pub fn sample(&self, position: Vec2) -> f32 {
        let ([&a, &b, &c, &d], inside) = self.around(position);
        let row = |left: f32, right: f32| left + (right - left) * inside.x;
        row(a.into(), b.into()) * (1.0 - inside.y) + row(c.into(), d.into()) * inside.y
    }
}

impl Grid<f32> {
    /// Filtered along rows and columns by a kernel of odd length. The edges are repeated outward.
    pub fn blurred(&self, kernel: &[f32]) -> Self {
        let width = self.size.x as usize;
        let height = self.size.y as usize;
        let reach = kernel.len() / 2;
        let add = |sums: &mut [f32], values: &[f32], weight: f32| {
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value)
        };
        let mut blurred = self.map(|_| 0.0);
        let mut padded = vec![0.0; width + 2 * reach];
        for (y, row) in blurred.cells.chunks_mut(width).enumerate() {
            padded.fill(0.0);
            for (tap, &weight) in kernel.iter().enumerate() {
                let source = (y + tap).saturating_sub(reach).min(height - 1);
                add(&mut padded[reach..][..width], &self.cells[source * width..], weight);
            }
            let first = padded[reach];
            let last = padded[reach + width - 1];
            padded[..reach].fill(first);
            padded[reach + width..].fill(last);
            kernel.iter().enumerate().for_each(|(tap, &weight)| add(row, &padded[tap..], weight));
        }
        blurred
    }
}

impl<T> Index<UVec2> for Grid<T> {
    type Output = T;

    #[inline]
    fn index(&self, cell: UVec2) -> &T {
        &self.cells[cell.y as usize * self.size.x as usize + cell.x as usize]
    }
}

impl<T> IndexMut<UVec2> for Grid<T> {
    #[inline]
    fn index_mut(&mut self, cell: UVec2) -> &mut T {
        &mut self.cells[cell.y as usize * self.size.x as usize + cell.x as usize]
    }
}
