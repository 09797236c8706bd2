//! The take: a modeler pinches a flat sheet onto the street, corner by corner.

use glam::{DQuat, DVec3, FloatExt, dvec3};

use super::street::{HOUSES, PAVEMENT};
use crate::capture::Viewpoint;
use crate::geometry::{Mesh, Rigid};
use crate::input::Setup;
use crate::tracking::{Body, Frame, Take, Up};

const RATE: f64 = 100.0;
/// Where the hand rests, in the tracker's frame.
const SEAT: DVec3 = dvec3(0.2, 0.4, 1.1);
/// The distance between the jaws.
const OPEN: f64 = 0.055;
const CLOSED: f64 = 0.008;

/// A sheet with a column of vertices for each side of the three middle houses, and the same mesh with every
/// column on the road, at the wall's foot and at its top.
pub(super) fn sheet_and_truth() -> (Mesh, Mesh) {
    let columns = HOUSES[1..4]
        .iter()
        .flat_map(|house| house.sides().map(|x| dvec3(x.into(), house.front.into(), house.height.into())));
    let mut sheet = Mesh::default();
    let mut truth = Mesh::default();
    for (column, top) in (0..).zip(columns) {
        let x = 1.7 * (f64::from(column) - 2.5);
        sheet.vertices.extend([1.0, 2.8, 4.6].map(|z| dvec3(x, 8.0, z)));
        truth.vertices.extend([dvec3(x * 1.05, 7.4, 0.0), top.with_z(PAVEMENT.into()), top]);
        for corner in (3 * column..3 * column + 2).filter(|_| column > 0) {
            sheet.faces.extend([[corner - 3, corner, corner + 1], [corner - 3, corner + 1, corner - 2]]);
        }
    }
    truth.faces.clone_from(&sheet.faces);
    (sheet, truth)
}

/// The built-in pincers at the built-in station, moving each vertex of `from` to its place in `to`.
pub(super) fn perform(viewpoint: &Viewpoint, from: &Mesh, to: &Mesh) -> Take {
    // Each key is how long it takes to get there, the cursor, and the gap between the jaws.
    let rest = viewpoint.focus();
    let mut keys = vec![(0.0, rest, OPEN), (1.5, rest, OPEN)];
    for (&start, &end) in from.vertices.iter().zip(&to.vertices) {
        keys.extend([
            (0.4, start, OPEN),
            (0.2, start, CLOSED),
            (0.5, end, CLOSED),
            (0.1, end, CLOSED),
            (0.15, end, OPEN),
        ]);
    }
    keys.push((0.6, rest, OPEN));

    let offset_from_scene = Setup::default().workspace.scene_from_offset(viewpoint, Up::Z).inverse();
    let mut frames = Vec::new();
    for &[(_, cursor_before, gap_before), (seconds, cursor, gap)] in keys.array_windows() {
        let count = (seconds * RATE).round();
        for share in (1..=count as u32).map(|i| f64::from(i) / count).map(|t| t * t * (3.0 - 2.0 * t)) {
            let tip = SEAT + offset_from_scene.transform_point3(cursor_before.lerp(cursor, share));
            let jaw = |name, side: f64| {
                let place = tip + DVec3::Z * (side * gap_before.lerp(gap, share) / 2.0);
                Body::new(name, Some(Rigid::new(DQuat::from_rotation_x(0.2 * side), place)))
            };
            let bodies = vec![jaw("pincer_thumb", -1.0), jaw("pincer_finger", 1.0)];
            frames.push(Frame { bodies, ..Frame::new(frames.len() as i64 + 1, Some(RATE)) });
        }
    }
    Take::new(frames)
}
