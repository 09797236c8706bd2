//! The colours of the street's surfaces and of its sky, in linear light.

use glam::{IVec2, Vec2, Vec3A, vec2, vec3a};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Material {
    Brick(Vec3A),
    Plaster(Vec3A),
    Ashlar(Vec3A),
    Paint(Vec3A),
    /// Boards or slats, one above another.
    Slats(Vec3A),
    /// Cloth, striped with white.
    Awning(Vec3A),
    /// With blossoms of this colour.
    Leaves(Vec3A),
    Paving,
    Cobbles,
    Glass,
}

fn hash(cell: IVec2) -> f32 {
    let mixed = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 24) as f32
}

/// The cell that a point is in, and its place there. Rounding toward zero is much faster than `floor` where the
/// processor's features are not known, so the point is first made positive.
fn cell_of(point: Vec2) -> (IVec2, Vec2) {
    const BIAS: i32 = 2048;
    let cell = (point + BIAS as f32).as_ivec2() - BIAS;
    (cell, point - cell.as_vec2())
}

/// Smooth noise from 0 to 1.
fn noise(point: Vec2) -> f32 {
    let (cell, inside) = cell_of(point);
    let ease = inside * inside * (3.0 - 2.0 * inside);
    let row = |y| hash(cell + IVec2::new(0, y)) * (1.0 - ease.x) + hash(cell + IVec2::new(1, y)) * ease.x;
    row(0) * (1.0 - ease.y) + row(1) * ease.y
}

fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// Blocks of a size in staggered courses: a random number for the block, and how far the point is out of the joint.
fn masonry(point: Vec2, size: Vec2, joint: f32) -> (f32, f32) {
    let course = cell_of(point / size).0.y;
    let (block, inside) = cell_of(point / size + vec2(0.5 * (course & 1) as f32, 0.0));
    (hash(block), ramp((inside.min(1.0 - inside) * size).min_element(), 0.3 * joint, joint))
}

impl Material {
    /// The colour at a place on a surface, measured in metres across and up it.
    pub fn albedo(self, at: Vec2) -> Vec3A {
        let weathering =
            || 0.78 + 0.22 * noise(at * vec2(1.7, 0.8)) + 0.16 * noise(at * 7.0) + 0.1 * noise(at * 23.0);
        let blocks = |colour: Vec3A, mortar: Vec3A, size, joint, variety: f32| {
            let (shade, solid) = masonry(at, size, joint);
            mortar.lerp(colour * (1.0 + variety * (shade - 0.5)), solid) * weathering()
        };
        match self {
            Self::Brick(colour) => blocks(colour, vec3a(0.5, 0.44, 0.37), vec2(0.27, 0.095), 0.012, 0.9),
            Self::Ashlar(colour) => blocks(colour, colour * 0.45, vec2(0.7, 0.35), 0.016, 0.28),
            Self::Slats(colour) => blocks(colour, colour * 0.3, vec2(50.0, 0.09), 0.016, 0.15),
            Self::Paving => {
                blocks(vec3a(0.47, 0.43, 0.38), Vec3A::splat(0.14), vec2(0.75, 0.55), 0.025, 0.35)
            }
            Self::Cobbles => blocks(vec3a(0.22, 0.21, 0.22), Vec3A::splat(0.06), vec2(0.22, 0.2), 0.03, 0.8),
            Self::Plaster(colour) => colour * weathering(),
            Self::Paint(colour) => colour * (0.92 + 0.12 * noise(at * 11.0)),
            Self::Awning(colour) => {
                if cell_of(at / 0.2).0.x & 1 == 0 {
                    colour
                } else {
                    vec3a(0.8, 0.77, 0.7)
                }
            }
            Self::Leaves(blossom) => {
                let leaf = vec3a(0.012, 0.04, 0.01)
                    .lerp(vec3a(0.17, 0.3, 0.04), ramp(noise(at * 24.0) + 0.5 * noise(at * 8.0), 0.35, 1.2));
                leaf.lerp(blossom, ramp(noise(at * 17.0 + 40.0), 0.7, 0.8))
            }
            Self::Glass => vec3a(0.015, 0.018, 0.02),
        }
    }
}

/// What a ray that leaves the street sees.
pub(super) fn sky(direction: Vec3A) -> Vec3A {
    let height = direction.z.max(0.0);
    let clear = vec3a(0.66, 0.76, 0.9).lerp(vec3a(0.13, 0.32, 0.78), ramp(height, 0.0, 0.6));
    let overhead = direction.truncate() * (2.2 / (height + 0.25));
    let cloud = 0.55 * noise(overhead)
        + 0.27 * noise(overhead * 2.3)
        + 0.12 * noise(overhead * 5.1)
        + 0.06 * noise(overhead * 12.0);
    clear.lerp(vec3a(1.1, 1.05, 1.0), ramp(cloud, 0.48, 0.78))
}

/// What a window shows of the houses across the road, and of the sky above them.
pub(super) fn reflection(origin: Vec3A, direction: Vec3A) -> Vec3A {
    const ACROSS_THE_ROAD: f32 = -5.0;
    let hit = origin + direction * ((ACROSS_THE_ROAD - origin.y) / direction.y.min(-0.05));
    let shade = hash(cell_of(vec2(hit.x / 3.1, 0.0)).0);
    if hit.z > 4.5 + 3.5 * shade {
        return sky(direction);
    }
    let pane = (cell_of(vec2(hit.x / 1.03, hit.z / 2.1)).1 - 0.5).abs();
    let is_window = pane.x < 0.24 && pane.y < 0.28 && hit.z > 0.0;
    vec3a(0.42, 0.25, 0.16).lerp(vec3a(0.3, 0.33, 0.3), shade) * if is_window { 0.15 } else { 0.7 }
}
