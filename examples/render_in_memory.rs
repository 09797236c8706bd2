//! Renders a new view of a capture that was never on disk: five photos of a chequered wall, made up on the spot.
//!
//! ```text
//! cargo run --example render_in_memory -- view.png
//! ```

use std::path::PathBuf;

use vergence::capture::{Capture, Viewpoint};
use vergence::display::Offscreen;
use vergence::formats::{View, write_picture};
use vergence::geometry::{Camera, Lens, Mesh, Rigid};
use vergence::glam::{DVec2, DVec3, UVec2, dvec3};
use vergence::image::{Rgb, RgbImage};
use vergence::project::Project;
use vergence::render::{Frame, Show};

const SIZE: UVec2 = UVec2::new(640, 480);

/// The wall is the plane y = 0, and z is up.
fn camera_at(x: f64) -> Camera {
    Camera {
        lens: Lens::pinhole(SIZE, 600.0),
        scene_from_camera: Rigid::looking_at(dvec3(x, -3.0, 0.0), DVec3::ZERO, DVec3::Z),
    }
}

fn photograph(camera: &Camera) -> RgbImage {
    RgbImage::from_fn(SIZE.x, SIZE.y, |column, row| {
        let ray = camera.ray(DVec2::new(column.into(), row.into()) + 0.5);
        let square = (ray.at(-ray.origin.y / ray.direction.y) * 4.0).floor();
        if (square.x + square.z).rem_euclid(2.0) == 0.0 { Rgb([230, 220, 200]) } else { Rgb([40, 70, 120]) }
    })
}

fn main() -> anyhow::Result<()> {
    let output = PathBuf::from(std::env::args().nth(1).unwrap_or("view.png".into()));
    let photos = [-1.0, -0.5, 0.0, 0.5, 1.0].map(|x| {
        let camera = camera_at(x);
        (View::new(format!("at {x}"), camera), photograph(&camera))
    });
    let capture = Capture::in_memory(photos, vec![])?;

    let mut wall = Mesh::default();
    wall.vertices =
        vec![dvec3(-4.0, 0.0, -3.0), dvec3(4.0, 0.0, -3.0), dvec3(4.0, 0.0, 3.0), dvec3(-4.0, 0.0, 3.0)];
    wall.faces = vec![[0, 1, 2], [0, 2, 3]];
    let project = Project::in_memory(capture, wall);

    let proxy = project.to_proxy();
    let frame = Frame::new(Viewpoint::around(&camera_at(0.25), 0.0, 3.0), &proxy, Show::Lumigraph);
    let picture = Offscreen::new(&project, &|_, _, _| {})?.picture(&frame, SIZE)?;
    write_picture(&output, &picture)?;
    println!("Wrote {}", output.display());
    Ok(())
}
