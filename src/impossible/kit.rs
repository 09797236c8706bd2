//! What the gallery's figures are built with. Its frame has z up, and a bar is about 1 thick.

use std::collections::HashMap;

use glam::{DVec2, DVec3, IVec3};

use crate::geometry::Mesh;
use crate::proxy::{Anchor, Axis, Colour, Cut, Figures, Object, Paint, Stretch};

type Point = [f64; 3];

/// A part's name, and two opposite corners. One with no name is a hollow.
pub(super) type Block<'a> = (&'a str, Point, Point);

pub(super) struct Kit {
    /// It begins the names of the parts, and is the main object's.
    name: String,
    pub mesh: Mesh,
    pub figures: Figures,
    /// The direction from which the figure is right as it is built.
    pub view: DVec3,
    pub is_orthographic: bool,
    /// The key light's azimuth from the view, and its elevation, in degrees.
    pub key: [f64; 2],
}

pub(super) fn paint(rgb: u32, texture: Option<(&str, f64)>) -> Paint {
    let [_, colour @ ..] = rgb.to_be_bytes();
    Paint {
        colour: Colour(colour),
        texture: texture.map(|(name, _)| name.into()),
        texture_size: texture.map_or(1.0, |(_, size)| size),
    }
}

pub(super) fn axis(from: Point, to: Point, reach: f64, hardness: f64) -> Axis {
    Axis { ends: [from.into(), to.into()], reach, hardness }
}

impl Kit {
    pub fn new(name: &str) -> Self {
        let mut figures = Figures { outlines: true, ..Figures::default() };
        figures.objects.insert(name.into(), Object { copycat: Some(1.0), ..Object::default() });
        Self {
            name: name.into(),
            mesh: Mesh::default(),
            figures,
            view: DVec3::ONE,
            is_orthographic: false,
            key: [-70.0, 48.0],
        }
    }

    fn named(&self, part: &str) -> String {
        format!("{}-{part}", self.name)
    }

    fn object(&mut self) -> &mut Object {
        self.figures.objects.entry(self.name.clone()).or_default()
    }

    /// Paints all that is not painted yet.
    pub fn paint(&mut self, paint: Paint) {
        self.paint_as(&self.name.clone(), paint);
    }

    /// Paints all that is not painted yet, as an object whose shadow is true.
    pub fn paint_scenery(&mut self, paint: Paint) {
        self.paint_as(&self.named("scenery"), paint);
    }

    fn paint_as(&mut self, object: &str, paint: Paint) {
        let bare: Vec<String> =
            self.mesh.parts.keys().filter(|part| self.figures.object_of(part).is_none()).cloned().collect();
        bare.iter().for_each(|part| self.figures.paint(part, object, paint.clone()));
    }

    fn add(&mut self, part: &str, corners: &[u32]) {
        let first = self.mesh.faces.len();
        let name = self.named(part);
        self.mesh.add_polygon(corners);
        self.mesh.label_from(first, Some(&name));
    }

