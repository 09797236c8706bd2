//! A small scene whose every pixel is known: a mottled wall, thin rails before it, and nearer a crate.

use glam::{DQuat, DVec2, DVec3, UVec2, dvec2, dvec3};
use image::{Rgb, RgbImage};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use vergence::formats::{Point, View, write_poses};
use vergence::geometry::{Camera, Lens, Rigid};

use crate::harness::Sandbox;

pub const PHOTOS: usize = 15;
const SIZE: UVec2 = UVec2::new(320, 240);
const FOCAL: f64 = 300.0;
pub const WALL_DEPTH: f64 = 4.0;
pub const RAIL_DEPTH: f64 = 3.55;
pub const CRATE_DEPTH: f64 = 2.6;
/// Rails stand at multiples of this.
pub const RAIL_SPACING: f64 = 0.4;

/// Faces of a proxy. None has the rails.
pub const WALL: &str = "v -5 -4 4\nv -5 4 4\nv 5 4 4\nv 5 -4 4\nf -4 -3 -2 -1\n";
pub const CRATE: &str = "v 0.3 0.2 2.6\nv 0.3 0.8 2.6\nv 0.9 0.8 2.6\nv 0.9 0.2 2.6\nf -4 -3 -2 -1\n";

/// Value noise from 0 to 1, with blotches of size 1.
fn noise(place: DVec2) -> f64 {
    let at = |offset: DVec2| {
        (((place.floor() + offset).dot(dvec2(12.9898, 78.233))).sin() * 43758.5453).rem_euclid(1.0)
    };
    let share = place.fract_gl().map(|t| t * t * (3.0 - 2.0 * t));
    let row = |y: f64| at(dvec2(0.0, y)) * (1.0 - share.x) + at(dvec2(1.0, y)) * share.x;
    row(0.0) * (1.0 - share.y) + row(1.0) * share.y
}

fn colour_at(camera: &Camera, pixel: DVec2, has_passer_by: bool) -> DVec3 {
    let ray = camera.ray(pixel);
    let at = |depth: f64| ray.at((depth - ray.origin.z) / ray.direction.z).truncate();
    let mottled = |place: DVec2| 0.35 + 0.4 * noise(place * 14.0) + 0.25 * noise(place * 4.0);
    let rail = at(RAIL_DEPTH);
    if has_passer_by && at(3.0).distance(dvec2(-0.6, 0.55)) < 0.33 {
        dvec3(255.0, 20.0, 255.0)
    } else if (at(CRATE_DEPTH) - dvec2(0.6, 0.5)).abs().max_element() < 0.3 {
        dvec3(90.0, 230.0, 90.0) * mottled(at(CRATE_DEPTH) * 1.5)
    } else if rail.y < 0.0 && (rail.x - (rail.x / RAIL_SPACING).round() * RAIL_SPACING).abs() < 0.03 {
        dvec3(20.0, 30.0, 90.0) * mottled(rail)
    } else {
        dvec3(250.0, 220.0, 170.0) * mottled(at(WALL_DEPTH))
    }
}

pub fn photo(camera: &Camera, has_passer_by: bool) -> RgbImage {
    const SAMPLES: [[f64; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625]];
    RgbImage::from_fn(SIZE.x, SIZE.y, |x, y| {
        let sample =
            |offset| colour_at(camera, UVec2::new(x, y).as_dvec2() + DVec2::from(offset), has_passer_by);
        Rgb((SAMPLES.map(sample).iter().sum::<DVec3>() / 4.0).round().as_u8vec3().into())
    })
}

fn camera_at(centre: DVec3) -> Camera {
    Camera { lens: Lens::pinhole(SIZE, FOCAL), scene_from_camera: Rigid::new(DQuat::IDENTITY, centre) }
}

/// In three rows of five.
pub fn camera(index: usize) -> Camera {
    camera_at(dvec3((index % 5) as f64 - 2.0, (index / 5) as f64 - 1.0, 0.2 * (index as f64).sin()) * 0.3)
}

/// Between the photos. Its pose is in the folder `new`.
pub fn new_view() -> Camera {
    camera_at(dvec3(0.14, 0.11, 0.0))
}

/// Each camera turned and moved at random, so that a point at `depth` is off by `pixels` in the root mean square.
pub fn mistrack(views: &mut [View], pixels: f64, depth: impl Fn(usize) -> f64) {
    let mut random = SmallRng::seed_from_u64(17);
    let mut errors: Vec<[DVec3; 2]> = (0..views.len())
        .map(|_| {
            [(); 2].map(|()| DVec3::from([(); 3].map(|()| random.random_range(-1.0..1.0))) * 0.75f64.sqrt())
        })
        .collect();
    // What all cameras share is a move of the whole scene, which no photo could reveal.
    let mean = [0, 1].map(|part| errors.iter().map(|error| error[part]).sum::<DVec3>() / errors.len() as f64);
    errors.iter_mut().for_each(|error| *error = [error[0] - mean[0], error[1] - mean[1]]);
    for (index, (view, [turn, shift])) in views.iter_mut().zip(errors).enumerate() {
        let angle = pixels / view.camera.lens.focal.x;
        let pose = &mut view.camera.scene_from_camera;
        pose.rotation = DQuat::from_scaled_axis(turn * angle) * pose.rotation;
        pose.translation += shift * angle * depth(index);
    }
}

#[derive(Default)]
pub struct Railings {
    /// The photos in which somebody stands before the wall.
    pub with_passer_by: &'static [usize],
    /// Of the poses that are imported, in pixels.
    pub pose_error: f64,
    /// Of the lens that is imported.
    pub distortion: vergence::geometry::Distortion,
}

impl Railings {
    /// The project `p`, whose proxy is the wall and the crate.
    pub fn project(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        let photos = sandbox.path("photos");
        std::fs::create_dir(&photos).unwrap();
        let mut views: Vec<View> =
            (0..PHOTOS).map(|index| View::new(format!("{index:02}.png"), camera(index))).collect();
        for (index, view) in views.iter_mut().enumerate() {
            photo(&view.camera, self.with_passer_by.contains(&index)).save(photos.join(&view.name)).unwrap();
            view.camera.lens.distortion = self.distortion;
        }
        mistrack(&mut views, self.pose_error, |_| WALL_DEPTH);
        let on_wall = |id: u64| dvec3((id % 7) as f64 * 0.6 - 1.8, (id / 7) as f64 * 0.6 - 1.2, WALL_DEPTH);
        let points: Vec<Point> = (0..35).map(|id| Point::new(id + 1, on_wall(id), [200; 3])).collect();
        write_poses(&sandbox.path("poses"), &views, &points, &photos).unwrap();
        write_poses(&sandbox.path("new"), &[View::new("new.png", new_view())], &[], &photos).unwrap();
        sandbox.run("import poses p --images photos");
        set_proxy(&sandbox, &[WALL, CRATE].concat());
        sandbox
    }
}

pub fn set_proxy(sandbox: &Sandbox, obj: &str) {
    sandbox.write("proxy.obj", obj);
    sandbox.run("proxy import p proxy.obj");
}

/// What `render` makes of the new view.
pub fn draw(sandbox: &Sandbox, flags: &str) -> RgbImage {
    sandbox.run(&format!("render {flags} --cameras new -o out"));
    sandbox.picture("out/new.png")
}
