//! A bounding volume hierarchy, over faces or vertices alike.

use glam::DVec3;
use rayon::prelude::*;

use super::{Plane, Ray};

/// A box that is square to the axes.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(|point| Self { low: point, high: point }).fold(Self::EMPTY, Self::union)
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn centre(&self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    pub fn size(&self) -> DVec3 {
        self.high - self.low
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    /// Whether any of it is in front of a plane.
    pub fn reaches_past(&self, plane: &Plane) -> bool {
        plane.height(DVec3::select(plane.normal.cmpgt(DVec3::ZERO), self.high, self.low)) >= 0.0
    }

    /// Whether a ray meets it within so many steps.
    pub fn is_hit(&self, ray: &Ray, steps: f64) -> bool {
        // The margin keeps a ray that runs along a side from slipping past by rounding.
        let margin = 1e-9 * (self.centre() - ray.origin).abs().max_element();
        let to_low = (self.low - margin - ray.origin) / ray.direction;
        let to_high = (self.high + margin - ray.origin) / ray.direction;
        to_low.min(to_high).max_element().max(0.0) <= to_low.max(to_high).min_element().min(steps)
    }

    /// The box's twelve edges, each as its two ends.
    pub fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let Self { low, high } = *self;
        let corner = move |bits: u8| DVec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), high, low);
        let ends = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]));
        ends.filter(|[from, to]| from != to).map(move |ends| ends.map(corner))
    }
}

/// The children of a node, and the items of a leaf.
const BRANCHES: usize = 8;

/// The items are sorted along a Morton curve and grouped in runs. That is built in a tenth of the time of a tree with
/// chosen splits, which counts for more in an editor than the last bit of speed in a query.
#[derive(Debug, Default)]
pub(crate) struct Bvh {
    items: Vec<u32>,
    /// The leaves first, and the root last.
    levels: Vec<Vec<Bounds>>,
}

/// Puts two zeros before each of the low 21 bits.
fn spread_bits(value: u64) -> u64 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    STEPS.iter().fold(value, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

impl Bvh {
    pub fn new(items: Vec<u32>, bounds_of: impl Fn(u32) -> Bounds + Sync) -> Self {
        let whole = items.iter().map(|&item| bounds_of(item)).fold(Bounds::EMPTY, Bounds::union);
        let cells_per_unit = f64::from((1 << 21) - 1) / whole.size().max_element();
        let morton_code = |item: u32| {
            let cell = ((bounds_of(item).centre() - whole.low) * cells_per_unit).as_u64vec3();
            spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2
        };
        let mut coded: Vec<(u64, u32)> = items.into_iter().map(|item| (morton_code(item), item)).collect();
        coded.par_sort_unstable();
        Self { items: coded.into_iter().map(|(_, item)| item).collect(), levels: vec![] }.refitted(bounds_of)
    }

    /// The same tree for items that have moved.
    pub fn refitted(&self, bounds_of: impl Fn(u32) -> Bounds + Sync) -> Self {
        let leaf =
            |items: &[u32]| items.iter().map(|&item| bounds_of(item)).fold(Bounds::EMPTY, Bounds::union);
        let mut levels: Vec<Vec<Bounds>> =
            vec![self.items.par_chunks(BRANCHES).with_min_len(4096).map(leaf).collect()];
        while let Some(top) = levels.last().filter(|top| top.len() > 1) {
            let parent = |children: &[Bounds]| children.iter().copied().fold(Bounds::EMPTY, Bounds::union);
            levels.push(top.chunks(BRANCHES).map(parent).collect());
        }
        Self { items: self.items.clone(), levels }
    }

    /// Calls `visit` for each item whose boxes all pass `may_hold`.
    pub fn search(&self, may_hold: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(u32)) {
        let mut open = vec![(self.levels.len().saturating_sub(1), 0)];
        while let Some((level, node)) = open.pop() {
            if self.levels.get(level).and_then(|nodes| nodes.get(node)).is_some_and(&may_hold) {
                let children = BRANCHES * node..BRANCHES * (node + 1);
                match level {
                    0 => children.filter_map(|child| self.items.get(child)).for_each(|&item| visit(item)),
                    _ => open.extend(children.map(|child| (level - 1, child))),
                }
            }
        }
    }

    /// The first item along a ray, and the steps to it.
    pub fn cast(&self, ray: &Ray, steps_to: impl Fn(u32) -> Option<f64>) -> Option<(u32, f64)> {
        let nearest = std::cell::Cell::new(f64::INFINITY);
        let mut found = None;
        self.search(
            |bounds| bounds.is_hit(ray, nearest.get()),
            |item| {
                if let Some(steps) = steps_to(item).filter(|&steps| steps < nearest.get()) {
                    nearest.set(steps);
                    found = Some((item, steps));
                }
            },
        );
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_trying_every_face_does() {
        use rand::SeedableRng;
        let mut random = rand::rngs::SmallRng::seed_from_u64(1);
        let mut point = || crate::testing::gaussian_vector(&mut random);
        let corners = (0..700).flat_map(|_| {
            let middle = point();
            [(); 3].map(|()| middle + 0.2 * point())
        });
        let faces = (0..700).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
        let mesh = crate::geometry::Mesh::new(corners.collect(), faces.collect());
        let tree = Bvh::new((0..700).collect(), |face| Bounds::around(mesh.triangle(face)));
        for _ in 0..300 {
            let ray = Ray { origin: point(), direction: point() };
            let found = tree.cast(&ray, |face| ray.hit_triangle(mesh.triangle(face)));
            assert_eq!(found.map(|(_, steps)| steps), mesh.hit(&ray));
        }
    }
}
