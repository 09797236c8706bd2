//! The street itself, in metres: x runs along it, y away from the camera, z up.

use glam::{DVec3, Vec3A, vec3a};

use super::material::Material::{self, *};
use super::solid::Solid;

pub(super) const UP: DVec3 = DVec3::Z;
pub(super) const PAVEMENT: f32 = 0.12;
const WIDTH: f32 = 4.2;

const WHITE: Material = Paint(vec3a(0.82, 0.79, 0.72));
const STONE: Material = Plaster(vec3a(0.62, 0.57, 0.48));
const IRON: Material = Paint(vec3a(0.02, 0.025, 0.03));
const GREEN: Vec3A = vec3a(0.1, 0.22, 0.04);

pub(super) struct House {
    left: f32,
    pub front: f32,
    pub height: f32,
    wall: Material,
    /// The colour of its door and shutters.
    accent: Vec3A,
    is_shop: bool,
}

pub(super) const HOUSES: [House; 5] = [
    House {
        left: -10.5,
        front: 11.3,
        height: 6.7,
        wall: Plaster(vec3a(0.3, 0.45, 0.5)),
        accent: vec3a(0.6, 0.55, 0.45),
        is_shop: false,
    },
    House {
        left: -6.3,
        front: 10.3,
        height: 6.1,
        wall: Brick(vec3a(0.4, 0.12, 0.065)),
        accent: vec3a(0.02, 0.13, 0.09),
        is_shop: false,
    },
    House {
        left: -2.1,
        front: 11.4,
        height: 7.0,
        wall: Plaster(vec3a(0.75, 0.47, 0.15)),
        accent: vec3a(0.42, 0.04, 0.035),
        is_shop: true,
    },
    House {
        left: 2.1,
        front: 10.7,
        height: 5.9,
        wall: Ashlar(vec3a(0.62, 0.56, 0.46)),
        accent: vec3a(0.04, 0.17, 0.36),
        is_shop: false,
    },
    House {
        left: 6.3,
        front: 11.6,
        height: 6.6,
        wall: Plaster(vec3a(0.62, 0.3, 0.24)),
        accent: vec3a(0.12, 0.2, 0.16),
        is_shop: false,
    },
];

fn about(centre: f32, half: f32) -> [f32; 2] {
    [centre - half, centre + half]
}

impl House {
    pub fn sides(&self) -> [f32; 2] {
        [self.left, self.left + WIDTH]
    }

    /// A block that stands out from the front by `relief`.
    fn on_front(&self, x: [f32; 2], z: [f32; 2], relief: f32, material: Material) -> Solid {
        Solid::block(x, [self.front - relief, self.front], z, material)
    }

    fn glazing(
        &self,
        [left, right]: [f32; 2],
        [sill, head]: [f32; 2],
        panes: u8,
        frame: Material,
    ) -> Vec<Solid> {
        let upright = |i: u8| {
            let x = left + (right - left) * f32::from(i) / f32::from(panes);
            self.on_front(
                about(x, if i.is_multiple_of(panes) { 0.04 } else { 0.02 }),
                [sill, head],
                0.06,
                frame,
            )
        };
        let wider = |by: f32| [left - by, right + by];
        let mut parts: Vec<Solid> = (0..=panes).map(upright).collect();
        parts.extend([
            self.on_front([left, right], [sill, head], 0.015, Glass),
            self.on_front([left, right], about(sill + 0.7 * (head - sill), 0.02), 0.055, frame),
            self.on_front(wider(0.1), [head, head + 0.16], 0.1, frame),
            self.on_front(wider(0.12), [sill - 0.09, sill], 0.17, STONE),
        ]);
        parts
    }

    fn window(&self, x: f32, sill: f32, blossom: Option<Vec3A>) -> Vec<Solid> {
        let z = [sill, sill + 1.45];
        let mut parts = self.glazing(about(x, 0.42), z, 2, WHITE);
        parts.extend(
            [-0.66, 0.66].map(|side| self.on_front(about(x + side, 0.19), z, 0.045, Slats(self.accent))),
        );
        if let Some(blossom) = blossom {
            parts.push(self.on_front(
                about(x, 0.46),
                [sill - 0.26, sill - 0.04],
                0.3,
                Paint(vec3a(0.35, 0.13, 0.06)),
            ));
            let bush = |along: f32| {
                Solid::ball(
                    [x + along, self.front - 0.19, sill],
                    [0.17, 0.15, 0.19 - 0.15 * along.abs()],
                    Leaves(blossom),
                )
            };
            parts.extend([-0.33, -0.11, 0.11, 0.33].map(bush));
        }
        parts
    }

    fn door(&self, x: f32) -> Vec<Solid> {
        let mut parts = self.glazing(about(x, 0.48), [2.42, 2.75], 3, WHITE);
        parts.extend([
            self.on_front(about(x, 0.48), [0.28, 2.35], 0.03, Paint(self.accent)),
            self.on_front(about(x, 0.7), [PAVEMENT, 0.28], 0.42, STONE),
            Solid::ball([x + 0.39, self.front - 0.06, 1.25], [0.035; 3], Paint(vec3a(0.8, 0.55, 0.12))),
        ]);
        for side in [-1.0, 1.0] {
            parts.push(self.on_front(about(x + 0.53 * side, 0.06), [0.28, 2.35], 0.11, WHITE));
            let panel = |z| self.on_front(about(x + 0.19 * side, 0.13), z, 0.055, Paint(self.accent * 1.5));
            parts.extend([[0.45, 1.1], [1.3, 2.2]].map(panel));
        }
        parts
    }

