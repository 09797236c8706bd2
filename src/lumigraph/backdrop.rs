//! What a view shows where the proxy has no surface.

use glam::{DMat3, DVec2, DVec3, dvec2};

use crate::geometry::{Camera, Mesh};

/// Cells along each side of the backdrop.
const CELLS: u32 = 16;

/// A sheet that fills a camera's picture, on the plane that best fits the `landmarks` in it.
///
/// Landmarks count less toward the picture's edge, so the sheet moves smoothly with the camera. With none in
/// sight it stands at `default_depth`.
pub(crate) fn backdrop(camera: &Camera, landmarks: &[DVec3], default_depth: f64) -> Mesh {
    let pinhole = camera.lens.covering_pinhole(u32::MAX);
    let size = pinhole.size.as_dvec2();

    // Inverse depth is linear across the picture of a plane. `place` runs from -1 to 1 over the picture.
    const PRIOR: f64 = 0.01;
    let (mut normal_matrix, mut moments) = (DMat3::IDENTITY * PRIOR, DVec3::Z * PRIOR / default_depth);
    for local in landmarks.iter().map(|&point| camera.local(point)).filter(|local| local.z > 0.0) {
        let place = pinhole.project(local.truncate() / local.z) / size * 2.0 - 1.0;
        // The second factor fades a landmark that the camera is about to pass, whose inverse depth has no bound.
        let weight = ((1.2 - place.abs().max_element()) * 3.0).clamp(0.0, 1.0)
            * (4.0 * local.z / default_depth).min(1.0).powi(2);
        let row = place.extend(1.0);
        normal_matrix += DMat3::from_cols(row * row.x, row * row.y, row * row.z) * weight;
        moments += row * (weight / local.z);
    }
    let plane = normal_matrix.inverse() * moments;

    let vertex = |place: DVec2| {
        let depth = plane.dot(place.extend(1.0)).max(0.01 / default_depth).recip();
        camera.scene_from_camera * (pinhole.unproject((place + 1.0) / 2.0 * size).extend(1.0) * depth)
    };
    // Wider than the picture, since both eyes share the sheet.
    let spread = |index: u32| (f64::from(index) / f64::from(CELLS) * 2.0 - 1.0) * 1.3;
    let grid = |count: u32| (0..count).flat_map(move |row| (0..count).map(move |column| (column, row)));
    let cell = |(column, row): (u32, u32)| {
        let (top, bottom) = (row * (CELLS + 1) + column, (row + 1) * (CELLS + 1) + column);
        [[top, bottom, top + 1], [top + 1, bottom, bottom + 1]]
    };
    Mesh {
        vertices: grid(CELLS + 1).map(|(column, row)| vertex(dvec2(spread(column), spread(row)))).collect(),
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
        let sheet = backdrop(&camera, &wall, 3.0);
        for pixel in [dvec2(0.0, 0.0), dvec2(640.0, 480.0), dvec2(300.0, 200.0)] {
            let hit = camera.ray(pixel).at(sheet.hit(&camera.ray(pixel)).unwrap());
            assert!((hit.z - 5.0 - 0.5 * hit.x).abs() < 0.01, "{hit}");
        }
    }
}