    /// The surface of some blocks' union, welded into one. Where blocks overlap, the later has the say.
    pub fn blocks(&mut self, blocks: &[Block]) {
        let planes = [0, 1, 2].map(|axis| {
            let mut planes: Vec<f64> = blocks.iter().flat_map(|(_, a, b)| [a[axis], b[axis]]).collect();
            planes.sort_by(f64::total_cmp);
            planes.dedup_by(|a, b| (*a - *b).abs() < 1e-9);
            planes
        });
        let node = |node: IVec3| {
            Some(DVec3::from([
                *planes[0].get(node.x as usize)?,
                *planes[1].get(node.y as usize)?,
                *planes[2].get(node.z as usize)?,
            ]))
        };
        let part_at = |cell: IVec3| {
            let middle = node(cell)?.midpoint(node(cell + 1)?);
            let holds = |(_, a, b): &&Block| {
                ((middle - DVec3::from(*a)) * (middle - DVec3::from(*b))).max_element() < 0.0
            };
            blocks.iter().rfind(holds).map(|block| block.0).filter(|part| !part.is_empty())
        };
        let [nx, ny, nz] = planes.each_ref().map(|planes| planes.len() as i32);
        let mut numbers = HashMap::new();
        for cell in (0..nx * ny * nz).map(|index| IVec3::new(index % nx, index / nx % ny, index / nx / ny)) {
            for (axis, side) in (0..6).map(|index| (index / 2, index as i32 % 2)) {
                let [out, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
                let (Some(part), None) = (part_at(cell), part_at(cell + out * (2 * side - 1))) else {
                    continue;
                };
                let ring = if side == 1 { [IVec3::ZERO, u, u + v, v] } else { [IVec3::ZERO, v, u + v, u] };
                let corners = ring.map(|step| cell + out * side + step).map(|corner| {
                    *numbers.entry(corner).or_insert_with(|| {
                        self.mesh.vertices.extend(node(corner));
                        self.mesh.vertices.len() as u32 - 1
                    })
                });
                self.add(part, &corners);
            }
        }
    }

    /// Turns a profile of radii and heights about a direction from `base`, and closes its ends.
    pub fn turned(&mut self, part: &str, base: Point, direction: DVec3, sides: u32, profile: &[(f64, f64)]) {
        let across = direction.cross(DVec3::Z).normalize_or(DVec3::X);
        let mut ring = |&(radius, height): &(f64, f64)| -> Vec<u32> {
            let first = self.mesh.vertices.len() as u32;
            let count = if radius > 1e-9 { sides } else { 1 };
            self.mesh.vertices.extend((0..count).map(|side| {
                let spoke =
                    DVec2::from_angle((f64::from(side) + 0.5) * std::f64::consts::TAU / f64::from(sides))
                        * radius;
                DVec3::from(base) + direction * height + across * spoke.x + direction.cross(across) * spoke.y
            }));
            (0..=sides).map(|side| first + side % count).collect()
        };
        let rings: Vec<Vec<u32>> = profile.iter().map(&mut ring).collect();
        for [lower, upper] in rings.array_windows() {
            for side in 0..sides as usize {
                self.add(part, &[lower[side], lower[side + 1], upper[side + 1]]);
                self.add(part, &[lower[side], upper[side + 1], upper[side]]);
            }
        }
        self.add(part, &rings[0][1..].iter().rev().copied().collect::<Vec<_>>());
        self.add(part, &rings[rings.len() - 1][1..]);
    }

    pub fn rod(&mut self, part: &str, from: Point, to: Point, radius: f64) {
        let (direction, length) = (DVec3::from(to) - DVec3::from(from)).normalize_and_length();
        self.turned(part, from, direction, 32, &[(radius, 0.0), (radius, length)]);
    }

    pub fn ball(&mut self, part: &str, foot: Point, radius: f64) {
        let latitudes =
            (0..=16).map(|step| DVec2::from_angle(f64::from(step) * std::f64::consts::PI / 16.0) * radius);
        self.turned(
            part,
            foot,
            DVec3::Z,
            32,
            &latitudes.map(|spoke| (spoke.y, radius - spoke.x)).collect::<Vec<_>>(),
        );
    }

    pub fn cut(&mut self, part: &str, behind: Option<&str>, axes: &[Axis]) {
        self.figures.cuts.push(Cut {
            part: self.named(part),
            behind: behind.map(|far| self.named(far)),
            axes: axes.into(),
        });
    }

    pub fn anchor(&mut self, ends: [(&str, Point); 2], along: Option<DVec3>) {
        let anchor = Anchor {
            parts: ends.map(|(part, _)| self.named(part)),
            points: ends.map(|(_, point)| point.into()),
            along,
        };
        self.object().anchors.push(anchor);
    }

    /// The slab between two levels along a direction.
    pub fn stretch(&mut self, direction: DVec3, levels: [f64; 2], parts: &[&str]) {
        let stretch = Stretch {
            ends: levels.map(|level| direction * level),
            parts: parts.iter().map(|part| self.named(part)).collect(),
        };
        self.object().stretches.push(stretch);
    }
}
