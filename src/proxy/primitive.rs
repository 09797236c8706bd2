//! Shapes to start from.

use glam::{DAffine3, DVec2};
use serde::{Deserialize, Serialize};

use crate::geometry::Mesh;

/// A simple shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Primitive {
    /// An upright square.
    Plane,
    /// A cube, to be stretched into any box.
    Box,
    /// An upright prism of twelve sides.
    Cylinder,
}

impl Primitive {
    /// One named part. Before it is placed it is 1 across, with z up, and with the middle of its front at the
    /// origin, facing -y: the modeler points at a surface, not inside it.
    pub(crate) fn mesh(self, scene_from_shape: DAffine3) -> Mesh {
        let ring = |sides: u32, radius: f64, start: f64| -> Vec<DVec2> {
            let corner =
                |i| DVec2::from_angle((f64::from(i) + start) / f64::from(sides) * std::f64::consts::TAU);
            (0..sides).map(|i| corner(i) * radius + DVec2::Y / 2.0).collect()
        };
        let (name, outline) = match self {
            Self::Plane => ("plane", vec![DVec2::X / -2.0, DVec2::X / 2.0]),
            Self::Box => ("box", ring(4, 0.5f64.sqrt(), 0.5)),
            Self::Cylinder => ("cylinder", ring(12, 0.5, 0.0)),
        };
        let vertices = [-0.5, 0.5].into_iter().flat_map(|z| {
            outline.iter().map(move |place| scene_from_shape.transform_point3(place.extend(z)))
        });
        let mut mesh = Mesh::new(vertices.collect(), vec![]);
        let count = outline.len() as u32;
        for (a, b) in (0..if self == Self::Plane { 1 } else { count }).map(|a| (a, (a + 1) % count)) {
            mesh.add_polygon(&[a, b, count + b, count + a]);
        }
        mesh.add_polygon(&(0..count).rev().collect::<Vec<_>>());
        mesh.add_polygon(&(count..2 * count).collect::<Vec<_>>());
        mesh.label_from(0, Some(name));
        mesh
    }
}