    /// Its parts, in groups that lie close together.
    fn parts(&self) -> Vec<Vec<Solid>> {
        let [left, right] = self.sides();
        let top = self.height;
        let bays = [left + 1.1, right - 1.1];
        let dentil = |i: u8| {
            self.on_front(about(left + 0.15 + 0.3 * f32::from(i), 0.06), [top - 0.36, top - 0.2], 0.13, WHITE)
        };
        let mut groups = vec![
            vec![
                Solid::block([left, right], [self.front, 13.0], [0.0, top], self.wall),
                self.on_front([left, right], [PAVEMENT, 0.62], 0.025, Ashlar(vec3a(0.3, 0.28, 0.26))),
                self.on_front([left, right], [3.12, 3.24], 0.06, STONE),
            ],
            (0..14)
                .map(dentil)
                .chain([self.on_front([left, right], [top - 0.2, top], 0.22, WHITE)])
                .collect(),
            self.window(bays[0], 3.85, Some(vec3a(0.8, 0.04, 0.08))),
            self.window(bays[1], 3.85, Some(vec3a(0.85, 0.35, 0.6))),
        ];
        if self.is_shop {
            let awning = |step: u8| {
                let top = 3.05 - 0.09 * f32::from(step);
                let relief = 0.17 * f32::from(step + 1);
                self.on_front(
                    [left + 0.25, right - 0.25],
                    [top - 0.09 - f32::from(step / 4) * 0.1, top],
                    relief,
                    Awning(self.accent),
                )
            };
            groups.push(self.glazing(
                [left + 0.4, right - 0.4],
                [0.8, 2.5],
                4,
                Paint(vec3a(0.02, 0.07, 0.06)),
            ));
            groups.push((0..5).map(awning).collect());
            let round_window = |radius, relief, material| {
                Solid::ball([left + WIDTH / 2.0, self.front, 6.05], [radius, relief, radius], material)
            };
            groups.push(vec![round_window(0.36, 0.04, WHITE), round_window(0.28, 0.07, Glass)]);
        } else {
            groups.extend([self.door(bays[0]), self.window(bays[1], 1.15, None)]);
        }
        groups
    }
}

fn lamp(x: f32, y: f32) -> Vec<Solid> {
    let section = |half, z, material| Solid::block(about(x, half), about(y, half), z, material);
    vec![
        section(0.08, [PAVEMENT, 0.9], IRON),
        section(0.035, [0.9, 3.3], IRON),
        section(0.09, [3.25, 3.32], IRON),
        Solid::ball([x, y, 3.5], [0.2; 3], Paint(vec3a(0.95, 0.9, 0.78))),
        Solid::ball([x, y, 3.68], [0.12, 0.12, 0.06], IRON),
    ]
}

fn potted_tree(x: f32, y: f32, blossom: Vec3A) -> Vec<Solid> {
    let mut parts = vec![
        Solid::block(about(x, 0.24), about(y, 0.24), [PAVEMENT, 0.6], Slats(vec3a(0.3, 0.16, 0.07))),
        Solid::block(about(x, 0.025), about(y, 0.025), [0.6, 1.3], Paint(vec3a(0.1, 0.06, 0.03))),
    ];
    parts.extend((0..22u8).map(|i| {
        let height = f32::from(i) / 10.5 - 1.0;
        let turn = 2.4 * f32::from(i);
        let spread = 0.27 * (1.0 - height * height).sqrt();
        Solid::ball(
            [x + spread * turn.cos(), y + spread * turn.sin(), 1.55 + 0.3 * height],
            [0.17; 3],
            Leaves(blossom),
        )
    }));
    parts
}

fn bench(x: f32, y: f32) -> Vec<Solid> {
    let wood = Slats(vec3a(0.42, 0.22, 0.09));
    let mut parts = vec![
        Solid::block(about(x, 0.8), [y - 0.42, y], [0.52, 0.58], wood),
        Solid::block(about(x, 0.8), [y - 0.04, y], [0.68, 1.02], wood),
    ];
    for side in [x - 0.68, x + 0.68] {
        parts.extend(
            [(y - 0.38, 0.52), (y + 0.02, 1.0)]
                .map(|(y, top)| Solid::block(about(side, 0.025), about(y, 0.025), [PAVEMENT, top], IRON)),
        );
    }
    parts
}

/// Every solid, in groups that lie close together.
pub(super) fn groups() -> Vec<Vec<Solid>> {
    let mut groups: Vec<_> = HOUSES.iter().flat_map(House::parts).collect();
    groups.push(vec![
        Solid::block([-11.0, 11.0], [3.0, 8.2], [-0.2, 0.0], Cobbles),
        Solid::block([-11.0, 11.0], [8.2, 8.4], [-0.2, PAVEMENT + 0.005], Ashlar(vec3a(0.5, 0.48, 0.45))),
        Solid::block([-11.0, 11.0], [8.4, 12.0], [-0.2, PAVEMENT], Paving),
    ]);
    groups.extend([
        lamp(1.9, 8.8),
        potted_tree(-1.75, 9.7, vec3a(0.9, 0.45, 0.03)),
        potted_tree(6.0, 10.1, GREEN),
        bench(0.2, 10.6),
    ]);
    groups
}
