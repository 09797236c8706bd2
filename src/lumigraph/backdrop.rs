//! What a view shows where the proxy has no surface.

use glam::{DMat3, DVec2, DVec3, dvec2};

use crate::capture::Viewpoint;
use crate::geometry::{Camera, Lens, Mesh};

/// Cells along each side of the backdrop.
const CELLS: u32 = 16;
/// How far it reaches past the eyes' pictures, in halves of their sides. Where it is near, they see it from the side.
const MARGIN: f64 = 0.3;

/// Where a point in a pinhole's frame is in its picture, from -1 to 1.
fn place_in(pinhole: &Lens, local: DVec3) -> DVec2 {
    pinhole.project(local.truncate() / local.z) / pinhole.size.as_dvec2() * 2.0 - 1.0
}

/// The plane that best fits the `landmarks` that a camera sees. Its dot product with a ray from the camera is the
/// inverse of the steps along that to the plane.
///
/// Landmarks count less toward the picture's edge, so it moves smoothly with the camera. With none in sight it stands
/// at `default_depth`.
pub(crate) fn backdrop_plane(camera: &Camera, landmarks: &[DVec3], default_depth: f64) -> DVec3 {
    const PRIOR: f64 = 0.01;
    let pinhole = camera.lens.covering_pinhole(u32::MAX);
    // Inverse depth is linear across the picture of a plane.
    let mut normal_matrix = DMat3::IDENTITY * PRIOR;
    let mut moments = DVec3::Z * PRIOR / default_depth;
    for local in landmarks.iter().map(|&point| camera.local(point)).filter(|local| local.z > 0.0) {
        let place = place_in(&pinhole, local);
        // The second factor fades a landmark that the camera is about to pass, whose inverse depth has no bound.
        let weight = ((1.2 - place.abs().max_element()) * 3.0).clamp(0.0, 1.0)
            * (4.0 * local.z / default_depth).min(1.0).powi(2);
        let row = place.extend(1.0);
        normal_matrix += DMat3::from_cols(row * row.x, row * row.y, row * row.z) * weight;
        moments += row * (weight / local.z);
    }
    let in_picture = normal_matrix.inverse() * moments;
    let slopes = in_picture.truncate() * 2.0 * pinhole.focal / pinhole.size.as_dvec2();
    camera.scene_from_camera.rotation
        * slopes.extend(in_picture.dot(place_in(&pinhole, DVec3::Z).extend(1.0)))
}

/// A sheet that fills both eyes' pictures, on the [`backdrop_plane`] of the camera between them.
pub(crate) fn backdrop(viewpoint: &Viewpoint, landmarks: &[DVec3], default_depth: f64) -> Mesh {
    let camera = viewpoint.middle();
    let pinhole = camera.lens.covering_pinhole(u32::MAX);
    let plane = backdrop_plane(&camera, landmarks, default_depth);
    let place_of = |local: DVec3| place_in(&pinhole, local);
    let vertex = |place: DVec2| {
        let ray = Camera { lens: pinhole, ..camera }.ray((place + 1.0) / 2.0 * pinhole.size.as_dvec2());
        ray.at(plane.dot(ray.direction).max(0.01 / default_depth).recip())
    };
    // A headset's eyes each see farther to their own side, and may be turned that way too.
    let corners = viewpoint.eyes.iter().flat_map(|eye| {
        let eye = Camera { lens: eye.lens.covering_pinhole(u32::MAX), ..*eye };
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|corner| eye.ray(corner * eye.lens.size.as_dvec2()))
    });
    let places =
        corners.map(|ray| camera.local(ray.at(default_depth))).filter(|local| local.z > 0.0).map(place_of);
    let low = places.clone().fold(DVec2::NEG_ONE, DVec2::min) - MARGIN;
    let high = places.fold(DVec2::ONE, DVec2::max) + MARGIN;
    let spread =
        |column: u32, row: u32| low + (high - low) * dvec2(column.into(), row.into()) / f64::from(CELLS);
    let grid = |count: u32| (0..count).flat_map(move |row| (0..count).map(move |column| (column, row)));
    let cell = |(column, row): (u32, u32)| {
        let top = row * (CELLS + 1) + column;
        let bottom = (row + 1) * (CELLS + 1) + column;
        [[top, bottom, top + 1], [top + 1, bottom, bottom + 1]]
    };
    Mesh {
        vertices: grid(CELLS + 1).map(|(column, row)| vertex(spread(column, row))).collect(),
        faces: grid(CELLS).flat_map(cell).collect(),
        ..Mesh::default()
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::testing::capture_from;

    #[test]
    fn lies_on_a_slanted_wall_and_fills_the_picture() {
        let camera = capture_from([DVec3::ZERO]).views[0].camera;
        let on_wall = |i: i32| dvec2(f64::from(i % 20 - 10), f64::from(i / 20 - 10)) * 0.2;
        let wall: Vec<_> = (0..400).map(on_wall).map(|p| dvec3(p.x, p.y, 5.0 + 0.5 * p.x)).collect();
        let sheet = backdrop(&Viewpoint::around(&camera, 0.0, 3.0), &wall, 3.0);
        for pixel in [dvec2(0.0, 0.0), dvec2(640.0, 480.0), dvec2(300.0, 200.0)] {
            let hit = camera.ray(pixel).at(sheet.hit(&camera.ray(pixel)).unwrap());
            assert!((hit.z - 5.0 - 0.5 * hit.x).abs() < 0.01, "{hit}");
        }
    }

    #[test]
    fn fills_both_eyes_of_a_headset_whose_frusta_are_mirrored() {
        let mut viewpoint =
            Viewpoint::around(&capture_from([DVec3::ZERO]).views[0].camera, 0.064, f64::INFINITY);
        let [outward, inward] = [54f64, 40.0].map(|degrees| degrees.to_radians().tan());
        for (eye, leftward) in viewpoint.eyes.iter_mut().zip([outward, inward]) {
            eye.lens.focal.x = 640.0 / (outward + inward);
            eye.lens.principal.x = leftward * eye.lens.focal.x;
        }
        let sheet = backdrop(&viewpoint, &[], 2.0);
        for pixel in [dvec2(0.0, 0.0), dvec2(640.0, 480.0)] {
            assert!(viewpoint.eyes.iter().all(|eye| sheet.hit(&eye.ray(pixel)).is_some()));
        }
    }
}
